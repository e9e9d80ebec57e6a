//! SPIRV-Cross's options for each target.

use codegen::targets::Target;
use spirv_cross2::compile::glsl::GlslVersion;
use spirv_cross2::compile::hlsl::HlslShaderModel;
use spirv_cross2::compile::msl::{ArgumentBuffersTier, MslVersion};
use spirv_cross2::compile::{CompilableTarget, glsl};
use spirv_cross2::spirv::{BuiltIn, Capability};
use spirv_cross2::targets::{Glsl, Hlsl, Msl};
use spirv_cross2::{Compiler, Module, SpirvCrossError};

type Translation = Result<String, SpirvCrossError>;

pub fn compile(words: &[u32], target: Target) -> Result<String, String> {
    let module = Module::from_words(words);
    let translation = match target {
        Target::Glsl => vulkan_glsl(module),
        Target::Essl => essl(module),
        Target::Hlsl => hlsl(module),
        Target::Msl => msl(module),
        Target::Wgsl => return Err("SPIRV-Cross writes no WGSL".into()),
    };
    translation.map_err(|error| match error {
        // These wrap its own sentence in a verdict on the module that is seldom right.
        SpirvCrossError::InvalidSpirv(reason)
        | SpirvCrossError::UnsupportedSpirv(reason)
        | SpirvCrossError::InvalidArgument(reason) => reworded(&reason),
        other => other.to_string(),
    })
}

fn reworded(reason: &str) -> String {
    let number = reason.strip_prefix("Unsupported builtin in HLSL: ").and_then(|number| number.parse().ok());
    match number.and_then(BuiltIn::from_u32) {
        Some(builtin) => format!("it has no built-in {builtin:?}"),
        None => reason.trim_end().trim_end_matches('.').to_owned(),
    }
}

fn glsl_options(version: GlslVersion) -> glsl::CompilerOptions {
    let mut options = Glsl::options();
    options.version = version;
    options.es_default_float_precision_highp = true;
    options.es_default_int_precision_highp = true;
    // It works around a bug of one desktop driver, with a function for each type of matrix.
    options.enable_row_major_load_workaround = false;
    options
}

fn vulkan_glsl(module: Module) -> Translation {
    let mut options = glsl_options(GlslVersion::Glsl460);
    options.vulkan_semantics = true;
    Ok(Compiler::<Glsl>::new(module)?.compile(&options)?.to_string())
}

fn essl(module: Module) -> Translation {
    let mut compiler = Compiler::<Glsl>::new(module)?;
    let dummy = compiler.create_dummy_sampler_for_combined_images()?;
    compiler.build_combined_image_samplers(dummy)?;
    let pairs: Vec<_> = compiler.combined_image_samplers()?.collect();
    for pair in &pairs {
        let mut name = compiler.name(pair.image_id)?.map(|name| name.to_string()).unwrap_or_default();
        let has_other_samplers = pairs.iter().filter(|other| other.image_id == pair.image_id).count() > 1;
        if let Some(sampler) = compiler.name(pair.sampler_id)?.filter(|_| has_other_samplers) {
            name = format!("{name}_{sampler}");
        }
        compiler.set_name(pair.combined_id, name)?;
    }
    // An image that kept its name would push the combined sampler to another.
    pairs.iter().try_for_each(|pair| compiler.set_name(pair.image_id, ""))?;
    let mut options = glsl_options(GlslVersion::Glsl300Es);
    options.emit_push_constant_as_uniform_buffer = true;
    options.support_nonzero_base_instance = false;
    options.force_flattened_io_blocks = true;
    Ok(compiler.compile(&options)?.to_string())
}

fn hlsl(module: Module) -> Translation {
    let mut compiler = Compiler::<Hlsl>::new(module)?;
    let mut options = Hlsl::options();
    options.shader_model = HlslShaderModel::ShaderModel6_8;
    let is_16_bit = |capability: &Capability| {
        matches!(capability, Capability::Float16 | Capability::Int16 | Capability::StorageBuffer16BitAccess)
    };
    options.enable_16bit_types = compiler.declared_capabilities()?.iter().any(is_16_bit);
    options.point_size_compat = false;
    // Direct3D has no such built-in, so it comes from a constant buffer.
    compiler.remap_num_workgroups_builtin();
    Ok(compiler.compile(&options)?.to_string())
}

fn msl(module: Module) -> Translation {
    let mut options = Msl::options();
    options.version = MslVersion::new(3, 0, 0);
    options.argument_buffers_tier = ArgumentBuffersTier::Tier2;
    options.texture_buffer_native = true;
    Ok(Compiler::<Msl>::new(module)?.compile(&options)?.to_string())
}
