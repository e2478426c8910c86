//! Entry points, and the choice among them.

use rspirv::grammar::OperandKind;
use spirv::{Capability, ExecutionMode, ExecutionModel};
use spv2ir_ir::{CallGraph, EntryPoint, EvalMode, Function, Modes, Name, Stage};

use crate::builder::prelude::*;
use crate::decode::Text;
use crate::grammar::numbers::execution_mode;

handlers! {
    EntryPoints { EntryPoint => entry_point(), }
    Modes {
        ExecutionMode => execution_mode(false),
        ExecutionModeId => execution_mode(true),
    }
}

#[derive(Clone, Copy)]
pub struct DeclaredEntry<'w> {
    pub at: u32,
    model: ExecutionModel,
    pub stage: Stage,
    function: Id,
    pub name: Text<'w>,
    interface: &'w [Id],
}

impl<'w> Builder<'w> {
    fn entry_point(&mut self, operands: &mut Operands<'w>) -> Result {
        let with_stage = |number| {
            let model = ExecutionModel::from_u32(number)?;
            Some((model, pairs::Stages::to_ir(model)?))
        };
        let (model, stage) =
            self.enum_value(OperandKind::ExecutionModel, operands.literal()?, with_stage)?;
        let at = self.origin.word;
        let (function, name, interface) = (operands.id()?, operands.string()?, operands.rest());
        self.entry_points.push(DeclaredEntry { at, model, stage, function, name, interface });
        Ok(())
    }

    fn execution_mode(&mut self, operands: &mut Operands<'w>, takes_ids: bool) -> Result {
        let (function, number) = (operands.id()?, operands.literal()?);
        // Arithmetic in the IR always gives some value.
        if number == execution_mode::ArithmeticPoisonKHR {
            return self.enumerant(OperandKind::ExecutionMode, number).map(drop);
        }
        let mode = ExecutionMode::from_u32(number)
            .ok_or_else(|| self.fail_with_enum(OperandKind::ExecutionMode, number))?;
        let enumerant = self.enumerant(OperandKind::ExecutionMode, number)?;
        self.add_note(function, None, NoteKind::Mode(mode), *operands)?;
        self.check_parameters(enumerant, operands, takes_ids)
    }

    /// Checks every entry point, and adds those that the options pick.
    pub fn add_entry_points(&mut self) -> Result {
        self.origin = spv2ir_ir::Origin::default();
        let is_library = self.declared.has(Capability::Linkage);
        ensure!(
            is_library || !self.entry_points.is_empty(),
            "the module has no OpEntryPoint, and does not declare the capability Linkage"
        );
        let mut around_kernels = Vec::new();
        self.module.entry_points = Vec::with_capacity(self.entry_points.len());
        for place in 0..self.entry_points.len() {
            let declared = self.entry_points[place];
            let entry = self.checked_entry_point(declared)?;
            if self.is_chosen(declared) {
                self.module.entry_points.push(entry);
            } else if entry.info.modes.intersects(Modes::INITIALIZER | Modes::FINALIZER) {
                around_kernels.push(entry);
            }
        }
        self.check_mode_targets()?;
        self.check_entry_point_names()?;
        self.origin.word = 0;
        if self.options.picks_entry_points() && self.module.entry_points.is_empty() {
            return Err(self.no_such_entry_point());
        }
        self.module.entry_points.append(&mut around_kernels);
        Ok(())
    }

    fn is_chosen(&self, declared: DeclaredEntry<'w>) -> bool {
        let has_name = |name: &String| declared.name.read(|own| own == name);
        self.options.entry_point.as_ref().is_none_or(has_name)
            && self.options.stage.is_none_or(|stage| stage == declared.stage)
    }

    /// Constants fold before the entry points can be added. Until they are, this gives the module a
    /// stand-in for each different set of float controls among the chosen ones.
    pub fn add_float_controls(&mut self) -> Result {
        if !self.module.entry_points.is_empty() {
            return Ok(());
        }
        let at = self.origin.word;
        let mode = |it: &EntryPoint| EvalMode::default().float_controls(&it.info);
        self.charge(self.entry_points.len())?;
        for place in 0..self.entry_points.len() {
            let declared = self.entry_points[place];
            if !self.is_chosen(declared) {
                continue;
            }
            let mut entry = EntryPoint::new(Name::EMPTY, declared.stage, Function::default());
            self.apply_modes(&mut entry, declared, |it| pairs::FloatModes::to_ir(it).is_some())?;
            if self.module.entry_points.iter().all(|other| mode(other) != mode(&entry)) {
                self.module.entry_points.push(entry);
            }
        }
        self.origin.word = at;
        Ok(())
    }

