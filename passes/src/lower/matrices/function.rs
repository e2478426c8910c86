//! Gives each matrix value of a function a local, and replaces what defines and uses it.

use hashbrown::HashMap;
use spv2ir_ir::{
    Attr, Builder, Constant, Cursor, Destination, Function, Inst, InstBuf, Module, NewInst, Op,
    Region, Substitution, Type, Value, Values,
};

use super::code::{Code, Resources, Share};
use super::types::{Retyping, is_matrix};
use super::{Matrices, MatrixInstruction, refusal};
use crate::Error;
use crate::rewrite::edit::inherit_name;
use crate::rewrite::{Term, formula};

pub(super) struct Lowering<'l, 'o> {
    options: &'o Matrices,
    retyping: &'l mut Retyping<'o>,
    resources: &'l Resources,
    body: Region,
    /// Only the definition of a value writes its local, so a user needs no copy of its own.
    shares: HashMap<Value, Share>,
    /// Where a loop's parameter waits for the next trip, while its present value is still needed.
    next_shares: HashMap<Value, Share>,
    /// The parameters that point to where the function's matrices are returned.
    returned: Values,
    substitution: Substitution,
    changed: bool,
}

impl<'l, 'o> Lowering<'l, 'o> {
    /// Lowers a function, and returns whether that changed it.
    pub fn run(
        module: &mut Module,
        function: Function,
        options: &'o Matrices,
        retyping: &'l mut Retyping<'o>,
        resources: &'l Resources,
    ) -> Result<bool, Error> {
        let changed = retyping.signature(module, function)?;
        let Some(body) = module.function(function).body() else { return Ok(changed) };
        let (shares, next_shares, returned, substitution) = Default::default();
        let mut this = Self {
            options,
            retyping,
            resources,
            body,
            shares,
            next_shares,
            returned,
            substitution,
            changed,
        };
        if changed {
            this.replace_params(module, function)?;
        }
        let insts: Vec<Inst> = module.insts_in(body).map(|inst| inst.id()).collect();
        for &inst in &insts {
            this.substitution.apply(module, inst);
            this.retype(module, inst)?;
            this.inst(module, inst)?;
            module.check_room(0)?;
        }
        insts.into_iter().for_each(|inst| drop_matrices(module, inst));
        Ok(this.changed)
    }

    fn replace_params(&mut self, module: &mut Module, function: Function) -> Result<(), Error> {
        let old = Values::from_slice(module.region(self.body).params());
        let signature = module.function(function).split().clone();
        module.retain_params(self.body, |_, _| false);
        let new = Values::from_slice(module.add_params(self.body, signature.params()));
        self.returned = new[old.len()..].into();
        for (old, new) in old.into_iter().zip(new) {
            inherit_name(module, old, new);
            match module.types.as_matrix(module.type_of(old)) {
                Some(it) => drop(
                    self.shares.insert(old, Share { shape: self.retyping.shape(it)?, held: new }),
                ),
                None => self.substitution.replace(old, new),
            }
        }
        Ok(())
    }

    /// Changes the types of the pointers that an instruction defines, and of its constant ones.
    fn retype(&mut self, module: &mut Module, inst: Inst) -> Result<(), Error> {
        let view = module.inst(inst);
        let params = view.regions().iter().flat_map(|&it| module.region(it).params());
        let is_pointer = |&value: &Value| module.type_of(value).is_pointer();
        let defined: Values =
            view.results().iter().chain(params).copied().filter(is_pointer).collect();
        for value in defined {
            let ty = self.retyping.ty(module, module.type_of(value))?;
            self.changed |= ty != module.type_of(value);
            module.set_type(value, ty);
        }
        for position in 0..module.inst(inst).operands().len() {
            let old = module.inst(inst).operands()[position];
            if module.is_constant(old) && module.type_of(old).is_pointer() {
                let new = self.retyping.constant(module, old)?;
                module.operands_mut(inst)[position] = new;
                self.changed |= new != old;
            }
        }
        Ok(())
    }

    /// The share of a matrix value, which is made when it is first asked for.
    fn share(&mut self, module: &mut Module, value: Value) -> Result<Share, Error> {
        if let Some(share) = self.shares.get(&value) {
            return Ok(share.clone());
        }
        let matrix = module.types.as_matrix(module.type_of(value));
        let shape =
            self.retyping.shape(matrix.ok_or_else(|| refusal("a module that does not verify"))?)?;
        let component = Type::scalar(shape.component);
        let share = match module.as_constant(value) {
            None => shape.allocate(module, self.body)?,
            Some(Constant::Repeat(held)) => Share { shape, held },
            Some(Constant::Undef) => Share { shape, held: module.undef(component) },
            Some(_) => Share { shape, held: module.zero(component) },
        };
        Ok(self.shares.entry(value).or_insert(share).clone())
    }

