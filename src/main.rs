//! The `flowlock` command.

fn main() {}
