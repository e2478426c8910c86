//! A kernel's math to calls into libclc.

mod names;

use hashbrown::{HashMap, HashSet};
use spv2ir_ir::{
    Builder, Cursor, Flags, Function, InstBuf, InstRef, Linkage, Module, Name, Op, Owner, Param,
    Properties, Qualifiers, Region, Scalar, Space, Type, Value, Values,
};

use super::Scalars;
use crate::Error;
use crate::link::Linker;
use crate::rewrite::Rewriter;
use crate::rewrite::query::{bodies, require_specialized};
use names::Form;

/// Replaces a kernel's OpenCL.std ops with calls to the libclc functions of the same name.
///
/// A vector op calls the scalar function for each component, and a 16-bit one calls the 32-bit
/// function. An op that is flagged as native stays.
#[derive(Clone, Debug)]
pub struct Libclc<'l> {
    ops: Vec<Op>,
    libraries: &'l [&'l Module],
}

impl Default for Libclc<'_> {
    /// Lowers every op of [`Self::ops`] but `fma`, which hardware has.
    fn default() -> Self {
        Self::only(Self::ops().filter(|&op| op != Op::Fma))
    }
}

impl<'l> Libclc<'l> {
    /// Lowers these ops alone.
    pub fn only(ops: impl IntoIterator<Item = Op>) -> Self {
        Self { ops: ops.into_iter().collect(), libraries: &[] }
    }

    /// The ops that libclc has a function for.
    pub fn ops() -> impl Iterator<Item = Op> {
        Op::ALL.iter().copied().filter(|&op| names::function(op).is_some())
    }

    /// Copies the functions from these libraries, and lowers the ops in their bodies too. An op
    /// stays when no library has its function, or that would compute it with the same op.
    ///
    /// Without a library, the functions are left as imports.
    pub fn libraries(self, libraries: &'l [&'l Module]) -> Self {
        Self { libraries, ..self }
    }

    /// Runs it, and returns whether it changed the module.
    pub fn run(&self, module: &mut Module) -> Result<bool, Error> {
        require_specialized(module, "lower-libclc")?;
        if !module.environment().is_kernel() {
            return Ok(false);
        }
        let (wanted, has_library) = (module.environment(), !self.libraries.is_empty());
        if has_library && self.libraries.iter().all(|library| library.environment() != wanted) {
            let reason = format!("the module is a {wanted} one, and no library is");
            return Err(Error::Unsupported { pass: "lower-libclc", reason });
        }
        let linker = has_library.then(|| Linker::new(module, self.libraries));
        let mut lowering = Lowering {
            options: self,
            linker,
            callees: HashMap::new(),
            new: Vec::new(),
            body: None,
        };
        for (function, def) in module.functions().filter(|_| !has_library) {
            if let Some(symbol) = def.linkage.symbol() {
                // A definition may well use the op that it defines.
                lowering
                    .callees
                    .insert(module.text(symbol).into(), def.body().is_none().then_some(function));
            }
        }
        let (mut pending, mut progress) = (bodies(module), false);
        while !pending.is_empty() {
            progress |= Rewriter::default()
                .within(&pending)
                .run(module, |b, inst| lowering.inst(b, inst))?;
            pending = lowering.new.drain(..).filter_map(|it| module.function(it).body()).collect();
        }
        Ok(progress)
    }

    /// The call that would compute an instruction, or each of its components.
    fn call(&self, module: &Module, inst: InstRef<'_>) -> Option<Call> {
        let op = inst.op();
        let (name, form) = names::function(op)?;
        if !self.ops.contains(&op)
            || inst.flags().contains(Flags::NATIVE)
            || inst.rounding().is_some()
        {
            return None;
        }
        let passed = |ty: Type| {
            let ty = if op.is(Properties::COMPONENTWISE) { ty.with_count(1) } else { ty };
            if ty.element() == Some(Scalar::F16) { ty.with_element(Scalar::F32) } else { ty }
        };
        let params: Vec<Type> =
            inst.operands().iter().map(|&it| passed(module.type_of(it))).collect();
        let wanted = passed(module.type_of(inst.result()));
        let is_odd_int =
            |ty: &Type| ty.is_int() && *ty != Type::I32 && !matches!(form, Form::Integer(_));
        let is_inexact =
            op == Op::Fma && module.type_of(inst.result()).element() != Some(Scalar::F32);
        if params.iter().chain([&wanted]).any(is_odd_int) || params[0].count() > 4 || is_inexact {
            return None;
        }
        let (result, written) = match form {
            Form::SparesFloat => (wanted, Some(wanted)),
            Form::SparesInt | Form::WritesInt => (params[0], Some(Type::I32)),
            _ => (wanted, None),
        };
        Some(Call {
            symbol: names::mangle(name, form, &params, written)?,
            form,
            params,
            written,
            result,
        })
    }
}

