//! Writes a module as SPIR-V for Vulkan or OpenGL. `docs/spirv.md` says what the output keeps.
//!
//! One `Writer` walks the module and fills the sections of the binary. Types and constants are
//! declared on first use, and each use records what it needs, so the capabilities, the extensions
//! and the version are settled last.

mod alu;
mod coherence;
mod constants;
mod decorations;
mod entry_points;
mod flow;
mod functions;
mod group;
mod header;
mod instructions;
mod matrix;
mod memory;
mod narrow;
mod needs;
mod open_constants;
mod per_element;
mod pointers;
mod raw_chains;
mod ray;
mod references;
mod refusals;
mod section;
mod stage;
mod texture;
mod types;
mod values;
mod variables;

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::{HashMap, HashSet};
use spirv::{AddressingModel, Capability, Op as Spv};
use spv2ir_ir::{
    Function, MemoryModel, Module, Name, SourceFile, Space, Stage, Type, Variable, Version,
};

use functions::Body;
use needs::Needs;
use references::References;
use section::{Section, string};
use types::Declarations;
use values::Values;

/// Why a module cannot be written as SPIR-V.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// It is an OpenCL module.
    #[error("OpenCL kernels cannot be written as SPIR-V")]
    Kernel,
    /// It holds something, named here, that a shader has no way to say.
    #[error("{0} cannot be written as SPIR-V for a shader")]
    Unsupported(String),
    /// It cannot be written in the version that was asked for.
    #[error("{what} needs SPIR-V {needed}, and cannot be written as {asked}")]
    #[non_exhaustive]
    Version {
        /// What stands in the way.
        what: String,
        /// The first version that has it.
        needed: Version,
        /// The version that was asked for.
        asked: Version,
    },
    /// It needs the capability, extension or version that is named here, and its input lacked that.
    /// [`Options::add_features`] allows it.
    #[error("the output would need {0}, which the input did not declare")]
    Undeclared(String),
    /// There is no such version, as far as this release knows.
    #[error("SPIR-V {0} cannot be written: the versions are 1.0 to 1.6")]
    UnknownVersion(Version),
    /// The output would pass the limit that is named here.
    #[error("the output would pass SPIR-V's limit on {0}")]
    Limit(&'static str),
    /// The output would pass the module's memory limit.
    #[error(transparent)]
    Memory(#[from] spv2ir_ir::MemoryLimitError),
    /// The ops that shaders lack could not be expanded.
    #[error(transparent)]
    Expansion(#[from] spv2ir_passes::Error),
}

/// What [`emit_with`] does differently from [`emit`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    version: Option<Version>,
    add_features: bool,
}

impl Options {
    /// Writes this version of SPIR-V, or fails with [`Error::Version`].
    pub fn version(self, version: Version) -> Self {
        Self { version: Some(version), ..self }
    }

    /// Whether to declare the capabilities, extensions and version that the code needs beyond the
    /// input's. By default, no: it fails with [`Error::Undeclared`].
    pub fn add_features(self, add_features: bool) -> Self {
        Self { add_features, ..self }
    }
}

/// The words of a SPIR-V module that means what `module` means. It keeps to the module's
/// [`Features`](spv2ir_ir::Features), and without them it has the lowest version that serves.
///
/// # Panics
/// May panic when `module` does not pass the verifier.
///
/// # Examples
/// ```
/// # use spv2ir_backends as backends;
/// let module = r#"
///     entry compute "main" @main workgroup_size=64x1x1
///     fn @main() { return }"#
/// .parse()?;
/// let words = backends::spirv::emit(&module)?;
/// assert_eq!(words[0], 0x0723_0203);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn emit(module: &Module) -> Result<Vec<u32>, Error> {
    emit_with(module, &Options::default())
}

/// As [`emit`], with options.
///
/// ```
/// # use spv2ir_backends::spirv;
/// # use spv2ir_ir::Version;
/// let module = "entry compute \"main\" @main workgroup_size=1x1x1\nfn @main() { }".parse()?;
/// let words = spirv::emit_with(&module, &spirv::Options::default().version(Version::new(1, 5)))?;
/// assert_eq!(words[1], 0x0001_0500);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn emit_with(module: &Module, options: &Options) -> Result<Vec<u32>, Error> {
    let has_kernel = module.entry_points.iter().any(|entry| entry.stage == Stage::Kernel);
    if has_kernel || module.environment().is_kernel() {
        return Err(Error::Kernel);
    }
    let mut module = alu::with_shader_ops(module)?;
    per_element::rebuild(&mut module)?;
    let mut writer = Writer::new(&module, Needs::new(&module, options)?);
    writer.spec_constants();
    writer.variables();
    writer.functions();
    writer.qualify_untraced();
    writer.need_barriers();
    let starts = writer.execution_modes();
    writer.finish(&starts)
}

type Id = u32;

/// The largest id bound that every consumer must accept.
const MAX_BOUND: Id = 0x3f_ffff;

/// The sections that follow the entry points, in their order in the binary.
#[derive(Default)]
struct Sections {
    modes: Section,
    strings: Section,
    names: Section,
    decorations: Section,
    globals: Section,
    functions: Section,
}

impl Sections {
    fn in_order(&self) -> [&Section; 6] {
        let Self { modes, strings, names, decorations, globals, functions } = self;
        [modes, strings, names, decorations, globals, functions]
    }

    fn len(&self) -> usize {
        self.in_order().into_iter().map(Section::len).sum()
    }
}

