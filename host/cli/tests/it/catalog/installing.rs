use std::fs;
use std::process::Stdio;

use serde_json::json;

use super::{Shop, words};
use crate::support::{PROGRAM, UserTerminal, finish, skip};

#[test]
fn a_version_is_installed_updated_and_rolled_back_without_the_catalog() {
    let shop = Shop::with_wren();
    shop.fails("agents rollback wren", "bad_request");
    shop.release("wren", "version: 1.0.0");
    shop.release("wren", "version: 2.0.0-beta");
    assert_eq!(shop.data("catalog sync")["updates"][0]["to"], "1.0.0");
    assert_eq!(shop.version("wren").unwrap(), "0.1.0");
    assert_eq!(shop.data("agents update")["updated"], json!([{"id": "wren", "version": "1.0.0"}]));
    assert_eq!(shop.data("agents update wren")["updated"], json!([]));
    assert!(shop.fails("agents install wren@3.0.0", "bad_request").contains("0.1.0, 1.0.0"));
    shop.data("agents install Wren@2.0.0-beta --yes");

    fs::remove_dir_all(shop.file("out")).unwrap();
    assert_eq!(shop.data("agents rollback wren")["version"], "1.0.0");
    shop.data("catalog remove shop");
    assert_eq!(shop.data("agents show wren")["signedBy"], shop.key);
}

#[test]
fn without_a_terminal_an_install_shows_its_powers_and_waits_with_the_command_that_consents() {
    let shop = Shop::new();
    shop.release_stand_in("", "");
    shop.add("out");
    let shown = shop.program(PROGRAM).args(words("agents install acme")).output().unwrap();
    let shown = String::from_utf8(shown.stderr).unwrap();
    for fact in [&shop.key, "runs", "sessions/*.jsonl", "may edit", "waits for consent"] {
        assert!(shown.contains(fact), "{shown}");
    }
    let [row] = &shop.rows("acme")[..] else { panic!("{:?}", shop.rows("acme")) };
    shop.data(row["waiting"].as_str().unwrap().strip_prefix("hive ").unwrap());
    assert_eq!((shop.version("acme").unwrap(), shop.errors("acme")), ("0.1.0".into(), String::new()));
}

#[test]
fn on_a_terminal_the_bytes_approved_are_the_bytes_installed() {
    let shop = Shop::new();
    shop.release("wren", "note: approved");
    shop.add("out");
    for (answer, code) in [("n\r", 1), ("y\r", 0)] {
        let mut terminal = UserTerminal::run(&shop, &["agents", "install", "wren"]);
        terminal.see("Install it?");
        if code == 0 {
            shop.write("project/out/plugins/wren/0.1.0/agent.yaml", "swapped");
        }
        terminal.press(answer);
        assert_eq!((terminal.exit_code(), shop.version("wren").is_some()), (code, code == 0));
    }
    assert_eq!(shop.data("agents show wren")["note"], "approved");
}

#[test]
fn an_update_that_asks_for_one_more_folder_waits_and_the_old_grant_holds() {
    let shop = Shop::new();
    shop.release_stand_in("", "");
    shop.add("out");
    shop.data("agents install acme --yes");
    let grants = || shop.data("agents show acme")["provider"]["grants"].to_string();
    shop.release_stand_in("files: [running/", "files: [secrets/*, running/");
    assert!(shop.data("agents update")["pending"][0]["widens"].to_string().contains("secrets/*"));
    assert!(!grants().contains("secrets") && shop.errors("acme").contains("acme@0.1.1 --catalog shop --yes"));

    let honest = fs::read_to_string(shop.file("out/index.json")).unwrap();
    let sign_with = |release: &str| {
        let stated: serde_json::Value = serde_json::from_str(&honest).unwrap();
        shop.sign_edited(|index| {
            index["plugins"]["acme"][1]["grants"] = stated.pointer(release).unwrap().clone()
        });
    };
    sign_with("/plugins/acme/0/grants");
    assert!(shop.fails("agents update", "invalid_plugin").contains("disagree about its grants"));
    sign_with("/plugins/acme/1/grants");
    shop.data("agents update --yes");
    assert!(grants().contains("secrets") && shop.errors("acme").is_empty());
}

#[test]
fn two_catalogs_with_one_id_make_the_user_choose() {
    let shop = Shop::new();
    shop.release("wren", "");
    shop.add("out");
    let rival = shop.keygen("rival-key");
    shop.data("catalog publish rival --key rival-key sources/wren");
    shop.cli("wren");
    let data = shop.data(&format!("catalog add rival --key {rival}"));
    assert_eq!((&data["added"], &data["pending"][0]["id"]), (&json!([]), &json!("wren")));
    assert!(shop.fails("agents install wren --yes", "ambiguous").contains("rival and shop"));
    assert_eq!(shop.data("agents install wren --catalog rival --yes")["signedBy"], rival);

    shop.release("wren", "version: 9.0.0");
    assert_eq!(shop.data("agents update")["updated"], json!([]));
}

