//! SPIR-V to WGSL, by naga's reader, after rewriting what that does not know.

use std::sync::atomic::AtomicBool;

use ir::{Id, Inst, Module, Op};
use naga::front::spv;
use rustc_hash::FxHashMap;
use spirv::{BuiltIn, Dim, ExecutionMode, ExecutionModel, StorageClass};

use super::editor::Editor;
use super::{Target, discards, naga_writers, obstacle, split_samplers, to_bytes, varyings};
use crate::{Failure, Optimisation};

pub(super) fn translate(mut module: Module, cancelled: &AtomicBool) -> Result<String, Failure> {
    if passes_combined_samplers(&Editor::new(&mut module)) {
        Optimisation::Passes(vec!["inline", "eliminate-dead-functions"]).apply(&mut module, true, cancelled)?;
    }
    let editor = &mut Editor::new(&mut module);
    if let Some(lacking) = lacking(editor) {
        return Err(obstacle(lacking));
    }
    split_samplers::split(editor);
    varyings::split_aggregates(editor);
    varyings::make_integer_outputs_flat(editor);
    varyings::drop_needless_blend_indices(editor);
    discards::unify(editor);
    expand_logical_copies(editor);
    let options = spv::Options { adjust_coordinate_space: false, strict_capabilities: false, ..Default::default() };
    let module = spv::parse_u8_slice(&to_bytes(&module)?, &options).map_err(describe)?;
    naga_writers::text(&module, Target::Wgsl)
}

fn passes_combined_samplers(editor: &Editor) -> bool {
    let is_combined = |ty| editor.without_arrays(ty).op == Op::TypeSampledImage;
    let mut parameters = editor.module.functions.iter().flat_map(|function| &function.parameters);
    parameters.any(|parameter| is_combined(parameter.ty) || is_combined(editor.pointee(parameter.ty)))
}

/// What naga would put obscurely.
fn lacking(editor: &Editor) -> Option<String> {
    use ExecutionModel::{Fragment, GLCompute, Vertex};
    let mut models = editor.module.entry_points.iter().map(|entry| entry.model);
    if let Some(stage) = models.find(|model| !matches!(model, Vertex | Fragment | GLCompute)).and_then(crate::stage_of)
    {
        return Some(format!("naga reads no {stage} shaders"));
    }
    let is_specialised = |id| matches!(editor.global(id).op, Op::SpecConstant | Op::SpecConstantOp);
    let lacking = editor.module.insts().find_map(|inst| match inst.op {
        Op::TypeImage if inst.arg(1) == Dim::DimSubpassData as u32 => Some("it has no input attachments"),
        Op::TypeImage if inst.arg(1) == Dim::DimBuffer as u32 => Some("it has no texel buffers"),
        Op::TypePointer if inst.arg(0) == StorageClass::PhysicalStorageBuffer as u32 => {
            Some("it has no buffer references")
        }
        Op::ImageTexelPointer => Some("it has no atomics on images"),
        Op::TypeArray if is_specialised(inst.arg(1)) => Some("an array's size is a specialisation constant"),
        Op::SpecConstantOp | Op::SpecConstantComposite => Some("a constant depends on a specialisation constant"),
        Op::ExecutionModeId
            if inst.arg(1) == ExecutionMode::LocalSizeId as u32
                && inst.args_from(2).iter().any(|&it| is_specialised(it)) =>
        {
            Some("the workgroup size is a specialisation constant")
        }
        _ => None,
    });
    lacking.map(str::to_owned)
}

fn describe(error: spv::Error) -> Failure {
    obstacle(match error {
        spv::Error::UnsupportedInstruction(_, op) => format!("naga has nothing for Op{op:?}"),
        spv::Error::UnsupportedExtension(name) => format!("it has nothing for {name}"),
        spv::Error::UnsupportedBuiltIn(number) if let Some(builtin) = BuiltIn::from_u32(number) => {
            format!("it has no built-in {builtin:?}")
        }
        spv::Error::UnsupportedExecutionMode(number) if let Some(mode) = ExecutionMode::from_u32(number) => {
            format!("it has no execution mode {mode:?}")
        }
        other => other.to_string(),
    })
}

fn expand_logical_copies(editor: &mut Editor) {
    let types: FxHashMap<Id, Id> = editor.module.insts().map(|inst| (inst.id, inst.ty)).collect();
    editor.rewrite(|editor, mut inst, code| {
        if let Some(&from) = types.get(&inst.arg(0)).filter(|_| inst.op == Op::CopyLogical) {
            inst =
                Inst::new(Op::CopyObject, inst.ty, inst.id, &[copy_by_parts(editor, code, inst.arg(0), from, inst.ty)]);
        }
        code.push(inst);
    });
}

fn copy_by_parts(editor: &mut Editor, code: &mut Vec<Inst>, value: Id, from: Id, to: Id) -> Id {
    if from == to {
        return value;
    }
    let part_types = editor.parts(from).into_iter().zip(editor.parts(to));
    let copy = |(index, (from, to))| {
        let part = editor.emit(code, Op::CompositeExtract, from, &[value, index]);
        copy_by_parts(editor, code, part, from, to)
    };
    let parts: Vec<Id> = (0..).zip(part_types).map(copy).collect();
    editor.emit(code, Op::CompositeConstruct, to, &parts)
}
