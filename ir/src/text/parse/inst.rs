//! Reading one instruction, and working out the types that its text leaves out.

use smallvec::SmallVec;

use super::code::Definition;
use super::lexer::{Kind, Token};
use super::{Global, Parser, Result, fail};
use crate::verify::Place;
use crate::vocabulary::Word;
use crate::{
    Attr, AttrKey, Cursor, Flags, Function, NewInst, Op, Origin, Properties, Region, Roles, Rule,
    SourceLine, Type, Value,
};

/// The names of an instruction's results, each with its type unless that is left out.
type Results<'t> = SmallVec<[(Token<'t>, Option<Type>); 2]>;

/// An instruction, as far as it has been read.
struct Draft {
    op: Op,
    function: Function,
    operands: SmallVec<[Value; 8]>,
    attrs: SmallVec<[Attr; 4]>,
    flags: Flags,
    origin: Origin,
}

impl<'t> Parser<'t> {
    pub(super) fn instruction(&mut self, function: Function, region: Region) -> Result<()> {
        let results = self.results()?;
        let token = self.peek();
        let (op, flags, origin) = (self.word("an op")?, Flags::empty(), Origin::default());
        let mut draft = Draft {
            op,
            function,
            operands: SmallVec::new(),
            attrs: SmallVec::new(),
            flags,
            origin,
        };
        let is_construct = op.is(Properties::CONSTRUCT);
        let label = if is_construct { self.eat_kind(Kind::Symbol('^')) } else { None };
        let mut params = Vec::new();
        match op {
            Op::Loop if self.eat("(") => {
                params = self.list(")", |parser, _| parser.loop_param(&mut draft))?
            }
            Op::Call | Op::CmatReduce | Op::Intrinsic => self.call(&mut draft)?,
            _ => {
                if op.info().needs.contains(&AttrKey::Target) {
                    draft.attrs.push(self.target(token)?);
                }
                self.operands(&mut draft)?;
            }
        }
        self.attributes(&mut draft)?;
        let types = results.iter().enumerate().map(|(position, &(symbol, ty))| {
            let ty = ty.or_else(|| self.result_type(&draft, position));
            ty.map_or_else(
                || fail(symbol, format_args!("{symbol} needs its type, as in `%x: f32`")),
                Ok,
            )
        });
        let types: SmallVec<[Type; 2]> = types.collect::<Result<_>>()?;
        let new = NewInst::new(op, &draft.operands, &types).attrs(&draft.attrs).flags(draft.flags);
        let inst = self.module.insert(Cursor::End(region), new, draft.origin);
        self.places.push((Place::Inst(inst), token.span()));
        for (position, &(symbol, _)) in results.iter().enumerate() {
            self.define(symbol, self.module.inst(inst).results()[position])?;
        }
        if is_construct {
            self.open_construct(inst, label, &params)
        } else {
            self.end_of_statement()
        }
    }

