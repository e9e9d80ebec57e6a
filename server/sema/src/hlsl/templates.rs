//! Templates, and the instances of those that make types and constants.
//!
//! An instance is a scope that binds the parameters. Each item makes the instances that it needs, from the
//! template's own tree.

use std::sync::Arc;

use syntax::tree::{self, BaseType, DeclarationKind, ExprKind as Written, Name};
use syntax::{Symbol, TokenRange};

use super::paths::{self, Resolved};
use super::types::{self, Qualified};
use super::{classes, conversions, deduction, expressions, functions};
use crate::check::{Checker, Found, Meaning, counted};
use crate::codes;
use crate::constant::Value;
use crate::definitions::{Definition, DefinitionKind, Template};
use crate::hir::{ExprId, Purpose};
use crate::qualifiers::Flags;
use crate::scope::{Argument, Scope, ScopeNode, path_of, qualified};
use crate::types::{Ty, TyKind};

pub(super) type Bindings = Vec<(Symbol, Argument)>;

fn class_of(template: &tree::Template) -> Option<&Arc<tree::Class>> {
    match &template.declaration.kind {
        DeclarationKind::Variables { ty: tree::TypeSpec { base: BaseType::Class(class), .. }, declarators }
            if declarators.is_empty() =>
        {
            Some(class)
        }
        _ => None,
    }
}

/// The name that it declares, and the whole path if that has a scope or arguments.
pub(super) fn declared_name(template: &tree::Template) -> Option<(Name, Option<tree::ExprId>)> {
    match &template.declaration.kind {
        _ if let Some(class) = class_of(template) => Some((class.name?, class.path)),
        DeclarationKind::Variables { declarators, .. } => declarators.first().map(|first| (first.name, first.path)),
        DeclarationKind::Function(function) => Some((function.name, function.path)),
        _ => None,
    }
}

pub(super) fn makes_type(template: &Template) -> bool {
    class_of(&template.written).is_some() || template.written.declaration.has_word("typedef")
}

pub(super) fn declare(c: &mut Checker<'_>, written: &Arc<tree::Template>, owner: Option<Ty>) {
    let range = written.declaration.range;
    let Some((name, path)) = declared_name(written) else {
        c.report(
            codes::NOT_SUPPORTED,
            TokenRange::single(range.start),
            "this form of template is not supported".into(),
        );
        return;
    };
    if c.features.settings.hlsl.standard < 2021 || functions::is_local(c) {
        let fault = if functions::is_local(c) { "cannot be declared inside a function" } else { "needs HLSL 2021" };
        c.report(codes::INVALID_DECLARATION, name.range(), format!("a template {fault}"));
        if functions::is_local(c) {
            return;
        }
    }
    let (mut scope, mut receiver) = (c.scope, owner.filter(|_| !written.declaration.has_word("static")));
    match path.map(|path| &c.tree[c.tree.split_arguments(path).0].kind) {
        // A member of a class template stays outside, where each instance looks for it.
        Some(&Written::Scoped { base: Some(base), .. }) if !matches!(c.tree[base].kind, Written::Instance { .. }) => {
            let Some((inner, _)) = paths::scope(c, base) else { return };
            scope = Some(inner);
            receiver =
                of_definitions(&c.declared_in(inner.path, name.text)).first().and_then(|earlier| earlier.receiver);
        }
        Some(Written::Scoped { .. }) => {}
        _ => functions::check_operator(c, name, owner.is_some()),
    }
    let template =
        Arc::new(Template { written: written.clone(), name: name.text, at: c.anchor(name.range()), scope, receiver });
    let outer = std::mem::replace(&mut c.scope, scope);
    if !matches!(
        c.in_this_scope(name.text),
        Some((Meaning::Defined(DefinitionKind::Template(_) | DefinitionKind::Function(_)), _))
    ) {
        c.check_new_name(name);
    }
    c.define(name, DefinitionKind::Template(template.clone()));
    if c.instances.is_in_pattern || !scope.is_some_and(|scope| scope.is_private) {
        read_pattern(c, &template);
    }
    c.scope = outer;
}

