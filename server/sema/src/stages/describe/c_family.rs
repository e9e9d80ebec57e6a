//! What GLSL and HLSL describe alike: which declarations are used, the resources, and places.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use syntax::preprocess::FileRange;
use syntax::{Anchor, Symbol, TokenRange};
use workspace::{Db, File, Item, items, preprocessed};

use crate::call_graph::calls;
use crate::each_item::{OfEach, of_each_item};
use crate::hir::{ExprKind, Operation, Target};
use crate::interface::{Variable, interface};
use crate::layout::Layout;
use crate::qualifiers::{Flags, Slot, Storage};
use crate::queries::{code, head};
use crate::stages::shader::{Declaration, Field, Interpolation, Kind, Method, Place, Resource};
use crate::types::{Dimension, ImageClass, Ty, TyKind};
use crate::{Dialect, features};

/// Those of two buffers are compared each with each.
const MOST_FIELDS: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Mention {
    Global(Symbol),
    Member(Ty, u32),
}

#[salsa::tracked]
fn mentions<'db>(db: &'db dyn Db, item: Item<'db>) -> Arc<FxHashSet<Mention>> {
    let found = code(db, item).flat_map(|body| {
        body.exprs.iter().filter_map(|expr| match &expr.kind {
            ExprKind::Global(global) => Some(Mention::Global(global.key)),
            ExprKind::Operation(Operation::Member(index), of) => Some(Mention::Member(body[*of.first()?].ty, *index)),
            _ => None,
        })
    });
    Arc::new(found.collect())
}

#[salsa::tracked]
fn mentions_of_each(db: &dyn Db, root: File) -> OfEach<Arc<FxHashSet<Mention>>> {
    of_each_item(db, root, mentions)
}

/// A program as one of its entry points sees it.
pub(super) struct Describer<'db> {
    db: &'db dyn Db,
    root: File,
    dialect: &'static dyn Dialect,
    mentions: FxHashSet<Mention>,
}

impl<'db> Describer<'db> {
    /// One for each entry point, which is given by the keys of the functions that the pipeline calls.
    pub fn of_each(
        db: &'db dyn Db,
        root: File,
        functions: &[Vec<Symbol>],
    ) -> impl Iterator<Item = Describer<'db>> + use<'db> {
        let (of_each, dialect) = (mentions_of_each(db, root), features(db, root).dialect());
        let reached = calls(db, root).facts_reached(functions, |code, _| of_each[code.item].iter().copied());
        reached.into_iter().map(move |mentions| Describer {
            db,
            root,
            dialect,
            mentions: FxHashSet::from_iter(mentions),
        })
    }

    pub fn declaration(&self, name: Symbol, ty: Ty, at: Place, is_used: bool) -> Declaration {
        Declaration { name, ty, type_name: self.dialect.type_name(ty), at, is_used }
    }

    /// `ty` is the part of its type that matters.
    pub fn global(&self, variable: &Variable, ty: Ty, at: Anchor) -> Declaration {
        let name = ty.block().filter(|_| !variable.declared.ty.innermost().is_object()).map(|block| block.name);
        let is_used = self.mentions.contains(&Mention::Global(variable.declared.key));
        self.declaration(name.unwrap_or(variable.declared.name), ty, at.into(), is_used)
    }

    /// The members of a struct or block, which `anchor` stands in for.
    pub fn members(&self, owner: Ty, anchor: Anchor) -> impl Iterator<Item = Declaration> {
        let members = owner.as_struct().into_iter().flat_map(|structure| &structure.members);
        members.zip(0..).map(move |(member, index)| {
            let is_used = self.mentions.contains(&Mention::Member(owner, index));
            self.declaration(member.name, member.ty, Place { anchor, member: Some((owner, index)) }, is_used)
        })
    }

    pub fn resources(&self) -> Vec<Resource> {
        let own = interface(self.db, self.root).variables.iter().filter(|variable| variable.declared.builtin.is_none());
        own.filter_map(|variable| self.resource(variable)).collect()
    }

