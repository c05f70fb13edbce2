//! What a manifest claims, and the provider that must stand behind each claim.

use hive_core::grants::{Capability, DatabaseGrant, Grants, RootGrant};

use super::launch::is_variable_name;
use crate::keys::Shape::{Boolean, List, Map, Text};
use crate::keys::{TEXTS, blocks, words};
use crate::tree::{Fields, Item};
use crate::{Agent, Caps, PromptDelivery, Provider, Resume, Supervise, Trust};

const DELIVERIES: &[(&str, PromptDelivery)] =
    &[("typed", PromptDelivery::Typed), ("argv", PromptDelivery::Argv)];
const RESUMES: &[(&str, Resume)] = &[("none", Resume::None), ("cwd", Resume::Folder), ("tile", Resume::Pane)];
const SUPERVISIONS: &[(&str, Supervise)] =
    &[("none", Supervise::None), ("human", Supervise::Human), ("broker", Supervise::Broker)];

fn capabilities() -> Vec<(&'static str, Capability)> {
    Capability::ALL.iter().map(|capability| (capability.as_str(), *capability)).collect()
}

blocks! {
    CAPS "caps" Ignored {
        "promptDelivery"! words!(DELIVERIES), "Whether a first prompt is typed or passed as the last argument.";
        "turnSignal"! Boolean, "Replies can be collected. Needs a provider with a binding and a journal, or with hooks and no journal.";
        "resume"! words!(RESUMES), "cwd goes on with the folder's newest session, and tile with the pane's own. Both need a provider and commands.resume.";
        "supervise"! words!(SUPERVISIONS), "Who answers permission prompts: none if it never asks. broker needs a provider.";
        "blockedDetection"! Boolean, "The rules can tell when the agent waits for a person.";
    }
    PROVIDER "provider" Refused {
        "component"! Text, "The name of a .wasm file beside the manifest.";
        "capabilities"! List(&words!(capabilities())), "The interfaces that the component exports.";
        "grants"? Map(&GRANTS), "All that the component may read.";
    }
    GRANTS "grants" Refused {
        "roots"? List(&Map(&ROOT)), "Read-only folders.";
        "variables"? TEXTS, "Names of variables in the agent's environment.";
        "prompts"? Boolean, "The latest prompt of its pane, by which it can find its session.";
    }
    ROOT "root" Refused {
        "name"! Text, "What the provider calls this root.";
        "paths"! TEXTS, "Up to 8 of `$VARIABLE`, `$VARIABLE/folder` or `~/folder`, or `FILE#/pointer` for a folder that a JSON file names. The first that is set is the root. `$PWD` is the agent's folder, and `$HIVE_REPOSITORY` the top of its repository.";
        "files"? TEXTS, "Patterns of readable files. `*` stays within a folder; `**` does not.";
        "databases"? List(&Map(&DATABASE)), "SQLite files that can be queried.";
    }
    DATABASE "database" Refused {
        "file"! Text, "A pattern, as in files. Or a $VARIABLE that names the file, which is then all of the root.";
        "tables"! TEXTS, "Up to 64 tables that can be read.";
    }
}

pub(super) fn caps(item: Item<'_>, manifest: &Fields<'_>, trust: Trust) -> Option<Caps> {
    let fields = item.fields(&CAPS)?;
    let caps = Caps {
        prompt_delivery: fields.read("promptDelivery", |item| item.word(DELIVERIES)).unwrap_or_default(),
        turn_signal: fields.read("turnSignal", Item::boolean).unwrap_or_default(),
        resume: fields.read("resume", |item| item.word(RESUMES)).unwrap_or_default(),
        supervise: fields.read("supervise", |item| item.word(SUPERVISIONS)).unwrap_or_default(),
        blocked_detection: fields.read("blockedDetection", Item::boolean).unwrap_or_default(),
    };
    // With a provider, either its lack of trust or what it lacks is the error.
    if manifest.get("provider").is_none() {
        let claims = [
            ("turnSignal", caps.turn_signal, "reporting the end of a turn", "false"),
            ("resume", caps.resume != Resume::None, "resuming a session", "none"),
            ("supervise", caps.supervise == Supervise::Broker, "brokering permissions", "human"),
        ];
        let has = if trust == Trust::Plain { "a plain manifest has none" } else { "there is no `provider`" };
        for (key, _, what, instead) in claims.into_iter().filter(|(_, is_claimed, ..)| *is_claimed) {
            fields.get(key)?.refuse::<()>(format!(
                "`{key}` claims a capability that needs code ({what}), and {has}; set it to {instead}"
            ));
        }
    }
    Some(caps)
}

