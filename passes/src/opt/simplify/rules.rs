//! The table of algebraic rules.
//!
//! A rule is the operands of the op that heads its group, and what replaces that op. `A`, `B` and
//! `C` stand for any values, `K` and `L` for constants, and `P` for a constant power of two. The
//! operands of a commutative op match in either order. An op inside a replacement is folded, so a
//! rule never adds an instruction. Each rule makes its op simpler, which is why rewriting ends.

use spv2ir_ir::Op;

use super::traits::Traits;

bitflags::bitflags! {
    /// What a rule needs of each float op that it matches.
    #[derive(Clone, Copy, Debug)]
    pub(super) struct Freedom: u8 {
        /// It need not flush a denormal.
        const KEEP_DENORMS = 1;
        /// The sign of a zero does not matter.
        const ANY_ZERO = 2;
        /// It meets no NaN and no infinity.
        const FINITE = 4;
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Pattern {
    Any(usize),
    Constant(usize),
    PowerOfTwo(usize),
    /// A constant with this number in every component.
    Number(f32),
    Op(Op, &'static [Pattern]),
}

#[derive(Debug)]
pub(super) struct Rule {
    pub operands: &'static [Pattern],
    pub replacement: Pattern,
    pub needs: Freedom,
    /// What the operands must have for it to match.
    pub traits: Traits,
}

/// The traits of any operands that match. `names` has a bit for each variable among earlier ones.
const fn traits_of(operands: &[Pattern], names: u8) -> Traits {
    let [first, rest @ ..] = operands else { return Traits::NONE };
    let traits = match *first {
        Pattern::Any(name) if names >> name & 1 == 1 => Traits::REPEATED,
        Pattern::Any(name) => return traits_of(rest, names | 1 << name),
        Pattern::Constant(_) | Pattern::PowerOfTwo(_) => Traits::CONSTANT,
        Pattern::Number(number) if number.to_bits() == 0 => Traits::ZERO,
        Pattern::Number(_) => Traits::NUMBER,
        Pattern::Op(op, _) => Traits::made_by(op),
    };
    traits.and(traits_of(rest, names))
}

/// The operands of an op have one of these traits whenever a rule matches. No rule needs none.
pub(super) const fn triggers(op: Op) -> Traits {
    let (mut rules, mut traits) = (for_op(op), Traits::NONE);
    while let [rule, rest @ ..] = rules {
        (rules, traits) = (rest, traits.and(rule.traits.telling()));
    }
    traits
}

const A: Pattern = Pattern::Any(0);
const B: Pattern = Pattern::Any(1);
const C: Pattern = Pattern::Any(2);
const K: Pattern = Pattern::Constant(1);
const L: Pattern = Pattern::Constant(2);
const P: Pattern = Pattern::PowerOfTwo(1);
const ZERO: Pattern = Pattern::Number(0.0);
const MINUS_ZERO: Pattern = Pattern::Number(-0.0);
const HALF: Pattern = Pattern::Number(0.5);
const ONE: Pattern = Pattern::Number(1.0);
const TWO: Pattern = Pattern::Number(2.0);
const MINUS_ONE: Pattern = Pattern::Number(-1.0);
/// All bits set, in an integer or a bool.
const TRUE: Pattern = MINUS_ONE;
const FALSE: Pattern = ZERO;

macro_rules! pattern {
    ($name:ident) => { $name };
    (($op:ident $($operand:tt)*)) => { Pattern::Op(Op::$op, &[$(pattern!($operand)),*]) };
}

macro_rules! rules {
    ($($($op:ident)|+ { $([$($operand:tt)*] => $replacement:tt $(if $($needs:ident)+)?;)* })*) => {
        pub(super) const fn for_op(op: Op) -> &'static [Rule] {
            match op {
                $($(Op::$op)|+ => const {
                    &[$(Rule {
                        operands: &[$(pattern!($operand)),*],
                        traits: traits_of(&[$(pattern!($operand)),*], 0),
                        replacement: pattern!($replacement),
                        needs: Freedom::empty()$($(.union(Freedom::$needs))+)?,
                    }),*]
                },)*
                _ => &[],
            }
        }
    };
}

rules! {
    IAdd {
        [A ZERO] => A;
        [(IAdd A K) L] => (IAdd A (IAdd K L));
        [(ISub A B) B] => A;
        [A (INeg B)] => (ISub A B);
    }
    ISub {
        [A ZERO] => A;
        [A A] => ZERO;
        [ZERO A] => (INeg A);
        [(IAdd A B) B] => A;
        [A (INeg B)] => (IAdd A B);
        [(IAdd A K) L] => (IAdd A (ISub K L));
    }
    IMul {
        [A ZERO] => ZERO;
        [A ONE] => A;
        [A MINUS_ONE] => (INeg A);
        [(IMul A K) L] => (IMul A (IMul K L));
        [A P] => (Shl A (FindLsb P));
    }
    UDiv { [A ONE] => A; [A P] => (UShr A (FindLsb P)); }
    SDiv { [A ONE] => A; }
    URem { [A P] => (And A (ISub P ONE)); }
    SRem | SMod { [A ONE] => ZERO; }
    INeg { [(INeg A)] => A; [(ISub A B)] => (ISub B A); }
    IAbs { [(IAbs A)] => (IAbs A); [(INeg A)] => (IAbs A); }
    UMin { [A A] => A; [A ZERO] => ZERO; [A TRUE] => A; }
    UMax { [A A] => A; [A ZERO] => A; [A TRUE] => TRUE; }
    SMin | SMax { [A A] => A; }
    Shl | UShr | SShr | Rotate { [A ZERO] => A; [ZERO A] => ZERO; }
    And {
        [A A] => A;
        [A FALSE] => FALSE;
        [A TRUE] => A;
        [A (Not A)] => FALSE;
        [(And A K) L] => (And A (And K L));
        [(And A B) B] => (And A B);
    }
    Or {
        [A A] => A;
        [A FALSE] => A;
        [A TRUE] => TRUE;
        [A (Not A)] => TRUE;
        [(Or A K) L] => (Or A (Or K L));
        [(Or A B) B] => (Or A B);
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
        [(Select C ONE ZERO) ZERO] => (Not C);
        [(Select C ONE ZERO) ONE] => C;
        [(IAdd A K) L] => (IEq A (ISub L K));
    }
    INe {
        [A A] => FALSE;
        [(Select C ONE ZERO) ZERO] => C;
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
    }
    FAdd {
        [A MINUS_ZERO] => A if KEEP_DENORMS;
        [A ZERO] => A if KEEP_DENORMS ANY_ZERO;
        [A (FNeg B)] => (FSub A B);
    }
    FSub {
        [A ZERO] => A if KEEP_DENORMS;
        [MINUS_ZERO A] => (FNeg A) if KEEP_DENORMS;
        [ZERO A] => (FNeg A) if KEEP_DENORMS ANY_ZERO;
        [A (FNeg B)] => (FAdd A B);
        [A A] => ZERO if FINITE;
    }
    FMul {
        [A ONE] => A if KEEP_DENORMS;
        [A MINUS_ONE] => (FNeg A) if KEEP_DENORMS;
        [(FNeg A) (FNeg B)] => (FMul A B);
        [A ZERO] => ZERO if FINITE ANY_ZERO;
    }
    FDiv {
        [A ONE] => A if KEEP_DENORMS;
        [A MINUS_ONE] => (FNeg A) if KEEP_DENORMS;
        [A TWO] => (FMul A HALF);
    }
    Fma | FMad {
        [A ONE C] => (FAdd A C);
        [ONE A C] => (FAdd A C);
        [A B MINUS_ZERO] => (FMul A B);
        [A B ZERO] => (FMul A B) if ANY_ZERO;
    }
    FNeg { [(FNeg A)] => A if KEEP_DENORMS; }
    FAbs { [(FAbs A)] => (FAbs A); [(FNeg A)] => (FAbs A); }
    FMin | FMax | NMin | NMax { [A A] => A if KEEP_DENORMS; }
    Floor { [(Floor A)] => (Floor A); }
    Ceil { [(Ceil A)] => (Ceil A); }
    Trunc { [(Trunc A)] => (Trunc A); }
    Mix {
        [A B ZERO] => A if KEEP_DENORMS FINITE ANY_ZERO;
        [A B ONE] => B if KEEP_DENORMS FINITE ANY_ZERO;
    }
}
