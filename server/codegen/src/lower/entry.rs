//! The unit that declares the entry point, its modes and its whole interface.

use ir::grammar::OperandKind;
use ir::{Id, Op, Version};
use sema::constant::{SpecKind, Value};
use sema::definitions::Signature;
use sema::entry_points::{EntryPoint, Wrapper};
use sema::modes::{Aspect, Modes};
use sema::qualifiers::{Slot, Storage};
use sema::types::Ty;
use spirv::{BuiltIn, Capability, Decoration, ExecutionMode};
use syntax::ItemKey;
use workspace::Stage;

use super::functions::Callee;
use super::unit::{Lowerer, Unit};

impl Lowerer<'_> {
    /// `initialisers` are the items whose globals get their values before `main` runs.
    pub fn entry(mut self, entry: &EntryPoint, initialisers: &[ItemKey]) -> Unit {
        let (main, stage) = (&*entry.function, entry.stage);
        let mut listed = Vec::new();
        for variable in &self.interface.variables {
            let declared = &variable.declared;
            self.locate(declared.at.unwrap_or(main.at));
            match &declared.value {
                Some(Value::Specialised(spec)) if declared.is_folded() => {
                    let id = self.specialised(*spec);
                    if matches!(spec.kind, SpecKind::Operation(..)) && self.b.is_spec_constant(id) {
                        self.b.name(id, declared.name.as_str());
                    }
                }
                _ if declared.is_folded() || variable.loose_index.is_some() => {}
                // The rest may be for other entry points, so each lists only what it uses.
                _ if entry.has_own_interface() => {
                    _ = variable.qualifiers.storage.is_laid_out().then(|| self.global_variable(variable))
                }
                _ if variable.qualifiers.storage == Storage::RayPayload && stage == Stage::AnyHit => {}
                _ if declared.builtin.is_some() && !variable.is_used => {}
                _ => listed.push(self.global_variable(variable)),
            }
        }
        for variable in
            entry.wrapper.iter().filter(|_| entry.has_own_interface()).flat_map(|wrapper| &wrapper.variables)
        {
            self.locate(variable.declared.at.unwrap_or(main.at));
            listed.push(self.global_variable(variable));
        }
        self.locate(main.at);
        let function = self.entry_function(main, entry.wrapper.as_ref(), initialisers);
        self.b.entry_point(crate::job::model_of(stage), function, main.name.as_str(), &listed);
        self.execution_modes(function, entry);
        for (extension, capability) in [
            ("GL_EXT_ray_flags_primitive_culling", Capability::RayTraversalPrimitiveCullingKHR),
            ("GL_EXT_opacity_micromap", Capability::RayTracingOpacityMicromapEXT),
        ] {
            if self.features.has(extension) && (stage.is_ray_tracing() || self.features.has("GL_EXT_ray_query")) {
                self.b.capability(capability);
            }
        }
        self.finish()
    }

    fn entry_function(&mut self, main: &Signature, wrapper: Option<&Wrapper>, initialisers: &[ItemKey]) -> Id {
        let (void, callee) = (self.ty(Ty::void()), Callee { key: main.key, formats: Vec::new(), is_root: false });
        if initialisers.is_empty() && wrapper.is_none() {
            return self.import(main, callee).0;
        }
        let (start, _) = self.b.begin_function(&format!("<start {}>", main.key), void, &[]);
        self.b.name(start, &wrapper.map_or("start".to_owned(), |_| format!("{}.entry", main.name)));
        for &key in initialisers {
            let initialiser = self.b.import_function(&self.initialiser_symbol(key), void, &[]);
            self.b.emit(Op::FunctionCall, void, &[initialiser]);
        }
        match wrapper {
            Some(wrapper) => self.run_wrapped(main, wrapper),
            None => _ = self.emit_call(main, callee, &[]),
        }
        self.b.end_function();
        wrapper.into_iter().for_each(|wrapper| self.define_streams(main, wrapper));
        start
    }

    fn execution_modes(&mut self, function: Id, entry: &EntryPoint) {
        let (stage, interface) = (entry.stage, self.interface);
        let (variables, modes) = entry
            .wrapper
            .as_ref()
            .map_or((&interface.variables, &interface.modes), |wrapper| (&wrapper.variables, &wrapper.modes));
        let uses = |name| {
            variables.iter().any(|v| v.is_used && v.declared.builtin.is_some_and(|builtin| builtin.spirv == name))
        };
        // HLSL states these in the hull shader.
        let lacks = |aspect| modes.find(aspect).is_none() && entry.wrapper.is_none();
        let implied = [
            (stage == Stage::Fragment, ExecutionMode::OriginUpperLeft, None),
            (uses("FragDepth"), ExecutionMode::DepthReplacing, None),
            (uses("FragStencilRefEXT"), ExecutionMode::StencilRefReplacingEXT, None),
            (stage == Stage::Geometry && lacks(Aspect::Invocations), ExecutionMode::Invocations, Some(1)),
            (stage == Stage::TessEval && lacks(Aspect::Spacing), ExecutionMode::SpacingEqual, None),
            (stage == Stage::TessEval && lacks(Aspect::Winding), ExecutionMode::VertexOrderCcw, None),
            (modes.0.iter().any(|mode| mode.spirv == "PostDepthCoverage"), ExecutionMode::EarlyFragmentTests, None),
            (variables.iter().any(|v| v.qualifiers.get(Slot::XfbStride).is_some()), ExecutionMode::Xfb, None),
        ];
        for (_, mode, operand) in implied.into_iter().filter(|(holds, ..)| *holds) {
            self.b.execution_mode(function, mode, operand.as_slice());
        }
        for mode in modes.0.iter().filter(|mode| !mode.spirv.is_empty()) {
            if let Some(known) = ExecutionMode::from_u32(self.enumerant(OperandKind::ExecutionMode, mode.spirv)) {
                self.b.execution_mode(function, known, mode.value.as_slice());
            }
        }
        if stage.has_workgroups() {
            self.workgroup_size(function, modes);
        }
    }

    fn workgroup_size(&mut self, function: Id, modes: &Modes) {
        let axes = modes.workgroup_axes();
        let specialised = if let Value::Specialised(size) = modes.workgroup_size() { Some(size) } else { None };
        // Before Vulkan 1.3, `LocalSizeId` needs a feature that a device may lack.
        if specialised.is_some() && self.is_at_least(Version::V1_6) {
            let ids = axes.map(|axis| self.specialised(axis));
            return self.b.execution_mode(function, ExecutionMode::LocalSizeId, &ids);
        }
        self.b.execution_mode(
            function,
            ExecutionMode::LocalSize,
            &axes.map(|axis| axis.default.as_index().unwrap_or(1)),
        );
        if let Some(size) = specialised {
            let id = self.specialised(size);
            self.b.decorate(id, Decoration::BuiltIn, &[BuiltIn::WorkgroupSize as u32]);
        }
    }
}
