//! What stands beside the list of agents.

use std::collections::HashMap;

use hive_protocol::methods::{AgentOption, KnownAgent, KnownAgents, Presence, ProbedAgent};
use ratatui::text::Span;

use super::{Entry, agent_in};
use crate::agents::parts::Page;
use crate::text::safe;

const AUTO_ADD: &str = "When the program of an agent in one of your catalogs is on PATH, hive adds that agent. \
    It never replaces one that you have, and one that you remove stays away.";
const CATALOG: &str = "Install an agent from the catalog inside hive, or from a signed one. You see what it runs \
    and what it may read before anything is installed.";

pub(super) fn write(
    page: &mut Page,
    entry: &Entry,
    known: &KnownAgents,
    probes: &HashMap<String, Option<ProbedAgent>>,
) {
    let theme = page.theme;
    match entry {
        Entry::AutoAdd => {
            page.heading(&format!(
                "Add agents found on this machine: {}",
                if known.auto_add { "on" } else { "off" }
            ));
            page.gap();
            page.text(AUTO_ADD, theme.text);
        }
        Entry::Catalog => {
            page.heading("Install from a catalog");
            page.gap();
            page.text(CATALOG, theme.text);
            page.gap();
            page.text("To add a catalog:\nhive catalog add URL --key PUBLIC_KEY", theme.muted);
        }
        Entry::Pending { id, catalog } => {
            page.heading(&format!("{id} waits for your consent"));
            page.gap();
            page.fact("Catalog", catalog);
            let own = known.pending.iter().filter(|it| it.id == *id && it.catalog == *catalog);
            own.for_each(|pending| page.fact("Why", &pending.what));
        }
        Entry::Failure(index) => {
            let failure = &known.failures[*index];
            page.heading(&format!("{} failed to load", failure.id));
            page.text(&failure.path, theme.muted);
            page.gap();
            page.text(&failure.reason, theme.text);
        }
        Entry::Agent(id) => {
            let probe = probes.get(id).and_then(Option::as_ref);
            agent_in(known, id).into_iter().for_each(|it| agent(page, it, known, probe));
        }
    }
}

fn agent(page: &mut Page, agent: &KnownAgent, known: &KnownAgents, probe: Option<&ProbedAgent>) {
    let theme = page.theme;
    page.heading(&agent.label);
    match agent.state {
        Presence::Off => page.text("Switched off: recognised, but never started.", theme.muted),
        _ if !agent.can.spawn => page.text("Only recognised: no manifest says how to start it.", theme.muted),
        Presence::NotFound => {
            page.text(&format!("Needs the command `{}` on PATH.", agent.command), theme.warning)
        }
        _ if known.default.as_ref() != Some(&agent.id) => {}
        _ if known.default_is_chosen => page.text("The default agent.", theme.muted),
        _ => page.text("The default, as the first that is found.", theme.muted),
    }
    page.gap();
    page.fact("Id", &agent.id);
    agent.found.iter().for_each(|program| page.fact("Program", program));
    probe.and_then(|it| it.version.as_ref()).into_iter().for_each(|version| page.fact("Version", version));
    if let Some(install) = agent.install.as_ref().filter(|_| agent.found.is_none()) {
        install.command.iter().for_each(|command| page.styled_fact("Install", command, theme.accent));
        page.fact("See", &install.url);
    }
    page.fact("Source", &agent.source);
    agent.signer.iter().for_each(|signer| page.fact("Signer", signer));
    let healths = [agent.provider.as_ref(), probe.and_then(|it| it.provider.as_ref())];
    match healths.into_iter().flatten().min_by_key(|health| health.healthy) {
        Some(health) if health.healthy => page.styled_fact("Provider", "✓ healthy", theme.good),
        Some(health) => page.styled_fact("Provider", &format!("✗ {}", health.detail), theme.error),
        None => page.fact("Provider", "none; status comes from the screen"),
    }
    agent.note.iter().for_each(|note| page.fact("Note", note));
    agent.warnings.iter().for_each(|warning| page.styled_fact("Warning", warning, theme.warning));
    if !agent.options.is_empty() {
        page.heading("Launch options");
    }
    for option in &agent.options {
        let lead = vec![Span::styled(format!("{}: ", safe(&option.label)), theme.muted)];
        match &option.value {
            Some(value) => page.after(lead, value, theme.accent),
            None => page.after(lead, &without_choice(option), theme.text),
        }
    }
    grants(page, &agent.grants);
}

pub fn without_choice(option: &AgentOption) -> String {
    option
        .default
        .as_ref()
        .map_or_else(|| "the agent decides".to_owned(), |value| format!("{value} (default)"))
}

/// Those of one kind stand under its name.
pub(super) fn grants(page: &mut Page, grants: &[String]) {
    if !grants.is_empty() {
        page.heading("Grants");
    }
    let pairs: Vec<_> = grants.iter().map(|grant| grant.split_once(": ").unwrap_or(("", grant))).collect();
    for group in pairs.chunk_by(|left, right| left.0 == right.0) {
        if let [(kind, text)] = group
            && kind.len() <= 9
        {
            page.after(
                vec![Span::styled(format!("{:9} ", safe(kind)), page.theme.muted)],
                text,
                page.theme.text,
            );
        } else {
            page.text(group[0].0, page.theme.muted);
            group.iter().for_each(|(_, text)| page.bullet(text, page.theme.text));
        }
    }
}
