//! Calls of functions, methods and operators, and the choice among overloads.

use std::sync::Arc;

use syntax::TokenRange;
use syntax::tree::{self, ExprKind as Written, Name};

use super::conversions::{convert, cost, opened, path_to_base};
use super::paths::{self, Resolved};
use super::{FUNCTIONS, METHODS, access, constructors, deduction, expressions, intrinsics, literals, templates, types};
use crate::builtins::Overload;
use crate::check::{Callee, Checker, Found, distinct_overloads};
use crate::codes;
use crate::definitions::{DefinitionKind, Parameter, Passing, Signature};
use crate::hir::{ExprId, ExprKind, Operands, Purpose, Target};
use crate::scope::Argument;
use crate::suggestion::suggestion;
use crate::types::{Scalar, Ty};

struct Call<'a> {
    name: Name,
    /// The template arguments, if any are written.
    explicit: Option<Vec<Argument>>,
    arguments: &'a [ExprId],
    receiver: Option<ExprId>,
    range: TokenRange,
}

pub(super) fn call(c: &mut Checker<'_>, callee: tree::ExprId, written: &[tree::ExprId], range: TokenRange) -> ExprId {
    if types::is_type(c, callee) {
        let ty = types::of_path(c, callee).0;
        return constructors::construct(c, ty, written, range);
    }
    let tree = c.tree;
    let (named, mut explicit) = tree.split_arguments(c.unparenthesised(callee));
    let (owner, resolved) = match tree[named].kind {
        Written::Member { base, name } => (Some((c.expression(base), name)), Resolved::Reported),
        Written::ScopedMember { base, path } => {
            explicit = tree.split_arguments(path).1;
            let base = c.expression(base);
            (access::as_owner(c, base, path), Resolved::Reported)
        }
        _ => (None, paths::resolve(c, named)),
    };
    let explicit = explicit.map(|written| written.iter().map(|&argument| templates::argument(c, argument)).collect());
    let arguments: Operands = written.iter().map(|&argument| c.expression(argument)).collect();
    let call = |name, receiver| Call { name, explicit, arguments: &arguments, receiver, range };
    let is_callable = |found: &Found| {
        matches!(found.last().map(|last| &last.kind), Some(DefinitionKind::Function(_) | DefinitionKind::Template(_)))
    };
    match (owner, resolved) {
        (Some((owner, name)), _) => {
            let owner = opened(c, owner);
            method(c, call(name, Some(owner)), owner)
        }
        (_, Resolved::Defined(name, found)) if is_callable(&found) => function(c, call(name, None), found, named),
        (_, Resolved::Unknown(name)) => function(c, call(name, None), Found::new(), named),
        (_, Resolved::Reported)
            if matches!(tree[named].kind, Written::Scoped { .. } | Written::ScopedMember { .. }) =>
        {
            c.error(range)
        }
        _ => {
            let value = c.expression(callee);
            call_value(c, value, &arguments, range)
        }
    }
}

fn call_value(c: &mut Checker<'_>, value: ExprId, arguments: &[ExprId], range: TokenRange) -> ExprId {
    let name = Name { text: syntax::Symbol::new("operator()"), token: c.range(value).end };
    operator(c, name, value, arguments, range).unwrap_or_else(|| match c.ty(value) {
        ty if ty.is_error() => value,
        ty => c.fail(
            codes::WRONG_KIND_OF_NAME,
            c.range(value),
            format!("this is a value of type {}, not a function", c.show(ty)),
        ),
    })
}

/// Calls an operator of a class. `None` if `operand` has no such operator.
pub(super) fn operator(
    c: &mut Checker<'_>,
    name: Name,
    operand: ExprId,
    rest: &[ExprId],
    range: TokenRange,
) -> Option<ExprId> {
    let found =
        Some(paths::members(c, c.ty(operand).as_struct()?.scope?, name.text)).filter(|found| !found.is_empty())?;
    Some(choose(c, Call { name, explicit: None, arguments: rest, receiver: Some(operand), range }, &found, Vec::new()))
}

