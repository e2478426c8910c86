//! Types. One IR type has up to three [`Form`]s, which are one SPIR-V type where they do not differ.

use hashbrown::{HashMap, HashSet};
use spirv::{Capability, Decoration, Op as Spv, StorageClass};
use spv2ir_grammar::{OperandKind, pairs};
use spv2ir_ir::{
    Annotated, Array, CooperativeMatrix, Dim, Image, ImageFlags, Member, Qualifiers, Scalar, Sign,
    Space, Type, TypeKind, Types, Value, Version,
};

use super::decorations::{Decorations, qualifier_decorations};
use super::section::Words;
use super::{Id, Writer};

/// Which decorations a type carries. Vulkan forbids a layout where memory is not shared with the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Form {
    /// Precision alone: values, and memory that the driver lays out.
    Bare,
    /// Offsets, strides and access: buffers.
    LaidOut,
    /// All that was declared: stage inputs and outputs.
    Interface,
}

/// What makes two declarations the same one.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    op: Spv,
    operands: Words,
    decorations: Decorations,
    /// Structs that are alike stay apart, so that each keeps its names.
    identity: Option<Type>,
}

/// The types and constants that have been declared.
#[derive(Default)]
pub(super) struct Declarations {
    interned: HashMap<Key, Id>,
    types: HashMap<(Type, Form), Id>,
    narrow: HashMap<Type, Narrow>,
    cast_to: HashSet<Type>,
    /// How many types are being declared, one for another.
    depth: u32,
    /// What [`Writer::qualified_struct`] gave.
    pub views: HashMap<(Type, Vec<Decoration>), (Id, bool)>,
    pub constants: HashMap<(Value, Id), Id>,
}

/// A set of the scalars that are narrower than 32 bits.
#[derive(Clone, Copy, Default)]
struct Narrow(u16);

impl Narrow {
    fn iter(self) -> impl Iterator<Item = Scalar> {
        Scalar::ALL.iter().copied().filter(move |&scalar| self.0 >> scalar as u16 & 1 != 0)
    }
}

