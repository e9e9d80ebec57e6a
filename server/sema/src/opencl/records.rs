//! Structs, unions and enums. Their tags are names of a kind of their own.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use syntax::c::{self, Base};
use syntax::tree::{self, DeclarationKind, Name};
use syntax::{Anchor, Symbol, TokenRange};

use super::types::Record;
use super::{attributes, layout, specifiers};
use crate::check::{Checker, Meaning};
use crate::codes;
use crate::constant::{Const, Value};
use crate::definitions::{Definition, DefinitionKind, Global};
use crate::hir::Target;
use crate::qualifiers::{Flags, Qualifiers, Slot, Storage};
use crate::scope::ScopeNode;
use crate::types::{Guise, Member, Numeric, Scalar, Struct, Ty, TyKind};

/// The scope of the tags outside functions. No name of the program's can spell it.
const TAGS: &str = "struct";

fn local_key(tag: Symbol) -> Symbol {
    Symbol::new(&format!("{TAGS} {tag}"))
}

fn type_of(kind: &DefinitionKind) -> Option<Ty> {
    if let DefinitionKind::Type(ty) = kind { Some(*ty) } else { None }
}

fn local_tag(checker: &Checker<'_>, tag: Symbol) -> Option<Ty> {
    checker.local_meanings(local_key(tag)).rev().find_map(|(meaning, _)| match meaning {
        Meaning::Defined(kind) => type_of(kind),
        Meaning::Local(_) => None,
    })
}

fn find_tag(checker: &Checker<'_>, tag: Symbol) -> Option<Ty> {
    local_tag(checker, tag).or_else(|| type_of(&checker.declared_in(Symbol::new(TAGS), tag).last()?.kind))
}

/// The definition of the tag in the scope in hand.
fn earlier_tag(checker: &Checker<'_>, tag: Symbol) -> Option<Anchor> {
    match checker.is_at_file_scope() {
        true => checker.declared_in(Symbol::new(TAGS), tag).last().map(|definition| definition.at),
        false => checker.in_this_scope(local_key(tag)).map(|(_, at)| at),
    }
}

fn define_tag(checker: &mut Checker<'_>, tag: Name, ty: Ty) {
    if let Some(earlier) = earlier_tag(checker, tag.text) {
        checker.report_redefinition(tag, earlier);
    }
    let name = if checker.is_at_file_scope() { tag.text } else { local_key(tag.text) };
    let at = checker.anchor(tag.range());
    checker.add_definition(Definition { name, scope: Symbol::new(TAGS), at, kind: DefinitionKind::Type(ty) });
    checker.refer(tag.token, Target::Type(ty));
}

/// A struct that was named before its members were known, with them if they are by now.
pub(super) fn complete(checker: &mut Checker<'_>, ty: Ty) -> Ty {
    let Some(tag) = ty.as_struct().filter(|it| !it.is_complete).map(|it| it.name) else { return ty };
    let whole = local_tag(checker, tag).or_else(|| type_of(&checker.unlisted(Symbol::new(TAGS), tag).last()?.kind));
    whole.filter(|whole| whole.as_struct().is_some()).unwrap_or(ty)
}

/// The complete type, for a use that needs its size. The error type once it is reported to have none.
pub(super) fn sized(checker: &mut Checker<'_>, ty: Ty, at: TokenRange) -> Ty {
    let ty = complete(checker, ty);
    let fault = match ty.kind() {
        TyKind::Struct(structure) if !structure.is_complete => "is declared, but its members are not",
        TyKind::Void => "has no values",
        _ if ty.is_unsized_array() => "has no length",
        _ => return ty,
    };
    checker.report(codes::INVALID_TYPE, at, format!("{} {fault}", checker.show(ty)));
    Ty::error()
}

pub(super) fn record(checker: &mut Checker<'_>, written: &c::Record, owner: &c::Declaration) -> Ty {
    let scope = written.tag.map(|tag| ScopeNode::new(None, tag.text).intern());
    let mut record = Record { is_union: written.is_union, ..Record::default() };
    let Some(declarations) = &written.members else {
        let Some(tag) = written.tag else { return Ty::error() };
        let named = || Struct { scope, record, is_complete: false, ..Struct::new(tag.text, Vec::new()) };
        let ty = find_tag(checker, tag.text).unwrap_or_else(|| Ty::new(TyKind::Struct(named())));
        if !ty.is_error() && ty.as_struct().is_none_or(|found| found.record.is_union != written.is_union) {
            checker.report(codes::WRONG_KIND_OF_NAME, tag.range(), format!("this tag is that of {}", checker.show(ty)));
        }
        checker.refer(tag.token, Target::Type(ty));
        return ty;
    };
    record.is_packed = attributes::find(&written.attributes, "packed").is_some();
    record.alignment = attributes::alignment(checker, &written.attributes).unwrap_or(0);
    attributes::check_known(checker, &written.attributes);
    let alias = owner.declarators.iter().find(|it| it.derivations.is_empty() && owner.has_word("typedef"));
    let name = written.tag.or(alias.and_then(|alias| alias.name));
    let (members, names) = members(checker, declarations, record.is_packed);
    let structure = Struct { scope, record, ..Struct::new(name.map_or(Symbol::empty(), |name| name.text), members) };
    let at = name.map_or(TokenRange::single(owner.range.start), Name::range);
    // An alignment on a `typedef` leaves the size alone, so it can only be the struct's own if it divides that.
    let size = layout::size_of_struct(&structure);
    let asked = alias.filter(|_| written.tag.is_none()).and_then(|it| attributes::alignment(checker, &it.attributes));
    let alignment = asked.filter(|&bytes| size.is_multiple_of(bytes.into())).unwrap_or(0).max(record.alignment);
    let structure = Struct { record: Record { alignment, ..record }, ..structure };
    let ty = checker.within_limits(Ty::new(TyKind::Struct(structure)), at);
    let ty = specifiers::within_memory(checker, ty, at);
    if layout::is_held_as_bytes(ty) && ty.contains(&Ty::is_pointer) {
        checker.report(codes::NOT_SUPPORTED, at, "a pointer in a union or a packed struct is not supported".into());
    }
    for (name, index) in names.into_iter().zip(0..).filter(|_| !ty.is_error()) {
        name.inspect(|name| checker.refer(name.token, Target::Member(ty, index)));
    }
    written.tag.inspect(|&tag| define_tag(checker, tag, ty));
    ty
}