fn function(c: &mut Checker<'_>, call: Call<'_>, mut found: Found, written: tree::ExprId) -> ExprId {
    let (name, is_bare) = (call.name, matches!(c.tree[written].kind, Written::Name(_)));
    // The namespaces of the arguments' types are searched too.
    for &argument in call.arguments.iter().filter(|_| is_bare) {
        let home = c.ty(argument).innermost().as_struct().and_then(|class| class.scope?.parent);
        found.extend(home.map(|home| c.declared_in(home.path, name.text)).unwrap_or_default());
    }
    let is_hidden = name.text.as_str().starts_with("__") && !c.is_builtin;
    let builtin = FUNCTIONS.get(name.text.as_str()).filter(|_| !is_hidden && (is_bare || found.is_empty()));
    if found.is_empty() && builtin.is_none_or(|builtin| builtin.families.is_empty()) {
        c.report_unknown(name, "function");
        return c.error(call.range);
    }
    let families = builtin.into_iter().flat_map(|builtin| &builtin.families);
    let builtins = families
        .filter_map(|family| intrinsics::deduce(c, family, None, call.explicit.as_deref(), call.arguments))
        .collect();
    choose(c, call, &found, builtins)
}

fn method(c: &mut Checker<'_>, call: Call<'_>, owner: ExprId) -> ExprId {
    let (name, ty) = (call.name, c.completed(c.ty(owner)));
    if access::find_field(ty, name.text).is_some() {
        let field = access::member(c, owner, name, c.range(owner).to(name.range()));
        return call_value(c, field, call.arguments, call.range);
    }
    let found = ty
        .as_struct()
        .and_then(|class| class.scope)
        .map(|scope| paths::members(c, scope, name.text))
        .unwrap_or_default();
    let is_hidden = name.text.as_str().starts_with("__") && !c.is_builtin;
    let builtin = METHODS.get(name.text.as_str()).filter(|_| !is_hidden).zip(ty.object());
    let families = builtin.into_iter().flat_map(|(builtin, object)| {
        builtin.families.iter().filter(move |family| intrinsics::is_method_of(family, object))
    });
    if found.is_empty() && families.clone().next().is_none() {
        if !ty.is_error() {
            let help = suggestion(name.text.as_str(), intrinsics::methods_of(ty).into_iter().map(|method| method.name));
            c.report(codes::UNKNOWN_MEMBER, name.range(), format!("{} has no method `{}`", c.show(ty), name.text))
                .help = help;
        }
        return c.error(call.range);
    }
    let builtins = families
        .filter_map(|family| intrinsics::deduce(c, family, ty.object(), call.explicit.as_deref(), call.arguments))
        .collect();
    choose(c, call, &found, builtins)
}

fn argument_cost(c: &Checker<'_>, parameter: &Parameter, argument: ExprId) -> Option<u32> {
    let ty = c.ty(argument);
    let inward = || cost(c, ty, parameter.ty, literals::is_literal(c, argument));
    // What is copied back may change its scalar type, but only a part of a class can stand for a base.
    let outward =
        || cost(c, parameter.ty, ty, false).or_else(|| path_to_base(ty, parameter.ty).map(|path| path.len() as u32));
    match parameter.passing {
        _ if ty.is_error() || parameter.ty.is_error() => Some(0),
        Passing::In | Passing::Constant => inward(),
        Passing::Out => outward(),
        Passing::InOut => Some(inward()?.max(outward()?)),
        Passing::Place => (ty.leaves() == parameter.ty.leaves()).then_some(0),
    }
}

