//! naga's module as text.

use std::error::Error;

use naga::back::{glsl, hlsl, msl, wgsl};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, Module};

use super::{Target, blame, obstacle, only_one, wgsl_layout};
use crate::Failure;
use crate::wgsl::{root_cause, stage};

pub(crate) fn write(module: &Module, target: Target) -> Result<String, Failure> {
    text(module, target).map_err(|failure| blame(target, failure))
}

pub(super) fn text(module: &Module, target: Target) -> Result<String, Failure> {
    let validate = |capabilities| Validator::new(ValidationFlags::all(), capabilities).validate(module).map_err(reason);
    match target {
        Target::Glsl | Target::Essl => to_glsl(module, &validate(glsl::supported_capabilities())?),
        Target::Hlsl => to_hlsl(module, &validate(hlsl::supported_capabilities())?),
        Target::Msl => to_msl(module, &validate(msl::supported_capabilities())?),
        Target::Wgsl => {
            let text = wgsl::write_string(module, &validate(Capabilities::all())?, wgsl::WriterFlags::empty());
            wgsl_layout::restore(module, text.map_err(reason)?)
        }
    }
}

fn reason(error: impl Error) -> Failure {
    obstacle(root_cause(&error))
}

fn to_glsl(module: &Module, info: &ModuleInfo) -> Result<String, Failure> {
    only_one(module.entry_points.iter().map(|entry| (entry.name.as_str(), Some(stage(entry.stage)))))?;
    let entry = &module.entry_points[0];
    // OpenGL has no groups, so the resources are numbered in order.
    let mut bindings: Vec<_> = module.global_variables.iter().filter_map(|(_, global)| global.binding).collect();
    bindings.sort();
    bindings.dedup();
    let options = glsl::Options {
        version: glsl::Version::Desktop(460),
        writer_flags: glsl::WriterFlags::TEXTURE_SHADOW_LOD,
        binding_map: bindings.into_iter().zip(0..=u8::MAX).collect(),
        ..Default::default()
    };
    let pipeline =
        glsl::PipelineOptions { shader_stage: entry.stage, entry_point: entry.name.clone(), multiview: None };
    let mut text = String::new();
    let writer = glsl::Writer::new(&mut text, module, info, &options, &pipeline, Default::default());
    writer.and_then(|mut writer| writer.write()).map_err(reason)?;
    Ok(text)
}

fn to_hlsl(module: &Module, info: &ModuleInfo) -> Result<String, Failure> {
    let globals = || module.global_variables.iter().map(|(_, global)| global);
    let free_space = globals().filter_map(|global| global.binding).map(|it| it.group.saturating_add(1)).max();
    let immediates = hlsl::BindTarget { space: free_space.unwrap_or(0).min(255) as u8, ..Default::default() };
    let options = hlsl::Options {
        shader_model: hlsl::ShaderModel::V6_8,
        immediates_target: globals().any(|global| global.space == AddressSpace::Immediate).then_some(immediates),
        force_loop_bounding: false,
        ..Default::default()
    };
    let (mut text, pipeline) = (String::new(), Default::default());
    let written = hlsl::Writer::new(&mut text, &options, &pipeline).write(module, info, None).map_err(reason)?;
    every_entry_point(written.entry_point_names).map(|()| text)
}

fn to_msl(module: &Module, info: &ModuleInfo) -> Result<String, Failure> {
    let options = msl::Options { lang_version: (3, 0), force_loop_bounding: false, ..Default::default() };
    let (text, written) = msl::write_string(module, info, &options, &Default::default()).map_err(reason)?;
    every_entry_point(written.entry_point_names).map(|()| text)
}

/// naga leaves out an entry point that it cannot write.
fn every_entry_point(outcomes: Vec<Result<String, impl Error>>) -> Result<(), Failure> {
    outcomes.into_iter().try_for_each(|outcome| outcome.map(drop).map_err(reason))
}
