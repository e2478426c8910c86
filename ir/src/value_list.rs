//! The operands and results of an instruction, which nearly always fit in the instruction itself.

use crate::list::{List, Pool};
use crate::{Value, Values};

/// Up to `N` values in place. More are in the module's pool, and the first item tells where.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ValueList<const N: usize> {
    len: u32,
    items: [Value; N],
}

impl<const N: usize> ValueList<N> {
    pub const EMPTY: Self = Self { len: 0, items: [Value(0); N] };

    #[inline(always)]
    pub fn new(values: &[Value], pool: &mut Pool<Value>) -> Self {
        if values.len() > N {
            return Self::pooled(pool.add(values));
        }
        let item = |position: usize| values.get(position).copied().unwrap_or(Value(0));
        Self { len: values.len() as u32, items: std::array::from_fn(item) }
    }

    #[inline]
    fn pooled(list: List<Value>) -> Self {
        Self { len: list.len(), items: [Value(list.start()); N] }
    }

    #[inline]
    fn in_pool(&self) -> Option<List<Value>> {
        (self.len as usize > N).then(|| List::at(self.items[0].0, self.len))
    }

    #[inline(always)]
    pub fn get<'a>(&'a self, pool: &'a Pool<Value>) -> &'a [Value] {
        match self.items.get(..self.len as usize) {
            Some(items) => items,
            None => &pool[List::at(self.items[0].0, self.len)],
        }
    }

    /// A copy, which for a list in place takes no loop.
    #[inline(always)]
    pub fn to_values(self, pool: &Pool<Value>) -> Values {
        if let Some(list) = self.in_pool() {
            return Values::from_slice(&pool[list]);
        }
        let item = |position: usize| self.items.get(position).copied().unwrap_or(Value(0));
        Values::from_buf_and_len(std::array::from_fn(item), self.len as usize)
    }

    #[inline(always)]
    pub fn get_mut<'a>(&'a mut self, pool: &'a mut Pool<Value>) -> &'a mut [Value] {
        match self.in_pool() {
            None => &mut self.items[..self.len as usize],
            Some(list) => &mut pool[list],
        }
    }

    #[inline(always)]
    pub fn replace(&mut self, values: &[Value], pool: &mut Pool<Value>) {
        *self = match self.in_pool().filter(|_| values.len() > N) {
            Some(mut list) => {
                pool.replace(&mut list, values);
                Self::pooled(list)
            }
            None => Self::new(values, pool),
        };
    }

    pub fn extend(&mut self, values: impl ExactSizeIterator<Item = Value>, pool: &mut Pool<Value>) {
        let (old, new) = (self.len as usize, self.len as usize + values.len());
        if new <= N {
            self.items[old..].iter_mut().zip(values).for_each(|(item, value)| *item = value);
            self.len = new as u32;
            return;
        }
        let mut list = self.in_pool().unwrap_or_else(|| pool.add(&self.items[..old]));
        pool.extend(&mut list, values);
        *self = Self::pooled(list);
    }

    /// Keeps the values that `keep` accepts, given the position of each.
    pub fn retain(&mut self, keep: impl FnMut(usize, Value) -> bool, pool: &mut Pool<Value>) {
        let kept = crate::list::compact(self.get_mut(pool), keep);
        if let Some(list) = self.in_pool().filter(|_| kept <= N) {
            self.items.copy_from_slice(&pool[list][..N]);
        }
        self.len = kept as u32;
    }

    /// A new list with what `change` makes of each value.
    #[inline]
    pub fn map(mut self, mut change: impl FnMut(Value) -> Value, pool: &mut Pool<Value>) -> Self {
        if let Some(list) = self.in_pool() {
            return Self::pooled(pool.duplicate(list, change));
        }
        self.items[..self.len as usize].iter_mut().for_each(|item| *item = change(*item));
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_keeps_its_values_as_it_moves_into_the_pool_and_back() {
        let values: Vec<Value> = (10..16).map(Value).collect();
        let mut pool = Pool::with_capacity(0);
        for start in 0..values.len() {
            for end in start..=values.len() {
                let mut list = ValueList::<2>::new(&values[..start], &mut pool);
                list.extend(values[start..end].iter().copied(), &mut pool);
                assert_eq!(list.get(&pool), &values[..end]);
                assert_eq!(list.map(|value| value, &mut pool).get(&pool), &values[..end]);
                list.retain(|position, _| position >= start, &mut pool);
                assert_eq!(list.get(&pool), &values[start..end]);
                list.replace(&values[..start], &mut pool);
                assert_eq!(list.get(&pool), &values[..start]);
            }
        }
    }
}
