//! What a decoration asks of its target, beyond the [kinds](crate::builder::rules::decorations) that translation
//! tells apart.

use spirv::StorageClass::*;
use spirv::{BuiltIn, FPRoundingMode};

use crate::builder::rules::survey::prelude::*;

/// The ids that a decoration is for.
#[derive(Clone, Copy)]
enum Target {
    Anything,
    /// Something with a type other than void.
    Object,
    /// A variable, or a parameter or other declaration that is a pointer.
    Memory,
    /// The result of one of these opcodes, and what to call it.
    Made(&'static [Spv], &'static str),
}

const VARIABLE: Target = Target::Made(&[Spv::Variable, Spv::UntypedVariableKHR], "a variable");
const SPECIALIZED: Target = Target::Made(
    &[Spv::SpecConstant, Spv::SpecConstantTrue, Spv::SpecConstantFalse],
    "a scalar specialization constant",
);
const WRAPPING: Target = Target::Made(
    &[Spv::IAdd, Spv::ISub, Spv::IMul, Spv::ShiftLeftLogical, Spv::SNegate, Spv::ExtInst],
    "integer arithmetic that can wrap",
);

/// The only storage classes in which Vulkan takes a decoration, and the rule's VUID.
type Classes = Option<(&'static [StorageClass], Option<&'static str>)>;

const LOCATED: Classes = Some((
    &[
        Input,
        Output,
        RayPayloadKHR,
        IncomingRayPayloadKHR,
        HitAttributeKHR,
        CallableDataKHR,
        IncomingCallableDataKHR,
        ShaderRecordBufferKHR,
        HitObjectAttributeNV,
        HitObjectAttributeEXT,
        TileImageEXT,
    ],
    Some("Location-06672"),
));

/// Whether a decoration may also be on a member.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Members {
    Yes,
    No,
}

#[rustfmt::skip]
fn row(decoration: Decoration) -> (Target, Members, Classes) {
    use Decoration::*;
    use Members::*;
    use Target::*;
    let only = |classes, vuid| Some((classes, Some(vuid)));
    match decoration {
        SpecId => (SPECIALIZED, No, None),
        Location => (VARIABLE, Yes, LOCATED),
        Component => (Memory, Yes, LOCATED),
        Index => (VARIABLE, No, Some((&[Output], None))),
        Binding | DescriptorSet => (VARIABLE, No, only(&[UniformConstant, StorageClass::Uniform, StorageBuffer][..], "DescriptorSet-06491")),
        InputAttachmentIndex => (VARIABLE, No, only(&[UniformConstant], "InputAttachmentIndex-06678")),
        Invariant => (VARIABLE, Yes, None),
        Constant => (VARIABLE, No, None),
        Flat | NoPerspective | Centroid | Sample => (Memory, Yes, only(&[Input, Output], "Flat-04670")),
        PerVertexKHR => (Anything, Yes, only(&[Input], "PerVertexKHR-06777")),
        Patch | PerPrimitiveEXT | XfbBuffer | XfbStride | Stream => (Memory, Yes, None),
        Restrict | Volatile | Coherent | NonWritable | NonReadable => (Memory, Yes, None),
        Aliased | RestrictPointer | AliasedPointer => (Memory, No, None),
        Uniform | UniformId => (Object, No, None),
        NoSignedWrap | NoUnsignedWrap => (WRAPPING, No, None),
        SaturatedConversion | FPRoundingMode | FPFastMathMode | NoContraction | NonUniform => (Anything, No, None),
        Alignment | AlignmentId | MaxByteOffset | MaxByteOffsetId => (Anything, No, None),
        FuncParamAttr | LinkageAttributes | CounterBuffer => (Anything, No, None),
        _ => (Anything, Yes, None),
    }
}

pub fn check(s: &Survey<'_>) {
    for decorated in s.all_decorations() {
        let (decoration, target) = (decorated.decoration, s.def(decorated.target));
        let (wanted, members, classes) = row(decoration);
        if decorated.member.is_some() {
            require!(s, decorated, members == Members::Yes, "{decoration:?} cannot be on a member");
        } else if target.op == Spv::Nop {
            continue;
        } else if let Some(what) = mismatch(s, wanted, target) {
            // OpenCL's conformance tests make parameters Constant by a group, and spirv-val takes that.
            let is_excused = decorated.is_from_group && decoration == Decoration::Constant;
            require!(s, decorated, is_excused, "{decoration:?} must be on {what}");
        } else {
            check_class(s, decorated, classes);
            check_meaning(s, decorated, target);
        }
        check_environment(s, decorated);
    }
}

/// What the target should have been.
fn mismatch(s: &Survey<'_>, wanted: Target, target: &Inst<'_>) -> Option<&'static str> {
    use Spv::*;
    let ty = s.def(target.ty);
    let (holds, what) = match wanted {
        Target::Anything => return None,
        Target::Object => (target.ty != 0 && ty.op != TypeVoid, "an object"),
        Target::Memory => (
            ty.is_pointer_type()
                && (target.is_variable()
                    || matches!(
                        target.op,
                        FunctionParameter | RawAccessChainNV | BufferPointerEXT
                    )),
            "a variable or a parameter that is a pointer",
        ),
        Target::Made(ops, what) => (ops.contains(&target.op), what),
    };
    (!holds).then_some(what)
}

