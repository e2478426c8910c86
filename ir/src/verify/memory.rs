//! What a shader's memory must be like for bounds checks to hold.
//!
//! A check trusts the pointer that it starts from. So a reference, which is a logical pointer or a
//! descriptor, is never made from bytes, and lives only where nothing else can write over it. A
//! kernel's pointers are addresses, and none of this applies.

use super::Place;
use crate::{
    Constant, FunctionDef, Inst, InstRef, Module, Op, Space, Type, TypeKind, TypeTraits as Traits,
    Value, Variable,
};

/// A way in which a shader could reach memory outside its objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each message says what it is")]
pub enum Hazard {
    #[error("a logical pointer can be kept only in function or private memory")]
    ExposedPointer,
    #[error(
        "an image or a sampler can be kept only in a descriptor, or in function or private memory"
    )]
    ExposedDescriptor,
    #[error("a ray query or a hit object can be kept only in function or private memory")]
    ExposedRayState,
    #[error("a pointer to function memory could outlive its object here")]
    DanglingPointer,
    #[error("a logical pointer cannot be made from an address")]
    ForgedPointer,
    #[error("memory that holds a logical pointer or a handle cannot be seen as another type")]
    Reinterpreted,
    #[error("a runtime array gets no memory outside a buffer")]
    UnboundRuntimeArray,
    #[error("a runtime array must be the last thing in its buffer")]
    EarlyRuntimeArray,
    #[error("a stride is less than its element, so the last one ends outside the object")]
    ShortStride,
    #[error(
        "a buffer lacks an offset or a stride, and OpenCL C's layout makes its members overlap"
    )]
    ImpliedOverlap,
    #[error("a member of a buffer cannot be an array of blocks")]
    InnerBlocks,
    #[error("an offset or a stride leaves an atomic without its alignment")]
    MisalignedAtomic,
}

/// Where a [`Hazard`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HazardSite {
    /// In a variable's type.
    Variable(Variable),
    /// In a function's signature.
    Function(crate::Function),
    /// In an instruction.
    Inst(Inst),
}

impl From<HazardSite> for Place {
    fn from(site: HazardSite) -> Self {
        match site {
            HazardSite::Variable(variable) => Self::Variable(variable),
            HazardSite::Function(function) => Self::Function(function),
            HazardSite::Inst(inst) => Self::Inst(inst),
        }
    }
}

type Safe = Result<(), Hazard>;

fn refuse(is_unsafe: bool, hazard: Hazard) -> Safe {
    if is_unsafe { Err(hazard) } else { Ok(()) }
}

/// Whether references may be read from this space.
fn holding(space: Space, traits: Traits) -> Safe {
    let is_own = matches!(space, Space::Function | Space::Private);
    refuse(!is_own && traits.contains(Traits::LOGICAL_POINTER), Hazard::ExposedPointer)?;
    refuse(!is_own && traits.contains(Traits::RAY_STATE), Hazard::ExposedRayState)?;
    let is_exposed =
        !is_own && !matches!(space, Space::Resource | Space::TileImage | Space::Constant);
    refuse(is_exposed && traits.contains(Traits::DESCRIPTOR), Hazard::ExposedDescriptor)
}

/// Whether an object may lie in this space.
#[inline]
fn placement(space: Space, traits: Traits) -> Safe {
    use Space::*;
    if (Traits::WIDEST | Traits::IMPLIED_LAYOUT).contains(traits) {
        return Ok(());
    }
    holding(space, traits)?;
    let is_bound = matches!(space, Uniform | Storage | Resource | ShaderRecord | Global);
    refuse(!is_bound && traits.contains(Traits::RUNTIME_ARRAY), Hazard::UnboundRuntimeArray)?;
    refuse(traits.contains(Traits::EARLY_RUNTIME_ARRAY), Hazard::EarlyRuntimeArray)?;
    refuse(!is_bound && traits.contains(Traits::SHORT_STRIDE), Hazard::ShortStride)?;
    let is_shared = traits.intersects(Traits::PROTECTED) && traits.contains(Traits::OVERLAP);
    refuse(space != Resource && is_shared, Hazard::Reinterpreted)?;
    inner_blocks(space, traits)
}

/// Whether something may be written to this space, where it could outlive the current call.
fn keeping(space: Space, traits: Traits) -> Safe {
    refuse(
        space != Space::Function && traits.contains(Traits::FUNCTION_POINTER),
        Hazard::DanglingPointer,
    )
}

