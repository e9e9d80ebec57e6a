//! Runs a compute shader.

use ash::prelude::VkResult;
use ash::{Device, vk};

use super::run::{Descriptor, Run};
use crate::Module;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    Storage,
    Uniform,
    /// A storage buffer whose 8-byte address is also appended to the push constants.
    Addressed,
}

#[derive(Clone)]
pub struct Buffer {
    pub usage: Usage,
    pub bytes: Vec<u8>,
}

#[derive(Clone)]
pub struct Dispatch {
    /// The bindings of set 0, in order.
    pub buffers: Vec<Buffer>,
    pub push_constants: Vec<u8>,
    /// Values by constant id.
    pub specialisation: Vec<(u32, Vec<u8>)>,
    pub workgroups: [u32; 3],
}

impl Default for Dispatch {
    fn default() -> Dispatch {
        Dispatch { buffers: Vec::new(), push_constants: Vec::new(), specialisation: Vec::new(), workgroups: [1; 3] }
    }
}

impl Dispatch {
    /// What each buffer holds afterwards.
    pub fn run(&self, module: &Module) -> Vec<Vec<u8>> {
        self.try_run(module).unwrap_or_else(|error| panic!("the driver failed to dispatch: {error}"))
    }

    fn try_run(&self, module: &Module) -> VkResult<Vec<Vec<u8>>> {
        let mut run = Run::begin()?;
        let (mut buffers, mut descriptors, mut push_constants) = (Vec::new(), Vec::new(), self.push_constants.clone());
        for Buffer { usage, bytes } in &self.buffers {
            let (flags, kind) = match usage {
                Usage::Uniform => (vk::BufferUsageFlags::UNIFORM_BUFFER, vk::DescriptorType::UNIFORM_BUFFER),
                Usage::Storage | Usage::Addressed => {
                    (vk::BufferUsageFlags::STORAGE_BUFFER, vk::DescriptorType::STORAGE_BUFFER)
                }
            };
            let buffer = run.buffer(bytes, flags | vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS)?;
            if *usage == Usage::Addressed {
                let info = vk::BufferDeviceAddressInfo::default().buffer(buffer.handle);
                push_constants.extend(unsafe { run.device.get_buffer_device_address(&info) }.to_le_bytes());
            }
            let whole = vk::DescriptorBufferInfo::default().buffer(buffer.handle).range(vk::WHOLE_SIZE);
            descriptors.push((kind, Descriptor::Buffer(whole)));
            buffers.push(buffer);
        }
        let layout = run.bind(vk::PipelineBindPoint::COMPUTE, &descriptors, &push_constants)?;
        let pipeline = self.pipeline(&mut run, module, layout)?;
        let [x, y, z] = self.workgroups;
        unsafe {
            run.device.cmd_bind_pipeline(run.commands, vk::PipelineBindPoint::COMPUTE, pipeline);
            run.device.cmd_dispatch(run.commands, x, y, z);
        }
        run.finish(&buffers)
    }

    fn pipeline(&self, run: &mut Run, module: &Module, layout: vk::PipelineLayout) -> VkResult<vk::Pipeline> {
        let (mut entries, mut data) = (Vec::new(), Vec::new());
        for (id, value) in &self.specialisation {
            entries.push(vk::SpecializationMapEntry { constant_id: *id, offset: data.len() as u32, size: value.len() });
            data.extend_from_slice(value);
        }
        let specialisation = vk::SpecializationInfo::default().map_entries(&entries).data(&data);
        let stage = run.stage(module, vk::ShaderStageFlags::COMPUTE)?.specialization_info(&specialisation);
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout);
        let pipelines = unsafe { run.device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) };
        Ok(run.own(pipelines.map_err(|(_, error)| error)?[0], Device::destroy_pipeline))
    }
}
