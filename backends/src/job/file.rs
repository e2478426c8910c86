//! The fields of a job file, as `docs/jobs.md` lists them.

use serde::{Deserialize, Deserializer, de};
use serde_json::Value;
use spv2ir_ir::{ImageFormat, SamplerAddressing};
use spv2ir_passes::profile::{plain_json, whole};

use super::element::{Element, ElementType};
use super::graphics::{Attribute, DrawFields, Feedback, InputFields, StageFields, Target};
use super::{ParseError, Result};
use crate::dispatch::{Compare, ImageKind, Place, Texels};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a job")]
pub struct JobFile {
    #[serde(rename = "about")]
    _about: Option<String>,
    pub module: Option<String>,
    pub stages: Option<Vec<StageFields>>,
    pub draw: Option<DrawFields>,
    pub inputs: Option<Vec<InputFields>>,
    #[serde(default, deserialize_with = "whole")]
    pub expect: Option<Vec<Value>>,
    pub entry: Option<String>,
    #[serde(default)]
    pub spec: Vec<Spec>,
    #[serde(default, deserialize_with = "whole")]
    pub groups: Option<Vec<u32>>,
    #[serde(default, deserialize_with = "whole")]
    pub local: Option<Vec<u32>>,
    #[serde(default, deserialize_with = "whole")]
    pub dimensions: Option<u32>,
    #[serde(default, deserialize_with = "whole")]
    pub global_offset: Option<Vec<u64>>,
    #[serde(default, deserialize_with = "whole")]
    pub subgroup_size: Option<u32>,
    pub push: Option<Push>,
    #[serde(default)]
    pub buffers: Vec<BufferFields>,
    pub tolerance: Option<f64>,
    #[serde(default, deserialize_with = "whole")]
    pub print: Option<Vec<BufferName>>,
}

/// A buffer's name or position.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
pub struct BufferName(pub String);

impl TryFrom<Value> for BufferName {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        match value {
            Value::String(name) => Ok(Self(name)),
            Value::Number(position) => Ok(Self(position.to_string())),
            _ => Err("expected a buffer's name or position"),
        }
    }
}

/// One element, or several that repeat.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
pub struct Fill(pub Vec<Element>);