    #[inline]
    fn apply_modes(
        &mut self,
        entry: &mut EntryPoint,
        declared: DeclaredEntry<'w>,
        is_wanted: impl Fn(ExecutionMode) -> bool,
    ) -> Result {
        self.for_each_note(declared.function, |builder, note| {
            builder.charge(1)?;
            match note.kind {
                NoteKind::Mode(mode) if is_wanted(mode) => {
                    builder.origin.word = note.at;
                    builder.apply_mode(&mut entry.info, mode, note.operands)
                }
                _ => Ok(()),
            }
        })
    }

    /// The places in the module of the entry points that run the current instruction.
    #[cold]
    pub fn running_entry_points(&mut self) -> Result<Vec<usize>> {
        let place = self.functions.partition_point(|it| it.end < self.origin.word);
        let mut runners = vec![self.functions[place].ir];
        if !self.functions[place].is_entry_point {
            self.charge(self.graph.calls.len())?;
            let reversed = self.graph.calls.iter().map(|call| {
                Ok((self.functions[self.function_place(call.callee)?].ir, call.caller))
            });
            let callers = CallGraph::from_calls(reversed.collect::<Result<Vec<_>>>()?);
            runners = callers.callees_first(runners).unwrap_or_default();
            runners.sort_unstable();
        }
        self.charge(self.module.entry_points.len() / 8)?;
        let entries = &self.module.entry_points;
        let runs = |&place: &usize| runners.binary_search(&entries[place].function).is_ok();
        Ok((0..entries.len()).filter(runs).collect())
    }

    fn checked_entry_point(&mut self, declared: DeclaredEntry<'w>) -> Result<EntryPoint> {
        self.origin.word = declared.at;
        if (declared.stage == Stage::Kernel) != self.is_kernel() {
            let (stage, family) =
                (declared.stage, if self.is_kernel() { "OpenCL" } else { "shaders" });
            return Err(error!(Unsupported, "Unhandled stage in a module for {family}: {stage}"));
        }
        let place = self.function_place(declared.function)?;
        self.functions[place].is_entry_point = true;
        let function = self.functions[place].ir;
        let signature = self.module.function(function);
        ensure!(
            self.functions[place].has_body(),
            "the function %{} has no body",
            declared.function
        );
        ensure!(signature.result.is_none(), "the function %{} must return void", declared.function);
        ensure!(
            declared.stage == Stage::Kernel || signature.params.is_empty(),
            "the function %{} must have no parameters",
            declared.function
        );
        let mut entry = EntryPoint::new(self.add_text(declared.name), declared.stage, function);
        entry.interface = Vec::with_capacity(declared.interface.len());
        for &id in declared.interface {
            entry.interface.push(self.module_variable_of(id)?);
        }
        self.remove_repeats(&mut entry.interface, declared.interface)?;
        self.check_listed_variables(&entry.interface)?;
        if matches!(declared.model, ExecutionModel::TaskNV | ExecutionModel::MeshNV) {
            entry.info.modes |= Modes::NV_MESH;
        }
        self.apply_modes(&mut entry, declared, |_| true)?;
        self.origin.word = declared.at;
        self.check_stage(&entry, place)?;
        let mode_size = self.open.mode_size.take();
        if matches!(entry.stage, Stage::Compute | Stage::Kernel | Stage::Task | Stage::Mesh) {
            if mode_size.is_some() && entry.info.workgroup_size.is_some() {
                invalid!("the entry point has two workgroup sizes");
            }
            entry.open_workgroup_size =
                self.open.built_in_size.or(mode_size.filter(|_| self.workgroup_size.is_none()));
            entry.info.workgroup_size.take_if(|_| entry.open_workgroup_size.is_some());
            entry.info.workgroup_size = self.workgroup_size.or(entry.info.workgroup_size);
            ensure!(
                entry.info.workgroup_size.is_none_or(|size| !size.contains(&0)),
                "the workgroup size must not be 0 in any dimension"
            );
        }
        Ok(entry)
    }

    fn no_such_entry_point(&self) -> crate::Error {
        let known: Vec<String> = self
            .entry_points
            .iter()
            .map(|entry| format!("{} ({})", entry.name, entry.stage))
            .collect();
        let known = if known.is_empty() { "none".into() } else { known.join(", ") };
        let stage = self.options.stage.map(|stage| format!("{stage} ")).unwrap_or_default();
        let name =
            self.options.entry_point.as_ref().map(|name| format!(" {name:?}")).unwrap_or_default();
        error!(Options, "the module has no {stage}entry point{name}; it has {known}")
    }
}
