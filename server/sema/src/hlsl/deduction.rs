//! Finds a template's arguments by matching what is written against actual types.

use std::sync::Arc;

use syntax::tree::{self, BaseType, DeclarationKind, ExprKind as Written, Tree};
use syntax::{Symbol, TokenRange};

use super::shapes::Shape;
use super::templates::{self, Bindings};
use super::{functions, literals, type_names};
use crate::check::Checker;
use crate::constant::Const;
use crate::definitions::{Definition, Signature, Template};
use crate::hir::ExprId;
use crate::scope::{Argument, ScopeNode, path_of, qualified};
use crate::types::{Length, Scalar, Ty};

struct Matcher<'a> {
    tree: &'a Tree,
    parameters: &'a [tree::TemplateParameter],
    arguments: Vec<Option<Argument>>,
    /// The first so many were written out, and need not match.
    explicit: usize,
    /// How much of what was matched is more than a bare parameter.
    particularity: u32,
}

fn number(value: u32) -> Argument {
    Argument::Value(Const::number(Scalar::I32, value.into()))
}

/// The template that a type is an instance of, and its arguments.
fn origin(ty: Ty) -> Option<(String, Vec<Argument>)> {
    if let Some(numeric) = ty.numeric() {
        let scalar = Argument::Type(numeric.scalar.ty());
        return match Shape::of(numeric) {
            Shape::Scalar => None,
            Shape::Vector(width) => Some(("vector".into(), vec![scalar, number(width.into())])),
            Shape::Matrix(rows, columns) => {
                Some(("matrix".into(), vec![scalar, number(rows.into()), number(columns.into())]))
            }
        };
    }
    if let Some(object) = ty.object() {
        let element = (!object.element.is_void()).then_some(Argument::Type(object.element));
        return Some((type_names::object_name(object), element.into_iter().chain([number(object.count)]).collect()));
    }
    let scope = ty.as_struct()?.scope?;
    Some((scope.name.to_string(), scope.arguments.clone()?))
}

impl<'a> Matcher<'a> {
    fn new<'t: 'a>(c: &Checker<'t>, template: &'a Template, explicit: &[Argument]) -> Matcher<'a> {
        let parameters = &template.written.parameters;
        let mut arguments: Vec<_> = explicit.iter().cloned().map(Some).collect();
        arguments.resize(parameters.len().max(explicit.len()), None);
        Matcher { tree: c.tree_of(template.at), parameters, arguments, explicit: explicit.len(), particularity: 0 }
    }

    /// False if the parameter already has another value. A weak match only fills a gap.
    fn name(&mut self, name: Symbol, actual: &Argument, is_weak: bool) -> bool {
        let Some(index) =
            self.parameters.iter().position(|parameter| parameter.name.is_some_and(|own| own.text == name))
        else {
            self.particularity += 2;
            return true;
        };
        match (&self.arguments[index], actual) {
            (None, _) => self.arguments[index] = Some(actual.clone()),
            _ if is_weak || index < self.explicit => {}
            (Some(Argument::Value(a)), Argument::Value(b)) if a.lanes == b.lanes => self.particularity += 1,
            (Some(earlier), _) if earlier == actual => self.particularity += 1,
            _ => return false,
        }
        true
    }

    fn expression(&mut self, written: tree::ExprId, actual: &Argument, is_weak: bool) -> bool {
        match (&self.tree[written].kind, actual) {
            (Written::Name(name), _) => self.name(*name, actual, is_weak),
            (Written::Type(qualified), Argument::Type(ty)) => self.spec(&qualified.1, &[], *ty, is_weak),
            (Written::Index { base, index }, Argument::Type(ty)) => {
                self.array(*index, *ty).is_some_and(|element| self.expression(*base, &Argument::Type(element), false))
            }
            (Written::Instance { base, arguments }, Argument::Type(ty)) => {
                let name = self.tree.name_of(*base).map_or("", |name| name.text.as_str());
                let bases = ty.as_struct().into_iter().flat_map(|class| class.bases().map(|(_, base)| base));
                let Some((_, actual)) =
                    std::iter::once(*ty).chain(bases).filter_map(origin).find(|(template, _)| template == name)
                else {
                    return true;
                };
                self.particularity += 1;
                arguments.iter().zip(&actual).all(|(&written, actual)| self.expression(written, actual, false))
            }
            _ => {
                self.particularity += 2;
                true
            }
        }
    }

    /// Matches an array's length, and gives its element.
    fn array(&mut self, length: Option<tree::ExprId>, ty: Ty) -> Option<Ty> {
        let (element, actual) = ty.as_array()?;
        self.particularity += 1;
        match (length, actual) {
            (Some(written), Length::Fixed(actual)) => {
                self.expression(written, &number(actual), false).then_some(element)
            }
            _ => Some(element),
        }
    }

    fn spec(&mut self, spec: &tree::TypeSpec, outer: &[tree::Dimension], ty: Ty, is_weak: bool) -> bool {
        let Some(ty) =
            outer.iter().chain(&spec.dimensions).try_fold(ty, |ty, dimension| self.array(dimension.length, ty))
        else {
            return false;
        };
        match spec.base {
            BaseType::Named(name) => self.name(name.text, &Argument::Type(ty), is_weak),
            BaseType::Path(path) => self.expression(path, &Argument::Type(ty), is_weak),
            _ => true,
        }
    }
}

