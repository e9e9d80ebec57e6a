//! Function signatures.

use std::sync::Arc;

use syntax::Symbol;
use syntax::tree::{self, Name};

use super::{Checker, Meaning, Site};
use crate::codes;
use crate::definitions::{DefinitionKind, Parameter, Passing, Signature};
use crate::dialect::Latitude;
use crate::hir::Hint;
use crate::qualifiers::{Flags, Qualifiers, Storage};
use crate::types::{Ty, TyKind};

impl Checker<'_> {
    pub fn function_declaration(&mut self, function: &tree::Function, qualifiers: &[tree::Qualifier]) {
        let (name, signature) = (function.name, self.function_signature(function, qualifiers));
        self.check_against_earlier(name, &signature);
        self.define(name, DefinitionKind::Function(signature.clone()));
        if function.has_body && self.is_at_file_scope() {
            self.declared.function = Some(signature);
        }
    }

    pub fn function_signature(&mut self, function: &tree::Function, qualifiers: &[tree::Qualifier]) -> Arc<Signature> {
        let name = function.name;
        let qualifiers = self.rules.qualifiers(self, qualifiers, Site::Result);
        let is_precise = qualifiers.has(Flags::PRECISE);
        let mut result = self.qualified_type(&function.result, &qualifiers);
        if result.contains(&|ty| ty.is_unsized_array() || ty.is_opaque()) {
            self.report(
                codes::INVALID_TYPE,
                function.result.range,
                format!("a function cannot return {}", self.show(result)),
            );
            result = Ty::error();
        }
        self.rules.check_declared_type(self, result, &qualifiers, Site::Result, function.result.range);
        let mut parameters: Vec<Parameter> = Vec::new();
        for written in &function.parameters {
            let parameter = self.parameter(written, &parameters);
            parameters.push(parameter);
        }
        let key = self.function_key(name.text, &parameters, |checker, ty| checker.rules.type_name(ty));
        let at = self.anchor(name.range());
        let signature = Arc::new(Signature {
            name: name.text,
            key,
            parameters,
            result,
            is_precise,
            has_body: function.has_body,
            at,
            receiver: None,
            scope: None,
            qualifiers: Qualifiers::default(),
            attributes: Vec::new(),
            statements: None,
        });

        let is_plain = signature.parameters.is_empty() && (result.is_void() || result.is_error());
        if name.text == "main" && !is_plain && !self.allows(Latitude::AnyMain) {
            self.report(codes::INVALID_ENTRY_POINT, name.range(), "`main` must be declared as `void main()`".into());
        }
        self.rules.function_attributes(self, &function.attributes);
        self.rules.check_signature(self, function, &signature);
        signature
    }

    fn parameter(&mut self, written: &tree::Parameter, earlier: &[Parameter]) -> Parameter {
        let qualifiers = self.rules.qualifiers(self, &written.qualifiers, Site::Parameter);
        let base = self.qualified_type(&written.ty, &qualifiers);
        let mut ty = self.with_dimensions(base, &written.dimensions);
        let at = written.name.map_or(written.ty.range, Name::range);
        self.rules.check_declared_type(self, ty, &qualifiers, Site::Parameter, at);
        let passing = match qualifiers.storage {
            Storage::Output => Passing::Out,
            Storage::InOut => Passing::InOut,
            _ => Passing::In,
        };
        let is_handle = ty.contains(&|part| part.is_opaque() && *part.kind() != TyKind::RayQuery);
        if ty.is_void() || ty.contains(&Ty::is_unsized_array) {
            let (code, fault) = if ty.is_void() {
                (codes::INVALID_TYPE, "be `void`")
            } else {
                (codes::INVALID_ARRAY_SIZE, "be an array with no size")
            };
            self.report(code, at, format!("a parameter cannot {fault}"));
            ty = Ty::error();
        } else if passing.copies_back() && is_handle {
            self.report(
                codes::INVALID_QUALIFIER,
                at,
                format!("a parameter that holds {} cannot be `out` or `inout`", self.show(ty)),
            );
        } else if passing.copies_back() && qualifiers.has(Flags::CONST) {
            self.report(codes::INVALID_QUALIFIER, at, "a `const` parameter cannot be `out` or `inout`".into());
        }
        if let Some(name) = written.name.filter(|&name| self.check_unreserved(name)) {
            let twin = earlier.iter().find(|earlier| earlier.name == name.text).and_then(|earlier| earlier.token);
            if let Some(token) = twin {
                self.report_redefinition(name, self.anchor(syntax::TokenRange::single(token)));
            }
        }
        let name = written.name.map_or(Symbol::empty(), |name| name.text);
        Parameter { token: written.name.map(|name| name.token), ..Parameter::new(name, ty, passing, qualifiers.flags) }
    }

    pub fn check_against_earlier(&mut self, name: Name, signature: &Signature) {
        if !matches!(
            self.in_this_scope(name.text),
            Some((Meaning::Defined(DefinitionKind::Function(_) | DefinitionKind::Template(_)), _))
        ) {
            if self.allows(Latitude::SeparateFunctionNames)
                && !matches!(self.lookup(name.text), Some(Meaning::Defined(DefinitionKind::Type(_))))
            {
                self.check_unreserved(name);
            } else {
                self.check_new_name(name);
            }
        }
        let is_broken =
            |signature: &Signature| signature.result.is_error() || signature.parameters.iter().any(|p| p.ty.is_error());
        let Some(earlier) = self.user_overloads(name.text).into_iter().find(|earlier| earlier.key == signature.key)
        else {
            return;
        };
        let passings = |signature: &Signature| {
            signature.parameters.iter().map(|p| (p.passing, p.flags & self.rules.prototype_flags())).collect::<Vec<_>>()
        };
        let fault = if is_broken(signature) || is_broken(&earlier) {
            return;
        } else if self.rules.type_name(earlier.result) != self.rules.type_name(signature.result) {
            format!("was declared to return {}", self.show(earlier.result))
        } else if earlier.has_body && signature.has_body {
            "already has a body".to_owned()
        } else if passings(&earlier) != passings(signature) {
            "was declared with other qualifiers on its parameters".to_owned()
        } else {
            return;
        };
        self.report(codes::REDEFINITION, name.range(), format!("`{}` {fault}", signature.key))
            .related(earlier.at, "the earlier declaration");
    }

    pub fn hint(&mut self, attributes: &[tree::Attribute]) -> Hint {
        attributes
            .iter()
            .fold(Hint::None, |hint, attribute| self.rules.statement_attribute(self, attribute).unwrap_or(hint))
    }
}
