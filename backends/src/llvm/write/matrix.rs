//! The matrix instructions.

use spv2ir_ir::{InstRef, MatrixOperands, Scalar, Tile, Type};
use spv2ir_passes::lower::MatrixInstruction;

use super::{Writer, refuse};
use crate::llvm::syntax::{Code, Ty, Val, emit, list};
use crate::llvm::{Result, Target};

impl Writer<'_> {
    /// The profile leaves only the target's own tiles, so their types and sizes name the instruction.
    pub(super) fn tile_mul_add(&mut self, inst: InstRef<'_>) -> Result<Val> {
        let (Some(instruction), &[a, b, c]) =
            (MatrixInstruction::of(inst), &self.operands(inst)?[..])
        else {
            return refuse(inst);
        };
        let flags = inst.matrix_operands().unwrap_or_default();
        let signs =
            [MatrixOperands::A_SIGNED, MatrixOperands::B_SIGNED].map(|it| flags.contains(it));
        let sum = match self.target {
            Target::Nvptx => self.mma(instruction.tiles(), signs, [a, b, c]),
            _ => wmma(self.code, instruction.tiles(), signs, [a, b, c]),
        };
        Ok(self.code.cast("bitcast", sum, c.ty))
    }

    /// It is inline PTX so that, on too old a GPU, `ptxas` says which one it needs. LLVM would crash.
    fn mma(&mut self, tiles: [Tile; 3], signs: [bool; 2], [a, b, c]: [Val; 3]) -> Val {
        let ([m, k], n) = (tiles[0].size(), tiles[1].size()[1]);
        let [a_type, b_type, c_type] = [0, 1, 2].map(|at| match tiles[at].component() {
            scalar if scalar.is_float() => scalar.name().to_owned(),
            scalar if signs.get(at) == Some(&false) => format!("u{}", scalar.bits()),
            scalar => format!("s{}", scalar.bits()),
        });
        let (word, class) = match tiles[2].component() {
            Scalar::F32 => (Scalar::F32, "f"),
            _ => (Scalar::I32, "r"),
        };
        let c = self.code.cast("bitcast", c, Ty::Number(tiles[2].words().with_element(word)));
        let [a, b, c_words] =
            [(a, 0), (b, 1), (c, 2)].map(|(it, at)| words(self.code, it, tiles[at]));
        let groups = [(&c_words, "=", class), (&a, "", "r"), (&b, "", "r"), (&c_words, "", class)];
        let mut numbers = 0..;
        let registers = groups.map(|(group, ..)| {
            format!("{{{}}}", list(numbers.by_ref().take(group.len()).map(|it| format!("${it}"))))
        });
        let constraints =
            groups.map(|(group, mark, class)| vec![format!("{mark}{class}"); group.len()]);
        let (shape, types) =
            (format!("m{m}n{n}k{k}"), format!("{c_type}.{a_type}.{b_type}.{c_type}"));
        let result = format!("{{ {} }}", list(c_words.iter().map(|it| it.ty)));
        let sums = emit!(
            self.code,
            c.ty,
            "call {result} asm \"mma.sync.aligned.{shape}.row.col.{types} {};\", \"{}\"({}) \
             convergent nomerge nounwind memory(none)",
            list(registers),
            constraints.concat().join(","),
            list([&a[..], &b, &c_words].concat())
        );
        let sums: Vec<Val> = (0..c_words.len())
            .map(|at| emit!(self.code, Ty::of(word), "extractvalue {result} {}, {at}", sums.name))
            .collect();
        self.vector(c.ty, &sums)
    }
}

fn words(code: &mut Code, whole: Val, tile: Tile) -> Vec<Val> {
    let word = |at| code.extract(whole, at);
    if tile.words().is_scalar() {
        vec![whole]
    } else {
        (0..tile.words().count()).map(word).collect()
    }
}

fn wmma(code: &mut Code, tiles: [Tile; 3], signs: [bool; 2], [a, b, c]: [Val; 3]) -> Val {
    let [halves, shorts, words] = [(Scalar::F16, 16), (Scalar::I16, 8), (Scalar::I32, 8)]
        .map(|(scalar, count)| Ty::Number(Type::vector(scalar, count)));
    let (name, factor) = match tiles[0].component() {
        Scalar::F16 => ("f16", Type::vector(Scalar::F16, 16)),
        Scalar::BF16 => ("bf16", Type::vector(Scalar::I16, 16)),
        _ => ("iu8", tiles[0].words()),
    };
    let [a, b] = [a, b].map(|it| code.cast("bitcast", it, Ty::Number(factor)));
    let (sum, no) = (tiles[2].component(), Ty::BOOL.constant(0));
    let call = |code: &mut Code, count: u32, arguments: &[Val]| {
        let (sums, of) = (sum.name(), factor.with_count(1));
        let overloads = format!("v{count}{sums}.v{}{of}", factor.count());
        let intrinsic = format!("llvm.amdgcn.wmma.{sums}.16x16x16.{name}.{overloads}");
        code.call_together(Ty::Number(Type::vector(sum, count)), &intrinsic, arguments)
    };
    match sum {
        Scalar::I32 => {
            let [a_signed, b_signed] = signs.map(|it| Ty::BOOL.constant(it.into()));
            call(code, 8, &[a_signed, a, b_signed, b, c, no])
        }
        // Each sum takes the low half of a register of its own.
        Scalar::F16 => {
            let steps = [("bitcast", shorts), ("zext", words), ("bitcast", halves)];
            let c = steps.into_iter().fold(c, |it, (cast, ty)| code.cast(cast, it, ty));
            let sums = call(code, 16, &[a, b, c, no]);
            let sums = code.cast("bitcast", sums, words);
            code.cast("trunc", sums, shorts)
        }
        _ => {
            let c = code.cast("bitcast", c, Ty::Number(Type::vector(sum, 8)));
            call(code, 8, &[a, b, c])
        }
    }
}
