//! What stands outside of functions' bodies.

use std::fmt::{self, Display, Formatter};

use super::names::{MAX_NAME_BYTES, identifier, spell_text};
use super::types::TypeText;
use super::{Printer, commas, display, words};
use crate::text::{FORMAT_VERSION, number};
use crate::{
    DescriptorSizes, EntryPoint, Function, Intrinsic, IntrinsicDef, Linkage, Open, Param, Rule,
    SpecConstant, Type, TypeKind, Value, Variable, VariableDef,
};

impl Printer<'_> {
    pub(super) fn write_declarations(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let module = self.module;
        writeln!(f, "spv2ir {FORMAT_VERSION}")?;
        writeln!(f, "module {} memory_model={}", module.environment(), module.memory_model)?;
        self.write_features(f)?;
        if module.descriptor_sizes != DescriptorSizes::default() {
            writeln!(f, "descriptor_sizes{}", module.descriptor_sizes)?;
        }
        section(f, module.source_files.iter().enumerate(), |f, (number, &path)| {
            write!(f, "file {number} {:?}", module.text(path))
        })?;
        section(f, self.names.strings.iter().enumerate(), |f, (number, &text)| {
            write!(f, "string {number} {:?}", module.text(text))
        })?;
        section(f, &module.spec_constants, |f, spec| self.write_spec_constant(f, spec))?;
        section(f, &self.names.expressions, |f, &value| self.write_expression(f, value))?;
        section(f, &self.names.declared_types, |f, &ty| self.write_type_declaration(f, ty))?;
        section(f, &self.names.declared_constants, |f, &value| {
            write!(f, "const {} = ", self.value(value))?;
            let write = |content| self.write_constant(f, module.type_of(value), content);
            module.as_constant(value).map_or(Ok(()), write)
        })?;
        section(f, module.variables(), |f, (id, def)| self.write_variable(f, id, def))?;
        self.write_annotations(f)?;
        section(f, module.intrinsics(), |f, (id, def)| self.write_intrinsic(f, id, def))?;
        section(f, &module.entry_points, |f, entry| self.write_entry_point(f, entry))
    }

    fn write_spec_constant(&self, f: &mut Formatter<'_>, spec: &SpecConstant) -> fmt::Result {
        let name = identifier(self.module.text(spec.name));
        write!(f, "spec {} {name}: {} = ", spec.id, spec.ty)?;
        number::write(f, spec.ty, spec.value)?;
        if spec.default != spec.value {
            f.write_str(" default ")?;
            number::write(f, spec.ty, spec.default)?;
        }
        spec.open.map_or(Ok(()), |value| write!(f, " open {}", self.value(value)))
    }

    fn write_expression(&self, f: &mut Formatter<'_>, value: Value) -> fmt::Result {
        let Some(Open::Computed { op, operands, .. }) = self.module.as_open(value) else {
            return Ok(());
        };
        write!(f, "open {}: {} = {op} ", self.value(value), self.module.type_of(value))?;
        self.write_values(f, operands)
    }

    fn write_type_declaration(&self, f: &mut Formatter<'_>, ty: Type) -> fmt::Result {
        let module = self.module;
        let TypeKind::Struct(declared) = module.types.kind(ty) else {
            write!(f, "type {} = ", self.ty(ty))?;
            return TypeText { module, names: Some(&self.names), ty }.spell_out(f);
        };
        let name = full_name(module.text(declared.name));
        writeln!(f, "struct {}{name}{} {{", self.ty(ty), words(declared.flags))?;
        for member in module.types.members(ty) {
            let name = identifier(module.text(member.name));
            writeln!(f, "  {name}: {}{}", self.ty(member.ty), member.qualifiers)?;
        }
        f.write_str("}")
    }

    fn write_variable(
        &self,
        f: &mut Formatter<'_>,
        id: Variable,
        def: &VariableDef,
    ) -> fmt::Result {
        let name = full_name(self.module.text(def.name));
        write!(f, "var {}{name}: {} ", self.variable(id), def.space())?;
        match def.ty() {
            Some(ty) => self.ty(ty).fmt(f)?,
            None => f.write_str("untyped")?,
        }
        def.qualifiers.fmt(f)?;
        self.write_linkage(f, def.linkage)?;
        def.initializer.map_or(Ok(()), |value| write!(f, " = {}", self.value(value)))
    }

    fn write_linkage(&self, f: &mut Formatter<'_>, linkage: Linkage) -> fmt::Result {
        let (key, symbol) = match linkage {
            Linkage::Internal => return Ok(()),
            Linkage::Export(symbol) => ("export", symbol),
            Linkage::LinkOnce(symbol) => ("link_once", symbol),
            Linkage::Import(symbol) => ("import", symbol),
        };
        write!(f, " {key}={:?}", self.module.text(symbol))
    }

    pub(super) fn intrinsic(&self, intrinsic: Intrinsic) -> impl Display {
        match self.names.intrinsics.get(&intrinsic) {
            Some(&number) => spell_text('@', &self.module.intrinsic(intrinsic).name, number),
            None => spell_text('@', "", None),
        }
    }

    fn write_intrinsic(
        &self,
        f: &mut Formatter<'_>,
        id: Intrinsic,
        def: &IntrinsicDef,
    ) -> fmt::Result {
        write!(f, "intrinsic {}{}", self.intrinsic(id), full_name(&def.name))?;
        if !def.immediates.is_empty() {
            let names = display(|f| commas(f, &def.immediates, |f, it| identifier(it).fmt(f)));
            write!(f, "<{names}>")?;
        }
        f.write_str("(")?;
        commas(f, def.param_rules(), |f, &rule| self.write_rule(f, rule))?;
        f.write_str(if def.result_rules().is_empty() { ")" } else { ") -> " })?;
        commas(f, def.result_rules(), |f, &rule| self.write_rule(f, rule))?;
        words(def.properties).fmt(f)?;
        def.attrs.iter().enumerate().try_for_each(|(position, key)| {
            write!(f, "{}{}", if position == 0 { " takes=" } else { "|" }, key.name())
        })
    }

    fn write_rule(&self, f: &mut Formatter<'_>, rule: Rule) -> fmt::Result {
        match rule {
            Rule::Is(ty) => self.ty(ty).fmt(f),
            Rule::SameAs(position) => write!(f, "same_as {}", u32::from(position) + 1),
            _ => f.write_str(rule.word().unwrap_or("?")),
        }
    }

    fn write_entry_point(&self, f: &mut Formatter<'_>, entry: &EntryPoint) -> fmt::Result {
        let (name, function) = (self.module.text(entry.name), self.function(entry.function));
        write!(f, "entry {} {name:?} {function}", entry.stage)?;
        if !entry.interface.is_empty() {
            f.write_str(" (")?;
            commas(f, &entry.interface, |f, &variable| self.variable(variable).fmt(f))?;
            f.write_str(")")?;
        }
        if let Some(size) = &entry.open_workgroup_size {
            write!(f, " workgroup_size({})", display(|f| self.write_values(f, size)))?;
        }
        entry.info.fmt(f)
    }

    pub(super) fn write_signature(&self, f: &mut Formatter<'_>, function: Function) -> fmt::Result {
        let module = self.module;
        let def = module.function(function);
        let mut values = def.body().map_or(&[][..], |body| module.region(body).params());
        write!(f, "fn {}{}(", self.function(function), full_name(module.text(def.name)))?;
        commas(f, &def.params, |f, param| {
            let count = module.types.split_count(param.ty).unwrap_or(1) as usize;
            let own;
            (own, values) = values.split_at(count.min(values.len()));
            self.write_param(f, param, own)
        })?;
        f.write_str(")")?;
        if let Some(result) = def.result {
            write!(f, " -> {}", self.ty(result))?;
        }
        self.write_split(f, values)?;
        write!(f, "{}{}", words(def.result_flags), words(def.flags))?;
        self.write_linkage(f, def.linkage)
    }

    /// A parameter that is one value of the same name is written as that value.
    fn write_param(&self, f: &mut Formatter<'_>, param: &Param, values: &[Value]) -> fmt::Result {
        let module = self.module;
        let (name, ty) = (module.text(param.name), self.ty(param.ty));
        let is_namesake = |value: Value| {
            self.names.values[value.index()].is_some_and(|symbol| module.text(symbol.name) == name)
        };
        let is_whole = !module.types.is_aggregate(param.ty) && name.len() <= MAX_NAME_BYTES;
        match *values {
            [value] if is_whole && is_namesake(value) => write!(f, "{}: {ty}", self.value(value))?,
            _ => {
                write!(f, "{}: {ty}", identifier(name))?;
                self.write_split(f, values)?;
            }
        }
        param.qualifiers.fmt(f)
    }

    fn write_split(&self, f: &mut Formatter<'_>, values: &[Value]) -> fmt::Result {
        if values.is_empty() {
            return Ok(());
        }
        write!(f, " as ({})", display(|f| self.write_values(f, values)))
    }
}

/// The name in full, where a symbol holds only its start.
fn full_name(text: &str) -> impl Display {
    display(move |f| if text.len() > MAX_NAME_BYTES { write!(f, " {text:?}") } else { Ok(()) })
}

/// A blank line and then a line for each item, unless there are none.
pub(super) fn section<T>(
    f: &mut Formatter<'_>,
    items: impl IntoIterator<Item = T>,
    write: impl Fn(&mut Formatter<'_>, T) -> fmt::Result,
) -> fmt::Result {
    items.into_iter().enumerate().try_for_each(|(position, item)| {
        f.write_str(if position == 0 { "\n" } else { "" })?;
        write(f, item)?;
        f.write_str("\n")
    })
}
