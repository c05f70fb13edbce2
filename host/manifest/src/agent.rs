//! A checked agent: what its manifest says, with every default filled in.

use std::path::PathBuf;
use std::sync::Arc;

use hive_core::grants::{Capability, Grants};
use hive_core::identity::Identity;
use hive_core::rules::Rules;

use crate::{Icon, Integration, PromptKeys};

pub fn is_agent_id(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    (1..=32).contains(&text.len()) && !text.starts_with('-') && text.bytes().all(is_allowed)
}

#[derive(Clone, Debug, PartialEq)]
pub struct Agent {
    pub id: String,
    pub label: String,
    /// A name on `PATH`, never a path.
    pub bin: String,
    pub aliases: Vec<String>,
    /// When false, the agent is recognised but cannot be spawned.
    pub enabled: bool,
    pub note: Option<String>,
    pub caps: Caps,
    pub install: Option<InstallHint>,
    pub spawn: Spawn,
    pub options: Vec<LaunchOption>,
    /// The manifest's own `detect` block.
    pub rules: Option<Arc<Rules>>,
    pub icon: Option<Icon>,
    pub identity: Identity,
    /// Variables set at launch.
    pub env: Vec<(String, String)>,
    /// Variables that mark this agent's tool calls. A final `*` makes a name a prefix.
    pub scrub_env: Vec<String>,
    /// Variables that choose its account or its endpoint. A `*` at either end stands for any text.
    pub account_env: Vec<String>,
    pub confinement: crate::Confinement,
    /// Where it reads skills: the first of these whose variable is set.
    pub skills: Vec<String>,
    pub provider: Option<Provider>,
    pub integration: Option<Integration>,
    pub commands: Commands,
    pub prompt: PromptKeys,
    pub chat: crate::Chat,
    pub dialog: crate::DialogKeys,
    pub settings: crate::Settings,
    /// The releases that it was proven on.
    pub verified: Option<crate::Verified>,
    /// What its program allows no way to do, each with the reason.
    pub lacks: Vec<(&'static str, String)>,
    /// Where it runs. Empty for anywhere.
    pub platforms: Vec<&'static str>,
    /// Ships with hive as an example, and is not built in.
    pub example: bool,
    pub listing: Listing,
}

/// How a catalog offers the agent.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Listing {
    pub version: Option<semver::Version>,
    /// The versions of hive that it works with.
    pub requires: Option<semver::VersionReq>,
    /// It is installed only on request, never because its program was found.
    pub manual: bool,
    /// In hive's own sources: it is in the bundled catalog, and is not built in.
    pub bundled: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Caps {
    pub prompt_delivery: PromptDelivery,
    pub turn_signal: bool,
    pub resume: Resume,
    pub supervise: Supervise,
    pub blocked_detection: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PromptDelivery {
    /// Keyed in once the agent is idle.
    #[default]
    Typed,
    /// Passed as the last argument.
    Argv,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Resume {
    #[default]
    None,
    /// The newest session of the folder.
    Folder,
    /// The pane's own session.
    Pane,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Supervise {
    /// The agent has no permission prompts.
    None,
    #[default]
    Human,
    Broker,
}

/// Shown, and never run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InstallHint {
    pub url: String,
    pub command: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Spawn {
    pub args: Vec<String>,
    pub label: Option<String>,
    pub label_mode: Option<String>,
    pub titles: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LaunchOption {
    pub id: String,
    pub label: String,
    pub flag: Option<String>,
    pub aliases: Vec<String>,
    /// Values, each with the arguments that replace `flag value`.
    pub values: Vec<(String, Vec<String>)>,
    pub default: Option<String>,
    pub unattended: Option<String>,
    pub list: Option<ValueList>,
    /// Slash commands, and the names of keys.
    pub changed_by: Vec<String>,
    pub is_remembered: bool,
}

/// How to ask the agent's CLI for an option's values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ValueList {
    pub args: Vec<String>,
    pub skip: usize,
    pub format: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Provider {
    /// The name of a file beside the manifest.
    pub component: PathBuf,
    pub capabilities: Vec<Capability>,
    pub grants: Grants,
}

/// Argument templates. `{id}` and `{prompt}` each stand for one whole argument.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Commands {
    pub start: Option<Start>,
    pub resume: Option<Template>,
    pub fork: Option<Template>,
    pub one_shot: Vec<(Access, Template)>,
    pub acp: Option<Template>,
    pub acp_adapter: Option<Adapter>,
    /// Another program on `PATH` that speaks ACP for it.
    pub acp_bin: Option<String>,
    /// Nobody has run its ACP command with hive.
    pub acp_untried: bool,
    pub carry: Carry,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Template {
    pub args: Vec<String>,
    pub env: Vec<(String, String)>,
}

/// An npm package that speaks ACP for an agent that does not. It displays as `name@version`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Adapter {
    pub package: String,
    pub version: semver::Version,
    pub bin: String,
    /// Tells it where the agent's own program is.
    pub program_variable: Option<String>,
}

impl std::fmt::Display for Adapter {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}@{}", self.package, self.version)
    }
}

/// Arguments that give a new session an id chosen by hive.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Start {
    pub args: Vec<String>,
    /// Flags with which the user picks the session instead.
    pub unless: Vec<String>,
}

/// The flags of a launch that come back when it is resumed or forked, besides those of `options`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Carry {
    /// Flags that take no value.
    pub switches: Vec<String>,
    /// Flags that take one.
    pub values: Vec<String>,
    /// Flags that take every argument up to the next flag.
    pub lists: Vec<String>,
    /// Flags that restrict nothing, so that a launch which cannot take them may leave them out.
    pub optional: Vec<String>,
    /// Flags that lift its permission prompts. Here and below, `flag=value` stands for that value alone.
    pub lifting: Vec<String>,
    /// Flags that take no permission away, though they may give one.
    pub lenient: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    ReadOnly,
    Workspace,
    Full,
}

