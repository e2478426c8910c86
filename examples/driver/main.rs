//! The compile half of a Vulkan driver for an imaginary scalar GPU, on the public API alone.
//! `docs/writing-a-backend.md` walks through it.
//!
//! ```text
//! cargo run --example driver
//! ```

mod select;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use spv2ir::ir::{Environment, Module, Space, Stage};
use spv2ir::passes::profile::{Binding, Layout};
use spv2ir::passes::{Profile, prepare_pipeline};
use spv2ir::{CacheKey, Options};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// What `VkPipelineShaderStageCreateInfo` holds.
struct Shader<'a> {
    stage: Stage,
    words: &'a [u32],
    entry_point: &'a str,
    constants: &'a [(u32, &'a [u8])],
}

impl Shader<'_> {
    fn options(&self) -> Options {
        let options = Options::default().stage(self.stage).entry_point(self.entry_point);
        self.constants.iter().fold(options, |all, &(id, bytes)| all.specialize_bytes(id, bytes))
    }
}

struct Device {
    gpu: Profile,
    /// What a `VkPipelineCache` holds. The application may have stored it anywhere in between.
    cache: HashMap<CacheKey, Vec<u8>>,
    misses: u32,
}

impl Device {
    /// Step 1: describes the GPU, and makes sure that selection knows every op that can arrive.
    fn new() -> Result<Self> {
        let mut gpu = Profile::default();
        gpu.arithmetic.int64 = false;
        gpu.arithmetic.division = false;
        gpu.robustness.spaces = [Space::Uniform, Space::Storage].into();
        match gpu.ops(Environment::Shader).iter().find(|&op| select::unit(op).is_none()) {
            Some(op) => Err(format!("instruction selection does not know `{op}`").into()),
            None => Ok(Self { gpu, cache: HashMap::new(), misses: 0 }),
        }
    }

    /// Step 2: gives each stage's machine code, as `vkCreateGraphicsPipelines` would.
    fn create_pipeline(&mut self, shaders: &[Shader<'_>], layout: &Layout) -> Result<Vec<String>> {
        let mut profile = self.gpu.clone();
        profile.descriptors.layout = Some(layout.clone());
        let options: Vec<Options> = shaders.iter().map(Shader::options).collect();
        let inputs = || shaders.iter().map(|shader| shader.words).zip(&options);

        let pipeline = CacheKey::pipeline(inputs(), &profile).with("example driver 1");
        let keys = || shaders.iter().map(|shader| pipeline.with(shader.stage.name()));
        // An entry that is damaged, or that a later release wrote, is only a miss.
        let load = |key| Module::from_binary(self.cache.get(&key)?).ok();
        let modules = match keys().map(load).collect() {
            Some(modules) => modules,
            None => {
                let translate = |(words, options)| Ok(spv2ir::translate(words, options)?.module);
                let mut modules = inputs().map(translate).collect::<Result<Vec<_>>>()?;
                prepare_pipeline(&mut modules, &profile)?;
                self.cache.extend(keys().zip(modules.iter().map(Module::to_binary)));
                self.misses += 1;
                modules
            }
        };
        modules.iter().map(select::machine_code).collect()
    }
}

/// What an application does: it makes a pipeline that draws a textured quad at some scale.
fn quad_pipeline(device: &mut Device, scale: f32, layout: &Layout) -> Result<Vec<String>> {
    let vertex = spv2ir::assemble(include_str!("../shaders/quad.spvasm"))?;
    let fragment = spv2ir::assemble(include_str!("../shaders/gradient.spvasm"))?;
    let (entry_point, constants) = ("main", &[(0, &scale.to_ne_bytes()[..])]);
    let shaders = [
        Shader { stage: Stage::Vertex, words: vertex.words(), entry_point, constants },
        Shader { stage: Stage::Fragment, words: fragment.words(), entry_point, constants: &[] },
    ];
    device.create_pipeline(&shaders, layout)
}

/// The texture's descriptor is at byte 0 of set 0, and the uniform buffer's at `buffer_offset`.
fn quad_layout(buffer_offset: u32) -> Layout {
    Layout::new([Binding::new(0, 0, 0), Binding::new(0, 1, buffer_offset)])
}

fn main() -> Result {
    let mut device = Device::new()?;
    quad_pipeline(&mut device, 0.75, &quad_layout(64))?;
    println!("{}", quad_pipeline(&mut device, 0.75, &quad_layout(64))?.join("\n"));
    println!("; 2 pipelines made, {} compiled", device.misses);
    Ok(())
}
