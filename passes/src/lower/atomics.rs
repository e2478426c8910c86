//! Atomics that a target lacks, as loops around a compare-and-swap.

use hashbrown::HashSet;
use smallvec::SmallVec;
use spv2ir_ir::{
    AtomicOp, Attr, Builder, BuiltIn, Inst, InstBuf, InstRef, Module, NewInst, Op, Scalar, Space,
    Type, Value, Values,
};

use super::helpers::fragment_bodies;
use crate::Error;
use crate::rewrite::Rewriter;
use crate::rewrite::query::{is_access_at, require_specialized};

/// Replaces `atomic` and `atomic_at` with a loop around a compare-and-swap of as many bits.
///
/// Where the target has the like, a subtraction becomes an addition, and an exchange of floats one
/// of integers.
#[derive(Clone)]
pub struct Atomics<K = fn(AtomicOp, Type) -> bool> {
    keeps: K,
    has_is_helper: bool,
}

impl Default for Atomics {
    fn default() -> Self {
        Self::except(|_, _| false)
    }
}

impl<K> std::fmt::Debug for Atomics<K> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Atomics").finish_non_exhaustive()
    }
}

impl<K: Fn(AtomicOp, Type) -> bool> Atomics<K> {
    /// Lowers all but the operations that `keeps` accepts for a type in memory.
    pub fn except(keeps: K) -> Self {
        Self { keeps, has_is_helper: true }
    }

    /// Whether a fragment shader's loop may ask `is_helper`. By default, yes. If not, it reads the
    /// built-in, and [`Helpers`](super::Helpers) must have run.
    pub fn is_helper(self, has_is_helper: bool) -> Self {
        Self { has_is_helper, ..self }
    }

    /// Runs it, and returns whether it changed the module.
    pub fn run(&self, module: &mut Module) -> Result<bool, Error> {
        require_specialized(module, "lower-atomics")?;
        let is_missing = |module: &Module, inst: InstRef<'_>| {
            matches!(inst.op(), Op::Atomic | Op::AtomicAt)
                && inst.atomic().is_some_and(|op| !(self.keeps)(op, module.type_of(inst.result())))
        };
        if !module
            .insts_of(Op::Atomic)
            .chain(module.insts_of(Op::AtomicAt))
            .any(|it| is_missing(module, it))
        {
            return Ok(false);
        }
        let fragment_code = fragment_bodies(module).into_iter().flat_map(|it| module.insts_in(it));
        let in_fragment: HashSet<Inst> =
            fragment_code.filter(|&it| is_missing(module, it)).map(InstRef::id).collect();
        Rewriter::only(&is_missing).run(module, |b, inst| {
            let Some(op) = inst.atomic() else { return Ok(None) };
            self.lower(b, inst, op, in_fragment.contains(&inst.id())).map(Some)
        })
    }

    fn lower(
        &self,
        b: &mut Builder<'_>,
        old: &InstBuf,
        op: AtomicOp,
        may_be_helper: bool,
    ) -> Result<Value, Error> {
        let (ty, last) = (old.ty(), old.operands().len() - 1);
        let value = old.operands()[last];
        if op == AtomicOp::ISub && (self.keeps)(AtomicOp::IAdd, ty) {
            let mut new = old.clone();
            new.operands_mut()[last] = b.ineg(value);
            new.set_attr(Attr::Atomic(AtomicOp::IAdd));
            return Ok(b.results(new.as_new())[0]);
        }
        let place = Place::of(b, old)?;
        if op == AtomicOp::Exchange && (self.keeps)(op, place.word) {
            let bits = b.bitcast(value, place.word);
            let before = place.access(b, old.op(), &[bits], old.attrs());
            return Ok(b.bitcast(before, ty));
        }
        let is_helper = may_be_helper.then(|| match self.has_is_helper {
            true => b.is_helper(),
            false => b.system_value(0, BuiltIn::HelperInvocation, Type::BOOL),
        });
        let guess = place.peek(b);
        let (head, expected) = b.begin_loop(&[guess]);
        let held = b.bitcast(expected[0], ty);
        let combined = op.alu_op().map_or(value, |op| b.apply(op, &[held.into(), value.into()]));
        let bits = b.bitcast(combined, place.word);
        let seen = place.swap(b, expected[0], bits);
        // Bits are compared, since a NaN never equals itself. A helper's swaps never succeed.
        let has_swapped = b.ieq(seen, expected[0]);
        let is_done = is_helper.map_or(has_swapped, |is_helper| b.or(has_swapped, is_helper));
        b.exit_if(is_done, head, &[seen]);
        let before = b.end_loop(head, &[seen])[0];
        Ok(b.bitcast(before, ty))
    }
}

