use std::os::unix::fs::symlink;

use hive_catalog::{InstallError, Plugin, Source, Trust, remove};

use crate::{Home, assert_fails, label, manifest, text_of};

const PROVIDER: &str = "provider: { component: provider.wasm, capabilities: [history] }\n";

fn plugin(home: &Home, label: &str) -> Plugin {
    home.write("source/agent.yaml", &(manifest("wren", label) + PROVIDER));
    home.write("source/provider.wasm", label);
    Plugin::read(&home.at("source"), Trust::Trusted).unwrap()
}

fn install(home: &Home, plugin: &Plugin) {
    plugin.install(&home.paths, |_, _| Ok(())).unwrap();
}

#[test]
fn a_folder_is_installed_replaced_and_removed() {
    let home = Home::new();
    home.write("any/Agent.yml", &manifest("wren", "One"));
    home.write("any/docs/notes.md", "notes");
    home.write("any/target/big", "");
    install(&home, &Plugin::read(&home.at("any"), Trust::Plain).unwrap());
    assert_eq!(text_of(&home.at("config/agents/wren/docs/notes.md")), "notes");
    assert!(!home.at("config/agents/wren/target").exists());

    install(&home, &Plugin::read(&home.write("lone.yaml", &manifest("wren", "Two")), Trust::Plain).unwrap());
    assert_eq!(label(&home.load(), "wren"), "Two");
    assert!(!home.at("config/agents/wren/docs").exists());

    remove(&home.paths, "wren").unwrap();
    assert!(home.load().get("wren").is_none() && home.load().failures().is_empty());
    assert_eq!(home.load().settings().declined, ["wren"]);
    install(&home, &plugin(&home, "Three"));
    assert!(home.load().settings().declined.is_empty());
}

#[test]
fn only_an_installed_agent_can_be_removed() {
    let home = Home::new();
    install(&home, &plugin(&home, "One"));
    assert!(matches!(remove(&home.paths, "codex"), Err(InstallError::Builtin(_))));
    for id in ["lark", "", "..", "../agents", "wren/"] {
        assert!(matches!(remove(&home.paths, id), Err(InstallError::NotInstalled(_))), "{id}");
    }
    assert_eq!(label(&home.load(), "wren"), "One");
}

#[test]
fn a_provider_loads_only_with_trust_and_only_as_it_was_approved() {
    let home = Home::new();
    let approved = plugin(&home, "One");
    assert!(Plugin::read(&home.at("source"), Trust::Plain).unwrap_err().to_string().contains("--trust"));
    home.write("source/provider.wasm", "changed after the check");
    install(&home, &approved);
    let loaded = home.load();
    assert_eq!(loaded.get("wren").unwrap().source, Source::Trusted);

    home.write("config/agents/wren/provider.wasm", "Onf");
    assert_eq!(home.load().get("wren").unwrap().component.as_ref().unwrap().bytes(), b"One");
    assert_fails(&home.load(), "wren", "changed after they were trusted");
    assert_eq!(loaded.reload().get("wren").unwrap().component.as_ref().unwrap().bytes(), b"One");

    install(&home, &approved);
    home.write(
        "config/agents/wren/agent.yaml",
        &(manifest("wren", "One") + &PROVIDER.replace("history", "binding")),
    );
    assert_fails(&home.load(), "wren", "changed after they were trusted");
}

#[test]
fn a_folder_copied_by_hand_is_not_trusted() {
    let home = Home::new();
    home.write("config/agents/wren/agent.yaml", &(manifest("wren", "One") + PROVIDER));
    home.write("config/agents/wren/provider.wasm", "One");
    assert_fails(&home.load(), "wren", "--trust");
}

#[test]
fn a_refused_update_leaves_the_working_version() {
    let home = Home::new();
    install(&home, &plugin(&home, "One"));
    let refusal = plugin(&home, "Two").install(&home.paths, |_, _| Err("it exports no history".to_owned()));
    assert!(refusal.unwrap_err().to_string().ends_with("it exports no history"));
    assert_eq!(label(&home.load(), "wren"), "One");
}

#[test]
fn a_link_out_of_the_folder_is_refused_by_name() {
    let home = Home::new();
    plugin(&home, "One");
    symlink("agent.yaml", home.at("source/inside")).unwrap();
    assert!(Plugin::read(&home.at("source"), Trust::Trusted).is_ok());
    symlink(home.write("private", ""), home.at("source/outside")).unwrap();
    let error = Plugin::read(&home.at("source"), Trust::Trusted).unwrap_err().to_string();
    assert!(error.ends_with("outside: is a link out of the agent's folder"), "{error}");
}

#[test]
fn installs_at_once_or_after_a_killed_one_leave_one_whole_copy() {
    let home = Home::new();
    home.write("config/agents/.staging/new/half", "");
    assert!(home.load().failures().is_empty());
    let plugins = ["One", "Two", "Three", "Four"].map(|label| plugin(&home, label));
    std::thread::scope(|scope| {
        for plugin in &plugins {
            scope.spawn(|| install(&home, plugin));
        }
    });
    let registry = home.load();
    let entry = registry.find("wren").unwrap();
    assert_eq!(entry.component.as_ref().unwrap().bytes(), entry.agent.label.as_bytes());
    assert!(!home.at("config/agents/wren/half").exists() && !home.at("config/agents/.staging").exists());
}
