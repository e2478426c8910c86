//! The compile-time operands of instructions.

mod values;

use std::fmt;

pub use self::values::{
    FastMath, Hints, Hit, Lanes, MatrixOperands, MatrixOrder, MatrixReduction, RayProperty, Roles,
    Rounding, Scan,
};
use crate::binary::stored::Stored;
use crate::binary::{self, Reader, Writer};
use crate::vocabulary::Word;
use crate::{
    Access, AtomicOp, BuiltIn, Function, Inst, InstRef, Intrinsic, Name, Op, QualifierFlags, Scope,
    Semantics, Sign, Tile,
};

/// What an attribute holds. Handles have no word of their own: the text form names them.
trait AttrValue: Sized {
    fn word(&self) -> Option<&dyn fmt::Display> {
        None
    }

    fn from_word(_: &str) -> Option<Self> {
        None
    }
}

impl AttrValue for Inst {}
impl AttrValue for Function {}
impl AttrValue for Intrinsic {}
impl AttrValue for Name {}

impl<T: Word> AttrValue for T {
    fn word(&self) -> Option<&dyn fmt::Display> {
        Some(self)
    }

    fn from_word(word: &str) -> Option<Self> {
        T::parse(word)
    }
}

impl Word for Op {
    fn parse(word: &str) -> Option<Self> {
        Self::from_name(word)
    }
}

macro_rules! find_attr {
    ($inst:ident, $variant:ident) => {
        $inst.attrs().iter().find_map(|attr| match attr {
            Attr::$variant(value) => Some(*value),
            _ => None,
        })
    };
}

