//! Reads `agent.yaml`. Each function reads all its keys before it gives up, so that no error hides another.

mod caps;
mod confinement;
mod icon;
mod integration;
mod launch;
mod names;
mod rule_keys;
mod rules;
mod seq;

use std::path::Path;
use std::sync::Arc;

use hive_core::identity::{Identity, is_general_runtime};

use crate::keys::Shape::{self, Boolean, Dictionary, Integer, List, Map, Text};
use crate::keys::{TEXTS, blocks, words};
use crate::releases::PLATFORMS;
use crate::tree::{self, Fields, Item};
use crate::{
    Agent, InstallHint, Listing, Parsed, Problem, Problems, PromptKeys, Severity, Trust, decode, is_agent_id,
    yaml,
};

/// Hivemind's own ways to resume and to hook.
const INERT_BLOCKS: &[&str] = &["session", "launch", "hooks", "assets", "home"];

blocks! {
    AGENT "agent" Ignored {
        "manifestVersion"! Integer, "1 or 2.";
        "id"! Text, "1 to 32 lower-case letters, digits and dashes. Also the name of the folder.";
        "label"! Text, "The name that people see.";
        "bin"! Text, "The program's name on PATH, never a path.";
        "aliases"? TEXTS, "Other names for this agent and its program.";
        "enabled"? Boolean, "Unless true, the agent is recognised but cannot be spawned.";
        "note"? Text, "Shown with the agent.";
        "caps"! Map(&caps::CAPS), "What the agent can do.";
        "install"? Map(&INSTALL), "How to get the program. Shown, and never run.";
        "spawn"? Map(&launch::SPAWN), "Fixed arguments, labels and titles.";
        "options"? List(&Map(&launch::OPTION)), "What a user can choose at launch.";
        "detect"? Map(&rule_keys::DETECT), "How to read the status from the screen.";
        "input"? Map(&rule_keys::INPUT), "The input box, so that a prompt is never typed into a splash screen or a draft. Faint text is no draft. Without this, Enter follows only once the text shows at the cursor.";
        "icon"? Map(&icon::ICON), "An icon, made of shapes.";
        "identity"? Map(&IDENTITY), "How to recognise the agent when someone starts it by hand. bin and aliases always count as names, and so does id without this block. A general runtime, such as node, never does.";
        "env"? Dictionary(&Text), "Variables set at launch. Those that load code, such as `LD_PRELOAD`, are refused.";
        "scrubEnv"? TEXTS, "Variables that mark its tool calls, which new panes must not inherit. A final * makes a prefix.";
        "accountEnv"? TEXTS, "Variables that choose its account or its endpoint. A * at either end stands for any text.";
        "confinement"? Map(&confinement::CONFINEMENT), "What it needs under an access level. Needs trust. Without it, its sessions are the folders in which its provider reads.";
        "skills"? TEXTS, "Where it reads skills: $VARIABLE/folder or ~/folder. The first whose variable is set counts. Needs trust.";
        "provider"? Map(&caps::PROVIDER), "The Wasm component that reads its sessions. Needs trust.";
        "integration"? Map(&integration::INTEGRATION), "Hooks that are passed for one launch, or installed. Needs trust, and a provider with the hooks capability.";
        "commands"? Map(&launch::COMMANDS), "Argument templates.";
        "prompt"? Map(&crate::prompt::PROMPT), "How to type into the agent.";
        "dialog"? Map(&crate::dialog::DIALOG_KEYS), "How to answer the agent's dialogs.";
        "settings"? Map(&crate::settings::SETTINGS), "What bears on hive in the agent's own settings. A setting is `a.b`, for a key that is set and not off, or `a.b=value`. A handoff goes by them.";
        "verified"? Shape::TextOrTexts, "The release that it was proven on, or a list of the oldest and the newest.";
        "platforms"? List(&words!(PLATFORMS)), "Where the agent runs. Anywhere by default.";
        "lacks"? Map(&crate::abilities::LACKS), "What its program allows no way to do, each with the reason. Whatever else a verified manifest offers is listed as proven.";
        "chat"? Map(&crate::chat::CHAT), "What a chat over its terminal offers.";
        "example"? Boolean, "In hive's own sources: ships as an example, and is not built in.";
        "version"? Text, "Its version in a catalog, such as 1.2.0. Without it, publishing counts up from 0.1.0.";
        "requires"? Text, "The versions of hive that a catalog offers it to, such as >=0.2. A bare version is the lowest.";
        "autoAdd"? Boolean, "False if another program has the name of bin, so that finding it proves nothing.";
        "bundled"? Boolean, "In hive's own sources: is in the bundled catalog, and is not built in.";
        "minAppVersion"? Shape::Anything, "For Hivemind. hive ignores it.";
        "session"? Shape::Anything, "For Hivemind. It does nothing in hive.";
        "launch"? Shape::Anything, "For Hivemind. It does nothing in hive.";
        "hooks"? Shape::Anything, "For Hivemind. It does nothing in hive.";
        "assets"? Shape::Anything, "For Hivemind. It does nothing in hive.";
        "home"? Shape::Anything, "For Hivemind. It does nothing in hive.";
    }
    INSTALL "install" Ignored {
        "url"! Text, "An https:// address.";
        "command"? Text, "One line of at most 300 characters.";
    }
    IDENTITY "identity" Ignored {
        "distinct"? TEXTS, "Unmistakable names, trusted even in screen text.";
        "ambiguous"? TEXTS, "Ordinary words, trusted only as a program's name, in a command or in a title.";
        "versioned"? TEXTS, "Names whose binary also carries a version or a platform.";
        "packages"? TEXTS, "Packages that an interpreter runs, with their whole scope. A package outranks a name.";
        "overlapPriority"? Integer, "Between two agents with the same name, the higher wins.";
    }
}

