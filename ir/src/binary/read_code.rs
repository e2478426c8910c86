//! Reads functions' bodies.
//!
//! An instruction is the number of its *form*, a note with its origin, and its operands. A form is
//! an op with its flags, its attributes and all its types, and is spelt out at its first use. An
//! operand is a position in the stack of visible values; past the top, as `escape` needs, it counts
//! all results and parameters so far. A terminator ends its region.
//!
//! So most instructions have an earlier one's signature, and operands that are visible. The verifier
//! is told to pass over those, and checks the others as it does in any module.

use super::{LONG, Reader, Result, invalid, note};
use crate::inst::InstData;
use crate::list::List;
use crate::region::RegionData;
use crate::value::{StoredDef, ValueData};
use crate::value_list::ValueList;
use crate::verify::{Run, is_repeatable};
use crate::{Attr, Flags, Function, Inst, Module, Op, Origin, Properties, Region, Type, Value};

/// The most operands of an instruction on the fast path.
const FEW: usize = 3;

#[derive(Clone, Copy)]
struct Form {
    op: Op,
    flags: Flags,
    is_repeatable: bool,
    /// The number of its operands if it suits the fast path, and otherwise 0.
    simple_count: u8,
    /// For the fast path, the types of its operands and of its one result.
    simple_types: ([Type; FEW], Type),
    /// Those of its first use. Each other use gets a copy, since passes change them in place.
    attrs: List<Attr>,
    /// Where the types of its results start in [`Code::types`]. Those of its operands follow.
    types: usize,
    results: usize,
    operands: usize,
    /// What each use adds to the module.
    bytes: usize,
}

struct Frame {
    construct: Inst,
    /// Which of its regions is being read.
    position: usize,
    /// How many values are visible at its start, and at that of its next region.
    outside: usize,
    kept: usize,
}

struct Code<'r, 'b> {
    from: &'r mut Reader<'b>,
    forms: Vec<Form>,
    types: Vec<Type>,
    frames: Vec<Frame>,
    region: Region,
    /// The last instruction of that region so far.
    prev: Option<Inst>,
    origin: Origin,
    /// The index of the first result or parameter.
    first_local: usize,
    operands: Vec<Value>,
    runs: Vec<Run>,
}

impl Reader<'_> {
    /// Reads every body, and lists the instructions that the verifier may pass over.
    pub(super) fn bodies(&mut self) -> Result<Vec<Run>> {
        let (first_local, globals) = (self.module.value_count(), self.visible.len());
        let mut code = Code {
            forms: Vec::with_capacity((self.bytes.len() / 16).min(256)),
            from: self,
            types: Vec::with_capacity(256),
            frames: Vec::new(),
            prev: None,
            region: Region::default(),
            origin: Origin::default(),
            first_local,
            operands: Vec::with_capacity(16),
            runs: Vec::with_capacity(64),
        };
        for position in 0..code.from.functions.len() {
            if code.from.get()? {
                code.body(code.from.functions[position])?;
                code.from.visible.truncate(globals);
            }
        }
        Ok(code.runs)
    }

    /// Names the values that were made last, from the one with this index on.
    fn name_values(&mut self, first: usize) -> Result {
        for index in first..self.module.value_count() {
            let name = self.get()?;
            self.module.set_value_name(Value(self.module.brand.stamp(index)), name);
        }
        Ok(())
    }

    #[inline]
    fn show(&mut self, values: impl FnOnce(&Module) -> &[Value]) {
        for &value in values(&self.module) {
            self.visible.push((value, self.module.type_of(value)));
        }
    }
}

#[inline(always)]
fn moved(word: u32, note: u64) -> u32 {
    let zigzag = (note >> note::BITS) as u32;
    word.wrapping_add(zigzag >> 1 ^ (zigzag & 1).wrapping_neg())
}

/// The operands at these positions, if they are visible and have these types.
#[inline(always)]
fn typed<const N: usize>(
    visible: &[(Value, Type)],
    positions: [u16; FEW],
    types: &[Type; FEW],
) -> Option<[Value; N]> {
    let mut operands = [Value(0); N];
    for (at, operand) in operands.iter_mut().enumerate() {
        let &(value, ty) = visible.get(usize::from(positions[at]))?;
        (ty == types[at] && positions[at] != LONG).then_some(())?;
        *operand = value;
    }
    Some(operands)
}

/// Adds an instruction after `prev` in `region`. Its next is taken to be the one that is read next,
/// which the end of a region or of a construct puts right.
#[inline(always)]
fn append(
    module: &mut Module,
    form: &Form,
    is_first_use: bool,
    operands: ValueList<3>,
    results: ValueList<1>,
    (region, prev, origin): (Region, Option<Inst>, Origin),
) {
    let Form { op, flags, mut attrs, .. } = *form;
    if !is_first_use && !attrs.is_empty() {
        attrs = module.attrs.duplicate(attrs, |attr| attr);
    }
    let (regions, next) = (List::EMPTY, Some(module.insts.handle_after_next()));
    let data =
        InstData { op, flags, operands, results, attrs, regions, region, prev, next, origin };
    module.insts.insert(data);
    module.op_index.push(op);
}

