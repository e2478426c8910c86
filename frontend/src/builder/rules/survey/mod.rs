//! An index of a module's words, for the rules that only strict mode checks.
//!
//! The words may be anything, so every question has an answer: a missing operand reads as 0, and an
//! id that is not defined as an OpNop without operands. Ids may form cycles, so a rule that follows
//! them without a fixed bound asks [`Survey::spend`] at each step.

mod decorations;
mod images;
mod index;
mod interfaces;
mod operands;
mod reach;
mod types;

use std::cell::{Cell, OnceCell, RefCell};
use std::fmt;

use hashbrown::HashMap;
use spirv::{Capability, Op as Spv};

pub use self::decorations::Decorated;
pub use self::images::{ImageType, TexelAccess};
use self::index::{Each, Groups, Ids, UNKNOWN};
pub use self::reach::EntryPoint;
use super::requirements::Declared;
use crate::decode::{Header, Id, Operands, Text, Version};
use crate::diagnostic::error;
use crate::grammar::{self, OpcodeInfo};
use crate::{Error, Options, Severity, TargetEnv, limits};

/// What a file of strict rules uses.
pub mod prelude {
    pub use spirv::{Capability, Decoration, ExecutionMode, Op as Spv, StorageClass};
    pub use spv2ir_ir::Stage;

    pub(crate) use super::{Decorated, EntryPoint, Inst, Survey, require};
    pub(crate) use crate::TargetEnv;
    pub(crate) use crate::decode::{Id, Version};
}

/// Reports a broken rule at an instruction unless the condition holds, and goes on. A VUID may
/// stand in brackets before the message, as [`Error::with_vuid`] takes it.
macro_rules! require {
    ($survey:expr, $inst:expr, $holds:expr, [$vuid:expr], $($message:tt)*) => {{
        let holds: bool = $holds;
        if !holds {
            $survey.report($inst.at, Some(&$vuid), format_args!($($message)*));
        }
    }};
    ($survey:expr, $inst:expr, $holds:expr, $($message:tt)*) => {{
        let holds: bool = $holds;
        if !holds {
            $survey.report($inst.at, None, format_args!($($message)*));
        }
    }};
}
pub(crate) use require;

/// No place in a list.
const NONE: u32 = u32::MAX;

/// One instruction.
#[derive(Clone, Copy)]
pub struct Inst<'w> {
    /// OpNop for an opcode that the `spirv` crate lacks.
    pub op: Spv,
    pub opcode: u16,
    /// Its word offset.
    pub at: u32,
    /// Its result type, or 0.
    pub ty: Id,
    /// Its result, or 0.
    pub id: Id,
    /// The operands that follow those.
    pub args: &'w [u32],
    is_in_function: bool,
    /// How many instructions before it have its opcode.
    rank: u32,
}

impl<'w> Inst<'w> {
    /// Stands for an id that is not defined, and as a place for the module as a whole.
    pub const NOTHING: &'static Inst<'static> = &Inst {
        op: Spv::Nop,
        opcode: 0,
        at: 0,
        ty: 0,
        id: 0,
        args: &[],
        is_in_function: false,
        rank: 0,
    };

    /// One of [`Self::args`], or 0.
    #[inline]
    pub fn arg(&self, place: usize) -> u32 {
        self.args.get(place).copied().unwrap_or(0)
    }

    /// The operands from this one on.
    #[inline]
    pub fn args_from(&self, place: usize) -> &'w [u32] {
        self.args.get(place..).unwrap_or_default()
    }

    /// The string that starts at this operand.
    pub fn text(&self, place: usize) -> Text<'w> {
        Operands::from(self.args_from(place)).string().unwrap_or_default()
    }

    pub fn is_in_function(&self) -> bool {
        self.is_in_function
    }
}

const _: () = assert!(size_of::<Inst<'_>>() <= 40);

pub struct Survey<'w> {
    pub options: &'w Options,
    pub version: Version,
    words: &'w [u32],
    pub insts: Vec<Inst<'w>>,
    pub entry_points: Vec<EntryPoint<'w>>,
    declared: Declared,
    groups: Groups,
    ids: Ids,
    decorations: Vec<Decorated<'w>>,
    /// The runs of those that have one target.
    runs: Vec<std::ops::Range<u32>>,
    functions: Vec<reach::Function>,
    uses: OnceCell<operands::Uses>,
    reach: OnceCell<reach::Reach>,
    steps_left: Cell<usize>,
    errors: RefCell<Vec<(u32, Error)>>,
}

impl<'w> Survey<'w> {
    pub fn new(words: &'w [u32], header: Header, options: &'w Options) -> Self {
        let mut survey = Self {
            options,
            version: header.version,
            words,
            insts: Vec::with_capacity(words.len() / 3),
            entry_points: Vec::new(),
            declared: Declared::default(),
            groups: Groups::new(),
            ids: Ids { dense: vec![UNKNOWN; header.dense_ids(words)], sparse: HashMap::new() },
            decorations: Vec::new(),
            runs: Vec::new(),
            functions: Vec::new(),
            uses: OnceCell::new(),
            reach: OnceCell::new(),
            steps_left: Cell::new(limits::FREE_WORK + limits::WORK_PER_WORD * words.len()),
            errors: RefCell::default(),
        };
        survey.read_instructions();
        survey.file_instructions();
        survey.read_features();
        survey.read_decorations();
        survey.read_entry_points();
        survey
    }

