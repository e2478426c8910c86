//! Reading, transforming and writing modules.

use std::path::Path;
use std::sync::Arc;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use spv2ir::backends::{llvm, spirv};
use spv2ir::emit::{self, Format};
use spv2ir::ir::{Module, PrintOptions, Specialization, Stage, Version};
use spv2ir::passes::{self, Pass, Profile, Runner};
use spv2ir::{Message, Options, Plan, SpecValue, TargetEnv};

use crate::errors::{choose, detached, released, to_json};
use crate::ir::View;

/// A module that verifies. It never changes, so threads share it and its handles never go stale.
#[pyclass(frozen, module = "spv2ir._core")]
pub struct Code {
    pub module: Arc<Module>,
    /// What messages call it.
    #[pyo3(get)]
    pub name: String,
    /// The SPIR-V that it was translated from, until a pass runs.
    words: Vec<u32>,
    /// The size that a lowering has built into it.
    #[pyo3(get)]
    subgroup_size: Option<u32>,
}

#[derive(FromPyObject)]
pub enum Number {
    Bool(bool),
    Int(i128),
    Float(f64),
}

impl From<&Number> for SpecValue {
    fn from(number: &Number) -> Self {
        match *number {
            Number::Bool(value) => Self::Bool(value),
            Number::Int(value) => Self::Int(value),
            Number::Float(value) => Self::Float(value),
        }
    }
}

fn specialization(spec: &[(u32, Number)]) -> Specialization {
    spec.iter().fold(Specialization::default(), |all, (id, value)| all.set(*id, value))
}

type Switch = fn(Options, bool) -> Options;

const RELAXATIONS: [(&str, Switch); 8] = [
    ("relax_block_layout", Options::relax_block_layout),
    ("uniform_buffer_standard_layout", Options::uniform_buffer_standard_layout),
    ("scalar_block_layout", Options::scalar_block_layout),
    ("workgroup_scalar_block_layout", Options::workgroup_scalar_block_layout),
    ("skip_block_layout", Options::skip_block_layout),
    ("allow_localsizeid", Options::allow_localsizeid),
    ("allow_offset_texture_operand", Options::allow_offset_texture_operand),
    ("allow_vulkan_32_bit_bitwise", Options::allow_vulkan_32_bit_bitwise),
];

/// The arguments of `translate`.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Reading {
    entry: Option<String>,
    stage: Option<String>,
    keep_spec_open: bool,
    strict: bool,
    target_env: Option<String>,
    relax: Vec<String>,
    fix_storage_class: bool,
    memory_limit: Option<usize>,
}

impl Reading {
    fn stage(&self) -> PyResult<Option<Stage>> {
        let stages = Stage::ALL.iter().map(|&stage| (stage.name(), stage));
        self.stage.as_ref().map(|name| choose("stage", name, stages)).transpose()
    }

    fn options(&self, spec: &[(u32, Number)]) -> PyResult<Options> {
        let mut options = Options::default()
            .strict(self.strict)
            .open_spec_constants(self.keep_spec_open)
            .fix_storage_class(self.fix_storage_class);
        options = self.entry.iter().fold(options, Options::entry_point);
        options = self.stage()?.into_iter().fold(options, Options::stage);
        options = self.memory_limit.into_iter().fold(options, Options::memory_limit);
        if let Some(name) = &self.target_env {
            let environments = TargetEnv::ALL.iter().map(|&env| (env.name(), env));
            options = options.target_env(choose("target_env", name, environments)?);
        }
        for name in &self.relax {
            options = choose("relaxation", name, RELAXATIONS)?(options, true);
        }
        Ok(spec.iter().fold(options, |options, (id, value)| options.specialize(*id, value)))
    }
}

fn modules(codes: &[Py<Code>]) -> Vec<&Module> {
    codes.iter().map(|code| &*code.get().module).collect()
}

/// Gives a module and its warnings.
#[pyfunction]
pub fn load(
    py: Python<'_>,
    data: &[u8],
    name: String,
    reading: Reading,
    spec: Vec<(u32, Number)>,
    libraries: Vec<Py<Code>>,
) -> PyResult<(Code, String)> {
    let (options, stage) = (reading.options(&spec)?, reading.stage()?);
    let loaded = detached(py, &name, || {
        let mut loaded = spv2ir::load(data, Some(Path::new(&name)), &options)?;
        if loaded.is_from_ir() {
            let module = &mut loaded.module;
            spv2ir::choose_entry_points(module, reading.entry.as_deref(), stage)?;
            if !reading.keep_spec_open {
                let done = passes::specialize(module, &specialization(&spec))?;
                loaded
                    .warnings
                    .extend(done.warnings.iter().map(|it| Message::warning("invalid", it)));
            } else if !spec.is_empty() {
                let text = "IR takes `spec` or `keep_spec_open`, but not both";
                return Err(Message::error("options", text));
            }
        }
        if !libraries.is_empty() {
            passes::link(&mut loaded.module, &modules(&libraries)).map_err(passes::Error::from)?;
        }
        Ok(loaded)
    })?;
    let warnings = to_json(loaded.warnings, &name);
    let code =
        Code { module: loaded.module.into(), name, words: loaded.words, subgroup_size: None };
    Ok((code, warnings))
}

