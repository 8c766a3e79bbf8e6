//! Turns `.wf` text into a syntax tree, and the tree into definitions.
