//! Inputs and outputs, for languages that are stricter about them than Vulkan.

use ir::{Id, Inst, NO_ID, Op};
use rustc_hash::FxHashSet;
use spirv::{Decoration, ExecutionModel, StorageClass};

use super::editor::Editor;

/// More than any device has. It bounds the work.
const MOST_LOCATIONS: u32 = 1024;
const QUALIFIERS: [Decoration; 5] =
    [Decoration::Flat, Decoration::NoPerspective, Decoration::Centroid, Decoration::Sample, Decoration::Invariant];

/// Vulkan asks this only of a fragment shader's inputs.
pub(super) fn make_integer_outputs_flat(editor: &mut Editor) {
    let vertex_shaders = editor.module.entry_points.iter().filter(|entry| entry.model == ExecutionModel::Vertex);
    let listed: FxHashSet<Id> = vertex_shaders.flat_map(|entry| &entry.interface).copied().collect();
    for variable in editor.variables(StorageClass::Output).into_iter().filter(|it| listed.contains(&it.id)) {
        let ty = editor.without_arrays(editor.pointee(variable.ty));
        let scalar = if ty.op == Op::TypeVector { editor.global(ty.arg(0)) } else { ty };
        if scalar.op == Op::TypeInt && editor.number(variable.id, Decoration::Location).is_some() {
            editor.decorate(variable.id, Decoration::Flat, &[]);
        }
    }
}

/// Says whether the shader blends from two sources. If not, it stops saying that each output is the first.
pub(super) fn drop_needless_blend_indices(editor: &mut Editor) -> bool {
    let is_index = |inst: &Inst| inst.op == Op::Decorate && inst.arg(1) == Decoration::Index as u32;
    let has_second = editor.module.annotations.iter().any(|inst| is_index(inst) && inst.arg(2) != 0);
    editor.module.annotations.retain(|inst| has_second || !is_index(inst));
    has_second
}

/// Gives each vector of a block, an array or a matrix a variable of its own. The whole becomes a private variable.
pub(super) fn split_aggregates(editor: &mut Editor) {
    let mut private = FxHashSet::default();
    for class in [StorageClass::Input, StorageClass::Output] {
        for variable in editor.variables(class) {
            let ty = editor.pointee(variable.ty);
            let first_member = || editor.module.member_decoration(ty, 0, Decoration::Location)?.first().copied();
            let Some(mut location) = editor.number(variable.id, Decoration::Location).or_else(first_member) else {
                continue;
            };
            let qualifiers = QUALIFIERS.into_iter().filter(|&it| editor.module.decoration(variable.id, it).is_some());
            let whole = Part { ty, path: Vec::new(), name: editor.name(variable.id), qualifiers: qualifiers.collect() };
            let mut parts = Vec::new();
            if find_parts(editor, whole, &mut location, &mut parts).is_some()
                && parts.iter().all(|it| !it.0.path.is_empty())
            {
                replace(editor, &variable, class, &parts);
                private.insert(variable.id);
            }
        }
    }
    editor.rewrite(|editor, mut inst, code| {
        if matches!(inst.op, Op::AccessChain | Op::InBoundsAccessChain) && private.contains(&inst.arg(0)) {
            private.insert(inst.id);
            inst.ty = editor.pointer(StorageClass::Private, editor.pointee(inst.ty));
        }
        code.push(inst);
    });
}

#[derive(Clone)]
struct Part {
    ty: Id,
    path: Vec<u32>,
    name: String,
    qualifiers: Vec<Decoration>,
}

/// Each with its location.
fn find_parts(editor: &Editor, whole: Part, location: &mut u32, parts: &mut Vec<(Part, u32)>) -> Option<()> {
    let ty = editor.global(whole.ty);
    let count = match ty.op {
        Op::TypeStruct => ty.args.len() as u32,
        Op::TypeArray => editor.global(ty.arg(1)).arg(0),
        Op::TypeMatrix => ty.arg(1),
        _ => {
            parts.push((whole, *location));
            *location = location.checked_add(1)?;
            return (parts.len() <= MOST_LOCATIONS as usize).then_some(());
        }
    };
    for index in 0..count.min(MOST_LOCATIONS + 1) {
        let mut part = whole.clone();
        part.path.push(index);
        part.ty = ty.arg(if ty.op == Op::TypeStruct { index as usize } else { 0 });
        part.name += &format!("_{}", editor.module.member_name(ty.id, index).unwrap_or_else(|| index.to_string()));
        let decoration = |wanted| editor.module.member_decoration(ty.id, index, wanted);
        part.qualifiers.extend(QUALIFIERS.into_iter().filter(|&it| decoration(it).is_some()));
        *location = decoration(Decoration::Location).and_then(<[u32]>::first).copied().unwrap_or(*location);
        find_parts(editor, part, location, parts)?;
    }
    Some(())
}

fn replace(editor: &mut Editor, whole: &Inst, class: StorageClass, parts: &[(Part, u32)]) {
    let uint = editor.intern(Op::TypeInt, NO_ID, &[32, 0]);
    let mut copies = Vec::new();
    for (part, location) in parts {
        let pointer = editor.pointer(class, part.ty);
        let variable = editor.declare(Op::Variable, pointer, &[class as u32]);
        editor.rename(variable, &part.name);
        editor.decorate(variable, Decoration::Location, &[*location]);
        part.qualifiers.iter().for_each(|&qualifier| editor.decorate(variable, qualifier, &[]));
        let mut chain = vec![whole.id];
        chain.extend(part.path.iter().map(|&index| editor.intern(Op::Constant, uint, &[index])));
        copies.push((variable, part.ty, editor.pointer(StorageClass::Private, part.ty), chain));
    }
    let copy = |editor: &mut Editor| {
        let mut code = Vec::new();
        for (variable, ty, pointer, chain) in &copies {
            let place = editor.emit(&mut code, Op::AccessChain, *pointer, chain);
            let (from, to) = if class == StorageClass::Input { (*variable, place) } else { (place, *variable) };
            let value = editor.emit(&mut code, Op::Load, *ty, &[from]);
            code.push(Inst::void(Op::Store, &[to, value]));
        }
        code
    };
    let mut users = Vec::new();
    for entry in editor.module.entry_points.iter_mut().filter(|entry| entry.interface.contains(&whole.id)) {
        entry.interface.extend(copies.iter().map(|copy| copy.0));
        users.push(entry.function);
    }
    let mut functions = std::mem::take(&mut editor.module.functions);
    for function in functions.iter_mut().filter(|function| users.contains(&function.id())) {
        for (index, block) in function.blocks.iter_mut().enumerate() {
            let at = match class {
                StorageClass::Input if index == 0 => block.insts.iter().position(|inst| !inst.is_variable()),
                StorageClass::Output => block.insts.iter().position(|inst| inst.op == Op::Return),
                _ => None,
            };
            at.into_iter().for_each(|at| drop(block.insts.splice(at..at, copy(editor))));
        }
    }
    editor.module.functions = functions;

    let (name, ty) = (editor.name(whole.id), editor.pointee(whole.ty));
    editor.remove(&[whole.id]);
    editor.module.annotations.retain(|inst| inst.arg(0) != ty);
    let pointer = editor.pointer(StorageClass::Private, ty);
    let operands = [&[StorageClass::Private as u32], whole.args_from(1)].concat();
    editor.module.globals.push(Inst::new(Op::Variable, pointer, whole.id, &operands));
    editor.rename(whole.id, &name);
}
