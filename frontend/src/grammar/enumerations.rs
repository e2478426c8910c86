//! The values of each enumeration and mask, with their names, requirements and parameters.

use std::fmt::Debug;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use rspirv::dr::Operand;
use rspirv::grammar::{LogicalOperand, OperandKind, OperandQuantifier};

use super::{DenseIndex, Requirement, altera_name, debug_info, newer, versions};

/// One value of an enumeration, or one bit of a mask.
#[derive(Debug)]
pub(crate) struct Enumerant {
    /// As the specification spells it.
    pub name: &'static str,
    pub value: u32,
    pub requirement: Requirement,
    /// As [`Requirement::sufficient`].
    pub sufficient: u64,
    /// The operands that follow it. Those of a mask come in the order of its bits, lowest first.
    pub parameters: &'static [LogicalOperand],
}

impl Enumerant {
    /// Leaks what it allocates: each enumerant is made once, and lives in a static.
    fn of(kind: OperandKind, value: u32, name: String, operand: &Operand) -> Self {
        let (since, until) = versions::of_enumerant(kind, value);
        let capabilities = operand.required_capabilities().leak();
        let extensions = operand.required_extensions().leak();
        let mut parameters = operand.additional_operands();
        // rspirv loses the quantifier of the one parameter that repeats.
        if *operand == Operand::Decoration(spirv::Decoration::BankBitsALTERA) {
            parameters.iter_mut().for_each(|p| p.quantifier = OperandQuantifier::ZeroOrMore);
        }
        let requirement = Requirement { capabilities, extensions, since, until };
        Self::new(name.leak(), value, requirement, parameters.leak())
    }

    pub(super) fn new(
        name: &'static str,
        value: u32,
        requirement: Requirement,
        parameters: &'static [LogicalOperand],
    ) -> Self {
        Self { name, value, requirement, sufficient: requirement.sufficient(), parameters }
    }
}

/// All the values of one operand kind.
pub(crate) struct Enumeration {
    /// Sorted by value. Those of a mask are its bits, and zero.
    enumerants: Vec<Enumerant>,
    index: DenseIndex,
    is_mask: bool,
    alias: fn(&str) -> Option<u32>,
}

/// Every enumerant's value is below this, but for `LARGE_VALUES`.
const DENSE_LIMIT: u32 = 8192;
/// The values that ComponentType shares with Vulkan's `VkComponentTypeKHR`.
const LARGE_VALUES: RangeInclusive<u32> = 1_000_491_000..=1_000_491_003;

impl Enumeration {
    pub(super) fn new(
        enumerants: Vec<Enumerant>,
        is_mask: bool,
        alias: fn(&str) -> Option<u32>,
    ) -> Self {
        let keys = enumerants.iter().map_while(|enumerant| dense_key(is_mask, enumerant.value));
        Self { index: DenseIndex::new(keys), enumerants, is_mask, alias }
    }

    pub(crate) fn is_mask(&self) -> bool {
        self.is_mask
    }

    pub(crate) fn enumerants(&self) -> &[Enumerant] {
        &self.enumerants
    }

    #[inline]
    pub(crate) fn get(&self, value: u32) -> Option<&Enumerant> {
        let place = match dense_key(self.is_mask, value) {
            Some(key) => self.index.get(key)?,
            None => self.enumerants.binary_search_by_key(&value, |e| e.value).ok()?,
        };
        self.enumerants.get(place)
    }

    /// The value that has this name or alias.
    pub(crate) fn value_named(&self, name: &str) -> Option<u32> {
        let name = newer::earlier_name(name);
        let find = |name: &str| self.enumerants.iter().find(|e| e.name == name).map(|e| e.value);
        (self.alias)(name).or_else(|| find(name)).or_else(|| find(&altera_name(name)?)).or_else(
            // Bits that became core lost their suffix.
            || find(name.strip_suffix("KHR").filter(|_| self.is_mask)?),
        )
    }
}

#[inline]
fn dense_key(is_mask: bool, value: u32) -> Option<usize> {
    if is_mask {
        (value.count_ones() <= 1).then_some((u32::BITS - value.leading_zeros()) as usize)
    } else {
        (value < DENSE_LIMIT).then_some(value as usize)
    }
}

/// The `spirv` crate cannot list an enumeration's values, so this tries each number.
fn values<T: Debug + Into<Operand>>(
    kind: OperandKind,
    from_number: impl Fn(u32) -> Option<T>,
) -> Vec<Enumerant> {
    let known = (0..DENSE_LIMIT).chain(LARGE_VALUES).filter_map(|n| Some((n, from_number(n)?)));
    let mut enumerants: Vec<_> = known
        .map(|(value, typed)| {
            let mut name = format!("{typed:?}");
            if kind == OperandKind::Dim {
                name.replace_range(.."Dim".len(), "");
            }
            newer::promoted(kind, Enumerant::of(kind, value, name, &typed.into()))
        })
        .chain(newer::enumerants(kind))
        .collect();
    enumerants.sort_by_key(|enumerant| enumerant.value);
    enumerants
}

