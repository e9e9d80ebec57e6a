//! What dispatching and drawing share: one command buffer, and the objects that it uses.

use std::io::Write;
use std::time::Duration;

use ash::prelude::VkResult;
use ash::{Device, vk};

use super::driver::{MEMORY_TYPE, QUEUE_FAMILY, driver};
use crate::Module;

/// No test comes near this unless a loop was miscompiled.
const PATIENCE: Duration = Duration::from_secs(180);

/// Owns its objects, and destroys them newest first.
pub struct Run {
    pub device: &'static Device,
    pub commands: vk::CommandBuffer,
    destructors: Vec<Box<dyn FnOnce()>>,
}

pub struct MappedBuffer {
    pub handle: vk::Buffer,
    start: *mut u8,
    size: usize,
}

pub enum Descriptor {
    Buffer(vk::DescriptorBufferInfo),
    Image(vk::DescriptorImageInfo),
    Texels(vk::BufferView),
}

type Destroy<T> = unsafe fn(&Device, T, Option<&vk::AllocationCallbacks>);

impl Run {
    pub fn begin() -> VkResult<Run> {
        let device = &driver().device;
        let mut run = Run { device, commands: vk::CommandBuffer::null(), destructors: Vec::new() };
        unsafe {
            let info = vk::CommandPoolCreateInfo::default().queue_family_index(QUEUE_FAMILY);
            let pool = run.own(device.create_command_pool(&info, None)?, Device::destroy_command_pool);
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            run.commands = device.allocate_command_buffers(&info)?[0];
            device.begin_command_buffer(run.commands, &vk::CommandBufferBeginInfo::default())?;
        }
        Ok(run)
    }

