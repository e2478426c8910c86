//! Functions, and the rule that splits their signatures.

use smallvec::SmallVec;

use crate::{
    Linkage, Module, Name, Owner, QualifierFlags, Qualifiers, Region, Space, Type, TypeError,
};

slotmap::new_key_type! {
    /// A function of a [`Module`].
    pub struct Function;
}

named_flags! {
    /// Hints and promises about a function.
    FunctionFlags: u32 {
        /// The source asks for it to be inlined.
        INLINE = 0,
        /// The source asks for it not to be inlined.
        DONT_INLINE = 1,
        /// It writes no memory.
        PURE = 2,
        /// It neither reads nor writes memory.
        CONST = 3,
        /// The source asks for it not to be optimized.
        DONT_OPTIMIZE = 4,
    }
}

/// A parameter as the source declared it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Param {
    /// Its source name.
    pub name: Name,
    /// Its memory type.
    pub ty: Type,
    /// Its access, alignment and passing convention.
    pub qualifiers: Qualifiers,
}

impl Param {
    /// A parameter for [`Module::add_function`].
    pub const fn new(name: Name, ty: Type, qualifiers: Qualifiers) -> Self {
        Self { name, ty, qualifiers }
    }
}

/// The definition of a [`Function`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FunctionDef {
    /// Its source name.
    pub name: Name,
    /// Its parameters, before splitting.
    pub params: Vec<Param>,
    /// The memory type of its result, before splitting.
    pub result: Option<Type>,
    /// The precision and widening of its result.
    pub result_flags: QualifierFlags,
    /// Hints and promises.
    pub flags: FunctionFlags,
    /// How other modules know it.
    pub linkage: Linkage,
    pub(crate) body: Option<Region>,
    pub(crate) split: SplitSignature,
}

impl FunctionDef {
    /// Its code, whose parameters are the split ones. An import has none.
    pub fn body(&self) -> Option<Region> {
        self.body
    }

    /// The types that a call passes and gets back.
    pub fn split(&self) -> &SplitSignature {
        &self.split
    }
}

/// A signature in value types.
///
/// A small aggregate becomes its leaves. A large parameter becomes a pointer to function memory,
/// which the callee only reads; a large result becomes a last parameter that points to where it goes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SplitSignature {
    types: SmallVec<[Type; 6]>,
    params: usize,
}

impl SplitSignature {
    /// The types of a call's operands.
    pub fn params(&self) -> &[Type] {
        &self.types[..self.params]
    }

    /// The types of a call's results.
    pub fn results(&self) -> &[Type] {
        &self.types[self.params..]
    }
}

impl Module {
    /// Adds a function with this signature and no body.
    pub fn add_function(
        &mut self,
        params: Vec<Param>,
        result: Option<Type>,
    ) -> Result<Function, TypeError> {
        let split = self.split_signature(&params, result)?;
        let def = FunctionDef { params, result, split, ..FunctionDef::default() };
        Ok(self.brand.insert(&mut self.functions, def))
    }

    /// Gives a function another signature. The caller makes its body and its calls agree.
    #[doc(hidden)]
    pub fn retype_function(
        &mut self,
        function: Function,
        params: Vec<Param>,
        result: Option<Type>,
    ) -> Result<(), TypeError> {
        let split = self.split_signature(&params, result)?;
        let def = &mut self.functions[function];
        (def.params, def.result, def.split) = (params, result, split);
        Ok(())
    }

    #[inline(always)]
    fn split_signature(
        &mut self,
        params: &[Param],
        result: Option<Type>,
    ) -> Result<SplitSignature, TypeError> {
        let mut split = SplitSignature::default();
        for param in params {
            self.split_into(param.ty, &mut split)?;
        }
        split.params = split.types.len();
        if let Some(result) = result {
            self.split_into(result, &mut split)?;
            split.params += usize::from(self.types.split_count(result).is_none());
        }
        Ok(split)
    }

    fn split_into(&mut self, ty: Type, split: &mut SplitSignature) -> Result<(), TypeError> {
        let types = &mut self.types;
        match types.split_count(ty) {
            Some(_) => types
                .for_each_leaf(ty, 0, &mut |leaf, _| split.types.extend(types.value_type(leaf))),
            None => split.types.push(types.pointer(Space::Function, ty)?),
        }
        Ok(())
    }

    /// Gives a function an empty body, in place of any that it had.
    pub fn add_body(&mut self, function: Function) -> Region {
        self.remove_body(function);
        let body = self.add_region(Owner::Function(function), 0);
        let definition = &mut self.functions[function];
        definition.body = Some(body);
        if definition.split.params != 0 {
            let split = definition.split.clone();
            self.add_params(body, split.params());
        }
        body
    }

    fn remove_body(&mut self, function: Function) {
        if let Some(body) = self.functions[function].body.take() {
            self.delete_regions(vec![body]);
        }
    }

    /// Removes a function that nothing calls.
    pub fn remove_function(&mut self, function: Function) {
        self.remove_body(function);
        self.functions.remove(function);
    }

    /// The definition of a function.
    #[inline]
    pub fn function(&self, function: Function) -> &FunctionDef {
        &self.functions[function]
    }

    /// The definition of a function, to change. The types in its signature must stay as they are.
    #[inline]
    pub fn function_mut(&mut self, function: Function) -> &mut FunctionDef {
        &mut self.functions[function]
    }

    /// Every function.
    pub fn functions(&self) -> impl Iterator<Item = (Function, &FunctionDef)> {
        self.functions.iter()
    }
}
