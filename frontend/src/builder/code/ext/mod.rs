//! Extended instruction sets.

mod amd;
mod debug_info;
mod glsl;
mod opencl;
mod opencl_memory;

use crate::builder::prelude::*;
use crate::builder::state::fail::named;
use crate::builder::state::ids::Set;
use crate::decode::Instruction;
use crate::grammar::sets::{self, ExtendedSet};

handlers! {
    Imports { ExtInstImport => import(), }
    Either { ExtInst | ExtInstWithForwardRefsKHR => extended(), }
}

const SETS: &[(&str, Set)] = &[
    (sets::GLSL, Set::Glsl),
    ("OpenCL.std", Set::OpenCl),
    (sets::AMD_GCN, Set::AmdGcn),
    (sets::AMD_BALLOT, Set::AmdBallot),
    (sets::AMD_VERTEX_PARAMETER, Set::AmdVertexParameter),
    ("SPV_AMD_shader_trinary_minmax", Set::AmdTrinary),
    (sets::DEBUG_PRINTF, Set::DebugPrintf),
    ("DebugInfo", Set::OlderDebugInfo),
    ("OpenCL.DebugInfo.100", Set::OlderDebugInfo),
];

/// The LLVM translator's name for OpenCL.DebugInfo.100 from before that was registered.
const LLVM_DEBUG_INFO: &[u8] = b"SPIRV.debug";

fn set_named(name: &[u8]) -> Option<Set> {
    let known = SETS.iter().find(|(known, _)| known.as_bytes() == name).map(|&(_, set)| set);
    let debug_info =
        || name.starts_with(b"NonSemantic.Shader.DebugInfo.").then_some(Set::ShaderDebugInfo);
    known
        .or_else(debug_info)
        .or_else(|| name.starts_with(b"NonSemantic.").then_some(Set::NonSemantic))
}

#[cold]
fn fail_with_instruction(set: Set, number: u32) -> crate::Error {
    let name = SETS.iter().find(|(_, known)| *known == set).map_or("", |&(name, _)| name);
    let instruction = ExtendedSet::named(name).and_then(|set| set.name(number)).map(str::to_owned);
    error!(Unsupported, "Unhandled instruction of {name}: {}", named(instruction, number))
}

impl<'w> Builder<'w> {
    fn import(&mut self, operands: &mut Operands<'w>) -> Result {
        let name = operands.string()?;
        let (set, is_non_semantic) =
            name.with_bytes(|name| (set_named(name), name.starts_with(b"NonSemantic.")));
        let set = match set {
            Some(set) => set,
            None if name.with_bytes(|name| name == LLVM_DEBUG_INFO) => {
                self.tolerate_unregistered_set(name)?;
                Set::OlderDebugInfo
            }
            None => return Err(error!(Unsupported, "Unhandled extended instruction set: {name}")),
        };
        if is_non_semantic {
            self.require_non_semantic_info(name)?;
        }
        self.define_as(Meaning::Set(set))
    }

    /// Whether an instruction is of a set that never makes code.
    pub fn is_non_semantic(&self, mut instruction: Instruction<'w>) -> bool {
        let is_extended =
            instruction.is(Spv::ExtInst) || instruction.is(Spv::ExtInstWithForwardRefsKHR);
        let [_ty, _id, set, ..] = *instruction.operands.rest() else { return false };
        is_extended
            && matches!(
                self.ids.get(set).meaning,
                Meaning::Set(Set::ShaderDebugInfo | Set::NonSemantic | Set::OlderDebugInfo)
            )
    }

    fn extended(&mut self, operands: &mut Operands<'w>) -> Result {
        let (id, number) = (operands.id()?, operands.literal()?);
        let Meaning::Set(set) = self.ids.get(id).meaning else {
            return Err(self.not_a(id, "an OpExtInstImport"));
        };
        if matches!(set, Set::ShaderDebugInfo | Set::NonSemantic) {
            self.note_non_semantic_uses(*operands);
        }
        match set {
            Set::ShaderDebugInfo => self.shader_debug_info(number, operands),
            Set::NonSemantic | Set::OlderDebugInfo => self.skip_non_semantic(operands),
            _ if self.section != Section::Functions => {
                invalid!("this set's instructions cannot stand outside a function")
            }
            Set::Glsl => self.glsl(number, operands),
            Set::OpenCl => self.opencl(number, operands),
            Set::DebugPrintf => self.debug_printf(number, operands),
            Set::AmdGcn => self.amd_gcn(number, operands),
            Set::AmdBallot => self.amd_ballot(number, operands),
            Set::AmdVertexParameter => self.amd_vertex_parameter(number, operands),
            Set::AmdTrinary => self.amd_trinary(number, operands),
        }
    }

    fn skip_non_semantic(&mut self, operands: &mut Operands<'w>) -> Result {
        operands.rest();
        self.define_as(Meaning::Nothing)
    }

    /// For an instruction that returns one ALU op of its operands, and stores another through its last.
    fn with_stored_result<const N: usize>(
        &mut self,
        operands: &mut Operands<'w>,
        returned: Op,
        stored: Op,
    ) -> Result {
        let (values, pointer) = (self.values::<N>(operands)?, self.pointer(operands.id()?)?);
        let ty = self.type_of(values[0]);
        let implied = stored.info().results[0]
            .implied(&self.module.types, ty)
            .unwrap_or(ty.with_element(Scalar::I32));
        let target = if pointer.ty.pointee.is_some() {
            pointer.value
        } else {
            self.view_as(pointer.value, implied)?
        };
        let second = self.alu(
            stored,
            &values,
            self.module.types.value_type(self.pointee(target)?).unwrap_or(implied),
        )?;
        let access = MemoryAccess { access: pointer.access, ..Default::default() };
        self.store_object(target, Repr::One(second), access)?;
        self.define_alu(returned, &values)
    }
}