fn inner_blocks(space: Space, traits: Traits) -> Safe {
    let is_buffer = matches!(space, Space::Uniform | Space::Storage);
    refuse(is_buffer && traits.contains(Traits::INNER_BLOCKS), Hazard::InnerBlocks)
}

impl Module {
    /// The first hazard in a shader's variables and signatures.
    #[doc(hidden)]
    pub fn hazard_in_declarations(&self) -> Option<(HazardSite, Hazard)> {
        let variables = self.variables().find_map(|(variable, def)| {
            let hazard = placement(def.space(), self.types.traits(def.ty()?)).err()?;
            Some((HazardSite::Variable(variable), hazard))
        });
        let signature = |(id, def)| Some((HazardSite::Function(id), self.signature(def).err()?));
        variables.or_else(|| self.functions().find_map(signature))
    }

    /// The first buffer with a [`Hazard::ImpliedOverlap`]. Only SPIR-V must declare its layouts, so
    /// the verifier does not look for one.
    #[doc(hidden)]
    pub fn buffer_with_implied_overlap(&self) -> Option<Variable> {
        use Space::*;
        let collides = |def: &crate::VariableDef| {
            let block = def.ty().map(|ty| self.types.innermost(ty));
            let traits = block.map(|ty| self.types.traits(ty)).unwrap_or_default();
            matches!(def.space(), Uniform | Storage | PushConstant | ShaderRecord)
                && traits.contains(Traits::IMPLIED_LAYOUT)
                && traits.intersects(Traits::OVERLAP | Traits::SHORT_STRIDE)
        };
        self.variables().find(|(_, def)| collides(def)).map(|(variable, _)| variable)
    }

    /// The first hazard in a shader's instructions, which must have the right signatures.
    #[doc(hidden)]
    pub fn hazard_in_code(&self) -> Option<(HazardSite, Hazard)> {
        self.insts().find_map(|inst| Some((HazardSite::Inst(inst.id()), self.access(inst).err()?)))
    }

    /// The hazard of a constant of a shader.
    #[doc(hidden)]
    pub fn hazard_in_constant(&self, ty: Type, content: Constant<'_>) -> Option<Hazard> {
        match content {
            Constant::Absolute(_) if !ty.points_into(Space::Global) => Some(Hazard::ForgedPointer),
            Constant::Address(variable, offset)
                if ty.is_pointer() && self.type_of(variable).is_pointer() =>
            {
                let moved = if offset == 0 { Ok(()) } else { self.bytes(variable) };
                self.view(variable, ty).and(moved).err()
            }
            _ => None,
        }
    }

    /// The pointer that the `member` and `index` steps of this one start from.
    pub fn deref_root(&self, pointer: Value) -> Value {
        self.steps_to(pointer).last().map_or(pointer, |first| first.operands()[0])
    }

