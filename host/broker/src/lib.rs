//! Shows a provider the files, databases and processes that its grants cover, and nothing else.
//! It knows no agent, no record format and nothing of Wasm.

mod database;
mod files;
pub mod follow;
mod location;
mod packed;
mod pattern;
pub mod process;
mod root;
mod stamp;
mod types;
pub mod watch;

pub use files::Files;
pub use location::{expand, without_links};
pub use stamp::Stamp;
pub use types::{Denial, Entry, Place, Value};
