//! Internal to shaderlens: checked programs to SPIR-V.
