//! Where agents come from: sources, precedence, signatures, installs and load failures.
//!
//! It runs no agent and cannot read a component: callers do both.

mod builtin;
pub mod catalogs;
mod choose;
mod component;
mod detection;
mod entry;
mod files;
mod folder;
mod import;
mod install;
mod last_good;
mod ownership;
mod patch;
mod paths;
mod pins;
pub mod powers;
mod preferences;
mod registry;
mod screen_settings;
mod search;
mod settings;
mod toml_changes;
pub mod user_files;

pub use builtin::{EmbeddedPlugin, bundled, bundled_entry, bundled_id, example_plugin};
pub use choose::{ChooseError, Chosen, Wish};
pub use component::{Component, sha256};
pub use detection::DetectionFile;
pub use entry::{Entry, Failure, LoadError, Source};
pub use files::FileError;
pub use hive_manifest as manifest;
pub use hive_manifest::{
    Access, Agent, Capability, Choices, Clues, Invocation, Launch, Problem, Problems, Provider, Recognizer,
    Rules, Trust,
};
pub use import::{Imported, Peers, Verdict};
pub use install::{InstallError, Installed, Plugin, Removed, remove};
pub use patch::PatchError;
pub use paths::Paths;
pub use registry::{LookupError, Registry};
pub use screen_settings::{LinkedModule, NotifyVia};
pub use search::find_on_path;
pub use settings::{OpenIn, Profile, RemoteHost, Settings, SettingsError, TokenSocket};
