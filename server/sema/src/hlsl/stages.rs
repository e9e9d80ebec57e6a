//! What each stage asks of its entry point, and the execution modes that follow from attributes.

use std::sync::Arc;

use syntax::{Anchor, Code, Problem, Symbol, TokenRange};
use workspace::{Db, File, Stage, items};

use super::demands::{Demand, Demands};
use super::varyings::{Side, Varyings};
use crate::call_graph::calls;
use crate::definitions::{Parameter, Passing, Signature};
use crate::entry_points::{Connections, Wiring, Wrapper};
use crate::hir::StageUse;
use crate::modes::{Aspect, Mode};
use crate::objects::ObjectKind;
use crate::qualifiers::{Flags, Role, Storage};
use crate::types::Ty;
use crate::{codes, features};

pub(super) struct Builder<'a> {
    pub db: &'a dyn Db,
    pub file: File,
    pub function: &'a Signature,
    pub stage: Stage,
    pub wrapper: Wrapper,
    pub varyings: Varyings,
    problems: Vec<(Anchor, Problem)>,
}

pub(super) fn wrapper(
    db: &dyn Db,
    file: File,
    function: &Signature,
    stage: Stage,
    functions: &[&Arc<Signature>],
    demands: &Demands,
) -> (Wrapper, Vec<(Anchor, Problem)>) {
    let mut builder = Builder {
        db,
        file,
        function,
        stage,
        wrapper: Wrapper::default(),
        varyings: Varyings::default(),
        problems: Vec::new(),
    };
    builder.modes();
    builder.wrapper.main =
        if stage.is_ray_tracing() { builder.ray_parameters() } else { builder.connect(function, false) };
    if stage == Stage::TessControl {
        builder.patch_function(functions);
    }
    builder.finish_varyings();
    builder.check_uses(demands);
    if function.qualifiers.has(Flags::FAULTY) {
        builder.problems.retain(|(at, _)| *at != function.at);
    }
    (builder.wrapper, builder.problems)
}

pub(super) fn parameter_anchor(function: &Signature, parameter: &Parameter) -> Anchor {
    parameter.token.map_or(function.at, |token| Anchor { item: function.at.item, tokens: TokenRange::single(token) })
}

