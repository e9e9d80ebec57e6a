//! The named values of each operand kind. A kind is indexed when it is first asked for.

use std::sync::OnceLock;

use rspirv::dr::Operand;
use rspirv::grammar::{debuginfo, opencl_debuginfo_100};
use spirv::Capability;

use super::{LogicalOperand, OperandKind, VENDORS, without_vendor};

#[derive(Debug, Default)]
pub struct Enumerant {
    pub name: String,
    pub value: u32,
    /// The operands that follow when it is given.
    pub parameters: Vec<LogicalOperand>,
    pub(super) capabilities: Vec<Capability>,
    pub(super) extensions: Vec<&'static str>,
}

#[derive(Debug)]
pub struct Enumeration {
    /// Whether the values are bits that combine with `|`.
    pub is_mask: bool,
    values: Values,
    alias: fn(&str) -> Option<u32>,
}

/// Gives the name and the operand of a value.
type Find = fn(u32) -> Option<(String, Operand)>;

/// In ascending order.
#[derive(Debug)]
enum Values {
    Listed(Vec<Enumerant>),
    /// Found by trying each number, a page at a time: all at once took a fifth of a small shader's compilation.
    Paged(Find, Vec<OnceLock<Vec<Enumerant>>>),
}

impl Enumeration {
    fn page(&self, number: u32) -> &[Enumerant] {
        match &self.values {
            Values::Listed(all) => all,
            Values::Paged(find, pages) => {
                pages.get(number as usize).map_or(&[], |page| page.get_or_init(|| read_page(*find, number)))
            }
        }
    }

    /// In ascending order of value.
    pub fn enumerants(&self) -> impl Iterator<Item = &Enumerant> {
        let pages = if matches!(self.values, Values::Listed(_)) { 1 } else { VALUE_LIMIT / PAGE };
        (0..pages).flat_map(|number| self.page(number))
    }

    pub fn by_value(&self, value: u32) -> Option<&Enumerant> {
        let page = self.page(value / PAGE);
        page.binary_search_by_key(&value, |enumerant| enumerant.value).ok().map(|at| &page[at])
    }

    pub fn by_name(&self, name: &str) -> Option<&Enumerant> {
        let spelled = |name: &str| self.enumerants().find(|enumerant| enumerant.name == name);
        let known = (self.alias)(name).and_then(|value| self.by_value(value)).or_else(|| spelled(name));
        // The tables list no aliases for bits, which differ only by a vendor's suffix.
        known.or_else(|| {
            let stem = without_vendor(name).filter(|_| self.is_mask)?;
            std::iter::once("").chain(VENDORS).find_map(|vendor| spelled(&format!("{stem}{vendor}")))
        })
    }

    /// The enumerants that `word` stands for, lowest bit first. An unknown one is `None`.
    pub fn parts(&self, word: u32) -> impl Iterator<Item = Option<&Enumerant>> {
        let mut rest = Some(word).filter(|&word| word != 0 || !self.is_mask);
        std::iter::from_fn(move || {
            let word = rest?;
            let part = if self.is_mask { word & word.wrapping_neg() } else { word };
            rest = Some(word ^ part).filter(|&rest| rest != 0);
            Some(self.by_value(part))
        })
    }
}

/// Finds an enumerant by its name in the specification, such as `FragCoord` or `2D`.
pub fn enumerant(kind: OperandKind, name: &str) -> Option<&'static Enumerant> {
    enumeration(kind)?.by_name(name)
}

/// Vendors' ranges end below this.
const VALUE_LIMIT: u32 = 8192;
const PAGE: u32 = 64;

fn describe(name: String, value: u32, operand: &Operand) -> Enumerant {
    Enumerant {
        name,
        value,
        parameters: operand.additional_operands(),
        capabilities: operand.required_capabilities(),
        extensions: operand.required_extensions(),
    }
}

fn values(find: Find, alias: fn(&str) -> Option<u32>) -> Enumeration {
    let pages = (0..VALUE_LIMIT / PAGE).map(|_| OnceLock::new()).collect();
    Enumeration { is_mask: false, values: Values::Paged(find, pages), alias }
}

