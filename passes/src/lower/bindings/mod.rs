//! Descriptors to their places in a pipeline layout, and buffers to an address format.

mod buffer;
mod layout;

use hashbrown::{HashMap, HashSet};
use spv2ir_ir::{
    Attr, Builder, Class, Flags, InstBuf, InstRef, Module, Op, Scalar, Space, Type, Value, Values,
    Variable,
};

use super::Descriptor;
use super::descriptors::Callback;
use crate::Error;
use crate::rewrite::Rewriter;
use crate::rewrite::query::{is_descriptor_array, require_specialized, uses_pointer};
use crate::set::Set;
use buffer::{Buffer, DynamicOffsets};
pub use layout::{Binding, Layout};

/// How a GPU reaches the memory of a buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum AddressFormat {
    /// By the index of its descriptor, and an offset.
    #[default]
    IndexOffset,
    /// By a 64-bit address, as global memory.
    Address,
    /// By a 64-bit address, with every access checked against the buffer's size.
    BoundedAddress,
}

/// Gives each `descriptor` op its place in a pipeline layout, applies dynamic offsets, and turns
/// accesses to buffers into those of an [`AddressFormat`].
///
/// Run it after [`Descriptors`](super::Descriptors). Dynamic offsets and addresses also need
/// [`Addresses`](super::Addresses) and [`Pointers`](super::Pointers) to have run.
#[derive(Default)]
pub struct Bindings<'c> {
    layout: Option<&'c Layout>,
    /// For uniform buffers, and for storage buffers.
    formats: [AddressFormat; 2],
    clamps: bool,
    checked: Set<Space>,
    callback: Option<Callback<'c>>,
}

impl<'c> Bindings<'c> {
    /// Uses this layout, which must have each binding that the code uses. Without one,
    /// [`Layout::of`] the module is used.
    pub fn layout(self, layout: impl Into<Option<&'c Layout>>) -> Self {
        Self { layout: layout.into(), ..self }
    }

    /// Chooses the formats of uniform buffers and of storage buffers.
    pub fn formats(self, uniform: AddressFormat, storage: AddressFormat) -> Self {
        Self { formats: [uniform, storage], ..self }
    }

    /// Whether an index is clamped to the count of its binding. By default, no.
    pub fn clamp_indices(self, clamps: bool) -> Self {
        Self { clamps, ..self }
    }

    /// Names the spaces whose accesses [`Addresses`](super::Addresses) has checked. In any other, a
    /// cooperative matrix in a buffer with a bound is refused, since this pass cannot hold it to that.
    pub fn already_checked(self, spaces: impl IntoIterator<Item = Space>) -> Self {
        Self { checked: spaces.into_iter().collect(), ..self }
    }

    /// Lets `callback` write each descriptor. The type of the value that it returns says what that is.
    ///
    /// | type | meaning |
    /// |---|---|
    /// | the one that is wanted | the handle, or the start of the buffer |
    /// | `i32` | the descriptor's place in its set |
    /// | `i64` | the buffer's address |
    /// | `i32x3` | the low and high halves of the buffer's address, and its size, which bounds each access |
    pub fn callback(
        self,
        callback: impl FnMut(&mut Builder<'_>, &Descriptor) -> Option<Value> + 'c,
    ) -> Self {
        Self { callback: Some(Box::new(callback)), ..self }
    }

    /// Runs it, and returns whether it changed the module.
    pub fn run(&mut self, module: &mut Module) -> Result<bool, Error> {
        require_specialized(module, "lower-bindings")?;
        if self.layout.is_none()
            && !module.has_any_op(|op| matches!(op, Op::Descriptor | Op::BufferPointer))
        {
            return Ok(false);
        }
        let derived = self.layout.is_none().then(|| Layout::of([&*module]));
        let Some(layout) = self.layout.or(derived.as_ref()) else { return Ok(false) };
        let moves_accesses = self.callback.is_some()
            || self.formats != [AddressFormat::IndexOffset; 2]
            || layout.bindings.iter().any(|it| it.dynamic.is_some());
        let variables = module.variables().filter(|_| self.callback.is_some());
        let variables = variables.filter_map(|(variable, def)| {
            Some(((def.qualifiers.set.unwrap_or(0), def.qualifiers.binding?), variable))
        });
        let mut lowering = Lowering {
            bindings: by_place(layout)?,
            variables: variables.collect(),
            dynamic_offsets: DynamicOffsets::new(layout),
            buffers: HashMap::new(),
            moved_pointers: HashSet::new(),
            unchecked: HashSet::new(),
            options: self,
        };
        if !moves_accesses {
            return lowering.place_descriptors(module);
        }
        let is_wanted = |module: &Module, inst: InstRef<'_>| match inst.op() {
            Op::Descriptor => inst.offset().is_none(),
            _ => uses_pointer(module, inst),
        };
        Rewriter::only(&is_wanted).revisit(false).run(module, |b, inst| match inst.op() {
            Op::Descriptor => Ok(lowering.descriptor(b, inst)?.map(Values::from)),
            _ => lowering.user(b, inst),
        })
    }
}

