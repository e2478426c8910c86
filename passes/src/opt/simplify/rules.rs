//! The table of algebraic rules.
//!
//! A rule is the operands of the op that heads its group, and what replaces that op. `A` to `D`
//! stand for any values, `K`, `L` and `Q` for constants, and `P` for a constant power of two. The
//! operands of a commutative op match in either order. An op inside a replacement is folded if its
//! operands are constants, and written otherwise. Each rule makes its code simpler or moves it
//! toward one form, which is why rewriting ends. `if` gives the freedoms that every float op of the
//! match needs, and `when` a condition on the constants.

use spv2ir_ir::Op;

use super::traits::Traits;
use crate::analysis::freedom::Freedom;

#[derive(Clone, Copy, Debug)]
pub(super) enum Pattern {
    Any(usize),
    Constant(usize),
    /// An integer that is a power of two, or such a float whose reciprocal is normal too.
    PowerOfTwo(usize),
    /// A constant with this number in every component.
    Number(f32),
    /// The number of bits in a component.
    Width,
    Op(Op, &'static [Pattern]),
}

#[derive(Debug)]
pub(super) struct Rule {
    pub operands: &'static [Pattern],
    pub replacement: Pattern,
    pub needs: Freedom,
    /// A bool that must fold to true in every component.
    pub condition: Option<Pattern>,
    /// What the operands must have for it to match.
    pub traits: Traits,
}

/// The traits of any operands that match. `names` has a bit for each variable among earlier ones.
const fn traits_of(operands: &[Pattern], names: u8) -> Traits {
    let [first, rest @ ..] = operands else { return Traits::NONE };
    let traits = match *first {
        Pattern::Any(name) if names >> name & 1 == 1 => Traits::REPEATED,
        Pattern::Any(name) => return traits_of(rest, names | 1 << name),
        Pattern::Constant(_) | Pattern::PowerOfTwo(_) | Pattern::Width => Traits::CONSTANT,
        Pattern::Number(number) if number.to_bits() == 0 => Traits::ZERO,
        Pattern::Number(_) => Traits::NUMBER,
        Pattern::Op(op, _) => Traits::made_by(op),
    };
    traits.and(traits_of(rest, names))
}

/// The operands of an op have one of these traits whenever a rule matches.
pub(super) const fn triggers(op: Op) -> Traits {
    let (mut rules, mut traits) = (for_op(op), Traits::NONE);
    while let [rule, rest @ ..] = rules {
        (rules, traits) =
            (rest, traits.and(rule.traits.telling(matches!(op, Op::FAdd | Op::FSub | Op::FMul))));
    }
    traits
}

const A: Pattern = Pattern::Any(0);
const B: Pattern = Pattern::Any(1);
const C: Pattern = Pattern::Any(2);
const D: Pattern = Pattern::Any(3);
const K: Pattern = Pattern::Constant(1);
const L: Pattern = Pattern::Constant(2);
const Q: Pattern = Pattern::Constant(3);
const P: Pattern = Pattern::PowerOfTwo(1);
const ZERO: Pattern = Pattern::Number(0.0);
const MINUS_ZERO: Pattern = Pattern::Number(-0.0);
const HALF: Pattern = Pattern::Number(0.5);
const ONE: Pattern = Pattern::Number(1.0);
const TWO: Pattern = Pattern::Number(2.0);
const THREE: Pattern = Pattern::Number(3.0);
const FOUR: Pattern = Pattern::Number(4.0);
const FIVE: Pattern = Pattern::Number(5.0);
const EIGHT: Pattern = Pattern::Number(8.0);
const WIDTH: Pattern = Pattern::Width;
const MINUS_ONE: Pattern = Pattern::Number(-1.0);
/// All bits set, in an integer or a bool.
const TRUE: Pattern = MINUS_ONE;
const FALSE: Pattern = ZERO;

macro_rules! pattern {
    ($name:ident) => { $name };
    (($op:ident $($operand:tt)*)) => { Pattern::Op(Op::$op, &[$(pattern!($operand)),*]) };
}

macro_rules! condition {
    () => {
        None
    };
    ($pattern:tt) => {
        Some(pattern!($pattern))
    };
}

macro_rules! rules {
    ($table:ident: $($($op:ident)|+ { $([$($operand:tt)*] => $replacement:tt $(if $($needs:ident)+)? $(, when $condition:tt)?;)* })*) => {
        pub(super) const fn $table(op: Op) -> &'static [Rule] {
            match op {
                $($(Op::$op)|+ => const {
                    &[$(Rule {
                        operands: &[$(pattern!($operand)),*],
                        traits: traits_of(&[$(pattern!($operand)),*], 0),
                        replacement: pattern!($replacement),
                        needs: Freedom::empty()$($(.union(Freedom::$needs))+)?,
                        condition: condition!($($condition)?),
                    }),*]
                },)*
                _ => &[],
            }
        }
    };
}

