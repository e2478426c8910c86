//! Gives a name to everything that the text refers to, in an order that reading the text back keeps.

use std::fmt::{Display, Write};

use hashbrown::HashMap;
use slotmap::SecondaryMap;

use super::display;
use crate::text::is_name_char;
use crate::{
    Constant, Event, Function, FunctionDef, Inst, InstRef, Intrinsic, Module, Name, OpenWalk,
    Region, Type, TypeKind, Value, Variable,
};

/// What is repeated at each use is at most this long, so that the text stays linear in size.
pub(super) const MAX_NAME_BYTES: usize = 200;
/// A chain of arrays and pointers gets a name at this length, for the same reason.
const MAX_CHAIN: u8 = 6;

/// A source name with its count among its namesakes, or a bare number.
#[derive(Clone, Copy)]
pub(super) struct Symbol {
    pub name: Name,
    number: Option<u32>,
}

impl Symbol {
    pub fn plain(name: Name) -> Self {
        Self { name, number: None }
    }
}

/// Hands out the symbols behind one sigil.
#[derive(Default)]
struct Namespace<'m> {
    unnamed: u32,
    counts: HashMap<&'m str, u32>,
}

impl<'m> Namespace<'m> {
    fn next(&mut self, text: &'m str) -> Option<u32> {
        if text.is_empty() {
            self.unnamed += 1;
            return Some(self.unnamed - 1);
        }
        let count = self.counts.entry(shorten(text)).or_default();
        *count += 1;
        (*count > 1).then_some(*count)
    }

    fn add(&mut self, module: &'m Module, name: Name) -> Symbol {
        Symbol { name, number: self.next(module.text(name)) }
    }
}

#[derive(Default)]
pub(super) struct Names {
    /// Results, parameters and the constants that are declared.
    pub values: Vec<Option<Symbol>>,
    pub labels: HashMap<Inst, u32>,
    pub variables: SecondaryMap<Variable, Symbol>,
    pub functions: SecondaryMap<Function, Symbol>,
    pub intrinsics: HashMap<Intrinsic, Option<u32>>,
    pub types: HashMap<Type, Symbol>,
    /// The long format strings, by their place in `strings`.
    pub string_numbers: HashMap<Name, usize>,
    pub strings: Vec<Name>,
    /// The types that are declared, each after its parts.
    pub declared_types: Vec<Type>,
    /// The constants that are declared, each after its parts.
    pub declared_constants: Vec<Value>,
    /// The open expressions, each after its operands.
    pub expressions: Vec<Value>,
}

impl Names {
    pub fn of(module: &Module, stable: bool) -> Self {
        let mut namer = Namer {
            module,
            stable,
            names: Self { values: vec![None; module.value_count()], ..Self::default() },
            types: Namespace::default(),
            constants: Namespace::default(),
            open: OpenWalk::default(),
            locals: Namespace::default(),
            chains: HashMap::new(),
            seen_constants: vec![false; module.value_count()],
        };
        namer.globals();
        module.functions().for_each(|(_, def)| namer.function(def));
        namer.pointees();
        namer.names
    }
}

struct Namer<'m> {
    module: &'m Module,
    stable: bool,
    names: Names,
    types: Namespace<'m>,
    constants: Namespace<'m>,
    open: OpenWalk,
    locals: Namespace<'m>,
    /// For each type seen, how many arrays and pointers are spelt out where it is used.
    chains: HashMap<Type, u8>,
    seen_constants: Vec<bool>,
}

