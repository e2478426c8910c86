//! A cursor that writes instructions one after another.

mod arguments;
mod constructs;
mod folding;
mod typed;

pub use arguments::Argument;

use crate::{
    Attr, Cursor, FastMath, Flags, Inst, Module, NewInst, Op, Origin, Region, Type, Value, Values,
};

/// Writes instructions in order at a place in a module. [`Module::verify`] checks what it wrote.
///
/// It has a method for each op, such as [`Self::iadd`], which takes values and plain numbers, and
/// writes nothing when the result is already known. [`Self::begin_if`] and [`Self::begin_loop`]
/// write constructs. [`Self::inst`] and its short forms write just what they are given.
///
/// ```
/// # use spv2ir_ir as ir;
/// use ir::{Builder, Cursor, Environment, Module, Op, Param, Type};
///
/// let mut module = Module::new(Environment::Shader);
/// let param = Param::new(module.add_name("x"), Type::F32, Default::default());
/// let square = module.add_function(vec![param], Some(Type::F32))?;
/// let body = module.add_body(square);
/// let x = module.region(body).params()[0];
///
/// let mut builder = Builder::new(&mut module, Cursor::End(body));
/// let product = builder.fmul(x, x);
/// let sum = builder.fadd(product, 0.5);
/// builder.effect(Op::Return, &[sum], &[]);
/// module.verify()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[non_exhaustive]
pub struct Builder<'m> {
    /// The module, for its types and constants.
    pub module: &'m mut Module,
    /// Where the next instruction goes.
    pub cursor: Cursor,
    /// The origin that new instructions get.
    pub origin: Origin,
    /// The flags that the methods for ops give to arithmetic on floats.
    pub float_flags: Flags,
    /// The fast-math flags that they give it.
    pub fast_math: Option<FastMath>,
}

impl<'m> Builder<'m> {
    /// A builder at `cursor`. Next to an instruction, it takes that instruction's origin.
    #[inline]
    pub fn new(module: &'m mut Module, cursor: Cursor) -> Self {
        let origin = match cursor {
            Cursor::Before(inst) | Cursor::After(inst) => module.inst(inst).origin(),
            Cursor::Start(_) | Cursor::End(_) => Origin::default(),
        };
        Self { module, cursor, origin, float_flags: Flags::empty(), fast_math: None }
    }

    /// A builder before `inst`, whose arithmetic on floats is as precise as that is.
    #[inline]
    pub fn replacing(module: &'m mut Module, inst: Inst) -> Self {
        let old = module.inst(inst);
        let precision = Flags::EXACT | Flags::RELAXED | Flags::NATIVE | Flags::COARSE;
        let (origin, float_flags, fast_math) =
            (old.origin(), old.flags() & precision, old.fast_math());
        Self { module, cursor: Cursor::Before(inst), origin, float_flags, fast_math }
    }

    /// A builder at the same place, whose moves and settings leave this one as it is.
    pub fn reborrow(&mut self) -> Builder<'_> {
        Builder { module: self.module, ..*self }
    }

    /// Writes any instruction.
    pub fn inst(&mut self, new: NewInst<'_>) -> Inst {
        let inst = self.module.insert(self.cursor, new, self.origin);
        self.step_past(inst);
        inst
    }

    /// Has the next instruction follow the one that was just written.
    #[inline(always)]
    fn step_past(&mut self, written: Inst) {
        if let Cursor::Start(_) | Cursor::After(_) = self.cursor {
            self.cursor = Cursor::After(written);
        }
    }

    /// Writes any instruction, and returns its results.
    pub fn results(&mut self, new: NewInst<'_>) -> Values {
        let inst = self.inst(new);
        self.module.insts[inst].results.to_values(&self.module.value_lists)
    }

    /// Writes an instruction that has one result, and returns the result.
    pub fn value(&mut self, op: Op, operands: &[Value], attrs: &[Attr], ty: Type) -> Value {
        let inst = self.inst(NewInst::new(op, operands, &[ty]).attrs(attrs));
        self.module.inst(inst).result()
    }

    /// Writes an op whose result type follows from the op table and its first operand.
    ///
    /// # Panics
    /// When the type does not follow, as for a conversion.
    pub fn alu(&mut self, op: Op, operands: &[Value]) -> Value {
        self.value(op, operands, &[], self.result_type(op, operands))
    }

    /// Writes an instruction that has no result.
    pub fn effect(&mut self, op: Op, operands: &[Value], attrs: &[Attr]) -> Inst {
        self.inst(NewInst::new(op, operands, &[]).attrs(attrs))
    }

    /// Writes a scope, an if or a loop, and returns it with its empty regions.
    pub fn construct<const REGIONS: usize>(
        &mut self,
        op: Op,
        operands: &[Value],
        results: &[Type],
    ) -> (Inst, [Region; REGIONS]) {
        let inst = self.inst(NewInst::new(op, operands, results));
        let regions = self.module.add_regions(inst, REGIONS);
        (inst, std::array::from_fn(|position| regions[position]))
    }

    /// Writes an exit from a construct, which gives it `values` as results.
    pub fn exit(&mut self, construct: Inst, values: &[Value]) -> Inst {
        self.effect(Op::Exit, values, &[Attr::Target(construct)])
    }
}
