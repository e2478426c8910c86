//! Reading a function's regions. The open constructs are a stack, so depth costs no recursion.

use super::lexer::{Kind, Token};
use super::{Parser, Result, Table, fail};
use crate::text::implied_terminator;
use crate::verify::Place;
use crate::{
    Attr, Cursor, Function, Inst, InstRef, NewInst, Op, Origin, Owner, Properties, Region, Type,
    Value,
};

/// A name with its type.
pub(super) type Definition<'t> = (Token<'t>, Type);

/// A construct whose closing brace is still to come.
pub(super) struct Open<'t> {
    pub inst: Inst,
    /// Its regions so far. The last is being filled.
    pub regions: Vec<Region>,
    label: Option<Token<'t>>,
}

impl<'t> Parser<'t> {
    pub(super) fn body(&mut self, function: Function, params: &[Option<Token<'t>>]) -> Result<()> {
        let body = self.module.add_body(function);
        let values = self.module.region(body).params().to_vec();
        for (name, value) in params.iter().zip(values) {
            name.map_or(Ok(()), |name| self.define(name, value))?;
        }
        self.expect("{")?;
        loop {
            self.skip_blank_lines();
            self.check_memory()?;
            let token = self.peek();
            let region = self.open.last().map_or(Some(body), |open| open.regions.last().copied());
            match (token.text, region) {
                ("}", _) if self.open.is_empty() => break,
                ("}", _) => self.close_region()?,
                ("case" | "default", _) => self.case()?,
                ("", _) => return self.expected("`}`"),
                (_, Some(region)) => self.instruction(function, region)?,
                (_, None) => return self.expected("`case` or `default`"),
            }
        }
        self.terminate(body, self.peek());
        self.values = Table::new();
        self.expect("}")
    }

    pub(super) fn define(&mut self, symbol: Token<'t>, value: Value) -> Result<()> {
        let name = self.name_in(symbol)?;
        self.module.set_value_name(value, name);
        self.values.define(symbol, value)
    }

    pub(super) fn definition(&mut self) -> Result<Definition<'t>> {
        let symbol = self.take(Kind::Symbol('%'), "a `%` name")?;
        self.expect(":")?;
        Ok((symbol, self.ty()?))
    }

    fn params(&mut self) -> Result<Vec<Definition<'t>>> {
        if self.eat("(") { self.list(")", |parser, _| parser.definition()) } else { Ok(Vec::new()) }
    }

    /// Reads a construct's brace, and starts its first region unless a `case` will.
    pub(super) fn open_construct(
        &mut self,
        inst: Inst,
        label: Option<Token<'t>>,
        params: &[Definition<'t>],
    ) -> Result<()> {
        self.expect("{")?;
        label.map_or(Ok(()), |label| self.labels.define(label, self.open.len()))?;
        self.open.push(Open { inst, regions: Vec::new(), label });
        if self.module.inst(inst).op() != Op::Switch {
            self.next_region(inst, params)?;
        }
        Ok(())
    }

    /// Adds a region to the innermost construct.
    fn next_region(&mut self, construct: Inst, params: &[Definition<'t>]) -> Result<Region> {
        let position = self.open.last().map_or(0, |open| open.regions.len());
        let region = self.module.add_region(Owner::Construct(construct), position);
        if let Some(open) = self.open.last_mut() {
            open.regions.push(region);
        }
        let types: Vec<Type> = params.iter().map(|&(_, ty)| ty).collect();
        let values = self.module.add_params(region, &types).to_vec();
        params
            .iter()
            .zip(values)
            .try_for_each(|(&(symbol, _), value)| self.define(symbol, value))?;
        Ok(region)
    }

    fn case(&mut self) -> Result<()> {
        let innermost = self.open.last().map(|open| self.module.inst(open.inst));
        let Some(switch) = innermost.filter(|inst| inst.op() == Op::Switch) else {
            return fail(self.peek(), "a case stands directly in a switch");
        };
        let ty = switch.operands().first().map_or(Type::I32, |&value| self.module.type_of(value));
        let switch = switch.id();
        let (mut cases, mut is_default) = (Vec::new(), false);
        self.eat("case");
        while !matches!(self.peek().text, ":" | "(") {
            if self.eat("default") {
                is_default = true;
            } else {
                cases.push(self.scalar(ty)?);
            }
            if !self.eat(",") {
                break;
            }
        }
        let params = self.params()?;
        self.expect(":")?;
        let region = self.next_region(switch, &params)?;
        self.module.set_cases(region, &cases, is_default);
        Ok(())
    }

    /// Reads a `}`, which leads to a construct's second region or ends the construct.
    fn close_region(&mut self) -> Result<()> {
        let brace = self.lexer.next();
        let Some(&Open { inst, ref regions, .. }) = self.open.last() else { return Ok(()) };
        let second = match (self.module.inst(inst).op(), regions.len()) {
            (Op::If, 1) => Some("else"),
            (Op::Loop, 1) => Some("continuing"),
            _ => None,
        };
        if second.is_some_and(|keyword| self.eat(keyword)) {
            let params = self.params()?;
            self.next_region(inst, &params)?;
            return self.expect("{");
        }
        if second.is_some() {
            self.next_region(inst, &[])?;
        }
        let Some(Open { regions, label, .. }) = self.open.pop() else { return Ok(()) };
        label.map(|label| self.labels.0.remove(label.text));
        self.module.insts[inst].regions = self.module.region_lists.add(&regions);
        regions.into_iter().for_each(|region| self.terminate(region, brace));
        self.end_of_statement()
    }

    /// Ends a region with its implied terminator, unless it has one.
    fn terminate(&mut self, region: Region, brace: Token<'t>) {
        let view = self.module.region(region);
        if view.last().is_some_and(|last| self.module.inst(last).op().is(Properties::TERMINATOR)) {
            return;
        }
        let op = implied_terminator(view);
        let target =
            view.construct().filter(|_| op != Op::Repeat).map(InstRef::id).map(Attr::Target);
        let new = NewInst::new(op, &[], &[]).attrs(target.as_slice());
        let inst = self.module.insert(Cursor::End(region), new, Origin::default());
        self.places.push((Place::Inst(inst), brace.span()));
    }

    pub(super) fn end_of_statement(&self) -> Result<()> {
        if self.peek().text == "}" { Ok(()) } else { self.end_of_line() }
    }
}
