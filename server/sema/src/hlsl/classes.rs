//! Structs and classes: their fields first, so that their methods can use the whole type.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use syntax::tree::{self, BaseType, DeclarationKind, Declarator, ExprKind as Written, Name};
use syntax::{Symbol, TokenRange};

use super::access::Field;
use super::qualifiers::{Declared, Site, order};
use super::{declarations, functions, paths, templates, types, variables};
use crate::check::{Checker, Meaning};
use crate::codes;
use crate::definitions::{Definition, DefinitionKind, Signature};
use crate::name_index::NameIndex;
use crate::qualifiers::{Flags, Qualifiers, Storage};
use crate::scope::{Scope, ScopeNode, path_of};
use crate::types::{BitField, Bits, Member, Struct, Ty, TyKind};

/// The scope of a class or an enum. One that is local or has no name gets a mark of where it stands.
pub(super) fn new_scope(c: &Checker<'_>, name: Option<Name>, at: TokenRange) -> ScopeNode {
    let mut node = ScopeNode::new(c.scope, name.map_or(Symbol::empty(), |name| name.text));
    if name.is_none() || !c.is_at_file_scope() {
        let within =
            c.signature().map_or(format!("{} {}", c.item.name, c.item.ordinal), |function| function.key.to_string());
        node.path = Symbol::new(&format!("{}@{within} {}", node.name, at.start));
        node.is_private |= !c.is_at_file_scope();
    }
    node
}

fn incomplete(scope: Scope) -> Ty {
    Ty::new(TyKind::Struct(Struct {
        scope: Some(scope),
        is_complete: false,
        ..Struct::new(Symbol::new(paths::display(scope)), Vec::new())
    }))
}

pub(super) fn declare(c: &mut Checker<'_>, class: &Arc<tree::Class>, range: TokenRange) -> Ty {
    // `struct Outer::Inner { ... };`
    if let Some(&Written::Scoped { base: Some(owner), .. }) = class.path.map(|path| &c.tree[path].kind) {
        return paths::scope(c, owner)
            .map_or(Ty::error(), |(scope, _)| c.as_members(scope, |c| declare_here(c, class, range)));
    }
    declare_here(c, class, range)
}

fn declare_here(c: &mut Checker<'_>, class: &Arc<tree::Class>, range: TokenRange) -> Ty {
    let node = new_scope(c, class.name, range);
    let definition = |c: &Checker<'_>, name: Name, ty| Definition {
        name: name.text,
        scope: path_of(c.scope),
        at: c.anchor(name.range()),
        kind: DefinitionKind::Type(ty),
    };
    if let Some(name) = class.name {
        match c.in_this_scope(name.text) {
            Some((Meaning::Defined(DefinitionKind::Type(earlier)), _)) if class.members.is_none() => return earlier,
            Some((Meaning::Defined(DefinitionKind::Type(earlier)), _)) if earlier.is_incomplete() => {}
            _ => _ = c.check_new_name(name),
        }
    }
    let was_local = c.is_in_local_class;
    c.is_in_local_class |= !c.is_at_file_scope();
    let ty = lay_out(c, class, node, range);
    if let Some(name) = class.name {
        let definition = definition(c, name, ty);
        c.refer_to(name.token, &definition);
        c.add_definition(definition);
    }
    let methods = add_methods(c, class, ty);
    for method in methods.iter().filter(|method| method.has_body) {
        if c.is_in_local_class {
            c.check_local_method(method);
        }
    }
    c.is_in_local_class = was_local;
    ty
}

/// Whether a member needs the class to be complete.
fn waits(c: &Checker<'_>, class: &tree::Class, member: &tree::Declaration) -> bool {
    let is_own = |name: Option<Name>| name.map(|name| name.text) == class.name.map(|name| name.text);
    match &member.kind {
        DeclarationKind::Function(_) => true,
        DeclarationKind::Template(template) => matches!(template.declaration.kind, DeclarationKind::Function(_)),
        DeclarationKind::Variables { ty, .. } if !member.is_field() => match ty.base {
            BaseType::Named(name) => is_own(Some(name)),
            BaseType::Path(path) => is_own(c.tree.name_of(path)),
            _ => false,
        },
        _ => false,
    }
}

