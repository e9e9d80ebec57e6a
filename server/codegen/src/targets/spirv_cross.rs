//! Hands a module to SPIRV-Cross, after mending or refusing what that would get wrong.

use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;

use ir::{Function, Module};
use spirv::BuiltIn;
use workspace::Stage;

use super::editor::Editor;
use super::{Target, essl, obstacle, only_one, to_bytes};
use crate::{Failure, stage_of};

/// Runs SPIRV-Cross on a binary module with one entry point, and gives up soon after the flag is set.
pub type CrossCompiler = fn(&[u8], Target, &AtomicBool) -> Result<String, Failure>;

static CROSS_COMPILER: OnceLock<CrossCompiler> = OnceLock::new();

/// For the binary to call as it starts, so that no other crate needs a C++ compiler.
pub fn use_cross_compiler(compiler: CrossCompiler) {
    CROSS_COMPILER.get_or_init(|| compiler);
}

pub(super) fn translate(mut module: Module, target: Target, cancelled: &AtomicBool) -> Result<String, Failure> {
    let absent = "this shaderlens was built without its `spirv-cross` feature";
    let compiler = CROSS_COMPILER.get().ok_or_else(|| obstacle(absent))?;
    only_one(module.entry_points.iter().map(|entry| (entry.name.as_str(), stage_of(entry.model))))?;
    if let Some(stage) = stage_of(module.entry_points[0].model).filter(|&stage| !can_write(target, stage)) {
        return Err(obstacle(format!("SPIRV-Cross writes no {stage} shaders for it")));
    }
    let editor = &mut Editor::new(&mut module);
    reserve_main(editor);
    match target {
        Target::Essl => essl::adapt(editor)?,
        Target::Hlsl if editor.module.import("NonSemantic.DebugPrintf").is_some() => {
            return Err(obstacle("SPIRV-Cross has no `printf` for it"));
        }
        Target::Hlsl if editor.builtins().any(|builtin| builtin == BuiltIn::PointCoord) => {
            return Err(obstacle("it has no built-in PointCoord"));
        }
        _ => {}
    }
    let text = compiler(&to_bytes(&module)?, target, cancelled)?;
    if target == Target::Essl { essl::without_extensions(text) } else { Ok(text) }
}

/// For some of the others it writes a function that is no entry point, without a complaint.
fn can_write(target: Target, stage: Stage) -> bool {
    match stage {
        Stage::Vertex | Stage::Fragment | Stage::Compute | Stage::Task | Stage::Mesh => true,
        Stage::Geometry => target != Target::Msl,
        Stage::TessControl | Stage::TessEval => target != Target::Hlsl,
        _ => !matches!(target, Target::Hlsl | Target::Msl),
    }
}

/// The entry point becomes `main`, which in HLSL's module is the name of the function that it calls.
fn reserve_main(editor: &mut Editor) {
    let is_entry = |id| editor.module.entry_points.iter().any(|entry| entry.function == id);
    let functions = editor.module.functions.iter().map(Function::id);
    let rivals: Vec<_> = functions.filter(|&id| !is_entry(id) && editor.name(id) == "main").collect();
    rivals.into_iter().for_each(|id| editor.rename(id, "source_main"));
}