impl Code<'_, '_> {
    fn body(&mut self, function: Function) -> Result {
        let params = self.from.module.function(function).split().params().len();
        self.from.take_room(size_of::<RegionData>() + params * size_of::<ValueData>())?;
        let first = self.from.module.value_count();
        self.region = self.from.module.add_body(function);
        self.start_region(first)?;
        loop {
            let (inst, op) = self.run()?;
            if op.is(Properties::CONSTRUCT) {
                self.construct(inst)?;
            } else if op.is(Properties::TERMINATOR) {
                self.from.module.insts[inst].next = None;
                self.from.module.regions[self.region].last = Some(inst);
                if !self.next_region()? {
                    return Ok(());
                }
            }
        }
    }

    /// Reads as far as the next instruction that the verifier must see, and returns that.
    #[inline]
    fn run(&mut self) -> Result<(Inst, Op)> {
        let (first, start) = (self.from.module.insts.next_handle(), self.from.module.value_count());
        loop {
            if let Some(named) = self.simple_insts() {
                self.from.name_values(named.index())?;
                continue;
            }
            let (inst, end) =
                (self.from.module.insts.next_handle(), self.from.module.value_count());
            if let (op, false) = self.inst()? {
                if inst != first {
                    self.runs.push(Run { first, next: inst, results: start..end });
                }
                return Ok((inst, op));
            }
        }
    }

    /// The fast path. It stops before an instruction that is unusual in any way, or wrong, and after
    /// one whose result has a name, which it returns.
    #[inline(never)]
    fn simple_insts(&mut self) -> Option<Value> {
        let Reader { bytes, module, visible, room, .. } = &mut *self.from;
        let forms = &self.forms[..self.forms.len().min(LONG.into())];
        loop {
            let head = bytes.first_chunk::<{ 2 * (2 + FEW) }>()?;
            let short = |at: usize| u16::from_le_bytes([head[2 * at], head[2 * at + 1]]);
            let (form, note) = (forms.get(usize::from(short(0)))?, u64::from(short(1)));
            let left = room.checked_sub(form.bytes).filter(|_| note & note::NEW_LINE == 0)?;
            let (positions, (types, ty)) = ([short(2), short(3), short(4)], &form.simple_types);
            let pool = &mut module.value_lists;
            let operands = match form.simple_count {
                1 => ValueList::new(&typed::<1>(visible, positions, types)?, pool),
                2 => ValueList::new(&typed::<2>(visible, positions, types)?, pool),
                3 => ValueList::new(&typed::<3>(visible, positions, types)?, pool),
                _ => return None,
            };
            (*room, *bytes) = (left, &bytes[2 * (2 + usize::from(form.simple_count))..]);
            self.origin.word = moved(self.origin.word, note);
            let inst = module.insts.next_handle();
            let value = module.values.add(*ty, StoredDef::Result(inst));
            visible.push((value, *ty));
            let results = ValueList::new(&[value], pool);
            let place = (self.region, self.prev.replace(inst), self.origin);
            append(module, form, false, operands, results, place);
            if note & note::NAMED != 0 {
                return Some(value);
            }
        }
    }

    /// Reads any instruction, and tells whether the verifier may pass over it.
    #[inline]
    fn inst(&mut self) -> Result<(Op, bool)> {
        let number = usize::try_from(self.from.short()?).unwrap_or(usize::MAX);
        let is_new = number == self.forms.len();
        if is_new {
            self.form()?;
        }
        let form = *self.forms.get(number).ok_or_else(|| invalid("a form is not declared"))?;
        self.from.take_room(form.bytes)?;
        let note = self.note()?;
        let are_visible = self.operands(&form, is_new)?;
        let (from, types) = (&mut *self.from, &self.types[form.types..]);
        if is_new && form.is_repeatable && form.results == 1 && form.operands <= FEW {
            let operand = |at: usize| types[(1 + at).min(form.operands)];
            self.forms[number].simple_types = (std::array::from_fn(operand), types[0]);
            self.forms[number].simple_count = form.operands as u8;
        }
        let module = &mut from.module;
        let (inst, first) = (module.insts.next_handle(), module.value_count());
        let operands = ValueList::new(&self.operands, &mut module.value_lists);
        self.operands.clear();
        for &ty in &types[..form.results] {
            let value = module.values.add(ty, StoredDef::Result(inst));
            self.operands.push(value);
            from.visible.push((value, ty));
        }
        let results = ValueList::new(&self.operands, &mut module.value_lists);
        let place = (self.region, self.prev.replace(inst), self.origin);
        append(module, &form, is_new, operands, results, place);
        if !form.is_repeatable {
            self.target(inst)?;
        }
        if note & note::NAMED != 0 {
            self.from.name_values(first)?;
        }
        Ok((form.op, !is_new && are_visible && form.is_repeatable))
    }

