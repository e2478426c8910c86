//! The toolkit that every pass here is written with.
//!
//! | to | use |
//! |---|---|
//! | replace instructions | [`rewrite()`], [`try_rewrite`], or a [`Rewriter`] |
//! | run many lowerings in one walk | a [`Lowering`] for each, and [`lower_together`] |
//! | write code | the [`Builder`], or a [`formula()`] of [`Term`]s |
//! | note facts | a [`SideTable`], [`use_counts`], or a [`UseIndex`] |
//! | move code | [`move_inst`]; around new edges and copies, [`Temporaries`] |
//! | take phis and copies apart | [`split_phis`], and [`copy`] |
//! | ask and change small things | [`query`] and [`edit`] |
//! | make a quick walk of your own | [`walk`] |

pub mod copy;
mod each;
pub mod edit;
mod formula;
mod motion;
mod phis;
pub mod query;
mod side_table;
mod temporaries;
mod term;
pub(crate) mod together;
mod uses;
pub mod walk;

pub(crate) use each::swept;
pub use each::{Rewriter, remove_unused, rewrite, try_rewrite};
pub use formula::{Formula, formula};
pub use motion::move_inst;
pub(crate) use phis::split_phis_unswept;
pub use phis::{Splitting, split_phis};
pub use side_table::{Key, SideTable};
#[doc(no_inline)]
pub use spv2ir_ir::{Builder, InstBuf, Values};
pub use temporaries::Temporaries;
pub use term::Term;
pub use together::{Lowering, lower_together};
pub(crate) use uses::count_uses;
pub use uses::{UseIndex, use_counts};