    /// Each leads deeper into a type, so there are few.
    fn steps_to(&self, pointer: Value) -> impl Iterator<Item = InstRef<'_>> {
        let step = |it| self.producer(it).filter(|it| matches!(it.op(), Op::Member | Op::Index));
        std::iter::successors(step(pointer), move |inst| step(inst.operands()[0]))
    }

    /// The traits of what a pointer type points to.
    pub fn pointee_traits(&self, pointer: Type) -> Traits {
        self.types.pointee(pointer).map_or(Traits::empty(), |ty| self.types.traits(ty))
    }

    fn signature(&self, def: &FunctionDef) -> Safe {
        let result = def.result.map(|ty| self.types.traits(ty));
        let mut written = def.params.iter().map(|it| self.pointee_traits(it.ty)).chain(result);
        refuse(written.any(|it| it.contains(Traits::FUNCTION_POINTER)), Hazard::DanglingPointer)?;
        let mut copied = def.params.iter().map(|it| self.types.traits(it.ty)).chain(result);
        copied.try_for_each(|traits| placement(Space::Function, traits))
    }

    fn access(&self, inst: InstRef<'_>) -> Safe {
        let operands = inst.operands();
        let result = || self.type_of(inst.result());
        let space = |pointer| self.type_of(pointer).space().unwrap_or(Space::Generic);
        match inst.op() {
            Op::Local => placement(Space::Function, self.pointee_traits(result())),
            Op::IntToPtr => refuse(!result().points_into(Space::Global), Hazard::ForgedPointer),
            Op::Cast | Op::TryCast if result() != self.type_of(operands[0]) => {
                self.view(operands[0], result())
            }
            Op::Element | Op::CmatLoad | Op::CmatStore => self.bytes(operands[0]),
            Op::CopyBytes | Op::AsyncCopy => self.bytes(operands[0]).and(self.bytes(operands[1])),
            Op::Load => holding(space(operands[0]), self.types.traits(result())),
            Op::Store | Op::StoreAt => {
                let value = operands[operands.len() - 1];
                keeping(space(operands[0]), self.types.traits(self.type_of(value)))
            }
            Op::Copy => {
                let traits = self.pointee_traits(self.type_of(operands[0]));
                holding(space(operands[1]), traits).and(keeping(space(operands[0]), traits))
            }
            Op::LoadAt => self.part(operands[0], self.types.traits(result())),
            Op::PointerAt if space(operands[0]) != Space::Global => {
                self.part(operands[0], self.pointee_traits(result()))
            }
            Op::BufferPointer | Op::Descriptor => inner_blocks(
                result().space().unwrap_or(Space::Resource),
                self.pointee_traits(result()),
            ),
            Op::AtomicLoad | Op::AtomicStore | Op::Atomic | Op::AtomicCompareExchange => {
                refuse(self.may_be_misaligned(operands[0]), Hazard::MisalignedAtomic)
            }
            _ => Ok(()),
        }
    }

    /// For what may touch any byte of the object. A descriptor heap has nothing but descriptors.
    fn bytes(&self, pointer: Value) -> Safe {
        let root = self.deref_root(pointer);
        let object = self.type_of(root);
        let is_own = matches!(object.space(), Some(Space::Function | Space::Private));
        // A pass may find that a pointer which arrives as a value is a member of any struct.
        let may_be_member = self.types.has_protected_members && !self.is_object(root);
        let is_protected = self.pointee_traits(object).intersects(Traits::PROTECTED);
        refuse(is_own && (is_protected || may_be_member), Hazard::Reinterpreted)
    }

    fn is_object(&self, pointer: Value) -> bool {
        matches!(self.def(pointer), crate::Def::Variable(_))
            || self
                .producer(pointer)
                .is_some_and(|it| matches!(it.op(), Op::Local | Op::Descriptor))
    }

    /// For what takes the memory at `pointer` as the pointee of `to`.
    fn view(&self, pointer: Value, to: Type) -> Safe {
        let (from, traits) = (self.type_of(pointer), self.pointee_traits(to));
        refuse(from.space() != to.space(), Hazard::ForgedPointer)?;
        if from == to || to.points_into(Space::Global) {
            return Ok(());
        }
        self.bytes(pointer)?;
        self.part(pointer, traits)
    }

    /// For what finds something with these traits at an offset from `base`.
    fn part(&self, base: Value, traits: Traits) -> Safe {
        let ty = self.type_of(base);
        let space = ty.space().unwrap_or(Space::Generic);
        holding(space, traits)?;
        let is_there = self.pointee_traits(ty).contains(traits & Traits::PROTECTED);
        refuse(space != Space::Resource && !is_there, Hazard::Reinterpreted)?;
        inner_blocks(space, traits)
    }

    /// A pointer that arrives as a value may come from any layout of the module.
    fn may_be_misaligned(&self, pointer: Value) -> bool {
        let (types, ty) = (&self.types, self.type_of(pointer));
        if !types.all_traits().contains(Traits::MISALIGNED) || ty.points_into(Space::Texel) {
            return false;
        }
        let (root, align) = (self.deref_root(pointer), self.pointee_traits(ty).scalar_align());
        let strays = |step: InstRef<'_>| {
            let whole = types.pointee(self.type_of(step.operands()[0]));
            let is_packed = whole.is_some_and(|it| {
                matches!(types.kind(it), TypeKind::Struct(it) if it.flags.contains(crate::StructFlags::PACKED))
            });
            let child = whole.and_then(|whole| types.child(whole, step.index().unwrap_or(1)));
            is_packed || child.is_some_and(|(_, offset)| offset % u64::from(align) != 0)
        };
        !self.is_object(root) || self.steps_to(pointer).any(strays)
    }
}
