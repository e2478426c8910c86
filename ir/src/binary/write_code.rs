//! Writes functions' bodies. [`super::read_code`] says how they are laid out.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::write::MISSING;
use super::{Writer, note};
use crate::{Attr, Event, Flags, Inst, InstRef, Op, Origin, Region, SourceLine, Type, Value};

/// What instructions have in common when they differ only in their operands and their target.
#[derive(PartialEq, Eq, Hash)]
struct Form {
    op: Op,
    flags: Flags,
    attrs: SmallVec<[Attr; 4]>,
    operands: SmallVec<[Type; 4]>,
    results: SmallVec<[Type; 4]>,
}

/// How many values are visible at the start of a construct, and of its next region.
struct Frame {
    outside: usize,
    kept: usize,
}

struct Code<'w, 'm> {
    to: &'w mut Writer<'m>,
    forms: HashMap<Form, usize>,
    /// The visible values that follow the variables and constants.
    visible: Vec<Value>,
    /// By a value's index, how many results and parameters come before it in the file.
    serials: Vec<u32>,
    defined: u32,
    frames: Vec<Frame>,
    depths: HashMap<Inst, usize>,
    word: u32,
    line: Option<SourceLine>,
}

impl Writer<'_> {
    /// An operand's number depends on how many constants there are, and a type may bring some.
    pub(super) fn define_what_code_uses(&mut self) {
        let module = self.module;
        let bodies = module.functions().filter_map(|(_, def)| def.body());
        for inst in bodies.flat_map(|body| module.insts_in(body)) {
            inst.operands().iter().for_each(|&operand| _ = self.global_number(operand));
            let params = inst.regions().iter().flat_map(|&it| module.region(it).params());
            let types = inst.results().iter().chain(params).map(|&it| module.type_of(it));
            types.filter(|ty| !ty.is_numeric()).for_each(|ty| _ = self.type_number(ty));
        }
    }

    pub(super) fn bodies(&mut self) {
        let module = self.module;
        let mut code = Code {
            to: self,
            forms: HashMap::new(),
            visible: Vec::new(),
            serials: vec![MISSING; module.value_count()],
            defined: 0,
            frames: Vec::new(),
            depths: HashMap::new(),
            word: 0,
            line: None,
        };
        for (_, def) in module.functions() {
            code.to.put(&def.body().is_some());
            def.body().into_iter().flat_map(|it| module.events(it)).for_each(|it| code.step(it));
        }
    }
}

impl Code<'_, '_> {
    fn step(&mut self, event: Event) {
        let module = self.to.module;
        match event {
            Event::Enter(region) => self.enter(region),
            Event::Inst(inst) => self.inst(module.inst(inst)),
            Event::Leave(_) => self.visible.truncate(self.frames.last().map_or(0, |it| it.kept)),
            Event::End(construct) => {
                self.visible.truncate(self.frames.pop().map_or(0, |it| it.outside));
                self.show(module.inst(construct).results());
            }
        }
    }

    fn enter(&mut self, region: Region) {
        let region = self.to.module.region(region);
        let op = region.construct().map(InstRef::op);
        if op.is_some() {
            let types = self.types(region.params());
            self.to.list(&types);
        }
        if op == Some(Op::Switch) {
            self.to.list(region.cases()).put(&region.is_default());
        }
        self.names(region.params());
        self.define(region.params());
        self.show(region.params());
        if let (Some(Op::Loop), Some(frame)) = (op, self.frames.last_mut()) {
            frame.kept = self.visible.len();
        }
    }

    fn inst(&mut self, inst: InstRef<'_>) {
        let module = self.to.module;
        self.form(inst);
        let is_named = inst.results().iter().any(|&it| !module.value_name(it).is_empty());
        self.note(inst.origin(), is_named);
        inst.operands().iter().for_each(|&operand| self.operand(operand));
        if let Some(target) = inst.target() {
            self.to.put(self.depths.get(&target).unwrap_or(&usize::MAX));
        }
        if is_named {
            self.names(inst.results());
        }
        self.define(inst.results());
        if inst.regions().is_empty() {
            return self.show(inst.results());
        }
        self.to.put(&inst.regions().len());
        self.depths.insert(inst.id(), self.frames.len());
        self.frames.push(Frame { outside: self.visible.len(), kept: self.visible.len() });
    }

    fn form(&mut self, inst: InstRef<'_>) {
        let shared = |&attr| match attr {
            Attr::Target(_) => Attr::Target(Inst::default()),
            _ => attr,
        };
        let form = Form {
            op: inst.op(),
            flags: inst.flags(),
            attrs: inst.attrs().iter().map(shared).collect(),
            operands: self.types(inst.operands()),
            results: self.types(inst.results()),
        };
        if let Some(&number) = self.forms.get(&form) {
            return self.to.short(number as u64);
        }
        self.to.short(self.forms.len() as u64);
        self.to.put(&form.op).put(&form.flags).list(&form.attrs).list(&form.results);
        self.to.put(&form.operands.len());
        self.forms.insert(form, self.forms.len());
    }

    fn note(&mut self, Origin { word, line }: Origin, is_named: bool) {
        let line = line.map(|id| self.to.module.source_line(id));
        let step = word.wrapping_sub(self.word).cast_signed();
        let zigzag = u64::from((step << 1 ^ step >> 31).cast_unsigned());
        let new_line = if line == self.line { 0 } else { note::NEW_LINE };
        self.to.short(zigzag << note::BITS | new_line | if is_named { note::NAMED } else { 0 });
        if line != self.line {
            self.to.put(&line);
        }
        (self.word, self.line) = (word, line);
    }

    fn operand(&mut self, value: Value) {
        let (position, globals) = (self.to.positions[value.index()], self.to.global_count);
        let local = position.checked_sub(globals);
        self.to.short(match local.is_none_or(|it| self.visible.get(it as usize) == Some(&value)) {
            true => position.into(),
            false => {
                let serial = self.serials[value.index()];
                u64::from(globals) + self.visible.len() as u64 + u64::from(serial)
            }
        });
    }

    fn types(&self, values: &[Value]) -> SmallVec<[Type; 4]> {
        values.iter().map(|&value| self.to.module.type_of(value)).collect()
    }

    fn names(&mut self, values: &[Value]) {
        let module = self.to.module;
        values.iter().for_each(|&value| _ = self.to.put(&module.value_name(value)));
    }

    fn define(&mut self, values: &[Value]) {
        for value in values {
            self.serials[value.index()] = self.defined;
            self.defined += 1;
        }
    }

    fn show(&mut self, values: &[Value]) {
        for &value in values {
            self.to.positions[value.index()] = self.to.global_count + self.visible.len() as u32;
            self.visible.push(value);
        }
    }
}
