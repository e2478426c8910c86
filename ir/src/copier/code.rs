//! Copies instructions, with their attributes and origins.

use smallvec::SmallVec;

use super::{Copier, CopyError, Result};
use crate::{
    Attr, Cursor, Event, Function, Inst, InstRef, Module, NewInst, Origin, Region, SourceFile,
    SourceLine, SourceLineId, Type, Value,
};

impl Copier<'_> {
    pub(super) fn body(&mut self, target: &mut Module, old: Function) -> Result {
        let new = self.copies.function(old).ok_or(CopyError::Undefined)?;
        let Some(from) = self.source.function(old).body() else { return Ok(()) };
        let to = target.add_body(new);
        self.define(target, self.source.region(from).params(), |it| it.region(to).params());
        self.code(target, from, to)
    }

    pub(super) fn code(&mut self, target: &mut Module, from: Region, mut to: Region) -> Result {
        let source = self.source;
        self.constructs.clear();
        for event in source.events(from) {
            self.check(target)?;
            match event {
                Event::Enter(old) if old != from => {
                    let old = source.region(old);
                    let construct = old.construct().ok_or(CopyError::Undefined)?;
                    to = target.inst(self.construct(construct.id())?).regions()[old.position()];
                    let types = self.types_of(target, old.params())?;
                    target.add_params(to, &types);
                    target.set_cases(to, old.cases(), old.is_default());
                    self.define(target, old.params(), |it| it.region(to).params());
                }
                Event::Inst(old) => self.inst(target, source.inst(old), to)?,
                Event::End(old) => to = target.inst(self.construct(old)?).parent(),
                Event::Enter(_) | Event::Leave(_) => {}
            }
        }
        Ok(())
    }

    fn construct(&self, old: Inst) -> Result<Inst> {
        self.constructs.get(&old).copied().ok_or(CopyError::Undefined)
    }

    fn inst(&mut self, target: &mut Module, old: InstRef<'_>, to: Region) -> Result {
        let operands = old.operands().iter().map(|&operand| self.reach_value(target, operand));
        let operands: SmallVec<[Value; 8]> = operands.collect::<Result<_>>()?;
        let attrs = old.attrs().iter().map(|&attr| self.attr(target, attr));
        let attrs: SmallVec<[Attr; 4]> = attrs.collect::<Result<_>>()?;
        let types = self.types_of(target, old.results())?;
        let origin = Origin {
            word: if self.keeps_words { old.origin().word } else { 0 },
            line: old.origin().line.map(|line| self.source_line(target, line)),
        };
        let new = NewInst::new(old.op(), &operands, &types).attrs(&attrs).flags(old.flags());
        let new = target.insert(Cursor::End(to), new, origin);
        self.define(target, old.results(), |it| it.inst(new).results());
        if !old.regions().is_empty() {
            target.add_regions(new, old.regions().len());
            self.constructs.insert(old.id(), new);
        }
        Ok(())
    }

    fn types_of(&mut self, target: &mut Module, values: &[Value]) -> Result<SmallVec<[Type; 4]>> {
        values.iter().map(|&value| self.ty(target, self.source.type_of(value))).collect()
    }

    /// Maps results or parameters to their copies, which `new` finds, and names those.
    fn define(&mut self, target: &mut Module, old: &[Value], new: impl Fn(&Module) -> &[Value]) {
        for (position, &old) in old.iter().enumerate() {
            let name = self.name(target, self.source.value_name(old));
            let new = new(target)[position];
            target.set_value_name(new, name);
            self.map_value(old, new);
        }
    }

    fn attr(&mut self, target: &mut Module, attr: Attr) -> Result<Attr> {
        Ok(match attr {
            Attr::Target(construct) => Attr::Target(self.construct(construct)?),
            Attr::Callee(callee) => Attr::Callee(self.reach_function(target, callee)?),
            Attr::Intrinsic(intrinsic) => Attr::Intrinsic(self.intrinsic(target, intrinsic)?),
            Attr::Format(text) => Attr::Format(self.name(target, text)),
            _ => attr,
        })
    }

    fn source_line(&mut self, target: &mut Module, old: SourceLineId) -> SourceLineId {
        let line = self.source.source_line(old);
        let file = self.source_file(target, line.file);
        *self
            .lines
            .entry(old)
            .or_insert_with(|| target.add_source_line(SourceLine { file, ..line }))
    }

    pub(super) fn source_file(&mut self, target: &mut Module, old: SourceFile) -> SourceFile {
        *self.files.entry(old).or_insert_with(|| {
            let path = target.add_name(self.source.source_path(old));
            target.add_source_file(path)
        })
    }
}
