//! Clip and cull distances in one array.

use spv2ir_ir::{
    Attr, Builder, BuiltIn, EntryPoint, InstBuf, InstRef, Module, Op, ShaderInfo, Space, Values,
};

use crate::Error;
use crate::analysis::slots::is_io;
use crate::analysis::{InterfacePart, Slots, Usage};
use crate::rewrite::query::require_specialized;
use crate::rewrite::{Lowering, lower_together};

const SLOTS: u32 = ShaderInfo::MERGED_DISTANCES;

/// Moves cull distances into the array of clip distances, which then has eight elements. It applies
/// to what [`Io`](super::Io) has lowered, and every stage of a pipeline needs it if one has it.
///
/// Cull distance `i` becomes element `7 - i`, so a stage that reads it need not know how many clip
/// distances there are. An entry point that outputs either kind gets both counts in its modes.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Distances;

impl Distances {
    /// Runs it, and returns whether it changed the module.
    ///
    /// # Errors
    /// When a stage uses more than eight distances.
    pub fn run(mut self, module: &mut Module) -> Result<bool, Error> {
        require_specialized(module, "lower-distances")?;
        Ok(Self::count(module)? | lower_together(module, &mut [&mut self])?)
    }

    /// The part of [`Self::run`] that changes no instruction.
    pub(crate) fn count(module: &mut Module) -> Result<bool, Error> {
        let of_each = module.entry_points.iter().zip(Usage::try_of_each(module));
        let counts = of_each.map(|(entry, usage)| {
            let usage = usage?;
            lengths(module, entry, Space::Input, usage.inputs_read())?;
            lengths(module, entry, Space::Output, usage.outputs_written())
        });
        let counts = counts.collect::<Result<Vec<_>, Error>>()?;
        let mut progress = false;
        for (entry, [clip, cull]) in module.entry_points.iter_mut().zip(counts) {
            let info = &mut entry.info;
            if clip + cull > 0 && info.cull_distances.is_none() {
                (info.clip_distances, info.cull_distances) = (Some(clip), Some(cull));
                progress = true;
            }
        }
        Ok(progress)
    }
}

/// How many clip distances and cull distances an entry point declares, of the kinds that it uses.
/// glslang declares one of each in every `gl_PerVertex`.
fn lengths(
    module: &Module,
    entry: &EntryPoint,
    space: Space,
    used: &Slots,
) -> Result<[u32; 2], Error> {
    let mut lengths = [0, 0];
    for part in InterfacePart::all(module, entry, space) {
        let kinds = [BuiltIn::ClipDistance, BuiltIn::CullDistance];
        if let Some(kind) = kinds.iter().position(|&it| part.qualifiers.builtin == Some(it))
            && used.builtins().contains(&kinds[kind])
        {
            lengths[kind] = module.types.child_count(part.ty).unwrap_or(1);
        }
    }
    let [clip, cull] = lengths;
    if clip.saturating_add(cull) > SLOTS {
        let reason =
            format!("{clip} clip and {cull} cull distances do not fit in {SLOTS} elements");
        return Err(Error::Unsupported { pass: "lower-distances", reason });
    }
    Ok(lengths)
}

impl Lowering for Distances {
    fn wants(&self, op: Op) -> bool {
        is_io(op)
    }

    fn accepts(&self, _: &Module, inst: InstRef<'_>) -> bool {
        inst.builtin() == Some(BuiltIn::CullDistance)
    }

    fn lower(&mut self, b: &mut Builder<'_>, inst: &InstBuf) -> Result<Option<Values>, Error> {
        let mut new = inst.clone();
        new.operands_mut()[1] = b.isub(i64::from(SLOTS - 1), inst.operands()[1]);
        new.set_attr(Attr::BuiltIn(BuiltIn::ClipDistance));
        Ok(Some(b.results(new.as_new())))
    }
}
