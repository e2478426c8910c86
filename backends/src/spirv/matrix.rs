//! Cooperative matrices.

use spirv::{Capability, Op as Spv};
use spv2ir_grammar::numbers::{capability, decoration, op};
use spv2ir_ir::{InstRef, MatrixOrder, MatrixUse, Op, Space, Type, TypeKind, Value};

use super::alu::opcode;
use super::memory::Manner;
use super::{Id, Writer};

impl Writer<'_> {
    pub(super) fn matrix(&mut self, inst: InstRef<'_>) {
        let values = inst.operands();
        match inst.op() {
            Op::CmatLoad => self.move_matrix(inst, Spv::CooperativeMatrixLoadKHR),
            Op::CmatStore => self.move_matrix(inst, Spv::CooperativeMatrixStoreKHR),
            Op::CmatMulAdd => {
                let mut operands = self.get_all(values);
                // The IR numbers these flags as SPIR-V does.
                operands.extend(inst.matrix_operands().map(|flags| flags.bits()));
                self.with_operands(inst, Spv::CooperativeMatrixMulAddKHR, &operands);
            }
            Op::CmatSplat => {
                let scalar = self.get_as(values[0], self.component_type(inst.result()));
                self.with_operands(inst, Spv::CompositeConstruct, &[scalar]);
            }
            Op::CmatLength => {
                let ty = self.bare(self.module.type_of(values[0]));
                self.with_operands(inst, Spv::CooperativeMatrixLengthKHR, &[ty]);
            }
            Op::CmatExtract => {
                let ty = self.component_type(values[0]);
                let (_, component) = self.component_in_memory(values[0], values[1]);
                let id = self.value(Spv::Load, ty, &[component]);
                self.define_as(inst.result(), id, ty);
            }
            Op::CmatInsert => {
                let scalar = self.get_as(values[1], self.component_type(values[0]));
                let (matrix, component) = self.component_in_memory(values[0], values[2]);
                self.effect(Spv::Store, &[component, scalar]);
                self.with_operands(inst, Spv::Load, &[matrix]);
            }
            Op::CmatCoordinate => self.plain_numbered(inst, op::CooperativeMatrixGetCoordinateEXT),
            Op::CmatConvert | Op::CmatTranspose => self.change_use(inst),
            Op::CmatReduce => {
                let (Some(reduction), Some(callee)) = (inst.reduction(), inst.callee()) else {
                    return;
                };
                let operands = [self.get(values[0]), reduction.code(), self.function_ids[&callee]];
                self.with_operands(inst, Spv::CooperativeMatrixReduceNV, &operands);
            }
            Op::TileMulAdd => drop(self.refuse(format_args!("`{}`", inst.op()))),
            _ => self.map_matrix(inst),
        }
    }

    /// Takes NVIDIA's extension where that is enough, as drivers have had it for longer.
    fn change_use(&mut self, inst: InstRef<'_>) {
        let result = self.module.types.kind(self.result_type_of(inst));
        let makes = |usage| matches!(result, TypeKind::CooperativeMatrix(it) if it.usage == usage);
        let (transposes, conversion) =
            (inst.op() == Op::CmatTranspose, inst.alu().and_then(opcode));
        if transposes && conversion.is_none() && makes(MatrixUse::B) {
            return self.plain(inst, Spv::CooperativeMatrixTransposeNV);
        }
        self.plain(inst, conversion.unwrap_or(Spv::CooperativeMatrixConvertNV));
        if transposes {
            let operands = [self.body.latest, decoration::CooperativeMatrixTransposeEXT];
            self.out.decorations.push(Spv::Decorate, &operands);
        }
        if transposes || makes(MatrixUse::Accumulator) {
            self.needs.numbered_capability(capability::CooperativeMatrixConversionsEXT);
        } else {
            self.needs.capability(Capability::CooperativeMatrixConversionsNV);
        }
    }

    fn component_type(&self, matrix: Value) -> Type {
        self.module.types.element(self.module.type_of(matrix)).unwrap_or(Type::F32)
    }

    /// Pointers to a copy of a matrix and to one of its components: only memory takes any index.
    fn component_in_memory(&mut self, matrix: Value, index: Value) -> (Id, Id) {
        let (variable, id) = (self.temporary(self.module.type_of(matrix)), self.get(matrix));
        self.effect(Spv::Store, &[variable, id]);
        let ty = self.pointer_type(Space::Function, Some(self.component_type(matrix)), None);
        let index = self.get_loose(index);
        (variable, self.typed(Spv::AccessChain, ty, &[variable, index]))
    }

    fn move_matrix(&mut self, inst: InstRef<'_>, op: Spv) {
        let place = self.accessed(inst);
        let mut operands = self.get_all(&inst.operands()[1..]);
        let order = self.uint(inst.order().unwrap_or(MatrixOrder::RowMajor).code());
        operands.insert(operands.len() - 1, order);
        operands.insert(0, self.address(&place));
        operands.extend(self.memory_operands(&place, Manner::of(inst)));
        self.with_operands(inst, op, &operands);
    }

    fn map_matrix(&mut self, inst: InstRef<'_>) {
        use Op::*;
        let alu = inst.alu().unwrap_or(inst.op());
        let is_arithmetic = matches!(alu, INeg | IAdd | ISub | IMul | UDiv | SDiv)
            || matches!(alu, FNeg | FAdd | FSub | FMul | FDiv);
        let converts =
            matches!(alu, UConvert | SConvert | FConvert | Bitcast | UToF | SToF | FToU | FToS);
        match opcode(alu).filter(|_| is_arithmetic || converts) {
            Some(op) => self.plain(inst, op),
            None => drop(self.refuse(format_args!("`{alu}` of a cooperative matrix"))),
        }
    }
}
