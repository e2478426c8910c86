//! Ifs and loops. Each is begun, filled through the same builder, and ended, and its results take
//! their types from the values that leave it.

use super::Builder;
use crate::{Attr, Cursor, Inst, Op, Properties, Region, Value, Values};

impl Builder<'_> {
    /// Begins an `if`, and goes into its first arm.
    ///
    /// ```
    /// # use spv2ir_ir::{Builder, Type, Value};
    /// /// `index < length ? buffer[index] : 0`
    /// fn checked_load(b: &mut Builder<'_>, buffer: Value, index: Value, length: Value) -> Value {
    ///     let is_inside = b.ult(index, length);
    ///     let choice = b.begin_if(is_inside);
    ///     let offset = b.imul(index, 4);
    ///     let loaded = b.load_at(buffer, offset, 4, Type::I32);
    ///     b.begin_else(choice, &[loaded]);
    ///     let zero = b.int(Type::I32, 0);
    ///     b.end_if(choice, &[zero])[0]
    /// }
    /// ```
    pub fn begin_if(&mut self, condition: Value) -> Inst {
        let (choice, [then, _]) = self.construct(Op::If, &[condition], &[]);
        self.cursor = Cursor::End(then);
        choice
    }

    /// Ends the first arm with these results, unless it ends in a jump, and goes into the second.
    pub fn begin_else(&mut self, choice: Inst, results: &[Value]) {
        self.end_arm(choice, 0, results);
        self.cursor = Cursor::End(self.region_of(choice, 1));
    }

    /// Ends each arm that is still open with these results, and returns those of the `if`.
    pub fn end_if(&mut self, choice: Inst, results: &[Value]) -> Values {
        self.end_arm(choice, 0, results);
        self.end_arm(choice, 1, results);
        self.go_past(choice)
    }

    /// Runs what `write` writes only when the condition holds. Otherwise its values are zero.
    pub fn when(&mut self, condition: Value, write: impl FnOnce(&mut Self) -> Values) -> Values {
        if self.module.as_scalar(condition) == Some(1) {
            return write(self);
        }
        let choice = self.begin_if(condition);
        let values = write(self);
        self.begin_else(choice, &values);
        let zeros: Values =
            self.module.types_of(&values).iter().map(|&ty| self.module.zero(ty)).collect();
        self.end_if(choice, &zeros)
    }

    /// Begins a loop, and goes into its body. It returns the loop, and the values that are
    /// `initial` on the first trip.
    ///
    /// ```
    /// # use spv2ir_ir::{Builder, Value};
    /// /// The greatest common divisor.
    /// fn gcd(b: &mut Builder<'_>, x: Value, y: Value) -> Value {
    ///     let (head, carried) = b.begin_loop(&[x, y]);
    ///     let (x, y) = (carried[0], carried[1]);
    ///     let is_done = b.ieq(y, 0);
    ///     b.exit_if(is_done, head, &[x]);
    ///     let rest = b.urem(x, y);
    ///     b.end_loop(head, &[y, rest])[0]
    /// }
    /// ```
    pub fn begin_loop(&mut self, initial: &[Value]) -> (Inst, Values) {
        let (head, [body, _]) = self.construct(Op::Loop, initial, &[]);
        (head, self.go_into(body, initial))
    }

    /// Leaves an enclosing construct with these results when the condition holds.
    pub fn exit_if(&mut self, condition: Value, construct: Inst, results: &[Value]) {
        let test = self.begin_if(condition);
        self.leave(construct, results);
        self.end_if(test, &[]);
    }

    /// Ends a loop's body, which then runs again with `next`, and returns the loop's results.
    pub fn end_loop(&mut self, head: Inst, next: &[Value]) -> Values {
        let next = self.go_on(head, next);
        self.effect(Op::Repeat, &next, &[]);
        self.go_past(head)
    }

    /// Ends a loop whose first value counts up by one, and whose others go on as `next`. It stops
    /// once the counter reaches `end`, after at least one trip, and returns the last `next`.
    pub fn end_counted_loop(&mut self, head: Inst, end: u32, next: &[Value]) -> Values {
        let counter = self.module.region(self.region_of(head, 0)).params()[0];
        let next = self.go_on(head, next);
        let counter = self.iadd(counter, 1);
        let repeats = self.ult(counter, i64::from(end));
        self.give_results(head, &next);
        self.effect(Op::RepeatIf, &[&[repeats, counter][..], &next, &next].concat(), &[]);
        self.go_past(head)
    }

    fn region_of(&self, construct: Inst, position: usize) -> Region {
        self.module.inst(construct).regions()[position]
    }

    /// The first values to leave a construct decide the types of its results.
    fn give_results(&mut self, construct: Inst, values: &[Value]) {
        if self.module.inst(construct).results().is_empty() {
            self.module.add_results(construct, &self.module.types_of(values));
        }
    }

    fn leave(&mut self, construct: Inst, results: &[Value]) {
        self.give_results(construct, results);
        self.exit(construct, results);
    }

    fn end_arm(&mut self, choice: Inst, position: usize, results: &[Value]) {
        let arm = self.region_of(choice, position);
        let last = self.module.region(arm).last();
        if !last.is_some_and(|last| self.module.inst(last).op().is(Properties::TERMINATOR)) {
            self.cursor = Cursor::End(arm);
            self.leave(choice, results);
        }
    }

    /// Gives a region a parameter for each of the values that arrive there.
    fn go_into(&mut self, region: Region, arriving: &[Value]) -> Values {
        self.cursor = Cursor::End(region);
        self.module.add_params(region, &self.module.types_of(arriving)).into()
    }

    /// Goes from a loop's body into its continuing region.
    fn go_on(&mut self, head: Inst, values: &[Value]) -> Values {
        self.effect(Op::Continue, values, &[Attr::Target(head)]);
        self.go_into(self.region_of(head, 1), values)
    }

    fn go_past(&mut self, construct: Inst) -> Values {
        self.cursor = Cursor::After(construct);
        self.module.inst(construct).results().into()
    }
}
