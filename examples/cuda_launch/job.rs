//! Reads the buffers of a job for `spv2ir run`, and compares them afterwards.

use std::path::{Path, PathBuf};

use serde_json::{Value, from_value};
use spv2ir::Options;
use spv2ir::backends::dispatch::{Buffer, Dispatch, Place};
use spv2ir::ir::Scalar;

use crate::Result;

pub struct Job {
    pub module: PathBuf,
    pub options: Options,
    pub dispatch: Dispatch,
    json: Value,
}

impl Job {
    pub fn read(path: &Path) -> Result<Self> {
        let json: Value = serde_json::from_slice(&std::fs::read(path)?)?;
        let mut dispatch = Dispatch::default();
        dispatch.entry = from_value(json["entry"].clone())?;
        dispatch.local = from_value(json["local"].clone())?;
        dispatch.groups = from_value::<Option<_>>(json["groups"].clone())?.unwrap_or([1; 3]);
        dispatch.push = bytes(&json["push"])?;
        for buffer in items(&json["buffers"]) {
            dispatch.buffers.push(Buffer::new(place(buffer), bytes(buffer)?));
        }
        let mut options = Options::default();
        for spec in items(&json["spec"]) {
            let scalar = scalar(spec)?;
            let value = bits(scalar, &spec["value"])?.to_le_bytes();
            options =
                options.specialize_bytes(number(&spec["id"]), &value[..scalar.bytes() as usize]);
        }
        let module = path.with_file_name(json["module"].as_str().ok_or("the job names no module")?);
        Ok(Self { module, options, dispatch, json })
    }

    /// Returns how many values it compared.
    pub fn check(&self, buffers: &[Buffer]) -> Result<usize> {
        let mut checked = 0;
        for (fields, buffer) in
            items(&self.json["buffers"]).zip(buffers).filter(|it| it.0["expect"].is_array())
        {
            let scalar = scalar(fields)?;
            let tolerance =
                fields["tolerance"].as_f64().or(self.json["tolerance"].as_f64()).unwrap_or(0.0);
            let pairs = buffer.bytes.chunks(scalar.bytes() as usize).zip(items(&fields["expect"]));
            for (index, (got, expected)) in pairs.enumerate().filter(|(_, it)| !it.1.is_null()) {
                let got = got.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
                if !matches(scalar, got, bits(scalar, expected)?, tolerance) {
                    let place = buffer.place;
                    return Err(
                        format!("element {index} of {place} is {got:#x}, not {expected}").into()
                    );
                }
                checked += 1;
            }
        }
        Ok(checked)
    }
}

fn matches(scalar: Scalar, got: u64, want: u64, tolerance: f64) -> bool {
    let is_near = || {
        let (got, want) = (scalar.decode_float(got), scalar.decode_float(want));
        got.is_nan() && want.is_nan()
            || want.is_finite() && (got - want).abs() <= tolerance * want.abs().max(1.0)
    };
    got == want || scalar.is_float() && is_near()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn number(value: &Value) -> u32 {
    value.as_u64().unwrap_or(0) as u32
}

fn place(buffer: &Value) -> Place {
    let [argument, set, binding, index, bytes] =
        ["arg", "set", "binding", "index", "local_bytes"].map(|field| number(&buffer[field]));
    match &buffer["address_in"]["push_offset"] {
        offset if offset.is_u64() => Place::PushAddress(number(offset)),
        _ if buffer["arg"].is_null() => Place::Descriptor { set, binding, index },
        _ if buffer["by_value"] == true => Place::ValueArgument(argument),
        _ if bytes > 0 => Place::WorkgroupArgument { argument, bytes },
        _ => Place::Argument(argument),
    }
}

fn scalar(fields: &Value) -> Result<Scalar> {
    let name = fields["type"].as_str().unwrap_or_default();
    Ok(Scalar::from_name(&name.replace('u', "i")).ok_or(format!("{name:?} is no element type"))?)
}

fn bits(scalar: Scalar, value: &Value) -> Result<u64> {
    let float = value.as_f64().or_else(|| value.as_str()?.parse().ok());
    let integer =
        value.as_u64().or(value.as_i64().map(|it| it as u64)).or(value.as_bool().map(u64::from));
    let bits = if scalar.is_float() { float.map(|it| scalar.encode_float(it)) } else { integer };
    Ok(bits.ok_or_else(|| format!("{value} is no {scalar}"))? & scalar.mask())
}

fn bytes(fields: &Value) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    for value in items(&fields["data"]) {
        let scalar = scalar(fields)?;
        bytes.extend(&bits(scalar, value)?.to_le_bytes()[..scalar.bytes() as usize]);
    }
    Ok(bytes)
}
