//! What a declaration says besides its type, in terms that all dialects share.

use syntax::{Anchor, Symbol};

use crate::types::Ty;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Storage {
    /// An ordinary variable, local or global.
    #[default]
    Private,
    Input,
    Output,
    /// Only a parameter is both.
    InOut,
    Uniform,
    Buffer,
    PushConstant,
    ShaderRecord,
    Workgroup,
    TaskPayload,
    RayPayload,
    IncomingRayPayload,
    HitAttribute,
    CallableData,
    IncomingCallableData,
}

impl Storage {
    pub fn is_varying(self) -> bool {
        matches!(self, Storage::Input | Storage::Output)
    }

    /// Memory that the host fills, so that its layout is fixed.
    pub fn is_laid_out(self) -> bool {
        matches!(self, Storage::Uniform | Storage::Buffer | Storage::PushConstant | Storage::ShaderRecord)
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u64 {
        const CONST = 1;
        const FLAT = 1 << 1;
        const SMOOTH = 1 << 2;
        const NO_PERSPECTIVE = 1 << 3;
        const CENTROID = 1 << 4;
        const SAMPLE = 1 << 5;
        const PATCH = 1 << 6;
        const PER_PRIMITIVE = 1 << 7;
        const PER_VERTEX = 1 << 8;
        const INVARIANT = 1 << 9;
        const PRECISE = 1 << 10;
        const COHERENT = 1 << 11;
        const VOLATILE = 1 << 12;
        const RESTRICT = 1 << 13;
        const READ_ONLY = 1 << 14;
        const WRITE_ONLY = 1 << 15;
        const NON_UNIFORM = 1 << 16;
        const ROW_MAJOR = 1 << 17;
        const COLUMN_MAJOR = 1 << 18;
        const BUFFER_REFERENCE = 1 << 19;
        const PRECISION = 1 << 20;
        /// Its declaration had an error, so what seems to be missing from it is not reported.
        const FAULTY = 1 << 21;
        /// A member that holds what its struct inherits.
        const BASE = 1 << 22;
        const STATIC = 1 << 23;
        /// A parameter of an entry point that is a constant of the whole draw.
        const UNIFORM = 1 << 24;
        /// A texture and a sampler that share one descriptor.
        const COMBINED = 1 << 25;
        /// A member that only holds bit-fields.
        const BIT_FIELDS = 1 << 26;
        /// A variable whose plain struct serves as a block.
        const BLOCK = 1 << 27;
        /// A global that holds resources among other things, each of which is a variable of its own.
        const SPLIT = 1 << 28;
        /// A uniform that the host converts to the colour space of the target.
        const COLOUR = 1 << 29;
        /// Its precision qualifier is `mediump` or `lowp`.
        const RELAXED = 1 << 30;
        /// Barriers and atomic operations order its accesses, though those do not make themselves seen.
        const NON_PRIVATE = 1 << 31;
        const GLOBAL_SPACE = 1 << 32;
        const LOCAL_SPACE = 1 << 33;
        const CONSTANT_SPACE = 1 << 34;
        const PRIVATE_SPACE = 1 << 35;
        const GENERIC_SPACE = 1 << 36;
        /// It is only announced here, and defined elsewhere.
        const EXTERN = 1 << 37;
    }
}

impl Flags {
    /// OpenCL C's address spaces.
    pub const SPACES: Flags = Flags::GLOBAL_SPACE
        .union(Flags::LOCAL_SPACE)
        .union(Flags::CONSTANT_SPACE)
        .union(Flags::PRIVATE_SPACE)
        .union(Flags::GENERIC_SPACE);
    pub const INTERPOLATION: Flags = Flags::FLAT.union(Flags::SMOOTH).union(Flags::NO_PERSPECTIVE);
    pub const AUXILIARY: Flags = Flags::CENTROID.union(Flags::SAMPLE).union(Flags::PATCH);
    pub const MAJORNESS: Flags = Flags::ROW_MAJOR.union(Flags::COLUMN_MAJOR);
    pub const MEMORY: Flags =
        Flags::COHERENT.union(Flags::VOLATILE).union(Flags::RESTRICT).union(Flags::READ_ONLY).union(Flags::WRITE_ONLY);
}

/// The qualifiers that are numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    Location,
    Component,
    Index,
    Set,
    Binding,
    Offset,
    Align,
    InputAttachment,
    ConstantId,
    XfbBuffer,
    XfbOffset,
    XfbStride,
    Stream,
    CounterBinding,
    /// Direct3D's binding and set, which count for less than Vulkan's.
    Register,
    Space,
    ReferenceAlign,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Packing {
    Std140,
    Std430,
    Scalar,
    /// As std140 and std430, but a vector is aligned as its scalars unless it would cross 16 bytes.
    Relaxed140,
    Relaxed430,
    /// Direct3D's, for constant buffers and for structured ones.
    Direct3dConstant,
    Direct3dStructured,
}

/// What an input or output of HLSL's is, such as `TEXCOORD1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Semantic {
    /// Without the number.
    pub name: Symbol,
    pub index: u32,
}

