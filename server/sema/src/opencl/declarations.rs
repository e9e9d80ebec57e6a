//! Variables and other names for types.

use syntax::c::{Base, Declaration, Declarator, Derivation};
use syntax::tree::{self, DeclarationKind, Name};
use syntax::{Symbol, TokenRange};

use super::specifiers::{self, Keyword, Qualified};
use super::types::is_same;
use super::{attributes, functions, has_version_2, initialisers, layout, records};
use crate::check::{Checker, Meaning};
use crate::codes;
use crate::constant::Value;
use crate::definitions::{DefinitionKind, Global};
use crate::hir::{ExprId, ExprKind, Local, Stmt, StmtKind};
use crate::qualifiers::{Flags, Qualifiers, Storage};
use crate::types::Ty;

/// All that a declaration outside functions declares, tags included.
pub(super) fn names(declaration: &tree::Declaration) -> Vec<Symbol> {
    let DeclarationKind::C(declaration) = &declaration.kind else { return Vec::new() };
    let mut names: Vec<_> = declaration.declarators.iter().filter_map(|it| it.name).map(|name| name.text).collect();
    add_type_names(&declaration.base, &mut names);
    names
}

fn add_type_names(base: &Base, names: &mut Vec<Symbol>) {
    match base {
        Base::Record(record) if let Some(members) = &record.members => {
            names.extend(record.tag.map(|tag| tag.text));
            for member in members {
                if let DeclarationKind::C(member) = &member.kind {
                    add_type_names(&member.base, names);
                }
            }
        }
        Base::Enum { tag, enumerators: Some(listed) } => {
            names.extend(tag.iter().chain(listed.iter().map(|(name, _)| name)).map(|name| name.text))
        }
        _ => {}
    }
}

pub(super) fn assertion(checker: &mut Checker<'_>, arguments: &[tree::ExprId], at: TokenRange) {
    let condition = arguments.first().and_then(|&written| checker.constant_integer(written, "the condition"));
    if condition.is_some_and(|(value, _)| value.is_zero()) {
        let reason = match arguments.get(1).map(|&text| &checker.tree[text].kind) {
            Some(tree::ExprKind::String(text)) => format!(": {}", syntax::literal::string(text.as_str())),
            _ => String::new(),
        };
        checker.report(codes::FAILED_ASSERTION, at, format!("the assertion fails{reason}"));
    }
}

pub(super) fn declaration(checker: &mut Checker<'_>, written: &Declaration, out: &mut Vec<Stmt>) {
    let base = specifiers::base(checker, written);
    let base = Qualified { ty: attributes::vectorised(checker, base.ty, &written.attributes), ..base };
    attributes::check_known(checker, &written.attributes);
    for declarator in &written.declarators {
        attributes::check_known(checker, &declarator.attributes);
        let Some(name) = declarator.name else { continue };
        if written.has_word("typedef") {
            alias(checker, base, declarator, name);
        } else if let Some((Derivation::Function(parameters), others)) = declarator.derivations.split_last() {
            let result = specifiers::derive_each(checker, base, others);
            functions::declare(checker, written, declarator, (name, result), parameters);
        } else {
            let is_kernel = |word: &&Name| specifiers::keyword(word.text.as_str()) == Some(Keyword::Kernel);
            if let Some(word) = written.qualifiers.iter().find(is_kernel) {
                checker.report(codes::INVALID_QUALIFIER, word.range(), "only a function can be a kernel".into());
            }
            let declared = specifiers::derive(checker, base, declarator);
            out.extend(variable(checker, written, declarator, name, declared));
        }
    }
}

