//! `hive usage`, on recorded homes and on journals that change between runs.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use serde_json::{Value, json};

use crate::history::{as_recorded, recorded_homes, recorded_tokens, store};
use crate::support::{Hive, UserTerminal, finish};

fn reply(id: &str, output: u64) -> Value {
    json!({"type": "reply", "id": id, "text": "né", "input_tokens": 1000, "output_tokens": output})
}

fn append(journal: &Path, bytes: &[u8]) {
    File::options().append(true).open(journal).unwrap().write_all(bytes).unwrap();
}

fn usage(hive: &Hive, args: &[&str]) -> Value {
    hive.ok(&[&["usage"], args].concat())["data"].take()
}

/// The total output, and how many requests were read from journals to learn it.
fn output_and_read(hive: &Hive) -> (u64, u64) {
    let report = usage(hive, &[]);
    (report["total"]["output"].as_u64().unwrap(), report["newly_read"].as_u64().unwrap())
}

#[test]
fn forks_and_subagents_of_every_recorded_home_count_once_in_every_grouping() {
    for (agent, hive, sessions) in recorded_homes() {
        let report = usage(&hive, &["--by", "session"]);
        assert_eq!(report["missing"], json!([]), "{agent}");
        for session in sessions.iter().filter(|session| session["usage"]["requests"] != 0) {
            let row = report["rows"].as_array().unwrap().iter().find(|row| row["session"] == session["id"]);
            assert_eq!(row.map(as_recorded), Some(recorded_tokens(session)), "{agent} {}", session["id"]);
        }
        let output: u64 = sessions.iter().map(|session| session["usage"]["output"].as_u64().unwrap()).sum();
        for by in ["agent", "model", "project", "day"] {
            let again = usage(&hive, &["--by", by]);
            assert_eq!(again["total"]["output"], output, "{agent} by {by}");
            assert!(again["rows"].as_array().unwrap().iter().all(|row| row[by].is_string()), "{again}");
        }
    }
}

#[test]
fn a_second_run_reads_only_what_was_appended_and_a_split_record_once() {
    let hive = Hive::new();
    let journal = store(&hive, "s", "/work", 1, &[reply("a", 1), reply("a", 1), reply("b", 10)]);
    assert_eq!(output_and_read(&hive), (11, 3));
    assert_eq!(output_and_read(&hive), (11, 0));

    let record = format!("{}\n", reply("a", 384));
    let (start, end) = record.as_bytes().split_at(record.find('é').unwrap() + 1);
    append(&journal, &[b"{corrupt\n{\"type\":\"novel\"}\n", start].concat());
    assert_eq!(output_and_read(&hive), (11, 0));
    append(&journal, end);
    assert_eq!(output_and_read(&hive), (394, 1));
    assert_eq!(usage(&hive, &["--by", "model"])["rows"][0]["model"], "acme-1");
}

#[test]
fn a_replaced_or_truncated_journal_starts_over_and_a_deleted_one_stays_counted() {
    let hive = Hive::new();
    store(&hive, "other", "/work", 1, &[reply("a", 100)]);
    store(&hive, "s", "/work", 1, &[reply("a", 1), reply("b", 2)]);
    assert_eq!(output_and_read(&hive), (103, 3));
    store(&hive, "s", "/work", 1, &[reply("c", 3), reply("d", 4)]);
    assert_eq!(output_and_read(&hive), (107, 2));
    let journal = store(&hive, "s", "/work", 2, &[reply("c", 3)]);
    assert_eq!(output_and_read(&hive), (103, 1));
    fs::remove_file(journal).unwrap();
    assert_eq!(output_and_read(&hive), (103, 0));
    fs::remove_dir_all(hive.path(".acme")).unwrap();
    assert_eq!(output_and_read(&hive), (103, 0));
    assert_eq!(usage(&hive, &["--by", "project"])["rows"][0]["project"], "/work");
    store(&hive, "s", "/work", 3, &[reply("c", 3), reply("e", 5)]);
    assert_eq!(output_and_read(&hive).0, 108);
}

