//! Calls in general, and those of the program's own functions.

use syntax::wgsl::tree::{ExprId, Path};
use syntax::{Anchor, TokenRange};

use super::names::Meaning;
use super::{Checker, counted};
use crate::codes;
use crate::wgsl::checked::{Global, GlobalKind, Signature, Typed};
use crate::wgsl::codes::UNUSED_RESULT;
use crate::wgsl::types::{Access, Count, Ty};

/// A call whose arguments have been checked by themselves.
pub(super) struct Call<'a> {
    pub path: &'a Path,
    pub ids: &'a [ExprId],
    pub arguments: Vec<Typed>,
    pub at: TokenRange,
}

impl Call<'_> {
    pub fn has_errors(&self) -> bool {
        self.arguments.iter().any(Typed::is_error)
    }
}

/// A pointer to a buffer passes for one to a smaller buffer, or to one of any size.
fn narrows_buffer(from: Ty, to: Ty) -> bool {
    let (Ty::Pointer(space, access, _), Ty::Buffer(have), Ty::Buffer(need)) = (from, from.pointee(), to.pointee())
    else {
        return false;
    };
    let fits = *need == Count::Runtime || have.fixed().zip(need.fixed()).is_some_and(|(have, need)| need <= have);
    fits && Ty::pointer(space, access, to.pointee()) == to
}

impl Checker<'_> {
    pub(super) fn call(&mut self, id: ExprId, path: &Path, ids: &[ExprId], is_statement: bool) -> Typed {
        let (name, at) = (path.name, self.tree[id].at);
        let meaning = self.resolve(name, "function");
        let call = Call { path, ids, arguments: ids.iter().map(|&id| self.operand(id)).collect(), at };
        let problems = self.out.problems.len();
        let (result, must_use) = match meaning {
            Meaning::Function(overloads) => {
                (self.builtin_call(overloads, call), overloads.iter().all(|it| !it.line.heading.has_effect))
            }
            Meaning::Type(type_name) => (self.predeclared_constructor(type_name, call), true),
            Meaning::Global(_) if !self.has_no_template(path) => return Typed::default(),
            Meaning::Global(Global { kind: GlobalKind::Type, ty, .. }) => (self.construct(*ty, call), true),
            Meaning::Global(global @ Global { kind: GlobalKind::Function(signature), .. }) => {
                self.out.calls.push((id, global.item));
                (self.user_call(global, signature, call), signature.must_use)
            }
            other => {
                self.wrong_kind(name, other, "function");
                return Typed::default();
            }
        };
        if !is_statement && result.ty == Ty::Void {
            return self.fail(codes::INVALID_TYPE, at, format!("`{}` returns no value", name.text));
        }
        if is_statement && must_use && !matches!(result.ty, Ty::Void | Ty::Error) && self.out.problems.len() == problems
        {
            self.report(UNUSED_RESULT, at, format!("the result of `{}` must be used", name.text))
                .help("to drop it on purpose, write `_ =` before the call".to_owned());
        }
        result
    }

    fn user_call(&mut self, callee: &Global, signature: &Signature, call: Call<'_>) -> Typed {
        let (name, parameters) = (call.path.name, &signature.parameters);
        let declaration = Anchor { item: callee.item, tokens: TokenRange::single(callee.name_token) };
        if signature.is_incomplete {
            return Typed::default();
        }
        if signature.stage.is_some() {
            let message = format!("`{}` is an entry point, so it cannot be called", name.text);
            self.report(codes::INVALID_ENTRY_POINT, name.at(), message).related(declaration, "it is declared here");
        } else if (1..=signature.omitted).contains(&call.arguments.len().saturating_sub(parameters.len())) {
            self.lacks(true, codes::NO_MATCHING_OVERLOAD, call.at, format!("`{}` has fewer parameters", name.text));
        } else if call.arguments.len() != parameters.len() {
            let (needed, given) = (counted(parameters.len(), "argument"), call.arguments.len());
            self.report(codes::NO_MATCHING_OVERLOAD, call.at, format!("`{}` takes {needed}, not {given}", name.text))
                .related(declaration, "it is declared here");
        } else {
            for ((argument, &id), parameter) in call.arguments.into_iter().zip(call.ids).zip(parameters) {
                if matches!(argument.ty, Ty::Pointer(_, Access::ReadWrite, _)) {
                    self.mark_written(id);
                }
                if !narrows_buffer(argument.ty, parameter.ty) {
                    self.convert(argument, parameter.ty);
                }
            }
        }
        Typed::runtime(callee.ty)
    }
}
