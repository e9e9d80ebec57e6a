//! Languages other than SPIR-V that a module is written in.
