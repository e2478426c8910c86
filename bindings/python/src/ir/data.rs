//! Values, variables and types.

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use spv2ir::ir::{self, Constant, Def, Sign, TypeKind};

use super::{Handle, Instruction, Region, classes, flag_names};

classes! {
    /// A result, a parameter, a constant or a variable's address. It converts to its IR text.
    Value(ir::Value);
    /// A variable.
    Variable(ir::Variable);
    /// A type. It converts to its IR text.
    Type(ir::Type);
    /// A member of a struct.
    Member((ir::Type, usize));
}

impl Value {
    fn def(&self) -> Def<'_> {
        self.0.module().def(self.0.id)
    }
}

fn number(py: Python<'_>, ty: ir::Type, bits: u64) -> PyResult<Py<PyAny>> {
    match ty.element() {
        Some(_) if ty.is_bool() => (bits != 0).into_py_any(py),
        Some(scalar) if scalar.is_float() => scalar.decode_float(bits).into_py_any(py),
        Some(scalar) if ty.sign() == Some(Sign::Signed) => scalar.sign_extend(bits).into_py_any(py),
        _ => bits.into_py_any(py),
    }
}

#[pymethods]
impl Value {
    #[getter]
    fn kind(&self) -> &'static str {
        match self.def() {
            Def::Result(_) => "result",
            Def::Param(_) => "param",
            Def::Variable(_) => "variable",
            Def::Constant(Constant::Undef) => "undef",
            _ => "constant",
        }
    }

    #[getter]
    fn name(&self) -> &str {
        self.0.text(self.0.module().value_name(self.0.id))
    }

    #[getter]
    fn r#type(&self) -> Type {
        self.0.wrap(self.0.module().type_of(self.0.id))
    }

    #[getter]
    fn producer(&self) -> Option<Instruction> {
        if let Def::Result(id) = self.def() { Some(self.0.wrap(id)) } else { None }
    }

    #[getter]
    fn region(&self) -> Option<Region> {
        if let Def::Param(id) = self.def() { Some(self.0.wrap(id)) } else { None }
    }

    #[getter]
    fn variable(&self) -> Option<Variable> {
        if let Def::Variable(id) = self.def() { Some(self.0.wrap(id)) } else { None }
    }

    #[getter]
    fn constant(&self, py: Python<'_>) -> PyResult<Option<Py<PyAny>>> {
        let Some(bits) = self.0.module().as_bits(self.0.id) else { return Ok(None) };
        let ty = self.0.module().type_of(self.0.id);
        let mut numbers =
            bits.iter().map(|&it| number(py, ty, it)).collect::<PyResult<Vec<_>>>()?;
        match numbers.len() {
            1 => Ok(numbers.pop()),
            _ => PyTuple::new(py, numbers)?.into_py_any(py).map(Some),
        }
    }

    #[getter]
    fn bits(&self) -> Option<Vec<u64>> {
        self.0.module().as_bits(self.0.id).map(<[u64]>::to_vec)
    }

    #[getter]
    fn parts(&self) -> Vec<Self> {
        let constant = self.0.module().as_constant(self.0.id);
        self.0.wrap_all(constant.iter().flat_map(Constant::parts).copied())
    }

    fn __str__(&self) -> String {
        self.0.printer().value(self.0.id).to_string()
    }

    fn __repr__(&self) -> String {
        format!("<Value {}>", self.__str__())
    }
}

impl Variable {
    fn get(&self) -> &ir::VariableDef {
        self.0.module().variable(self.0.id)
    }
}

#[pymethods]
impl Variable {
    #[getter]
    fn name(&self) -> &str {
        self.0.text(self.get().name)
    }

