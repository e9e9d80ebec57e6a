//! Signatures, and what a kernel's must keep to.

use std::sync::Arc;

use syntax::c::{Declaration, Declarator, Parameters};
use syntax::tree::{self, Name};
use syntax::{Symbol, TokenRange};

use super::specifiers::{self, Keyword, Qualified};
use super::{attributes, has_version_2, records, type_names};
use crate::check::{Checker, Meaning};
use crate::codes;
use crate::definitions::{Attribute, DefinitionKind, Parameter, Passing, Signature};
use crate::qualifiers::{Flags, Qualifiers};
use crate::types::{Guise, Scalar, Ty};

pub(super) fn declare(
    checker: &mut Checker<'_>,
    written: &Declaration,
    declarator: &Declarator,
    (name, result): (Name, Qualified),
    list: &Parameters,
) {
    let has_body = written.has_body && written.declarators.last().is_some_and(|last| std::ptr::eq(last, declarator));
    let mut parameters = Vec::new();
    for parameter in &list.listed {
        let checked = self::parameter(checker, parameter, &parameters, has_body);
        parameters.push(checked);
    }
    if list.is_variadic && name.text != "printf" {
        checker.report(codes::INVALID_DECLARATION, list.range, "OpenCL C has no variadic functions".into());
    }
    let result_type = match result.ty {
        ty if ty.as_array().is_some() || ty.is_opaque() => {
            checker.report(
                codes::INVALID_TYPE,
                written.range,
                format!("a function cannot return {}", checker.show(ty)),
            );
            Ty::error()
        }
        ty if has_body && !ty.is_void() => records::sized(checker, ty, written.range),
        ty => ty,
    };
    let earlier = checker.user_overloads(name.text);
    let mut attributes = function_attributes(checker, written, declarator, name);
    let key = checker.function_key(name.text, &parameters, |_, ty| type_names::spell(canonical(ty)));
    for inherited in earlier.iter().filter(|it| it.key == key).flat_map(|it| &it.attributes) {
        if attributes.iter().all(|own| own.name != inherited.name) {
            attributes.push(inherited.clone());
        }
    }
    let signature = Arc::new(Signature {
        name: name.text,
        key,
        parameters,
        result: result_type,
        is_precise: false,
        has_body,
        at: checker.anchor(name.range()),
        receiver: None,
        scope: None,
        qualifiers: Qualifiers::default(),
        attributes,
        statements: None,
    });
    check_against(checker, name, &signature, &earlier);
    if signature.attribute("kernel").is_some() {
        check_kernel(checker, &signature, list);
    } else if let Some(size) = signature.attribute("reqd_work_group_size") {
        checker.report(codes::INVALID_QUALIFIER, size.at.tokens, "only a kernel has a work-group size".into());
    }
    checker.define(name, DefinitionKind::Function(signature.clone()));
    if has_body && checker.is_at_file_scope() {
        checker.declared.function = Some(signature);
    }
}

/// What all spellings of a type share.
fn canonical(ty: Ty) -> Ty {
    match ty.pointer() {
        Some(pointer) => {
            let flags = pointer.flags - Flags::PRIVATE_SPACE;
            super::types::Pointer { pointee: canonical(pointer.pointee), flags }.ty()
        }
        None => ty.unnamed(),
    }
}

fn function_attributes(
    checker: &mut Checker<'_>,
    written: &Declaration,
    declarator: &Declarator,
    name: Name,
) -> Vec<Attribute> {
    let find = |wanted: &str| -> Option<&tree::Attribute> {
        attributes::find(&written.attributes, wanted).or_else(|| attributes::find(&declarator.attributes, wanted))
    };
    let is_kernel = written.qualifiers.iter().any(|it| specifiers::keyword(it.text.as_str()) == Some(Keyword::Kernel));
    let mut found = Vec::from_iter(is_kernel.then_some(("kernel", name, Vec::new())));
    found.extend(find("overloadable").map(|it| ("overloadable", it.name, Vec::new())));
    if let Some(size) = find("reqd_work_group_size") {
        let numbers = attributes::numbers(checker, size, 3, (|size| size > 0, "three positive numbers"));
        found.extend(numbers.map(|numbers| ("reqd_work_group_size", size.name, numbers)));
    }
    let attribute = |(name, at, numbers): (&str, Name, _)| Attribute {
        name: Symbol::new(name),
        numbers,
        text: Symbol::empty(),
        at: checker.anchor(at.range()),
    };
    found.into_iter().map(attribute).collect()
}

