//! WGSL's entry points, as [`crate::stages`] sees them.

use rustc_hash::FxHashSet;
use syntax::preprocess::FileRange;
use syntax::{Anchor, ItemKey, Problem, Symbol, TokenRange};
use workspace::{Db, File, Stage};

use super::checked::{Global, Io};
use super::module::root;
use super::queries::{Item, global};
use super::report::place;
use super::types::{Member, Scalar, Space, TextureClass, Ty};
use super::uses::{entry_points, facts_reached, uses};
use crate::stages::api::Api;
use crate::stages::shader::{Declaration, Field, Interpolation, Kind, Method, Resource, Shader, Varying};
use crate::{qualifiers, types as shared};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Mention<'db> {
    Variable(Item<'db>),
    Member(Ty, u32),
}

pub(crate) fn shaders(db: &dyn Db, file: File) -> Vec<Shader> {
    let draws = |&item: &Item<'_>| matches!(global(db, item).stage(), Some(Stage::Vertex | Stage::Fragment));
    let root = root(db, file);
    let entries = Vec::from_iter(entry_points(db, root).filter(draws));
    let mentions = facts_reached(db, root, &entries, |item| {
        let members = uses(db, item).members.iter().map(|&(ty, index)| Mention::Member(ty, index));
        members.chain(global(db, item).storage().map(|_| Mention::Variable(item)))
    });
    entries.into_iter().zip(mentions).filter_map(|(item, mentions)| shader(db, item, &mentions)).collect()
}

pub(crate) fn locate(db: &dyn Db, file: File, anchor: Anchor) -> Option<FileRange> {
    let problem = Problem::new(crate::codes::UNUSED, anchor.tokens, String::new());
    Some(place(db, root(db, file), anchor.item, &problem)?.at)
}

fn shader<'db>(db: &'db dyn Db, item: Item<'db>, mentions: &[Mention<'db>]) -> Option<Shader> {
    let function = global(db, item);
    let signature = function.signature()?;
    let inputs = signature.parameters.iter().flat_map(|parameter| {
        varyings(declaration(parameter.name, parameter.ty, function.item, parameter.token), parameter.ty, parameter.io)
    });
    let (mut variables, mut members) = (Vec::new(), FxHashSet::default());
    for &mention in mentions {
        match mention {
            Mention::Variable(item) => variables.push(global(db, item)),
            Mention::Member(ty, index) => _ = members.insert((ty, index)),
        }
    }
    Some(Shader {
        name: function.item.name,
        stage: signature.stage?,
        api: Api::WebGpu,
        at: function.anchor().into(),
        inputs: inputs.collect(),
        outputs: varyings(whole(function), function.ty, signature.result_io),
        resources: variables.into_iter().filter_map(|variable| resource(variable, &members)).collect(),
    })
}

fn declaration(name: Symbol, ty: Ty, item: ItemKey, token: u32) -> Declaration {
    let at = Anchor { item, tokens: TokenRange::single(token) }.into();
    Declaration { name, ty: shared_type(ty), type_name: ty.to_string(), at, is_used: true }
}

fn whole(global: &Global) -> Declaration {
    declaration(global.item.name, global.ty, global.item, global.name_token)
}

fn members(ty: Ty) -> impl Iterator<Item = (&'static Member, Declaration)> {
    let item = if let Ty::Struct(definition) = ty { definition.item } else { None };
    ty.members()
        .iter()
        .filter_map(move |member| Some((member, declaration(member.name, member.ty, item?, member.token))))
}

fn varyings(declared: Declaration, ty: Ty, io: Io) -> Vec<Varying> {
    let parts = members(ty).map(|(member, declared)| (declared, member.ty, member.io));
    let located = parts.chain([(declared, ty, io)]).filter(|(.., io)| io.location.is_some());
    let varying = |(mut declared, ty, io): (Declaration, Ty, Io)| {
        if let Some((element, _)) = ty.elements().filter(|_| io.is_per_vertex) {
            (declared.ty, declared.type_name) = (shared_type(element), element.to_string());
        }
        Varying { location: io.location, ..Varying::new(declared, interpolation(io)) }
    };
    located.map(varying).collect()
}

