//! What every instruction goes through: its source line, its class's writer, and its qualifiers.

use spirv::{Capability, NonsemanticDebugprintfOp, Op as Spv, SpvAmdGcnShaderOp};
use spv2ir_grammar::{numbers, pairs, sets};
use spv2ir_ir::{Class, InstRef, Op, Type, Value};

use super::section::{Words, string};
use super::{Id, Writer};

impl Writer<'_> {
    /// Needs what computing with an instruction's types needs.
    fn need_types(&mut self, inst: InstRef<'_>) {
        let only_moves =
            matches!(inst.op(), Op::Load | Op::Store | Op::LoadIf | Op::StoreIf | Op::Escape);
        let converts =
            matches!(inst.op(), Op::UConvert | Op::SConvert | Op::FConvert | Op::BitsToF);
        if !only_moves && !converts && self.widening(inst).is_none() {
            for &value in inst.operands().iter().chain(inst.results()) {
                self.need_arithmetic(self.module.type_of(value));
            }
        }
    }

    pub(super) fn source_line(&mut self, inst: InstRef<'_>) {
        let line = inst.origin().line.map(|id| self.module.source_line(id));
        if std::mem::replace(&mut self.body.line, line) == line {
            return;
        }
        let Some(line) = line else { return self.effect(Spv::NoLine, &[]) };
        let file = match self.files.get(&line.file) {
            Some(&file) => file,
            None => self.string(self.module.source_path(line.file)),
        };
        self.files.insert(line.file, file);
        self.effect(Spv::Line, &[file, line.line, line.column]);
    }

    fn string(&mut self, text: &str) -> Id {
        let id = self.fresh();
        self.out.strings.push_parts(Spv::String, &[&[id], &string(text)]);
        id
    }

    /// Writes an instruction that is neither a construct nor a jump.
    pub(super) fn instruction(&mut self, inst: InstRef<'_>) {
        self.admit(inst);
        self.need_types(inst);
        let first_id = self.bound;
        match inst.info().class {
            Class::Alu => self.alu(inst),
            Class::Deref => self.deref(inst),
            Class::Memory => self.memory(inst),
            Class::Texture => self.texture(inst),
            Class::Group => self.group(inst),
            Class::Stage => self.stage(inst),
            Class::Ray => self.ray(inst),
            Class::Matrix => self.matrix(inst),
            _ => self.other(inst),
        }
        for &result in inst.results() {
            if let Some(id) = self.values.id(result).filter(|&id| id >= first_id) {
                // A module may be able to store such a value and not to compute with it, and
                // spirv-val counts a name as a use that needs more.
                let bits = self.module.type_of(result).element().map(|scalar| scalar.bits());
                let may_be_storage_only = matches!(bits, Some(8 | 16))
                    && matches!(inst.op(), Op::Load | Op::FConvert | Op::UConvert | Op::SConvert)
                    || self.is_only_stored(self.module.type_of(result));
                // `-O` names each value of a variable after it, and once is enough.
                let name = self.module.value_name(result);
                if !may_be_storage_only && self.value_names.insert(name) {
                    self.name(id, None, name);
                }
                if self.widening(inst).is_none() {
                    self.qualify_result(inst, id);
                }
            }
        }
    }

    fn other(&mut self, inst: InstRef<'_>) {
        match inst.op() {
            Op::Call if self.per_element(inst) => {}
            Op::Call => self.call(inst),
            // It is the application's part to give constants valid values.
            Op::Assume if inst.format().is_some() => {}
            Op::Escape => self.values.alias(inst.result(), inst.operands()[0]),
            Op::EmitMeshTasks => {
                let operands = self.operands(inst);
                self.end_block(Spv::EmitMeshTasksEXT, &operands);
            }
            Op::Abort => self.abort(inst),
            Op::Freeze => self.plain_numbered(inst, numbers::op::FreezeKHR),
            Op::Clock if self.has_only_amd_clock() => {
                self.plain_extended(inst, sets::AMD_GCN, SpvAmdGcnShaderOp::TimeAMD as u32);
            }
            Op::IgnoreIntersection | Op::TerminateRay if self.has_nv_rays() => {
                self.end_nv_ray(inst.op())
            }
            Op::Clock => {
                let scope = self.uint(inst.scope().map_or(0, |scope| scope.code()));
                self.with_operands(inst, Spv::ReadClockKHR, &[scope]);
            }
            Op::DebugPrintf => {
                let mut operands = self.loose(inst.operands());
                operands
                    .insert(0, self.string(self.module.text(inst.format().unwrap_or_default())));
                self.needs.extension("SPV_KHR_non_semantic_info");
                let (op, void) = (NonsemanticDebugprintfOp::DebugPrintf as u32, self.void());
                self.extended(sets::DEBUG_PRINTF, op, void, &operands);
            }
            op => match (pairs::Endings::to_spirv(op), pairs::Assumptions::to_spirv(op)) {
                (Some(ending), _) => self.end_block(ending, &[]),
                (_, Some(assumption)) => self.plain(inst, assumption),
                _ => self.unsupported(inst),
            },
        }
    }

    fn has_only_amd_clock(&self) -> bool {
        self.needs.lacks(Capability::ShaderClockKHR)
            && self.module.features.names().any(|name| name == sets::AMD_CLOCK)
    }

    pub(super) fn unsupported(&mut self, inst: InstRef<'_>) {
        match inst.intrinsic().map(|intrinsic| &self.module.intrinsic(intrinsic).name) {
            Some(name) => self.refuse(format_args!("the intrinsic {name:?}")),
            None => self.refuse(format_args!("`{}`", inst.op())),
        };
    }

    pub(super) fn result_type_of(&self, inst: InstRef<'_>) -> Type {
        self.module.type_of(inst.result())
    }

    /// The ids of an instruction's operands, among which a pointer is only accessed.
    pub(super) fn operands(&mut self, inst: InstRef<'_>) -> Words {
        let id = |&value: &Value| {
            if self.module.type_of(value).is_pointer() {
                self.address_of(value)
            } else {
                self.get(value)
            }
        };
        inst.operands().iter().map(id).collect()
    }

    /// Writes an instruction as an opcode that takes the same operands.
    pub(super) fn plain(&mut self, inst: InstRef<'_>, op: Spv) {
        let operands = self.operands(inst);
        self.with_operands(inst, op, &operands);
    }

    /// As [`Self::plain`], for an opcode that the `spirv` crate lacks, and that has a result.
    pub(super) fn plain_numbered(&mut self, inst: InstRef<'_>, opcode: u16) {
        let operands = self.get_all(inst.operands());
        let (ty, id) = (self.bare(self.result_type_of(inst)), self.fresh());
        self.body.code.push_numbered(opcode, &[&[ty, id], &operands]);
        self.define(inst.result(), id);
    }

    /// Writes an instruction as one opcode, whose result, if any, is the instruction's.
    pub(super) fn with_operands(&mut self, inst: InstRef<'_>, op: Spv, operands: &[u32]) {
        let Some(&result) = inst.results().first() else { return self.effect(op, operands) };
        let id = self.value(op, self.module.type_of(result), operands);
        self.define(result, id);
    }

    /// Writes an instruction as one of an extended set that takes the same operands.
    pub(super) fn plain_extended(&mut self, inst: InstRef<'_>, set: &'static str, op: u32) {
        let (operands, ty) = (self.operands(inst), self.bare(self.result_type_of(inst)));
        let id = self.extended(set, op, ty, &operands);
        self.define(inst.result(), id);
    }
}
