//! Reads an image's descriptor, and finds where a texel lies.

use spv2ir_ir::{Scalar, Sign, Type};

use super::code::{Manner, four};
use super::descriptor::at;
use crate::rewrite::Term;

const WORDS: Type = Type::vector(Scalar::I32, 4);

/// The address of a descriptor.
#[derive(Clone, Copy)]
pub(super) struct Stored<'f>(pub Term<'f>);

impl<'f> Stored<'f> {
    /// One of its groups of four words.
    pub fn words(self, start: usize) -> Term<'f> {
        Manner::READ_ONLY.load(self.0, start, WORDS)
    }

    fn word(self, group: usize, index: usize) -> Term<'f> {
        Manner::READ_ONLY.load(self.0, group + 4 * index, Type::I32)
    }

    pub fn levels(self) -> Term<'f> {
        self.word(at::COUNTS, 0)
    }

    pub fn samples(self) -> Term<'f> {
        self.word(at::COUNTS, 1)
    }

    pub fn texel_bytes(self) -> Term<'f> {
        self.word(at::COUNTS, 2)
    }

    pub fn kind(self) -> Term<'f> {
        self.word(at::COUNTS, 3)
    }

    pub fn channel_order(self) -> Term<'f> {
        self.word(at::CHANNELS, 0)
    }

    pub fn channel_type(self) -> Term<'f> {
        self.word(at::CHANNELS, 1)
    }

    /// The address of a texel of zeros.
    pub fn zeros(self) -> Term<'f> {
        self.0 + at::ZEROS as i64
    }

    /// The number of its last level. A null image has one of no size.
    pub fn last_level(self) -> Term<'f> {
        self.levels().umax(1) - 1
    }

    /// A level, or the last in place of one that does not exist. None stands for the first.
    pub fn level(self, number: Option<Term<'f>>) -> Level<'f> {
        let number = number.filter(|it| it.as_scalar() != Some(0));
        let skipped = number.map(|it| it.umin(self.last_level()) * at::LEVEL_BYTES as i64);
        let record =
            skipped.map_or(self.0, |it| self.0 + it.resize(Sign::Unsigned, self.0.scalar()));
        let [x, y, z, row_pitch] = four(Stored(record).words(at::LEVELS));
        Level { record, size: [x, y, z], row_pitch }
    }
}

/// One level of an image.
#[derive(Clone, Copy)]
pub(super) struct Level<'f> {
    /// The descriptor's address, moved on by the records of the levels before.
    record: Term<'f>,
    pub size: [Term<'f>; 3],
    row_pitch: Term<'f>,
}

/// A texel, which may lie outside its image.
#[derive(Clone, Copy)]
pub(super) struct Spot<'f> {
    /// The address of its level.
    start: Term<'f>,
    /// Its number in that level.
    index: Term<'f>,
    pub is_inside: Term<'f>,
}

impl<'f> Level<'f> {
    /// The texel with these coordinates, of which there are one to three.
    pub fn spot(self, position: &[Term<'f>]) -> Spot<'f> {
        let wide = |it: Term<'f>| it.resize(Sign::Unsigned, self.record.scalar());
        let long =
            |offset| Manner::READ_ONLY.load(self.record, at::LEVELS + offset, self.record.ty());
        let is_inside = position[0].ult(self.size[0]);
        let mut spot = Spot { start: long(16), index: wide(position[0]), is_inside };
        for (axis, &at) in position.iter().enumerate().skip(1) {
            let pitch = if axis == 1 { wide(self.row_pitch) } else { long(24) };
            spot.index = spot.index + wide(at) * pitch;
            spot = spot.provided(at.ult(self.size[axis]));
        }
        spot
    }
}

impl<'f> Spot<'f> {
    /// The same texel, which counts as outside unless the condition holds.
    pub fn provided(self, condition: Term<'f>) -> Self {
        Self { is_inside: self.is_inside & condition, ..self }
    }

    /// One of its `count` samples.
    pub fn sample(self, sample: Term<'f>, count: Term<'f>) -> Self {
        Self { index: self.index * self.wide(count) + self.wide(sample), ..self }
            .provided(sample.ult(count))
    }

    /// Where it lies if it is inside, and takes this many bytes.
    pub fn address(self, bytes: Term<'f>) -> Term<'f> {
        self.start + self.index * self.wide(bytes)
    }

    fn wide(self, number: Term<'f>) -> Term<'f> {
        number.resize(Sign::Unsigned, self.start.scalar())
    }
}
