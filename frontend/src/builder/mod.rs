//! The walk that checks a module and translates it.
//!
//! One [`Builder`] holds what each id means, and its methods are grouped by role:
//!
//! - `state` is what the walk knows and writes. It knows no subject.
//! - `declare` and `code` have the handlers, for before the functions and for inside a block.
//!   `dispatch` joins their tables.
//! - `flow` translates functions, and turns their blocks into structured regions.
//! - `rules` has what is checked and not translated, including every rule that is tolerated.
//!
//! An error carries no place while it travels: the builder knows which instruction it was reading,
//! and adds that on the way out.

#[macro_use]
mod dispatch;

mod code;
mod declare;
mod flow;
mod rules;
mod state;

use std::cell::OnceCell;

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;
use spv2ir_ir::{Environment, Module, Origin, Region};

#[cfg(test)]
pub(crate) use self::rules::strict::is_unenforced;

use self::prelude::*;
use self::state::ids::{Entry, IdTable};
use crate::decode::{Header, Instruction, Version};
use crate::{Diagnostic, Options, Translation};

/// What every subject's file uses.
mod prelude {
    pub(super) use spirv::Op as Spv;
    pub(super) use spv2ir_grammar::pairs;
    pub(super) use spv2ir_ir::{
        Access, Attr, Flags, NewInst, Op, Scalar, Space, Type, TypeKind, Value,
    };

    pub(super) use super::rules::order::Section;
    pub(super) use super::state::accesses::MemoryAccess;
    pub(super) use super::state::derefs::Pointer;
    pub(super) use super::state::ids::Meaning;
    pub(super) use super::state::notes::{Note, NoteKind};
    pub(super) use super::state::objects::{Object, Repr};
    pub(super) use super::state::outcome::Outcome;
    pub(super) use super::state::type_info::{Kind, PointerType, TypeId, TypeList};
    pub(super) use super::{Attrs, Builder, LeafTypes, Values};
    pub(super) use crate::decode::{Id, Operands};
    pub(super) use crate::diagnostic::{Result, ensure, error, invalid};
}

type Values = SmallVec<[Value; 16]>;
type LeafTypes = SmallVec<[Type; 16]>;
type Attrs = SmallVec<[Attr; 6]>;

struct Builder<'w> {
    words: &'w [u32],
    options: &'w Options,
    version: Version,
    module: Module,
    warnings: Vec<Diagnostic>,
    /// In strict mode, the errors that translation has gone on from.
    errors: Vec<Diagnostic>,
    /// How many functions to pass over, in a walk that only looks for errors in the later ones.
    skipped_functions: usize,
    hazards: rules::hazards::Hazards,
    budget: state::budget::Budget,

    /// The instruction being read.
    origin: Origin,
    outcome: Outcome,
    /// Where its IR goes.
    region: Region,
    /// Whether it is the operation of an OpSpecConstantOp, which gives a constant and no code.
    folding: bool,

    ids: IdTable<'w>,
    notes: Vec<Note<'w>>,
    types: Vec<state::type_info::TypeInfo>,
    /// The members of structs and the parameters of function types.
    type_lists: SmallVec<[TypeId; 32]>,
    /// The leaves of split aggregates.
    leaves: SmallVec<[Value; 128]>,
    /// The constants that number a matrix's columns.
    small_ints: [Option<Value>; 4],
    /// The variable that holds each large constant.
    constant_memory: HashMap<Value, Value>,
    /// The values of the ids that are decorated NonUniform.
    non_uniform: HashSet<Value>,
    /// The pointers and images that are volatile or coherent. None until such a decoration is met.
    qualified: Option<HashMap<Value, Access>>,
    body: state::body::Body,
    open: state::open_constants::OpenConstants,
    deferred: declare::specialization::Deferred,

    // What subjects remember.
    addressing: Option<spirv::AddressingModel>,
    /// Some decoration is one that only reflection needs.
    has_annotations: bool,
    strings: Vec<declare::debug::DebugString<'w>>,
    entry_points: SmallVec<[declare::entry_points::DeclaredEntry<'w>; 1]>,
    /// The constant that is the built-in WorkgroupSize.
    workgroup_size: Option<[u32; 3]>,
    matrix_layouts: OnceCell<declare::matrix_pointers::MatrixLayouts>,
    spec_operands: OnceCell<declare::zero_sizes::SpecOperands<'w>>,
    workgroup_layout: OnceCell<code::strides::WorkgroupLayout>,
    robust_chains: HashMap<Id, code::raw_chains::RobustChain>,
    functions: SmallVec<[flow::functions::DeclaredFunction; 1]>,
    graph: flow::graph::Graph,

    // What rules remember. Only a rule's own file can look inside its type.
    section: Section,
    leading_variables: rules::order::LeadingVariables,
    declared: rules::requirements::Declared,
    running_stages: rules::stages::Stages,
    interfaces: rules::interface::Interfaces,
    unique_types: rules::types::UniqueTypes,
    negative_constants: rules::memory::NegativeConstants,
    transposed: rules::conversions::Transposed,
    forward_uses: rules::forward_uses::ForwardUses,
}

