//! The calls to Vulkan.
//!
//! They are sound because modules are validated, each object outlives the work that uses it (see
//! [`run::Run`]), and robust buffer access keeps a wrong index inside its buffer.

mod dispatch;
mod draw;
mod driver;
mod kernel;
mod run;

pub use dispatch::{Buffer, Dispatch, Usage};
pub use draw::{Draw, Filter, Texel};
pub use driver::subgroup_size;
pub(crate) use kernel::{Bound, Plan};