/// `file` is only for messages.
pub fn parse_agent(bytes: &[u8], file: &Path, trust: Trust) -> Result<Parsed<Agent>, Problems> {
    let text = yaml::forgive_tabs(decode(bytes, file)?);
    let problem = |severity, (at, message): (_, String)| Problem::new(severity, &message, &text, at);
    let mut outcome = yaml::parse(&text)
        .map_err(|fault| Problems { file: file.to_owned(), list: vec![problem(Severity::Error, fault)] })
        .and_then(|root| {
            tree::read(&root, (file, &text), |marks| yaml::locate(&text, marks), |item| agent(item, trust))
        });
    let problems = outcome.as_mut().map_or_else(|problems| problems, |parsed| &mut parsed.warnings);
    if let Some(severity) = problems.list.first().map(|first| first.severity)
        && let Some(cause) = yaml::misplaced_space(&text)
    {
        problems.list.insert(0, problem(severity, cause));
    }
    outcome
}

fn agent(item: Item<'_>, trust: Trust) -> Option<Agent> {
    let fields = item.fields(&AGENT)?;
    fields.read("manifestVersion", |item| item.word(&[("1", ()), ("2", ())]));
    for block in INERT_BLOCKS.iter().filter_map(|name| fields.get(name)) {
        block.warn(format!("`{}` does nothing in hive", block.name));
    }
    let id_rule = "1 to 32 lower-case letters, digits and dashes, not starting with a dash";
    let caps = fields.read("caps", |item| caps::caps(item, &fields, trust)).unwrap_or_default();
    let mut agent = Agent {
        id: fields.read("id", |item| item.label_that(id_rule, is_agent_id)).unwrap_or_default(),
        label: fields.read("label", Item::label).unwrap_or_default(),
        bin: fields.read("bin", launch::program_name).unwrap_or_default(),
        aliases: fields.list("aliases", identity_name),
        enabled: fields.read("enabled", Item::boolean).unwrap_or(false),
        note: fields.read("note", note),
        caps,
        install: fields.read("install", install_hint),
        spawn: fields.read("spawn", launch::spawn).unwrap_or_default(),
        options: fields.read("options", launch::options).unwrap_or_default(),
        rules: rules::rules(&fields).map(Arc::new),
        icon: fields.read("icon", icon::icon),
        identity: Identity::default(),
        env: fields.read("env", launch::env).unwrap_or_default(),
        scrub_env: fields.list("scrubEnv", launch::scrubbed_name),
        account_env: fields.list("accountEnv", launch::account_name),
        confinement: crate::Confinement::default(),
        skills: fields.list("skills", |item| caps::skill_folder(item, trust)),
        provider: fields.read("provider", |item| caps::provider(item, trust)),
        integration: None,
        commands: fields
            .read("commands", |item| launch::commands(item, trust, caps.resume))
            .unwrap_or_default(),
        prompt: fields.read("prompt", PromptKeys::parse).unwrap_or_default(),
        dialog: fields.read("dialog", crate::DialogKeys::parse).unwrap_or_default(),
        settings: fields.read("settings", crate::Settings::parse).unwrap_or_default(),
        verified: fields.read("verified", crate::Verified::parse),
        lacks: fields.read("lacks", crate::abilities::lacks).unwrap_or_default(),
        platforms: fields.list("platforms", |item| item.word(PLATFORMS)),
        chat: fields.read("chat", |item| crate::chat::chat(item, trust)).unwrap_or_default(),
        example: fields.read("example", Item::boolean).unwrap_or(false),
        listing: if trust == Trust::Trusted { listing(&fields) } else { Listing::default() },
    };
    agent.identity = identity(&fields, &agent);
    agent.confinement = fields
        .read("confinement", |item| confinement::confinement(item, trust))
        .unwrap_or_else(|| confinement::implied_by(agent.provider.as_ref()));
    agent.integration =
        fields.read("integration", |item| integration::integration(item, trust, agent.provider.as_ref()));
    launch::check_shown_options(&fields, &agent);
    if trust == Trust::Trusted {
        caps::check_delivered(&fields, &agent);
    }
    Some(agent)
}

