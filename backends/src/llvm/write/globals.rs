//! Variables that the module holds itself, with their initializers as bytes and addresses.

use std::collections::BTreeMap;
use std::fmt::Write;

use hashbrown::HashMap;
use spv2ir_ir::{Access, Constant, Def, Linkage, Op, Space, Type, Value, VariableDef};
use spv2ir_passes::rewrite::query::root_variable;

use super::Writer;
use crate::inspect::children;
use crate::llvm::abi::bounded;
use crate::llvm::syntax::{Ty, Val, list};
use crate::llvm::{Result, unsupported};

/// The most bytes, up to the last that is not zero, and the most parts of all initializers.
const MAX_DATA: usize = 32 << 20;

/// The variables that have been given a symbol.
#[derive(Default)]
pub(super) struct Globals {
    /// By the value that points to each.
    symbols: HashMap<Value, Val>,
    /// Those that are yet to be defined.
    pending: Vec<VariableDef>,
    spent: usize,
}

#[derive(Default)]
struct Content {
    /// Whatever follows is zero.
    bytes: Vec<u8>,
    addresses: BTreeMap<usize, String>,
}

impl Writer<'_> {
    /// The pointer to a global or constant variable.
    pub(super) fn constant_data(&mut self, def: &VariableDef) -> Result<Val> {
        let symbol = self.symbol(def);
        while let Some(def) = self.globals.pending.pop() {
            self.define(&def)?;
        }
        Ok(symbol)
    }

    /// The constant bytes from a pointer on, less the zeros at their end, if they are known.
    pub(super) fn bytes_at(&mut self, mut pointer: Value) -> Result<Option<Vec<u8>>> {
        let (module, mut offset) = (self.module, 0_usize);
        let def = loop {
            let step = match module.def(pointer) {
                Def::Variable(variable) => break module.variable(variable),
                Def::Constant(Constant::Address(base, bytes)) => Some((base, bytes as u64)),
                Def::Result(inst) => match (module.inst(inst).op(), module.inst(inst).operands()) {
                    (Op::PointerAt, &[base, bytes]) => module.as_scalar(bytes).map(|it| (base, it)),
                    (Op::Cast | Op::Escape, &[base]) => Some((base, 0)),
                    _ => None,
                },
                _ => None,
            };
            let Some((base, bytes)) = step else { return Ok(None) };
            (pointer, offset) = (base, offset.wrapping_add(bytes as usize));
        };
        let is_fixed =
            def.space().is_read_only() || def.qualifiers.access.contains(Access::READ_ONLY);
        let (Some(initializer), Some(ty), true) = (def.initializer, def.ty(), is_fixed) else {
            return Ok(None);
        };
        bounded(module.types.size(ty), "a variable")?;
        let mut content = Content::default();
        self.lay_out(initializer, ty, 0, &mut content)?;
        Ok(Some(content.bytes.get(offset..).unwrap_or_default().into()))
    }

    /// A flat pointer to a new C string.
    pub(super) fn string(&mut self, text: &str) -> Result<Val> {
        self.spend(text.len())?;
        let space = self.machine.space(Space::Constant);
        let (symbol, size) = (self.code.global(space), text.len() + 1);
        let (name, bytes) = (symbol.name, quoted(&[text.as_bytes(), &[0]].concat()));
        self.code.define(format_args!(
            "{name} = internal addrspace({space}) constant [{size} x i8] {bytes}"
        ));
        Ok(self.code.cast("addrspacecast", symbol, Ty::FLAT))
    }

    fn symbol(&mut self, def: &VariableDef) -> Val {
        let space = self.machine.space(def.space());
        *self.globals.symbols.entry(def.pointer()).or_insert_with(|| {
            self.globals.pending.push(def.clone());
            self.code.global(space)
        })
    }

    fn define(&mut self, def: &VariableDef) -> Result {
        let ty = def.ty().unwrap_or(Type::I32);
        let size = bounded(self.module.types.size(ty), "a variable")? as usize;
        let mut content = Content::default();
        if let Some(initializer) = def.initializer {
            self.lay_out(initializer, ty, 0, &mut content)?;
        }
        let (mut fields, mut start) = (Vec::new(), 0);
        for (&offset, address) in &content.addresses {
            content.fields(start, offset, &mut fields);
            fields.push((Ty::FLAT.to_string(), address.clone()));
            start = offset + 8;
        }
        content.fields(start, size, &mut fields);
        let types = list(fields.iter().map(|(ty, _)| ty));
        let values = list(fields.iter().map(|(ty, value)| format!("{ty} {value}")));
        let kind = if def.space() == Space::Global { "global" } else { "constant" };
        let (name, space, align) =
            (self.symbol(def).name, self.machine.space(def.space()), self.align_of(def));
        self.code.define(format_args!(
            "{name} = internal addrspace({space}) {kind} <{{ {types} }}> <{{ {values} }}>, align {align}"
        ));
        Ok(())
    }

    fn spend(&mut self, amount: usize) -> Result {
        self.globals.spent = self.globals.spent.saturating_add(amount);
        match self.globals.spent {
            0..=MAX_DATA => Ok(()),
            _ => unsupported(format_args!("initializers of over {} MiB", MAX_DATA >> 20)),
        }
    }

    fn lay_out(&mut self, value: Value, ty: Type, offset: usize, content: &mut Content) -> Result {
        let types = &self.module.types;
        self.spend(1)?;
        match self.module.as_constant(value) {
            Some(Constant::Zero | Constant::Undef) => {}
            Some(Constant::Bits(components)) => {
                let size = self.module.type_of(value).element().map_or(0, |it| it.bytes() as usize);
                for (index, bits) in components.iter().enumerate().filter(|it| *it.1 != 0) {
                    let start = offset + index * types.stride(ty) as usize;
                    self.put(&bits.to_le_bytes()[..size], start, content)?;
                }
            }
            Some(Constant::Absolute(address)) => {
                self.put(&address.to_le_bytes(), offset, content)?
            }
            Some(Constant::Aggregate(_) | Constant::Repeat(_)) => {
                for (child, ty, start) in children(self.module, value, ty) {
                    self.lay_out(child, ty, offset + start as usize, content)?;
                }
            }
            _ => {
                self.spend(64)?;
                content.addresses.insert(offset, self.constant_address(value)?);
            }
        }
        Ok(())
    }

    fn put(&mut self, bytes: &[u8], start: usize, content: &mut Content) -> Result {
        let length = content.bytes.len().max(start + bytes.len());
        self.spend(length - content.bytes.len())?;
        content.bytes.resize(length, 0);
        content.bytes[start..][..bytes.len()].copy_from_slice(bytes);
        Ok(())
    }

    /// A pointer into a variable, as a flat constant. Its 64-bit integer has the same bytes.
    fn constant_address(&mut self, mut value: Value) -> Result<String> {
        let ty = self.module.type_of(value);
        if ty.is_numeric() && ty != Type::I64 {
            return unsupported(format_args!("an address that is cut to `{ty}` in an initializer"));
        }
        let mut offset = 0;
        while let Some(Constant::Address(base, bytes)) = self.module.as_constant(value) {
            (value, offset) = (base, offset + i64::from(bytes));
        }
        let is_fixed = |def: &&VariableDef| match def.space() {
            _ if matches!(def.linkage, Linkage::Import(_)) => false,
            _ if def.qualifiers.builtin.is_some() => false,
            space => matches!(space, Space::Global | Space::Constant),
        };
        let def = root_variable(self.module, value).map(|variable| self.module.variable(variable));
        let Some(def) = def.filter(is_fixed) else {
            let ty = self.module.display_type(self.module.type_of(value));
            return unsupported(format_args!("a `{ty}` in an initializer"));
        };
        let symbol = self.symbol(def);
        let flat = match symbol.ty {
            Ty::FLAT => symbol.to_string(),
            _ => format!("ptr addrspacecast ({symbol} to ptr)"),
        };
        Ok(format!("getelementptr (i8, {flat}, i64 {offset})"))
    }
}

impl Content {
    /// Adds the type and the value of the fields that hold a range of the bytes.
    fn fields(&self, start: usize, end: usize, fields: &mut Vec<(String, String)>) {
        let known = self.bytes.get(start..end.min(self.bytes.len())).unwrap_or_default();
        if !known.is_empty() {
            fields.push((format!("[{} x i8]", known.len()), quoted(known)));
        }
        if let zeros @ 1.. = end.saturating_sub(start + known.len()) {
            fields.push((format!("[{zeros} x i8]"), "zeroinitializer".into()));
        }
    }
}

/// An array of bytes as a constant.
fn quoted(bytes: &[u8]) -> String {
    let mut text = String::from("c\"");
    bytes.iter().for_each(|byte| _ = write!(text, "\\{byte:02X}"));
    text + "\""
}
