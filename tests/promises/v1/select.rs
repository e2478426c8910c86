//! The instruction selection of the example driver, as a user of the release could have copied it.

use std::collections::HashMap;
use std::fmt::Write;

use spv2ir::ir::{Class, InstRef, Module, Op, Printer, Value};
use spv2ir::passes::analysis::{Cfg, Divergence, Move, Terminator};

use super::Outcome as Result;

/// The part of the GPU that runs an op.
#[derive(Clone, Copy)]
pub enum Unit {
    Runs(&'static str),
    /// It is a hint, and needs no code.
    Hint,
    /// It belongs to a feature that this driver does not offer, so no valid shader has it.
    NotOffered,
}

/// Knows the ops that the default profile leaves.
pub fn unit(op: Op) -> Option<Unit> {
    use Op::*;
    Some(Unit::Runs(match op {
        IAdd | ISub | INeg | IMul | UMulHigh | SMulHigh | UMin | UMax | SMin | SMax | Not | And
        | Or | Xor | Shl | UShr | SShr | BitCount | BitReverse | UFindMsb | IEq | INe | ULt
        | ULe | SLt | SLe => "int",
        FAdd | FSub | FMul | Fma | FNeg | FAbs | FMin | FMax | NMin | NMax | Floor | Ceil
        | Trunc | RoundEven | FEq | FNeU | FLt | FLe => "float",
        FDiv | Sqrt | Rsqrt | Exp2 | Log2 | Sin | Cos | UConvert | SConvert | FConvert | UToF
        | SToF | FToU | FToS | Clock => "special",
        Vector | Extract | Select | Bitcast | Escape | Expect | Freeze | Fence => "move",
        Assume | Prefetch | LifetimeStart | LifetimeEnd => return Some(Unit::Hint),
        DebugPrintf | Printf | Intrinsic => return Some(Unit::NotOffered),
        // Each op of these classes is a message to one unit.
        _ => match op.info().class {
            Class::Deref | Class::Memory => "memory",
            Class::Texture => "texture",
            Class::Group => "lanes",
            Class::Stage => "stage",
            Class::Control => "flow",
            Class::Ray | Class::Matrix => return Some(Unit::NotOffered),
            _ => return None,
        },
    }))
}

struct Selector<'m> {
    module: &'m Module,
    divergence: Divergence,
    printer: Printer<'m>,
    registers: HashMap<Value, usize>,
    code: String,
}

/// Walks the basic blocks of a prepared stage, in which every call has been inlined.
pub fn machine_code(module: &Module) -> Result<String> {
    let entry = module.entry_points.first().ok_or("there is no entry point")?;
    let cfg = Cfg::of(module, entry.function).ok_or("the entry point has no body")?;
    let (divergence, code) = (Divergence::of(module), format!("{}:\n", entry.stage));
    let (printer, registers) = (Printer::new(module), HashMap::new());
    let mut selector = Selector { module, divergence, printer, registers, code };
    for block in cfg.blocks() {
        writeln!(selector.code, "b{}:", block.id().index())?;
        block.insts().iter().try_for_each(|&inst| selector.inst(inst))?;
        // No edge is critical, so the copies for a phi can end each block that leads to it.
        for step in block.copies() {
            let (to, from) = match step {
                Move::Copy { to, from } => (selector.operand(to), selector.operand(from)),
                Move::Save(from) => ("spare".into(), selector.operand(from)),
                Move::Restore(to) => (selector.operand(to), "spare".into()),
            };
            writeln!(selector.code, "  move {to} {from}")?;
        }
        selector.terminator(block.terminator())?;
    }
    Ok(selector.code)
}

impl Selector<'_> {
    /// A constant is an immediate. A value that a whole subgroup shares gets a scalar register.
    fn operand(&mut self, value: Value) -> String {
        if let Some(bits) = self.module.as_scalar(value) {
            return format!("#{bits:#x}");
        }
        if self.module.home(value).is_none() {
            // The rest of what no instruction defines: vector constants, undef and variables.
            return format!("[{}]", self.printer.value(value));
        }
        let (next, is_uniform) = (self.registers.len(), self.divergence.is_uniform(value));
        let number = self.registers.entry(value).or_insert(next);
        format!("{}{number}", if is_uniform { 's' } else { 'v' })
    }

    fn inst(&mut self, inst: InstRef<'_>) -> Result {
        let unit = match unit(inst.op()) {
            Some(Unit::Runs(unit)) => unit,
            Some(Unit::Hint) => return Ok(()),
            _ => return Err(format!("the device does not offer `{}`", inst.op()).into()),
        };
        let values = inst.results().iter().chain(inst.operands());
        let mut fields: Vec<String> = values.map(|&value| self.operand(value)).collect();
        // A real encoder puts each attribute in its own bits.
        fields.extend(inst.attrs().iter().map(ToString::to_string));
        Ok(writeln!(self.code, "  {unit}.{} {}", inst.op(), fields.join(" "))?)
    }

    fn terminator(&mut self, terminator: Terminator<'_>) -> Result {
        let (tests, last) = match terminator {
            Terminator::End(inst) => return self.inst(inst),
            Terminator::Jump(next) => (Vec::new(), next),
            Terminator::Branch { condition, then, otherwise } => {
                (vec![(condition, 1, then)], otherwise)
            }
            Terminator::Switch { selector, cases, default } => {
                (cases.into_iter().map(|(bits, next)| (selector, bits, next)).collect(), default)
            }
        };
        for (value, bits, next) in tests {
            let tested = self.operand(value);
            writeln!(self.code, "  flow.jump_if_equal {tested} #{bits:#x} b{}", next.index())?;
        }
        Ok(writeln!(self.code, "  flow.jump b{}", last.index())?)
    }
}
