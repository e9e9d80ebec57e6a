//! Makes the buffers, images and samplers that a kernel is given, and runs it.

use std::collections::BTreeMap;
use std::ffi::CString;

use ash::prelude::VkResult;
use ash::{Device, vk};

use super::run::{Descriptor, MappedBuffer, Run};
use crate::{Channels, Image, Module};

const LAYOUT: vk::ImageLayout = vk::ImageLayout::GENERAL;

pub enum Bound {
    Buffer { is_uniform: bool, bytes: Vec<u8> },
    Image { is_storage: bool, image: Image },
    Texels { is_storage: bool, image: Image },
    Sampler(u32),
}

/// A set and a binding.
type Place = (u32, u32);

#[derive(Default)]
pub struct Plan {
    /// The bindings of each set must have no gaps.
    pub bound: BTreeMap<Place, Bound>,
    pub push_constants: Vec<u8>,
    pub specialisation: Vec<(u32, Vec<u8>)>,
    pub workgroups: [u32; 3],
}

impl Plan {
    /// What each buffer and image holds afterwards.
    pub fn run(&self, module: &Module, kernel: &str) -> VkResult<BTreeMap<Place, Vec<u8>>> {
        use vk::DescriptorType as Kind;
        let (mut run, mut sets) = (Run::begin()?, [Vec::new(), Vec::new()]);
        let (mut places, mut buffers, mut images) = (Vec::new(), Vec::new(), Vec::new());
        for (&(set, binding), bound) in &self.bound {
            let descriptors = &mut sets[set as usize];
            assert_eq!(descriptors.len(), binding as usize, "the bindings of set {set} have a gap");
            let buffer = match bound {
                Bound::Sampler(bits) => {
                    let sampler = vk::DescriptorImageInfo::default().sampler(sampler(&mut run, *bits)?);
                    descriptors.push((Kind::SAMPLER, Descriptor::Image(sampler)));
                    continue;
                }
                Bound::Buffer { bytes, .. }
                | Bound::Image { image: Image { bytes, .. }, .. }
                | Bound::Texels { image: Image { bytes, .. }, .. } => run.buffer(bytes, any_use())?,
            };
            descriptors.push(match bound {
                Bound::Image { is_storage, image } => {
                    let (handle, view) = filled_image(&mut run, image, &buffer)?;
                    images.push((handle, buffer.handle, whole(image)));
                    let info = vk::DescriptorImageInfo::default().image_view(view).image_layout(LAYOUT);
                    (if *is_storage { Kind::STORAGE_IMAGE } else { Kind::SAMPLED_IMAGE }, Descriptor::Image(info))
                }
                Bound::Texels { is_storage, image } => {
                    let info = vk::BufferViewCreateInfo::default()
                        .buffer(buffer.handle)
                        .format(format(image))
                        .range(vk::WHOLE_SIZE);
                    let view =
                        run.own(unsafe { run.device.create_buffer_view(&info, None)? }, Device::destroy_buffer_view);
                    (
                        if *is_storage { Kind::STORAGE_TEXEL_BUFFER } else { Kind::UNIFORM_TEXEL_BUFFER },
                        Descriptor::Texels(view),
                    )
                }
                other => {
                    let is_uniform = matches!(other, Bound::Buffer { is_uniform: true, .. });
                    let info = vk::DescriptorBufferInfo::default().buffer(buffer.handle).range(vk::WHOLE_SIZE);
                    (if is_uniform { Kind::UNIFORM_BUFFER } else { Kind::STORAGE_BUFFER }, Descriptor::Buffer(info))
                }
            });
            places.push((set, binding));
            buffers.push(buffer);
        }
        run.barrier(&[]);
        let layout = run.bind_sets(vk::PipelineBindPoint::COMPUTE, &[&sets[0], &sets[1]], &self.push_constants)?;
        let name = CString::new(kernel).expect("a name holds no zero");
        run.dispatch(module, &name, layout, &self.specialisation, self.workgroups)?;
        run.barrier(&[]);
        for (image, buffer, region) in images {
            unsafe { run.device.cmd_copy_image_to_buffer(run.commands, image, LAYOUT, buffer, &[region]) };
        }
        Ok(places.into_iter().zip(run.finish(&buffers)?).collect())
    }
}