rules! {
    for_op:
    IAdd {
        [A ZERO] => A;
        [(IAdd A K) L] => (IAdd A (IAdd K L));
        [(ISub A B) B] => A;
        [A (INeg B)] => (ISub A B);
        [(ISub K A) L] => (ISub (IAdd K L) A);
    }
    ISub {
        [A ZERO] => A;
        [A A] => ZERO;
        [ZERO A] => (INeg A);
        [(IAdd A B) B] => A;
        [A (INeg B)] => (IAdd A B);
        [A (IAdd A B)] => (INeg B);
        [A (ISub A B)] => B;
        [K (IAdd A L)] => (ISub (ISub K L) A);
        [A K] => (IAdd A (INeg K));
    }
    IMul {
        [A ZERO] => ZERO;
        [A ONE] => A;
        [A MINUS_ONE] => (INeg A);
        [(IMul A K) L] => (IMul A (IMul K L));
        [(Shl A K) L] => (IMul A (Shl L K)), when (ULt K WIDTH);
        [A P] => (Shl A (FindLsb P));
    }
    UDiv { [A ONE] => A; [A P] => (UShr A (FindLsb P)); }
    SDiv { [A ONE] => A; }
    URem { [A P] => (And A (ISub P ONE)); }
    SRem { [A ONE] => ZERO; }
    SMod { [A P] => (And A (ISub P ONE)), when (SLt ZERO P); }
    INeg { [(INeg A)] => A; [(ISub A B)] => (ISub B A); }
    IAbs { [(IAbs A)] => (IAbs A); [(INeg A)] => (IAbs A); }
    UMin { [A A] => A; [A ZERO] => ZERO; [A TRUE] => A; [(UMin A K) L] => (UMin A (UMin K L)); }
    UMax { [A A] => A; [A ZERO] => A; [A TRUE] => TRUE; [(UMax A K) L] => (UMax A (UMax K L)); }
    SMin { [A A] => A; [(SMin A K) L] => (SMin A (SMin K L)); }
    SMax { [A A] => A; [(SMax A K) L] => (SMax A (SMax K L)); }
    Rotate { [A ZERO] => A; [ZERO A] => ZERO; }
    Shl {
        [A ZERO] => A;
        [ZERO A] => ZERO;
        [(Shl A K) L] => (Shl A (IAdd K L)), when (ULt (UAddSat K L) WIDTH);
        [(UShr A K) K] => (And A (Shl TRUE K)), when (ULt K WIDTH);
        [(SShr A K) K] => (And A (Shl TRUE K)), when (ULt K WIDTH);
        [(IMul A K) L] => (IMul A (Shl K L)), when (ULt L WIDTH);
    }
    UShr {
        [A ZERO] => A;
        [ZERO A] => ZERO;
        [(UShr A K) L] => (UShr A (IAdd K L)), when (ULt (UAddSat K L) WIDTH);
        [(Shl A K) K] => (And A (UShr TRUE K)), when (ULt K WIDTH);
    }
    SShr {
        [A ZERO] => A;
        [ZERO A] => ZERO;
        [(SShr A K) L] => (SShr A (IAdd K L)), when (ULt (UAddSat K L) WIDTH);
    }
    And {
        [A A] => A;
        [A FALSE] => FALSE;
        [A TRUE] => A;
        [A (Not A)] => FALSE;
        [(And A K) L] => (And A (And K L));
        [(And A B) B] => (And A B);
        [(Or A B) B] => B;
        [(Not A) (Not B)] => (Not (Or A B));
        [(Select C TRUE ZERO) A] => (Select C A ZERO);
        [(Select C ONE ZERO) (Select B ONE ZERO)] => (Select (And C B) ONE ZERO);
    }
    Or {
        [A A] => A;
        [A FALSE] => A;
        [A TRUE] => TRUE;
        [A (Not A)] => TRUE;
        [(Or A K) L] => (Or A (Or K L));
        [(Or A B) B] => (Or A B);
        [(And A B) B] => B;
        [(And A K) (And A L)] => (And A (Or K L));
        [(Not A) (Not B)] => (Not (And A B));
        [(Select C TRUE ZERO) A] => (Select C TRUE A);
        [(Select C ONE ZERO) (Select B ONE ZERO)] => (Select (Or C B) ONE ZERO);
    }
    Xor {
        [A A] => FALSE;
        [A FALSE] => A;
        [A TRUE] => (Not A);
        [(Xor A B) B] => A;
        [(Xor A K) L] => (Xor A (Xor K L));
    }
    Not {
        [(Not A)] => A;
        [(IEq A B)] => (INe A B);
        [(INe A B)] => (IEq A B);
        [(ULt A B)] => (ULe B A);
        [(ULe A B)] => (ULt B A);
        [(SLt A B)] => (SLe B A);
        [(SLe A B)] => (SLt B A);
        [(FEq A B)] => (FNeU A B);
        [(FNeU A B)] => (FEq A B);
    }
    IEq {
        [A A] => TRUE;
        [(ISub A B) ZERO] => (IEq A B);
        [(Xor A B) ZERO] => (IEq A B);
        [(IAdd A K) L] => (IEq A (ISub L K));
    }
    INe {
        [A A] => FALSE;
        [(ISub A B) ZERO] => (INe A B);
        [(Xor A B) ZERO] => (INe A B);
        [(IAdd A K) L] => (INe A (ISub L K));
    }
    ULt { [A A] => FALSE; [A ZERO] => FALSE; }
    ULe { [A A] => TRUE; [ZERO A] => TRUE; }
    SLt { [A A] => FALSE; }
    SLe { [A A] => TRUE; }
    Select {
        [TRUE A B] => A;
        [FALSE A B] => B;
        [C A A] => A;
        [(Not C) A B] => (Select C B A);
        [C TRUE FALSE] => C;
        [C FALSE TRUE] => (Not C);
        [C A FALSE] => (And C A);
        [C TRUE A] => (Or C A);
        [C A C] => (And C A);
        [C C A] => (Or C A);
        [C (Select C A B) D] => (Select C A D);
        [C A (Select C B D)] => (Select C A D);
        [A (Select D K L) L] => (Select (And A D) K L);
        [A K (Select D K L)] => (Select (Or A D) K L);
        [A (Select D K L) K] => (Select (And A (Not D)) L K);
        [A L (Select D K L)] => (Select (Or A (Not D)) L K);
    }
    FAdd {
        [A MINUS_ZERO] => A if KEEP_DENORMS;
        [A ZERO] => A if KEEP_DENORMS ANY_ZERO;
        [A (FNeg B)] => (FSub A B);
        [(FAdd A K) L] => (FAdd A (FAdd K L)) if REGROUP;
        [(FSub A K) L] => (FAdd A (FSub L K)) if REGROUP;
        [(FSub K A) L] => (FSub (FAdd K L) A) if REGROUP;
    }
    FSub {
        [A ZERO] => A if KEEP_DENORMS;
        [MINUS_ZERO A] => (FNeg A) if KEEP_DENORMS;
        [ZERO A] => (FNeg A) if KEEP_DENORMS ANY_ZERO;
        [A (FNeg B)] => (FAdd A B);
        [(FNeg A) B] => (FNeg (FAdd A B)) if ANY_ZERO;
        [A A] => ZERO if FINITE;
        [(FAdd A K) L] => (FAdd A (FSub K L)) if REGROUP;
        [(FSub A K) L] => (FSub A (FAdd K L)) if REGROUP;
        [(FSub K A) L] => (FSub (FSub K L) A) if REGROUP;
        [K (FAdd A L)] => (FSub (FSub K L) A) if REGROUP;
        [K (FSub A L)] => (FSub (FAdd K L) A) if REGROUP;
        [K (FSub L A)] => (FAdd A (FSub K L)) if REGROUP;
    }
    FMul {
        [A ONE] => A if KEEP_DENORMS;
        [A MINUS_ONE] => (FNeg A) if KEEP_DENORMS;
        [(FNeg A) (FNeg B)] => (FMul A B);
        [A ZERO] => ZERO if FINITE ANY_ZERO;
        [(FAbs A) (FAbs A)] => (FMul A A);
        [A MINUS_ZERO] => (FMul A ZERO) if ANY_ZERO;
        [(FNeg A) K] => (FMul A (FNeg K));
        [(FNeg A) B] => (FNeg (FMul A B));
        [(FMul A K) L] => (FMul A (FMul K L)) if REGROUP;
        [(FDiv K A) L] => (FDiv (FMul K L) A) if REGROUP, when (FNeU K ONE);
        [(Sqrt A) (Sqrt A)] => (FAbs A) if TRANSFORM;
        [(Select C ONE ZERO) (Select B ONE ZERO)] => (Select (And C B) ONE ZERO);
        [(Select C ONE ZERO) A] => (Select C A ZERO) if FINITE ANY_ZERO KEEP_DENORMS;
    }
    FDiv {
        [A ONE] => A if KEEP_DENORMS;
        [A MINUS_ONE] => (FNeg A) if KEEP_DENORMS;
        [A P] => (FMul A (FDiv ONE P));
        [A K] => (FMul A (FDiv ONE K)) if RECIPROCAL;
        [ONE (Rsqrt A)] => (Sqrt A) if TRANSFORM;
        [A (Sqrt B)] => (FMul A (Rsqrt B)) if TRANSFORM;
        [A (FDiv ONE B)] => (FMul A B) if TRANSFORM;
    }
    Fma | FMad {
        [A ONE C] => (FAdd A C);
        [ONE A C] => (FAdd A C);
        [A B MINUS_ZERO] => (FMul A B);
        [A B ZERO] => (FMul A B) if ANY_ZERO;
    }
    FNeg { [(FNeg A)] => A if KEEP_DENORMS; }
    FAbs { [(FAbs A)] => (FAbs A); [(FNeg A)] => (FAbs A); }
    FMin { [A A] => A if KEEP_DENORMS; [(FMin A K) L] => (FMin A (FMin K L)) if ANY_ZERO; }
    FMax { [A A] => A if KEEP_DENORMS; [(FMax A K) L] => (FMax A (FMax K L)) if ANY_ZERO; }
    NMin | NMax { [A A] => A if KEEP_DENORMS; }
    FLt {
        [(FNeg A) (FNeg B)] => (FLt B A);
        [(FAdd A K) ZERO] => (FLt A (FNeg K)) if KEEP_DENORMS;
        [ZERO (FAdd A K)] => (FLt (FNeg K) A) if KEEP_DENORMS;
        [(FSub A K) ZERO] => (FLt A K) if KEEP_DENORMS;
        [ZERO (FSub A K)] => (FLt K A) if KEEP_DENORMS;
        [(FSub K A) ZERO] => (FLt K A) if KEEP_DENORMS;
        [ZERO (FSub K A)] => (FLt A K) if KEEP_DENORMS;
    }
    FLe { [(FNeg A) (FNeg B)] => (FLe B A); }
    Pow {
        [A ONE] => A if TRANSFORM KEEP_DENORMS;
        [A TWO] => (FMul A A) if TRANSFORM;
        [A THREE] => (FMul (FMul A A) A) if TRANSFORM;
        [A FOUR] => (FMul (FMul A A) (FMul A A)) if TRANSFORM;
        [A FIVE] => (FMul (FMul (FMul A A) (FMul A A)) A) if TRANSFORM;
        [A EIGHT] => (Pow (FMul A A) FOUR) if TRANSFORM;
        [A HALF] => (Sqrt A) if TRANSFORM;
        [A MINUS_ONE] => (FDiv ONE A) if TRANSFORM;
        [TWO A] => (Exp2 A) if TRANSFORM;
    }
    Exp2 { [(Log2 A)] => A if TRANSFORM KEEP_DENORMS; }
    Log2 { [(Exp2 A)] => A if TRANSFORM KEEP_DENORMS; }
    Normalize { [(Normalize A)] => (Normalize A) if TRANSFORM; }
    Floor { [(Floor A)] => (Floor A); }
    Ceil { [(Ceil A)] => (Ceil A); }
    Trunc { [(Trunc A)] => (Trunc A); }
    Mix {
        [A B ZERO] => A if KEEP_DENORMS FINITE ANY_ZERO;
        [A B ONE] => B if KEEP_DENORMS FINITE ANY_ZERO;
        [A B C] => (FAdd A (FMul (FSub B A) C)) if TRANSFORM;
    }
}

// These save an op only if nothing else uses the inner ops of the match.
rules! {
    for_sole_uses:
    FAdd {
        [(FMul A C) (FMul B C)] => (FMul (FAdd A B) C) if TRANSFORM;
        [(FAdd D (FMul A C)) (FMul B C)] => (FAdd D (FMul (FAdd A B) C)) if TRANSFORM;
        [(FMul (FAdd A K) L) Q] => (FAdd (FMul A L) (FAdd (FMul K L) Q)) if TRANSFORM;
        [(FMul (FSub A K) L) Q] => (FAdd (FMul A L) (FSub Q (FMul K L))) if TRANSFORM;
    }
    FSub { [(FMul A C) (FMul B C)] => (FMul (FSub A B) C) if TRANSFORM; }
    FMul {
        [(FAdd (FMul A K) L) Q] => (FAdd (FMul A (FMul K Q)) (FMul L Q)) if TRANSFORM;
        [(FMul (FMul A K) D) L] => (FMul (FMul A D) (FMul K L)) if REGROUP;
    }
}
