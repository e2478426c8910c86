//! The walk that checks a module and translates it.
//!
//! One [`Builder`] holds what each id means. Its handlers are split by subject, and `dispatch`
//! joins their tables. An error carries no place while it travels: the builder knows which
//! instruction it was reading, and adds that on the way out.

#[macro_use]
mod dispatch;

mod code;
mod declare;
mod flow;
mod rules;
mod shortcuts;
mod state;

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;
use spv2ir_ir::{Environment, Module, Origin, Region, Value};

#[cfg(test)]
pub(crate) use self::rules::strict::is_unenforced;

use self::dispatch::{Outcome, Section};
use self::shortcuts::Shortcuts;
use self::state::ids::{Entry, IdTable};
use crate::decode::{HEADER_WORDS, Header, Instruction, Version, instructions};
use crate::diagnostic::{Result, ensure};
use crate::{Diagnostic, Options, Translation};

/// What every subject's file uses.
mod prelude {
    pub(super) use spirv::Op as Spv;
    pub(super) use spv2ir_grammar::pairs;
    pub(super) use spv2ir_ir::{
        Access, Attr, Flags, NewInst, Op, Scalar, Space, Type, TypeKind, Value,
    };

    pub(super) use super::state::ids::Meaning;
    pub(super) use super::state::objects::{Object, Repr};
    pub(super) use super::state::type_info::{Kind, TypeId};
    pub(super) use super::{Attrs, Builder, Values};
    pub(super) use crate::decode::{Id, Operands};
    pub(super) use crate::diagnostic::{Result, ensure, error, invalid};
}

type Values = SmallVec<[Value; 16]>;
type Attrs = SmallVec<[spv2ir_ir::Attr; 6]>;

struct Builder<'w> {
    words: &'w [u32],
    options: &'w Options,
    version: Version,
    module: Module,
    warnings: Vec<Diagnostic>,
    budget: state::budget::Budget,

    section: Section,
    declared: rules::requirements::Declared,
    addressing: spirv::AddressingModel,
    ids: IdTable<'w>,
    notes: Vec<declare::decorations::Note<'w>>,
    strings: Vec<declare::debug::DebugString<'w>>,
    types: Vec<state::type_info::TypeInfo>,
    /// The members of structs and the parameters of function types.
    type_lists: SmallVec<[state::type_info::TypeId; 32]>,
    entry_points: SmallVec<[declare::entry_points::DeclaredEntry<'w>; 1]>,
    /// The constant that is the built-in WorkgroupSize.
    workgroup_size: Option<[u32; 3]>,
    /// The leaves of split aggregates.
    leaves: SmallVec<[Value; 128]>,
    /// The constants that number a matrix's columns.
    small_ints: [Option<Value>; 4],
    /// The variable that holds each large constant.
    constant_memory: HashMap<Value, Value>,
    /// The storage class that a pointer really has, where its type names another.
    repaired: HashMap<u32, state::type_info::TypeId>,
    /// The values of the ids that are decorated NonUniform.
    non_uniform: HashSet<Value>,
    workgroup_layout: std::cell::OnceCell<code::strides::WorkgroupLayout>,
    matrix_layouts: std::cell::OnceCell<declare::matrix_pointers::MatrixLayouts>,
    spec_operands: std::cell::OnceCell<declare::zero_sizes::SpecOperands<'w>>,

    functions: SmallVec<[flow::functions::DeclaredFunction; 1]>,
    graph: flow::Graph,
    body: flow::functions::Body,
    rules: rules::Rules,

    /// The instruction being read.
    origin: Origin,
    outcome: Outcome,
    /// Where its IR goes.
    region: Region,
    /// Whether it is the operation of an OpSpecConstantOp, which gives a constant and no code.
    folding: bool,
    shortcuts: Shortcuts,
}

pub(crate) fn translate(words: &[u32], options: &Options) -> Result<Translation> {
    let header = Header::read(words)?;
    let count = (header.bound as usize).min(words.len());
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
    if options.strict { builder.check_strictly(outcome) } else { outcome }?;
    Ok(Translation { module: builder.module, warnings: builder.warnings })
}

/// A vector for about this many declarations. Allocators serve up to a kibibyte fastest, and even
/// a long module has few declarations.
fn with_room<T>(estimate: usize) -> Vec<T> {
    Vec::with_capacity(estimate.clamp(1024 / size_of::<T>(), 96))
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
            budget: state::budget::Budget::default(),
            section: Section::Capabilities,
            declared: rules::requirements::Declared::default(),
            addressing: spirv::AddressingModel::Logical,
            ids: IdTable::new(header.bound, ids),
            notes: with_room(words.len() / 32),
            strings: Vec::new(),
            types: with_room(words.len() / 24),
            type_lists: SmallVec::new(),
            entry_points: SmallVec::new(),
            workgroup_size: None,
            leaves: SmallVec::new(),
            small_ints: [None; 4],
            constant_memory: HashMap::new(),
            repaired: HashMap::new(),
            non_uniform: HashSet::new(),
            workgroup_layout: Default::default(),
            matrix_layouts: Default::default(),
            spec_operands: Default::default(),
            functions: SmallVec::new(),
            graph: flow::Graph::default(),
            body: flow::functions::Body::default(),
            rules: rules::Rules::default(),
            origin: Origin::default(),
            outcome: Outcome::default(),
            region: Region::default(),
            folding: false,
            shortcuts: if options.takes_shortcuts {
                Shortcuts::all()
            } else {
                Shortcuts::default()
            },
        }
    }

    fn run(&mut self) -> Result {
        self.module.check_size(size_of_val(self.words) * crate::limits::MEMORY_PER_BYTE)?;
        let at = self.translate_globals()?;
        self.origin = Origin::default();
        ensure!(self.section >= Section::MemoryModel, "the module has no OpMemoryModel");
        self.section = Section::Functions;
        self.check_forward_pointers()?;
        self.finish_declarations(at)?;
        self.skim_functions(at)?;
        self.add_entry_points()?;
        let declared = self.module.value_count();
        self.translate_functions()?;
        self.complete_interfaces(declared)?;
        self.check_notes()?;
        self.flag_non_uniform();

        self.check_non_semantic_uses()?;
        self.origin = Origin::default();
        self.module.check_room(0)?;
        self.check_specialization_was_used()
    }

    /// Translates all that comes before the first function, and returns that function's offset.
    #[inline(never)]
    fn translate_globals(&mut self) -> Result<u32> {
        let mut end = HEADER_WORDS as u32;
        for (at, instruction) in instructions(self.words, end) {
            self.origin.word = at;
            if self.take_shortcut(self.shortcuts.before_functions, instruction).is_none() {
                if instruction.is(spirv::Op::Function) {
                    return Ok(at);
                }
                self.translate_global(instruction)?;
            }
            end = instruction.next;
        }
        if (end as usize) < self.words.len() {
            self.read(end)?;
        }
        Ok(end)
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
