//! `a * b + c`, by matrix instructions where some fit, and otherwise by lanes.

use spv2ir_ir::{Attr, InstBuf, MatrixOperands, Op, Scalar, Sign, Tile, Type};

use super::code::{Code, Shape, Share};
use super::exchange::cost;
use super::layout::{Layout, Steps};
use super::{Holders, MatrixInstruction, refusal};
use crate::Error;
use crate::rewrite::Term;

/// Whether every value of one type is a value of another. A sum of integers may also be computed
/// in a wider type, since only its low bits count.
fn fits(narrow: Scalar, wide: Scalar) -> bool {
    narrow == wide || narrow.is_int() == wide.is_int() && narrow.bits() < wide.bits()
}

fn converted(value: Term<'_>, sign: Sign, to: Scalar) -> Term<'_> {
    match (value.ty().is_float(), to.is_float()) {
        (true, _) => value.convert(to),
        (false, true) => value.to(if sign == Sign::Signed { Op::SToF } else { Op::UToF }, to),
        (false, false) => value.resize(sign, to),
    }
}

/// The signs of `a`, `b`, `c` and the result.
fn signs(flags: MatrixOperands) -> [Sign; 4] {
    use MatrixOperands as Of;
    [Of::A_SIGNED, Of::B_SIGNED, Of::C_SIGNED, Of::RESULT_SIGNED]
        .map(|flag| if flags.contains(flag) { Sign::Signed } else { Sign::Unsigned })
}

/// The exact sum of a product and an addend, clamped to the product's type.
fn saturating_sum<'f>((product, sign): (Term<'f>, Sign), addend: (Term<'f>, Sign)) -> Term<'f> {
    let (narrow, wide) = (product.scalar(), product.scalar().max(addend.0.scalar()));
    let (x, y) = (product.resize(sign, wide), addend.0.resize(addend.1, wide));
    let sum = match (sign, addend.1) {
        (Sign::Signed, Sign::Signed) => x.with(Op::SAddSat, y),
        (Sign::Unsigned, Sign::Unsigned) => x.with(Op::UAddSat, y),
        (Sign::Signed, Sign::Unsigned) => x + y.umin(x.constant((wide.mask() >> 1) as i64) - x),
        _ => x.with(Op::UAddSat, y).except(y.lt(0), x.with(Op::USubSat, -y)),
    };
    let greatest = (narrow.mask() >> 1) as i64;
    let clamped = match sign {
        _ if narrow == wide => sum,
        Sign::Signed => sum.smin(greatest).smax(-greatest - 1),
        _ => sum.umin(narrow.mask() as i64),
    };
    clamped.resize(sign, narrow)
}

impl<'f> Code<'f, '_> {
    pub fn multiply_add(
        self,
        [a, b, c]: [Share; 3],
        flags: MatrixOperands,
        to: &Share,
    ) -> Result<(), Error> {
        let (result, [.., c_sign, sign]) = (to.shape.component, signs(flags));
        if result.is_int() && [&a, &b, &c].iter().any(|it| it.shape.component.is_float()) {
            return Err(refusal("an integer product of matrices of floats"));
        }
        // Only the sum with `c` saturates, and no partial sum may.
        let saturates = result.is_int() && flags.contains(MatrixOperands::SATURATING);
        let zero =
            Share { shape: to.shape.clone(), held: self.f.constant(Type::scalar(result), 0).value };
        let operands = [a, b, if saturates { zero } else { c.clone() }];
        let sum = match self.best_instruction(&operands, result) {
            Some(chosen) => self.by_instructions(chosen, operands, flags)?,
            None => self.by_lanes(operands, flags, &to.shape)?,
        };
        let sum = self.in_layout(sum, &to.shape.layout)?;
        let addend = saturates.then(|| self.in_layout(c, &to.shape.layout)).transpose()?;
        self.sized(&to.shape, 1).fill(to, |index| {
            let sum = converted(self.get(&sum, index), sign, result);
            addend
                .as_ref()
                .map_or(sum, |c| saturating_sum((sum, sign), (self.get(c, index), c_sign)))
        });
        Ok(())
    }

    /// The first instruction that needs the fewest conversions, with the layouts that it takes.
    fn best_instruction(
        self,
        operands: &[Share; 3],
        result: Scalar,
    ) -> Option<(MatrixInstruction, [Layout; 3])> {
        let scalars = [0, 1, 2].map(|at| operands[at].shape.component);
        let usable = self.options.usable().filter_map(|instruction| {
            let tiles = instruction.tiles();
            let [a, b, c] = [0, 1, 2].map(|at| {
                let Shape { layout, holders, .. } = &operands[at].shape;
                Layout::tiled(layout.size, tiles[at], self.options.subgroup_size)
                    .filter(|_| *holders == Holders::Subgroup)
                    .filter(|_| fits(scalars[at], tiles[at].component()))
            });
            Some((instruction, [a?, b?, c?])).filter(|_| fits(result, tiles[2].component()))
        });
        usable.min_by_key(|(it, _)| {
            (0..3).filter(|&at| it.tiles()[at].component() != scalars[at]).count()
        })
    }

    /// The same matrix with components of another type.
    fn with_component(self, from: Share, sign: Sign, component: Scalar) -> Result<Share, Error> {
        if from.shape.component == component {
            return Ok(from);
        }
        let to = self.allocate(from.shape.with_component(component))?;
        self.sized(&to.shape, 1).fill(&to, |at| converted(self.get(&from, at), sign, component));
        Ok(to)
    }

    /// Each lane sums the products for its own components, and reads the factors from the others.
    fn by_lanes(
        self,
        operands: [Share; 3],
        flags: MatrixOperands,
        result: &Shape,
    ) -> Result<Share, Error> {
        let has_doubles = operands.iter().any(|it| it.shape.component == Scalar::F64);
        let wide = match result.component {
            Scalar::I64 | Scalar::F64 => result.component,
            scalar if scalar.is_int() => Scalar::I32,
            _ if has_doubles => Scalar::F64,
            _ => Scalar::F32,
        };
        let ([a, b, c], [a_sign, b_sign, c_sign, _], layout) =
            (operands, signs(flags), &result.layout);
        let (a, b) = (self.with_component(a, a_sign, wide)?, self.with_component(b, b_sign, wide)?);
        let (c, to) = (self.in_layout(c, layout)?, self.allocate(result.with_component(wide))?);
        let rows: Steps = layout.lanes.iter().map(|&[row, _]| [row, 0]).collect();
        let columns: Steps = layout.lanes.iter().map(|&[_, column]| [0, column]).collect();
        let (depth, reads) =
            (a.shape.layout.size[1], cost(&a.shape, &rows).max(cost(&b.shape, &columns)));
        let code = self.sized(result, u64::from(depth) * reads);
        let [a, b] = self.readers([(&a, &rows), (&b, &columns)])?;
        code.fill(&to, |index| {
            let [row, column] = code.index_origin(layout, index);
            let [sum] =
                code.fold(depth, [converted(code.get(&c, index), c_sign, wide)], |k, [sum]| {
                    [sum + code.read(&a, [row, k]) * code.read(&b, [k, column])]
                });
            sum
        });
        Ok(to)
    }

    fn by_instructions(
        self,
        (instruction, layouts): (MatrixInstruction, [Layout; 3]),
        operands: [Share; 3],
        flags: MatrixOperands,
    ) -> Result<Share, Error> {
        let tiles = instruction.tiles();
        let [a, b, c] = [0, 1, 2].map(|at| {
            let share = self.in_layout(operands[at].clone(), &layouts[at])?;
            self.with_component(share, signs(flags)[at], tiles[at].component())
        });
        let (a, b, c) = (a?, b?, c?);
        let ([down, across], depth) = (layouts[2].tiles(), layouts[0].tiles()[1]);
        let (code, to) = (self.sized(&c.shape, depth.into()), self.allocate(c.shape.clone())?);
        let signed = flags & (MatrixOperands::A_SIGNED | MatrixOperands::B_SIGNED);
        let mut attrs = vec![Attr::ATile(tiles[0]), Attr::BTile(tiles[1]), Attr::CTile(tiles[2])];
        attrs.extend((!signed.is_empty()).then_some(Attr::MatrixOperands(signed)));
        code.each(down, |row| {
            code.each(across, |column| {
                let own = row * i64::from(across) + column;
                let [sum] = code.fold(depth, [code.pack(&c, tiles[2], own)], |k, [sum]| {
                    let a = code.pack(&a, tiles[0], row * i64::from(depth) + k);
                    let b = code.pack(&b, tiles[1], k * i64::from(across) + column);
                    let (operands, ty) = ([a.value, b.value, sum.value], sum.ty());
                    [self.f.build(|b| b.value(Op::TileMulAdd, &operands, &attrs, ty))]
                });
                code.unpack(sum, &to, tiles[2], own);
            });
        });
        Ok(to)
    }

    /// The words of the tile at a position in a share.
    fn pack(self, share: &Share, tile: Tile, position: Term<'f>) -> Term<'f> {
        let (first, (count, piece)) = (position * i64::from(tile.length()), pieces(tile));
        let words = (0..tile.length()).step_by(count as usize).flat_map(|start| {
            let components =
                (start..start + count).map(|at| self.get(share, first + i64::from(at)));
            self.f.vector(components).bitcast(piece).components()
        });
        self.f.vector(words)
    }

    fn unpack(self, words: Term<'f>, share: &Share, tile: Tile, position: Term<'f>) {
        let (first, (count, piece)) = (position * i64::from(tile.length()), pieces(tile));
        let (words, ty) =
            (Vec::from_iter(words.components()), Type::vector(tile.component(), count));
        let components = (words.chunks(piece.count() as usize))
            .flat_map(|it| self.f.vector(it.iter().copied()).bitcast(ty).components());
        (0..).zip(components).for_each(|(at, component)| self.set(share, first + at, component));
    }

    /// Computes a `tile_mul_add` that the target lacks.
    pub fn multiply_tiles(self, inst: &InstBuf, tiles: [Tile; 3]) -> Result<Term<'f>, Error> {
        let (zero, lanes) = (self.number(0), self.options.subgroup_size);
        let [a, b, c] = [0, 1, 2].map(|at| {
            let (tile, holders) = (tiles[at], Holders::Subgroup);
            let layout = Layout::tiled(tile.size(), tile, lanes)
                .filter(|_| tiles[2].lane_mask() + 1 == lanes)
                .ok_or_else(|| {
                    refusal(format_args!("the tile `{tile}` in subgroups of {lanes}"))
                })?;
            let share = self.allocate(Shape { component: tile.component(), layout, holders })?;
            self.unpack(self.f.term(inst.operands()[at]), &share, tile, zero);
            Ok::<_, Error>(share)
        });
        let (operands, flags) = ([a?, b?, c?], inst.matrix_operands().unwrap_or_default());
        let shape = operands[2].shape.clone();
        let sum = self.by_lanes(operands, flags, &shape)?;
        Ok(self.pack(&self.with_component(sum, Sign::Unsigned, shape.component)?, tiles[2], zero))
    }
}

/// The fewest components that fill whole words, and the type of those words.
fn pieces(tile: Tile) -> (u32, Type) {
    let bits = tile.component().bits();
    (32_u32.div_ceil(bits), Type::I32.with_count(bits.div_ceil(32)))
}
