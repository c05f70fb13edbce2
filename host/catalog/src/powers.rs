//! What an agent may do, in the words that a person reads before consenting.

use hive_manifest::{Access, Agent, Template};

use crate::Component;

/// Its commands besides the launch, each with a name.
pub fn templates(agent: &Agent) -> impl Iterator<Item = (&'static str, &Template)> {
    let commands = &agent.commands;
    let named = [("resume", &commands.resume), ("fork", &commands.fork), ("acp", &commands.acp)];
    let one_shots = commands.one_shot.iter().map(|(access, template)| match access {
        Access::ReadOnly => ("one-shot read-only", template),
        Access::Workspace => ("one-shot workspace", template),
        Access::Full => ("one-shot full", template),
    });
    named.into_iter().filter_map(|(name, template)| Some((name, template.as_ref()?))).chain(one_shots)
}

/// What an agent runs, and what its provider may read.
pub fn powers(agent: &Agent, component: Option<&Component>) -> Vec<[String; 2]> {
    let line = |args: &[String], env: &[(String, String)]| {
        let env = agent.env.iter().chain(env).map(|(name, value)| format!("{name}={value}"));
        command_line(env.chain([agent.bin.clone()]).chain(args.iter().cloned()))
    };
    let start = agent.commands.start.iter().flat_map(|start| start.args.clone());
    let launch = agent.launch(&Default::default()).map(|it| it.argv[1..].to_vec()).unwrap_or_default();
    let mut rows = vec![("runs", line(&launch.into_iter().chain(start).collect::<Vec<_>>(), &[]))];
    rows.extend(templates(agent).map(|(name, template)| (name, line(&template.args, &template.env))));
    if let Some(program) = agent.acp_program() {
        rows.retain(|(name, _)| *name != "acp");
        let template = agent.commands.acp.clone().unwrap_or_default();
        let env = template.env.iter().map(|(name, value)| format!("{name}={value}"));
        let line = command_line(env.chain([program.to_owned()]).chain(template.args));
        let adapter = agent.commands.acp_adapter.as_ref();
        let origin = adapter.map(|adapter| format!(", from {adapter}, which is fetched once you agree"));
        rows.push(("acp", line + &origin.unwrap_or_default()));
    }
    let lists = agent.options.iter().filter_map(|option| option.list.as_ref());
    rows.extend(lists.map(|list| {
        ("lists values", command_line([agent.bin.clone()].into_iter().chain(list.args.clone())))
    }));
    if let Some(hooks) = &agent.integration {
        let env = hooks.env.iter().map(|(name, value)| format!("{name}={value}"));
        rows.extend(
            hooks.is_per_launch().then(|| ("adds hooks", command_line(env.chain(hooks.args_for(&[]))))),
        );
        rows.extend(hooks.writes.iter().map(|(path, text)| ("agent loads", format!("{path}: {text}"))));
        let edits = hooks.install.iter().flat_map(|install| install.edits());
        rows.extend(
            edits.map(|file| ("may edit", format!("{file}, once you run `hive hooks install {}`", agent.id))),
        );
        rows.extend(
            hooks.files.iter().map(|(name, _)| ("agent loads", format!("{name}, outside the sandbox"))),
        );
    }
    if let Some(hooks) = agent.integration.as_ref().filter(|hooks| hooks.shells) {
        rows.extend(hooks.env.iter().map(|(name, _)| ("sets", format!("{name} in shell panes too"))));
    }
    let confined = &agent.confinement;
    for home in &confined.homes {
        let written = [&home.sessions[..], &home.logins].concat().join(", ");
        rows.extend(
            (!written.is_empty())
                .then(|| ("confined, writes", format!("{written} in {}", home.paths.join(" or ")))),
        );
    }
    if !confined.args.is_empty() || !confined.env.is_empty() {
        let env = confined.env.iter().map(|(name, value)| format!("{name}={value}"));
        rows.push(("confined, adds", command_line(env.chain(confined.args.clone()))));
    }
    if !agent.scrub_env.is_empty() {
        rows.push(("removes", format!("{} from every pane", agent.scrub_env.join(", "))));
    }
    if let Some(provider) = &agent.provider {
        let capabilities: Vec<&str> = provider.capabilities.iter().map(|it| it.as_str()).collect();
        let digest = component.map_or("missing", Component::digest);
        rows.push(("provider", format!("{} (sha256 {digest})", capabilities.join(", "))));
        for root in &provider.grants.roots {
            let place = root.paths.join(" or ");
            rows.extend(root.files.iter().map(|pattern| ("may read", format!("{pattern} in {place}"))));
            let tables =
                root.databases.iter().map(|it| format!("{} of {} in {place}", it.tables.join(", "), it.file));
            rows.extend(tables.map(|tables| ("may query", tables)));
        }
        rows.extend(
            provider.grants.variables.iter().map(|name| ("may read", format!("the variable {name}"))),
        );
        rows.extend(provider.grants.prompts.then(|| ("may read", "its pane's latest prompt".to_owned())));
    }
    rows.into_iter().map(|(name, text)| [name.to_owned(), text]).collect()
}

/// Quoted where the bounds of a word would otherwise be unclear.
pub fn command_line(words: impl IntoIterator<Item = String>) -> String {
    let is_plain =
        |word: &str| !word.is_empty() && !word.contains(|it: char| it.is_whitespace() || it == '"');
    let quoted = words.into_iter().map(|word| if is_plain(&word) { word } else { format!("{word:?}") });
    quoted.collect::<Vec<_>>().join(" ")
}
