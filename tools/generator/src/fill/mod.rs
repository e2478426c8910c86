//! Fills graphs with instructions.
//!
//! Blocks are filled down the dominator tree, and take their operands from a pool of all the values
//! that dominate them, whatever constructs lie between. Every value that joins the pool is hashed,
//! in its own block or in one that it dominates.

mod arithmetic;
mod branches;
mod float_idioms;
mod floats;
mod functions;
mod hash;
mod idioms;
mod memory;
mod phis;
mod sharing;
mod statements;
mod values;

use std::collections::{BTreeMap, BTreeSet};

use spirv::{Op, StorageClass};

use crate::graph::BlockId;
use crate::model::{Binding, Block, Flavor, Instruction, Module, Value};
use crate::random::Random;
use crate::types::{Data, Type};

pub fn module(flavor: Flavor, random: &mut Random) -> Module {
    let module = Module {
        flavor,
        invocations: random.pick(&[3, 4, 5, 8]),
        variable_pointers: random.one_in(if flavor == Flavor::Kernel { 2 } else { 4 }),
        aliases: random.one_in(2),
        rounds: random.one_in(2),
        rounded: BTreeSet::new(),
        types: vec![Type::Void],
        constants: Vec::new(),
        privates: Vec::new(),
        invocation_id: VOID,
        buffers: [VOID; 2],
        views: Vec::new(),
        rebound: Vec::new(),
        slots: None,
        functions: Vec::new(),
    };
    let mut filler = Filler {
        random,
        module,
        scalars: BTreeMap::new(),
        composites: BTreeMap::new(),
        frame: Frame::default(),
        block: Block::default(),
        state: State::default(),
    };
    filler.declare_globals();
    for _ in 0..filler.random.pick(&[0, 0, 1, 1, 2, 3]) {
        filler.callee();
    }
    filler.entry_point();
    filler.module
}

/// The result of instructions that have none.
const VOID: Value = Value(0);

struct Filler<'a> {
    random: &'a mut Random,
    module: Module,
    scalars: BTreeMap<(Data, u64), Value>,
    /// Composite constants, for reuse: they are long.
    composites: BTreeMap<Data, Vec<Value>>,
    frame: Frame,
    block: Block,
    state: State,
}

/// What is known of the function being filled.
#[derive(Default)]
struct Frame {
    variables: Vec<Instruction>,
    /// The variables and pointer parameters that statements use: what a shader may pass to a call.
    objects: Vec<Value>,
    /// Where the hash goes on return. With none, it is the function's result.
    report: Option<Value>,
    name: Value,
    /// The invocation's index.
    invocation: Value,
    /// Whether it may name the buffers and the views, beside the cells that it is given.
    sees_buffers: bool,
    objects_may_overlap: bool,
    /// Whether a pointer to an output cell is always in the pool, and may travel as a value.
    has_cells: bool,
    calls_left: usize,
    /// The variables that hold the hash and the fuel between blocks. With none, phis do.
    hash_variable: Option<Value>,
    fuel_variable: Option<Value>,
    /// For each loop header, the trips made before this one, and with this one.
    trips: BTreeMap<BlockId, [Value; 2]>,
    /// The formulas so far, which other blocks may repeat.
    recipes: Vec<idioms::Recipe>,
}

/// What a block hands to those that it dominates.
#[derive(Clone, Default)]
struct State {
    pool: Vec<Value>,
    /// A few words, mostly small, that formulas and conditions keep coming back to.
    subjects: Vec<Value>,
    hash: Value,
    /// Only in kernels.
    fuel: Option<Value>,
}

impl Filler<'_> {
    fn is_kernel(&self) -> bool {
        self.module.flavor == Flavor::Kernel
    }

    fn declare_views(&mut self, buffer: Type) {
        let kinds: &[Data] =
            if self.is_kernel() { &[Data::U32] } else { &[Data::Buffer, Data::PairBuffer] };
        for (&data, number) in kinds.iter().zip(2..) {
            let view = self.module.new_value(buffer.with_data(data));
            self.module.views.push(view);
            if self.is_kernel() || self.random.one_in(2) {
                self.module.rebound.push((view, Binding::Numbered(number)));
            }
        }
        if !self.is_kernel() && self.random.one_in(2) {
            let ty = Type::Pointer(StorageClass::PushConstant, Data::Addresses);
            let view = self.module.new_value(ty);
            self.module.views.push(view);
            self.module.rebound.extend([0, 8].map(|offset| (view, Binding::Address(offset))));
        }
    }

    fn declare_globals(&mut self) {
        let (id, buffer) = match self.module.flavor {
            Flavor::Shader => {
                (Data::UVec3, Type::Pointer(StorageClass::StorageBuffer, Data::Buffer))
            }
            Flavor::Kernel => (Data::U64Vec3, Flavor::Kernel.cell()),
        };
        self.module.invocation_id = self.module.new_value(Type::Pointer(StorageClass::Input, id));
        self.module.buffers = [(); 2].map(|()| self.module.new_value(buffer));
        if self.module.aliases {
            self.declare_views(buffer);
        }
        if self.random.one_in(2) {
            let ty = Type::Pointer(StorageClass::Workgroup, Data::Slots);
            let variable = self.instruction(Op::Variable, ty, &[], &[]);
            self.module.slots = Some(variable.result);
            self.module.constants.push(variable);
        }
        for _ in 0..if self.is_kernel() { 0 } else { self.random.below(3) } {
            let data = self.storable_data();
            let initializer = self.constant(data);
            let ty = Type::Pointer(StorageClass::Private, data);
            let variable = self.instruction(Op::Variable, ty, &[initializer], &[]);
            self.module.privates.push(variable);
        }
    }
}
