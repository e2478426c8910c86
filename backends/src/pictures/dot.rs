//! Control flow in Graphviz's language: a cluster for each function, and a box for each basic block.

use std::fmt::{self, Display, Formatter, Write};

use spv2ir_ir::{Function, Module, Op, Printer};
use spv2ir_passes::analysis::{BlockRef, Cfg, Terminator};

/// Graphviz refuses a box that is too large, and nobody could read it. Longer text is cut.
const MAX_COLUMNS: usize = 96;
const MAX_LINES: usize = 48;

const STYLE: &str = r##"  graph [fontname="monospace", fontsize=11, labeljust=l, style=rounded, color="#9aa4b2"]
  node [fontname="monospace", fontsize=10, shape=box, width=0, height=0]
  node [style=filled, fillcolor="#f6f8fa", color="#57606a"]
  edge [fontname="monospace", fontsize=9, color="#57606a"]
"##;

/// The control flow of a verified module. It displays as a Graphviz graph.
pub struct Dot<'m> {
    module: &'m Module,
    printer: Printer<'m>,
}

impl fmt::Debug for Dot<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.debug_struct("Dot").finish_non_exhaustive()
    }
}

impl Display for Dot<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "digraph module {{\n{STYLE}")?;
        for (number, (function, _)) in self.module.functions().enumerate() {
            self.write_function(f, function, number)?;
        }
        f.write_str("}\n")
    }
}

impl<'m> Dot<'m> {
    /// The graph of every function that has a body.
    pub fn new(module: &'m Module) -> Self {
        Self { module, printer: Printer::new(module) }
    }

    fn write_function(&self, f: &mut Formatter<'_>, function: Function, id: usize) -> fmt::Result {
        let Some(cfg) = Cfg::of(self.module, function) else { return Ok(()) };
        writeln!(f, "  subgraph cluster_{id} {{")?;
        writeln!(f, "    label=\"{}\"", escape(self.printer.signature(function)))?;
        for block in cfg.blocks() {
            let fill = match (block.heads(), block.successors()) {
                (Some(_), _) => "fillcolor=\"#ddf4ff\", ",
                (_, []) => "fillcolor=\"#fff1e5\", ",
                _ => "",
            };
            write!(f, "    f{id}_{0} [{fill}label=\"{0}:\\l\"", block.id())?;
            // Graphviz limits the length of one string, but not of a sum.
            for line in self.lines(block) {
                write!(f, "\n      + \"  {}\\l\"", escape(line))?;
            }
            f.write_str("]\n")?;
            for (position, &to) in block.successors().iter().enumerate() {
                write!(f, "    f{id}_{} -> f{id}_{to}", block.id())?;
                let label = self.edge_label(block, position).map(escape);
                label.map_or(Ok(()), |label| write!(f, " [label=\" {label}\"]"))?;
                f.write_str(if to <= block.id() { " [style=dashed]\n" } else { "\n" })?;
            }
        }
        f.write_str("  }\n")
    }

    fn lines(&self, block: BlockRef<'_, '_>) -> Vec<String> {
        let printer = &self.printer;
        let phis = block.phis().map(|phi| {
            let source = |(from, value)| format!("{from}: {}", printer.value(value));
            let sources: Vec<_> = phi.incoming().take(MAX_COLUMNS).map(source).collect();
            let (result, ty) = (phi.result(), self.module.type_of(phi.result()));
            format!("{}: {} = phi {}", printer.value(result), printer.ty(ty), sources.join(", "))
        });
        let insts = block.insts().iter().map(|inst| printer.inst(inst.id()).to_string());
        let mut lines: Vec<String> = phis.chain(insts).take(MAX_LINES).collect();
        match block.phis().len() + block.insts().len() - lines.len() {
            0 => {}
            more => lines.push(format!("... {more} more")),
        }
        lines.extend(match block.terminator() {
            Terminator::Jump(_) => None,
            Terminator::Branch { condition, .. } => {
                Some(format!("if {}", printer.value(condition)))
            }
            Terminator::Switch { selector, .. } => {
                Some(format!("switch {}", printer.value(selector)))
            }
            Terminator::End(inst) => Some(printer.inst(inst.id()).to_string()),
        });
        lines
    }

    /// When a block takes the edge to its successor at this position, if it has a choice.
    fn edge_label(&self, block: BlockRef<'_, '_>, position: usize) -> Option<String> {
        let source = block.source().filter(|_| block.successors().len() > 1)?;
        if source.op() != Op::Switch {
            return Some((position == 0).to_string());
        }
        let case = self.module.region(*source.regions().get(position)?);
        let selector = self.module.type_of(source.operands()[0]).element()?;
        let values = case.cases().iter().map(|&bits| selector.sign_extend(bits).to_string());
        let default = case.is_default().then(|| "default".to_owned());
        Some(values.chain(default).collect::<Vec<_>>().join(", "))
    }
}

/// The start of a text, as it stands between quotes. Graphviz reads entities even there.
fn escape(text: impl Display) -> String {
    let (text, mut escaped) = (text.to_string(), String::new());
    let mut letters = text.chars();
    for letter in letters.by_ref().take(MAX_COLUMNS) {
        let _ = match letter {
            '"' | '\\' => write!(escaped, "\\{letter}"),
            '&' => escaped.write_str("&amp;"),
            _ => escaped.write_char(letter),
        };
    }
    escaped + if letters.next().is_some() { "..." } else { "" }
}
