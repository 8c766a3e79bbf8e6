//! What the compiler makes of definitions.
