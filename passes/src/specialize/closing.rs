//! What each constant and each type becomes, once the specialization constants have their values.

use hashbrown::{HashMap, HashSet};
use spv2ir_ir::{
    Constant, EntryPoint, EvalMode, Inst, Member, Module, NewInst, Open, OpenWalk, Type, TypeKind,
    TypeTraits, Value, Values,
};

use super::refusal;
use crate::Error;

/// Each warning looks at all that its size is computed from.
const MAX_WARNINGS: usize = 16;

#[derive(Default)]
pub(super) struct Closing {
    values: HashMap<Value, Value>,
    types: HashMap<Type, Type>,
    walk: OpenWalk,
    /// One entry point for each different set of float controls, once an expression needs them.
    controlling: Vec<EntryPoint>,
    /// The open arrays that turn out to have no element, and the types that are or hold one.
    empty: HashSet<Type>,
    holders: HashSet<Type>,
    warned: HashSet<(Value, &'static str)>,
    warnings: Vec<String>,
}

impl Closing {
    /// `chosen` has the bits of each of the module's specialization constants.
    pub fn new(module: &mut Module, chosen: &[u64]) -> Self {
        let mut closing = Self::default();
        for (position, &bits) in chosen.iter().enumerate() {
            let spec = module.spec_constants[position];
            closing.values.extend(spec.open.map(|open| (open, module.splat(spec.ty, bits))));
        }
        closing
    }

    pub fn into_warnings(self) -> Vec<String> {
        self.warnings
    }

    /// These two know only the types that [`Self::ty`] has seen.
    pub fn is_empty_array(&self, old: Type) -> bool {
        self.empty.contains(&old)
    }

    pub fn holds_empty_array(&self, old: Type) -> bool {
        self.holders.contains(&old)
    }

    #[inline]
    pub fn value(&mut self, module: &mut Module, old: Value) -> Result<Value, Error> {
        match module.as_constant(old) {
            None | Some(Constant::Bits(_)) => Ok(old),
            Some(_) => self.constant(module, old),
        }
    }

    /// The recursion follows an aggregate's type.
    fn constant(&mut self, module: &mut Module, old: Value) -> Result<Value, Error> {
        if let Some(&new) = self.values.get(&old) {
            return Ok(new);
        }
        if module.as_open(old).is_some() {
            return self.expression(module, old);
        }
        let ty = self.ty(module, module.type_of(old))?;
        let mut parts = module.as_constant(old).map_or(Vec::new(), |it| it.parts().to_vec());
        for part in &mut parts {
            *part = self.value(module, *part)?;
        }
        let content = match module.as_constant(old) {
            // The elements of an empty array are for another specialization.
            Some(Constant::Aggregate(_)) if self.is_empty_array(module.type_of(old)) => {
                Constant::Zero
            }
            Some(Constant::Aggregate(_)) => Constant::Aggregate(&parts),
            Some(Constant::Repeat(_)) => Constant::Repeat(parts[0]),
            Some(Constant::Address(base, offset)) => Constant::Address(base, offset),
            Some(Constant::Absolute(address)) => Constant::Absolute(address),
            Some(Constant::Zero) => Constant::Zero,
            Some(Constant::Undef) => Constant::Undef,
            _ => return Ok(old),
        };
        Ok(*self.values.entry(old).or_insert(module.constant(ty, content)))
    }

    fn expression(&mut self, module: &mut Module, root: Value) -> Result<Value, Error> {
        for old in self.walk.value(module, root) {
            if let Some(Open::Computed { op, operands, .. }) = module.as_open(old) {
                let operands: Values =
                    operands.iter().map(|it| *self.values.get(it).unwrap_or(it)).collect();
                let ty = module.type_of(old);
                let is_float = |&it: &Value| module.type_of(it).is_float();
                let new = if ty.is_float() || operands.iter().any(is_float) {
                    Some(self.fold_floats(module, old, &NewInst::new(op, &operands, &[ty]))?)
                } else {
                    module.computed(op, &operands, ty)
                };
                self.values.extend(new.map(|new| (old, new)));
            }
        }
        self.values.get(&root).copied().ok_or_else(|| refusal("the module does not verify"))
    }

    /// Folding asks every entry point, so it is shown only those whose float controls differ.
    fn fold_floats(
        &mut self,
        module: &mut Module,
        old: Value,
        new: &NewInst<'_>,
    ) -> Result<Value, Error> {
        if self.controlling.is_empty() {
            let mode = |it: &EntryPoint| EvalMode::default().float_controls(&it.info);
            for entry in &module.entry_points {
                if self.controlling.iter().all(|other| mode(other) != mode(entry)) {
                    self.controlling.push(entry.clone());
                }
            }
        }
        std::mem::swap(&mut module.entry_points, &mut self.controlling);
        let folded = module.fold(new);
        std::mem::swap(&mut module.entry_points, &mut self.controlling);
        folded.ok_or_else(|| {
            let (op, values) = (new.op, values_behind(module, old));
            refusal(format_args!(
                "the float controls of the entry points give {op} different results with {values}"
            ))
        })
    }