/// Makes the type, and declares the members that are not methods.
pub(super) fn lay_out(c: &mut Checker<'_>, class: &tree::Class, node: ScopeNode, range: TokenRange) -> Ty {
    let mut fields = Fields::default();
    // A template's parameters may name the bases.
    let without_bases = ScopeNode {
        bindings: node.bindings.clone(),
        is_private: node.is_private,
        ..ScopeNode::new(node.parent, Symbol::empty())
    };
    let outer = c.scope;
    c.scope = if node.bindings.is_empty() { outer } else { Some(without_bases.intern()) };
    class.bases.iter().for_each(|base| fields.inherit(c, base));
    c.scope = outer;
    let bases: Vec<Scope> = fields.members.iter().filter_map(|base| base.ty.as_struct()?.scope).collect();
    bases.iter().for_each(|&base| templates::finish(c, base));
    let scope = ScopeNode { bases, ..node }.intern();
    let unfinished = incomplete(scope);
    let Some(members) = &class.members else { return unfinished };
    c.instances.types.insert(scope.path, unfinished);
    c.as_members(scope, |c| {
        if let Some(name) = class.name {
            c.add_definition(Definition {
                name: name.text,
                scope: scope.path,
                at: c.anchor(name.range()),
                kind: DefinitionKind::Type(unfinished),
            });
        }
        for member in members {
            match &member.kind {
                _ if c.instances.is_abandoned() || c.is_exhausted() => break,
                DeclarationKind::Variables { ty, declarators } if member.is_field() => {
                    fields.declare(c, member, ty, declarators)
                }
                _ if waits(c, class, member) => {}
                _ => member_declaration(c, member),
            }
        }
    });
    if c.instances.is_abandoned() {
        return Ty::error();
    }
    let name = Symbol::new(paths::display(scope));
    let ty = Ty::new(TyKind::Struct(Struct {
        scope: Some(scope),
        bit_field_names: NameIndex::of(fields.bit_fields.iter().map(|field| field.name)),
        bit_fields: fields.bit_fields,
        ..Struct::new(name, fields.members)
    }));
    let ty = c.within_limits(ty, class.name.map_or(range, Name::range));
    c.instances.types.insert(scope.path, ty);
    for (name, field) in fields.names {
        c.refer(name.token, field.target(ty));
    }
    ty
}

fn member_declaration(c: &mut Checker<'_>, member: &tree::Declaration) {
    let mut initialisers = Vec::new();
    declarations::declaration(c, member, &mut initialisers);
    c.body.statements.append(&mut initialisers);
}

/// Declares the members that waited for the type. Gives the methods among them.
pub(super) fn add_methods(c: &mut Checker<'_>, class: &tree::Class, ty: Ty) -> Vec<Arc<Signature>> {
    let (Some(scope), mut methods) = (ty.as_struct().and_then(|class| class.scope), Vec::new()) else {
        return Vec::new();
    };
    c.as_members(scope, |c| {
        if let Some(name) = class.name.filter(|_| class.members.is_some()) {
            c.add_definition(Definition {
                name: name.text,
                scope: scope.path,
                at: c.anchor(name.range()),
                kind: DefinitionKind::Type(ty),
            });
        }
        for member in class.members.iter().flatten() {
            match &member.kind {
                _ if c.is_exhausted() => break,
                _ if !waits(c, class, member) => {}
                DeclarationKind::Function(function) => {
                    methods.extend(functions::declare(c, function, &member.qualifiers, Some(ty)))
                }
                DeclarationKind::Template(template) => templates::declare(c, template, Some(ty)),
                _ => member_declaration(c, member),
            }
        }
    });
    methods
}

#[derive(Default)]
struct Fields {
    members: Vec<Member>,
    bit_fields: Vec<BitField>,
    names: Vec<(Name, Field)>,
    taken: FxHashMap<Symbol, Name>,
    /// How many bits of the last member are taken, if more bit-fields may join it.
    used_bits: Option<u32>,
}

