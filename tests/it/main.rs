//! The galsort command, run as users run it.

mod astro;
mod astro_real_data;
mod bad_input;
mod figures;
mod fitting;
mod inspect;
mod large;
mod manual;
mod messy_tables;
mod outputs;
mod real_data;
mod report;
mod selection;
mod stored;
mod support;
