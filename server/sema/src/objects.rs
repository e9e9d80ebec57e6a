//! HLSL's objects: resources, patches and streams.
//!
//! The value of a resource only says which one it is, so it can be held anywhere. Its *contents* are the image,
//! sampler or buffer that a descriptor points to.

use syntax::Symbol;
use workspace::{BufferLayout, Settings, TargetEnv};

use crate::qualifiers::{Flags, ImageFormat, Packing, Qualifiers, Storage};
use crate::types::{Dimension, Image, ImageClass, Length, Member, Scalar, Ty, TyKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Object {
    pub kind: ObjectKind,
    pub access: Access,
    /// `void` where it has none.
    pub element: Ty,
    /// The element's matrices are stored row by row.
    pub packs_rows: bool,
    /// The samples of a texture, the length of a patch, or the flags of a ray query.
    pub count: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ObjectKind {
    /// With `Buffer` and `SubpassInput`.
    Texture {
        dimension: Dimension,
        is_arrayed: bool,
        is_multisampled: bool,
    },
    /// Direct3D 9's `sampler2D` and its kin, which hold their texture.
    TextureSampler(Dimension),
    Sampler,
    ComparisonSampler,
    Constants,
    TextureBuffer,
    Structured,
    Append,
    Consume,
    Bytes,
    AccelerationStructure,
    RayQuery,
    InputPatch,
    OutputPatch,
    PointStream,
    LineStream,
    TriangleStream,
    /// `ResourceDescriptorHeap` or `SamplerDescriptorHeap`, and one of its elements before that has a type.
    Heap {
        holds_samplers: bool,
        is_element: bool,
    },
    /// The state of an effect, which no shader can use.
    State,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    Read,
    Write,
    /// Written in the order of the primitives.
    Ordered,
}

/// Those of constant buffers and of structured ones.
fn packings(settings: &Settings) -> (Packing, Packing) {
    match settings.hlsl.layout {
        None => (Packing::Relaxed140, Packing::Relaxed430),
        Some(BufferLayout::Direct3d) => (Packing::Direct3dConstant, Packing::Direct3dStructured),
        Some(BufferLayout::OpenGl) => (Packing::Std140, Packing::Std430),
        Some(BufferLayout::Scalar) => (Packing::Scalar, Packing::Scalar),
    }
}

impl Object {
    pub fn new(kind: ObjectKind, access: Access, element: Ty) -> Object {
        Object { kind, access, element, packs_rows: false, count: 0 }
    }

    pub fn ty(self) -> Ty {
        Ty::new(TyKind::Object(self))
    }

    pub fn is_patch(self) -> bool {
        matches!(self.kind, ObjectKind::InputPatch | ObjectKind::OutputPatch)
    }

    pub fn is_stream(self) -> bool {
        matches!(self.kind, ObjectKind::PointStream | ObjectKind::LineStream | ObjectKind::TriangleStream)
    }

    /// Whether it is bound through a descriptor.
    pub fn is_resource(self) -> bool {
        !self.is_patch()
            && !self.is_stream()
            && !matches!(self.kind, ObjectKind::RayQuery | ObjectKind::Heap { .. } | ObjectKind::State)
    }

    /// Whether its members are used as its own.
    pub fn is_constants(self) -> bool {
        matches!(self.kind, ObjectKind::Constants | ObjectKind::TextureBuffer)
    }

    pub fn has_counter(self) -> bool {
        self.access != Access::Read
            && matches!(self.kind, ObjectKind::Structured | ObjectKind::Append | ObjectKind::Consume)
    }

    /// The letter of the registers that it takes.
    pub fn register(self) -> char {
        match self.kind {
            ObjectKind::Constants => 'b',
            ObjectKind::Sampler | ObjectKind::ComparisonSampler | ObjectKind::TextureSampler(_) => 's',
            _ if self.access == Access::Read => 't',
            _ => 'u',
        }
    }

    pub fn image(self) -> Option<Image> {
        let (dimension, is_arrayed, is_multisampled) = match self.kind {
            ObjectKind::Texture { dimension, is_arrayed, is_multisampled } => (dimension, is_arrayed, is_multisampled),
            ObjectKind::TextureSampler(dimension) => (dimension, false, false),
            _ => return None,
        };
        let class = match self.kind {
            ObjectKind::TextureSampler(_) => ImageClass::Combined,
            _ if self.access == Access::Read && dimension != Dimension::Subpass => ImageClass::Texture,
            _ => ImageClass::Storage,
        };
        // Vulkan's texels have 32 bits, or are 64-bit integers.
        let scalar = match self.element.scalar().unwrap_or(Scalar::F32) {
            scalar if scalar.is_float() => Scalar::F32,
            scalar if scalar.bits() == 64 => scalar,
            scalar if scalar.is_signed() => Scalar::I32,
            _ => Scalar::U32,
        };
        Some(Image { class, scalar, dimension, is_arrayed, is_multisampled, is_shadow: false, may_be_shadow: true })
    }

    /// What a value holds, in place of a variable's handle, if it comes from the heap of resources or of samplers.
    pub const HEAPS: [u32; 2] = [u32::MAX - 1, u32::MAX];

    pub fn storage(self) -> Storage {
        use ObjectKind::*;
        if matches!(self.kind, TextureBuffer | Structured | Append | Consume | Bytes) {
            Storage::Buffer
        } else {
            Storage::Uniform
        }
    }

    pub fn contents(self) -> Ty {
        let elements = |name: &str, element: Ty| {
            // SPIR-V's columns are HLSL's rows.
            let order = if self.packs_rows { Flags::COLUMN_MAJOR } else { Flags::ROW_MAJOR };
            let access = if self.access == Access::Read { Flags::READ_ONLY } else { Flags::empty() };
            let (ty, qualifiers) =
                (Ty::array(element, Length::Unsized), Qualifiers::of(Storage::Buffer, order | access));
            Ty::structure(Symbol::new(name), vec![Member { name: Symbol::new("elements"), ty, qualifiers }], true)
        };
        match self.kind {
            _ if let Some(image) = self.image() => Ty::new(TyKind::Image(image)),
            ObjectKind::Sampler | ObjectKind::ComparisonSampler => Ty::new(TyKind::Sampler { is_shadow: false }),
            ObjectKind::Structured | ObjectKind::Append | ObjectKind::Consume => {
                elements("StructuredBuffer", self.element)
            }
            ObjectKind::Bytes => elements("ByteAddressBuffer", Scalar::U32.ty()),
            ObjectKind::AccelerationStructure => Ty::new(TyKind::AccelerationStructure),
            ObjectKind::RayQuery => Ty::new(TyKind::RayQuery),
            ObjectKind::InputPatch | ObjectKind::OutputPatch => Ty::array(self.element, Length::Fixed(self.count)),
            _ => self.element,
        }
    }

    /// What its type implies of a resource's variable.
    pub fn qualifiers(self, settings: &Settings) -> Qualifiers {
        let mut qualifiers = Qualifiers::of(self.storage(), Flags::empty());
        let (constants, structured) = packings(settings);
        match self.kind {
            ObjectKind::Constants => qualifiers.packing = Some(constants),
            ObjectKind::TextureBuffer if structured == Packing::Direct3dStructured => {
                qualifiers.packing = Some(constants)
            }
            _ if qualifiers.storage == Storage::Buffer => qualifiers.packing = Some(structured),
            _ => qualifiers.format = self.format(),
        }
        qualifiers.flags.set(Flags::BLOCK, self.is_constants());
        qualifiers.flags.set(Flags::READ_ONLY, self.kind == ObjectKind::TextureBuffer);
        qualifiers
    }

    /// That of push constants and shader records. Direct3D knows them as constant buffers.
    pub(crate) fn record_packing(settings: &Settings) -> Packing {
        let (constants, structured) = packings(settings);
        if settings.target_env == Some(TargetEnv::Direct3d) { constants } else { structured }
    }

    /// For what is written, and for a `Buffer`: the format that its element spells out.
    fn format(self) -> Option<ImageFormat> {
        let (image, texel) = (self.image()?, self.element.numeric()?);
        if image.dimension == Dimension::Subpass
            || (image.class != ImageClass::Storage && image.dimension != Dimension::Buffer)
        {
            return None;
        }
        let channels = ["r", "rg", "", "rgba"][texel.count().min(4) - 1];
        let bits = if texel.scalar.is_relaxed() { 16 } else { texel.scalar.bits() };
        let kind = if texel.scalar.is_float() {
            "f"
        } else if texel.scalar.is_signed() {
            "i"
        } else {
            "ui"
        };
        let name = format!("{channels}{bits}{kind}");
        ImageFormat::all().find(|format| format.name == name)
    }

    pub fn counter_qualifiers(settings: &Settings) -> Qualifiers {
        Object::new(ObjectKind::Bytes, Access::Write, Ty::void()).qualifiers(settings)
    }

    pub fn counter_name(buffer: &str) -> String {
        format!("counter.var.{buffer}")
    }

    /// The block that holds a structured buffer's counter.
    pub fn counter() -> Ty {
        let qualifiers = Qualifiers::of(Storage::Buffer, Flags::empty());
        Ty::structure(
            Symbol::new("Counter"),
            vec![Member { name: Symbol::new("count"), ty: Scalar::I32.ty(), qualifiers }],
            true,
        )
    }
}
