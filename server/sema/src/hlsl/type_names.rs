//! How HLSL spells its types.

use syntax::Symbol;

use super::shapes::Shape;
use crate::objects::{Access, Object, ObjectKind};
use crate::qualifiers::Qualifiers;
use crate::types::{Dimension, Guise, Length, Member, Scalar, Ty, TyKind};

/// Each name, its type, and its type with 16-bit types on. A type is spelled by its first name.
const SCALARS: &[(&str, Scalar, Scalar)] = {
    use Scalar::*;
    &[
        ("float", F32, F32),
        ("int", I32, I32),
        ("uint", U32, U32),
        ("bool", Bool, Bool),
        ("half", Half, F16),
        ("double", F64, F64),
        ("int16_t", I16, I16),
        ("uint16_t", U16, U16),
        ("int64_t", I64, I64),
        ("uint64_t", U64, U64),
        ("float16_t", F16, F16),
        ("min16float", RelaxedF32, F16),
        ("min16int", RelaxedI32, I16),
        ("min16uint", RelaxedU32, U16),
        ("min10float", RelaxedF32, F16),
        ("min12int", RelaxedI32, I16),
        ("dword", U32, U32),
        ("int32_t", I32, I32),
        ("uint32_t", U32, U32),
        ("float32_t", F32, F32),
        ("float64_t", F64, F64),
    ]
};

const fn texture(dimension: Dimension, is_arrayed: bool, is_multisampled: bool) -> ObjectKind {
    ObjectKind::Texture { dimension, is_arrayed, is_multisampled }
}

/// Without the `RW` or `RasterizerOrdered` that some take.
const OBJECTS: &[(&str, ObjectKind)] = {
    use Dimension::*;
    use ObjectKind::*;
    &[
        ("Texture1D", texture(One, false, false)),
        ("Texture1DArray", texture(One, true, false)),
        ("Texture2D", texture(Two, false, false)),
        ("Texture2DArray", texture(Two, true, false)),
        ("Texture2DMS", texture(Two, false, true)),
        ("Texture2DMSArray", texture(Two, true, true)),
        ("Texture3D", texture(Three, false, false)),
        ("TextureCube", texture(Cube, false, false)),
        ("TextureCubeArray", texture(Cube, true, false)),
        ("Buffer", texture(Buffer, false, false)),
        ("SubpassInput", texture(Subpass, false, false)),
        ("SubpassInputMS", texture(Subpass, false, true)),
        ("SamplerState", Sampler),
        ("sampler", Sampler),
        ("SamplerComparisonState", ComparisonSampler),
        ("sampler1D", TextureSampler(One)),
        ("sampler2D", TextureSampler(Two)),
        ("sampler3D", TextureSampler(Three)),
        ("samplerCUBE", TextureSampler(Cube)),
        ("ConstantBuffer", Constants),
        ("TextureBuffer", TextureBuffer),
        ("StructuredBuffer", Structured),
        ("AppendStructuredBuffer", Append),
        ("ConsumeStructuredBuffer", Consume),
        ("ByteAddressBuffer", Bytes),
        ("RaytracingAccelerationStructure", AccelerationStructure),
        ("RayQuery", RayQuery),
        ("InputPatch", InputPatch),
        ("OutputPatch", OutputPatch),
        ("PointStream", PointStream),
        ("LineStream", LineStream),
        ("TriangleStream", TriangleStream),
    ]
};

/// The objects of effects and of ray-tracing pipelines, which only a host reads.
const STATES: &str = "BlendState DepthStencilState RasterizerState RenderTargetView DepthStencilView VertexShader \
    PixelShader GeometryShader HullShader DomainShader ComputeShader vertexshader pixelshader texture Texture texture1D \
    texture2D texture3D textureCUBE StateObjectConfig GlobalRootSignature LocalRootSignature SubobjectToExportsAssociation \
    RaytracingShaderConfig RaytracingPipelineConfig RaytracingPipelineConfig1 TriangleHitGroup ProceduralPrimitiveHitGroup";

/// Other names of `uint`.
const WORDS: [&str; 7] = [
    "unsigned",
    "int8_t4_packed",
    "uint8_t4_packed",
    "RAY_FLAG",
    "COMMITTED_STATUS",
    "CANDIDATE_TYPE",
    "RAYQUERY_FLAG",
];

