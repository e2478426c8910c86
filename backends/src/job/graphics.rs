//! The fields of a job that say which shaders run, and on what, as `docs/draws.md` lists them.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Deserializer, de};
use serde_json::Value;
use spv2ir_ir::interface::BuiltInType;
use spv2ir_ir::{BuiltIn, Environment, ImageFormat, Scalar};
use spv2ir_passes::profile::whole;

use super::element::{Element, ElementType};
use super::file::{BufferFields, JobFile, Spec, format};
use super::{JobStage, Result, Work, encode, invalid, pack};
use crate::dispatch::Place;
use crate::draw::{Draw, Port, StageInput, Varyings};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a stage")]
pub struct StageFields {
    module: String,
    entry: Option<String>,
    #[serde(default)]
    spec: Vec<Spec>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a draw")]
pub struct DrawFields {
    #[serde(deserialize_with = "whole")]
    vertices: u32,
    #[serde(deserialize_with = "whole")]
    size: [u32; 2],
    #[serde(default, deserialize_with = "whole")]
    instances: Option<u32>,
    #[serde(default, deserialize_with = "whole")]
    first_vertex: u32,
    #[serde(default, deserialize_with = "whole")]
    first_instance: u32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a location and a format")]
pub struct Attribute {
    #[serde(deserialize_with = "whole")]
    location: u32,
    #[serde(deserialize_with = "format")]
    format: ImageFormat,
    #[serde(default)]
    per_instance: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a location and a format")]
pub struct Target {
    #[serde(default, deserialize_with = "whole")]
    location: Option<u32>,
    /// None for depth.
    #[serde(deserialize_with = "colour_format")]
    format: Option<ImageFormat>,
}

fn colour_format<'de, D: Deserializer<'de>>(from: D) -> Result<Option<ImageFormat>, D::Error> {
    match String::deserialize(from)? {
        name if name == "d32f" => Ok(None),
        name => format(de::value::StringDeserializer::new(name)).map(Some),
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "the number of a buffer")]
pub struct Feedback {
    #[serde(deserialize_with = "whole")]
    buffer: u32,
}

/// By location or built-in: a number, a list, or a [`Typed`].
type Ports = BTreeMap<String, Value>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an input")]
pub struct InputFields {
    #[serde(default)]
    values: Ports,
    #[serde(default)]
    vertices: Vec<Ports>,
    payload: Option<Typed>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a type and data")]
struct Typed {
    #[serde(rename = "type")]
    ty: ElementType,
    data: Vec<Element>,
}

fn stage(
    path: &Path,
    prefix: &str,
    module: &str,
    entry: Option<&str>,
    spec: &[Spec],
) -> Result<JobStage> {
    let constant = |(position, constant): (usize, &Spec)| {
        let bits = constant.ty.encode(constant.value);
        let bits = bits
            .map_err(|problem| invalid(format_args!("{prefix}spec[{position}].value"), problem))?;
        let size = constant.ty.size();
        let start = if cfg!(target_endian = "big") { 8 - size } else { 0 };
        Ok((constant.id, bits.to_ne_bytes()[start..][..size].to_vec()))
    };
    let spec_types = spec.iter().map(|constant| (constant.id, constant.ty)).collect();
    let spec = spec.iter().enumerate().map(constant).collect::<Result<_>>()?;
    let module = path.parent().unwrap_or(path).join(module);
    Ok(JobStage { module, entry: entry.map(String::from), spec, spec_types })
}

impl JobFile {
    /// There is at least one.
    pub fn stages(&self, path: &Path) -> Result<Vec<JobStage>> {
        match (&self.module, &self.stages) {
            (Some(module), None) => {
                Ok(vec![stage(path, "", module, self.entry.as_deref(), &self.spec)?])
            }
            (None, None) => {
                Err(invalid("the job", "missing field `module`, or for graphics `stages`"))
            }
            (None, Some(stages)) if stages.is_empty() => Err(invalid("stages", "it is empty")),
            (None, Some(stages)) if self.entry.is_none() && self.spec.is_empty() => {
                let each = stages.iter().enumerate().map(|(position, it)| {
                    stage(
                        path,
                        &format!("stages[{position}]."),
                        &it.module,
                        it.entry.as_deref(),
                        &it.spec,
                    )
                });
                each.collect()
            }
            _ => Err(invalid(
                "stages",
                "each stage has its own `module`, `entry` and `spec`, and the job has none",
            )),
        }
    }

