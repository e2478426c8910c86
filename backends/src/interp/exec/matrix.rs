//! Cooperative matrices.
//!
//! Components are dealt to the lanes in row-major order, so the words of a matrix's register are
//! simply its components.

use spv2ir_ir::{
    CooperativeMatrix, InstRef, MatrixOperands, MatrixOrder, MatrixReduction, MatrixUse, Op,
    Scalar, Scope, Tile, Type, TypeKind, Value,
};

use super::{Handler, Machine};
use crate::interp::error::{Error, ErrorKind, Result};
use crate::interp::program::{Reduce, Register, lanes_of};
use crate::interp::races::Access;

pub(super) fn handler(op: Op) -> Option<Handler> {
    Some(match op {
        Op::CmatLoad | Op::CmatStore => transfer,
        Op::CmatMulAdd => multiply_add,
        Op::TileMulAdd => multiply_tiles,
        Op::CmatSplat => |m, inst, scalar| {
            for row in m.program.register(inst.result()).words().step_by(m.program.lanes) {
                m.current.registers.copy_within(scalar.words(), row);
            }
            Ok(())
        },
        Op::CmatLength => |m, inst, matrix| {
            m.define(inst, |m, _| Ok(u64::from(matrix.len) / m.program.lanes as u64))
        },
        Op::CmatExtract => |m, inst, matrix| {
            m.define(inst, |m, lane| {
                let position = m.component(matrix, m.operand(inst, 1, lane), lane);
                Ok(position.map_or(0, |position| m.current.registers[position]))
            })
        },
        Op::CmatInsert => |m, inst, matrix| {
            let result = m.program.register(inst.result());
            m.current.registers.copy_within(matrix.words(), result.start as usize);
            m.each_lane(|m, lane| {
                if let Some(position) = m.component(result, m.operand(inst, 2, lane), lane) {
                    m.current.registers[position] = m.operand(inst, 1, lane);
                }
                Ok(())
            })
        },
        Op::CmatCoordinate => |m, inst, _| {
            let (columns, lanes) = (m.matrix(inst.operands()[0]).columns as u64, m.program.lanes);
            m.define_components(inst, |m, lane| {
                let index = m.operand(inst, 1, lane) * lanes as u64 + lane as u64;
                Ok([index / columns, index % columns].map(|it| it & Scalar::I32.mask()))
            })
        },
        Op::CmatConvert | Op::CmatTranspose => change_use,
        _ => return None,
    })
}

/// A matrix value.
#[derive(Clone, Copy)]
struct Matrix {
    start: usize,
    scalar: Scalar,
    rows: usize,
    columns: usize,
}

/// A rectangle of a matrix.
struct Part {
    start: usize,
    rows: usize,
    columns: usize,
}

impl Matrix {
    /// What a reduction combines for one component of its result.
    fn part(self, reduction: Option<MatrixReduction>, row: usize, column: usize) -> Part {
        let (row, column, rows, columns) = match reduction {
            Some(MatrixReduction::Row) => (row, 0, 1, self.columns),
            Some(MatrixReduction::Column) => (0, column, self.rows, 1),
            Some(MatrixReduction::Quad) => (2 * row, 2 * column, 2, 2),
            _ => (0, 0, self.rows, self.columns),
        };
        Part { start: self.start + row * self.columns + column, rows, columns }
    }
}

