//! Draws one triangle into a square target of floats.

use ash::prelude::VkResult;
use ash::{Device, vk};

use super::run::{Descriptor, Run};
use crate::Module;

pub type Texel = [f32; 4];

const FORMAT: vk::Format = vk::Format::R32G32B32A32_SFLOAT;
const LAYOUT: vk::ImageLayout = vk::ImageLayout::GENERAL;

#[derive(Clone, Copy)]
pub enum Filter {
    Nearest,
    Linear,
}

pub struct Draw {
    /// The target's width and height.
    pub side: u32,
    pub background: Texel,
    /// The mip levels of a square texture that repeats, largest first, each row by row. Binding 0 is
    /// the texture with its sampler, 1 the texture alone, and 2 the sampler alone.
    pub texture: Vec<Vec<Texel>>,
    pub filter: Filter,
}

impl Draw {
    /// The target afterwards, row by row. The vertex shader runs for three vertices, without attributes.
    pub fn run(&self, vertex: &Module, fragment: &Module) -> Vec<Texel> {
        self.run_with(vertex, fragment, None)
    }

    /// With `uniforms`, binding 0 is a buffer that holds them, and 1 and 2 are the texture with its sampler.
    pub fn run_with(&self, vertex: &Module, fragment: &Module, uniforms: Option<&[f32]>) -> Vec<Texel> {
        let bytes = self
            .try_run(vertex, fragment, uniforms)
            .unwrap_or_else(|error| panic!("the driver failed to draw: {error}"));
        let floats: Vec<_> = bytes.as_chunks().0.iter().map(|&float| f32::from_le_bytes(float)).collect();
        floats.as_chunks().0.to_vec()
    }

    fn try_run(&self, vertex: &Module, fragment: &Module, uniforms: Option<&[f32]>) -> VkResult<Vec<u8>> {
        let mut run = Run::begin()?;
        let (device, commands) = (run.device, run.commands);
        let texture = self.upload_texture(&mut run)?;
        let image_as = |kind| (kind, Descriptor::Image(texture));
        let combined = || image_as(vk::DescriptorType::COMBINED_IMAGE_SAMPLER);
        let descriptors = match uniforms {
            None => [combined(), image_as(vk::DescriptorType::SAMPLED_IMAGE), image_as(vk::DescriptorType::SAMPLER)],
            Some(floats) => {
                let bytes: Vec<_> = floats.iter().flat_map(|float| float.to_le_bytes()).collect();
                let buffer = run.buffer(&bytes, vk::BufferUsageFlags::UNIFORM_BUFFER)?.handle;
                let whole = vk::DescriptorBufferInfo { buffer, offset: 0, range: vk::WHOLE_SIZE };
                [(vk::DescriptorType::UNIFORM_BUFFER, Descriptor::Buffer(whole)), combined(), combined()]
            }
        };
        let layout = run.bind(vk::PipelineBindPoint::GRAPHICS, &descriptors, &[])?;
        let area = vk::Rect2D::from(vk::Extent2D { width: self.side, height: self.side });
        let pipeline = pipeline(&mut run, vertex, fragment, layout, area)?;
        let usage = vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC;
        let (target, view) = image(&mut run, self.side, 1, usage)?;
        let size = size_of::<Texel>() * self.side.pow(2) as usize;
        let pixels = run.buffer(&vec![0; size], vk::BufferUsageFlags::TRANSFER_DST)?;
        let attachments = [vk::RenderingAttachmentInfo::default()
            .image_view(view)
            .image_layout(LAYOUT)
            .load_op(vk::AttachmentLoadOp::CLEAR)
            .store_op(vk::AttachmentStoreOp::STORE)
            .clear_value(vk::ClearValue { color: vk::ClearColorValue { float32: self.background } })];
        let rendering = vk::RenderingInfo::default().render_area(area).layer_count(1).color_attachments(&attachments);
        unsafe {
            device.cmd_begin_rendering(commands, &rendering);
            device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, pipeline);
            device.cmd_draw(commands, 3, 1, 0, 0);
            device.cmd_end_rendering(commands);
            run.barrier(&[]);
            device.cmd_copy_image_to_buffer(commands, target, LAYOUT, pixels.handle, &[whole_level(self.side, 0)]);
        }
        Ok(run.finish(&[pixels])?.remove(0))
    }

    fn upload_texture(&self, run: &mut Run) -> VkResult<vk::DescriptorImageInfo> {
        let side = self.texture[0].len().isqrt() as u32;
        let usage = vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_DST;
        let (texture, view) = image(run, side, self.texture.len() as u32, usage)?;
        for (texels, level) in self.texture.iter().zip(0..) {
            assert_eq!(texels.len(), (side >> level).pow(2) as usize, "the size of mip level {level}");
            let bytes: Vec<_> = texels.as_flattened().iter().flat_map(|float| float.to_le_bytes()).collect();
            let source = run.buffer(&bytes, vk::BufferUsageFlags::TRANSFER_SRC)?.handle;
            unsafe {
                run.device.cmd_copy_buffer_to_image(run.commands, source, texture, LAYOUT, &[whole_level(side, level)])
            };
        }
        run.barrier(&[]);
        let filter = match self.filter {
            Filter::Nearest => vk::Filter::NEAREST,
            Filter::Linear => vk::Filter::LINEAR,
        };
        let info = vk::SamplerCreateInfo::default().mag_filter(filter).min_filter(filter).max_lod(vk::LOD_CLAMP_NONE);
        let sampler = run.own(unsafe { run.device.create_sampler(&info, None)? }, Device::destroy_sampler);
        Ok(vk::DescriptorImageInfo { sampler, image_view: view, image_layout: LAYOUT })
    }
}

