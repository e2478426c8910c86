//! The client API whose rules a module must also keep.

use std::fmt;

use crate::decode::Version;

/// A version of Vulkan, for [`Options::target_env`](crate::Options::target_env).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum TargetEnv {
    /// Vulkan 1.0, which takes SPIR-V 1.0.
    Vulkan1_0,
    /// Vulkan 1.1, which takes up to SPIR-V 1.3.
    Vulkan1_1,
    /// Vulkan 1.1 with `VK_KHR_spirv_1_4`.
    Vulkan1_1Spirv1_4,
    /// Vulkan 1.2, which takes up to SPIR-V 1.5.
    Vulkan1_2,
    /// Vulkan 1.3, which takes up to SPIR-V 1.6.
    Vulkan1_3,
    /// Vulkan 1.4, which takes up to SPIR-V 1.6.
    Vulkan1_4,
}

impl TargetEnv {
    /// Every environment, the oldest first.
    pub const ALL: &[Self] = &[
        Self::Vulkan1_0,
        Self::Vulkan1_1,
        Self::Vulkan1_1Spirv1_4,
        Self::Vulkan1_2,
        Self::Vulkan1_3,
        Self::Vulkan1_4,
    ];

    /// Its name on the command line, such as `vulkan1.3`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Vulkan1_0 => "vulkan1.0",
            Self::Vulkan1_1 => "vulkan1.1",
            Self::Vulkan1_1Spirv1_4 => "vulkan1.1spv1.4",
            Self::Vulkan1_2 => "vulkan1.2",
            Self::Vulkan1_3 => "vulkan1.3",
            Self::Vulkan1_4 => "vulkan1.4",
        }
    }

    /// The environment that has this [`name`](Self::name).
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|env| env.name() == name)
    }

    pub(crate) const fn newest_spirv(self) -> Version {
        match self {
            Self::Vulkan1_0 => Version::new(1, 0),
            Self::Vulkan1_1 => Version::new(1, 3),
            Self::Vulkan1_1Spirv1_4 => Version::new(1, 4),
            Self::Vulkan1_2 => Version::new(1, 5),
            Self::Vulkan1_3 | Self::Vulkan1_4 => Version::new(1, 6),
        }
    }
}

impl fmt::Display for TargetEnv {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