fn alias(checker: &mut Checker<'_>, base: Qualified, declarator: &Declarator, name: Name) {
    let Qualified { ty, flags } = specifiers::derive(checker, base, declarator);
    if let Some(value) = declarator.initialiser {
        checker.report(codes::INVALID_DECLARATION, checker.tree[value].range, "a type has no initialiser".into());
    }
    if attributes::alignment(checker, &declarator.attributes).is_some_and(|it| u64::from(it) > layout::align_of(ty)) {
        let message = "this alignment on a `typedef` is not supported; put it on the struct or the member".to_owned();
        checker.report(codes::NOT_SUPPORTED, name.range(), message);
    }
    let is_repeated = matches!(checker.in_this_scope(name.text),
        Some((Meaning::Defined(DefinitionKind::Alias(earlier, _) | DefinitionKind::Type(earlier)), _)) if is_same(earlier, ty));
    if !is_repeated {
        checker.check_new_name(name);
    }
    let is_own_name = flags.is_empty() && ty.as_struct().is_some_and(|it| it.is_complete && it.name == name.text);
    checker.define(name, if is_own_name { DefinitionKind::Type(ty) } else { DefinitionKind::Alias(ty, flags) });
}

fn variable(
    checker: &mut Checker<'_>,
    written: &Declaration,
    declarator: &Declarator,
    name: Name,
    Qualified { mut ty, mut flags }: Qualified,
) -> Option<Stmt> {
    let is_extern = written.has_word("extern") && declarator.initialiser.is_none();
    if !(ty.is_unsized_array() && (is_extern || declarator.initialiser.is_some())) {
        ty = records::sized(checker, ty, name.range());
    }
    if ty.picture().is_some() {
        checker.report(codes::INVALID_TYPE, name.range(), "only a parameter can be an image".into());
    }
    let outlives_call = checker.is_at_file_scope() || written.has_word("static") || is_extern;
    // Nothing can tell a `const` variable in global memory from one in constant memory but a pointer to it.
    if flags.contains(Flags::CONSTANT_SPACE) || (ty.is_sampler() && outlives_call) {
        flags |= Flags::CONST;
    }
    if outlives_call && !flags.intersects(Flags::SPACES) {
        flags |= if ty.is_sampler() { Flags::CONSTANT_SPACE } else { Flags::GLOBAL_SPACE };
    }
    if let Some((code, fault)) = misplacement(checker, flags, outlives_call).filter(|_| !ty.is_error()) {
        checker.report(code, name.range(), format!("`{}` {fault}", name.text));
    }
    let fault = match declarator.initialiser {
        Some(_) if flags.contains(Flags::LOCAL_SPACE) => {
            Some("is shared by the work-group, and cannot have an initialiser")
        }
        None if (flags.contains(Flags::CONSTANT_SPACE) || ty.is_sampler()) && !is_extern => Some("needs a value"),
        _ => None,
    };
    fault.inspect(|fault| {
        _ = checker.report(codes::INVALID_DECLARATION, name.range(), format!("`{}` {fault}", name.text))
    });

    let is_fixed = outlives_call || flags.contains(Flags::CONSTANT_SPACE);
    let initialise = |checker: &mut Checker<'_>| {
        let initial = initialisers::initialiser(checker, declarator.initialiser?, ty);
        if is_fixed && !is_constant(checker, initial) {
            let message = format!("the value of `{}` must be a constant expression", name.text);
            checker.report(codes::NOT_CONSTANT, checker.range(initial), message);
        }
        Some(initial)
    };
    let known = |checker: &Checker<'_>, initial: Option<ExprId>| match &checker.body[initial?].kind {
        ExprKind::Value(value @ (Value::Known(_) | Value::Error)) if flags.contains(Flags::CONST) => {
            Some(value.clone())
        }
        _ => None,
    };
    let final_type = |checker: &Checker<'_>, initial: Option<ExprId>| {
        initial.filter(|_| ty.is_unsized_array()).map_or(ty, |initial| checker.ty(initial))
    };
    let range = |checker: &Checker<'_>, initial: Option<ExprId>| {
        initial.map_or(name.range(), |initial| name.range().to(checker.range(initial)))
    };
    if !checker.is_at_file_scope() {
        if is_extern {
            let message = "`extern` inside a function is not supported; declare it outside".to_owned();
            checker.report(codes::NOT_SUPPORTED, name.range(), message);
        }
        // Its own initialiser can name it, as in `int n = sizeof n`.
        checker.check_new_name(name);
        let id = checker.define_local(Local {
            name: name.text,
            ty,
            flags,
            value: None,
            is_written: false,
            token: name.token,
        });
        let initial = initialise(checker);
        let (ty, value) = (final_type(checker, initial), known(checker, initial));
        let local = &mut checker.body.locals[id.0 as usize];
        (local.ty, local.value) = (ty, value);
        return Some(Stmt { kind: StmtKind::Declare(id, initial), range: range(checker, initial) });
    }
    let initial = initialise(checker);
    let ty = final_type(checker, initial);
    let is_announced = matches!(checker.in_this_scope(name.text),
        Some((Meaning::Defined(DefinitionKind::Variable(earlier)), _))
            if is_same(earlier.ty, ty) && (is_extern || earlier.qualifiers.has(Flags::EXTERN)));
    if !is_announced {
        checker.check_new_name(name);
    }
    let flags = if is_extern { flags | Flags::EXTERN } else { flags };
    let global = Global::new(name.text, name.text, ty, Qualifiers::of(Storage::Private, flags));
    let global = Global { value: known(checker, initial), at: Some(checker.anchor(name.range())), ..global };
    let global = checker.add_global(global, Some(name));
    let (target, range) = (checker.push(ExprKind::Global(global), ty, name.range()), range(checker, initial));
    let assignment = ExprKind::Assign { op: None, target, value: initial?, gives_old_value: false };
    Some(Stmt { kind: StmtKind::Expr(checker.push(assignment, ty, range)), range })
}