    fn results(&mut self) -> Result<Results<'t>> {
        let mut results = SmallVec::new();
        if self.peek().kind != Kind::Symbol('%') {
            return Ok(results);
        }
        while results.is_empty() || self.eat(",") {
            let symbol = self.take(Kind::Symbol('%'), "a `%` name")?;
            results.push((symbol, if self.eat(":") { Some(self.ty()?) } else { None }));
        }
        self.expect("=")?;
        Ok(results)
    }

    fn loop_param(&mut self, draft: &mut Draft) -> Result<Definition<'t>> {
        let (symbol, ty) = self.definition()?;
        self.expect("=")?;
        draft.operands.push(self.operand(Some(ty))?);
        Ok((symbol, ty))
    }

    fn target(&mut self, jump: Token<'t>) -> Result<Attr> {
        let depth = match self.eat_kind(Kind::Symbol('^')) {
            Some(label) => Some(self.labels.find(label, "enclosing construct")?),
            None => self.open.len().checked_sub(1),
        };
        match depth {
            Some(depth) => Ok(Attr::Target(self.open[depth].inst)),
            None => fail(jump, format_args!("{jump} stands outside of any construct")),
        }
    }

    fn call(&mut self, draft: &mut Draft) -> Result<()> {
        match draft.op {
            Op::Intrinsic => self.intrinsic_with_immediates(draft)?,
            _ => draft.attrs.push(Attr::Callee(self.function_name()?)),
        }
        self.expect("(")?;
        self.list(")", |parser, _| parser.next_operand(draft)).map(drop)
    }

    fn intrinsic_with_immediates(&mut self, draft: &mut Draft) -> Result<()> {
        let symbol = self.take(Kind::Symbol('@'), "an intrinsic")?;
        let Global::Intrinsic(intrinsic) = self.globals.find(symbol, "intrinsic")? else {
            return fail(symbol, format_args!("{symbol} is not an intrinsic"));
        };
        draft.attrs.push(Attr::Intrinsic(intrinsic));
        if self.eat("<") {
            draft.attrs.extend(self.list(">", |parser, position| {
                let (token, name) = parser.immediate_name()?;
                let declared = parser.module.intrinsic(intrinsic).immediates.get(position);
                if declared.is_none_or(|declared| *declared != name) {
                    return fail(
                        token,
                        format_args!("{token} is not the next immediate of {symbol}"),
                    );
                }
                parser.expect("=")?;
                Ok(Attr::Immediate(parser.scalar(Type::I32)? as u32))
            })?);
        }
        Ok(())
    }

    fn next_operand(&mut self, draft: &mut Draft) -> Result<()> {
        let operand = self.operand(self.operand_type(draft))?;
        draft.operands.push(operand);
        Ok(())
    }

    fn operands(&mut self, draft: &mut Draft) -> Result<()> {
        let first = self.peek();
        let is_attribute = || {
            first.text == "at"
                || Flags::parse(first.text).is_some()
                || self.lexer.second().text == "="
        };
        if self.at_end_of_line()
            || matches!(first.text, "{" | "}")
            || first.kind == Kind::Word && is_attribute()
        {
            return Ok(());
        }
        let mut by_role: SmallVec<[(Roles, Value); 4]> = SmallVec::new();
        loop {
            let token = self.peek();
            if token.kind == Kind::Word && self.lexer.second().text == ":" {
                let is_new = |role: &Roles| by_role.iter().all(|(other, _)| other != role);
                let role = Roles::parse(token.text).filter(|role| role.bits().is_power_of_two());
                let Some(role) = role.filter(is_new) else {
                    return fail(
                        token,
                        format_args!("{token} is not an operand's role, or comes twice"),
                    );
                };
                self.lexer.next();
                self.expect(":")?;
                by_role.push((role, self.operand(None)?));
            } else {
                self.next_operand(draft)?;
            }
            if !self.eat(",") {
                break;
            }
            self.skip_blank_lines();
        }
        if !by_role.is_empty() {
            by_role.sort_by_key(|(role, _)| role.bits());
            draft.attrs.push(Attr::Roles(by_role.iter().map(|&(role, _)| role).collect()));
            draft.operands.extend(by_role.iter().map(|&(_, value)| value));
        }
        Ok(())
    }

    fn attributes(&mut self, draft: &mut Draft) -> Result<()> {
        while self.peek().kind == Kind::Word {
            if self.eat("at") {
                let line = self.source_line()?;
                draft.origin.line = Some(self.module.add_source_line(line));
            } else if !self.eat_flag(&mut draft.flags) {
                draft.attrs.push(self.attribute()?);
            }
        }
        Ok(())
    }

    fn attribute(&mut self) -> Result<Attr> {
        let key = self.lexer.next();
        if !self.eat("=") {
            return fail(key, format_args!("expected a flag or `key=value`, found {key}"));
        }
        let value = self.lexer.next();
        match (key.text, value.kind) {
            ("format", Kind::Quoted) => self.name_in(value).map(Attr::Format),
            ("immediate", _) => fail(key, "immediates follow the intrinsic, as in `@load<base=4>`"),
            ("format", _) => self.strings.find(value, "string").map(Attr::Format),
            _ => Attr::from_word(key.text, value.text).map_or_else(
                || fail(key, format_args!("{key} with {value} is not an attribute")),
                Ok,
            ),
        }
    }

    fn source_line(&mut self) -> Result<SourceLine> {
        let file = self.files.find(self.lexer.next(), "file")?;
        self.expect(":")?;
        let line = self.word("a line number")?;
        let column = if self.eat(":") { self.word("a column number")? } else { 0 };
        Ok(SourceLine { file, line, column })
    }

    /// The rules for the next operand, and for the result at a position.
    fn rules(&self, draft: &Draft, result: usize) -> (Option<Rule>, Option<Rule>) {
        let operand = draft.operands.len();
        match (draft.op, draft.attrs.first()) {
            (Op::Call, Some(&Attr::Callee(callee))) => {
                let split = self.module.function(callee).split();
                let rule = |types: &[Type], position| types.get(position).copied().map(Rule::Is);
                (rule(split.params(), operand), rule(split.results(), result))
            }
            (Op::Intrinsic, Some(&Attr::Intrinsic(intrinsic))) => {
                let def = self.module.intrinsic(intrinsic);
                (def.param_rules().get(operand).copied(), def.result_rules().get(result).copied())
            }
            (op, _) => {
                let info = op.info();
                (info.operands.get(operand).map(|it| it.rule), info.results.get(result).copied())
            }
        }
    }

    fn implied_type(&self, draft: &Draft, rule: Rule) -> Option<Type> {
        rule.implied_by(&self.module, &draft.operands)
    }

    /// The type of the next operand, for a constant that leaves it out.
    fn operand_type(&self, draft: &Draft) -> Option<Type> {
        let (module, position) = (&self.module, draft.operands.len());
        let type_at = |values: &[Value]| values.get(position).map(|&value| module.type_of(value));
        match (draft.op, draft.attrs.first()) {
            (Op::Return, _) => {
                module.function(draft.function).split().results().get(position).copied()
            }
            (Op::Exit, Some(&Attr::Target(target))) => type_at(module.inst(target).results()),
            _ => match self.rules(draft, 0).0? {
                Rule::IntScalar => Some(Type::I32),
                Rule::Ints => {
                    self.implied_type(draft, Rule::Same).map(|ty| Type::I32.with_count(ty.count()))
                }
                rule => self.implied_type(draft, rule),
            },
        }
    }

    fn result_type(&mut self, draft: &Draft, position: usize) -> Option<Type> {
        match draft.op {
            Op::Member | Op::Index => {
                let base = self.implied_type(draft, Rule::Same)?;
                let index = draft.attrs.iter().find_map(|attr| match attr {
                    Attr::Index(index) => Some(*index),
                    _ => None,
                });
                let types = &mut self.module.types;
                let (child, _) = types.child(types.pointee(base)?, index.unwrap_or(0))?;
                types.pointer(base.space()?, child).ok()
            }
            _ => self.implied_type(draft, self.rules(draft, position).1?),
        }
    }
}
