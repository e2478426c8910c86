//! The known extensions. The grammar gives the names of most, and only their own specifications
//! give the rest of this file.

use crate::generated::extensions::LISTED;
use crate::requirement::version;

/// What is known about an extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extension {
    /// As a module declares it.
    pub name: &'static str,
    /// The lowest version word with which a module may declare it.
    pub since: u32,
    /// The version word that its specification asks for. Validators let a module get by with `since`.
    pub written_for: u32,
}

/// These bring no opcode and no enumerant.
const UNLISTED: &[&str] = &[
    "SPV_AMD_gpu_shader_half_float",
    "SPV_AMD_gpu_shader_int16",
    "SPV_EXT_relaxed_printf_string_address_space",
    "SPV_KHR_non_semantic_info",
];

fn described(&name: &&'static str) -> Extension {
    let minor = match name {
        "SPV_KHR_vulkan_memory_model" | "SPV_QCOM_cooperative_matrix_conversion" => 3,
        "SPV_EXT_mesh_shader"
        | "SPV_EXT_shader_invocation_reorder"
        | "SPV_KHR_opacity_micromap"
        | "SPV_KHR_workgroup_memory_explicit_layout"
        | "SPV_NV_cluster_acceleration_structure"
        | "SPV_NV_linear_swept_spheres"
        | "SPV_NV_shader_invocation_reorder"
        | "SPV_QCOM_image_processing"
        | "SPV_QCOM_image_processing2" => 4,
        _ => 0,
    };
    let written_for = match name {
        "SPV_KHR_float_controls2" => 2,
        "SPV_KHR_cooperative_matrix"
        | "SPV_KHR_quad_control"
        | "SPV_NV_shader_subgroup_partitioned"
        | "SPV_EXT_shader_subgroup_partitioned" => 3,
        "SPV_KHR_ray_tracing" | "SPV_EXT_descriptor_heap" => 4,
        "SPV_NV_cooperative_matrix2" => 6,
        _ => minor,
    };
    Extension { name, since: version(1, minor), written_for: version(1, written_for) }
}

/// The extension that has this name, if it is known.
pub fn extension(name: &str) -> Option<Extension> {
    // Most comparisons end at the lengths, by which the list is sorted first.
    let place = LISTED.binary_search_by_key(&(name.len(), name), |known| (known.len(), known));
    let unlisted = || UNLISTED.iter().find(|&&known| known == name);
    place.ok().map(|place| &LISTED[place]).or_else(unlisted).map(described)
}

/// Every known extension.
pub fn extensions() -> impl Iterator<Item = Extension> {
    LISTED.iter().chain(UNLISTED).map(described)
}