macro_rules! attrs {
    ($($(#[$doc:meta])* $variant:ident($ty:ty) => $key:ident,)*) => {
        /// A fact about an instruction that is fixed at compile time. An op's [`OpInfo`](crate::OpInfo)
        /// lists those that it needs and those that it may have.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Attr {
            $($(#[$doc])* $variant($ty),)*
        }

        /// Which [`Attr`], without its value.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum AttrKey {
            $($(#[$doc])* $variant,)*
        }

        impl Attr {
            /// Which attribute it is.
            pub const fn key(self) -> AttrKey {
                match self {
                    $(Self::$variant(_) => AttrKey::$variant,)*
                }
            }

            /// Its value in IR text, unless that refers to something else in the module.
            pub(crate) fn word(&self) -> Option<&dyn fmt::Display> {
                match self {
                    $(Self::$variant(value) => value.word(),)*
                }
            }

            /// The inverse of [`AttrKey::name`] and [`Self::word`].
            pub(crate) fn from_word(key: &str, word: &str) -> Option<Self> {
                match key {
                    $(stringify!($key) => AttrValue::from_word(word).map(Self::$variant),)*
                    _ => None,
                }
            }
        }

        impl Stored for Attr {
            fn store(&self, to: &mut Writer<'_>) {
                to.put(&self.key());
                match self {
                    $(Self::$variant(value) => value.store(to),)*
                }
            }

            fn load(from: &mut Reader<'_>) -> binary::Result<Self> {
                match from.get()? {
                    $(AttrKey::$variant => from.get().map(Self::$variant),)*
                }
            }
        }

        impl AttrKey {
            /// The word for it in IR text.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($key),)*
                }
            }

            /// The inverse of [`Self::name`].
            pub fn from_name(word: &str) -> Option<Self> {
                match word {
                    $(stringify!($key) => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }

        impl InstRef<'_> {
            $($(#[$doc])*
            #[inline]
            pub fn $key(self) -> Option<$ty> {
                find_attr!(self, $variant)
            })*
        }

        impl crate::InstBuf {
            $($(#[$doc])*
            #[inline]
            pub fn $key(&self) -> Option<$ty> {
                find_attr!(self, $variant)
            })*
        }

        /// The type that the attribute with this key holds.
        macro_rules! attr_type {
            $(($variant) => { $ty };)*
        }
        pub(crate) use attr_type;
    };
}

attrs! {
    /// The construct that a jump refers to.
    Target(Inst) => target,
    /// The function that is called.
    Callee(Function) => callee,
    /// The driver's own op that it is.
    Intrinsic(Intrinsic) => intrinsic,
    /// One of an intrinsic's own attributes. They come in the order of its declaration, and
    /// [`InstRef::immediates`] gives them all.
    Immediate(u32) => immediate,
    /// Which optional operands follow the fixed ones.
    Roles(Roles) => roles,
    /// A member, a component or a direction.
    Index(u32) => index,
    /// The components that a swizzle takes.
    Lanes(Lanes) => lanes,
    /// The bytes from one element to the next, or the distance between two descriptors.
    Stride(u32) => stride,
    /// How the result is rounded, in place of the op's own way.
    Rounding(Rounding) => rounding,
    /// What a float op may assume, in place of the entry point's default.
    FastMath(FastMath) => fast_math,
    /// How the memory is accessed; for a copy, the destination.
    Access(Access) => access,
    /// The alignment of the address in bytes.
    Align(u32) => align,
    /// The invocations with which memory is ordered or made available.
    MemoryScope(Scope) => memory_scope,
    /// How the source of a copy is accessed.
    SourceAccess(Access) => source_access,
    /// The alignment of the source of a copy.
    SourceAlign(u32) => source_align,
    /// The invocations whose writes are made visible to the source of a copy.
    SourceScope(Scope) => source_scope,
    /// The invocations that take part.
    Scope(Scope) => scope,
    /// What is ordered. Without it, nothing is.
    Semantics(Semantics) => semantics,
    /// What is ordered when a comparison fails.
    FailureSemantics(Semantics) => failure_semantics,
    /// The operation of an atomic.
    Atomic(AtomicOp) => atomic,
    /// The ALU op that a reduction or a map applies.
    Alu(Op) => alu,
    /// Which earlier invocations a scan covers. Without it, all invocations are covered.
    Scan(Scan) => scan,
    /// The size of the groups that work apart.
    Cluster(u32) => cluster,
    /// The vertex stream. Without it, stream 0.
    Stream(u32) => stream,
    /// How integer texels are widened, in place of the image type's sign, or how a narrow output is.
    Extend(Sign) => extend,
    /// The format string.
    Format(Name) => format,
    /// What a ray query or a hit object is asked for.
    Property(RayProperty) => property,
    /// Which of a ray query's intersections is meant.
    Hit(Hit) => hit,
    /// How a cooperative matrix lies in memory.
    Order(MatrixOrder) => order,
    /// The signs and saturation of a cooperative matrix product.
    MatrixOperands(MatrixOperands) => matrix_operands,
    /// Which components of a cooperative matrix are combined.
    Reduction(MatrixReduction) => reduction,
    /// How the first factor of a matrix instruction is spread over the lanes.
    ATile(Tile) => a_tile,
    /// The same for the second factor.
    BTile(Tile) => b_tile,
    /// The same for the addend and the result.
    CTile(Tile) => c_tile,
    /// What the source asks of a construct.
    Hints(Hints) => hints,
    /// No iteration depends on one fewer than this many before it.
    DependencyLength(u32) => dependency_length,
    /// The fewest iterations.
    MinIterations(u32) => min_iterations,
    /// The most iterations.
    MaxIterations(u32) => max_iterations,
    /// The number of iterations is a multiple of this.
    IterationMultiple(u32) => iteration_multiple,
    /// The source asks for this many iterations to be peeled.
    PeelCount(u32) => peel_count,
    /// The source asks for the loop to be unrolled this many times.
    PartialCount(u32) => partial_count,
    /// The descriptor set.
    Set(u32) => set,
    /// The binding in the set.
    Binding(u32) => binding,
    /// Where a binding's first descriptor lies in its set, in the units of the pipeline layout.
    Offset(u32) => offset,
    /// The location in a stage interface, to which the `offset` operand is added.
    Location(u32) => location,
    /// How many locations, from the first, the `offset` operand can reach. Without it, one.
    Locations(u32) => locations,
    /// The first component: at a location in units of 32 bits, and of a built-in in its own.
    Component(u32) => component,
    /// The built-in that is meant, in place of a location.
    BuiltIn(BuiltIn) => builtin,
    /// How an input or output is interpolated, and what there is one of it for.
    Qualifiers(QualifierFlags) => qualifiers,
    /// The transform feedback buffer that captures an output.
    XfbBuffer(u32) => xfb_buffer,
    /// The bytes from the start of a vertex's record in that buffer to the output.
    XfbOffset(u32) => xfb_offset,
    /// The bytes from one vertex's record in that buffer to the next.
    XfbStride(u32) => xfb_stride,
}

/// `key=value`, as in IR text. One that refers to something else in the module shows only its key.
impl fmt::Display for Attr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.key().name())?;
        self.word().map_or(Ok(()), |word| write!(f, "={word}"))
    }
}
