//! The values that a profile's numbers may have.

use super::Profile;

impl Profile {
    /// Says which field has a value that describes no GPU, if one does.
    pub(crate) fn check_ranges(&self) -> Result<(), String> {
        let Self { memory, robustness, groups, .. } = self;
        let power = |subject: &str, field: &str, value: u32, least: u32, most: u32| {
            if value.is_power_of_two() && (least..=most).contains(&value) {
                return Ok(());
            }
            Err(format!("{subject}.{field}: {value} is not a power of two from {least} to {most}"))
        };
        power("memory", "buffer_align", memory.buffer_align, 1, 1 << 16)?;
        for (subject, sizes) in [
            ("memory.accesses", memory.accesses),
            ("memory.workgroup_accesses", memory.workgroup_accesses),
            ("memory.scratch_accesses", memory.scratch_accesses),
        ] {
            power(subject, "narrowest", sizes.narrowest, 1, 4)?;
            power(subject, "widest", sizes.widest, 4, 64)?;
            power(subject, "align", sizes.align, 1, 64)?;
        }
        power("robustness", "uniform_size_align", robustness.uniform_size_align, 1, 256)?;
        power("robustness", "storage_size_align", robustness.storage_size_align, 1, 256)?;
        power("groups", "subgroup_size", groups.subgroup_size, 1, 128)?;
        let lanes = &self.arithmetic.lanes;
        let lanes = [(8, lanes.bits8), (16, lanes.bits16), (32, lanes.bits32), (64, lanes.bits64)];
        match lanes.into_iter().find(|(_, count)| !(1..=16).contains(count)) {
            Some((bits, count)) => {
                Err(format!("arithmetic.lanes.bits{bits}: {count} is not from 1 to 16"))
            }
            None => Ok(()),
        }
    }
}
