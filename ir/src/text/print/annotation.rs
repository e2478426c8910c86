//! The `spirv` line and the `annotate` lines.

use std::fmt::{self, Formatter};

use super::Printer;
use super::declaration::section;
use crate::{Annotated, Annotation, Features};

impl Printer<'_> {
    pub(super) fn write_features(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let features = &self.module.features;
        if *features == Features::default() {
            return Ok(());
        }
        f.write_str("spirv")?;
        features.version.map_or(Ok(()), |version| write!(f, " {version}"))?;
        for name in features.names() {
            let is_word = name.starts_with(|letter: char| letter.is_ascii_alphabetic())
                && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
            if is_word { write!(f, " {name}") } else { write!(f, " {name:?}") }?;
        }
        writeln!(f)
    }

    pub(super) fn write_annotations(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let module = self.module;
        let members = self.names.declared_types.iter().flat_map(|&ty| {
            module.member_annotations(ty).map(move |(at, _)| Annotated::Member(ty, at))
        });
        let subjects = members.chain(module.variables().map(|(it, _)| Annotated::Variable(it)));
        let all = subjects.filter_map(|subject| Some((subject, module.annotation(subject)?)));
        section(f, all, |f, (subject, annotation)| self.write_annotation(f, subject, annotation))
    }

    fn write_annotation(
        &self,
        f: &mut Formatter<'_>,
        subject: Annotated,
        annotation: &Annotation,
    ) -> fmt::Result {
        let module = self.module;
        match subject {
            Annotated::Variable(variable) => write!(f, "annotate {}", self.variable(variable))?,
            Annotated::Member(ty, position) => write!(f, "annotate {} {position}", self.ty(ty))?,
        }
        for &semantic in &annotation.semantics {
            write!(f, " semantic={:?}", module.text(semantic))?;
        }
        if !annotation.user_type.is_empty() {
            write!(f, " user_type={:?}", module.text(annotation.user_type))?;
        }
        if let Some(counter) = annotation.counter.filter(|&it| module.variables.contains_key(it)) {
            write!(f, " counter={}", self.variable(counter))?;
        }
        match (subject, annotation.pointee) {
            (Annotated::Member(..), Some(pointee)) => write!(f, " pointee={}", self.ty(pointee)),
            _ => Ok(()),
        }
    }
}
