//! Names and decorations.

use spirv::{Capability, Decoration, LinkageType, Op as Spv};
use spv2ir_grammar::{OperandKind, pairs};
use spv2ir_ir::{
    Access, Annotated, BuiltIn, Class, FastMath, Flags, ImageFlags, InstRef, Linkage, MemoryModel,
    Name, Op, QualifierFlags, Qualifiers, Scalar, Space, Type, TypeKind,
};

use super::section::{MAX_WORDS, string};
use super::{Id, Writer};

/// For each decoration: the member that it is on, its kind, and its operand.
pub(super) type Decorations = Vec<(Option<u32>, Decoration, Option<u32>)>;

pub(super) fn fast_math_mode(mut allowed: FastMath) -> u32 {
    if !allowed.contains(FastMath::CONTRACT | FastMath::REASSOCIATE) {
        allowed -= FastMath::TRANSFORM;
    }
    pairs::mask_of(allowed, pairs::FastMathModes::WRITTEN).bits()
}

pub(super) fn qualifier_decorations(member: Option<u32>, of: &Qualifiers, out: &mut Decorations) {
    let builtin = of.builtin.map(|builtin| (Decoration::BuiltIn, builtin.code()));
    let numbers = builtin.into_iter().chain(pairs::qualifier_numbers(of));
    out.extend(numbers.map(|(decoration, number)| (member, decoration, Some(number))));
    let flags = pairs::names_of(of.flags, pairs::QualifierDecorations::WRITTEN);
    let access = pairs::names_of(of.access, pairs::AccessDecorations::WRITTEN);
    out.extend(flags.chain(access).map(|decoration| (member, decoration, None)));
}