fn choose(c: &mut Checker<'_>, call: Call<'_>, found: &Found, builtins: Vec<&'static Overload>) -> ExprId {
    // Each with how much it loses by between equals: a plain function wins, then the most particular template.
    let mut candidates: Vec<(Callee, u32)> = Vec::new();
    for signature in distinct_overloads(found.iter().map(|definition| &definition.kind))
        .into_iter()
        .filter(|_| call.explicit.is_none())
    {
        candidates.push((Callee::User(c.completed_signature(signature)), 0));
    }
    let instances = deduction::function_instances(
        c,
        found,
        call.explicit.as_deref().unwrap_or_default(),
        call.arguments,
        call.range,
    );
    candidates.extend(
        instances
            .into_iter()
            .map(|(signature, particularity)| (Callee::User(signature), 1024 - particularity.min(1023))),
    );
    candidates.extend(builtins.into_iter().map(|overload| (Callee::Builtin(overload), 1025)));

    let total = |callee: &Callee| {
        let mut costs = callee
            .parameters()
            .iter()
            .zip(call.arguments)
            .map(|(parameter, &argument)| argument_cost(c, parameter, argument));
        callee.takes(call.arguments.len()).then(|| costs.try_fold(0u32, |sum, cost| Some(sum.saturating_add(cost?))))?
    };
    let mut viable: Vec<((u32, u32), &Callee)> =
        candidates.iter().filter_map(|(callee, handicap)| Some(((total(callee)?, *handicap), callee))).collect();
    viable.sort_by_key(|(score, _)| *score);
    let explicit_error = call.explicit.iter().flatten().any(|argument| *argument == Argument::Type(Ty::error()));
    let is_broken = explicit_error || call.arguments.iter().any(|&argument| c.ty(argument).is_error());
    match viable.as_slice() {
        // With one candidate, hover still works and the call's result keeps its type.
        [(_, only @ Callee::User(_))] => return finish(c, Callee::clone(only), call),
        [(_, Callee::Builtin(overload)), ..] if is_broken => c.refer(call.name.token, Target::Builtin(overload)),
        _ if is_broken => {}
        [(best, Callee::User(a)), (next, Callee::User(b)), ..]
            if best == next && ![a, b].iter().any(|f| f.parameters.iter().any(|p| p.ty.is_error())) =>
        {
            c.report_ambiguous(a, b, call.range);
        }
        [(_, best), ..] => return finish(c, Callee::clone(best), call),
        [] => report_no_match(c, &call, candidates.into_iter().map(|(callee, _)| callee).collect()),
    }
    c.error(call.range)
}

fn report_no_match(c: &mut Checker<'_>, call: &Call<'_>, mut candidates: Vec<Callee>) {
    let name = call.name;
    if candidates.is_empty() && call.explicit.is_none() {
        let examples = match call.receiver {
            Some(owner) => {
                intrinsics::methods_of(c.ty(owner)).into_iter().filter(|method| name.text == method.name).collect()
            }
            None => FUNCTIONS.get(name.text.as_str()).map_or(Vec::new(), |builtin| builtin.overloads.iter().collect()),
        };
        candidates.extend(examples.into_iter().map(Callee::Builtin));
    }
    if candidates.is_empty() {
        let message = format!("no template arguments make `{}` take these arguments", name.text);
        c.report(codes::NO_MATCHING_OVERLOAD, call.range, message);
    } else {
        c.report_no_match(name, &candidates, call.arguments, call.range);
    }
}

fn finish(c: &mut Checker<'_>, callee: Callee, call: Call<'_>) -> ExprId {
    let Call { name, range, .. } = call;
    if let (Callee::Builtin(overload), &[inner]) = (&callee, call.arguments)
        && overload.recipe == "non-uniform"
    {
        c.refer(name.token, Target::Builtin(overload));
        return c.push(ExprKind::NonUniform(inner), c.ty(inner), range);
    }
    let are_literals =
        !call.arguments.is_empty() && call.arguments.iter().all(|&argument| literals::is_literal(c, argument));
    let mut operands = Operands::new();
    for (index, &argument) in call.arguments.iter().enumerate() {
        operands.push(match callee.parameters().get(index) {
            Some(parameter) => pass(c, argument, parameter),
            None => c.variadic_argument(argument),
        });
    }
    match callee {
        Callee::Builtin(overload) => {
            c.refer(name.token, Target::Builtin(overload));
            operands.extend(call.receiver);
            let result = c.builtin_call(overload, operands, range);
            let exact = c
                .known(result)
                .filter(|known| are_literals && (known.ty == Scalar::F32.ty() || known.ty == Scalar::I32.ty()))
                .cloned();
            let wide = if overload.result == Scalar::F32.ty() { Scalar::F64 } else { Scalar::I64 };
            let exact =
                exact.and_then(|known| crate::constant::apply(crate::hir::Operation::Convert, wide.ty(), &[&known]));
            exact.filter(|_| !overload.name.starts_with("as")).map_or(result, |exact| literals::push(c, exact, range))
        }
        Callee::User(signature) => call_function(c, signature, operands, call),
    }
}

