//! What a stage that runs alone gives, as JSON, and the pattern that a job expects of it.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use spv2ir_ir::Scalar;

use super::Miss;
use super::element::{Element, ElementType};
use crate::draw::{Port, StageOutput, Varyings};

/// A float has no more digits than it needs.
fn number(scalar: Scalar, bits: u64) -> Value {
    let element = match scalar {
        Scalar::Bool => Element::Bool(bits != 0),
        Scalar::F64 => Element::Double(f64::from_bits(bits)),
        _ if scalar.is_float() => Element::Single(scalar.decode_float(bits) as f32),
        _ => Element::Signed(scalar.sign_extend(bits)),
    };
    serde_json::to_string(&element).and_then(|text| serde_json::from_str(&text)).unwrap_or_default()
}

/// A scalar that was not written is null, unless no later one was either.
fn ports(varyings: &Varyings) -> Value {
    let mut ports = BTreeMap::<String, (u32, Vec<Value>)>::new();
    for (port, component, scalar, bits) in varyings.iter() {
        let key = match port {
            Port::BuiltIn(builtin) => builtin.to_string(),
            Port::Location(location) => location.to_string(),
            Port::SecondSource(location) => format!("{location} index 1"),
        };
        let ((end, list), width) = (ports.entry(key).or_default(), scalar.bits().div_ceil(32));
        list.extend((0..component.saturating_sub(*end) / width).map(|_| Value::Null));
        list.push(number(scalar, bits));
        *end = component.saturating_add(width);
    }
    ports.into_iter().map(|(key, (_, list))| (key, list)).collect()
}

fn json(output: &StageOutput) -> Value {
    let strips =
        output.strips.iter().map(|it| json!({"stream": it.stream, "vertices": it.vertices.len()}));
    let mut payload = output.payload.clone();
    payload.resize(payload.len().next_multiple_of(4), 0);
    let fields = [
        ("values", ports(&output.values)),
        ("vertices", output.vertices.iter().map(ports).collect()),
        ("primitives", output.primitives.iter().map(ports).collect()),
        ("strips", strips.collect()),
        ("mesh_groups", output.mesh_groups.into_iter().flatten().collect()),
        ("payload", ElementType::U32.split(&payload).collect()),
    ];
    fields.into_iter().filter(|(_, value)| !is_empty(value)).collect()
}

fn is_empty(value: &Value) -> bool {
    value.as_array().is_some_and(Vec::is_empty) || value.as_object().is_some_and(|it| it.is_empty())
}

/// The field of a job's output, with a line for each output.
pub fn field(outputs: &[StageOutput]) -> String {
    let lines: Vec<_> = outputs.iter().map(|output| format!("\n  {}", json(output))).collect();
    format!(", \"outputs\": [{}\n]", lines.join(","))
}

pub fn check(outputs: &[StageOutput], expect: &Value, tolerance: f64) -> Result<(), Miss> {
    compare("outputs", &outputs.iter().map(json).collect(), expect, tolerance)
}

/// It goes no deeper than the output does.
fn compare(path: &str, got: &Value, want: &Value, tolerance: f64) -> Result<(), Miss> {
    match (got, want) {
        (_, Value::Null) => Ok(()),
        (Value::Null, _) if is_empty(want) => Ok(()),
        (Value::Object(_), Value::Object(fields)) => fields.iter().try_for_each(|(key, want)| {
            compare(&format!("{path}.{}", key.escape_debug()), &got[key], want, tolerance)
        }),
        (Value::Array(got), Value::Array(want)) if got.len() == want.len() => {
            let mut pairs = got.iter().zip(want).enumerate();
            pairs.try_for_each(|(index, (got, want))| {
                compare(&format!("{path}[{index}]"), got, want, tolerance)
            })
        }
        (Value::Array(got), Value::Array(want)) => {
            Err(Miss(format!("{path}: got {} elements, want {}", got.len(), want.len())))
        }
        (Value::Array(list), _) if list.len() == 1 => compare(path, &list[0], want, tolerance),
        _ if got == want || matches(got, want, tolerance) => Ok(()),
        _ => Err(Miss(format!("{path}: got {got}, want {want}"))),
    }
}

/// An integer has no sign here, so -1 is also 2^32 - 1.
fn matches(got: &Value, want: &Value, tolerance: f64) -> bool {
    match (got.as_i64(), got.as_f64(), want.as_f64()) {
        (Some(got), ..) => {
            [16, 32, 64].iter().any(|bits| {
                let fits = got >> (bits - 1) == -1;
                fits && want.as_u64() == Some(got as u64 & u64::MAX >> (64 - bits))
            }) || want.is_f64() && want.as_f64() == Some(got as f64)
        }
        (_, Some(real), Some(want)) => {
            ElementType::F64.matches(real.to_bits(), want.to_bits(), tolerance)
                || *got == number(Scalar::F32, Scalar::F32.encode_float(want))
        }
        _ => false,
    }
}
