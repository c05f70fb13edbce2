//! The pages that are generated from the manifests.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use hive_manifest::{Agent, MANIFEST_NAME, Parsed, Trust, parse_agent};

use crate::children;

pub const SUPPORTED_AGENTS: &str = "docs/supported-agents.md";

pub fn write(workspace: &Path) -> Result<()> {
    fs::write(workspace.join(SUPPORTED_AGENTS), supported_agents(workspace)?).context(SUPPORTED_AGENTS)
}

/// The built-in and the bundled agents, in order of id.
pub fn builtins(workspace: &Path) -> Result<Vec<Parsed<Agent>>> {
    let folders = [children(&workspace.join("plugins"))?, children(&workspace.join("manifests"))?].concat();
    let mut agents = Vec::new();
    for file in folders.iter().map(|folder| folder.join(MANIFEST_NAME)).filter(|file| file.is_file()) {
        agents.push(parse_agent(&fs::read(&file)?, &file, Trust::Trusted)?);
    }
    agents.retain(|agent| !agent.value.example);
    agents.sort_by(|left, right| left.value.id.cmp(&right.value.id));
    Ok(agents)
}

pub fn has_rules(agent: &Agent) -> bool {
    agent.rules.iter().flat_map(|rules| &rules.sets).any(|set| !set.rules.is_empty())
}

pub fn supported_agents(workspace: &Path) -> Result<String> {
    let mut agents: Vec<Agent> = builtins(workspace)?.into_iter().map(|parsed| parsed.value).collect();
    agents.sort_by_key(|agent| (agent.verified.is_none(), !has_rules(agent)));
    let checked = agents.iter().filter(|agent| agent.verified.is_some()).count();
    let without_rules = agents.iter().filter(|agent| !has_rules(agent)).count();
    let (total, unchecked) = (agents.len(), agents.len() - checked - without_rules);
    let bundled = agents.iter().filter(|agent| agent.listing.bundled).count();
    let built_in = total - bundled;
    let mut page = format!(
        "<!-- Generated from the manifests by `cargo xtask docs`. -->
# Supported agents

hive recognises and launches {total} agents. {built_in} are built in. The other {bundled} are in the
[bundled catalog](catalog.md): each is added when its program is found, or by `hive agents install ID`.

- {checked} have rules that were checked against recordings of the release in the table.
- {unchecked} have unchecked rules. They rest on the phrases that other terminal hosts look for, and were tried
  only on model-written screens. They can show work or a dialog; otherwise the status is
  [`unknown`](status.md#unknown).
- {without_rules} have no rules. Their status is `unknown` unless they report it themselves.

Replies, history and resuming need a provider. To check or correct an agent's rules, see
[Add an agent](add-an-agent.md).

| Agent | Id | Program | Built in | Rules checked against a recording | Sees dialogs | Provider | Note |
|---|---|---|---|---|---|---|---|
"
    );
    let yes_or_no = |is_so| if is_so { "yes" } else { "no" };
    for agent in &agents {
        let rules = match (&agent.verified, has_rules(agent)) {
            (Some(release), _) => format!("yes, {release}"),
            (None, true) => "no".to_owned(),
            (None, false) => "no rules".to_owned(),
        };
        let (dialogs, provider) =
            (yes_or_no(agent.caps.blocked_detection), yes_or_no(agent.provider.is_some()));
        let note = agent.note.as_deref().unwrap_or_default().replace('|', "\\|").replace('\n', " ");
        let built_in = match (agent.listing.bundled, agent.listing.manual) {
            (false, _) => "yes",
            (true, false) => "no, added when found",
            (true, true) => "no, install by name",
        };
        let Agent { label, id, bin, .. } = agent;
        writeln!(
            page,
            "| {label} | `{id}` | `{bin}` | {built_in} | {rules} | {dialogs} | {provider} | {note} |"
        )?;
    }
    Ok(page + include_str!("failures.md"))
}
