//! How Vulkan lets particular variables be declared, indexed and loaded.

use spirv::{BuiltIn, Dim, ExecutionModel, MemoryAccess};

use crate::builder::rules::survey::prelude::*;

const CHAINS: &[Spv] = &[Spv::AccessChain, Spv::InBoundsAccessChain];

pub fn check(s: &Survey<'_>) {
    descriptor_indices(s);
    specialized_sizes(s);
    if s.has(Capability::RayTracingKHR) || s.has(Capability::RayTracingNV) {
        s.each(&[Spv::Load]).for_each(|load| volatile_built_in(s, load));
    }
    if s.has(Capability::PhysicalStorageBufferAddresses) {
        row_major_pointers(s);
    }
    if s.has(Capability::TileImageColorReadAccessEXT) {
        s.variables().for_each(|variable| tile_image(s, variable));
    }
    if s.has(Capability::PerViewAttributesNV) {
        per_view_arrays(s);
    }
    if s.has(Capability::MeshShadingNV) {
        s.entry_points
            .iter()
            .filter(|it| it.model == ExecutionModel::MeshNV)
            .for_each(|it| index_count(s, it));
    }
}

/// What lets an array of these descriptors take an index that is not a constant, and its rule.
fn indexing_capability(s: &Survey<'_>, variable: &Inst<'_>) -> Option<(Capability, u32)> {
    use Capability::*;
    let content = s.without_arrays(s.data_type(variable));
    let image = s.image_type(content.id).map(|it| (it.dim, it.sampled));
    Some(match (variable.class()?, image) {
        (StorageClass::Uniform, _) if s.decoration(content.id, Decoration::Block).is_some() => {
            (UniformBufferArrayDynamicIndexing, 10127)
        }
        (StorageClass::Uniform | StorageClass::StorageBuffer, _) => {
            (StorageBufferArrayDynamicIndexing, 10129)
        }
        (StorageClass::UniformConstant, Some((Dim::DimSubpassData, _))) => {
            (InputAttachmentArrayDynamicIndexing, 10131)
        }
        (StorageClass::UniformConstant, Some((Dim::DimBuffer, 1))) => {
            (UniformTexelBufferArrayDynamicIndexing, 10132)
        }
        (StorageClass::UniformConstant, Some((Dim::DimBuffer, _))) => {
            (StorageTexelBufferArrayDynamicIndexing, 10133)
        }
        (StorageClass::UniformConstant, Some((_, 2))) => (StorageImageArrayDynamicIndexing, 10130),
        (StorageClass::UniformConstant, _) if image.is_some() || content.op == Spv::TypeSampler => {
            (SampledImageArrayDynamicIndexing, 10128)
        }
        _ => return None,
    })
}

fn descriptor_indices(s: &Survey<'_>) {
    let is_array = |variable: &Inst<'_>| {
        variable.op == Spv::Variable && s.def(s.data_type(variable)).is_array()
    };
    if !s.variables().any(|it| is_array(it) && indexing_capability(s, it).is_some()) {
        return;
    }
    let mut reported = Vec::new();
    for chain in s.each(CHAINS).filter(|it| it.args.len() > 1 && is_array(s.def(it.arg(0)))) {
        if let Some((capability, number)) = indexing_capability(s, s.def(chain.arg(0)))
            && !(s.has(capability)
                || reported.contains(&number)
                || s.def(chain.arg(1)).is_constant())
        {
            reported.push(number);
            require!(
                s,
                chain,
                false,
                [format_args!("{capability:?}-{number}")],
                "an index that is not a constant needs the capability {capability:?}"
            );
        }
    }
}

/// A type whose size can be specialized would move what follows it in a layout.
fn specialized_sizes(s: &Survey<'_>) {
    use StorageClass::{Function, Input, Output, Private, Workgroup};
    for (op, vuid) in [(Spv::TypeArray, "Function-04681"), (Spv::TypeVectorIdEXT, "Function-12294")]
    {
        let is_open = |ty: &Inst<'_>| ty.op == op && s.constant(ty.arg(1)).is_none();
        if !s.each_numbered(op as u16).any(is_open) {
            continue;
        }
        let open = s.types_holding(is_open);
        let has_open_part = |ty: Id| {
            s.spend(s.parts_of(ty).len()) && s.parts_of(ty).iter().any(|it| open.contains(it))
        };
        for variable in s.variables() {
            let ty = s.def(s.data_type(variable));
            let outermost = match variable.class() {
                Some(Function | Private) => continue,
                Some(Workgroup) if s.decoration(ty.id, Decoration::Block).is_none() => continue,
                Some(Input | Output) if ty.is_array() => ty.arg(0),
                _ => ty.id,
            };
            require!(
                s,
                variable,
                !has_open_part(outermost),
                [vuid],
                "the size of a part of it depends on a specialization constant"
            );
        }
    }
}