pub(crate) fn translate(words: &[u32], options: &Options) -> Result<Translation> {
    let header = Header::read(words)?;
    // Translation refuses a module that is too large for its limit, before it allocates.
    let fits = size_of_val(words) * crate::limits::MEMORY_PER_BYTE <= options.memory_limit;
    let faults = match options.strict && fits {
        true => rules::strict::find_faults(words, header, options),
        false => None,
    };
    let count = header.dense_ids(words);
    // The table of most modules fits on the stack, and a smaller one is cleared sooner.
    let (mut few, mut more, mut many);
    let ids = match count {
        ..=64 => {
            few = [Entry::BLANK; 64];
            &mut few[..count]
        }
        65..=192 => {
            more = [Entry::BLANK; 192];
            &mut more[..count]
        }
        _ => {
            many = vec![Entry::BLANK; count];
            &mut many[..]
        }
    };
    let mut builder = Builder::new(words, options, header, ids);
    let outcome = builder.run().map_err(|error| builder.locate(error));
    let outcome =
        if options.strict { builder.check_strictly(outcome, faults.as_deref()) } else { outcome };
    if options.open_spec_constants && builder.module.check_specialized().is_err() {
        return builder.finish_open(outcome);
    }
    outcome?;
    Ok(Translation { module: builder.module, warnings: builder.warnings })
}

/// A vector for about this many declarations. Allocators serve up to a kibibyte fastest, and even
/// a long module has few declarations.
fn with_room<T>(estimate: usize) -> Vec<T> {
    Vec::with_capacity(estimate.clamp(1024 / size_of::<T>(), 256))
}

impl<'w> Builder<'w> {
    fn new(words: &'w [u32], options: &'w Options, header: Header, ids: &'w mut [Entry]) -> Self {
        Self {
            words,
            options,
            version: header.version,
            module: state::budget::empty_module(
                declare::preamble::environment(words),
                words.len(),
                options,
            ),
            warnings: Vec::new(),
            errors: Vec::new(),
            skipped_functions: 0,
            hazards: Default::default(),
            budget: Default::default(),
            origin: Default::default(),
            outcome: Default::default(),
            region: Default::default(),
            folding: false,
            deferred: Default::default(),
            ids: IdTable::new(header.bound, ids),
            notes: with_room(words.len() / 32),
            types: with_room((words.len() / 24).min(96)),
            type_lists: SmallVec::new(),
            leaves: SmallVec::new(),
            small_ints: [None; 4],
            constant_memory: HashMap::new(),
            non_uniform: HashSet::new(),
            qualified: None,
            body: Default::default(),
            open: Default::default(),
            addressing: None,
            has_annotations: false,
            strings: Vec::new(),
            entry_points: SmallVec::new(),
            workgroup_size: None,
            matrix_layouts: OnceCell::new(),
            spec_operands: OnceCell::new(),
            workgroup_layout: OnceCell::new(),
            robust_chains: HashMap::new(),
            functions: SmallVec::new(),
            graph: Default::default(),
            section: Section::Capabilities,
            leading_variables: Default::default(),
            declared: Default::default(),
            running_stages: Default::default(),
            interfaces: Default::default(),
            unique_types: Default::default(),
            negative_constants: Default::default(),
            transposed: Default::default(),
            forward_uses: Default::default(),
        }
    }

    fn run(&mut self) -> Result {
        self.module.check_size(size_of_val(self.words) * crate::limits::MEMORY_PER_BYTE)?;
        let at = self.translate_globals()?;
        self.origin = Origin::default();
        ensure!(self.section >= Section::MemoryModel, "the module has no OpMemoryModel");
        self.section = Section::Functions;
        self.check_forward_pointers()?;
        self.check_unique_types(at)?;
        self.annotate()?;
        self.negative_constants.finish();
        self.skim_functions(at)?;
        self.add_entry_points()?;
        let declared = self.module.value_count();
        self.translate_functions()?;
        if self.skipped_functions > 0 {
            return Ok(());
        }
        self.complete_interfaces(declared)?;
        self.check_notes()?;
        self.check_interface_ranges()?;
        self.check_non_semantic_uses()?;
        self.check_hazards()?;
        self.flag_non_uniform();
        if let Some(qualified) = self.qualified.take() {
            self.module.spread_access(qualified);
        }
        self.origin = Origin::default();
        self.module.check_room(0)?;
        self.check_specialization_was_used()
    }

    /// Makes the instruction at this offset the one that errors point to.
    #[inline]
    fn read(&mut self, at: u32) -> Result<Instruction<'w>> {
        self.origin.word = at;
        Instruction::read(self.words, at)
    }

    fn is_kernel(&self) -> bool {
        self.module.environment() != Environment::Shader
    }
}