    /// Fails in the words of an `assume`, if the values make its condition false.
    pub fn require(&mut self, module: &mut Module, assume: Inst) -> Result<(), Error> {
        let (old, words) = (module.inst(assume).operands()[0], module.inst(assume).format());
        let new = self.value(module, old)?;
        if module.as_scalar(new) != Some(0) {
            return Ok(());
        }
        let words = module.text(words.unwrap_or_default()).escape_debug();
        Err(refusal(format_args!("{words} with {}", values_behind(module, old))))
    }

    /// The size that a constant gives. One below 1 is 0, with a warning.
    pub fn size<T: TryFrom<i128>>(
        &mut self,
        module: &mut Module,
        old: Value,
        is_signed: bool,
        what: &'static str,
    ) -> Result<T, Error> {
        let new = self.value(module, old)?;
        let number = module.default_number(new, is_signed).unwrap_or(0);
        let describe = || format!("a {what} is {number} with {}", values_behind(module, old));
        if number < 1 && self.warnings.len() < MAX_WARNINGS && self.warned.insert((old, what)) {
            self.warnings.push(format!("{}, so 1 stands in for it", describe()));
        }
        let size = number.max(0).try_into();
        size.map_err(|_| refusal(format_args!("{}, which is over the limit", describe())))
    }

    #[inline]
    pub fn ty(&mut self, module: &mut Module, old: Type) -> Result<Type, Error> {
        if old.is_numeric() || !module.types.all_traits().contains(TypeTraits::OPEN_SIZE) {
            return Ok(old);
        }
        if let Some(&new) = self.types.get(&old) {
            return Ok(new);
        }
        let new = self.new_type(module, old)?;
        Ok(*self.types.entry(old).or_insert(new))
    }

    fn new_type(&mut self, module: &mut Module, old: Type) -> Result<Type, Error> {
        module.check_room(0)?;
        let kind = match module.types.kind(old) {
            TypeKind::Pointer(space, Some(pointee)) => {
                TypeKind::Pointer(space, Some(self.ty(module, pointee)?))
            }
            TypeKind::Array(mut array) => {
                array.element = self.part(module, old, array.element)?;
                if let Some(open) = array.open_length.take() {
                    let length: u32 = self.size(module, open.value, open.is_signed, "length")?;
                    array.length = Some(length.max(1));
                    if length == 0 {
                        self.empty.insert(old);
                        self.holders.insert(old);
                    }
                }
                TypeKind::Array(array)
            }
            TypeKind::CooperativeMatrix(mut matrix) => {
                let sizes = [&mut matrix.rows, &mut matrix.columns];
                let open = [matrix.open_rows.take(), matrix.open_columns.take()];
                for (size, open) in sizes.into_iter().zip(open) {
                    if let Some(open) = open {
                        *size = self.size::<u16>(module, open, false, "matrix size")?.max(1);
                    }
                }
                if let Some(open) = matrix.open_scope.take() {
                    let number = self.value(module, open)?;
                    matrix.scope = module.default_scope(number).ok_or_else(|| {
                        refusal(format_args!(
                            "a matrix has no scope with {}",
                            values_behind(module, open)
                        ))
                    })?;
                }
                TypeKind::CooperativeMatrix(matrix)
            }
            TypeKind::Struct(declared) => {
                let mut members: Vec<Member> = module.types.members(old).to_vec();
                for member in &mut members {
                    member.ty = self.part(module, old, member.ty)?;
                }
                if members == module.types.members(old) {
                    return Ok(old);
                }
                return Ok(module.types.add_struct(declared.name, declared.flags, &mut members)?);
            }
            _ => return Ok(old),
        };
        Ok(module.types.intern(kind)?)
    }

    fn part(&mut self, module: &mut Module, whole: Type, old: Type) -> Result<Type, Error> {
        let new = self.ty(module, old)?;
        if self.holds_empty_array(old) {
            self.holders.insert(whole);
        }
        Ok(new)
    }
}

fn values_behind(module: &Module, size: Value) -> String {
    let behind = OpenWalk::default().value(module, size);
    let mut ids: Vec<u32> = behind.into_iter().filter_map(|it| module.as_open(it)?.id()).collect();
    ids.sort_unstable();
    ids.dedup();
    match &ids.iter().map(u32::to_string).collect::<Vec<_>>()[..] {
        [only] => format!("the present value of SpecId {only}"),
        all => format!("the present values of SpecIds {}", all.join(", ")),
    }
}
