//! Finds the SPIR-V version of a text: in the comments that open it, or else by what it holds.

use crate::Options;

const VERSION_WORD: usize = 1;

/// Client environments as spirv-as names them, and the minor version that it writes for each.
const ENVIRONMENTS: &[(&str, u8)] = &[
    ("vulkan1.0", 0),
    ("vulkan1.1spv1.4", 4),
    ("vulkan1.1", 3),
    ("vulkan1.2", 5),
    ("vulkan1.3", 6),
    ("vulkan1.4", 6),
    ("opencl2.2", 2),
    ("opencl", 0),
    ("opengl", 0),
];

/// The header's version word: from `; Version: 1.3`, else from `--target-env`.
pub(super) fn from_comments(comments: &str) -> Option<u32> {
    let stated = comments.lines().find_map(|line| {
        dotted(line.trim_start().strip_prefix(';')?.trim_start().strip_prefix("Version:")?.trim())
    });
    stated.or_else(|| target_environment(comments))
}

/// The newest version, and then each one after which a valid module can stop being valid.
const CANDIDATES: [u32; 3] = [word(1, 6), word(1, 5), word(1, 3)];

/// Writes into a module's header the newest version of which it breaks the fewest rules. Only
/// translation knows those rules, and it costs less than assembling did.
pub(super) fn choose(module: &mut [u32]) {
    let options = Options::default().fix_storage_class(true);
    let (mut best, mut fewest) = (CANDIDATES[0], usize::MAX);
    for version in CANDIDATES {
        module[VERSION_WORD] = version;
        let faults = crate::translate(module, &options).map_or(usize::MAX, |it| it.warnings.len());
        if faults < fewest {
            (best, fewest) = (version, faults);
        }
        if faults == 0 {
            break;
        }
    }
    module[VERSION_WORD] = best;
}

/// The inverse of `from_comments`: the major and the minor version.
pub(super) fn parts(word: u32) -> (u8, u8) {
    let [_, major, minor, _] = word.to_be_bytes();
    (major, minor)
}

fn target_environment(comments: &str) -> Option<u32> {
    let words = comments.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '-' | '.'));
    let mut words = words.filter(|word| !word.is_empty());
    let name = words.by_ref().skip_while(|&word| word != "--target-env").nth(1)?;
    match name.strip_prefix("spv") {
        Some(version) => dotted(version.trim_end_matches('.')),
        None => {
            let &(_, minor) = ENVIRONMENTS.iter().find(|(prefix, _)| name.starts_with(prefix))?;
            Some(word(1, minor))
        }
    }
}

fn dotted(text: &str) -> Option<u32> {
    let (major, minor) = text.split_once('.')?;
    Some(word(major.parse().ok()?, minor.parse().ok()?))
}

const fn word(major: u8, minor: u8) -> u32 {
    u32::from_be_bytes([0, major, minor, 0])
}
