//! Messages on their way to the exceptions of `_errors.py`.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use serde_json::{Value, json};
use spv2ir::{Message, Remedy};

/// A message's fields and its `text`, with advice in terms of Python's arguments.
fn fields(mut message: Message, file: &str) -> Value {
    message.message += match message.remedy {
        Some(Remedy::MemoryLimit) => "; `memory_limit` raises it",
        Some(Remedy::AddFeatures) => "; to declare it, pass `add_features=True`",
        Some(Remedy::MaxSteps) => "; `max_steps` raises it",
        Some(Remedy::MaxMemory) => "; `max_memory` raises it",
        Some(Remedy::RobustAccess) => {
            "; if the shader relies on robust buffer access, run `with_passes(\"lower-robust-addresses\")`"
        }
        _ => "",
    };
    message.file = Some(file.to_owned()).filter(|file| !file.is_empty());
    let mut fields = json!(message);
    fields["text"] = message.to_string().into();
    fields
}

/// A JSON list of messages about one file, whose name may be empty.
pub fn to_json(messages: impl IntoIterator<Item = Message>, file: &str) -> String {
    messages.into_iter().map(|message| fields(message, file)).collect::<Value>().to_string()
}

pub fn exception(py: Python<'_>, mut error: Message, file: &str) -> PyErr {
    let others = std::mem::take(&mut error.others);
    let messages = to_json(std::iter::once(error).chain(others), file);
    let made = py.import("spv2ir._errors").and_then(|it| it.call_method1("error_of", (messages,)));
    made.map_or_else(|failure| failure, PyErr::from_value)
}

/// Runs `work` without the GIL, and in the default float modes, which any library may have changed.
pub fn released<T: Send>(py: Python<'_>, work: impl FnOnce() -> T + Send) -> T {
    py.detach(|| {
        let _modes = spv2ir_float_modes::DefaultFloatModes::enter();
        work()
    })
}

/// The same, and raises its error.
pub fn detached<T: Send>(
    py: Python<'_>,
    file: &str,
    work: impl FnOnce() -> Result<T, Box<Message>> + Send,
) -> PyResult<T> {
    released(py, work).map_err(|error| exception(py, *error, file))
}

/// The choice that has this name. `what` is the argument that gave it.
pub fn choose<T>(
    what: &str,
    name: &str,
    choices: impl IntoIterator<Item = (&'static str, T)>,
) -> PyResult<T> {
    let mut names = Vec::new();
    for (own, choice) in choices {
        if own == name {
            return Ok(choice);
        }
        names.push(own);
    }
    let names = names.join(", ");
    Err(PyValueError::new_err(format!("there is no {what} {name:?}; choose from {names}")))
}
