//! Writes instructions, and folds those that need not exist.

use std::cell::{Cell, Ref, RefCell, RefMut};

use smallvec::SmallVec;
use spv2ir_ir::{
    Attr, Builder, Class, Cursor, FastMath, Flags, Inst, Module, NewInst, Op, Properties, Region,
    Type, Value,
};

use super::term::Term;
use crate::support::{Values, types_of};

/// A [`Builder`] that [`Term`]s can share.
pub(super) struct Emitter<'e> {
    builder: RefCell<Builder<'e>>,
    /// What each new float op gets.
    flags: Cell<Flags>,
    fast_math: Option<FastMath>,
}

impl<'e> Emitter<'e> {
    pub fn at(module: &'e mut Module, cursor: Cursor) -> Self {
        let builder = RefCell::new(Builder::new(module, cursor));
        Self { builder, flags: Cell::default(), fast_math: None }
    }

    /// An emitter before `inst`, whose float ops are as precise as it is.
    pub fn replacing(module: &'e mut Module, inst: Inst) -> Self {
        let old = module.inst(inst);
        let inherited = Flags::EXACT | Flags::RELAXED | Flags::NATIVE | Flags::COARSE;
        let (flags, fast_math) = (Cell::new(old.flags() & inherited), old.fast_math());
        Self { flags, fast_math, ..Self::at(module, Cursor::Before(inst)) }
    }

    /// Keeps the float ops that follow from being fused or regrouped.
    pub fn make_exact(&self) {
        self.flags.set(self.flags.get() | Flags::EXACT);
    }

    pub fn module(&self) -> Ref<'_, Module> {
        Ref::map(self.builder.borrow(), |builder| &*builder.module)
    }

    pub fn builder(&self) -> RefMut<'_, Builder<'e>> {
        self.builder.borrow_mut()
    }

    pub fn term(&'e self, value: Value) -> Term<'e> {
        Term { emitter: self, value }
    }

    /// The constant whose every component has these low bits.
    pub fn splat(&'e self, ty: Type, bits: u64) -> Term<'e> {
        let value = self.builder().module.splat(ty, bits);
        self.term(value)
    }

    /// Writes an instruction as it is, and returns its results.
    pub fn inst(&self, new: NewInst<'_>) -> Values {
        let mut builder = self.builder();
        let inst = builder.inst(new);
        builder.module.inst(inst).results().into()
    }

    /// Writes an instruction that has one result, unless that result is already at hand.
    pub fn flagged(&'e self, new: NewInst<'_>) -> Term<'e> {
        let known = shortcut(self.builder().module, &new);
        self.term(known.unwrap_or_else(|| self.inst(new)[0]))
    }

    /// As [`Self::flagged`], with the inherited precision.
    pub fn value(&'e self, op: Op, operands: &[Value], attrs: &[Attr], ty: Type) -> Term<'e> {
        let computes = matches!(op.info().class, Class::Alu | Class::Stage)
            && op.is(Properties::COMPONENTWISE)
            && operands.first().is_some_and(|&first| self.term(first).ty().is_float());
        let flags = if computes { self.flags.get() } else { Flags::empty() };
        let fast_math = self.fast_math.filter(|_| computes).map(Attr::FastMath);
        let attrs: SmallVec<[Attr; 4]> = attrs.iter().copied().chain(fast_math).collect();
        self.flagged(NewInst::new(op, operands, &[ty]).attrs(&attrs).flags(flags))
    }

    /// The vector of these scalars, or the one scalar.
    pub fn vector(&'e self, components: impl IntoIterator<Item = Term<'e>>) -> Term<'e> {
        let values: Values = components.into_iter().map(|term| term.value).collect();
        let first = self.term(values[0]);
        match values.len() {
            1 => first,
            count => self.value(Op::Vector, &values, &[], first.ty().with_count(count as u32)),
        }
    }

    fn within<T>(&self, region: Region, write: impl FnOnce() -> T) -> T {
        let outside = std::mem::replace(&mut self.builder().cursor, Cursor::End(region));
        let written = write();
        self.builder().cursor = outside;
        written
    }

    /// Runs what `write` writes only when the condition holds. Otherwise its values are zero.
    pub fn when(
        &self,
        condition: Term<'_>,
        types: &[Type],
        write: impl FnOnce() -> Values,
    ) -> Values {
        if condition.as_scalar() == Some(1) {
            return write();
        }
        let zeros: Values = types.iter().map(|&ty| self.builder().module.zero(ty)).collect();
        let (choice, [then, otherwise]) =
            self.builder().construct(Op::If, &[condition.value], types);
        self.within(then, || {
            let values = write();
            self.builder().exit(choice, &values)
        });
        self.within(otherwise, || self.builder().exit(choice, &zeros));
        self.module().inst(choice).results().into()
    }

    /// Writes a loop whose body has the counter and the state as parameters, and whose results are
    /// the state. `work` writes the body and gives what it continues with; `repeat` ends the loop.
    fn counted_loop<const N: usize>(
        &'e self,
        (first, state): (Term<'e>, [Term<'e>; N]),
        work: impl FnOnce(Inst, Term<'e>, [Term<'e>; N]) -> Values,
        repeat: impl FnOnce(Term<'e>, &[Value]) -> (Op, Values),
    ) -> [Term<'e>; N] {
        let initial: Values = [first].iter().chain(&state).map(|term| term.value).collect();
        let types = types_of(&self.module(), &initial);
        let (whole, [body, continuing]) = self.builder().construct(Op::Loop, &initial, &types[1..]);
        let params: Values = self.builder().module.add_params(body, &types).into();
        let terms = |values: &[Value]| std::array::from_fn(|position| self.term(values[position]));
        let counter = self.term(params[0]);
        let types = self.within(body, || {
            let next = work(whole, counter, terms(&params[1..]));
            self.builder().effect(Op::Continue, &next, &[Attr::Target(whole)]);
            types_of(&self.module(), &next)
        });
        let carried: Values = self.builder().module.add_params(continuing, &types).into();
        self.within(continuing, || {
            let (op, operands) = repeat(counter, &carried);
            self.builder().effect(op, &operands, &[])
        });
        let results: Values = self.module().inst(whole).results().into();
        terms(&results)
    }

    /// Writes a loop that runs `count` times, which is not 0. Its body gets the `i32` counter and
    /// the state, and gives the next state.
    pub fn repeat<const N: usize>(
        &'e self,
        count: u32,
        state: [Term<'e>; N],
        body: impl FnOnce(Term<'e>, [Term<'e>; N]) -> [Term<'e>; N],
    ) -> [Term<'e>; N] {
        let work = |_, counter, state| body(counter, state).iter().map(|it| it.value).collect();
        self.counted_loop((self.splat(Type::I32, 0), state), work, |counter, state| {
            let next = counter + 1;
            let operands = [&[next.ult(i64::from(count)).value, next.value], state, state];
            (Op::RepeatIf, operands.concat().into())
        })
    }

    /// As [`Self::repeat`], with a counter that goes from `first` by `step` while it is below `end`.
    pub fn stride<const N: usize>(
        &'e self,
        first: Term<'e>,
        end: Term<'e>,
        step: Term<'e>,
        state: [Term<'e>; N],
        body: impl FnOnce(Term<'e>, [Term<'e>; N]) -> [Term<'e>; N],
    ) -> [Term<'e>; N] {
        let work = |whole, counter: Term<'e>, state: [Term<'e>; N]| {
            let is_done = end.ule(counter).value;
            let (test, [done, more]) = self.builder().construct(Op::If, &[is_done], &[]);
            self.within(done, || self.builder().exit(whole, &state.map(|it| it.value)));
            self.within(more, || self.builder().exit(test, &[]));
            let state = body(counter, state);
            [counter + step].iter().chain(&state).map(|it| it.value).collect()
        };
        self.counted_loop((first, state), work, |_, carried| (Op::Repeat, carried.into()))
    }
}

