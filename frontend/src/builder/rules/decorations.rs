//! What each decoration may be put on, and the decorations that repeat or contradict one another.

use spirv::Decoration::{self, *};

use crate::builder::prelude::*;

/// A set of the kinds of thing that a decoration can be put on.
type Targets = u8;

const STRUCT: Targets = 1;
const MEMBER: Targets = 1 << 1;
const ARRAY_OR_POINTER_TYPE: Targets = 1 << 2;
const OTHER_TYPE: Targets = 1 << 3;
const CONSTANT: Targets = 1 << 4;
const MODULE_POINTER: Targets = 1 << 5;
const LOCAL_POINTER: Targets = 1 << 6;
const OTHER: Targets = 1 << 7;
const POINTER: Targets = MODULE_POINTER | LOCAL_POINTER;

/// The decorations that are translated, by what they may be put on.
#[rustfmt::skip]
const TARGETS: &[(Targets, &[Decoration])] = &[
    (STRUCT, &[Block, BufferBlock, CPacked, GLSLShared, GLSLPacked]),
    (MEMBER, &[RowMajor, ColMajor, MatrixStride, OffsetIdEXT]),
    (ARRAY_OR_POINTER_TYPE, &[ArrayStride, ArrayStrideIdEXT]),
    (CONSTANT, &[SpecId]),
    (MEMBER | MODULE_POINTER | CONSTANT, &[BuiltIn]),
    (POINTER, &[
        Binding, DescriptorSet, InputAttachmentIndex, Index, Constant, WeightTextureQCOM,
        BlockMatchTextureQCOM,
    ]),
    (MEMBER | POINTER, &[
        NoPerspective, Flat, Patch, Centroid, Sample, Invariant, Restrict, Aliased, Volatile,
        Coherent, NonWritable, NonReadable, XfbBuffer, XfbStride, Component, Stream, Location,
        RestrictPointer, AliasedPointer, PerPrimitiveEXT, PerViewNV, PerTaskNV, PerVertexKHR,
        ExplicitInterpAMD, OverrideCoverageNV, PassthroughNV, ViewportRelativeNV,
    ]),
    (MEMBER | POINTER | CONSTANT | OTHER, &[
        RelaxedPrecision, Uniform, UniformId, NonUniform, NoContraction, NoSignedWrap,
        NoUnsignedWrap, FPRoundingMode, FPFastMathMode, SaturatedConversion,
        SaturatedToLargestFloat8NormalConversionEXT, FuncParamAttr, LinkageAttributes,
    ]),
    (Targets::MAX, &[
        Offset, Alignment, AlignmentId, MaxByteOffset, MaxByteOffsetId, CounterBuffer, UserSemantic,
        UserTypeGOOGLE, HitObjectShaderRecordBufferNV, HitObjectShaderRecordBufferEXT,
    ]),
];

/// The family of the decorations that may repeat freely.
const REPEATABLE: u16 = u16::MAX;

/// The decorations that exclude one another share a number.
const fn family(decoration: Decoration) -> u16 {
    (match decoration {
        UserSemantic | FuncParamAttr => return REPEATABLE,
        BufferBlock => Block,
        ColMajor => RowMajor,
        Aliased => Restrict,
        OffsetIdEXT => Offset,
        AlignmentId => Alignment,
        other => other,
    }) as u16
}

/// The targets and the family of a decoration. One that is not translated has no targets.
#[inline(always)]
fn rule_of(decoration: Decoration) -> (Targets, u16) {
    #[cold]
    const fn find(number: u32) -> (Targets, u16) {
        let mut rows = TARGETS;
        while let &[(targets, mut decorations), ref later @ ..] = rows {
            while let &[decoration, ref rest @ ..] = decorations {
                if decoration as u32 == number {
                    return (targets, family(decoration));
                }
                decorations = rest;
            }
            rows = later;
        }
        (0, REPEATABLE)
    }
    static CORE: [(Targets, u16); 64] = {
        let (mut rules, mut number) = ([(0, 0); 64], 0);
        while number < rules.len() {
            rules[number] = find(number as u32);
            number += 1;
        }
        rules
    };
    CORE.get(decoration as usize).copied().unwrap_or_else(|| find(decoration as u32))
}

#[inline(always)]
pub fn is_translated(decoration: Decoration) -> bool {
    rule_of(decoration).0 != 0
}

#[inline(always)]
fn rule_of_note(note: &Note<'_>) -> (Targets, u16) {
    match note.kind {
        NoteKind::Decoration(decoration) => rule_of(decoration),
        // Only a closer look can tell whether it suits.
        NoteKind::Transpose => (0, REPEATABLE),
        _ => (Targets::MAX, REPEATABLE),
    }
}

impl<'w> Builder<'w> {
    /// Once every id is defined, checks that each note and each name suits the id that it is about.
    pub fn check_notes(&mut self) -> Result {
        let mut may_repeat = false;
        self.origin.line = None;
        for place in 0..self.notes.len() {
            let note = &self.notes[place];
            let (targets, family) = rule_of_note(note);
            may_repeat =
                may_repeat || family != REPEATABLE && self.may_repeat_earlier(note, family);
            if targets & self.kind_of_target(note.target, note.member) == 0 {
                self.check_unusual_note(place)?;
            }
        }
        self.check_names()?;
        if may_repeat { self.check_repeated_decorations() } else { Ok(()) }
    }

