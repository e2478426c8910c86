//! Blocks that are given by member name, and laid out as the module declares them.

use std::fmt::Display;

use hashbrown::HashMap;
use serde_json::{Map, Value};
use spv2ir_passes::profile::whole;

use super::content::Room;
use super::element::{Element, ElementType};
use super::views::{Merged, View, merge};
use super::{Result, invalid};
use crate::reflect::{self, BaseType, Dimension, Member, Struct};

/// The steps that each value costs. Overlapping members take time but no bytes of their own.
pub const VALUE_COST: u128 = 4;
/// About how many bytes of a fill are written at once.
const TILE: usize = 4096;

/// A type, or what is left of one after some indexing.
#[derive(Clone, Copy)]
pub struct Part<'r> {
    structs: &'r [Struct],
    base: &'r BaseType,
    array: &'r [Dimension],
    /// How many levels of a matrix or a vector have been indexed.
    depth: u8,
}

pub enum Layout<'r> {
    /// A kernel's integers, which have no sign, take both types.
    Number(ElementType, ElementType),
    /// A list of components or columns must be given whole.
    List {
        element: Part<'r>,
        length: Option<u32>,
        stride: u32,
        is_array: bool,
    },
    Members(&'r [Member]),
    Opaque,
}

/// What a job calls a member: its name, or its position if it has none.
pub fn key(position: usize, member: &Member) -> String {
    if member.name.is_empty() { position.to_string() } else { member.name.clone() }
}

impl<'r> Part<'r> {
    pub fn of(structs: &'r [Struct], ty: &'r reflect::Type) -> Self {
        Self { structs, base: &ty.base, array: &ty.array, depth: 0 }
    }

    /// One descriptor of a binding.
    pub fn without_arrays(self) -> Self {
        Self { array: &[], ..self }
    }

    pub fn member(self, member: &'r Member) -> Self {
        self.sibling(&member.ty)
    }

    /// Another type of the same module.
    pub fn sibling(self, ty: &'r reflect::Type) -> Self {
        Self::of(self.structs, ty)
    }

    /// The bytes from one to the next, in an array with the layout of C.
    pub fn stride(self) -> u64 {
        match self.layout() {
            Layout::Number(ty, _) => ty.size() as u64,
            Layout::List { length, stride, .. } => {
                u64::from(length.unwrap_or(0)).next_power_of_two() * u64::from(stride)
            }
            _ => match *self.base {
                BaseType::Struct { index } => self.structs[index].size,
                _ => 0,
            },
        }
    }

    pub fn is_struct(self) -> bool {
        matches!(self.layout(), Layout::Members(_))
    }

    pub fn is_square_matrix(self) -> bool {
        let is_whole = self.array.is_empty() && self.depth == 0;
        is_whole && matches!(self.base, BaseType::Matrix { columns, rows, .. } if columns == rows)
    }

    pub fn layout(self) -> Layout<'r> {
        if let [Dimension { length, stride }, array @ ..] = self.array {
            let (element, stride) = (Self { array, ..self }, stride.unwrap_or(0));
            return Layout::List { element, length: *length, stride, is_array: true };
        }
        let list = |length, stride| {
            let element = Self { depth: self.depth + 1, ..self };
            Layout::List { element, length: Some(length), stride, is_array: false }
        };
        match (self.base, self.depth) {
            (&BaseType::Vector { element, components }, 0) => {
                list(components, element.scalar.bytes())
            }
            (&BaseType::Matrix { element, columns, rows, stride, row_major }, depth @ 0..2) => {
                let is_adjacent = row_major == (depth == 0);
                let stride = if is_adjacent { element.scalar.bytes() } else { stride };
                list(if depth == 0 { columns } else { rows }, stride)
            }
            (
                &(BaseType::Scalar { element }
                | BaseType::Vector { element, .. }
                | BaseType::Matrix { element, .. }),
                _,
            ) => {
                let sign = element.sign.or(Some(spv2ir_ir::Sign::Signed));
                let signed = ElementType::of(reflect::Element { sign, ..element });
                Layout::Number(ElementType::of(element), signed)
            }
            (BaseType::Pointer { .. }, _) => Layout::Number(ElementType::U64, ElementType::U64),
            (&BaseType::Struct { index }, _) => Layout::Members(&self.structs[index].members),
            _ => Layout::Opaque,
        }
    }

    /// The value in `bytes` as JSON, in the form that a job gives it.
    pub fn show(self, bytes: &[u8], text: &mut String, room: &mut Room) -> Result<(), String> {
        room.take(VALUE_COST)?;
        let from = |offset: u64| bytes.get(offset as usize..).unwrap_or_default();
        match self.layout() {
            Layout::Number(ty, _) => {
                *text += &ty.decode(ty.split(bytes).next().unwrap_or(0)).json()
            }
            Layout::List { element, length, stride, .. } => {
                let fitting = bytes.len().div_ceil(stride.max(1) as usize) as u64;
                text.push('[');
                for index in 0..length.map_or(fitting, u64::from) {
                    *text += if index == 0 { "" } else { "," };
                    element.show(from(index * u64::from(stride)), text, room)?;
                }
                text.push(']');
            }
            Layout::Members(_) => show_members(&[View::used(self)], bytes, text, room)?,
            Layout::Opaque => *text += "null",
        }
        Ok(())
    }
}

