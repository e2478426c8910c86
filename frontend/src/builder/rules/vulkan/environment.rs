//! The versions, capabilities and models that Vulkan takes.

use spirv::AddressingModel;

use crate::builder::rules::survey::prelude::*;

pub fn check(s: &Survey<'_>) {
    let Some(env) = s.options.target_env else { return };
    let (version, newest) = (s.version, env.newest_spirv());
    require!(
        s,
        Inst::NOTHING,
        version <= newest,
        "{env} takes SPIR-V up to {newest}, not {version}"
    );
    for inst in s.each(&[Spv::MemoryModel]) {
        use AddressingModel::{Logical, PhysicalStorageBuffer64};
        require!(
            s,
            inst,
            matches!(
                AddressingModel::from_u32(inst.arg(0)),
                Some(Logical | PhysicalStorageBuffer64)
            ),
            ["None-04635"],
            "the addressing model must be Logical or PhysicalStorageBuffer64"
        );
    }
}