/// Reads the template with unknown arguments. What seems wrong may not be, but editors learn what its names mean.
fn read_pattern(c: &mut Checker<'_>, template: &Template) {
    let unknown = template
        .written
        .parameters
        .iter()
        .filter_map(|parameter| Some((parameter.name?.text, Argument::Type(Ty::error()))));
    let path = Symbol::new(&format!("{}<{}>", qualified(template.scope, template.name), template.at.tokens.start));
    let node = ScopeNode {
        path,
        bindings: unknown.collect(),
        is_private: true,
        ..ScopeNode::new(template.scope, template.name)
    };
    let (declaration, was_in_pattern) =
        (&template.written.declaration, std::mem::replace(&mut c.instances.is_in_pattern, true));
    let read = c.apart(|c| match (&declaration.kind, class_of(&template.written)) {
        (_, Some(class)) => {
            let ty = classes::lay_out(c, class, node, declaration.range);
            classes::add_methods(c, class, ty);
        }
        (DeclarationKind::Function(function), _) => c.as_members(node.intern(), |c| {
            let signature =
                Arc::new(functions::signature(c, function, &declaration.qualifiers, template.receiver, path));
            c.require(&signature, Purpose::Pattern, declaration.range);
        }),
        _ => c.as_members(node.intern(), |c| c.declaration(declaration, &mut Vec::new())),
    });
    c.instances.is_in_pattern = was_in_pattern;
    c.body.references.extend(read.1.references.into_iter().filter(|(token, _)| *token != template.at.tokens.start));
    for parameter in &template.written.parameters {
        let Some(name) = parameter.name else { continue };
        let kind = DefinitionKind::Alias(Ty::error(), Flags::empty());
        c.refer_to(name.token, &Definition { name: name.text, scope: path, at: c.anchor(name.range()), kind });
    }
}

pub(super) fn of_definitions(found: &[Definition]) -> Vec<Arc<Template>> {
    found
        .iter()
        .filter_map(|definition| {
            if let DefinitionKind::Template(template) = &definition.kind { Some(template.clone()) } else { None }
        })
        .collect()
}

/// The error type stands for one that is wrong or unknown.
pub(super) fn argument(c: &mut Checker<'_>, written: tree::ExprId) -> Argument {
    if types::is_type(c, written) {
        return Argument::Type(types::of_path(c, written).0);
    }
    let value = c.value(written);
    match c.required_constant(value, "a template argument") {
        Some(Value::Known(known)) if known.ty.numeric().is_some_and(|numeric| numeric.is_scalar()) => {
            return Argument::Value(known);
        }
        Some(_) => {
            _ = c.report(
                codes::NOT_CONSTANT,
                c.range(value),
                "a template argument must be a type or a constant scalar".into(),
            )
        }
        None => {}
    }
    Argument::Type(Ty::error())
}

pub(super) fn binding_scope(template: &Template, bindings: &Bindings) -> Scope {
    ScopeNode { bindings: bindings.clone(), is_private: true, ..ScopeNode::new(template.scope, Symbol::empty()) }
        .intern()
}

/// An argument for each parameter: those given, converted, and then the defaults. `Err` says what is wrong.
pub(super) fn complete(
    c: &mut Checker<'_>,
    template: &Template,
    given: &[Option<Argument>],
    used: TokenRange,
) -> Result<(Vec<Argument>, Bindings), String> {
    let parameters = &template.written.parameters;
    if given.len() > parameters.len() {
        return Err(format!("`{}` takes {}", template.name, counted(parameters.len(), "template argument")));
    }
    let (mut arguments, mut bindings) = (Vec::new(), Bindings::new());
    for (index, parameter) in parameters.iter().enumerate() {
        let given = given.get(index).cloned().flatten();
        let argument = match given {
            Some(Argument::Type(ty)) if parameter.ty.is_none() || ty.is_error() => Some(Argument::Type(ty)),
            _ => {
                let scope = Some(binding_scope(template, &bindings));
                c.instantiating(template.at, scope, used, |c| fit(c, parameter, given))
                    .and_then(|(argument, _)| argument)
            }
        };
        let kind = if parameter.ty.is_some() { "a value" } else { "a type" };
        let argument =
            argument.ok_or_else(|| format!("`{}` needs {kind} as template argument {}", template.name, index + 1))?;
        bindings.extend(parameter.name.map(|name| (name.text, argument.clone())));
        arguments.push(argument);
    }
    Ok((arguments, bindings))
}

fn fit(c: &mut Checker<'_>, parameter: &tree::TemplateParameter, given: Option<Argument>) -> Option<Argument> {
    match (given.or_else(|| Some(argument(c, parameter.default?)))?, &parameter.ty) {
        (Argument::Type(ty), None) => (!ty.is_error()).then_some(Argument::Type(ty)),
        (Argument::Value(known), Some(spec)) => {
            let ty =
                Some(types::of_spec(c, spec).0).filter(|ty| ty.numeric().is_some_and(|numeric| numeric.is_scalar()))?;
            let value = c.push_known(known, spec.range);
            let converted = conversions::convert(c, value, ty);
            c.known(converted).cloned().map(Argument::Value)
        }
        _ => None,
    }
}

