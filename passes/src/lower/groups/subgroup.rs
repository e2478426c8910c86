//! Subgroup ops from a ballot and a shuffle.

use spv2ir_ir::{InstBuf, Op, Roles, Scalar, Scan, Sign, Type};

use super::Group;
use super::mask::{count, first, is_any, last};
use crate::rewrite::Term;

impl<'f> Group<'f> {
    /// The result of an op, unless a target has it as it is.
    pub(super) fn subgroup_op(self, old: &InstBuf) -> Option<Term<'f>> {
        let operand = |position: usize| self.f.term(old.operands()[position]);
        let n = |position| operand(position).resize(Sign::Unsigned, Scalar::I32);
        let (scan, cluster) = (old.scan(), old.cluster().unwrap_or(u32::MAX).clamp(1, self.size));
        let from = |lane| self.shuffle(operand(0), lane);
        let scalar = old.ty().element()?;
        Some(match old.op() {
            Op::SubgroupElect => self.lane().eq(self.first_lane()),
            Op::SubgroupAny => is_any(self.holds(operand(0))),
            Op::SubgroupAll => !is_any(self.holds(!operand(0))),
            Op::QuadAny => is_any(self.holds(operand(0)) & self.cluster(4)),
            Op::QuadAll => !is_any(self.holds(!operand(0)) & self.cluster(4)),
            Op::SubgroupAllEqual => operand(0).eq(from(self.first_lane())).apply(Op::SubgroupAll),
            Op::SubgroupPartition => self.ballot_of(self.partition(operand(0))),
            Op::InverseBallot => is_any(self.mask_of(operand(0)) & self.only(self.lane())),
            Op::BallotBit => self.has(self.mask_of(operand(0)), n(1)),
            Op::BallotCount => {
                count(self.mask_of(operand(0)) & self.scanned(scan)).resize(Sign::Unsigned, scalar)
            }
            Op::BallotLsb => first(self.mask_of(operand(0))).resize(Sign::Signed, scalar),
            Op::BallotMsb => last(self.mask_of(operand(0))).resize(Sign::Signed, scalar),
            Op::SubgroupShuffle if operand(0).ty() == Type::I32 && operand(1).ty() == Type::I32 => {
                return None;
            }
            Op::SubgroupFirst => from(self.first_lane()),
            Op::SubgroupShuffle | Op::SubgroupBroadcast => from(n(1)),
            Op::SubgroupShuffleXor => from(self.lane() ^ n(1)),
            Op::SubgroupShuffleUp => from(self.lane() - n(1)),
            Op::SubgroupShuffleDown => from(self.lane() + n(1)),
            Op::SubgroupRotate => from(self.within(cluster, self.lane() + n(1))),
            Op::QuadBroadcast => from(self.within(4, n(1))),
            Op::QuadSwap => from(self.lane() ^ (i64::from(old.index()?) + 1)),
            Op::QuadSwizzle => {
                let place = self.lane() & 3;
                let source = self.f.build(|b| b.extract_dynamic(old.operands()[1], place));
                self.shuffle_or_zero(operand(0), self.within(4, source))
            }
            Op::MaskedSwizzle => {
                let [and, or, xor] = [0, 1, 2].map(|at| operand(1).get(at));
                self.shuffle_or_zero(operand(0), self.within(32, (self.lane() & and | or) ^ xor))
            }
            Op::WriteInvocation => operand(0).except(self.lane().eq(n(2)), operand(1)),
            Op::SubgroupReduce => {
                let op = old.alu()?;
                let partition = old.operand(Roles::PARTITION);
                let peers = partition.map_or(self.all_lanes(), |it| self.mask_of(self.f.term(it)));
                self.reduce(op, operand(0), scan, peers & self.cluster(cluster), cluster)
            }
            _ => return None,
        })
    }

    /// The active lanes in which a condition holds.
    fn holds(self, condition: Term<'f>) -> Term<'f> {
        self.mask_of(condition.apply(Op::SubgroupBallot))
    }

    fn active(self) -> Term<'f> {
        self.holds(self.f.constant(Type::BOOL, 1))
    }

    fn first_lane(self) -> Term<'f> {
        first(self.active())
    }

    /// The lane at `position`, modulo `size`, of this one's aligned group of that size.
    fn within(self, size: u32, position: Term<'f>) -> Term<'f> {
        self.lane() & -i64::from(size) | position & i64::from(size - 1)
    }

    /// Moves a scalar a word at a time.
    fn shuffle(self, a: Term<'f>, lane: Term<'f>) -> Term<'f> {
        let word = |word: Term<'f>| word.with(Op::SubgroupShuffle, lane);
        match a.width() {
            1 => word(self.number(1).or_else(a, 0)).ne(0),
            64 => {
                let words = a.bitcast(Type::vector(Scalar::I32, 2));
                self.f.vector(words.components().map(word)).bitcast(a.ty())
            }
            _ => word(a.bits().resize(Sign::Unsigned, Scalar::I32))
                .resize(Sign::Unsigned, a.bits().scalar())
                .bitcast(a.ty()),
        }
    }

    fn shuffle_or_zero(self, a: Term<'f>, lane: Term<'f>) -> Term<'f> {
        self.shuffle(a, lane).or_else(self.has(self.active(), lane), 0)
    }

    /// The loop carries single words, which a scalar target need not split.
    fn partition(self, a: Term<'f>) -> Term<'f> {
        let word = |word: u32| {
            let [equal] = self.f.repeat(self.size.min(32), [self.number(0)], |bit, [equal]| {
                let lane = bit + i64::from(32 * word);
                let other = self.f.vector(a.components().map(|it| self.shuffle(it, lane)));
                [equal.except(a.eq(other).reduce(Op::And), equal | self.number(1) << bit)]
            });
            equal
        };
        let equal = self.f.vector((0..self.size.div_ceil(32)).map(word));
        (equal | self.only(self.lane())) & self.active()
    }

    /// Scans by pointer jumping: each lane links to the member before it, and each step doubles
    /// the run that it has combined. Unlike a butterfly, it never reads an inactive lane.
    fn reduce(
        self,
        op: Op,
        a: Term<'f>,
        scan: Option<Scan>,
        peers: Term<'f>,
        most: u32,
    ) -> Term<'f> {
        let lane = self.lane();
        let members = self.active() & peers | self.only(lane);
        let previous = last(members & self.earlier());
        let (mut sum, mut link) = (a, previous);
        for remaining in (0..most.ilog2()).rev() {
            let is_done = link.lt(0);
            let source = link.except(is_done, lane);
            sum = self.shuffle(sum, source).with(op, sum).except(is_done, sum);
            if remaining > 0 {
                link = self.shuffle(link, source);
            }
        }
        match scan {
            None => self.shuffle(sum, last(members)),
            Some(Scan::Exclusive) => {
                let is_first = previous.lt(0);
                self.shuffle(sum, previous.except(is_first, lane)).except(is_first, identity(op, a))
            }
            Some(_) => sum,
        }
    }
}

/// The value, of the type of `like`, that `op` combines with any other to give that other.
pub(super) fn identity(op: Op, like: Term<'_>) -> Term<'_> {
    let greatest = (like.scalar().mask() >> 1) as i64;
    match op {
        Op::IMul => like.constant(1),
        Op::UMin | Op::And => like.constant(-1),
        Op::SMin => like.constant(greatest),
        Op::SMax => like.constant(!greatest),
        Op::FMul => like.constant(1.0),
        Op::FMin | Op::NMin => like.constant(f64::INFINITY),
        Op::FMax | Op::NMax => like.constant(f64::NEG_INFINITY),
        _ => like.constant(0),
    }
}
