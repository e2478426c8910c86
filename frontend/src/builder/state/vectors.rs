//! Makes scalars and vectors from one another, folding where they are constants.

use spv2ir_ir::{Constant, Lanes};

use crate::builder::prelude::*;

impl Builder<'_> {
    #[inline(always)]
    pub fn extract(&mut self, vector: Value, index: u32) -> Result<Value> {
        let ty = self.type_of(vector);
        if ty.is_scalar() && index == 0 {
            return Ok(vector);
        }
        self.rearrange(Op::Extract, &[vector], &[Attr::Index(index)], ty.with_count(1))
    }

    /// Some components of a vector: one to sixteen of them, each below sixteen.
    #[inline(always)]
    pub fn swizzle(
        &mut self,
        vector: Value,
        mut lanes: impl Clone + ExactSizeIterator<Item = u32>,
    ) -> Result<Value> {
        let (count, ty) = (lanes.len() as u32, self.type_of(vector));
        if count == ty.count() && lanes.clone().zip(0..).all(|(lane, place)| lane == place) {
            return Ok(vector);
        }
        if count == 1 {
            return self.extract(vector, lanes.next().unwrap_or(0));
        }
        self.rearrange(
            Op::Swizzle,
            &[vector],
            &[Attr::Lanes(Lanes::new(lanes))],
            ty.with_count(count),
        )
    }

    /// A scalar repeated to `count` components. A vector stays as it is.
    pub fn splat(&mut self, value: Value, count: u32) -> Result<Value> {
        let ty = self.type_of(value);
        match self.module.as_scalar(value) {
            _ if count == 1 || !ty.is_scalar() => Ok(value),
            Some(bits) => Ok(self.module.splat(ty.with_count(count), bits)),
            None => self.rearrange(Op::Splat, &[value], &[], ty.with_count(count)),
        }
    }

    /// Adds a scalar, or each component of a vector, to `out`.
    #[inline(always)]
    pub fn push_components(&mut self, value: Value, out: &mut Values) -> Result {
        if self.type_of(value).is_vector() {
            return self.push_extracted(value, out);
        }
        out.push(value);
        Ok(())
    }

    fn push_extracted(&mut self, vector: Value, out: &mut Values) -> Result {
        for index in 0..self.type_of(vector).count() {
            out.push(self.extract(vector, index)?);
        }
        Ok(())
    }

    /// A vector of these components, or the only one.
    pub fn gather(&mut self, components: &[Value], ty: Type) -> Result<Value> {
        match *components {
            [only] if ty.is_scalar() => Ok(only),
            _ => self.rearrange(Op::Vector, components, &[], ty),
        }
    }

    #[inline]
    pub fn int32(&mut self, value: u32) -> Value {
        let known = self.small_ints.get(value as usize).copied().flatten();
        known.unwrap_or_else(|| {
            let constant = self.module.constant(Type::I32, Constant::Bits(&[value.into()]));
            self.small_ints.get_mut(value as usize).map_or(constant, |slot| *slot.insert(constant))
        })
    }

    /// An unsigned integer at the width of `ty`.
    pub fn resize(&mut self, value: Value, ty: Type) -> Result<Value> {
        if self.type_of(value) == ty {
            Ok(value)
        } else {
            self.rearrange(Op::UConvert, &[value], &[], ty)
        }
    }

    /// How many elements of a size, which is a power of two, cover an unsigned number of bytes.
    pub fn bytes_to_elements(&mut self, bytes: Value, size: u32) -> Result<Value> {
        let ty = self.type_of(bytes);
        ensure!(ty.is_scalar() && ty.is_int(), "Stride must be an integer scalar");
        let [rest, shift] =
            [size - 1, size.ilog2()].map(|number| self.module.splat(ty, number.into()));
        let padded = self.rearrange(Op::IAdd, &[bytes, rest], &[], ty)?;
        self.rearrange(Op::UShr, &[padded, shift], &[], ty)
    }

    /// The same bits as another scalar or vector type.
    pub fn reinterpret(&mut self, value: Value, ty: Type) -> Result<Value> {
        if self.type_of(value) == ty && ty.is_numeric() && !ty.is_bool() {
            Ok(value)
        } else {
            self.rearrange(Op::Bitcast, &[value], &[], ty)
        }
    }
}
