//! What hive reads, runs and edits for each agent that has a provider or speaks ACP, from its manifest.

use std::path::Path;

use anyhow::Result;
use hive_manifest::Agent;

use super::{builtins, heading, quoted};

pub fn page(workspace: &Path) -> Result<String> {
    let mut page = heading("Agents' set-ups", "the manifests");
    page += "Of places joined by \"or\", the first whose variable is set counts. [Supported agents](../supported-agents.md) says what was\n\
             tested.\n";
    for agent in builtins(workspace)?.into_iter().map(|parsed| parsed.value) {
        let facts = facts(&agent).into_iter().filter(|(_, value)| !value.is_empty());
        let lines: String = facts.map(|(what, value)| format!("- {what}: {value}\n")).collect();
        if agent.provider.is_some() || agent.speaks_acp() {
            page += &format!("\n## {}\n\n{lines}", agent.label);
        }
    }
    Ok(page)
}

fn facts(agent: &Agent) -> [(&'static str, String); 10] {
    let (hooks, chat) = (agent.integration.as_ref(), &agent.chat);
    let roots = agent.provider.iter().flat_map(|provider| &provider.grants.roots).map(|root| {
        let files = root.files.iter().chain(root.databases.iter().map(|database| &database.file));
        format!("{} in {}", quoted(files, ", "), quoted(&root.paths, " or "))
    });
    let passed = hooks.into_iter().flat_map(|it| {
        let mut flags: Vec<_> = it.args.iter().filter(|arg| arg.starts_with('-')).collect();
        flags.dedup();
        flags.into_iter().chain(it.env.iter().map(|(name, _)| name))
    });
    [
        ("Its provider reads", roots.collect::<Vec<_>>().join("; ")),
        ("Its account is chosen by", quoted(&agent.account_env, ", ")),
        ("A launch gets its hooks through", quoted(passed, ", ")),
        (
            "`hive hooks install` edits",
            quoted(hooks.iter().flat_map(|it| &it.install).flat_map(|it| &it.paths), " or "),
        ),
        (
            "Its hooks' events",
            quoted(hooks.iter().flat_map(|it| &it.table.events).map(|event| &event.name), ", "),
        ),
        (
            "Your ask and deny rules are read from",
            quoted(agent.dialog.user_rules.iter().flat_map(|it| &it.from), ", "),
        ),
        ("A supervisor's `allow` lasts for", quoted(&agent.dialog.lasting, ", ")),
        ("The chat offers the models", quoted(chat.models.iter().map(|(id, _)| id), ", ")),
        ("The chat edits a message with", quoted(chat.rewind_command.iter().chain(&chat.rewind_keys), " ")),
        ("It speaks ACP through", acp(agent)),
    ]
}

fn acp(agent: &Agent) -> String {
    let commands = &agent.commands;
    let program = commands.acp_bin.as_ref().unwrap_or(&agent.bin);
    let args = commands.acp.iter().flat_map(|template| &template.args);
    let way = match &commands.acp_adapter {
        _ if !agent.speaks_acp() => return String::new(),
        Some(adapter) => format!("the adapter `{adapter}`"),
        None => format!("`{}`", args.fold(program.clone(), |line, arg| line + " " + arg)),
    };
    if commands.acp_untried { way + ", which was never run" } else { way }
}
