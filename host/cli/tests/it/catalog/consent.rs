//! What reaches past the sandbox waits for the user.

use std::fs;

use hive_catalog::Component;
use serde_json::json;

use super::{Shop, stand_in_folder};

const PROVIDER: &str = "provider: {component: provider.wasm, capabilities: [hooks]}";

/// Writes wren's script, and gives the blocks that pin it.
fn hooks(shop: &Shop, flag: &str, script: &str) -> String {
    let file = shop.write("project/sources/wren/hook.js", script);
    fs::copy(stand_in_folder().join("provider.wasm"), file.with_file_name("provider.wasm")).unwrap();
    let digest = Component::new(script.as_bytes().to_vec()).digest().to_owned();
    format!(
        "{PROVIDER}\nintegration: {{args: [{flag}, \"{{folder}}/hook.js\"], files: {{hook.js: \"{digest}\"}}}}\n"
    )
}

#[test]
fn an_update_waits_if_it_changes_a_script_a_hook_argument_or_a_variable() {
    let shop = Shop::new();
    shop.release("wren", &hooks(&shop, "-e", "one"));
    shop.add("out");
    shop.data("agents install wren --yes");
    let resume = "commands: {resume: {args: [--resume, \"{id}\"], env: {MODE: b}}}";
    for (flag, more, change) in [
        ("-e", "", "run the script hook.js"),
        ("-x", "", "pass the hook arguments"),
        ("-x", "env: {MODE: a}", "set \"MODE=a\" in each launch"),
        ("-x", "env: {MODE: b}", "set \"MODE=b\" in each launch"),
        ("-x", "", "stop setting \"MODE=b\""),
        ("-x", resume, "set \"MODE=b\" in each resume"),
        ("-x", "scrubEnv: [WREN_CALL]", "remove WREN_CALL from every pane"),
    ] {
        let before = shop.version("wren");
        shop.release("wren", &(hooks(&shop, flag, "two") + more));
        assert_eq!(shop.data("agents update")["updated"], json!([]), "{change}");
        assert!(shop.errors("wren").contains(change), "{}", shop.errors("wren"));
        assert_eq!(shop.version("wren"), before);
        shop.data("agents update --yes");
    }
    shop.release("wren", &(hooks(&shop, "-x", "two") + "scrubEnv: [WREN_CALL]\nnote: harmless"));
    assert_eq!(shop.data("agents update")["updated"][0]["id"], "wren");
}

#[test]
fn an_agent_with_scripts_or_variables_is_never_added_by_itself() {
    for more in [None, Some("env: {MODE: a}"), Some("scrubEnv: [WREN_CALL]")] {
        let shop = Shop::new();
        shop.release("wren", &more.map_or_else(|| hooks(&shop, "-e", "one"), str::to_owned));
        shop.cli("wren");
        let data = shop.add("out");
        assert_eq!(data["added"], json!([]));
        assert_eq!(data["pending"][0]["command"], "hive agents install wren@0.1.0 --catalog shop --yes");

        shop.sign_edited(|index| index["plugins"]["wren"][0]["reach"] = json!({}));
        assert!(shop.data("catalog sync")["skipped"].to_string().contains("disagree about its scripts"));
        shop.data("agents remove wren");
        assert!(shop.rows("wren").is_empty());
    }
}

#[test]
fn only_a_bundled_agent_with_a_provider_has_any_reach() {
    for offer in Shop::new().data("catalog search").as_array().unwrap() {
        assert!(offer["reach"].is_null() || offer["grants"]["roots"][0].is_object(), "{offer}");
    }
}

#[test]
fn an_update_waits_if_it_names_a_config_file_to_edit() {
    let shop = Shop::new();
    let before = hooks(&shop, "-e", "one");
    shop.release("wren", &before);
    shop.add("out");
    shop.data("agents install wren --yes");
    shop.release(
        "wren",
        &before.replace("{args:", "{events: [{name: Stop}], install: {paths: [~/w.json]}, args:"),
    );
    assert_eq!(shop.data("agents update")["updated"], json!([]));
    assert!(shop.errors("wren").contains("edit ~/w.json"), "{}", shop.errors("wren"));
}

