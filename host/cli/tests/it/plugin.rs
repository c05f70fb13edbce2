//! `hive plugin`, as a provider's author uses it.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Hive, PROGRAM, in_workspace};

/// A copy of the example plugin, at `acme` in the project folder.
fn with_example() -> Hive {
    let hive = Hive::empty();
    assert!(
        hive.program("cp").arg("-R").arg(in_workspace("plugins/acme")).arg(".").status().unwrap().success()
    );
    hive
}

#[track_caller]
fn error(hive: &Hive, args: &[&str]) -> String {
    let answer = hive.run(args);
    assert_eq!((answer.code, &answer.json["ok"]), (1, &json!(false)), "{}", answer.json);
    answer.json["error"].as_str().unwrap().to_owned()
}

#[test]
#[ignore = "needs the wasm32-wasip2 target; .ci/run runs it"]
fn a_new_plugin_builds_passes_its_tests_and_installs() {
    let hive = Hive::empty();
    let folder = hive.path("project/my-wren");
    // These need the toolchain, so they keep this process's environment.
    let with_rust = |program: &str, args: &[&str]| {
        let mut command = Command::new(program);
        command.args(args).current_dir(&folder).env("HIVE_HOME", hive.path("hive"));
        command.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("new-plugin"));
        command.env("CARGO_NET_OFFLINE", "true").output().unwrap()
    };
    let build = || {
        let output = with_rust(PROGRAM, &["plugin", "build", ".", "--json"]);
        eprintln!("{}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice::<Value>(&output.stdout).unwrap()
    };
    assert_eq!(hive.ok(&["plugin", "new", "my-wren"])["data"]["id"], "my-wren");
    assert_eq!(build()["data"]["id"], "my-wren");
    let native = with_rust(env!("CARGO"), &["test"]);
    assert!(
        String::from_utf8_lossy(&native.stdout).contains("2 passed") && native.status.success(),
        "{native:?}"
    );
    assert_eq!(hive.ok(&["plugin", "test", "my-wren"])["data"]["id"], "my-wren");
    hive.ok(&["agents", "install", "--trust", "./my-wren"]);
    let exports = &hive.ok(&["plugin", "inspect", "my-wren"])["data"]["exports"];
    assert_eq!(*exports, json!(["binding", "journal", "history"]));

    let component = fs::read(folder.join("provider.wasm")).unwrap();
    let text = String::from_utf8_lossy(&component);
    assert!(!text.contains(hive.root.to_str().unwrap()) && !text.contains("/registry/src/"));

    let source = fs::read_to_string(folder.join("src/lib.rs")).unwrap();
    fs::write(folder.join("src/lib.rs"), source.replace("Binding, Journal, History)", "Journal)")).unwrap();
    assert!(build()["error"].as_str().unwrap().contains("claims the binding capability"));
    assert!(fs::read(folder.join("provider.wasm")).unwrap() == component);
}

#[test]
fn new_refuses_a_bad_name_and_a_folder_in_use() {
    let hive = Hive::empty();
    assert!(error(&hive, &["plugin", "new", "My Agent"]).contains("must be an id"));
    let own = hive.write("project/wren/Cargo.toml", "mine");
    assert!(error(&hive, &["plugin", "new", "wren"]).contains("not empty"));
    assert_eq!(fs::read_to_string(own).unwrap(), "mine");
}

#[test]
fn what_is_missing_is_named_with_its_cure() {
    let mut hive = Hive::empty();
    hive.ok(&["plugin", "new", "deep/wren/"]);
    assert!(error(&hive, &["plugin", "test", "deep/wren"]).contains("hive plugin build deep/wren"));
    hive.script("rustc", "echo /no/such/folder");
    assert!(error(&hive, &["plugin", "build", "deep/wren"]).contains("target is not installed; run `rustup"));
    hive.script("rustc", "echo /");
    hive.set("PATH", hive.path("bin").display());
    assert!(error(&hive, &["plugin", "build", "deep/wren"]).contains("cargo does not start; install Rust"));
}

