//! naga's module to ours, by way of SPIR-V.

use std::borrow::Cow;
use std::sync::Arc;

use naga::back::spv::{self, WriterFlags};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Module, ShaderStage};
use workspace::Stage;

use super::positions::Statements;
use super::{Checked, Shader, descriptors, overrides, workgroup};
use crate::{EntryPoint, Failure, Linked, Program};

/// naga gives one type to a buffer's contents and to local copies of them, layout and all. That is
/// valid only up to SPIR-V 1.4, which every later target accepts.
const NEWEST_MINOR_VERSION: u8 = 4;

pub(super) struct Translation {
    pub shader: Arc<Shader>,
    pub checked: Arc<Checked>,
}

impl Program for Translation {
    fn entry_points(&self) -> Vec<EntryPoint> {
        let declared = self.checked.module.entry_points.iter();
        declared.map(|entry| EntryPoint { name: entry.name.clone(), stage: stage(entry.stage) }).collect()
    }

    fn naga_module(&self, entry_points: &[EntryPoint]) -> Option<Result<Module, Failure>> {
        Some(narrowed(self, entry_points).map(|(module, _)| module.into_owned()))
    }

    fn link(self: Box<Self>, entry_points: &[EntryPoint], with_positions: bool) -> Result<Linked, Failure> {
        let shader = &self.shader;
        let (mut module, info) = narrowed(&self, entry_points)?;
        let statements = with_positions.then(|| Statements::number(module.to_mut()));

        let options = spv::Options {
            lang_version: (1, shader.target.spirv_minor_version().min(NEWEST_MINOR_VERSION)),
            // The default flips Y, which wgpu leaves to the viewport.
            flags: WriterFlags::DEBUG | WriterFlags::LABEL_VARYINGS | WriterFlags::CLAMP_FRAG_DEPTH,
            force_loop_bounding: false,
            debug_info: statements.as_ref().map(|statements| spv::DebugInfo {
                source_code: &statements.blank_source,
                file_name: "",
                language: spv::SourceLanguage::WGSL,
            }),
            ..spv::Options::default()
        };
        let words = spv::write_vec(&module, &info, &options, None)
            .map_err(|error| Failure::Uncompilable(format!("naga cannot write this as SPIR-V: {error}")))?;
        let mut module = ir::read_words(&words)
            .map_err(|error| Failure::Uncompilable(format!("naga wrote a malformed module: {error}")))?;
        statements.iter().for_each(|statements| statements.apply(&mut module));
        workgroup::remove_layouts(&mut module);
        descriptors::allow_unsized_arrays(&mut module);
        module.source = ir::Source { language: Some((spirv::SourceLanguage::WGSL, 0)), ..ir::Source::default() };

        let spans = statements.map(|statements| statements.spans).unwrap_or_default();
        let shader = shader.clone();
        let locate = move |at: u32| spans.get(at as usize).filter(|span| span.is_defined()).map(|s| shader.at_span(*s));
        Ok(Linked { module, locate: Box::new(locate) })
    }
}

/// With just `entry_points`, and with values for the overrides.
fn narrowed<'a>(
    Translation { shader, checked: whole }: &'a Translation,
    entry_points: &[EntryPoint],
) -> Result<(Cow<'a, Module>, Cow<'a, ModuleInfo>), Failure> {
    if entry_points.len() == whole.module.entry_points.len() && whole.module.overrides.is_empty() {
        return Ok((Cow::Borrowed(&whole.module), Cow::Borrowed(&whole.info)));
    }
    // naga drops what is unused both when it narrows a module and when it applies overrides.
    let part = with_only(entry_points, whole.module.clone())?;
    let (module, info) =
        overrides::resolve(shader, &part.module, &part.info).map_err(|note| Failure::Uncompilable(note.message))?;
    let mut module = module.into_owned();
    module.entry_points.truncate(entry_points.len());
    Ok((Cow::Owned(module), Cow::Owned(info.into_owned())))
}

/// Also adds, at the end, entry points that hold on to the resources. The caller removes them.
fn with_only(entry_points: &[EntryPoint], mut module: Module) -> Result<Checked, Failure> {
    module.entry_points.retain(|entry| entry_points.iter().any(|wanted| wanted.name == entry.name));
    let resources = module.global_variables.iter().filter(|(_, global)| global.binding.is_some());
    module.entry_points.extend(resources.map(|(handle, _)| holder(handle)));
    naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module);
    Ok(Checked { info: info.map_err(|error| Failure::Internal(error.to_string()))?, module })
}

/// An entry point that only mentions one resource. Two in one entry point could clash by their bindings.
fn holder(resource: naga::Handle<naga::GlobalVariable>) -> naga::EntryPoint {
    let mut function = naga::Function::default();
    let mention = function.expressions.append(naga::Expression::GlobalVariable(resource), naga::Span::UNDEFINED);
    function.named_expressions.insert(mention, String::new());
    naga::EntryPoint {
        name: format!("<holder {}>", resource.index()),
        stage: ShaderStage::Compute,
        early_depth_test: None,
        workgroup_size: [1; 3],
        workgroup_size_overrides: None,
        function,
        mesh_info: None,
        task_payload: None,
        incoming_ray_payload: None,
    }
}

pub(crate) fn stage(stage: ShaderStage) -> Stage {
    match stage {
        ShaderStage::Vertex => Stage::Vertex,
        ShaderStage::Task => Stage::Task,
        ShaderStage::Mesh => Stage::Mesh,
        ShaderStage::Fragment => Stage::Fragment,
        ShaderStage::Compute => Stage::Compute,
        ShaderStage::RayGeneration => Stage::RayGeneration,
        ShaderStage::Miss => Stage::Miss,
        ShaderStage::AnyHit => Stage::AnyHit,
        ShaderStage::ClosestHit => Stage::ClosestHit,
    }
}
