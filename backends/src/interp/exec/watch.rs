//! The trace, and the checks that can be turned on.

use std::fmt::Write;
use std::ops::Range;

use spv2ir_ir::{Printer, Scalar, TypeKind, Value};

use super::Machine;
use crate::interp::error::{Error, ErrorKind, Invocation, Result, inst_text, site, source_line};
use crate::interp::memory::{Home, Pointer};
use crate::interp::program::{Register, lanes_of};
use crate::interp::races::Access;

const STEPS_PER_REPORT: u64 = 1 << 13;

impl Machine<'_> {
    #[inline]
    pub(super) fn report_progress(&mut self) {
        let Some(watcher) = &self.options.progress else { return };
        let steps = self.options.max_steps.saturating_sub(self.steps_left);
        if steps.saturating_sub(self.progress.steps) >= STEPS_PER_REPORT {
            self.progress.steps = steps;
            (watcher.0.0)(self.progress);
        }
    }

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
            None => Ok(()),
            Some(Invocation::Global(id)) if id.iter().zip(size).all(|(&id, size)| id < size) => {
                Ok(())
            }
            Some(traced) => {
                let message =
                    format!("cannot trace {traced} of a dispatch of {size:?} invocations");
                Err(Error::new(ErrorKind::Dispatch, message))
            }
        }
    }

    /// The active lane that holds the traced invocation.
    fn traced_lane(&self) -> Option<usize> {
        let (traced, local) = (self.options.trace?, self.program.launch.local);
        let lane = match traced {
            Invocation::Global(id)
                if [0, 1, 2].map(|axis| id[axis] / local[axis]) == self.workgroup =>
            {
                let index =
                    self.local_index([0, 1, 2].map(|axis| u64::from(id[axis] % local[axis])));
                (index as usize).checked_sub(self.current.first)?
            }
            _ => self.graphics.names.iter().position(|&name| name == traced)?,
        };
        (lane < self.program.lanes && self.current.active >> lane & 1 == 1).then_some(lane)
    }

    pub(super) fn trace(&mut self, is_heading: bool, values: &[Value]) -> Result {
        // Watching is free, so that it does not change where the step limit falls.
        self.steps_left += 1;
        let Some(lane) = self.traced_lane() else { return Ok(()) };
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
            name if self.program.interface.variables.contains_key(&pointer.object()) => {
                format!("scalar {} of {name}", pointer.offset())
            }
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
        let message = format!(
            "the divergence analysis calls {} uniform, but it is {} here and {} in {}",
            self.printer().value(value),
            self.describe(value, lane),
            self.describe(value, first),
            self.invocation(first),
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
        // Which bytes a widened access means is not known here.
        let flags = self.module.inst(self.program.insts[self.current.step as usize]).access();
        if flags.is_some_and(|flags| flags.contains(spv2ir_ir::Access::WIDENED)) {
            return Ok(());
        }
        let home = self.memory.home_of(range.start);
        self.check_race_at(range, home, lane, access, |machine| machine.describe_pointer(pointer))
    }

    /// A helper's reads are left out, as nothing that it computes is stored.
    pub(super) fn check_race_at(
        &mut self,
        range: Range<usize>,
        home: Home,
        lane: usize,
        access: Access,
        place: impl FnOnce(&Self) -> String,
    ) -> Result {
        let is_shared = home != Home::Invocation && self.graphics.helpers >> lane & 1 == 0;
        let Some(races) = self.races.as_mut().filter(|_| is_shared) else { return Ok(()) };
        let invocation = self.current.first + lane;
        let Some(earlier) = races.record(range, home, invocation, self.current.step, access)?
        else {
            return Ok(());
        };
        let (program, other) = match self.graphics.history.get(earlier.workgroup as usize) {
            Some((program, names)) => (*program, names[usize::from(earlier.invocation)]),
            None => {
                let workgroup = self.workgroup_id(earlier.workgroup.into());
                let id = self.global_id_in(workgroup, earlier.invocation.into());
                (self.program, Invocation::Global(id))
            }
        };
        let message = format!(
            "data race at {}: this {} is not ordered with the {} by {other} in {}",
            place(self),
            access.name(),
            earlier.access.name(),
            site(
                program.module,
                &Printer::new(program.module),
                program.insts[earlier.step as usize]
            ),
        );
        Err(Error::new(ErrorKind::Race, message))
    }
}
