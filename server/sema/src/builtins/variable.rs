//! Built-in variables and constants.

use syntax::Symbol;
use workspace::Stage;

use super::{Availability, Line, prose};
use crate::constant::{Const, Lane, Value};
use crate::definitions::Global;
use crate::dialect::Dialect;
use crate::qualifiers::{Flags, Qualifiers, Slot, Storage};
use crate::types::{Length, Ty};

#[derive(Debug, PartialEq, Eq)]
pub struct BuiltinVariable {
    /// `gl_Position`, or `gl_in[].gl_Position` for a member of a block.
    pub name: &'static str,
    /// Shared by all the names of one SPIR-V variable.
    pub key: Symbol,
    /// A block's member is a variable of its own, with the block's dimension outermost. So a module
    /// declares only the members that it uses.
    pub ty: Ty,
    pub qualifiers: Qualifiers,
    pub value: Option<Const>,
    /// The SPIR-V `BuiltIn`; empty for a constant and for what [is emulated](BuiltinVariable::is_emulated).
    pub spirv: &'static str,
    /// For one that has no variable of its own: an instruction, and the built-in that it is applied to.
    pub derived: Option<(&'static str, &'static str)>,
    /// A capability that it needs in these stages; empty if SPIR-V's grammar says it all.
    pub capability: &'static str,
    pub availability: Availability,
    /// As declared, without its lowering.
    pub declaration: &'static str,
    comment: &'static str,
}

impl BuiltinVariable {
    pub(super) fn parse(line: &Line, availability: Availability, dialect: &dyn Dialect) -> Option<BuiltinVariable> {
        let (declaration, lowering) = line.text.split_once(" => ").unwrap_or((line.text, ""));
        let (instruction, lowering) = lowering.split_once(' ').unwrap_or_default();
        let derived = instruction.starts_with("Op").then_some((instruction, lowering));
        let (spirv, capability) = lowering.split_once(" needs ").unwrap_or((lowering, ""));
        let (declared, numbers) = declaration.split_once(" = ").unwrap_or((declaration, ""));
        let mut words = declared.split(' ');
        let (declarator, mut ty) = (words.next_back()?, dialect.type_named(words.next_back()?)?.0);
        let mut qualifiers = Qualifiers::default();
        for word in words {
            match word {
                "in" => qualifiers.storage = Storage::Input,
                "out" => qualifiers.storage = Storage::Output,
                "uniform" => qualifiers.storage = Storage::Uniform,
                "const" => qualifiers.flags |= Flags::CONST,
                "patch" => qualifiers.flags |= Flags::PATCH,
                "perprimitiveEXT" | "perprimitive" => qualifiers.flags |= Flags::PER_PRIMITIVE,
                _ => return None,
            }
        }
        let spirv = match (instruction, spirv.split_once(" Index ").unwrap_or((spirv, ""))) {
            ("Location", (location, index)) => {
                qualifiers.set(Slot::Location, location.parse().ok()?);
                index.parse().into_iter().for_each(|index| qualifiers.set(Slot::Index, index));
                ""
            }
            _ => spirv,
        };
        let lanes: Option<Vec<Lane>> =
            numbers.split(", ").map(|number| Some(Lane(number.parse::<i64>().ok()? as u64))).collect();
        let value = lanes.map(|lanes| Const::new(ty, lanes));
        let mut name = declarator;
        if let Some((rest, length)) = declarator.strip_suffix(']').and_then(|open| open.rsplit_once('[')) {
            (name, ty) = (rest, Ty::array(ty, length.parse().map_or(Length::Unsized, Length::Fixed)));
        }
        if name.contains("[].") {
            ty = Ty::array(ty, Length::Unsized);
        }
        let comment = line.comment;
        let is_variable = instruction == "BuiltIn";
        let key = if is_variable {
            Symbol::new(&format!("{:?} BuiltIn {spirv}", qualifiers.storage))
        } else if instruction == "Location" {
            Symbol::new(&format!("{:?} {name}", qualifiers.storage))
        } else {
            Symbol::new(name)
        };
        Some(BuiltinVariable {
            name,
            key,
            ty,
            qualifiers,
            value,
            spirv,
            derived,
            capability,
            availability,
            declaration,
            comment,
        })
    }

    /// SPIR-V has no such built-in, so it is an ordinary input, output or uniform.
    pub fn is_emulated(&self) -> bool {
        self.spirv.is_empty() && self.qualifiers.storage != Storage::Private
    }

    /// Its name within its block, if it is in one.
    pub fn member_name(&self) -> Option<&'static str> {
        self.name.split_once("[].").map(|(_, member)| member)
    }

    /// The key of its variable, in a program whose entry points are of several stages.
    pub fn key_in(&self, stage: Stage) -> Symbol {
        Symbol::new(&format!("{} {stage}", self.key))
    }

    /// What it becomes, such as `BuiltIn FragCoord`.
    pub fn lowering(&self) -> String {
        match (self.derived, &self.value) {
            (Some((instruction, source)), _) => format!("{instruction} of {source}"),
            (None, Some(value)) if value.lanes.len() > 1 => "OpConstantComposite".into(),
            (None, Some(_)) => "OpConstant".into(),
            (None, None) if self.is_emulated() => format!("OpVariable {:?}", self.qualifiers.storage),
            (None, None) => format!("BuiltIn {}", self.spirv),
        }
    }

    pub fn documentation(&self) -> String {
        prose(self.comment)
    }

    pub(crate) fn global(&'static self) -> Global {
        let name = Symbol::new(self.name);
        let value = self.value.clone().map(Value::Known);
        Global {
            name,
            key: self.key,
            ty: self.ty,
            qualifiers: self.qualifiers.clone(),
            value,
            builtin: Some(self),
            at: None,
        }
    }
}
