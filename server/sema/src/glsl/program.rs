//! Rules that concern all of a shader's declarations together.

use rustc_hash::FxHashMap;
use syntax::{Anchor, Code, Problem, Symbol, TokenRange};
use workspace::{Stage, TargetEnv};

use crate::builtins::Api;
use crate::codes;
use crate::dialect::Features;
use crate::interface::{Event, Interface, Variable};
use crate::layout::locations;
use crate::modes::Aspect;
use crate::qualifiers::{Flags, Slot, Storage};
use crate::types::{Dimension, ImageClass, Length, Ty, TyKind};

struct Review<'a> {
    interface: &'a Interface,
    features: &'a Features,
    problems: Vec<(Option<Anchor>, Problem)>,
}

pub(super) fn check(interface: &Interface, features: &Features) -> Vec<(Option<Anchor>, Problem)> {
    let mut review = Review { interface, features, problems: Vec::new() };
    review.stage();
    review.payloads();
    review.single_declarations();
    review.overlapping_locations();
    review.late_redeclarations();
    review.fragment_outputs();
    review.block_names();
    review.uniform_locations();
    review.problems.extend(super::transform_feedback::check(interface));
    review.problems.extend(super::atomic_counters::overlaps(interface));
    let is_vulkan = features
        .settings
        .target_env
        .map_or_else(|| interface.variables.iter().any(is_vulkan_only), TargetEnv::is_vulkan);
    for variable in &interface.variables {
        review.arrayed_size(variable);
        review.nested_descriptors(variable);
        if is_vulkan
            && variable.declared.at.is_some()
            && !variable.qualifiers.has(Flags::FAULTY)
            && !variable.ty.is_error()
        {
            review.vulkan_rules(variable);
        }
    }
    review.problems
}

/// With no target named, one such declaration shows that the shader is for Vulkan.
pub(crate) fn is_vulkan_only(variable: &Variable) -> bool {
    let (qualifiers, ty) = (&variable.declared.qualifiers, variable.ty.innermost());
    qualifiers.get(Slot::Set).is_some()
        || qualifiers.storage == Storage::PushConstant
        || matches!(ty.kind(), TyKind::Sampler { .. } | TyKind::AccelerationStructure)
        || ty.image().is_some_and(|image| image.class == ImageClass::Texture || image.dimension == Dimension::Subpass)
        || variable.declared.builtin.is_some_and(|builtin| builtin.availability.api == Some(Api::Vulkan))
}

