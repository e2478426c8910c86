//! Opens a device with every shader feature that it has.

use std::ffi::CStr;

use anyhow::{Context, Result, ensure};
use ash::{ext, khr, vk};

/// The extensions that are enabled where the device has them.
const EXTENSIONS: &[&CStr] = &[
    ext::transform_feedback::NAME,
    ext::robustness2::NAME,
    ext::shader_atomic_float::NAME,
    ext::shader_image_atomic_int64::NAME,
    ext::fragment_shader_interlock::NAME,
    ext::shader_stencil_export::NAME,
    ext::shader_viewport_index_layer::NAME,
    khr::fragment_shader_barycentric::NAME,
    khr::workgroup_memory_explicit_layout::NAME,
];

pub struct Device {
    pub name: String,
    pub(super) raw: ash::Device,
    pub(super) queue: vk::Queue,
    pub(super) family: u32,
    pub(super) limits: vk::PhysicalDeviceLimits,
    pub(super) feedback: Option<ext::transform_feedback::Device>,
    memory: vk::PhysicalDeviceMemoryProperties,
    /// Keeps the loader loaded.
    _entry: ash::Entry,
}

impl Device {
    /// Opens the device at this position in the loader's list.
    pub fn open(position: usize) -> Result<Self> {
        let entry = unsafe { ash::Entry::load() }.context("cannot load the Vulkan loader")?;
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let info = vk::InstanceCreateInfo::default().application_info(&application);
        let instance =
            unsafe { entry.create_instance(&info, None) }.context("cannot start Vulkan")?;
        let devices = unsafe { instance.enumerate_physical_devices() }?;
        let physical = *devices
            .get(position)
            .with_context(|| format!("there is no Vulkan device {position}"))?;
        let properties = unsafe { instance.get_physical_device_properties(physical) };
        let name = properties.device_name_as_c_str()?.to_string_lossy().into_owned();
        ensure!(properties.api_version >= vk::API_VERSION_1_3, "{name} lacks Vulkan 1.3");

        let families = unsafe { instance.get_physical_device_queue_family_properties(physical) };
        let both = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let family = families.iter().position(|family| family.queue_flags.contains(both));
        let family = family.with_context(|| format!("{name} has no graphics queue"))? as u32;
        let offered = unsafe { instance.enumerate_device_extension_properties(physical) }?;
        let has =
            |name: &CStr| offered.iter().any(|offer| offer.extension_name_as_c_str() == Ok(name));
        let raw = create(&instance, physical, family, has)?;
        Ok(Self {
            name,
            queue: unsafe { raw.get_device_queue(family, 0) },
            family,
            limits: properties.limits,
            feedback: has(ext::transform_feedback::NAME)
                .then(|| ext::transform_feedback::Device::new(&instance, &raw)),
            memory: unsafe { instance.get_physical_device_memory_properties(physical) },
            raw,
            _entry: entry,
        })
    }

    pub(super) fn allocate(
        &self,
        needs: vk::MemoryRequirements,
        flags: vk::MemoryPropertyFlags,
    ) -> Result<vk::DeviceMemory> {
        let mut kinds = (0..).zip(self.memory.memory_types_as_slice());
        let fits = |&(index, kind): &(u32, &vk::MemoryType)| {
            needs.memory_type_bits >> index & 1 != 0 && kind.property_flags.contains(flags)
        };
        let (kind, _) = kinds.find(fits).context("the device has no suitable memory")?;
        let mut addressed =
            vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let info =
            vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(kind);
        Ok(unsafe { self.raw.allocate_memory(&info.push_next(&mut addressed), None) }?)
    }
}

fn create(
    instance: &ash::Instance,
    physical: vk::PhysicalDevice,
    family: u32,
    has: impl Fn(&CStr) -> bool,
) -> Result<ash::Device> {
    let mut features = vk::PhysicalDeviceFeatures2::default();
    macro_rules! chain {
        ($($structure:ident if $present:expr,)*) => {$(
            let mut structure = vk::$structure::default();
            if $present {
                features = features.push_next(&mut structure);
            }
        )*};
    }
    chain! {
        PhysicalDeviceVulkan11Features if true,
        PhysicalDeviceVulkan12Features if true,
        PhysicalDeviceVulkan13Features if true,
        PhysicalDeviceTransformFeedbackFeaturesEXT if has(ext::transform_feedback::NAME),
        PhysicalDeviceRobustness2FeaturesEXT if has(ext::robustness2::NAME),
        PhysicalDeviceShaderAtomicFloatFeaturesEXT if has(ext::shader_atomic_float::NAME),
        PhysicalDeviceShaderImageAtomicInt64FeaturesEXT if has(ext::shader_image_atomic_int64::NAME),
        PhysicalDeviceFragmentShaderInterlockFeaturesEXT if has(ext::fragment_shader_interlock::NAME),
        PhysicalDeviceFragmentShaderBarycentricFeaturesKHR if has(khr::fragment_shader_barycentric::NAME),
        PhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR if has(khr::workgroup_memory_explicit_layout::NAME),
    }
    unsafe { instance.get_physical_device_features2(physical, &mut features) };
    let names: Vec<_> =
        EXTENSIONS.iter().filter(|name| has(name)).map(|name| name.as_ptr()).collect();
    let queues =
        [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
    let info =
        vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&names);
    Ok(unsafe { instance.create_device(physical, &info.push_next(&mut features), None) }?)
}
