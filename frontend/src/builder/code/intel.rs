//! Intel's integer functions, shuffles and block accesses, in terms of the general ops.

use spv2ir_ir::Scan;

use crate::builder::prelude::*;

handlers! {
    Functions {
        UCountLeadingZerosINTEL => direct_alu(Op::Clz),
        UCountTrailingZerosINTEL => direct_alu(Op::Ctz),
        AbsISubINTEL => direct_alu(Op::SAbsDiff),
        AbsUSubINTEL => direct_alu(Op::UAbsDiff),
        IAddSatINTEL => direct_alu(Op::SAddSat),
        UAddSatINTEL => direct_alu(Op::UAddSat),
        ISubSatINTEL => direct_alu(Op::SSubSat),
        USubSatINTEL => direct_alu(Op::USubSat),
        IAverageINTEL => direct_alu(Op::SHadd),
        UAverageINTEL => direct_alu(Op::UHadd),
        IAverageRoundedINTEL => direct_alu(Op::SRhadd),
        UAverageRoundedINTEL => direct_alu(Op::URhadd),
        IMul32x16INTEL => times_low_half(Op::SBitfieldExtract),
        UMul32x16INTEL => times_low_half(Op::UBitfieldExtract),
        SubgroupShuffleINTEL => direct(Op::SubgroupShuffle),
        SubgroupShuffleXorINTEL => direct(Op::SubgroupShuffleXor),
        SubgroupShuffleDownINTEL => shuffle_of_two(false),
        SubgroupShuffleUpINTEL => shuffle_of_two(true),
        SubgroupBlockReadINTEL => block_read(),
        SubgroupBlockWriteINTEL => block_write(),
    }
}

impl<'w> Builder<'w> {
    fn times_low_half(&mut self, operands: &mut Operands<'w>, extract: Op) -> Result {
        let ([a, b], [offset, count]) =
            (self.values(operands)?, [0, 16].map(|bits| self.int32(bits)));
        let half = self.compute(extract, &[b, offset, count])?;
        self.define_alu(Op::IMul, &[a, half])
    }

    /// This invocation's id in its subgroup, and the subgroup's size.
    fn lane_and_size(&mut self) -> Result<[Value; 2]> {
        let all = [self.module.splat(Type::I32.with_count(4), u32::MAX.into())];
        let lane =
            self.produce(Op::BallotCount, &all, &[Attr::Scan(Scan::Exclusive)], Type::I32)?;
        Ok([lane, self.produce(Op::BallotCount, &all, &[], Type::I32)?])
    }

    /// Picks from the lanes of one value followed by those of another. Up starts in the second.
    fn shuffle_of_two(&mut self, operands: &mut Operands<'w>, is_up: bool) -> Result {
        let ([mut first, mut second, mut delta], [lane, size]) =
            (self.values(operands)?, self.lane_and_size()?);
        if is_up {
            delta = self.compute(Op::ISub, &[size, delta])?;
        }
        let position = self.compute(Op::IAdd, &[lane, delta])?;
        let source = self.compute(Op::URem, &[position, size])?;
        for value in [&mut first, &mut second] {
            *value =
                self.produce(Op::SubgroupShuffle, &[*value, source], &[], self.type_of(*value))?;
        }
        let is_in_first = self.compute(Op::ULt, &[position, size])?;
        self.define_alu(Op::Select, &[is_in_first, first, second])
    }

    /// Where each component of this invocation's vector is: a subgroup's size after the one before.
    fn block_pointers(&mut self, base: Pointer, ty: Type) -> Result<Values> {
        let component = ty.with_count(1);
        ensure!(
            base.ty.pointee.is_none_or(|pointee| self.info(pointee).value == Some(component)),
            "the pointer must point to {component}"
        );
        let start = if base.ty.pointee.is_some() {
            base.value
        } else {
            self.view_as(base.value, component)?
        };
        let ([lane, size], stride) = (self.lane_and_size()?, self.pointee_size(start)?);
        let mut pointers = Values::from_slice(&[self.step_pointer(start, lane, stride)?]);
        for earlier in 0..ty.count() as usize - 1 {
            pointers.push(self.step_pointer(pointers[earlier], size, stride)?);
        }
        Ok(pointers)
    }

    fn block_read(&mut self, operands: &mut Operands<'w>) -> Result {
        let (base, ty) = (self.pointer(operands.id()?)?, self.result_type()?);
        ensure!(ty.is_numeric(), "the result type must be a scalar or a vector");
        let attrs = MemoryAccess { access: base.access, ..MemoryAccess::default() }.attrs();
        let mut components = self.block_pointers(base, ty)?;
        for component in &mut components {
            *component = self.produce(Op::Load, &[*component], &attrs, ty.with_count(1))?;
        }
        let vector = self.gather(&components, ty)?;
        self.define(vector)
    }

    fn block_write(&mut self, operands: &mut Operands<'w>) -> Result {
        let (base, [data]) = (self.pointer(operands.id()?)?, self.values(operands)?);
        ensure!(self.type_of(data).is_numeric(), "the data must be a scalar or a vector");
        let attrs = MemoryAccess { access: base.access, ..MemoryAccess::default() }.attrs();
        let (pointers, mut components) =
            (self.block_pointers(base, self.type_of(data))?, Values::new());
        self.push_components(data, &mut components)?;
        (pointers.into_iter().zip(components))
            .try_for_each(|(pointer, value)| self.effect(Op::Store, &[pointer, value], &attrs))
    }
}