/// A claim that nothing delivers would make callers wait for ever.
pub(super) fn check_delivered(manifest: &Fields<'_>, agent: &Agent) -> Option<()> {
    let (item, provider) = (manifest.get("caps")?, agent.provider.as_ref()?);
    let has = |capability| provider.capabilities.contains(&capability);
    let has_replies =
        if has(Capability::Journal) { has(Capability::Binding) } else { has(Capability::Hooks) };
    item.require(!agent.caps.turn_signal || has_replies, || {
        "`turnSignal` needs a provider with the binding and journal capabilities, or with hooks and no journal".to_owned()
    });
    let can_resume =
        agent.commands.resume.is_some() && (has(Capability::Binding) || has(Capability::History));
    item.require(agent.caps.resume == Resume::None || can_resume, || {
        "`resume` needs `commands.resume`, and a provider with the binding or history capability".to_owned()
    })
}

pub(super) fn provider(item: Item<'_>, trust: Trust) -> Option<Provider> {
    item.require(trust == Trust::Trusted, || {
        "`provider` is code, which a plain manifest cannot have; install the folder with --trust".to_owned()
    });
    let fields = item.fields(&PROVIDER)?;
    let is_beside =
        |name: &str| name.ends_with(".wasm") && !name.contains(['/', '\\']) && !name.starts_with('.');
    let component =
        fields.read("component", |item| item.label_that("a .wasm file beside the manifest", is_beside));
    let known = capabilities();
    let capabilities =
        fields.read("capabilities", |item| item.filled_list(known.len(), |item| item.word(&known)));
    let grants = fields.read("grants", grants).unwrap_or_default();
    Some(Provider { component: component?.into(), capabilities: capabilities?, grants })
}

pub(super) fn skill_folder(item: Item<'_>, trust: Trust) -> Option<String> {
    if trust == Trust::Plain {
        item.warn("`skills` does nothing in a plain manifest; install the folder with --trust".to_owned());
        return None;
    }
    item.label_that("$VARIABLE, $VARIABLE/folder or ~/folder, without `..`", is_root_path)
}

fn grants(item: Item<'_>) -> Option<Grants> {
    let fields = item.fields(&GRANTS)?;
    let mut names = Vec::new();
    let roots = fields.list("roots", |item| {
        let root = root(item)?;
        item.require(!names.contains(&root.name), || format!("two roots are named {:?}", root.name))?;
        names.push(root.name.clone());
        Some(root)
    });
    Some(Grants {
        roots,
        variables: fields.list("variables", |item| item.label_that("a variable's name", is_variable_name)),
        prompts: fields.read("prompts", Item::boolean).unwrap_or(false),
    })
}

fn root(item: Item<'_>) -> Option<RootGrant> {
    let fields = item.fields(&ROOT)?;
    let name = fields.read("name", Item::label);
    let path = |item: Item<'_>| {
        item.label_that("$VARIABLE, $VARIABLE/folder or ~/folder, without `..`", is_root_path)
    };
    let paths = fields.read("paths", |item| item.filled_list(8, path));
    let (files, databases) = (fields.list("files", pattern), fields.list("databases", database));
    let is_named = databases.iter().any(|database| database.variable().is_some());
    item.require(!is_named || files.len() + databases.len() == 1, || {
        "a database that a variable names needs a root of its own".to_owned()
    });
    Some(RootGrant { name: name?, paths: paths?, files, databases })
}

fn database(item: Item<'_>) -> Option<DatabaseGrant> {
    let fields = item.fields(&DATABASE)?;
    let (file, tables) =
        (fields.read("file", pattern), fields.read("tables", |item| item.filled_list(64, Item::label)));
    Some(DatabaseGrant { file: file?, tables: tables? })
}

fn pattern(item: Item<'_>) -> Option<String> {
    let pattern = item.label_that("a pattern relative to the root, without `..`", stays_beneath)?;
    // The broker's limits. Past them it would grant nothing, and globset panics on deep nesting.
    let is_small =
        pattern.len() <= 1024 && pattern.split('/').count() <= 24 && pattern.matches('{').count() <= 16;
    item.require(is_small, || {
        "a pattern has at most 1024 bytes, 24 parts and 16 pairs of braces".to_owned()
    })?;
    match pattern.split('/').find_map(|part| globset::Glob::new(part).err()) {
        Some(error) => item.refuse(format!("the pattern {pattern:?} is malformed: {}", error.kind())),
        None => Some(pattern),
    }
}

pub(super) fn stays_beneath(path: &str) -> bool {
    path.split('/').all(|part| !matches!(part, "" | "." | ".."))
}

pub(super) fn is_root_path(path: &str) -> bool {
    let is_variable = |start: &str| start.strip_prefix('$').is_some_and(is_variable_name);
    match path.split_once('/') {
        Some((start, folder)) => (start == "~" || is_variable(start)) && stays_beneath(folder),
        None => is_variable(path),
    }
}
