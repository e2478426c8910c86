//! Capabilities, extensions and the memory model.

use rspirv::grammar::OperandKind;
use spirv::{AddressingModel, Capability};
use spv2ir_ir::{Environment, Version};

use crate::builder::prelude::*;
use crate::decode::{HEADER_WORDS, instructions};
use crate::grammar;

handlers! {
    Capabilities { Capability => capability(), }
    Extensions { Extension => extension(), }
    MemoryModel { MemoryModel => memory_model(), }
}

/// Looks ahead to the memory model and the first entry point, as the size of a pointer is fixed
/// when the module is made.
pub fn environment(words: &[u32]) -> Environment {
    let mut rest = instructions(words, HEADER_WORDS as u32).map(|(_, instruction)| instruction);
    let model = rest.find(|instruction| instruction.is(Spv::MemoryModel));
    let Some(&[addressing, memory]) = model.map(|mut instruction| instruction.operands.rest())
    else {
        return Environment::Shader;
    };
    let starts_kernel = rest.next().is_some_and(|mut next| {
        next.is(Spv::EntryPoint)
            && next.operands.rest().first() == Some(&(spirv::ExecutionModel::Kernel as u32))
    });
    match AddressingModel::from_u32(addressing) {
        Some(AddressingModel::Physical32) => Environment::Kernel32,
        _ if starts_kernel || memory == spirv::MemoryModel::OpenCL as u32 => Environment::Kernel64,
        _ => Environment::Shader,
    }
}

/// What a capability brings is refused where it is used. Of those that the `spirv` crate lacks,
/// only these are sure to bring nothing that a handler would pass over.
fn may_be_declared(capability: u32) -> bool {
    use grammar::numbers::capability::*;
    const OTHERS: &[u32] = &[
        AbortKHR,
        BitcastExtractEXT,
        ConstantDataKHR,
        CooperativeMatrixConversionsEXT,
        CooperativeMatrixGetCoordinateEXT,
        DotProductBFloat16AccVALVE,
        DotProductFloat8AccFloat32VALVE,
        DotProductFloat16AccFloat16VALVE,
        DotProductFloat16AccFloat32VALVE,
        Float4EXT,
        Float6EXT,
        Float8UnsignedE8M0EXT,
        MXInt8EXT,
        PoisonFreezeKHR,
    ];
    Capability::from_u32(capability).is_some() || OTHERS.contains(&capability)
}

impl<'w> Builder<'w> {
    fn capability(&mut self, operands: &mut Operands<'w>) -> Result {
        let number = operands.literal()?;
        if !may_be_declared(number) {
            return Err(self.fail_with_enum(OperandKind::Capability, number));
        }
        self.check_driver_has(&[number]);
        self.declared.add(number);
        self.remember(grammar::capability_name(number));
        Ok(())
    }

    /// Only shaders are written back as SPIR-V.
    #[inline]
    pub fn remember(&mut self, feature: &'static str) {
        if !self.is_kernel() && !feature.is_empty() {
            self.module.features.add(feature);
        }
    }

    /// An unknown extension is harmless by itself: what it adds is refused where it is used.
    fn extension(&mut self, operands: &mut Operands<'w>) -> Result {
        let Some(extension) = operands.string()?.read(grammar::extension) else {
            return Ok(());
        };
        self.declared.add_extension(extension.name);
        self.remember(extension.name);
        self.check_extension_version(extension)
    }

    fn memory_model(&mut self, operands: &mut Operands<'w>) -> Result {
        ensure!(self.addressing.is_none(), "a module has only one");
        self.check_capability_versions()?;
        let [_, major, minor, _] = self.version.0.to_be_bytes();
        self.module.features.version = (!self.is_kernel()).then_some(Version::new(major, minor));
        let kind = OperandKind::AddressingModel;
        self.addressing =
            Some(self.enum_value(kind, operands.literal()?, AddressingModel::from_u32)?);
        self.module.memory_model =
            self.enum_value(OperandKind::MemoryModel, operands.literal()?, |number| {
                pairs::MemoryModels::to_ir(spirv::MemoryModel::from_u32(number)?)
            })?;
        self.check_memory_model()
    }
}
