//! Closes the specialization constants that are open.
//!
//! It works in place: each open constant, and each type that has an open size, is replaced by what
//! translation would have made of it with the same values.

mod closing;
mod empty_arrays;

use spv2ir_ir::{
    Annotated, Event, Function, Hazard, Linkage, Module, Name, Op, Param, Qualifiers, Space,
    Specialization, Type, TypeTraits, Values, Walk,
};

use self::closing::Closing;
use crate::Error;
use crate::rewrite::query::bodies;

/// What [`specialize`] has done.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Specialized {
    /// Whether any constant was open.
    pub progress: bool,
    /// A line for each size that the values make 0 or less, and for which 1 stands in.
    pub warnings: Vec<String>,
}

/// Gives each open specialization constant its value, or else its default. The module's handles
/// stay valid, but for those of types and constants. Optimize afterwards to fold what is now known.
///
/// # Errors
/// When a value does not fit its constant, or would change one that is not open, and when
/// translation would refuse the sizes or the settings that the values give.
///
/// # Examples
/// ```
/// # use spv2ir_ir::Specialization;
/// # use spv2ir_passes as passes;
/// let mut module = "
///     spec 3 samples: u32 = 4 open &samples
///     var @weights: workgroup [&samples x f32]"
/// .parse()?;
/// passes::specialize(&mut module, &Specialization::default().set(3, 16))?;
/// assert!(module.to_string().contains("var @weights: workgroup [16 x f32]"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn specialize(module: &mut Module, values: &Specialization) -> Result<Specialized, Error> {
    let chosen = choose(module, values)?;
    if module.check_specialized().is_ok() {
        return Ok(Specialized::default());
    }
    let mut closing = Closing::new(module, &chosen);
    let has_open_types = module.types.all_traits().contains(TypeTraits::OPEN_SIZE);
    if has_open_types {
        empty_arrays::guard(module, &mut closing)?;
        close_signatures(module, &mut closing)?;
    }
    close_declarations(module, &mut closing)?;
    close_code(module, &mut closing)?;
    for (spec, bits) in module.spec_constants.iter_mut().zip(chosen) {
        (spec.value, spec.open) = (bits, None);
    }
    if has_open_types {
        check_sizes(module)?;
    }
    Ok(Specialized { progress: true, warnings: closing.into_warnings() })
}

fn refusal(reason: impl ToString) -> Error {
    Error::Unsupported { pass: "specialize", reason: reason.to_string() }
}

/// The bits of each of the module's specialization constants.
fn choose(module: &Module, values: &Specialization) -> Result<Vec<u64>, Error> {
    values.check_ids(module)?;
    let each = module.spec_constants.iter().map(|spec| {
        let bits = values.bits(spec.id, spec.ty)?.unwrap_or(spec.value);
        if spec.open.is_none() && bits != spec.value {
            let id = spec.id;
            return Err(refusal(format_args!(
                "the specialization constant {id} is not open, so it cannot take another value"
            )));
        }
        Ok(bits)
    });
    each.collect()
}

fn close_declarations(module: &mut Module, closing: &mut Closing) -> Result<(), Error> {
    let variables = module.variables().map(|(it, def)| (it, def.ty(), def.initializer));
    for (variable, ty, initializer) in variables.collect::<Vec<_>>() {
        if let Some(ty) = ty {
            let ty = closing.ty(module, ty)?;
            module.retype_variable(variable, ty)?;
        }
        module.variable_mut(variable).initializer =
            initializer.map(|value| closing.value(module, value)).transpose()?;
    }
    close_annotations(module, closing)?;
    for position in 0..module.entry_points.len() {
        if let Some(open) = module.entry_points[position].open_workgroup_size.take() {
            let [x, y, z] = open.map(|it| closing.size(module, it, false, "workgroup size"));
            let size = [x?, y?, z?].map(|extent: u32| extent.max(1));
            module.entry_points[position].info.workgroup_size = Some(size);
        }
    }
    Ok(())
}

