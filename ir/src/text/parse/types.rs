//! Reading types.

use super::lexer::Kind;
use super::{Parser, Result, fail};
use crate::vocabulary::Word;
use crate::{
    Array, CooperativeMatrix, Image, ImageFormat, Matrix, MatrixLayout, Member, OpenLength,
    Qualifiers, Scope, Type, TypeKind, Value,
};

impl Parser<'_> {
    pub(super) fn ty(&mut self) -> Result<Type> {
        if let Some(ty) = self.eat_with(Type::parse) {
            return Ok(ty);
        }
        if let Some(name) = self.eat_kind(Kind::Symbol('$')) {
            return self.types.find(name, "type");
        }
        let start = self.peek();
        let kind = self.nested(Self::type_kind)?;
        self.module.types.intern(kind).or_else(|error| fail(start, error))
    }

    fn type_kind(&mut self) -> Result<TypeKind> {
        let keyword = self.lexer.next();
        let parts: fn(&mut Self) -> Result<TypeKind> = match keyword.text {
            "[" => return self.array(),
            "sampler" => return Ok(TypeKind::Sampler),
            "acceleration_structure" => return Ok(TypeKind::AccelerationStructure),
            "ray_query" => return Ok(TypeKind::RayQuery),
            "hit_object" => return Ok(TypeKind::HitObject),
            "event" => return Ok(TypeKind::Event),
            "ptr" => Self::pointer,
            "matrix" => Self::matrix,
            "strided" => Self::strided,
            "cmat" => Self::cooperative_matrix,
            "image" => |parser| parser.image().map(TypeKind::Image),
            "sampled_image" => |parser| parser.image().map(TypeKind::SampledImage),
            "buffer" => |parser| parser.word("an address space").map(TypeKind::Buffer),
            _ => return fail(keyword, format_args!("expected a type, found {keyword}")),
        };
        self.expect("<")?;
        let kind = parts(self)?;
        self.expect(">")?;
        Ok(kind)
    }

    fn pointer(&mut self) -> Result<TypeKind> {
        let space = self.word("an address space")?;
        let pointee = if self.peek().text == ">" { None } else { Some(self.ty()?) };
        Ok(TypeKind::Pointer(space, pointee))
    }

    fn array(&mut self) -> Result<TypeKind> {
        let is_signed = self.lexer.second().kind == Kind::Symbol('&') && self.eat("signed");
        let has_length = is_signed || self.lexer.second().text == "x";
        let (length, open) = has_length.then(|| self.size(is_signed)).transpose()?.unzip();
        let open_length = open.flatten().map(|value| OpenLength { value, is_signed });
        let (element, stride) = (self.ty()?, self.stride()?);
        self.expect("]")?;
        Ok(TypeKind::Array(Array { element, length, stride, open_length }))
    }

    /// A count or an open constant, and its `x`.
    fn size<T>(&mut self, is_signed: bool) -> Result<(T, Option<Value>)>
    where
        T: TryFrom<u32> + TryFrom<i128>,
    {
        let Some(symbol) = self.eat_kind(Kind::Symbol('&')) else {
            return Ok((self.times()?, None));
        };
        let value = self.constants.find(symbol, "open constant")?;
        let default = self.module.default_size(value, is_signed);
        let Some(default) = default.filter(|_| self.module.as_open(value).is_some()) else {
            return fail(symbol, "a size must be an open integer whose default is in range");
        };
        self.expect("x")?;
        Ok((default, Some(value)))
    }

    /// A count and its `x`.
    fn times<T: TryFrom<u32>>(&mut self) -> Result<T> {
        let count = self.eat_with(|word| u32::parse(word)?.try_into().ok());
        let count = count.map_or_else(|| self.expected("a count that is in range"), Ok)?;
        self.expect("x")?;
        Ok(count)
    }

    fn stride(&mut self) -> Result<Option<u32>> {
        if !self.eat("stride") {
            return Ok(None);
        }
        self.expect("=")?;
        self.word("a stride").map(Some)
    }

    fn matrix(&mut self) -> Result<TypeKind> {
        let (columns, column) = (self.times()?, self.word("a vector type")?);
        let layout =
            self.stride()?.map(|stride| MatrixLayout { stride, row_major: self.eat("row_major") });
        Ok(TypeKind::Matrix(Matrix { column, columns, layout }))
    }

    fn strided(&mut self) -> Result<TypeKind> {
        let vector = self.word("a vector type")?;
        match self.stride()? {
            Some(stride) => Ok(TypeKind::Strided(vector, stride)),
            None => self.expected("`stride`"),
        }
    }

    fn cooperative_matrix(&mut self) -> Result<TypeKind> {
        let ((rows, open_rows), (columns, open_columns)) = (self.size(false)?, self.size(false)?);
        let (component, (scope, open_scope)) = (self.word("a scalar type")?, self.scope()?);
        Ok(TypeKind::CooperativeMatrix(CooperativeMatrix {
            rows,
            columns,
            open_rows,
            open_columns,
            component,
            scope,
            open_scope,
            usage: self.word("`a`, `b` or `accumulator`")?,
        }))
    }

    fn scope(&mut self) -> Result<(Scope, Option<Value>)> {
        let Some(symbol) = self.eat_kind(Kind::Symbol('&')) else {
            return Ok((self.word("a scope")?, None));
        };
        let value = self.constants.find(symbol, "open constant")?;
        match self.module.default_scope(value) {
            Some(default) => Ok((default, Some(value))),
            None => fail(symbol, "the default of this constant is not a scope"),
        }
    }

    fn image(&mut self) -> Result<Image> {
        Ok(Image {
            dim: self.word("an image's shape, such as `d2`")?,
            texel: self.eat_with(Type::parse),
            format: self.eat_with(ImageFormat::parse).unwrap_or(ImageFormat::Unknown),
            flags: self.flags(),
        })
    }

    pub(super) fn qualifiers(&mut self) -> Result<Qualifiers> {
        let mut qualifiers = Qualifiers::default();
        self.fields("a qualifier", |key, value| qualifiers.read(key, value))?;
        Ok(qualifiers)
    }

    pub(super) fn type_declaration(&mut self) -> Result<()> {
        let symbol = self.take(Kind::Symbol('$'), "a `$` name")?;
        self.expect("=")?;
        let ty = self.ty()?;
        self.types.define(symbol, ty)
    }

    pub(super) fn struct_declaration(&mut self) -> Result<()> {
        let (symbol, name) = self.declared_name('$')?;
        let flags = self.flags();
        self.expect("{")?;
        let mut members = Vec::new();
        loop {
            self.skip_blank_lines();
            if self.eat("}") {
                break;
            }
            let name = self.identifier("a member's name, `_` or `}`")?;
            self.expect(":")?;
            members.push(Member::new(name, self.ty()?, self.qualifiers()?));
            self.eat(",");
        }
        let ty = self.module.types.add_struct(name, flags, &mut members);
        self.types.define(symbol, ty.or_else(|error| fail(symbol, error))?)
    }
}