/// A struct or union with no name has none.
fn members(
    checker: &mut Checker<'_>,
    written: &[tree::Declaration],
    is_packed: bool,
) -> (Vec<Member>, Vec<Option<Name>>) {
    let (mut members, mut names, mut taken) = (Vec::new(), Vec::new(), FxHashMap::default());
    for (position, declaration) in written.iter().enumerate() {
        let DeclarationKind::C(declaration) = &declaration.kind else {
            checker.declaration(declaration, &mut Vec::new());
            continue;
        };
        let base = specifiers::base(checker, declaration);
        if declaration.declarators.is_empty() && matches!(&declaration.base, Base::Record(it) if it.tag.is_none()) {
            members.push(Member { name: Symbol::empty(), ty: base.ty, qualifiers: Qualifiers::default() });
            names.push(None);
        }
        for declarator in &declaration.declarators {
            let member = specifiers::derive(checker, base, declarator);
            if let Some(extra) = declarator.width.or(declarator.initialiser) {
                let what = if declarator.width.is_some() {
                    "OpenCL C has no bit-fields"
                } else {
                    "a member has no initialiser"
                };
                checker.report(codes::INVALID_DECLARATION, checker.tree[extra].range, what.into());
            }
            let Some(name) = declarator.name else { continue };
            let is_flexible = member.ty.is_unsized_array() && position + 1 == written.len();
            let ty = if is_flexible { member.ty } else { sized(checker, member.ty, name.range()) };
            if ty.is_opaque() {
                checker.report(codes::INVALID_TYPE, name.range(), format!("a member cannot be {}", checker.show(ty)));
            } else if member.flags.intersects(Flags::SPACES) {
                let message = "a member lies where its struct does, and has no address space of its own".to_owned();
                checker.report(codes::INVALID_QUALIFIER, name.range(), message);
            }
            if checker.repeats_member(&mut taken, name) {
                continue;
            }
            let mut qualifiers = Qualifiers::of(Storage::Private, member.flags - Flags::SPACES);
            for list in [&declaration.attributes, &declarator.attributes] {
                attributes::alignment(checker, list).inspect(|&bytes| qualifiers.set(Slot::Align, bytes));
                if let Some(packed) =
                    attributes::find(list, "packed").filter(|_| !is_packed && layout::align_of(ty) > 1)
                {
                    let message = "`packed` on one member is not supported; put it on the struct".to_owned();
                    checker.report(codes::NOT_SUPPORTED, packed.name.range(), message);
                }
            }
            members.push(Member { name: name.text, ty, qualifiers });
            names.push(Some(name));
        }
    }
    (members, names)
}

pub(super) fn enumeration(
    checker: &mut Checker<'_>,
    tag: Option<Name>,
    enumerators: Option<&[(Name, Option<tree::ExprId>)]>,
) -> Ty {
    let scope = tag.map(|tag| ScopeNode::new(None, tag.text).intern());
    let ty = Numeric { scalar: Scalar::I32, columns: 1, rows: 1, guise: scope.map_or(Guise::Plain, Guise::Enum) }.ty();
    match (tag, enumerators) {
        (Some(tag), None) if find_tag(checker, tag.text) != Some(ty) => {
            checker.report(codes::UNKNOWN_NAME, tag.range(), format!("cannot find the enum `{}`", tag.text));
            return Ty::error();
        }
        (Some(tag), None) => checker.refer(tag.token, Target::Type(ty)),
        (Some(tag), Some(_)) => define_tag(checker, tag, ty),
        (None, _) => {}
    }
    let mut next = 0;
    for &(name, written) in enumerators.unwrap_or_default() {
        if let Some((Value::Known(known), _)) = written.and_then(|it| checker.constant_integer(it, "an enumerator")) {
            next = known.as_integer().unwrap_or(0);
        }
        let fits = [(Scalar::I32, i32::try_from(next).is_ok()), (Scalar::U32, u32::try_from(next).is_ok())];
        let value = Const::number(fits.into_iter().find(|it| it.1).map_or(Scalar::I64, |it| it.0), next as i64);
        let key = checker.key_in(scope, name.text);
        let constant = Global::new(name.text, key, value.ty, Qualifiers::of(Storage::Private, Flags::CONST));
        let constant = Global { value: Some(Value::Known(value)), at: Some(checker.anchor(name.range())), ..constant };
        checker.check_new_name(name);
        checker.define(name, DefinitionKind::Variable(Arc::new(constant)));
        next += 1;
    }
    ty
}