impl Fields {
    fn inherit(&mut self, c: &mut Checker<'_>, written: &tree::TypeSpec) {
        let ty = types::of_spec(c, written).0;
        match ty.as_struct().filter(|base| base.is_complete) {
            Some(base) => self.members.push(Member {
                name: base.name,
                ty,
                qualifiers: Qualifiers::of(Storage::Private, Flags::BASE),
            }),
            None if ty.is_error() => {}
            None => {
                _ = c.report(codes::INVALID_TYPE, written.range, format!("a struct cannot inherit from {}", c.show(ty)))
            }
        }
    }

    fn declare(
        &mut self,
        c: &mut Checker<'_>,
        written: &tree::Declaration,
        spec: &tree::TypeSpec,
        declarators: &[Declarator],
    ) {
        let mut common = Declared::read(c, &written.qualifiers, Site::Field);
        let base = types::declared(c, spec, &mut common);
        for declarator in declarators {
            let (name, mut declared) = (declarator.name, common.clone());
            declared.extend(c, &declarator.annotations, Site::Field);
            let mut ty = variables::sized_type(c, base, declarator);
            variables::refuse_ray_query(c, ty, "a struct that holds", name.range());
            if ty.is_unsized_array() {
                c.report(
                    codes::INVALID_ARRAY_SIZE,
                    name.range(),
                    format!("the array `{}` in a struct needs a size", name.text),
                );
                ty = Ty::error();
            }
            if let Some(initialiser) = declarator.initialiser {
                c.report(
                    codes::INVALID_DECLARATION,
                    c.tree[initialiser].range,
                    "a member cannot have an initialiser".into(),
                );
            }
            if (name.text != "" || declarator.width.is_none()) && c.repeats_member(&mut self.taken, name) {
                continue;
            }
            c.check_unreserved(name);
            let mut qualifiers = declared.qualifiers;
            qualifiers.flags |= order(c, qualifiers.flags);
            match declarator.width.and_then(|width| bit_width(c, declarator, ty, width)) {
                Some(width) => self.add_bits(name, ty, width, qualifiers),
                None => {
                    let index = self.members.len() as u32;
                    self.names.push((name, Field::Member(index)));
                    self.members.push(Member { name: name.text, ty, qualifiers });
                    self.used_bits = None;
                }
            }
        }
    }

    /// Bit-fields of one type share a member while they fit in it.
    fn add_bits(&mut self, name: Name, ty: Ty, width: u32, mut qualifiers: Qualifiers) {
        let Some(scalar) = ty.scalar().filter(|_| width > 0) else { return self.used_bits = None };
        let holder = if scalar.is_integer() { scalar } else { crate::types::Scalar::U32 }.ty();
        let joins =
            |used: &u32| used + width <= scalar.bits() && self.members.last().is_some_and(|last| last.ty == holder);
        let offset = self.used_bits.filter(joins).unwrap_or_else(|| {
            qualifiers.flags |= Flags::BIT_FIELDS;
            self.members.push(Member { name: name.text, ty: holder, qualifiers });
            0
        });
        self.used_bits = Some(offset + width);
        if name.text != "" {
            let index = self.bit_fields.len() as u32;
            self.names.push((name, Field::Bits(index)));
            let bits = Bits { offset: offset as u8, width: width as u8 };
            self.bit_fields.push(BitField { name: name.text, ty, member: self.members.len() as u32 - 1, bits });
        }
    }
}

fn bit_width(c: &mut Checker<'_>, declarator: &Declarator, ty: Ty, written: tree::ExprId) -> Option<u32> {
    let (width, scalar) = (c.natural_number(written, "a bit-field's width")?, ty.scalar());
    let fault = match scalar.filter(|scalar| !scalar.is_float() && ty.leaf_count() == 1) {
        _ if ty.is_error() => return None,
        _ if c.features.settings.hlsl.standard < 2021 => "bit-fields need HLSL 2021".to_owned(),
        _ if !declarator.annotations.is_empty() => {
            "a bit-field cannot have a semantic or another annotation".to_owned()
        }
        None => format!("a bit-field must be an integer, not {}", c.show(ty)),
        Some(scalar) if width > scalar.bits() => format!("{} has only {} bits", c.show(ty), scalar.bits()),
        Some(_) if width == 0 && declarator.name.text != "" => "a bit-field with a name cannot be empty".to_owned(),
        Some(_) => return Some(width),
    };
    c.report(codes::INVALID_DECLARATION, declarator.name.range(), fault);
    None
}
