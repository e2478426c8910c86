//! No built-in is larger or of another kind than its type, no component passes the end of its
//! location, and no location overflows. The verifier and the frontend share these rules.

use hashbrown::{HashMap, HashSet};

use super::slots::is_arrayed_given;
use super::{
    BuiltInType, Counts, Shape, components_per_scalar, flags_of_every_member, location_count,
};
use crate::{
    BuiltIn, Def, Module, QualifierFlags, Qualifiers, Space, Stage, Type, TypeKind, Variable,
    VariableDef,
};

/// How a variable is out of range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// A built-in has this wrong type, or none.
    BuiltInType(BuiltIn, Option<Type>),
    /// A built-in starts at a component other than its first.
    BuiltInComponent(BuiltIn),
    /// An array repeats a built-in, other than for each vertex or primitive.
    RepeatedBuiltIn,
    /// A value of this type, from this component on, passes the end of its location.
    Component(Type, u32),
    /// It has a location that takes more than 32 bits to number.
    Location,
}

impl Fault {
    /// A sentence about the variable.
    pub fn describe(self, module: &Module) -> String {
        match self {
            Self::BuiltInType(builtin, found) => {
                let expected = BuiltInType::of(builtin, module.environment());
                let found =
                    found.map_or("untyped".into(), |ty| module.display_type(ty).to_string());
                format!("the built-in {builtin} must be {expected}, not {found}")
            }
            Self::BuiltInComponent(builtin) => {
                format!("the built-in {builtin} cannot have a component")
            }
            Self::RepeatedBuiltIn => {
                "an array may repeat built-ins only for each vertex or primitive".into()
            }
            Self::Component(ty, first) => {
                let ty = module.display_type(ty);
                format!("{ty} from component {first} passes the end of its location")
            }
            Self::Location => format!("its locations must be below {}", u32::MAX),
        }
    }
}

/// Whether a scalar or vector may start at this component. Only from the first may it go on into
/// the next location.
#[inline]
pub fn fits_location(ty: Type, component: u32) -> bool {
    component == 0 || component.saturating_add(ty.count() * components_per_scalar(ty)) <= 4
}

/// What the qualifiers of a part and of all its members add up to.
#[derive(Clone, Copy, Default)]
struct Summary {
    highest_location: Option<u32>,
    has_builtin: bool,
    /// It has a built-in that no stage has for each vertex or primitive.
    has_single_builtin: bool,
}

struct Checker<'m> {
    module: &'m Module,
    counts: Counts,
    /// Types share their parts, so a struct that is slow to check is checked once.
    structs: HashMap<Type, Result<Summary, Fault>>,
    member_flags: HashMap<Type, QualifierFlags>,
}

impl<'m> Checker<'m> {
    const QUICK_MEMBERS: usize = 8;

    fn new(module: &'m Module) -> Self {
        Self {
            module,
            counts: Counts::default(),
            structs: HashMap::new(),
            member_flags: HashMap::new(),
        }
    }

    #[inline]
    fn variable(&mut self, def: &VariableDef, is_arrayed: bool) -> Result<(), Fault> {
        let (module, qualifiers) = (self.module, &def.qualifiers);
        if !matches!(def.space(), Space::Input | Space::Output) {
            let Some(builtin) = qualifiers.builtin else { return Ok(()) };
            if BuiltInType::of(builtin, module.environment()).shape == Shape::Heap {
                return Ok(());
            }
        }
        let wrong_type = |builtin| Err(Fault::BuiltInType(builtin, def.ty()));
        let ty = match def.ty().map(|ty| (ty, is_arrayed.then(|| module.types.kind(ty)))) {
            Some((_, Some(TypeKind::Array(array)))) => array.element,
            Some((ty, _)) => ty,
            None => return qualifiers.builtin.map_or(Ok(()), wrong_type),
        };
        let summary = self.part(ty, qualifiers)?;
        if is_arrayed && summary.has_single_builtin {
            return qualifiers.builtin.map_or(Err(Fault::RepeatedBuiltIn), wrong_type);
        }
        let Some(first) = summary.highest_location else { return Ok(()) };
        let count = location_count(&module.types, ty, &mut self.counts);
        first.checked_add(count).map(drop).ok_or(Fault::Location)
    }

    #[inline]
    fn part(&mut self, ty: Type, qualifiers: &Qualifiers) -> Result<Summary, Fault> {
        let (types, component) = (&self.module.types, qualifiers.component.unwrap_or(0));
        if let Some(builtin) = qualifiers.builtin {
            let expected = BuiltInType::of(builtin, self.module.environment());
            return match (expected.holds(types, ty), component) {
                (false, _) => Err(Fault::BuiltInType(builtin, Some(ty))),
                (true, 1..) => Err(Fault::BuiltInComponent(builtin)),
                (true, 0) => Ok(Summary {
                    highest_location: None,
                    has_builtin: true,
                    has_single_builtin: !expected.may_be_arrayed,
                }),
            };
        }
        let mut summary = Summary::default();
        if component != 0 || !ty.is_numeric() {
            summary = self.content(ty, component)?;
        }
        summary.highest_location = summary.highest_location.max(qualifiers.location);
        Ok(summary)
    }