impl Writer<'_> {
    /// Finds or makes a declaration, and tells whether it is new. A constant's type is its first operand.
    fn intern(&mut self, key: Key, has_type: bool) -> (Id, bool) {
        if let Some(&id) = self.declarations.interned.get(&key) {
            return (id, false);
        }
        let id = self.fresh();
        let (ty, rest) = key.operands.split_at(usize::from(has_type));
        self.out.globals.push_parts(key.op, &[ty, &[id], rest]);
        self.decorate_all(id, &key.decorations);
        self.declarations.interned.insert(key, id);
        (id, true)
    }

    pub(super) fn declare_type(&mut self, op: Spv, operands: &[u32]) -> Id {
        self.declare_strided(op, operands, None)
    }

    fn declare_strided(&mut self, op: Spv, operands: &[u32], stride: Option<u32>) -> Id {
        let decorations = stride.map(|bytes| (None, Decoration::ArrayStride, Some(bytes)));
        let decorations = decorations.into_iter().collect();
        self.intern(Key { op, operands: operands.into(), decorations, identity: None }, false).0
    }

    pub(super) fn declare_constant(&mut self, op: Spv, ty: Id, operands: &[u32]) -> Id {
        let operands = std::iter::once(ty).chain(operands.iter().copied()).collect();
        self.intern(Key { op, operands, decorations: Vec::new(), identity: None }, true).0
    }

    pub(super) fn void(&mut self) -> Id {
        self.declare_type(Spv::TypeVoid, &[])
    }

    /// The type of a value. A signless integer is unsigned.
    pub(super) fn bare(&mut self, ty: Type) -> Id {
        self.ty(ty, Form::Bare)
    }

    /// The struct of two values that some instructions give.
    pub(super) fn pair(&mut self, first: Type, second: Type) -> Id {
        let members = [self.bare(first), self.bare(second)];
        self.declare_type(Spv::TypeStruct, &members)
    }

    pub(super) fn ty(&mut self, ty: Type, form: Form) -> Id {
        if let Some(&id) = self.declarations.types.get(&(ty, form)) {
            return id;
        }
        self.declarations.depth += 1;
        let id = self.new_type(ty, form);
        self.declarations.types.insert((ty, form), id);
        if self.declarations.depth == 1 {
            self.define_announced();
        }
        self.declarations.depth -= 1;
        id
    }

    fn new_type(&mut self, ty: Type, form: Form) -> Id {
        match self.module.types.kind(ty) {
            TypeKind::Numeric(_) => self.numeric(ty),
            TypeKind::Strided(vector, _) => self.bare(vector),
            TypeKind::Pointer(space, pointee) => {
                let is_untyped = self.untyped_spaces.contains(&space);
                self.pointer_type(space, pointee.filter(|_| !is_untyped), None)
            }
            TypeKind::Matrix(matrix) => {
                let column = self.bare(matrix.column);
                self.declare_type(Spv::TypeMatrix, &[column, matrix.columns])
            }
            TypeKind::Array(array) => self.array(ty, array, form, None),
            TypeKind::Struct(_) => self.structure(ty, form, &[]),
            TypeKind::Image(image) => self.image_type(image),
            TypeKind::SampledImage(image) => {
                if image.dim == Dim::Buffer && self.needs.target() >= Some(Version::new(1, 6)) {
                    self.refuse("in SPIR-V 1.6, a texel buffer that is combined with a sampler");
                }
                let image = self.image_type(image);
                self.declare_type(Spv::TypeSampledImage, &[image])
            }
            TypeKind::Sampler => self.declare_type(Spv::TypeSampler, &[]),
            TypeKind::AccelerationStructure => {
                self.declare_type(Spv::TypeAccelerationStructureKHR, &[])
            }
            TypeKind::Buffer(space) => {
                let class = self.storage_class(space);
                self.declare_type(Spv::TypeBufferEXT, &[class])
            }
            TypeKind::RayQuery => self.declare_type(Spv::TypeRayQueryKHR, &[]),
            TypeKind::HitObject if self.has_nv_hit_objects() => {
                self.declare_type(Spv::TypeHitObjectNV, &[])
            }
            TypeKind::HitObject => self.declare_type(Spv::TypeHitObjectEXT, &[]),
            TypeKind::CooperativeMatrix(matrix) => self.cooperative_matrix(matrix),
            other => self.refuse(format_args!("the type {other:?}")),
        }
    }

    fn numeric(&mut self, ty: Type) -> Id {
        if ty.is_vector() {
            if ty.count() > 4 {
                self.needs.capability(Capability::LongVectorEXT);
            }
            let component = self.bare(ty.with_count(1));
            return self.declare_type(Spv::TypeVector, &[component, ty.count()]);
        }
        let scalar = ty.element().unwrap_or(Scalar::Bool);
        match scalar {
            Scalar::Bool => return self.declare_type(Spv::TypeBool, &[]),
            Scalar::I64 => self.needs.capability(Capability::Int64),
            Scalar::F64 => self.needs.capability(Capability::Float64),
            _ => self.needs.one_of(declaring(scalar)),
        }
        let (bits, is_signed) = (scalar.bits(), ty.sign() == Some(Sign::Signed));
        match pairs::float_encoding(scalar) {
            Some(encoding) => {
                self.needs.capability_of(OperandKind::FPEncoding, encoding);
                self.declare_type(Spv::TypeFloat, &[bits, encoding])
            }
            None if scalar.is_float() => self.declare_type(Spv::TypeFloat, &[bits]),
            None => self.declare_type(Spv::TypeInt, &[bits, is_signed.into()]),
        }
    }

    pub(super) fn array(
        &mut self,
        ty: Type,
        array: Array,
        form: Form,
        referent: Option<Type>,
    ) -> Id {
        let types = &self.module.types;
        let stride = match form {
            Form::Bare => None,
            // An array of blocks is an array of descriptors, which has no stride.
            Form::LaidOut if !types.is_block(types.innermost(ty)) => Some(types.stride(ty)),
            _ => array.stride,
        };
        let element = self.referring_type(array.element, form, referent);
        match array.length.map(|length| self.length(length, array.open_length)) {
            Some(length) => self.declare_strided(Spv::TypeArray, &[element, length], stride),
            None => self.declare_strided(Spv::TypeRuntimeArray, &[element], stride),
        }
    }

    /// A laid-out struct whose every member has `qualifiers`: the twin of `ty`, or else, as the
    /// second result tells, one that wraps it.
    pub(super) fn qualified_struct(&mut self, ty: Type, qualifiers: &[Decoration]) -> (Id, bool) {
        let types = &self.module.types;
        let mut decorations = vec![(Some(0), Decoration::Offset, Some(0))];
        match types.kind(ty) {
            TypeKind::Struct(_) => {
                return (self.structure(ty, Form::LaidOut, qualifiers), false);
            }
            TypeKind::Array(Array { length: None, .. }) => {
                decorations.push((None, Decoration::Block, None));
            }
            _ => {}
        }
        decorations.extend(qualifiers.iter().map(|&qualifier| (Some(0), qualifier, None)));
        matrix_decorations(types, 0, ty, Form::LaidOut, &mut decorations);
        let operands = Words::from_slice(&[self.ty(ty, Form::LaidOut)]);
        let key = Key { op: Spv::TypeStruct, operands, decorations, identity: None };
        (self.intern(key, false).0, true)
    }

    /// A struct whose every member has `added` too.
    fn structure(&mut self, ty: Type, form: Form, added: &[Decoration]) -> Id {
        let (module, members) = (self.module, self.module.types.members(ty));
        let operands = ((0..).zip(members))
            .map(|(index, it)| self.referring_type(it.ty, form, self.referent(ty, index, form)))
            .collect();
        let mut decorations = Decorations::new();
        if form == Form::LaidOut && self.buffer_blocks.as_ref().is_some_and(|it| it.contains(&ty)) {
            decorations.push((None, Decoration::BufferBlock, None));
        } else if form != Form::Bare && module.types.is_block(ty) {
            decorations.push((None, Decoration::Block, None));
        }
        for (index, member) in (0..).zip(members) {
            let own = decorations.len();
            member_decorations(&module.types, index, member, form, &mut decorations);
            for decoration in added.iter().map(|&decoration| (Some(index), decoration, None)) {
                if !decorations[own..].contains(&decoration) {
                    decorations.push(decoration);
                }
            }
        }
        let key = Key { op: Spv::TypeStruct, operands, decorations, identity: Some(ty) };
        let (id, is_new) = self.intern(key, false);
        if let (true, TypeKind::Struct(declared)) = (is_new, module.types.kind(ty)) {
            self.name(id, None, declared.name);
            (0..).zip(members).for_each(|(index, member)| self.name(id, Some(index), member.name));
            for (index, _) in module.member_annotations(ty) {
                self.annotate(id, Annotated::Member(ty, index));
            }
        }
        id
    }

    fn image_type(&mut self, image: Image) -> Id {
        use Capability::*;
        let has = |flag| image.flags.contains(flag);
        let (arrayed, multisampled) = (has(ImageFlags::ARRAYED), has(ImageFlags::MULTISAMPLED));
        let is_storage = has(ImageFlags::STORAGE);
        let [if_sampled, if_storage] = match image.dim {
            Dim::D1 => [Sampled1D, Image1D],
            Dim::Cube if arrayed => [SampledCubeArray, ImageCubeArray],
            Dim::Rect => [SampledRect, ImageRect],
            Dim::Buffer => [SampledBuffer, ImageBuffer],
            Dim::Subpass => [InputAttachment; 2],
            Dim::Tile => [TileImageColorReadAccessEXT; 2],
            _ if multisampled => [Shader, StorageImageMultisample],
            _ => [Shader; 2],
        };
        self.needs.unless_omitted(if is_storage { if_storage } else { if_sampled });
        self.needs.enumerant(OperandKind::Dim, image.dim.code());
        if is_storage && arrayed && multisampled {
            self.needs.unless_omitted(ImageMSArray);
        }
        if image.texel.and_then(Type::element) == Some(Scalar::I64) {
            self.needs.capability(Int64ImageEXT);
        }
        self.needs.enumerant(OperandKind::ImageFormat, image.format.code());
        let texel = match image.texel {
            Some(texel) => self.computed_type(texel),
            None => self.void(),
        };
        let usage = if is_storage { 2 } else { has(ImageFlags::SAMPLED).into() };
        let [depth, arrayed, multisampled] =
            [has(ImageFlags::DEPTH), arrayed, multisampled].map(u32::from);
        let (dim, format) = (image.dim.code(), image.format.code());
        self.declare_type(
            Spv::TypeImage,
            &[texel, dim, depth, arrayed, multisampled, usage, format],
        )
    }

    fn cooperative_matrix(&mut self, matrix: CooperativeMatrix) -> Id {
        self.needs.capability(match matrix.component.element() {
            Some(Scalar::BF16) => Capability::BFloat16CooperativeMatrixKHR,
            Some(Scalar::E4M3 | Scalar::E5M2) => Capability::Float8CooperativeMatrixEXT,
            _ => Capability::CooperativeMatrixKHR,
        });
        let component = self.computed_type(matrix.component);
        let scope = self.size(matrix.scope.code(), matrix.open_scope);
        let rows = self.size(matrix.rows.into(), matrix.open_rows);
        let columns = self.size(matrix.columns.into(), matrix.open_columns);
        let usage = self.uint(matrix.usage.code());
        self.declare_type(Spv::TypeCooperativeMatrixKHR, &[component, scope, rows, columns, usage])
    }

    pub(super) fn form(&self, space: Space) -> Form {
        use Space::*;
        match space {
            Uniform | Storage | PushConstant | Global | ShaderRecord => Form::LaidOut,
            Workgroup if self.workgroup_blocks => Form::LaidOut,
            Input | Output => Form::Interface,
            _ => Form::Bare,
        }
    }

    pub(super) fn pointer_type(
        &mut self,
        space: Space,
        pointee: Option<Type>,
        stride: Option<u32>,
    ) -> Id {
        let (class, form) = (self.storage_class(space), self.form(space));
        // Device addresses can be bitcast, so any pointee serves for one that has none.
        let Some(pointee) = pointee.or((space == Space::Global).then_some(Type::I32)) else {
            return self.declare_strided(Spv::TypeUntypedPointerKHR, &[class], stride);
        };
        self.need_storage(space, pointee);
        let is_struct = matches!(self.module.types.kind(pointee), TypeKind::Struct(_));
        if space == Space::Global && is_struct && stride.is_none() {
            return self.reference_type(pointee);
        }
        let pointee = self.ty(pointee, form);
        self.declare_strided(Spv::TypePointer, &[class, pointee], stride)
    }

    pub(super) fn storage_class(&mut self, space: Space) -> u32 {
        let Some(class) = pairs::Spaces::to_spirv(space).filter(|_| space != Space::Generic) else {
            return self.refuse(format_args!("the {space} address space"));
        };
        match space {
            Space::Global => self.needs.capability(Capability::PhysicalStorageBufferAddresses),
            Space::Storage if self.buffer_blocks.is_some() => return StorageClass::Uniform as u32,
            Space::HitObjectAttribute if self.has_nv_hit_objects() => {
                return StorageClass::HitObjectAttributeNV as u32;
            }
            _ => self.needs.enumerant(OperandKind::StorageClass, class as u32),
        }
        class as u32
    }

    fn narrow_scalars(&mut self, ty: Type) -> Narrow {
        if let Some(scalar) = ty.element() {
            return Narrow(u16::from(matches!(scalar.bits(), 4..=16)) << scalar as u16);
        }
        if let Some(&known) = self.declarations.narrow.get(&ty) {
            return known;
        }
        let types = &self.module.types;
        let parts = types.members(ty).iter().map(|member| member.ty).chain(types.element(ty));
        let found = Narrow(parts.fold(0, |set, part| set | self.narrow_scalars(part).0));
        self.declarations.narrow.insert(ty, found);
        found
    }

    /// Devices may store narrow scalars without being able to compute with them, so the two are
    /// needed apart.
    pub(super) fn need_storage(&mut self, space: Space, ty: Type) {
        use Capability::*;
        for scalar in self.narrow_scalars(ty).iter() {
            if scalar.bits() < 8 && !matches!(space, Space::Function | Space::Private) {
                self.refuse(format_args!("{scalar} in {space} memory"));
            }
            let [bytes, halves] = match space {
                Space::Storage | Space::Global => {
                    [StorageBuffer8BitAccess, StorageBuffer16BitAccess]
                }
                Space::Uniform => {
                    [UniformAndStorageBuffer8BitAccess, UniformAndStorageBuffer16BitAccess]
                }
                Space::PushConstant => [StoragePushConstant8, StoragePushConstant16],
                Space::Input | Space::Output => [Int8, StorageInputOutput16],
                Space::Workgroup if self.workgroup_blocks => [
                    WorkgroupMemoryExplicitLayout8BitAccessKHR,
                    WorkgroupMemoryExplicitLayout16BitAccessKHR,
                ],
                _ => return self.need_arithmetic(ty),
            };
            self.needs.unless_omitted(if scalar.bits() == 8 { bytes } else { halves });
        }
    }

    pub(super) fn need_arithmetic(&mut self, ty: Type) {
        for scalar in self.narrow_scalars(ty).iter() {
            match scalar {
                Scalar::I8 => self.needs.capability(Capability::Int8),
                Scalar::I16 => self.needs.capability(Capability::Int16),
                Scalar::F16 => self.needs.capability(Capability::Float16),
                _ => {}
            }
        }
    }

    pub(super) fn holds_only_stored(&mut self, ty: Type) -> bool {
        self.narrow_scalars(ty).iter().any(|scalar| self.is_only_stored(Type::scalar(scalar)))
    }

    /// spirv-val counts a bitcast to a pointer as arithmetic on all that the pointer leads to.
    pub(super) fn need_cast_to(&mut self, pointee: Type) {
        let (types, mut pending) = (&self.module.types, vec![pointee]);
        while let Some(ty) = pending.pop() {
            if self.declarations.cast_to.insert(ty) {
                self.need_arithmetic(ty);
                pending.extend(types.members(ty).iter().map(|member| member.ty));
                pending.extend(types.element(ty).or(types.pointee(ty)));
            }
        }
    }

    /// The type of a value that is more than loaded, converted and stored.
    pub(super) fn computed_type(&mut self, ty: Type) -> Id {
        self.need_arithmetic(ty);
        self.bare(ty)
    }
}

