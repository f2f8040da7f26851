//! Tests of the public interface.

mod astropy;
mod combining;
mod expressions;
mod fits;
mod fuzz;
mod output;
mod sentinels;
mod support;
mod text;
mod votable;
mod writing;
