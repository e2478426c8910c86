//! What the verifier accepts and a shader cannot say is refused by name.

use spv2ir::backends::spirv::{Error, emit};
use spv2ir::ir::MemoryModel;

use super::compute;

const DECLARATIONS: &str = "var @pair: private [2 x u32]
    var @out: output u32 location=0
    fn @takes_private(%p: ptr<private u32>) { }
    fn @takes_output(%p: ptr<output u32>) { }";

/// Each line has a body, whose statements are separated by `/`, then `=>` and what is refused.
fn assert_refused(model: MemoryModel, cases: &str) {
    for (body, what) in cases.lines().map(|line| line.split_once(" => ").unwrap()) {
        let body = format!("%c: bool = ieq %word, i32 0\n{}", body.replace('/', "\n"));
        let mut module = compute(DECLARATIONS, &body);
        module.memory_model = model;
        assert_eq!(emit(&module), Err(Error::Unsupported(what.into())), "{body}");
    }
}

#[test]
fn an_op_is_refused_for_a_type_that_its_instruction_lacks() {
    assert_refused(
        MemoryModel::Glsl,
        "%x = sin f64 1.0 => `sin` of f64
        %x = pow f64x2 1.0, f64x2 2.0 => `pow` of f64x2
        %x = ddx f64 1.0 => `ddx` of f64
        %x = quantize_f16 f16 1.0 => `quantize_f16` of f16
        %x = ufind_msb i64 1 => `ufind_msb` of i64
        %x = cross f32x4 1.0, f32x4 2.0 => `cross` of f32x4
        %x = fadd bf16 1.0, bf16 2.0 => `fadd` of bf16
        %x = subgroup_first e4m3 1.0 => `subgroup_first` of e4m3
        %x = fadd f32 1.0, f32 2.0 rounding=up => `fadd` with a rounding mode
        %x = atomic_load ptr<workgroup f32x2> undef memory_scope=device => `atomic_load` of f32x2
        %x = atomic_load @out memory_scope=device => `atomic_load` in output memory",
    );
}

#[test]
fn what_logical_addressing_lacks_is_refused() {
    assert_refused(
        MemoryModel::Glsl,
        "%p = select %c, @pair, @pair => a choice, store or computation of a pointer to private memory
        %x = ptr_eq @pair, @pair => a choice, store or computation of a pointer to private memory
        %p = freeze %own => `freeze` of ptr<storage u32>
        %x: i32 = ptr_to_int %own => the address of memory that is not global
        %p = index @pair, %word / call @takes_private(%p) => an argument that points into a private variable
        call @takes_output(@out) => an argument that points to output memory
        %s = select %c, sampler undef, sampler undef => a choice of sampler",
    );
}

#[test]
fn what_the_memory_model_lacks_is_refused() {
    assert_refused(
        MemoryModel::Glsl,
        "%x = load %own access=non_private => `non_private` in the glsl memory model
        memory_barrier memory_scope=queue_family => `queue_family` in the glsl memory model
        memory_barrier memory_scope=device semantics=release|output => `output` in the glsl memory model",
    );
    assert_refused(
        MemoryModel::Vulkan,
        "%x = load %own access=coherent => `coherent` in the vulkan memory model
        memory_barrier memory_scope=device semantics=volatile => a volatile `memory_barrier`
        %x = load @out access=non_private => `non_private` in output memory",
    );
}

#[test]
fn an_op_is_refused_for_an_image_that_its_instruction_lacks() {
    assert_refused(
        MemoryModel::Glsl,
        "%x: f32x4 = image_load image<d2 f32 sampled> undef, i32x2 0 => `image_load` of image<d2 f32 sampled>
        %x: f32x4 = tex_fetch image<cube f32 sampled> undef, i32x3 0 => `tex_fetch` of image<cube f32 sampled>
        %x: i32x2 = image_size image<d2 f32 sampled> undef => `image_size` of image<d2 f32 sampled>
        %x: i32 = image_levels image<rect f32 sampled> undef => `image_levels` of image<rect f32 sampled>
        %x: i32 = image_samples image<d2 f32 sampled> undef => `image_samples` of image<d2 f32 sampled>
        %x: f16x4 = image_load image<d2 f32 storage> undef, i32x2 0 => a texel of f16x4 in an image of f32
        %x: f32x4 = tex_sample sampled_image<d2 f32 sampled> undef, f64x2 0.5 => an image coordinate or operand of f64x2",
    );
}

#[test]
fn a_variable_that_a_shader_cannot_declare_is_refused() {
    for (declaration, what) in [
        ("var @v: global u32", "a module variable in global memory"),
        ("var @v: input u32 location=0 = i32 1", "an input with an initializer"),
    ] {
        assert_eq!(emit(&compute(declaration, "")), Err(Error::Unsupported(what.into())));
    }
}
