//! A typed, structured SSA IR for GPU programs, at the level of Mesa's NIR.
//!
//! A [`Module`] owns everything; the other types are small handles into it or views of it.
//! `docs/ir.md` is the reference for the semantics and the text form.
//!
//! Use it through the `spv2ir` crate, as `spv2ir::ir`. Items that these pages hide serve the other
//! crates of spv2ir, and may change in any release.
#![forbid(unsafe_code)]

#[macro_use]
mod vocabulary;

mod annotation;
mod arena;
mod attr;
mod binary;
#[doc(hidden)]
pub mod bit_graph;
mod brand;
mod builder;
mod builtin;
mod call_graph;
mod cloner;
mod constant;
mod copier;
mod edit;
mod entry_point;
mod eval;
mod features;
mod function;
mod inherited_access;
mod inst;
mod inst_buf;
#[doc(hidden)]
pub mod interface;
mod interner;
mod intrinsic;
mod jump;
mod list;
mod memory;
mod memory_limit;
mod module;
mod name;
mod non_uniform;
mod op;
mod op_index;
mod open;
mod origin;
mod region;
mod strip;
mod substitution;
mod text;
mod tile;
#[doc(hidden)]
pub mod tree;
mod types;
mod value;
mod value_list;
mod variable;
mod verify;
mod walk;

pub use annotation::{Annotated, Annotation};
pub use attr::{
    Attr, AttrKey, FastMath, Hints, Hit, Lanes, MatrixOperands, MatrixOrder, MatrixReduction,
    RayProperty, Roles, Rounding, Scan,
};
#[doc(hidden)]
pub use binary::seal_binary;
pub use binary::{BINARY_MAGIC, BINARY_VERSION, BinaryError};
pub use builder::{Argument, Builder};
pub use builtin::BuiltIn;
pub use call_graph::CallGraph;
pub use cloner::Cloner;
pub use constant::{Constant, LiteralSampler, SamplerAddressing, SpecConstant};
pub use copier::{Copier, Copies, CopyError};
pub use edit::{Cursor, NewInst};
pub use entry_point::{
    Bound, DerivativeGroup, EntryPoint, FloatControls, Interlock, Modes, Primitive, ShaderInfo,
    Spacing, Stage, Winding,
};
pub use eval::{EvalMode, Evaluator};
#[doc(hidden)]
pub use eval::{Format, Wide};
pub use features::{Features, ParseVersionError, Version};
pub use function::{Function, FunctionDef, FunctionFlags, Param, SplitSignature};
pub use inst::{Flags, Inst, InstRef};
pub use inst_buf::InstBuf;
pub use intrinsic::{Intrinsic, IntrinsicCall, IntrinsicDef};
pub use jump::{Destination, Edge};
pub use memory::{Access, AtomicOp, Scope, Semantics, Space};
pub use memory_limit::MemoryLimitError;
pub use module::{DescriptorSizes, Environment, MemoryModel, Module};
pub use name::Name;
#[doc(hidden)]
pub use op::op_reference;
pub use op::{Class, Op, OpInfo, Operand, Properties, Rule, SignatureError};
pub use open::{
    Open, OpenLength, OpenWalk, ParseSpecValueError, SpecValue, Specialization,
    SpecializationError, StillOpen,
};
pub use origin::{Origin, SourceFile, SourceLine, SourceLineId};
pub use region::{Owner, Region, RegionRef};
pub use substitution::Substitution;
pub use text::{FORMAT_VERSION, ParseError, PrintOptions, Printer};
pub use tile::{ParseTileError, Tile};
pub use types::{
    Array, Channel, CooperativeMatrix, Dim, Image, ImageFlags, ImageFormat, Matrix, MatrixLayout,
    MatrixUse, Member, Scalar, Sign, Struct, StructFlags, Type, TypeError, TypeKind, TypeTraits,
    Types,
};
pub use value::{Def, Value, Values};
pub use variable::{Linkage, QualifierFlags, Qualifiers, Variable, VariableDef};
pub use verify::VerifyError;
#[doc(hidden)]
pub use verify::{Hazard, HazardSite};
pub use walk::{Event, Walk};

/// The flag sets implement this crate's `Flags`, and return its iterators.
#[doc(no_inline)]
pub use bitflags;
/// [`Function`] and [`Variable`] are keys of this crate, so its `SecondaryMap` makes a side table.
#[doc(no_inline)]
pub use slotmap;
/// [`Values`] is this crate's vector.
#[doc(no_inline)]
pub use smallvec;
