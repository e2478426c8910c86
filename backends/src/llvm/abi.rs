//! How a kernel is launched. It is the same on every target.

use std::collections::BTreeMap;
use std::fmt;

use hashbrown::HashSet;
use spv2ir_ir::{BuiltIn, EntryPoint, Modes, Module, Op, Param, Space, Stage, Type, TypeKind};
use spv2ir_passes::analysis::Usage;

use super::{Options, Result, Target, unsupported};
use crate::inspect::reached;

/// What a launcher must know of an entry point.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Kernel {
    /// The entry point's name.
    pub name: String,
    /// The name of its function in the output.
    pub symbol: String,
    /// The size of a workgroup, unless the launch chooses it.
    pub workgroup_size: Option<[u32; 3]>,
    /// Its arguments, in order.
    pub arguments: Vec<Argument>,
    /// Whether its global ids start at the offset in its [`ArgumentKind::Range`], and not at zero.
    pub has_global_offset: bool,
    /// What the first entries of its descriptor table stand for.
    pub bindings: Vec<Binding>,
    /// The bytes of its workgroup variables, without what its arguments bring.
    pub shared_bytes: u32,
    /// The bytes that those variables take at the start of the launch's dynamic shared memory. It is
    /// 0 unless they are too large to be static, as over 48 KiB are on NVIDIA.
    pub dynamic_shared_bytes: u32,
    /// The bytes of one invocation's variables, before LLVM optimizes them.
    pub scratch_bytes: u32,
    /// Whether it must be launched once, before any other kernel of its module.
    pub is_initializer: bool,
    /// Whether it must be launched once, after all other kernels of its module.
    pub is_finalizer: bool,
}

/// An argument of a [`Kernel`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Argument {
    /// What it holds.
    pub kind: ArgumentKind,
    /// Its size in bytes.
    pub size: u32,
    /// Its alignment in bytes.
    pub align: u32,
}

/// What an [`Argument`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ArgumentKind {
    /// The device address of the descriptor table, whose entries are an address and a size.
    Descriptors,
    /// The push constants.
    PushConstants,
    /// The device address of a buffer.
    Address,
    /// A 32-bit byte offset into the launch's dynamic shared memory.
    SharedOffset,
    /// The bytes of a scalar, a vector or a struct.
    Value,
    /// The global offset as three 64-bit words, and the number of work dimensions as a fourth. It
    /// comes last.
    Range,
    /// The device address of an image's or a sampler's descriptor.
    Handle,
}

impl ArgumentKind {
    /// Whether it is passed as a block of bytes, and not as one word.
    pub(super) fn is_bytes(self) -> bool {
        matches!(self, Self::PushConstants | Self::Value | Self::Range)
    }
}

/// A binding that a [`Kernel`] uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Binding {
    /// The descriptor set.
    pub set: u32,
    /// The binding in the set.
    pub binding: u32,
    /// It is an array, so its entry holds the place in the table of its first element, and the
    /// number of elements.
    pub is_array: bool,
    /// It holds images or samplers, so an entry gives the address of a descriptor.
    pub has_handles: bool,
}

/// The bytes of an entry of the descriptor table.
pub(super) const DESCRIPTOR_BYTES: u32 = 16;
/// Where the number of dimensions lies in an [`ArgumentKind::Range`].
pub(super) const RANGE_DIMENSIONS: u32 = 24;
/// The alignment of the widest vector, and so of dynamic shared memory.
pub(super) const MAX_ALIGN: u32 = 128;

/// The most shared memory that PTX can declare.
const MAX_STATIC_SHARED: u32 = 48 << 10;

/// A size that offsets of 32 signed bits can cover.
pub(super) fn bounded(bytes: u64, what: &str) -> Result<u32> {
    match i32::try_from(bytes) {
        Ok(bytes) => Ok(bytes as u32),
        Err(_) => unsupported(format_args!("{what} of 2 GiB or more")),
    }
}

