//! Type declarations.

use rspirv::grammar::OperandKind;
use spirv::{AccessQualifier, Capability, Decoration};
use spv2ir_ir::{
    Array, CooperativeMatrix, Dim, Image, ImageFlags, ImageFormat, Matrix, MatrixUse, OpenLength,
    Sign,
};

use crate::builder::prelude::*;
use crate::builder::state::type_info::TypeInfo;
use crate::limits;

handlers! {
    Declarations {
        TypeVoid => type_void(),
        TypeBool => type_bool(),
        TypeInt => type_int(),
        TypeFloat => type_float(),
        TypeVector => type_vector(false),
        TypeVectorIdEXT => type_vector(true),
        TypeMatrix => type_matrix(),
        TypeImage => type_image(),
        TypeSampledImage => type_sampled_image(),
        TypeSampler => type_handle(TypeKind::Sampler),
        TypeEvent => type_handle(TypeKind::Event),
        TypeAccelerationStructureKHR => type_handle(TypeKind::AccelerationStructure),
        TypeRayQueryKHR => type_handle(TypeKind::RayQuery),
        TypeHitObjectEXT | TypeHitObjectNV => type_handle(TypeKind::HitObject),
        TypeBufferEXT => type_buffer(),
        TypeArray => type_array(true),
        TypeRuntimeArray => type_array(false),

        TypePointer => type_pointer(true),
        TypeUntypedPointerKHR => type_pointer(false),
        TypeForwardPointer => type_forward_pointer(),
        TypeFunction => type_function(),
        TypeCooperativeMatrixKHR => type_cooperative_matrix(),
    }
}

const STORAGE_8: &[Capability] = &[
    Capability::Int8,
    Capability::StorageBuffer8BitAccess,
    Capability::StoragePushConstant8,
    Capability::WorkgroupMemoryExplicitLayout8BitAccessKHR,
];
const STORAGE_16: &[Capability] = &[
    Capability::StorageBuffer16BitAccess,
    Capability::StoragePushConstant16,
    Capability::StorageInputOutput16,
    Capability::WorkgroupMemoryExplicitLayout16BitAccessKHR,
];

impl<'w> Builder<'w> {
    fn define_interned(&mut self, kind: Kind, definition: TypeKind) -> Result {
        let ty = self.module.types.intern(definition)?;
        self.define_type(kind, Some(ty))
    }

    fn type_void(&mut self, _: &mut Operands<'w>) -> Result {
        self.define_type(Kind::Void, None)
    }

    fn type_bool(&mut self, _: &mut Operands<'w>) -> Result {
        self.define_type(Kind::Scalar, Some(Type::BOOL))
    }

    fn type_int(&mut self, operands: &mut Operands<'w>) -> Result {
        let (width, signedness) = (operands.literal()?, operands.literal()?);
        let scalar = Scalar::int(width)
            .ok_or_else(|| error!(Unsupported, "Unhandled integer bit size: {width}"))?;
        ensure!(signedness <= 1, "the signedness must be 0 or 1, but is {signedness}");
        self.check_signedness(signedness)?;
        match scalar {
            Scalar::I8 => self.require_any(STORAGE_8, &"an 8-bit integer")?,
            Scalar::I16 => self.require_16_bits(
                &[Capability::Int16],
                "SPV_AMD_gpu_shader_int16",
                "a 16-bit integer",
            )?,
            Scalar::I64 => self.require_any(&[Capability::Int64], &"a 64-bit integer")?,
            _ => {}
        }
        let sign = if signedness == 1 { Sign::Signed } else { Sign::Unsigned };
        let ty = Type::scalar(scalar);
        self.define_type(Kind::Scalar, Some(if self.is_kernel() { ty } else { ty.with_sign(sign) }))
    }

    fn require_16_bits(
        &mut self,
        arithmetic: &[Capability],
        extension: &str,
        subject: &str,
    ) -> Result {
        if STORAGE_16.iter().any(|&capability| self.declared.has(capability))
            || self.declared.has_extension(extension)
        {
            return Ok(());
        }
        self.require_any(arithmetic, &subject)
    }

    fn type_float(&mut self, operands: &mut Operands<'w>) -> Result {
        let width = operands.literal()?;
        let encoding = operands
            .optional()
            .map(|number| self.enum_value(OperandKind::FPEncoding, number, pairs::encoded_float));
        let scalar = match (width, encoding.transpose()?) {
            (16, None) => {
                let arithmetic = [Capability::Float16, Capability::Float16Buffer];
                self.require_16_bits(
                    &arithmetic,
                    "SPV_AMD_gpu_shader_half_float",
                    "a 16-bit float",
                )?;
                Scalar::F16
            }
            (32, None) => Scalar::F32,
            (64, None) => {
                self.require_any(&[Capability::Float64], &"a 64-bit float").map(|()| Scalar::F64)?
            }
            (_, encoding) => encoding
                .filter(|scalar| scalar.bits() == width)
                .ok_or_else(|| error!(Unsupported, "Unhandled float bit size: {width}"))?,
        };
        self.define_type(Kind::Scalar, Some(Type::scalar(scalar)))
    }

