//! Choosing among the functions of one name.

use std::sync::Arc;

use smallvec::SmallVec;
use syntax::TokenRange;
use syntax::tree::Name;

use super::{Checker, counted};
use crate::builtins::Overload;
use crate::codes;
use crate::definitions::{Parameter, Passing, Signature};
use crate::dialect::Versioned;
use crate::hir::ExprId;
use crate::types::Ty;

#[derive(Clone)]
pub(crate) enum Callee {
    User(Arc<Signature>),
    Builtin(&'static Overload),
}

impl Callee {
    pub fn parameters(&self) -> &[Parameter] {
        match self {
            Callee::User(signature) => &signature.parameters,
            Callee::Builtin(overload) => &overload.parameters,
        }
    }

    pub fn takes(&self, count: usize) -> bool {
        let is_variadic = matches!(self, Callee::Builtin(overload) if overload.is_variadic);
        match self.parameters().get(count) {
            Some(omitted) => omitted.default.is_some(),
            None => is_variadic || count == self.parameters().len(),
        }
    }
}

/// Of the overloads that a call fails to fit.
const MOST_SHOWN: usize = 16;

type Ranks = SmallVec<[u8; 16]>;

impl Checker<'_> {
    /// `None` once the reason is reported, or when an argument already has an error.
    pub fn resolve(&mut self, name: Name, arguments: &[ExprId], range: TokenRange) -> Option<Callee> {
        let user = self.user_overloads(name.text);
        let builtins = self.rules.library().get(name.text.as_str()).map_or(&[][..], |builtin| &builtin.overloads);
        if user.is_empty() && builtins.is_empty() {
            self.report_unknown(name, "function");
            return None;
        }
        let types: SmallVec<[Ty; 8]> = arguments.iter().map(|&argument| self.ty(argument)).collect();
        let all = || user.iter().cloned().map(Callee::User).chain(builtins.iter().map(Callee::Builtin));
        let has_error = |callee: &Callee| callee.parameters().iter().any(|parameter| parameter.ty.is_error());
        if types.iter().any(|ty| ty.is_error())
            || user.iter().any(|signature| has_error(&Callee::User(signature.clone())))
        {
            // With one candidate, hover still works and the call's result keeps its type.
            return all().next().filter(|only| user.len() + builtins.len() == 1 && only.takes(types.len()));
        }

        let mut viable: Vec<(Callee, Ranks)> = Vec::new();
        for callee in all() {
            let Some(ranks) = self.ranks(&callee, &types).filter(|_| self.is_usable(&callee, &types)) else { continue };
            if ranks.iter().all(|&rank| rank == 0) {
                return Some(callee);
            }
            viable.push((callee, ranks));
        }
        let is_beaten = |ranks: &Ranks| {
            viable.iter().any(|(_, other)| other != ranks && other.iter().zip(ranks).all(|(a, b)| a <= b))
        };
        let best: Vec<&Callee> =
            viable.iter().filter(|(_, ranks)| !is_beaten(ranks)).map(|(callee, _)| callee).collect();
        match best.as_slice() {
            [Callee::User(a), Callee::User(b), ..] => {
                self.report_ambiguous(a, b, range);
                return None;
            }
            [first, ..] => {
                if viable.iter().filter(|(callee, _)| matches!(callee, Callee::User(_))).count() > 1 {
                    self.require_version(Versioned::RankedOverloads, range);
                }
                return Some(Callee::clone(first));
            }
            [] => {}
        }

        let fitting = builtins.iter().filter(|overload| self.ranks(&Callee::Builtin(overload), &types).is_some());
        let stages = fitting.clone().flat_map(|overload| &overload.availability.stages).copied().collect();
        if let Some(overload) = fitting.min_by_key(|overload| self.unavailability(&overload.availability))
            && !overload.availability.holds(self.features)
        {
            if overload.availability.is_of_other_versions(self.features) {
                self.report_builtin_version(&overload.availability, overload.name, name.range());
            } else {
                self.require_available(&overload.availability, stages, overload.name, name.range());
            }
            return None;
        }
        self.report_no_match(name, &all().collect::<Vec<_>>(), arguments, range);
        None
    }

