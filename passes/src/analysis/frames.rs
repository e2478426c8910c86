//! Where an entry point's workgroup memory and scratch memory lie.

use hashbrown::HashMap;
use spv2ir_ir::{CallGraph, Function, Module, Op, Space, Value, VariableDef};

/// An offset for each workgroup variable, private variable and `local` that an entry point uses.
///
/// No function is recursive, so each has one fixed frame, after those of all its callers.
#[derive(Clone, Debug, Default)]
pub struct MemoryLayout {
    offsets: HashMap<Value, u64>,
    shared_size: u64,
    scratch_size: u64,
}

impl MemoryLayout {
    /// `functions` has callees before their callers.
    pub(super) fn of<'m>(
        module: &'m Module,
        variables: impl Iterator<Item = &'m VariableDef> + Clone,
        calls: &CallGraph,
        functions: &[Function],
    ) -> Self {
        let mut layout = Self::default();
        let in_space = |space| variables.clone().filter(move |variable| variable.space() == space);
        let (blocks, plain): (Vec<_>, Vec<_>) = in_space(Space::Workgroup)
            .partition(|it| it.ty().is_some_and(|ty| module.types.is_block(ty)));
        // Explicitly laid out blocks all alias each other.
        for block in blocks {
            let end = layout.place(module, block.pointer(), None, 0);
            layout.shared_size = layout.shared_size.max(end);
        }
        for variable in plain {
            let (pointer, align) = (variable.pointer(), variable.qualifiers.align);
            layout.shared_size = layout.place(module, pointer, align, layout.shared_size);
        }
        let private_size = in_space(Space::Private).fold(0, |end, variable| {
            layout.place(module, variable.pointer(), variable.qualifiers.align, end)
        });
        let mut starts = HashMap::new();
        for &function in functions.iter().rev() {
            let mut end = starts.get(&function).copied().unwrap_or(private_size);
            let insts = module.function(function).body().map(|body| module.region(body).insts());
            for local in insts.into_iter().flatten().filter(|inst| inst.op() == Op::Local) {
                end = layout.place(module, local.result(), local.align(), end);
            }
            for callee in calls.callees(function) {
                let start = starts.entry(callee).or_insert(end);
                *start = end.max(*start);
            }
            layout.scratch_size = layout.scratch_size.max(end);
        }
        layout
    }

    /// Places what `pointer` points to at `start` or later, and returns its end.
    fn place(&mut self, module: &Module, pointer: Value, align: Option<u32>, start: u64) -> u64 {
        let Some(ty) = module.types.pointee(module.type_of(pointer)) else { return start };
        let align = align.unwrap_or(1).max(module.types.align(ty));
        let offset = start.checked_next_multiple_of(align.into()).unwrap_or(u64::MAX);
        self.offsets.insert(pointer, offset);
        offset.saturating_add(module.types.size(ty))
    }

    /// The bytes of workgroup memory, without what a kernel's arguments bring.
    pub fn shared_size(&self) -> u64 {
        self.shared_size
    }

    /// The bytes that one invocation needs for its private variables and its deepest calls.
    pub fn scratch_size(&self) -> u64 {
        self.scratch_size
    }

    /// The offset of a variable or a `local`, by its pointer, in workgroup or scratch memory.
    pub fn offset(&self, pointer: Value) -> Option<u64> {
        self.offsets.get(&pointer).copied()
    }
}