    #[inline(always)]
    fn type_vector(&mut self, operands: &mut Operands<'w>, takes_id: bool) -> Result {
        let component = self.type_id(operands.id()?)?;
        let count =
            if takes_id { self.constant_u32(operands.id()?)? } else { operands.literal()? };
        let is_long = takes_id || self.declared.has(Capability::LongVectorEXT);
        ensure!(self.kind(component) == Kind::Scalar, "the component type must be a scalar");
        match count {
            2..=4 => {}
            1..=Type::MAX_COMPONENTS if is_long => {}
            8 | 16 => {
                self.require_any(&[Capability::Vector16], &"a vector of 8 or 16 components")?
            }
            _ => return Err(error!(Unsupported, "Unhandled vector size: {count}")),
        }
        self.define_type(
            Kind::Vector(component),
            Some(self.memory_type(component)?.with_count(count)),
        )
    }

    fn type_matrix(&mut self, operands: &mut Operands<'w>) -> Result {
        let (column_type, columns) = (self.type_id(operands.id()?)?, operands.literal()?);
        let column = self.memory_type(column_type)?;
        ensure!(
            column.is_float() && (2..=4).contains(&column.count()),
            "a column must be a vector of 2 to 4 floats"
        );
        ensure!((2..=4).contains(&columns), "a matrix has 2 to 4 columns, not {columns}");
        self.define_interned(
            Kind::Matrix(column_type),
            TypeKind::Matrix(Matrix::new(column, columns)),
        )
    }

    fn type_image(&mut self, operands: &mut Operands<'w>) -> Result {
        let sampled_type = self.type_id(operands.id()?)?;
        let texel = self.info(sampled_type).memory;
        let is_number = texel.is_some_and(|ty| ty.is_scalar() && !ty.is_bool());
        ensure!(
            is_number || self.kind(sampled_type) == Kind::Void,
            "the sampled type must be void or a numeric scalar"
        );
        let dim = self.enum_value(OperandKind::Dim, operands.literal()?, Dim::from_code)?;
        let mut flags = ImageFlags::empty();
        let none = ImageFlags::empty();
        let choices: [(&str, &[ImageFlags]); 4] = [
            ("Depth", &[none, ImageFlags::DEPTH, none]),
            ("Arrayed", &[none, ImageFlags::ARRAYED]),
            ("MS", &[none, ImageFlags::MULTISAMPLED]),
            ("Sampled", &[none, ImageFlags::SAMPLED, ImageFlags::STORAGE]),
        ];
        for (name, meanings) in choices {
            let value = operands.literal()?;
            flags |= *meanings
                .get(value as usize)
                .ok_or_else(|| error!(Invalid, "{name} cannot be {value}"))?;
        }
        let format =
            self.enum_value(OperandKind::ImageFormat, operands.literal()?, ImageFormat::from_code)?;
        if let Some(number) = operands.optional() {
            flags |= match self.enum_value(
                OperandKind::AccessQualifier,
                number,
                AccessQualifier::from_u32,
            )? {
                AccessQualifier::ReadOnly => ImageFlags::READABLE,
                AccessQualifier::WriteOnly => ImageFlags::WRITABLE,
                AccessQualifier::ReadWrite => ImageFlags::READABLE | ImageFlags::WRITABLE,
            };
        }
        self.define_interned(Kind::Handle, TypeKind::Image(Image::new(dim, texel, format, flags)))
    }

    fn type_sampled_image(&mut self, operands: &mut Operands<'w>) -> Result {
        let ty = self.memory_type(self.type_id(operands.id()?)?)?;
        let TypeKind::Image(image) = self.module.types.kind(ty) else {
            invalid!("Image Type must be an OpTypeImage")
        };
        self.check_sampled_dim(image, "Image Type operand of OpTypeSampledImage")?;
        self.define_interned(Kind::Handle, TypeKind::SampledImage(image))
    }

    fn type_handle(&mut self, _: &mut Operands<'w>, definition: TypeKind) -> Result {
        self.define_interned(Kind::Handle, definition)
    }

    fn type_buffer(&mut self, operands: &mut Operands<'w>) -> Result {
        let (_, space) = self.storage_class(operands.literal()?)?;
        ensure!(
            matches!(space, Space::Uniform | Space::Storage),
            "the storage class must be Uniform or StorageBuffer"
        );
        self.define_interned(Kind::Handle, TypeKind::Buffer(space))
    }

    #[inline(always)]
    pub fn array_stride(&mut self) -> Result<Option<u32>> {
        let mut stride = None;
        self.for_each_decoration(self.outcome.id, |builder, decoration, mut operands| {
            match decoration {
                Decoration::ArrayStride => stride = Some(operands.literal()?),
                Decoration::ArrayStrideIdEXT => {
                    stride = Some(builder.constant_u32(operands.id()?)?)
                }
                _ => {}
            }
            Ok(())
        })?;
        Ok(stride)
    }