impl Builder<'_> {
    pub fn report(&mut self, code: &'static Code, at: Anchor, message: String) {
        self.problems.push((at, Problem::new(code, at.tokens, message)));
    }

    fn refuse(&mut self, at: Anchor, message: &str) {
        self.report(codes::INVALID_ENTRY_POINT, at, message.to_owned());
    }

    pub fn mode(&mut self, aspect: Aspect, spirv: &'static str, value: Option<u32>) {
        if !self.wrapper.modes.0.iter().any(|mode| mode.spirv == spirv && mode.aspect == aspect) {
            self.wrapper.modes.0.push(Mode { aspect, spirv, value, at: self.function.at });
        }
    }

    fn required(&mut self, name: &str) -> Option<&crate::definitions::Attribute> {
        let attribute = self.function.attribute(name);
        if attribute.is_none() {
            self.refuse(self.function.at, &format!("a {} entry point needs the attribute `{name}`", self.stage));
        }
        attribute
    }

    /// Adds the mode that an attribute's string stands for. An empty mode is one that Vulkan needs no word for.
    fn choice(&mut self, name: &str, aspect: Aspect, choices: &[(&str, &'static str)]) {
        let Some(attribute) = self.function.attribute(name) else { return };
        match choices.iter().find(|(text, _)| attribute.text.as_str().eq_ignore_ascii_case(text)) {
            Some(&(_, "")) => {}
            Some(&(_, mode)) => self.mode(aspect, mode, None),
            None if attribute.text == "pow2" => {
                self.report(codes::NOT_EXPRESSIBLE, attribute.at, "Vulkan has no `pow2` partitioning".into())
            }
            None => {
                let names: Vec<_> = choices.iter().map(|(text, _)| *text).collect();
                self.refuse(self.function.at, &format!("`{name}` must be one of {}", names.join(", ")));
            }
        }
    }

    fn modes(&mut self) {
        let (function, stage) = (self.function, self.stage);
        let number = |name| function.attribute(name).and_then(|attribute| attribute.numbers.first().copied());
        if matches!(stage, Stage::Mesh | Stage::Task) && features(self.db, self.file).settings.spirv_minor_version() < 4
        {
            self.report(
                codes::NOT_SUPPORTED,
                function.at,
                format!("a {stage} shader needs SPIR-V 1.4, as with the target `vulkan1.2`"),
            );
        }
        if stage.has_workgroups() {
            let sizes = self.required("numthreads").map(|attribute| attribute.numbers.clone()).unwrap_or_default();
            if sizes.contains(&0) {
                self.refuse(function.at, "a group needs at least one thread on each axis");
            }
            sizes.into_iter().zip(0..).for_each(|(size, axis)| self.mode(Aspect::WorkgroupSize(axis), "", Some(size)));
        }
        if matches!(stage, Stage::TessControl | Stage::TessEval) {
            self.choice(
                "domain",
                Aspect::InputPrimitive,
                &[("tri", "Triangles"), ("quad", "Quads"), ("isoline", "Isolines")],
            );
        }
        match stage {
            Stage::TessControl => {
                let spacings = [
                    ("integer", "SpacingEqual"),
                    ("fractional_even", "SpacingFractionalEven"),
                    ("fractional_odd", "SpacingFractionalOdd"),
                ];
                self.choice("partitioning", Aspect::Spacing, &spacings);
                self.required("outputtopology");
                let topologies = [
                    ("point", "PointMode"),
                    ("line", ""),
                    ("triangle_cw", "VertexOrderCw"),
                    ("triangle_ccw", "VertexOrderCcw"),
                ];
                self.choice("outputtopology", Aspect::Winding, &topologies);
                self.required("outputcontrolpoints");
                self.mode(
                    Aspect::OutputVertices,
                    "OutputVertices",
                    Some(number("outputcontrolpoints").unwrap_or(1).clamp(1, 32)),
                );
            }
            Stage::Geometry => {
                self.required("maxvertexcount");
                self.mode(Aspect::OutputVertices, "OutputVertices", Some(number("maxvertexcount").unwrap_or(1)));
                self.mode(Aspect::Invocations, "Invocations", Some(number("instance").unwrap_or(1)));
            }
            Stage::Mesh => {
                self.required("outputtopology");
                let topologies =
                    [("point", "OutputPoints"), ("line", "OutputLinesEXT"), ("triangle", "OutputTrianglesEXT")];
                self.choice("outputtopology", Aspect::OutputPrimitive, &topologies);
            }
            Stage::Fragment => self.fragment_modes(),
            _ => {}
        }
    }

    fn fragment_modes(&mut self) {
        for attribute in &self.function.attributes {
            let modes: &[&str] = match attribute.name.as_str() {
                "earlydepthstencil" => &["EarlyFragmentTests"],
                "vk::post_depth_coverage" => &["PostDepthCoverage"],
                "vk::early_and_late_tests" => &["EarlyAndLateFragmentTestsAMD"],
                "vk::depth_unchanged" => &["DepthUnchanged"],
                "vk::stencil_ref_unchanged_front" => &["StencilRefUnchangedFrontAMD"],
                "vk::stencil_ref_greater_equal_front" => &["StencilRefGreaterFrontAMD"],
                "vk::stencil_ref_less_equal_front" => &["StencilRefLessFrontAMD"],
                "vk::stencil_ref_unchanged_back" => &["StencilRefUnchangedBackAMD"],
                "vk::stencil_ref_greater_equal_back" => &["StencilRefGreaterBackAMD"],
                "vk::stencil_ref_less_equal_back" => &["StencilRefLessBackAMD"],
                "waveopsincludehelperlanes" => &["MaximallyReconvergesKHR", "RequireFullQuadsKHR"],
                _ => &[],
            };
            modes.iter().for_each(|mode| self.mode(Aspect::Switch, mode, None));
        }
    }

    /// `is_patch` for the function that a hull shader runs once for its whole patch.
    fn connect(&mut self, function: &Signature, is_patch: bool) -> Connections {
        self.varyings.begin_function();
        let points =
            self.wrapper.modes.value(Aspect::OutputVertices).filter(|_| self.stage == Stage::TessControl && !is_patch);
        let output = Side { storage: Storage::Output, count: points, ..Side::default() };
        let inputs: Vec<Wiring> =
            function.parameters.iter().map(|parameter| self.input(function, parameter, is_patch)).collect();
        let result = match function.result {
            ty if ty.is_void() => Wiring::None,
            _ if self.stage.has_workgroups() || self.stage == Stage::Geometry => {
                self.refuse(function.at, &format!("a {} entry point must return `void`", self.stage));
                Wiring::None
            }
            ty => self.wire(ty, &function.qualifiers, output, function.at),
        };
        let outputs: Vec<Wiring> =
            function.parameters.iter().map(|parameter| self.output(function, parameter, output)).collect();
        if !is_patch {
            self.check_roles();
        }
        Connections { parameters: inputs.into_iter().zip(outputs).collect(), result }
    }

    fn input(&mut self, function: &Signature, parameter: &Parameter, is_patch: bool) -> Wiring {
        let (at, ty, qualifiers) = (
            parameter_anchor(function, parameter),
            parameter.ty,
            parameter.qualifiers.as_deref().cloned().unwrap_or_default(),
        );
        let side = Side { storage: Storage::Input, ..Side::default() };
        let each =
            |builder: &mut Self, element, side| Wiring::Each(Box::new(builder.wire(element, &qualifiers, side, at)));
        match (ty.object(), parameter.role(), self.stage) {
            (Some(stream), ..) if stream.is_stream() => Wiring::None,
            (Some(patch), _, Stage::TessControl | Stage::TessEval | Stage::Geometry) if patch.is_patch() => {
                let reads_outputs = self.stage == Stage::TessControl && patch.kind == ObjectKind::OutputPatch;
                let expected = match reads_outputs {
                    true => self.wrapper.modes.value(Aspect::OutputVertices),
                    false => self
                        .function
                        .parameters
                        .iter()
                        .find_map(|own| own.ty.object().filter(|own| own.kind == patch.kind))
                        .map(|own| own.count),
                };
                if let Some(expected) = expected.filter(|&expected| is_patch && expected != patch.count) {
                    self.refuse(
                        at,
                        &format!("this patch has {} points, but the hull shader's has {expected}", patch.count),
                    );
                }
                each(
                    self,
                    patch.element,
                    Side {
                        storage: if reads_outputs { Storage::Output } else { Storage::Input },
                        count: Some(patch.count),
                        is_second_look: reads_outputs,
                        ..side
                    },
                )
            }
            _ if ty.contains(&Ty::is_object) || qualifiers.has(Flags::UNIFORM) => {
                self.report(
                    codes::NOT_SUPPORTED,
                    at,
                    "a uniform or a resource as a parameter of an entry point is not supported".into(),
                );
                Wiring::None
            }
            (_, Some(Role::Primitive(mode, vertices)), Stage::Geometry) => {
                self.mode(Aspect::InputPrimitive, mode, None);
                if ty.as_array().is_none_or(|(_, length)| length.known() != Some(vertices)) && !ty.is_error() {
                    self.refuse(at, &format!("this primitive is an array of {vertices} vertices"));
                }
                each(self, ty.part(0).unwrap_or(ty), Side { count: Some(vertices), ..side })
            }
            (_, Some(Role::Payload), Stage::Mesh) if parameter.passing == Passing::In => {
                self.whole(ty, Storage::TaskPayload, parameter.name, at)
            }
            (_, Some(role), Stage::Mesh) if role.is_mesh_output() && parameter.passing == Passing::Out => Wiring::None,
            (_, Some(_), stage) => {
                self.refuse(at, &format!("a parameter of a {stage} entry point cannot be declared this way"));
                Wiring::None
            }
            _ if parameter.passing.reads() => self.wire(ty, &qualifiers, side, at),
            _ => Wiring::None,
        }
    }

    fn output(&mut self, function: &Signature, parameter: &Parameter, side: Side) -> Wiring {
        let (at, ty, qualifiers) = (
            parameter_anchor(function, parameter),
            parameter.ty,
            parameter.qualifiers.as_deref().cloned().unwrap_or_default(),
        );
        if let Some(stream) = ty.object().filter(|object| object.is_stream()) {
            let mode = match stream.kind {
                ObjectKind::PointStream => "OutputPoints",
                ObjectKind::LineStream => "OutputLineStrip",
                _ => "OutputTriangleStrip",
            };
            if self.stage != Stage::Geometry || parameter.passing != Passing::InOut {
                self.refuse(at, "a stream is an `inout` parameter of a geometry shader");
            }
            self.mode(Aspect::OutputPrimitive, mode, None);
            let earlier = function.parameters.iter().take_while(|other| !std::ptr::eq(*other, parameter));
            let number =
                earlier.filter(|other| other.ty.object().is_some_and(|object| object.is_stream())).count() as u32;
            return self.wire(stream.element, &qualifiers, Side { stream: Some((stream.element, number)), ..side }, at);
        }
        match parameter.role() {
            _ if !parameter.passing.copies_back() || ty.contains(&Ty::is_object) => Wiring::None,
            Some(role) if role.is_mesh_output() && self.stage == Stage::Mesh => {
                self.mesh_output(role, parameter, at);
                Wiring::None
            }
            Some(_) => Wiring::None,
            None if self.stage.has_workgroups() => {
                self.refuse(at, &format!("a {} entry point has no such outputs", self.stage));
                Wiring::None
            }
            None => self.wire(ty, &qualifiers, side, at),
        }
    }

    fn mesh_output(&mut self, role: Role, parameter: &Parameter, at: Anchor) {
        let Some((element, count)) =
            parameter.ty.as_array().and_then(|(element, length)| Some((element, length.known()?)))
        else {
            return self.refuse(at, "an output of a mesh shader is an array");
        };
        if self
            .function
            .parameters
            .iter()
            .take_while(|other| !std::ptr::eq(*other, parameter))
            .any(|other| other.role() == Some(role))
        {
            return self.refuse(at, "a mesh shader has only one output of this kind");
        }
        let mut qualifiers = parameter.qualifiers.as_deref().cloned().unwrap_or_default();
        let (aspect, mode) = if role == Role::Vertices {
            (Aspect::OutputVertices, "OutputVertices")
        } else {
            (Aspect::OutputPrimitives, "OutputPrimitivesEXT")
        };
        if self.wrapper.modes.value(aspect).is_some_and(|earlier| earlier != count) {
            self.refuse(at, "`indices` and `primitives` must have the same length");
        }
        self.mode(aspect, mode, Some(count));
        if role == Role::Indices {
            let (builtin, width) = match self.wrapper.modes.find(Aspect::OutputPrimitive).map(|mode| mode.spirv) {
                Some("OutputPoints") => ("PrimitivePointIndicesEXT", 1),
                Some("OutputLinesEXT") => ("PrimitiveLineIndicesEXT", 2),
                Some(_) => ("PrimitiveTriangleIndicesEXT", 3),
                None => return,
            };
            if !element.numeric().is_some_and(|numeric| numeric.scalar.is_integer() && numeric.count() == width) {
                return self
                    .refuse(at, &format!("each primitive has {}", crate::check::counted(width, "whole number")));
            }
            qualifiers.builtin = Some(Symbol::new(builtin));
        }
        self.wire(
            element,
            &qualifiers,
            Side { storage: Storage::Output, count: Some(count), mesh: Some((role, parameter.ty)), ..Side::default() },
            at,
        );
    }

    fn check_roles(&mut self) {
        let (at, modes) = (self.function.at, &self.wrapper.modes);
        let has_role = |role| self.function.parameters.iter().any(|parameter| parameter.role() == Some(role));
        match self.stage {
            Stage::Mesh
                if has_role(Role::Vertices) != has_role(Role::Indices)
                    || (has_role(Role::Primitives) && !has_role(Role::Indices)) =>
            {
                self.refuse(at, "a mesh shader with outputs needs both `vertices` and `indices`");
            }
            Stage::Mesh => {
                self.mode(Aspect::OutputVertices, "OutputVertices", Some(1));
                self.mode(Aspect::OutputPrimitives, "OutputPrimitivesEXT", Some(1));
            }
            Stage::Geometry => {
                let (has_input, has_output) =
                    (modes.find(Aspect::InputPrimitive).is_some(), modes.find(Aspect::OutputPrimitive).is_some());
                if !has_input {
                    self.report(
                        codes::NOT_EXPRESSIBLE,
                        at,
                        "Vulkan needs to know a geometry shader's primitive, as by `triangle`".into(),
                    );
                }
                if !has_output {
                    self.mode(Aspect::OutputPrimitive, "OutputPoints", None);
                }
            }
            _ => {}
        }
    }

    fn patch_function(&mut self, functions: &[&Arc<Signature>]) {
        let Some((name, at)) = self.required("patchconstantfunc").map(|attribute| (attribute.text, attribute.at))
        else {
            return;
        };
        let Some(&function) = functions.iter().rfind(|function| function.name == name) else {
            return self.report(codes::UNKNOWN_NAME, at, format!("cannot find the function `{name}`"));
        };
        let connections = self.connect(function, true);
        let invocation = self.invocation_id();
        self.wrapper.patch = Some((function.clone(), connections, invocation));
    }

    fn ray_parameters(&mut self) -> Connections {
        let (function, stage) = (self.function, self.stage);
        let wanted: &[Storage] = match stage {
            Stage::AnyHit | Stage::ClosestHit => &[Storage::IncomingRayPayload, Storage::HitAttribute],
            Stage::Miss => &[Storage::IncomingRayPayload],
            Stage::Callable => &[Storage::IncomingCallableData],
            _ => &[],
        };
        if function.parameters.len() != wanted.len() {
            self.refuse(
                function.at,
                &format!("a {stage} entry point takes {}", crate::check::counted(wanted.len(), "parameter")),
            );
        }
        if !function.result.is_void() && !function.result.is_error() {
            self.refuse(function.at, &format!("a {stage} entry point must return `void`"));
        }
        let mut connections = Connections::default();
        for (parameter, &storage) in function.parameters.iter().zip(wanted) {
            let (at, ty) = (parameter_anchor(function, parameter), parameter.ty);
            let (passing, word) =
                if storage == Storage::HitAttribute { (Passing::In, "in") } else { (Passing::InOut, "inout") };
            if parameter.passing != passing {
                self.refuse(at, &format!("`{}` must be `{word}`", parameter.name));
            }
            if !ty.is_error() && (ty.as_struct().is_none_or(|class| !class.is_complete) || ty.contains(&Ty::is_object))
            {
                self.refuse(at, &format!("`{}` must be a struct of numbers", parameter.name));
            }
            connections.parameters.push((self.whole(ty, storage, parameter.name, at), Wiring::None));
        }
        connections
    }

    /// Checks what the entry point reaches against its stage.
    fn check_uses(&mut self, demands: &Demands) {
        let (db, stage) = (self.db, self.stage);
        let size = |axis| self.wrapper.modes.value(Aspect::WorkgroupSize(axis)).unwrap_or(1);
        let group = match () {
            _ if !stage.has_workgroups() || features(db, self.file).settings.hlsl.model < (6, 6) => None,
            _ if size(0) % 2 == 0 && size(1) % 2 == 0 => Some("DerivativeGroupQuadsKHR"),
            _ => (size(0) % 4 == 0 && size(1) == 1 && size(2) == 1).then_some("DerivativeGroupLinearKHR"),
        };
        self.wrapper.has_derivatives = stage == Stage::Fragment;
        let roots = self.wrapper.roots(self.function);
        let mut misfits = Vec::new();
        for &demand in roots.iter().flat_map(|&root| demands.of(root)) {
            let Demand::Use(used) = demand else {
                self.wrapper.is_ordered = stage == Stage::Fragment;
                continue;
            };
            if let Some(mode) = group.filter(|_| used.is_derivative) {
                self.wrapper.has_derivatives = true;
                self.mode(Aspect::Switch, mode, None);
            }
            let fits = if used.is_derivative { self.wrapper.has_derivatives } else { used.stages.contains(&stage) };
            misfits.extend((!fits).then_some(used));
        }
        if !misfits.is_empty() {
            self.report_uses(&roots, &misfits);
        }
        if self.wrapper.is_ordered {
            let reads = |name| {
                self.wrapper
                    .variables
                    .iter()
                    .any(|variable| variable.declared.builtin.is_some_and(|builtin| builtin.spirv == name))
            };
            let mode = match () {
                _ if reads("SampleId") => "SampleInterlockOrderedEXT",
                _ if reads("ShadingRateKHR") => "ShadingRateInterlockOrderedEXT",
                _ => "PixelInterlockOrderedEXT",
            };
            self.mode(Aspect::Interlock, mode, None);
        }
    }

    fn report_uses(&mut self, roots: &[Symbol], misfits: &[StageUse]) {
        for (code, routine) in calls(self.db, self.file).reached_from(roots) {
            for used in routine.stage_uses.iter().filter(|used| misfits.contains(used)) {
                for (item, body) in code.bodies(self.db, items(self.db, self.file)) {
                    for (_, tokens) in body.stage_uses.iter().filter(|(other, _)| other == used) {
                        self.report_use(used, Anchor { item, tokens: *tokens });
                    }
                }
            }
        }
    }

    fn report_use(&mut self, used: &StageUse, at: Anchor) {
        let (name, entry, stage) = (used.name, self.function.name, self.stage);
        // DXC objects only if the call survives optimisation, which is often not so.
        let (code, message) = match used.is_derivative {
            true => (
                codes::NO_DERIVATIVES,
                format!(
                    "`{name}` has no neighbours to compare in the {stage} shader `{entry}`, so it takes them as equal"
                ),
            ),
            false => (codes::WRONG_STAGE, format!("`{name}` is not available in the {stage} shader `{entry}`")),
        };
        self.report(code, at, message);
    }
}