fn any_use() -> vk::BufferUsageFlags {
    use vk::BufferUsageFlags as Use;
    Use::STORAGE_BUFFER
        | Use::UNIFORM_BUFFER
        | Use::STORAGE_TEXEL_BUFFER
        | Use::UNIFORM_TEXEL_BUFFER
        | Use::TRANSFER_SRC
        | Use::TRANSFER_DST
}

fn format(image: &Image) -> vk::Format {
    match image.channels {
        Channels::Normalised8 => vk::Format::R8G8B8A8_UNORM,
        Channels::Signed8 => vk::Format::R8G8B8A8_SINT,
        Channels::Unsigned8 => vk::Format::R8G8B8A8_UINT,
        Channels::Signed32 => vk::Format::R32G32B32A32_SINT,
        Channels::Unsigned32 => vk::Format::R32G32B32A32_UINT,
        Channels::Float => vk::Format::R32G32B32A32_SFLOAT,
    }
}

fn whole(image: &Image) -> vk::BufferImageCopy {
    let [width, height, depth] = [0, 1, 2].map(|axis| image.size.get(axis).copied().unwrap_or(1));
    let layers = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR);
    vk::BufferImageCopy::default()
        .image_subresource(layers.layer_count(image.layers.unwrap_or(1)))
        .image_extent(vk::Extent3D { width, height, depth })
}

fn filled_image(run: &mut Run, image: &Image, texels: &MappedBuffer) -> VkResult<(vk::Image, vk::ImageView)> {
    use vk::{ImageUsageFlags as Use, ImageViewType as View};
    let (device, region, layers) = (run.device, whole(image), image.layers.unwrap_or(1));
    let (shape, view_type) = match (image.size.len(), image.layers) {
        (1, None) => (vk::ImageType::TYPE_1D, View::TYPE_1D),
        (1, Some(_)) => (vk::ImageType::TYPE_1D, View::TYPE_1D_ARRAY),
        (2, None) => (vk::ImageType::TYPE_2D, View::TYPE_2D),
        (2, Some(_)) => (vk::ImageType::TYPE_2D, View::TYPE_2D_ARRAY),
        _ => (vk::ImageType::TYPE_3D, View::TYPE_3D),
    };
    let info = vk::ImageCreateInfo::default().image_type(shape).format(format(image)).extent(region.image_extent);
    let info = info.mip_levels(1).array_layers(layers).samples(vk::SampleCountFlags::TYPE_1);
    let info = info.usage(Use::SAMPLED | Use::STORAGE | Use::TRANSFER_SRC | Use::TRANSFER_DST);
    let range = vk::ImageSubresourceRange::default()
        .aspect_mask(vk::ImageAspectFlags::COLOR)
        .level_count(1)
        .layer_count(layers);
    unsafe {
        let handle = run.own(device.create_image(&info, None)?, Device::destroy_image);
        device.bind_image_memory(handle, run.allocate(device.get_image_memory_requirements(handle))?, 0)?;
        let transition = vk::ImageMemoryBarrier2::default().image(handle).subresource_range(range).new_layout(LAYOUT);
        run.barrier(&[transition
            .dst_stage_mask(vk::PipelineStageFlags2::COPY)
            .dst_access_mask(vk::AccessFlags2::TRANSFER_WRITE)]);
        device.cmd_copy_buffer_to_image(run.commands, texels.handle, handle, LAYOUT, &[region]);
        let info = vk::ImageViewCreateInfo::default().image(handle).view_type(view_type).format(format(image));
        Ok((
            handle,
            run.own(device.create_image_view(&info.subresource_range(range), None)?, Device::destroy_image_view),
        ))
    }
}

fn sampler(run: &mut Run, bits: u32) -> VkResult<vk::Sampler> {
    let filter = if bits & 0x20 == 0 { vk::Filter::NEAREST } else { vk::Filter::LINEAR };
    let edges = match bits & 0xE {
        4 => vk::SamplerAddressMode::CLAMP_TO_BORDER,
        6 => vk::SamplerAddressMode::REPEAT,
        8 => vk::SamplerAddressMode::MIRRORED_REPEAT,
        _ => vk::SamplerAddressMode::CLAMP_TO_EDGE,
    };
    let info =
        vk::SamplerCreateInfo::default().mag_filter(filter).min_filter(filter).unnormalized_coordinates(bits & 1 == 0);
    let info = info.address_mode_u(edges).address_mode_v(edges).address_mode_w(edges);
    Ok(run.own(unsafe { run.device.create_sampler(&info, None)? }, Device::destroy_sampler))
}
