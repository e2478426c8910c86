//! What the lowerings compute, where a snapshot of their code would not show it.

use spv2ir_ir::{ImageFormat, LiteralSampler, SamplerAddressing, Space};
use spv2ir_passes::lower::{Addresses, Descriptors, Textures};
use spv2ir_passes::{Pass, Runner};

use super::{Test, binding, bytes, floats, shader};
use crate::dispatch::{Buffer, Texels};

fn robust(mut test: Test) -> Test {
    let spaces = [Space::Storage, Space::Workgroup];
    assert!(Descriptors::default().run(&mut test.module).unwrap());
    assert!(Addresses::default().check_bounds(spaces).run(&mut test.module).unwrap());
    test.module.verify().unwrap();
    test
}

#[test]
fn a_checked_access_outside_its_buffer_reads_zero_and_writes_nothing() {
    let body = "
        %before = isub %i, 1
        %others: ptr<storage [u32 stride=4]> = member @other index=0
        %p: ptr<storage u32> = index %others, %before
        %word = load %p
        %old = atomic %p, i32 100 atomic=iadd memory_scope=device
        %sum = iadd %word, %old
        store %out, %sum";
    let test = || {
        robust(shader(4, "var @other: storage $Words set=0 binding=1", body))
            .with(binding(1, 0), &[5, 7])
    };
    assert_eq!((test().output(), test().buffer(1)), (vec![0, 10, 14, 0], vec![105, 107]));
}

#[test]
fn a_pointer_that_travels_is_checked_against_its_whole_buffer() {
    let declarations = "
        var @other: storage $Words set=0 binding=1
        fn @back(%p: ptr<storage u32>, %by: i32) -> i32 {
          %steps = ineg %by
          %earlier = element %p, %steps stride=4
          %word = load %earlier
          return %word
        }";
    let body = "
        %others: ptr<storage [u32 stride=4]> = member @other index=0
        %past: ptr<storage u32> = index %others, i32 2
        %word: i32 = call @back(%past, %i)
        store %out, %word";
    let test = robust(shader(4, declarations, body)).with(binding(1, 0), &[5, 7]);
    assert_eq!(test.output(), [0, 7, 5, 0]);
}

#[test]
fn a_checked_variable_and_a_sized_copy_stop_at_their_ends() {
    let body = "
        %first: ptr<workgroup u32> = index @pair, i32 0
        %second: ptr<workgroup u32> = index @pair, i32 1
        %third: ptr<workgroup u32> = index @pair, i32 2
        store %first, i32 1
        store %second, i32 2
        store %third, i32 3
        copy_bytes %out, %second, i32 12";
    let test = robust(shader(1, "var @pair: workgroup [2 x u32]", body));
    assert_eq!(test.with(binding(0, 0), &[9, 9, 9]).output(), [2, 9, 9]);
}

fn after(passes: &[&str], mut test: Test) -> Test {
    for name in passes {
        Runner::new().run(&mut test.module, Pass::named(name).unwrap()).unwrap();
        test.module.verify().unwrap();
    }
    test
}

#[test]
fn bounds_are_checked_wherever_the_other_passes_stand() {
    let declarations = "
        var @others: storage [1 x $Words] set=0 binding=1
        fn @bump(%p: ptr<storage u32>) -> i32 {
          %old = atomic %p, i32 100 atomic=iadd memory_scope=device
          return %old
        }";
    let body = "
        %before = isub %i, 1
        %other: ptr<storage $Words> = index @others, i32 0
        %others: ptr<storage [u32 stride=4]> = member %other index=0
        %p: ptr<storage u32> = index %others, %before
        %word = load %p
        %old: i32 = call @bump(%p)
        %sum = iadd %word, %old
        store %out, %sum
        %further = iadd %i, 2
        %outside: ptr<storage u32> = index %others, %further
        store %outside, i32 1
        copy_bytes %outside, %out, i32 4";
    let extras: [&[&str]; 4] =
        [&[], &["optimize"], &["lower-descriptors"], &["lower-descriptors", "optimize"]];
    for choice in 0..extras.len().pow(3) {
        let [before, between, last] = [1, 4, 16].map(|place| extras[choice / place % 4]);
        let passes =
            [before, &["lower-addresses"], between, &["lower-robust-addresses"], last].concat();
        let test = || after(&passes, shader(4, declarations, body)).with(binding(1, 0), &[5, 7]);
        let buffers = (test().output(), test().buffer(1));
        assert_eq!(buffers, (vec![0, 10, 14, 0], vec![105, 107]), "{passes:?}");
    }
}

#[test]
fn private_variables_start_with_their_values_once_code_stores_them() {
    let declarations = "
        struct $State {
          on: bool
          steps: [8 x u32]
        }
        const &steps = [8 x u32] {i32 1, i32 7, i32 7, i32 7, i32 7, i32 7, i32 2, i32 3}
        var @state: private $State = $State {true, &steps}
        var @sums: private [8 x u32] = [8 x u32] repeat(i32 10)";
    let body = "
        %flag: ptr<private bool> = member @state index=0
        %steps: ptr<private [8 x u32]> = member @state index=1
        %0: ptr<private u32> = index %steps, %i
        %1: ptr<private u32> = index @sums, %i
        %on = load %flag
        %step = load %0
        %sum = load %1
        %next = iadd %sum, %step
        store %1, %next
        %stored = load %1
        %result = select %on, %stored, i32 0
        store %out, %result";
    for passes in [&["lower-addresses"][..], &["optimize", "lower-addresses", "optimize"]] {
        let test = after(passes, shader(8, declarations, body));
        assert!(test.module.variables().all(|(_, def)| def.initializer.is_none()));
        assert_eq!(test.output(), [11, 17, 17, 17, 17, 17, 12, 13]);
    }
}

#[test]
fn a_projector_and_an_offset_pick_the_same_texel_once_lowered() {
    let body = "
        %texture = load @texture
        %texel: f32x4 = tex_sample_lod %texture, f32x2 (0.25, 0.5), projector: f32 2.0, lod: f32 0.0, offset: i32x2 (2, 1)
        %red = extract %texel index=0
        %r: i32 = f_to_u %red
        store %out, %r";
    let declaration = "var @texture: resource sampled_image<d2 f32 sampled> set=0 binding=1";
    let texels = bytes(&floats(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]));
    let mut texture = Buffer::new(binding(1, 0), texels);
    texture.image = Some(Texels::new(ImageFormat::R32f, [4, 2, 1]));
    let addressing = SamplerAddressing::ClampToEdge;
    texture.sampler = Some(LiteralSampler::new(addressing, true, false));
    let mut test = shader(1, declaration, body).with_buffer(texture);
    assert!(Textures::default().approximate(true).run(&mut test.module).unwrap());
    assert_eq!(test.output(), [6]);
}