impl Namer<'_> {
    fn globals(&mut self) {
        let module = self.module;
        for spec in &module.spec_constants {
            if let Some(value) = spec.open.filter(|&value| module.values.contains(value)) {
                let symbol = &mut self.names.values[value.index()];
                symbol.get_or_insert_with(|| self.constants.add(module, spec.name));
            }
        }
        for entry in &module.entry_points {
            entry.open_workgroup_size.iter().flatten().for_each(|&extent| self.constant(extent));
        }
        let mut globals = Namespace::default();
        for (variable, def) in module.variables() {
            self.names.variables.insert(variable, globals.add(module, def.name));
            def.ty().map(|ty| self.ty(ty));
            def.initializer.into_iter().for_each(|value| self.constant(value));
        }
        for (intrinsic, def) in module.intrinsics() {
            self.names.intrinsics.insert(intrinsic, globals.next(&def.name));
            for &ty in def.params.iter().chain(&def.results) {
                self.ty(ty);
            }
        }
        for (function, def) in module.functions() {
            self.names.functions.insert(function, globals.add(module, def.name));
        }
    }

    /// Declares the types that only annotations lead to.
    fn pointees(&mut self) {
        let (module, mut next) = (self.module, 0);
        while let Some(&holder) = self.names.declared_types.get(next) {
            for pointee in module.member_annotations(holder).filter_map(|(_, it)| it.pointee) {
                self.ty(pointee);
            }
            next += 1;
        }
    }

    /// Declares what must be declared in `ty`, and gives the length of the chain that remains.
    fn ty(&mut self, ty: Type) -> u8 {
        if ty.is_numeric() {
            return 0;
        }
        if let Some(&chain) = self.chains.get(&ty) {
            return chain;
        }
        let module = self.module;
        module.types.kind(ty).open_sizes().for_each(|size| self.constant(size));
        let (mut chain, name) = match module.types.kind(ty) {
            TypeKind::Pointer(_, Some(pointee)) => (self.ty(pointee) + 1, Name::default()),
            TypeKind::Array(array) => (self.ty(array.element) + 1, Name::default()),
            TypeKind::Struct(declared) => {
                for member in module.types.members(ty) {
                    self.ty(member.ty);
                }
                (MAX_CHAIN, declared.name)
            }
            _ => return 0,
        };
        if chain == MAX_CHAIN {
            self.names.types.insert(ty, self.types.add(module, name));
            self.names.declared_types.push(ty);
            chain = 0;
        }
        self.chains.insert(ty, chain);
        chain
    }

    /// Declares each constant in `root` that is too large to repeat, children first.
    fn constant(&mut self, root: Value) {
        let module = self.module;
        if !module.values.contains(root) {
            return;
        }
        if module.type_of(root).is_numeric() {
            return self.expressions(root);
        }
        let mut pending = vec![(root, false)];
        while let Some((value, children_done)) = pending.pop() {
            if children_done {
                self.names.values[value.index()] = Some(self.constants.add(module, Name::EMPTY));
                self.names.declared_constants.push(value);
                continue;
            }
            if std::mem::replace(&mut self.seen_constants[value.index()], true) {
                continue;
            }
            let Some(content) = module.as_constant(value) else { continue };
            self.ty(module.type_of(value));
            if let Constant::Open(_) = content {
                self.expressions(value);
            } else if is_declared(module, content) {
                pending.push((value, true));
            }
            pending.extend(content.parts().iter().rev().map(|&child| (child, false)));
        }
    }

    /// Declares the open expressions in a scalar or vector.
    fn expressions(&mut self, root: Value) {
        let module = self.module;
        if module.as_open(root).is_none() {
            return;
        }
        for value in self.open.value(module, root) {
            if module.as_open(value).is_some_and(|open| !open.operands().is_empty()) {
                self.names.values[value.index()] = Some(self.constants.add(module, Name::EMPTY));
                self.names.expressions.push(value);
            }
        }
    }

    fn function(&mut self, def: &FunctionDef) {
        let module = self.module;
        for ty in def.params.iter().map(|param| param.ty).chain(def.result) {
            self.ty(ty);
        }
        let Some(body) = def.body() else { return };
        self.locals = Namespace::default();
        let mut values = module.region(body).params().iter();
        for param in &def.params {
            let whole =
                if module.types.is_aggregate(param.ty) { Name::default() } else { param.name };
            for &value in
                values.by_ref().take(module.types.split_count(param.ty).unwrap_or(1) as usize)
            {
                self.define(value, whole);
            }
        }
        values.for_each(|&value| self.define(value, Name::default()));
        self.code(body);
    }

    fn code(&mut self, body: Region) {
        let module = self.module;
        let mut constructs = Vec::new();
        for event in module.events(body).skip(1) {
            let defined = match event {
                Event::Enter(region) => module.region(region).params(),
                Event::Inst(inst) => {
                    let inst = module.inst(inst);
                    self.uses(inst);
                    constructs.extend(inst.regions().first().map(|_| inst.id()));
                    inst.results()
                }
                _ => &[],
            };
            for &value in defined {
                self.ty(module.type_of(value));
                self.define(value, Name::default());
            }
        }
        constructs.retain(|construct| self.names.labels.contains_key(construct));
        for (dense, construct) in (0..).zip(constructs) {
            let number = if self.stable { construct.index() as u32 } else { dense };
            self.names.labels.insert(construct, number);
        }
    }

    fn uses(&mut self, inst: InstRef<'_>) {
        inst.operands().iter().for_each(|&operand| self.constant(operand));
        let innermost = || self.module.region(inst.parent()).construct().map(InstRef::id);
        if let Some(target) = inst.target().filter(|&target| Some(target) != innermost()) {
            self.names.labels.entry(target).or_insert(u32::MAX);
        }
        if let Some(format) =
            inst.format().filter(|&name| self.module.text(name).len() > MAX_NAME_BYTES)
        {
            self.names.string_numbers.entry(format).or_insert_with(|| {
                self.names.strings.push(format);
                self.names.strings.len() - 1
            });
        }
    }

    fn define(&mut self, value: Value, fallback: Name) {
        let own = self.module.value_name(value);
        let name = if own.is_empty() { fallback } else { own };
        self.names.values[value.index()] = Some(match self.stable {
            true => Symbol { name, number: Some(value.index() as u32) },
            false => self.locals.add(self.module, name),
        });
    }
}

