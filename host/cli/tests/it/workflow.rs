//! `hive ctl workflow`.

mod mcp;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::{Hive, PROGRAM, eventually, finish, signal};

/// The result, and the progress.
fn workflow(hive: &Hive, flags: &[&str], exit_code: i32) -> (Value, String) {
    let output =
        hive.start(&[&["ctl", "workflow", "--agent", "acme"], flags].concat()).wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(exit_code), "{output:?}");
    (serde_json::from_slice(&output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

fn outline(works: &Value) -> Value {
    works.as_array().unwrap().iter().map(|work| json!([work["item"], work["status"], work["text"]])).collect()
}

#[test]
fn a_fanout_keeps_the_order_of_its_items_and_the_workers_that_failed() {
    let hive = Hive::new();
    let items = " slow: a ||fail:|| || say: c\r\n";
    let (result, progress) = workflow(&hive, &["--items", items, "--prompt", "{item}", "--close"], 1);
    let expected = json!([["slow: a", "turn", "a"], ["fail:", "error", null], ["say: c", "turn", "c"]]);
    assert_eq!((&result["shape"], outline(&result["items"])), (&json!("fanout"), expected));
    assert!(progress.contains("fail:: failed") && progress.contains("[3/3]"), "{progress}");
    let left: Vec<Value> = hive.tiles().iter().map(|tile| tile["tileId"].clone()).collect();
    assert_eq!(left, [result["items"][1]["tileId"].clone()]);
}

#[test]
fn a_pipeline_hands_each_reply_on_and_stops_at_a_stage_that_does_not_finish() {
    let hive = Hive::new();
    let stages = "say: {input} one || say: {input} two";
    let (result, _) = workflow(&hive, &["--shape", "pipeline", "--input", "zero", "--stages", stages], 0);
    assert_eq!(
        outline(&result["steps"]),
        json!([["stage 1", "turn", "zero one"], ["stage 2", "turn", "zero one two"]])
    );
    assert_eq!(result["output"], "zero one two");

    let (result, _) =
        workflow(&hive, &["--shape", "pipeline", "--stages", "hang: || say: x", "--timeout", "200"], 4);
    assert_eq!(
        (outline(&result["steps"]), &result["output"]),
        (json!([["stage 1", "timeout", null]]), &Value::Null)
    );
}

#[test]
fn a_reducer_gets_every_item_with_its_reply() {
    let hive = Hive::new();
    let flags =
        ["--shape", "mapreduce", "--items", "say: a || fail:", "--prompt", "{item}", "--max-concurrent", "1"];
    let (result, progress) =
        workflow(&hive, &[&flags[..], &["--reduce-prompt", "{results}\nsay: both"]].concat(), 1);
    assert_eq!((&result["reduced"], &result["reducerStatus"]), (&json!("both"), &json!("turn")));
    assert!(hive.prompts().contains(&"## say: a\na\n\n## fail:\n(no output)\nsay: both".to_owned()));
    assert!(progress.contains("[1/3] fail:: started"), "one worker at a time: {progress}");
}

#[test]
fn a_workflow_that_cannot_work_starts_nothing() {
    let hive = Hive::new();
    let caps =
        "{promptDelivery: typed, turnSignal: false, resume: none, supervise: human, blockedDetection: false}";
    let manifest =
        format!("manifestVersion: 1\nid: mute\nlabel: Mute\nbin: cat\nenabled: true\ncaps: {caps}\n");
    let file = hive.write("mute/agent.yaml", &manifest);
    hive.ok(&["agents", "install", file.parent().unwrap().to_str().unwrap()]);
    for (flags, code, cause) in [
        ("--agent acme,mute --items a --prompt b", "UNSUPPORTED", "mute gives no replies"),
        ("--agent nobody --items a --prompt b", "BAD_REQUEST", "nobody"),
        ("--agent acme --items || --prompt b", "BAD_REQUEST", "not 0"),
        ("--agent acme --items a", "BAD_REQUEST", "needs --prompt"),
        ("--agent acme --items a --prompt b --stages c", "BAD_REQUEST", "takes no --stages"),
        ("--agent acme --items a --prompt b --model x,y", "BAD_REQUEST", "--model"),
        ("--shape mapreduce --items a --prompt b", "BAD_REQUEST", "needs --reduce-prompt"),
        ("--shape circle", "USAGE", "circle"),
    ] {
        let args: Vec<&str> = ["ctl", "workflow"].into_iter().chain(flags.split(' ')).collect();
        assert!(hive.refused(&args, code).contains(cause), "{flags}");
    }
    assert!(hive.tiles().is_empty());
}

fn await_prompts(hive: &Hive, count: usize) {
    eventually(|| if hive.prompts().len() == count { Ok(()) } else { Err(format!("{:?}", hive.prompts())) });
}

#[test]
fn a_signal_closes_the_workers_at_work_and_starts_no_other() {
    for (sent, exit_code) in [(Signal::INT, 130), (Signal::TERM, 143)] {
        let hive = Hive::new();
        let flags =
            ["--items", "say: a || hang: || hang: || say: d", "--prompt", "{item}", "--max-concurrent", "2"];
        let command = hive.start(&[&["ctl", "workflow", "--agent", "acme"], &flags[..]].concat());
        await_prompts(&hive, 3);
        signal(command.id().into(), sent);
        let answer = finish(command);
        assert_eq!((answer.code, &answer.json["code"]), (exit_code, &json!("INTERRUPTED")));
        assert_eq!(outline(&answer.json["items"])[0], json!(["say: a", "turn", "a"]));
        let left: Vec<Value> = hive.tiles().iter().map(|tile| tile["tileId"].clone()).collect();
        assert_eq!((left, hive.prompts().len()), (vec![answer.json["items"][0]["tileId"].clone()], 3));
    }
}

#[test]
fn each_stage_happens_once_though_the_daemon_dies_as_its_worker_starts() {
    let hive = Hive::new();
    let pid = hive.write("daemon-pid", "");
    // Every launch of the stand-in kills the daemon that has not yet answered the spawn.
    std::fs::remove_file(hive.path("bin/acme")).unwrap();
    std::fs::create_dir(hive.path("real")).unwrap();
    std::os::unix::fs::symlink(PROGRAM, hive.path("real/acme")).unwrap();
    let kill = format!(
        r#"{PROGRAM} --json server status | sed -E 's/.*"pid":([0-9]+).*/\1/' >> {0}; kill -9 "$(tail -1 {0})""#,
        pid.display()
    );
    hive.script("acme", &format!("{kill}\nexec {} \"$@\"", hive.path("real/acme").display()));
    let stages = "say: {input} one || say: {input} two";
    let (result, _) = workflow(&hive, &["--shape", "pipeline", "--input", "zero", "--stages", stages], 0);
    assert_eq!(result["output"], "zero one two");
    assert_eq!((hive.prompts().len(), hive.tiles().len()), (2, 2));
    assert_eq!(std::fs::read_to_string(pid).unwrap().lines().count(), 2);
}
