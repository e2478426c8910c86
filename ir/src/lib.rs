//! The SSA IR.
