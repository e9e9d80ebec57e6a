//! WGSL's checker.