struct Call {
    symbol: String,
    form: Form,
    params: Vec<Type>,
    /// What a last parameter points to.
    written: Option<Type>,
    result: Type,
}

struct Lowering<'o, 'l> {
    options: &'o Libclc<'l>,
    linker: Option<Linker<'l>>,
    /// The function for each symbol, unless it cannot be used.
    callees: HashMap<String, Option<Function>>,
    /// The functions that have been copied, and not yet lowered.
    new: Vec<Function>,
    /// The body of the function that is being lowered.
    body: Option<Region>,
}

impl Lowering<'_, '_> {
    fn inst(&mut self, b: &mut Builder<'_>, inst: &InstBuf) -> Result<Option<Value>, Error> {
        let module = &mut *b.module;
        let view = module.inst(inst.id());
        if let Owner::Function(_) = module.region(view.parent()).owner() {
            self.body = Some(view.parent());
        }
        let (Some(call), Some(body)) = (self.options.call(module, view), self.body) else {
            return Ok(None);
        };
        let pointer =
            call.written.map(|ty| module.types.pointer(Space::Function, ty)).transpose()?;
        let params: Vec<Type> = call.params.iter().copied().chain(pointer).collect();
        let Some(callee) = self.callee(module, &call.symbol, &params, call.result)? else {
            return Ok(None);
        };
        if inst.op().is(Properties::COMPONENTWISE) && inst.ty().is_vector() {
            return Ok(Scalars::split(b, inst));
        }
        let local = pointer.map(|ty| Builder::new(module, Cursor::Start(body)).local(ty));
        let arguments = inst.operands().iter().zip(&params).map(|(&it, &ty)| convert(b, it, ty));
        let arguments: Values = arguments.chain(local).collect();
        let returned = b.call(&arguments, callee, &[call.result])[0];
        Ok(Some(match local.filter(|_| call.form == Form::WritesInt) {
            Some(local) => b.load(local),
            None => convert(b, returned, inst.ty()),
        }))
    }

    fn callee(
        &mut self,
        module: &mut Module,
        symbol: &str,
        params: &[Type],
        result: Type,
    ) -> Result<Option<Function>, Error> {
        if !self.callees.contains_key(symbol) {
            let callee = match &mut self.linker {
                None => Some(import(module, symbol, params, result)?),
                Some(linker) if !is_usable(self.options, linker, symbol) => None,
                Some(linker) => Some(linker.take(module, symbol, &mut self.new)?),
            };
            self.callees.insert(symbol.into(), callee);
        }
        let Some(callee) = self.callees[symbol] else { return Ok(None) };
        let split = module.function(callee).split();
        if split.params() != params || split.results() != [result] {
            let (symbol, difference) = (symbol.into(), "their signatures".into());
            return Err(crate::LinkError::Mismatched { symbol, difference }.into());
        }
        Ok(Some(callee))
    }
}

fn convert(b: &mut Builder<'_>, value: Value, ty: Type) -> Value {
    if b.module.type_of(value) == ty {
        value
    } else {
        b.apply_with(Op::FConvert, &[value], &[], ty)
    }
}

fn import(
    module: &mut Module,
    symbol: &str,
    params: &[Type],
    result: Type,
) -> Result<Function, Error> {
    let param = |&ty: &Type| Param::new(Name::default(), ty, Qualifiers::default());
    let function = module.add_function(params.iter().map(param).collect(), Some(result))?;
    let name = module.add_name(symbol);
    let def = module.function_mut(function);
    (def.name, def.linkage) = (name, Linkage::Import(name));
    Ok(function)
}

/// Whether a library defines a symbol, and lowering its body never leads back to it.
fn is_usable(options: &Libclc<'_>, linker: &Linker<'_>, symbol: &str) -> bool {
    let Some(root) = linker.find(symbol) else { return false };
    let key = |(library, function): (&Module, Function)| (std::ptr::from_ref(library), function);
    let (mut pending, mut seen) = (vec![root], HashSet::new());
    while let Some((library, function)) = pending.pop() {
        let body = library.function(function).body();
        for inst in body.into_iter().flat_map(|body| library.insts_in(body)) {
            let lowered = || linker.find(&options.call(library, inst)?.symbol);
            match inst.callee().map(|callee| (library, callee)).or_else(lowered) {
                Some(callee) if key(callee) == key(root) => return false,
                Some(callee) if seen.insert(key(callee)) => pending.push(callee),
                _ => {}
            }
        }
    }
    true
}