/// The object with this name, before it has its template arguments.
pub(super) fn object(name: &str) -> Option<Object> {
    let prefixed = |prefix, access| Some((name.strip_prefix(prefix)?, access));
    let (bare, access) = prefixed("RW", Access::Write)
        .or(prefixed("RasterizerOrdered", Access::Ordered))
        .unwrap_or((name, Access::Read));
    let kind = OBJECTS.iter().find(|(known, _)| *known == bare)?.1;
    let can_be_written = match kind {
        ObjectKind::Texture { dimension, .. } => !matches!(dimension, Dimension::Cube | Dimension::Subpass),
        _ => matches!(kind, ObjectKind::Structured | ObjectKind::Bytes),
    };
    let is_always_written = matches!(kind, ObjectKind::Append | ObjectKind::Consume);
    let element = if matches!(kind, ObjectKind::Texture { .. } | ObjectKind::TextureSampler(_)) {
        Ty::vector(Scalar::F32, 4)
    } else {
        Ty::void()
    };
    (can_be_written || access == Access::Read)
        .then(|| Object::new(kind, if is_always_written { Access::Write } else { access }, element))
}

pub(super) fn object_name(object: Object) -> String {
    let bare = OBJECTS.iter().find(|(_, kind)| *kind == object.kind).map(|(name, _)| *name);
    let prefix = match (object.access, object.kind) {
        (Access::Read, _) | (_, ObjectKind::Append | ObjectKind::Consume) => "",
        (Access::Write, _) => "RW",
        (Access::Ordered, _) => "RasterizerOrdered",
    };
    let other = match object.kind {
        ObjectKind::Heap { holds_samplers: true, .. } => "SamplerDescriptorHeap",
        ObjectKind::Heap { .. } => "ResourceDescriptorHeap",
        _ => "state",
    };
    format!("{prefix}{}", bare.unwrap_or(other))
}

pub(super) fn takes_arguments(kind: ObjectKind) -> bool {
    use ObjectKind::*;
    !matches!(
        kind,
        TextureSampler(_) | Sampler | ComparisonSampler | Bytes | AccelerationStructure | Heap { .. } | State
    )
}

pub(super) fn is_template(name: &str) -> bool {
    name == "vector" || name == "matrix" || object(name).is_some_and(|object| takes_arguments(object.kind))
}

/// Whether it is a built-in name of a newer shader model or of an extension that we lack.
pub(super) fn is_lacking(name: &str) -> bool {
    const NAMES: &str = "FeedbackTexture2D FeedbackTexture2DArray SAMPLER_FEEDBACK_MIN_MIP SAMPLER_FEEDBACK_MIP_REGION_USED \
        Barrier GetRemainingRecursionLevels EmptyNodeInput BufferPointer SpirvType SpirvOpaqueType ext_type \
        ext_result_id Literal integral_constant GetAttributeAtVertex TriangleObjectPositions ClusterID \
        GetGroupWaveIndex GetGroupWaveCount DebugBreak IsDebuggerPresent static_cast decltype auto HitObject \
        MaybeReorderThread UAV_MEMORY GROUP_SHARED_MEMORY NODE_INPUT_MEMORY NODE_OUTPUT_MEMORY ALL_MEMORY GROUP_SYNC \
        GROUP_SCOPE DEVICE_SCOPE REORDER_SCOPE";
    let is_of_work_graphs =
        (name.contains("NodeInputRecord") || name.contains("NodeOutput")) && name.starts_with(char::is_uppercase);
    let is_in_family = [
        "vk::",
        "dx::",
        "SampledTexture",
        "Process2DQuadTess",
        "ProcessQuadTess",
        "ProcessTriTess",
        "ProcessIsolineTess",
        "__builtin_",
    ];
    is_of_work_graphs
        || is_in_family.iter().any(|start| name.starts_with(start))
        || NAMES.split_whitespace().any(|known| known == name)
}

fn numeric(name: &str, has_16_bit_types: bool) -> Option<Ty> {
    SCALARS.iter().find_map(|&(prefix, plain, narrow)| {
        let shape = match *name.strip_prefix(prefix)?.as_bytes() {
            [] => Shape::Scalar,
            [width @ b'1'..=b'4'] => Shape::Vector(width - b'0'),
            [rows @ b'1'..=b'4', b'x', columns @ b'1'..=b'4'] => Shape::Matrix(rows - b'0', columns - b'0'),
            _ => return None,
        };
        Some(shape.with(if has_16_bit_types { narrow } else { plain }))
    })
}

