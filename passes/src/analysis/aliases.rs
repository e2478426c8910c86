//! Where an access lies, and whether two can touch the same bytes.

use spv2ir_ir::{
    Access, Class, Def, InstRef, Module, Op, Owner, Properties, Scalar, Space, Type, Value,
    VariableDef,
};

use crate::rewrite::query::{accessed_type, align_after, is_access_at};

/// The most dynamic terms that an offset is taken apart into.
const MAX_TERMS: usize = 4;
/// The most instructions that are looked through for one offset.
const MAX_STEPS: u32 = 16;
/// A kernel's later parameters are not searched for `restrict`.
const MAX_PARAMS: usize = 32;

/// Gives the [`Address`] of each load, store and atomic that has a base and an offset.
///
/// ```
/// # use spv2ir_ir::Module;
/// # use spv2ir_passes::analysis::Aliases;
/// let module: Module = "
///     var @tile: workgroup [64 x i32]
///     fn @f(%i: i32, %j: i32) {
///       %row = imul %i, 8
///       %next = iadd %row, 4
///       store_at @tile, %row, i32 1 align=4
///       store_at @tile, %next, i32 2 align=4
///       store_at @tile, %j, i32 3 align=4
///     }"
/// .parse()?;
/// let aliases = Aliases::of(&module);
/// let all: Vec<_> = module.insts().filter_map(|it| aliases.address(&module, it)).collect();
/// assert_eq!(all[0].distance_to(&all[1]), Some(4));
/// assert!(!all[0].may_alias(&all[1]) && all[0].may_alias(&all[2]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Aliases {
    /// The sets and bindings whose variables are all `restrict`, in order.
    restricted: Vec<(u32, u32)>,
}

/// The bytes that an access touches: a base, a sum of multiples of values, and a constant.
///
/// Two addresses are compared as if each value were the same in both, so no loop may start a new
/// iteration between their accesses.
#[derive(Clone, Copy, Debug)]
pub struct Address {
    origin: Origin,
    constant: i64,
    bytes: u32,
    align: u32,
    is_restrict: bool,
}

/// All of an address but its constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Origin {
    root: Root,
    space: Space,
    /// The type at which the offset wraps.
    width: Scalar,
    /// Sorted, so that equal sums are equal arrays.
    terms: [Option<Term>; MAX_TERMS],
}

/// A value of another type than the offset's stands for its `sconvert` or its `ptr_to_int`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Term {
    value: Value,
    scale: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Root {
    /// A variable or a `local` that shares its memory with no other.
    Object(Value),
    /// The start of a buffer. A variable has no index.
    Buffer { set: u32, binding: u32, index: Option<Value> },
    /// A function's parameter.
    Param(Value),
    /// The address 0: the terms hold the pointer, as an integer.
    Absolute,
    /// A pointer that may point anywhere in its space.
    Unknown(Value),
}

impl Aliases {
    /// Reads a module's declarations.
    pub fn of(module: &Module) -> Self {
        let buffers = |restrict: bool| {
            let all = module.variables().map(|it| it.1).filter(|it| it.space() == Space::Storage);
            all.filter(move |it| is_restrict(it.qualifiers.access) == restrict).filter_map(binding)
        };
        let mut restricted: Vec<_> = buffers(true).collect();
        if !restricted.is_empty() {
            let mut others: Vec<_> = buffers(false).collect();
            others.sort_unstable();
            restricted.retain(|it| others.binary_search(it).is_err());
            restricted.sort_unstable();
        }
        Self { restricted }
    }

    /// The address of an instruction, if it is one of the `_at` and `_if` accesses.
    pub fn address(&self, module: &Module, access: InstRef<'_>) -> Option<Address> {
        let &[base, offset, ..] = access.operands() else { return None };
        is_access_at(access.op()).then_some(())?;
        let (space, width) = (module.type_of(base).space()?, module.type_of(offset).element()?);
        let mut sum = Sum::new(module, width);
        let (mut root, mut is_restrict) = root(module, base, space);
        let integer = module.producer(base).filter(|it| it.op() == Op::IntToPtr);
        if let Some(integer) = integer.map(|it| it.operands()[0])
            && module.type_of(integer) == module.environment().address_type()
            && module.type_of(integer) == Type::scalar(width)
        {
            root = Root::Absolute;
            sum.add(integer, 1);
        }
        sum.add(offset, 1);
        if sum.has_overflowed {
            (root, sum) = (self::root(module, base, space).0, Sum::new(module, width));
            sum.add_term(offset, 1);
        }
        if let Root::Buffer { set, binding, .. } = root {
            is_restrict = self.restricted.binary_search(&(set, binding)).is_ok();
        }
        sum.terms.sort_unstable();
        Some(Address {
            origin: Origin { root, space, width, terms: sum.terms },
            constant: width.sign_extend(sum.constant as u64),
            bytes: module.types.extent(accessed_type(module, access)) as u32,
            align: access.align().unwrap_or(1),
            is_restrict,
        })
    }
}

fn binding(variable: &VariableDef) -> Option<(u32, u32)> {
    Some((variable.qualifiers.set.unwrap_or(0), variable.qualifiers.binding?))
}

