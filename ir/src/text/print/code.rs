//! The lines of a function's body.

use std::fmt::{self, Display, Formatter};

use super::names::{identifier, shorten};
use super::{Printer, commas, words};
use crate::text::{implied_terminator, number};
use crate::{Attr, Event, Inst, InstRef, Op, Owner, Region, RegionRef, Roles, Type, Value};

impl Printer<'_> {
    pub(super) fn has_line(&self, event: Event) -> bool {
        match event {
            Event::Inst(inst) => !self.is_implied(self.module.inst(inst)),
            Event::Enter(region) => {
                let region = self.module.region(region);
                region.construct().is_none_or(|construct| {
                    construct.op() == Op::Switch || region.position() > 0 && !self.is_blank(region)
                })
            }
            Event::Leave(region) => self.module.region(region).construct().is_none(),
            Event::End(_) => true,
        }
    }

    /// Whether it is the terminator that the parser supplies for a construct's region that has none.
    fn is_implied(&self, inst: InstRef<'_>) -> bool {
        if inst.next().is_some() || !inst.operands().is_empty() || !inst.flags().is_empty() {
            return false;
        }
        let region = self.module.region(inst.parent());
        region.construct().is_some_and(|construct| {
            inst.op() == implied_terminator(region)
                && inst.target().is_none_or(|target| target == construct.id())
        })
    }

    fn is_blank(&self, region: RegionRef<'_>) -> bool {
        region.params().is_empty() && region.insts().all(|inst| self.is_implied(inst))
    }

    pub(super) fn write_line(&self, f: &mut Formatter<'_>, event: Event) -> fmt::Result {
        match event {
            Event::Inst(inst) => {
                let inst = self.module.inst(inst);
                self.write_inst(f, inst, if inst.regions().is_empty() { "" } else { " {" })
            }
            Event::Enter(region) => self.write_heading(f, region),
            Event::Leave(_) | Event::End(_) => f.write_str("}"),
        }
    }

    fn write_heading(&self, f: &mut Formatter<'_>, region: Region) -> fmt::Result {
        let region = self.module.region(region);
        let construct = match region.owner() {
            Owner::Function(function) => return write!(f, "{} {{", self.signature(function)),
            Owner::Construct(construct) => self.module.inst(construct),
        };
        match construct.op() {
            Op::Switch => self.write_cases(f, construct, region)?,
            Op::Loop => f.write_str("} continuing")?,
            _ => f.write_str("} else")?,
        }
        self.write_params(f, region.params(), &[])?;
        f.write_str(if construct.op() == Op::Switch { ":" } else { " {" })
    }

    fn write_cases(
        &self,
        f: &mut Formatter<'_>,
        switch: InstRef<'_>,
        case: RegionRef<'_>,
    ) -> fmt::Result {
        let selector = switch.operands().first().and_then(|&value| self.known_type(value));
        if case.cases().is_empty() {
            return f.write_str(if case.is_default() { "default" } else { "case" });
        }
        f.write_str("case ")?;
        commas(f, case.cases(), |f, &bits| number::write(f, selector.unwrap_or(Type::I64), bits))?;
        f.write_str(if case.is_default() { ", default" } else { "" })
    }

    fn known_type(&self, value: Value) -> Option<Type> {
        self.module.values.contains(value).then(|| self.module.type_of(value))
    }

    fn write_params(
        &self,
        f: &mut Formatter<'_>,
        params: &[Value],
        initial: &[Value],
    ) -> fmt::Result {
        if params.is_empty() {
            return Ok(());
        }
        f.write_str(" (")?;
        commas(f, params.iter().enumerate(), |f, (position, &param)| {
            self.write_definition(f, param)?;
            initial.get(position).map_or(Ok(()), |&value| write!(f, " = {}", self.value(value)))
        })?;
        f.write_str(")")
    }

    fn write_definition(&self, f: &mut Formatter<'_>, value: Value) -> fmt::Result {
        write!(f, "{}: {}", self.value(value), self.ty(self.module.type_of(value)))
    }

    /// Writes an instruction, with `opener` between it and its comment.
    pub(super) fn write_inst(
        &self,
        f: &mut Formatter<'_>,
        inst: InstRef<'_>,
        opener: &str,
    ) -> fmt::Result {
        if !inst.results().is_empty() {
            commas(f, inst.results(), |f, &result| self.write_definition(f, result))?;
            f.write_str(" = ")?;
        }
        inst.op().fmt(f)?;
        if !inst.regions().is_empty() {
            self.write_label(f, inst.id())?;
        }
        let innermost = || self.module.region(inst.parent()).construct().map(InstRef::id);
        if let Some(target) = inst.target().filter(|&target| Some(target) != innermost()) {
            self.write_label(f, target)?;
        }
        self.write_operands(f, inst)?;
        inst.attrs().iter().try_for_each(|attr| self.write_attr(f, attr))?;
        words(inst.flags()).fmt(f)?;
        if let Some(source) = inst.origin().line.map(|id| self.module.source_line(id)) {
            write!(f, " at {}:{}", source.file.0, source.line)?;
            if source.column != 0 {
                write!(f, ":{}", source.column)?;
            }
        }
        f.write_str(opener)?;
        self.write_comment(f, inst)
    }

    fn write_label(&self, f: &mut Formatter<'_>, construct: Inst) -> fmt::Result {
        match self.names.labels.get(&construct) {
            None => Ok(()),
            Some(&u32::MAX) => f.write_str(" ^?"),
            Some(number) => write!(f, " ^{number}"),
        }
    }

    fn write_operands(&self, f: &mut Formatter<'_>, inst: InstRef<'_>) -> fmt::Result {
        let operands = inst.operands();
        let arguments = super::display(|f| self.write_values(f, operands));
        if let Some(callee) = inst.callee() {
            return write!(f, " {}({arguments})", self.function(callee));
        }
        if let Some(intrinsic) = inst.intrinsic() {
            write!(f, " {}", self.intrinsic(intrinsic))?;
            self.write_immediates(f, inst)?;
            return write!(f, "({arguments})");
        }
        if let (Op::Loop, Some(&body)) = (inst.op(), inst.regions().first()) {
            return self.write_params(f, self.module.region(body).params(), operands);
        }
        let fixed = std::iter::repeat_n(None, inst.info().operands.len());
        let mut roles = fixed.chain(inst.roles().unwrap_or(Roles::empty()).iter().map(Some));
        f.write_str(if operands.is_empty() { "" } else { " " })?;
        commas(f, operands, |f, &operand| {
            roles.next().flatten().map_or(Ok(()), |role| write!(f, "{role}: "))?;
            self.write_value(f, operand)
        })
    }

    fn write_immediates(&self, f: &mut Formatter<'_>, inst: InstRef<'_>) -> fmt::Result {
        if inst.immediate().is_none() {
            return Ok(());
        }
        let known = inst.intrinsic().filter(|it| self.names.intrinsics.contains_key(it));
        let names = known.map_or(&[][..], |it| &self.module.intrinsic(it).immediates);
        f.write_str("<")?;
        commas(f, inst.immediates().enumerate(), |f, (position, value)| {
            write!(f, "{}=", identifier(names.get(position).map_or("", |name| name)))?;
            number::write(f, Type::I32, value.into())
        })?;
        f.write_str(">")
    }

    fn write_attr(&self, f: &mut Formatter<'_>, attr: &Attr) -> fmt::Result {
        match (attr, attr.word()) {
            (&Attr::Format(text), _) => match self.names.string_numbers.get(&text) {
                Some(number) => write!(f, " format={number}"),
                None => write!(f, " format={:?}", self.module.text(text)),
            },
            (Attr::Roles(_) | Attr::Immediate(_), _) | (_, None) => Ok(()),
            (_, Some(_)) => write!(f, " {attr}"),
        }
    }

    fn write_comment(&self, f: &mut Formatter<'_>, inst: InstRef<'_>) -> fmt::Result {
        let word = Some(inst.origin().word).filter(|&word| word != 0 && self.options.origins);
        match (self.member_name(inst).map(|name| identifier(shorten(name))), word) {
            (Some(name), Some(word)) => write!(f, "  ; {name}, word {word}"),
            (Some(name), None) => write!(f, "  ; {name}"),
            (None, Some(word)) => write!(f, "  ; word {word}"),
            (None, None) => Ok(()),
        }
    }

    fn member_name(&self, inst: InstRef<'_>) -> Option<&str> {
        let types = &self.module.types;
        let base = inst
            .operands()
            .first()
            .filter(|_| matches!(inst.op(), Op::Member | Op::ArrayLength))?;
        let members = types.members(types.pointee(self.known_type(*base)?)?);
        let name = members.get(inst.index()? as usize)?.name;
        (!name.is_empty()).then(|| self.module.text(name))
    }
}
