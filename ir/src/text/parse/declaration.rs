//! Reading what stands outside of functions' bodies.

use std::borrow::Cow;

use super::lexer::{Kind, Token};
use super::{Deferred, Global, Parser, Result, fail};
use crate::text::FORMAT_VERSION;
use crate::verify::Place;
use crate::{
    AttrKey, EntryPoint, Function, FunctionFlags, IntrinsicDef, Linkage, Module, Name, Op, Param,
    QualifierFlags, Rule, SpecConstant, Type, Variable,
};

impl<'t> Parser<'t> {
    /// The version and the kind of module. Text that lacks them is a shader in version 1.
    pub(super) fn header(&mut self) -> Result<()> {
        self.skip_blank_lines();
        if self.eat("spv2ir") {
            let token = self.peek();
            let version: u32 = self.word("the format's version")?;
            if version > FORMAT_VERSION {
                let message = format!(
                    "this is version {version} of IR text, and this release of spv2ir reads up to version {FORMAT_VERSION}"
                );
                return fail(token, message);
            }
            self.end_of_line()?;
            self.skip_blank_lines();
        }
        if self.eat("module") {
            let memory_limit = self.module.memory_limit();
            let environment = self.word("`shader`, `kernel32` or `kernel64`")?;
            self.module = Module::new(environment);
            self.module.set_memory_limit(memory_limit);
            if self.eat("memory_model") {
                self.expect("=")?;
                self.module.memory_model = self.word("a memory model")?;
            }
            self.end_of_line()?;
        }
        Ok(())
    }

    pub(super) fn declaration(&mut self) -> Result<()> {
        let keyword = self.lexer.next();
        match keyword.text {
            "descriptor_sizes" => self.descriptor_sizes()?,
            "spirv" => self.features()?,
            "file" => self.file()?,
            "string" => self.string_declaration()?,
            "spec" => self.spec_constant()?,
            "open" => self.expression()?,
            "struct" => self.struct_declaration()?,
            "type" => self.type_declaration()?,
            "var" => self.variable()?,
            "intrinsic" => self.intrinsic()?,
            "fn" => self.function()?,
            "const" => self.defer(Deferred::Constant),
            "annotate" => self.defer(Deferred::Annotation),
            "entry" => self.defer(Deferred::EntryPoint),
            _ => {
                return fail(
                    keyword,
                    format_args!("expected a declaration, such as `var` or `fn`, found {keyword}"),
                );
            }
        }
        Ok(())
    }

    fn descriptor_sizes(&mut self) -> Result<()> {
        let mut sizes = self.module.descriptor_sizes;
        self.fields("a descriptor's size", |key, value| sizes.read(key, value))?;
        self.module.descriptor_sizes = sizes;
        Ok(())
    }

    fn file(&mut self) -> Result<()> {
        let number = self.take(Kind::Word, "the file's number")?;
        let path = self.string("a path in quotes")?;
        self.files.define(number, self.module.add_source_file(path))
    }

    fn string_declaration(&mut self) -> Result<()> {
        let number = self.take(Kind::Word, "the string's number")?;
        let text = self.string("a string in quotes")?;
        self.strings.define(number, text)
    }

    fn spec_constant(&mut self) -> Result<()> {
        self.places
            .push((Place::SpecConstant(self.module.spec_constants.len()), self.peek().span()));
        let (id, name) = (self.word("the constant's id")?, self.identifier("a name or `_`")?);
        self.expect(":")?;
        let ty = self.word("a scalar type")?;
        self.expect("=")?;
        let value = self.scalar(ty)?;
        if self.eat("open") {
            let symbol = self.take(Kind::Symbol('&'), "a `&` name")?;
            if !Type::is_scalar(ty) {
                return fail(symbol, "a specialization constant must be a scalar");
            }
            // Constants with one id, type and default are one value.
            let open = self.module.add_open_constant(id, name, ty, value);
            let is_repeated = self.constants.0.get(symbol.text) == Some(&open);
            return if is_repeated { Ok(()) } else { self.constants.define(symbol, open) };
        }
        let default = if self.eat("default") { self.scalar(ty)? } else { value };
        self.module.spec_constants.push(SpecConstant::new(id, name, ty, default, value));
        Ok(())
    }