fn read_page(find: Find, number: u32) -> Vec<Enumerant> {
    let enumerants = (number * PAGE..(number + 1) * PAGE).filter_map(|value| {
        let (name, operand) = find(value)?;
        let name = if matches!(operand, Operand::Dim(_)) { name.replacen("Dim", "", 1) } else { name };
        Some(describe(name, value, &operand))
    });
    enumerants.collect()
}

fn bits(zero: &str, flags: Vec<(&str, u32, Operand)>) -> Enumeration {
    let mut enumerants = vec![Enumerant { name: zero.to_owned(), ..Enumerant::default() }];
    enumerants.extend(flags.iter().map(|(name, value, operand)| describe(bit_name(name), *value, operand)));
    enumerants.sort_by_key(|enumerant| enumerant.value);
    Enumeration { is_mask: true, values: Values::Listed(enumerants), alias: |name| (name == "None").then_some(0) }
}

/// Recovers the specification's spelling from that of a Rust constant.
fn bit_name(constant: &str) -> String {
    let irregular = match constant {
        "NOT_NAN" => "NotNaN",
        "NSZ" => "NSZ",
        "_2X2" => "2x2",
        "SKIP_AAB_BS_KHR" => "SkipAABBsKHR",
        "MATRIX_CB_FLOAT16_INTEL" => "MatrixCBFloat16INTEL",
        "MATRIX_ATF32INTEL" => "MatrixATF32INTEL",
        "MATRIX_BTF32INTEL" => "MatrixBTF32INTEL",
        _ => "",
    };
    if !irregular.is_empty() {
        return irregular.to_owned();
    }
    let capitalised = |word: &str| match word.split_at_checked(1) {
        Some((first, rest)) if !VENDORS.contains(&word) => format!("{first}{}", rest.to_lowercase()),
        _ => word.to_owned(),
    };
    constant.split('_').map(capitalised).collect()
}

/// An enumeration of a debug-information set, from its names in order of value. A `-` stands for a gap.
fn listed(names: &str) -> Enumeration {
    let enumerants = names.split(' ').zip(0..).filter(|(name, _)| *name != "-").map(|(name, value)| plain(name, value));
    Enumeration { is_mask: false, values: Values::Listed(enumerants.collect()), alias: |_| None }
}

fn plain(name: &str, value: u32) -> Enumerant {
    Enumerant { name: name.to_owned(), value, ..Enumerant::default() }
}

fn debug_flags() -> Enumeration {
    let names = "IsProtected IsPrivate IsLocal IsDefinition FwdDecl Artificial Explicit Prototyped ObjectPointer \
                 StaticMember IndirectVariable LValueReference RValueReference IsOptimized IsEnumClass \
                 TypePassByValue TypePassByReference";
    let flags = names.split(' ').zip(0..).map(|(name, bit)| plain(&format!("Flag{name}"), 1 << bit));
    let mut enumerants: Vec<_> = flags.chain([plain("None", 0), plain("FlagIsPublic", 3)]).collect();
    enumerants.sort_by_key(|enumerant| enumerant.value);
    Enumeration { is_mask: true, values: Values::Listed(enumerants), alias: |_| None }
}

/// Whether integers follow an operand of this kind, as many as its value calls for.
pub(crate) fn is_debug_operation(kind: OperandKind) -> bool {
    kind == OperandKind::Debuginfo(debuginfo::ExtOperandKind::DebugOperation)
        || kind == OperandKind::OpenclDebuginfo100(opencl_debuginfo_100::ExtOperandKind::DebugOperation)
}

macro_rules! once {
    ($make:expr) => {{
        static CELL: OnceLock<Enumeration> = OnceLock::new();
        Some(CELL.get_or_init(|| $make))
    }};
}

