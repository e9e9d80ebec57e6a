//! What a declaration says besides its type, in terms that all dialects share.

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
    pub struct Flags: u32 {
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
    }
}

impl Flags {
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
    ReferenceAlign,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Packing {
    Std140,
    Std430,
    Scalar,
}

/// The format of a storage image's texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageFormat {
    pub name: &'static str,
    pub spirv: &'static str,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Qualifiers {
    pub storage: Storage,
    pub flags: Flags,
    pub packing: Option<Packing>,
    pub format: Option<ImageFormat>,
    slots: [Option<u32>; Slot::ReferenceAlign as usize + 1],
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
