//! What a module's source asked of a device.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use smallvec::SmallVec;

/// A version of SPIR-V. It displays and parses as in `1.5`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Version {
    /// The number before the point.
    pub major: u8,
    /// The number after it.
    pub minor: u8,
}

impl Version {
    /// The version `major.minor`.
    pub const fn new(major: u8, minor: u8) -> Self {
        Self { major, minor }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

/// A text is no [`Version`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a version is two numbers, as in 1.5")]
#[non_exhaustive]
pub struct ParseVersionError;

impl FromStr for Version {
    type Err = ParseVersionError;

    fn from_str(text: &str) -> Result<Self, ParseVersionError> {
        let number = |digits: &str| digits.parse().map_err(|_| ParseVersionError);
        let (major, minor) = text.split_once('.').ok_or(ParseVersionError)?;
        Ok(Self::new(number(major)?, number(minor)?))
    }
}

/// The version, the capabilities and the extensions that a shader's SPIR-V declared. They do not
/// change what the IR means. The SPIR-V backend keeps to them, so that its output runs where the
/// input did.
///
/// ```
/// let module: spv2ir_ir::Module = "spirv 1.3 Shader Float16".parse()?;
/// assert!(module.features.names().any(|name| name == "Float16"));
/// # Ok::<(), spv2ir_ir::ParseError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Features {
    /// The version. A module that did not come from SPIR-V has none.
    pub version: Option<Version>,
    names: SmallVec<[Cow<'static, str>; 8]>,
}

impl Features {
    /// The most names that IR text may give. SPIR-V has fewer.
    pub(crate) const MAX_NAMES: usize = 1024;

    /// A name that lets the SPIR-V backend add what the code needs beyond the others. Translation
    /// adds it when it tolerates a missing capability, extension or version.
    pub const INCOMPLETE: &'static str = "Incomplete";

    /// The capabilities and extensions, as SPIR-V spells them, in the order of their declaration.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.names.iter().map(|name| &**name)
    }

    /// Adds a capability or an extension, unless it is there.
    #[inline]
    pub fn add(&mut self, name: impl Into<Cow<'static, str>>) {
        let name = name.into();
        if !self.names.contains(&name) {
            self.names.push(name);
        }
    }

    /// Adds what the code that is taken from another module may need.
    pub fn merge(&mut self, other: &Self) {
        self.version = self.version.map(|own| own.max(other.version.unwrap_or(own)));
        other.names.iter().for_each(|name| self.add(name.clone()));
    }
}
