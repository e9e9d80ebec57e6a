//! What a module's directives can switch on.

use syntax::{Severity, Symbol};

use super::types::Scalar;

bitflags::bitflags! {
    /// Each is named as in a directive, in capitals.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Extensions: u64 {
        const F16 = 1;
        const CLIP_DISTANCES = 1 << 1;
        const DUAL_SOURCE_BLENDING = 1 << 2;
        const SUBGROUPS = 1 << 3;
        const PRIMITIVE_INDEX = 1 << 4;
        const SUBGROUP_SIZE_CONTROL = 1 << 5;
        const DRAW_INDEX = 1 << 6;
        const WGPU_BINDING_ARRAY = 1 << 7;
        const WGPU_COOPERATIVE_MATRIX = 1 << 8;
        const WGPU_DEBUG_PRINTF = 1 << 9;
        const WGPU_F64 = 1 << 10;
        const WGPU_INT16 = 1 << 11;
        const WGPU_MESH_SHADER = 1 << 12;
        const WGPU_PER_VERTEX = 1 << 13;
        const WGPU_RAY_QUERY = 1 << 14;
        const WGPU_RAY_QUERY_VERTEX_RETURN = 1 << 15;
        const WGPU_RAY_TRACING_PIPELINE = 1 << 16;
        const WGPU_RAY_TRACING_INVOCATION_REORDER = 1 << 17;

        const READONLY_AND_READWRITE_STORAGE_TEXTURES = 1 << 32;
        const PACKED_4X8_INTEGER_DOT_PRODUCT = 1 << 33;
        const UNRESTRICTED_POINTER_PARAMETERS = 1 << 34;
        const POINTER_COMPOSITE_ACCESS = 1 << 35;
        const UNIFORM_BUFFER_STANDARD_LAYOUT = 1 << 36;
        const SUBGROUP_ID = 1 << 37;
        const SUBGROUP_UNIFORMITY = 1 << 38;
        const TEXTURE_AND_SAMPLER_LET = 1 << 39;
        const TEXTURE_FORMATS_TIER1 = 1 << 40;
        const LINEAR_INDEXING = 1 << 41;
        const IMMEDIATE_ADDRESS_SPACE = 1 << 42;
        const FRAGMENT_DEPTH = 1 << 43;
        const BUFFER_VIEW = 1 << 44;
    }
}

impl Extensions {
    /// Those that `enable` names. `requires` names the rest.
    pub const ENABLED: Extensions = Extensions::from_bits_truncate(u32::MAX as u64);
    pub const RAYS: Extensions = Extensions::WGPU_RAY_QUERY.union(Extensions::WGPU_RAY_TRACING_PIPELINE);

    pub fn named(name: &str) -> Option<Extensions> {
        Extensions::from_name(&name.to_ascii_uppercase()).filter(|_| name == name.to_ascii_lowercase())
    }

    pub fn of_scalar(scalar: Scalar) -> Option<Extensions> {
        match scalar {
            Scalar::F16 => Some(Extensions::F16),
            Scalar::F64 => Some(Extensions::WGPU_F64),
            Scalar::I16 | Scalar::U16 => Some(Extensions::WGPU_INT16),
            _ => None,
        }
    }

    pub fn names(self) -> impl Iterator<Item = String> {
        self.iter_names().map(|(name, _)| name.to_ascii_lowercase())
    }
}

/// A `diagnostic` directive or attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Filter {
    pub rule: Symbol,
    /// `None` for `off`.
    pub severity: Option<Severity>,
}

pub const DERIVATIVE_RULE: &str = "derivative_uniformity";
pub const SUBGROUP_RULE: &str = "subgroup_uniformity";

impl Filter {
    /// A note would keep the file from compiling, so `info` is a warning too.
    pub fn new(level: &str, rule: Symbol) -> Option<Filter> {
        let severity = match level {
            "error" => Some(Severity::Error),
            "warning" | "info" => Some(Severity::Warning),
            "off" => None,
            _ => return None,
        };
        Some(Filter { rule, severity })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::WordKind;

    #[test]
    fn the_vocabulary_documents_exactly_these() {
        let documented = crate::wgsl::vocabulary().words(WordKind::Extension);
        assert_eq!(
            documented.map(|word| Extensions::named(&word.text)).collect::<Option<_>>(),
            Some(Extensions::all())
        );
    }
}
