//! Passes from IR to IR, and the analyses that they and backends use.
#![forbid(unsafe_code)]