    /// The shares of those values that are matrices.
    fn shares(&mut self, module: &mut Module, values: &[Value]) -> Result<Vec<Share>, Error> {
        let matrices: Values = values.iter().copied().filter(|&it| is_matrix(module, it)).collect();
        matrices.into_iter().map(|it| self.share(module, it)).collect()
    }

    fn write<T>(&self, b: &mut Builder<'_>, write: impl FnOnce(Code<'_, '_>) -> T) -> T {
        let Self { options, resources, body, .. } = *self;
        formula(b, |f| write(Code { f, body, options, resources, is_unrolled: false }))
    }

    fn inst(&mut self, module: &mut Module, id: Inst) -> Result<(), Error> {
        let inst = module.inst(id);
        let lacking =
            MatrixInstruction::of(inst).filter(|it| !self.options.instructions.contains(it));
        let mut values = inst.operands().iter().chain(inst.results());
        if lacking.is_none() && !values.any(|&it| is_matrix(module, it)) {
            return Ok(());
        }
        self.changed = true;
        let (results, inst) = (Values::from_slice(inst.results()), inst.to_buf());
        let operands = self.shares(module, inst.operands())?;
        let b = &mut Builder::replacing(module, id);
        match inst.op() {
            Op::Escape => self.shares.extend([(results[0], operands[0].clone())]),
            Op::Call => return self.call(b, &inst, operands, &results),
            Op::Return => {
                for (from, &held) in operands.iter().zip(&self.returned) {
                    self.write(b, |code| code.copy(from, &Share { held, ..from.clone() }));
                }
                return Ok(());
            }
            _ if b.module.edges(id).next().is_some() => return self.pass_on(b, &inst),
            _ => {
                let to = self.shares(b.module, &results)?.pop();
                let value = self.write(b, |code| match lacking {
                    Some(it) => code.multiply_tiles(&inst, it.tiles()).map(|it| Some(it.value)),
                    None => Ok(operation(code, &inst, operands, to)?.map(|it| it.value)),
                })?;
                value.into_iter().for_each(|it| self.substitution.replace(results[0], it));
            }
        }
        module.remove(id);
        Ok(())
    }

    /// Copies the matrices that a jump or the head of a construct carries.
    fn pass_on(&mut self, b: &mut Builder<'_>, inst: &InstBuf) -> Result<(), Error> {
        for edge in b.module.edges(inst.id()).collect::<Vec<_>>() {
            let received = Values::from_slice(b.module.received(edge.to));
            for (&from, to) in inst.operands()[edge.operands].iter().zip(received) {
                if !is_matrix(b.module, to) {
                    continue;
                }
                let (from, own) = (self.share(b.module, from)?, self.share(b.module, to)?);
                if let (Op::Loop, Destination::Start(body)) = (inst.op(), edge.to) {
                    let next = own.shape.clone().allocate(b.module, self.body)?;
                    let start = &mut Builder::new(b.module, Cursor::Start(body));
                    self.write(start, |code| code.copy(&next, &own));
                    self.next_shares.insert(to, next);
                }
                self.write(b, |code| code.copy(&from, self.next_shares.get(&to).unwrap_or(&own)));
                b.module.check_room(0)?;
            }
        }
        Ok(())
    }

    fn call(
        &mut self,
        b: &mut Builder<'_>,
        inst: &InstBuf,
        matrices: Vec<Share>,
        results: &[Value],
    ) -> Result<(), Error> {
        let (mut arguments, mut matrices) =
            (Values::from_slice(inst.operands()), matrices.into_iter());
        for argument in &mut arguments {
            let Some(share) = is_matrix(b.module, *argument).then(|| matrices.next()).flatten()
            else {
                continue;
            };
            *argument = share.held;
            if b.module.is_constant(share.held) {
                let copy = share.shape.clone().allocate(b.module, self.body)?;
                self.write(b, |code| code.copy(&share, &copy));
                *argument = copy.held;
            }
        }
        arguments.extend(self.shares(b.module, results)?.iter().map(|it| it.held));
        b.module.set_operands(inst.id(), &arguments);
        Ok(())
    }
}