/// Such as `a::Box<int, 2>`. `None`, once reported, if it is too long.
pub(super) fn instance_path(
    c: &mut Checker<'_>,
    template: &Template,
    arguments: &[Argument],
    used: TokenRange,
) -> Option<Symbol> {
    let mut path = format!("{}<", qualified(template.scope, template.name));
    for (index, argument) in arguments.iter().enumerate() {
        let counted = if index == 0 { 0 } else { path.len() };
        path += if index == 0 { "" } else { ", " };
        path += &match argument {
            Argument::Type(ty) => functions::unique_name(c, *ty),
            Argument::Value(known) => {
                known.as_integer().map_or_else(|| known.lanes[0].0.to_string(), |number| number.to_string())
            }
        };
        if !c.admits_instance_name(counted, path.len(), used) {
            return None;
        }
    }
    Some(Symbol::new(&(path + ">")))
}

/// What a pattern declares depends on the parameters, so it is as little known as they are.
fn lies_in_pattern(scope: Scope) -> bool {
    scope.outwards().any(|scope| scope.bindings.iter().any(|(_, it)| *it == Argument::Type(Ty::error())))
}

fn is_unknown(ty: Ty) -> bool {
    match ty.kind() {
        TyKind::Array(element, _) => is_unknown(*element),
        TyKind::Object(object) => is_unknown(object.element),
        TyKind::Struct(class) => class.scope.is_some_and(lies_in_pattern),
        _ => ty.is_error(),
    }
}

/// The template to use, whether the general one or a specialisation, and the scope of its instance.
fn select(
    c: &mut Checker<'_>,
    found: &[Definition],
    given: Vec<Argument>,
    used: TokenRange,
) -> Option<(Arc<Template>, ScopeNode)> {
    if given.iter().any(|argument| matches!(*argument, Argument::Type(ty) if is_unknown(ty))) {
        return None;
    }
    let (special, general): (Vec<_>, Vec<_>) =
        of_definitions(found).into_iter().partition(|template| deduction::pattern_of(c, template).is_some());
    if let (Some(template), []) = (special.first(), &general[..]) {
        c.report(codes::INVALID_TYPE, used, format!("`{}` is specialised, but has no general form", template.name));
    }
    // Defaults may come with the first declaration, and the members with a later one.
    let with_defaults = general
        .iter()
        .max_by_key(|template| template.written.parameters.iter().filter(|p| p.default.is_some()).count())?;
    if with_defaults.scope.is_some_and(lies_in_pattern) {
        return None;
    }
    let given: Vec<_> = given.into_iter().map(Some).collect();
    let arguments = complete(c, with_defaults, &given, used)
        .map_err(|message| _ = c.report(codes::INVALID_TYPE, used, message))
        .ok()?
        .0;
    let fitting = special.into_iter().filter_map(|template| {
        deduction::specialisation(c, &template, with_defaults, &arguments, used).map(|fit| (template, fit))
    });
    let (template, bindings) = match fitting.max_by_key(|(_, (_, particularity))| *particularity) {
        Some((template, (bindings, _))) => (template, bindings),
        None => {
            let defined = general
                .iter()
                .find(|template| class_of(&template.written).is_none_or(|class| class.members.is_some()))
                .unwrap_or(with_defaults);
            let names = defined
                .written
                .parameters
                .iter()
                .zip(&arguments)
                .filter_map(|(parameter, argument)| Some((parameter.name?.text, argument.clone())));
            (defined.clone(), names.collect())
        }
    };
    let path = instance_path(c, &template, &arguments, used)?;
    let node = ScopeNode {
        path,
        arguments: Some(arguments),
        bindings,
        is_private: true,
        ..ScopeNode::new(template.scope, template.name)
    };
    Some((template, node))
}

