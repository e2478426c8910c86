//! The microscaling formats, which Vulkan only unpacks and widens.

use spv2ir_grammar::{numbers, pairs};
use spv2ir_ir::Scalar;

use crate::builder::rules::survey::prelude::*;

/// The microscaling format of a scalar or a vector, if it has one.
fn format(s: &Survey<'_>, ty: Id) -> Option<Scalar> {
    let scalar = Some(s.scalar_of(ty)).filter(|it| it.op == Spv::TypeFloat)?;
    pairs::encoded_float(*scalar.args.get(1)?).filter(|it| it.is_microscaling())
}

pub fn check(s: &Survey<'_>) {
    if s.each(&[Spv::TypeFloat]).any(|ty| format(s, ty.id).is_some()) {
        conversions(s);
    }
    for inst in s.each_numbered(numbers::op::BitcastExtractEXT) {
        let is_narrow = format(s, inst.ty).is_some_and(|it| it.bits() < 8);
        require!(s, inst, is_narrow, ["Result-12468"], "the result must be a float of 4 or 6 bits");
        let is_integer = s.scalar_of(s.def(inst.arg(0)).ty).op == Spv::TypeInt;
        require!(s, inst, is_integer, ["Base-12469"], "Base must be an integer");
    }
}

fn conversions(s: &Survey<'_>) {
    use Spv::*;
    s.for_each_operation(&[ConvertFToU, ConvertFToS, ConvertSToF, ConvertUToF, FConvert], |inst| {
        let [from, to] = [s.def(inst.arg(0)).ty, inst.ty].map(|ty| format(s, ty).is_some());
        let vuid = match inst.op {
            FConvert if from => "OpFConvert-12467",
            FConvert => "OpFConvert-12466",
            _ => "OpConvertFToU-12465",
        };
        let is_allowed = !to && (!from || inst.op == FConvert);
        require!(
            s,
            inst,
            is_allowed,
            [vuid],
            "a microscaling format can only become a wider float"
        );
    });
}
