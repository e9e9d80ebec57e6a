//! Turns the semantics of an entry point's parameters into inputs and outputs, each a built-in or at a location.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use syntax::{Anchor, Symbol, TokenRange};
use workspace::{Stage, items};

use super::SEMANTICS;
use super::stages::Builder;
use crate::builtins::BuiltinVariable;
use crate::definitions::Global;
use crate::entry_points::{Wiring, mesh_output_key, payload};
use crate::hir::Target;
use crate::interface::Variable;
use crate::layout::locations;
use crate::modes::Aspect;
use crate::qualifiers::{Flags, Qualifiers, Role, Semantic, Slot, Storage};
use crate::queries::heads;
use crate::types::{Length, Scalar, Ty};
use crate::{codes, features};

/// Which of a stage's inputs or outputs a value is among.
#[derive(Clone, Copy, Default)]
pub(super) struct Side {
    pub storage: Storage,
    /// How many vertices or primitives have it, where each has its own.
    pub count: Option<u32>,
    /// The patch function reads the outputs of the hull shader.
    pub is_second_look: bool,
    /// The type of a stream's vertices, and its number.
    pub stream: Option<(Ty, u32)>,
    /// A mesh shader's parameter and its type.
    pub mesh: Option<(Role, Ty)>,
}

#[derive(Default)]
pub(super) struct Varyings {
    /// The variables, by key.
    indices: FxHashMap<Symbol, usize>,
    /// The keys that the function in hand has used.
    seen: FxHashSet<(Symbol, u32)>,
    /// For each array of distances: the semantic index and the number of scalars of each part.
    distances: FxHashMap<usize, Vec<(u32, u32)>>,
}

impl Varyings {
    pub fn begin_function(&mut self) {
        self.seen.clear();
    }
}

/// Where a part of a value is declared. A member is looked for only if something is wrong with it.
#[derive(Clone, Copy)]
struct Origin {
    parameter: Anchor,
    member: Option<(Ty, u32)>,
}

/// What a struct passes on to its members.
#[derive(Clone, Default)]
struct Inherited {
    semantic: Option<Semantic>,
    location: Option<u32>,
    members: Vec<u32>,
}

fn is_per_vertex(builtin: &BuiltinVariable) -> bool {
    matches!(builtin.spirv, "Position" | "PointSize") || is_distance(builtin)
}

fn is_distance(builtin: &BuiltinVariable) -> bool {
    builtin.spirv.ends_with("Distance")
}

fn builtins_named(name: &str) -> &'static [BuiltinVariable] {
    let known = SEMANTICS.names().find(|known| known.eq_ignore_ascii_case(name));
    known.and_then(|known| SEMANTICS.get(known)).map_or(&[], |builtin| &builtin.variables)
}

