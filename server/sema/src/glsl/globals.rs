//! Variables at file scope.

use syntax::tree::Name;
use workspace::{Stage, TargetEnv};

use super::qualifiers::quote;
use super::{atomic_counters, redeclarations, restrictions, sampler_structs};
use crate::builtins::{Gate, NEVER};
use crate::check::Checker;
use crate::codes;
use crate::constant::{Spec, Value};
use crate::definitions::Global;
use crate::qualifiers::{Flags, Qualifiers, Slot, Storage};
use crate::types::{Dimension, ImageClass, Scalar, Ty, TyKind};

type Fault = (&'static syntax::Code, String);

pub(super) fn declare(checker: &mut Checker<'_>, mut global: Global, name: Name, has_initialiser: bool) {
    if redeclarations::redeclare(checker, &global, name) {
        return;
    }
    let is_new = checker.check_new_variable(name);
    inherit_defaults(checker, &mut global.qualifiers);
    if !global.ty.is_error() {
        let fault = initialiser_fault(&global, has_initialiser)
            .or_else(|| flags_fault(checker, global.ty, &global.qualifiers))
            .or_else(|| type_fault(checker, &global));
        if let Some((code, message)) = fault {
            checker.report(code, name.range(), message);
            global.qualifiers.flags |= Flags::FAULTY;
        } else if global.qualifiers.storage.is_varying() {
            let is_arrayed = checker.modes().arrayed_length(checker.stage(), &global.qualifiers).is_some();
            let ty = global.ty.part(0).filter(|_| is_arrayed).unwrap_or(global.ty);
            restrictions::varying(checker, ty, &global.qualifiers, name.range());
        } else if let Some(message) = atomic_counters::layout_fault(&global) {
            checker.report(codes::INVALID_LAYOUT, name.range(), message.into());
            global.qualifiers.flags |= Flags::FAULTY;
        }
    }
    if has_initialiser && global.qualifiers.storage == Storage::Uniform {
        checker.require_gate(Gate::since(120, NEVER), "a uniform with a first value", name.range());
    }
    if global.qualifiers.storage == Storage::Workgroup && global.value.is_some() {
        global.value = Some(Value::Zero);
    }
    if let Some(id) = global.qualifiers.get(Slot::ConstantId) {
        global.value = Some(specialise(checker, &global, id, name));
    }
    check_image(checker, &global, name);
    if !is_new && checker.in_this_scope(name.text).is_some() {
        return;
    }
    if global.qualifiers.storage == Storage::Uniform
        && sampler_structs::is_one(global.ty)
        && !global.qualifiers.has(Flags::FAULTY)
    {
        sampler_structs::declare(checker, global, name);
    } else {
        checker.add_global(global, Some(name));
    }
}

/// Takes what `layout(...) buffer;` and its kin have set so far.
pub(super) fn inherit_defaults(checker: &Checker<'_>, qualifiers: &mut Qualifiers) {
    for defaults in checker.environment.defaults(qualifiers.storage).rev() {
        qualifiers.packing = qualifiers.packing.or(defaults.packing);
        qualifiers.inherit(defaults, &[Slot::XfbBuffer, Slot::Stream]);
        if !qualifiers.has(Flags::MAJORNESS) {
            qualifiers.flags |= defaults.flags & Flags::MAJORNESS;
        }
    }
}

fn specialise(checker: &mut Checker<'_>, global: &Global, id: u32, name: Name) -> Value {
    match &global.value {
        Some(Value::Known(default))
            if global.qualifiers.has(Flags::CONST) && global.ty.numeric().is_some_and(|ty| ty.is_scalar()) =>
        {
            return Value::Specialised(Spec::declared(global.name, id, default.clone()));
        }
        Some(Value::Error) => {}
        _ => {
            checker.report(
                codes::INVALID_QUALIFIER,
                name.range(),
                "`constant_id` needs a `const` scalar with a literal default".into(),
            );
        }
    }
    Value::Error
}

fn initialiser_fault(global: &Global, has_initialiser: bool) -> Option<Fault> {
    let storage = global.qualifiers.storage;
    match storage {
        Storage::Private => None,
        _ if global.qualifiers.has(Flags::CONST) => Some((
            codes::INVALID_QUALIFIER,
            format!("a variable cannot be both `const` and {}", quote(storage, Flags::empty())),
        )),
        _ if !has_initialiser => None,
        Storage::Workgroup if global.value.as_ref().is_some_and(Value::is_zero) => None,
        Storage::Uniform if global.ty.contains(&Ty::is_opaque) => {
            Some((codes::INVALID_DECLARATION, "a sampler or image cannot have an initialiser".into()))
        }
        Storage::Uniform if global.value.is_none() => {
            Some((codes::NOT_CONSTANT, "a uniform's first value must be a constant expression".into()))
        }
        Storage::Uniform => Some((codes::NOT_EXPRESSIBLE, "Vulkan cannot give a uniform a first value".into())),
        _ => Some((
            codes::INVALID_DECLARATION,
            format!("a variable that is {} cannot have an initialiser", quote(storage, Flags::empty())),
        )),
    }
}

/// Checks keywords against the storage. It serves variables, blocks and their members.
pub(super) fn flags_fault(checker: &Checker<'_>, ty: Ty, qualifiers: &Qualifiers) -> Option<Fault> {
    let interpolation = Flags::INTERPOLATION | Flags::CENTROID | Flags::SAMPLE;
    let per_stage = Flags::PATCH | Flags::PER_PRIMITIVE | Flags::PER_VERTEX;
    let is_image = ty.innermost().image().is_some_and(|image| image.class == ImageClass::Storage);
    let forbidden = match (qualifiers.storage, checker.stage()) {
        (Storage::Input, Some(Stage::Vertex)) => interpolation | Flags::INVARIANT | Flags::MEMORY,
        (Storage::Output, Some(Stage::Fragment)) => interpolation | per_stage | Flags::MEMORY,
        (Storage::Input, Some(Stage::TessControl)) | (Storage::Output, Some(Stage::TessEval)) => {
            per_stage | Flags::MEMORY
        }
        (Storage::Input | Storage::Output, _) => Flags::MEMORY,
        (Storage::Buffer | Storage::ShaderRecord | Storage::Workgroup, _) => {
            interpolation | per_stage | Flags::INVARIANT
        }
        _ if is_image || ty.innermost().is_reference() || ty.is_block() => interpolation | per_stage | Flags::INVARIANT,
        _ => interpolation | per_stage | Flags::INVARIANT | Flags::MEMORY,
    };
    let wrong = qualifiers.flags & forbidden;
    (!wrong.is_empty()).then(|| {
        (codes::INVALID_QUALIFIER, format!("{} does not apply to this declaration", quote(Storage::Private, wrong)))
    })
}

fn type_fault(checker: &Checker<'_>, global: &Global) -> Option<Fault> {
    let (ty, storage) = (global.ty, global.qualifiers.storage);
    let message = match storage {
        Storage::Buffer => "`buffer` is for blocks, as in `buffer Data { ... };`".to_owned(),
        _ if *ty.innermost().kind() == TyKind::RayQuery && storage != Storage::Private => {
            "a ray query takes no storage qualifier".into()
        }
        Storage::Uniform
            if sampler_structs::is_one(ty)
                && checker.features.settings.target_env.is_some_and(TargetEnv::is_vulkan) =>
        {
            return Some((
                codes::NOT_SUPPORTED,
                "for Vulkan, a uniform struct that holds samplers or images is not supported yet".into(),
            ));
        }
        Storage::Uniform if sampler_structs::is_one(ty) && !sampler_structs::can_split(global) => {
            let message = "a uniform struct with a binding, with images or with arrays of arrays of samplers is not supported yet";
            return Some((codes::NOT_SUPPORTED, message.into()));
        }
        Storage::Uniform => return None,
        _ if ty.contains(&|part| part.is_opaque() && *part.kind() != TyKind::RayQuery) => {
            format!("{} must be `uniform`", checker.show(ty))
        }
        Storage::Input | Storage::Output => return varying_fault(checker, ty, &global.qualifiers),
        _ => return None,
    };
    Some((codes::INVALID_TYPE, message))
}

/// Checks an input or output, whether a variable or a block.
pub(super) fn varying_fault(checker: &Checker<'_>, ty: Ty, qualifiers: &Qualifiers) -> Option<Fault> {
    let (is_input, stage) = (qualifiers.storage == Storage::Input, checker.stage());
    let direction = if is_input { "input" } else { "output" };
    if let Some(stage) =
        stage.filter(|&stage| stage.is_ray_tracing() || (stage.has_workgroups() && (is_input || stage != Stage::Mesh)))
    {
        return Some((codes::WRONG_STAGE, format!("the {stage} stage has no {direction} variables")));
    }
    let is_outer_end = stage == Some(if is_input { Stage::Vertex } else { Stage::Fragment });
    let is_unfit = |part: Ty| match part.kind() {
        TyKind::Numeric(numeric) => {
            numeric.scalar == Scalar::Bool
                || (is_outer_end && !is_input && (numeric.is_matrix() || numeric.scalar.bits() == 64))
        }
        TyKind::Struct(_) => is_outer_end,
        _ => false,
    };
    if ty.contains(&is_unfit) {
        let stage = stage.map_or(String::new(), |stage| format!(" of the {stage} stage"));
        return Some((codes::INVALID_TYPE, format!("an {direction}{stage} cannot be or hold {}", checker.show(ty))));
    }
    let members = ty.block().map(|block| &block.members);
    let needs_flat = |ty: Ty, qualifiers: &Qualifiers| {
        !qualifiers.has(Flags::FLAT | Flags::PER_VERTEX)
            && ty.contains_scalar(|scalar| scalar.is_integer() || scalar == Scalar::F64)
    };
    let lacks_flat =
        members.is_none_or(|members| members.iter().any(|member| needs_flat(member.ty, &member.qualifiers)));
    if is_input && stage == Some(Stage::Fragment) && needs_flat(ty, qualifiers) && lacks_flat {
        return Some((
            codes::INVALID_QUALIFIER,
            "integers and doubles cannot be interpolated, so this input must be `flat`".into(),
        ));
    }
    if checker.modes().arrayed_length(stage, qualifiers).is_some() && ty.as_array().is_none() {
        return Some((
            codes::INVALID_TYPE,
            format!("this {direction} must be an array, with an element for each vertex or primitive"),
        ));
    }
    component_fault(ty, qualifiers)
}

pub(super) fn component_fault(ty: Ty, qualifiers: &Qualifiers) -> Option<Fault> {
    let has_location = qualifiers.get(Slot::Location).is_some() || qualifiers.has(Flags::FAULTY);
    let message =
        match (qualifiers.get(Slot::Component), ty.innermost().numeric().filter(|numeric| !numeric.is_matrix())) {
            (None, _) if has_location || qualifiers.get(Slot::Index).is_none() => return None,
            _ if !has_location => "`component` and `index` need a `location`",
            (Some(first), Some(vector)) => {
                let each = vector.scalar.bits().div_ceil(32);
                if first % each == 0 && first + each * u32::from(vector.rows) <= 4 {
                    return None;
                }
                "this does not fit in its location from that `component` on"
            }
            _ => "`component` is for scalars, vectors and arrays of them",
        };
    Some((codes::INVALID_LAYOUT, message.into()))
}

fn check_image(checker: &mut Checker<'_>, global: &Global, name: Name) {
    let (qualifiers, at) = (&global.qualifiers, name.range());
    let Some(image) = global.ty.innermost().image().filter(|_| !qualifiers.has(Flags::FAULTY)) else { return };
    if image.dimension == Dimension::Rect {
        checker.report(
            codes::NOT_SUPPORTED,
            at,
            "rectangle textures, which Vulkan lacks, are not supported yet".into(),
        );
    }
    let is_subpass = image.dimension == Dimension::Subpass;
    if is_subpass && !checker.require_stage(&[Stage::Fragment], "subpassInput", at) {
        return;
    }
    let is_storage = image.class == ImageClass::Storage && !is_subpass;
    let message = match qualifiers.format.map(|format| format.name) {
        _ if is_subpass != qualifiers.get(Slot::InputAttachment).is_some() => {
            "subpass inputs, and nothing else, need an `input_attachment_index`".into()
        }
        Some(format) if !is_storage || image.scalar != format_scalar(format) => {
            format!("the format `{format}` does not suit {}", checker.show(global.ty))
        }
        Some(format)
            if checker.features.settings.version.is_es()
                && !format.starts_with("r32")
                && !format.starts_with("r64")
                && !qualifiers.has(Flags::READ_ONLY | Flags::WRITE_ONLY) =>
        {
            format!("in GLSL ES, an image whose format is `{format}` must be `readonly` or `writeonly`")
        }
        None if is_storage && !qualifiers.has(Flags::WRITE_ONLY) => {
            return checker.require_extension(
                "GL_EXT_shader_image_load_formatted",
                "an image that has no format and is not `writeonly`",
                at,
            );
        }
        _ => return,
    };
    checker.report(codes::INVALID_LAYOUT, at, message);
}

fn format_scalar(format: &str) -> Scalar {
    match format {
        "r64ui" => Scalar::U64,
        "r64i" => Scalar::I64,
        _ if format.ends_with("ui") => Scalar::U32,
        _ if format.ends_with('i') => Scalar::I32,
        _ => Scalar::F32,
    }
}
