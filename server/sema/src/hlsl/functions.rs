//! Functions and methods.

use std::sync::Arc;

use syntax::tree::{self, ExprKind as Written, Name};
use syntax::{Symbol, TokenRange};

use super::qualifiers::{Declared, Site};
use super::{constructors, paths, types, variables};
use crate::check::{Checker, distinct_overloads};
use crate::codes;
use crate::definitions::{DefinitionKind, Parameter, Passing, Signature};
use crate::hir::Purpose;
use crate::qualifiers::{Flags, Storage};
use crate::scope::path_of;
use crate::types::Ty;

/// `owner` is the class among whose members it stands.
pub(super) fn declare(
    c: &mut Checker<'_>,
    function: &tree::Function,
    qualifiers: &[tree::Qualifier],
    owner: Option<Ty>,
) -> Option<Arc<Signature>> {
    let name = function.name;
    if let Some(&Written::Scoped { base: Some(base), .. }) =
        function.path.map(|path| &c.tree[path].kind).filter(|_| owner.is_none())
    {
        let (scope, class) = paths::scope(c, base)?;
        return c.as_members(scope, |c| define(c, function, qualifiers, class, true));
    }
    if function.has_body && !c.is_at_file_scope() {
        c.report(syntax::codes::SYNTAX, name.range(), "a function cannot be defined inside another".into());
        return None;
    }
    check_operator(c, name, owner.is_some());
    define(c, function, qualifiers, owner, false)
}

pub(super) fn check_operator(c: &mut Checker<'_>, name: Name, is_member: bool) {
    let Some(spelling) = name
        .text
        .as_str()
        .strip_prefix("operator")
        .filter(|rest| rest.starts_with(|letter: char| letter.is_ascii_punctuation() && letter != '_'))
    else {
        return;
    };
    let assigns =
        matches!(spelling, "++" | "--") || (spelling.ends_with('=') && !matches!(spelling, "==" | "!=" | "<=" | ">="));
    let fault = match () {
        _ if c.features.settings.hlsl.standard < 2021 => "before HLSL 2021",
        _ if !is_member => "outside a struct",
        _ if assigns => "in HLSL",
        _ => return,
    };
    c.report(codes::INVALID_DECLARATION, name.range(), format!("`{spelling}` cannot be overloaded {fault}"));
}

fn define(
    c: &mut Checker<'_>,
    function: &tree::Function,
    qualifiers: &[tree::Qualifier],
    owner: Option<Ty>,
    is_outside: bool,
) -> Option<Arc<Signature>> {
    let name = function.name;
    // A prototype inside a method is not that of a member.
    let home = if c.is_at_file_scope() { c.scope } else { c.namespace };
    let path = c.key_in(home, name.text);
    let mut signature = signature(c, function, qualifiers, owner, path);
    if is_outside {
        let earlier = c.declared_in(path_of(c.scope), name.text);
        match distinct_overloads(earlier.iter().map(|definition| &definition.kind))
            .iter()
            .find(|earlier| earlier.key == signature.key)
        {
            Some(earlier) => signature.receiver = earlier.receiver,
            None if signature.parameters.iter().any(|parameter| parameter.ty.is_error()) => {}
            None => {
                _ = c.report(codes::UNKNOWN_MEMBER, name.range(), format!("`{}` is not declared there", signature.key))
            }
        }
    }
    let signature = Arc::new(signature);
    c.check_against_earlier(name, &signature);
    c.define(name, DefinitionKind::Function(signature.clone()));
    if function.has_body && function.body.is_none() {
        c.declared.function = Some(signature.clone());
    } else if function.has_body && c.instances.is_in_pattern && !is_local(c) {
        c.require(&signature, Purpose::Pattern, name.range());
    } else if function.has_body && !c.scope.is_some_and(|scope| scope.is_private) {
        c.require(&signature, Purpose::Method, name.range());
    }
    Some(signature)
}

/// Whether the declaration in hand is inside a function, or in a class that is.
pub(super) fn is_local(c: &Checker<'_>) -> bool {
    !c.is_at_file_scope() || c.is_in_local_class
}

