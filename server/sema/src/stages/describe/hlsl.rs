//! HLSL's entry points, whose inputs and outputs are parameters and results.

use std::collections::BTreeMap;

use syntax::{Anchor, TokenRange};
use workspace::{Db, File, Stage, TargetEnv};

use super::c_family::{Describer, interpolation};
use crate::definitions::Signature;
use crate::entry_points::{Connections, EntryPoint, Wiring, Wrapper, entry_points, mesh_output_key};
use crate::features;
use crate::interface::interface;
use crate::qualifiers::{Flags, Qualifiers, Role, Slot, Storage};
use crate::stages::api::Api;
use crate::stages::shader::{Declaration, Rate, Resource, Shader, Varying};
use crate::types::Ty;

pub(super) fn shaders(db: &dyn Db, root: File) -> Vec<Shader> {
    let draws = |entry: &&EntryPoint| entry.stage != Stage::Compute && !entry.stage.is_ray_tracing();
    let drawing = entry_points(db, root).found.iter().filter(draws);
    let entries = Vec::from_iter(drawing.filter_map(|entry| Some((entry, entry.wrapper.as_ref()?))));
    if entries.is_empty() {
        return Vec::new();
    }
    let roots = Vec::from_iter(entries.iter().map(|(entry, wrapper)| wrapper.roots(&entry.function)));
    let described = entries.into_iter().zip(Describer::of_each(db, root, &roots));
    described.map(|((entry, wrapper), describer)| shader(db, root, entry, wrapper, describer)).collect()
}

fn shader(db: &dyn Db, root: File, entry: &EntryPoint, wrapper: &Wrapper, describer: Describer<'_>) -> Shader {
    let patch = wrapper.patch.iter().map(|(function, connections, _)| (function, connections));
    let functions: Vec<_> = std::iter::once((&entry.function, &wrapper.main)).chain(patch).collect();
    let mut walk = Walk { describer: &describer, wrapper, stage: entry.stage, found: BTreeMap::new() };
    functions.iter().for_each(|(function, connections)| walk.function(function, connections));
    let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
    for (index, varying) in walk.found {
        match wrapper.variables[index].qualifiers.storage {
            Storage::Input => inputs.push(varying),
            Storage::Output => outputs.push(varying),
            _ => {}
        }
    }
    // Direct3D 9's name for the position.
    if !outputs.iter().any(|output| output.semantic.is_some_and(|semantic| semantic.is("SV_Position"))) {
        outputs
            .iter_mut()
            .for_each(|output| output.is_for_pipeline |= output.semantic.is_some_and(|it| it.is("POSITION")));
    }
    let has_vulkan_attribute = inputs.iter().chain(&outputs).any(|it| it.location.is_some() && !it.is_location_implied)
        || interface(db, root).variables.iter().map(|variable| &variable.declared.qualifiers).any(is_for_vulkan);
    let (target, mut resources) = (features(db, root).settings.target_env, describer.resources());
    let api = match target {
        Some(TargetEnv::Direct3d) => Api::Direct3d,
        None if !has_vulkan_attribute => Api::LikelyDirect3d,
        _ => Api::Vulkan,
    };
    if !features(db, root).shifts.is_empty() {
        resources.iter_mut().for_each(|resource: &mut Resource| resource.may_be_shifted = false);
    }
    let (name, at) = (entry.function.name, entry.function.at.into());
    Shader { name, stage: entry.stage, api, at, inputs, outputs, resources }
}

fn is_for_vulkan(stated: &Qualifiers) -> bool {
    stated.storage == Storage::PushConstant || stated.get(Slot::Binding).or(stated.get(Slot::ConstantId)).is_some()
}

/// Follows each parameter's members to the variables that they are wired to.
struct Walk<'a> {
    describer: &'a Describer<'a>,
    wrapper: &'a Wrapper,
    stage: Stage,
    /// By the index of the variable, which is the order of declaration.
    found: BTreeMap<usize, Varying>,
}

/// What a struct passes on to its members.
#[derive(Clone, Copy, Default)]
struct Inherited {
    flags: Flags,
    has_location: bool,
}

