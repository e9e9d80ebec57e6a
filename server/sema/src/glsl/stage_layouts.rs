//! The entries of `layout(...)` that set up the stage, and declarations of qualifiers alone.

use syntax::tree::{self, Name};
use workspace::Stage::{self, *};

use super::{layouts, qualifiers};
use crate::builtins::{Gate, NEVER};
use crate::check::{Checker, Site};
use crate::codes;
use crate::definitions::Ambient;
use crate::dialect::Extensions;
use crate::modes::{Aspect, Mode};
use crate::qualifiers::{Qualifiers, Slot, Storage, Subject};

struct Entry {
    name: &'static str,
    storage: Storage,
    stages: &'static [Stage],
    aspect: Aspect,
    spirv: &'static str,
    extensions: Extensions,
}

const fn input(name: &'static str, stages: &'static [Stage], aspect: Aspect, spirv: &'static str) -> Entry {
    Entry { name, storage: Storage::Input, stages, aspect, spirv, extensions: "" }
}

const fn output(name: &'static str, stages: &'static [Stage], aspect: Aspect, spirv: &'static str) -> Entry {
    Entry { storage: Storage::Output, ..input(name, stages, aspect, spirv) }
}

const fn fragment(name: &'static str, aspect: Aspect, spirv: &'static str, extensions: Extensions) -> Entry {
    Entry { extensions, ..input(name, &[Fragment], aspect, spirv) }
}

const ENTRIES: &[Entry] = {
    use Aspect::*;
    const GROUPS: &[Stage] = &[Compute, Task, Mesh];
    const INTERLOCK: Extensions = "GL_ARB_fragment_shader_interlock";
    const QUADS: Extensions = "GL_EXT_shader_quad_control";
    &[
        input("local_size_x", GROUPS, WorkgroupSize(0), ""),
        input("local_size_y", GROUPS, WorkgroupSize(1), ""),
        input("local_size_z", GROUPS, WorkgroupSize(2), ""),
        input("local_size_x_id", GROUPS, WorkgroupSizeId(0), ""),
        input("local_size_y_id", GROUPS, WorkgroupSizeId(1), ""),
        input("local_size_z_id", GROUPS, WorkgroupSizeId(2), ""),
        input("points", &[Geometry], InputPrimitive, "InputPoints"),
        input("lines", &[Geometry], InputPrimitive, "InputLines"),
        input("lines_adjacency", &[Geometry], InputPrimitive, "InputLinesAdjacency"),
        input("triangles", &[Geometry, TessEval], InputPrimitive, "Triangles"),
        input("triangles_adjacency", &[Geometry], InputPrimitive, "InputTrianglesAdjacency"),
        input("quads", &[TessEval], InputPrimitive, "Quads"),
        input("isolines", &[TessEval], InputPrimitive, "Isolines"),
        input("invocations", &[Geometry], Invocations, "Invocations"),
        input("equal_spacing", &[TessEval], Spacing, "SpacingEqual"),
        input("fractional_even_spacing", &[TessEval], Spacing, "SpacingFractionalEven"),
        input("fractional_odd_spacing", &[TessEval], Spacing, "SpacingFractionalOdd"),
        input("cw", &[TessEval], Winding, "VertexOrderCw"),
        input("ccw", &[TessEval], Winding, "VertexOrderCcw"),
        input("point_mode", &[TessEval], Switch, "PointMode"),
        output("points", &[Geometry, Mesh], OutputPrimitive, "OutputPoints"),
        output("line_strip", &[Geometry], OutputPrimitive, "OutputLineStrip"),
        output("triangle_strip", &[Geometry], OutputPrimitive, "OutputTriangleStrip"),
        output("lines", &[Mesh], OutputPrimitive, "OutputLinesEXT"),
        output("triangles", &[Mesh], OutputPrimitive, "OutputTrianglesEXT"),
        output("vertices", &[TessControl], OutputVertices, "OutputVertices"),
        output("max_vertices", &[Geometry, Mesh], OutputVertices, "OutputVertices"),
        output("max_primitives", &[Mesh], OutputPrimitives, "OutputPrimitivesEXT"),
        output("depth_any", &[Fragment], Depth, ""),
        output("depth_greater", &[Fragment], Depth, "DepthGreater"),
        output("depth_less", &[Fragment], Depth, "DepthLess"),
        output("depth_unchanged", &[Fragment], Depth, "DepthUnchanged"),
        fragment("origin_upper_left", Switch, "", ""),
        fragment("early_fragment_tests", Switch, "EarlyFragmentTests", ""),
        fragment(
            "post_depth_coverage",
            Switch,
            "PostDepthCoverage",
            "GL_ARB_post_depth_coverage GL_EXT_post_depth_coverage",
        ),
        fragment("pixel_interlock_ordered", Interlock, "PixelInterlockOrderedEXT", INTERLOCK),
        fragment("pixel_interlock_unordered", Interlock, "PixelInterlockUnorderedEXT", INTERLOCK),
        fragment("sample_interlock_ordered", Interlock, "SampleInterlockOrderedEXT", INTERLOCK),
        fragment("sample_interlock_unordered", Interlock, "SampleInterlockUnorderedEXT", INTERLOCK),
        fragment("full_quads", Switch, "RequireFullQuadsKHR", QUADS),
        fragment("quad_derivatives", Switch, "QuadDerivativesKHR", QUADS),
    ]
};

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    ENTRIES.iter().map(|entry| entry.name)
}

