//! GLSL against known values. An expression goes in a [`table::Table`], and statements in [`emits`].

#[macro_use]
mod table;

mod builtins;
mod control_flow;
mod fragment;
mod interface;
mod layout;
mod matrices;
mod old_versions;
mod operators;
mod parallel;
mod variables;

use execution::Shader;

use crate::support::{Case, pack};

const HEADER: &str = "#version 460
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
";

/// `source` goes on from the `#version` line.
fn compute(source: &str) -> Case {
    Case::new(Shader::new("comp", format!("{HEADER}{source}")))
}

/// A case whose shader reads `inputs[]` and calls `emit(int)`. Those take bindings 0 and 1.
fn emits(source: &str, inputs: &[i32], expected: &[i32]) -> Case {
    let prelude = "
        layout(binding = 0) readonly buffer Inputs { int inputs[]; };
        layout(binding = 1) writeonly buffer Outputs { int outputs[]; };
        int emitted = 0;
        void emit(int value) { outputs[emitted++] = value; }";
    compute(&format!("{prelude}{source}")).input(pack(inputs.to_vec())).output(pack(expected.to_vec()))
}
