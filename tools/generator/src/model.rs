//! The generator's own form of a program: SSA over a control-flow graph.

use std::collections::BTreeSet;

use smallvec::SmallVec;
use spirv::{Op, StorageClass};

use crate::graph::{BlockId, Graph};
use crate::types::{Data, Type};

pub const INPUTS_PER_INVOCATION: u32 = 4;

/// The words of output that an invocation owns. The first takes its hash. They are whole pairs.
pub const CELLS_PER_INVOCATION: u32 = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flavor {
    Shader,
    Kernel,
}

impl Flavor {
    /// A pointer to a word of a buffer.
    pub fn cell(self) -> Type {
        match self {
            Flavor::Shader => Type::Pointer(StorageClass::StorageBuffer, Data::U32),
            Flavor::Kernel => Type::Pointer(StorageClass::CrossWorkgroup, Data::U32),
        }
    }
}

/// A further place at which a program wants its output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// This binding of set 0, or this argument of a kernel.
    Numbered(u32),
    /// Its device address, at this byte of the push constants.
    Address(u32),
}

/// An index into [`Module::types`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Value(pub usize);

pub struct Instruction {
    pub op: Op,
    /// Of type void where the instruction has no result.
    pub result: Value,
    pub operands: SmallVec<[Value; 3]>,
    /// An extended instruction has its number in GLSL.std.450 here, even in a kernel.
    pub literals: SmallVec<[u32; 4]>,
}

pub struct Phi {
    pub result: Value,
    pub incoming: Vec<(BlockId, Value)>,
}

/// The contents of a node of the graph.
#[derive(Default)]
pub struct Block {
    pub phis: Vec<Phi>,
    pub body: Vec<Instruction>,
    /// The terminator's condition, selector or returned value.
    pub operand: Option<Value>,
    /// A switch's literals: one for each target after the default.
    pub literals: Vec<u64>,
}

pub struct Function {
    /// Has the type that the function returns.
    pub name: Value,
    pub parameters: Vec<Value>,
    pub variables: Vec<Instruction>,
    pub graph: Graph,
    pub blocks: Vec<Block>,
    pub file_order: Vec<BlockId>,
}

pub struct Module {
    pub flavor: Flavor,
    pub invocations: u32,
    /// Whether pointers to cells may go through phis, selects and calls, and those to workgroup
    /// memory through selects.
    pub variable_pointers: bool,
    /// Whether variables and pointer parameters may name the same memory.
    pub aliases: bool,
    /// Whether floats round to the nearest even, so that there may be [`Self::rounded`] results.
    pub rounds: bool,
    /// The float results that round, and so are marked exact.
    pub rounded: BTreeSet<Value>,
    pub types: Vec<Type>,
    /// The constants, and the workgroup variable.
    pub constants: Vec<Instruction>,
    pub privates: Vec<Instruction>,
    pub invocation_id: Value,
    /// The input and the output: a shader's variables, or a kernel's parameters.
    pub buffers: [Value; 2],
    /// Other names for the output: a shader's variables at any binding, the push constants
    /// that hold its address, and a kernel's third parameter or its cast of the second.
    pub views: Vec<Value>,
    /// The views that the caller binds to the output a second time, and where.
    pub rebound: Vec<(Value, Binding)>,
    /// The workgroup variable, with a slot for each invocation.
    pub slots: Option<Value>,
    /// Callees come before their callers, so the entry point is the last.
    pub functions: Vec<Function>,
}

impl Module {
    pub const ENTRY_NAME: &str = "main";

    pub fn type_of(&self, value: Value) -> Type {
        self.types[value.0]
    }

    pub fn new_value(&mut self, ty: Type) -> Value {
        self.types.push(ty);
        Value(self.types.len() - 1)
    }

    /// The push constants, if they hold addresses of the output.
    pub fn addresses(&self) -> Option<Value> {
        self.views.iter().copied().find(|&it| self.type_of(it).data() == Data::Addresses)
    }

    pub fn entry_point(&self) -> &Function {
        &self.functions[self.functions.len() - 1]
    }
}