/// Applies an entry. `None` if it is not one of these, else whether it belongs here.
pub(super) fn apply(
    checker: &mut Checker<'_>,
    name: Name,
    word: &str,
    value: Option<tree::ExprId>,
    site: Site,
    qualifiers: &mut Qualifiers,
) -> Option<bool> {
    let at = name.range();
    if let "origin_upper_left" | "pixel_center_integer" = word {
        let (mut is_upper_left, mut is_integer) = (word == "origin_upper_left", word == "pixel_center_integer");
        if let Some(Subject::Origin { is_upper_left: was_upper_left, is_integer: was_integer }) =
            qualifiers.subject.as_deref()
        {
            (is_upper_left, is_integer) = (is_upper_left | was_upper_left, is_integer | was_integer);
        }
        qualifiers.subject = Some(Box::new(Subject::Origin { is_upper_left, is_integer }));
    }
    match word {
        "pixel_center_integer" => {
            if checker.features.settings.target_env.is_some_and(workspace::TargetEnv::is_vulkan) {
                checker.report(codes::WRONG_TARGET, at, "`pixel_center_integer` exists only for OpenGL".into());
            }
            return Some(true);
        }
        _ if word.starts_with("blend_support_") => {
            if checker.require_gate(Gate::since(NEVER, 320).or("GL_KHR_blend_equation_advanced"), word, at) {
                checker.report(
                    codes::NOT_EXPRESSIBLE,
                    at,
                    "in Vulkan, the pipeline alone chooses the blend equation".into(),
                );
            }
            return Some(site == Site::Defaults && qualifiers.storage == Storage::Output);
        }
        // In Vulkan the render pass sets the number.
        "num_views" => {
            checker.require_extension("GL_OVR_multiview", word, at);
            layouts::number(checker, name, value);
            return Some(site == Site::Defaults && qualifiers.storage == Storage::Input);
        }
        // It only declares that the shader uses the culling flags, which the module finds by itself.
        "primitive_culling" => return Some(site == Site::Defaults),
        _ => {}
    }
    let candidates = ENTRIES.iter().filter(|entry| entry.name == word);
    let entry =
        candidates.min_by_key(|entry| (entry.storage != qualifiers.storage, !checker.features.is_in(entry.stages)))?;
    let is_on_variable = entry.aspect == Aspect::Depth || word == "origin_upper_left";
    if entry.storage != qualifiers.storage || site != if is_on_variable { Site::Global } else { Site::Defaults } {
        return Some(false);
    }
    if !checker.require_stage(entry.stages, word, at) {
        return Some(true);
    }
    checker.require_extension(entry.extensions, word, at);
    let least = match entry.aspect {
        Aspect::WorkgroupSize(_) | Aspect::Invocations => Some(1),
        Aspect::OutputVertices | Aspect::OutputPrimitives => Some(u32::from(checker.stage() != Some(Geometry))),
        Aspect::WorkgroupSizeId(_) => Some(0),
        _ => None,
    };
    let value = match least {
        Some(least) => {
            let number = layouts::number(checker, name, value);
            if number.is_some_and(|number| number < least) {
                checker.report(codes::INVALID_LAYOUT, at, format!("`{word}` must be at least {least}"));
            }
            number.map(|number| number.max(least))
        }
        None => {
            layouts::expect_no_value(checker, name, value);
            None
        }
    };
    let mode = Mode { aspect: entry.aspect, spirv: entry.spirv, value, at: checker.anchor(at) };
    // Within one declaration, a later entry overrides an earlier one.
    let is_overridden = |ambient: &Ambient| matches!(ambient, Ambient::Mode(own) if own.aspect == mode.aspect && own.aspect != Aspect::Switch);
    checker.declared.ambient.retain(|ambient| !is_overridden(ambient));
    match checker.modes().find(mode.aspect).filter(|_| mode.aspect != Aspect::Switch) {
        Some(earlier) if (earlier.spirv, earlier.value) != (mode.spirv, mode.value) => {
            checker
                .report(codes::INVALID_LAYOUT, at, format!("`{word}` contradicts an earlier layout"))
                .related(earlier.at, "the earlier one");
        }
        Some(_) => {}
        None => checker.declared.ambient.push(Ambient::Mode(mode)),
    }
    Some(true)
}

pub(super) fn declare_defaults(checker: &mut Checker<'_>, declaration: &tree::Declaration) {
    let defaults = qualifiers::read(checker, &declaration.qualifiers, Site::Defaults);
    let has_type = matches!(&declaration.kind, tree::DeclarationKind::Qualifiers { names } if !names.is_empty());
    if !has_type && defaults.get(Slot::Binding).or(defaults.get(Slot::Offset)).is_some() {
        checker.report(
            codes::INVALID_QUALIFIER,
            declaration.range,
            "a `binding` or `offset` cannot be a default".into(),
        );
    }
    checker.declared.ambient.push(Ambient::Defaults(defaults));
}