/// The members of all the `views` of a block, as a JSON object.
pub fn show_members(
    views: &[View<'_>],
    bytes: &[u8],
    text: &mut String,
    room: &mut Room,
) -> Result<(), String> {
    text.push('{');
    for (position, merged) in merge(views, room)?.iter().enumerate() {
        *text += if position == 0 { "" } else { ", " };
        *text += &format!("{}: ", Value::from(&*merged.name));
        let bytes = bytes.get(merged.member.offset as usize..).unwrap_or_default();
        merged.part().show(bytes, text, room)?;
    }
    text.push('}');
    Ok(())
}

/// Writes values into a block, which grows to hold them.
pub struct Writer<'a> {
    pub bytes: &'a mut Vec<u8>,
    pub room: &'a mut Room,
    /// What bounds the time.
    pub steps: &'a mut Room,
}

impl Writer<'_> {
    pub fn grow(&mut self, field: impl Display, end: u128) -> Result<()> {
        let more = self.room.take(end.saturating_sub(self.bytes.len() as u128));
        more.and(self.steps.take(VALUE_COST)).map_err(|problem| invalid(field, problem))?;
        self.bytes.resize(self.bytes.len().max(end as usize), 0);
        Ok(())
    }

    /// Each stage may declare other members of one block, so there can be several `views` of it.
    pub fn block(
        &mut self,
        field: &dyn Display,
        views: &[View<'_>],
        at: u128,
        value: &Value,
    ) -> Result<()> {
        if let Some(view) = views.first().filter(|view| !view.part.is_struct()) {
            return self.value(field, view.part, at, value);
        }
        let members = merge(views, self.steps).map_err(|problem| invalid(field, problem))?;
        let known: HashMap<&str, &Merged<'_>> = members.iter().map(|it| (&*it.name, it)).collect();
        let names = || Vec::from_iter(members.iter().map(|it| &*it.name)).join(", ");
        let given = value.as_object();
        let given = given.ok_or_else(|| {
            invalid(field, format_args!("expected an object with the members {}", names()))
        })?;
        for (name, value) in given {
            let field = format_args!("{field}.{name}").to_string();
            let unknown =
                || invalid(&field, format_args!("no such member, expected one of {}", names()));
            let merged = known.get(name.as_str()).ok_or_else(unknown)?;
            if let Some(conflict) = &merged.conflict {
                let problem = format!("{conflict}, so give the block as a `type` and `data`");
                return Err(invalid(field, problem));
            }
            self.value(&field, merged.part(), at + u128::from(merged.member.offset), value)?;
        }
        Ok(())
    }

    /// Encodes `fill` once, and copies it to `count` elements, of which there are several.
    fn repeat(
        &mut self,
        field: &dyn Display,
        element: Part<'_>,
        [at, count, stride]: [u128; 3],
        fill: &Value,
    ) -> Result<()> {
        let (mut one, mut room) =
            (Vec::new(), Room(self.room.0.saturating_add(self.bytes.len() as u64)));
        let mut writer = Writer { bytes: &mut one, room: &mut room, steps: self.steps };
        writer.value(&format_args!("{field}[0]"), element, 0, fill)?;
        let size = (count - 1) * stride + one.len() as u128;
        self.grow(field, at + size)?;
        self.steps.take(size / 16).map_err(|problem| invalid(field, problem))?;
        if one.iter().all(|&byte| byte == 0) {
            return Ok(());
        }
        if one.len() as u128 > stride {
            return Err(invalid(field, "its elements overlap, so they cannot all hold the `fill`"));
        }
        one.resize(stride as usize, 0);
        let tile = one.repeat(TILE.div_ceil(one.len()));
        let blank = vec![0; tile.len()];
        for chunk in self.bytes[at as usize..][..size as usize].chunks_mut(tile.len()) {
            if *chunk == *blank {
                chunk.copy_from_slice(&tile);
                continue;
            }
            // Another stage's member may lie in the padding.
            for (byte, &new) in chunk.iter_mut().zip(&tile) {
                *byte = if new == 0 { *byte } else { new };
            }
        }
        Ok(())
    }

    fn value(
        &mut self,
        field: &dyn Display,
        part: Part<'_>,
        at: u128,
        value: &Value,
    ) -> Result<()> {
        match part.layout() {
            Layout::Number(ty, signed) => {
                let bits = number(ty, signed, value).map_err(|problem| invalid(field, problem))?;
                self.grow(field, at + ty.size() as u128)?;
                self.bytes[at as usize..][..ty.size()]
                    .copy_from_slice(&bits.to_le_bytes()[..ty.size()]);
                Ok(())
            }
            Layout::List { element, length, stride, is_array } => {
                let items = Items::of(value).map_err(|problem| invalid(field, problem))?;
                let count = items.count();
                match length.map(u64::from) {
                    Some(length) if count > length || count < length && !is_array => {
                        let problem =
                            format!("it has {count} elements, and the module declares {length}");
                        return Err(invalid(field, problem));
                    }
                    Some(_) => {}
                    None => self.grow(field, at + u128::from(count) * u128::from(stride))?,
                }
                if let (Items::Filled(2.., Some(fill)), true) = (&items, is_array) {
                    return self.repeat(field, element, [at, count.into(), stride.into()], fill);
                }
                (0..count).map_while(|index| Some((index, items.get(index)?))).try_for_each(
                    |(index, item)| {
                        let at = at + u128::from(index) * u128::from(stride);
                        self.value(&format_args!("{field}[{index}]"), element, at, item)
                    },
                )
            }
            Layout::Members(_) => self.block(field, &[View::used(part)], at, value),
            Layout::Opaque => Err(invalid(field, "its type has no bytes that a job can give")),
        }
    }
}