impl Inherited {
    fn with(self, own: &Qualifiers) -> Inherited {
        Inherited {
            flags: self.flags | own.flags,
            has_location: self.has_location || own.get(Slot::Location).is_some(),
        }
    }
}

impl Walk<'_> {
    fn function(&mut self, function: &Signature, connections: &Connections) {
        let result = self.describer.declaration(function.name, function.result, function.at.into(), true);
        self.part(result, &connections.result, Inherited::default().with(&function.qualifiers));
        for (parameter, (input, output)) in function.parameters.iter().zip(&connections.parameters) {
            let at = parameter.token.map_or(function.at, |it| Anchor { tokens: TokenRange::single(it), ..function.at });
            let inherited = parameter.qualifiers.iter().fold(Inherited::default(), |outer, own| outer.with(own));
            let ty = parameter.ty.object().map_or(parameter.ty, |object| object.element);
            let mesh_output = parameter.role().filter(|role| role.is_mesh_output()).map(|role| {
                Wiring::Each(Box::new(self.mesh_wiring(role, ty, ty.part(0).unwrap_or(ty), &mut Vec::new())))
            });
            for wiring in [input, output].into_iter().chain(&mesh_output) {
                let (ty, wiring) = match wiring {
                    Wiring::Each(each) if parameter.ty.is_object() => (ty, &**each),
                    Wiring::Each(each) => (ty.part(0).unwrap_or(ty), &**each),
                    whole => (ty, whole),
                };
                self.part(self.describer.declaration(parameter.name, ty, at.into(), true), wiring, inherited);
            }
        }
    }

    /// A mesh shader writes its outputs in place, so the wrapper has no wiring for them.
    fn mesh_wiring(&self, role: Role, array: Ty, part: Ty, path: &mut Vec<u32>) -> Wiring {
        let Some(structure) = part.as_struct() else {
            let key = mesh_output_key(role, array, path);
            let index = self.wrapper.variables.iter().position(|variable| variable.declared.key == key);
            return index.map_or(Wiring::None, |index| Wiring::Variable { index, offset: 0 });
        };
        let members = structure.members.iter().zip(0..).map(|(member, index)| {
            path.push(index);
            let wiring = self.mesh_wiring(role, array, member.ty, path);
            path.pop();
            wiring
        });
        Wiring::Members(members.collect())
    }

    fn part(&mut self, declared: Declaration, wiring: &Wiring, inherited: Inherited) {
        match (wiring, declared.ty.as_struct()) {
            (Wiring::Members(wirings), Some(structure)) => {
                let members = self.describer.members(declared.ty, declared.at.anchor).zip(&structure.members);
                for ((declared, member), wiring) in members.zip(wirings) {
                    self.part(declared, wiring, inherited.with(&member.qualifiers));
                }
            }
            (&Wiring::Variable { index, .. }, _) => self.leaf(declared, index, inherited),
            _ => {}
        }
    }

    fn leaf(&mut self, declared: Declaration, index: usize, inherited: Inherited) {
        let Some(variable) = self.wrapper.variables.get(index) else { return };
        let qualifiers = &variable.qualifiers;
        let is_system_value =
            qualifiers.semantic.is_some_and(|it| it.name.as_str().to_ascii_uppercase().starts_with("SV_"));
        let varying = Varying {
            location: qualifiers.get(Slot::Location),
            is_location_implied: !inherited.has_location,
            semantic: qualifiers.semantic,
            // A pixel shader does not say which of its inputs belong to the primitive.
            rate: (self.stage != Stage::Fragment && self.stage != Stage::Mesh)
                .then_some(if qualifiers.has(Flags::PATCH) { Rate::Patch } else { Rate::Vertex }),
            is_for_pipeline: is_system_value || variable.declared.builtin.is_some(),
            ..Varying::new(declared, interpolation(inherited.flags | qualifiers.flags, ["linear", "nointerpolation"]))
        };
        let is_used = varying.declared.is_used;
        self.found.entry(index).or_insert(varying).declared.is_used |= is_used;
    }
}
