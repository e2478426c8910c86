//! A run: inputs with their results, in the interpreter.
//!
//! Its steps become the body of a new entry point, so the IR's own parser reads them. Each value
//! that is compared goes to a buffer, beside the constant that it must equal.

use std::fmt::Write;

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::Value as Json;
use spv2ir::backends::dispatch::{Buffer, Place};
use spv2ir::backends::interp::{self, Options};
use spv2ir::backends::job::Job;
use spv2ir::ir::{Module, ParseError, Scalar, Type};

/// The name of the entry point, its function and its buffer.
const NAME: &str = "test_run";
/// Room for the widest vector.
const SLOT: usize = 128;
/// A descriptor set that no file uses.
const SET: u32 = 1000;

pub struct Run {
    pub line: usize,
    /// Whether it has its results only once the passes have defined them, as bounds checks do.
    pub faults_before: bool,
    steps: Vec<Step>,
    job: Job,
}

struct Step {
    instruction: String,
    /// The constant that its result must equal.
    want: Option<String>,
}

impl Run {
    /// Reads `STEP then STEP with {JOB}`, where the steps or the job may be left out.
    pub fn parse(text: &str, line: usize, faults_before: bool) -> Result<Self> {
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        let (steps, job) = match text.split_once(" with ") {
            _ if text.starts_with('{') => ("", &*text),
            Some(both) => both,
            None => (&*text, "{}"),
        };
        let steps: Vec<_> = steps.split_terminator(" then ").map(Step::parse).collect();

        let mut fields: serde_json::Map<_, _> = serde_json::from_str(job).context("in the job")?;
        match fields.get_mut("stages").and_then(Json::as_array_mut) {
            Some(stages) => stages.iter_mut().for_each(|stage| stage["module"] = "".into()),
            None => drop(fields.insert("module".into(), "".into())),
        }
        if !steps.is_empty() {
            fields.insert("entry".into(), NAME.into());
        }
        let job = Job::parse(&Json::from(fields).to_string(), "".as_ref())?;
        ensure!(
            steps.iter().any(|step| step.want.is_some()) || job.check().is_err(),
            "the run checks nothing: it has no `==`, and no `expect` that differs from its `data`"
        );
        Ok(Self { line, faults_before, steps, job })
    }

    pub fn before(&self, module: &Module) -> Result<()> {
        let outcome = self.after(module);
        if !self.faults_before {
            return outcome;
        }
        let faults = outcome.is_err_and(|error| error.is::<interp::Error>());
        faults.then_some(()).context("it does not fault, so make it a `run`")
    }

    pub fn after(&self, module: &Module) -> Result<()> {
        let mut job = self.job.clone();
        if self.steps.is_empty() {
            execute(module, &mut job)?;
            return Ok(job.check()?);
        }
        let is_kernel = module.environment().is_kernel();
        let module: Module = format!("{module}{}", self.entry_point(is_kernel)?)
            .parse()
            .map_err(|error: ParseError| anyhow!("in the steps: {}", error.message()))?;
        let checks: Vec<_> = self.steps.iter().filter(|step| step.want.is_some()).collect();
        let place = match is_kernel {
            true => Place::Argument(0),
            false => Place::Descriptor { set: SET, binding: 0, index: 0 },
        };
        job.dispatch.buffers.push(Buffer::new(place, vec![0; 2 * SLOT * checks.len()]));
        execute(&module, &mut job)?;

        let results = job.dispatch.buffers.pop().context("the results are gone")?.bytes;
        for (at, Step { instruction, .. }) in (0..).step_by(2 * SLOT).zip(checks) {
            let (got, want) = results[at..][..2 * SLOT].split_at(SLOT);
            let ty = type_of(&module, &format!("got{at}")).context("a result is gone")?;
            ensure!(got == want, "`{instruction}` gives {}, not {}", show(ty, got), show(ty, want));
        }
        Ok(job.check()?)
    }

    fn entry_point(&self, is_kernel: bool) -> Result<String> {
        let (mut text, results) = if is_kernel {
            let head = format!("entry kernel {NAME:?} @{NAME} workgroup_size=1x1x1");
            (format!("{head}\nfn @{NAME}(%results: ptr<global i8>) {{\n"), "%results".into())
        } else {
            let buffer = format!("var @{NAME}_results: storage untyped set={SET} binding=0");
            let head = format!("entry compute {NAME:?} @{NAME} workgroup_size=1x1x1");
            (format!("{buffer}\n{head}\nfn @{NAME}() {{\n"), format!("@{NAME}_results"))
        };
        let offset = if is_kernel { "i64" } else { "i32" };
        let mut at = 0;
        for Step { instruction, want } in &self.steps {
            let Some(want) = want else {
                writeln!(text, "{instruction}")?;
                continue;
            };
            writeln!(text, "%got{at} = {instruction}")?;
            // The `select` gives the constant its type.
            writeln!(text, "%want{at} = select false, %got{at}, {want}")?;
            writeln!(text, "store_at {results}, {offset} {at}, %got{at} align=1")?;
            writeln!(text, "store_at {results}, {offset} {}, %want{at} align=1", at + SLOT)?;
            at += 2 * SLOT;
        }
        Ok(text + "}\n")
    }
}

impl Step {
    fn parse(text: &str) -> Self {
        let (code, want) = text.split_once("==").map_or((text, None), |(a, b)| (a, Some(b.into())));
        let call = if code.starts_with('@') { "call " } else { "" };
        Self { instruction: format!("{call}{}", code.trim()), want }
    }
}

fn execute(module: &Module, job: &mut Job) -> Result<(), interp::Error> {
    let options = Options::default().check_alignment(true).check_races(true).check_divergence(true);
    let modules = vec![module; job.stages.len()];
    job.interpret(&modules, &options.max_steps(10_000_000), &mut std::io::sink())
}

/// The type of the value of this name.
fn type_of(module: &Module, name: &str) -> Option<Type> {
    let mut values = module.insts().flat_map(|inst| inst.results());
    values.find(|&&it| module.text(module.value_name(it)) == name).map(|&it| module.type_of(it))
}

fn show(ty: Type, bytes: &[u8]) -> String {
    let Some(scalar) = ty.element() else { return format!("{:x?}", &bytes[..8]) };
    let component = |bytes: &[u8]| {
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        match scalar {
            Scalar::Bool => (bits != 0).to_string(),
            _ if scalar.is_float() => format!("{:?}", scalar.decode_float(bits)),
            _ => scalar.sign_extend(bits).to_string(),
        }
    };
    let components = bytes.chunks(scalar.bytes() as usize).take(ty.count() as usize);
    let text = components.map(component).collect::<Vec<_>>().join(", ");
    if ty.is_vector() { format!("({text})") } else { text }
}
