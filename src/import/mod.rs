//! Turns other programs' files into the same definitions that `.wf` gives.