struct Writer<'m> {
    module: &'m Module,
    bound: Id,
    out: Sections,
    needs: Needs,
    declarations: Declarations,
    open: open_constants::OpenConstants,
    values: Values,
    body: Body,
    function_ids: HashMap<Function, Id>,
    /// The module variables that each function names.
    uses: HashMap<Function, Vec<Variable>>,
    imports: Vec<(&'static str, Id)>,
    files: HashMap<SourceFile, Id>,
    /// The names that some value has been given.
    value_names: HashSet<Name>,
    decorated: HashSet<(Id, spirv::Decoration)>,
    /// The space of each variable, pointer parameter and buffer from a heap.
    memory_objects: BTreeMap<Id, Space>,
    /// Those of them that hold samplers or sampled images, which nothing writes.
    sampled_objects: HashSet<Id>,
    /// The qualifiers of accesses whose declaration is unknown.
    untraced: BTreeSet<(Space, spirv::Decoration)>,
    /// The logical spaces in which memory is reinterpreted, so that pointers travel untyped.
    untyped_spaces: HashSet<Space>,
    /// Workgroup variables are blocks with explicit layouts.
    workgroup_blocks: bool,
    /// The structs that are decorated `BufferBlock`, if storage memory is written in that older way.
    buffer_blocks: Option<HashSet<Type>>,
    references: References,
    /// Every pointer to storage memory points into the same buffer.
    has_one_buffer: bool,
    /// The first refusal. Writing goes on after it, and the output is dropped.
    error: Option<Error>,
}

impl<'m> Writer<'m> {
    fn new(module: &'m Module, needs: Needs) -> Self {
        Self {
            module,
            bound: 1,
            out: Sections::default(),
            buffer_blocks: variables::buffer_blocks(module, &needs),
            references: References::of(module),
            needs,
            declarations: Declarations::default(),
            open: Default::default(),
            values: Values::default(),
            body: Body::default(),
            function_ids: HashMap::new(),
            uses: HashMap::new(),
            imports: Vec::new(),
            files: HashMap::new(),
            value_names: HashSet::new(),
            decorated: HashSet::new(),
            memory_objects: BTreeMap::new(),
            sampled_objects: HashSet::new(),
            untraced: BTreeSet::new(),
            untyped_spaces: pointers::untyped_spaces(module),
            workgroup_blocks: variables::has_workgroup_blocks(module),
            has_one_buffer: variables::has_one_buffer(module),
            error: None,
        }
    }

    fn fresh(&mut self) -> Id {
        if self.bound == MAX_BOUND {
            self.fail(Error::Limit("ids"));
            return 0;
        }
        self.bound += 1;
        self.bound - 1
    }

    fn fail(&mut self, error: Error) {
        self.error.get_or_insert(error);
    }

    /// Whether there is no use in writing more: it is refused, perhaps now for its size.
    fn has_failed(&mut self) -> bool {
        let words = self.out.len() + self.body.code.len();
        if let Err(error) = self.module.check_size(words * size_of::<u32>()) {
            self.fail(error.into());
        }
        self.error.is_some()
    }

    /// Refuses the module, and gives an id to go on with.
    fn refuse(&mut self, what: impl std::fmt::Display) -> Id {
        self.fail(Error::Unsupported(what.to_string()));
        0
    }

    /// The id of an extended instruction set.
    fn import(&mut self, name: &'static str) -> Id {
        if let Some(&(_, id)) = self.imports.iter().find(|import| import.0 == name) {
            return id;
        }
        // glslang imports some of AMD's sets without declaring their extensions.
        if name.starts_with("SPV_") && self.module.features.version.is_none() {
            self.needs.extension(name);
        }
        let id = self.fresh();
        self.imports.push((name, id));
        id
    }

    fn memory_model(&mut self) -> [u32; 2] {
        let addressing = if self.needs.has(Capability::PhysicalStorageBufferAddresses) {
            AddressingModel::PhysicalStorageBuffer64
        } else {
            AddressingModel::Logical
        };
        let model = if self.module.memory_model == MemoryModel::Vulkan {
            self.needs.capability(Capability::VulkanMemoryModel);
            spirv::MemoryModel::Vulkan
        } else {
            spirv::MemoryModel::GLSL450
        };
        [addressing as u32, model as u32]
    }

    /// `starts` holds the function of each entry point.
    fn finish(mut self, starts: &[Id]) -> Result<Vec<u32>, Error> {
        if self.module.entry_points.is_empty() {
            self.needs.capability(Capability::Linkage);
        }
        let memory_model = self.memory_model();
        if let Some(error) = self.error {
            return Err(error);
        }
        let opcodes = self.out.in_order().into_iter().flat_map(Section::opcodes);
        let declared = std::mem::take(&mut self.needs).settle(opcodes)?;

        let mut head = Section::default();
        for &capability in &declared.capabilities {
            head.push(Spv::Capability, &[capability]);
        }
        for extension in &declared.extensions {
            head.push(Spv::Extension, &string(extension));
        }
        for &(name, id) in &self.imports {
            head.push_parts(Spv::ExtInstImport, &[&[id], &string(name)]);
        }
        head.push(Spv::MemoryModel, &memory_model);
        self.entry_points(&mut head, starts, declared.version)?;

        let mut words = vec![spirv::MAGIC_NUMBER, declared.version_word(), 0, self.bound, 0];
        for section in std::iter::once(&head).chain(self.out.in_order()) {
            words.extend(section.words().ok_or(Error::Limit("the length of an instruction"))?);
        }
        Ok(words)
    }
}