impl Kernel {
    /// All but the sizes of their memory, which only the prepared module tells.
    pub(super) fn of_each(module: &Module, options: &Options) -> Result<Vec<Self>> {
        let (mut symbols, prefix) = (Symbols::default(), options.target.machine().symbol_prefix());
        let kernel = |(entry, usage): (&EntryPoint, Result<Usage, _>)| {
            let usage = usage.map_err(spv2ir_passes::Error::EntryPoints)?;
            Self::of(module, entry, &usage, symbols.add(prefix, module.text(entry.name)), options)
        };
        module.entry_points.iter().zip(Usage::try_of_each(module)).map(kernel).collect()
    }

    pub(super) fn measure(&mut self, usage: &Usage, target: Target) -> Result {
        self.shared_bytes = bounded(usage.memory().shared_size(), "workgroup memory")?;
        self.scratch_bytes = bounded(usage.memory().scratch_size(), "private memory")?;
        if target == Target::Nvptx && self.shared_bytes > MAX_STATIC_SHARED {
            self.dynamic_shared_bytes = self.shared_bytes;
        }
        Ok(())
    }

    fn of(
        module: &Module,
        entry: &EntryPoint,
        usage: &Usage,
        symbol: String,
        options: &Options,
    ) -> Result<Self> {
        let variables = usage.variables().iter().map(|&(it, _)| module.variable(it));
        let mut arguments: Vec<_> = if entry.stage == Stage::Kernel {
            let params = &module.function(entry.function).params;
            params.iter().map(|param| Argument::of(module, param)).collect::<Result<_>>()?
        } else {
            let blocks = variables.clone().filter(|def| def.space() == Space::PushConstant);
            let size = blocks.filter_map(|def| Some(module.types.size(def.ty()?))).max();
            let push = size.map(|size| bounded(size.max(1), "push constants")).transpose()?;
            let push =
                push.map(|size| Argument { kind: ArgumentKind::PushConstants, size, align: 16 });
            [Argument::word(ArgumentKind::Descriptors, 8)].into_iter().chain(push).collect()
        };
        let has_global_offset = options.global_offset && module.environment().is_kernel();
        let reads_dimensions = usage.inputs_read().builtins().contains(&BuiltIn::WorkDim)
            || variables.clone().any(|def| def.qualifiers.builtin == Some(BuiltIn::WorkDim));
        if has_global_offset || reads_dimensions {
            arguments.push(Argument { kind: ArgumentKind::Range, size: 32, align: 8 });
        }
        Ok(Self {
            name: module.text(entry.name).into(),
            symbol,
            workgroup_size: entry.info.workgroup_size,
            arguments,
            has_global_offset,
            bindings: bindings(module, usage),
            shared_bytes: 0,
            dynamic_shared_bytes: 0,
            scratch_bytes: 0,
            is_initializer: entry.info.modes.contains(Modes::INITIALIZER),
            is_finalizer: entry.info.modes.contains(Modes::FINALIZER),
        })
    }
}

impl Argument {
    fn word(kind: ArgumentKind, size: u32) -> Self {
        Self { kind, size, align: size }
    }

    fn of(module: &Module, param: &Param) -> Result<Self> {
        let types = &module.types;
        let is_data = |ty: Type| ty.is_numeric() || types.is_aggregate(ty);
        let value = match types.kind(param.ty) {
            TypeKind::Pointer(Space::Global | Space::Constant | Space::Generic, _) => {
                return Ok(Self::word(ArgumentKind::Address, 8));
            }
            TypeKind::Pointer(Space::Workgroup, _) => {
                return Ok(Self::word(ArgumentKind::SharedOffset, 4));
            }
            TypeKind::Image(_) | TypeKind::SampledImage(_) | TypeKind::Sampler => {
                return Ok(Self::word(ArgumentKind::Handle, 8));
            }
            TypeKind::Pointer(Space::Function, Some(pointee)) => pointee,
            _ if is_data(param.ty) => param.ty,
            _ => {
                let ty = module.display_type(param.ty);
                return unsupported(format_args!("a kernel argument of type `{ty}`"));
            }
        };
        let size = bounded(types.size(value).max(1), "an argument")?;
        let align = types.align(value).max(param.qualifiers.align.unwrap_or(1));
        Ok(Self { kind: ArgumentKind::Value, size, align })
    }
}