impl Builder<'_> {
    fn locate(&self, origin: Origin) -> Anchor {
        let find = |(owner, index)| {
            items(self.db, self.file).iter().zip(&**heads(self.db, self.file)).find_map(|(item, head)| {
                let (token, _) =
                    head.1.references.iter().find(|(_, target)| *target == Target::Member(owner, index))?;
                Some(Anchor { item: item.key(self.db), tokens: TokenRange::single(*token) })
            })
        };
        origin.member.and_then(find).unwrap_or(origin.parameter)
    }

    fn fault(&mut self, origin: Origin, message: String) -> Wiring {
        self.report(codes::INVALID_SEMANTIC, self.locate(origin), message);
        Wiring::None
    }

    fn add(&mut self, global: Global) -> usize {
        let variables = &mut self.wrapper.variables;
        *self.varyings.indices.entry(global.key).or_insert_with(|| {
            variables.push(Variable { is_used: true, ..Variable::new(&Arc::new(global)) });
            variables.len() - 1
        })
    }

    /// A payload or attributes, which are not taken apart.
    pub fn whole(&mut self, ty: Ty, storage: Storage, name: Symbol, at: Anchor) -> Wiring {
        let global = Global { name, at: Some(at), ..payload(storage, ty, features(self.db, self.file)) };
        Wiring::Variable { index: self.add(global), offset: 0 }
    }

    pub fn invocation_id(&mut self) -> usize {
        let semantic = Some(Semantic { name: Symbol::new("SV_OutputControlPointID"), index: 0 });
        self.varyings.begin_function();
        let qualifiers = Qualifiers { semantic, ..Qualifiers::default() };
        match self.wire(
            Scalar::U32.ty(),
            &qualifiers,
            Side { storage: Storage::Input, ..Side::default() },
            self.function.at,
        ) {
            Wiring::Variable { index, .. } => index,
            _ => 0,
        }
    }

    pub fn wire(&mut self, ty: Ty, qualifiers: &Qualifiers, side: Side, at: Anchor) -> Wiring {
        self.part(ty, qualifiers.clone(), side, Origin { parameter: at, member: None }, &mut Inherited::default())
    }

    fn part(
        &mut self,
        ty: Ty,
        mut qualifiers: Qualifiers,
        side: Side,
        origin: Origin,
        outer: &mut Inherited,
    ) -> Wiring {
        if ty.contains(&Ty::is_error) {
            return Wiring::None;
        }
        let (owns_semantic, owns_location) = (outer.semantic.is_none(), outer.location.is_none());
        outer.semantic = outer.semantic.or(qualifiers.semantic);
        outer.location = outer.location.or(qualifiers.get(Slot::Location));
        let wiring = match ty.as_struct() {
            Some(class) => {
                let mut members = Vec::new();
                for (member, index) in class.members.iter().zip(0..) {
                    let mut own = member.qualifiers.clone();
                    own.flags |= qualifiers.flags & (Flags::INTERPOLATION | Flags::AUXILIARY | Flags::PRECISE);
                    outer.members.push(index);
                    members.push(self.part(
                        member.ty,
                        own,
                        side,
                        Origin { member: Some((ty, index)), ..origin },
                        outer,
                    ));
                    outer.members.pop();
                }
                Wiring::Members(members)
            }
            None => {
                qualifiers.semantic = outer.semantic;
                outer.location.into_iter().for_each(|location| qualifiers.set(Slot::Location, location));
                outer.semantic.iter_mut().for_each(|semantic| semantic.index = semantic.index.saturating_add(1));
                outer.location.iter_mut().for_each(|location| *location = location.saturating_add(locations(ty)));
                self.leaf(ty, qualifiers, side, origin, &outer.members)
            }
        };
        outer.semantic = outer.semantic.filter(|_| !owns_semantic);
        outer.location = outer.location.filter(|_| !owns_location);
        wiring
    }

    /// The built-in that a semantic or an attribute stands for here, if any.
    fn builtin(
        &mut self,
        qualifiers: &Qualifiers,
        side: Side,
        origin: Origin,
    ) -> Result<Option<&'static BuiltinVariable>, Wiring> {
        let (stage, direction) = (self.stage, if side.storage == Storage::Input { "an input" } else { "an output" });
        let fits = |builtin: &&BuiltinVariable| {
            let is_arrayed = side.count.is_some() && side.mesh.is_none();
            let is_beside_patch = side.count.is_none()
                && (stage == Stage::TessControl || (stage == Stage::TessEval && side.storage == Storage::Input));
            let is_misplaced = if is_per_vertex(builtin) { is_beside_patch } else { is_arrayed };
            builtin.qualifiers.storage == side.storage && builtin.availability.stages.contains(&stage) && !is_misplaced
        };
        if let Some(name) = qualifiers.builtin {
            let fault = match builtins_named(&format!("vk::{name}")).iter().find(fits) {
                _ if qualifiers.get(Slot::Location).is_some() => "a built-in cannot have a location too".to_owned(),
                None => format!("`{name}` is no built-in that can be {direction} of the {stage} stage"),
                found => return Ok(found),
            };
            return Err(self.fault(origin, fault));
        }
        let Some(semantic) = qualifiers.semantic else {
            return Err(
                self.fault(origin, format!("as {direction} of `{}`, this needs a semantic", self.function.name))
            );
        };
        let candidates = builtins_named(semantic.name.as_str());
        let is_unperspective = qualifiers.has(Flags::NO_PERSPECTIVE);
        let found =
            candidates.iter().filter(fits).min_by_key(|builtin| builtin.spirv.contains("NoPersp") != is_unperspective);
        let is_system = semantic.name.as_str().get(..3).is_some_and(|start| start.eq_ignore_ascii_case("SV_"));
        let is_target = semantic.is("SV_Target");
        let fault = match () {
            _ if found.is_some() => return Ok(found),
            _ if is_target && semantic.index > 7 => "the render targets are `SV_Target0` to `SV_Target7`".to_owned(),
            _ if is_system && !is_target && candidates.is_empty() => {
                format!("`{}` is not a system value", semantic.name)
            }
            _ if stage.has_workgroups() && side.mesh.is_none() => {
                format!("`{}` cannot be {direction} of the {stage} stage", semantic.name)
            }
            _ => return Ok(None),
        };
        Err(self.fault(origin, fault))
    }

    fn leaf(&mut self, ty: Ty, declared: Qualifiers, side: Side, origin: Origin, members: &[u32]) -> Wiring {
        let builtin = match self.builtin(&declared, side, origin) {
            Ok(builtin) => builtin,
            Err(nothing) => return nothing,
        };
        let semantic = declared.semantic.unwrap_or(Semantic { name: Symbol::empty(), index: 0 });
        let direction = if side.storage == Storage::Input { "in" } else { "out" };
        let label = builtin.map_or_else(
            || format!("{}{}", semantic.name.as_str().to_ascii_uppercase(), semantic.index),
            |builtin| builtin.spirv.to_owned(),
        );
        let dialect = features(self.db, self.file).dialect();
        let key = match (side.mesh, side.stream) {
            (Some((role, array)), _) => mesh_output_key(role, array, members),
            (_, Some((vertex, number))) if builtin.is_none() => {
                Symbol::new(&format!("{} {number} {label}", dialect.type_name(vertex)))
            }
            // The functions that it calls may ask for the same one.
            _ if let Some(builtin) = builtin.filter(|builtin| !is_distance(builtin) && side.count.is_none()) => {
                builtin.key_in(self.stage)
            }
            _ => Symbol::new(&format!("{} {direction} {label} {}", self.function.key, side.count.is_some())),
        };
        let counts_apart =
            builtin.is_some_and(|builtin| is_distance(builtin) || builtin.spirv.starts_with("BaryCoord"));
        let use_key = (key, if counts_apart { semantic.index } else { side.stream.map_or(0, |(_, number)| number) });
        if !side.is_second_look
            && !self.varyings.seen.insert(use_key)
            && !builtin.is_some_and(|builtin| builtin.name.starts_with("vk::"))
        {
            return self.fault(origin, format!("`{}` with the index {} is used twice", semantic.name, semantic.index));
        }
        let mut qualifiers = self.placement(ty, &declared, side, builtin, origin);
        let stored = match builtin {
            Some(builtin) => match self.builtin_type(ty, builtin, side, origin) {
                Some(stored) => stored,
                None => return Wiring::None,
            },
            None => ty,
        };
        qualifiers.semantic = declared.semantic;
        let suffix = if semantic.index > 0 { semantic.index.to_string() } else { String::new() };
        let name = Symbol::new(&builtin.map_or_else(
            || format!("{direction}.var.{}{suffix}", semantic.name),
            |builtin| builtin.name.replace("vk::", ""),
        ));
        let whole = side.count.map_or(stored, |count| Ty::array(stored, Length::Fixed(count)));
        let index =
            self.add(Global { builtin, at: Some(origin.parameter), ..Global::new(name, key, whole, qualifiers) });
        if !builtin.is_some_and(is_distance) {
            return Wiring::Variable { index, offset: 0 };
        }
        let parts = self.varyings.distances.entry(index).or_default();
        if parts.iter().all(|&(other, _)| other != semantic.index) {
            parts.push((semantic.index, ty.leaf_count() as u32));
        }
        // The semantic's index stands in for the offset until all the parts are known.
        Wiring::Variable { index, offset: semantic.index }
    }

    /// The type of a built-in's variable, if the declared type can be had from it.
    fn builtin_type(&mut self, ty: Ty, builtin: &'static BuiltinVariable, side: Side, origin: Origin) -> Option<Ty> {
        let scalar = |ty: Ty| ty.leaves().first().and_then(|leaf| leaf.scalar());
        let (given, needed) = (scalar(ty)?, scalar(builtin.ty)?);
        let is_other_kind = given.is_float() != needed.is_float() && builtin.name != "VFACE";
        if is_other_kind || (ty.leaf_count() > builtin.ty.leaf_count() && !is_distance(builtin)) {
            let wanted = features(self.db, self.file).dialect().type_name(builtin.ty);
            self.fault(origin, format!("`{}` is a `{wanted}`", builtin.name));
            return None;
        }
        match builtin.name {
            "SV_DepthGreaterEqual" => self.mode(Aspect::Depth, "DepthGreater", None),
            "SV_DepthLessEqual" => self.mode(Aspect::Depth, "DepthLess", None),
            _ => {}
        }
        if side.mesh.is_none() {
            return Some(builtin.ty);
        }
        // A mesh shader writes its outputs in place, so nothing can convert them.
        if is_distance(builtin)
            || ty.leaf_count() != builtin.ty.leaf_count()
            || given.bits() != 32
            || (given == Scalar::Bool) != (needed == Scalar::Bool)
        {
            self.report(
                codes::NOT_SUPPORTED,
                self.locate(origin),
                format!("`{}` with this type is not supported in a mesh shader", builtin.name),
            );
        }
        Some(ty)
    }

    fn placement(
        &mut self,
        ty: Ty,
        declared: &Qualifiers,
        side: Side,
        builtin: Option<&BuiltinVariable>,
        origin: Origin,
    ) -> Qualifiers {
        let (stage, is_input) = (self.stage, side.storage == Storage::Input);
        let mut qualifiers = Qualifiers::of(side.storage, Flags::empty());
        let interpolation = declared.flags & (Flags::FLAT | Flags::NO_PERSPECTIVE | Flags::CENTROID | Flags::SAMPLE);
        if stage == Stage::Fragment && is_input {
            let is_whole = ty.contains_scalar(|scalar| !scalar.is_float() || scalar.bits() == 64);
            if is_whole
                && declared.has(Flags::SMOOTH | Flags::NO_PERSPECTIVE | Flags::CENTROID | Flags::SAMPLE)
                && builtin.is_none()
            {
                self.fault(origin, "only floats can be interpolated".into());
            }
            qualifiers.flags |= match builtin {
                Some(builtin) if builtin.spirv.starts_with("BaryCoord") => interpolation & Flags::AUXILIARY,
                Some(_) => Flags::empty(),
                None if is_whole => Flags::FLAT,
                None => interpolation,
            };
        }
        let is_of_patch =
            side.count.is_none() && matches!((stage, is_input), (Stage::TessControl, false) | (Stage::TessEval, true));
        qualifiers.flags.set(Flags::PATCH, builtin.map_or(is_of_patch, |builtin| builtin.qualifiers.has(Flags::PATCH)));
        qualifiers.flags.set(Flags::PER_PRIMITIVE, side.mesh.is_some_and(|(role, _)| role == Role::Primitives));
        side.stream
            .into_iter()
            .for_each(|(_, number)| qualifiers.set(Slot::Stream, if builtin.is_some() { 0 } else { number }));
        if builtin.is_some() {
            qualifiers.flags.set(Flags::INVARIANT, declared.has(Flags::PRECISE) && !is_input);
            return qualifiers;
        }
        qualifiers.inherit(declared, &[Slot::Location, Slot::Index]);
        let target =
            declared.semantic.filter(|semantic| stage == Stage::Fragment && !is_input && semantic.is("SV_Target"));
        if let Some(target) = target.filter(|_| declared.get(Slot::Location).is_none()) {
            qualifiers.set(Slot::Location, target.index);
        }
        match declared.get(Slot::Index) {
            Some(_) if stage != Stage::Fragment || is_input => {
                _ = self.fault(origin, "`vk::index` is only for a pixel shader's outputs".into())
            }
            Some(index) if index > 1 || qualifiers.get(Slot::Location) != Some(0) => {
                _ = self.fault(origin, "dual-source blending uses location 0, with the indices 0 and 1".into())
            }
            _ => {}
        }
        qualifiers
    }

    pub fn finish_varyings(&mut self) {
        for (&index, parts) in &self.varyings.distances {
            let variable = &mut self.wrapper.variables[index];
            let distances = Ty::array(Scalar::F32.ty(), Length::Fixed(parts.iter().map(|(_, count)| count).sum()));
            let per_vertex = variable.ty.as_array().filter(|(element, _)| element.as_array().is_some());
            variable.ty = per_vertex.map_or(distances, |(_, count)| Ty::array(distances, count));
        }
        let patch = self.wrapper.patch.as_mut().map(|(_, connections, _)| connections);
        for connections in std::iter::once(&mut self.wrapper.main).chain(patch) {
            let parameters = connections.parameters.iter_mut().flat_map(|(input, output)| [input, output]);
            parameters
                .chain([&mut connections.result])
                .for_each(|wiring| place_distances(wiring, &self.varyings.distances));
        }
        self.assign_locations(Storage::Input);
        self.assign_locations(Storage::Output);
    }

    fn assign_locations(&mut self, storage: Storage) {
        let is_arrayed = |variable: &Variable| match (self.stage, storage) {
            _ if variable.qualifiers.has(Flags::PATCH) => false,
            (Stage::TessControl, _)
            | (Stage::TessEval | Stage::Geometry, Storage::Input)
            | (Stage::Mesh, Storage::Output) => true,
            _ => false,
        };
        let span = |variable: &Variable| {
            locations(variable.ty.part(0).filter(|_| is_arrayed(variable)).unwrap_or(variable.ty))
        };
        let mut own: Vec<&mut Variable> = self
            .wrapper
            .variables
            .iter_mut()
            .filter(|variable| variable.is_user_varying() && variable.qualifiers.storage == storage)
            .collect();
        // A hull shader has two sets of outputs, which a domain shader may take in either order.
        if matches!((self.stage, storage), (Stage::TessControl, Storage::Output) | (Stage::TessEval, Storage::Input)) {
            own.sort_by_key(|variable| variable.declared.name.as_str());
        }
        let mut taken: Vec<(std::ops::Range<u32>, Option<u32>)> = Vec::new();
        let mut clashes = Vec::new();
        for variable in &own {
            let Some(first) = variable.qualifiers.get(Slot::Location) else { continue };
            let (range, index) = (
                first..first.saturating_add(span(variable)),
                variable.qualifiers.get(Slot::Index).filter(|&index| index > 0),
            );
            if taken
                .iter()
                .any(|(other, other_index)| other.start < range.end && range.start < other.end && *other_index == index)
            {
                clashes.extend(
                    variable.declared.at.map(|at| {
                        (at, format!("the location {first} of `{}` is already taken", variable.declared.name))
                    }),
                );
            }
            taken.push((range, index));
        }
        taken.sort_by_key(|(range, _)| range.start);
        let mut next = 0u32;
        for variable in own.iter_mut().filter(|variable| variable.qualifiers.get(Slot::Location).is_none()) {
            let count = span(variable);
            for (range, _) in &taken {
                if range.start < next.saturating_add(count) && next < range.end {
                    next = range.end;
                }
            }
            variable.qualifiers.set(Slot::Location, next);
            next = next.saturating_add(count);
        }
        clashes.into_iter().for_each(|(at, message)| self.report(codes::NOT_EXPRESSIBLE, at, message));
    }
}

/// The parts of an array of distances follow each other in the order of their semantics.
fn place_distances(wiring: &mut Wiring, distances: &FxHashMap<usize, Vec<(u32, u32)>>) {
    match wiring {
        Wiring::Variable { index, offset } if let Some(parts) = distances.get(index) => {
            *offset = parts.iter().filter(|(semantic, _)| semantic < offset).map(|(_, count)| count).sum();
        }
        Wiring::Members(members) => members.iter_mut().for_each(|member| place_distances(member, distances)),
        Wiring::Each(element) => place_distances(element, distances),
        Wiring::None | Wiring::Variable { .. } => {}
    }
}