    /// What an id, or a member of it, is. The set is empty when there is no such thing.
    #[inline(always)]
    fn kind_of_target(&self, id: Id, member: Option<u32>) -> Targets {
        let (ty, is_module_level) = match (self.ids.get(id).meaning, member) {
            (Meaning::Type(ty, _), _) => {
                return match (self.kind(ty), member) {
                    (Kind::Struct(members), Some(member)) if member < members.len => MEMBER,
                    (_, Some(_)) => 0,
                    (Kind::Struct(_), None) => STRUCT,
                    (Kind::Array(_) | Kind::Pointer(_), None) => ARRAY_OR_POINTER_TYPE,
                    (_, None) => OTHER_TYPE,
                };
            }
            (Meaning::Undefined, _) | (_, Some(_)) => return 0,
            (Meaning::Parameter(ty), None) => (ty, false),
            (meaning, None) => match meaning.object() {
                Some(object) => (object.ty, object.is_module_level()),
                None if self.is_robust_chain(id) => return LOCAL_POINTER,
                None => return OTHER,
            },
        };
        match (matches!(self.kind(ty), Kind::Pointer(_)), is_module_level) {
            (true, true) => MODULE_POINTER,
            (true, false) => LOCAL_POINTER,
            (false, true) => CONSTANT,
            (false, false) => OTHER,
        }
    }

    /// For a note that does not suit its target, or that asks for a transposition.
    #[cold]
    fn check_unusual_note(&mut self, place: usize) -> Result {
        let Note { kind, member, at, target, .. } = self.notes[place];
        self.origin.word = at;
        match (self.ids.get(target).meaning, member, kind) {
            (Meaning::Undefined, ..) => {
                should!(
                    self,
                    self.options.picks_entry_points(),
                    "its target %{target} is never defined"
                )
            }
            (Meaning::DecorationGroup, ..) => Ok(()),
            (_, Some(index), _) if self.kind_of_target(target, member) != MEMBER => {
                let error = error!(Invalid, "%{target} is not a struct with a member {index}");
                if matches!(kind, NoteKind::MemberName(_)) {
                    self.tolerate(error)
                } else {
                    Err(error)
                }
            }
            (.., NoteKind::Decoration(decoration)) => {
                self.tolerate(error!(Invalid, "{decoration:?} has no meaning on %{target}"))
            }
            _ => self.check_was_transposed(target),
        }
    }

    /// While this is false for every note, none repeats, which spares the module a sort. It is true
    /// for members that are out of order, so the search can stop at the member before.
    #[inline(always)]
    fn may_repeat_earlier(&self, note: &Note<'w>, family: u16) -> bool {
        for earlier in self.notes_before(note) {
            match (rule_of_note(earlier).1, earlier.member, note.member) {
                (REPEATABLE, ..) => {}
                (_, Some(before), Some(member)) if before != member => return before > member,
                (other, before, member) if other == family && before == member => return true,
                _ => {}
            }
        }
        false
    }

    /// Needs each note's member to have been checked.
    #[cold]
    fn check_repeated_decorations(&mut self) -> Result {
        let keyed = |(place, note): (usize, &Note<'_>)| {
            let member = note.member.map_or(u16::MAX, |member| member as u16);
            let family = rule_of_note(note).1;
            (family != REPEATABLE).then_some(((note.target, member, family), place))
        };
        let mut keys: Vec<_> = self.notes.iter().enumerate().filter_map(keyed).collect();
        keys.sort_unstable();
        for pair in keys.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
            self.check_repeat(self.notes[pair[0].1], self.notes[pair[1].1])?;
        }
        Ok(())
    }

    fn check_repeat(&mut self, mut first: Note<'w>, mut second: Note<'w>) -> Result {
        let (NoteKind::Decoration(earlier), NoteKind::Decoration(later)) =
            (first.kind, second.kind)
        else {
            return Ok(());
        };
        let member = second.member.map(|member| format!("member {member} of ")).unwrap_or_default();
        let target = format!("{member}%{}", second.target);
        self.origin.word = second.at;
        self.charge(second.operands.len())?;
        ensure!(earlier == later, "{target} cannot be both {earlier:?} and {later:?}");
        let is_hint = matches!(later, UserTypeGOOGLE);
        ensure!(
            is_hint || first.operands.rest() == second.operands.rest(),
            "{target} has two different {later:?} decorations"
        );
        // A group may repeat what its target already has.
        let is_direct = |note: Note<'_>| {
            let opcode = self.words[note.at as usize] as u16;
            opcode == Spv::Decorate as u16 || opcode == Spv::MemberDecorate as u16
        };
        should!(
            self,
            !is_direct(first) || !is_direct(second),
            "{target} already has the decoration {later:?}"
        )
    }
}
