//! Ops that a driver declares for itself.

use smallvec::SmallVec;

use crate::brand::Brand;
use crate::{
    Attr, AttrKey, Builder, Flags, Inst, InstRef, Module, NewInst, Op, Properties, Rule, Type,
    Value,
};

/// A driver's own op. An [`Op::Intrinsic`] instruction names it in an attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Intrinsic(pub(crate) u32);

/// The declaration of an [`Intrinsic`]. Its signature is made of the op table's own [`Rule`]s, so
/// one declaration can serve several types.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct IntrinsicDef {
    /// Its name in IR text.
    pub name: String,
    /// The types that [`Self::param_rules`] spells out. An operand of several types is left out.
    pub params: Vec<Type>,
    /// The types that [`Self::result_rules`] spells out. A result of several types is left out.
    pub results: Vec<Type>,
    /// What a pass may assume about it.
    pub properties: Properties,
    /// The names of the driver's own attributes. Each use has an [`Attr::Immediate`] for each.
    pub immediates: Vec<String>,
    /// The IR's attributes that a use may have. [`Attr::Index`] is always allowed.
    pub attrs: Vec<AttrKey>,
    pub(crate) param_rules: Vec<Rule>,
    pub(crate) result_rules: Vec<Rule>,
}

impl IntrinsicDef {
    /// The most immediates that an intrinsic has.
    pub const MAX_IMMEDIATES: usize = 32;
    /// The longest name of an immediate, which IR text repeats at each use.
    pub const MAX_IMMEDIATE_NAME_BYTES: usize = 64;

    /// A declaration with no immediates and no attributes.
    pub fn new(name: &str, params: &[Rule], results: &[Rule], properties: Properties) -> Self {
        let types = |rules: &[Rule]| rules.iter().filter_map(|rule| rule.as_type()).collect();
        Self {
            name: name.into(),
            params: types(params),
            results: types(results),
            properties,
            immediates: Vec::new(),
            attrs: Vec::new(),
            param_rules: params.into(),
            result_rules: results.into(),
        }
    }

    /// The same with these [`Self::immediates`](#structfield.immediates).
    pub fn immediates(self, names: &[impl AsRef<str>]) -> Self {
        Self { immediates: names.iter().map(|name| name.as_ref().into()).collect(), ..self }
    }

    /// The same with these [`Self::attrs`](#structfield.attrs).
    pub fn attrs(self, attrs: &[AttrKey]) -> Self {
        Self { attrs: attrs.into(), ..self }
    }

    /// The types that each operand may have.
    pub fn param_rules(&self) -> &[Rule] {
        &self.param_rules
    }

    /// The types that each result may have.
    pub fn result_rules(&self) -> &[Rule] {
        &self.result_rules
    }

    fn immediate_position(&self, name: &str) -> Option<usize> {
        self.immediates.iter().position(|declared| declared == name)
    }
}

impl Module {
    /// Declares an intrinsic, or finds an equal declaration. [`Self::verify`] checks it.
    pub fn add_intrinsic(&mut self, def: IntrinsicDef) -> Intrinsic {
        let known = self.intrinsics().find(|(_, declared)| **declared == def).map(|(id, _)| id);
        known.unwrap_or_else(|| self.push_intrinsic(def))
    }

    pub(crate) fn push_intrinsic(&mut self, def: IntrinsicDef) -> Intrinsic {
        self.intrinsics.push(def);
        Intrinsic(self.brand.stamp(self.intrinsics.len() - 1))
    }

    /// As [`Self::add_intrinsic`], for one with fixed types and no attributes. It is never a
    /// construct or a terminator.
    pub fn declare_intrinsic(
        &mut self,
        name: &str,
        params: &[Type],
        results: &[Type],
        properties: Properties,
    ) -> Intrinsic {
        let [params, results] =
            [params, results].map(|types| Vec::from_iter(types.iter().copied().map(Rule::Is)));
        let properties = properties - Properties::CONSTRUCT - Properties::TERMINATOR;
        self.add_intrinsic(IntrinsicDef::new(name, &params, &results, properties))
    }

    /// The declaration of an intrinsic.
    pub fn intrinsic(&self, intrinsic: Intrinsic) -> &IntrinsicDef {
        &self.intrinsics[self.brand.index(intrinsic.0)]
    }