/// A template that has a default for every argument counts as a type too.
pub(super) fn parse(name: &str, has_16_bit_types: bool) -> Option<Ty> {
    let floats = |width| Ty::vector(Scalar::F32, width);
    let structure = |members: &[(&str, Ty)]| {
        let member =
            |&(name, ty): &(&str, Ty)| Member { name: Symbol::new(name), ty, qualifiers: Qualifiers::default() };
        Ty::structure(Symbol::new(name), members.iter().map(member).collect(), false)
    };
    numeric(name, has_16_bit_types).or_else(|| {
        Some(match name {
            "void" => Ty::void(),
            "string" => Ty::new(TyKind::String),
            "vector" => floats(4),
            "matrix" => Ty::matrix(Scalar::F32, 4, 4),
            "RayDesc" => {
                structure(&[("Origin", floats(3)), ("TMin", floats(1)), ("Direction", floats(3)), ("TMax", floats(1))])
            }
            "BuiltInTriangleIntersectionAttributes" => structure(&[("barycentrics", floats(2))]),
            _ if WORDS.contains(&name) => Scalar::U32.ty(),
            _ if !name.starts_with(char::is_uppercase)
                && !["sampler", "texture", "vertexs", "pixels"].iter().any(|start| name.starts_with(start)) =>
            {
                return None;
            }
            _ if STATES.split_whitespace().any(|known| known == name) => {
                Object::new(ObjectKind::State, Access::Read, Ty::void()).ty()
            }
            _ => {
                let has_defaults = |object: &Object| match object.kind {
                    ObjectKind::Texture { is_multisampled, dimension, .. } => {
                        object.access == Access::Read && (!is_multisampled || dimension == Dimension::Subpass)
                    }
                    kind => !takes_arguments(kind),
                };
                object(name).filter(has_defaults)?.ty()
            }
        })
    })
}

pub(super) fn spell(ty: Ty, has_16_bit_types: bool) -> String {
    match ty.kind() {
        TyKind::Numeric(numeric) if let Guise::Enum(scope) = numeric.guise => scope.path.to_string(),
        TyKind::Numeric(numeric) => {
            let known = SCALARS
                .iter()
                .find(|(_, plain, narrow)| numeric.scalar == *if has_16_bit_types { narrow } else { plain });
            let scalar = known.map_or("float", |(name, ..)| name);
            match Shape::of(*numeric) {
                Shape::Scalar => scalar.to_owned(),
                Shape::Vector(width) => format!("{scalar}{width}"),
                Shape::Matrix(rows, columns) => format!("{scalar}{rows}x{columns}"),
            }
        }
        TyKind::Array(..) => {
            let lengths =
                std::iter::successors(ty.as_array(), |(element, _)| element.as_array()).map(
                    |(_, length)| match length {
                        Length::Fixed(length) => format!("[{length}]"),
                        Length::Specialised(spec) => format!("[{}]", spec.describe()),
                        Length::Unsized => "[]".to_owned(),
                    },
                );
            std::iter::once(spell(ty.innermost(), has_16_bit_types)).chain(lengths).collect()
        }
        TyKind::Struct(structure) if structure.name == "" => "struct".to_owned(),
        TyKind::Struct(structure) => structure.name.to_string(),
        TyKind::Object(object) if takes_arguments(object.kind) => {
            let order = if object.packs_rows { "row_major " } else { "" };
            let element =
                (!object.element.is_void()).then(|| format!("{order}{}", spell(object.element, has_16_bit_types)));
            let count = (object.count > 0 || element.is_none()).then(|| object.count.to_string());
            format!("{}<{}>", object_name(*object), element.into_iter().chain(count).collect::<Vec<_>>().join(", "))
        }
        TyKind::Object(object) => object_name(*object),
        TyKind::Void => "void".to_owned(),
        TyKind::String => "string".to_owned(),
        _ => "?".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_type_is_spelled_as_it_was_written() {
        for name in ["float", "int1", "uint3", "half1x3", "bool4x1", "double2x3", "min16float2", "RWByteAddressBuffer"]
        {
            assert_eq!(spell(parse(name, false).unwrap(), false), name);
        }
        assert_eq!(parse("min16float", true), parse("float16_t", false));
        assert!(
            ["float5", "float2x", "RWSamplerState", "StructuredBuffer"].iter().all(|name| parse(name, false).is_none())
        );
    }
}
