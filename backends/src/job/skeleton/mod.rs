//! A job to start from, written from what the shaders declare.

mod buffers;
mod draw;

use serde_json::Value;
use spv2ir_ir::{Module, Stage};

use self::buffers::Buffers;
use super::content::Room;
use super::element::{Element, ElementType};
use super::members::Part;
use super::views::View;
use crate::reflect::{BaseType, EntryPoint, Literal, Reflection, SpecConstant};

/// The workgroup size of a kernel that does not fix it, and the least length of a runtime array.
const USUAL_LENGTH: u32 = 64;
/// The longest skeleton, in bytes.
const MAX_LENGTH: u64 = 16 << 20;

/// Why no job can be written for some shaders.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct SkeletonError(String);

type Result<T> = std::result::Result<T, String>;

/// The members of a JSON object, in order, each with its text.
type Fields = Vec<(String, String)>;

macro_rules! fields {
    ($($key:literal: $value:expr),* $(,)?) => { vec![$(($key.to_owned(), $value.to_string())),*] };
}
use fields;

#[derive(Clone, Copy)]
struct Shader<'r> {
    path: &'r str,
    reflection: &'r Reflection,
    entry: &'r EntryPoint,
}

/// Writes a job that runs as it is, with small buffers of zeros, for a person to fill in.
///
/// Each module comes with the path that the job is to name it by. Together they must hold one
/// compute shader or kernel, or else one vertex shader and at most one fragment shader.
///
/// # Errors
/// The entry points are not such a set, or need a descriptor that no job can give.
pub fn skeleton(modules: &[(&str, &Module)]) -> std::result::Result<String, SkeletonError> {
    let reflect = |&(_, module): &(&str, &Module)| Reflection::of(module);
    let reflections: std::result::Result<Vec<_>, _> = modules.iter().map(reflect).collect();
    let reflections = reflections.map_err(|error| SkeletonError(error.to_string()))?;
    let mut shaders = Vec::new();
    for (&(path, _), reflection) in modules.iter().zip(&reflections) {
        let entries = reflection.entry_points.iter();
        shaders.extend(entries.map(|entry| Shader { path, reflection, entry }));
    }
    shaders.sort_by_key(|shader| shader.entry.stage == Stage::Fragment);
    let job = job(&shaders).map_err(SkeletonError)?;
    Ok(block('{', job.iter().map(field), '}', 0) + "\n")
}

fn job(shaders: &[Shader<'_>]) -> Result<Fields> {
    let invocations = |shader: &Shader<'_>| shader.entry.workgroup_size.unwrap_or([1; 3]);
    let invocations = shaders.iter().flat_map(invocations).fold(1, u32::saturating_mul);
    let mut buffers = Buffers::new(invocations.max(USUAL_LENGTH), Room(MAX_LENGTH));
    let stages: Vec<_> = shaders.iter().map(|shader| shader.entry.stage).collect();
    let mut job = match (shaders, &stages[..]) {
        ([shader], [Stage::Compute | Stage::Kernel]) => {
            let mut job = [shader.fields(1), fields! { "groups": "[1, 1, 1]" }].concat();
            if shader.entry.workgroup_size.is_none() {
                job.extend(fields! { "local": format!("[{USUAL_LENGTH}, 1, 1]") });
            }
            buffers.add_arguments(shader)?;
            job
        }
        ([vertex, fragment], [Stage::Vertex, Stage::Fragment]) => {
            draw::add_buffers(vertex, fragment, &mut buffers);
            let stages = shaders.iter().map(|shader| object(&shader.fields(2)));
            fields! { "stages": block('[', stages, ']', 1), "draw": object(&draw::fields()) }
        }
        ([vertex], [Stage::Vertex]) => {
            let stages = std::iter::once(object(&vertex.fields(2)));
            fields! { "stages": block('[', stages, ']', 1), "inputs": draw::inputs(vertex) }
        }
        _ => return Err(wrong_stages(shaders)),
    };
    buffers.add_descriptors(shaders)?;
    let push = push_constants(shaders, &mut buffers)?;
    if !push.is_empty() {
        let members = block('{', push.iter().map(field), '}', 1);
        job.extend(fields! { "push": object(&fields! { "members": members }) });
    }
    job.extend(fields! { "buffers": block('[', buffers.lines.into_iter(), ']', 1) });
    Ok(job)
}

fn wrong_stages(shaders: &[Shader<'_>]) -> String {
    let name = |shader: &Shader<'_>| format!("{:?} ({})", shader.entry.name, shader.entry.stage);
    let names: Vec<_> = shaders.iter().map(name).collect();
    format!(
        "a skeleton needs one compute shader or kernel, a vertex shader, or a vertex and a fragment shader, but the entry points are [{}]",
        names.join(", ")
    )
}

impl Shader<'_> {
    fn fields(&self, indent: usize) -> Fields {
        let mut fields = fields! { "module": quoted(self.path), "entry": quoted(&self.entry.name) };
        let mut constants: Vec<_> = self.reflection.spec_constants.iter().collect();
        constants.dedup_by_key(|constant| constant.id);
        if !constants.is_empty() {
            let constants = constants.into_iter().filter_map(spec_constant);
            fields.extend(fields! { "spec": block('[', constants, ']', indent) });
        }
        fields
    }
}

fn spec_constant(constant: &SpecConstant) -> Option<String> {
    let ty = ElementType::of(constant.element);
    let value = match constant.value {
        Literal::Bool(flag) => flag.to_string(),
        Literal::Integer(n) => n.to_string(),
        Literal::Float(x) => ty.decode(ty.encode(Element::Double(x)).ok()?).json(),
    };
    let mut fields = fields! { "id": constant.id, "type": quoted(ty), "value": value };
    if !constant.name.is_empty() {
        fields.extend(fields! { "about": quoted(&constant.name) });
    }
    Some(object(&fields))
}

/// The members that any stage declares. A device address gets a buffer in place of a value.
fn push_constants(shaders: &[Shader<'_>], buffers: &mut Buffers) -> Result<Fields> {
    let (mut fields, mut views) = (Fields::new(), Vec::new());
    for Shader { reflection, entry, .. } in shaders {
        let used = entry.push_constants.iter().filter(|block| block.used);
        views.extend(used.map(|block| View::used(Part::of(&reflection.structs, &block.ty))));
    }
    for merged in buffers.members(&views)? {
        let (member, part) = (merged.member, merged.part());
        match &member.ty.base {
            BaseType::Pointer { pointee, .. } if member.ty.array.is_empty() => {
                let pointee = pointee.as_ref().map(|ty| part.sibling(ty));
                buffers.add_address(&merged.name, member.offset, pointee)?;
            }
            _ => fields.push((merged.name, buffers.blank(part)?)),
        }
    }
    Ok(fields)
}

fn quoted(text: impl ToString) -> String {
    Value::from(text.to_string()).to_string()
}

fn field((key, value): &(String, String)) -> String {
    format!("{}: {value}", quoted(key))
}

/// An object on one line.
fn object(fields: &Fields) -> String {
    format!("{{{}}}", fields.iter().map(field).collect::<Vec<_>>().join(", "))
}

/// A list or an object with a line for each item.
fn block(open: char, items: impl Iterator<Item = String>, close: char, indent: usize) -> String {
    let margin = "  ".repeat(indent);
    let lines: Vec<_> = items.map(|item| format!("\n{margin}  {item}")).collect();
    format!("{open}{}\n{margin}{close}", lines.join(","))
}