fn call_function(c: &mut Checker<'_>, signature: Arc<Signature>, mut operands: Operands, call: Call<'_>) -> ExprId {
    let Call { name, range, .. } = call;
    c.refer(name.token, Target::Function(signature.clone()));
    for parameter in &signature.parameters[operands.len().min(signature.parameters.len())..] {
        operands.extend(parameter.default.map(|written| default_argument(c, &signature, written, parameter.ty, range)));
    }
    if let Some(owner) = signature.receiver {
        let receiver = call
            .receiver
            .or_else(|| expressions::receiver(c, range))
            .filter(|&this| path_to_base(c.ty(this), owner).is_some());
        let Some(receiver) = receiver else {
            return c.fail(
                codes::WRONG_KIND_OF_NAME,
                range,
                format!("`{}` is a method, and needs a value of {}", name.text, c.show(owner)),
            );
        };
        operands.push(convert(c, receiver, owner));
    }
    let signature = deduction::with_statements(c, signature, range);
    if signature.statements.is_some() && signature.scope.is_some_and(|scope| scope.is_private) {
        c.require(&signature, Purpose::Instance, range);
    }
    let result = signature.result;
    let call_id = c.push(ExprKind::Call(signature.clone(), operands), result, range);
    // What is left of `value.function()`, where the function is static, is the effect of `value`.
    match call.receiver.filter(|&unused| signature.receiver.is_none() && c.body.has_effects(unused)) {
        Some(unused) => c.push(ExprKind::Sequence(unused, call_id), result, range),
        None => call_id,
    }
}

/// The expression in the function's declaration, evaluated for this call.
fn default_argument(
    c: &mut Checker<'_>,
    function: &Signature,
    written: tree::ExprId,
    ty: Ty,
    call: TokenRange,
) -> ExprId {
    let body = &c.body;
    let (exprs, references, problems, uses) =
        (body.exprs.len(), body.references.len(), body.problems.len(), body.stage_uses.len());
    let value = c.reading(function.at, function.scope, |c| constructors::initialiser(c, written, ty));
    c.body.exprs[exprs..].iter_mut().for_each(|expr| expr.range = call);
    c.body.stage_uses[uses..].iter_mut().for_each(|(_, at)| *at = call);
    c.body.references.truncate(references);
    // Outside a template, the declaration has reported them.
    if function.scope.is_some_and(|scope| scope.is_private) {
        c.body.problems[problems..].iter_mut().for_each(|problem| problem.at = call);
    } else {
        c.body.problems.truncate(problems);
    }
    value
}

fn pass(c: &mut Checker<'_>, argument: ExprId, parameter: &Parameter) -> ExprId {
    if c.ty(argument).is_error() || parameter.ty.is_error() {
        return argument;
    }
    match parameter.passing {
        Passing::In | Passing::Constant => {
            let value = c.read(argument);
            let value = literals::settle(c, value, parameter.ty.scalar().unwrap_or(Scalar::I32));
            let is_whole_array = parameter.ty.is_unsized_array() && c.ty(value) != parameter.ty;
            let value = if is_whole_array { convert(c, value, parameter.ty) } else { c.coerce(value, parameter.ty) };
            if parameter.passing == Passing::Constant {
                c.required_constant(value, &format!("the argument `{}`", parameter.name));
            }
            value
        }
        // A resource is the same one whatever the function does to its own copy.
        Passing::InOut
            if parameter.ty.innermost().is_resource()
                && c.place(argument).is_none_or(|place| place.storage.is_laid_out()) =>
        {
            argument
        }
        Passing::Out | Passing::InOut | Passing::Place => {
            if parameter.flags.is_empty() || parameter.passing != Passing::Place {
                c.write(argument);
            }
            if path_to_base(c.ty(argument), parameter.ty).is_some() {
                convert(c, argument, parameter.ty)
            } else {
                argument
            }
        }
    }
}
