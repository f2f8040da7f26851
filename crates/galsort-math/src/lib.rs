//! The numerical core of galsort.