    fn expression(&mut self) -> Result<()> {
        let symbol = self.take(Kind::Symbol('&'), "a `&` name")?;
        self.expect(":")?;
        let ty = self.word("a scalar or vector type")?;
        self.expect("=")?;
        let (start, op) = (self.peek(), self.word("an op")?);
        let mut operands = vec![self.operand(Some(Type::with_count(ty, 1)))?];
        while self.eat(",") {
            let last = operands.last().map(|&it| self.module.type_of(it));
            operands.push(self.operand(if op == Op::Select { Some(ty) } else { last })?);
        }
        match self.module.computed(op, &operands, ty) {
            Some(value) => self.constants.define(symbol, value),
            None => fail(start, format_args!("{op} cannot make a constant {ty} of these operands")),
        }
    }

    /// A symbol, and the source name that it or a string after it holds.
    pub(super) fn declared_name(&mut self, sigil: char) -> Result<(Token<'t>, Name)> {
        let symbol = self.take(Kind::Symbol(sigil), &format!("a `{sigil}` name"))?;
        let holder = self.eat_kind(Kind::Quoted).unwrap_or(symbol);
        Ok((symbol, self.name_in(holder)?))
    }

    fn linkage(&mut self) -> Result<Linkage> {
        let linkage = match self.peek().text {
            "export" => Linkage::Export,
            "link_once" => Linkage::LinkOnce,
            "import" => Linkage::Import,
            _ => return Ok(Linkage::Internal),
        };
        self.lexer.next();
        self.expect("=")?;
        self.string("a symbol in quotes").map(linkage)
    }

    fn variable(&mut self) -> Result<()> {
        let (symbol, name) = self.declared_name('@')?;
        self.expect(":")?;
        let space = self.word("an address space")?;
        let ty = if self.eat("untyped") { None } else { Some(self.ty()?) };
        let (qualifiers, linkage) = (self.qualifiers()?, self.linkage()?);
        let variable = self.module.add_variable(space, ty).or_else(|error| fail(symbol, error))?;
        let def = self.module.variable_mut(variable);
        (def.name, def.qualifiers, def.linkage) = (name, qualifiers, linkage);
        if self.eat("=") {
            self.defer(Deferred::Initializer(variable));
        }
        self.places.push((Place::Variable(variable), symbol.span()));
        self.globals.define(symbol, Global::Variable(variable))
    }

    pub(super) fn initializer(&mut self, variable: Variable) -> Result<()> {
        let value = self.operand(self.module.variable(variable).ty())?;
        self.module.variable_mut(variable).initializer = Some(value);
        Ok(())
    }

    fn intrinsic(&mut self) -> Result<()> {
        let (symbol, name) = self.declared_name('@')?;
        let immediates = match self.eat("<") {
            true => self.list(">", |parser, _| parser.immediate_name().map(|(_, name)| name))?,
            false => Vec::new(),
        };
        self.expect("(")?;
        let params = self.list(")", |parser, _| parser.rule())?;
        let mut results = Vec::new();
        while self.eat(if results.is_empty() { "->" } else { "," }) {
            results.push(self.rule()?);
        }
        let properties = self.flags();
        let mut def = IntrinsicDef::new(self.module.text(name), &params, &results, properties);
        if self.eat("takes") {
            self.expect("=")?;
            let keys = self.eat_with(|word| word.split('|').map(AttrKey::from_name).collect());
            def.attrs =
                keys.map_or_else(|| self.expected("attributes, as in `access|align`"), Ok)?;
        }
        let intrinsic = self.module.push_intrinsic(def.immediates(&immediates));
        self.places.push((Place::Intrinsic(intrinsic), symbol.span()));
        self.globals.define(symbol, Global::Intrinsic(intrinsic))
    }

    pub(super) fn immediate_name(&mut self) -> Result<(Token<'t>, Cow<'t, str>)> {
        let token = self.eat_kind(Kind::Word);
        let token = token.map_or_else(|| self.take(Kind::Quoted, "an immediate's name"), Ok)?;
        Ok((token, Self::text_in(token)?))
    }

    fn rule(&mut self) -> Result<Rule> {
        if self.eat("same_as") {
            let position =
                self.eat_with(|word| u8::try_from(word.parse::<u32>().ok()?.checked_sub(1)?).ok());
            return position.map_or_else(
                || self.expected("an operand's number, from 1"),
                |it| Ok(Rule::SameAs(it)),
            );
        }
        let rule = self.eat_with(|word| Rule::WORDS.into_iter().find(|(_, it)| *it == word));
        rule.map_or_else(|| self.ty().map(Rule::Is), |(rule, _)| Ok(rule))
    }