    pub fn report_ambiguous(&mut self, a: &Signature, b: &Signature, range: TokenRange) {
        let message = format!("this call fits `{}` and `{}` equally well", a.key, b.key);
        self.report(codes::AMBIGUOUS_CALL, range, message).related(a.at, "one candidate").related(b.at, "another");
    }

    fn ranks(&self, callee: &Callee, types: &[Ty]) -> Option<Ranks> {
        if !callee.takes(types.len()) {
            return None;
        }
        callee.parameters().iter().zip(types).map(|(parameter, &ty)| self.argument_rank(parameter, ty)).collect()
    }

    fn argument_rank(&self, parameter: &Parameter, ty: Ty) -> Option<u8> {
        match parameter.passing {
            Passing::In | Passing::Constant => self.rank(ty, parameter.ty),
            Passing::Out => self.rank(parameter.ty, ty),
            Passing::InOut | Passing::Place => (ty == parameter.ty).then_some(0),
        }
    }

    /// A built-in must be available, and must not convert to a type that the program has not enabled.
    fn is_usable(&self, callee: &Callee, types: &[Ty]) -> bool {
        let Callee::Builtin(overload) = callee else { return true };
        let is_enabled = |(parameter, ty): (&Parameter, &Ty)| {
            parameter.ty == *ty
                || parameter.ty.scalar().is_none_or(|scalar| self.features.has(self.rules.scalar_extensions(scalar)))
        };
        overload.availability.holds(self.features) && overload.parameters.iter().zip(types).all(is_enabled)
    }

    pub fn report_no_match(&mut self, name: Name, candidates: &[Callee], arguments: &[ExprId], range: TokenRange) {
        let types: Vec<Ty> = arguments.iter().map(|&argument| self.ty(argument)).collect();
        let mut counts: Vec<usize> = candidates.iter().map(|callee| callee.parameters().len()).collect();
        counts.sort_unstable();
        counts.dedup();
        let misfits = |callee: &Callee| -> Vec<usize> {
            (0..types.len().min(callee.parameters().len()))
                .filter(|&at| self.argument_rank(&callee.parameters()[at], types[at]).is_none())
                .collect()
        };
        let listed = |types: &mut dyn Iterator<Item = Ty>| {
            types.map(|ty| self.rules.type_name(ty)).collect::<Vec<_>>().join(", ")
        };
        let nearest =
            candidates.iter().filter(|callee| callee.takes(types.len())).min_by_key(|callee| misfits(callee).len());
        let (mut at, mut help) = (range, None);
        let message = match (nearest, counts.split_last()) {
            (None, Some((&most, fewer))) => {
                let fewer: String = match fewer {
                    [least, _, ..] if most - least == fewer.len() => format!("{least} to "),
                    _ => fewer.iter().map(|count| format!("{count} or ")).collect(),
                };
                format!("`{}` takes {fewer}{}, but is given {}", name.text, counted(most, "argument"), types.len())
            }
            (Some(only), _)
                if candidates.len() == 1
                    && let Some(&index) = misfits(only).first() =>
            {
                at = self.range(arguments[index]);
                format!(
                    "`{}` expects {} here, found {}",
                    name.text,
                    self.show(only.parameters()[index].ty),
                    self.show(types[index])
                )
            }
            _ => {
                help = nearest.map(|near| {
                    format!("the nearest is `{}({})`", name.text, listed(&mut near.parameters().iter().map(|p| p.ty)))
                });
                format!("no overload of `{}` takes `({})`", name.text, listed(&mut types.iter().copied()))
            }
        };
        let problem = self.report(codes::NO_MATCHING_OVERLOAD, at, message);
        problem.help = help;
        for callee in candidates.iter().take(MOST_SHOWN) {
            if let Callee::User(signature) = callee {
                problem.related(signature.at, &format!("`{}` is declared here", signature.key));
            }
        }
    }
}