fn is_restrict(access: Access) -> bool {
    access & (Access::RESTRICT | Access::ALIASED) == Access::RESTRICT
}

/// What a base points into, and whether it is a `restrict` parameter.
fn root(module: &Module, base: Value, space: Space) -> (Root, bool) {
    let root = match module.def(base) {
        Def::Result(inst) => match module.inst(inst) {
            it if it.op() == Op::Local => Some(Root::Object(base)),
            it if it.op() == Op::Descriptor => it
                .set()
                .zip(it.binding())
                .map(|(set, binding)| Root::Buffer { set, binding, index: Some(it.operands()[0]) }),
            _ => None,
        },
        Def::Variable(variable) if module.type_of(base).points_into_buffer() => {
            let place = binding(module.variable(variable));
            place.map(|(set, binding)| Root::Buffer { set, binding, index: None })
        }
        Def::Variable(variable) => {
            let def = module.variable(variable);
            let is_apart = match space {
                // Explicitly laid out blocks all start at one address.
                Space::Workgroup => def.ty().is_some_and(|ty| !module.types.is_block(ty)),
                Space::Private | Space::Global | Space::Constant => true,
                _ => false,
            };
            (is_apart && !def.qualifiers.access.contains(Access::ALIASED))
                .then_some(Root::Object(base))
        }
        Def::Param(region) => {
            let Owner::Function(function) = module.region(region).owner() else {
                return (Root::Unknown(base), false);
            };
            // A split aggregate would put the two lists out of step.
            let declared = module.function(function).params.iter().take(MAX_PARAMS);
            let plain = declared.take_while(|it| !module.types.is_aggregate(it.ty));
            let found = plain.zip(module.region(region).params()).find(|it| *it.1 == base);
            return (
                Root::Param(base),
                found.is_some_and(|it| is_restrict(it.0.qualifiers.access)),
            );
        }
        _ => None,
    };
    (root.unwrap_or(Root::Unknown(base)), false)
}

/// An offset that is being taken apart. Its arithmetic wraps, as the offset's does.
struct Sum<'m> {
    module: &'m Module,
    width: Scalar,
    terms: [Option<Term>; MAX_TERMS],
    constant: i64,
    steps: u32,
    has_overflowed: bool,
}

impl<'m> Sum<'m> {
    fn new(module: &'m Module, width: Scalar) -> Self {
        let terms = [None; MAX_TERMS];
        Self { module, width, terms, constant: 0, steps: 0, has_overflowed: false }
    }

    fn add(&mut self, value: Value, scale: i64) {
        let module = self.module;
        if let Some(bits) = module.as_scalar(value) {
            self.constant = self.constant.wrapping_add(scale.wrapping_mul(bits as i64));
            return;
        }
        let Some(inst) = module.producer(value).filter(|_| self.steps < MAX_STEPS) else {
            return self.add_term(value, scale);
        };
        self.steps += 1;
        match (inst.op(), inst.operands()) {
            (op @ (Op::IAdd | Op::ISub), &[x, y]) => {
                self.add(x, scale);
                self.add(y, if op == Op::IAdd { scale } else { scale.wrapping_neg() });
            }
            (Op::SConvert | Op::PtrToInt, &[x]) => self.add_term(x, scale),
            _ => match as_multiple(module, inst) {
                Some((x, factor)) => self.add(x, scale.wrapping_mul(factor)),
                None => self.add_term(value, scale),
            },
        }
    }

    fn add_term(&mut self, value: Value, scale: i64) {
        let width = self.width;
        match self.terms.iter_mut().find(|it| it.is_none_or(|term| term.value == value)) {
            Some(slot) => {
                let sum = slot.map_or(0, |it| it.scale).wrapping_add(scale);
                *slot = Some(Term { value, scale: width.sign_extend(sum as u64) });
            }
            None => self.has_overflowed = true,
        }
    }
}

/// The value that a scalar instruction multiplies by a constant, and that constant.
pub(crate) fn as_multiple(module: &Module, inst: InstRef<'_>) -> Option<(Value, i64)> {
    match (inst.op(), inst.operands()) {
        (Op::IMul, &[x, y]) => {
            let by = |x, y| Some((x, module.as_scalar(y)? as i64));
            by(x, y).or_else(|| by(y, x))
        }
        (Op::Shl, &[x, count]) => {
            let bits = module.type_of(x).element()?.bits();
            module.as_scalar(count).filter(|&it| it < bits.into()).map(|it| (x, 1 << it))
        }
        _ => None,
    }
}

impl Address {
    /// Its address space.
    pub fn space(&self) -> Space {
        self.origin.space
    }

    /// The constant part of its offset.
    pub fn constant(&self) -> i64 {
        self.constant
    }

    /// How many bytes the access touches.
    pub fn bytes(&self) -> u32 {
        self.bytes
    }

    /// The alignment of the address that lies this many bytes further on.
    pub fn align_at(&self, distance: i64) -> u32 {
        align_after(self.align, distance as u64)
    }

