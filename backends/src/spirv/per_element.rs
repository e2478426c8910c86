//! Per-element operations on cooperative matrices.
//!
//! Translation makes a loop of one, which asks for each component's coordinate. For a module that
//! lacks the capability for that, the loop's work becomes a function again. Only for the writer, the
//! loop is then a `call` that passes and returns matrices where its callee has components.

use std::borrow::Cow;

use hashbrown::HashSet;
use spirv::Op as Spv;
use spv2ir_ir::{
    Attr, Builder, Cloner, Cursor, Inst, InstRef, Module, Name, Op, Param, Qualifiers, Sign, Space,
    Substitution, Type, TypeTraits, Value, Values,
};
use spv2ir_passes::rewrite::query::bodies;
use spv2ir_passes::rewrite::{SideTable, use_counts};

use super::{Error, Writer};

pub(super) fn rebuild(module: &mut Cow<'_, Module>) -> Result<(), Error> {
    let has = |capability| module.features.names().any(|it| it == capability);
    if !module.types.all_traits().contains(TypeTraits::COOPERATIVE_MATRIX)
        || !has("CooperativeMatrixPerElementOperationsEXT")
        || has("CooperativeMatrixGetCoordinateEXT")
    {
        return Ok(());
    }
    let loops = module.insts_of(Op::Loop);
    let (found, uses) = (loops.filter_map(|head| PerElement::of(module, head)), use_counts(module));
    let found: Vec<_> = found.filter(|each| each.owns_locals(module, &uses)).collect();
    let (module, mut cloner, mut substitution) =
        (module.to_mut(), Cloner::new(), Substitution::new());
    for each in &found {
        let result = each.outline(module, &mut cloner).map_err(spv2ir_passes::Error::from)?;
        substitution.replace(module.inst(each.head).result(), result);
        module.check_room(0)?;
    }
    found.iter().for_each(|each| module.remove(each.head));
    bodies(module).into_iter().for_each(|body| substitution.apply_in(module, body));
    Ok(())
}

/// A loop that replaces each component of a matrix.
struct PerElement {
    head: Inst,
    index: Value,
    /// The instructions that compute the new component, and that component.
    work: Vec<Inst>,
    result: Value,
    /// The matrix, and then what else the work takes from outside.
    arguments: Vec<Value>,
    /// The locals and derefs that it takes from outside, which cannot be passed. A base comes before its users.
    derefs: Vec<Inst>,
    /// The values that the work defines, or that are among those two.
    known: HashSet<Value>,
}

