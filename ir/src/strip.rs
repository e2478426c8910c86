//! Removes what a module says about its source.

use crate::{Module, Name};

impl Module {
    /// Removes the names of values, variables, functions, parameters, structs, members and
    /// specialization constants. Entry points and linked symbols keep theirs, as they are found by them.
    pub fn strip_names(&mut self) {
        self.values.strip_names();
        self.types.strip_names();
        self.variables.values_mut().for_each(|def| def.name = Name::EMPTY);
        self.spec_constants.iter_mut().for_each(|spec| spec.name = Name::EMPTY);
        for def in self.functions.values_mut() {
            def.name = Name::EMPTY;
            def.params.iter_mut().for_each(|param| param.name = Name::EMPTY);
        }
    }

    /// Removes source lines, and the paths of their files.
    pub fn strip_lines(&mut self) {
        let insts: Vec<_> = self.insts.iter().map(|(inst, _)| inst).collect();
        insts.into_iter().for_each(|inst| self.insts[inst].origin.line = None);
        self.source_lines.clear();
        self.source_files.clear();
    }

    /// Removes HLSL's semantics, type names and links to counter buffers.
    pub fn strip_hlsl(&mut self) {
        self.annotations.retain(|_, it| {
            (it.semantics, it.user_type, it.counter) = Default::default();
            it.pointee.is_some()
        });
    }
}
