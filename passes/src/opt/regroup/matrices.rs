//! `(A * B) * v` as `A * (B * v)`, which takes 56 ops in place of 140 at four by four.
//!
//! The IR has no matrices. `M * v` is a sum of `M`'s columns, each times a component of `v`, and
//! `v * M` is a dot product with each column. `M` is a product when its columns are such sums of the
//! same vectors, which are `A`'s columns. Their weights are then `B`'s.

use hashbrown::HashMap;
use smallvec::SmallVec;
use spv2ir_ir::{Attr, Builder, Flags, Inst, InstRef, Lanes, Module, Op, Value, Values};

use crate::analysis::freedom::{Freedom, Freedoms};
use crate::rewrite::SideTable;

/// The most columns that a matrix has.
const MAX_TERMS: usize = 4;

/// Products are distributed over sums, which the freedom to reassociate does not allow by itself.
const NEEDED: Freedom = Freedom::REGROUP.union(Freedom::TRANSFORM);

/// A vector times a weight, which has the same number in every component. Without one, that is 1.
#[derive(Clone, Copy)]
struct Term {
    column: Value,
    weight: Option<Value>,
}

type Terms = SmallVec<[Term; MAX_TERMS]>;

fn is_uniform(module: &Module, weight: Value) -> bool {
    if let Some(bits) = module.as_bits(weight) {
        return bits.iter().all(|&it| it == bits[0]);
    }
    module.producer(weight).is_some_and(|it| match (it.op(), it.lanes()) {
        (Op::Swizzle, Some(lanes)) => lanes.iter().all(|lane| Some(lane) == lanes.iter().next()),
        (op, _) => op == Op::Splat,
    })
}

/// The terms of a sum of at least two, all of whose ops may be regrouped.
fn terms(module: &Module, mut sum: Value, freedoms: &Freedoms) -> Option<Terms> {
    let free = |value, op| {
        let inst = module.producer(value).filter(|it| it.op() == op)?;
        freedoms.of_inst(module, inst).contains(NEEDED).then(|| inst.operands())
    };
    let term = |value| match free(value, Op::FMul) {
        Some(&[column, weight]) if is_uniform(module, weight) => {
            Term { column, weight: Some(weight) }
        }
        _ => Term { column: value, weight: None },
    };
    free(sum, Op::FAdd)?;
    let mut terms = Terms::new();
    while let Some(&[rest, last]) = free(sum, Op::FAdd) {
        (terms.len() + 1 < MAX_TERMS).then_some(())?;
        terms.push(term(last));
        sum = rest;
    }
    terms.push(term(sum));
    terms.reverse();
    Some(terms).filter(|terms| terms.len() > 1)
}

/// A column of `A * B`, as a product with a vector uses it.
struct Column {
    /// What the product names: the whole column, or some of its rows.
    used: Value,
    whole: Value,
    terms: Terms,
    /// Its component of the vector.
    weight: Option<Value>,
}

impl Column {
    fn of(module: &Module, term: Term, freedoms: &Freedoms) -> Option<Self> {
        let cut = module.producer(term.column).filter(|it| it.op() == Op::Swizzle);
        let whole = cut.map_or(term.column, |it| it.operands()[0]);
        let terms = terms(module, whole, freedoms)?;
        Some(Self { used: term.column, whole, terms, weight: term.weight })
    }

    fn rows(&self, module: &Module) -> Option<Lanes> {
        module.producer(self.used)?.lanes()
    }

    fn has_factor_of(&self, module: &Module, other: &Self) -> bool {
        let [own, others] = [self, other].map(|it| it.terms.iter().map(|term| term.column));
        own.eq(others) && self.rows(module) == other.rows(module)
    }

    /// Writes the rows of `A` that are used.
    fn left_factor(&self, b: &mut Builder<'_>) -> Values {
        let (rows, ty) = (self.rows(b.module), b.module.type_of(self.used));
        let cut = |term: &Term| match rows {
            Some(rows) => b.value(Op::Swizzle, &[term.column], &[Attr::Lanes(rows)], ty),
            None => term.column,
        };
        self.terms.iter().map(cut).collect()
    }

    /// Writes its column of `B`.
    fn right_factor(&self, b: &mut Builder<'_>) -> Value {
        let source = |(term, lane): (&Term, u32)| {
            let swizzle = b.module.producer(term.weight?)?;
            (swizzle.lanes()?.iter().next() == Some(lane)).then(|| swizzle.operands()[0])
        };
        let mut sources = self.terms.iter().zip(0..).map(source);
        if let Some(whole) = sources.next().flatten()
            && sources.all(|it| it == Some(whole))
            && b.module.type_of(whole).count() as usize == self.terms.len()
        {
            return whole;
        }
        let weights: Values =
            self.terms.iter().map(|it| scalar(b, it.weight, self.whole)).collect();
        b.vector(&weights)
    }
}

/// Writes the one number of a weight. `like` has its scalar type.
fn scalar(b: &mut Builder<'_>, weight: Option<Value>, like: Value) -> Value {
    let Some(weight) = weight else { return b.float(b.module.type_of(like).with_count(1), 1.0) };
    let picked = b.module.producer(weight).and_then(|it| Some((it, it.lanes()?.iter().next()?)));
    let (vector, lane) = picked.map_or((weight, 0), |(it, lane)| (it.operands()[0], lane));
    b.extract(vector, lane)
}

/// Writes the products of columns with scalars.
fn scaled(b: &mut Builder<'_>, terms: impl Iterator<Item = (Value, Option<Value>)>) -> Values {
    let scale = |(column, by): (Value, Option<Value>)| {
        let Some(by) = by else { return column };
        let weight = b.splat(by, b.module.type_of(column));
        b.fmul(column, weight)
    };
    terms.map(scale).collect()
}