#[test]
fn the_tutorial_shows_only_code_that_new_writes() {
    let hive = Hive::empty();
    hive.ok(&["plugin", "new", "wren"]);
    let files = ["src/lib.rs", "tests/it.rs", "agent.yaml", "fixtures/home/.wren/sessions/s1.jsonl"];
    let written =
        files.map(|file| fs::read_to_string(hive.path("project/wren").join(file)).unwrap()).concat();
    let tutorial = fs::read_to_string(in_workspace("docs/write-a-provider.md")).unwrap();
    let blocks = tutorial.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    let code: Vec<_> = blocks.filter(|(language, _)| *language != "sh").collect();
    assert!(code.len() > 3);
    for (_, block) in code {
        assert!(written.contains(block), "the template lacks:\n{block}");
    }
}

#[test]
fn a_difference_is_shown_and_update_accepts_it() {
    let hive = with_example();
    assert_eq!(hive.ok(&["plugin", "test", "acme"])["data"]["sessions"], 1);
    let journal = hive.path("project/acme/fixtures/home/.acme/sessions/s1.jsonl");
    fs::write(&journal, fs::read_to_string(&journal).unwrap().replace("I could not.", "Done.")).unwrap();
    let error = error(&hive, &["plugin", "test", "acme"]);
    let shows = |sign, words| error.lines().any(|line| line.starts_with(sign) && line.contains(words));
    assert!(shows('-', "I could not.") && shows('+', "Done."), "{error}");
    hive.ok(&["plugin", "test", "acme", "--update"]);
    hive.ok(&["plugin", "test", "acme"]);
}

#[test]
fn the_expected_file_may_be_saved_any_way_but_a_damaged_one_is_kept() {
    let hive = with_example();
    let file = hive.path("project/acme/fixtures/expected.jsonl");
    fs::write(&file, format!("\u{feff}{}", fs::read_to_string(&file).unwrap().replace('\n', "\r\n\r\n")))
        .unwrap();
    hive.ok(&["plugin", "test", "acme"]);
    fs::write(&file, "{\"version\":1}\n{oops\n").unwrap();
    assert!(error(&hive, &["plugin", "test", "acme", "--update"]).contains("line 2"));
    assert!(fs::read_to_string(&file).unwrap().contains("oops"));
}

#[test]
fn a_recording_that_is_read_wrongly_fails_the_test() {
    let hive = with_example();
    let cast = "{\"version\":2,\"width\":80,\"height\":24}\n[0.1,\"o\",\"hello\"]\n[3,\"m\",\"blocked\"]\n";
    hive.write("project/acme/turn.cast", cast);
    assert!(error(&hive, &["plugin", "test", "acme"]).contains("marked blocked, read as idle"));
}

#[test]
fn inspect_takes_a_folder_or_an_id() {
    let hive = with_example();
    let data = &hive.ok(&["plugin", "inspect", "./acme"])["data"];
    assert_eq!(data["interface"], "hive:agent@1.0.0");
    assert!(data["exports"].as_array().unwrap().contains(&json!("journal")));
    assert_eq!(data["grants"]["roots"][0]["files"], json!(["running/*.json", "sessions/*.jsonl"]));
    let stamp = fs::read_to_string(in_workspace("plugins/acme/provider.digest")).unwrap();
    assert!(stamp.contains(&format!("component {}\n", data["digest"].as_str().unwrap())));
    hive.ok(&["agents", "install", "--trust", "./acme"]);
    assert_eq!(hive.ok(&["plugin", "inspect", "acme"])["data"], *data);
    assert!(error(&hive, &["plugin", "log", "../acme"]).contains("../acme"));
}

#[test]
fn a_component_of_each_released_interface_still_loads_and_maps() {
    let hive = Hive::empty();
    let releases: Vec<_> = fs::read_dir(in_workspace("fixtures/components")).unwrap().collect();
    assert!(!releases.is_empty());
    for release in releases.into_iter().map(Result::unwrap) {
        let folder = release.path().display().to_string();
        let interface = format!("hive:agent@{}", release.file_name().display());
        assert_eq!(hive.ok(&["plugin", "inspect", &folder])["data"]["interface"], interface);
        assert_eq!(hive.ok(&["plugin", "test", &folder])["data"]["sessions"], 1);
    }
}
