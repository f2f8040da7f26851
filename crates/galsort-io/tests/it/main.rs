//! Tests of the public interface.

mod astropy;
mod combining;
mod expressions;
mod fits;
mod fuzz;
mod output;
mod sentinels;
mod spectra;
mod spectra_astropy;
mod support;
mod text;
mod votable;
mod writing;
