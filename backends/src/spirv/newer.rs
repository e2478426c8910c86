//! The instructions that the `spirv` crate lacks: abort, freeze, and more for cooperative matrices.

use spirv::Op as Spv;
use spv2ir_ir::InstRef;

use super::memory::Manner;
use super::types::Form;
use super::{Id, Writer};

/// An opcode, and the capability and the extension that it needs.
struct Newer {
    opcode: u32,
    capability: u32,
    extension: &'static str,
}

const ABORT: Newer = Newer { opcode: 5121, capability: 5120, extension: "SPV_KHR_abort" };
const FREEZE: Newer = Newer { opcode: 5159, capability: 5156, extension: "SPV_KHR_poison_freeze" };

const MATRIX_EXTENSION: &str = "SPV_EXT_cooperative_matrix_maintenance1";
const MATRIX_COORDINATE: Newer =
    Newer { opcode: 5363, capability: 5438, extension: MATRIX_EXTENSION };
const MATRIX_CONVERSIONS: u32 = 5429;
const MATRIX_TRANSPOSE: u32 = 5440;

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

    fn plain_newer(&mut self, inst: InstRef<'_>, op: Newer) {
        let mut operands = self.get_all(inst.operands());
        let (ty, id) = (self.bare(self.result_type_of(inst)), self.fresh());
        operands.insert_from_slice(0, &[ty, id]);
        self.newer(op, &operands);
        self.define(inst.result(), id);
    }

    pub(super) fn freeze(&mut self, inst: InstRef<'_>) {
        self.plain_newer(inst, FREEZE);
    }

    pub(super) fn matrix_coordinate(&mut self, inst: InstRef<'_>) {
        self.plain_newer(inst, MATRIX_COORDINATE);
    }

    pub(super) fn need_matrix_conversions(&mut self) {
        self.needs.newer_capability(MATRIX_CONVERSIONS);
        self.needs.extension(MATRIX_EXTENSION);
    }

    pub(super) fn transpose_conversion(&mut self, id: Id) {
        self.need_matrix_conversions();
        self.out.decorations.push(Spv::Decorate, &[id, MATRIX_TRANSPOSE]);
    }
}
