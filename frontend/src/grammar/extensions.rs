//! The known extensions, and the version of SPIR-V that each one needs.

use std::sync::LazyLock;

use hashbrown::HashMap;
use rspirv::grammar::OperandKind;

use super::versions::{V1_0, V1_3, V1_4};
use super::{Enumeration, grammar, newer};

/// What is known about an extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Extension {
    pub name: &'static str,
    /// The lowest version word with which a module may declare it.
    pub since: u32,
}

/// Extensions that none of rspirv's opcodes or capabilities lead to.
const UNLISTED: &[&str] = &[
    "SPV_AMD_gcn_shader",
    "SPV_AMD_gpu_shader_half_float",
    "SPV_AMD_gpu_shader_int16",
    "SPV_AMD_shader_early_and_late_fragment_tests",
    "SPV_AMD_shader_explicit_vertex_parameter",
    "SPV_AMD_shader_trinary_minmax",
    "SPV_EXT_relaxed_printf_string_address_space",
    "SPV_GOOGLE_user_type",
    "SPV_KHR_linkonce_odr",
    "SPV_KHR_maximal_reconvergence",
    "SPV_KHR_no_integer_wrap_decoration",
    "SPV_KHR_non_semantic_info",
    "SPV_KHR_storage_buffer_storage_class",
    "SPV_KHR_subgroup_uniform_control_flow",
];

const LATER_THAN_1_0: &[(&str, u32)] = &[
    ("SPV_EXT_mesh_shader", V1_4),
    ("SPV_EXT_shader_invocation_reorder", V1_4),
    ("SPV_KHR_vulkan_memory_model", V1_3),
    ("SPV_KHR_workgroup_memory_explicit_layout", V1_4),
    ("SPV_NV_cluster_acceleration_structure", V1_4),
    ("SPV_NV_linear_swept_spheres", V1_4),
    ("SPV_NV_shader_invocation_reorder", V1_4),
    ("SPV_QCOM_cooperative_matrix_conversion", V1_3),
    ("SPV_QCOM_image_processing", V1_4),
    ("SPV_QCOM_image_processing2", V1_4),
];

static EXTENSIONS: LazyLock<HashMap<&str, Extension>> = LazyLock::new(|| {
    let capabilities = grammar().enumeration(OperandKind::Capability);
    let capabilities = capabilities.into_iter().flat_map(Enumeration::enumerants);
    let opcodes = grammar().opcodes.iter().map(|info| &info.requirement);
    let requirements = capabilities.map(|capability| &capability.requirement).chain(opcodes);
    let names = requirements.flat_map(|requirement| requirement.extensions).chain(UNLISTED);
    let versions = names.map(|&name| (name, V1_0)).chain(LATER_THAN_1_0.iter().copied());
    let promoted = newer::PROMOTED_EXTENSIONS
        .iter()
        .map(|&(new, name)| (new, Extension { name, since: V1_0 }));
    versions.map(|(name, since)| (name, Extension { name, since })).chain(promoted).collect()
});

pub(super) fn named(name: &str) -> Option<Extension> {
    EXTENSIONS.get(name).copied()
}

#[cfg(test)]
pub(super) fn all() -> impl Iterator<Item = (&'static str, Extension)> {
    EXTENSIONS.iter().map(|(&name, &extension)| (name, extension))
}
