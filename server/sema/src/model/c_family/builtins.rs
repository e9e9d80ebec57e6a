//! Which built-ins a program may use.

use std::sync::OnceLock;

use syntax::Symbol;
use workspace::{Db, File, Stage};

use super::CFamily;
use super::things::Thing;
use crate::builtins::{Availability, BuiltinVariable};
use crate::features;
use crate::model::{Filter, Model};
use crate::types::Ty;

/// A place for what [`CFamily::usable_builtin`] says of each of the library's names, which outlasts edits.
#[salsa::tracked(no_eq, returns(deref))]
fn verdicts(db: &dyn Db, file: File, _stage: Option<Stage>) -> Vec<OnceLock<Option<Thing<'static>>>> {
    features(db, file).dialect().library().names().map(|_| OnceLock::new()).collect()
}

impl<'db> CFamily<'db> {
    pub(super) fn is_available(&self, availability: &Availability) -> bool {
        let is_in_stage = || self.stage().is_none_or(|stage| availability.stages.contains(&stage));
        availability.holds(self.features) && (availability.stages.is_empty() || is_in_stage())
    }

    /// In the order of their names.
    pub(super) fn usable_builtins(&self, filter: Filter<'_>) -> impl Iterator<Item = Thing<'db>> {
        let (names, verdicts) = (self.dialect.library().listed(), verdicts(self.db, self.root, self.stage()));
        let passing =
            names.iter().zip(verdicts).filter(move |((name, letters), _)| filter.passes_known(name, *letters));
        passing.filter_map(|((name, _), verdict)| verdict.get_or_init(|| self.usable_builtin(name)).clone())
    }

    /// One that the stage, the version and the extensions allow.
    pub(super) fn usable_builtin(&self, name: &str) -> Option<Thing<'static>> {
        let builtin = self.dialect.library().get(name)?;
        let function = builtin.overloads.iter().find(|overload| self.is_available(&overload.availability));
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
