//! Opens lavapipe, once a process.

use std::sync::{LazyLock, Mutex};

use ash::{Device, Entry, Instance, vk};
use libloading::Library;

use crate::tools::{self, HOW_TO_INSTALL};

type Error = Box<dyn std::error::Error + Send + Sync>;

pub struct Driver {
    pub device: Device,
    pub queue: Mutex<vk::Queue>,
    subgroup_size: u32,
    /// Dropping these would unload the code behind `device`.
    _libraries: (Entry, Option<Library>),
}

/// lavapipe has one queue family and one memory type, and each can do everything.
pub const QUEUE_FAMILY: u32 = 0;
pub const MEMORY_TYPE: u32 = 0;

pub fn driver() -> &'static Driver {
    static DRIVER: LazyLock<Result<Driver, Error>> = LazyLock::new(open);
    DRIVER
        .as_ref()
        .unwrap_or_else(|error| panic!("cannot open lavapipe, the CPU Vulkan driver: {error}; {HOW_TO_INSTALL}"))
}

/// It depends on the width of the CPU's vectors.
pub fn subgroup_size() -> u32 {
    driver().subgroup_size
}

fn open() -> Result<Driver, Error> {
    unsafe {
        let entry = tools::library("libvulkan.so.1").map_or_else(|| Entry::load(), |path| Entry::load_from(path))?;
        let lavapipe = tools::library("libvulkan_lvp.so").map(|path| Library::new(path)).transpose()?;
        let instance = create_instance(&entry, lavapipe.as_ref())?;
        let (physical, (_, subgroup_size)) = (instance.enumerate_physical_devices()?.into_iter())
            .map(|physical| (physical, describe(&instance, physical)))
            .find(|(_, (id, _))| *id == vk::DriverId::MESA_LLVMPIPE)
            .ok_or("the Vulkan loader does not know of it")?;
        let device = create_device(&instance, physical)?;
        let queue = Mutex::new(device.get_device_queue(QUEUE_FAMILY, 0));
        Ok(Driver { device, queue, subgroup_size, _libraries: (entry, lavapipe) })
    }
}

/// Without `lavapipe`, the loader looks for the system's drivers. The other way to name one is an
/// environment variable, which cannot be set safely while other tests run.
fn create_instance(entry: &Entry, lavapipe: Option<&Library>) -> Result<Instance, Error> {
    let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
    let info = vk::InstanceCreateInfo::default().application_info(&application);
    unsafe {
        let Some(lavapipe) = lavapipe else { return Ok(entry.create_instance(&info, None)?) };
        let drivers = [vk::DirectDriverLoadingInfoLUNARG::default()
            .pfn_get_instance_proc_addr(Some(*lavapipe.get(b"vk_icdGetInstanceProcAddr\0")?))];
        let mut list = vk::DirectDriverLoadingListLUNARG::default()
            .mode(vk::DirectDriverLoadingModeLUNARG::EXCLUSIVE)
            .drivers(&drivers);
        let extensions = [ash::lunarg::direct_driver_loading::NAME.as_ptr()];
        Ok(entry.create_instance(&info.enabled_extension_names(&extensions).push_next(&mut list), None)?)
    }
}

/// A device's driver and subgroup size.
fn describe(instance: &Instance, physical: vk::PhysicalDevice) -> (vk::DriverId, u32) {
    let mut driver = vk::PhysicalDeviceDriverProperties::default();
    let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
    let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut driver).push_next(&mut subgroups);
    unsafe { instance.get_physical_device_properties2(physical, &mut properties) };
    (driver.driver_id, subgroups.subgroup_size)
}

/// Turns on every core feature that the device has.
fn create_device(instance: &Instance, physical: vk::PhysicalDevice) -> Result<Device, vk::Result> {
    let mut vulkan_1_1 = vk::PhysicalDeviceVulkan11Features::default();
    let mut vulkan_1_2 = vk::PhysicalDeviceVulkan12Features::default();
    let mut vulkan_1_3 = vk::PhysicalDeviceVulkan13Features::default();
    let mut features = vk::PhysicalDeviceFeatures2::default()
        .push_next(&mut vulkan_1_1)
        .push_next(&mut vulkan_1_2)
        .push_next(&mut vulkan_1_3);
    let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(QUEUE_FAMILY).queue_priorities(&[1.0])];
    unsafe {
        instance.get_physical_device_features2(physical, &mut features);
        let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).push_next(&mut features);
        instance.create_device(physical, &info, None)
    }
}