impl Agent {
    /// The agent's icon, or a generic one.
    pub fn icon_svg(&self) -> String {
        self.icon.as_ref().map_or_else(|| Icon::generic().svg(), Icon::svg)
    }

    /// An agent that is only recognised, as a detection file registers one.
    pub fn recognised_only(id: &str) -> Agent {
        Agent {
            id: id.to_owned(),
            label: id.to_owned(),
            bin: id.to_owned(),
            aliases: Vec::new(),
            enabled: false,
            note: None,
            caps: Caps::default(),
            install: None,
            spawn: Spawn::default(),
            options: Vec::new(),
            rules: None,
            icon: None,
            identity: Identity::default(),
            env: Vec::new(),
            scrub_env: Vec::new(),
            account_env: Vec::new(),
            confinement: crate::Confinement::default(),
            skills: Vec::new(),
            provider: None,
            integration: None,
            commands: Commands::default(),
            prompt: PromptKeys::default(),
            dialog: crate::DialogKeys::default(),
            settings: crate::Settings::default(),
            verified: None,
            lacks: Vec::new(),
            platforms: Vec::new(),
            chat: crate::Chat::default(),
            example: false,
            listing: Listing::default(),
        }
    }

    /// `platform` is a value of [`std::env::consts::OS`].
    pub fn runs_on(&self, platform: &str) -> bool {
        self.platforms.is_empty() || self.platforms.contains(&platform)
    }

    pub fn takes_account_from(&self, variable: &str) -> bool {
        self.account_env.iter().any(|name| match (name.strip_prefix('*'), name.strip_suffix('*')) {
            (Some(end), _) => variable.ends_with(end),
            (_, Some(start)) => variable.starts_with(start),
            _ => name == variable,
        })
    }

    /// Whether `variable` marks one of this agent's tool calls, so that a new pane must not inherit it.
    pub fn scrubs(&self, variable: &str) -> bool {
        self.scrub_env
            .iter()
            .any(|name| name.strip_suffix('*').map_or(name == variable, |start| variable.starts_with(start)))
    }
}