/// Asks rspirv about one bit at a time: for a whole mask it gives parameters in the wrong order.
fn bits(
    kind: OperandKind,
    flags: impl Iterator<Item = (&'static str, u32)>,
    operand: fn(u32) -> Operand,
) -> Vec<Enumerant> {
    let zero = match kind {
        OperandKind::MemorySemantics => Some("RELAXED"),
        OperandKind::RayFlags | OperandKind::CooperativeMatrixOperands => Some("NONE_KHR"),
        OperandKind::TensorOperands => Some("NONE_ARM"),
        OperandKind::FragmentShadingRate | OperandKind::CooperativeMatrixReduce => None,
        _ => Some("NONE"),
    };
    let flags = zero.map(|name| (name, 0)).into_iter().chain(flags);
    flags.map(|(name, bit)| Enumerant::of(kind, bit, bit_name(name), &operand(bit))).collect()
}

/// Turns the name of a Rust constant back into the specification's.
fn bit_name(constant: &str) -> String {
    let word = |word: &str| match word {
        "NAN" => "NaN".to_owned(),
        "BS" => "Bs".to_owned(),
        "AAB" | "ALTERA" | "ARM" | "ATF32INTEL" | "BTF32INTEL" | "CB" | "EXT" | "INTEL" | "KHR"
        | "NSZ" | "NV" => word.to_owned(),
        _ => word.chars().take(1).chain(word.to_ascii_lowercase().chars().skip(1)).collect(),
    };
    constant.split('_').map(word).collect()
}

/// The aliases of bits that follow no rule.
fn bit_alias(kind: OperandKind, name: &str) -> Option<u32> {
    use OperandKind as Kind;
    Some(match (kind, name) {
        (_, "None") => 0,
        (Kind::FPFastMathMode, "AllowContractFastINTEL") => {
            spirv::FPFastMathMode::ALLOW_CONTRACT.bits()
        }
        (Kind::FPFastMathMode, "AllowReassocINTEL") => spirv::FPFastMathMode::ALLOW_REASSOC.bits(),
        (Kind::FunctionControl, "OptNoneINTEL") => spirv::FunctionControl::OPT_NONE_EXT.bits(),
        (Kind::RayFlags, "SkipBuiltinPrimitivesNV") => spirv::RayFlags::SKIP_TRIANGLES_KHR.bits(),
        _ => return None,
    })
}

/// Gives each kind a static of its own, so that a module pays only for the kinds that it uses.
macro_rules! kinds {
    (values: $($value:ident)*; masks: $($mask:ident)*;) => {
        #[inline]
        pub(super) fn of_kind(kind: OperandKind) -> Option<&'static Enumeration> {
            let table: &LazyLock<Enumeration> = match kind {
                $(OperandKind::$value => {
                    static TABLE: LazyLock<Enumeration> = LazyLock::new(|| {
                        let enumerants = values(OperandKind::$value, spirv::$value::from_u32);
                        let alias = |name: &str| Some(name.parse::<spirv::$value>().ok()? as u32);
                        Enumeration::new(enumerants, false, alias)
                    });
                    &TABLE
                })*
                $(OperandKind::$mask => {
                    static TABLE: LazyLock<Enumeration> = LazyLock::new(|| {
                        let flags = spirv::$mask::all().iter_names();
                        let flags = flags.map(|(name, flag)| (name, flag.bits()));
                        let operand = |bit| spirv::$mask::from_bits_retain(bit).into();
                        let enumerants = bits(OperandKind::$mask, flags, operand);
                        Enumeration::new(enumerants, true, |n| bit_alias(OperandKind::$mask, n))
                    });
                    &TABLE
                })*
                _ => debug_info::of_kind(kind)?,
            };
            Some(table)
        }

        #[cfg(test)]
        pub(super) const KINDS: &[OperandKind] = &[$(OperandKind::$value,)* $(OperandKind::$mask,)*];
    };
}

kinds! {
    values:
        AccessQualifier AddressingModel BuiltIn Capability ComponentType CooperativeMatrixLayout
        CooperativeMatrixUse CooperativeVectorMatrixLayout Decoration Dim ExecutionMode
        ExecutionModel FPDenormMode FPEncoding FPOperationMode FPRoundingMode
        FunctionParameterAttribute GroupOperation HostAccessQualifier ImageChannelDataType
        ImageChannelOrder ImageFormat InitializationModeQualifier KernelEnqueueFlags LinkageType
        LoadCacheControl MemoryModel NamedMaximumNumberOfRegisters OverflowModes PackedVectorFormat
        QuantizationModes RayQueryCandidateIntersectionType RayQueryCommittedIntersectionType
        RayQueryIntersection SamplerAddressingMode SamplerFilterMode Scope SourceLanguage
        StorageClass StoreCacheControl TensorClampMode;
    masks:
        CooperativeMatrixOperands CooperativeMatrixReduce FPFastMathMode FragmentShadingRate
        FunctionControl ImageOperands KernelProfilingInfo LoopControl
        MatrixMultiplyAccumulateOperands MemoryAccess MemorySemantics RawAccessChainOperands
        RayFlags SelectionControl TensorAddressingOperands TensorOperands;
}
