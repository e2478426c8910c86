//! Lends a builder to many terms at once.

use std::cell::{Ref, RefCell, RefMut};

use spv2ir_ir::{Argument, Builder, Module, Type, Value, Values};

use super::Term;

/// Lends a builder to [`Term`]s, whose operators write through it, so that an expansion reads like
/// its formula.
///
/// ```
/// # use spv2ir_ir::{Builder, Value};
/// # use spv2ir_passes::rewrite::formula;
/// fn hermite(b: &mut Builder<'_>, x: Value) -> Value {
///     formula(b, |f| {
///         let t = f.term(x).nmax(0.0).nmin(1.0);
///         (t * t * (t * -2.0 + 3.0)).value
///     })
/// }
/// ```
pub fn formula<T>(builder: &mut Builder<'_>, write: impl FnOnce(Formula<'_>) -> T) -> T {
    let shared = RefCell::new(builder.reborrow());
    let written = write(Formula(&shared));
    let cursor = shared.borrow().cursor;
    builder.cursor = cursor;
    written
}

/// The builder that [`formula`] has lent. Computing a term panics while [`Self::module`] or
/// [`Self::builder`] is held, and inside [`Self::build`].
#[derive(Clone, Copy)]
pub struct Formula<'f>(&'f RefCell<Builder<'f>>);

impl<'f> Formula<'f> {
    /// The module.
    pub fn module(self) -> Ref<'f, Module> {
        Ref::map(self.0.borrow(), |builder| &*builder.module)
    }

    /// The builder.
    pub fn builder(self) -> RefMut<'f, Builder<'f>> {
        self.0.borrow_mut()
    }

    /// A value as a term.
    pub fn term(self, value: Value) -> Term<'f> {
        Term { formula: self, value }
    }

    /// What the builder makes, as a term.
    pub fn build(self, write: impl FnOnce(&mut Builder<'f>) -> Value) -> Term<'f> {
        self.term(write(&mut self.builder()))
    }

    /// A number as a constant of this type.
    pub fn constant(self, ty: Type, number: impl Into<Argument>) -> Term<'f> {
        self.build(|b| b.like(number, ty))
    }

    /// The vector of these scalars, or the one scalar.
    pub fn vector(self, components: impl IntoIterator<Item = Term<'f>>) -> Term<'f> {
        let values = values(components);
        self.build(|b| b.vector(&values))
    }

    /// Writes a loop that runs `count` times, which is not 0. Its body gets the `i32` counter and
    /// the state, and gives the next state.
    pub fn repeat<const N: usize>(
        self,
        count: u32,
        state: [Term<'f>; N],
        body: impl FnOnce(Term<'f>, [Term<'f>; N]) -> [Term<'f>; N],
    ) -> [Term<'f>; N] {
        let initial = values([self.constant(Type::I32, 0)].into_iter().chain(state));
        let (head, carried) = self.builder().begin_loop(&initial);
        let next = values(body(self.term(carried[0]), self.terms(&carried[1..])));
        self.terms(&self.builder().end_counted_loop(head, count, &next))
    }

    /// As [`Self::repeat`], with a counter that goes from `first` by `step` while it is below `end`.
    pub fn stride<const N: usize>(
        self,
        first: Term<'f>,
        end: Term<'f>,
        step: Term<'f>,
        state: [Term<'f>; N],
        body: impl FnOnce(Term<'f>, [Term<'f>; N]) -> [Term<'f>; N],
    ) -> [Term<'f>; N] {
        let (head, carried) = self.builder().begin_loop(&values([first].into_iter().chain(state)));
        let counter = self.term(carried[0]);
        let is_done = end.ule(counter).value;
        self.builder().exit_if(is_done, head, &carried[1..]);
        let state = body(counter, self.terms(&carried[1..]));
        let next = values([counter + step].into_iter().chain(state));
        self.terms(&self.builder().end_loop(head, &next))
    }

    fn terms<const N: usize>(self, values: &[Value]) -> [Term<'f>; N] {
        std::array::from_fn(|position| self.term(values[position]))
    }
}

fn values<'f>(terms: impl IntoIterator<Item = Term<'f>>) -> Values {
    terms.into_iter().map(|term| term.value).collect()
}
