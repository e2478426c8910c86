//! SPIR-V in.

use std::borrow::Cow;
use std::ffi::{c_char, c_void};

use spv2ir::Options;

use crate::diagnostics::report;
use crate::emit::Bytes;
use crate::handles::*;
use crate::module::limit_or_default;
use crate::numbers::*;
use crate::objects::Object;
use crate::pointers::*;
use crate::status::*;

/// It has the layout of `VkSpecializationMapEntry`.
#[repr(C)]
pub struct spv2ir_specialization_entry {
    constant_id: u32,
    offset: u32,
    size: usize,
}

/// It has the layout of `VkSpecializationInfo`. An id that the module lacks is ignored.
#[repr(C)]
pub struct spv2ir_specialization {
    entry_count: u32,
    entries: *const spv2ir_specialization_entry,
    data_size: usize,
    data: *const c_void,
}

/// The id and the bytes of each constant in a `spv2ir_specialization`, which may be null.
pub unsafe fn constants<'a>(specialization: *const c_void) -> Result<Vec<(u32, &'a [u8])>> {
    if specialization.is_null() {
        return Ok(Vec::new());
    }
    let info = unsafe { specialization.cast::<spv2ir_specialization>().read_unaligned() };
    let entries = unsafe { slice(info.entries, info.entry_count as usize) }?;
    let data = unsafe { slice(info.data.cast::<u8>(), info.data_size) }?;
    let constant = |entry: &spv2ir_specialization_entry| {
        Some((entry.constant_id, data.get(entry.offset as usize..)?.get(..entry.size)?))
    };
    entries.iter().map(constant).collect::<Option<_>>().ok_or(SPV2IR_ERROR_ARGUMENT)
}

/// Checks all of SPIR-V's rules, and looks for more than one error.
pub const SPV2IR_SHADER_STRICT: u32 = 0x1;
/// Leaves the constants that are not set open, for `spv2ir_specialize` or for SPIR-V output.
pub const SPV2IR_SHADER_OPEN_SPEC_CONSTANTS: u32 = 0x2;
/// The same, and refuses the shader if one of them cannot stay open.
pub const SPV2IR_SHADER_REQUIRE_OPEN_SPEC_CONSTANTS: u32 = 0x4;
/// Gives each pointer the storage class of its variable, whatever its type says.
pub const SPV2IR_SHADER_FIX_STORAGE_CLASS: u32 = 0x8;
/// This and the flags below loosen the rules of `target_env`, as spirv-val's flags of these names do.
pub const SPV2IR_SHADER_RELAX_BLOCK_LAYOUT: u32 = 0x10;
pub const SPV2IR_SHADER_UNIFORM_BUFFER_STANDARD_LAYOUT: u32 = 0x20;
pub const SPV2IR_SHADER_SCALAR_BLOCK_LAYOUT: u32 = 0x40;
pub const SPV2IR_SHADER_WORKGROUP_SCALAR_BLOCK_LAYOUT: u32 = 0x80;
pub const SPV2IR_SHADER_SKIP_BLOCK_LAYOUT: u32 = 0x100;
pub const SPV2IR_SHADER_ALLOW_LOCALSIZEID: u32 = 0x200;
pub const SPV2IR_SHADER_ALLOW_OFFSET_TEXTURE_OPERAND: u32 = 0x400;
pub const SPV2IR_SHADER_ALLOW_VULKAN_32_BIT_BITWISE: u32 = 0x800;

fn with_flags(mut options: Options, mut flags: u32) -> Result<Options> {
    while flags != 0 {
        let flag = 1 << flags.trailing_zeros();
        let set: fn(Options, bool) -> Options = match flag {
            SPV2IR_SHADER_STRICT => Options::strict,
            SPV2IR_SHADER_OPEN_SPEC_CONSTANTS => Options::open_spec_constants,
            SPV2IR_SHADER_REQUIRE_OPEN_SPEC_CONSTANTS => |it, _| it.require_open_spec_constants(),
            SPV2IR_SHADER_FIX_STORAGE_CLASS => Options::fix_storage_class,
            SPV2IR_SHADER_RELAX_BLOCK_LAYOUT => Options::relax_block_layout,
            SPV2IR_SHADER_UNIFORM_BUFFER_STANDARD_LAYOUT => Options::uniform_buffer_standard_layout,
            SPV2IR_SHADER_SCALAR_BLOCK_LAYOUT => Options::scalar_block_layout,
            SPV2IR_SHADER_WORKGROUP_SCALAR_BLOCK_LAYOUT => Options::workgroup_scalar_block_layout,
            SPV2IR_SHADER_SKIP_BLOCK_LAYOUT => Options::skip_block_layout,
            SPV2IR_SHADER_ALLOW_LOCALSIZEID => Options::allow_localsizeid,
            SPV2IR_SHADER_ALLOW_OFFSET_TEXTURE_OPERAND => Options::allow_offset_texture_operand,
            SPV2IR_SHADER_ALLOW_VULKAN_32_BIT_BITWISE => Options::allow_vulkan_32_bit_bitwise,
            _ => return Err(SPV2IR_ERROR_ARGUMENT),
        };
        (options, flags) = (set(options, true), flags ^ flag);
    }
    Ok(options)
}

