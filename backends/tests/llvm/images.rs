//! Images and samplers in the launch ABI.

use spv2ir_backends::dispatch::{Buffer, Dispatch, Place, Texels};
use spv2ir_backends::llvm::{self, Engine, Options, Staging, Target};
use spv2ir_ir::{ImageFormat, LiteralSampler, Module, SamplerAddressing};

use crate::{parse, tools};

/// Each invocation adds what two elements of an array hold to its own texel. One is not bound.
const SHADER: &str = r#"
var @out: resource image<d2 f32 r32f storage> set=0 binding=0
var @textures: resource [3 x image<d2 f32 sampled>] set=0 binding=1
var @filter: resource sampler set=1 binding=0
entry compute "main" @main workgroup_size=2x1x1
fn @main() {
  %x: i32 = system_value i32 0 builtin=local_invocation_index
  %element = iadd %x, 1
  %pointer: ptr<resource image<d2 f32 sampled>> = index @textures, %element non_uniform
  %texture: image<d2 f32 sampled> = load %pointer non_uniform
  %sampler: sampler = load @filter
  %pair: sampled_image<d2 f32 sampled> = sampled_image %texture, %sampler non_uniform
  %blend: f32x4 = tex_sample_lod %pair, f32x2 (0.5, 0.5), lod: f32 0.0 non_uniform
  %image: image<d2 f32 r32f storage> = load @out
  %at: i32x2 = vector %x, i32 0
  %old: f32x4 = image_load %image, %at
  %sum = fadd %old, %blend
  image_store %image, %at, %sum
}"#;

const KERNEL: &str = r#"
module kernel64 memory_model=opencl
entry kernel "main" @main workgroup_size=1x1x1
fn @main(%out: image<d2 f32 storage>, %in: image<d2 f32 sampled>, %given: sampler) {
  %first: sampled_image<d2 f32 sampled> = sampled_image %in, %given
  %second: sampled_image<d2 f32 sampled> = sampled_image %in, sampler literal(repeat, normalized, nearest)
  %blend: f32x4 = tex_sample_lod %first, f32x2 (0.5, 0.5), lod: f32 0.0
  %wrapped: f32x4 = tex_sample_lod %second, f32x2 (1.25, 0.5), lod: f32 0.0
  image_store %out, i32x2 (0, 0), %blend
  image_store %out, i32x2 (1, 0), %wrapped
}"#;

fn image(place: Place, texels: [f32; 2]) -> Buffer {
    let mut buffer = Buffer::new(place, texels.map(f32::to_le_bytes).concat());
    buffer.image = Some(Texels::new(ImageFormat::R32f, [2, 1, 1]));
    buffer
}

/// An image to write, one to sample, and a sampler that blends.
fn job([out, texture, sampler]: [Place; 3]) -> Dispatch {
    let mut job = Dispatch::default();
    job.buffers = vec![image(out, [10.0, 20.0]), image(texture, [1.0, 2.0])];
    job.buffers.push(Buffer::new(sampler, Vec::new()));
    job.buffers[2].sampler = Some(LiteralSampler::new(SamplerAddressing::ClampToEdge, true, true));
    job
}

fn shader_job() -> Dispatch {
    let place = |(set, binding, index)| Place::Descriptor { set, binding, index };
    job([(0, 0, 0), (0, 1, 2), (1, 0, 0)].map(place))
}

fn texels(module: &Module, job: &Dispatch) -> [f32; 2] {
    tools::compile_for_gpus(module);
    let both = tools::run_natively(module, job)[0];
    [both as u32, (both >> 32) as u32].map(f32::from_bits)
}

#[test]
fn an_entry_of_the_table_leads_to_a_descriptor() {
    let program = llvm::emit(&parse(SHADER), &Options::new(Target::Amdgpu)).unwrap();
    assert!(program.text.contains(
        ";   descriptor 0: set 0 binding 0, an image or a sampler
;   descriptor 1: set 0 binding 1, an array of images or samplers"
    ));
    let job = shader_job();
    let memory = Staging::new(&program.kernels[0], &job).unwrap().memory(0x1000);
    let word = |at: usize| u64::from_le_bytes(memory[at..][..8].try_into().unwrap()) as usize;
    let descriptor = |entry: usize| &memory[word(16 * entry) - 0x1000..][..word(16 * entry + 8)];
    assert_eq!(descriptor(0), job.buffers[0].descriptor(0x1080).unwrap());
    assert_eq!(memory[0x80..0x88], job.buffers[0].bytes);
    assert_eq!(descriptor(2), job.buffers[2].descriptor(0).unwrap());
    assert_eq!(descriptor(4), [0; 128]);
    assert_eq!(descriptor(5), job.buffers[1].descriptor(0x1100).unwrap());
}

#[test]
fn an_image_that_does_not_fit_its_type_is_named() {
    let (mut job, scratch) = (shader_job(), tempfile::tempdir().unwrap());
    job.buffers[0].image = Some(Texels::new(ImageFormat::Rgba8, [2, 1, 1]));
    let error = Engine::new("clang-19").run(&parse(SHADER), &mut job, scratch.path()).unwrap_err();
    assert_eq!(error.to_string(), "set 0 binding 0 needs the declared `format` r32f, not rgba8");
}

#[test]
#[ignore = "needs clang, llc and ptxas"]
fn bindings_and_arguments_carry_images_and_samplers() {
    assert_eq!(texels(&parse(SHADER), &shader_job()), [10.0, 21.5]);
    assert_eq!(texels(&parse(KERNEL), &job([0, 1, 2].map(Place::Argument))), [1.5, 1.0]);
}
