//! The outputs, and the bytes that hold them.

use std::ffi::c_char;

use spv2ir::backends::{llvm, spirv};
use spv2ir::emit::{Format, Options, emit};
use spv2ir::ir::Version;

use crate::diagnostics::report;
use crate::handles::*;
use crate::numbers::*;
use crate::objects::Object;
use crate::pointers::*;
use crate::status::*;

/// Content that C can read as words, or as a string that ends in NUL.
pub struct Bytes {
    words: Vec<u32>,
    size: usize,
}

impl Bytes {
    pub fn new<T: bytemuck::Pod>(content: &[T]) -> Self {
        let size = size_of_val(content);
        let mut words = vec![0; size / size_of::<u32>() + 1];
        bytemuck::cast_slice_mut::<u32, u8>(&mut words)[..size]
            .copy_from_slice(bytemuck::cast_slice(content));
        Self { words, size }
    }
}

/// LLVM for AMD GPUs under HSA.
pub const SPV2IR_LLVM_AMDGPU: u32 = 1;
/// LLVM for NVIDIA GPUs.
pub const SPV2IR_LLVM_NVPTX: u32 = 2;
/// LLVM for a 64-bit CPU.
pub const SPV2IR_LLVM_HOST: u32 = 3;

/// LLVM with no matrix instructions, which runs on every GPU of its target.
pub const SPV2IR_MATRIX_UNIT_NONE: u32 = 1;
/// NVIDIA's matrix instructions from Turing on.
pub const SPV2IR_MATRIX_UNIT_SM_75: u32 = 2;
/// NVIDIA's matrix instructions from Ampere on.
pub const SPV2IR_MATRIX_UNIT_SM_80: u32 = 3;
/// The matrix instructions of AMD's RDNA 3.
pub const SPV2IR_MATRIX_UNIT_GFX11: u32 = 4;

/// IR text notes each instruction's word offset in the SPIR-V.
pub const SPV2IR_EMIT_ORIGINS: u32 = 0x1;
/// SPIR-V may declare capabilities, extensions or a version that the input lacked.
pub const SPV2IR_EMIT_ADD_FEATURES: u32 = 0x2;
/// In LLVM, the launch of an OpenCL kernel can give a global offset.
pub const SPV2IR_EMIT_GLOBAL_OFFSET: u32 = 0x4;

/// The options of each format. Start it with `SPV2IR_INIT`.
#[repr(C)]
#[derive(Default)]
pub struct spv2ir_emit_options {
    struct_size: usize,
    /// Any of `SPV2IR_EMIT_*`.
    flags: u32,
    /// As in a SPIR-V header, so `0x10300` is 1.3. 0 is the input's.
    spirv_version: u32,
    /// One of `SPV2IR_LLVM_*`, which LLVM output needs.
    llvm_target: u32,
    /// The size of a subgroup in LLVM. 0 is the target's default.
    subgroup_size: u32,
    /// One of `SPV2IR_MATRIX_UNIT_*`. 0 is the LLVM target's default: `SM_80`, `GFX11` or none.
    matrix_unit: u32,
    /// It must be 0.
    reserved: u32,
}

impl spv2ir_emit_options {
    fn convert(&self) -> Result<Options> {
        let has = |flag: u32| self.flags & flag != 0;
        let known = SPV2IR_EMIT_ORIGINS | SPV2IR_EMIT_ADD_FEATURES | SPV2IR_EMIT_GLOBAL_OFFSET;
        if has(!known) || self.reserved != 0 {
            return Err(SPV2IR_ERROR_ARGUMENT);
        }
        let mut options = Options::default();
        options.print = options.print.origins(has(SPV2IR_EMIT_ORIGINS));
        let spirv = spirv::Options::default().add_features(has(SPV2IR_EMIT_ADD_FEATURES));
        options.spirv = match self.spirv_version.to_be_bytes() {
            [0, 0, 0, 0] => spirv,
            [0, major, minor, 0] => spirv.version(Version::new(major, minor)),
            _ => return Err(SPV2IR_ERROR_ARGUMENT),
        };
        let target = match self.llvm_target {
            0 => return Ok(options),
            SPV2IR_LLVM_AMDGPU => llvm::Target::Amdgpu,
            SPV2IR_LLVM_NVPTX => llvm::Target::Nvptx,
            SPV2IR_LLVM_HOST => llvm::Target::Host,
            _ => return Err(SPV2IR_ERROR_ARGUMENT),
        };
        let llvm = llvm::Options::new(target).global_offset(has(SPV2IR_EMIT_GLOBAL_OFFSET));
        let llvm = match self.matrix_unit {
            0 => llvm,
            SPV2IR_MATRIX_UNIT_NONE => llvm.matrix_unit(None),
            SPV2IR_MATRIX_UNIT_SM_75 => llvm.matrix_unit(Some(llvm::MatrixUnit::Sm75)),
            SPV2IR_MATRIX_UNIT_SM_80 => llvm.matrix_unit(Some(llvm::MatrixUnit::Sm80)),
            SPV2IR_MATRIX_UNIT_GFX11 => llvm.matrix_unit(Some(llvm::MatrixUnit::Gfx11)),
            _ => return Err(SPV2IR_ERROR_ARGUMENT),
        };
        options.llvm = Some(if self.subgroup_size == 0 {
            llvm
        } else {
            llvm.subgroup_size(self.subgroup_size)
        });
        Ok(options)
    }
}

/// Writes a module in a format. `options` may be null. SPIR-V is little-endian.
///
/// Ownership: the caller owns `*output` and `*diagnostics`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_emit(
    module: spv2ir_module,
    format: spv2ir_format,
    options: *const spv2ir_emit_options,
    output: *mut spv2ir_bytes,
    diagnostics: *mut spv2ir_diagnostics,
) -> spv2ir_status {
    unsafe {
        report(diagnostics, |notes| {
            answer(output, || {
                let format = Format::from_number(format).ok_or(SPV2IR_ERROR_ARGUMENT)?;
                let options = read_growing(options)?.convert()?;
                let bytes = module.view(|it| {
                    emit(&it.module, format, &options).map_err(|error| notes.refuse(error))
                })?;
                Ok(spv2ir_bytes::create(Bytes::new(&bytes)))
            })
        })
    }
}

/// Gives the content of an output, which is aligned for `uint32_t`. A NUL follows it, and is not
/// counted. `size` may be null.
///
/// Ownership: the output lends `*data`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_bytes_get(
    bytes: spv2ir_bytes,
    data: *mut *const c_char,
    size: *mut usize,
) -> spv2ir_status {
    let content = bytes.read(|it| Ok((it.words.as_ptr().cast(), it.size)));
    let status = unsafe { answer(data, || content.map(|it| it.0)) };
    unsafe { answer(size, || content.map(|it| if status == SPV2IR_OK { it.1 } else { 0 })) };
    status
}

/// Frees an output.
///
/// Ownership: it ends the handle, and the data that the output has lent.
#[unsafe(no_mangle)]
pub extern "C" fn spv2ir_bytes_destroy(bytes: spv2ir_bytes) -> spv2ir_status {
    bytes.destroy()
}
