//! Fuses products with their sums at random, as a driver may. It shares no code with the passes
//! that fuse, so a fault in those cannot excuse itself.

use anyhow::Result;
use fastrand::Rng;
use spv2ir_ir::{Flags, Module, Op};
use spv2ir_passes::rewrite::{Rewriter, Term, formula};

pub fn fuse_at_random(module: &mut Module, seed: u64) -> Result<()> {
    let mut random = Rng::with_seed(seed);
    Rewriter::default().revisit(false).run(module, |b, inst| {
        if inst.flags().contains(Flags::EXACT) || !inst.attrs().is_empty() || random.bool() {
            return Ok(None);
        }
        let (&[x, y], takes_first) = (inst.operands(), random.bool()) else { return Ok(None) };
        Ok(formula(b, |f| fused(inst.op(), f.term(x), f.term(y), takes_first).map(|it| it.value)))
    })?;
    Ok(())
}

/// Where there are two products, `takes_first` says which of them is not rounded.
fn fused<'f>(op: Op, x: Term<'f>, y: Term<'f>, takes_first: bool) -> Option<Term<'f>> {
    match op {
        Op::FAdd | Op::FSub => {
            let signed = |term: Term<'f>| if op == Op::FSub { -term } else { term };
            match (factors(x), factors(y)) {
                (Some([a, b]), other) if takes_first || other.is_none() => {
                    Some(a.fma(b, signed(y)))
                }
                (_, other) => other.map(|[a, b]| signed(a).fma(b, x)),
            }
        }
        Op::Dot => {
            let mut pairs: Vec<_> = x.components().zip(y.components()).collect();
            if !takes_first {
                pairs.reverse();
            }
            let (a, b) = pairs.pop()?;
            Some(pairs.into_iter().fold(a * b, |sum, (a, b)| a.fma(b, sum)))
        }
        Op::Cross if x.ty().count() == 3 => {
            Some(x.formula.vector([(1, 2), (2, 0), (0, 1)].map(|(i, j)| match takes_first {
                true => x.get(i).fma(y.get(j), -(x.get(j) * y.get(i))),
                false => (-x.get(j)).fma(y.get(i), x.get(i) * y.get(j)),
            })))
        }
        _ => None,
    }
}

/// The operands of a product that may be fused.
fn factors(product: Term<'_>) -> Option<[Term<'_>; 2]> {
    let module = product.formula.module();
    let inst = module.producer(product.value)?;
    (inst.op() == Op::FMul && !inst.flags().contains(Flags::EXACT) && inst.attrs().is_empty())
        .then(|| [0, 1].map(|position| product.formula.term(inst.operands()[position])))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many of 32 seeds fuse something in a function of `%a` and `%b`.
    fn fusions(body: &str) -> usize {
        let text = format!("fn @f(%a: f32x3, %b: f32x3) -> f32x3 {{\n{body}\nreturn %c\n}}");
        let has_fma = |&seed: &u64| {
            let mut module: Module = text.parse().unwrap();
            fuse_at_random(&mut module, seed).unwrap();
            module.verify().unwrap();
            module.insts().any(|inst| inst.op() == Op::Fma)
        };
        (0..32).filter(has_fma).count()
    }

    #[test]
    fn only_what_is_not_exact_is_fused_and_only_sometimes() {
        assert!((1..32).contains(&fusions("%c = cross %a, %b")));
        assert!((1..32).contains(&fusions("%p = fmul %a, %b\n%c = fsub %a, %p")));
        assert_eq!(fusions("%c = cross %a, %b exact"), 0);
        assert_eq!(fusions("%p = fmul %a, %b exact\n%c = fsub %a, %p"), 0);
    }
}
