//! Runs a compute shader.

use std::ffi::CStr;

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
        run.dispatch(module, c"main", layout, &self.specialisation, self.workgroups)?;
        run.finish(&buffers)
    }
}

impl Run {
    pub fn dispatch(
        &mut self,
        module: &Module,
        entry_point: &CStr,
        layout: vk::PipelineLayout,
        specialisation: &[(u32, Vec<u8>)],
        [x, y, z]: [u32; 3],
    ) -> VkResult<()> {
        let (mut entries, mut data) = (Vec::new(), Vec::new());
        for (id, value) in specialisation {
            entries.push(vk::SpecializationMapEntry { constant_id: *id, offset: data.len() as u32, size: value.len() });
            data.extend_from_slice(value);
        }
        let specialisation = vk::SpecializationInfo::default().map_entries(&entries).data(&data);
        let stage =
            self.stage(module, vk::ShaderStageFlags::COMPUTE)?.name(entry_point).specialization_info(&specialisation);
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout);
        unsafe {
            let pipelines = self.device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
            let pipeline = self.own(pipelines.map_err(|(_, error)| error)?[0], Device::destroy_pipeline);
            self.device.cmd_bind_pipeline(self.commands, vk::PipelineBindPoint::COMPUTE, pipeline);
            self.device.cmd_dispatch(self.commands, x, y, z);
        }
        Ok(())
    }
}
