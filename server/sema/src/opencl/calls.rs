//! Calls, and the choice among overloads.

use std::sync::Arc;

use syntax::TokenRange;
use syntax::tree::{self, ExprKind as Written, Name};

use super::conversions::{self, Rank};
use super::types::Picture;
use super::{builtin_calls, casts, expressions, layout, records, specifiers};
use crate::builtins::Overload;
use crate::check::{Checker, Meaning, counted};
use crate::codes;
use crate::definitions::{DefinitionKind, Parameter, Signature};
use crate::hir::{ExprId, ExprKind, Operands, Target};
use crate::qualifiers::Flags;
use crate::types::{Scalar, Ty};

#[derive(Clone)]
enum Candidate {
    Own(Arc<Signature>),
    Builtin(&'static Overload),
}

impl Candidate {
    fn parameters(&self) -> &[Parameter] {
        match self {
            Candidate::Own(signature) => &signature.parameters,
            Candidate::Builtin(overload) => &overload.parameters,
        }
    }

    fn target(&self) -> Target {
        match self {
            Candidate::Own(signature) => Target::Function(signature.clone()),
            Candidate::Builtin(overload) => Target::Builtin(overload),
        }
    }

    fn takes(&self, count: usize) -> bool {
        let is_variadic = matches!(self, Candidate::Builtin(overload) if overload.is_variadic);
        self.parameters().len() == count || (is_variadic && self.parameters().len() < count)
    }