/// Runs passes on copies, and gives those and the warnings. `profile` is a name or JSON.
#[pyfunction]
pub fn transform(
    py: Python<'_>,
    codes: Vec<Py<Code>>,
    passes: Vec<String>,
    profile: &str,
    libraries: Vec<Py<Code>>,
    spec: Vec<(u32, Number)>,
    link_stages: bool,
) -> PyResult<(Vec<Code>, String)> {
    let (libraries, values) = (modules(&libraries), [specialization(&spec)]);
    let mut plan = Plan::default();
    (plan.libraries, plan.values, plan.link_stages) = (&libraries, &values, link_stages);
    for name in &passes {
        let unknown = format!("there is no pass {name:?}; `spv2ir.passes()` lists them");
        plan.passes.push(Pass::named(name).ok_or_else(|| PyValueError::new_err(unknown))?);
    }
    plan.profile = detached(py, "", || {
        Profile::named(profile)
            .map_or_else(|| Profile::from_json(profile), Ok)
            .map_err(|error| Message::error("options", format_args!("the profile: {error}")))
    })?;
    let name = if let [only] = codes.as_slice() { only.get().name.as_str() } else { "" };
    let mut warnings = Vec::new();
    let results = detached(py, name, || {
        let mut copies: Vec<_> = modules(&codes).into_iter().cloned().collect();
        plan.run(&mut copies, &mut Runner::new(), &mut warnings).map(|_| copies)
    })?;
    let lowers_groups = passes.iter().any(|name| ["prepare", "lower-groups"].contains(&&**name));
    let result = |(module, old): (Module, &Py<Code>)| {
        let is_free = module.entry_points.iter().all(|it| it.info.subgroup_size.is_none());
        let size = (lowers_groups && is_free).then_some(plan.profile.groups.subgroup_size);
        let (name, subgroup_size) = (old.get().name.clone(), old.get().subgroup_size.or(size));
        Code { module: module.into(), name, words: Vec::new(), subgroup_size }
    };
    Ok((results.into_iter().zip(&codes).map(result).collect(), to_json(warnings, name)))
}

/// Binary IR, its memory limit, and the other fields of a [`Code`].
type Pickled = (Vec<u8>, usize, String, Vec<u32>, Option<u32>);

/// Undoes `__reduce__`.
#[pyfunction]
pub fn restore(py: Python<'_>, state: Pickled) -> PyResult<Code> {
    let (binary, limit, name, words, subgroup_size) = state;
    let options = Options::default().memory_limit(limit);
    let module = detached(py, &name, || spv2ir::load(&binary, None, &options))?.module.into();
    Ok(Code { module, name, words, subgroup_size })
}

#[pymethods]
impl Code {
    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    #[pyo3(signature = (format, *, origins=false, target=None, global_offset=false, version=None, add_features=false))]
    fn emit(
        &self,
        py: Python<'_>,
        format: &str,
        origins: bool,
        target: Option<&str>,
        global_offset: bool,
        version: Option<&str>,
        add_features: bool,
    ) -> PyResult<Vec<u8>> {
        let format = choose("format", format, Format::ALL.iter().map(|&it| (it.name(), it)))?;
        let mut options = emit::Options::default();
        options.print = PrintOptions::default().origins(origins);
        options.spirv = spirv::Options::default().add_features(add_features);
        if let Some(version) = version {
            let version = version.parse::<Version>();
            let version = version.map_err(|it| PyValueError::new_err(format!("version: {it}")))?;
            options.spirv = options.spirv.version(version);
        }
        if let Some(target) = target {
            use llvm::Target::{Amdgpu, Host, Nvptx};
            let target =
                choose("target", target, [("amdgpu", Amdgpu), ("nvptx", Nvptx), ("host", Host)])?;
            options.llvm = Some(llvm::Options::new(target).global_offset(global_offset));
        }
        detached(py, &self.name, || emit::emit(&self.module, format, &options))
    }

    /// The HTML page of this module, and of what some passes made of it.
    fn page(
        &self,
        py: Python<'_>,
        title: &str,
        later: Option<(String, Py<Self>)>,
    ) -> PyResult<Vec<u8>> {
        detached(py, &self.name, || {
            let print = PrintOptions::default().stable_numbers(later.is_some());
            let mut page = emit::explorer(title, &self.words, &self.module, print);
            later.iter().for_each(|(step, code)| page.add_step(step, &code.get().module));
            emit::text(&self.module, page)
        })
    }

    fn view(&self, py: Python<'_>) -> View {
        released(py, || View::of(self.module.clone()))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (Pickled,))> {
        let Self { module, name, words, subgroup_size } = self;
        let binary = released(py, || module.to_binary());
        let state = (binary, module.memory_limit(), name.clone(), words.clone(), *subgroup_size);
        Ok((py.import("spv2ir._core")?.getattr("restore")?, (state,)))
    }
}
