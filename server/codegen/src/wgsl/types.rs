//! The types of naga's expressions, as WGSL spells them.

use naga::common::wgsl::TypeContext;
use naga::front::Typifier;
use naga::proc::ResolveContext;
use naga::{Expression, Function, Handle, Module, TypeInner};

/// It works on a function that failed validation too.
pub(super) struct Types<'a> {
    module: &'a Module,
    function: &'a Function,
    typifier: Typifier,
}

impl<'a> Types<'a> {
    pub fn new(module: &'a Module, function: &'a Function) -> Types<'a> {
        Types { module, function, typifier: Typifier::new() }
    }

    pub fn of(&mut self, expression: Handle<Expression>) -> Option<String> {
        self.resolve(expression)?;
        Some(self.module.to_ctx().type_resolution_to_string(&self.typifier[expression]))
    }

    pub fn scalar_kind(&mut self, expression: Handle<Expression>) -> Option<naga::ScalarKind> {
        self.resolve(expression)?.scalar_kind()
    }

    fn resolve(&mut self, expression: Handle<Expression>) -> Option<&TypeInner> {
        let context =
            ResolveContext::with_locals(self.module, &self.function.local_variables, &self.function.arguments);
        self.typifier.grow(expression, &self.function.expressions, &context).ok()?;
        Some(self.typifier.get(expression, &self.module.types))
    }
}