    fn type_array(&mut self, operands: &mut Operands<'w>, has_length: bool) -> Result {
        let element_type = self.type_id(operands.id()?)?;
        let (length, open_length) = match has_length {
            true => {
                self.declared_length(operands.id()?, element_type).map(|it| (Some(it.0), it.1))?
            }
            false => (None, None),
        };
        let (element, stride) = (self.memory_type(element_type)?, self.array_stride()?);
        let mut array = Array::new(element, length.map(|length| length.max(1)), stride);
        array.open_length = open_length;
        self.define_interned(Kind::Array(element_type), TypeKind::Array(array))?;
        let TypeInfo { is_buffer_block, mut holds, .. } = *self.info(element_type);
        if let (Some(0), Some(latest)) = (length, self.types.last_mut()) {
            (latest.is_empty_array, holds.empty_array) = (true, true);
        }
        self.mark_aggregate(is_buffer_block, holds);
        Ok(())
    }

    /// The length at the defaults, and what gives it if it stays open. A kernel's layouts are all
    /// implied, and so are needed at once, as is each element that holds an empty array.
    fn declared_length(&mut self, id: Id, element: TypeId) -> Result<(u32, Option<OpenLength>)> {
        if self.options.open_spec_constants
            && let (value, object) = self.typed_value(id)?
            && self.module.as_open(value).is_some()
            && !self.is_kernel()
            && !self.info(element).holds.empty_array
        {
            let is_signed =
                self.memory_type(object.ty)?.sign() == Some(Sign::Signed) || self.has_wrapped(id);
            if let Some(length) = self.module.default_size(value, is_signed) {
                return Ok((length, Some(OpenLength::new(value, is_signed))));
            }
        }
        Ok((self.array_length_operand(id)?, None))
    }

    fn array_length_operand(&mut self, id: Id) -> Result<u32> {
        let bits = self.constant_int(id)?;
        let ty = self.object(id).and_then(|object| self.memory_type(object.ty))?;
        let signed = ty.element().map_or(0, |scalar| scalar.sign_extend(bits));
        let is_too_low = match signed {
            1.. => false,
            0 => true,
            _ => ty.sign() == Some(Sign::Signed) || self.has_wrapped(id),
        };
        if !is_too_low {
            return self.constant_u32(id);
        }
        ensure!(self.excuse_size(id, "length", signed)?, "the length %{id} must be at least 1");
        Ok(0)
    }

    pub fn type_list(&mut self, ids: &[Id], limit: usize, what: &str) -> Result<TypeList> {
        if ids.len() > limit {
            return Err(error!(Limit, "it has {} {what}, over the limit of {limit}", ids.len()));
        }
        let start = self.type_lists.len() as u32;
        for &id in ids {
            let ty = self.type_id(id)?;
            self.memory_type(ty)?;
            self.type_lists.push(ty);
        }
        Ok(TypeList { start, len: ids.len() as u32 })
    }

    fn type_function(&mut self, operands: &mut Operands<'w>) -> Result {
        let result = self.type_id(operands.id()?)?;
        ensure!(
            !matches!(self.kind(result), Kind::Function(..)),
            "a function cannot return a function"
        );
        let params = self.type_list(operands.rest(), limits::PARAMETERS, "parameters")?;
        self.define_type(Kind::Function(result, params), None)
    }

    fn type_cooperative_matrix(&mut self, operands: &mut Operands<'w>) -> Result {
        let component_type = self.type_id(operands.id()?)?;
        let (component, id) = (self.memory_type(component_type)?, operands.id()?);
        let open_scope = Some(self.value(id)?).filter(|&it| self.module.as_open(it).is_some());
        let scope = match open_scope.and_then(|open| self.module.default_scope(open)) {
            Some(default) => default,
            None => self.execution_scope(id)?,
        };
        let mut extent = || -> Result<(u16, Option<Value>)> {
            let id = operands.id()?;
            let value = self.value(id)?;
            if self.module.as_open(value).is_some()
                && let Some(default) = self.module.default_size(value, false)
            {
                return Ok((default, Some(value)));
            }
            let count = self.constant_u32(id)?;
            let count = self.size_or_one(id, "matrix size", count)?;
            count.try_into().map(|count| (count, None)).map_err(|_| {
                error!(Limit, "{count} rows or columns are over the limit of {}", u16::MAX)
            })
        };
        let ((rows, open_rows), (columns, open_columns)) = (extent()?, extent()?);
        let usage = self.constant_u32(operands.id()?)?;
        let usage =
            self.enum_value(OperandKind::CooperativeMatrixUse, usage, MatrixUse::from_code)?;
        let mut matrix = CooperativeMatrix::new(component, scope, rows, columns, usage);
        (matrix.open_rows, matrix.open_columns, matrix.open_scope) =
            (open_rows, open_columns, open_scope);
        self.define_interned(
            Kind::CooperativeMatrix(component_type),
            TypeKind::CooperativeMatrix(matrix),
        )
    }
}
