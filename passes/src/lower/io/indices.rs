//! An access through a dynamic index as a choice among accesses through constant ones.

use spv2ir_ir::{Builder, InstBuf, Op, Value, Values};

use crate::Error;
use crate::rewrite::query::pointee;

/// Removes the outermost dynamic index into an array or a matrix, if there is one. A load beyond
/// the array reads its first element, and a store there does nothing.
pub(super) fn select(
    b: &mut Builder<'_>,
    access: &InstBuf,
    is_arrayed: bool,
) -> Result<Option<Values>, Error> {
    let module = &*b.module;
    let outward = |pointer| module.producer(pointer);
    let derefs =
        std::iter::successors(outward(access.operands()[0]), |it| outward(it.operands()[0]));
    let mut derefs: Vec<InstBuf> = derefs.map(|it| it.to_buf()).collect();
    derefs.reverse();
    let length = |deref: &InstBuf| {
        (deref.op() == Op::Index && module.as_scalar(deref.operands()[1]).is_none())
            .then_some(())?;
        module.types.child_count(pointee(module, deref.operands()[0])?)
    };
    let mut steps = derefs.iter().enumerate().skip(is_arrayed.into());
    let Some((at, length)) = steps.find_map(|(at, it)| Some((at, length(it)?))) else {
        return Ok(None);
    };
    let (dynamic, rest) = (&derefs[at], &derefs[at + 1..]);
    let (array, index) = (dynamic.operands()[0], dynamic.operands()[1]);
    let mut chosen = Values::new();
    for element in 0..i64::from(length) {
        b.module.check_room(0)?;
        let write = |b: &mut Builder<'_>| {
            let first = b.index(array, element, dynamic.ty());
            let pointer = rest.iter().fold(first, |base, deref| with_base(b, deref, base)[0]);
            with_base(b, access, pointer)
        };
        let is_chosen = b.ieq(index, element);
        chosen = match chosen.first() {
            _ if access.op() == Op::Store => b.when(is_chosen, write),
            Some(&earlier) => {
                let loaded = write(b)[0];
                b.select(is_chosen, loaded, earlier).into()
            }
            None => write(b),
        };
    }
    Ok(Some(chosen).filter(|it| it.len() == access.types().len()))
}

fn with_base(b: &mut Builder<'_>, inst: &InstBuf, base: Value) -> Values {
    let mut copy = inst.clone();
    copy.operands_mut()[0] = base;
    b.results(copy.as_new())
}
