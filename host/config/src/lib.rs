//! hive's folders, its settings, and the reading and writing of the files in them.
//!
//! It knows no agent: to it, an agent is a name in a setting.

pub mod files;
mod last_good;
mod lock;
mod patch;
mod paths;
mod places;
mod screen_settings;
mod settings;
mod span;
mod text;
mod toml_changes;
pub mod user_files;

pub use last_good::LastGood;
pub use lock::Lock;
pub use patch::PatchError;
pub use paths::Paths;
pub use places::{Places, SessionError};
pub use screen_settings::{LinkedModule, NotifyVia};
pub use settings::{OpenIn, Profile, RemoteHost, Settings, SettingsError, TokenSocket};
pub use span::{Seconds, Span};
pub use text::Mistake;
