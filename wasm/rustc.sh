#!/usr/bin/env bash
# Runs rustc for a crate of the workspace, since Cargo cannot give flags to some crates alone.
#
# Even for the least size, LLVM inlines a large function that has one caller, which hides from gzip
# that it is like others. The flag stops that, and would slow the core.
[[ $CARGO_PKG_NAME == flowlock-core ]] || set -- "$@" -C llvm-args=--inline-max-stacksize=0
exec "$@"