    /// Whether it lies in a variable or a `local` of its own, which no pointer had to be followed to.
    pub(crate) fn is_in_object(&self) -> bool {
        matches!(self.origin.root, Root::Object(_))
    }

    /// How many bytes further on another address lies, if that is a constant.
    #[inline]
    pub fn distance_to(&self, other: &Self) -> Option<i64> {
        (self.origin == other.origin).then(|| self.between_constants(other))
    }

    #[inline]
    fn between_constants(&self, other: &Self) -> i64 {
        self.origin.width.sign_extend(other.constant.wrapping_sub(self.constant) as u64)
    }

    /// Whether the two accesses can touch the same byte.
    ///
    /// Buffers at different bindings can, unless one is `restrict`. So can a storage buffer and a
    /// device address, and two explicitly laid out workgroup blocks. Memory that a program cannot
    /// write is taken not to overlap memory that it can.
    pub fn may_alias(&self, other: &Self) -> bool {
        if !self.may_share_object(other) {
            return false;
        }
        let (ours, theirs) = (&self.origin, &other.origin);
        if (ours.root, ours.space, ours.width) != (theirs.root, theirs.space, theirs.width) {
            return true;
        }
        // Terms that differ move an address by multiples of their scales' common power of two.
        let mut period = ours.width.bits();
        if ours.terms != theirs.terms {
            let terms = ours.terms.iter().chain(&theirs.terms).flatten();
            period = terms.fold(period, |least, it| least.min(it.scale.trailing_zeros()));
        }
        let mask = u64::MAX.checked_shr(u64::BITS - period).unwrap_or(0);
        let ahead = self.between_constants(other) as u64;
        ahead & mask < self.bytes.into() || ahead.wrapping_neg() & mask < other.bytes.into()
    }

    /// Whether they can lie in the same variable or buffer, wherever in it.
    pub fn may_share_object(&self, other: &Self) -> bool {
        let is_restrict = self.is_restrict || other.is_restrict;
        spaces_overlap(self.space(), other.space())
            && match (self.origin.root, other.origin.root) {
                (Root::Object(a), Root::Object(b)) => a == b,
                (Root::Param(a), Root::Param(b)) => a == b || !is_restrict,
                (Root::Buffer { set, binding, .. }, Root::Buffer { set: s, binding: b, .. }) => {
                    (set, binding) == (s, b) || !is_restrict
                }
                _ => true,
            }
    }

    /// Whether an instruction that has no address, such as a barrier, an atomic or a call, can
    /// change these bytes, observe them, or order them with another invocation's accesses.
    pub fn is_ordered_by(&self, module: &Module, inst: InstRef<'_>) -> bool {
        Reach::of(module, inst).includes(self.space())
    }
}

fn spaces_overlap(a: Space, b: Space) -> bool {
    use Space::*;
    let family = |space| match space {
        Private => Function,
        Global => Storage,
        other => other,
    };
    match (family(a), family(b)) {
        (Generic, other) | (other, Generic) => !other.is_read_only(),
        (a, b) => a == b,
    }
}

/// The memory that an instruction may write, or order with other invocations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reach {
    Nothing,
    /// Buffers and device addresses, which a texel buffer may be a view of.
    Device,
    /// All that another invocation can see.
    Shared,
    Everything,
}

impl Reach {
    pub fn of(module: &Module, inst: InstRef<'_>) -> Self {
        let properties = inst.properties();
        let is_ordered = inst.access().is_some_and(|it| it.intersects(ORDERED));
        let orders = properties.contains(Properties::WRITES)
            || is_ordered && properties.contains(Properties::READS)
            // Code that counts on a subgroup's lockstep often has nothing else for a barrier.
            || inst.info().class == Class::Group && properties.contains(Properties::CONVERGENT);
        let is_shared = |&it: &Value| module.type_of(it).space().is_none_or(|it| !is_private(it));
        match inst.op() {
            _ if !orders => Self::Nothing,
            Op::StoreOutput | Op::EmitVertex | Op::EndPrimitive | Op::Assume => Self::Nothing,
            Op::ImageStore if !is_ordered => Self::Device,
            Op::Demote => Self::Shared,
            _ if matches!(inst.info().class, Class::Memory | Class::Texture | Class::Group)
                && inst.operands().iter().all(is_shared) =>
            {
                Self::Shared
            }
            _ => Self::Everything,
        }
    }

    pub fn includes(self, space: Space) -> bool {
        !space.is_read_only()
            && match self {
                Self::Nothing => false,
                Self::Device => spaces_overlap(space, Space::Storage),
                Self::Shared => !matches!(space, Space::Function | Space::Private),
                Self::Everything => true,
            }
    }
}

/// The qualifiers of an access that may pass a message between invocations, or must stay as it is.
pub(crate) const ORDERED: Access = Access::VOLATILE
    .union(Access::COHERENT)
    .union(Access::MAKE_AVAILABLE)
    .union(Access::MAKE_VISIBLE)
    .union(Access::WIDENED);

/// Whether a pointer into the space may point to an invocation's own memory.
fn is_private(space: Space) -> bool {
    spaces_overlap(space, Space::Function)
}
