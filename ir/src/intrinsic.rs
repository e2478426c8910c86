//! Ops that a driver declares for itself.

use crate::{Module, Properties, Type};

/// A driver's own op. An [`Op::Intrinsic`](crate::Op::Intrinsic) instruction names it in an attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Intrinsic(pub(crate) u32);

/// The declaration of an [`Intrinsic`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct IntrinsicDef {
    /// Its name in IR text.
    pub name: String,
    /// The types of its operands.
    pub params: Vec<Type>,
    /// The types of its results.
    pub results: Vec<Type>,
    /// What a pass may assume about it.
    pub properties: Properties,
}

impl Module {
    /// Declares an intrinsic, or finds an equal declaration. It is never a construct or a terminator.
    pub fn declare_intrinsic(
        &mut self,
        name: &str,
        params: &[Type],
        results: &[Type],
        properties: Properties,
    ) -> Intrinsic {
        let properties = properties - Properties::CONSTRUCT - Properties::TERMINATOR;
        let new = IntrinsicDef {
            name: name.into(),
            params: params.into(),
            results: results.into(),
            properties,
        };
        let position =
            self.intrinsics.iter().position(|declared| *declared == new).unwrap_or_else(|| {
                self.intrinsics.push(new);
                self.intrinsics.len() - 1
            });
        Intrinsic(position as u32)
    }

    /// The declaration of an intrinsic.
    pub fn intrinsic(&self, intrinsic: Intrinsic) -> &IntrinsicDef {
        &self.intrinsics[intrinsic.0 as usize]
    }

    /// Every declared intrinsic.
    pub fn intrinsics(&self) -> impl Iterator<Item = (Intrinsic, &IntrinsicDef)> {
        (0..).map(Intrinsic).zip(&self.intrinsics)
    }
}
