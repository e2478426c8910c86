//! The ops. One table gives each its name, signature and properties; the builder, the verifier,
//! the text form and the reference all derive from it.

mod check;
mod declared;
mod matrix;
mod reference;
mod relations;
mod rule;
mod slot;
mod table;
mod texture;

pub use check::SignatureError;
pub use reference::op_reference;
pub use rule::Rule;
pub use table::Op;
pub(crate) use table::for_each_op;

use crate::{AttrKey, Roles, Scalar, Type, Types};

named_enum! {
    /// A family of ops.
    Class {
        /// Arithmetic on scalars and vectors, which the evaluator defines.
        Alu => "alu",
        /// Makes a pointer.
        Deref => "deref",
        /// Loads, stores, atomics and barriers.
        Memory => "memory",
        /// Uses an image.
        Texture => "texture",
        /// Works across a subgroup or a workgroup.
        Group => "group",
        /// Belongs to a graphics stage.
        Stage => "stage",
        /// Ray tracing and ray queries.
        Ray => "ray",
        /// Works on cooperative matrices.
        Matrix => "matrix",
        /// Constructs, jumps and calls.
        Control => "control",
        /// Hints, debugging aids and a driver's own intrinsics.
        Other => "other",
    }
}

named_flags! {
    /// What a pass may assume about an op.
    Properties: u32 {
        /// Its results depend on its operands alone, and it has no effect.
        PURE = 0,
        /// Its first two operands may be swapped.
        COMMUTATIVE = 1,
        /// Each component of its result depends on the same component of each vector operand.
        COMPONENTWISE = 2,
        /// It depends on which invocations run it together, so it never moves across control flow.
        CONVERGENT = 3,
        /// It reads memory or other state that can change.
        READS = 4,
        /// It writes memory or has another effect, so it stays even when its results are unused.
        WRITES = 5,
        /// Its results may differ between invocations that give it the same operands.
        DIVERGENT = 6,
        /// Its results are the same for all invocations of a subgroup that run it together.
        UNIFORM = 7,
        /// It ends a region.
        TERMINATOR = 8,
        /// It owns regions.
        CONSTRUCT = 9,
        /// The invocation may go on in another subgroup, or at another place in its own.
        REPACKS = 10,
        /// It is pure, and safe on any operands, so it may run where it was not going to.
        SPECULATABLE = 11,
    }
}

/// A fixed operand of an op.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Operand {
    /// What the reference and error messages call it.
    pub name: &'static str,
    /// The types that it may have.
    pub rule: Rule,
}

/// An op's row in the table.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct OpInfo {
    /// The word for it in IR text.
    pub name: &'static str,
    /// Its family.
    pub class: Class,
    /// What a pass may assume about it.
    pub properties: Properties,
    /// Its fixed operands.
    pub operands: &'static [Operand],
    /// The optional operands that may follow them.
    pub roles: Roles,
    /// Its results.
    pub results: &'static [Rule],
    /// The attributes that it must have.
    pub needs: &'static [AttrKey],
    /// The attributes that it may have. Any ALU op may also have a rounding and fast-math flags.
    pub may: &'static [AttrKey],
    /// What it does.
    pub summary: &'static str,
    plain: Option<Plain>,
}

/// The signature of plain arithmetic, which is componentwise or gives one component, and has
/// operands of one type.
#[derive(Clone, Copy, Debug)]
struct Plain {
    operands: u8,
    /// The first and last element that they may have.
    elements: (Scalar, Scalar),
    result: Rule,
}

impl OpInfo {
    /// The place among the operands of the one with this role, when those `present` are there.
    pub(crate) fn position_of(&self, role: Roles, present: Roles) -> usize {
        self.operands.len() + (present.bits() & role.bits().wrapping_sub(1)).count_ones() as usize
    }

    const fn with_plain_signature(mut self) -> Self {
        let mut is_plain = matches!(self.class, Class::Alu)
            && self.needs.is_empty()
            && (self.properties.contains(Properties::COMPONENTWISE)
                || matches!(self.results, [Rule::Element]));
        let mut position = 1;
        while position < self.operands.len() {
            is_plain &= matches!(self.operands[position].rule, Rule::Same);
            position += 1;
        }
        let ([first, ..], &[result], true) = (self.operands, self.results, is_plain) else {
            return self;
        };
        let elements = match first.rule {
            Rule::Int => (Scalar::I8, Scalar::I64),
            Rule::Bits => (Scalar::Bool, Scalar::I64),
            Rule::Float => (Scalar::F16, Scalar::E5M2),
            _ => return self,
        };
        self.plain = Some(Plain { operands: self.operands.len() as u8, elements, result });
        self
    }
}

impl Op {
    /// Whether it is plain arithmetic that makes `result` of this many operands of one type. It is
    /// the commonest signature, checked without a loop over its rules.
    #[inline(always)]
    fn is_plain_for(self, types: &Types, count: usize, operand: Type, result: Type) -> bool {
        // Another crate can see into a constant, and not into a static.
        const PLAIN: [Option<Plain>; Op::ALL.len()] = {
            let (rows, mut column, mut op) = (table::ROWS, [None; Op::ALL.len()], 0);
            while op < rows.len() {
                (column[op], op) = (rows[op].plain, op + 1);
            }
            column
        };
        let Some(plain) = &(const { &PLAIN })[self as usize] else { return false };
        usize::from(plain.operands) == count
            && operand.has_element_in(plain.elements.0, plain.elements.1)
            && match plain.result {
                Rule::Same => result == operand,
                rule => result == result.signless() && rule.allows(types, result, operand),
            }
    }

    /// Whether it has all of these properties.
    #[inline]
    pub fn is(self, properties: Properties) -> bool {
        self.info().properties.contains(properties)
    }
}
