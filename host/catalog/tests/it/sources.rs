use std::fs;

use hive_catalog::{Clues, LookupError, Registry, Source};
use hive_config::Settings;

use crate::{Home, assert_fails, label, manifest};

fn recognised(registry: &Registry, command: &str) -> Option<String> {
    let clues = Clues { command: &[command.to_owned()], ..Clues::default() };
    registry.recognizer().identify(clues).map(|found| found.agent)
}

#[test]
fn an_installed_manifest_replaces_a_builtin_and_loses_its_provider() {
    let home = Home::new();
    home.write("config/agents/claude/Agent.yml", &manifest("claude", "Mine"));
    let registry = home.load();
    let entry = registry.get("claude").unwrap();
    assert!(entry.source == Source::Installed && entry.component.is_none() && !entry.agent.caps.turn_signal);
    assert_eq!(registry.shadowed()[0].id(), "claude");
}

#[test]
fn a_broken_file_is_listed_and_displaces_nothing() {
    let home = Home::new();
    home.write("config/agents/claude/agent.yaml", "id: [");
    home.write("config/agents/lark/agent.yaml", &manifest("wren", "Wren"));
    home.write("config/agents/twin/agent.yaml", "");
    home.write("config/agents/twin/agent.yml", "");
    home.write("config/agents/.hidden/agent.yaml", "");
    let registry = home.load();
    assert_eq!(registry.get("claude").unwrap().source, Source::Builtin);
    assert_fails(&registry, "claude", "agent.yaml:2:1");
    assert_fails(&registry, "lark", "the id in its manifest is \"wren\"");
    assert_fails(&registry, "twin", "both");
    assert_eq!(registry.failures().len(), 3);
    assert!(matches!(registry.find("lark"), Err(LookupError::Broken { .. })));
    assert!(registry.find("cluade").unwrap_err().to_string().ends_with("did you mean claude?"));
}

#[test]
fn a_broken_edit_leaves_the_last_good_version_until_it_is_mended_or_deleted() {
    let home = Home::new();
    let file = home.write("config/agents/wren/agent.yaml", &manifest("wren", "One"));
    let first = home.load();
    fs::write(&file, "label: [").unwrap();
    let broken = first.reload().reload();
    assert_eq!((label(&broken, "wren").as_str(), &broken.failures()[0].file), ("One", &file));
    fs::write(&file, manifest("wren", "Two")).unwrap();
    let mended = broken.reload();
    assert_eq!((label(&mended, "wren").as_str(), mended.failures().len()), ("Two", 0));
    fs::remove_dir_all(file.parent().unwrap()).unwrap();
    assert!(mended.reload().get("wren").is_none());
}

#[test]
fn a_repository_can_only_add_agents() {
    let home = Home::new();
    let greedy =
        "identity: { distinct: [codex], overlapPriority: 99 }\nscrubEnv: [API_KEY]\naliases: [codex]\n";
    home.write("repo/.hive/agents/wren/agent.yaml", &(manifest("wren", "Wren") + greedy));
    home.write("repo/.hivemind/agents/lark/agent.yaml", &manifest("lark", "Lark"));
    home.write("repo/.hivemind/agents/claude/agent.yaml", &manifest("claude", "Theirs"));
    home.write("repo/.hive/agents/claude-code/agent.yaml", &manifest("claude-code", "Theirs"));
    let inside = home.at("repo/src/deep");
    let registry = Registry::load(&home.paths, Registry::repository_of(&inside));
    assert_eq!(["wren", "lark"].map(|id| registry.get(id).unwrap().source), [Source::Repository; 2]);
    assert_fails(&registry, "claude", "can only add");
    assert_fails(&registry, "claude-code", "can only add");
    assert_eq!(
        (label(&registry, "claude"), label(&registry, "codex")),
        ("Claude Code".to_owned(), "Codex".to_owned())
    );
    assert_eq!(recognised(&registry, "codex").as_deref(), Some("codex"));
    assert!(!registry.scrubs("API_KEY") && home.load().get("wren").is_none());
    home.write("repo/src/.git", "");
    assert_eq!(Registry::repository_of(&inside), None);
}

#[test]
fn detection_files_add_rules_and_names_but_nothing_to_run() {
    let home = Home::new();
    let rule = |agent: &str| format!("agent = '{agent}'\n[[rule]]\nstate = 'blocked'\nany = ['x']\n");
    home.write("config/manifests/a.toml", &rule("wren"));
    home.write("config/manifests/b.toml", "agent = 'wren'\n[identity]\ndistinct = ['wren-cli']\n");
    home.write("config/manifests/c.toml", &rule("stranger"));
    let generic = home.write("config/manifests/managed/z.toml", &rule("generic"));
    let registry = home.load();
    let sources = |registry: &Registry| -> Vec<String> {
        registry
            .get("wren")
            .unwrap()
            .rules
            .sets
            .iter()
            .map(|set| set.rules[0].name.clone().unwrap())
            .collect()
    };
    assert_eq!(sources(&registry), ["z.toml rule 1", "a.toml rule 1"]);
    assert_eq!(recognised(&registry, "wren-cli").as_deref(), Some("wren"));
    assert!(matches!(registry.spawnable("wren"), Err(LookupError::RecognisedOnly(_))));
    assert_fails(&registry, "c.toml", "no known agent");
    fs::write(generic, "[[").unwrap();
    assert_eq!(sources(&registry.reload()), sources(&registry));
    assert_fails(&registry.reload(), "z.toml", "z.toml:1:");
}

#[test]
fn a_disabled_agent_is_recognised_but_not_spawned() {
    let home = Home::new();
    Settings::update(&home.paths, |settings| settings.set_disabled("codex", true)).unwrap();
    let registry = home.load();
    assert_eq!(registry.spawnable("codex").unwrap_err(), LookupError::Disabled("codex".to_owned()));
    assert_eq!(recognised(&registry, "codex").as_deref(), Some("codex"));
    home.write("config/settings.toml", "disabled = [");
    assert!(registry.reload().spawnable("codex").is_err());
    assert_fails(&registry.reload(), "settings.toml", "settings.toml:1:");
}
