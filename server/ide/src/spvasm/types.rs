//! A type in one line, such as `ptr<Input, vec4<f32>>`.

use ir::spirv::StorageClass;
use ir::{Assembly, Definitions, Id, Op};

/// Types in broken text may refer to themselves.
const MAX_DEPTH: u32 = 8;

/// A struct, an image and whatever is unknown go by their ids.
pub(super) fn summary(assembly: &Assembly, ty: Id) -> String {
    Types { definitions: assembly.module.definitions(), names: &assembly.id_names }.summary(ty, 0)
}

struct Types<'a> {
    definitions: Definitions<'a>,
    names: &'a [String],
}

impl Types<'_> {
    fn name(&self, id: Id) -> String {
        self.names.get(id as usize).cloned().unwrap_or_else(|| format!("%{id}"))
    }

    fn summary(&self, id: Id, depth: u32) -> String {
        let Some(ty) = self.definitions.get(id).filter(|_| depth < MAX_DEPTH) else { return self.name(id) };
        let part = |id| self.summary(id, depth + 1);
        let (first, second) = (ty.arg(0), ty.arg(1));
        match ty.op {
            Op::TypeVoid => "void".into(),
            Op::TypeBool => "bool".into(),
            Op::TypeSampler => "sampler".into(),
            Op::TypeInt => format!("{}{first}", if second == 0 { 'u' } else { 'i' }),
            Op::TypeFloat if ty.args.len() == 1 => format!("f{first}"),
            Op::TypeVector => format!("vec{second}<{}>", part(first)),
            Op::TypeMatrix => match self.definitions.get(first).filter(|column| column.op == Op::TypeVector) {
                Some(column) => format!("mat{second}x{}<{}>", column.arg(1), part(column.arg(0))),
                None => self.name(id),
            },
            Op::TypeArray => {
                let length = self.definitions.constant(second).map_or_else(|| self.name(second), |n| n.to_string());
                format!("array<{}, {length}>", part(first))
            }
            Op::TypeRuntimeArray => format!("array<{}>", part(first)),
            Op::TypePointer => StorageClass::from_u32(first)
                .map_or_else(|| self.name(id), |class| format!("ptr<{class:?}, {}>", part(second))),
            Op::TypeFunction if depth == 0 => {
                let parameters: Vec<_> = ty.args_from(1).iter().map(|&parameter| part(parameter)).collect();
                format!("fn({}) -> {}", parameters.join(", "), part(first))
            }
            _ => self.name(id),
        }
    }
}
