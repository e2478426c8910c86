//! The branches, loops, accesses and shared functions that the other files here write.

use std::cell::RefCell;

use hashbrown::HashMap;
use spv2ir_ir::{
    Access, Attr, Builder, Cursor, Function, InstBuf, Name, NewInst, Op, Param, Scalar, Scope,
    Space, Type, Values,
};

use crate::rewrite::{Formula, Term, formula};

pub(super) fn int(f: Formula<'_>, number: u32) -> Term<'_> {
    f.constant(Type::I32, i64::from(number))
}

pub(super) fn has_bit(word: Term<'_>, bit: u32) -> Term<'_> {
    (word & i64::from(bit)).ne(0)
}

/// Each component of a vector of four.
pub(super) fn four(vector: Term<'_>) -> [Term<'_>; 4] {
    [0, 1, 2, 3].map(|index| vector.get(index))
}

/// A whole float as an `i32` that is far from overflowing, whatever the float is.
pub(super) fn to_int(whole: Term<'_>) -> Term<'_> {
    bounded(whole).to(Op::FToS, Scalar::I32)
}

pub(super) fn bounded(float: Term<'_>) -> Term<'_> {
    const LIMIT: f64 = (1 << 30) as f64;
    float.nmax(-LIMIT).nmin(LIMIT)
}

/// Writes an `if`, or just one arm when the condition is a constant.
pub(super) fn branch<'f>(
    condition: Term<'f>,
    then: impl FnOnce() -> Option<Term<'f>>,
    otherwise: impl FnOnce() -> Option<Term<'f>>,
) -> Option<Term<'f>> {
    if let Some(known) = condition.as_scalar() {
        return if known != 0 { then() } else { otherwise() };
    }
    let f = condition.formula;
    let choice = f.builder().begin_if(condition.value);
    let result = then().map(|it| it.value);
    f.builder().begin_else(choice, result.as_slice());
    let result = otherwise().map(|it| it.value);
    let results = f.builder().end_if(choice, result.as_slice());
    results.first().map(|&it| f.term(it))
}

/// A [`branch`] whose arms both have a result.
pub(super) fn choose<'f>(
    condition: Term<'f>,
    then: impl FnOnce() -> Term<'f>,
    otherwise: impl FnOnce() -> Term<'f>,
) -> Term<'f> {
    branch(condition, || Some(then()), || Some(otherwise())).unwrap_or(condition)
}

/// Writes a loop that takes `state` through `step` for each number below `count`.
pub(super) fn fold<'f, const N: usize>(
    count: Term<'f>,
    state: [Term<'f>; N],
    step: impl FnOnce(Term<'f>, [Term<'f>; N]) -> [Term<'f>; N],
) -> [Term<'f>; N] {
    let [first, stride] = [0, 1].map(|it| count.constant(it));
    count.formula.stride(first, count, stride, state, step)
}

/// How memory is accessed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Manner {
    access: Access,
    scope: Option<Scope>,
}

impl Manner {
    pub const READ_ONLY: Self = Self { access: Access::READ_ONLY, scope: None };

    /// For the texels of an op. What it promises of its own variable does not hold for an address.
    pub fn of(inst: &InstBuf) -> Self {
        use Access as A;
        let kept = A::VOLATILE | A::COHERENT | A::NONTEMPORAL | A::NON_PRIVATE;
        let kept = kept | A::MAKE_AVAILABLE | A::MAKE_VISIBLE;
        let access = inst.access().unwrap_or_default() & kept;
        match inst.op() {
            Op::ImageLoad | Op::ImageStore => Self { access, scope: inst.memory_scope() },
            _ if access.contains(A::VOLATILE) => Self { access: A::VOLATILE, scope: None },
            _ => Self { access: access & A::NONTEMPORAL | A::READ_ONLY, scope: None },
        }
    }

    /// Reads a `ty` at an address that is a multiple of its size.
    pub fn load<'f>(self, address: Term<'f>, offset: usize, ty: Type) -> Term<'f> {
        let (operands, attrs) = (place(address, offset), self.attrs(ty));
        address.formula.build(|b| b.value(Op::LoadAt, &operands, &attrs, ty))
    }

    pub fn store(self, address: Term<'_>, value: Term<'_>) {
        let (mut operands, attrs) = (place(address, 0), self.attrs(value.ty()));
        operands.push(value.value);
        address.formula.builder().effect(Op::StoreAt, &operands, &attrs);
    }

    fn attrs(self, ty: Type) -> Vec<Attr> {
        let align = Attr::Align(ty.element().map_or(1, Scalar::bytes) * ty.count());
        let access = (!self.access.is_empty()).then_some(Attr::Access(self.access));
        [align].into_iter().chain(access).chain(self.scope.map(Attr::MemoryScope)).collect()
    }
}

/// The base and the offset of an access near an address.
pub(super) fn place(address: Term<'_>, offset: usize) -> Values {
    let pointer = Type::untyped_pointer(Space::Global);
    let base = address.formula.build(|b| b.value(Op::IntToPtr, &[address.value], &[], pointer));
    [base.value, address.constant(offset as i64).value].into_iter().collect()
}

/// The functions that ops share, so that each op adds only a call.
#[derive(Default)]
pub(super) struct Library(RefCell<HashMap<(String, Manner), Function>>);

/// What tells one shared function from another.
pub(super) struct Signature {
    /// It must spell out all else that the function's parameters and code depend on.
    pub name: String,
    pub manner: Manner,
    pub result: Option<Type>,
}

impl Library {
    /// Calls a function, which `write` fills the first time. It gets the function's parameters.
    pub fn call<'f, const N: usize>(
        &self,
        signature: Signature,
        arguments: [Term<'f>; N],
        write: impl for<'g> FnOnce([Term<'g>; N]) -> Option<Term<'g>>,
    ) -> Option<Term<'f>> {
        let Signature { name, manner, result } = signature;
        let (f, types, key) = (arguments[0].formula, arguments.map(Term::ty), (name, manner));
        let mut b = f.builder();
        let known = self.0.borrow().get(&key).copied();
        let function = known.unwrap_or_else(|| {
            let params = types.map(|ty| Param::new(Name::default(), ty, Default::default()));
            let function = b.module.add_function(params.into(), result);
            #[expect(clippy::expect_used, reason = "only an aggregate needs a new type")]
            let function = function.expect("a signature of numbers");
            b.module.function_mut(function).name = b.module.add_name(&key.0);
            let body = b.module.add_body(function);
            let params = Values::from_slice(b.module.region(body).params());
            let inside = &mut Builder::new(b.module, Cursor::End(body));
            let returned = formula(inside, |g| {
                write(std::array::from_fn(|at| g.term(params[at]))).map(|it| it.value)
            });
            inside.effect(Op::Return, returned.as_slice(), &[]);
            self.0.borrow_mut().insert(key, function);
            function
        });
        let (operands, callee) = (arguments.map(|it| it.value), [Attr::Callee(function)]);
        let results =
            b.results(NewInst::new(Op::Call, &operands, result.as_slice()).attrs(&callee));
        results.first().map(|&it| f.term(it))
    }

    /// The same for a function that has a result.
    pub fn value<'f, const N: usize>(
        &self,
        (name, manner, result): (String, Manner, Type),
        arguments: [Term<'f>; N],
        write: impl for<'g> FnOnce([Term<'g>; N]) -> Term<'g>,
    ) -> Term<'f> {
        let signature = Signature { name, manner, result: Some(result) };
        self.call(signature, arguments, |params| Some(write(params))).unwrap_or(arguments[0])
    }
}