/// A type's name, with whatever tells it from another type of that name.
pub(super) fn unique_name(c: &Checker<'_>, ty: Ty) -> String {
    let mark = ty.innermost().as_struct().and_then(|class| class.scope?.path.as_str().split_once('@'));
    format!("{}{}", c.rules.type_name(ty), mark.map_or(String::new(), |(_, mark)| format!("@{mark}")))
}

/// `path` is the name as it is written from outside every scope.
pub(super) fn signature(
    c: &mut Checker<'_>,
    function: &tree::Function,
    qualifiers: &[tree::Qualifier],
    owner: Option<Ty>,
    path: Symbol,
) -> Signature {
    let mut declared = Declared::read(c, qualifiers, Site::Function);
    let mut result = types::declared(c, &function.result, &mut declared);
    result = c.with_dimensions(result, &function.dimensions);
    if result.is_unsized_array() {
        c.report(
            codes::INVALID_ARRAY_SIZE,
            function.result.range,
            "a function cannot return an array with no size".into(),
        );
        result = Ty::error();
    }
    variables::refuse_ray_query(c, result, "returning", function.result.range);
    let mut parameters: Vec<Parameter> = Vec::new();
    for written in &function.parameters {
        let parameter = parameter(c, written, &parameters);
        parameters.push(parameter);
    }
    let key = c.function_key(path, &parameters, unique_name);
    if declared.word("export").is_some() {
        declared.qualifiers.storage = Storage::Output;
    }
    Signature {
        name: function.name.text,
        key,
        parameters,
        result,
        is_precise: declared.qualifiers.has(Flags::PRECISE),
        has_body: function.has_body,
        at: c.anchor(function.name.range()),
        receiver: owner.filter(|_| !declared.qualifiers.has(Flags::STATIC)),
        scope: c.scope,
        qualifiers: declared.qualifiers,
        attributes: declared.attributes,
        statements: function.body.clone(),
    }
}

fn parameter(c: &mut Checker<'_>, written: &tree::Parameter, earlier: &[Parameter]) -> Parameter {
    let mut declared = Declared::read(c, &written.qualifiers, Site::Parameter);
    let base = types::declared(c, &written.ty, &mut declared);
    let mut ty = c.with_dimensions(base, &written.dimensions);
    let at = written.name.map_or(written.ty.range, Name::range);
    let passing = match declared.qualifiers.storage {
        Storage::Output => Passing::Out,
        Storage::InOut => Passing::InOut,
        _ => Passing::In,
    };
    if ty.is_void() {
        c.report(codes::INVALID_TYPE, at, "a parameter cannot be `void`".into());
        ty = Ty::error();
    } else if ty.is_unsized_array() && !ty.innermost().is_resource() {
        c.report(codes::NOT_SUPPORTED, at, "a parameter that is an array with no size is not supported".into());
        ty = Ty::error();
    } else if passing.copies_back() && declared.qualifiers.has(Flags::CONST) {
        c.report(codes::INVALID_QUALIFIER, at, "a `const` parameter cannot be `out` or `inout`".into());
    }
    if let Some(name) = written.name.filter(|&name| c.check_unreserved(name))
        && let Some(token) = earlier.iter().find(|earlier| earlier.name == name.text).and_then(|earlier| earlier.token)
    {
        c.report_redefinition(name, c.anchor(TokenRange::single(token)));
    }
    let default = written.default.inspect(|&default| check_default(c, default, ty));
    let flags = declared.qualifiers.flags & (Flags::CONST | Flags::PRECISE);
    Parameter {
        token: written.name.map(|name| name.token),
        qualifiers: Some(Arc::new(declared.qualifiers)),
        default,
        ..Parameter::new(written.name.map_or(Symbol::empty(), |name| name.text), ty, passing, flags)
    }
}

/// Each call evaluates it anew. Here it is only checked, and in a template not even that.
fn check_default(c: &mut Checker<'_>, written: tree::ExprId, ty: Ty) {
    if is_local(c) {
        c.report(
            codes::NOT_SUPPORTED,
            c.tree[written].range,
            "a default argument inside a function is not supported".into(),
        );
    } else if !c.scope.is_some_and(|scope| scope.is_private) {
        let checked = c.apart(|c| constructors::initialiser(c, written, ty)).1;
        c.body.problems.extend(checked.problems);
        c.body.references.extend(checked.references);
    }
}
