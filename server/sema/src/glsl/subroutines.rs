//! Subroutines. Vulkan has none, so a subroutine uniform is a number, and a call through it picks among the
//! functions of its type.
//!
//! Each type has a *list*: a name that no program can spell, which the type's signature and then each of its
//! functions define.

use std::sync::Arc;

use syntax::tree::{self, DeclarationKind, Name, Qualifier};
use syntax::{Symbol, TokenRange};

use super::layouts;
use crate::check::{Checker, Meaning};
use crate::codes;
use crate::constant::Const;
use crate::definitions::{Definition, DefinitionKind, Signature};
use crate::hir::{BinaryOp, ExprId, ExprKind, Operation};
use crate::qualifiers::{Qualifiers, Slot};
use crate::types::{Member, Scalar, Ty};

/// The one member of a subroutine type. It is a keyword, so no struct has it.
const SELECTOR: &str = "subroutine";

pub(super) fn is_marked(qualifiers: &[Qualifier]) -> bool {
    qualifiers.iter().any(|qualifier| matches!(qualifier, Qualifier::Word(word) if word.text == "subroutine"))
}

fn list_of(ty: Symbol) -> Symbol {
    Symbol::new(&format!("subroutine {ty}"))
}

fn listed_types(declaration: &tree::Declaration) -> impl Iterator<Item = Name> {
    declaration.qualifiers.iter().filter_map(|qualifier| match qualifier {
        Qualifier::Annotation { name, .. } => Some(*name),
        _ => None,
    })
}

/// The lists that a declaration may add to.
pub(super) fn lists(declaration: &tree::Declaration) -> Vec<Symbol> {
    match &declaration.kind {
        DeclarationKind::Function(function) if is_marked(&declaration.qualifiers) => {
            listed_types(declaration).chain([function.name]).map(|name| list_of(name.text)).collect()
        }
        _ => Vec::new(),
    }
}

/// The type's own signature, and then its functions. `None` if it is no subroutine type.
fn signatures(checker: &Checker<'_>, ty: Ty) -> Option<Vec<Arc<Signature>>> {
    let name = ty.as_struct().filter(|it| it.members.first().is_some_and(|first| first.name == SELECTOR))?.name;
    let signature = |definition: &Definition| match &definition.kind {
        DefinitionKind::Function(signature) => Some(signature.clone()),
        _ => None,
    };
    Some(checker.program.definitions(list_of(name), true).into_iter().filter_map(signature).collect())
}

fn signature_of(checker: &Checker<'_>, name: Name) -> Option<Arc<Signature>> {
    let Some(Meaning::Defined(DefinitionKind::Type(ty))) = checker.lookup(name.text) else { return None };
    signatures(checker, ty)?.into_iter().next()
}

fn add_to_list(checker: &mut Checker<'_>, ty: Name, signature: Arc<Signature>) {
    let (name, at) = (list_of(ty.text), signature.at);
    checker.add_definition(Definition { name, scope: Symbol::empty(), at, kind: DefinitionKind::Function(signature) });
}

/// False leaves the declaration to the shared checker.
pub(super) fn declare(checker: &mut Checker<'_>, declaration: &tree::Declaration) -> bool {
    match &declaration.kind {
        _ if !is_marked(&declaration.qualifiers) => return false,
        DeclarationKind::Function(function) if listed_types(declaration).next().is_none() => {
            declare_type(checker, function, declaration)
        }
        DeclarationKind::Function(function) => declare_function(checker, function, declaration),
        DeclarationKind::Variables { ty, .. } => {
            let is_uniform =
                declaration.qualifiers.iter().any(|it| matches!(it, Qualifier::Word(word) if word.text == "uniform"));
            if !is_uniform || !matches!(ty.base, tree::BaseType::Named(name) if signature_of(checker, name).is_some()) {
                let message = "a `subroutine` variable must be a uniform of a subroutine type";
                checker.report(codes::INVALID_DECLARATION, ty.range, message.into());
            }
            return false;
        }
        _ => return false,
    }
    true
}

