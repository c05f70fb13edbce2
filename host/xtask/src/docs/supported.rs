//! The table of supported agents, from their manifests.

use std::fmt::{self, Write};
use std::fs;
use std::path::Path;

use anyhow::Result;
use hive_manifest::{Agent, MANIFEST_NAME, Parsed, Trust, abilities, parse_agent};

use super::{cell, heading};
use crate::children;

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

pub(super) fn page(workspace: &Path) -> Result<String> {
    let agents: Vec<Agent> = builtins(workspace)?.into_iter().map(|parsed| parsed.value).collect();
    let (total, bundled) = (agents.len(), agents.iter().filter(|agent| agent.listing.bundled).count());
    let (proven, unproven): (Vec<_>, Vec<_>) = agents.iter().partition(|agent| agent.verified.is_some());
    let mut page = format!(
        "{}
hive recognises and launches {total} agents. {} are built in. The other {bundled} are in the
[bundled catalog](catalog.md): each is added when its program is found, or by `hive agents install ID`.
[Providers](providers.md#the-providers-that-ship) says what each records, and [Agents' set-ups](reference/agents.md) which files hive reads and edits.
",
        heading("Supported agents", "the manifests"),
        total - bundled
    );
    proofs(&proven, &mut page)?;
    limits(&proven, &mut page)?;
    never_run(&unproven, &mut page)?;
    Ok(page)
}

fn proofs(agents: &[&Agent], page: &mut String) -> fmt::Result {
    let names: Vec<_> = abilities().collect();
    writeln!(
        page,
        "
## Proven on the real program

These {} were run in the [lab](contributing.md#real-agents), on Linux and against a scripted model, at the release in the table. None
was run against its vendor's service. `hive agents list --json` gives the same as `verified` and `proven`.

| Agent | Id | Release | Comes | {} |
|---|---|---|---|{}",
        agents.len(),
        names.join(" | "),
        "---|".repeat(names.len())
    )?;
    for agent in agents {
        let release = agent.verified.as_ref().map(ToString::to_string).unwrap_or_default();
        let marks: Vec<_> =
            names.iter().map(|name| if agent.proven().contains(name) { "yes" } else { "no" }).collect();
        writeln!(
            page,
            "| {} | `{}` | {release} | {} | {} |",
            agent.label,
            agent.id,
            arrival(agent),
            marks.join(" | ")
        )?;
    }
    writeln!(
        page,
        "
`status` covers dialogs and the typing of prompts. `binding` is knowing a pane's session [exactly](providers.md#the-providers-that-ship),
`failures` the cause of a failed turn, and `oneShot` a run at each [access level](access.md)."
    )
}

fn limits(agents: &[&Agent], page: &mut String) -> fmt::Result {
    page.push_str("\n## What a program does not allow\n\n| Agent | What | Why |\n|---|---|---|\n");
    for agent in agents {
        for (what, why) in
            agent.lacks.iter().map(|(what, why)| (*what, why)).chain(agent.note.iter().map(|it| ("note", it)))
        {
            writeln!(page, "| {} | {what} | {} |", agent.label, cell(why))?;
        }
    }
    Ok(())
}

fn never_run(agents: &[&Agent], page: &mut String) -> fmt::Result {
    writeln!(
        page,
        "
## Never run

Nothing is proven of these {}, and `hive agents list` marks them so. They have no provider. Untried rules rest on the
phrases that other terminal hosts look for, and were tried only on model-written screens. They may show work or a dialog;
otherwise the status is [`unknown`](status.md#unknown). To check or correct them, see [Add an agent](add-an-agent.md).

| Agent | Id | Program | Comes | Screen rules | ACP | Note |
|---|---|---|---|---|---|---|",
        agents.len()
    )?;
    for agent in agents {
        let [rules, acp] =
            [has_rules(agent), agent.speaks_acp()].map(|is_there| if is_there { "untried" } else { "none" });
        let (Agent { label, id, bin, .. }, note) = (agent, cell(agent.note.as_deref().unwrap_or_default()));
        writeln!(page, "| {label} | `{id}` | `{bin}` | {} | {rules} | {acp} | {note} |", arrival(agent))?;
    }
    Ok(())
}

fn arrival(agent: &Agent) -> &'static str {
    match (agent.listing.bundled, agent.listing.manual) {
        (false, _) => "built in",
        (true, false) => "when found",
        (true, true) => "by name",
    }
}
