//! The trace, and the checks that can be turned on.

use std::fmt::Write;
use std::ops::Range;

use spv2ir_ir::{Scalar, TypeKind, Value};

use super::Machine;
use crate::interp::error::{Error, ErrorKind, Result, inst_text, site, source_line};
use crate::interp::memory::{Home, Pointer};
use crate::interp::program::{Register, lanes_of};
use crate::interp::races::Access;

impl Machine<'_> {
    pub(super) fn print(&mut self, text: &str) -> Result {
        self.spend(text.len() as u64)?;
        let written = self.log.write_all(text.as_bytes());
        written.map_err(|error| {
            Error::new(ErrorKind::Log, format_args!("cannot write the log: {error}"))
        })
    }

    pub(super) fn check_traced_invocation(&self) -> Result {
        let size = self.global_size();
        match self.options.trace {
            Some([x, y, z]) if x >= size[0] || y >= size[1] || z >= size[2] => {
                let message = format!(
                    "cannot trace invocation {x},{y},{z} of a dispatch of {size:?} invocations"
                );
                Err(Error::new(ErrorKind::Dispatch, message))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn trace(&mut self, is_heading: bool, values: &[Value]) -> Result {
        // Watching is free, so that it does not change where the step limit falls.
        self.steps_left += 1;
        let (Some(id), local) = (self.options.trace, self.program.launch.local) else {
            return Ok(());
        };
        let index = self.local_index([0, 1, 2].map(|axis| u64::from(id[axis] % local[axis])));
        let lane = (index as usize).wrapping_sub(self.current.first);
        let is_here = [0, 1, 2].map(|axis| id[axis] / local[axis]) == self.workgroup;
        if !is_here || lane >= self.program.lanes || self.current.active >> lane & 1 == 0 {
            return Ok(());
        }
        let mut line = String::new();
        if is_heading {
            line = source_line(self.module, self.inst()).map_or(line, |place| place + ": ");
            line += &inst_text(self.module, self.printer(), self.inst());
        }
        for (position, &value) in values.iter().enumerate() {
            line += if position > 0 {
                ", "
            } else if is_heading {
                "  => "
            } else {
                "  "
            };
            if !is_heading {
                let _ = write!(line, "{} => ", self.printer().value(value));
            }
            line += &self.describe(value, lane);
        }
        self.print(&(line + "\n"))
    }

    fn describe(&self, value: Value, lane: usize) -> String {
        let (ty, words) = (self.module.type_of(value), self.get(value, lane));
        let scalar = match self.module.types.kind(ty) {
            TypeKind::Numeric(ty) => ty.element(),
            TypeKind::CooperativeMatrix(matrix) => matrix.component.element(),
            TypeKind::Pointer(..) => return self.describe_pointer(Pointer(words[0])),
            _ => return self.memory.object(Pointer::to(words[0] as u32 as usize)).name.clone(),
        };
        let component = |&bits: &u64| match scalar.unwrap_or(Scalar::I64) {
            Scalar::Bool => (bits != 0).to_string(),
            Scalar::F64 => format!("{:?}", f64::from_bits(bits)),
            float if float.is_float() => format!("{:?}", float.decode_float(bits) as f32),
            int if int.sign_extend(bits) < 0 => format!("{} ({bits:#x})", int.sign_extend(bits)),
            _ => bits.to_string(),
        };
        let list = words.iter().map(component).collect::<Vec<_>>().join(", ");
        if ty.is_scalar() { list } else { format!("({list})") }
    }

    fn describe_pointer(&self, pointer: Pointer) -> String {
        match self.memory.object(pointer).name.as_str() {
            "" => format!("{:#x}", self.memory.address(pointer)),
            name => format!("offset {} of {name}", pointer.offset()),
        }
    }

    pub(super) fn check_uniform(&mut self, value: Value) -> Result {
        self.steps_left += 1;
        let first = self.current.first_lane();
        let agreed = self.get(value, first);
        let Some(lane) =
            lanes_of(self.current.active).find(|&lane| self.get(value, lane) != agreed)
        else {
            return Ok(());
        };
        let [x, y, z] = self.global_id(self.current.first + first);
        let message = format!(
            "the divergence analysis calls {} uniform, but it is {} here and {} in invocation {x},{y},{z}",
            self.printer().value(value),
            self.describe(value, lane),
            self.describe(value, first),
        );
        Err(self.blame(Error::new(ErrorKind::Divergence, message), lane))
    }

    /// Every object starts at an address that has any alignment.
    pub(super) fn check_alignment(&mut self, pointer: Register, align: u32) -> Result {
        self.steps_left += 1;
        self.each_lane(|m, lane| match m.pointer(pointer, lane) {
            pointer if pointer.offset() % i64::from(align) == 0 => Ok(()),
            pointer => {
                let place = m.describe_pointer(pointer);
                Err(Error::new(
                    ErrorKind::Misaligned,
                    format_args!("{place} is not aligned to {align} bytes"),
                ))
            }
        })
    }

    #[inline(never)]
    pub(super) fn check_race(
        &mut self,
        pointer: Pointer,
        range: Range<usize>,
        lane: usize,
        access: Access,
    ) -> Result {
        let (home, invocation) = (self.memory.home_of(range.start), self.current.first + lane);
        let Some(races) = self.races.as_mut().filter(|_| home != Home::Invocation) else {
            return Ok(());
        };
        let Some(earlier) = races.record(range, home, invocation, self.current.step, access)?
        else {
            return Ok(());
        };
        let workgroup = self.workgroup_id(earlier.workgroup.into());
        let [x, y, z] = self.global_id_in(workgroup, earlier.invocation.into());
        let message = format!(
            "data race at {}: this {} is not ordered with the {} by invocation {x},{y},{z} in {}",
            self.describe_pointer(pointer),
            access.name(),
            earlier.access.name(),
            site(self.module, self.printer(), self.program.insts[earlier.step as usize]),
        );
        Err(Error::new(ErrorKind::Race, message))
    }
}