fn refusal(reason: impl Into<String>) -> Error {
    Error::Unsupported { pass: "lower-bindings", reason: reason.into() }
}

fn fault_at(set: u32, binding: u32, what: &str) -> Error {
    refusal(format!("set {set}, binding {binding} {what}"))
}

fn by_place(layout: &Layout) -> Result<HashMap<(u32, u32), Binding>, Error> {
    let mut found = HashMap::new();
    for &entry @ Binding { set, binding, .. } in &layout.bindings {
        let fault = match found.insert((set, binding), entry) {
            Some(_) => "twice",
            None if entry.dynamic.is_some() && entry.count.is_none() => "as dynamic, with no count",
            None => continue,
        };
        return Err(refusal(format!("the layout has set {set}, binding {binding} {fault}")));
    }
    Ok(found)
}

struct Lowering<'l, 'c> {
    options: &'l mut Bindings<'c>,
    bindings: HashMap<(u32, u32), Binding>,
    variables: HashMap<(u32, u32), Variable>,
    dynamic_offsets: DynamicOffsets,
    /// The buffers whose accesses change, by their starts.
    buffers: HashMap<Value, Buffer>,
    /// The pointers into those, which only an access may use.
    moved_pointers: HashSet<Value>,
    /// Those of them that have lost a bound.
    unchecked: HashSet<Value>,
}

impl Lowering<'_, '_> {
    fn format(&self, pointer: Type) -> AddressFormat {
        self.options.formats[usize::from(pointer.points_into(Space::Storage))]
    }

    /// Does all of the work where no access changes, and needs no walk.
    fn place_descriptors(&self, module: &mut Module) -> Result<bool, Error> {
        let unplaced = module.insts_of(Op::Descriptor).filter(|it| it.offset().is_none());
        let mut progress = false;
        for id in unplaced.map(InstRef::id).collect::<Vec<_>>() {
            let inst = module.inst(id).to_buf();
            if let Some((entry, index)) =
                self.look_up(&mut Builder::replacing(module, id), &inst)?
            {
                let new = with_place(inst, index, entry);
                module.rewrite(id, new.op(), new.operands(), new.attrs());
                progress = true;
            }
        }
        Ok(module.check_room(0).map(|()| progress)?)
    }

    /// A descriptor's binding in the layout, and its index there.
    fn look_up(
        &self,
        b: &mut Builder<'_>,
        inst: &InstBuf,
    ) -> Result<Option<(Binding, Value)>, Error> {
        let (set, binding, ty) = (inst.set().unwrap_or(0), inst.binding().unwrap_or(0), inst.ty());
        let fault = |what: &str| fault_at(set, binding, what);
        let entry = match self.bindings.get(&(set, binding)) {
            Some(entry) if entry.count != Some(0) => *entry,
            _ if self.options.layout.is_none() => return Ok(None),
            _ => return Err(fault("is not in the layout")),
        };
        if entry.dynamic.is_some() && !ty.points_into_buffer() {
            return Err(fault("has a dynamic offset in the layout, and is no buffer"));
        }
        let mut index = inst.operands()[0];
        match (entry.count, b.module.as_scalar(index)) {
            (Some(1), _) if self.options.clamps => index = b.int(Type::I32, 0),
            (Some(count), _) if self.options.clamps => index = b.umin(index, i64::from(count - 1)),
            _ => {}
        }
        Ok(Some((entry, index)))
    }