    #[getter]
    fn space(&self) -> &'static str {
        self.get().space().name()
    }

    #[getter]
    fn r#type(&self) -> Option<Type> {
        self.get().ty().map(|ty| self.0.wrap(ty))
    }

    #[getter]
    fn pointer(&self) -> Value {
        self.0.wrap(self.get().pointer())
    }

    #[getter]
    fn initializer(&self) -> Option<Value> {
        self.get().initializer.map(|value| self.0.wrap(value))
    }

    #[getter]
    fn set(&self) -> Option<u32> {
        self.get().qualifiers.set
    }

    #[getter]
    fn binding(&self) -> Option<u32> {
        self.get().qualifiers.binding
    }

    #[getter]
    fn location(&self) -> Option<u32> {
        self.get().qualifiers.location
    }

    #[getter]
    fn builtin(&self) -> Option<&'static str> {
        self.get().qualifiers.builtin.map(ir::BuiltIn::name)
    }

    #[getter]
    fn flags(&self) -> Vec<String> {
        [flag_names(self.get().qualifiers.access), flag_names(self.get().qualifiers.flags)].concat()
    }

    fn __repr__(&self) -> String {
        format!("<Variable {}>", self.0.printer().variable(self.0.id))
    }
}

impl Type {
    fn types(&self) -> &ir::Types {
        &self.0.module().types
    }

    /// The scalar or the vector that it is, whatever its layout.
    fn numeric(&self) -> Option<ir::Type> {
        match self.types().kind(self.0.id) {
            TypeKind::Numeric(ty) | TypeKind::Strided(ty, _) => Some(ty),
            _ => None,
        }
    }
}

#[pymethods]
impl Type {
    #[getter]
    fn kind(&self) -> &'static str {
        match self.types().kind(self.0.id) {
            TypeKind::Numeric(ty) if ty.is_scalar() => "scalar",
            TypeKind::Numeric(_) | TypeKind::Strided(..) => "vector",
            TypeKind::Pointer(..) => "pointer",
            TypeKind::Matrix(_) => "matrix",
            TypeKind::Array(_) => "array",
            TypeKind::Struct(_) => "struct",
            TypeKind::Image(_) => "image",
            TypeKind::Sampler => "sampler",
            TypeKind::SampledImage(_) => "sampled_image",
            TypeKind::CooperativeMatrix(_) => "cooperative_matrix",
            _ => "opaque",
        }
    }

    #[getter]
    fn scalar(&self) -> Option<&'static str> {
        self.numeric()?.element().map(ir::Scalar::name)
    }

    #[getter]
    fn count(&self) -> Option<u32> {
        self.numeric().map(ir::Type::count).or_else(|| self.types().child_count(self.0.id))
    }

    #[getter]
    fn element(&self) -> Option<Self> {
        self.types().element(self.0.id).map(|ty| self.0.wrap(ty))
    }

    #[getter]
    fn members(&self) -> Vec<Member> {
        self.0.wrap_all((0..self.types().members(self.0.id).len()).map(|at| (self.0.id, at)))
    }

    #[getter]
    fn space(&self) -> Option<&'static str> {
        self.0.id.space().map(ir::Space::name)
    }

    #[getter]
    fn pointee(&self) -> Option<Self> {
        self.types().pointee(self.0.id).map(|ty| self.0.wrap(ty))
    }

    #[getter]
    fn size(&self) -> u64 {
        self.types().size(self.0.id)
    }

    fn __str__(&self) -> String {
        self.0.printer().ty(self.0.id).to_string()
    }

    fn __repr__(&self) -> String {
        format!("<Type {}>", self.__str__())
    }
}

impl Member {
    fn get(&self) -> &ir::Member {
        let (ty, position) = self.0.id;
        &self.0.module().types.members(ty)[position]
    }
}

#[pymethods]
impl Member {
    #[getter]
    fn name(&self) -> &str {
        self.0.text(self.get().name)
    }

    #[getter]
    fn r#type(&self) -> Type {
        self.0.wrap(self.get().ty)
    }

    #[getter]
    fn offset(&self) -> u32 {
        self.get().offset()
    }
}
