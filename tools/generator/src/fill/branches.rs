//! The conditions, selectors and returned values of terminators.

use spirv::Op;

use super::Filler;
use crate::graph::{BlockId, Node, Steering, Terminator};
use crate::model::Value;
use crate::types::{Data, Type, mask};

impl Filler<'_> {
    pub fn terminator_operand(&mut self, node: &Node) -> Option<Value> {
        match node.terminator {
            Terminator::Unreachable | Terminator::Branch => None,
            Terminator::Return => self.returned_value(),
            Terminator::Conditional => Some(self.condition(node)),
            Terminator::Switch => Some(self.selector(node)),
        }
    }

    fn returned_value(&mut self) -> Option<Value> {
        for object in self.frame.objects.clone() {
            self.observe(object);
        }
        let Some(report) = self.frame.report else { return Some(self.state.hash) };
        self.store(report, self.state.hash);
        let ty = self.module.type_of(self.frame.name);
        (ty != Type::Void).then(|| self.operand(ty))
    }

    fn condition(&mut self, node: &Node) -> Value {
        let Some((exit, steering)) = node.steering else { return self.free_condition() };
        let exits_on_true = node.targets[0] == exit;
        match steering {
            Steering::Seldom => {
                let operands = [self.noise_below(4), self.u32(0)];
                let op = if exits_on_true { Op::IEqual } else { Op::INotEqual };
                self.emit(op, Data::Bool, &operands)
            }
            Steering::AfterTrips(header) => self.trip_test(header, exits_on_true),
            Steering::OutOfFuel => {
                let operands = [self.burn_fuel(exits_on_true), self.free_condition()];
                let op = if exits_on_true { Op::LogicalOr } else { Op::LogicalAnd };
                self.emit(op, Data::Bool, &operands)
            }
        }
    }

    fn free_condition(&mut self) -> Value {
        match self.random.below(12) {
            0 => self.operand(Data::Bool),
            1 => self.boolean(Data::Bool),
            2..=7 => self.test(),
            _ => {
                let operands = [self.noise_below(8), self.u32(4)];
                let op = self.random.pick(&[Op::ULessThan, Op::SGreaterThanEqual]);
                self.emit(op, Data::Bool, &operands)
            }
        }
    }

    fn trip_test(&mut self, header: BlockId, exits_on_true: bool) -> Value {
        let which = self.random.pick(&[0, 0, 1]);
        let count = self.frame.trips[&header][which];
        let fixed = self.random.within(1..=3);
        let limit =
            if self.random.one_in(2) { self.u32(fixed) } else { self.noise_below(4 + which) };
        let ops = if exits_on_true {
            [Op::UGreaterThanEqual, Op::SGreaterThanEqual]
        } else {
            [Op::ULessThan, Op::SLessThan]
        };
        let op = self.random.pick(&ops);
        let counted = self.emit(op, Data::Bool, &[count, limit]);
        if !self.random.one_in(5) {
            return counted;
        }
        let operands = [counted, self.test()];
        self.emit(if exits_on_true { Op::LogicalOr } else { Op::LogicalAnd }, Data::Bool, &operands)
    }

    /// Spends one unit. The result equals `when_spent` if none is left.
    fn burn_fuel(&mut self, when_spent: bool) -> Value {
        let fuel = match self.frame.fuel_variable {
            Some(variable) => self.load(variable),
            None => self.state.fuel.unwrap_or_default(),
        };
        let left = self.apply(Op::ISub, fuel, 1);
        match self.frame.fuel_variable {
            Some(variable) => self.store(variable, left),
            None => self.state.fuel = Some(left),
        }
        let operands = [left, self.u32(0)];
        let op = if when_spent { Op::SLessThan } else { Op::SGreaterThanEqual };
        self.emit(op, Data::Bool, &operands)
    }

    /// Also gives the switch its literals. Each target has one value; the default's is not listed.
    fn selector(&mut self, node: &Node) -> Value {
        let data = if self.random.one_in(4) { Data::U64 } else { Data::U32 };
        // The last of these makes 64-bit literals that differ only in their high words.
        let stride = self.random.pick(&[1, 1, 3, 1 << (data.bits() - 8)]);
        let first = if self.random.one_in(2) { 0 } else { self.random.integer(data.bits()) };
        let value = |index: u64| first.wrapping_add(index * stride) & mask(data.bits());
        let mut values: Vec<u64> = (0..node.targets.len() as u64).map(value).collect();
        self.random.shuffle(&mut values);
        self.block.literals = values[1..].to_vec();

        let mut selector = self.noise_below(values.len());
        if data == Data::U64 {
            selector = self.emit(Op::UConvert, data, &[selector]);
        }
        selector = self.apply(Op::IMul, selector, stride);
        selector = self.apply(Op::IAdd, selector, first);
        let is_exit = |&target: &BlockId| node.steering == Some((target, Steering::OutOfFuel));
        let Some(exit) = node.targets.iter().position(is_exit) else { return selector };
        let operands = [self.burn_fuel(true), self.splat(data, values[exit]), selector];
        self.emit(Op::Select, data, &operands)
    }
}
