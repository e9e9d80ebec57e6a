//! What WebGL2 needs besides SPIRV-Cross, which writes much that GLSL ES 3.00 lacks without a complaint.

use ir::{Inst, Op};
use spirv::{BuiltIn, Decoration, Dim, ExecutionModel, GlslStd450Op, SourceLanguage, StorageClass};

use super::editor::Editor;
use super::{discards, obstacle, std140, varyings};
use crate::Failure;

pub(super) fn adapt(editor: &mut Editor) -> Result<(), Failure> {
    let is_vertex = match editor.module.entry_points.first().map(|entry| entry.model) {
        Some(ExecutionModel::Vertex) => true,
        Some(ExecutionModel::Fragment) => false,
        _ => return Err(obstacle("it has only vertex and fragment shaders")),
    };
    let lacking = editor.module.insts().find_map(|inst| lacking(editor, inst)).map(str::to_owned);
    if let Some(lacking) = lacking.or_else(|| lacking_builtin(editor)) {
        return Err(obstacle(format!("it has no {lacking}")));
    }
    if varyings::drop_needless_blend_indices(editor) {
        return Err(obstacle("it has no dual-source blending"));
    }
    discards::unify(editor);
    varyings::make_integer_outputs_flat(editor);
    for variable in [StorageClass::Uniform, StorageClass::PushConstant].map(|it| editor.variables(it)).concat() {
        let block = editor.without_arrays(editor.pointee(variable.ty)).id;
        std140::lay_out(editor, block);
        // naga wraps each uniform in a struct with no names.
        if editor.name(block).is_empty() && !editor.name(variable.id).is_empty() {
            let name = editor.name(variable.id);
            editor.rename(block, &format!("{name}_block"));
            if editor.module.member_name(block, 0).is_none() {
                editor.module.names.push(Inst::void(Op::MemberName, &[block, 0]).with_string(&name));
            }
        }
    }
    if !matches!(editor.module.source.language, Some((SourceLanguage::GLSL | SourceLanguage::ESSL, _))) {
        name_varyings(editor, if is_vertex { StorageClass::Output } else { StorageClass::Input });
    }
    Ok(())
}

/// WebGL links stages by name, and only in GLSL are the two ends' names the author's.
fn name_varyings(editor: &mut Editor, class: StorageClass) {
    for variable in editor.variables(class) {
        if let Some(location) = editor.number(variable.id, Decoration::Location) {
            editor.rename(variable.id, &format!("varying{location}"));
        }
    }
}

fn lacking_builtin(editor: &Editor) -> Option<String> {
    use BuiltIn::*;
    let is_there = |builtin: &BuiltIn| {
        matches!(builtin, Position | PointSize | VertexIndex | InstanceIndex | VertexId | InstanceId)
            || matches!(builtin, FragCoord | FrontFacing | PointCoord | FragDepth)
    };
    editor.builtins().find(|builtin| !is_there(builtin)).map(|builtin| format!("built-in {builtin:?}"))
}

/// Whether an access chain picks from an array of descriptors by a variable.
fn picks_descriptor(editor: &Editor, chain: &Inst) -> bool {
    let base = editor.global(chain.arg(0));
    editor.global(editor.pointee(base.ty)).op == Op::TypeArray
        && editor.global(chain.arg(1)).op == Op::Nop
        && editor.number(base.id, Decoration::Binding).is_some()
}

fn lacking(editor: &Editor, inst: &Inst) -> Option<&'static str> {
    Some(match inst.op {
        Op::Variable if inst.arg(0) == StorageClass::StorageBuffer as u32 => "storage buffers",
        Op::Decorate if inst.arg(1) == Decoration::BufferBlock as u32 => "storage buffers",
        Op::TypeInt | Op::TypeFloat if inst.arg(0) != 32 => "numbers of another width than 32 bits",
        Op::Variable if editor.global(editor.pointee(inst.ty)).op == Op::TypeRuntimeArray => "arrays without a size",
        Op::AccessChain if picks_descriptor(editor, inst) => "variable indices into arrays of textures or blocks",
        Op::TypeImage => match Dim::from_u32(inst.arg(1))? {
            Dim::DimSubpassData => "input attachments",
            Dim::DimBuffer => "texel buffers",
            _ if inst.arg(5) == 2 => "storage images",
            _ if inst.arg(4) == 1 => "multisampled textures",
            Dim::DimCube if inst.arg(3) == 1 => "arrays of cube maps",
            _ => return None,
        },
        Op::BitFieldInsert | Op::BitFieldSExtract | Op::BitFieldUExtract | Op::BitReverse | Op::BitCount => {
            "functions on bit fields"
        }
        Op::ExtInst if editor.module.import(ir::grammar::GLSL_STD_450) == Some(inst.arg(0)) => {
            use GlslStd450Op::*;
            match GlslStd450Op::from_u32(inst.arg(1))? {
                FindILsb | FindSMsb | FindUMsb => "functions that find a bit",
                Frexp | FrexpStruct | Ldexp => "`frexp` or `ldexp`",
                PackSnorm4x8 | PackUnorm4x8 | UnpackSnorm4x8 | UnpackUnorm4x8 => "functions that pack four bytes",
                InterpolateAtCentroid | InterpolateAtSample | InterpolateAtOffset => "`interpolateAt` functions",
                _ => return None,
            }
        }
        _ => return None,
    })
}

/// WebGL2 has next to none of OpenGL ES's extensions.
pub(super) fn without_extensions(text: String) -> Result<String, Failure> {
    let required = text.lines().find_map(|line| line.strip_prefix("#extension ")?.strip_suffix(" : require"));
    match required {
        Some(extension) => Err(obstacle(format!("the shader needs {extension}, which WebGL2 lacks"))),
        None => Ok(text),
    }
}