impl Machine<'_> {
    fn component(&self, matrix: Register, index: u64, lane: usize) -> Option<usize> {
        matrix.words().skip(lane).step_by(self.program.lanes).nth(index.try_into().ok()?)
    }

    fn matrix(&self, value: Value) -> Matrix {
        let ty = match self.module.types.kind(self.module.type_of(value)) {
            TypeKind::CooperativeMatrix(ty) => ty,
            _ => CooperativeMatrix::new(Type::I32, Scope::Subgroup, 0, 0, MatrixUse::A),
        };
        Matrix {
            start: self.program.register(value).start as usize,
            scalar: ty.component.element().unwrap_or(Scalar::I32),
            rows: ty.rows.into(),
            columns: ty.columns.into(),
        }
    }

    /// Takes the result of the last call, and sets up the next if there is one. Each lane folds the
    /// part that belongs to each of its components of the result, in row-major order.
    pub(super) fn reduce_matrix(&mut self, step: &Reduce) -> Result<bool> {
        self.require_whole_subgroup()?;
        let (inst, lanes) = (self.module.inst(self.inst()), self.program.lanes);
        let (from, to) = (self.matrix(inst.operands()[0]), self.matrix(inst.result()));
        let part =
            |index: usize| from.part(inst.reduction(), index / to.columns, index % to.columns);
        let (size, words) = (part(0).rows * part(0).columns, &mut self.current.registers);
        let mut progress = std::mem::take(&mut words[step.progress.start as usize]) as usize;
        if progress > 0 {
            words.copy_within(step.result.words(), to.start + (progress - 1) / size * lanes);
        }
        while progress / size * lanes < to.rows * to.columns {
            let (first, taken) = (progress / size * lanes, progress % size);
            let target = if taken == 0 { to.start + first } else { step.params[1].start as usize };
            for lane in 0..lanes {
                // A lane that is past the end repeats an earlier component.
                let Part { start, columns, .. } = part((first + lane) % (to.rows * to.columns));
                words[target + lane] =
                    words[start + taken / columns * from.columns + taken % columns];
            }
            progress += 1;
            if taken > 0 {
                let so_far = to.start + first;
                words.copy_within(so_far..so_far + lanes, step.params[0].start as usize);
                words[step.progress.start as usize] = progress as u64;
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn require_whole_subgroup(&self) -> Result {
        match lanes_of(!self.current.active).next().filter(|&lane| lane < self.program.lanes) {
            None => Ok(()),
            Some(lane) if self.current.present >> lane & 1 == 1 => {
                Err(self.absent(self.current.first + lane))
            }
            Some(_) => Err(Error::new(
                ErrorKind::Barrier,
                "a cooperative matrix needs a workgroup of whole subgroups",
            )),
        }
    }
}

fn transfer(machine: &mut Machine<'_>, inst: InstRef<'_>, pointer: Register) -> Result {
    machine.require_whole_subgroup()?;
    let loads = inst.op() == Op::CmatLoad;
    let matrix = machine.matrix(if loads { inst.result() } else { inst.operands()[1] });
    let shape = machine.program.shape(Type::scalar(matrix.scalar));
    let pointee = machine.module.types.size(machine.pointee(inst, 0));
    let pitch = machine.operand(inst, inst.operands().len() - 1, 0).saturating_mul(pointee);
    let (base, lanes) = (machine.pointer(pointer, 0), machine.program.lanes);
    machine.spend((matrix.rows * matrix.columns / lanes) as u64)?;
    for index in 0..matrix.rows * matrix.columns {
        let (row, column) = ((index / matrix.columns) as u64, (index % matrix.columns) as u64);
        let (major, minor) =
            if inst.order() == Some(MatrixOrder::RowMajor) { (row, column) } else { (column, row) };
        let offset = major.saturating_mul(pitch).saturating_add(minor * u64::from(shape.bytes));
        let (component, lane) =
            (base.advance(offset.try_into().unwrap_or(i64::MAX)), index % lanes);
        let access = if loads { Access::Read } else { Access::Write };
        let position = machine
            .access(component, shape.span(), lane, access)
            .map_err(|error| machine.blame(error, lane))?;
        let word = &mut machine.current.registers[matrix.start + index];
        if loads {
            *word = machine.memory.read(position, shape);
        } else {
            machine.memory.write(position, shape, *word);
        }
    }
    Ok(())
}

/// `converted` holds the operand's components, already of the result's type.
fn change_use(machine: &mut Machine<'_>, inst: InstRef<'_>, converted: Register) -> Result {
    machine.require_whole_subgroup()?;
    let Matrix { start, rows, columns, .. } = machine.matrix(inst.result());
    machine.spend((rows * columns / machine.program.lanes) as u64)?;
    let (transposes, words) = (inst.op() == Op::CmatTranspose, &mut machine.current.registers);
    for index in 0..rows * columns {
        let source = if transposes { index % columns * rows + index / columns } else { index };
        words[start + index] = words[converted.start as usize + source];
    }
    Ok(())
}

fn multiply_add(machine: &mut Machine<'_>, inst: InstRef<'_>, _: Register) -> Result {
    machine.require_whole_subgroup()?;
    let [a, b, c] = [0, 1, 2].map(|position| machine.matrix(inst.operands()[position]));
    let result = machine.matrix(inst.result());
    machine.spend((c.rows as u64 * c.columns as u64 * a.columns as u64) / 16)?;
    for index in 0..c.rows * c.columns {
        let (row, column, words) =
            (index / c.columns, index % c.columns, &machine.current.registers);
        let at = |of: Matrix, row, column| words[of.start + row * of.columns + column];
        let pairs = (0..a.columns).map(|k| (at(a, row, k), at(b, k, column)));
        let scalars = [a, b, c, result].map(|it| it.scalar);
        machine.current.registers[result.start + index] =
            sum_of_products(inst, scalars, pairs, at(c, row, column));
    }
    Ok(())
}

/// Where several lanes hold a component, a lane takes the copy that is nearest to itself.
fn multiply_tiles(machine: &mut Machine<'_>, inst: InstRef<'_>, _: Register) -> Result {
    machine.require_whole_subgroup()?;
    let (Some(a), Some(b), Some(c)) = (inst.a_tile(), inst.b_tile(), inst.c_tile()) else {
        return Ok(());
    };
    let (lanes, needed) = (machine.program.lanes, c.lane_mask() as usize + 1);
    if lanes != needed {
        return Err(Error::unsupported(format_args!(
            "tiles of {needed} lanes in subgroups of {lanes}"
        )));
    }
    machine.spend(u64::from(c.size()[0] * c.size()[1] * a.size()[1]) / 16)?;
    let starts = [0, 1, 2].map(|at| machine.program.register(inst.operands()[at]).start as usize);
    // The word and the bit at which a lane's component starts.
    let position = |tile: Tile, lane: u32, index: u32, part: u32| {
        let bit = index * tile.component().bits() + part * 32;
        (bit as usize / 32 * lanes + lane as usize, bit % 32)
    };
    let parts = |tile: Tile| 0..tile.component().bits().div_ceil(32);
    let mut result = vec![0; c.words().count() as usize * lanes];
    for (lane, index) in (0..lanes as u32).flat_map(|it| (0..c.length()).map(move |at| (it, at))) {
        let at = |operand: usize, coordinate| {
            let tile = [a, b, c][operand];
            let (holder, index) = tile.place(coordinate);
            let bits = parts(tile).map(|part| {
                let (word, bit) = position(tile, holder | lane & !tile.lane_mask(), index, part);
                machine.current.registers[starts[operand] + word] >> bit << (32 * part)
            });
            bits.sum::<u64>() & tile.component().mask()
        };
        let [row, column] = c.coordinate(lane, index);
        let pairs = (0..a.size()[1]).map(|k| (at(0, [row, k]), at(1, [k, column])));
        let sum =
            sum_of_products(inst, [a, b, c, c].map(Tile::component), pairs, at(2, [row, column]));
        for part in parts(c) {
            let (word, bit) = position(c, lane, index, part);
            result[word] |= (sum >> (32 * part) & Scalar::I32.mask()) << bit;
        }
    }
    let words = machine.program.register(inst.result()).words();
    machine.current.registers[words].copy_from_slice(&result);
    Ok(())
}

/// Floats are summed in `f64` and rounded once. Integers are summed exactly.
fn sum_of_products(
    inst: InstRef<'_>,
    [a, b, c, result]: [Scalar; 4],
    pairs: impl Iterator<Item = (u64, u64)>,
    addend: u64,
) -> u64 {
    let flags = inst.matrix_operands().unwrap_or_default();
    let (a, b) = ((a, MatrixOperands::A_SIGNED), (b, MatrixOperands::B_SIGNED));
    let c = (c, MatrixOperands::C_SIGNED);
    let int = |(scalar, signed): (Scalar, MatrixOperands), bits: u64| match flags.contains(signed) {
        true => i128::from(scalar.sign_extend(bits)),
        false => i128::from(bits),
    };
    let real = |of: (Scalar, MatrixOperands), bits: u64| match of.0.is_float() {
        true => of.0.decode_float(bits),
        false => int(of, bits) as f64,
    };
    if result.is_float() {
        let products = pairs.map(|(x, y)| real(a, x) * real(b, y));
        return result.encode_float(products.sum::<f64>() + real(c, addend));
    }
    let products = pairs.map(|(x, y)| int(a, x).wrapping_mul(int(b, y)));
    narrow(products.fold(int(c, addend), i128::wrapping_add), result, flags)
}

fn narrow(sum: i128, scalar: Scalar, flags: MatrixOperands) -> u64 {
    let greatest = i128::from(scalar.mask());
    let clamped = match flags.contains(MatrixOperands::RESULT_SIGNED) {
        _ if !flags.contains(MatrixOperands::SATURATING) => sum,
        true => sum.clamp(-(greatest >> 1) - 1, greatest >> 1),
        false => sum.clamp(0, greatest),
    };
    clamped as u64 & scalar.mask()
}
