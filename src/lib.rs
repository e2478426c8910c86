//! Translates SPIR-V into a NIR-style SSA IR.
