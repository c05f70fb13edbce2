//! An agent's files in; a checked agent, or every problem with its line and column, out.
//!
//! It opens no file and does not know where agents come from.

mod abilities;
mod agent;
mod carry;
mod chat;
mod confinement;
mod detection;
mod dialog;
mod hook_table;
mod icon;
mod integration;
mod keys;
mod launch;
mod naming;
mod parse;
pub mod prices;
mod problem;
mod prompt;
mod releases;
mod schema;
mod settings;
mod source;
mod tree;
mod trust;
mod values;
mod yaml;

pub use abilities::abilities;
pub use agent::{
    Access, Adapter, Agent, Caps, Carry, Commands, InstallHint, LaunchOption, Listing, PromptDelivery,
    Provider, Resume, Spawn, Start, Supervise, Template, ValueList, is_agent_id,
};
pub use carry::Bearing;
pub use chat::{Chat, ModelMenu};
pub use confinement::{Confinement, Home};
pub use detection::{Detection, parse_detection};
pub use dialog::{DialogKeys, DialogPatch, DialogScript, DialogTool, Purpose, RuleForm, UserRules};
pub use hive_core::grants::{Capability, Grants};
pub use hive_core::identity::{Clues, Identity, Recognizer, is_general_runtime};
pub use hive_core::plain::{self, one_line as printable};
pub use hive_core::rules::Rules;
pub use hook_table::{HookEvent, HookLayout, HookTable};
pub use icon::Icon;
pub use integration::{ExtraArgs, Filling, HookInstall, Integration, VariableTaken};
pub use launch::{Choices, Invocation, Launch, LaunchError, flag_of};
pub use parse::parse_agent;
pub use problem::{Parsed, Problem, Problems, Severity, did_you_mean, near_miss};
pub use prompt::{PromptKeys, is_slash_command};
pub use releases::Verified;
pub use schema::{detection_schema, json_schema};
pub use settings::{Setting, Settings};
pub use source::{MAX_FILE_BYTES, decode};
pub use trust::Trust;
pub use values::{ChoiceError, values_in_help, without_escapes};

pub const MANIFEST_NAME: &str = "agent.yaml";