/// The arguments after a specialisation's name; `None` for a general template.
pub(super) fn pattern_of<'a>(c: &Checker<'a>, template: &Template) -> Option<&'a [tree::ExprId]> {
    c.tree_of(template.at).split_arguments(templates::declared_name(&template.written)?.1?).1
}

/// If a specialisation fits these arguments of the general template: its own bindings, and how particular it is.
pub(super) fn specialisation(
    c: &mut Checker<'_>,
    template: &Template,
    general: &Template,
    arguments: &[Argument],
    used: TokenRange,
) -> Option<(Bindings, u32)> {
    let (pattern, mut matcher) = (pattern_of(c, template)?, Matcher::new(c, template, &[]));
    pattern.iter().zip(arguments).all(|(&written, actual)| matcher.expression(written, actual, false)).then_some(())?;
    let Matcher { arguments: deduced, particularity, .. } = matcher;
    let bindings = templates::complete(c, template, &deduced, used).ok()?.1;
    // Matching skips what it cannot see through, so the pattern is evaluated and compared.
    let scope = Some(templates::binding_scope(template, &bindings));
    let (stated, body) = c.instantiating(template.at, scope, used, |c| {
        pattern.iter().map(|&written| Some(templates::argument(c, written))).collect::<Vec<_>>()
    })?;
    let fits = body.problems.is_empty() && templates::complete(c, general, &stated, used).ok()?.0 == arguments;
    fits.then_some((bindings, particularity))
}

fn function_of(template: &Template) -> Option<&tree::Function> {
    if let DeclarationKind::Function(function) = &template.written.declaration.kind { Some(function) } else { None }
}

/// The signature in a scope that binds the template's parameters. `None` if it makes no sense there.
fn signature(
    c: &mut Checker<'_>,
    template: &Template,
    node: ScopeNode,
    receiver: Option<Ty>,
    used: TokenRange,
) -> Option<Signature> {
    let (function, path) = (function_of(template)?, node.path);
    let qualifiers = &template.written.declaration.qualifiers;
    let (signature, body) = c.instantiating(template.at, Some(node.intern()), used, |c| {
        functions::signature(c, function, qualifiers, receiver, path)
    })?;
    let (errors, others): (Vec<_>, Vec<_>) =
        body.problems.into_iter().partition(|problem| problem.code.severity == syntax::Severity::Error);
    if errors.is_empty() {
        c.report_foreign(template.at.item, others, c.anchor(used));
    }
    errors.is_empty().then_some(signature)
}

fn function_instance(
    c: &mut Checker<'_>,
    template: &Template,
    deduced: &[Option<Argument>],
    used: TokenRange,
) -> Option<Signature> {
    let (arguments, bindings) = templates::complete(c, template, deduced, used).ok()?;
    let node = ScopeNode {
        path: templates::instance_path(c, template, &arguments, used)?,
        bindings,
        is_private: true,
        ..ScopeNode::new(template.scope, template.name)
    };
    signature(c, template, node, template.receiver, used)
}

/// Whether it is a method of a class template that is defined outside the class.
fn owner_template(c: &Checker<'_>, template: &Template) -> Option<Symbol> {
    let tree = c.tree_of(template.at);
    let Written::Scoped { base: Some(base), .. } = tree[function_of(template)?.path?].kind else { return None };
    tree.name_of(base).filter(|_| tree.split_arguments(base).1.is_some()).map(|name| name.text)
}

