use crate::{
    Constant, EntryPoint, Environment, FloatControls, Module, Name, NewInst, Op, Scalar, Space,
    Stage, Type, Value,
};

fn fold(module: &mut Module, op: Op, operands: &[Value], ty: Type) -> Option<Value> {
    module.fold(&NewInst::new(op, operands, &[ty]))
}

#[test]
fn constants_and_undef_fold_to_an_interned_constant() {
    let mut module = Module::new(Environment::Shader);
    let (ty, undef) = (Type::vector(Scalar::I32, 2), module.undef(Type::I32));
    let seven = module.splat(Type::I32, 7);
    let vector = fold(&mut module, Op::Vector, &[seven, undef], ty).unwrap();
    let doubled = module.constant(ty, Constant::Bits(&[14, 0]));
    assert_eq!(fold(&mut module, Op::IAdd, &[vector, vector], ty), Some(doubled));
}

#[test]
fn other_classes_do_not_fold() {
    let mut module = Module::new(Environment::Shader);
    let one = module.splat(Type::I32, 1);
    assert_eq!(fold(&mut module, Op::SubgroupFirst, &[one], Type::I32), None);
}

#[test]
fn a_select_of_constant_pointers_folds() {
    let mut module = Module::new(Environment::Kernel64);
    let ty = Type::untyped_pointer(Space::Global);
    let operands = [module.splat(Type::BOOL, 0), module.undef(ty), module.zero(ty)];
    assert_eq!(fold(&mut module, Op::Select, &operands, ty), Some(operands[2]));
}

#[test]
fn folding_follows_the_float_controls_that_entry_points_agree_on() {
    let mut module = Module::new(Environment::Shader);
    let plain = EntryPoint::new(Name::default(), Stage::Compute, Default::default());
    let mut truncating = plain.clone();
    truncating.info.f32_controls = Some(FloatControls::ROUND_TO_ZERO);
    let [one, three, third] =
        [0x3f80_0000, 0x4040_0000, 0x3eaa_aaaa].map(|bits| module.splat(Type::F32, bits));
    module.entry_points.push(truncating);
    assert_eq!(fold(&mut module, Op::FDiv, &[one, three], Type::F32), Some(third));
    module.entry_points.push(plain);
    assert_eq!(fold(&mut module, Op::FDiv, &[one, three], Type::F32), None);
    assert_eq!(fold(&mut module, Op::FDiv, &[three, one], Type::F32), Some(three));
}
