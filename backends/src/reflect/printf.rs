//! The format strings that an entry point can print with.

use hashbrown::HashSet;
use spv2ir_ir::{Constant, Def, Module, Op, Scalar, Space, Value, Variable};
use spv2ir_passes::analysis::Usage;

use super::{Error, RECORD_COST, Reflector};
use crate::inspect::reached;

/// A format's pointer that takes more steps than this to derive counts as computed.
const MAX_STEPS: usize = 16;

/// Where a string is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    Name(spv2ir_ir::Name),
    /// So many bytes into a variable.
    Memory(Variable, i64),
}

impl Reflector<'_> {
    /// Each format once. Where a kernel computes one, all of its constant strings may be formats.
    pub(super) fn printf_formats(&mut self, usage: &Usage) -> Result<Vec<String>, Error> {
        let module = self.module;
        let mut sources: Vec<Option<Source>> = reached(module, usage)
            .filter_map(|inst| match inst.op() {
                Op::DebugPrintf => Some(inst.format().map(Source::Name)),
                Op::Printf => Some(trace(module, inst.operands()[0])),
                _ => None,
            })
            .collect();
        if sources.contains(&None) {
            let variables = usage.variables().iter().map(|&(variable, _)| variable);
            let constants = variables.filter(|&it| module.variable(it).space() == Space::Constant);
            sources.extend(constants.map(|variable| Some(Source::Memory(variable, 0))));
        }
        let (mut met, mut listed, mut formats) = (HashSet::new(), HashSet::new(), Vec::new());
        for source in sources.into_iter().flatten().filter(|&source| met.insert(source)) {
            let Some(format) = read(module, source) else { continue };
            self.spend(RECORD_COST + format.len())?;
            formats.extend(listed.insert(format.clone()).then_some(format));
        }
        Ok(formats)
    }
}

/// Where a pointer points, if that is fixed and holds a string.
fn trace(module: &Module, mut pointer: Value) -> Option<Source> {
    let mut offset = 0i64;
    for _ in 0..MAX_STEPS {
        let (base, step) = match module.def(pointer) {
            Def::Variable(variable) => {
                return letters(module, variable).map(|_| Source::Memory(variable, offset));
            }
            Def::Constant(Constant::Address(base, bytes)) => (base, bytes.into()),
            Def::Result(inst) => {
                let inst = module.inst(inst);
                let base = *inst.operands().first()?;
                let stride = match inst.op() {
                    Op::Cast | Op::Escape => {
                        pointer = base;
                        continue;
                    }
                    Op::Index => module.types.stride(module.types.pointee(module.type_of(base))?),
                    Op::Element => inst.stride()?,
                    _ => return None,
                };
                let index = inst.operands()[1];
                let index = module.type_of(index).element()?.sign_extend(module.as_scalar(index)?);
                (base, index.checked_mul(stride.into())?)
            }
            _ => return None,
        };
        (pointer, offset) = (base, offset.checked_add(step)?);
    }
    None
}

/// The constants in a variable that is an array of bytes.
fn letters(module: &Module, variable: Variable) -> Option<&[Value]> {
    let variable = module.variable(variable);
    let element = module.types.element(variable.ty()?)?;
    match module.as_constant(variable.initializer?)? {
        _ if !element.is_scalar() || element.element() != Some(Scalar::I8) => None,
        Constant::Aggregate(letters) => Some(letters),
        Constant::Zero => Some(&[]),
        _ => None,
    }
}

fn read(module: &Module, source: Source) -> Option<String> {
    match source {
        Source::Name(name) => Some(module.text(name).to_owned()),
        Source::Memory(variable, offset) => {
            let letters = letters(module, variable)?.get(usize::try_from(offset).ok()?..)?;
            let bytes = letters.iter().map_while(|&letter| module.as_scalar(letter));
            let bytes: Vec<u8> = bytes.take_while(|&bits| bits != 0).map(|it| it as u8).collect();
            Some(String::from_utf8_lossy(&bytes).into_owned())
        }
    }
}
