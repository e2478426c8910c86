//! Specialization constants that the options leave open.
//!
//! Some operands, such as a scope, must be known for translation to go on. Their defaults then
//! stand in, and the module is translated again with the constants behind them fixed.

use std::cell::RefCell;
use std::collections::BTreeSet;

use spv2ir_ir::{Module, OpenWalk, TypeTraits};

use crate::builder::prelude::*;
use crate::builder::state::fail::opcode_name;
use crate::{Translation, limits};

/// One more translation fixes all that the first has needed. Only an error hides a need.
const MAX_RETRIES: usize = 3;

#[derive(Default)]
pub struct OpenConstants {
    /// What must not be open, with the offset of the instruction that needs it.
    needs: RefCell<Vec<(u32, Need)>>,
    /// The size that the built-in WorkgroupSize gives, and that of the current entry point's mode.
    pub built_in_size: Option<[Value; 3]>,
    pub mode_size: Option<[Value; 3]>,
}

#[derive(Clone, Copy)]
enum Need {
    Value(Value),
    Sizes(Type),
}

/// What a setting must be.
#[derive(Clone, Copy)]
pub enum SettingRule {
    MatrixOrder,
    ClusterSize,
}

impl Builder<'_> {
    pub fn leaves_open(&self, spec_id: u32) -> bool {
        self.options.open_spec_constants
            && !self.options.fixed.iter().any(|ids| ids.contains(&spec_id))
    }

    /// A value, or else what an open constant will be once it is fixed.
    #[cold]
    pub fn fix(&self, value: Value) -> Value {
        if self.module.as_open(value).is_some() {
            self.open.needs.borrow_mut().push((self.origin.word, Need::Value(value)));
        }
        self.module.at_defaults(value)
    }

    /// Fixes each size in a type, and in all that it points to.
    #[inline]
    pub fn fix_sizes(&self, ty: Type) {
        if self.module.types.all_traits().contains(TypeTraits::OPEN_SIZE) {
            self.open.needs.borrow_mut().push((self.origin.word, Need::Sizes(ty)));
        }
    }

    /// The bits of a scalar constant that translation cannot do without.
    #[inline(always)]
    pub fn needed_scalar(&self, value: Value) -> Option<u64> {
        self.module.as_scalar(value).or_else(|| self.module.as_scalar(self.fix(value)))
    }

    /// Writes an instruction with an attribute that the integer constant `id` gives, and defines its
    /// result if it has one. While that is open, a branch picks among the `choices`.
    pub fn write_with_setting(
        &mut self,
        id: Id,
        choices: &[u32],
        write: &dyn Fn(&mut Self, u32) -> Result<Option<Value>>,
    ) -> Result {
        let setting = self.value(id)?;
        let result = match self.module.as_open(setting) {
            Some(_) if self.type_of(setting) == Type::I32 && !choices.is_empty() => {
                let mut temporary = None;
                self.branch_on(setting, choices, write, &mut temporary)?;
                let load = |it| self.load_value(it, self.result_type()?, MemoryAccess::default());
                temporary.map(load).transpose()?
            }
            _ => self.constant_u32(id).and_then(|number| write(self, number))?,
        };
        result.map_or(Ok(()), |value| self.define_value(value))
    }

    /// If a setting is open, has specialization refuse the values that translation would.
    pub fn require_of_setting(&mut self, id: Id, rule: SettingRule) -> Result {
        let setting = self.value(id)?;
        if self.module.as_open(setting).is_none() || self.type_of(setting) != Type::I32 {
            return Ok(());
        }
        let (one, module) = (self.int32(1), &mut self.module);
        let holds = match rule {
            SettingRule::MatrixOrder => module.computed(Op::ULe, &[setting, one], Type::BOOL),
            SettingRule::ClusterSize => (module.computed(Op::BitCount, &[setting], Type::I32))
                .and_then(|count| module.computed(Op::IEq, &[count, one], Type::BOOL)),
        };
        let words = Attr::Format(module.add_name(match rule {
            SettingRule::MatrixOrder => {
                "a cooperative matrix layout is neither row-major nor column-major"
            }
            SettingRule::ClusterSize => "a cluster size is not a power of two",
        }));
        holds.map_or(Ok(()), |holds| self.effect(Op::Assume, &[holds], &[words]))
    }

    /// The last choice also takes the values that are not among them.
    #[cold]
    fn branch_on(
        &mut self,
        setting: Value,
        choices: &[u32],
        write: &dyn Fn(&mut Self, u32) -> Result<Option<Value>>,
        temporary: &mut Option<Value>,
    ) -> Result {
        if let [only] = *choices {
            let Some(value) = write(self, only)? else { return Ok(()) };
            let to = temporary.map_or_else(|| self.temporary(self.type_of(value)), Ok)?;
            return self.store_value(*temporary.insert(to), value, MemoryAccess::default());
        }
        let ((first, rest), number) = (choices.split_at(1), self.int32(choices[0]));
        let is_first =
            self.write(Op::IEq, &[setting, number], &[], Flags::empty(), &[Type::BOOL])?;
        self.write_if(is_first, |builder, holds| {
            let choices = if holds { first } else { rest };
            builder.branch_on(setting, choices, write, temporary).map(|()| true)
        })
    }

    /// The result of an op that only moves components, when its operands are numeric constants.
    pub fn move_components(&mut self, new: NewInst<'_>) -> Option<Value> {
        let (&first, &ty) = (new.operands.first()?, new.results.first()?);
        let mut component = |of: Value, index: u32| self.module.constant_component(of, index);
        let components: Option<Values> = match (new.op, new.attrs) {
            (Op::Extract, &[Attr::Index(index)]) => return component(first, index),
            (Op::Vector, _) => Some(new.operands.into()),
            (Op::Splat, _) => Some(Values::from_elem(first, ty.count() as usize)),
            (Op::Swizzle, &[Attr::Lanes(lanes)]) => {
                lanes.iter().map(|lane| component(first, lane)).collect()
            }
            (Op::Insert, &[Attr::Index(index)]) => (0..ty.count())
                .map(|lane| component(new.operands[usize::from(lane == index)], lane))
                .collect(),
            _ => None,
        };
        self.module.computed(Op::Vector, &components?, ty)
    }

    /// Ends a translation that has left constants open, by translating again if it must.
    #[cold]
    pub fn finish_open(mut self, outcome: Result) -> Result<Translation> {
        let (mut needed, mut reasons) = (BTreeSet::new(), Vec::new());
        for (at, ids) in self.needed_ids() {
            let user = self.words.get(at as usize).and_then(|&word| opcode_name(word as u16));
            reasons.push(format!("{} needs {}", user.unwrap_or_default(), list(&ids)));
            self.origin.word = if needed.is_empty() { at } else { self.origin.word };
            needed.extend(ids);
        }
        let mut options = self.options.clone();
        let cause = match outcome {
            Ok(()) if needed.is_empty() => {
                return Ok(Translation { module: self.module, warnings: self.warnings });
            }
            _ if !needed.is_empty() && options.fixed.len() < MAX_RETRIES => {
                options.fixed.push(needed.clone());
                reasons.join(", and ")
            }
            _ => {
                let constants = self.module.spec_constants.iter();
                needed = constants.filter(|it| it.open.is_some()).map(|it| it.id).collect();
                options.open_spec_constants = false;
                outcome.err().map_or(reasons.join(", and "), |it| it.diagnostic().message.clone())
            }
        };
        self.warnings.clear();
        let verdict = self.give_up_on(&needed, &cause).map_err(|error| self.locate(error));
        self.module = Module::new(self.module.environment());
        // A fault of the module itself comes first.
        options.requires_open = false;
        let mut translation = crate::builder::translate(self.words, &options)?;
        verdict?;
        translation.warnings.splice(..0, self.warnings);
        translation.warnings.truncate(limits::WARNINGS);
        Ok(translation)
    }

    /// Warns that these constants keep their defaults, or refuses the module if they may not.
    #[cold]
    pub fn give_up_on(&mut self, spec_ids: &BTreeSet<u32>, cause: &str) -> Result {
        let ids = list(spec_ids);
        if self.options.requires_open && !self.is_kernel() {
            return Err(error!(
                Options,
                "{ids} cannot stay open: {cause}; give the value with --spec, or fix all defaults with --freeze-spec"
            ));
        }
        self.warn(error!(Unsupported, "{ids} cannot stay open, so the default is used: {cause}"));
        Ok(())
    }

    /// The SpecIds that each instruction is the first to need.
    fn needed_ids(&self) -> Vec<(u32, BTreeSet<u32>)> {
        let (module, mut walk) = (&self.module, OpenWalk::default());
        let id = |value| module.as_open(value)?.id();
        let each = self.open.needs.take().into_iter().map(|(at, need)| {
            let behind = match need {
                Need::Value(value) => walk.value(module, value),
                Need::Sizes(ty) => walk.ty(module, ty),
            };
            (at, behind.into_iter().filter_map(id).collect::<BTreeSet<_>>())
        });
        each.filter(|(_, ids)| !ids.is_empty()).collect()
    }
}

fn list(spec_ids: &BTreeSet<u32>) -> String {
    let numbers: Vec<_> = spec_ids.iter().map(u32::to_string).collect();
    format!("SpecId{} {}", if numbers.len() == 1 { "" } else { "s" }, numbers.join(", "))
}