fn sum(b: &mut Builder<'_>, values: &[Value]) -> Value {
    values[1..].iter().fold(values[0], |sum, &value| b.fadd(sum, value))
}

/// `(A * B) * v`, or one component of `v * (A * B)`.
pub(super) struct Product {
    inst: Inst,
    /// `v`, in a dot product.
    row: Option<Value>,
    columns: SmallVec<[Column; 1]>,
}

impl Product {
    /// Adds the product that an instruction completes, in place of the partial sum before it.
    #[inline]
    pub(super) fn note(
        module: &Module,
        inst: InstRef<'_>,
        freedoms: &Freedoms,
        all: &mut Vec<Self>,
    ) {
        let &[first, last] = inst.operands() else { return };
        if !module.type_of(first).is_vector() || !matches!(inst.op(), Op::Dot | Op::FAdd) {
            return;
        }
        let column = |term| Column::of(module, term, freedoms);
        // Most sums are told apart by their last term alone.
        let product =
            module.producer(last).filter(|it| it.op() == Op::FMul && inst.op() == Op::FAdd);
        let last_column = module.producer(product.map_or(last, |it| it.operands()[0]));
        if !last_column.is_some_and(|it| matches!(it.op(), Op::FAdd | Op::Swizzle))
            || !freedoms.of_inst(module, inst).contains(NEEDED)
        {
            return;
        }
        let (row, columns) = match inst.op() {
            Op::Dot => {
                (Some(first), column(Term { column: last, weight: None }).map(|it| [it].into()))
            }
            _ => {
                let Some(terms) = terms(module, inst.result(), freedoms) else { return };
                let mut columns = SmallVec::with_capacity(terms.len());
                terms.iter().map_while(|&it| column(it)).for_each(|it| columns.push(it));
                (None, Some(columns).filter(|it| it.len() == terms.len()))
            }
        };
        let is_matrix =
            |it: &SmallVec<[Column; 1]>| it.iter().all(|other| other.has_factor_of(module, &it[0]));
        let Some(columns) = columns.filter(is_matrix) else { return };
        all.pop_if(|partial| row.is_none() && module.inst(partial.inst).result() == first);
        all.push(Self { inst: inst.id(), row, columns });
    }

    /// What the dot products of one `v * (A * B)` have in common.
    fn row_and_factor(&self) -> Option<(Value, Value)> {
        Some((self.row?, self.columns[0].terms[0].column))
    }

    fn regroup_sum(&self, b: &mut Builder<'_>) {
        let right = self.columns.iter().map(|it| {
            (it.right_factor(b), it.weight.map(|weight| scalar(b, Some(weight), it.whole)))
        });
        let right: SmallVec<[_; MAX_TERMS]> = right.collect();
        let right = scaled(b, right.into_iter());
        let (inner, left) = (sum(b, &right), self.columns[0].left_factor(b));
        let weights: Values = (0..left.len() as u32).map(|lane| b.extract(inner, lane)).collect();
        let mut terms = scaled(b, left.into_iter().zip(weights.into_iter().map(Some)));
        let Some(last) = terms.pop() else { return };
        let rest = sum(b, &terms);
        b.module.set_operands(self.inst, &[rest, last]);
    }

    /// `earlier` has the product before it with its `v * A`, which this one shares if it can.
    fn regroup_dot(
        &self,
        b: &mut Builder<'_>,
        row: Value,
        earlier: Option<(&Self, Value)>,
    ) -> Value {
        let (module, column) = (&*b.module, &self.columns[0]);
        let shared = earlier.filter(|(it, _)| {
            it.row == self.row
                && it.columns[0].has_factor_of(module, column)
                && module.inst(it.inst).parent() == module.inst(self.inst).parent()
        });
        let inner = shared.map(|it| it.1).unwrap_or_else(|| {
            let dots: Values = column.left_factor(b).into_iter().map(|it| b.dot(row, it)).collect();
            b.vector(&dots)
        });
        let right = column.right_factor(b);
        b.module.set_operands(self.inst, &[inner, right]);
        inner
    }
}

/// Regroups the products whose matrices are then not needed, and returns whether there were any.
pub(super) fn regroup(
    module: &mut Module,
    products: &[Product],
    uses: &SideTable<Value, u32>,
) -> bool {
    let (mut regroupable, mut dots) = (HashMap::<Value, u32>::new(), HashMap::<_, u32>::new());
    for product in products {
        let is_sole = |it: &&Column| it.used == it.whole || uses[it.used] == 1;
        product
            .columns
            .iter()
            .filter(is_sole)
            .for_each(|it| *regroupable.entry(it.whole).or_default() += 1);
        *dots.entry(product.row_and_factor()).or_default() += 1;
    }
    // With as many uses as it has columns, a product of matrices is worth its price.
    let goes = |it: &Column| {
        regroupable.get(&it.whole) == Some(&uses[it.whole])
            && (uses[it.whole] as usize) < it.terms.len()
    };
    let pays = |it: &&Product| {
        it.columns.iter().all(goes) && (it.row.is_none() || dots[&it.row_and_factor()] > 2)
    };
    let (mut earlier, mut changed) = (None, false);
    for product in products.iter().filter(pays) {
        // The new ops also stand for the product of the matrices, which may need full precision.
        module.set_flags(product.inst, module.inst(product.inst).flags() - Flags::RELAXED);
        let mut b = Builder::replacing(module, product.inst);
        match product.row {
            Some(row) => earlier = Some((product, product.regroup_dot(&mut b, row, earlier))),
            None => product.regroup_sum(&mut b),
        }
        changed = true;
    }
    changed
}