impl Semantic {
    pub fn is(self, name: &str) -> bool {
        self.name.as_str().eq_ignore_ascii_case(name)
    }
}

/// What a parameter of a geometry or mesh shader holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// With the execution mode for that primitive, and its number of vertices.
    Primitive(&'static str, u32),
    Vertices,
    Primitives,
    Indices,
    Payload,
}

impl Role {
    /// All invocations write to it together, so it is never copied.
    pub fn is_mesh_output(self) -> bool {
        matches!(self, Role::Vertices | Role::Primitives | Role::Indices)
    }
}

/// The format of a storage image's texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageFormat {
    pub name: &'static str,
    pub spirv: &'static str,
}

/// Each format's name in GLSL, and then in SPIR-V.
const FORMATS: &str = "rgba32f Rgba32f rgba16f Rgba16f rg32f Rg32f rg16f Rg16f r11f_g11f_b10f R11fG11fB10f r32f R32f r16f R16f \
    rgba16 Rgba16 rgb10_a2 Rgb10A2 rgba8 Rgba8 rg16 Rg16 rg8 Rg8 r16 R16 r8 R8 rgba16_snorm Rgba16Snorm rgba8_snorm Rgba8Snorm \
    rg16_snorm Rg16Snorm rg8_snorm Rg8Snorm r16_snorm R16Snorm r8_snorm R8Snorm rgba32i Rgba32i rgba16i Rgba16i rgba8i Rgba8i \
    rg32i Rg32i rg16i Rg16i rg8i Rg8i r32i R32i r16i R16i r8i R8i rgba32ui Rgba32ui rgba16ui Rgba16ui rgb10_a2ui Rgb10a2ui \
    rgba8ui Rgba8ui rg32ui Rg32ui rg16ui Rg16ui rg8ui Rg8ui r32ui R32ui r16ui R16ui r8ui R8ui r64i R64i r64ui R64ui";

impl ImageFormat {
    pub const UNKNOWN: ImageFormat = ImageFormat { name: "unknown", spirv: "Unknown" };

    pub(crate) fn all() -> impl Iterator<Item = ImageFormat> {
        let mut words = FORMATS.split(' ');
        std::iter::from_fn(move || Some(ImageFormat { name: words.next()?, spirv: words.next()? }))
    }
}

/// What a declaration that holds for all later ones is about, where that is more than a kind of storage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Subject {
    /// The type has a default precision.
    Precision(Ty),
    /// A built-in block has only these members.
    BuiltinBlock(Ty, Anchor),
    /// Which of `origin_upper_left` and `pixel_center_integer` the fragment's position is declared with.
    Origin { is_upper_left: bool, is_integer: bool },
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Qualifiers {
    pub storage: Storage,
    pub flags: Flags,
    pub packing: Option<Packing>,
    pub format: Option<ImageFormat>,
    pub semantic: Option<Semantic>,
    /// The SPIR-V `BuiltIn` that an attribute names, whatever the semantic.
    pub builtin: Option<Symbol>,
    pub role: Option<Role>,
    pub(crate) subject: Option<Box<Subject>>,
    pub(crate) slots: [Option<u32>; Slot::ReferenceAlign as usize + 1],
}

impl Qualifiers {
    pub fn of(storage: Storage, flags: Flags) -> Qualifiers {
        Qualifiers { storage, flags, ..Qualifiers::default() }
    }

    pub fn get(&self, slot: Slot) -> Option<u32> {
        self.slots[slot as usize]
    }

    pub fn set(&mut self, slot: Slot, value: u32) {
        self.slots[slot as usize] = Some(value);
    }

    pub fn has(&self, any: Flags) -> bool {
        self.flags.intersects(any)
    }

    /// Takes from `outer` each of these slots that is not set.
    pub(crate) fn inherit(&mut self, outer: &Qualifiers, slots: &[Slot]) {
        for &slot in slots {
            self.slots[slot as usize] = self.get(slot).or(outer.get(slot));
        }
    }
}
