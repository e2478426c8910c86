//! What would let a shader past its bounds checks. The IR states these rules, and they hold in
//! every mode.

use spv2ir_ir::{Hazard, HazardSite, TypeTraits};

use crate::builder::prelude::*;
use crate::builder::state::type_info::PointerType;
use crate::decode::{HEADER_WORDS, instructions};

/// A module that has none of these, and retypes no pointer, has no hazard in its code.
const RARE: TypeTraits = TypeTraits::LOGICAL_POINTER
    .union(TypeTraits::EARLY_RUNTIME_ARRAY)
    .union(TypeTraits::SHORT_STRIDE)
    .union(TypeTraits::OVERLAP)
    .union(TypeTraits::MISALIGNED)
    .union(TypeTraits::INNER_BLOCKS);

#[derive(Default)]
pub struct Hazards {
    has_loose_pointers: bool,
    /// Why a strict translation is refused, if it breaks no rule.
    pub found: Option<crate::Error>,
}

impl Builder<'_> {
    /// Only some are against the rules of SPIR-V itself. In strict mode a hazard waits, since the
    /// rule that it breaks has more to say.
    #[cold]
    fn refuse(&mut self, hazard: Hazard) -> Result {
        let is_about_pointers = matches!(hazard, Hazard::ExposedPointer | Hazard::DanglingPointer);
        let error = match is_about_pointers && !self.has_physical_addressing() {
            true => error!(Invalid, "{hazard}"),
            false => error!(Unsupported, "Unhandled use of memory: {hazard}"),
        };
        if !self.options.strict {
            return Err(error);
        }
        self.hazards.found = Some(self.locate(error));
        Ok(())
    }

    /// For when the whole module has been translated.
    pub fn check_hazards(&mut self) -> Result {
        if self.is_kernel() {
            return Ok(());
        }
        let is_rare = self.module.types.all_traits().intersects(RARE)
            || self.hazards.has_loose_pointers
            || self.has_physical_addressing();
        if is_rare {
            self.check_implied_layouts()?;
        }
        let in_code = || is_rare.then(|| self.module.hazard_in_code()).flatten();
        match self.module.hazard_in_declarations().or_else(in_code) {
            Some((site, hazard)) => {
                self.go_to(site);
                self.refuse(hazard)
            }
            None if is_rare => self.check_constant_hazards(),
            None => Ok(()),
        }
    }

    /// Where a buffer lacks an offset or a stride, what stands in must fit among the others.
    #[cold]
    fn check_implied_layouts(&mut self) -> Result {
        let Some(variable) = self.module.buffer_with_implied_overlap() else { return Ok(()) };
        self.go_to(HazardSite::Variable(variable));
        self.refuse(Hazard::ImpliedOverlap)
    }

    #[cold]
    fn check_constant_hazards(&mut self) -> Result {
        let module = &self.module;
        let hazard = |it| module.hazard_in_constant(module.type_of(it), module.as_constant(it)?);
        self.origin = spv2ir_ir::Origin::default();
        let found = module.constants().find_map(hazard);
        found.map_or(Ok(()), |hazard| self.refuse(hazard))
    }

    #[cold]
    fn go_to(&mut self, site: HazardSite) {
        self.origin = spv2ir_ir::Origin::default();
        match site {
            HazardSite::Inst(inst) => self.origin = self.module.inst(inst).origin(),
            HazardSite::Function(function) => {
                let declared = self.functions.iter().find(|it| it.ir == function);
                self.origin.word = declared.map_or(0, |it| it.at);
            }
            HazardSite::Variable(variable) => {
                let found = instructions(self.words, HEADER_WORDS as u32).find(|&(_, mut it)| {
                    let id = it.operands.rest().get(1).copied().unwrap_or(0);
                    (it.is(Spv::Variable) || it.is(Spv::UntypedVariableKHR))
                        && self.module_variable_of(id).is_ok_and(|it| it == variable)
                });
                self.origin.word = found.map_or(0, |(at, _)| at);
            }
        }
    }

    /// An untyped pointer has no type to lose, and the access that gives it one is checked.
    pub fn check_pointer_bitcast(&mut self, from: PointerType, to: PointerType) -> Result {
        let is_logical = !self.has_physical_addressing()
            && !self.is_kernel()
            && from.class != spirv::StorageClass::PhysicalStorageBuffer;
        let retypes = from.pointee.zip(to.pointee).is_some_and(|(from, to)| from != to);
        ensure!(!(is_logical && retypes), "a logical pointer cannot be bitcast to another type");
        self.note_loose_pointer();
        Ok(())
    }

    /// Notes that memory may be seen as another type than it was declared with.
    #[inline(always)]
    pub fn note_loose_pointer(&mut self) {
        self.hazards.has_loose_pointers = true;
    }
}
