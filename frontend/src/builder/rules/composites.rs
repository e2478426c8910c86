//! How many indices and constituents an instruction may have.

use crate::builder::prelude::*;
use crate::limits;

#[inline]
pub fn check_index_count(count: usize) -> Result {
    if count > limits::PARAMETERS {
        return Err(error!(Limit, "it has more than the limit of {} indices", limits::PARAMETERS));
    }
    Ok(())
}

/// `count` is how many the result type has, if it is a composite of a fixed size.
#[inline]
pub fn check_constituent_count(count: Option<u32>, given: usize) -> Result {
    let Some(count) = count else {
        invalid!("the result type must be a composite of a fixed size")
    };
    ensure!(given == count as usize, "the type has {count} constituents, but {given} are given");
    Ok(())
}