impl Review<'_> {
    fn report(&mut self, code: &'static Code, at: Option<Anchor>, message: String) -> &mut Problem {
        let tokens = at.map_or(TokenRange::default(), |at| at.tokens);
        &mut self.problems.push_mut((at, Problem::new(code, tokens, message))).1
    }

    fn stage(&mut self) {
        use Aspect::*;
        let Some(stage) = self.interface.stage else { return };
        let required: &[(Aspect, &str)] = match stage {
            Stage::TessControl => &[(OutputVertices, "layout(vertices = 3) out;")],
            Stage::TessEval => &[(InputPrimitive, "layout(triangles) in;")],
            Stage::Geometry => &[
                (InputPrimitive, "layout(triangles) in;"),
                (OutputPrimitive, "layout(triangle_strip) out;"),
                (OutputVertices, "layout(max_vertices = 3) out;"),
            ],
            Stage::Mesh => &[
                (OutputPrimitive, "layout(triangles) out;"),
                (OutputVertices, "layout(max_vertices = 64) out;"),
                (OutputPrimitives, "layout(max_primitives = 64) out;"),
            ],
            _ => &[],
        };
        let missing: Vec<_> = required
            .iter()
            .filter(|(aspect, _)| self.interface.modes.find(*aspect).is_none())
            .map(|(_, text)| *text)
            .collect();
        if !missing.is_empty() && !self.interface.defaults.iter().any(|defaults| defaults.has(Flags::FAULTY)) {
            self.report(
                codes::INVALID_LAYOUT,
                None,
                format!("the {stage} stage needs a declaration such as `{}`", missing.join(" ")),
            );
        }
        if self.features.settings.spirv_minor_version() < 4
            && (stage.is_ray_tracing() || matches!(stage, Stage::Task | Stage::Mesh))
        {
            self.report(
                codes::WRONG_TARGET,
                None,
                format!("the {stage} stage needs SPIR-V 1.4, as with the target `vulkan1.2`"),
            );
        }
    }

    fn late_redeclarations(&mut self) {
        let history = &self.interface.history;
        for (index, event) in history.iter().enumerate() {
            let earlier = || {
                history[..index].iter().filter_map(|event| match event {
                    Event::Used(global) => Some((global, true)),
                    Event::Redeclared(global, _) => Some((global, false)),
                    Event::BlockRedeclared(..) => None,
                })
            };
            match event {
                Event::BlockRedeclared(storage, at) => {
                    let mut members = earlier().filter(|(global, _)| global.qualifiers.storage == *storage);
                    if members.any(|(global, _)| global.builtin.is_some_and(super::redeclarations::is_per_vertex)) {
                        self.report(
                            codes::INVALID_DECLARATION,
                            Some(*at),
                            "`gl_PerVertex` must be declared before its members are used".into(),
                        );
                    }
                }
                Event::Redeclared(global, Some(highest)) if !global.name.as_str().contains("[]") => {
                    if global.ty.part_count().is_some_and(|count| count <= *highest as usize) {
                        self.report(
                            codes::INVALID_ARRAY_SIZE,
                            global.at,
                            format!("this size leaves out the index {highest}, which is already used"),
                        );
                    }
                }
                Event::Redeclared(global, _) => {
                    let must_come_first = global.qualifiers.has(Flags::INVARIANT)
                        || global.builtin.is_some_and(|builtin| matches!(builtin.spirv, "FragCoord" | "FragDepth"));
                    let first = earlier().find(|(other, _)| other.key == global.key);
                    if must_come_first && first.is_some_and(|(_, is_use)| is_use) {
                        self.report(
                            codes::INVALID_DECLARATION,
                            global.at,
                            format!("`{}` must be declared before it is used", global.name),
                        );
                    }
                }
                Event::Used(_) => {}
            }
        }
    }

    fn fragment_outputs(&mut self) {
        if self.interface.stage != Some(Stage::Fragment) {
            return;
        }
        let outputs =
            self.interface.variables.iter().filter(|v| v.is_user_varying() && v.qualifiers.storage == Storage::Output);
        let own: Vec<&Variable> = outputs.filter(|output| output.declared.builtin.is_none()).collect();
        if self.features.settings.version.is_es() && own.len() > 1 {
            for output in own.iter().filter(|output| {
                output.declared.qualifiers.get(Slot::Location).is_none() && !output.qualifiers.has(Flags::FAULTY)
            }) {
                self.report(
                    codes::INVALID_LAYOUT,
                    output.declared.at,
                    "in GLSL ES, each of several outputs needs a location".into(),
                );
            }
        }
    }

    /// A block's name is taken for the whole of the file.
    fn block_names(&mut self) {
        let mut blocks: FxHashMap<Symbol, Anchor> = FxHashMap::default();
        for Variable { declared, ty, .. } in &self.interface.variables {
            let Some(at) = declared.at else { continue };
            if let Some(&earlier) = blocks.get(&declared.name) {
                self.report(
                    codes::REDEFINITION,
                    Some(at),
                    format!("`{}` is already the name of a block", declared.name),
                )
                .related(earlier, "the block");
            }
            blocks.extend(ty.block().map(|block| (block.name, at)));
        }
    }

    fn payloads(&mut self) {
        for used in &self.interface.payload_uses {
            if self.interface.payload(used.storage, used.location).is_none() && !self.features.settings.is_header {
                let keyword = super::qualifiers::quote(used.storage, Flags::empty());
                self.report(
                    codes::INVALID_ARGUMENT,
                    Some(used.at),
                    format!("no {keyword} variable has the location {}", used.location),
                );
            }
        }
    }

    /// What a shader may have only one of.
    fn single_declarations(&mut self) {
        let mut seen: FxHashMap<String, Anchor> = FxHashMap::default();
        for Variable { declared, ty, .. } in &self.interface.variables {
            let (Some(at), storage) = (declared.at, declared.qualifiers.storage) else { continue };
            let keyword = || super::qualifiers::quote(storage, Flags::empty());
            let what =
                match (storage, declared.qualifiers.get(Slot::ConstantId), declared.qualifiers.get(Slot::Location)) {
                    (_, Some(id), _) => format!("a constant with the id {id}"),
                    (Storage::PushConstant, ..) => "a block of push constants".into(),
                    (Storage::ShaderRecord, ..) => "a shader record".into(),
                    (
                        Storage::TaskPayload
                        | Storage::IncomingRayPayload
                        | Storage::HitAttribute
                        | Storage::IncomingCallableData,
                        ..,
                    ) => {
                        format!("a {} variable", keyword())
                    }
                    (Storage::RayPayload | Storage::CallableData, _, Some(location)) => {
                        format!("a {} variable at location {location}", keyword())
                    }
                    _ => match ty.block() {
                        Some(block) => format!("a {} block named `{}`", keyword(), block.name),
                        None => continue,
                    },
                };
            if let Some(&earlier) = seen.get(&what) {
                self.report(codes::REDEFINITION, Some(at), format!("there is already {what}"))
                    .related(earlier, "the earlier one");
            }
            seen.entry(what).or_insert(at);
        }
    }

    fn overlapping_locations(&mut self) {
        // A stated location is below it, so what overlaps at all does so there too.
        const MOST_LOCATIONS: u32 = 4096;
        let mut kinds = FxHashMap::default();
        let mut taken: FxHashMap<(Storage, u32, u32, u32), &Variable> = FxHashMap::default();
        let is_vulkan = self.features.settings.target_env.is_some_and(TargetEnv::is_vulkan);
        for variable in self.interface.variables.iter().filter(|variable| variable.is_user_varying()) {
            let (storage, index) = (variable.qualifiers.storage, variable.qualifiers.get(Slot::Index).unwrap_or(0));
            let (mut clash, mut misfit) = (None, None);
            for (first, ty, qualifiers) in self.interface.located_parts(variable) {
                let start = qualifiers.get(Slot::Component).unwrap_or(0);
                let width = ty
                    .innermost()
                    .numeric()
                    .map_or(4, |vector| u32::from(vector.rows) * vector.scalar.bits().div_ceil(32));
                let cells = (first..first.saturating_add(locations(ty)).min(MOST_LOCATIONS))
                    .flat_map(|at| (start..4.min(start + width)).map(move |c| (at, c)));
                let kind = (
                    ty.innermost().scalar().map(|scalar| (scalar.is_float(), scalar.bits())),
                    qualifiers.flags & (Flags::FLAT | Flags::NO_PERSPECTIVE | Flags::AUXILIARY),
                );
                for (location, component) in cells {
                    misfit = misfit.or(kinds
                        .insert((storage, index, location), kind)
                        .filter(|&other| other != kind)
                        .map(|_| location));
                    clash = clash.or(taken
                        .insert((storage, index, location, component), variable)
                        .map(|other| (location, other)));
                }
            }
            if let (None, Some(location)) = (clash, misfit) {
                let message =
                    format!("all that shares location {location} needs one kind of number and one interpolation");
                self.report(codes::INVALID_LAYOUT, variable.declared.at, message);
            }
            let Some((location, other)) = clash else { continue };
            if variable.declared.builtin.is_some() {
                self.clash_with_builtin(variable, other, location);
                continue;
            }
            // OpenGL lets vertex inputs share a location.
            let may_alias = !is_vulkan
                && storage == Storage::Input
                && self.interface.stage == Some(Stage::Vertex)
                && self.features.settings.target_env.is_some();
            let code = if may_alias { codes::NOT_EXPRESSIBLE } else { codes::INVALID_LAYOUT };
            let problem = self.report(code, variable.declared.at, format!("location {location} is already taken"));
            problem.related.extend(other.declared.at.map(|at| (at, "it is taken by this".to_owned())));
        }
    }

    fn clash_with_builtin(&mut self, builtin: &Variable, other: &Variable, location: u32) {
        let (name, other_name) = (builtin.declared.name, other.declared.name);
        if other.declared.builtin.is_some() {
            self.report(codes::INVALID_LAYOUT, None, format!("a shader cannot use both `{other_name}` and `{name}`"));
        } else {
            self.report(
                codes::NOT_EXPRESSIBLE,
                other.declared.at,
                format!("location {location} is also that of `{name}`"),
            );
        }
    }

    fn nested_descriptors(&mut self, variable: &Variable) {
        if variable.is_resource() && variable.ty.as_array().is_some_and(|(element, _)| element.as_array().is_some()) {
            let message = "an array of arrays of resources, which Vulkan lacks, is not supported yet";
            self.report(codes::NOT_SUPPORTED, variable.declared.at, message.into());
        }
    }

    fn uniform_locations(&mut self) {
        fn count(ty: Ty) -> u32 {
            match (ty.as_array(), ty.as_struct()) {
                (Some((element, length)), _) => count(element).saturating_mul(length.known().unwrap_or(1)),
                (_, Some(structure)) => {
                    structure.members.iter().fold(0, |sum, member| count(member.ty).saturating_add(sum))
                }
                _ => 1,
            }
        }
        let mut taken: Vec<std::ops::Range<u32>> = Vec::new();
        for variable in self.interface.variables.iter().filter(|v| v.qualifiers.storage == Storage::Uniform) {
            let Some(first) = variable.qualifiers.get(Slot::Location) else { continue };
            let own = first..first.saturating_add(count(variable.ty));
            if taken.iter().any(|other| other.start < own.end && own.start < other.end) {
                self.report(
                    codes::INVALID_LAYOUT,
                    variable.declared.at,
                    "another uniform has one of these locations".into(),
                );
            }
            taken.push(own);
        }
    }

    fn arrayed_size(&mut self, variable: &Variable) {
        let wanted = self.interface.modes.arrayed_length(self.interface.stage, &variable.qualifiers);
        if let (Some(Length::Fixed(wanted)), Some((_, Length::Fixed(stated)))) =
            (wanted, variable.declared.ty.as_array())
            && stated != wanted
            && !variable.qualifiers.has(Flags::PER_VERTEX)
        {
            let message = format!("this array's size must be {wanted}, as the stage's layout says, or be left out");
            self.report(codes::INVALID_ARRAY_SIZE, variable.declared.at, message);
        }
    }

    fn vulkan_rules(&mut self, variable: &Variable) {
        let stated = &variable.declared.qualifiers;
        let is_located = stated.get(Slot::Location).is_some()
            || variable
                .ty
                .innermost()
                .as_struct()
                .is_some_and(|block| block.members.iter().any(|m| m.qualifiers.get(Slot::Location).is_some()));
        let (message, help) = if variable.loose_index.is_some() {
            (
                "in Vulkan, a uniform that is not a sampler or image must be in a block",
                "wrap it: `layout(binding = 0) uniform Name { ... };`",
            )
        } else if variable.is_resource() && stated.get(Slot::Binding).is_none() && !stated.has(Flags::BUFFER_REFERENCE)
        {
            ("in Vulkan, a resource needs a binding", "add `layout(binding = N)`")
        } else if variable.is_user_varying() && !is_located {
            ("in Vulkan, an input or output needs a location", "add `layout(location = N)`")
        } else {
            return;
        };
        self.report(codes::INVALID_LAYOUT, variable.declared.at, message.into()).help(help.into());
    }
}