/// Whether a constant has a declaration. Those that have none nest at most one deep.
pub(super) fn is_declared(module: &Module, content: Constant<'_>) -> bool {
    let has_children =
        |&child: &Value| module.as_constant(child).is_some_and(|child| !child.parts().is_empty());
    matches!(content, Constant::Aggregate(_) | Constant::Open(_))
        || content.parts().iter().any(has_children)
}

pub(super) fn shorten(text: &str) -> &str {
    let end = (0..=MAX_NAME_BYTES.min(text.len())).rfind(|&end| text.is_char_boundary(end));
    &text[..end.unwrap_or(0)]
}

/// A name, in quotes unless it is an identifier; `_` for none.
pub(super) fn identifier(text: &str) -> impl Display {
    display(move |f| match text.chars().next() {
        None => f.write_char('_'),
        Some('a'..='z' | 'A'..='Z' | '_') if text != "_" && text.chars().all(is_name_char) => {
            f.write_str(text)
        }
        Some(_) => write!(f, "{text:?}"),
    })
}

/// A symbol behind its sigil; `?` for what is not in the module.
pub(super) fn spell(module: &Module, sigil: char, symbol: Option<Symbol>) -> impl Display {
    let (text, number) =
        symbol.map_or(("", None), |symbol| (module.text(symbol.name), symbol.number));
    spell_text(sigil, text, number)
}

pub(super) fn spell_text(sigil: char, text: &str, number: Option<u32>) -> impl Display {
    display(move |f| match (shorten(text), number) {
        ("", None) => write!(f, "{sigil}?"),
        ("", Some(number)) => write!(f, "{sigil}{number}"),
        (text, None) => write!(f, "{sigil}{}", identifier(text)),
        (text, Some(number)) => write!(f, "{sigil}{}#{number}", identifier(text)),
    })
}
