//! Entry points, functions, regions and instructions.

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use spv2ir::ir::{self, Attr, InstRef, Owner};

use super::{Block, Handle, Type, Value, Variable, blocks, classes, flag_names};

classes! {
    /// A function that an application can pick.
    EntryPoint(usize);
    /// A function, or the declaration of an import.
    Function(ir::Function);
    /// A list of instructions with parameters: a function's body, or an arm of a construct.
    Region(ir::Region);
    /// An instruction. It converts to its line of IR text.
    Instruction(ir::Inst);
}

impl EntryPoint {
    fn get(&self) -> &ir::EntryPoint {
        &self.0.module().entry_points[self.0.id]
    }
}

#[pymethods]
impl EntryPoint {
    #[getter]
    fn name(&self) -> &str {
        self.0.text(self.get().name)
    }

    #[getter]
    fn stage(&self) -> &'static str {
        self.get().stage.name()
    }

    #[getter]
    fn function(&self) -> Function {
        self.0.wrap(self.get().function)
    }

    #[getter]
    fn workgroup_size(&self) -> Option<(u32, u32, u32)> {
        self.get().info.workgroup_size.map(Into::into)
    }

    #[getter]
    fn interface(&self) -> Vec<Variable> {
        self.0.wrap_all(self.get().interface.iter().copied())
    }

    fn __repr__(&self) -> String {
        format!("<EntryPoint {} {:?}>", self.stage(), self.name())
    }
}

impl Function {
    fn get(&self) -> &ir::FunctionDef {
        self.0.module().function(self.0.id)
    }
}

#[pymethods]
impl Function {
    #[getter]
    fn name(&self) -> &str {
        self.0.text(self.get().name)
    }

    #[getter]
    fn param_types(&self) -> Vec<Type> {
        self.0.wrap_all(self.get().params.iter().map(|param| param.ty))
    }

    #[getter]
    fn result_type(&self) -> Option<Type> {
        self.get().result.map(|ty| self.0.wrap(ty))
    }

    #[getter]
    fn body(&self) -> Option<Region> {
        self.get().body().map(|body| self.0.wrap(body))
    }

    /// Every instruction in the order of the text, at any depth.
    fn instructions(&self) -> Vec<Instruction> {
        let insts = self.get().body().into_iter().flat_map(|body| self.0.module().insts_in(body));
        self.0.wrap_all(insts.map(InstRef::id))
    }

    /// The function as basic blocks, of which the first is the entry.
    fn blocks(&self, py: Python<'_>) -> Vec<Block> {
        crate::errors::released(py, || blocks::of(&self.0))
    }

    fn __repr__(&self) -> String {
        format!("<Function {}>", self.0.printer().function(self.0.id))
    }
}

impl Region {
    fn get(&self) -> ir::RegionRef<'_> {
        self.0.module().region(self.0.id)
    }
}

#[pymethods]
impl Region {
    #[getter]
    fn owner(&self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        match self.get().owner() {
            Owner::Function(id) => self.0.wrap::<_, Function>(id).into_py_any(py),
            Owner::Construct(id) => self.0.wrap::<_, Instruction>(id).into_py_any(py),
        }
    }

    #[getter]
    fn params(&self) -> Vec<Value> {
        self.0.wrap_all(self.get().params().iter().copied())
    }

    #[getter]
    fn instructions(&self) -> Vec<Instruction> {
        self.0.wrap_all(self.get().insts().map(InstRef::id))
    }

    #[getter]
    fn cases(&self) -> Vec<u64> {
        self.get().cases().to_vec()
    }

    #[getter]
    fn is_default(&self) -> bool {
        self.get().is_default()
    }
}

impl Instruction {
    fn get(&self) -> InstRef<'_> {
        self.0.module().inst(self.0.id)
    }

    fn attr(&self, py: Python<'_>, attr: Attr) -> PyResult<Py<PyAny>> {
        match attr {
            Attr::Target(id) => self.0.wrap::<_, Self>(id).into_py_any(py),
            Attr::Callee(id) => self.0.wrap::<_, Function>(id).into_py_any(py),
            Attr::Format(name) => self.0.text(name).into_py_any(py),
            Attr::Intrinsic(id) => (&self.0.module().intrinsic(id).name).into_py_any(py),
            _ => {
                let text = attr.to_string();
                let word = text.split_once('=').map_or("", |(_, word)| word);
                word.parse::<u32>().map_or_else(|_| word.into_py_any(py), |it| it.into_py_any(py))
            }
        }
    }
}

#[pymethods]
impl Instruction {
    #[getter]
    fn op(&self) -> &'static str {
        self.get().op().info().name
    }

    #[getter]
    fn operands(&self) -> Vec<Value> {
        self.0.wrap_all(self.get().operands().iter().copied())
    }

    #[getter]
    fn results(&self) -> Vec<Value> {
        self.0.wrap_all(self.get().results().iter().copied())
    }

    #[getter]
    fn attrs<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let attrs = PyDict::new(py);
        let intrinsic = self.get().intrinsic().map(|id| self.0.module().intrinsic(id));
        let mut immediates = intrinsic.into_iter().flat_map(|it| &it.immediates);
        for &attr in self.get().attrs() {
            let own = if let Attr::Immediate(_) = attr { immediates.next() } else { None };
            attrs.set_item(own.map_or(attr.key().name(), String::as_str), self.attr(py, attr)?)?;
        }
        Ok(attrs)
    }

    #[getter]
    fn flags(&self) -> Vec<String> {
        flag_names(self.get().flags())
    }

    #[getter]
    fn properties(&self) -> Vec<String> {
        flag_names(self.get().properties())
    }

    #[getter]
    fn regions(&self) -> Vec<Region> {
        self.0.wrap_all(self.get().regions().iter().copied())
    }

    #[getter]
    fn parent(&self) -> Region {
        self.0.wrap(self.get().parent())
    }

    #[getter]
    fn word_offset(&self) -> Option<u32> {
        Some(self.get().origin().word).filter(|&word| word != 0)
    }

    #[getter]
    fn source(&self) -> Option<(&str, u32, u32)> {
        let line = self.0.module().source_line(self.get().origin().line?);
        Some((self.0.module().source_path(line.file), line.line, line.column))
    }

    fn __str__(&self) -> String {
        self.0.printer().inst(self.0.id).to_string()
    }

    fn __repr__(&self) -> String {
        format!("<Instruction {}>", self.__str__())
    }
}