fn interpolation(io: Io) -> Interpolation {
    let (method, word) = match io {
        Io { is_per_vertex: true, .. } => (Method::None, "per_vertex"),
        Io { is_flat: true, .. } => (Method::Flat, "flat"),
        Io { is_linear: true, .. } => (Method::Linear, "linear"),
        _ => (Method::Perspective, "perspective"),
    };
    let sampling = io.sampling.map(Symbol::as_str).filter(|sampling| !matches!(*sampling, "center" | "first"));
    Interpolation { method, sampling, word }
}

fn resource(variable: &Global, used: &FxHashSet<(Ty, u32)>) -> Option<Resource> {
    let storage = variable.storage()?;
    let kind = match (storage.space, variable.ty) {
        (Space::Uniform, _) => Kind::UniformBuffer,
        (Space::Storage, _) => Kind::StorageBuffer,
        (Space::Immediate, _) => Kind::PushConstants,
        (Space::Handle, Ty::Texture(texture)) if texture.class == TextureClass::Storage => Kind::StorageImage,
        (Space::Handle, Ty::Texture(_)) => Kind::Texture,
        (Space::Handle, Ty::Sampler | Ty::ComparisonSampler) => Kind::Sampler,
        _ => return None,
    };
    let field = |declared, offset: u32, ty: Ty| Field {
        declared,
        bytes: offset..offset.saturating_add(ty.layout().size),
        is_row_major: false,
    };
    let fields = members(variable.ty).zip(0..).map(|((member, declared), index)| {
        field(Declaration { is_used: used.contains(&(variable.ty, index)), ..declared }, member.offset, member.ty)
    });
    let is_bare = variable.ty.members().is_empty() && storage.space != Space::Handle;
    let fields = fields.chain(is_bare.then(|| field(whole(variable), 0, variable.ty))).collect();
    Some(Resource { declared: whole(variable), kind, binding: storage.binding, may_be_shifted: false, fields })
}

/// The type of the same shape. One that has no shape gives `void`.
fn shared_type(ty: Ty) -> shared::Ty {
    match ty {
        Ty::Scalar(scalar) | Ty::Atomic(scalar) => shared_scalar(scalar).ty(),
        Ty::Vector(width, scalar) => shared::Ty::vector(shared_scalar(scalar), width),
        Ty::Matrix(columns, rows, scalar) => shared::Ty::matrix(shared_scalar(scalar), columns, rows),
        Ty::Array(array) => {
            let length = array.count.fixed().map_or(shared::Length::Unsized, shared::Length::Fixed);
            shared::Ty::array(shared_type(array.element), length)
        }
        Ty::Struct(definition) => {
            // Members stay shallow, since a struct can hold another many times over at each level.
            let member = |member: &Member| shared::Member {
                name: member.name,
                ty: if member.ty.depth() > 1 { shared::Ty::void() } else { shared_type(member.ty) },
                qualifiers: qualifiers::Qualifiers::default(),
            };
            shared::Ty::structure(definition.name, definition.members.iter().map(member).collect(), false)
        }
        _ => shared::Ty::void(),
    }
}

fn shared_scalar(scalar: Scalar) -> shared::Scalar {
    match scalar {
        Scalar::Bool => shared::Scalar::Bool,
        Scalar::I16 => shared::Scalar::I16,
        Scalar::U16 => shared::Scalar::U16,
        Scalar::I32 | Scalar::AbstractInt => shared::Scalar::I32,
        Scalar::U32 => shared::Scalar::U32,
        Scalar::I64 => shared::Scalar::I64,
        Scalar::U64 => shared::Scalar::U64,
        Scalar::F16 => shared::Scalar::F16,
        Scalar::F32 | Scalar::AbstractFloat => shared::Scalar::F32,
        Scalar::F64 => shared::Scalar::F64,
    }
}
