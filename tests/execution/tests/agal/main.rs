//! AGAL's bytecode in an interpreter, against the SPIR-V of the same source on lavapipe.

mod arithmetic;
mod compare;
mod control_flow;
mod interpreter;
mod pixels;
mod program;
mod random;
mod registers;
