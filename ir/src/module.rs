//! The [`Module`], and the pools that hold everything in it.

use std::collections::BTreeMap;

use hashbrown::DefaultHashBuilder;
use slotmap::SlotMap;

use crate::arena::Arena;
use crate::brand::Brand;
use crate::inst::InstData;
use crate::interner::Interner;
use crate::list::Pool;
use crate::op_index::OpIndex;
use crate::region::RegionData;
use crate::value::ValueTable;
use crate::{
    Annotated, Annotation, Attr, EntryPoint, Features, Function, FunctionDef, Inst, IntrinsicDef,
    Name, Region, SourceLine, SpecConstant, Type, Types, Value, Variable, VariableDef,
};

named_enum! {
    /// The rules by which invocations see each other's writes.
    MemoryModel {
        Glsl => "glsl",
        Vulkan => "vulkan",
        OpenCl => "opencl",
    }
}

named_enum! {
    /// The family of APIs that a module is for. It sets the precision that math needs.
    Environment {
        /// Vulkan or OpenGL. A device address has 64 bits.
        Shader => "shader",
        /// OpenCL with 32-bit pointers.
        Kernel32 => "kernel32",
        /// OpenCL with 64-bit pointers.
        Kernel64 => "kernel64",
    }
}

impl Environment {
    /// Whether it is OpenCL.
    pub const fn is_kernel(self) -> bool {
        !matches!(self, Self::Shader)
    }

    /// The integer type that holds an address.
    pub const fn address_type(self) -> Type {
        if matches!(self, Self::Kernel32) { Type::I32 } else { Type::I64 }
    }
}

record! {
    /// The sizes in bytes of the descriptors in a heap, for those that a module depends on.
    DescriptorSizes {
        /// An image's.
        image: Option<u32>,
        /// A sampler's.
        sampler: Option<u32>,
        /// A buffer's or an acceleration structure's.
        buffer: Option<u32>,
    }
}

/// A whole program: entry points, variables and functions. It displays as IR text.
///
/// # Handles
///
/// A handle means something only in its own module, and in clones that were made after it.
/// Scalar and vector types, pointers to them, untyped pointers and the empty name suit any module.
///
/// | a method that looks up | does this |
/// |---|---|
/// | an instruction, region, function or variable that has been removed | It panics. `contains_inst` and `contains_region` tell beforehand. |
/// | a value whose definition has been removed | It gives what the value had, or panics if it needs the definition. [`Self::verify`] reports each use. |
/// | a handle of another module, with debug assertions | It panics, unless the two modules have the same brand. New modules take 32 brands in turn, and a clone keeps its original's. |
/// | a handle of another module, without them | It panics if the module has nothing with that index, and otherwise takes what has it. |
///
/// Source files and lines have no brand. A function's or a variable's shifts when it takes the slot
/// of a removed one, so it may match another module's by chance. [`Self::compact`] makes a new
/// module. To leave room for the brand, a build with debug assertions holds at most 2²² types and
/// 2²⁶ of anything else.
///
/// Methods that only store a handle, as [`Self::insert`] does an operand, do not look it up. The
/// verifier does: it returns an error for a foreign value, callee or intrinsic that it can tell,
/// and may panic on other foreign handles.
#[derive(Clone, Debug)]
pub struct Module {
    /// The memory model.
    pub memory_model: MemoryModel,
    /// The entry points.
    pub entry_points: Vec<EntryPoint>,
    /// The specialization constants, each open or with the value that was chosen.
    pub spec_constants: Vec<SpecConstant>,
    /// The descriptor sizes that were chosen.
    pub descriptor_sizes: DescriptorSizes,
    /// What its SPIR-V asked of a device.
    pub features: Features,
    /// The types.
    pub types: Types,
    pub(crate) environment: Environment,
    pub(crate) brand: Brand,
    pub(crate) memory_limit: usize,
    pub(crate) variables: SlotMap<Variable, VariableDef>,
    pub(crate) functions: SlotMap<Function, FunctionDef>,
    pub(crate) intrinsics: Vec<IntrinsicDef>,
    pub(crate) regions: Arena<Region, RegionData>,
    pub(crate) insts: Arena<Inst, InstData>,
    pub(crate) op_index: OpIndex,
    pub(crate) values: ValueTable,
    pub(crate) value_lists: Pool<Value>,
    pub(crate) region_lists: Pool<Region>,
    pub(crate) attrs: Pool<Attr>,
    pub(crate) bits: Pool<u64>,
    pub(crate) constants: Interner,
    pub(crate) hasher: DefaultHashBuilder,
    pub(crate) names: Vec<[u8; 4]>,
    pub(crate) annotations: BTreeMap<Annotated, Annotation>,
    pub(crate) source_files: Vec<Name>,
    pub(crate) source_lines: Vec<SourceLine>,
}

/// The most room for instructions beyond an estimate. Passes and split aggregates use it without a
/// move. It also keeps this block above half of all that a translation frees, below which glibc gives
/// the pages back, for the next translation to fault in again.
const SPARE_INSTS: usize = 1 << 14;

impl Module {
    /// An empty module.
    pub fn new(environment: Environment) -> Self {
        Self::with_capacity(environment, 0)
    }

    /// An empty module with room for about this many instructions.
    pub fn with_capacity(environment: Environment, insts: usize) -> Self {
        // Declarations are few even in a long module.
        let declarations = (insts / 6).min(56);
        let (roomy, brand) = (insts + insts.min(SPARE_INSTS), Brand::next());
        Self {
            memory_model: if environment.is_kernel() {
                MemoryModel::OpenCl
            } else {
                MemoryModel::Glsl
            },
            entry_points: Vec::new(),
            spec_constants: Vec::new(),
            descriptor_sizes: DescriptorSizes::default(),
            features: Features::default(),
            types: Types::new(if environment.address_type() == Type::I32 { 4 } else { 8 }, brand),
            environment,
            brand,
            memory_limit: Self::DEFAULT_MEMORY_LIMIT,
            variables: SlotMap::with_capacity_and_key((declarations / 2).min(24)),
            functions: SlotMap::with_capacity_and_key(1),
            intrinsics: Vec::new(),
            regions: Arena::with_capacity((roomy / 16).max(24.min(insts)), brand),
            insts: Arena::with_capacity(roomy, brand),
            op_index: OpIndex::with_capacity(roomy),
            values: ValueTable::with_capacity(insts + declarations, brand),
            value_lists: Pool::with_capacity(insts / 2),
            region_lists: Pool::with_capacity(0),
            attrs: Pool::with_capacity((roomy / 4).max(80.min(insts))),
            bits: Pool::with_capacity(128.min(insts)),
            constants: Interner::new(),
            annotations: BTreeMap::new(),
            hasher: DefaultHashBuilder::default(),
            names: Vec::with_capacity(insts.min(1 << 10)),
            source_files: Vec::new(),
            source_lines: Vec::new(),
        }
    }

    /// Makes room for about this many more instructions, within the memory limit.
    pub fn reserve(&mut self, insts: usize) {
        let insts = insts.min(self.memory_left() / Self::BYTES_PER_INST);
        self.insts.reserve(insts);
        self.op_index.reserve(insts);
        self.values.reserve(insts);
    }

    /// The family of APIs that it is for.
    pub fn environment(&self) -> Environment {
        self.environment
    }
}
