//! Reflection, as data and as JSON.

mod hlsl;
mod kernels;
mod shaders;
mod stored;

use spv2ir::backends::reflect::Reflection;

const KERNEL: &str = include_str!("kernel.ir");
const SAMPLE: &str = include_str!("sample.ir");

fn reflect(text: &str) -> Reflection {
    let module = text.parse().unwrap_or_else(|error| panic!("{error}"));
    Reflection::of(&module).unwrap()
}