/// The instances of the function templates among `found` that a call could mean, each with how particular it is.
pub(super) fn function_instances(
    c: &mut Checker<'_>,
    found: &[Definition],
    explicit: &[Argument],
    arguments: &[ExprId],
    used: TokenRange,
) -> Vec<(Arc<Signature>, u32)> {
    let mut all = templates::of_definitions(found);
    // A template may be declared here and defined further down.
    if let Some(bare) =
        all.iter().find(|template| function_of(template).is_some_and(|function| !function.has_body)).cloned()
    {
        let later: Vec<Definition> = c
            .program
            .definitions(bare.name, true)
            .into_iter()
            .filter(|later| later.scope == path_of(bare.scope))
            .cloned()
            .collect();
        all.extend(templates::of_definitions(&later));
    }
    all.retain(|template| function_of(template).is_some() && owner_template(c, template).is_none());
    let (special, general): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|template| template.written.parameters.is_empty());
    let mut instances: Vec<(Signature, u32)> = Vec::new();
    for template in &general {
        let mut matcher = Matcher::new(c, template, explicit);
        let written = function_of(template).into_iter().flat_map(|function| &function.parameters).zip(arguments);
        // A literal has no type of its own, so it only decides what nothing else does.
        let (weak, firm): (Vec<_>, Vec<_>) = written.partition(|(_, argument)| literals::is_literal(c, **argument));
        let mut fits = |(parameter, &argument): (&tree::Parameter, &ExprId)| {
            matcher.spec(&parameter.ty, &parameter.dimensions, c.ty(argument), literals::is_literal(c, argument))
        };
        if arguments.iter().any(|&argument| c.ty(argument).is_error())
            || explicit.contains(&Argument::Type(Ty::error()))
            || !firm.into_iter().chain(weak).all(&mut fits)
        {
            continue;
        }
        let Matcher { arguments: deduced, particularity, .. } = matcher;
        let Some(mut instance) = function_instance(c, template, &deduced, used) else { continue };
        if let Some(own) = special.iter().find_map(|special| explicit_instance(c, special, template, &instance, used)) {
            instance = own;
        }
        match instances.iter_mut().find(|(earlier, _)| earlier.key == instance.key) {
            Some((earlier, _)) if earlier.has_body && instance.has_body && earlier.at != instance.at => {
                // Two templates can give one signature; the more particular is meant.
                instance.key = Symbol::new(&format!("{} {particularity}", instance.key));
                instances.push((instance, particularity));
            }
            Some((earlier, _)) if instance.has_body && !earlier.has_body => *earlier = instance,
            Some(_) => {}
            None => instances.push((instance, particularity)),
        }
    }
    instances.into_iter().map(|(signature, particularity)| (Arc::new(signature), particularity)).collect()
}

/// A `template<>` function, if it stands for this instance.
fn explicit_instance(
    c: &mut Checker<'_>,
    special: &Template,
    general: &Template,
    instance: &Signature,
    used: TokenRange,
) -> Option<Signature> {
    let scope = instance.scope?;
    let pattern = pattern_of(c, special).unwrap_or_default();
    let stated: Vec<Argument> = c
        .instantiating(special.at, special.scope, used, |c| {
            pattern.iter().map(|&written| templates::argument(c, written)).collect()
        })?
        .0;
    let is_same = |(stated, (_, actual)): (&Argument, &(Symbol, Argument))| match (stated, actual) {
        (Argument::Value(a), Argument::Value(b)) => a.lanes == b.lanes,
        _ => stated == actual,
    };
    stated.iter().zip(&scope.bindings).all(is_same).then_some(())?;
    let node = ScopeNode { path: scope.path, is_private: true, ..ScopeNode::new(special.scope, special.name) };
    let own = signature(c, special, node, general.receiver, used)?;
    (own.key == instance.key && own.result == instance.result && own.has_body).then_some(own)
}

/// A method of a class template's instance, with the statements that are given outside the class.
pub(super) fn with_statements(c: &mut Checker<'_>, method: Arc<Signature>, used: TokenRange) -> Arc<Signature> {
    let Some((class, arguments)) =
        method.scope.filter(|_| !method.has_body).and_then(|scope| Some((scope, scope.0.arguments.as_ref()?)))
    else {
        return method;
    };
    let found: Vec<Definition> = c.program.definitions(method.name, true).into_iter().cloned().collect();
    for template in templates::of_definitions(&found) {
        let names = template
            .written
            .parameters
            .iter()
            .zip(arguments)
            .filter_map(|(parameter, argument)| Some((parameter.name?.text, argument.clone())));
        let node = ScopeNode {
            path: qualified(Some(class), method.name),
            bindings: names.collect(),
            ..ScopeNode::new(Some(class), method.name)
        };
        if owner_template(c, &template) == Some(class.name)
            && let Some(defined) =
                signature(c, &template, node, method.receiver, used).filter(|defined| defined.key == method.key)
        {
            return Arc::new(defined);
        }
    }
    method
}