fn image(run: &mut Run, side: u32, levels: u32, usage: vk::ImageUsageFlags) -> VkResult<(vk::Image, vk::ImageView)> {
    let device = run.device;
    let info = vk::ImageCreateInfo::default()
        .image_type(vk::ImageType::TYPE_2D)
        .format(FORMAT)
        .extent(vk::Extent3D { width: side, height: side, depth: 1 })
        .mip_levels(levels)
        .array_layers(1)
        .samples(vk::SampleCountFlags::TYPE_1)
        .usage(usage);
    let all = vk::ImageSubresourceRange::default()
        .aspect_mask(vk::ImageAspectFlags::COLOR)
        .level_count(levels)
        .layer_count(1);
    unsafe {
        let image = run.own(device.create_image(&info, None)?, Device::destroy_image);
        device.bind_image_memory(image, run.allocate(device.get_image_memory_requirements(image))?, 0)?;
        run.barrier(&[vk::ImageMemoryBarrier2::default()
            .image(image)
            .subresource_range(all)
            .new_layout(LAYOUT)
            .dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .dst_access_mask(vk::AccessFlags2::MEMORY_WRITE)]);
        let info = vk::ImageViewCreateInfo::default().image(image).view_type(vk::ImageViewType::TYPE_2D).format(FORMAT);
        let view = device.create_image_view(&info.subresource_range(all), None)?;
        Ok((image, run.own(view, Device::destroy_image_view)))
    }
}

fn whole_level(side: u32, level: u32) -> vk::BufferImageCopy {
    let layers = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
    let extent = vk::Extent3D { width: side >> level, height: side >> level, depth: 1 };
    vk::BufferImageCopy::default().image_subresource(layers.mip_level(level)).image_extent(extent)
}

fn pipeline(
    run: &mut Run,
    vertex: &Module,
    fragment: &Module,
    layout: vk::PipelineLayout,
    area: vk::Rect2D,
) -> VkResult<vk::Pipeline> {
    let stages =
        [run.stage(vertex, vk::ShaderStageFlags::VERTEX)?, run.stage(fragment, vk::ShaderStageFlags::FRAGMENT)?];
    let no_attributes = vk::PipelineVertexInputStateCreateInfo::default();
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
    let (side, scissors) = (area.extent.width as f32, [area]);
    let viewports = [vk::Viewport::default().width(side).height(side).max_depth(1.0)];
    let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
    let rasterisation = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
    let samples = vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
    let attachments =
        [vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA)];
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&attachments);
    let mut formats = vk::PipelineRenderingCreateInfo::default().color_attachment_formats(&[FORMAT]);
    let info = vk::GraphicsPipelineCreateInfo::default()
        .stages(&stages)
        .vertex_input_state(&no_attributes)
        .input_assembly_state(&assembly)
        .viewport_state(&viewport)
        .rasterization_state(&rasterisation)
        .multisample_state(&samples)
        .color_blend_state(&blend)
        .layout(layout)
        .push_next(&mut formats);
    let pipelines = unsafe { run.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) };
    Ok(run.own(pipelines.map_err(|(_, error)| error)?[0], Device::destroy_pipeline))
}