fn declare_type(checker: &mut Checker<'_>, function: &tree::Function, declaration: &tree::Declaration) {
    let (name, signature) = (function.name, checker.function_signature(function, &declaration.qualifiers));
    if function.has_body {
        let message = "a subroutine type has no body; give a function its type with `subroutine(...)`";
        checker.report(codes::INVALID_DECLARATION, name.range(), message.into());
    }
    let selector = Member { name: Symbol::new(SELECTOR), ty: Scalar::U32.ty(), qualifiers: Qualifiers::default() };
    checker.check_new_name(name);
    checker.define(name, DefinitionKind::Type(Ty::structure(name.text, vec![selector], false)));
    add_to_list(checker, name, signature);
}

fn declare_function(checker: &mut Checker<'_>, function: &tree::Function, declaration: &tree::Declaration) {
    checker.function_declaration(function, &declaration.qualifiers);
    let Some(mut own) = checker.declared.function.as_deref().cloned() else { return };
    for qualifier in &declaration.qualifiers {
        if let Qualifier::Layout { name, value } = qualifier
            && name.text == "index"
            && let Some(index) = layouts::number(checker, *name, *value)
        {
            own.qualifiers.set(Slot::Index, index);
        }
    }
    let shape = |it: &Signature| (it.result, it.parameters.iter().map(|p| (p.ty, p.passing)).collect::<Vec<_>>());
    for name in listed_types(declaration) {
        let fault = match signature_of(checker, name) {
            Some(wanted) if shape(&wanted) == shape(&own) => {
                checker.type_of_name(name);
                add_to_list(checker, name, Arc::new(own.clone()));
                continue;
            }
            Some(_) => format!("`{}` does not have the parameters and the result of `{}`", own.name, name.text),
            None => format!("`{}` is not a subroutine type", name.text),
        };
        checker.report(codes::TYPE_MISMATCH, name.range(), fault);
    }
}

/// A function is picked by its `index`, or else by its place among those of the type. The first serves for any
/// other number.
pub(super) fn call(checker: &mut Checker<'_>, callee: ExprId, arguments: &[ExprId], at: TokenRange) -> Option<ExprId> {
    let signatures = signatures(checker, checker.ty(callee))?;
    let (wanted, functions) = signatures.split_first()?;
    if arguments.len() != wanted.parameters.len() {
        let count = crate::check::counted(wanted.parameters.len(), "argument");
        let message = format!("`{}` takes {count}, but is given {}", wanted.name, arguments.len());
        return Some(checker.fail(codes::NO_MATCHING_OVERLOAD, at, message));
    }
    if checker.body.has_effects(callee) {
        checker.report(
            codes::NOT_SUPPORTED,
            at,
            "picking a subroutine by an index with effects is not supported".into(),
        );
    }
    let mut passed = crate::hir::Operands::new();
    for (&argument, parameter) in arguments.iter().zip(&wanted.parameters) {
        let ty = checker.ty(argument);
        if ty != parameter.ty && !ty.is_error() && (parameter.passing.copies_back() || parameter.ty.is_opaque()) {
            let message = format!("expected {}, found {}", checker.show(parameter.ty), checker.show(ty));
            return Some(checker.fail(codes::TYPE_MISMATCH, checker.range(argument), message));
        }
        passed.push(checker.argument(argument, parameter, true));
    }
    let selector = checker.operate(Operation::Member(0), &[callee], Scalar::U32.ty(), at);
    let mut picked = None;
    for (place, function) in functions.iter().enumerate() {
        let call = checker.push(ExprKind::Call(function.clone(), passed.clone()), wanted.result, at);
        picked = Some(picked.map_or(call, |otherwise| {
            let index = function.qualifiers.get(Slot::Index).unwrap_or(place as u32);
            let index = checker.push_known(Const::number(Scalar::U32, index.into()), at);
            let is_it = checker.operate(Operation::Binary(BinaryOp::Eq), &[selector, index], Scalar::Bool.ty(), at);
            checker.operate(Operation::Select, &[is_it, call, otherwise], wanted.result, at)
        }));
    }
    let message = || format!("no function in this file has the subroutine type `{}`", wanted.name);
    Some(picked.unwrap_or_else(|| checker.fail(codes::NOT_SUPPORTED, at, message())))
}
