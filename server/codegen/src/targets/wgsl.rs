//! SPIR-V to WGSL, by naga's reader.

use std::sync::atomic::AtomicBool;

use ir::{Module, Op};
use naga::front::spv;

use super::editor::Editor;
use super::{Target, naga_writers, obstacle, split_samplers, to_bytes};
use crate::{Failure, Optimisation};

pub(super) fn translate(mut module: Module, cancelled: &AtomicBool) -> Result<String, Failure> {
    if passes_combined_samplers(&mut module) {
        let inlining = Optimisation::Passes(vec!["inline", "eliminate-dead-functions"]);
        inlining.apply(&mut module, true, cancelled)?;
    }
    split_samplers::split(&mut Editor::new(&mut module));
    let options = spv::Options { adjust_coordinate_space: false, strict_capabilities: false, ..Default::default() };
    let bytes = to_bytes(&module)?;
    let module = spv::parse_u8_slice(&bytes, &options).map_err(obstacle)?;
    naga_writers::text(&module, Target::Wgsl)
}

fn passes_combined_samplers(module: &mut Module) -> bool {
    let editor = Editor::new(module);
    let is_combined = |ty| editor.without_arrays(ty).op == Op::TypeSampledImage;
    let mut parameters = editor.module.functions.iter().flat_map(|function| &function.parameters);
    parameters.any(|parameter| is_combined(parameter.ty) || is_combined(editor.pointee(parameter.ty)))
}