/// The bits of a member's number, which has the type `ty` or else `signed`.
fn number(ty: ElementType, signed: ElementType, value: &Value) -> Result<u64, String> {
    if let Some(digits) = value.as_str().and_then(|text| text.strip_prefix("0x")) {
        let bits = u64::from_str_radix(digits, 16).ok().filter(|&it| it <= ty.scalar().mask());
        return bits.ok_or_else(|| format!("{value} is not the bits of one {ty}"));
    }
    // A shader's blocks hold bools as integers.
    let value = value.as_bool().map_or_else(|| value.clone(), |it| u8::from(it).into());
    let element = Element::try_from(value)?;
    ty.encode(element).or_else(|problem| signed.encode(element).or(Err(problem)))
}

/// A list, spelt out or as a count and a fill.
enum Items<'v> {
    Listed(&'v [Value]),
    Filled(u64, Option<&'v Value>),
}

impl<'v> Items<'v> {
    fn of(value: &'v Value) -> Result<Self, &'static str> {
        let filled = |fields: &'v Map<String, Value>| {
            let is_known = fields.keys().all(|key| key == "count" || key == "fill");
            Some(Self::Filled(whole(fields.get("count")?).ok()?, fields.get("fill")))
                .filter(|_| is_known)
        };
        (value.as_array().map(|items| Self::Listed(items)))
            .or_else(|| filled(value.as_object()?))
            .ok_or("expected a list, or a `count` with a `fill`")
    }

    fn count(&self) -> u64 {
        match *self {
            Self::Listed(items) => items.len() as u64,
            Self::Filled(count, _) => count,
        }
    }

    fn get(&self, index: u64) -> Option<&'v Value> {
        match *self {
            Self::Listed(items) => items.get(index as usize),
            Self::Filled(_, fill) => fill,
        }
    }
}
