//! The arguments of OpenCL kernels.

use spv2ir_ir::{
    self as ir, Function, FunctionDef, ImageFlags, Module, Op, Param, QualifierFlags, Space,
    TypeKind,
};

#[cfg(feature = "serde")]
use super::json;
use super::{Access, Error, Reflector, Type};

stored! {
    /// An argument of a kernel.
    pub struct Argument {
        /// Its source name, which may be empty.
        pub name: String,
        /// What the application passes.
        pub kind: ArgumentKind,
        /// Where a buffer or local memory lies.
        #[cfg_attr(feature = "serde", serde(default, with = "json::optional_word"))]
        pub space: Option<Space>,
        /// Its size in bytes. All but a value have the size of an address.
        pub size: u64,
        /// Its alignment in bytes.
        pub align: u32,
        /// The alignment that a buffer or local memory needs, when it is known.
        pub pointee_align: Option<u32>,
        /// What its declaration allows the kernel to do with the memory or the image.
        pub access: Access,
        /// Whether it is the only pointer to its memory.
        pub restrict: bool,
        /// Its type.
        #[cfg_attr(feature = "serde", serde(rename = "type"))]
        pub ty: Type,
    }

    /// A kind of argument.
    #[derive(Copy, Eq, Hash)]
    pub enum ArgumentKind {
        /// A scalar, a vector or a struct, whose bytes are copied.
        Value,
        /// A pointer to global or constant memory.
        Buffer,
        /// A pointer to workgroup memory, whose size the launch gives.
        Local,
        /// An image.
        Image,
        /// A sampler.
        Sampler,
    }
}

impl Reflector<'_> {
    pub(super) fn arguments(&mut self, kernel: Function) -> Result<Vec<Argument>, Error> {
        let kernel = self.module.function(kernel);
        let wrapped = wrapped_function(self.module, kernel).map_or(&[][..], |it| &it.params);
        let argument = |(position, param): (usize, &Param)| {
            let inner = wrapped.get(position).filter(|_| param.name.is_empty());
            self.argument(inner.unwrap_or(param).name, param)
        };
        kernel.params.iter().enumerate().map(argument).collect()
    }

    fn argument(&mut self, name: ir::Name, param: &Param) -> Result<Argument, Error> {
        let (types, qualifiers) = (&self.module.types, param.qualifiers);
        let is_copied = qualifiers.flags.contains(QualifierFlags::BY_VALUE);
        let ty = types.pointee(param.ty).filter(|_| is_copied).unwrap_or(param.ty);
        let declared = Access::allowed_by(qualifiers.access);
        let (kind, access) = match types.kind(ty) {
            TypeKind::Pointer(Space::Workgroup, _) => (ArgumentKind::Local, declared),
            TypeKind::Pointer(Space::Constant, _) => (ArgumentKind::Buffer, Access::Read),
            TypeKind::Pointer(..) => (ArgumentKind::Buffer, declared),
            TypeKind::Image(ir::Image { flags, .. }) => {
                let writes = flags.contains(ImageFlags::WRITABLE);
                let reads = flags.contains(ImageFlags::READABLE) || !writes;
                (ArgumentKind::Image, Access::new(reads, writes))
            }
            TypeKind::Sampler => (ArgumentKind::Sampler, Access::Read),
            _ => (ArgumentKind::Value, Access::Read),
        };
        let passed = match kind {
            ArgumentKind::Value => ty,
            _ => self.module.environment().address_type(),
        };
        let pointee_align = qualifiers.align.or(types.pointee(ty).map(|it| types.align(it)));
        Ok(Argument {
            name: self.name(name)?,
            kind,
            space: ty.space(),
            size: types.size(passed),
            align: qualifiers.align.filter(|_| is_copied).unwrap_or(types.align(passed)),
            pointee_align: pointee_align.filter(|_| ty.is_pointer()),
            access,
            restrict: qualifiers.access.contains(ir::Access::RESTRICT),
            ty: self.ty(ty)?,
        })
    }
}

/// The function that a kernel only hands its arguments to. LLVM's translator makes each kernel
/// such a wrapper, and may name the parameters of the inner function alone.
fn wrapped_function<'m>(module: &'m Module, kernel: &FunctionDef) -> Option<&'m FunctionDef> {
    let body = module.region(kernel.body()?);
    let call = body.insts().next().filter(|it| it.operands() == body.params())?;
    let returns = module.inst(call.next()?).op() == Op::Return;
    Some(module.function(call.callee()?)).filter(|_| returns)
}
