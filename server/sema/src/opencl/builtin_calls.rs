//! The rules of built-in functions that their declarations cannot state, and the operators that look like calls.

use syntax::TokenRange;
use syntax::tree::{self, Name};

use super::types::{Access, Pointer};
use super::{expressions, has_version_2, layout, library, specifiers};
use crate::builtins::Overload;
use crate::check::Checker;
use crate::codes;
use crate::hir::{ExprId, ExprKind};
use crate::qualifiers::Flags;
use crate::types::Ty;

const ORDER_ACQUIRE: u32 = 2;
const ORDER_RELEASE: u32 = 3;
const ORDER_BOTH: u32 = 4;
const SCOPE_ALL_DEVICES: u32 = 3;

/// What takes a type among its arguments. `None` for any other name.
pub(super) fn operator(
    checker: &mut Checker<'_>,
    name: Name,
    written: &[tree::ExprId],
    at: TokenRange,
) -> Option<ExprId> {
    Some(match (name.text.as_str(), written) {
        ("vec_step", &[only]) => expressions::measure(checker, only, |ty| ty.lanes().next_power_of_two().into(), at),
        ("_Alignof" | "__alignof" | "__alignof__", &[only]) => {
            expressions::measure(checker, only, layout::align_of, at)
        }
        ("__builtin_expect", &[value, _]) => expressions::value(checker, value),
        // The short forms are for the definitions of built-ins.
        (form @ ("__builtin_astype" | "__builtin_convertvector" | "__as" | "__to"), &[value, ty])
            if form.len() > 4 || checker.is_builtin =>
        {
            let (value, ty) = (expressions::value(checker, value), specifiers::type_of(checker, ty));
            let prefix = if matches!(form, "__builtin_astype" | "__as") { "as" } else { "convert" };
            let function = library::LIBRARY.get(&format!("{prefix}_{}", checker.rules.type_name(ty.unnamed())));
            let from = checker.ty(value).unnamed();
            match function.and_then(|it| it.overloads.iter().find(|overload| overload.parameters[0].ty == from)) {
                Some(overload) => checker.push(ExprKind::Builtin(overload, [value].into_iter().collect()), ty, at),
                None if from.is_error() || ty.is_error() => checker.error(at),
                None => {
                    let message = format!("`{form}` cannot make {} of {}", checker.show(ty), checker.show(from));
                    checker.fail(codes::TYPE_MISMATCH, at, message)
                }
            }
        }
        _ => return None,
    })
}

/// `to_global` and its like keep the type that their argument points to.
pub(super) fn result(checker: &Checker<'_>, overload: &Overload, arguments: &[ExprId]) -> Ty {
    match (overload.result.pointer(), arguments.first().and_then(|&first| checker.ty(first).pointer())) {
        (Some(result), Some(given)) => Pointer { flags: (given.flags - Flags::SPACES) | result.space(), ..given }.ty(),
        _ => overload.result,
    }
}

pub(super) fn check(checker: &mut Checker<'_>, overload: &'static Overload, arguments: &[ExprId], at: TokenRange) {
    if checker.is_builtin {
        return;
    }
    let name = overload.name;
    if !overload.availability.is_enabled(checker.features) {
        checker.report(codes::WRONG_TARGET, at, format!("`{name}` needs OpenCL C 2.0"));
    } else if overload.recipe == "unsupported" {
        let picks_level = overload.parameters.iter().any(|it| matches!(it.name.as_str(), "level" | "dx"));
        let form = if picks_level { " with a mip level" } else { "" };
        checker.report(codes::NOT_SUPPORTED, at, format!("`{name}`{form} is not supported yet"));
    }
    let is_sampled = overload.parameters.iter().any(|parameter| parameter.ty.is_sampler());
    for (parameter, &argument) in overload.parameters.iter().zip(arguments) {
        let (ty, at) = (checker.ty(argument), checker.range(argument));
        let constant = checker.known(argument).and_then(|known| known.as_index());
        let reads_only = name.contains("load") || parameter.name == "failure";
        let (code, fault) = match (parameter.name.as_str(), ty.picture().map(|picture| picture.access)) {
            (_, Some(Access::Write)) if parameter.flags == Flags::READ_ONLY => {
                (codes::INVALID_ARGUMENT, "cannot read a `write_only` image")
            }
            (_, Some(Access::Read)) if parameter.flags == Flags::WRITE_ONLY => {
                (codes::INVALID_ARGUMENT, "cannot write a `read_only` image")
            }
            (_, Some(Access::ReadWrite)) if is_sampled => {
                (codes::INVALID_ARGUMENT, "cannot sample a `read_write` image")
            }
            ("object", _) if !has_version_2(checker.features) && is_private(ty) => {
                (codes::INVALID_ARGUMENT, "needs `global` or `local` memory")
            }
            ("order" | "success" | "failure" | "scope", _) if constant.is_none() => {
                (codes::NOT_EXPRESSIBLE, "needs a constant here, since Vulkan's orders and scopes are constants")
            }
            ("scope", _) if constant == Some(SCOPE_ALL_DEVICES) => {
                (codes::NOT_EXPRESSIBLE, "cannot reach other devices in Vulkan")
            }
            ("order" | "failure", _) if reads_only && matches!(constant, Some(ORDER_RELEASE | ORDER_BOTH)) => {
                (codes::INVALID_ARGUMENT, "only reads here, so it cannot release")
            }
            ("order", _) if name.contains("store") && matches!(constant, Some(ORDER_ACQUIRE | ORDER_BOTH)) => {
                (codes::INVALID_ARGUMENT, "only writes, so it cannot acquire")
            }
            _ => continue,
        };
        checker.report(code, at, format!("`{name}` {fault}"));
    }
}

fn is_private(pointer: Ty) -> bool {
    pointer.pointer().is_some_and(|pointer| pointer.space() == Flags::PRIVATE_SPACE)
}