/// Closing makes new structs, which take over the annotations of the old.
fn close_annotations(module: &mut Module, closing: &mut Closing) -> Result<(), Error> {
    let annotations: Vec<_> = module.annotations().map(|(of, it)| (of, it.clone())).collect();
    for (subject, mut annotation) in annotations {
        if let Annotated::Member(holder, position) = subject {
            annotation.pointee = annotation.pointee.map(|ty| closing.ty(module, ty)).transpose()?;
            let holder = closing.ty(module, holder)?;
            *module.annotation_mut(Annotated::Member(holder, position)) = annotation;
        }
    }
    Ok(())
}

/// An aggregate of open size travels by pointer. If it turns out small enough to be split, the
/// signature declares that pointer instead, so that neither the body nor a call changes.
fn close_signatures(module: &mut Module, closing: &mut Closing) -> Result<(), Error> {
    for function in module.functions().map(|(function, _)| function).collect::<Vec<_>>() {
        let def = module.function(function);
        let (mut params, result) = (def.params.clone(), def.result);
        for param in &mut params {
            param.ty = match passing(module, closing, function, param.ty)? {
                Passing::AsBefore(ty) | Passing::Pointer(ty) => ty,
            };
        }
        let result = match result.map(|ty| passing(module, closing, function, ty)).transpose()? {
            Some(Passing::AsBefore(ty)) => Some(ty),
            Some(Passing::Pointer(ty)) => {
                params.push(Param::new(Name::EMPTY, ty, Qualifiers::default()));
                None
            }
            None => None,
        };
        module.retype_function(function, params, result)?;
    }
    Ok(())
}

enum Passing {
    AsBefore(Type),
    Pointer(Type),
}

fn passing(
    module: &mut Module,
    closing: &mut Closing,
    function: Function,
    old: Type,
) -> Result<Passing, Error> {
    let new = closing.ty(module, old)?;
    if module.types.split_count(old).is_some() || module.types.split_count(new).is_none() {
        return Ok(Passing::AsBefore(new));
    }
    if module.function(function).linkage != Linkage::Internal
        || module.entry_points.iter().any(|entry| entry.function == function)
    {
        return Err(refusal("an import, an export or a kernel passes an array of open length"));
    }
    Ok(Passing::Pointer(module.types.pointer(Space::Function, new)?))
}

fn close_code(module: &mut Module, closing: &mut Closing) -> Result<(), Error> {
    let mut met = Vec::new();
    for body in bodies(module) {
        let mut walk = Walk::new(body);
        while let Some(event) = walk.step(module) {
            let defined: Values = match event {
                Event::Enter(region) => module.region(region).params().into(),
                Event::Inst(inst)
                    if module.inst(inst).op() == Op::Assume
                        && module.inst(inst).format().is_some() =>
                {
                    closing.require(module, inst)?;
                    met.push(inst);
                    continue;
                }
                Event::Inst(inst) => {
                    for position in 0..module.inst(inst).operands().len() {
                        let old = module.inst(inst).operands()[position];
                        module.operands_mut(inst)[position] = closing.value(module, old)?;
                    }
                    module.inst(inst).results().into()
                }
                _ => continue,
            };
            for value in defined {
                let ty = closing.ty(module, module.type_of(value))?;
                module.set_type(value, ty);
            }
        }
    }
    met.into_iter().for_each(|inst| module.remove(inst));
    Ok(())
}

/// The rules that depend on sizes, those of memory safety among them, can only now be checked.
fn check_sizes(module: &Module) -> Result<(), Error> {
    if module.buffer_with_implied_overlap().is_some() {
        return Err(refusal(format_args!("with these values, {}", Hazard::ImpliedOverlap)));
    }
    module.verify().map_err(|error| refusal(format_args!("with these values, {error}")))
}