    fn ranks(&self, checker: &Checker<'_>, arguments: &[ExprId]) -> Option<Vec<Rank>> {
        let rank = |(parameter, &argument): (&Parameter, &ExprId)| match self {
            Candidate::Own(_) => conversions::rank(checker, argument, parameter.ty),
            Candidate::Builtin(overload) => builtin_rank(checker, argument, parameter)
                .filter(|&rank| rank == Rank::Exact || overload.recipe != "bits"),
        };
        self.parameters().iter().zip(arguments).map(rank).collect()
    }
}

/// A built-in's pointer with no address space stands for one in each, and its image for one of any access.
fn builtin_rank(checker: &Checker<'_>, argument: ExprId, parameter: &Parameter) -> Option<Rank> {
    let (from, to) = (checker.ty(argument), parameter.ty);
    if let Some((from, to)) = from.picture().zip(to.picture()) {
        return (Picture { access: to.access, ..from } == to).then_some(Rank::Exact);
    }
    match from.pointer().zip(to.pointer()) {
        Some((from, to)) if to.space() == Flags::GENERIC_SPACE => {
            let is_writable = from.space() != Flags::CONSTANT_SPACE || to.flags.contains(Flags::CONST);
            let is_alike = layout::size_of(from.pointee) == layout::size_of(to.pointee);
            let rank = conversions::pointer_rank(from, to);
            (is_writable && (rank != Rank::Reinterpretation || is_alike)).then_some(rank)
        }
        _ => conversions::rank(checker, argument, to),
    }
}

pub(super) fn call(
    checker: &mut Checker<'_>,
    callee: tree::ExprId,
    written: &[tree::ExprId],
    at: TokenRange,
) -> ExprId {
    let tree = checker.tree;
    let name = match tree[callee].kind {
        Written::Name(text) => Name { text, token: tree[callee].range.start },
        // The parser takes `(T)(a, b)` for a call where it cannot tell that `T` is a type.
        Written::Paren(inner) => {
            return match (specifiers::written_type(checker, inner), written) {
                (Some(ty), _) if ty.lanes() > 1 => casts::vector(checker, ty, written, false, at),
                (Some(ty), &[only]) => casts::cast(checker, ty, only, at),
                (Some(_), _) => checker.fail(codes::INVALID_CONSTRUCTOR, at, "a cast takes one value".into()),
                (None, _) => call(checker, inner, written, at),
            };
        }
        _ => {
            let callee = expressions::value(checker, callee);
            let is_reported = checker.ty(callee).is_error();
            let message = "only a function can be called".to_owned();
            return if is_reported {
                callee
            } else {
                checker.fail(codes::WRONG_KIND_OF_NAME, checker.range(callee), message)
            };
        }
    };
    if let Some(result) = builtin_calls::operator(checker, name, written, at) {
        return result;
    }
    let arguments: Vec<ExprId> = written.iter().map(|&argument| expressions::value(checker, argument)).collect();
    let candidates = candidates(checker, name);
    let Some(chosen) = choose(checker, name, &candidates, &arguments, at) else {
        candidates.first().inspect(|first| checker.refer(name.token, first.target()));
        return checker.error(at);
    };
    checker.refer(name.token, chosen.target());
    let mut operands: Operands = arguments.iter().copied().collect();
    for (operand, parameter) in operands.iter_mut().zip(chosen.parameters()) {
        let is_as_given = matches!(chosen, Candidate::Builtin(_)) && parameter.ty.numeric().is_none();
        if !is_as_given || (checker.ty(*operand).numeric().is_some()) {
            let ty = records::complete(checker, parameter.ty);
            *operand = conversions::implicit(checker, *operand, ty);
        }
    }
    match chosen {
        Candidate::Own(signature) => {
            let result = records::complete(checker, signature.result);
            checker.push(ExprKind::Call(signature, operands), result, at)
        }
        Candidate::Builtin(overload) => {
            checker.rules.check_builtin_call(checker, overload, &operands, name.range());
            let result = builtin_calls::result(checker, overload, &operands);
            checker.push(ExprKind::Builtin(overload, operands), result, at)
        }
    }
}

/// Empty once it is reported that the name is no function's.
fn candidates(checker: &mut Checker<'_>, name: Name) -> Vec<Candidate> {
    let text = name.text.as_str();
    let is_hidden = text.starts_with("__") && !checker.is_builtin;
    let builtins = checker.rules.library().get(text).filter(|_| !is_hidden).map_or(&[][..], |it| &it.overloads);
    let builtins = builtins.iter().map(Candidate::Builtin);
    let kind = match checker.lookup(name.text) {
        Some(Meaning::Defined(DefinitionKind::Function(_))) => {
            let mut own = checker.user_overloads(name.text);
            let is_overloaded = own.iter().any(|it| it.attribute("overloadable").is_some());
            if text == "printf" {
                return builtins.collect();
            } else if !is_overloaded {
                // Of `f()` and a later `f(int)`, the later one counts.
                return Vec::from_iter(own.pop().map(Candidate::Own));
            }
            return own.into_iter().map(Candidate::Own).chain(builtins).collect();
        }
        None if builtins.len() > 0 => return builtins.collect(),
        None if checker.rules.type_named(text).is_none() => {
            checker.report_unknown(name, "function");
            return Vec::new();
        }
        None | Some(Meaning::Defined(DefinitionKind::Type(_) | DefinitionKind::Alias(..))) => {
            format!("a type; write `({text})(...)`")
        }
        Some(_) => "a variable".to_owned(),
    };
    checker.report(codes::WRONG_KIND_OF_NAME, name.range(), format!("expected a function, but `{text}` is {kind}"));
    Vec::new()
}

fn choose(
    checker: &mut Checker<'_>,
    name: Name,
    candidates: &[Candidate],
    arguments: &[ExprId],
    at: TokenRange,
) -> Option<Candidate> {
    let counted_right: Vec<&Candidate> = candidates.iter().filter(|it| it.takes(arguments.len())).collect();
    let types: Vec<Ty> = arguments.iter().map(|&argument| checker.ty(argument)).collect();
    match counted_right[..] {
        [] => {
            let count =
                candidates.iter().map(|it| it.parameters().len()).min_by_key(|it| it.abs_diff(arguments.len()))?;
            let message =
                format!("`{}` takes {}, but is given {}", name.text, counted(count, "argument"), arguments.len());
            checker.report(codes::NO_MATCHING_OVERLOAD, at, message);
            return None;
        }
        [only @ Candidate::Own(_)] => return Some(only.clone()),
        _ if types.iter().any(|ty| ty.is_error()) => return None,
        _ => {}
    }
    let mut viable: Vec<(&Candidate, Vec<Rank>)> =
        counted_right.iter().filter_map(|&it| Some((it, it.ranks(checker, arguments)?))).collect();
    // A pointer's type counts for more than any number's.
    if viable.iter().any(|(_, ranks)| !ranks.contains(&Rank::Reinterpretation)) {
        viable.retain(|(_, ranks)| !ranks.contains(&Rank::Reinterpretation));
    }
    let is_better = |a: &[Rank], b: &[Rank]| a != b && a.iter().zip(b).all(|(a, b)| a <= b);
    let best: Vec<&(&Candidate, Vec<Rank>)> =
        viable.iter().filter(|(_, own)| !viable.iter().any(|(_, other)| is_better(other, own))).collect();
    let given = || types.iter().map(|&ty| checker.rules.type_name(ty)).collect::<Vec<_>>().join(", ");
    let (code, message) = match &best[..] {
        [] => (codes::NO_MATCHING_OVERLOAD, format!("no overload of `{}` takes `({})`", name.text, given())),
        [(only, _)] => return Some((*only).clone()),
        [(own @ Candidate::Own(_), _), (Candidate::Builtin(_), _), ..] => return Some((*own).clone()),
        _ if let Some(single) = as_without_doubles(checker, &best, arguments) => return Some(single.clone()),
        _ => (codes::AMBIGUOUS_CALL, format!("several overloads of `{}` take `({})` equally well", name.text, given())),
    };
    let help = (code == codes::AMBIGUOUS_CALL).then(|| "cast the arguments to the type that you mean".to_owned());
    checker.report(code, name.range(), message).help = help;
    None
}

/// On a device that has no doubles, `fmax(x, 0.5)` takes floats. Many programs count on that.
fn as_without_doubles<'a>(
    checker: &Checker<'_>,
    tied: &[&(&'a Candidate, Vec<Rank>)],
    arguments: &[ExprId],
) -> Option<&'a Candidate> {
    let is_double = |ty: Ty| ty.scalar() == Some(Scalar::F64);
    let is_computed_double = |&argument: &ExprId| is_double(checker.ty(argument)) && checker.known(argument).is_none();
    let is_single = |candidate: &&Candidate| {
        let scalars = || candidate.parameters().iter().filter_map(|parameter| parameter.ty.scalar());
        scalars().any(|it| it == Scalar::F32) && scalars().all(|it| it != Scalar::F64 && it != Scalar::F16)
    };
    let only_floats =
        tied.iter().all(|(it, _)| it.parameters().iter().any(|it| it.ty.scalar().is_some_and(Scalar::is_float)));
    let has_float = arguments.iter().any(|&it| checker.ty(it).scalar().is_some_and(Scalar::is_float));
    let is_decided = !arguments.iter().any(is_computed_double) && (only_floats || (has_float && tied.len() == 2));
    tied.iter().map(|(candidate, _)| *candidate).find(is_single).filter(|_| is_decided)
}
