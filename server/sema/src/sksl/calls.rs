//! Calls of functions, methods and constructors.

use syntax::TokenRange;
use syntax::tree::{self, Name};

use super::conversions::{Cost, convert, cost};
use super::expressions::flipped;
use super::type_names::{is_atomic, is_opaque};
use super::{es2, habits, swizzles};
use crate::builtins::Overload;
use crate::check::{Callee, Checker, Meaning, counted};
use crate::codes;
use crate::definitions::{DefinitionKind, Parameter, Passing};
use crate::hir::{ExprId, ExprKind, Operands, Target};
use crate::types::{Numeric, Ty, TyKind};

pub(super) fn check(c: &mut Checker<'_>, callee: tree::ExprId, written: &[tree::ExprId], range: TokenRange) -> ExprId {
    let callee = c.unparenthesised(callee);
    let function = match c.tree[callee].kind {
        tree::ExprKind::Member { base, name } => return method(c, base, name, written, range),
        tree::ExprKind::Name(text) => Some(Name { text, token: c.tree[callee].range.start })
            .filter(|_| matches!(c.lookup(text), None | Some(Meaning::Defined(DefinitionKind::Function(_))))),
        _ => None,
    };
    let is_habit = function.is_some_and(|name| habits::check_call(c, name, written));
    let ty = if is_habit { None } else { c.called_type(callee) };
    let arguments: Operands = written.iter().map(|&argument| c.expression(argument)).collect();
    match (ty, function) {
        _ if is_habit => c.error(range),
        (Some(ty), _) => construct(c, ty, arguments, range),
        (None, Some(name)) => call(c, name, arguments, range),
        (None, None) => {
            let value = c.expression(callee);
            let message = format!("this is a value of type {}, not a function", c.show(c.ty(value)));
            if c.ty(value).is_error() { value } else { c.fail(codes::WRONG_KIND_OF_NAME, c.range(value), message) }
        }
    }
}

/// The cheapest, and of equals the first.
fn cheapest(candidates: impl Iterator<Item = Callee>, types: &[Ty]) -> Option<Callee> {
    let priced = candidates.filter(|callee| callee.takes(types.len())).filter_map(|callee| {
        let mut pairs = types.iter().zip(callee.parameters());
        Some((pairs.try_fold(Cost::default(), |sum, (&ty, parameter)| Some(sum + cost(ty, parameter.ty)?))?, callee))
    });
    priced.min_by_key(|(cost, _)| *cost).map(|(_, callee)| callee)
}

fn call(c: &mut Checker<'_>, name: Name, arguments: Operands, range: TokenRange) -> ExprId {
    let (text, user) = (name.text.as_str(), c.user_overloads(name.text));
    let builtin = c.rules.library().get(text).filter(|_| c.is_builtin || !text.starts_with("__"));
    let builtins = builtin.map_or(&[][..], |builtin| &builtin.overloads);
    let (usable, lacking): (Vec<_>, Vec<_>) = builtins.iter().partition(|it| it.availability.holds(c.features));
    let candidates: Vec<Callee> =
        usable.into_iter().map(Callee::Builtin).chain(user.iter().cloned().map(Callee::User)).collect();
    let types: Vec<Ty> = arguments.iter().map(|&argument| c.ty(argument)).collect();
    let parameters = user.iter().flat_map(|signature| &signature.parameters);
    let is_broken = types.iter().copied().chain(parameters.map(|parameter| parameter.ty)).any(Ty::is_error);
    let found = match candidates.as_slice() {
        [] if lacking.is_empty() => {
            c.report_unknown(name, "function");
            None
        }
        // With one candidate, hover still works and the call's result keeps its type.
        [only] if is_broken && only.takes(types.len()) => Some(only.clone()),
        _ if is_broken => None,
        _ => cheapest(candidates.iter().cloned(), &types).or_else(|| {
            report_unfit(c, name, &candidates, &lacking, &arguments, range);
            None
        }),
    };
    let Some(callee) = found else { return c.error(range) };
    let arguments = pass(c, &arguments, callee.parameters(), matches!(callee, Callee::User(_)));
    match callee {
        Callee::User(signature) => {
            c.refer(name.token, Target::Function(signature.clone()));
            if signature.name == "main" {
                return c.fail(codes::INVALID_ENTRY_POINT, range, "`main` cannot be called".into());
            }
            let result = signature.result;
            c.push(ExprKind::Call(signature, arguments), result, range)
        }
        Callee::Builtin(overload) => {
            c.refer(name.token, Target::Builtin(overload));
            match overload.recipe {
                "atomic" => c.push(ExprKind::Builtin(overload, arguments), overload.result, range),
                _ => c.builtin_call(overload, arguments, range),
            }
        }
    }
}