/// The capabilities that let a narrow type be declared, even where it is only converted.
pub(super) fn declaring(scalar: Scalar) -> &'static [Capability] {
    use Capability::{
        WorkgroupMemoryExplicitLayout8BitAccessKHR as Workgroup8,
        WorkgroupMemoryExplicitLayout16BitAccessKHR as Workgroup16, *,
    };
    match scalar {
        Scalar::I8 => &[Int8, StorageBuffer8BitAccess, StoragePushConstant8, Workgroup8],
        Scalar::I16 => &[
            Int16,
            StorageBuffer16BitAccess,
            StoragePushConstant16,
            StorageInputOutput16,
            Workgroup16,
        ],
        Scalar::F16 => &[
            Float16,
            StorageBuffer16BitAccess,
            StoragePushConstant16,
            StorageInputOutput16,
            Workgroup16,
        ],
        _ => &[],
    }
}

fn member_decorations(
    types: &Types,
    index: u32,
    member: &Member,
    form: Form,
    out: &mut Decorations,
) {
    let mut kept = Qualifiers::default();
    kept.flags = member.qualifiers.flags & spv2ir_ir::QualifierFlags::RELAXED;
    match form {
        Form::Bare => {}
        Form::LaidOut => {
            (kept.offset, kept.access) = (Some(member.offset()), member.qualifiers.access)
        }
        Form::Interface => kept = member.qualifiers,
    }
    qualifier_decorations(Some(index), &kept, out);
    matrix_decorations(types, index, member.ty, form, out);
}

fn matrix_decorations(types: &Types, index: u32, ty: Type, form: Form, out: &mut Decorations) {
    let inner = types.innermost(ty);
    let TypeKind::Matrix(matrix) = types.kind(inner) else { return };
    let (stride, row_major) = match (matrix.layout, form) {
        (_, Form::Bare) | (None, Form::Interface) => return,
        (Some(layout), _) => (layout.stride, layout.row_major),
        (None, Form::LaidOut) => (types.stride(inner), false),
    };
    let order = if row_major { Decoration::RowMajor } else { Decoration::ColMajor };
    out.extend([(Some(index), order, None), (Some(index), Decoration::MatrixStride, Some(stride))]);
}