    fn resource(&self, variable: &Variable) -> Option<Resource> {
        let (at, kind, stated) = (variable.declared.at?, kind(variable)?, &variable.declared.qualifiers);
        let declared = self.global(variable, variable.declared.ty, at);
        // The contents of HLSL's other objects have no names of the user's.
        let is_wrapped = variable.declared.ty.innermost().object().is_some_and(|object| !object.is_constants());
        let slot = |slot| variable.qualifiers.get(slot);
        let is_bound = stated.get(Slot::Binding).or(stated.get(Slot::Register)).is_some();
        let layout = variable.qualifiers.packing.filter(|_| kind != Kind::Value && !is_wrapped).map(Layout::new);
        let whole = Declaration { name: Symbol::empty(), ty: variable.ty.innermost(), ..declared.clone() };
        let (whole, mut fields) = (Field { declared: whole, bytes: 0..0, is_row_major: false }, Vec::new());
        layout.into_iter().for_each(|layout| self.add_fields(&whole, layout, &mut fields));
        Some(Resource {
            declared,
            kind,
            binding: slot(Slot::Binding).filter(|_| is_bound).map(|number| (slot(Slot::Set).unwrap_or(0), number)),
            may_be_shifted: stated.get(Slot::Binding).is_none(),
            fields,
        })
    }

    /// Structs are taken apart, since HLSL often wraps a whole buffer in one.
    fn add_fields(&self, owner: &Field, layout: Layout, fields: &mut Vec<Field>) {
        let Field { declared: outer, bytes, .. } = owner;
        let Some(structure) = outer.ty.as_struct() else { return };
        let placed = structure.members.iter().zip(layout.offsets(structure));
        for ((member, offset), mut declared) in placed.zip(self.members(outer.ty, outer.at.anchor)) {
            if outer.name != Symbol::empty() {
                declared.name = Symbol::new(&format!("{}.{}", outer.name, declared.name));
            }
            declared.is_used &= outer.is_used;
            let (layout, start) = (layout.of_member(member), bytes.start.saturating_add(offset));
            let is_matrix = member.ty.innermost().numeric().is_some_and(|numeric| numeric.is_matrix());
            let bytes = start..start.saturating_add(layout.extent(member.ty).size);
            let field = Field { declared, bytes, is_row_major: is_matrix && layout.is_row_major };
            match member.ty.as_struct() {
                _ if fields.len() == MOST_FIELDS => return,
                Some(_) => self.add_fields(&field, layout, fields),
                None => fields.push(field),
            }
        }
    }
}

fn kind(variable: &Variable) -> Option<Kind> {
    Some(match (variable.qualifiers.storage, variable.ty.innermost().kind()) {
        (Storage::PushConstant, _) => Kind::PushConstants,
        (Storage::Buffer, _) => Kind::StorageBuffer,
        (Storage::Uniform, _) if variable.loose_index.is_some() => Kind::Value,
        (Storage::Uniform, TyKind::Struct(_)) => Kind::UniformBuffer,
        (Storage::Uniform, TyKind::Sampler { .. }) => Kind::Sampler,
        (Storage::Uniform, TyKind::Image(image)) if image.dimension != Dimension::Subpass => match image.class {
            ImageClass::Combined => Kind::TextureWithSampler,
            ImageClass::Texture => Kind::Texture,
            ImageClass::Storage => Kind::StorageImage,
        },
        (Storage::Uniform, _) => Kind::Other,
        _ => return None,
    })
}

/// `words` are the language's for a perspective and for a flat one.
pub(super) fn interpolation(flags: Flags, [perspective, flat]: [&'static str; 2]) -> Interpolation {
    let (method, word) = match () {
        _ if flags.contains(Flags::PER_VERTEX) => (Method::None, "pervertexEXT"),
        _ if flags.contains(Flags::FLAT) => (Method::Flat, flat),
        _ if flags.contains(Flags::NO_PERSPECTIVE) => (Method::Linear, "noperspective"),
        _ => (Method::Perspective, perspective),
    };
    let samplings = [(Flags::SAMPLE, "sample"), (Flags::CENTROID, "centroid")];
    Interpolation { method, word, sampling: samplings.iter().find(|it| flags.contains(it.0)).map(|it| it.1) }
}

pub(super) fn locate(db: &dyn Db, root: File, place: Place) -> Option<FileRange> {
    let declared_in = |item: Item<'_>| {
        let (token, _) = head(db, item).references.iter().find(|(_, target)| match target {
            Target::Member(owner, index) => place.member == Some((*owner, *index)),
            Target::BlockMember(block, index) => place.member == Some((block.ty, *index)),
            _ => false,
        })?;
        Some(Anchor { item: item.key(db), tokens: TokenRange::single(*token) })
    };
    let program = preprocessed(db, root);
    // Equal blocks have one type, so the nearest declaration is the one meant.
    let so_far = place.member.and_then(|_| items(db, root).get(..=program.item_index(place.anchor.item)?));
    let member = so_far.into_iter().flatten().rev().copied().find_map(declared_in);
    Some(program.locate(member.unwrap_or(place.anchor))?.at)
}
