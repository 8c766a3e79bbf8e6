//! Finds the files and definitions that a request names.