#[test]
fn damaged_counts_of_deleted_sessions_are_named_and_left_alone() {
    let hive = Hive::new();
    store(&hive, "s", "/work", 1, &[reply("a", 5)]);
    usage(&hive, &[]);
    let kept = fs::read_dir(hive.path("hive/state/usage")).unwrap().next().unwrap().unwrap().path();
    fs::write(&kept, "damaged".repeat(1000)).unwrap();
    let report = usage(&hive, &[]);
    assert_eq!(json!([report["total"]["output"], report["total"]["partial"]]), json!([5, true]));
    assert!(report["missing"][0]["reason"].as_str().unwrap().contains(kept.to_str().unwrap()));
    assert_eq!(fs::read_to_string(kept).unwrap(), "damaged".repeat(1000));
}

#[test]
fn what_lies_in_a_store_is_counted_or_named() {
    let hive = Hive::new();
    let age = |journal: &Path| File::open(journal).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    let unended = store(&hive, "unended", "/work", 1, &[]);
    append(&unended, reply("a", 1).to_string().as_bytes());
    let cut = store(&hive, "cut", "/work", 1, &[reply("a", 10)]);
    append(&cut, br#"{"type": "reply", "id": "b", "te"#);
    age(&cut);
    let damaged = store(&hive, "damaged", "/work", 1, &[]);
    append(&damaged, format!("{{\"type\": \"rep\0\0\n{}\n", reply("a", 100)).as_bytes());
    store(&hive, "novel", "/work", 1, &[json!({"type": "of the future"}), reply("a", 1000)]);
    let elsewhere = hive.write("elsewhere/s.jsonl", "{}\n");
    std::os::unix::fs::symlink(elsewhere, hive.path(".acme/sessions/linked.jsonl")).unwrap();
    for _ in 0..2 {
        let report = usage(&hive, &[]);
        let mut missing: Vec<_> =
            report["missing"].as_array().unwrap().iter().filter_map(|it| it["session"].as_str()).collect();
        missing.sort_unstable();
        assert_eq!(missing, ["cut", "damaged", "sessions/linked.jsonl"]);
        assert_eq!(report["total"]["output"], 1111);
    }
}

#[test]
fn runs_at_once_and_a_damaged_or_unwritable_cache_change_no_total() {
    let hive = Hive::new();
    fs::remove_file(hive.path("hive/cache")).unwrap();
    for session in 0..50 {
        store(&hive, &format!("s{session}"), "/work", 1, &[reply("a", 2)]);
    }
    for run in [(); 3].map(|()| hive.start(&["usage"])) {
        assert_eq!(finish(run).json["data"]["total"]["output"], 100);
    }
    let cache = hive.path("hive/cache/history");
    for file in fs::read_dir(&cache).unwrap() {
        fs::write(file.unwrap().path(), "damaged".repeat(1000)).unwrap();
    }
    assert_eq!(output_and_read(&hive), (100, 50));
    assert_eq!(output_and_read(&hive), (100, 0));
    fs::remove_dir_all(&cache).unwrap();
    fs::write(&cache, "").unwrap();
    assert_eq!(output_and_read(&hive), (100, 50));
}

#[test]
fn a_journal_in_an_unknown_format_is_missing_with_a_reason_and_never_zero() {
    let hive = Hive::new();
    store(&hive, "s", "/work", 1, &[reply("a", 5)]);
    let id = "01a2ac62-e422-75f0-923b-3049176b141b";
    let rollout = format!(".codex/sessions/2026/01/01/rollout-2026-01-01T00-00-00-{id}.jsonl");
    hive.write(&rollout, &"{\"shape\":\"of the future\"}\n".repeat(50));
    for _ in 0..2 {
        let report = usage(&hive, &[]);
        assert_eq!(json!([report["rows"][1]["agent"], report["rows"][1]["output"]]), json!(["codex", null]));
        assert_eq!(json!([report["total"]["output"], report["total"]["partial"]]), json!([5, true]));
        assert!(report["missing"][0]["session"] == id && report["missing"][0]["reason"] != "");
    }
    assert!(hive.text(&["usage"]).contains("missing"));
}

#[test]
fn a_tool_call_without_counters_is_missing_usage() {
    let hive = Hive::new();
    store(&hive, "s", "/work", 1, &[json!({"type": "tool", "id": "t", "command": "ls"})]);
    assert_eq!(usage(&hive, &[])["missing"][0]["session"], "s");
    assert_eq!(hive.ok(&["history", "show", "acme", "s"])["data"]["usage"]["output"], Value::Null);
}

#[test]
fn days_are_local_and_since_cuts_between_requests() {
    let mut hive = Hive::new();
    let at = |id: &str, output: u64, hour: u64| {
        let mut record = reply(id, output);
        record["at"] = json!(hour * 3_600_000);
        record
    };
    store(&hive, "s", "/work", 200_000, &[at("a", 1, 34), at("b", 2, 40)]);
    hive.set("TZ", "JST-9");
    let rows = usage(&hive, &["--by", "day"])["rows"].take();
    assert_eq!(
        json!([rows[0]["day"], rows[0]["output"], rows[1]["day"]]),
        json!(["1970-01-03", 2, "1970-01-02"])
    );
    assert_eq!(usage(&hive, &["--since", "1970-01-03"])["total"]["output"], 2);
    hive.set("TZ", "UTC0");
    assert_eq!(usage(&hive, &["--by", "day"])["rows"][0]["output"], 3);
}

#[test]
fn cost_comes_from_the_users_prices_and_is_marked_when_partial() {
    let hive = Hive::new();
    store(&hive, "s", "/work", 1, &[reply("a", 100)]);
    let cost = || {
        let total = usage(&hive, &[])["total"].take();
        json!([total["cost"], total["cost_partial"]])
    };
    assert_eq!(cost(), json!([null, false]));
    hive.write(
        "hive/config/prices.toml",
        "\u{feff}[models.\"ACME-*\"]\r\n\r\ninput = 1000\r\noutput = 5000.0\r\n",
    );
    assert_eq!(cost(), json!([1.5, false]));
    store(
        &hive,
        "t",
        "/work",
        1,
        &[json!({"type": "session", "id": "t", "cwd": "/", "model": "other"}), reply("a", 1)],
    );
    assert_eq!(cost(), json!([1.5, true]));
    assert!(hive.text(&["usage"]).contains("$1.50+"));

    for (text, cause) in [
        ("[models.a]\ninput = -1\noutput = 1", "zero or more"),
        ("[models.a]\ninput = 1\nouput = 1", "ouput"),
        ("version = 2", "version 2"),
        ("[models]\na = {input = 1, output = 1}\nA = {input = 1, output = 2}", "two prices"),
        ("[models.a]\ninput = 1\noutput = 1\ntiers = [{input = 2, output = 2}]", "each tier"),
    ] {
        hive.write("hive/config/prices.toml", text);
        let error = hive.run(&["usage"]).json["error"].to_string();
        assert!(error.contains("prices.toml") && error.contains(cause), "{error}");
    }
}

#[test]
fn recorded_homes_have_a_cost_with_no_set_up_and_a_scripted_model_has_none() {
    let mut priced = 0;
    for (agent, hive, sessions) in recorded_homes() {
        for row in usage(&hive, &["--by", "model"])["rows"].as_array().unwrap() {
            let cost = row["cost"].as_f64();
            assert_eq!(cost.is_none(), row["model"] == "scripted", "{agent} {row}");
            assert!(cost != Some(0.0) && row["cost_partial"] == false, "{agent} {row}");
            priced += usize::from(cost.is_some());
        }
        let id = &sessions.iter().find(|it| it["usage"]["requests"] != 0).unwrap()["id"];
        let rows = usage(&hive, &["--by", "session"])["rows"].take();
        let row = rows.as_array().unwrap().iter().find(|row| row["session"] == *id).unwrap();
        let shown = hive.ok(&["history", "show", &agent, id.as_str().unwrap()]);
        assert_eq!(shown["data"]["usage"]["cost"], row["cost"], "{agent}");
    }
    assert!(priced >= 3);
}

#[test]
fn days_have_bars_in_a_terminal_and_a_pipe_and_a_cost_says_what_it_means() {
    let hive = Hive::new();
    store(
        &hive,
        "s",
        "/",
        1,
        &[json!({"type": "session", "id": "s", "cwd": "/", "model": "gpt-5"}), reply("a", 1)],
    );
    let date = hive_catalog::prices::bundled().date.unwrap();
    let terminal = UserTerminal::run(&hive, &["usage", "--by", "day"]);
    let screen = terminal.see(&format!("what the API would have charged. Prices: {date}"));
    assert_eq!(screen.lines().filter(|line| line.contains('█')).count(), 1, "{screen}");
    let piped = hive.text(&["usage", "--by", "day"]);
    assert!(piped.contains('█') && !piped.contains('\x1b'), "{piped}");
}
