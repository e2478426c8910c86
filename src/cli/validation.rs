//! The flags that choose which rules a module must keep. They have the names of spirv-val's.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use spv2ir::{Options, TargetEnv};

#[derive(clap::Args)]
#[command(next_help_heading = "Validation")]
pub struct ValidationArgs {
    /// Check all of SPIR-V's rules, and refuse the invalid modules that otherwise get a warning
    #[arg(long)]
    strict: bool,
    /// Be strict, and check the rules of this version of Vulkan too
    #[arg(long, value_name = "ENV", value_parser = environments())]
    target_env: Option<TargetEnv>,
    /// Let a vector in a block be aligned as its components are, as Vulkan 1.1 and later do
    #[arg(long)]
    relax_block_layout: bool,
    /// Let a uniform buffer be laid out as a storage buffer is
    #[arg(long)]
    uniform_buffer_standard_layout: bool,
    /// Let the members of buffers and push constants be aligned as their scalars are
    #[arg(long)]
    scalar_block_layout: bool,
    /// Let the members of workgroup blocks be aligned as their scalars are
    #[arg(long)]
    workgroup_scalar_block_layout: bool,
    /// Leave out Vulkan's rules for the layout of blocks
    #[arg(long)]
    skip_block_layout: bool,
    /// Allow the mode LocalSizeId, as Vulkan 1.3 and later do
    #[arg(long)]
    allow_localsizeid: bool,
    /// Allow the image operand Offset outside gathers
    #[arg(long)]
    allow_offset_texture_operand: bool,
    /// Allow bit counts, reversals and fields of integers that do not have 32 bits
    #[arg(long)]
    allow_vulkan_32_bit_bitwise: bool,
}

fn environments() -> impl TypedValueParser<Value = TargetEnv> {
    let names = PossibleValuesParser::new(TargetEnv::ALL.iter().map(|env| env.name()));
    names.try_map(|name| TargetEnv::from_name(&name).ok_or("there is no such environment"))
}

impl ValidationArgs {
    pub fn options(&self) -> Options {
        let options = Options::default()
            .strict(self.strict)
            .relax_block_layout(self.relax_block_layout)
            .uniform_buffer_standard_layout(self.uniform_buffer_standard_layout)
            .scalar_block_layout(self.scalar_block_layout)
            .workgroup_scalar_block_layout(self.workgroup_scalar_block_layout)
            .skip_block_layout(self.skip_block_layout)
            .allow_localsizeid(self.allow_localsizeid)
            .allow_offset_texture_operand(self.allow_offset_texture_operand)
            .allow_vulkan_32_bit_bitwise(self.allow_vulkan_32_bit_bitwise);
        self.target_env.into_iter().fold(options, Options::target_env)
    }
}
