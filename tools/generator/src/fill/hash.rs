//! The running hash. Each step is a bijection of it, so no difference is lost later.

use spirv::Op;

use super::Filler;
use crate::model::Value;
use crate::types::Data;

pub const MULTIPLIER: u64 = 0x9e37_79b1;

impl Filler<'_> {
    /// Makes the hash depend on a value or, for a pointer, on what it points to now.
    pub fn observe(&mut self, value: Value) {
        let is_pointer = self.module.type_of(value).is_pointer();
        let value = if is_pointer { self.load(value) } else { value };
        self.absorb(value);
        // A product carries differences only upwards.
        let high = self.apply(Op::ShiftRightLogical, self.state.hash, 15);
        self.state.hash = self.emit(Op::BitwiseXor, Data::U32, &[self.state.hash, high]);
    }

    fn absorb(&mut self, value: Value) {
        let word = match self.data_of(value) {
            Data::U32 => value,
            Data::Bool => {
                let operands = [value, self.u32(0x51), self.u32(0xa6)];
                self.emit(Op::Select, Data::U32, &operands)
            }
            Data::F32 => {
                let sixteenths = self.scale(value, 16.0);
                self.emit(Op::ConvertFToS, Data::U32, &[sixteenths])
            }
            Data::U64 => {
                let low = self.emit(Op::UConvert, Data::U32, &[value]);
                self.absorb(low);
                let high = self.apply(Op::ShiftRightLogical, value, 32);
                self.emit(Op::UConvert, Data::U32, &[high])
            }
            data => {
                let sample = (data.step() > 1).then(|| self.random.below(data.arity()));
                for index in (0..data.arity()).step_by(data.step()).chain(sample) {
                    let member = self.extract(value, index);
                    self.absorb(member);
                }
                return;
            }
        };
        let product = self.apply(Op::IMul, self.state.hash, MULTIPLIER);
        self.state.hash = self.emit(Op::IAdd, Data::U32, &[product, word]);
    }

    /// A word that differs between invocations and between trips round a loop.
    pub fn noise(&mut self) -> Value {
        let shift = self.random.within(1..=24);
        self.apply(Op::ShiftRightLogical, self.state.hash, shift as u64)
    }

    /// The same, below `limit`.
    pub fn noise_below(&mut self, limit: usize) -> Value {
        let noise = self.noise();
        if limit.is_power_of_two() {
            self.apply(Op::BitwiseAnd, noise, limit as u64 - 1)
        } else {
            self.apply(Op::UMod, noise, limit as u64)
        }
    }
}