/// The two older debug-information sets spell out what the newer one passes as constants.
fn debug_enumeration(kind: OperandKind) -> Option<&'static Enumeration> {
    use OperandKind::{Debuginfo as Old, OpenclDebuginfo100 as New};
    use debuginfo::ExtOperandKind as O;
    use opencl_debuginfo_100::ExtOperandKind as N;
    match kind {
        Old(O::DebugInfoFlags) | New(N::DebugInfoFlags) => once!(debug_flags()),
        Old(O::DebugBaseTypeAttributeEncoding) => {
            once!(listed("Unspecified Address Boolean - Float Signed SignedChar Unsigned UnsignedChar"))
        }
        New(N::DebugBaseTypeAttributeEncoding) => {
            once!(listed("Unspecified Address Boolean Float Signed SignedChar Unsigned UnsignedChar"))
        }
        Old(O::DebugCompositeType) | New(N::DebugCompositeType) => once!(listed("Class Structure Union")),
        Old(O::DebugTypeQualifier) | New(N::DebugTypeQualifier) => {
            once!(listed("ConstType VolatileType RestrictType AtomicType"))
        }
        Old(O::DebugOperation) | New(N::DebugOperation) => {
            once!(listed("Deref Plus Minus PlusUconst BitPiece Swap Xderef StackValue Constu Fragment"))
        }
        New(N::DebugImportedEntity) => once!(listed("ImportedModule ImportedDeclaration")),
        _ => None,
    }
}

macro_rules! enumerations {
    (values: $($value:ident)*; masks: $($mask:ident $zero:literal)*;) => {
        /// The named values of `kind`, unless it is an id or a literal.
        pub fn enumeration(kind: OperandKind) -> Option<&'static Enumeration> {
            match kind {
                $(OperandKind::$value => once!(values(
                    |value| spirv::$value::from_u32(value).map(|found| (format!("{found:?}"), Operand::$value(found))),
                    |name| name.parse::<spirv::$value>().ok().map(|found| found as u32),
                )),)*
                $(OperandKind::$mask => once!(bits(
                    $zero,
                    spirv::$mask::all()
                        .iter_names()
                        .map(|(name, bit)| (name, bit.bits(), Operand::$mask(bit)))
                        .collect(),
                )),)*
                _ => debug_enumeration(kind),
            }
        }
    };
}

enumerations! {
    values: SourceLanguage ExecutionModel AddressingModel MemoryModel ExecutionMode StorageClass Dim
        SamplerAddressingMode SamplerFilterMode ImageFormat ImageChannelOrder ImageChannelDataType FPRoundingMode
        FPDenormMode QuantizationModes FPOperationMode OverflowModes LinkageType AccessQualifier HostAccessQualifier
        FunctionParameterAttribute Decoration BuiltIn Scope GroupOperation KernelEnqueueFlags Capability
        RayQueryIntersection RayQueryCommittedIntersectionType RayQueryCandidateIntersectionType PackedVectorFormat
        CooperativeMatrixLayout CooperativeMatrixUse TensorClampMode InitializationModeQualifier LoadCacheControl
        StoreCacheControl NamedMaximumNumberOfRegisters FPEncoding CooperativeVectorMatrixLayout ComponentType;
    masks: ImageOperands "None" FPFastMathMode "None" SelectionControl "None" LoopControl "None"
        FunctionControl "None" MemorySemantics "Relaxed" MemoryAccess "None" KernelProfilingInfo "None"
        RayFlags "NoneKHR" FragmentShadingRate "None" RawAccessChainOperands "None"
        CooperativeMatrixOperands "NoneKHR" CooperativeMatrixReduce "None" TensorAddressingOperands "None"
        MatrixMultiplyAccumulateOperands "None" TensorOperands "NoneARM";
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_spelled_as_in_the_specification() {
        let value = |kind, name| enumerant(kind, name).map(|found| found.value);
        assert_eq!(value(OperandKind::Dim, "2D"), Some(1));
        assert_eq!(value(OperandKind::BuiltIn, "FragCoord"), Some(15));
        assert_eq!(value(OperandKind::ExecutionModel, "MissNV"), Some(5317));
        assert_eq!(value(OperandKind::ImageOperands, "ConstOffset"), Some(8));
        assert_eq!(value(OperandKind::MemoryAccess, "NonPrivatePointerKHR"), Some(32));
        assert_eq!(value(OperandKind::FPFastMathMode, "NotNaN"), Some(1));
        assert_eq!(value(OperandKind::BuiltIn, "fragcoord"), None);
    }
}
