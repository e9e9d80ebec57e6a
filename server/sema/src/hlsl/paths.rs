//! What a name means, with or without scopes before it.

use syntax::Symbol;
use syntax::tree::{self, ExprKind as Written, Name};

use super::{access, templates, types};
use crate::check::{Checker, Found, Meaning};
use crate::codes;
use crate::definitions::{Definition, DefinitionKind};
use crate::hir::LocalId;
use crate::scope::{Scope, path_of};
use crate::types::{Guise, Ty};

pub(super) enum Resolved {
    Local(Name, LocalId),
    /// A member of `this`, seen as the given type.
    Field(Name, Ty),
    /// Oldest first, and never empty.
    Defined(Name, Found),
    /// Nothing that the program declares, but perhaps a built-in. The name is whole, as in `vk::ReadClock`.
    Unknown(Name),
    Reported,
}

pub(super) fn resolve(c: &mut Checker<'_>, written: tree::ExprId) -> Resolved {
    match c.tree[written].kind {
        Written::Name(text) => unqualified(c, Name { text, token: c.tree[written].range.start }),
        Written::Scoped { base: None, name } => defined(name, c.members_of(None, name.text)),
        Written::Scoped { base: Some(base), name } => qualified(c, base, name),
        _ => Resolved::Reported,
    }
}

fn defined(name: Name, found: Found) -> Resolved {
    if found.is_empty() { Resolved::Unknown(name) } else { Resolved::Defined(name, found) }
}

pub(super) fn unqualified(c: &Checker<'_>, name: Name) -> Resolved {
    let receiver = c.signature().and_then(|method| method.receiver);
    match c.local_meanings(name.text).next_back() {
        Some((Meaning::Local(id), _)) => Resolved::Local(name, *id),
        Some((Meaning::Defined(kind), at)) => {
            // A prototype inside a function hides no overload.
            let mut found =
                if matches!(kind, DefinitionKind::Function(_)) { c.outer_definitions(name.text) } else { Found::new() };
            found.push(Definition { name: name.text, scope: Symbol::empty(), at, kind: kind.clone() });
            Resolved::Defined(name, found)
        }
        None => match receiver.filter(|&ty| access::find_field(ty, name.text).is_some()) {
            Some(ty) => Resolved::Field(name, ty),
            None => defined(name, c.outer_definitions(name.text)),
        },
    }
}

fn qualified(c: &mut Checker<'_>, base: tree::ExprId, name: Name) -> Resolved {
    let builtin = match c.tree[base].kind {
        Written::Name(space) if space == "vk" || space == "dx" => {
            Some(Name { text: Symbol::new(&format!("{space}::{}", name.text)), ..name })
        }
        _ => None,
    };
    if let Some(builtin) = builtin.filter(|_| matches!(resolve(c, base), Resolved::Unknown(_))) {
        return Resolved::Unknown(builtin);
    }
    let Some((scope, owner)) = scope(c, base) else { return Resolved::Reported };
    let found = members(c, scope, name.text);
    let field_owner = owner.filter(|&owner| access::find_field(owner, name.text).is_some());
    let receiver = c.signature().and_then(|method| method.receiver);
    match (field_owner, builtin) {
        _ if !found.is_empty() => Resolved::Defined(name, found),
        (Some(owner), _) if receiver.is_some_and(|ty| super::conversions::path_to_base(ty, owner).is_some()) => {
            Resolved::Field(name, owner)
        }
        (None, Some(builtin)) => Resolved::Unknown(builtin),
        _ => {
            let fault = if field_owner.is_some() { "static member" } else { "member" };
            c.report(
                codes::UNKNOWN_MEMBER,
                name.range(),
                format!("`{}` has no {fault} `{}`", display(scope), name.text),
            );
            Resolved::Reported
        }
    }
}

/// What a class, an enum or a namespace declares under a name.
pub(super) fn members(c: &mut Checker<'_>, scope: Scope, name: Symbol) -> Found {
    templates::finish(c, scope);
    c.members_of(Some(scope), name)
}

/// The scope that the left of a `::` names, and the type whose scope it is. `None` once reported.
pub(super) fn scope(c: &mut Checker<'_>, written: tree::ExprId) -> Option<(Scope, Option<Ty>)> {
    let ty = match c.tree[written].kind {
        Written::Instance { .. } => types::of_path(c, written).0,
        _ => match resolve(c, written) {
            Resolved::Defined(name, ref found)
                if let Some(&Definition { kind: DefinitionKind::Namespace(scope), .. }) = found.last() =>
            {
                found.iter().take(1).for_each(|first| c.refer_to(name.token, first));
                return Some((scope, None));
            }
            resolved => types::of_resolved(c, resolved).0,
        },
    };
    let scope = ty.as_struct().and_then(|class| class.scope).or(match ty.numeric().map(|numeric| numeric.guise) {
        Some(Guise::Enum(scope)) => Some(scope),
        _ => None,
    });
    if scope.is_none() && !ty.is_error() {
        c.report(
            codes::WRONG_KIND_OF_NAME,
            c.tree[written].range,
            format!("{} has no members to name with `::`", c.show(ty)),
        );
    }
    Some((scope?, Some(ty)))
}

/// A scope's path, without the mark that makes a local or unnamed one unique.
pub(super) fn display(scope: Scope) -> &'static str {
    if scope.path.as_str().contains('@') { scope.name.as_str() } else { path_of(Some(scope)).as_str() }
}