    fn read_features(&mut self) {
        let mut declared = Declared::default();
        let known = |inst: &&Inst<'_>| {
            grammar::enumerant(grammar::OperandKind::Capability, inst.arg(0)).is_some()
        };
        self.each(&[Spv::Capability]).filter(known).for_each(|inst| declared.add(inst.arg(0)));
        for inst in self.each(&[Spv::Extension]) {
            if let Some(extension) = inst.text(0).read(grammar::extension) {
                declared.add_extension(extension.name);
            }
        }
        self.declared = declared;
    }

    /// The instructions that have one of these opcodes, opcode by opcode. It visits no others.
    #[inline(always)]
    pub fn each(&self, ops: &[Spv]) -> impl Iterator<Item = &Inst<'w>> {
        Each::new(&self.insts, ops.iter().map(|&op| self.groups.places_of(op as u16)))
    }

    /// As [`Self::each`], for any opcode of the grammar.
    #[inline(always)]
    pub fn each_numbered(&self, opcode: u16) -> impl Iterator<Item = &Inst<'w>> {
        Each::new(&self.insts, std::iter::once(self.groups.places_of(opcode)))
    }

    /// As [`Self::each`], for the opcodes that pass a test.
    #[inline(always)]
    pub fn each_where(
        &self,
        test: impl Fn(&OpcodeInfo) -> bool,
    ) -> impl Iterator<Item = &Inst<'w>> {
        let groups = self.groups.all.iter().filter(move |it| test(it.info));
        Each::new(&self.insts, groups.map(|it| self.groups.places_in(it)))
    }

    /// Visits what [`Self::each`] gives, and each OpSpecConstantOp as the instruction that it names.
    #[inline(always)]
    pub fn for_each_operation(&self, ops: &[Spv], mut visit: impl FnMut(&Inst<'w>)) {
        self.each(ops).for_each(&mut visit);
        for inst in self.each(&[Spv::SpecConstantOp]) {
            if let Some(&op) = ops.iter().find(|&&op| op as u32 == inst.arg(0)) {
                visit(&Inst { op, opcode: op as u16, args: inst.args_from(1), ..*inst });
            }
        }
    }

    /// The instructions that follow one.
    pub fn after(&self, inst: &Inst<'w>) -> &[Inst<'w>] {
        &self.insts[self.insts.partition_point(|it| it.at <= inst.at)..]
    }

    #[inline(always)]
    fn place_of(&self, id: Id) -> u32 {
        self.ids.get(id).definition
    }

    /// The instruction that defines an id.
    #[inline(always)]
    pub fn def(&self, id: Id) -> &Inst<'w> {
        self.insts.get(self.place_of(id) as usize).unwrap_or(Inst::NOTHING)
    }

    /// Whether the module declares a capability, or one that implies it.
    #[inline]
    pub fn has(&self, capability: Capability) -> bool {
        self.declared.has(capability)
    }

    pub fn has_extension(&self, name: &str) -> bool {
        self.declared.has_extension(name)
    }

    /// Whether the target is this version of Vulkan, or a later one.
    pub fn targets(&self, oldest: TargetEnv) -> bool {
        self.options.target_env >= Some(oldest)
    }

    /// Takes steps from an allowance that is in proportion to the module's size. When it runs out
    /// the module is refused, and the rule should stop.
    pub fn spend(&self, steps: usize) -> bool {
        self.steps_left.set(self.steps_left.get().saturating_sub(steps));
        self.steps_left.get() > 0
    }

    /// What [`require`] calls.
    #[cold]
    #[inline(never)]
    pub fn report(&self, at: u32, vuid: Option<&dyn fmt::Display>, message: fmt::Arguments<'_>) {
        let mut errors = self.errors.borrow_mut();
        // A rule that has been cut short may have seen only part of what it needs.
        if errors.len() == 2 * limits::ERRORS || !self.spend(0) {
            return;
        }
        let mut error = vuid.into_iter().fold(error!(Invalid, "{message}"), Error::with_vuid);
        if error.diagnostic().vuid.as_deref().is_some_and(super::strict::is_unenforced) {
            error.0.first.severity = Severity::Warning;
        }
        // Warnings must not crowd out an error.
        let alike =
            errors.iter().filter(|it| it.1.diagnostic().severity == error.diagnostic().severity);
        if alike.count() < limits::ERRORS && !errors.iter().any(|it| it.0 == at && it.1 == error) {
            errors.push((at, error));
        }
    }

    /// Whether [`Self::take_errors`] has any.
    pub fn has_findings(&self) -> bool {
        !self.spend(0) || !self.errors.borrow().is_empty()
    }

    /// The errors and warnings, and their word offsets, in the module's order.
    pub fn take_errors(&self) -> Vec<(u32, Error)> {
        let is_cut_short = !self.spend(0);
        let mut errors = self.errors.take();
        errors.sort_by_key(|error| error.0);
        if is_cut_short {
            errors.push((0, error!(Limit, "checking the module takes too long for its size")));
        }
        errors
    }
}
