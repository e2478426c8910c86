//! The loops and branches that one instruction needs within itself. No id is defined in them.

use spv2ir_ir::{Builder as IrBuilder, Cursor};

use crate::builder::prelude::*;

impl Builder<'_> {
    /// Stores one object in each element of an array, by a loop.
    pub fn fill(&mut self, array: Value, end: Value, repr: Repr) -> Result {
        let (outer, [zero, one]) = (self.region, [0, 1].map(|number| self.int32(number)));
        let (construct, [body, continuing]) = self.ir_builder().construct(Op::Loop, &[zero], &[]);
        let index = self.module.add_params(body, &[Type::I32])[0];
        self.region = body;
        let element = self.element_pointer(array, self.pointee(array)?, index)?.pointer;
        self.store_object(element, repr, MemoryAccess::default())?;
        self.effect(Op::Continue, &[], &[Attr::Target(construct)])?;
        self.region = continuing;
        let mut builder = self.ir_builder();
        let next = builder.alu(Op::IAdd, &[index, one]);
        let repeats = builder.alu(Op::ULt, &[next, end]);
        builder.effect(Op::RepeatIf, &[repeats, next], &[]);
        self.region = outer;
        Ok(())
    }

    fn ir_builder(&mut self) -> IrBuilder<'_> {
        let mut builder = IrBuilder::new(&mut self.module, Cursor::End(self.region));
        builder.origin = self.origin;
        builder
    }

    /// Writes an `if` within one instruction. `write` fills each arm, and tells whether it still needs an exit.
    pub fn write_if(
        &mut self,
        condition: Value,
        mut write: impl FnMut(&mut Self, bool) -> Result<bool>,
    ) -> Result {
        self.check(&NewInst::new(Op::If, &[condition], &[]))?;
        let outer = self.region;
        let (construct, arms) = self.ir_builder().construct::<2>(Op::If, &[condition], &[]);
        for (arm, holds) in arms.into_iter().zip([true, false]) {
            self.region = arm;
            if write(self, holds)? {
                self.ir_builder().exit(construct, &[]);
            }
        }
        self.region = outer;
        Ok(())
    }
}