/// A value that already equals the result of an instruction.
pub(super) fn shortcut(module: &mut Module, new: &NewInst<'_>) -> Option<Value> {
    let (&first, &ty) = (new.operands.first()?, new.results.first()?);
    let is = |position: usize, bits: u64| {
        module.as_bits(new.operands[position]).is_some_and(|all| all.iter().all(|&it| it == bits))
    };
    let known = match (new.op, new.attrs) {
        (Op::IAdd | Op::ISub | Op::Or | Op::Xor | Op::Shl | Op::UShr | Op::SShr, _) if is(1, 0) => {
            Some(first)
        }
        (Op::IAdd | Op::Or | Op::Xor, _) if is(0, 0) => Some(new.operands[1]),
        (Op::IMul | Op::UDiv, _) if is(1, 1) => Some(first),
        (Op::IMul | Op::UMulHigh | Op::And, _) if is(0, 0) || is(1, 0) => Some(module.zero(ty)),
        (Op::Select, _) if is(0, 0) || is(0, 1) => Some(new.operands[1 + usize::from(is(0, 0))]),
        (Op::Bitcast | Op::UConvert | Op::SConvert, _) if module.type_of(first) == ty => {
            Some(first)
        }
        (Op::Bitcast, _) => (module.producer(first))
            .filter(|cast| cast.op() == Op::Bitcast)
            .map(|cast| cast.operands()[0])
            .filter(|&original| module.type_of(original) == ty),
        (Op::Extract, [Attr::Index(index)]) => component(module, first, *index),
        _ => None,
    };
    known.or_else(|| module.fold(new))
}

/// The scalar that a vector was given as one of its components.
fn component(module: &Module, vector: Value, index: u32) -> Option<Value> {
    let made = module.producer(vector)?;
    match made.op() {
        Op::Vector => made.operands().get(index as usize).copied(),
        Op::Splat => Some(made.operands()[0]),
        _ => None,
    }
}
