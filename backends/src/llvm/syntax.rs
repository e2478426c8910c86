//! LLVM's syntax: types, values, and a buffer of instructions.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Write};

use spv2ir_ir::{Scalar, Type};

/// An LLVM type that a value can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ty {
    Void,
    /// A scalar or a vector, as in the IR.
    Number(Type),
    I128,
    /// A pointer into the address space of this number.
    Pointer(u32),
}

impl Ty {
    pub const BOOL: Self = Self::Number(Type::BOOL);
    pub const I8: Self = Self::of(Scalar::I8);
    pub const I16: Self = Self::of(Scalar::I16);
    pub const I32: Self = Self::Number(Type::I32);
    pub const I64: Self = Self::Number(Type::I64);
    /// A pointer that can point anywhere.
    pub const FLAT: Self = Self::Pointer(0);

    pub const fn of(scalar: Scalar) -> Self {
        Self::Number(Type::scalar(scalar))
    }

    pub fn int(bits: u32) -> Self {
        Scalar::int(bits).map_or(Self::I128, Self::of)
    }

    /// The element of a number. Anything else counts as a 64-bit integer.
    pub fn scalar(self) -> Scalar {
        match self {
            Self::Number(ty) => ty.element().unwrap_or(Scalar::I64),
            _ => Scalar::I64,
        }
    }

    pub fn bits(self) -> u32 {
        if self == Self::I128 { 128 } else { self.scalar().bits() }
    }

    /// The constant whose low bits are these.
    pub fn constant(self, bits: u64) -> Val {
        Val { ty: self, name: Name::Bits(self.scalar(), bits & self.scalar().mask()) }
    }

    pub fn word(self, word: &'static str) -> Val {
        Val { ty: self, name: Name::Word(word) }
    }
}

impl Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Void => f.write_str("void"),
            Self::Pointer(0) => f.write_str("ptr"),
            Self::Pointer(space) => write!(f, "ptr addrspace({space})"),
            Self::Number(ty) if ty.is_vector() => {
                write!(f, "<{} x {}>", ty.count(), Self::of(self.scalar()))
            }
            _ => match self.scalar() {
                Scalar::F16 => f.write_str("half"),
                Scalar::F32 => f.write_str("float"),
                Scalar::F64 => f.write_str("double"),
                _ => write!(f, "i{}", self.bits()),
            },
        }
    }
}

/// A value without its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Name {
    Register(u32),
    /// A variable or function of the module. No kernel's symbol starts as these do.
    Global(u32),
    Bits(Scalar, u64),
    Word(&'static str),
}

impl Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Register(number) => write!(f, "%v{number}"),
            Self::Global(number) => write!(f, "@__spv2ir_{number}"),
            Self::Word(word) => f.write_str(word),
            Self::Bits(Scalar::Bool, bits) => write!(f, "{}", bits != 0),
            Self::Bits(Scalar::F16, bits) => write!(f, "0xH{bits:04X}"),
            Self::Bits(Scalar::F64, bits) => write!(f, "0x{bits:016X}"),
            // A float is spelt as the double of equal value. Converting a NaN could change it.
            Self::Bits(Scalar::F32, bits) => match f32::from_bits(bits as u32) {
                float if float.is_nan() => write!(f, "bitcast (i32 {bits} to float)"),
                float => write!(f, "0x{:016X}", f64::from(float).to_bits()),
            },
            Self::Bits(scalar, bits) => write!(f, "{}", scalar.sign_extend(bits)),
        }
    }
}

/// A value. It displays with its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Val {
    pub ty: Ty,
    pub name: Name,
}

impl Display for Val {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.ty, self.name)
    }
}

/// Items with commas between them.
pub(super) fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// Writes an instruction, in the manner of `format!`. Given a type, it returns the result.
macro_rules! emit {
    ($code:expr, $format:literal $($arguments:tt)*) => {
        $code.line(format_args!($format $($arguments)*))
    };
    ($code:expr, $ty:expr, $($format:tt)*) => {
        $code.assign($ty, format_args!($($format)*))
    };
}
pub(super) use emit;

/// The module being written.
#[derive(Default)]
pub(super) struct Code {
    /// The instructions of the current block.
    pub block: String,
    /// Instructions for the start of the current function.
    pub frame: String,
    /// Variables and finished functions.
    pub definitions: String,
    /// The registers that the current function has used.
    pub registers: u32,
    /// The places so far at which the host's invocations wait for each other.
    pub sites: u32,
    globals: u32,
    declarations: BTreeMap<String, String>,
    nodes: Vec<String>,
    named_nodes: BTreeMap<&'static str, Vec<String>>,
}

impl Code {
    pub fn register(&mut self, ty: Ty) -> Val {
        self.registers += 1;
        Val { ty, name: Name::Register(self.registers - 1) }
    }

    pub fn global(&mut self, space: u32) -> Val {
        self.globals += 1;
        Val { ty: Ty::Pointer(space), name: Name::Global(self.globals - 1) }
    }