    fn descriptor(&mut self, b: &mut Builder<'_>, inst: &InstBuf) -> Result<Option<Value>, Error> {
        let Some((entry, index)) = self.look_up(b, inst)? else { return Ok(None) };
        let (Binding { set, binding, .. }, ty) = (entry, inst.ty());
        let fault = |what: &str| fault_at(set, binding, what);
        let given = self.ask(b, inst, index);
        let given_type = given.map(|it| b.module.type_of(it));
        let start = match given.zip(given_type) {
            Some((place, Type::I32)) => placed(b, inst, place, Binding::new(set, binding, 0)),
            Some((own, its))
                if its == ty || ty.points_into_buffer() && its.space() == ty.space() =>
            {
                own
            }
            Some((_, its)) if !ty.points_into_buffer() || !buffer::is_address(its) => {
                return Err(fault("has a value of the wrong type"));
            }
            _ => placed(b, inst, index, entry),
        };
        if ty.points_into_buffer() {
            let flags = inst.flags() & Flags::NON_UNIFORM;
            let mut buffer = match given.filter(|_| given_type.is_some_and(buffer::is_address)) {
                Some(address) => Buffer::at(b, address),
                None => Buffer::in_format(b, start, self.format(ty), flags),
            };
            if let Some(first) = entry.dynamic {
                self.dynamic_offsets.apply(b, &mut buffer, first, index)?;
            }
            buffer.point_to(b, &[Attr::Set(set), Attr::Binding(binding)]);
            if buffer.moves_accesses() {
                if is_descriptor_array(&b.module.types, ty) {
                    return Err(fault("is an array of buffers that goes on as a value"));
                }
                self.buffers.insert(start, buffer);
            }
        }
        Ok(Some(start))
    }

    fn ask(&mut self, b: &mut Builder<'_>, inst: &InstBuf, index: Value) -> Option<Value> {
        let (set, binding) = (inst.set()?, inst.binding()?);
        let variable = *self.variables.get(&(set, binding))?;
        let is_non_uniform = inst.flags().contains(Flags::NON_UNIFORM);
        let descriptor =
            Descriptor { variable, set, binding, index, is_non_uniform, ty: inst.ty() };
        self.options.callback.as_mut()?(&mut b.reborrow(), &descriptor)
    }

    /// An instruction that has a pointer among its operands.
    fn user(&mut self, b: &mut Builder<'_>, inst: &InstBuf) -> Result<Option<Values>, Error> {
        let travels = || {
            refusal(
                "a pointer into a buffer is a value, where an address or a dynamic offset needs a base",
            )
        };
        let (op, start) = (inst.op(), inst.operands()[0]);
        let is_moved =
            |it: &Value| self.buffers.contains_key(it) || self.moved_pointers.contains(it);
        let takes_whole = matches!(op, Op::CmatLoad | Op::CmatStore | Op::Prefetch);
        let takes_base = Buffer::is_user(op) || takes_whole;
        if inst.operands()[usize::from(takes_base)..].iter().any(is_moved) {
            return Err(travels());
        }
        let is_matrix = matches!(op, Op::CmatLoad | Op::CmatStore);
        if is_matrix && self.unchecked.contains(&start) {
            return Err(unchecked_matrix());
        }
        if self.moved_pointers.contains(&start) {
            return if takes_whole { Ok(None) } else { Err(travels()) };
        }
        let ty = b.module.type_of(start);
        let buffer = match self.buffers.get(&start) {
            Some(&buffer) => buffer,
            None if !takes_base
                || !ty.points_into_buffer()
                || matches!(op, Op::BufferSize | Op::BufferAddress) =>
            {
                return Ok(None);
            }
            // It comes from a descriptor heap, and has no binding.
            None if b.module.producer(start).is_some_and(|it| it.op() == Op::BufferPointer) => {
                let mut buffer =
                    Buffer::in_format(b, start, self.format(ty), inst.flags() & Flags::NON_UNIFORM);
                buffer.point_to(b, &[]);
                buffer
            }
            None => return Ok(None),
        };
        if !buffer.moves_accesses() {
            return Ok(None);
        }
        let is_unchecked =
            buffer.is_bounded && !ty.space().is_some_and(|it| self.options.checked.contains(it));
        if is_matrix && is_unchecked {
            return Err(unchecked_matrix());
        }
        let results = buffer.lower(b, inst);
        if inst.op().info().class == Class::Deref {
            self.unchecked.extend(results.iter().flatten().filter(|_| is_unchecked));
            self.moved_pointers.extend(results.iter().flatten().copied());
        }
        Ok(results)
    }
}

fn unchecked_matrix() -> Error {
    refusal(
        "a cooperative matrix in a buffer with a bound needs bounds checks in that buffer's space",
    )
}

/// Writes a `descriptor` op at an index of a binding of the layout.
fn placed(b: &mut Builder<'_>, descriptor: &InstBuf, index: Value, entry: Binding) -> Value {
    b.fold(with_place(descriptor.clone(), index, entry).as_new())
}

fn with_place(mut descriptor: InstBuf, index: Value, entry: Binding) -> InstBuf {
    descriptor.operands_mut()[0] = index;
    descriptor.set_attr(Attr::Offset(entry.offset));
    descriptor.set_attr(Attr::Stride(entry.stride));
    descriptor
}

/// An unsigned integer as one of the type of `like`.
fn resized(b: &mut Builder<'_>, value: Value, like: Type) -> Value {
    b.uconvert(value, like.element().unwrap_or(Scalar::I32))
}
