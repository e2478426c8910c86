//! Writing IR text. The verifier's callers print what it refuses, so nothing here assumes a valid module.

mod annotation;
mod code;
mod constant;
mod declaration;
mod names;
mod types;

use std::fmt::{self, Display, Formatter};

use self::names::Names;
use crate::{Event, Function, Inst, Module, Type, Value, Variable};

/// Deeper code is indented no further, so that the text stays linear in the module's size.
const MAX_INDENT: usize = 32;

/// What a [`Printer`] does differently from a module's `Display`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PrintOptions {
    stable_numbers: bool,
    origins: bool,
}

impl PrintOptions {
    /// Numbers values and labels by their handles, so that each keeps its name from pass to pass.
    pub fn stable_numbers(self, stable_numbers: bool) -> Self {
        Self { stable_numbers, ..self }
    }

    /// Notes each instruction's word offset in the input, in a comment.
    pub fn origins(self, origins: bool) -> Self {
        Self { origins, ..self }
    }
}

/// A module's text, whole or in parts. It displays as the whole.
///
/// Making one walks the module to name everything, so keep it for as long as the module is unchanged.
///
/// ```
/// use spv2ir_ir::{Environment, Module, Printer, Type};
///
/// let mut module = Module::new(Environment::Shader);
/// let half = module.splat(Type::F32, 0.5f32.to_bits().into());
/// assert_eq!(Printer::new(&module).value(half).to_string(), "f32 0.5");
/// ```
pub struct Printer<'m> {
    module: &'m Module,
    options: PrintOptions,
    names: Names,
}

impl<'m> Printer<'m> {
    /// A printer whose text is the module's `Display`.
    pub fn new(module: &'m Module) -> Self {
        Self::with_options(module, PrintOptions::default())
    }

    /// A printer with these options.
    pub fn with_options(module: &'m Module, options: PrintOptions) -> Self {
        Self { module, names: Names::of(module, options.stable_numbers), options }
    }

    /// All that comes before the functions.
    pub fn declarations(&self) -> impl Display {
        display(move |f| self.write_declarations(f))
    }

    /// A function's first line, without the brace. For an import, that is all of it.
    pub fn signature(&self, function: Function) -> impl Display {
        display(move |f| self.write_signature(f, function))
    }

    /// The line that a step of a walk over a function's body adds to the text, without indentation.
    pub fn line(&self, event: Event) -> Option<impl Display> {
        self.has_line(event).then(|| display(move |f| self.write_line(f, event)))
    }

    /// One instruction, even one that the text omits. A construct stops short of its brace.
    pub fn inst(&self, inst: Inst) -> impl Display {
        display(move |f| self.write_inst(f, self.module.inst(inst), ""))
    }

    /// A value as it stands among operands: `%name`, `@variable` or a constant.
    pub fn value(&self, value: Value) -> impl Display {
        display(move |f| self.write_value(f, value))
    }

    /// A type.
    pub fn ty(&self, ty: Type) -> impl Display {
        types::TypeText { module: self.module, names: Some(&self.names), ty }
    }

    /// A function's name, with its `@`.
    pub fn function(&self, function: Function) -> impl Display {
        names::spell(self.module, '@', self.names.functions.get(function).copied())
    }

    /// A variable's name, with its `@`.
    pub fn variable(&self, variable: Variable) -> impl Display {
        names::spell(self.module, '@', self.names.variables.get(variable).copied())
    }
}

impl Display for Printer<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write_declarations(f)?;
        for (function, def) in self.module.functions() {
            writeln!(f)?;
            let Some(body) = def.body() else {
                writeln!(f, "{}", self.signature(function))?;
                continue;
            };
            let mut depth = 0;
            for event in self.module.events(body) {
                depth -= usize::from(matches!(event, Event::Leave(_)));
                if let Some(line) = self.line(event) {
                    let indent = 2 * depth.min(MAX_INDENT);
                    writeln!(f, "{:indent$}{line}", "")?;
                }
                depth += usize::from(matches!(event, Event::Enter(_)));
            }
        }
        Ok(())
    }
}

impl Display for Module {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Printer::new(self).fmt(f)
    }
}

impl Module {
    /// A type as in IR text, for messages. Only a [`Printer`] tells apart structs of one name.
    pub fn display_type(&self, ty: Type) -> impl Display {
        types::TypeText { module: self, names: None, ty }
    }
}

fn display(write: impl Fn(&mut Formatter<'_>) -> fmt::Result) -> impl Display {
    struct Closure<F>(F);

    impl<F: Fn(&mut Formatter<'_>) -> fmt::Result> Display for Closure<F> {
        fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
            self.0(f)
        }
    }

    Closure(write)
}

/// Writes each item, with commas between.
fn commas<T>(
    f: &mut Formatter<'_>,
    items: impl IntoIterator<Item = T>,
    mut write: impl FnMut(&mut Formatter<'_>, T) -> fmt::Result,
) -> fmt::Result {
    items.into_iter().enumerate().try_for_each(|(position, item)| {
        f.write_str(if position == 0 { "" } else { ", " })?;
        write(f, item)
    })
}

/// Each flag of a set as a word, after a space.
fn words(flags: impl crate::vocabulary::Field) -> impl Display {
    display(move |f| flags.write("", f))
}
