//! Checked things as text, in the language's own spelling.

use syntax::Symbol;
use workspace::Stage;

use super::definitions::scope_of;
use crate::Dialect;
use crate::builtins::Overload;
use crate::constant::{Const, Value};
use crate::definitions::{Parameter, Passing, Signature};
use crate::qualifiers::{Flags, Qualifiers};
use crate::scope::Scope;
use crate::types::{Scalar, Ty};

/// A longer constant says less than its declaration does.
const MOST_LANES_SHOWN: usize = 16;

pub(super) struct Render(pub &'static dyn Dialect);

impl Render {
    pub fn ty(&self, ty: Ty) -> String {
        self.0.type_name(ty)
    }

    pub fn named(&self, ty: Ty, name: &str) -> String {
        self.0.declaration_text(&Qualifiers::default(), ty, name)
    }

    /// A struct with its members; any other type by its name.
    pub fn definition(&self, ty: Ty) -> String {
        let Some(structure) = ty.as_struct() else {
            return scope_of(ty)
                .map_or_else(|| self.ty(ty), |_| format!("enum {}", self.ty(ty).trim_start_matches("enum ")));
        };
        let (bases, members): (Vec<_>, Vec<_>) =
            structure.members.iter().partition(|it| it.qualifiers.has(Flags::BASE));
        let plain = members.into_iter().filter(|member| !member.qualifiers.has(Flags::BIT_FIELDS));
        let plain =
            plain.map(|it| format!("    {}{};\n", self.named(it.ty, it.name.as_str()), semantic(Some(&it.qualifiers))));
        let bits =
            structure.bit_fields.iter().map(|it| format!("    {} {} : {};\n", self.ty(it.ty), it.name, it.bits.width));
        let bases: Vec<String> = bases.into_iter().map(|base| self.ty(base.ty)).collect();
        let bases = if bases.is_empty() { String::new() } else { format!(" : {}", bases.join(", ")) };
        let keyword = if structure.is_block {
            ""
        } else if ty.is_union() {
            "union "
        } else {
            "struct "
        };
        format!("{keyword}{}{bases} {{\n{}}}", structure.name, plain.chain(bits).collect::<String>())
    }

    pub fn parameter(&self, parameter: &Parameter) -> String {
        let keyword = match parameter.passing {
            Passing::Out => "out ",
            Passing::InOut => "inout ",
            Passing::Place if parameter.flags == Flags::empty() => "inout ",
            Passing::Constant => "const ",
            Passing::In | Passing::Place => "",
        };
        format!("{keyword}{}", self.named(parameter.ty, parameter.name.as_str())).trim_end().to_owned()
    }

    pub fn function(&self, name: &str, result: Ty, parameters: &[Parameter]) -> String {
        let parameters: Vec<String> = parameters.iter().map(|parameter| self.parameter(parameter)).collect();
        self.named(result, &format!("{name}({})", parameters.join(", ")))
    }

    pub fn signature(&self, function: &Signature) -> String {
        // A template's arguments are in the types already.
        let owner = function.scope.into_iter().flat_map(Scope::outwards).find(|scope| scope.name != function.name);
        let name = owner.map_or(function.name.to_string(), |scope| format!("{}::{}", scope.name, function.name));
        let text = self.function(&name, function.result, &function.parameters);
        if function.attribute("kernel").is_some() && self.0.has_pointers() { format!("kernel {text}") } else { text }
    }

    pub fn variable(&self, qualifiers: &Qualifiers, ty: Ty, name: Symbol) -> String {
        self.0.declaration_text(qualifiers, ty, name.as_str())
    }

    pub fn overload(&self, overload: &Overload) -> String {
        let text = self.function(overload.name, overload.result, &overload.parameters);
        if overload.is_variadic { text.replace(')', ", ...)") } else { text }
    }

    pub fn value(&self, value: &Value) -> Option<String> {
        let known = match value {
            Value::Known(known) => known,
            Value::Specialised(spec) => &spec.default,
            Value::Zero | Value::Error => return None,
        };
        (known.lanes.len() <= MOST_LANES_SHOWN && !known.ty.is_opaque()).then(|| self.constant(known))
    }

    fn constant(&self, known: &Const) -> String {
        match (known.ty.part_count(), known.ty.scalar(), known.lanes.first()) {
            (None, Some(Scalar::Bool), Some(lane)) => (lane.0 != 0).to_string(),
            (None, Some(Scalar::F64), Some(lane)) => format!("{:?}", lane.as_float()),
            (None, Some(scalar), Some(lane)) if scalar.is_float() => format!("{:?}", lane.as_float() as f32),
            (None, Some(scalar), Some(lane)) => lane.as_integer(scalar).to_string(),
            (count, ..) => {
                let parts =
                    (0..count.unwrap_or(0)).filter_map(|index| known.part(index)).map(|part| self.constant(&part));
                let ty = if self.0.has_pointers() { format!("({})", self.ty(known.ty)) } else { self.ty(known.ty) };
                format!("{ty}({})", parts.collect::<Vec<_>>().join(", "))
            }
        }
    }
}

/// What a call becomes, such as `GLSL.std.450 FMix` or `OpImageSampleImplicitLod`.
pub(super) fn instruction(overload: &Overload, stage: Option<Stage>) -> String {
    format!("{} {}", overload.instruction_set, overload.instruction_in(stage)).trim_start().to_owned()
}

/// Such as ` : TEXCOORD1`.
pub(super) fn semantic(qualifiers: Option<&Qualifiers>) -> String {
    match qualifiers.and_then(|qualifiers| qualifiers.semantic) {
        None => String::new(),
        Some(semantic) if semantic.index == 0 => format!(" : {}", semantic.name),
        Some(semantic) => format!(" : {}{}", semantic.name, semantic.index),
    }
}