impl TryFrom<Value> for Fill {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let items = if let Value::Array(items) = value { items } else { vec![value] };
        items.into_iter().map(Element::try_from).collect::<Result<_, _>>().map(Self)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a specialization constant")]
pub struct Spec {
    #[serde(rename = "about")]
    _about: Option<String>,
    #[serde(deserialize_with = "whole")]
    pub id: u32,
    #[serde(rename = "type")]
    pub ty: ElementType,
    pub value: Element,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a type and data, or members")]
pub struct Push {
    #[serde(rename = "type")]
    pub ty: Option<ElementType>,
    pub data: Option<Vec<Element>>,
    pub members: Option<Value>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a buffer")]
pub struct BufferFields {
    pub name: Option<String>,
    #[serde(default, deserialize_with = "whole")]
    pub set: Option<u32>,
    #[serde(default, deserialize_with = "whole")]
    pub binding: Option<u32>,
    #[serde(default, deserialize_with = "whole")]
    pub index: Option<u32>,
    /// The module says how it uses a buffer, so only a real device needs this.
    #[serde(rename = "usage")]
    _usage: Option<Usage>,
    pub address_in: Option<AddressIn>,
    pub attribute: Option<Attribute>,
    pub target: Option<Target>,
    pub feedback: Option<Feedback>,
    #[serde(default, deserialize_with = "whole")]
    pub arg: Option<u32>,
    #[serde(default)]
    pub by_value: bool,
    #[serde(default, deserialize_with = "whole")]
    pub local_bytes: Option<u32>,
    #[serde(default)]
    pub also: Vec<Also>,
    pub image: Option<Image>,
    pub sampler: Option<Sampler>,
    /// The module finds an attachment by its binding, so only a real device needs this.
    #[serde(rename = "input_attachment", default, deserialize_with = "whole")]
    _input_attachment: Option<u32>,
    #[serde(rename = "type")]
    pub ty: Option<ElementType>,
    pub data: Option<Vec<Element>>,
    pub file: Option<String>,
    #[serde(default, deserialize_with = "whole")]
    pub count: Option<u64>,
    pub fill: Option<Fill>,
    pub members: Option<Value>,
    pub save: Option<String>,
    pub expect: Option<Vec<Option<Element>>>,
    pub expect_file: Option<String>,
    pub tolerance: Option<f64>,
}

/// Another place at which a buffer is bound.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a set and a binding, `address_in` or `arg`")]
pub struct Also {
    #[serde(default, deserialize_with = "whole")]
    pub set: Option<u32>,
    #[serde(default, deserialize_with = "whole")]
    pub binding: Option<u32>,
    #[serde(default, deserialize_with = "whole")]
    pub index: Option<u32>,
    pub address_in: Option<AddressIn>,
    #[serde(default, deserialize_with = "whole")]
    pub arg: Option<u32>,
}

impl Also {
    pub fn place(&self) -> Result<Place, &'static str> {
        match (self.set, self.binding, self.index, &self.address_in, self.arg) {
            (Some(set), Some(binding), index, None, None) => {
                Ok(Place::Descriptor { set, binding, index: index.unwrap_or(0) })
            }
            (None, None, None, Some(address), None) => Ok(Place::PushAddress(address.push_offset)),
            (None, None, None, None, Some(argument)) => Ok(Place::Argument(argument)),
            _ => Err("it needs just one of `set` with `binding`, `address_in` and `arg`"),
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Usage {
    Storage,
    Uniform,
    Sampled,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a push offset")]
pub struct AddressIn {
    #[serde(deserialize_with = "whole")]
    pub push_offset: u32,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a format and a size")]
pub struct Image {
    #[serde(default, deserialize_with = "some_format")]
    pub format: Option<ImageFormat>,
    #[serde(default, deserialize_with = "whole")]
    pub size: Option<Vec<u32>>,
    #[serde(default, deserialize_with = "whole")]
    pub levels: Option<u32>,
    #[serde(default, deserialize_with = "whole")]
    pub samples: Option<u32>,
    #[serde(default, deserialize_with = "kind")]
    pub kind: Option<ImageKind>,
}

impl From<Texels> for Image {
    fn from(Texels { format, size, levels, samples, kind }: Texels) -> Self {
        let (format, size) = (Some(format), Some(size.into()));
        Self { format, size, levels: Some(levels), samples: Some(samples), kind }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a sampler")]
pub struct Sampler {
    #[serde(deserialize_with = "addressing")]
    pub addressing: SamplerAddressing,
    pub normalized: bool,
    pub linear: bool,
    #[serde(default)]
    pub mip_linear: bool,
    #[serde(default)]
    pub lod_bias: f32,
    #[serde(default)]
    pub min_lod: f32,
    pub max_lod: Option<f32>,
    pub compare: Option<Compare>,
}

pub fn format<'de, D: Deserializer<'de>>(from: D) -> Result<ImageFormat, D::Error> {
    let formats = ImageFormat::ALL.iter().filter(|&&format| format != ImageFormat::Unknown);
    let depth = ("d32f", ImageFormat::R32f);
    one_of(from, formats.map(|&format| (format.name(), format)).chain([depth]).collect())
}

fn some_format<'de, D: Deserializer<'de>>(from: D) -> Result<Option<ImageFormat>, D::Error> {
    format(from).map(Some)
}

fn kind<'de, D: Deserializer<'de>>(from: D) -> Result<Option<ImageKind>, D::Error> {
    one_of(from, ImageKind::NAMED.into()).map(Some)
}

fn addressing<'de, D: Deserializer<'de>>(from: D) -> Result<SamplerAddressing, D::Error> {
    one_of(from, SamplerAddressing::ALL.iter().map(|&mode| (mode.name(), mode)).collect())
}

fn one_of<'de, D: Deserializer<'de>, T: Copy>(
    from: D,
    choices: Vec<(&str, T)>,
) -> Result<T, D::Error> {
    let word = String::deserialize(from)?;
    let chosen = choices.iter().find(|(name, _)| *name == word).map(|&(_, value)| value);
    chosen.ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|&(name, _)| name).collect();
        de::Error::custom(format_args!(
            "unknown name `{word}`, expected one of {}",
            names.join(", ")
        ))
    })
}

impl JobFile {
    pub fn parse(text: &str) -> Result<Self> {
        let plain = plain_json(text).ok_or_else(|| ParseError {
            message: "a comment in the job is malformed".into(),
            span: None,
        })?;
        let syntax = |field: &str, error: &serde_json::Error| syntax(&plain, field, error);
        let mut json = serde_json::Deserializer::from_str(&plain);
        match serde_path_to_error::deserialize(&mut json) {
            Ok(job) => json.end().map(|()| job).map_err(|error| syntax("", &error)),
            Err(error) if error.path().iter().len() == 0 => Err(syntax("", error.inner())),
            Err(error) => Err(syntax(&format!("{}: ", error.path()), error.inner())),
        }
    }
}

/// What other tools write into JSON, by how it starts.
const NOT_JSON: [(&str, &str); 4] = [
    ("NaN", r#"JSON has no NaN; write "nan""#),
    ("Infinity", r#"JSON has no Infinity; write "inf" or "-inf""#),
    ("```", "the job is inside a Markdown fence; remove the lines with ```"),
    ("version https:", "this is a Git LFS pointer; fetch the job with `git lfs pull`"),
];

fn syntax(plain: &str, field: &str, error: &serde_json::Error) -> ParseError {
    let cause = error.to_string();
    let cause = cause.rsplit_once(" at line ").map_or(&*cause, |(cause, _)| cause);
    let lines = plain.split_inclusive('\n').take(error.line().saturating_sub(1));
    let at = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
    let rest = plain.get(at..).unwrap_or_default();
    let known = NOT_JSON.iter().find(|(start, _)| error.is_syntax() && rest.starts_with(start));
    let cause = match known {
        Some((_, advice)) => advice,
        None if plain.trim().is_empty() => "the job is empty",
        None => cause,
    };
    ParseError { message: format!("{field}{cause}"), span: Some(at..at + 1) }
}
