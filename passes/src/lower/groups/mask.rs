//! Sets of lanes, as one `i32` or a vector of them with a bit for each lane.

use spv2ir_ir::{Op, Scalar, Scan};

use super::Group;
use crate::rewrite::Term;

impl<'f> Group<'f> {
    fn words(self) -> u32 {
        self.size.div_ceil(32)
    }

    fn mask(self, word: impl Fn(i64) -> Term<'f>) -> Term<'f> {
        self.f.vector((0..self.words().into()).map(word))
    }

    /// The word whose low `count` bits are set.
    fn low_bits(self, count: u32) -> Term<'f> {
        self.number(u32::MAX >> (32 - count.min(32)))
    }

    pub(super) fn all_lanes(self) -> Term<'f> {
        self.mask(|_| self.low_bits(self.size))
    }

    /// `bits`, moved up to start at a lane. They must not cross a word.
    fn placed(self, bits: Term<'f>, lane: Term<'f>) -> Term<'f> {
        if self.words() == 1 {
            return bits << lane;
        }
        let (moved, place) = (bits << (lane & 31), lane >> 5);
        self.mask(|word| moved.or_else(place.eq(word), 0))
    }

    pub(super) fn only(self, lane: Term<'f>) -> Term<'f> {
        self.placed(self.number(1), lane)
    }

    /// The lanes before this one.
    pub(super) fn earlier(self) -> Term<'f> {
        let (lane, own) = (self.lane(), self.only(self.lane()));
        self.mask(|word| match word {
            0 => own.get(0) - 1,
            _ => (own.get(word as u32) - 1).except(lane.ult(32 * word), 0),
        })
    }

    /// The lanes that a scan, or else a reduction, covers.
    pub(super) fn scanned(self, scan: Option<Scan>) -> Term<'f> {
        match scan {
            None => self.all_lanes(),
            Some(Scan::Exclusive) => self.earlier(),
            Some(_) => self.earlier() | self.only(self.lane()),
        }
    }

    /// The lanes in this one's aligned group of `size`.
    pub(super) fn cluster(self, size: u32) -> Term<'f> {
        let first = || self.lane() & -i64::from(size);
        match size {
            _ if size >= self.size => self.all_lanes(),
            ..=32 => self.placed(self.low_bits(size), first()),
            _ => self.mask(|word| {
                self.low_bits(32).or_else(first().eq((32 * word) & -i64::from(size)), 0)
            }),
        }
    }

    pub(super) fn mask_of(self, ballot: Term<'f>) -> Term<'f> {
        let mask = self.mask(|word| ballot.get(word as u32));
        if self.size < 32 { mask & self.all_lanes() } else { mask }
    }

    pub(super) fn ballot_of(self, mask: Term<'f>) -> Term<'f> {
        self.f.vector(mask.components().chain([self.number(0); 3]).take(4))
    }

    /// Whether a mask has a lane, which may be past the subgroup's end.
    pub(super) fn has(self, mask: Term<'f>, lane: Term<'f>) -> Term<'f> {
        is_any(mask & self.only(lane)) & lane.ult(self.number(self.size))
    }
}

pub(super) fn is_any(mask: Term<'_>) -> Term<'_> {
    mask.reduce(Op::Or).ne(0)
}

pub(super) fn count(mask: Term<'_>) -> Term<'_> {
    mask.to(Op::BitCount, Scalar::I32).reduce(Op::IAdd)
}

/// Each word's lowest or highest lane, or -1.
fn ends(mask: Term<'_>, op: Op) -> impl Iterator<Item = Term<'_>> {
    mask.components().zip(0..).map(move |(word, place)| word.apply(op) | (32 * place))
}

/// The lowest lane, or -1.
pub(super) fn first(mask: Term<'_>) -> Term<'_> {
    ends(mask, Op::FindLsb).reduce(Term::umin).unwrap_or(mask)
}

/// The highest lane, or -1.
pub(super) fn last(mask: Term<'_>) -> Term<'_> {
    ends(mask, Op::UFindMsb).reduce(Term::smax).unwrap_or(mask)
}
