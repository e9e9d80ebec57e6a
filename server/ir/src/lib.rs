//! Internal to shaderlens: SPIR-V in memory, with its reader, writer, printer and verifier.