    #[inline]
    fn form(&mut self) -> Result {
        let from = &mut *self.from;
        from.take_room(size_of::<Form>())?;
        let (op, flags, mut attrs) = (from.get()?, from.get()?, List::EMPTY);
        for _ in 0..from.count(size_of::<Attr>())? {
            let attr = from.get()?;
            from.module.attrs.extend(&mut attrs, std::iter::once(attr));
        }
        let (types, results) = (self.types.len(), from.count(size_of::<Type>())?);
        for _ in 0..results {
            self.types.push(from.get()?);
        }
        let operands = from.count(size_of::<Type>())?;
        self.forms.push(Form {
            op,
            flags,
            is_repeatable: is_repeatable(op, &from.module.attrs[attrs]),
            simple_count: 0,
            simple_types: ([Type::BOOL; FEW], Type::BOOL),
            attrs,
            types,
            results,
            operands,
            bytes: size_of::<InstData>()
                + attrs.len() as usize * size_of::<Attr>()
                + results * size_of::<ValueData>()
                + operands.saturating_sub(FEW) * size_of::<Value>(),
        });
        Ok(())
    }

    #[inline]
    fn note(&mut self) -> Result<u64> {
        let note = self.from.short()?;
        self.origin.word = moved(self.origin.word, note);
        if note & note::NEW_LINE != 0 {
            let line: Option<_> = self.from.get()?;
            self.origin.line = line.map(|line| self.from.module.add_source_line(line));
        }
        Ok(note)
    }

    /// Reads the operands of a use of a form, and tells whether all are visible.
    #[inline]
    fn operands(&mut self, form: &Form, is_new: bool) -> Result<bool> {
        let (from, mut are_visible) = (&mut *self.from, true);
        self.operands.clear();
        for at in 0..form.operands {
            let position = usize::try_from(from.short()?).unwrap_or(usize::MAX);
            let (value, ty) = match from.visible.get(position) {
                Some(&visible) => visible,
                None => {
                    let index = self.first_local.saturating_add(position - from.visible.len());
                    if index >= from.module.value_count() {
                        return Err(invalid("an operand is not defined"));
                    }
                    are_visible = false;
                    let value = Value(from.module.brand.stamp(index));
                    (value, from.module.type_of(value))
                }
            };
            if is_new {
                self.types.push(ty);
            } else if self.types[form.types + form.results + at] != ty {
                return Err(invalid("an operand does not have the type that its form gives"));
            }
            self.operands.push(value);
        }
        Ok(are_visible)
    }

    /// Reads the depth of a jump's target, if the instruction has one.
    fn target(&mut self, inst: Inst) -> Result {
        let attrs = self.from.module.inst(inst).attrs();
        if let Some(position) = attrs.iter().position(|it| matches!(it, Attr::Target(_))) {
            let frame = self.frames.get(self.from.get::<usize>()?);
            let target = frame.ok_or_else(|| invalid("a jump has no target"))?.construct;
            self.from.module.attrs_mut(inst)[position] = Attr::Target(target);
        }
        Ok(())
    }

    fn construct(&mut self, construct: Inst) -> Result {
        let count = self.from.count(size_of::<RegionData>())?;
        let regions = self.from.module.add_regions(construct, count);
        self.region = *regions.first().ok_or_else(|| invalid("a construct has no region"))?;
        // Its results are visible only after it.
        let outside = self.from.visible.len() - self.from.module.inst(construct).results().len();
        self.from.visible.truncate(outside);
        self.frames.push(Frame { construct, position: 0, outside, kept: outside });
        self.enter(self.from.module.inst(construct).op())
    }

    /// Goes on after a terminator, unless that has ended the function.
    fn next_region(&mut self) -> Result<bool> {
        let Some(frame) = self.frames.last_mut() else { return Ok(false) };
        frame.position += 1;
        let construct = self.from.module.inst(frame.construct);
        let (id, op) = (construct.id(), construct.op());
        if let Some(&next) = construct.regions().get(frame.position) {
            self.region = next;
            self.from.visible.truncate(frame.kept);
            self.enter(op)?;
        } else {
            self.region = construct.parent();
            self.from.visible.truncate(frame.outside);
            self.frames.pop();
            self.prev = Some(id);
            self.from.module.insts[id].next = Some(self.from.module.insts.next_handle());
            self.from.show(|module| module.inst(id).results());
        }
        Ok(true)
    }

    fn enter(&mut self, construct: Op) -> Result {
        let (params, first): (Vec<Type>, _) = (self.from.get()?, self.from.module.value_count());
        if !params.is_empty() {
            self.from.take_room(params.len() * size_of::<ValueData>())?;
            self.from.module.add_params(self.region, &params);
        }
        if construct == Op::Switch {
            let (cases, is_default): (Vec<u64>, _) = (self.from.get()?, self.from.get()?);
            self.from.module.set_cases(self.region, &cases, is_default);
        }
        self.start_region(first)?;
        // A loop's parameters stay visible in its continuing region.
        if let (Op::Loop, Some(frame)) = (construct, self.frames.last_mut()) {
            frame.kept = self.from.visible.len();
        }
        Ok(())
    }

    fn start_region(&mut self, first_param: usize) -> Result {
        self.prev = None;
        self.from.module.regions[self.region].first = Some(self.from.module.insts.next_handle());
        self.from.name_values(first_param)?;
        self.from.show(|module| module.region(self.region).params());
        Ok(())
    }
}