/// These built-ins can change while a ray tracing shader runs.
fn volatile_built_in<'w>(s: &Survey<'w>, load: &Inst<'w>) {
    use BuiltIn::*;
    use Stage::{Callable, ClosestHit, Intersection, Miss, RayGeneration};
    let Some(variable) = s.variable_behind(load.arg(0)) else { return };
    let stages: &[Stage] = match s.built_in(variable.id) {
        Some(RayTmaxKHR) => &[Intersection],
        Some(
            SMIDNV
            | WarpIDNV
            | SubgroupSize
            | SubgroupLocalInvocationId
            | SubgroupEqMask
            | SubgroupGeMask
            | SubgroupGtMask
            | SubgroupLeMask
            | SubgroupLtMask,
        ) => &[RayGeneration, ClosestHit, Miss, Intersection, Callable],
        _ => return,
    };
    let Some(stage) = stages.iter().find(|&&stage| s.stages(load).contains(stage)) else { return };
    if s.has(Capability::VulkanMemoryModel) {
        let is_volatile = load.arg(1) & MemoryAccess::VOLATILE.bits() != 0;
        require!(
            s,
            load,
            is_volatile,
            ["VulkanMemoryModel-04679"],
            "it must be Volatile, as this built-in changes in the {stage} stage"
        );
    } else {
        let is_volatile = s.decoration(variable.id, Decoration::Volatile).is_some();
        require!(
            s,
            variable,
            is_volatile,
            ["VulkanMemoryModel-04678"],
            "it must be decorated Volatile, as it changes in the {stage} stage"
        );
    }
}

/// An address alone does not say that the components of a column lie apart.
fn row_major_pointers(s: &Survey<'_>) {
    if s.all_decorations().iter().all(|it| it.decoration != Decoration::RowMajor) {
        return;
    }
    for chain in s
        .each(CHAINS)
        .filter(|it| s.def(it.ty).class() == Some(StorageClass::PhysicalStorageBuffer))
    {
        let (mut ty, mut is_row_major) = (s.def(s.type_of(chain.arg(0)).arg(1)), false);
        let enters_matrix = chain.args_from(1).iter().any(|&index| {
            let member = s.constant(index).filter(|_| ty.op == Spv::TypeStruct).map(|it| it as u32);
            if let Some(member) = member {
                is_row_major = s.member_decoration(ty.id, member, Decoration::RowMajor).is_some();
            }
            let whole = ty;
            ty = s.def(whole.arg(member.unwrap_or(0) as usize));
            is_row_major && whole.op == Spv::TypeMatrix
        });
        let is_access = |(user, place): (&Inst<'_>, usize)| {
            !user.is_in_function() || place == 0 && matches!(user.op, Spv::Load | Spv::Store)
        };
        require!(
            s,
            chain,
            !enters_matrix || s.uses(chain.id).all(is_access),
            ["PhysicalStorageBuffer64-04709"],
            "a pointer into a row-major matrix can only be loaded from or stored to"
        );
    }
}

fn tile_image(s: &Survey<'_>, variable: &Inst<'_>) {
    if variable.class() == Some(StorageClass::TileImageEXT) {
        let content = s.without_arrays(s.data_type(variable));
        let is_tile = s.image_type(content.id).is_some_and(|it| it.dim == Dim::DimTileImageDataEXT);
        require!(
            s,
            variable,
            is_tile,
            ["None-08724"],
            "TileImageEXT can hold only images of Dim TileImageDataEXT"
        );
        let has = |decoration| s.decoration(variable.id, decoration).is_some();
        require!(
            s,
            variable,
            has(Decoration::Location) && !has(Decoration::Component),
            ["TileImageEXT-08723"],
            "a tile image needs a Location, and cannot have a Component"
        );
    }
}

fn per_view_arrays(s: &Survey<'_>) {
    const POSITION: &str = "VUID-PositionPerViewNV-PositionPerViewNV";
    const MASK: &str = "VUID-ViewportMaskPerViewNV-ViewportMaskPerViewNV";
    for variable in
        s.variables().filter(|it| s.built_in(it.id) == Some(BuiltIn::ViewportMaskPerViewNV))
    {
        let fits = s.constant(s.def(s.data_type(variable)).arg(1)) <= Some(32);
        require!(s, variable, fits, [format_args!("{MASK}-04415")], "it can have at most 32 views");
    }
    for chain in s.each(CHAINS) {
        let (family, number) = match s.built_in(chain.arg(0)) {
            Some(BuiltIn::PositionPerViewNV) => (POSITION, "04326"),
            Some(BuiltIn::ViewportMaskPerViewNV) => (MASK, "04417"),
            _ => continue,
        };
        let is_over_vertices = s.def(s.def(s.type_of(chain.arg(0)).arg(1)).arg(0)).is_array();
        let view = chain.args.get(1 + usize::from(is_over_vertices));
        require!(
            s,
            chain,
            view.is_none_or(|&it| s.def(it).is_constant()),
            [format_args!("{family}-{number}")],
            "the view must be a constant"
        );
    }
}

fn index_count<'w>(s: &Survey<'w>, entry: &EntryPoint<'w>) {
    use ExecutionMode::*;
    let Some(primitives) = s.mode(entry, OutputPrimitivesEXT).map(|it| u64::from(it.arg(2))) else {
        return;
    };
    let indices =
        entry.interface.iter().find(|&&id| s.built_in(id) == Some(BuiltIn::PrimitiveIndicesNV));
    let Some(variable) = indices.map(|&id| s.def(id)) else { return };
    for (mode, vertices, vuid) in [
        (OutputPoints, 1, "VUID-PrimitiveIndicesNV-OutputPoints-04342"),
        (OutputLinesEXT, 2, "VUID-PrimitiveIndicesNV-OutputLinesNV-04343"),
        (OutputTrianglesEXT, 3, "VUID-PrimitiveIndicesNV-OutputTrianglesNV-04344"),
    ] {
        let (length, count) =
            (s.constant(s.def(s.data_type(variable)).arg(1)), vertices * primitives);
        let is_right = s.mode(entry, mode).is_none() || length.is_none_or(|it| it == count);
        require!(s, variable, is_right, [vuid], "PrimitiveIndicesNV must have {count} elements");
    }
}
