//! Rules for the arguments of particular intrinsics.

use syntax::{Code, TokenRange};

use crate::builtins::Overload;
use crate::check::Checker;
use crate::codes;
use crate::hir::{ExprId, ExprKind, Operation, StageUse};
use crate::qualifiers::Storage;
use crate::types::{Ty, TyKind};

pub(super) fn check(c: &mut Checker<'_>, overload: &'static Overload, arguments: &[ExprId], call: TokenRange) {
    let (name, instruction) = (overload.name, overload.instruction);
    let is_derivative = ["OpDPd", "OpFwidth", "OpImageQueryLod"].iter().any(|start| instruction.starts_with(start))
        || instruction.ends_with("ImplicitLod");
    if is_derivative || !overload.availability.stages.is_empty() {
        c.body.stage_uses.push((StageUse { name, stages: &overload.availability.stages, is_derivative }, call));
    }
    if c.is_builtin {
        return;
    }
    let is_of_wave = instruction.starts_with("OpGroupNonUniform") || instruction.starts_with("Subgroup");
    let fault = match overload.recipe {
        "inexpressible" => Some((codes::NOT_EXPRESSIBLE, format!("Vulkan has nothing like `{name}`"))),
        _ if is_of_wave && c.features.settings.spirv_minor_version() < 3 => {
            Some((codes::WRONG_TARGET, format!("`{name}` needs SPIR-V 1.3, as with the target `vulkan1.1`")))
        }
        "interlocked" if overload.receiver.is_none() => destination_fault(c, overload, arguments[0]),
        "interpolate" => Some((codes::NOT_SUPPORTED, format!("`{name}` is not supported yet"))),
        "mesh-tasks" => task_payload_fault(c, arguments[3]),
        _ => None,
    };
    let is_data = |ty: Ty| {
        !ty.is_incomplete()
            && !ty.contains(&|part| part.is_object() || part.is_unsized_array() || *part.kind() == TyKind::String)
    };
    let moved = overload
        .parameters
        .iter()
        .filter(|p| p.name == "value" || p.name == "payload")
        .map(|p| p.ty)
        .chain(Some(overload.result).filter(|_| name != "select"));
    let odd = moved
        .into_iter()
        .find(|&ty| !is_data(ty))
        .map(|ty| (codes::INVALID_TYPE, format!("`{name}` needs plain data, not {}", c.show(ty))));
    if let Some((code, message)) = fault.or(odd) {
        c.report(code, call, message);
    }
}

type Fault = Option<(&'static Code, String)>;

fn destination_fault(c: &Checker<'_>, overload: &Overload, destination: ExprId) -> Fault {
    let place = c.place(destination)?;
    let mut whole = destination;
    while let ExprKind::Operation(Operation::Swizzle(_) | Operation::Index, operands) = &c.body[whole].kind {
        whole = operands[0];
    }
    let is_parameter = place.local.zip(c.signature()).is_some_and(|(local, function)| {
        local.0 as usize <= function.parameters.len() && {
            function
                .parameters
                .get(local.0 as usize)
                .map_or(function.receiver.is_some(), |parameter| parameter.passing.copies_back())
        }
    });
    let is_float = c.ty(destination).scalar().is_some_and(|scalar| scalar.is_float());
    let (code, message) = match c.body[whole].kind {
        ExprKind::Bits(..) => (codes::INVALID_ARGUMENT, "an atomic operation cannot work on a bit-field"),
        ExprKind::Texel(_) if c.ty(whole).leaf_count() > 1 => {
            (codes::INVALID_ARGUMENT, "an atomic operation needs a texture of scalars")
        }
        _ if is_parameter => (codes::NOT_SUPPORTED, "an atomic operation on a parameter is not supported yet"),
        _ if !matches!(place.storage, Storage::Buffer | Storage::Workgroup) => {
            (codes::INVALID_ARGUMENT, "an atomic operation needs a resource or a `groupshared` variable")
        }
        _ if is_float && overload.instruction == "OpAtomicCompareExchange" => {
            (codes::NOT_EXPRESSIBLE, "Vulkan compares only integers atomically")
        }
        _ => return None,
    };
    Some((code, message.to_owned()))
}

fn task_payload_fault(c: &mut Checker<'_>, payload: ExprId) -> Fault {
    match &c.body[payload].kind {
        ExprKind::Global(global) if global.qualifiers.storage == Storage::Workgroup => {
            c.body.task_payload = Some(global.key);
            None
        }
        _ => Some((codes::NOT_EXPRESSIBLE, "for Vulkan, the payload must be a whole `groupshared` variable".into())),
    }
}