    pub fn own<T: Copy + 'static>(&mut self, handle: T, destroy: Destroy<T>) -> T {
        let device = self.device;
        self.destructors.push(Box::new(move || unsafe { destroy(device, handle, None) }));
        handle
    }

    pub fn allocate(&mut self, needs: vk::MemoryRequirements) -> VkResult<vk::DeviceMemory> {
        let mut flags = vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(MEMORY_TYPE);
        let memory = unsafe { self.device.allocate_memory(&info.push_next(&mut flags), None)? };
        Ok(self.own(memory, Device::free_memory))
    }

    pub fn buffer(&mut self, bytes: &[u8], usage: vk::BufferUsageFlags) -> VkResult<MappedBuffer> {
        let (device, size) = (self.device, bytes.len());
        assert!(size > 0, "Vulkan has no empty buffers");
        unsafe {
            let info = vk::BufferCreateInfo::default().size(size as u64).usage(usage);
            let handle = self.own(device.create_buffer(&info, None)?, Device::destroy_buffer);
            let memory = self.allocate(device.get_buffer_memory_requirements(handle))?;
            device.bind_buffer_memory(handle, memory, 0)?;
            let start = device.map_memory(memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty())?.cast::<u8>();
            start.copy_from_nonoverlapping(bytes.as_ptr(), size);
            Ok(MappedBuffer { handle, start, size })
        }
    }

    pub fn stage(
        &mut self,
        module: &Module,
        stage: vk::ShaderStageFlags,
    ) -> VkResult<vk::PipelineShaderStageCreateInfo<'static>> {
        let info = vk::ShaderModuleCreateInfo::default().code(&module.words);
        let module = self.own(unsafe { self.device.create_shader_module(&info, None)? }, Device::destroy_shader_module);
        Ok(vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main"))
    }

    /// Binds the descriptors to set 0, numbered in order, and sets the push constants.
    pub fn bind(
        &mut self,
        point: vk::PipelineBindPoint,
        descriptors: &[(vk::DescriptorType, Descriptor)],
        push_constants: &[u8],
    ) -> VkResult<vk::PipelineLayout> {
        self.bind_sets(point, &[descriptors], push_constants)
    }

    /// The same for several sets, numbered in order.
    pub fn bind_sets(
        &mut self,
        point: vk::PipelineBindPoint,
        sets: &[&[(vk::DescriptorType, Descriptor)]],
        push_constants: &[u8],
    ) -> VkResult<vk::PipelineLayout> {
        let (device, stages) = (self.device, vk::ShaderStageFlags::ALL);
        let made = sets.iter().map(|descriptors| self.descriptor_set(descriptors)).collect::<VkResult<Vec<_>>>()?;
        let (set_layouts, sets): (Vec<_>, Vec<_>) = made.into_iter().unzip();
        let range = vk::PushConstantRange::default().stage_flags(stages).size(push_constants.len() as u32);
        let ranges = (!push_constants.is_empty()).then_some(range);
        let info =
            vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts).push_constant_ranges(ranges.as_slice());
        unsafe {
            let layout = self.own(device.create_pipeline_layout(&info, None)?, Device::destroy_pipeline_layout);
            device.cmd_bind_descriptor_sets(self.commands, point, layout, 0, &sets, &[]);
            if ranges.is_some() {
                device.cmd_push_constants(self.commands, layout, stages, 0, push_constants);
            }
            Ok(layout)
        }
    }

    fn descriptor_set(
        &mut self,
        descriptors: &[(vk::DescriptorType, Descriptor)],
    ) -> VkResult<(vk::DescriptorSetLayout, vk::DescriptorSet)> {
        let device = self.device;
        let describe = |(&(kind, _), binding)| {
            let one =
                vk::DescriptorSetLayoutBinding::default().descriptor_count(1).stage_flags(vk::ShaderStageFlags::ALL);
            (one.binding(binding).descriptor_type(kind), vk::DescriptorPoolSize { ty: kind, descriptor_count: 1 })
        };
        let (bindings, sizes): (Vec<_>, Vec<_>) = descriptors.iter().zip(0..).map(describe).unzip();
        unsafe {
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            let layouts =
                [self.own(device.create_descriptor_set_layout(&info, None)?, Device::destroy_descriptor_set_layout)];
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
            let pool = self.own(device.create_descriptor_pool(&info, None)?, Device::destroy_descriptor_pool);
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
            let set = device.allocate_descriptor_sets(&info)?[0];
            for ((kind, descriptor), binding) in descriptors.iter().zip(0..) {
                let write = vk::WriteDescriptorSet::default().dst_set(set).dst_binding(binding).descriptor_type(*kind);
                let write = match descriptor {
                    Descriptor::Buffer(info) => write.buffer_info(std::slice::from_ref(info)),
                    Descriptor::Image(info) => write.image_info(std::slice::from_ref(info)),
                    Descriptor::Texels(view) => write.texel_buffer_view(std::slice::from_ref(view)),
                };
                device.update_descriptor_sets(&[write], &[]);
            }
            Ok((layouts[0], set))
        }
    }

    /// Makes all that was written visible to later commands and to the host.
    pub fn barrier(&self, images: &[vk::ImageMemoryBarrier2]) {
        let memory = [vk::MemoryBarrier2::default()
            .src_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
            .dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS | vk::PipelineStageFlags2::HOST)
            .dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE)];
        let info = vk::DependencyInfo::default().memory_barriers(&memory).image_memory_barriers(images);
        unsafe { self.device.cmd_pipeline_barrier2(self.commands, &info) };
    }

    /// Runs the commands, and reads back `buffers`, which this run made.
    pub fn finish(mut self, buffers: &[MappedBuffer]) -> VkResult<Vec<Vec<u8>>> {
        let (device, commands) = (self.device, [self.commands]);
        self.barrier(&[]);
        unsafe {
            device.end_command_buffer(self.commands)?;
            let done = self.own(device.create_fence(&vk::FenceCreateInfo::default(), None)?, Device::destroy_fence);
            let queue = driver().queue.lock().expect("submitting does not panic");
            device.queue_submit(*queue, &[vk::SubmitInfo::default().command_buffers(&commands)], done)?;
            // The queue stays locked, so that a shader that hangs is blamed on its own test.
            match device.wait_for_fences(&[done], true, PATIENCE.as_nanos() as u64) {
                Err(vk::Result::TIMEOUT) => abandon_tests(),
                outcome => outcome?,
            }
            Ok(buffers.iter().map(|buffer| std::slice::from_raw_parts(buffer.start, buffer.size).to_vec()).collect())
        }
    }
}

/// A running shader cannot be stopped, its objects cannot be freed, and all later work would wait behind it.
fn abandon_tests() -> ! {
    // Unlike `eprintln!`, this gets past the test runner's capture.
    _ = writeln!(std::io::stderr(), "a shader of `{}` does not end", std::thread::current().name().unwrap_or("a test"));
    std::process::abort()
}

impl Drop for Run {
    fn drop(&mut self) {
        self.destructors.drain(..).rev().for_each(|destroy| destroy());
    }
}
