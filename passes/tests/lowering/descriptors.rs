//! Descriptors to a binding model.

use insta::assert_snapshot;
use spv2ir_ir::{Attr, Op, Properties, Space, Type};
use spv2ir_passes::lower::{Addresses, Descriptors};

use crate::{lowered, parse};

const SHADER: &str = "
struct $Data block { value: u32 offset=0 }
var @buffers: storage [2 x [3 x $Data]] set=0 binding=1
var @image: resource image<d2 u32 r32ui storage> set=2 binding=3
fn @f(%i: i32, %j: i32) {
  %row: ptr<storage [3 x $Data]> = index @buffers, %i non_uniform
  %buffer: ptr<storage $Data> = index %row, %j
  %0: ptr<storage u32> = member %buffer index=0
  %value = load %0 non_uniform
  %handle = load @image
  image_store %handle, i32x2 0, %value
  %texel: ptr<texel u32> = texel_pointer @image, i32x2 1
  atomic_store %texel, %value memory_scope=device
}";

#[test]
fn a_callback_chooses_the_code_and_may_leave_a_use() {
    let pointer = Type::untyped_pointer(Space::Storage);
    let mut pass = Descriptors::new(|builder, descriptor| {
        descriptor.ty.is_pointer().then(|| {
            let table = builder.module.declare_intrinsic(
                "table",
                &[Type::I32],
                &[pointer],
                Properties::PURE,
            );
            builder.value(Op::Intrinsic, &[descriptor.index], &[Attr::Intrinsic(table)], pointer)
        })
    });
    assert_snapshot!(lowered(SHADER, |module| Ok(
        pass.run(module)? | Addresses::default().run(module)?
    )));
}

#[test]
fn a_value_of_the_wrong_type_is_refused_by_its_binding() {
    let error = Descriptors::new(|_, descriptor| Some(descriptor.index)).run(&mut parse(SHADER));
    assert_eq!(
        error.unwrap_err().to_string(),
        "lower-descriptors: the value for set 0, binding 1 has the wrong type"
    );
}
