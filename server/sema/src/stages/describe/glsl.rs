//! A GLSL shader, whose inputs and outputs are globals.

use workspace::{Db, File, Settings, TargetEnv};

use super::c_family::{Describer, interpolation};
use crate::entry_points::entry_points;
use crate::features;
use crate::glsl::program::is_vulkan_only;
use crate::interface::{Interface, Variable, interface};
use crate::layout::locations;
use crate::qualifiers::{Flags, Qualifiers, Slot, Storage};
use crate::stages::api::Api;
use crate::stages::shader::{Declaration, Kind, Rate, Shader, Varying};

pub(super) fn shader(db: &dyn Db, root: File) -> Option<Shader> {
    let (main, interface) = (entry_points(db, root).found.first()?, interface(db, root));
    let describer = Describer::of_each(db, root, &[vec![main.function.key]]).next()?;
    let side = |storage| {
        let own =
            interface.variables.iter().filter(|it| it.qualifiers.storage == storage && it.declared.builtin.is_none());
        own.flat_map(|variable| varyings(&describer, interface, variable)).collect::<Vec<_>>()
    };
    let (inputs, outputs, resources) = (side(Storage::Input), side(Storage::Output), describer.resources());
    let needs_opengl = inputs.iter().chain(&outputs).any(|varying| varying.location.is_none())
        || resources.iter().any(|resource| resource.binding.is_none() && resource.kind != Kind::PushConstants);
    let api = api(&features(db, root).settings, interface, needs_opengl);
    let (name, at) = (main.function.name, main.function.at.into());
    Some(Shader { name, stage: main.stage, api, at, inputs, outputs, resources })
}

fn api(settings: &Settings, interface: &Interface, needs_opengl: bool) -> Api {
    let version = settings.version;
    match settings.target_env {
        Some(TargetEnv::OpenGl) => Api::OpenGl(version),
        Some(target) if target.is_vulkan() => Api::Vulkan,
        _ if interface.variables.iter().any(is_vulkan_only) => Api::Vulkan,
        _ if needs_opengl || version.is_legacy() => Api::OpenGl(version),
        _ => Api::OpenGlOrVulkan,
    }
}

fn varyings(describer: &Describer<'_>, interface: &Interface, variable: &Variable) -> Vec<Varying> {
    let (Some(at), stated) = (variable.declared.at, &variable.declared.qualifiers) else { return Vec::new() };
    // As declared, since a size that follows from the indices used says nothing of the other stage.
    let ty = interface.per_vertex_type(&Variable { ty: variable.declared.ty, ..variable.clone() });
    let whole = describer.global(variable, ty, at);
    let Some(block) = ty.as_struct().filter(|structure| structure.is_block) else {
        return vec![varying(whole, stated, stated)];
    };
    let mut next = stated.get(Slot::Location);
    let members = block.members.iter().zip(describer.members(ty, at)).map(|(member, declared)| {
        let location = member.qualifiers.get(Slot::Location).or(next);
        next = location.map(|first| first.saturating_add(locations(member.ty)));
        Varying { block: Some(block.name), location, ..varying(declared, &member.qualifiers, stated) }
    });
    members.collect()
}

fn varying(declared: Declaration, own: &Qualifiers, outer: &Qualifiers) -> Varying {
    let flags = own.flags | (outer.flags & Flags::PER_VERTEX);
    let rate = match () {
        _ if flags.contains(Flags::PATCH) => Rate::Patch,
        _ if flags.contains(Flags::PER_PRIMITIVE) => Rate::Primitive,
        _ => Rate::Vertex,
    };
    Varying {
        location: own.get(Slot::Location),
        component: own.get(Slot::Component).unwrap_or(0),
        rate: Some(rate),
        is_for_pipeline: own.get(Slot::XfbOffset).is_some(),
        ..Varying::new(declared, interpolation(flags, ["smooth", "flat"]))
    }
}
