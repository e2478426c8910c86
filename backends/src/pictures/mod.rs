//! Views of a module for people: its control flow as a graph, and a page to explore it in.
//!
//! Both display as their text. `docs/pictures.md` describes them.
//!
//! ```
//! use spv2ir_backends::pictures::{Dot, Explorer};
//!
//! let module = "fn @double(%x: i32) -> i32 { %y = iadd %x, %x \n return %y }".parse()?;
//! assert!(Dot::new(&module).to_string().starts_with("digraph"));
//!
//! let mut page = Explorer::new("double", Default::default());
//! page.add_step("as written", &module);
//! assert!(page.to_string().contains("iadd %x, %x"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod dot;
mod explorer;

pub use dot::Dot;
pub use explorer::Explorer;