fn bindings(module: &Module, usage: &Usage) -> Vec<Binding> {
    let mut found = BTreeMap::new();
    let mut note = |set, binding, is_array, has_handles| {
        let known =
            found.entry((set, binding)).or_insert(Binding { set, binding, is_array, has_handles });
        known.is_array |= is_array;
        known.has_handles |= has_handles;
    };
    for def in usage.variables().iter().map(|&(it, _)| module.variable(it)) {
        let is_bound = matches!(def.space(), Space::Uniform | Space::Storage | Space::Resource);
        let Some(binding) = def.qualifiers.binding.filter(|_| is_bound) else { continue };
        let is_array =
            def.ty().is_some_and(|it| matches!(module.types.kind(it), TypeKind::Array(_)));
        note(def.qualifiers.set.unwrap_or(0), binding, is_array, def.space() == Space::Resource);
    }
    for inst in reached(module, usage).filter(|it| it.op() == Op::Descriptor) {
        let has_handles = !module.type_of(inst.result()).points_into_buffer();
        note(inst.set().unwrap_or(0), inst.binding().unwrap_or(0), false, has_handles);
    }
    found.into_values().collect()
}

/// Gives entry points symbols that PTX and C accept, and that no library or other kernel has.
#[derive(Default)]
struct Symbols(HashSet<String>);

impl Symbols {
    fn add(&mut self, prefix: &str, name: &str) -> String {
        let is_reserved = !name.starts_with(|it: char| it.is_ascii_alphabetic())
            || matches!(name, "vprintf" | "WARP_SZ");
        let mut symbol = format!("{prefix}{}", if is_reserved { "k_" } else { "" });
        symbol.extend(name.chars().map(|it| if it.is_ascii_alphanumeric() { it } else { '_' }));
        while !self.0.insert(symbol.clone()) {
            symbol += &format!("_{}", self.0.len());
        }
        symbol
    }
}

/// Lines that say how to launch it.
impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "entry point {:?}", self.name)?;
        if let Some([x, y, z]) = self.workgroup_size {
            write!(f, ", in workgroups of {x}x{y}x{z}")?;
        }
        for (applies, order) in [(self.is_initializer, "before"), (self.is_finalizer, "after")] {
            if applies {
                write!(f, ", to launch once {order} all others")?;
            }
        }
        if let bytes @ 1.. = self.dynamic_shared_bytes {
            write!(f, "\n  its variables take the first {bytes} bytes of dynamic shared memory")?;
        }
        for (position, Argument { kind, size, .. }) in self.arguments.iter().enumerate() {
            let kind = match kind {
                ArgumentKind::Descriptors => "the descriptor table's address",
                ArgumentKind::PushConstants => "the push constants",
                ArgumentKind::Address => "a buffer's address",
                ArgumentKind::SharedOffset => "an offset into dynamic shared memory",
                ArgumentKind::Handle => "the address of an image's or a sampler's descriptor",
                ArgumentKind::Value => "a value",
                ArgumentKind::Range if self.has_global_offset => {
                    "the global offset and the number of dimensions"
                }
                ArgumentKind::Range => "three unused words and the number of dimensions",
            };
            write!(f, "\n  argument {position}: {kind}, size {size}")?;
        }
        for (position, it) in self.bindings.iter().enumerate() {
            let content = match (it.is_array, it.has_handles) {
                (false, false) => "",
                (true, false) => ", an array",
                (false, true) => ", an image or a sampler",
                (true, true) => ", an array of images or samplers",
            };
            write!(f, "\n  descriptor {position}: set {} binding {}{content}", it.set, it.binding)?;
        }
        Ok(())
    }
}