    pub fn line(&mut self, inst: fmt::Arguments<'_>) {
        let _ = writeln!(self.block, "  {inst}");
    }

    pub fn assign(&mut self, ty: Ty, inst: fmt::Arguments<'_>) -> Val {
        let result = self.register(ty);
        match ty {
            Ty::Void => self.line(inst),
            _ => self.line(format_args!("{} = {inst}", result.name)),
        }
        result
    }

    /// Flat memory for 8-byte words, which lasts as long as the current function.
    pub fn allocate_in_frame(&mut self, bytes: usize) -> Val {
        let memory = self.register(Ty::FLAT);
        let _ = writeln!(self.frame, "  {} = alloca [{bytes} x i8], align 8", memory.name);
        memory
    }

    pub fn define(&mut self, definition: fmt::Arguments<'_>) {
        let _ = writeln!(self.definitions, "{definition}\n");
    }

    /// Adds a line that declares `symbol`, unless there is one.
    pub fn declare(&mut self, symbol: &str, declaration: impl FnOnce() -> String) {
        if !self.declarations.contains_key(symbol) {
            self.declarations.insert(symbol.into(), declaration());
        }
    }

    /// Adds a metadata node, given its own reference, and returns that reference.
    pub fn node(&mut self, content: impl FnOnce(&str) -> String) -> String {
        let reference = format!("!{}", self.nodes.len());
        self.nodes.push(format!("{reference} = {}", content(&reference)));
        reference
    }

    /// Adds a node to a named list.
    pub fn annotate(&mut self, name: &'static str, content: fmt::Arguments<'_>) {
        let node = self.node(|_| format!("!{{{content}}}"));
        self.named_nodes.entry(name).or_default().push(node);
    }

    /// Calls a function that is defined elsewhere, between a prefix and a suffix.
    pub fn call_with(
        &mut self,
        [before, after]: [&str; 2],
        ty: Ty,
        callee: &str,
        arguments: &[Val],
    ) -> Val {
        let types = arguments.iter().map(|argument| argument.ty);
        self.declare(callee, || format!("declare {ty} @{callee}({})", list(types)));
        emit!(self, ty, "call{before} {ty} @{callee}({}){after}", list(arguments))
    }

    pub fn call(&mut self, ty: Ty, callee: &str, arguments: &[Val]) -> Val {
        self.call_with(["", ""], ty, callee, arguments)
    }

    /// A call whose effect depends on which invocations make it together.
    pub fn call_together(&mut self, ty: Ty, callee: &str, arguments: &[Val]) -> Val {
        self.call_with(["", " convergent nomerge"], ty, callee, arguments)
    }

    /// An instruction such as `add` on two values of one type.
    pub fn binary(&mut self, op: &str, a: Val, b: Val) -> Val {
        emit!(self, a.ty, "{op} {a}, {}", b.name)
    }

    pub fn compare(&mut self, op: &str, a: Val, b: Val) -> Val {
        emit!(self, Ty::BOOL, "{op} {a}, {}", b.name)
    }

    pub fn select(&mut self, condition: Val, a: Val, b: Val) -> Val {
        emit!(self, a.ty, "select {condition}, {a}, {b}")
    }

    pub fn extract(&mut self, vector: Val, index: u32) -> Val {
        emit!(self, Ty::of(vector.ty.scalar()), "extractelement {vector}, i32 {index}")
    }

    /// A conversion, unless the value already has the type.
    pub fn cast(&mut self, op: &str, value: Val, ty: Ty) -> Val {
        if value.ty == ty { value } else { emit!(self, ty, "{op} {value} to {ty}") }
    }

    /// A number at another width, by `extension` if that is greater.
    pub fn resize(&mut self, extension: &str, value: Val, ty: Ty) -> Val {
        let truncation = if ty.scalar().is_float() { "fptrunc" } else { "trunc" };
        self.cast(if ty.bits() < value.ty.bits() { truncation } else { extension }, value, ty)
    }

    /// The pointer a signed number of bytes further on.
    pub fn offset(&mut self, pointer: Val, bytes: Val) -> Val {
        match bytes.name {
            Name::Bits(_, 0) => pointer,
            _ => emit!(self, pointer.ty, "getelementptr i8, {pointer}, {bytes}"),
        }
    }

    /// Loads from memory that does not change during a launch.
    pub fn load_invariant(&mut self, ty: Ty, base: Val, offset: u32) -> Val {
        let pointer = self.offset(base, Ty::I64.constant(offset.into()));
        emit!(self, ty, "load {ty}, {pointer}, !invariant.load !{{}}")
    }

    pub fn finish(self, header: &str) -> String {
        let named =
            self.named_nodes.iter().map(|(name, nodes)| format!("!{name} = !{{{}}}", list(nodes)));
        let mut text = format!("{header}\n{}", self.definitions);
        for line in self.declarations.into_values().chain(named).chain(self.nodes) {
            let _ = writeln!(text, "{line}");
        }
        text
    }
}
