//! Which built-ins a program may use.

use syntax::Symbol;

use super::CFamily;
use super::things::Thing;
use crate::builtins::{Availability, BuiltinVariable, Overload};
use crate::model::Model;
use crate::types::Ty;

impl<'db> CFamily<'db> {
    pub(super) fn is_available(&self, availability: &Availability) -> bool {
        let is_in_stage = || self.stage().is_none_or(|stage| availability.stages.contains(&stage));
        availability.holds(self.features) && (availability.stages.is_empty() || is_in_stage())
    }

    pub(super) fn is_usable(&self, overload: &Overload) -> bool {
        let mut scalars = overload.parameters.iter().filter_map(|parameter| parameter.ty.scalar());
        self.is_available(&overload.availability)
            && scalars.all(|scalar| self.features.has(self.features.rules().scalar_extensions(scalar)))
    }

    /// In the order of their names.
    pub(super) fn usable_builtins(&self) -> impl Iterator<Item = Thing<'static>> {
        let library = self.dialect.library();
        let names = library.names().filter(|name| library.availabilities(name).any(|it| self.is_available(&it)));
        names.filter_map(|name| self.usable_builtin(name))
    }

    /// One that the stage, the version and the extensions allow.
    pub(super) fn usable_builtin(&self, name: &str) -> Option<Thing<'static>> {
        let builtin = self.dialect.library().get(name)?;
        let function = builtin.overloads.iter().find(|overload| self.is_usable(overload));
        let variable = builtin.variables.iter().find(|variable| self.is_available(&variable.availability));
        function.map(Thing::Builtin).or_else(|| Some(variable_or_block(name, variable?, &builtin.variables)))
    }

    pub(super) fn any_builtin(&self, name: &str) -> Option<Thing<'db>> {
        let unusable = || {
            let builtin = self.dialect.library().get(name)?;
            let variable = || Some(variable_or_block(name, builtin.variables.first()?, &builtin.variables));
            builtin.overloads.first().map(Thing::Builtin).or_else(variable)
        };
        let ty = || {
            let is_template = || self.vocabulary().word(crate::model::WordKind::Type, name).is_some();
            let ty = self.dialect.type_named(name).map(|(ty, _)| ty).or_else(|| is_template().then(Ty::error))?;
            Some(Thing::Type(Symbol::new(name), ty))
        };
        self.usable_builtin(name).or_else(ty).or_else(unusable)
    }
}

fn variable_or_block<'db>(name: &str, one: &'static BuiltinVariable, all: &'static [BuiltinVariable]) -> Thing<'db> {
    if one.member_name().is_some() { Thing::BuiltinBlock(Symbol::new(name), all) } else { Thing::variable(one) }
}
