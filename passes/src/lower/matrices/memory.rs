//! Loads and stores of matrices, as those of each lane's components.

use spv2ir_ir::{
    Attr, Def, InstBuf, MatrixOrder, Modes, Module, NewInst, Op, Scalar, Sign, Space, Type, Value,
    Variable,
};

use super::Holders;
use super::code::{Code, Shape, Share};
use crate::Error;
use crate::rewrite::Term;
use crate::rewrite::query::pointee;

/// Vulkan aligns each row or column to its own size, up to this many bytes.
const LINE_ALIGN: u32 = 16;

/// Memory that holds a matrix in lines, which are its rows or its columns.
struct Lines<'f> {
    /// The axis that counts lines.
    axis: usize,
    stride: Term<'f>,
    /// The bytes that the stride counts in.
    unit: u32,
    /// The type of a pointer to the components that one access moves.
    pointer: Type,
    /// The alignment of each access.
    align: u32,
}

/// The most derefs that are followed to find a variable.
const MAX_DEREFS: usize = 64;

/// The variable that a pointer leads into, if the shader can know how far.
fn enclosing_variable(module: &Module, mut pointer: Value) -> Option<Variable> {
    for _ in 0..MAX_DEREFS {
        if let Def::Variable(variable) = module.def(pointer) {
            return Some(variable);
        }
        let deref = module.producer(pointer)?;
        pointer = *deref.operands().first()?;
        match deref.op() {
            Op::Index | Op::Element | Op::Cast | Op::PointerAt => {}
            // We choose the offsets in any other struct, and the first is 0.
            Op::Member if deref.index() == Some(0) => {}
            Op::Member if module.types.is_block(pointee(module, pointer)?) => {}
            _ => return None,
        }
    }
    None
}

/// The alignment that a shader's matrix at `start` may count on. In workgroup memory, the shader
/// can only align an offset, so this aligns the variable.
pub(super) fn align_lines(module: &mut Module, start: Value) -> u32 {
    if module.type_of(start).space() != Some(Space::Workgroup) {
        return LINE_ALIGN;
    }
    let Some(variable) = enclosing_variable(module, start) else {
        return pointee(module, start).map_or(1, |it| module.types.align(it).min(LINE_ALIGN));
    };
    let align = &mut module.variable_mut(variable).qualifiers.align;
    *align = (*align).max(Some(LINE_ALIGN));
    LINE_ALIGN
}

impl<'f> Code<'f, '_> {
    /// A `cmat_load` into a share, or a `cmat_store` of one.
    pub fn transfer(self, inst: &InstBuf, share: &Share) -> Result<(), Error> {
        let (shape, layout, start) = (&share.shape, &share.shape.layout, inst.operands()[0]);
        let (lines, run) = self.lines(inst, shape)?;
        let ty = Type::vector(shape.component, run);
        let mut attrs: Vec<Attr> = inst.attrs().into();
        attrs.retain(|attr| !matches!(attr, Attr::Order(_) | Attr::Align(_)));
        attrs.push(Attr::Align(lines.align));
        let (code, origin) = (self.sized(shape, 1), self.lane_origin(shape));
        let own = (!layout.is_padded()).then(|| self.advance(start, &lines, shape, origin));
        let address = |index| match own {
            Some(own) => self.advance(own, &lines, shape, self.index_origin(layout, index)),
            None => self.advance(start, &lines, shape, self.coordinate(shape, index)),
        };
        let access = |op, operands: &[Value], results: &[Type]| {
            let new = NewInst::new(op, operands, results).attrs(&attrs).flags(inst.flags());
            self.f.builder().results(new)
        };
        let each_run = |step: &dyn Fn(Term<'f>, Value)| {
            code.each(layout.length() / run, |count| {
                let (first, address) = (count * i64::from(run), address(count * i64::from(run)));
                step(first, self.f.build(|b| b.cast(address, lines.pointer)).value);
            });
        };
        if inst.op() == Op::CmatLoad {
            each_run(&|first, address| {
                let loaded = self.f.term(access(Op::Load, &[address], &[ty])[0]);
                (0..).zip(loaded.components()).for_each(|(at, it)| self.set(share, first + at, it));
            });
            return Ok(());
        }
        self.only_if(self.holds_first_copy(shape), || {
            each_run(&|first, address| {
                let value =
                    self.f.vector((0..run.into()).map(|at: i64| self.get(share, first + at)));
                let is_inside = layout.is_padded().then(|| {
                    (origin[0] + self.index_origin(layout, first)[0]).ult(i64::from(layout.size[0]))
                });
                self.only_if(is_inside, || drop(access(Op::Store, &[address, value.value], &[])));
            });
        });
        Ok(())
    }

    /// How an op's matrix lies in memory, and how many components one access moves.
    fn lines(self, inst: &InstBuf, shape: &Shape) -> Result<(Lines<'f>, u32), Error> {
        let (start, stride) = (inst.operands()[0], inst.operands()[inst.operands().len() - 1]);
        let axis = usize::from(inst.order() == Some(MatrixOrder::ColumnMajor));
        let mut b = self.f.builder();
        let module = &mut *b.module;
        let bytes = shape.component.bytes();
        let widest =
            if module.environment().is_kernel() { bytes } else { align_lines(module, start) };
        let run = shape.layout.run_along(1 - axis).min(widest / bytes).max(1);
        let space = module.type_of(start).space().unwrap_or(Space::Generic);
        let pointer = module.types.pointer(space, Type::vector(shape.component, run))?;
        let unit = pointee(module, start).map_or(1, |it| module.types.size(it) as u32);
        let is_wide = matches!(space, Space::Global | Space::Constant | Space::Generic)
            || module.entry_points.iter().any(|it| it.info.modes.contains(Modes::WIDE_INDEXING));
        drop(b);
        let offsets = if is_wide { Scalar::I64 } else { Scalar::I32 };
        let stride = self.f.term(stride).resize(Sign::Unsigned, offsets);
        Ok((Lines { axis, stride, unit, pointer, align: widest.min(run * bytes) }, run))
    }

    /// The pointer so many rows and columns further on.
    fn advance(self, from: Value, lines: &Lines<'f>, shape: &Shape, by: [Term<'f>; 2]) -> Value {
        let line = by[lines.axis].resize(Sign::Unsigned, lines.stride.scalar());
        let steps =
            [(line * lines.stride, lines.unit), (by[1 - lines.axis], shape.component.bytes())];
        let moves = steps.into_iter().filter(|(count, _)| count.as_scalar() != Some(0));
        moves.fold(from, |from, (count, bytes)| self.f.builder().element(from, count, bytes))
    }

    /// Where several lanes hold the same components, whether this is the one that stores them.
    fn holds_first_copy(self, shape: &Shape) -> Option<Term<'f>> {
        let copy_bits = match shape.holders {
            Holders::Workgroup(count) if !count.is_power_of_two() => 1 << count.ilog2(),
            _ => shape.layout.copy_bits(),
        };
        (copy_bits != 0).then(|| (self.lane(shape.holders) & i64::from(copy_bits)).eq(0))
    }
}
