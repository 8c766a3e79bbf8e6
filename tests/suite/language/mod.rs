//! The `.wf` language, the standard library and the exports.
