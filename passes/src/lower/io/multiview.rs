//! Views as layers.

use spv2ir_ir::{
    Attr, Builder, BuiltIn, Cursor, EntryPoint, Inst, InstRef, Modes, Module, Op, QualifierFlags,
    Region, Stage, Type, Value,
};

use super::{bodies_only_of, lower_system_values};
use crate::Error;
use crate::rewrite::query::require_specialized;
use crate::rewrite::{Rewriter, formula};

/// Multiview for a GPU that has only layers, whose driver repeats each draw for each view.
///
/// Every stage that can come before the rasterizer writes the view as its layer, and the fragment
/// shader reads it from there. Where the mask has one view or none, the view is a constant.
/// Otherwise the driver supplies `view_index` to the earlier stages.
#[derive(Clone, Copy, Debug)]
pub struct Multiview {
    view_mask: u32,
}

impl Multiview {
    /// For a render pass with these views. Without multiview, the mask is 0.
    pub fn new(view_mask: u32) -> Self {
        Self { view_mask }
    }

    /// Runs it, and returns whether it changed the module.
    pub fn run(self, module: &mut Module) -> Result<bool, Error> {
        require_specialized(module, "lower-multiview")?;
        let lowered = lower_system_values(module, |builtin| builtin == BuiltIn::ViewIndex)?;
        let written = self.view_mask > 1 && self.write_layers(module);
        let is_view = |_: &Module, inst: InstRef<'_>| {
            matches!(inst.op(), Op::SystemValue | Op::SystemValueNow)
                && inst.builtin() == Some(BuiltIn::ViewIndex)
        };
        let (reads, fragment);
        reads = match self.only_view() {
            Some(_) => Rewriter::only(&is_view),
            None => {
                fragment = bodies_only_of(module, |stage| stage == Stage::Fragment);
                Rewriter::only(&is_view).within(&fragment)
            }
        };
        let read = reads.run(module, |b, _| Ok(Some(self.view(b, BuiltIn::Layer))))?;
        Ok(lowered || written || read)
    }

    fn only_view(self) -> Option<u32> {
        (self.view_mask.count_ones() <= 1).then(|| self.view_mask.checked_ilog2().unwrap_or(0))
    }

    fn view(self, b: &mut Builder<'_>, source: BuiltIn) -> Value {
        match self.only_view() {
            Some(view) => b.int(Type::I32, view.into()),
            None => b.system_value(0, source, Type::I32),
        }
    }

    fn write_layers(self, module: &mut Module) -> bool {
        let emits = |stage| matches!(stage, Stage::Geometry | Stage::Mesh);
        let bodies = bodies_only_of(module, emits);
        let mut progress = false;
        for body in bodies {
            for inst in
                lacking_layer(module, body, |op| matches!(op, Op::EmitVertex | Op::SetMeshOutputs))
            {
                match module.inst(inst).operands() {
                    &[_, count] => {
                        self.write_each(&mut Builder::new(module, Cursor::After(inst)), count)
                    }
                    _ => self.write(&mut Builder::new(module, Cursor::Before(inst)), None),
                }
                progress = true;
            }
        }
        let mut seen = hashbrown::HashSet::new();
        for position in 0..module.entry_points.len() {
            let EntryPoint { stage, function, info, .. } = module.entry_points[position];
            let is_nv_mesh = stage == Stage::Mesh && info.modes.contains(Modes::NV_MESH);
            let body = module.function(function).body();
            let body =
                body.filter(|_| is_nv_mesh || matches!(stage, Stage::Vertex | Stage::TessEval));
            let Some(body) =
                body.filter(|&it| seen.insert(it) && !module.insts_in(it).any(writes_layer))
            else {
                continue;
            };
            let b = &mut Builder::new(module, Cursor::Start(body));
            if is_nv_mesh {
                let count = b.int(Type::I32, info.output_primitives.unwrap_or(0).into());
                self.write_each(b, count);
            } else {
                self.write(b, None);
            }
            progress = true;
        }
        progress
    }

    fn write(self, b: &mut Builder<'_>, primitive: Option<Value>) {
        let (zero, view) = (b.int(Type::I32, 0), self.view(b, BuiltIn::ViewIndex));
        let attrs =
            [Attr::BuiltIn(BuiltIn::Layer), Attr::Qualifiers(QualifierFlags::PER_PRIMITIVE)];
        let attrs = &attrs[..1 + usize::from(primitive.is_some())];
        b.effect(Op::StoreOutput, &[primitive.unwrap_or(zero), zero, view], attrs);
    }

    /// The invocations of a mesh shader share its primitives out.
    fn write_each(self, b: &mut Builder<'_>, count: Value) {
        let first = b.system_value(0, BuiltIn::LocalInvocationIndex, Type::I32);
        let size = b.system_value(0, BuiltIn::WorkgroupSize, Type::I32.with_count(3));
        formula(b, |f| {
            f.stride(
                f.term(first),
                f.term(count),
                f.term(size).reduce(Op::IMul),
                [],
                |primitive, _| {
                    self.write(&mut f.builder(), Some(primitive.value));
                    []
                },
            );
        });
    }
}

fn writes_layer(inst: InstRef<'_>) -> bool {
    inst.op() == Op::StoreOutput && inst.builtin() == Some(BuiltIn::Layer)
}

/// The chosen instructions of a function, unless it has been lowered before.
fn lacking_layer(module: &Module, body: Region, picks: impl Fn(Op) -> bool) -> Vec<Inst> {
    let is_done = module.insts_in(body).any(writes_layer);
    module.insts_in(body).filter(|it| !is_done && picks(it.op())).map(InstRef::id).collect()
}
