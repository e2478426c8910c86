//! Functions, blocks and calls.

use std::fmt::Write;
use std::mem;

use hashbrown::HashMap;
use spv2ir_ir::{Function, Hints, InstRef, Op, QualifierFlags, Space, Type};
use spv2ir_passes::analysis::{Block, BlockRef, Cfg, Terminator};

use super::{Writer, refuse};
use crate::llvm::syntax::{Name, Ty, Val, emit, list};
use crate::llvm::targets::Lanes;
use crate::llvm::{Result, Target, unsupported};

/// A function that has been written.
#[derive(Clone, Copy)]
pub(super) struct Callee {
    name: Name,
    /// Whether the host's invocations wait for each other in it.
    has_sites: bool,
}

/// A block whose phis are yet to be written.
struct Draft {
    insts: String,
    terminator: String,
}

impl Writer<'_> {
    /// A function returns a struct of its results.
    fn results_type(&self, function: Function) -> Result<String> {
        let results = self.module.function(function).split().results();
        let types = results.iter().map(|&ty| self.ty(ty)).collect::<Result<Vec<_>>>()?;
        Ok(if types.is_empty() { "void".into() } else { format!("{{ {} }}", list(types)) })
    }

    pub(super) fn callee(&mut self, function: Function) -> Result {
        let (def, sites) = (self.module.function(function), self.code.sites);
        self.code.registers = 0;
        self.context.values().for_each(|value| *value = self.code.register(value.ty));
        let mut params = Vec::new();
        for &ty in def.split().params() {
            let ty = self.ty(ty)?;
            params.push(self.code.register(ty));
        }
        let (name, results) = (self.code.global(0).name, self.results_type(function)?);
        let declared =
            list(self.context.values().map(|value| *value).chain(params.iter().copied()));
        let mut position = 0;
        for param in &def.params {
            let is_own = matches!(param.ty.space(), Some(Space::Function | Space::Generic))
                && param.qualifiers.flags.contains(QualifierFlags::BY_VALUE);
            if let Some(ty) = self.module.types.pointee(param.ty).filter(|_| is_own) {
                let copy = self.allocate(ty, param.qualifiers.align.unwrap_or(1))?;
                self.copy_object(copy, params[position], ty, 1);
                params[position] = self.code.cast("addrspacecast", copy, params[position].ty);
            }
            position += self.module.types.split_count(param.ty).unwrap_or(1) as usize;
        }
        let head = format!("define internal {results} {name}({declared}) convergent nounwind");
        self.body(function, &head, params)?;
        self.callees.insert(function, Callee { name, has_sites: self.code.sites > sites });
        Ok(())
    }

    pub(super) fn call(&mut self, inst: InstRef<'_>) -> Result {
        let found = inst.callee().and_then(|it| Some((it, *self.callees.get(&it)?)));
        let Some((function, callee)) = found else { return refuse(inst) };
        if callee.has_sites {
            self.reconverge();
        }
        let operands = self.operands(inst)?;
        let arguments = list(self.context.values().map(|value| *value).chain(operands));
        let results = self.results_type(function)?;
        let ty = if inst.results().is_empty() { Ty::Void } else { Ty::I32 };
        let whole = emit!(self.code, ty, "call {results} {}({arguments})", callee.name).name;
        for (position, &result) in inst.results().iter().enumerate() {
            let ty = self.ty(self.module.type_of(result))?;
            self.values
                .insert(result, emit!(self.code, ty, "extractvalue {results} {whole}, {position}"));
        }
        Ok(())
    }

    /// Keeps the host's lanes from running ahead to a site with a lower number.
    fn reconverge(&mut self) {
        self.machine.subgroup_barrier(self.code, Lanes::Some);
    }

    /// Writes a function's blocks after whatever has been written of its first one.
    pub(super) fn body(&mut self, function: Function, head: &str, params: Vec<Val>) -> Result {
        let Some(cfg) = Cfg::of(self.module, function) else {
            let def = self.module.function(function);
            let symbol = self.module.text(def.linkage.symbol().unwrap_or(def.name));
            return unsupported(format_args!("the function {symbol:?}, which nothing defines"));
        };
        (self.values, self.written) = (cfg.params().iter().copied().zip(params).collect(), 0);
        self.locals(&cfg)?;
        let (mut drafts, mut sites_before) = (Vec::new(), HashMap::<Block, u32>::new());
        for block in cfg.blocks() {
            sites_before.insert(block.id(), self.code.sites);
            for phi in block.phis() {
                let ty = self.ty(self.module.type_of(phi.result()))?;
                // LLVM would want one entry for each case of a switch that leads here.
                let value = match phi.incoming().next().filter(|_| phi.incoming().len() == 1) {
                    Some((_, only)) => self.value(only)?,
                    None => self.code.register(ty),
                };
                self.values.insert(phi.result(), value);
            }
            block
                .insts()
                .iter()
                .filter(|it| it.op() != Op::Local)
                .try_for_each(|&it| self.inst(it))?;
            let header = block.successors().iter().find(|&&next| next <= block.id());
            if header.is_some_and(|header| sites_before[header] < self.code.sites) {
                self.reconverge();
            }
            let mut terminator = self.terminator(function, block)?;
            terminator.extend(header.and_then(|&it| self.loop_hints(cfg.block(it).heads()?)));
            self.written += self.code.block.len();
            drafts.push(Draft { insts: mem::take(&mut self.code.block), terminator });
        }
        let phis =
            cfg.blocks().map(|block| self.phis(block, &mut drafts)).collect::<Result<Vec<_>>>()?;
        drafts[0].insts.insert_str(0, &mem::take(&mut self.code.frame));
        let mut text = String::new();
        for ((block, phis), Draft { insts, terminator }) in cfg.blocks().zip(phis).zip(drafts) {
            let _ = writeln!(text, "{}:\n{phis}{insts}  {terminator}", block.id());
        }
        self.code.define(format_args!("{head} {{\n{text}}}"));
        Ok(())
    }

    /// LLVM gives a fixed place only to an `alloca` in the first block.
    fn locals(&mut self, cfg: &Cfg<'_>) -> Result {
        for inst in cfg.blocks().flat_map(|block| block.insts()).filter(|it| it.op() == Op::Local) {
            let ty = self.module.types.pointee(self.module.type_of(inst.result()));
            let memory = self.allocate(ty.unwrap_or(Type::I64), inst.align().unwrap_or(1))?;
            self.values.insert(inst.result(), memory);
        }
        Ok(())
    }

    /// A constant may need instructions, which go at the end of the block that it comes from.
    fn phis(&mut self, block: BlockRef<'_, '_>, drafts: &mut [Draft]) -> Result<String> {
        let mut text = String::new();
        for phi in block.phis().filter(|phi| phi.incoming().len() > 1) {
            let mut incoming = Vec::new();
            for (from, value) in phi.incoming() {
                incoming.push(format!("[ {}, %{from} ]", self.value(value)?.name));
                drafts[from.index()].insts += &mem::take(&mut self.code.block);
            }
            let Val { ty, name } = self.values[&phi.result()];
            let _ = writeln!(text, "  {name} = phi {ty} {}", incoming.join(", "));
        }
        Ok(text)
    }

    fn terminator(&mut self, function: Function, block: BlockRef<'_, '_>) -> Result<String> {
        Ok(match block.terminator() {
            Terminator::Jump(next) => format!("br label %{next}"),
            Terminator::Branch { condition, then, otherwise } => {
                format!("br {}, label %{then}, label %{otherwise}", self.value(condition)?)
            }
            Terminator::Switch { selector, cases, default } => {
                let selector = self.value(selector)?;
                let mut text = format!("switch {selector}, label %{default} [");
                for (case, next) in cases {
                    let _ = write!(text, "\n    {}, label %{next}", selector.ty.constant(case));
                }
                text + "\n  ]"
            }
            Terminator::End(inst) if matches!(inst.op(), Op::Unreachable | Op::Abort) => {
                if self.target == Target::Host || inst.op() == Op::Abort {
                    self.code.call(Ty::Void, "llvm.trap", &[]);
                }
                "unreachable".into()
            }
            Terminator::End(inst) if inst.op() != Op::Return => return refuse(inst),
            Terminator::End(inst) if inst.operands().is_empty() => "ret void".into(),
            Terminator::End(inst) => {
                let (results, mut whole) = (self.results_type(function)?, Name::Word("poison"));
                for (position, value) in self.operands(inst)?.into_iter().enumerate() {
                    whole = emit!(
                        self.code,
                        value.ty,
                        "insertvalue {results} {whole}, {value}, {position}"
                    )
                    .name;
                }
                format!("ret {results} {whole}")
            }
        })
    }

    /// The metadata of a back edge.
    fn loop_hints(&mut self, construct: InstRef<'_>) -> Option<String> {
        let hints = construct.hints().unwrap_or_default();
        let hint = match construct.partial_count() {
            _ if hints.contains(Hints::DONT_UNROLL) => "disable\"".into(),
            Some(count) => format!("count\", i32 {}", count.clamp(1, 1024)),
            None if hints.contains(Hints::UNROLL) => "enable\"".into(),
            None => return None,
        };
        let node =
            self.code.node(|own| format!("distinct !{{{own}, !{{!\"llvm.loop.unroll.{hint}}}}}"));
        Some(format!(", !llvm.loop {node}"))
    }
}
