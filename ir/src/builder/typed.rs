//! A method of the [`Builder`] for each row of the op table.

use smallvec::SmallVec;

use super::{Argument, Builder};
use crate::attr::attr_type;
use crate::op::for_each_op;
use crate::*;

macro_rules! parameter {
    (Many) => { &[Value] };
    ($rule:ident) => { impl Into<Argument> };
}

macro_rules! arguments {
    ($list:ident: Many; $($one:ident: $rule:ident),*) => {{
        let listed = $list.iter().copied().map(Argument::Value);
        [$($one.into()),*].into_iter().chain(listed).collect::<SmallVec<[Argument; 4]>>()
    }};
    (; $($one:ident: $rule:ident),*) => { [$($one.into()),*] };
    ($next:ident: $own:ident $(, $rest:ident: $rules:ident)*; $($one:ident: $rule:ident),*) => {
        arguments!($($rest: $rules),*; $($one: $rule,)* $next: $own)
    };
}

/// Writes the method for one op. Constructs and jumps have none, since several are keywords.
macro_rules! method {
    // An intrinsic's method goes by its declaration.
    (Intrinsic $($rest:tt)*) => {};
    ($op:ident $name:ident $doc:literal [CONSTRUCT] $($rest:tt)*) => {};
    ($op:ident $name:ident $doc:literal [TERMINATOR $($property:ident)*] $($rest:tt)*) => {};
    ($op:ident $name:ident $doc:literal $properties:tt $operands:tt $results:tt
     [$(needs($($key:ident: $attr:ident),*))? $(may $may:tt)? $(roles $roles:tt)?]) => {
        method!(@result $op $results [$op $name $doc $operands ($($($key: $attr),*)?)]);
    };

    // How the results' types are known: there are none, they follow, or the caller gives them.
    (@result $op:ident () $row:tt) => { method!(@write $row effect () -> Inst); };
    (@result Vector $results:tt $row:tt) => { method!(@implied $row); };
    (@result $op:ident (Same) $row:tt) => { method!(@implied $row); };
    (@result $op:ident (SameAs $position:tt) $row:tt) => { method!(@implied $row); };
    (@result $op:ident (Element) $row:tt) => { method!(@implied $row); };
    (@result $op:ident (Pointee) $row:tt) => { method!(@implied $row); };
    (@result $op:ident (Bools) $row:tt) => { method!(@implied $row); };
    (@result $op:ident (BOOL) $row:tt) => { method!(@implied $row); };
    (@result $op:ident (I32) $row:tt) => { method!(@implied $row); };
    (@result $op:ident (I32X2) $row:tt) => { method!(@implied $row); };
    (@result $op:ident (I32X4) $row:tt) => { method!(@implied $row); };
    (@result $op:ident (F32) $row:tt) => { method!(@implied $row); };
    (@result $op:ident (F32X2) $row:tt) => { method!(@implied $row); };
    (@result $op:ident (F32X4) $row:tt) => { method!(@implied $row); };
    (@result $op:ident (Ints) $row:tt) => { method!(@write $row write_as (to: Scalar) -> Value); };
    (@result $op:ident (Floats) $row:tt) => { method!(@write $row write_as (to: Scalar) -> Value); };
    (@result $op:ident (Many) $row:tt) => { method!(@write $row write_many (types: &[Type]) -> Values); };
    (@result $op:ident $results:tt $row:tt) => { method!(@write $row apply_with (ty: Type) -> Value); };
    (@implied $row:tt) => { method!(@write $row write_implied () -> Value); };

    (@write [$op:ident $name:ident $doc:literal ($($operand:ident: $rule:ident $(($at:literal))?),*)
             ($($key:ident: $attr:ident),*)]
     $write:ident ($($given:ident: $ty:ty)?) -> $result:ty) => {
        #[doc = concat!("[`Op::", stringify!($op), "`]: ", $doc)]
        #[inline]
        pub fn $name(
            &mut self,
            $($operand: parameter!($rule),)*
            $($key: attr_type!($attr),)*
            $($given: $ty)?
        ) -> $result {
            let arguments: &[Argument] = &arguments!($($operand: $rule),*;);
            let operands = self.operands(Op::$op, arguments);
            self.$write(Op::$op, &operands, &[$(Attr::$attr($key)),*], $($given)?)
        }
    };
}

/// # A method for each op
///
/// Each takes the op's fixed operands, then the attributes that it needs, then the result's type
/// if that does not follow from the operands. It [folds](Self::fold) what it can. For optional
/// operands and attributes, use [`Self::apply_with`] or [`Self::inst`].
#[expect(clippy::too_many_arguments, reason = "a ray has that many operands")]
impl Builder<'_> {
    for_each_op!();
}

impl Builder<'_> {
    fn write_implied(&mut self, op: Op, operands: &[Value], attrs: &[Attr]) -> Value {
        self.apply_with(op, operands, attrs, self.result_type(op, operands))
    }

    fn write_as(&mut self, op: Op, operands: &[Value], attrs: &[Attr], to: Scalar) -> Value {
        self.apply_with(op, operands, attrs, self.module.type_of(operands[0]).with_element(to))
    }

    fn write_many(&mut self, op: Op, operands: &[Value], attrs: &[Attr], types: &[Type]) -> Values {
        self.results(NewInst::new(op, operands, types).attrs(attrs))
    }
}
