//! The steps for arithmetic.

use spv2ir_ir::Scalar;

use super::Job;
use crate::rewrite::Lowering;
use crate::{Error, lower};

impl Job<'_, '_, '_> {
    pub(super) fn lower_arithmetic(&mut self) -> Result<(), Error> {
        let has = &self.profile.arithmetic;
        self.recount();
        let mut own = std::mem::take(&mut self.callbacks.lowerings);
        let mut alu = lower::Alu::except(has.composite_ops.iter());
        let mut lowerings: Vec<&mut dyn Lowering> =
            own.iter_mut().map(|it| &mut **it as _).collect();
        lowerings.push(&mut alu);
        let walked = self.walk("lower-alu", &mut lowerings);
        self.callbacks.lowerings = own;
        walked?;
        if !has.vectors {
            self.step("lower-scalars", |it| lower::Scalars::default().run(it))?;
        }
        if !has.int64 && self.census.has_scalar(Scalar::I64) {
            self.step("lower-int64", |it| lower::Int64::default().run(it))?;
        }
        Ok(())
    }
}