fn check_class(s: &Survey<'_>, decorated: &Decorated<'_>, classes: Classes) {
    if let Some((classes, vuid)) = classes.filter(|_| s.options.target_env.is_some())
        && let Some(class) = s.type_of(decorated.target).class().filter(|it| !classes.contains(it))
    {
        let (decoration, vuid) = (decorated.decoration, vuid.as_ref().map(|it| it as _));
        s.report(
            decorated.at,
            vuid,
            format_args!("{decoration:?} cannot be used in the storage class {class:?}"),
        );
    }
}

/// The decorations that ask more of their target than its kind.
fn check_meaning(s: &Survey<'_>, decorated: &Decorated<'_>, target: &Inst<'_>) {
    let is_shader = s.has(Capability::Shader);
    match decorated.decoration {
        Decoration::BuiltIn if is_shader && decorated.value() == BuiltIn::WorkgroupSize as u32 => {
            require!(
                s,
                decorated,
                target.is_constant(),
                ["VUID-WorkgroupSize-WorkgroupSize-04426"],
                "a shader's WorkgroupSize must be a constant"
            )
        }
        Decoration::BuiltIn => {
            require!(
                s,
                decorated,
                target.is_variable(),
                "BuiltIn must be on a variable or a member"
            )
        }
        Decoration::Component => {
            require!(
                s,
                decorated,
                !target.is_variable() || target.is_input_or_output(),
                "Component must be on an input or an output"
            )
        }
        Decoration::NonReadable => {
            require!(
                s,
                decorated,
                is_storage(s, target),
                "NonReadable must be on a buffer or a storage image"
            )
        }
        Decoration::NonWritable => {
            let is_own = matches!(target.class(), Some(Private | Function));
            require!(
                s,
                decorated,
                is_storage(s, target) || is_own && s.version >= Version::new(1, 4),
                "NonWritable must be on a buffer or a storage image or, from SPIR-V 1.4, a Private or Function variable"
            )
        }
        Decoration::FPFastMathMode => {
            require!(
                s,
                decorated,
                !s.is_decorated(target.id, Decoration::NoContraction),
                "%{} cannot have both FPFastMathMode and NoContraction",
                target.id
            )
        }
        Decoration::FPRoundingMode if is_shader => check_rounding(s, decorated, target),
        _ => {}
    }
}

/// Whether a declaration is of a buffer or a storage image.
fn is_storage(s: &Survey<'_>, target: &Inst<'_>) -> bool {
    let content = s.content(target);
    let has = |decoration| s.is_decorated(content.id, decoration);
    match s.def(target.ty).class() {
        _ if matches!(
            target.op,
            Spv::UntypedVariableKHR | Spv::RawAccessChainNV | Spv::BufferPointerEXT
        ) =>
        {
            true
        }
        Some(Uniform | StorageBuffer) => has(Decoration::Block) || has(Decoration::BufferBlock),
        Some(UniformConstant) => content.op == Spv::TypeImage && content.arg(5) == 2,
        _ => false,
    }
}

/// A shader picks the rounding only of a value that it narrows in order to store it.
fn check_rounding(s: &Survey<'_>, decorated: &Decorated<'_>, target: &Inst<'_>) {
    require!(
        s,
        decorated,
        target.op == Spv::FConvert,
        "in a shader FPRoundingMode must be on an OpFConvert"
    );
    let users = s.uses(target.id).take_while(|_| s.spend(1)).filter(|it| it.0.is_in_function());
    for (user, _) in
        users.filter(|it| it.0.op != Spv::FConvert && s.def(it.0.ty).op != Spv::TypeVoid)
    {
        let pointer = s.type_of(user.arg(0));
        let is_shared = matches!(
            pointer.class(),
            Some(StorageBuffer | PhysicalStorageBuffer | Uniform | PushConstant | Input | Output)
        );
        require!(
            s,
            user,
            user.op == Spv::Store && is_shared && s.scalar_of(target.ty).is_float(16),
            "a value with an FPRoundingMode can only be stored, as 16-bit floats, to a buffer or an output"
        );
    }
}

/// The decorations that a memory model or Vulkan takes away.
fn check_environment(s: &Survey<'_>, decorated: &Decorated<'_>) {
    let is_vulkan = s.options.target_env.is_some();
    match decorated.decoration {
        it @ (Decoration::Coherent | Decoration::Volatile) => {
            let model = s.memory_model();
            require!(
                s,
                decorated,
                model != Some(spirv::MemoryModel::Vulkan),
                "the Vulkan memory model has no decoration {it:?}"
            )
        }
        it @ (Decoration::GLSLShared | Decoration::GLSLPacked) if is_vulkan => {
            require!(s, decorated, false, ["GLSLShared-04669"], "Vulkan has no decoration {it:?}")
        }
        Decoration::FPRoundingMode if is_vulkan => {
            let mode = FPRoundingMode::from_u32(decorated.value());
            require!(
                s,
                decorated,
                matches!(mode, Some(FPRoundingMode::RTE | FPRoundingMode::RTZ)),
                ["FPRoundingMode-04675"],
                "the rounding mode must be RTE or RTZ"
            )
        }
        _ => {}
    }
}