    pub(crate) fn contains_intrinsic(&self, Intrinsic(bits): Intrinsic) -> bool {
        self.brand.is_on(bits) && <Brand>::strip(bits) < self.intrinsics.len()
    }

    /// Every declared intrinsic.
    pub fn intrinsics(&self) -> impl Iterator<Item = (Intrinsic, &IntrinsicDef)> {
        (0..self.intrinsics.len()).map(|it| Intrinsic(self.brand.stamp(it))).zip(&self.intrinsics)
    }
}

impl<'m> InstRef<'m> {
    /// The values of an intrinsic's immediates, in the order of its declaration.
    pub fn immediates(self) -> impl Iterator<Item = u32> + use<'m> {
        self.attrs().iter().filter_map(|attr| match attr {
            Attr::Immediate(value) => Some(*value),
            _ => None,
        })
    }

    /// The immediate of this name, if it is an intrinsic that has one.
    pub fn immediate_named(self, name: &str) -> Option<u32> {
        self.immediates().nth(self.module.intrinsic(self.intrinsic()?).immediate_position(name)?)
    }
}

/// A use of an intrinsic that [`Builder::intrinsic`] has started.
#[must_use = "nothing is written before `value` or `inst`"]
pub struct IntrinsicCall<'b, 'm> {
    builder: &'b mut Builder<'m>,
    intrinsic: Intrinsic,
    /// The intrinsic, its immediates, and then the others.
    attrs: SmallVec<[Attr; 8]>,
    flags: Flags,
    open_results: SmallVec<[Type; 2]>,
}

impl<'m> Builder<'m> {
    /// Starts a use of an intrinsic. Its immediates are 0 until they are set.
    pub fn intrinsic(&mut self, intrinsic: Intrinsic) -> IntrinsicCall<'_, 'm> {
        let zeros = self.module.intrinsic(intrinsic).immediates.iter().map(|_| Attr::Immediate(0));
        let attrs = std::iter::once(Attr::Intrinsic(intrinsic)).chain(zeros).collect();
        let (flags, open_results) = Default::default();
        IntrinsicCall { builder: self, intrinsic, attrs, flags, open_results }
    }
}

impl<'b> IntrinsicCall<'b, '_> {
    /// Sets an immediate.
    ///
    /// # Panics
    /// When the intrinsic has none of this name.
    #[track_caller]
    pub fn immediate(mut self, name: &str, value: u32) -> Self {
        let def = self.builder.module.intrinsic(self.intrinsic);
        let position = def.immediate_position(name);
        assert!(position.is_some(), "the intrinsic {:?} has no immediate {name:?}", def.name);
        self.attrs[1 + position.unwrap_or(0)] = Attr::Immediate(value);
        self
    }

    /// Adds one of the IR's attributes, such as [`Attr::Access`].
    pub fn attr(mut self, attr: Attr) -> Self {
        self.attrs.push(attr);
        self
    }

    /// Sets its flags.
    pub fn flags(self, flags: Flags) -> Self {
        Self { flags, ..self }
    }

    /// Gives the type of the next result whose rule allows several for the same operands.
    pub fn result(mut self, ty: Type) -> Self {
        self.open_results.push(ty);
        self
    }

    /// Writes it.
    ///
    /// # Panics
    /// When the type of a result neither follows from its rule nor was given.
    #[track_caller]
    pub fn inst(self, operands: &[Value]) -> Inst {
        self.write(operands).id()
    }

    /// As [`Self::inst`], and returns the first result.
    #[track_caller]
    pub fn value(self, operands: &[Value]) -> Value {
        self.write(operands).result()
    }

    #[track_caller]
    fn write(self, operands: &[Value]) -> InstRef<'b> {
        let (module, mut given) = (&*self.builder.module, self.open_results.into_iter());
        let def = module.intrinsic(self.intrinsic);
        let ty = |rule: &Rule| rule.implied_by(module, operands).or_else(|| given.next());
        let types: SmallVec<[Type; 2]> = def.result_rules.iter().map_while(ty).collect();
        assert!(types.len() == def.result_rules.len(), "{:?} needs a result type", def.name);
        let new = NewInst::new(Op::Intrinsic, operands, &types);
        let inst = self.builder.inst(new.attrs(&self.attrs).flags(self.flags));
        self.builder.module.inst(inst)
    }
}
