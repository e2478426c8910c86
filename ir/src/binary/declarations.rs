//! All that stands outside of functions' bodies, written and read in the same order.

use super::{Reader, Result, Writer, invalid};
use crate::{
    Annotated, Annotation, Features, FunctionDef, IntrinsicDef, Module, Rule, Type, VariableDef,
};

impl Writer<'_> {
    pub(super) fn declarations(&mut self) {
        // Every field is named, so that a new one does not compile until it is stored.
        let Module {
            memory_model,
            entry_points,
            spec_constants,
            descriptor_sizes,
            features,
            variables,
            functions,
            intrinsics,
            source_files,
            // These are stored where they are used.
            environment: _,
            types: _,
            annotations: _,
            source_lines: _,
            regions: _,
            insts: _,
            values: _,
            value_lists: _,
            region_lists: _,
            attrs: _,
            bits: _,
            constants: _,
            names: _,
            // These belong to the process.
            brand: _,
            memory_limit: _,
            hasher: _,
            op_index: _,
        } = self.module;
        // Defining them all first keeps their order.
        variables.values().for_each(|def| _ = self.global_number(def.pointer()));
        self.put(memory_model).put(descriptor_sizes).put(source_files).put(spec_constants);
        self.put(&features.version).put(&features.names().len());
        features.names().for_each(|name| _ = self.text(name));
        for def in variables.values() {
            let VariableDef { name, qualifiers, initializer, linkage, space: _, ty: _, pointer: _ } =
                def;
            self.put(name).put(qualifiers).put(initializer).put(linkage);
        }
        self.put(&intrinsics.len());
        intrinsics.iter().for_each(|def| self.intrinsic(def));
        self.put(&functions.len());
        functions.values().for_each(|def| self.function(def));
        self.put(entry_points).define_what_code_uses();
        self.annotations();
    }

    fn intrinsic(&mut self, def: &IntrinsicDef) {
        let IntrinsicDef {
            name,
            param_rules,
            result_rules,
            properties,
            immediates,
            attrs,
            params: _,
            results: _,
        } = def;
        self.put(name).put(param_rules).put(result_rules);
        self.put(properties).put(immediates).put(attrs);
    }

    fn function(&mut self, def: &FunctionDef) {
        let FunctionDef { params, result, name, result_flags, flags, linkage, body: _, split: _ } =
            def;
        self.put(params).put(result).put(name).put(result_flags).put(flags).put(linkage);
    }

    /// Those of variables, and then those of members. An annotation may lead to another struct.
    fn annotations(&mut self) {
        let (module, mut next) = (self.module, 0);
        for (variable, _) in module.variables() {
            if let Some(annotation) = module.annotation(Annotated::Variable(variable)) {
                self.put(&true).put(&variable);
                self.annotation(&Annotation { pointee: None, ..annotation.clone() });
            }
        }
        self.put(&false);
        while let Some(&holder) = self.types.get(next) {
            for (position, annotation) in module.member_annotations(holder) {
                self.put(&true).put(&holder).put(&position).annotation(annotation);
            }
            next += 1;
        }
        self.put(&false);
    }

    fn annotation(&mut self, annotation: &Annotation) {
        let counter = annotation.counter.filter(|&it| self.module.variables.contains_key(it));
        self.put(&Annotation { counter, ..annotation.clone() });
    }
}

impl Reader<'_> {
    pub(super) fn declarations(&mut self) -> Result {
        self.module.memory_model = self.get()?;
        self.module.descriptor_sizes = self.get()?;
        self.module.source_files = self.get()?;
        self.module.spec_constants = self.get()?;
        self.features()?;
        for position in 0..self.variables.len() {
            let fields = (self.get()?, self.get()?, self.get()?, self.get()?);
            let def = self.module.variable_mut(self.variables[position]);
            (def.name, def.qualifiers, def.initializer, def.linkage) = fields;
        }
        (0..self.count(size_of::<IntrinsicDef>())?).try_for_each(|_| self.intrinsic())?;
        (0..self.count(size_of::<FunctionDef>())?).try_for_each(|_| self.function())?;
        self.module.entry_points = self.get()?;
        self.annotations()
    }

    fn features(&mut self) -> Result {
        self.module.features.version = self.get()?;
        let count = self.count(size_of::<String>())?;
        if count > Features::MAX_NAMES {
            return Err(invalid("there are too many capabilities and extensions"));
        }
        for _ in 0..count {
            let name: String = self.get()?;
            self.module.features.add(name);
        }
        Ok(())
    }

    fn intrinsic(&mut self) -> Result {
        let (name, params, results): (_, Vec<Rule>, Vec<Rule>) =
            (self.text()?, self.get()?, self.get()?);
        let def = IntrinsicDef::new(name, &params, &results, self.get()?);
        let (immediates, attrs) = (self.get()?, self.get()?);
        self.module.push_intrinsic(IntrinsicDef { immediates, attrs, ..def });
        Ok(())
    }

    fn function(&mut self) -> Result {
        let (params, result) = (self.get()?, self.get()?);
        let function = self.module.add_function(params, result).map_err(invalid)?;
        self.take_room(size_of_val(self.module.function(function).split().params()))?;
        let fields = (self.get()?, self.get()?, self.get()?, self.get()?);
        let def = self.module.function_mut(function);
        (def.name, def.result_flags, def.flags, def.linkage) = fields;
        self.functions.push(function);
        Ok(())
    }

    fn annotations(&mut self) -> Result {
        while self.get()? {
            let variable = self.get()?;
            self.annotation(Annotated::Variable(variable))?;
        }
        while self.get()? {
            let (holder, position): (Type, u32) = (self.get()?, self.get()?);
            if position as usize >= self.module.types.members(holder).len() {
                return Err(invalid("an annotation is of a member that is not there"));
            }
            self.annotation(Annotated::Member(holder, position))?;
        }
        Ok(())
    }

    fn annotation(&mut self, subject: Annotated) -> Result {
        self.take_room(size_of::<(Annotated, Annotation)>())?;
        let annotation = self.get()?;
        self.module.annotations.insert(subject, annotation);
        Ok(())
    }
}