    fn content(&mut self, ty: Type, component: u32) -> Result<Summary, Fault> {
        let types = &self.module.types;
        let inner = types.innermost(ty);
        let leaf = match types.kind(inner) {
            TypeKind::Matrix(matrix) => matrix.column,
            _ => inner,
        };
        if !fits_location(leaf, component) {
            return Err(Fault::Component(leaf, component));
        }
        let summary = self.members(inner)?;
        if summary.has_builtin && inner != ty { Err(Fault::RepeatedBuiltIn) } else { Ok(summary) }
    }

    fn members(&mut self, ty: Type) -> Result<Summary, Fault> {
        let types = &self.module.types;
        let members = types.members(ty);
        let is_slow = members.len() > Self::QUICK_MEMBERS
            || members.iter().any(|it| !types.members(types.innermost(it.ty)).is_empty());
        if is_slow && let Some(&known) = self.structs.get(&ty) {
            return known;
        }
        let summary = members.iter().try_fold(Summary::default(), |sum, member| {
            let part = self.part(member.ty, &member.qualifiers)?;
            Ok(Summary {
                highest_location: sum.highest_location.max(part.highest_location),
                has_builtin: sum.has_builtin | part.has_builtin,
                has_single_builtin: sum.has_single_builtin | part.has_single_builtin,
            })
        });
        if is_slow {
            self.structs.insert(ty, summary);
        }
        summary
    }

    /// Most variables are in range whatever their stage.
    #[inline]
    fn is_doubtful(&mut self, def: &VariableDef) -> bool {
        self.variable(def, false).is_err()
    }

    fn in_stage(&mut self, variable: Variable, stage: Stage) -> Result<(), (Variable, Fault)> {
        let def = self.module.variable(variable);
        if !self.is_doubtful(def) {
            return Ok(());
        }
        let types = &self.module.types;
        let is_arrayed = is_arrayed_given(types, def, stage, |ty| match types.members(ty).len() {
            ..=Self::QUICK_MEMBERS => flags_of_every_member(types, ty),
            _ => *self.member_flags.entry(ty).or_insert_with(|| flags_of_every_member(types, ty)),
        });
        self.variable(def, is_arrayed).map_err(|fault| (variable, fault))
    }

    /// The variables that code or a constant names.
    #[cold]
    fn used(&self) -> HashSet<Variable> {
        let module = self.module;
        let operands = module.insts().flat_map(|inst| inst.operands()).copied();
        let initializers = module.variables().filter_map(|(_, def)| def.initializer);
        let (mut pending, mut seen) =
            (Vec::from_iter(operands.chain(initializers)), HashSet::new());
        let mut used = HashSet::new();
        while let Some(value) = pending.pop() {
            match module.def(value) {
                Def::Variable(variable) => used.extend([variable]),
                Def::Constant(constant) if seen.insert(value) => pending.extend(constant.parts()),
                _ => {}
            }
        }
        used
    }

    fn by_stage(&mut self) -> Result<(), (Variable, Fault)> {
        let (module, mut used) = (self.module, None);
        for entry in &module.entry_points {
            entry.interface.iter().try_for_each(|&it| self.in_stage(it, entry.stage))?;
        }
        for (variable, def) in module.variables() {
            if self.is_doubtful(def)
                && let Err(fault) = self.in_stage(variable, arrayed_stage(def))
                && used.get_or_insert_with(|| self.used()).contains(&variable)
            {
                return Err(fault);
            }
        }
        Ok(())
    }
}

/// A stage in which a variable's outermost array is over vertices or primitives, if any is.
fn arrayed_stage(def: &VariableDef) -> Stage {
    if def.space() == Space::Output { Stage::Mesh } else { Stage::Geometry }
}

#[doc(hidden)]
impl Module {
    /// Finds a variable that is out of range. One that nothing lists or uses reaches no backend.
    pub fn check_interfaces(&self) -> Result<(), (Variable, Fault)> {
        let mut checker = Checker::new(self);
        match self.variables().any(|(_, def)| checker.is_doubtful(def)) {
            true => checker.by_stage(),
            false => Ok(()),
        }
    }

    /// The stage by whose rules to read a variable that no entry point lists.
    pub fn presumed_stage(&self, def: &VariableDef) -> Stage {
        if Checker::new(self).is_doubtful(def) { arrayed_stage(def) } else { Stage::Kernel }
    }
}
