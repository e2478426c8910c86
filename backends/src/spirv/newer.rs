//! The instructions that the `spirv` crate lacks: abort and freeze.

use spv2ir_ir::InstRef;

use super::Writer;
use super::memory::Manner;
use super::types::Form;

/// An opcode, and the capability and the extension that it needs.
struct Newer {
    opcode: u32,
    capability: u32,
    extension: &'static str,
}

const ABORT: Newer = Newer { opcode: 5121, capability: 5120, extension: "SPV_KHR_abort" };
const FREEZE: Newer = Newer { opcode: 5159, capability: 5156, extension: "SPV_KHR_poison_freeze" };

impl Writer<'_> {
    fn newer(&mut self, op: Newer, operands: &[u32]) {
        self.needs.newer_capability(op.capability);
        self.needs.extension(op.extension);
        self.body.code.push_numbered(op.opcode, &[operands]);
    }

    /// The message goes as a value, after a type that gives its layout.
    pub(super) fn abort(&mut self, inst: InstRef<'_>) {
        let place = self.accessed(inst);
        let Some(ty) = place.ty else {
            self.refuse("an `abort` whose message has no type");
            return;
        };
        self.need_arithmetic(ty);
        let (held, sent) = (self.ty(ty, self.form(place.space)), self.ty(ty, Form::LaidOut));
        let message = self.read(&place, held, Manner::of(inst));
        self.newer(ABORT, &[sent, message]);
        self.leave_block();
    }

    pub(super) fn freeze(&mut self, inst: InstRef<'_>) {
        let (value, ty) = (self.get(inst.operands()[0]), self.bare(self.result_type_of(inst)));
        let frozen = self.fresh();
        self.newer(FREEZE, &[ty, frozen, value]);
        self.define(inst.result(), frozen);
    }
}
