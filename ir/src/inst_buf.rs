//! A copy of an instruction, apart from its module.

use smallvec::SmallVec;

use crate::{Attr, Flags, Inst, InstRef, NewInst, Op, Roles, Type, Value, Values};

/// A copy of an instruction, which can be read while its module changes, and edited to make
/// another. Like an [`InstRef`], it has a method for each [`Attr`].
///
/// ```
/// # use spv2ir_ir as ir;
/// use ir::{Builder, Module, Op};
///
/// let mut module: Module = "fn @f(%a: f32) -> f32 {\n %b = sin %a\n return %b\n}".parse()?;
/// let mut copy = module.insts_of(Op::Sin).next().unwrap().to_buf();
/// copy.set_op(Op::Cos);
/// Builder::replacing(&mut module, copy.id()).inst(copy.as_new());
/// assert!(module.to_string().contains("cos %a"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct InstBuf {
    id: Inst,
    op: Op,
    flags: Flags,
    operands: Values,
    types: SmallVec<[Type; 2]>,
    attrs: SmallVec<[Attr; 4]>,
}

impl Clone for InstBuf {
    /// A derived one would copy the lists item by item.
    fn clone(&self) -> Self {
        let (operands, types) =
            (Values::from_slice(&self.operands), SmallVec::from_slice(&self.types));
        Self { operands, types, attrs: SmallVec::from_slice(&self.attrs), ..*self }
    }
}

impl InstRef<'_> {
    /// A copy that does not borrow the module.
    #[inline(always)]
    pub fn to_buf(self) -> InstBuf {
        let operands = self.data.operands.to_values(&self.module.value_lists);
        let type_of = |&result: &Value| self.module.type_of(result);
        let types = match self.results() {
            [] => SmallVec::new(),
            [result] => SmallVec::from_buf_and_len([type_of(result); 2], 1),
            results => results.iter().map(type_of).collect(),
        };
        let attrs = match *self.attrs() {
            [] => SmallVec::new(),
            [attr] => SmallVec::from_buf_and_len([attr; 4], 1),
            ref attrs => SmallVec::from_slice(attrs),
        };
        InstBuf { id: self.id(), op: self.op(), flags: self.flags(), operands, types, attrs }
    }
}

impl InstBuf {
    /// The instruction that it was copied from.
    #[inline]
    pub fn id(&self) -> Inst {
        self.id
    }

    /// What it does.
    #[inline]
    pub fn op(&self) -> Op {
        self.op
    }

    /// Its qualifiers.
    #[inline]
    pub fn flags(&self) -> Flags {
        self.flags
    }

    /// All of its operands: the fixed ones, then those in [`Self::roles`].
    #[inline]
    pub fn operands(&self) -> &[Value] {
        &self.operands
    }

    /// The optional operand that has this role.
    pub fn operand(&self, role: Roles) -> Option<Value> {
        let present = self.roles().filter(|present| present.contains(role))?;
        self.operands.get(self.op.info().position_of(role, present)).copied()
    }

    /// The types of its results.
    #[inline]
    pub fn types(&self) -> &[Type] {
        &self.types
    }

    /// The type of its first result.
    ///
    /// # Panics
    /// When it has none.
    #[inline]
    pub fn ty(&self) -> Type {
        self.types[0]
    }

    /// Its attributes.
    #[inline]
    pub fn attrs(&self) -> &[Attr] {
        &self.attrs
    }

    /// Changes what it does.
    pub fn set_op(&mut self, op: Op) {
        self.op = op;
    }

    /// Replaces its qualifiers.
    pub fn set_flags(&mut self, flags: Flags) {
        self.flags = flags;
    }

    /// Sets, or removes, the optional operand that has this role.
    pub fn set_operand(&mut self, role: Roles, value: Option<Value>) {
        let mut roles = self.roles().unwrap_or_default();
        let position = self.op.info().position_of(role, roles);
        if roles.contains(role) {
            self.operands.remove(position);
        }
        self.operands.insert_many(position, value);
        roles.set(role, value.is_some());
        self.attrs.retain(|attr| !matches!(attr, Attr::Roles(_)));
        self.attrs.insert_many(0, (!roles.is_empty()).then_some(Attr::Roles(roles)));
    }

    /// Its operands, to change.
    pub fn operands_mut(&mut self) -> &mut Values {
        &mut self.operands
    }

    /// The types of its results, to change.
    pub fn types_mut(&mut self) -> &mut [Type] {
        &mut self.types
    }

    /// Puts an attribute last, in place of any other with its key.
    pub fn set_attr(&mut self, attr: Attr) {
        if self.attrs.iter().any(|other| other.key() == attr.key()) {
            self.attrs.retain(|other| other.key() != attr.key());
        }
        self.attrs.push(attr);
    }

    /// The same as an instruction for a [`Builder`](crate::Builder) to write.
    #[inline]
    pub fn as_new(&self) -> NewInst<'_> {
        NewInst::new(self.op, &self.operands, &self.types).attrs(&self.attrs).flags(self.flags)
    }
}