/// Turns each atomic on an invocation's own memory into a load and a store. No GPU has those.
pub(crate) fn lower_unshared_atomics(module: &mut Module) -> Result<bool, Error> {
    let is_unshared = |module: &Module, inst: InstRef<'_>| {
        is_atomic(inst.op())
            && matches!(
                module.type_of(inst.operands()[0]).space(),
                Some(Space::Function | Space::Private)
            )
    };
    Rewriter::only(&is_unshared).run(module, |b, inst| Ok(Some(unshared(b, inst))))
}

pub(crate) fn is_atomic(op: Op) -> bool {
    use Op::*;
    matches!(op, AtomicLoad | AtomicStore | Atomic | AtomicCompareExchange)
        || matches!(op, AtomicLoadAt | AtomicStoreAt | AtomicAt | AtomicCompareExchangeAt)
}

fn unshared(b: &mut Builder<'_>, old: &InstBuf) -> Values {
    let (load, store, width) = match is_access_at(old.op()) {
        true => (Op::LoadAt, Op::StoreAt, 2),
        false => (Op::Load, Op::Store, 1),
    };
    let ((place, data), align) = (old.operands().split_at(width), old.align().map(Attr::Align));
    let held: Values =
        old.types().iter().map(|&ty| b.value(load, place, align.as_slice(), ty)).collect();
    let new = match (data, old.atomic().and_then(AtomicOp::alu_op)) {
        (&[value], Some(op)) => b.apply(op, &[held[0].into(), value.into()]),
        (&[value], None) => value,
        (&[expected, value], _) => {
            let is_expected = b.ieq(held[0], expected);
            b.select(is_expected, value, held[0])
        }
        _ => return held,
    };
    b.effect(store, &[place, &[new]].concat(), align.as_slice());
    held
}

/// The memory of an atomic, seen as one integer.
struct Place<'i> {
    old: &'i InstBuf,
    /// The operands that say where it is.
    address: Values,
    word: Type,
}

impl<'i> Place<'i> {
    fn of(b: &mut Builder<'_>, old: &'i InstBuf) -> Result<Self, Error> {
        let ty = old.ty();
        let word = ty.element().and_then(|it| Scalar::int(it.bits() * ty.count()));
        let word = word.map(Type::scalar).ok_or_else(|| Error::Unsupported {
            pass: "lower-atomics",
            reason: format!("no integer is as wide as an atomic on `{ty}`"),
        })?;
        let mut address = Values::from_slice(&old.operands()[..old.operands().len() - 1]);
        if let (Op::Atomic, Some(space), true) =
            (old.op(), b.module.type_of(address[0]).space(), word != ty)
        {
            let pointer = b.module.types.pointer(space, word)?;
            address[0] = b.fold(NewInst::new(Op::Cast, &address, &[pointer]).flags(old.flags()));
        }
        Ok(Self { old, address, word })
    }

    fn access(&self, b: &mut Builder<'_>, op: Op, data: &[Value], attrs: &[Attr]) -> Value {
        let operands: Values = self.address.iter().chain(data).copied().collect();
        b.results(NewInst::new(op, &operands, &[self.word]).attrs(attrs).flags(self.old.flags()))[0]
    }

    fn attrs(&self) -> impl Iterator<Item = Attr> {
        self.old.attrs().iter().copied().filter(|it| !matches!(it, Attr::Atomic(_)))
    }

    fn pick(&self, on_pointer: Op, at_offset: Op) -> Op {
        if self.old.op() == Op::Atomic { on_pointer } else { at_offset }
    }

    /// A first guess, which orders nothing.
    fn peek(&self, b: &mut Builder<'_>) -> Value {
        let attrs: SmallVec<[Attr; 4]> =
            self.attrs().filter(|it| !matches!(it, Attr::Semantics(_))).collect();
        self.access(b, self.pick(Op::AtomicLoad, Op::AtomicLoadAt), &[], &attrs)
    }

    fn swap(&self, b: &mut Builder<'_>, expected: Value, value: Value) -> Value {
        let attrs: SmallVec<[Attr; 4]> = self.attrs().collect();
        let op = self.pick(Op::AtomicCompareExchange, Op::AtomicCompareExchangeAt);
        self.access(b, op, &[expected, value], &attrs)
    }
}
