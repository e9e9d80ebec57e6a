//! Gives each resource its descriptor set and binding, and gathers `$Globals`.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use syntax::{Anchor, Problem, Symbol};
use workspace::TargetEnv;

use super::buffers::overlaps;
use crate::definitions::Global;
use crate::interface::{Interface, Variable};
use crate::layout::Layout;
use crate::objects::{Access, Object, ObjectKind};
use crate::qualifiers::{Packing, Qualifiers, Slot, Storage};
use crate::types::{Length, Ty};
use crate::{Features, codes};

pub(super) fn complete(interface: &mut Interface, features: &Features) {
    let constants = Object::new(ObjectKind::Constants, Access::Read, Ty::void()).qualifiers(&features.settings);
    interface.gather_loose_uniforms("$Globals", constants.packing.unwrap_or(Packing::Relaxed140));
    let mut variables = Vec::new();
    for (mut variable, handle) in std::mem::take(&mut interface.variables).into_iter().zip(1..) {
        let declared = variable.declared.clone();
        let Some(object) = declared.ty.innermost().object().filter(|_| variable.is_resource()) else {
            variables.push(variable);
            continue;
        };
        (variable.ty, variable.handle) = (descriptors(declared.ty, object.contents()), handle);
        variables.push(variable);
        // Any other structured buffer gets a counter only if its code uses one.
        if object.has_counter()
            && (object.kind != ObjectKind::Structured || declared.qualifiers.get(Slot::CounterBinding).is_some())
        {
            variables.push(Variable { handle, ..counter(&declared, features) });
        }
    }
    interface.variables = variables;
    interface.reindex();
    assign(interface, features);
}

/// Vulkan's arrays of descriptors have one dimension.
fn descriptors(declared: Ty, contents: Ty) -> Ty {
    match declared.as_array() {
        None => contents,
        Some((element, length)) if element.as_array().is_none() || length == Length::Unsized => {
            Ty::array(contents, length)
        }
        Some(_) => Ty::array(contents, Length::Fixed(declared.leaf_count() as u32)),
    }
}

fn counter(buffer: &Global, features: &Features) -> Variable {
    let stated = &buffer.qualifiers;
    let mut qualifiers = Object::counter_qualifiers(&features.settings);
    let set = if stated.get(Slot::Binding).is_some() { stated.get(Slot::Set) } else { stated.get(Slot::Space) };
    qualifiers.set(Slot::Set, set.unwrap_or(0));
    stated.get(Slot::CounterBinding).into_iter().for_each(|binding| qualifiers.set(Slot::Binding, binding));
    let name = Symbol::new(&Object::counter_name(buffer.key.as_str()));
    Variable::new(&Arc::new(Global {
        at: buffer.at,
        ..Global::new(name, name, descriptors(buffer.ty, Object::counter()), qualifiers)
    }))
}

/// First what `vk::binding` states, then what registers imply, and then the lowest numbers that are free.
fn assign(interface: &mut Interface, features: &Features) {
    // Direct3D counts each kind of register apart, so there equal numbers are different bindings.
    let keeps_apart = features.settings.target_env == Some(TargetEnv::Direct3d);
    let mut resources: Vec<&mut Variable> =
        interface.variables.iter_mut().filter(|variable| variable.is_resource()).collect();
    let mut taken = FxHashSet::default();
    for qualifiers in resources.iter_mut().map(|variable| &mut variable.qualifiers) {
        let is_stated = qualifiers.get(Slot::Binding).is_some();
        let set = qualifiers.get(Slot::Set).or(qualifiers.get(Slot::Space).filter(|_| !is_stated)).unwrap_or(0);
        qualifiers.set(Slot::Set, set);
        taken.extend(qualifiers.get(Slot::Binding).map(|binding| (set, binding)));
    }
    let set_of = |qualifiers: &Qualifiers| qualifiers.get(Slot::Set).unwrap_or(0);
    for variable in resources.iter_mut().filter(|variable| variable.qualifiers.get(Slot::Binding).is_none()) {
        let (Some(number), set) = (variable.qualifiers.get(Slot::Register), set_of(&variable.qualifiers)) else {
            continue;
        };
        let is_combined = variable.qualifiers.has(crate::qualifiers::Flags::COMBINED);
        let register = match variable.declared.ty.innermost().object() {
            Some(object) if !is_combined => object.register(),
            None if variable.qualifiers.storage == Storage::Uniform => 'b',
            _ => 't',
        };
        let shift = features
            .shifts
            .iter()
            .rfind(|shift| shift.register == register && shift.space.is_none_or(|space| space == set));
        let binding = number.saturating_add(shift.map_or(0, |shift| shift.by));
        if taken.insert((set, binding)) || !keeps_apart || is_combined {
            variable.qualifiers.set(Slot::Binding, binding);
        }
    }
    for qualifiers in resources
        .iter_mut()
        .map(|variable| &mut variable.qualifiers)
        .filter(|qualifiers| qualifiers.get(Slot::Binding).is_none())
    {
        let set = set_of(qualifiers);
        qualifiers.set(Slot::Binding, (0..).find(|&free| taken.insert((set, free))).unwrap_or(0));
    }
}

pub(super) fn check(interface: &Interface) -> Vec<(Option<Anchor>, Problem)> {
    let mut problems = Vec::new();
    let mut report = |variable: &Variable, code, message: String| {
        problems.extend(variable.declared.at.map(|at| (Some(at), Problem::new(code, at.tokens, message))));
    };
    for extra in
        interface.variables.iter().filter(|variable| variable.qualifiers.storage == Storage::PushConstant).skip(1)
    {
        report(extra, codes::NOT_EXPRESSIBLE, "Vulkan allows only one block of push constants".into());
    }
    if let Some((block, packing)) =
        interface.loose_uniforms().and_then(|globals| globals.ty.as_struct().zip(globals.qualifiers.packing))
    {
        for (later, earlier) in overlaps(block, Layout::new(packing)) {
            let Some(variable) = interface.variables.iter().find(|variable| variable.loose_index == Some(later as u32))
            else {
                continue;
            };
            report(
                variable,
                codes::NOT_EXPRESSIBLE,
                format!("this register overlaps that of `{}`", block.members[earlier].name),
            );
        }
    }
    problems
}