#[test]
fn installs_that_run_at_once_leave_one_whole_copy() {
    let shop = Shop::with_wren();
    shop.release("finch", "");
    shop.release("finch", "note: new");
    let start = |round: usize| shop.start(&words(&format!("agents install finch@0.1.{} --yes", round % 2)));
    for command in (0..6).map(start).collect::<Vec<_>>() {
        let answer = finish(command);
        assert_eq!(answer.code, 0, "{}", answer.json);
    }
    assert!(shop.version("finch").is_some() && shop.errors("finch").is_empty());
    assert_eq!(shop.version("wren").unwrap(), "0.1.0");
}

/// strace kills the install just before its first, second, third… call that changes a file.
#[test]
#[cfg_attr(target_os = "macos", ignore = "it needs strace")]
fn an_install_that_is_killed_at_any_step_leaves_the_old_copy_or_the_new_one() {
    let shop = Shop::with_wren();
    if !shop.program("strace").args(["-o", "/dev/null", "true"]).status().is_ok_and(|it| it.success()) {
        return skip("strace is not installed, or may not trace");
    }
    shop.release("wren", "note: new");
    shop.data("catalog sync");
    let mut seen = Vec::new();
    for call in ["fsync", "?rename", "?renameat", "renameat2", "unlinkat", "?mkdir", "mkdirat"] {
        for step in 1.. {
            let mut strace = shop.program("strace");
            strace.args([
                "-o",
                "/dev/null",
                "-e",
                &format!("inject={call}:signal=KILL:when={step}"),
                PROGRAM,
            ]);
            let status = strace.args(words("--json agents update")).stdout(Stdio::null()).status().unwrap();
            let [row] = &shop.rows("wren")[..] else { panic!("{call} {step}: {:?}", shop.rows("wren")) };
            assert!(row["error"].is_null(), "{call} {step}: {row}");
            shop.data("agents install wren@0.1.0 --yes");
            if status.success() {
                break;
            }
            seen.push(row["pluginVersion"].as_str().unwrap().to_owned());
            assert!(step < 50, "the update never ends well");
        }
    }
    assert!(seen.contains(&"0.1.0".into()) && seen.contains(&"0.1.1".into()), "{seen:?}");
}

#[test]
fn the_users_own_files_outlast_an_update_and_a_removal() {
    let shop = Shop::with_wren();
    let own =
        [".env", "notes/todo.md"].map(|name| shop.write(&format!("hive/config/agents/wren/{name}"), "mine"));
    let folder = shop.path("hive/config/agents/wren");
    shop.release("wren", "note: new");
    assert_eq!(shop.data("agents update")["updated"][0]["id"], "wren");
    assert_eq!(shop.data("agents remove wren")["kept"], json!([folder.join(".env"), folder.join("notes")]));
    assert!(shop.rows("wren").is_empty() && !folder.join("agent.yaml").exists());

    shop.data("agents install wren --yes");
    fs::write(folder.join("agent.yaml"), "edited").unwrap();
    let kept = shop.call("registry.remove", json!({"agent": "wren"}))["kept"].take();
    assert_eq!(kept[1], json!(folder.join("agent.yaml.removed")));
    assert_eq!(fs::read_to_string(folder.join("agent.yaml.removed")).unwrap(), "edited");
    assert!(shop.rows("wren").is_empty());
    assert!(own.iter().all(|file| fs::read_to_string(file).unwrap() == "mine"));
}

#[test]
fn no_install_from_a_folder_deletes_what_the_user_wrote() {
    let shop = Shop::new();
    let folder = shop.path("hive/config/agents/wren");
    let install = |note: &str| {
        shop.plugin("wren", &format!("note: {note}"));
        shop.write("project/sources/wren/docs/guide.md", note);
        shop.data("agents install sources/wren")["kept"].take()
    };
    install("one");
    fs::write(folder.join("docs/guide.md"), "edited").unwrap();
    fs::write(folder.join("docs/mine.md"), "mine").unwrap();
    assert_eq!(install("two"), json!(shop.path("hive/config/agents/.replaced/wren")));
    install("three");
    let edited = shop.path("hive/config/agents/.replaced/wren.2/docs/guide.md");
    assert_eq!(fs::read_to_string(edited).unwrap(), "edited");

    shop.ok(&["agents", "install", "--trust", folder.to_str().unwrap()]);
    assert_eq!(shop.data("agents remove wren")["kept"], json!([folder.join("docs/mine.md")]));
    assert!(folder.join("docs/mine.md").exists() && !folder.join("docs/guide.md").exists());
}
