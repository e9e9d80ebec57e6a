//! Classes that were only a name when a type was written.

use std::sync::Arc;

use super::Checker;
use crate::definitions::{DefinitionKind, Parameter, Signature};
use crate::scope::path_of;
use crate::types::Ty;

impl Ty {
    pub(crate) fn is_incomplete(self) -> bool {
        self.innermost().as_struct().is_some_and(|class| !class.is_complete)
    }
}

impl Checker<'_> {
    /// The class as it is now.
    pub fn completed(&self, ty: Ty) -> Ty {
        let Some(scope) = ty.as_struct().filter(|class| !class.is_complete).and_then(|class| class.scope) else {
            return ty;
        };
        let declared = || match self.declared_in(path_of(scope.parent), scope.name).pop()?.kind {
            DefinitionKind::Type(declared) => Some(declared),
            _ => None,
        };
        self.instances.types.get(&scope.path).copied().or_else(declared).unwrap_or(ty)
    }

    pub fn completed_signature(&self, signature: Arc<Signature>) -> Arc<Signature> {
        if !signature.result.is_incomplete() && !signature.parameters.iter().any(|it| it.ty.is_incomplete()) {
            return signature;
        }
        let complete = |parameter: &Parameter| Parameter { ty: self.completed(parameter.ty), ..parameter.clone() };
        let (parameters, result) =
            (signature.parameters.iter().map(complete).collect(), self.completed(signature.result));
        Arc::new(Signature { parameters, result, ..Signature::clone(&signature) })
    }
}