fn listing(fields: &Fields<'_>) -> Listing {
    let version = |text: &str| semver::Version::parse(text).ok();
    let requirement = |text: &str| {
        let lowest = if text.starts_with(|it: char| it.is_ascii_digit()) { ">=" } else { "" };
        semver::VersionReq::parse(&format!("{lowest}{text}")).ok()
    };
    Listing {
        version: fields.read("version", |item| {
            version(&item.label_that("three numbers, such as 1.2.0", |text| version(text).is_some())?)
        }),
        requires: fields.read("requires", |item| {
            requirement(
                &item.label_that("versions of hive, such as >=0.2", |text| requirement(text).is_some())?,
            )
        }),
        manual: fields.read("autoAdd", Item::boolean) == Some(false),
        bundled: fields.read("bundled", Item::boolean).unwrap_or(false),
    }
}

/// A note may be written over several lines.
fn note(item: Item<'_>) -> Option<String> {
    Some(crate::printable(item.any_text()?.trim())).filter(|note| !note.is_empty())
}

fn install_hint(item: Item<'_>) -> Option<InstallHint> {
    let fields = item.fields(&INSTALL)?;
    let is_url = |url: &str| url.starts_with("https://") && !url.contains(char::is_whitespace);
    let is_short = |command: &str| command.chars().count() <= 300;
    let command = fields.read("command", |item| item.label_that("at most 300 characters", is_short));
    Some(InstallHint {
        url: fields.read("url", |item| item.label_that("an https:// address", is_url))?,
        command,
    })
}

pub(crate) fn identity_name(item: Item<'_>) -> Option<String> {
    Some(item.label()?.to_lowercase())
}

/// `bin` and `aliases` always name the agent's program. Its id does too, unless `identity` says more.
fn identity(manifest: &Fields<'_>, agent: &Agent) -> Identity {
    let declared = manifest.read("identity", |item| item.fields(&IDENTITY)).map(|fields| Identity {
        distinct: fields.list("distinct", identity_name),
        ambiguous: fields.list("ambiguous", identity_name),
        versioned: fields.list("versioned", identity_name),
        packages: fields.list("packages", identity_name),
        overlap_priority: fields.read("overlapPriority", Item::priority).unwrap_or(0),
    });
    let id = declared.is_none().then_some(&agent.id);
    let mut identity = declared.unwrap_or_default();
    for name in [&agent.bin].into_iter().chain(id).chain(&agent.aliases) {
        let name = name.to_lowercase().trim_end_matches(".exe").to_owned();
        // An agent that is launched through `node` or `sh` must not claim every such process.
        if !is_general_runtime(&name)
            && !identity.distinct.contains(&name)
            && !identity.ambiguous.contains(&name)
        {
            identity.ambiguous.push(name);
        }
    }
    identity
}