impl PerElement {
    fn of(module: &Module, head: InstRef<'_>) -> Option<Self> {
        let is = |inst: &InstRef<'_>, op, operands: &[Value]| {
            inst.op() == op && inst.operands() == operands
        };
        let insts = |region| Vec::from_iter(module.region(region).insts());
        let (&[body, continuing], &[start, matrix]) = (head.regions(), head.operands()) else {
            return None;
        };
        let (&[index, so_far], &[carried]) =
            (module.region(body).params(), module.region(continuing).params())
        else {
            return None;
        };
        let ([is_done, test, work @ .., insert, go_on], [next, repeat]) =
            (&insts(body)[..], &insts(continuing)[..])
        else {
            return None;
        };
        let (&[_, length], &[_, result, _], &[_, step]) =
            (is_done.operands(), insert.operands(), next.operands())
        else {
            return None;
        };
        let length_of =
            module.producer(length).filter(|it| it.op() == Op::CmatLength)?.operands()[0];
        let leaves = |arm: usize, construct: Inst, values: &[Value]| matches!(insts(test.regions()[arm])[..], [exit] if is(&exit, Op::Exit, values) && exit.target() == Some(construct));
        let counts_components = [start, step].map(|it| module.as_scalar(it)) == [Some(0), Some(1)]
            && module.type_of(length_of) == module.type_of(matrix)
            && is(is_done, Op::IEq, &[index, length])
            && is(test, Op::If, &[is_done.result()])
            && leaves(0, head.id(), &[so_far])
            && leaves(1, test.id(), &[])
            && is(insert, Op::CmatInsert, &[so_far, result, index])
            && is(go_on, Op::Continue, &[insert.result()])
            && go_on.target() == Some(head.id())
            && is(next, Op::IAdd, &[index, step])
            && is(repeat, Op::Repeat, &[next.result(), carried]);
        (counts_components && work.iter().any(|it| it.op() == Op::CmatCoordinate)).then_some(())?;
        let (head, work) = (head.id(), work.iter().map(|it| it.id()).collect());
        let (arguments, derefs, known) = (vec![matrix], Vec::new(), HashSet::from([matrix]));
        let mut each = Self { head, index, work, result, arguments, derefs, known };
        each.survey(module).map(|()| each)
    }

    /// Whether it gives the coordinate or the component that the present trip is for.
    fn is_given(&self, module: &Module, inst: InstRef<'_>) -> bool {
        matches!(inst.op(), Op::CmatCoordinate | Op::CmatExtract)
            && inst.operands()[1] == self.index
            && module.type_of(inst.operands()[0]) == module.type_of(self.arguments[0])
    }

    /// Finds what the work takes from outside, and fails if it cannot be a function.
    fn survey(&mut self, module: &Module) -> Option<()> {
        let mut constructs = HashSet::new();
        for top in self.work.clone().into_iter().map(|it| module.inst(it)) {
            if self.is_given(module, top) {
                let matrix =
                    Some(top.operands()[0]).filter(|&it| module.home(it) != Some(top.parent()))?;
                self.arguments.extend(self.known.insert(matrix).then_some(matrix));
                self.known.insert(top.result());
                continue;
            }
            let nested = top.regions().iter().flat_map(|&region| module.insts_in(region));
            for inst in [top].into_iter().chain(nested) {
                let stays = inst.target().is_none_or(|it| constructs.contains(&it));
                (stays && !matches!(inst.op(), Op::Return | Op::CmatCoordinate)).then_some(())?;
                inst.operands().iter().try_for_each(|&operand| self.take(module, operand))?;
                let params = inst.regions().iter().flat_map(|&it| module.region(it).params());
                self.known.extend(inst.results().iter().chain(params));
                constructs.extend((!inst.regions().is_empty()).then_some(inst.id()));
            }
        }
        self.take(module, self.result)
    }

    /// Whether nothing but the work uses its locals, so that they can move into the function.
    fn owns_locals(&self, module: &Module, uses: &SideTable<Value, u32>) -> bool {
        let derefs = || self.derefs.iter().map(|&it| module.inst(it));
        let is_own =
            |it: &InstRef<'_>| module.type_of(it.result()).space() == Some(Space::Function);
        let own: HashSet<Value> = derefs().filter(is_own).map(|it| it.result()).collect();
        let users = module.insts_in(module.inst(self.head).regions()[0]).chain(derefs());
        let inside = users.flat_map(|it| it.operands()).filter(|it| own.contains(*it)).count();
        inside == own.iter().map(|&it| uses[it] as usize).sum::<usize>()
    }

    /// The recursion follows the type that a chain of derefs starts at.
    fn take(&mut self, module: &Module, value: Value) -> Option<()> {
        let (ty, home) = (module.type_of(value), module.home(value));
        module.types.as_matrix(ty).is_none().then_some(())?;
        if home.is_none() || !self.known.insert(value) {
            return Some(());
        }
        (home != Some(module.inst(self.head).regions()[0])).then_some(())?;
        match module
            .producer(value)
            .filter(|it| matches!(it.op(), Op::Member | Op::Index | Op::Local))
        {
            Some(deref) => {
                deref.operands().iter().try_for_each(|&operand| self.take(module, operand))?;
                self.derefs.push(deref.id());
            }
            None if ty.is_numeric() || ty.space() == Some(Space::Global) => {
                self.arguments.push(value)
            }
            None => return None,
        }
        Some(())
    }

    /// Writes the function and the call, and returns the call's result.
    fn outline(
        &self,
        module: &mut Module,
        cloner: &mut Cloner,
    ) -> Result<Value, spv2ir_ir::TypeError> {
        let (matrix, unsigned) =
            (module.type_of(self.arguments[0]), Type::I32.with_sign(Sign::Unsigned));
        let component = module.types.element(matrix).unwrap_or(Type::F32);
        let types = self.arguments.iter().map(|&it| module.type_of(it));
        let types = [unsigned; 2]
            .into_iter()
            .chain(types.map(|it| if it == matrix { component } else { it }));
        let params = types.map(|ty| Param::new(Name::EMPTY, ty, Qualifiers::default())).collect();
        let function = module.add_function(params, Some(component))?;
        let body = module.add_body(function);
        let params = Values::from_slice(module.region(body).params());
        self.arguments.iter().zip(&params[2..]).for_each(|(&old, &new)| cloner.map_value(old, new));
        let place = Builder::new(module, Cursor::End(body)).vector(&params[..2]);
        for &id in self.derefs.iter().chain(&self.work) {
            let inst = module.inst(id);
            match inst.op() {
                _ if !self.is_given(module, inst) => {
                    cloner.clone_inst(module, id, Cursor::End(body));
                }
                Op::CmatCoordinate => cloner.map_value(inst.result(), place),
                _ => cloner.map_value(inst.result(), cloner.value(inst.operands()[0])),
            }
        }
        Builder::new(module, Cursor::End(body)).effect(
            Op::Return,
            &[cloner.value(self.result)],
            &[],
        );
        let operands = [&[module.undef(Type::I32); 2], &self.arguments[..]].concat();
        let mut b = Builder::new(module, Cursor::Before(self.head));
        Ok(b.value(Op::Call, &operands, &[Attr::Callee(function)], matrix))
    }
}

impl Writer<'_> {
    /// Writes a call that stands for a per-element operation, and returns whether it is one.
    pub(super) fn per_element(&mut self, inst: InstRef<'_>) -> bool {
        let (Some(callee), &[result]) = (inst.callee(), inst.results()) else { return false };
        let def = self.module.function(callee);
        if def.split().results() == [self.module.type_of(result)] {
            return false;
        }
        let mut operands = Vec::new();
        for (&value, param) in inst.operands().iter().zip(&def.params).skip(2) {
            operands.push(match self.module.type_of(value) {
                ty if ty.is_pointer() => self.pointer_argument(value),
                ty if ty.is_numeric() => self.get_as(value, param.ty),
                _ => self.get(value),
            });
        }
        operands.insert(1, self.function_ids[&callee]);
        self.with_operands(inst, Spv::CooperativeMatrixPerElementOpNV, &operands);
        true
    }
}