/// Takes the matrices out of what a construct, a jump or a call carries.
fn drop_matrices(module: &mut Module, inst: Inst) {
    if !module.contains_inst(inst) {
        return;
    }
    let kept = |module: &Module, values: &[Value]| -> Vec<bool> {
        values.iter().map(|&it| !is_matrix(module, it)).collect()
    };
    let view = module.inst(inst);
    let (operands, results) = (kept(module, view.operands()), kept(module, view.results()));
    for region in view.regions().to_vec() {
        let params = kept(module, module.region(region).params());
        module.retain_params(region, |at, _| params[at]);
    }
    module.retain_operands(inst, |at, _| operands[at]);
    module.retain_results(inst, |at, _| results[at]);
}

/// Writes an op, given the shares of its matrices, and returns its result unless that is one.
fn operation<'f>(
    code: Code<'f, '_>,
    inst: &InstBuf,
    operands: Vec<Share>,
    to: Option<Share>,
) -> Result<Option<Term<'f>>, Error> {
    let operand = |position: usize| code.f.term(inst.operands()[position]);
    match (inst.op(), &operands[..], &to) {
        (Op::CmatLength, [of], _) => return Ok(Some(code.number(of.shape.layout.length()))),
        (Op::CmatExtract, [from], _) => return Ok(Some(code.extract(from, operand(1)))),
        (Op::CmatCoordinate, [of], _) => {
            return Ok(Some(
                code.f.vector(code.coordinate(&of.shape, code.confined(of, operand(1)))),
            ));
        }
        (Op::CmatInsert, [from], Some(to)) => code.insert(from, operand(1), operand(2), to),
        (Op::CmatSplat, _, Some(to)) => code.sized(&to.shape, 1).fill(to, |_| operand(0)),
        (Op::CmatLoad, _, Some(share)) | (Op::CmatStore, [share], _) => {
            code.transfer(inst, share)?
        }
        (Op::Load | Op::LoadAt, _, Some(share)) | (Op::Store | Op::StoreAt, [share], _) => {
            access_variable(code, inst, share);
        }
        (Op::CmatMulAdd, [a, b, c], Some(to)) => {
            code.multiply_add(
                [a, b, c].map(Share::clone),
                inst.matrix_operands().unwrap_or_default(),
                to,
            )?;
        }
        (Op::CmatReduce, [from], Some(to)) => code.reduce(inst, from, to)?,
        (Op::CmatConvert | Op::CmatTranspose, [from], Some(to)) => {
            let mut converted = from.clone();
            if let Some(op) = inst.alu() {
                converted = code.allocate(from.shape.with_component(to.shape.component))?;
                code.map(op, inst, &operands, &converted);
            }
            code.rearrange(&converted, to, inst.op() == Op::CmatTranspose)?;
        }
        (Op::CmatMap | Op::Freeze, _, Some(to)) => {
            let alike = operands.iter().map(|it| code.in_layout(it.clone(), &to.shape.layout));
            code.map(
                inst.alu().unwrap_or(inst.op()),
                inst,
                &alike.collect::<Result<Vec<_>, _>>()?,
                to,
            );
        }
        (Op::Select, [a, b], Some(to)) => {
            code.sized(&to.shape, 1)
                .fill(to, |at| code.get(a, at).or_else(operand(0), code.get(b, at)));
        }
        (op, ..) => return Err(refusal(format_args!("`{op}` on a matrix"))),
    }
    Ok(None)
}

/// Loads or stores the share that a variable holds.
fn access_variable(code: Code<'_, '_>, inst: &InstBuf, share: &Share) {
    let (base, component) = (inst.operands()[0], share.shape.component);
    let loads = matches!(inst.op(), Op::Load | Op::LoadAt);
    let offset =
        matches!(inst.op(), Op::LoadAt | Op::StoreAt).then(|| code.f.term(inst.operands()[1]));
    let mut attrs: Vec<Attr> = inst.attrs().into();
    for attr in &mut attrs {
        if let Attr::Align(align) = attr {
            *align = component.bytes().min(*align);
        }
    }
    let types = Vec::from_iter(loads.then_some(Type::scalar(component)));
    code.sized(&share.shape, 1).each(share.shape.layout.length(), |index| {
        let mut operands: Values = match offset {
            None => code.address(base, index).into(),
            Some(offset) => {
                let bytes =
                    (index * i64::from(component.bytes())).to(Op::UConvert, offset.scalar());
                [base, (offset + bytes).value][..].into()
            }
        };
        operands.extend((!loads).then(|| code.get(share, index).value));
        let new = NewInst::new(inst.op(), &operands, &types).attrs(&attrs).flags(inst.flags());
        let loaded = code.f.builder().results(new);
        loaded.into_iter().for_each(|it| code.set(share, index, code.f.term(it)));
    });
}