fn report_unfit(
    c: &mut Checker<'_>,
    name: Name,
    candidates: &[Callee],
    lacking: &[&'static Overload],
    arguments: &[ExprId],
    range: TokenRange,
) {
    let types: Vec<Ty> = arguments.iter().map(|&argument| c.ty(argument)).collect();
    let lacking = lacking.iter().map(|&overload| Callee::Builtin(overload));
    match cheapest(lacking.clone(), &types) {
        Some(Callee::Builtin(overload)) if !c.features.is_in(&overload.availability.stages) => {
            c.require_stage(&overload.availability.stages, overload.name, name.range());
        }
        Some(_) if candidates.is_empty() => es2::limit(c, name.range(), &format!("has no `{}`", name.text)),
        Some(_) => es2::limit(c, name.range(), &format!("has no `{}` for these types", name.text)),
        None if candidates.is_empty() => c.report_no_match(name, &lacking.collect::<Vec<_>>(), arguments, range),
        None => c.report_no_match(name, candidates, arguments, range),
    }
}

fn pass(c: &mut Checker<'_>, arguments: &[ExprId], parameters: &[Parameter], is_user: bool) -> Operands {
    let pass = |(&argument, parameter): (&ExprId, &Parameter)| {
        let ty = c.ty(argument);
        if parameter.passing.copies_back() && ty != parameter.ty && !ty.is_error() && !parameter.ty.is_error() {
            let message = format!("the function writes this argument, so it must be exactly {}", c.show(parameter.ty));
            return c.fail(codes::TYPE_MISMATCH, c.range(argument), message);
        }
        if parameter.passing != Passing::In {
            swizzles::merge(c, argument);
        }
        c.argument(argument, parameter, is_user)
    };
    arguments.iter().zip(parameters).map(pass).collect()
}

fn method(c: &mut Checker<'_>, base: tree::ExprId, name: Name, written: &[tree::ExprId], range: TokenRange) -> ExprId {
    let owner = c.expression(base);
    let arguments: Operands = written.iter().map(|&argument| c.expression(argument)).collect();
    let (ty, types) = (c.ty(owner), arguments.iter().map(|&argument| c.ty(argument)).collect::<Vec<_>>());
    let Some(overload) = c.rules.methods_of(ty).into_iter().find(|method| name.text == method.name) else {
        // An effect's `sampler2D` is reported where it is declared.
        let is_reported = ty.is_error() || (name.text == "eval" && ty.is_opaque() && super::is_effect(c));
        if !is_reported {
            let help = (!c.rules.methods_of(ty).is_empty()).then(|| "did you mean `eval`?".to_owned());
            c.report(codes::UNKNOWN_MEMBER, name.range(), format!("{} has no method `{}`", c.show(ty), name.text))
                .help = help;
        }
        return c.error(range);
    };
    c.refer(name.token, Target::Builtin(overload));
    if cheapest(std::iter::once(Callee::Builtin(overload)), &types).is_none() {
        if !types.iter().any(|ty| ty.is_error()) {
            c.report_no_match(name, &[Callee::Builtin(overload)], &arguments, range);
        }
        return c.stand_in(overload.result, range);
    }
    let mut arguments = pass(c, &arguments, &overload.parameters, false);
    arguments.push(owner);
    c.push(ExprKind::Builtin(overload, arguments), overload.result, range)
}

/// With the render target upside down, so is the vertical derivative.
pub(super) fn flipped_derivative(
    c: &mut Checker<'_>,
    overload: &Overload,
    arguments: &[ExprId],
    at: TokenRange,
) -> Option<ExprId> {
    let is_flipped = c.features.settings.sksl.has_rt_flip && overload.name == "dFdy";
    let all = &c.rules.library().get(overload.name).filter(|_| is_flipped)?.overloads;
    let plain = ExprKind::Builtin(all.iter().find(|known| *known == overload)?, arguments.into());
    let plain = c.push(plain, overload.result, at);
    Some(flipped(c, "flipDerivative", plain))
}

fn construct(c: &mut Checker<'_>, ty: Ty, arguments: Operands, range: TokenRange) -> ExprId {
    let arguments: Operands = arguments.into_iter().map(|argument| c.read(argument)).collect();
    if ty.is_error() || arguments.iter().any(|&argument| c.ty(argument).is_error()) {
        return c.stand_in(ty, range);
    }
    if ty.as_array().is_some() {
        es2::limit(c, range, "has no array constructors");
    }
    let built = match (ty.kind(), arguments.as_slice()) {
        _ if ty.is_void() || ty.contains(&is_opaque) => Err(format!("{} has no constructor", c.show(ty))),
        _ if ty.is_unsized_array() => Err("an array's constructor needs its size".into()),
        (TyKind::Numeric(target), _) => construct_numeric(c, *target, &arguments, range),
        (_, &[only]) if cost(c.ty(only), ty).is_some() => Ok(convert(c, only, ty)),
        _ => c.construct_parts(ty, arguments, range),
    };
    built.unwrap_or_else(|message| {
        c.report(codes::INVALID_CONSTRUCTOR, range, message);
        c.stand_in(ty, range)
    })
}

/// Unlike GLSL's, it drops no components, but for those of a larger matrix.
fn construct_numeric(
    c: &mut Checker<'_>,
    target: Numeric,
    arguments: &[ExprId],
    range: TokenRange,
) -> Result<ExprId, String> {
    let (ty, mut given) = (target.ty(), 0);
    for &argument in arguments {
        let is_whole =
            |matrix: Numeric| arguments.len() == 1 && (target.is_matrix() || matrix.count() == target.count());
        match c.ty(argument).numeric().filter(|it| !is_atomic(it.ty()) && (!it.is_matrix() || is_whole(*it))) {
            Some(matrix) if matrix.is_matrix() => given = target.count(),
            Some(part) => given += part.count(),
            None => return Err(format!("{} cannot be made from {}", c.show(ty), c.show(c.ty(argument)))),
        }
    }
    if given > target.count() {
        let swizzle = &"xyz"[..target.count().min(3)];
        let hint = if arguments.len() == 1 { format!("; pick them with `.{swizzle}`") } else { String::new() };
        let count = counted(target.count(), "component");
        return Err(format!("{} has {count}, but the arguments give {given}{hint}", c.show(ty)));
    }
    let converted = |&argument: &ExprId| match c.ty(argument).numeric() {
        Some(part) if !part.is_matrix() => convert(c, argument, part.with(target.scalar)),
        _ => argument,
    };
    let arguments: Operands = arguments.iter().map(converted).collect();
    c.construct_numeric(target, &arguments, range)
}
