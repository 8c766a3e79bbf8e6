//! The rules that `check` applies, one to a file.