fn parameter(checker: &mut Checker<'_>, written: &Declaration, earlier: &[Parameter], has_body: bool) -> Parameter {
    let base = specifiers::base(checker, written);
    let declarator = written.declarators.first();
    let Qualified { mut ty, mut flags } = declarator.map_or(base, |it| specifiers::derive(checker, base, it));
    let name = declarator.and_then(|declarator| declarator.name);
    let at = name.map_or(written.range, Name::range);
    if let Some((element, _)) = ty.as_array() {
        (ty, flags) = (specifiers::pointer_to(checker, Qualified { ty: element, flags }), Flags::empty());
    } else if has_body || ty.is_void() {
        ty = records::sized(checker, ty, at);
    }
    if flags.intersects(Flags::SPACES - Flags::PRIVATE_SPACE) && !ty.is_error() && ty.picture().is_none() {
        let message = "a parameter is private; only what it points to can lie in another address space".to_owned();
        checker.report(codes::INVALID_QUALIFIER, at, message);
    }
    if ty.pointer().is_some_and(|pointer| pointer.pointee.is_opaque()) {
        checker.report(codes::INVALID_TYPE, at, "there are no pointers to images or samplers".into());
    }
    if let Some(name) = name.filter(|&name| checker.check_unreserved(name))
        && let Some(token) = earlier.iter().find(|it| it.name == name.text).and_then(|twin| twin.token)
    {
        checker.report_redefinition(name, checker.anchor(TokenRange::single(token)));
    }
    let plain = Parameter::new(name.map_or(Symbol::empty(), |name| name.text), ty, Passing::In, flags - Flags::SPACES);
    Parameter { token: name.map(|name| name.token), ..plain }
}

fn check_against(checker: &mut Checker<'_>, name: Name, signature: &Signature, earlier: &[Arc<Signature>]) {
    if !matches!(checker.in_this_scope(name.text), Some((Meaning::Defined(DefinitionKind::Function(_)), _))) {
        checker.check_new_name(name);
    }
    let is_broken = |it: &Signature| it.result.is_error() || it.parameters.iter().any(|it| it.ty.is_error());
    for other in earlier.iter().filter(|other| !is_broken(other) && !is_broken(signature)) {
        let is_overload = [&**other, signature].iter().any(|it| it.attribute("overloadable").is_some());
        // `f()` says nothing of the parameters.
        let is_open = other.parameters.is_empty() && !other.has_body;
        let fault = match other.key == signature.key {
            false if is_overload || is_open => continue,
            false => format!("was declared as `{}`; only `overloadable` functions share a name", other.key),
            true if !super::types::is_same(other.result, signature.result) => {
                format!("was declared to return {}", checker.show(other.result))
            }
            true if other.has_body && signature.has_body => "already has a body".to_owned(),
            true => continue,
        };
        let message = format!("`{}` {fault}", name.text);
        checker.report(codes::REDEFINITION, name.range(), message).related(other.at, "the earlier declaration");
    }
}

fn check_kernel(checker: &mut Checker<'_>, kernel: &Signature, list: &Parameters) {
    let fault = match kernel.result {
        result if !result.is_void() && !result.is_error() => Some("a kernel must return `void`"),
        _ if kernel.name == "main" => Some("a kernel cannot be named `main`"),
        _ => {
            kernel.attribute("overloadable").map(|_| "the host finds a kernel by its name, so it cannot be overloaded")
        }
    };
    fault.inspect(|&fault| _ = checker.report(codes::INVALID_ENTRY_POINT, kernel.at.tokens, fault.into()));
    let is_unportable = |ty: Ty| {
        ty.numeric().is_some_and(|numeric| match numeric.guise {
            Guise::Named(name) => {
                matches!(name.as_str(), "size_t" | "ptrdiff_t" | "intptr_t" | "uintptr_t" | "event_t")
            }
            _ => numeric.scalar == Scalar::Bool,
        })
    };
    for (parameter, written) in kernel.parameters.iter().zip(&list.listed) {
        let (ty, at) = (parameter.ty, parameter.token.map_or(written.range, TokenRange::single));
        let (code, fault) = match ty.pointer() {
            Some(pointer) if pointer.flags.intersects(Flags::PRIVATE_SPACE | Flags::GENERIC_SPACE) => {
                (codes::INVALID_ENTRY_POINT, "must point to `global`, `local` or `constant` memory".to_owned())
            }
            Some(pointer) if pointer.pointee.is_pointer() && !has_version_2(checker.features) => {
                (codes::INVALID_ENTRY_POINT, "cannot point to a pointer".to_owned())
            }
            None if ty.contains(&Ty::is_pointer) => {
                let code =
                    if has_version_2(checker.features) { codes::NOT_EXPRESSIBLE } else { codes::INVALID_ENTRY_POINT };
                (code, "cannot hold a pointer, which only a descriptor can bring from the host".to_owned())
            }
            None if is_unportable(ty) => (
                codes::INVALID_ENTRY_POINT,
                format!("cannot be {}, whose size the host does not know", checker.show(ty)),
            ),
            _ => continue,
        };
        checker.report(code, at, format!("a kernel's argument {fault}"));
    }
}
