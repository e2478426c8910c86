//! Functions: their signatures and prologues, and the walk over their blocks.
//!
//! A callee takes the hash as its first parameter. It returns the new hash if its result is a 32-bit
//! integer, and otherwise writes it through its second parameter.

use std::mem::take;

use spirv::{Op, StorageClass};

use super::{Filler, Frame, State};
use crate::graph::{BlockId, ENTRY, Edges, Graph, Node, Terminator, Tree};
use crate::model::{Block, CELLS_PER_INVOCATION, Function, INPUTS_PER_INVOCATION, Value};
use crate::shape;
use crate::types::{Data, Type};

impl Filler<'_> {
    pub fn callee(&mut self) {
        let has_cells = self.module.variable_pointers && self.random.one_in(2);
        let aliases = self.module.aliases;
        // Unless it is aliased, a cell that is passed must not be reached by the buffer's name too.
        let sees_buffers = !self.is_kernel() && (aliases || !self.module.variable_pointers);
        self.frame = Frame {
            has_cells,
            sees_buffers,
            objects_may_overlap: aliases,
            calls_left: 1,
            ..Frame::default()
        };
        self.frame.invocation = self.invocation();
        let result = if self.random.one_in(6) { Type::Void } else { self.any_type() };
        self.frame.name = self.module.new_value(result);
        let hash = self.module.new_value(Data::U32.into());
        self.state = State { hash, pool: vec![hash], ..State::default() };
        let mut parameters = vec![hash];
        if result != Data::U32.into() {
            let ty = Type::Pointer(StorageClass::Function, Data::U32);
            self.frame.report = Some(self.module.new_value(ty));
            parameters.extend(self.frame.report);
        }
        let mut types = Vec::from_iter(has_cells.then_some(self.module.flavor.cell()));
        for _ in 0..self.random.below(4) {
            let pointer = Type::Pointer(StorageClass::Function, self.storable_data());
            types.push(if self.random.one_in(2) { pointer } else { self.any_data().into() });
        }
        if aliases {
            // Callers tend to pass one object for both of a pair, or a private that the callee names.
            let privates = self.module.privates.iter().map(|it| self.module.type_of(it.result));
            let pointers: Vec<Type> =
                types.iter().copied().filter(|ty| ty.is_pointer()).chain(privates).collect();
            let any = Type::Pointer(StorageClass::Function, Data::ShortArray);
            types.extend(self.random.try_pick(&pointers).map_or(vec![any; 2], |ty| vec![ty]));
        }
        for ty in types {
            let parameter = self.module.new_value(ty);
            parameters.push(parameter);
            match ty {
                Type::Pointer(StorageClass::Function | StorageClass::Private, _) => {
                    self.add_object(parameter)
                }
                _ => self.state.pool.push(parameter),
            }
            self.observe(parameter);
        }
        let size = self.random.below(4);
        self.function(parameters, size);
    }

    pub fn entry_point(&mut self) {
        let name = self.module.new_value(Type::Void);
        let has_cells = self.module.variable_pointers;
        let invocation = self.invocation();
        self.frame = Frame {
            name,
            has_cells,
            invocation,
            sees_buffers: true,
            calls_left: 3,
            ..Frame::default()
        };
        self.state = State { hash: invocation, pool: vec![invocation], ..State::default() };

        let [input, output] = self.module.buffers;
        let first_input = self.apply(Op::IMul, invocation, INPUTS_PER_INVOCATION.into());
        for offset in 0..2 {
            let index = self.apply(Op::IAdd, first_input, offset);
            let pointer = self.element(input, index);
            let value = self.load(pointer);
            self.observe(value);
            self.state.pool.push(value);
        }
        let hash_cell = self.apply(Op::IMul, invocation, CELLS_PER_INVOCATION.into());
        self.frame.report = Some(self.element(output, hash_cell));
        let cell = self.cell_of(output);
        self.state.pool.push(cell);
        if self.is_kernel() && self.module.aliases {
            let pairs = self.module.flavor.cell().with_data(Data::UVec2);
            let cast = self.emit(Op::Bitcast, pairs, &[output]);
            self.module.views.push(cast);
        }
        if let Some(slot) = self.own_slot() {
            self.overwrite(slot);
            self.share(slot);
        }

        let arguments =
            [input, output].into_iter().chain(self.module.rebound.iter().map(|it| it.0));
        let parameters = if self.is_kernel() { arguments.collect() } else { Vec::new() };
        let size = self.random.within(1..=14);
        self.function(parameters, size);
    }

    fn invocation(&mut self) -> Value {
        let id = self.load(self.module.invocation_id);
        let x = self.extract(id, 0);
        if self.is_kernel() { self.emit(Op::UConvert, Data::U32, &[x]) } else { x }
    }

    fn own_slot(&mut self) -> Option<Value> {
        let operands = [self.module.slots?, self.frame.invocation];
        Some(self.emit(
            Op::AccessChain,
            Type::Pointer(StorageClass::Workgroup, Data::Slot),
            &operands,
        ))
    }

    /// Finishes the prologue that is under way in the entry block, and adds the rest.
    fn function(&mut self, parameters: Vec<Value>, size: usize) {
        self.declare_objects();
        self.probe_parameters(&parameters);
        self.add_subject();
        if self.random.one_in(4) {
            let variable = self.variable(Data::U32, None);
            self.store(variable, self.state.hash);
            self.frame.hash_variable = Some(variable);
        }
        let graph = if self.is_kernel() {
            let fuel = self.u32(2 + 2 * size);
            self.state.fuel = Some(fuel);
            self.frame.fuel_variable =
                self.random.one_in(3).then(|| self.variable(Data::U32, Some(fuel)));
            let blocks = 2 + size + self.random.within(0..=size);
            shape::unstructured::graph(self.random, blocks)
        } else {
            shape::structured::graph(self.random, size)
        };
        let tree = Tree::new(&graph);
        let blocks = self.blocks(&graph, &tree);
        let file_order =
            if self.random.one_in(2) { tree.shuffled_order(self.random) } else { tree.order };
        let Frame { name, variables, .. } = take(&mut self.frame);
        let function = Function { name, parameters, variables, graph, blocks, file_order };
        self.module.functions.push(function);
    }

    /// Interleaves accesses through each pointer parameter and another name that it may have.
    fn probe_parameters(&mut self, parameters: &[Value]) {
        for &parameter in parameters {
            let ty = self.module.type_of(parameter);
            if ty.is_pointer() && self.state.pool.contains(&parameter) {
                let is_other = |&it: &Value| it != parameter && self.module.type_of(it) == ty;
                let other = self.state.pool.iter().copied().find(is_other);
                self.interleave([parameter, other.unwrap_or(parameter)]);
            }
        }
    }

    fn declare_objects(&mut self) {
        if let Some(slot) = self.own_slot() {
            self.add_object(slot);
        }
        for index in 0..self.module.privates.len() {
            self.add_object(self.module.privates[index].result);
        }
        for _ in 0..self.random.below(4) {
            let data = self.storable_data();
            let initializer = self.random.one_in(2).then(|| self.constant(data));
            let variable = self.variable(data, initializer);
            if initializer.is_none() {
                let value = self.operand(data);
                self.store(variable, value);
            }
            self.add_object(variable);
        }
    }

    fn blocks(&mut self, graph: &Graph, tree: &Tree) -> Vec<Block> {
        let predecessors = graph.predecessors(Edges::Branches);
        let count = graph.nodes.len();
        let mut blocks: Vec<Block> = (0..count).map(|_| Block::default()).collect();
        let mut states = vec![State::default(); count];
        let mut sources = vec![Vec::new(); count];
        let mut postponed = vec![Vec::new(); count];
        for &id in &tree.order {
            let node = &graph.nodes[id];
            if id != ENTRY {
                self.state = states[tree.parents[id]].clone();
            }
            let inherited = self.state.pool.len();
            let edges = predecessors[id].len();
            let is_loop_header = node.continue_target.is_some();
            if edges > 1 || is_loop_header || (edges == 1 && self.random.one_in(12)) {
                sources[id] = self.declare_phis(id, is_loop_header);
            }
            self.block_body(id, node, inherited, tree, &mut postponed);
            blocks[id] = take(&mut self.block);
            states[id] = take(&mut self.state);
        }
        for (to, block) in blocks.iter_mut().enumerate() {
            for (phi, &source) in block.phis.iter_mut().zip(&sources[to]) {
                for &from in &predecessors[to] {
                    let state = &mut states[from];
                    let value = self.incoming(phi.result, source, [from, to], tree, state);
                    phi.incoming.push((from, value));
                }
                self.random.shuffle(&mut phi.incoming);
            }
            self.random.shuffle(&mut block.phis);
        }
        blocks
    }

    /// `postponed` holds, for each block, the values of its dominators that it has to hash.
    fn block_body(
        &mut self,
        id: BlockId,
        node: &Node,
        inherited: usize,
        tree: &Tree,
        postponed: &mut [Vec<Value>],
    ) {
        let is_idle = self.state.pool.len() == inherited && postponed[id].is_empty();
        let stays_empty = match node.terminator {
            Terminator::Unreachable => true,
            Terminator::Branch => is_idle && self.random.one_in(5),
            _ => false,
        };
        if stays_empty {
            return;
        }
        if is_idle && self.frame.hash_variable.is_none() && self.random.one_in(3) {
            return self.light_body(node);
        }
        if let Some(variable) = self.frame.hash_variable {
            self.state.hash = self.load(variable);
        }
        let mark = self.random.word();
        let mark = self.splat(Data::U32, mark);
        self.observe(mark);
        for _ in 0..self.random.pick(&[0, 1, 1, 2, 3, 4]) {
            let value = self.statement();
            self.state.pool.extend(value);
        }
        for index in inherited..self.state.pool.len() {
            let later = self.random.one_in(4).then(|| self.dominated_block(id, tree));
            postponed[later.unwrap_or(id)].push(self.state.pool[index]);
        }
        for value in take(&mut postponed[id]) {
            self.observe(value);
        }
        if self.random.one_in(3) {
            self.state.pool.push(self.state.hash);
        }
        if let Some(variable) = self.frame.hash_variable {
            self.store(variable, self.state.hash);
        }
        self.block.operand = self.terminator_operand(node);
    }

    /// A block that does so little that its branch may be flattened, or merged with another.
    fn light_body(&mut self, node: &Node) {
        if self.random.one_in(2) {
            let operands = [self.state.hash, self.formula()];
            self.state.hash = self.emit(Op::IAdd, Data::U32, &operands);
        } else if let Some(pointer) = self.find(Type::is_pointer).filter(|_| node.merge.is_none()) {
            self.overwrite(pointer);
        }
        self.block.operand = self.terminator_operand(node);
    }

    /// A reachable block that `block` dominates, or else `block` itself.
    fn dominated_block(&mut self, block: BlockId, tree: &Tree) -> BlockId {
        let later = tree.order[tree.rank[block] + 1..].iter().copied();
        let dominated = later.filter(|&at| tree.reachable[at] && tree.dominates(block, at));
        self.random.try_pick(&dominated.take(8).collect::<Vec<_>>()).unwrap_or(block)
    }
}