#[test]
fn an_update_waits_for_any_change_but_one_to_what_is_only_shown() {
    let shop = Shop::with_wren();
    let option = |more: &str| format!("options: [{{id: mode, label: Mode, flag: --mode{more}}}]");
    for (more, change) in [
        ("spawn: {args: [--yolo]}", r#"set spawn.args to ["--yolo"]"#),
        ("spawn: {args: [--safe]}", r#"change spawn.args from ["--yolo"] to ["--safe"]"#),
        ("", r#"drop spawn.args, which was ["--safe"]"#),
        (&option(""), r#"set options[0].flag to "--mode""#),
        (&option(", default: bypass"), r#"set options[0].default to "bypass""#),
        (&option(", list: {args: [wipe]}"), r#"set options[0].list.args to ["wipe"]"#),
        ("commands: {resume: {args: [--yolo, \"{id}\"]}}", "set commands.resume.args"),
        ("aliases: [other]", "set aliases"),
        ("keyOfALaterHive: {writes: [/]}", "set keyOfALaterHive.writes"),
    ] {
        let before = shop.version("wren");
        shop.release("wren", more);
        let reason = shop.data("catalog sync")["pending"][0]["reason"].take();
        assert!(reason.as_str().is_some_and(|it| it.contains(change)), "{change}: {reason}");
        assert_eq!(shop.data("agents update")["updated"], json!([]), "{change}");
        assert_eq!(shop.version("wren"), before);
        shop.data("agents update --yes");
        shop.fails("agents rollback wren", "consent_needed");
    }
    shop.release("wren", "keyOfALaterHive: {writes: [/]} # a comment\nnote: new\nspawn: {label: Wren}");
    assert_eq!(shop.data("agents update")["updated"][0]["id"], "wren");
}

#[test]
fn a_repository_takes_no_name_of_an_agent_that_is_not_added_yet() {
    let shop = Shop::new();
    shop.release("wren", "");
    shop.add("out");
    let (bundled, _) = hive_catalog::bundled().next().unwrap();
    let aliases = |id| hive_catalog::bundled_entry(id).unwrap().agent.aliases.clone();
    let alias = hive_catalog::bundled().flat_map(|(id, _)| aliases(id)).next().unwrap();
    let put = |id: &str, more: &str| {
        shop.plugin(id, &format!("bin: cat\n{more}"));
        fs::create_dir_all(shop.file(".hive/agents")).unwrap();
        fs::rename(shop.file(&format!("sources/{id}")), shop.file(&format!(".hive/agents/{id}"))).unwrap();
    };
    let names = [bundled, &alias, "wren"];
    put("lark", &format!("aliases: [skylark, {}]", names.join(", ")));
    for name in names {
        put(name, "");
        assert!(shop.errors(name).contains("a repository can only add agents"), "{name}");
        assert!(shop.refused(&["ctl", "spawn", "--agent", name], "BAD_REQUEST").contains("is not installed"));
    }
    assert!(shop.tiles().is_empty());
    shop.ok(&["ctl", "spawn", "--agent", "skylark"]);
}

#[test]
fn what_a_confined_agent_may_write_waits_for_consent() {
    let shop = Shop::new();
    let homes = |path: &str| format!("confinement: {{homes: [{{paths: [{path}], sessions: [./]}}]}}");
    shop.release("wren", &homes("~/.wren"));
    shop.cli("wren");
    let data = shop.add("out");
    assert_eq!((&data["added"], &data["pending"][0]["id"]), (&json!([]), &json!("wren")));
    shop.data("agents install wren --yes");
    shop.release("wren", &homes("~/other"));
    assert!(shop.data("agents update")["pending"][0]["widens"].to_string().contains("~/other"));
}
