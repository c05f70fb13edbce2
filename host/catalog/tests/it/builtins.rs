use hive_catalog::{Plugin, Source, bundled, bundled_entry, bundled_id, example_plugin};

use crate::Home;

#[test]
fn every_builtin_loads_without_a_warning_and_shares_no_name() {
    let registry = Home::new().load();
    assert!(registry.failures().is_empty(), "{:#?}", registry.failures());
    for entry in registry.entries() {
        assert!(entry.warnings.is_empty(), "{}", entry.warnings.render(false));
        assert_eq!(entry.component.is_some(), entry.agent.provider.is_some());
        for alias in &entry.agent.aliases {
            assert_eq!(registry.get(alias).unwrap().id(), entry.id());
        }
    }
    let component = registry.get("Claude-Code").unwrap().component.clone().unwrap();
    assert!(component.bytes().starts_with(b"\0asm") && component.digest().len() == 64);
}

#[test]
fn every_bundled_agent_loads_without_a_warning_and_takes_no_builtins_name() {
    let registry = Home::new().load();
    assert!(registry.entries().iter().all(|entry| !entry.agent.listing.bundled) && bundled().count() > 0);
    for (id, bin) in bundled() {
        let entry = bundled_entry(id).unwrap();
        assert!(entry.warnings.is_empty(), "{}", entry.warnings.render(false));
        assert!(entry.agent.listing.bundled && entry.agent.bin == bin, "{id}");
        for name in entry.agent.aliases.iter().map(String::as_str).chain([id]) {
            assert!(registry.get(name).is_none() && bundled_id(name) == Some(id), "{name}");
        }
    }
}

#[test]
fn an_outer_sessions_markers_are_scrubbed_but_no_setting_or_credential() {
    let registry = Home::new().load();
    for marker in ["CLAUDE_CODE_CHILD_SESSION", "CLAUDECODE", "CODEX_THREAD_ID"] {
        assert!(registry.scrubs(marker), "{marker}");
    }
    for kept in [
        "CLAUDE_CONFIG_DIR",
        "CLAUDE_CODE_OAUTH_TOKEN",
        "CLAUDE_CODE_NO_FLICKER",
        "CODEX_HOME",
        "CODEX_API_KEY",
    ] {
        assert!(!registry.scrubs(kept), "{kept}");
    }
}

#[test]
fn recorded_titles_give_their_task() {
    let registry = Home::new().load();
    let task = |id, title| registry.get(id).unwrap().agent.task_in_title(title);
    for title in ["◐ Fix it", "✳ Fix it", "Fix it"] {
        assert_eq!(task("claude", title), Some("Fix it"));
    }
    for title in ["⠼ Fix it | project", "Fix it | project", "[ ! ] Action Required | Fix it | project"] {
        assert_eq!(task("codex", title), Some("Fix it"));
    }
    assert_eq!((task("claude", "✳ Claude Code"), task("codex", "⠏ project")), (None, None));
}

#[test]
fn the_example_is_not_built_in_and_installs_as_a_trusted_plugin() {
    let (home, example) = (Home::new(), example_plugin().unwrap());
    assert!(home.load().get(&example.id).is_none());
    Plugin::from_embedded(example).unwrap().install(&home.paths, |_, _| Ok(())).unwrap();
    let registry = home.load();
    let entry = registry.spawnable(&example.id).unwrap();
    assert!(entry.source == Source::Trusted && entry.component.is_some() && entry.warnings.is_empty());
}