    pub(super) fn function_name(&mut self) -> Result<Function> {
        let symbol = self.take(Kind::Symbol('@'), "a function")?;
        match self.globals.find(symbol, "function")? {
            Global::Function(function) => Ok(function),
            _ => fail(symbol, format_args!("{symbol} is not a function")),
        }
    }

    pub(super) fn variable_name(&mut self) -> Result<Variable> {
        let symbol = self.take(Kind::Symbol('@'), "a variable")?;
        match self.globals.find(symbol, "variable")? {
            Global::Variable(variable) => Ok(variable),
            _ => fail(symbol, format_args!("{symbol} is not a variable")),
        }
    }

    pub(super) fn entry_point(&mut self) -> Result<()> {
        self.places.push((Place::EntryPoint(self.module.entry_points.len()), self.peek().span()));
        let stage = self.word("a stage")?;
        let name = self.string("the entry point's name in quotes")?;
        let mut entry = EntryPoint::new(name, stage, self.function_name()?);
        if self.eat("(") {
            entry.interface = self.list(")", |parser, _| parser.variable_name())?;
        }
        let start = self.peek();
        if self.lexer.second().text == "(" && self.eat("workgroup_size") && self.eat("(") {
            let size = self.list(")", |parser, _| parser.operand(Some(Type::I32)))?.try_into();
            entry.open_workgroup_size =
                Some(size.or_else(|_| fail(start, "a workgroup size has three extents"))?);
        }
        self.fields("a mode", |key, value| entry.info.read(key, value))?;
        self.module.entry_points.push(entry);
        Ok(())
    }

    fn function(&mut self) -> Result<()> {
        let (symbol, name) = self.declared_name('@')?;
        let mut values = Vec::new();
        self.expect("(")?;
        let params = self.list(")", |parser, _| parser.param(&mut values))?;
        let result = if self.eat("->") { Some(self.ty()?) } else { None };
        let is_large = result.is_some_and(|ty| self.module.types.split_count(ty).is_none());
        self.split_names(is_large.into(), &mut values)?;
        let (mut result_flags, mut flags) = (QualifierFlags::empty(), FunctionFlags::empty());
        while self.eat_flag(&mut result_flags) || self.eat_flag(&mut flags) {}
        let linkage = self.linkage()?;
        let function =
            self.module.add_function(params, result).or_else(|error| fail(symbol, error))?;
        let def = self.module.function_mut(function);
        (def.name, def.result_flags, def.flags, def.linkage) = (name, result_flags, flags, linkage);
        if self.peek().text == "{" {
            self.defer(Deferred::Body(function, values));
        }
        self.places.push((Place::Function(function), symbol.span()));
        self.globals.define(symbol, Global::Function(function))
    }

    /// Reads a parameter, and adds the name of each value that it splits into to `values`.
    fn param(&mut self, values: &mut Vec<Option<Token<'t>>>) -> Result<Param> {
        let symbol = self.eat_kind(Kind::Symbol('%'));
        let name = match symbol {
            Some(symbol) => self.name_in(symbol)?,
            None => self.identifier("a parameter")?,
        };
        self.expect(":")?;
        let ty: Type = self.ty()?;
        match (symbol, self.module.types.split_count(ty).unwrap_or(1)) {
            (Some(symbol), 1) => values.push(Some(symbol)),
            (Some(symbol), count) => {
                let message = format!(
                    "this parameter splits into {count} values; name them as in `p: type as (%a, %b)`"
                );
                return fail(symbol, message);
            }
            (None, count) => self.split_names(count as usize, values)?,
        }
        Ok(Param { name, ty, qualifiers: self.qualifiers()? })
    }

    fn split_names(&mut self, count: usize, values: &mut Vec<Option<Token<'t>>>) -> Result<()> {
        let keyword = self.peek();
        if !self.eat("as") {
            values.resize(values.len() + count, None);
            return Ok(());
        }
        self.expect("(")?;
        let names = self.list(")", |parser, _| parser.take(Kind::Symbol('%'), "a `%` name"))?;
        if names.len() != count {
            return fail(
                keyword,
                format_args!("it splits into {count} values, not {}", names.len()),
            );
        }
        values.extend(names.into_iter().map(Some));
        Ok(())
    }
}