/// What the instance declares: a class, an alias or a constant.
fn instantiate(c: &mut Checker<'_>, template: &Template, node: ScopeNode, used: TokenRange) -> Option<DefinitionKind> {
    let (path, item, declaration) = (node.path, template.at.item, &template.written.declaration);
    let class = class_of(&template.written);
    let known = |c: &Checker<'_>| match class {
        Some(_) => c.instances.types.get(&path).copied().map(DefinitionKind::Type),
        None => c.declared_in(path, template.name).pop().map(|definition| definition.kind),
    };
    if let Some(known) = known(c) {
        c.use_instance(path, used);
        return Some(known);
    }
    let was_in_pattern = std::mem::take(&mut c.instances.is_in_pattern);
    let made = c.instantiating(template.at, template.scope, used, |c| match class {
        Some(class) => {
            let ty = classes::lay_out(c, class, node, declaration.range);
            c.instances.types.insert(path, ty);
            c.instances.unfinished.insert(path, (class.clone(), template.at, ty));
        }
        None => c.as_members(node.intern(), |c| c.declaration(declaration, &mut Vec::new())),
    });
    c.instances.is_in_pattern = was_in_pattern;
    c.instances.note_problems(path, item, made?.1.problems);
    c.use_instance(path, used);
    known(c)
}

/// Makes sure that all the members of a scope are declared, even if another item made the instance.
pub(super) fn finish(c: &mut Checker<'_>, scope: Scope) {
    if !scope.is_private {
        return scope.bases.iter().for_each(|&base| finish(c, base));
    }
    let used = TokenRange::single(0);
    if let Some(parent) = scope.parent {
        finish(c, parent);
    }
    if let Some(arguments) = scope.arguments.clone().filter(|_| !c.instances.types.contains_key(&scope.path)) {
        let found = c.unlisted(path_of(scope.parent), scope.name);
        if let Some((template, node)) = select(c, &found, arguments, used) {
            instantiate(c, &template, node, used);
        }
    }
    if let Some((class, at, ty)) = c.instances.unfinished.remove(&scope.path) {
        let was_in_pattern = std::mem::take(&mut c.instances.is_in_pattern);
        let made = c.instantiating(at, scope.parent, used, |c| classes::add_methods(c, &class, ty));
        c.instances.is_in_pattern = was_in_pattern;
        c.instances.note_problems(scope.path, at.item, made.map(|(_, body)| body.problems).unwrap_or_default());
    }
    c.use_instance(scope.path, used);
}

fn instance(
    c: &mut Checker<'_>,
    name: Name,
    found: &Found,
    written: &[tree::ExprId],
    range: TokenRange,
) -> Option<DefinitionKind> {
    // Inside a class template, its name is the instance in hand unless arguments follow.
    let own = found
        .last()
        .and_then(|last| if let DefinitionKind::Type(ty) = last.kind { ty.as_struct()?.scope } else { None });
    let found = own
        .filter(|own| !own.bindings.is_empty() || own.arguments.is_some())
        .map_or(found.clone(), |own| c.unlisted(path_of(own.parent), own.name));
    let arguments = written.iter().map(|&written| argument(c, written)).collect();
    let Some(first) = found.iter().find(|definition| matches!(definition.kind, DefinitionKind::Template(_))) else {
        c.report(codes::WRONG_KIND_OF_NAME, name.range(), format!("`{}` is not a template", name.text));
        return None;
    };
    c.refer_to(name.token, first);
    if matches!(&first.kind, DefinitionKind::Template(template) if matches!(template.written.declaration.kind, DeclarationKind::Function(_)))
    {
        c.report(
            codes::WRONG_KIND_OF_NAME,
            name.range(),
            format!("`{}` is a function, and can only be called", name.text),
        );
        return None;
    }
    let (template, node) = select(c, &found, arguments, range)?;
    instantiate(c, &template, node, range)
}

pub(super) fn type_instance(
    c: &mut Checker<'_>,
    name: Name,
    found: &Found,
    written: &[tree::ExprId],
    range: TokenRange,
) -> Qualified {
    match instance(c, name, found, written, range) {
        Some(DefinitionKind::Type(ty)) => return (ty, Flags::empty()),
        Some(DefinitionKind::Alias(ty, flags)) => return (ty, flags),
        Some(_) => _ = c.report(codes::WRONG_KIND_OF_NAME, range, format!("`{}` is not a type", name.text)),
        None => {}
    }
    (Ty::error(), Flags::empty())
}

/// `name<arguments>` as a value.
pub(super) fn variable(c: &mut Checker<'_>, base: tree::ExprId, written: &[tree::ExprId], range: TokenRange) -> ExprId {
    let Resolved::Defined(name, found) = paths::resolve(c, base) else {
        let value = c.expression(base);
        return if c.ty(value).is_error() {
            value
        } else {
            c.fail(codes::WRONG_KIND_OF_NAME, range, "this is not a template".into())
        };
    };
    let Some(kind) = instance(c, name, &found, written, range) else { return c.error(range) };
    let references = c.body.references.len();
    let value = expressions::use_of(c, name, Some(Meaning::Defined(kind)), range);
    c.body.references.truncate(references);
    value
}