impl Writer<'_> {
    pub(super) fn name(&mut self, id: Id, member: Option<u32>, name: Name) {
        if name.is_empty() {
            return;
        }
        let text = string(self.module.text(name));
        match member {
            // A name has no meaning, so one that does not fit is no reason to refuse the module.
            _ if text.len() + 3 > MAX_WORDS => {}
            Some(member) => self.out.names.push_parts(Spv::MemberName, &[&[id, member], &text]),
            None => self.out.names.push_parts(Spv::Name, &[&[id], &text]),
        }
    }

    /// Decorates an id, unless it has that decoration already.
    pub(super) fn decorate(&mut self, id: Id, decoration: Decoration, operands: &[u32]) {
        // With descriptor heaps, any descriptor may differ between invocations.
        let is_implied = decoration == Decoration::NonUniform
            && self.needs.keeps_to(Capability::DescriptorHeapEXT, Capability::ShaderNonUniform);
        if self.decorated.insert((id, decoration)) && !is_implied {
            self.need_decoration(decoration, operands);
            self.out.decorations.push_parts(Spv::Decorate, &[&[id, decoration as u32], operands]);
        }
    }

    pub(super) fn decorate_all(&mut self, id: Id, decorations: &Decorations) {
        for (member, decoration, operand) in decorations {
            let operands = operand.as_slice();
            match (self.module.memory_model, decoration) {
                // Each access says so.
                (MemoryModel::Vulkan, Decoration::Volatile) => continue,
                (MemoryModel::Vulkan, Decoration::Coherent) => {
                    self.refuse_in_memory_model(Access::COHERENT);
                }
                _ => {}
            }
            let Some(member) = *member else {
                self.decorate(id, *decoration, operands);
                continue;
            };
            self.need_decoration(*decoration, operands);
            let head = [id, member, *decoration as u32];
            self.out.decorations.push_parts(Spv::MemberDecorate, &[&head, operands]);
        }
    }

    fn need_decoration(&mut self, decoration: Decoration, operands: &[u32]) {
        use spirv::BuiltIn::{ClipDistance, CullDistance};
        self.needs.enumerant(OperandKind::Decoration, decoration as u32);
        // The grammar leaves these out.
        match decoration {
            Decoration::WeightTextureQCOM => {
                self.needs.capability(Capability::TextureSampleWeightedQCOM)
            }
            Decoration::BlockMatchTextureQCOM => {
                self.needs.capability(Capability::TextureBlockMatchQCOM)
            }
            _ => {}
        }
        if let (Decoration::BuiltIn, &[code]) = (decoration, operands) {
            match spirv::BuiltIn::from_u32(code) {
                // Compilers declare these in every `gl_PerVertex`. Only an access needs the capability.
                Some(ClipDistance | CullDistance) | None => {}
                Some(builtin) => self.needs.enumerant(OperandKind::BuiltIn, builtin as u32),
            }
        }
    }

    /// Decorates a variable or a parameter that is, or points to, a `content` in `space`.
    pub(super) fn qualify_declaration(
        &mut self,
        id: Id,
        space: Option<Space>,
        content: Option<Type>,
        mut qualifiers: Qualifiers,
    ) {
        self.memory_objects.extend(space.map(|space| (id, space)));
        let types = &self.module.types;
        let is_sampled = |ty| match types.kind(types.innermost(ty)) {
            TypeKind::Image(image) => image.flags.contains(ImageFlags::SAMPLED),
            kind => matches!(kind, TypeKind::SampledImage(_) | TypeKind::Sampler),
        };
        self.sampled_objects.extend(content.is_some_and(is_sampled).then_some(id));
        if let None | Some(Space::Function | Space::Private) = space {
            // Before SPIR-V 1.4, only memory that the host binds may say so.
            qualifiers.access -= Access::READ_ONLY | Access::WRITE_ONLY;
        }
        if space == Some(Space::Global) && !qualifiers.access.contains(Access::RESTRICT) {
            qualifiers.access |= Access::ALIASED;
        }
        if qualifiers.builtin == Some(BuiltIn::HitT) && !self.has_nv_rays() {
            qualifiers.builtin = Some(BuiltIn::RayTmax);
        }
        let mut decorations = Decorations::new();
        qualifier_decorations(None, &qualifiers, &mut decorations);
        self.decorate_all(id, &decorations);

        let held = content.and_then(|ty| self.module.types.innermost(ty).space());
        if held == Some(Space::Global) && space.is_some() {
            let is_only = qualifiers.flags.contains(QualifierFlags::RESTRICT_POINTER);
            let aliasing =
                if is_only { Decoration::RestrictPointer } else { Decoration::AliasedPointer };
            self.decorate(id, aliasing, &[]);
        }
    }

    /// Writes what HLSL says of a variable, or of a member of the struct `id`.
    pub(super) fn annotate(&mut self, id: Id, subject: Annotated) {
        let module = self.module;
        let Some(annotation) = module.annotation(subject) else { return };
        let user_type = Some(annotation.user_type).filter(|name| !name.is_empty());
        let semantics = annotation.semantics.iter().map(|&it| (Decoration::UserSemantic, it));
        for (decoration, text) in
            semantics.chain(user_type.map(|it| (Decoration::UserTypeGOOGLE, it)))
        {
            self.need_decoration(decoration, &[]);
            let (op, member) = match subject {
                Annotated::Member(_, member) => (Spv::MemberDecorateString, Some(member)),
                _ => (Spv::DecorateString, None),
            };
            let parts =
                [&[id], member.as_slice(), &[decoration as u32], &string(module.text(text))];
            self.out.decorations.push_parts(op, &parts);
        }
        if let Annotated::Variable(buffer) = subject
            && let Some(counter) = module.counter_of(buffer)
            && let Some(counter) = self.values.id(module.variable(counter).pointer())
        {
            self.need_decoration(Decoration::CounterBuffer, &[]);
            self.out
                .decorations
                .push(Spv::DecorateId, &[id, Decoration::CounterBuffer as u32, counter]);
        }
    }

    pub(super) fn linkage(&mut self, id: Id, linkage: Linkage) {
        let (symbol, kind) = match linkage {
            Linkage::Export(symbol) => (symbol, LinkageType::Export),
            Linkage::Import(symbol) => (symbol, LinkageType::Import),
            Linkage::LinkOnce(symbol) => (symbol, LinkageType::LinkOnceODR),
            _ => return,
        };
        self.needs.enumerant(OperandKind::LinkageType, kind as u32);
        let mut operands = string(self.module.text(symbol));
        operands.push(kind as u32);
        self.decorate(id, Decoration::LinkageAttributes, &operands);
    }

    /// Puts an instruction's flags and float rules on the id that it computed.
    pub(super) fn qualify_result(&mut self, inst: InstRef<'_>, id: Id) {
        let flags = inst.flags();
        let op = inst.alu().filter(|_| inst.info().class == Class::Matrix).unwrap_or(inst.op());
        let wraps = matches!(op, Op::IAdd | Op::ISub | Op::IMul | Op::Shl);
        // A driver widens a relaxed integer by the sign of its type, and computed ones are unsigned.
        let keeps_sign =
            matches!(inst.info().class, Class::Memory | Class::Texture) || op == Op::Call;
        let is_int = inst.results().iter().any(|&it| self.module.type_of(it).is_int());
        let mut plain = if keeps_sign || !is_int { Flags::RELAXED } else { Flags::empty() };
        plain.set(Flags::NO_SIGNED_WRAP, wraps || op == Op::INeg);
        plain.set(Flags::NO_UNSIGNED_WRAP, wraps);
        for decoration in pairs::names_of(flags & plain, pairs::ResultDecorations::WRITTEN) {
            self.decorate(id, decoration, &[]);
        }
        if let Some(rounding) = inst.rounding() {
            self.decorate(id, Decoration::FPRoundingMode, &[rounding.code()]);
        }
        if flags.contains(Flags::SATURATE) {
            self.saturate(inst, id);
        }
        self.float_rules(inst, id);
    }

    fn saturate(&mut self, inst: InstRef<'_>, id: Id) {
        let ty = self.module.type_of(inst.result());
        let scalar = self.module.types.element(ty).unwrap_or(ty).element();
        if let Some(Scalar::E4M3 | Scalar::E5M2) = scalar {
            self.decorate(id, Decoration::SaturatedToLargestFloat8NormalConversionEXT, &[]);
        } else {
            self.refuse(format_args!("a saturating `{}`", inst.op()));
        }
    }

    /// `NoContraction` may stand neither beside `FPFastMathMode` nor under a default for it.
    fn float_rules(&mut self, inst: InstRef<'_>, id: Id) {
        let is_exact = inst.flags().contains(Flags::EXACT);
        let has_default =
            || self.module.entry_points.iter().any(super::entry_points::has_fast_math);
        match inst.fast_math() {
            None if !is_exact => {}
            None if !has_default() => self.decorate(id, Decoration::NoContraction, &[]),
            allowed => {
                let mut allowed = allowed.unwrap_or_default();
                if is_exact {
                    allowed -= FastMath::CONTRACT | FastMath::REASSOCIATE;
                }
                self.needs.capability(Capability::FloatControls2);
                self.decorate(id, Decoration::FPFastMathMode, &[fast_math_mode(allowed)]);
            }
        }
    }
}