    pub fn work(&self) -> Result<Work> {
        let is_alone = self.inputs.is_some() || self.expect.is_some();
        match (self.stages.as_deref(), &self.draw) {
            (None, None) if !is_alone => Ok(Work::Dispatch),
            (None, _) => Err(invalid(
                "the job",
                "`draw`, `inputs` and `expect` need `stages` in place of `module`",
            )),
            (_, Some(_)) if is_alone || self.groups.is_some() || self.local.is_some() => Err(
                invalid("draw", "it excludes the job's `inputs`, `expect`, `groups` and `local`"),
            ),
            (_, &Some(DrawFields { vertices, size, instances, first_vertex, first_instance })) => {
                let instances = instances.unwrap_or(1);
                Ok(Work::Draw(Draw { vertices, instances, first_vertex, first_instance, size }))
            }
            (Some([_]), None) if self.inputs.is_some() || self.groups.is_some() => {
                let inputs = self.inputs.iter().flatten().enumerate();
                let inputs = inputs.map(|(position, it)| it.input(&format!("inputs[{position}]")));
                inputs.collect::<Result<_>>().map(Work::Stage)
            }
            _ => Err(invalid(
                "stages",
                "it needs `draw`, or for one stage alone `inputs` or `groups`",
            )),
        }
    }
}

impl InputFields {
    fn input(&self, name: &str) -> Result<StageInput> {
        let vertices = self.vertices.iter().enumerate();
        let vertices =
            vertices.map(|(position, it)| varyings(&format!("{name}.vertices[{position}]"), it));
        let payload = self.payload.as_ref();
        let payload = payload.map(|it| pack(&format!("{name}.payload.data"), it.ty, &it.data));
        Ok(StageInput {
            values: varyings(&format!("{name}.values"), &self.values)?,
            vertices: vertices.collect::<Result<_>>()?,
            payload: payload.transpose()?.unwrap_or_default(),
        })
    }
}

fn varyings(name: &str, ports: &Ports) -> Result<Varyings> {
    let mut varyings = Varyings::default();
    for (key, value) in ports {
        let field = format!("{name}.{}", key.escape_debug());
        let (port, ty) = match (key.parse(), BuiltIn::from_name(key)) {
            (Ok(location), _) => (Port::Location(location), ElementType::F32),
            (_, Some(builtin)) => {
                let ty = match BuiltInType::of(builtin, Environment::Shader).element.element() {
                    Some(Scalar::F32) => ElementType::F32,
                    _ => ElementType::U32,
                };
                (Port::BuiltIn(builtin), ty)
            }
            _ => return Err(invalid(field, "it is neither a location's number nor a built-in")),
        };
        let typed = match value {
            Value::Object(_) => Typed::deserialize(value),
            Value::Array(_) => Vec::deserialize(value).map(|data| Typed { ty, data }),
            _ => Element::deserialize(value).map(|only| Typed { ty, data: vec![only] }),
        };
        let Typed { ty, data } = typed.map_err(|problem| invalid(&field, problem))?;
        for (index, element) in data.into_iter().enumerate() {
            let component = (index * ty.size().div_ceil(4)) as u32;
            varyings.set(port, component, ty.scalar(), encode(&field, index, ty, element)?);
        }
    }
    Ok(varyings)
}

impl BufferFields {
    pub(super) fn graphics_place(&self, has_other: bool) -> Result<Option<Place>, &'static str> {
        Ok(Some(match (&self.attribute, &self.target, &self.feedback, has_other) {
            (None, None, None, _) => return Ok(None),
            _ if self.image.is_some() || self.sampler.is_some() => {
                return Err("`attribute`, `target` and `feedback` take no `image` or `sampler`");
            }
            (&Some(Attribute { location, format, per_instance }), None, None, false) => {
                Place::Attribute { location, format, per_instance }
            }
            (None, &Some(Target { location, format }), None, false) => match (location, format) {
                (Some(location), Some(format)) => Place::Target { location, format },
                (None, None) => Place::DepthTarget,
                (None, Some(_)) => return Err("a colour `target` needs a `location`"),
                (Some(_), None) => return Err("the depth `target` has no `location`"),
            },
            (None, None, Some(feedback), false) => Place::Feedback(feedback.buffer),
            _ => return Err("`attribute`, `target` and `feedback` each exclude any other place"),
        }))
    }
}
