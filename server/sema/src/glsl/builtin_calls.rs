//! Rules for the arguments of particular built-in functions.

use syntax::TokenRange;
use workspace::{Stage, TargetEnv};

use crate::builtins::Overload;
use crate::check::Checker;
use crate::codes;
use crate::constant::Value;
use crate::hir::{ExprId, ExprKind, Operation, PayloadUse};
use crate::modes::{Aspect, Mode};
use crate::qualifiers::Storage;
use crate::types::Scalar;

/// `gl_SemanticsMakeAvailable`, `gl_SemanticsMakeVisible`, `gl_SemanticsVolatile` and `gl_StorageSemanticsOutput`.
const VULKAN_MODEL_SEMANTICS: u32 = 0xF000;
const QUEUE_FAMILY_SCOPE: u32 = 5;

pub(super) fn check(checker: &mut Checker<'_>, overload: &Overload, arguments: &[ExprId], call: TokenRange) {
    let version = checker.features.settings.spirv_minor_version();
    if version < 3 && overload.instruction.starts_with("OpGroupNonUniform") {
        let message = format!("`{}` needs SPIR-V 1.3, as with the target `vulkan1.1`", overload.name);
        checker.report(codes::WRONG_TARGET, call, message);
    }
    extended_types(checker, overload, call);
    placement(checker, overload, call);
    if !super::memory_semantics::check(checker, overload, arguments, call) {
        return;
    }
    for (parameter, &argument) in overload.parameters.iter().zip(arguments) {
        let at = checker.body[argument].range;
        let number = checker.known(argument).and_then(|known| known.as_integer()).map(|number| number as u32);
        let (code, message) = match (parameter.name.as_str(), number) {
            ("comp", Some(4..)) => (codes::INVALID_ARGUMENT, "the component must be 0, 1, 2 or 3"),
            ("id", None)
                if (version < 5 || checker.features.settings.target_env == Some(TargetEnv::OpenGl))
                    && overload.name.ends_with("Broadcast")
                    && !checker.is_constant_expression(argument) =>
            {
                (codes::NOT_CONSTANT, "in OpenGL, and before SPIR-V 1.5, the invocation must be a constant")
            }
            ("clusterSize", Some(size)) if !size.is_power_of_two() => {
                (codes::INVALID_ARGUMENT, "a cluster's size must be a power of two")
            }
            ("scope" | "memoryScope", Some(QUEUE_FAMILY_SCOPE)) => {
                (codes::NOT_SUPPORTED, super::directives::NO_VULKAN_MEMORY_MODEL)
            }
            (name, Some(bits))
                if name.to_ascii_lowercase().contains("semantics") && bits & VULKAN_MODEL_SEMANTICS != 0 =>
            {
                (codes::NOT_SUPPORTED, super::directives::NO_VULKAN_MEMORY_MODEL)
            }
            (name @ ("payload" | "callable"), _) => {
                payload_location(checker, name, number, argument);
                continue;
            }
            ("offset", _) if overload.recipe == "image" => {
                texel_offset(checker, overload, argument);
                continue;
            }
            ("image", _) if overload.recipe == "atomic" => {
                atomic_image(checker, argument, call);
                continue;
            }
            _ => continue,
        };
        checker.report(code, at, message.into());
    }
}

/// The variable may be declared after its use, so the program as a whole checks that it exists.
fn payload_location(checker: &mut Checker<'_>, name: &str, location: Option<u32>, argument: ExprId) {
    let at = checker.body[argument].range;
    match location {
        Some(location) => {
            let storage = if name == "payload" { Storage::RayPayload } else { Storage::CallableData };
            let at = checker.anchor(at);
            checker.body.payload_uses.push(PayloadUse { storage, location, at });
        }
        None if checker.body[argument].kind == ExprKind::Value(Value::Error) => {}
        None => {
            checker.report(codes::NOT_CONSTANT, at, "a location cannot be a specialisation constant".into());
        }
    }
}

fn texel_offset(checker: &mut Checker<'_>, overload: &Overload, argument: ExprId) {
    if overload.name.contains("Gather") && !checker.is_constant_expression(argument) {
        checker.require_gate(super::versions::GPU_SHADER_5, "an offset that is not constant", checker.range(argument));
    }
}

fn atomic_image(checker: &mut Checker<'_>, mut argument: ExprId, call: TokenRange) {
    while let ExprKind::Operation(Operation::Index, operands) = &checker.body[argument].kind {
        argument = operands[0];
    }
    let ExprKind::Global(global) = &checker.body[argument].kind else { return };
    if !matches!(global.qualifiers.format.map(|format| format.name), Some("r32i" | "r32ui" | "r32f" | "r64i" | "r64ui"))
    {
        let message = "an atomic operation needs an image whose format is `r32i`, `r32ui`, `r32f`, `r64i` or `r64ui`";
        checker.report(codes::INVALID_ARGUMENT, call, message.into());
    }
}

fn extended_types(checker: &mut Checker<'_>, overload: &Overload, call: TokenRange) {
    let first = overload.parameters.first().map(|value| value.ty).filter(|_| overload.name.starts_with("subgroup"));
    let extension = match first.and_then(|ty| ty.scalar()) {
        Some(Scalar::I8 | Scalar::U8) => "GL_EXT_shader_subgroup_extended_types_int8",
        Some(Scalar::I16 | Scalar::U16) => "GL_EXT_shader_subgroup_extended_types_int16",
        Some(Scalar::I64 | Scalar::U64) => "GL_EXT_shader_subgroup_extended_types_int64",
        Some(Scalar::F16) => "GL_EXT_shader_subgroup_extended_types_float16",
        _ => return,
    };
    checker.require_extension(extension, "a subgroup operation on this type", call);
}

fn placement(checker: &mut Checker<'_>, overload: &Overload, call: TokenRange) {
    let is_interlock = overload.name.ends_with("InterlockARB");
    let is_patch_barrier = overload.name == "barrier" && checker.stage() == Some(Stage::TessControl);
    if (is_interlock || is_patch_barrier) && !checker.is_straight_in_main() {
        let message =
            format!("`{}` must be called in `main`, outside any branch or loop and before any `return`", overload.name);
        checker.report(codes::INVALID_CONTROL_FLOW, call, message);
    }
    if is_interlock {
        let at = checker.anchor(call);
        checker.body.default_modes.push(Mode {
            aspect: Aspect::Interlock,
            spirv: "PixelInterlockOrderedEXT",
            value: None,
            at,
        });
    }
}