/// A SPIR-V module, and how to translate it. Start it with `SPV2IR_INIT`; only the code is needed.
#[repr(C)]
#[derive(Default)]
pub struct spv2ir_shader {
    struct_size: usize,
    /// The words, in either byte order and with any alignment.
    code: *const c_void,
    /// In bytes, as in `VkShaderModuleCreateInfo`.
    code_size: usize,
    /// Takes only the entry points of this name. Null takes any.
    entry_point: *const c_char,
    /// A `VkSpecializationInfo`, a `spv2ir_specialization`, or null.
    specialization: *const c_void,
    /// The numbers of the SPIR-V capabilities that the device has. Any other gets a warning. Null
    /// allows all.
    capabilities: *const u32,
    capability_count: usize,
    /// The most bytes that the IR may take, now and in later passes. 0 is 256 MiB.
    memory_limit: usize,
    /// Takes only the entry points of this stage. `SPV2IR_STAGE_NONE` takes any.
    stage: spv2ir_stage,
    /// Adds the rules of this version of Vulkan to those of `SPV2IR_SHADER_STRICT`.
    target_env: spv2ir_target_env,
    /// Any of `SPV2IR_SHADER_*`.
    flags: u32,
    /// The bytes of an image, a sampler and a buffer in a descriptor heap. Three zeros are 64, 32 and 64.
    descriptor_sizes: [u32; 3],
}

/// A `spv2ir_shader` as Rust takes it.
pub struct Shader<'a> {
    code: &'a [u8],
    pub options: Options,
}

impl<'a> Shader<'a> {
    pub unsafe fn read(shader: *const spv2ir_shader) -> Result<Self> {
        let shader = unsafe { read_required(shader) }?;
        let mut options = with_flags(Options::default(), shader.flags)?
            .memory_limit(limit_or_default(shader.memory_limit));
        if !shader.entry_point.is_null() {
            options = options.entry_point(unsafe { string(shader.entry_point) }?);
        }
        if let Some(stage) = listed_or_none(shader.stage).ok_or(SPV2IR_ERROR_ARGUMENT)? {
            options = options.stage(stage);
        }
        if let Some(env) = listed_or_none(shader.target_env).ok_or(SPV2IR_ERROR_ARGUMENT)? {
            options = options.target_env(env);
        }
        let capabilities = unsafe { slice(shader.capabilities, shader.capability_count) }?;
        if !shader.capabilities.is_null() {
            options = options.capabilities(capabilities.iter().copied());
        }
        if shader.descriptor_sizes != [0; 3] {
            let [image, sampler, buffer] = shader.descriptor_sizes;
            options = options.descriptor_sizes(image, sampler, buffer);
        }
        for (id, bytes) in unsafe { constants(shader.specialization) }? {
            options = options.specialize_bytes(id, bytes);
        }
        Ok(Self { code: unsafe { slice(shader.code.cast(), shader.code_size) }?, options })
    }

    pub fn words(&self) -> std::result::Result<Cow<'a, [u32]>, spv2ir::Error> {
        words(self.code)
    }
}

/// It copies the code only if that is misaligned.
fn words(code: &[u8]) -> std::result::Result<Cow<'_, [u32]>, spv2ir::Error> {
    // Any four bytes are a word.
    match unsafe { code.align_to() } {
        ([], words, []) => Ok(words.into()),
        _ => spv2ir::words_from_bytes(code).map(Cow::Owned),
    }
}

/// Checks a SPIR-V module, which may be any bytes, and translates it. On success the diagnostics are
/// its warnings.
///
/// Ownership: the caller owns `*module` and `*diagnostics`. Nothing in `*shader` is kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_translate(
    shader: *const spv2ir_shader,
    module: *mut spv2ir_module,
    diagnostics: *mut spv2ir_diagnostics,
) -> spv2ir_status {
    unsafe {
        report(diagnostics, |notes| {
            answer(module, || {
                let shader = Shader::read(shader)?;
                let translation = (shader.words())
                    .and_then(|words| spv2ir::translate(&words, &shader.options))
                    .map_err(|error| notes.refuse(error))?;
                translation.warnings.into_iter().for_each(|it| notes.add(it));
                Ok(spv2ir_module::new(translation.module))
            })
        })
    }
}

/// Assembles SPIR-V text into words in the host's order.
///
/// Ownership: the caller owns `*code` and `*diagnostics`. The text is not kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_assemble(
    text: *const c_char,
    size: usize,
    code: *mut spv2ir_bytes,
    diagnostics: *mut spv2ir_diagnostics,
) -> spv2ir_status {
    unsafe {
        report(diagnostics, |notes| {
            answer(code, || {
                let assembly =
                    spv2ir::assemble(crate::pointers::text(text, size)?).map_err(|error| {
                        let at = error.position();
                        notes.refuse_at("malformed", error.message(), at.line(), at.column())
                    })?;
                Ok(spv2ir_bytes::create(Bytes::new(assembly.words())))
            })
        })
    }
}

/// Writes SPIR-V as text. `code_size` is in bytes.
///
/// Ownership: the caller owns `*text` and `*diagnostics`. The code is not kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_disassemble(
    code: *const c_void,
    code_size: usize,
    text: *mut spv2ir_bytes,
    diagnostics: *mut spv2ir_diagnostics,
) -> spv2ir_status {
    unsafe {
        report(diagnostics, |notes| {
            answer(text, || {
                let words = spv2ir::words_from_bytes(slice(code.cast(), code_size)?);
                let words = words.map_err(|error| notes.refuse(error))?;
                Ok(spv2ir_bytes::create(Bytes::new(spv2ir::disassemble(&words).as_bytes())))
            })
        })
    }
}