/// Why a variable cannot lie in the address space that it does.
fn misplacement(
    checker: &Checker<'_>,
    flags: Flags,
    outlives_call: bool,
) -> Option<(&'static syntax::Code, &'static str)> {
    let is_in_kernel = checker.is_builtin || checker.signature().is_some_and(|it| it.attribute("kernel").is_some());
    let fault = match flags & Flags::SPACES {
        Flags::CONSTANT_SPACE => return None,
        Flags::GLOBAL_SPACE if outlives_call && has_version_2(checker.features) => {
            let fault = "is a variable of the whole program, and those are not supported unless they are constant";
            return (!flags.contains(Flags::CONST)).then_some((codes::NOT_SUPPORTED, fault));
        }
        _ if outlives_call => "lasts as long as the program, so it must be `constant`",
        Flags::LOCAL_SPACE if !is_in_kernel => "is `local`, so only a kernel can declare it",
        Flags::GLOBAL_SPACE => "is a function's own, so it cannot be `global`; a pointer's space goes before the `*`",
        Flags::GENERIC_SPACE => "cannot be `generic`, which is only for what pointers point to",
        _ => return None,
    };
    Some((codes::INVALID_QUALIFIER, fault))
}

/// Whether it can be computed before any kernel runs.
fn is_constant(checker: &Checker<'_>, id: ExprId) -> bool {
    let kind = &checker.body[id].kind;
    match kind {
        ExprKind::Value(_) | ExprKind::String(_) | ExprKind::Global(_) => true,
        ExprKind::Local(local) => checker.body[*local].flags.intersects(Flags::CONSTANT_SPACE | Flags::GLOBAL_SPACE),
        ExprKind::Builtin(overload, _) if overload.recipe != "bits" => false,
        ExprKind::Operation(..) | ExprKind::AddressOf(_) | ExprKind::Temporary(_) | ExprKind::Builtin(..) => {
            kind.operands().into_iter().all(|operand| is_constant(checker, operand))
        }
        _ => checker.ty(id) == Ty::error(),
    }
}
