//! Runs a job whose buffers come from Python.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use serde_json::json;
use spv2ir::Message;
use spv2ir::backends::interp::{self, ErrorKind, Invocation, Options};
use spv2ir::backends::job::Job;

use crate::code::Code;
use crate::errors::{detached, released, to_json};

/// Looking for a signal takes the GIL, which another thread may be slow to give up.
const MILLISECONDS_BETWEEN_SIGNAL_CHECKS: u64 = 100;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Checks {
    check_races: bool,
    check_alignment: bool,
    check_divergence: bool,
    max_steps: Option<u64>,
    max_memory: Option<u64>,
    trace: Option<Vec<u32>>,
}

impl Checks {
    fn options(&self) -> Options {
        let trace = self.trace.as_deref().and_then(|numbers| match *numbers {
            [x, y, z] => Some(Invocation::Global([x, y, z])),
            [x, y] => Some(Invocation::Pixel([x, y])),
            [index] => Some(Invocation::Vertex { index, instance: 0 }),
            _ => None,
        });
        Options::default()
            .check_races(self.check_races)
            .check_alignment(self.check_alignment)
            .check_divergence(self.check_divergence)
            .max_steps(self.max_steps.unwrap_or(Options::DEFAULT_MAX_STEPS))
            .max_memory(self.max_memory())
            .trace_invocation(trace)
    }

    fn max_memory(&self) -> u64 {
        self.max_memory.unwrap_or(Options::DEFAULT_MAX_MEMORY)
    }
}

/// Each stage's module as it was translated, which has the layouts, and as it is to run.
type Stages = Vec<(Py<Code>, Py<Code>)>;

/// The new content of each buffer that has changed, what was printed, and the JSON of a report.
type Outcome = (Vec<Option<Vec<u8>>>, Vec<u8>, Option<String>);

/// `contents` and `push` replace the bytes that the job gives.
#[pyfunction]
pub fn interpret(
    py: Python<'_>,
    job: &str,
    stages: Stages,
    contents: Vec<Option<PyBackedBytes>>,
    push: Option<PyBackedBytes>,
    checks: Checks,
) -> PyResult<Outcome> {
    let (declared, modules): (Vec<_>, Vec<_>) =
        stages.iter().map(|(first, last)| (&*first.get().module, &*last.get().module)).unzip();
    let mut job = detached(py, "", || {
        let no_files = |_: &Path| Err(std::io::ErrorKind::Unsupported.into());
        let mut job = Job::parse_with(job, Path::new(""), checks.max_memory(), no_files)
            .and_then(|mut job| job.lay_out(&declared).map(|()| job))
            .map_err(|error| Message::error("job", error))?;
        for (buffer, content) in job.dispatch.buffers.iter_mut().zip(&contents) {
            content.iter().for_each(|bytes| buffer.bytes = bytes.to_vec());
        }
        push.iter().for_each(|bytes| job.dispatch.push = bytes.to_vec());
        Ok(job)
    })?;
    released(py, || {
        let laid_out: Vec<_> = (job.dispatch.buffers.iter().zip(&contents))
            .map(|(buffer, content)| if content.is_none() { buffer.bytes.clone() } else { vec![] })
            .collect();
        let mut log = Vec::new();
        let done = interruptibly(checks.options(), |it| job.interpret(&modules, it, &mut log))?;
        let report = done.err().map(|error| report(stages[error.stage()].1.get(), &error));
        let changes = job.dispatch.buffers.into_iter().enumerate().map(|(position, buffer)| {
            let before = contents[position].as_deref().unwrap_or(&laid_out[position]);
            Some(buffer.bytes).filter(|after| after != before)
        });
        Ok((changes.collect(), log, report))
    })
}

/// Lets Python's signal handlers run meanwhile. An exception from one, as for Ctrl-C, ends the work.
fn interruptibly<T>(options: Options, work: impl FnOnce(&Options) -> T) -> PyResult<T> {
    let (start, checks) = (Instant::now(), AtomicU64::new(0));
    let options = options.progress(move |_| {
        let due = start.elapsed().as_millis() as u64 / MILLISECONDS_BETWEEN_SIGNAL_CHECKS;
        if checks.swap(due, Ordering::Relaxed) != due
            && let Some(Err(error)) = Python::try_attach(|py| py.check_signals())
        {
            resume_unwind(Box::new(error));
        }
    });
    catch_unwind(AssertUnwindSafe(|| work(&options)))
        .map_err(|payload| *payload.downcast::<PyErr>().unwrap_or_else(|bug| resume_unwind(bug)))
}

fn report(code: &Code, error: &interp::Error) -> String {
    let name = match error.kind() {
        ErrorKind::Dispatch | ErrorKind::Unsupported => None,
        ErrorKind::OutOfBounds => Some("out_of_bounds"),
        ErrorKind::Misaligned => Some("misaligned"),
        ErrorKind::Barrier => Some("barrier"),
        ErrorKind::Race => Some("race"),
        ErrorKind::Divergence => Some("divergence"),
        ErrorKind::StepLimit => Some("step_limit"),
        ErrorKind::MemoryLimit => Some("memory_limit"),
        _ => Some("undefined"),
    };
    let messages = to_json([*Message::of_run(&code.module, error)], &code.name);
    let mut report = json!({"report": name, "messages": messages});
    match error.culprit() {
        Some(Invocation::Global(id)) => report["invocation"] = json!(id),
        Some(Invocation::Pixel(at) | Invocation::Helper(at)) => report["pixel"] = json!(at),
        Some(Invocation::Vertex { index, instance }) => report["vertex"] = json!([index, instance]),
        _ => {}
    }
    report.to_string()
}
