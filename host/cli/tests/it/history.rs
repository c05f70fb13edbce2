//! `hive history list`, `show` and `search`, on recorded homes and on the stand-in's journals.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::time::{Duration, UNIX_EPOCH};

use serde_json::{Value, json};

use crate::support::{Hive, in_workspace};

/// Each agent that has a recorded home, with a hive in a copy of it and the sessions that it must show.
pub fn recorded_homes() -> Vec<(String, Hive, Vec<Value>)> {
    let homes = fs::read_dir(in_workspace("fixtures/homes")).unwrap();
    let folders = homes.map(|entry| entry.unwrap().path()).filter(|path| path.join("expected.json").exists());
    let open = |folder: PathBuf| {
        let hive = Hive::empty();
        assert!(
            hive.program("cp")
                .arg("-R")
                .arg(folder.join("home/."))
                .arg(&hive.root)
                .status()
                .unwrap()
                .success()
        );
        let expected: Value =
            serde_json::from_slice(&fs::read(folder.join("expected.json")).unwrap()).unwrap();
        let agent = folder.file_name().unwrap().to_str().unwrap().to_owned();
        (agent, hive, expected["sessions"].as_array().unwrap().clone())
    };
    let homes: Vec<_> = folders.map(open).collect();
    assert!(homes.len() >= 2);
    homes
}

/// In the terms of `expected.json`, whose input includes what was cached.
pub fn as_recorded(usage: &Value) -> Value {
    let input = usage["input"].as_u64().zip(usage["cached"].as_u64()).map(|(input, cached)| input + cached);
    json!({"input": input, "cached": usage["cached"], "output": usage["output"]})
}

/// Without the count of requests, since an agent may store several as one.
pub fn recorded_tokens(session: &Value) -> Value {
    let usage = &session["usage"];
    json!({"input": usage["input"], "cached": usage["cached"], "output": usage["output"]})
}

/// Stores a session of the stand-in, last changed `second` seconds into 1970.
pub fn store(hive: &Hive, id: &str, cwd: &str, second: u64, records: &[Value]) -> PathBuf {
    let header = json!({"type": "session", "id": id, "cwd": cwd, "model": "acme-1"});
    let text: String = [&header].into_iter().chain(records).map(|record| format!("{record}\n")).collect();
    let journal = hive.write(&format!(".acme/sessions/{id}.jsonl"), &text);
    let file = File::options().append(true).open(&journal).unwrap();
    file.set_modified(UNIX_EPOCH + Duration::from_secs(second)).unwrap();
    journal
}

fn prompt(id: &str, text: &str) -> Value {
    json!({"type": "prompt", "id": id, "text": text})
}

fn column(rows: &Value, field: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}

pub fn said(messages: &Value, role: &str) -> Value {
    let spoken = messages.as_array().unwrap().iter().filter(|message| message["role"] == role);
    spoken.map(|message| message["text"].clone()).collect()
}

#[test]
fn every_recorded_session_shows_its_prompts_replies_and_tokens() {
    let mut differences = Vec::new();
    for (agent, hive, sessions) in recorded_homes() {
        let listing = hive.ok(&["history", "list", "--all"]);
        assert_eq!(listing["warnings"], Value::Null);
        for session in &sessions {
            let id = session["id"].as_str().unwrap();
            let shown = hive.ok(&["history", "show", &agent, id])["data"].take();
            let is_subagent = !session["parent"].is_null() && session["forked_from"].is_null();
            let is_listed = listing["data"].as_array().unwrap().iter().any(|row| row["id"] == id);
            let mut pairs = vec![
                ("being listed", json!(is_listed), json!(!is_subagent)),
                ("cwd", shown["cwd"].clone(), session["cwd"].clone()),
                ("model", shown["model"].clone(), session["model"].clone()),
                ("usage", as_recorded(&shown["usage"]), recorded_tokens(session)),
                ("missing usage", shown["usage"]["missing"].clone(), Value::Null),
            ];
            for (field, role) in [("prompts", "user"), ("replies", "assistant")] {
                pairs.push((field, said(&shown["messages"], role), session[field].clone()));
                let inherited = session["inherited"].get(field).cloned();
                pairs.extend(inherited.map(|texts| ("inherited", said(&shown["inherited"], role), texts)));
            }
            for (what, found, wanted) in pairs.into_iter().filter(|(_, found, wanted)| found != wanted) {
                differences.push(format!("{agent} {id}, {what}: {found} is not {wanted}"));
            }
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn folders_with_like_names_each_find_their_own_sessions_newest_first() {
    let hive = Hive::new();
    for (second, folder) in (1..).zip(["a.b", "a b", "a-b"]) {
        fs::create_dir(hive.path(folder)).unwrap();
        store(&hive, &format!("s{second}"), hive.path(folder).to_str().unwrap(), second, &[]);
    }
    std::os::unix::fs::symlink(hive.path("a b"), hive.path("link")).unwrap();
    store(&hive, "linked", hive.path("link/").to_str().unwrap(), 9, &[]);

    let mut list = hive.program(crate::support::PROGRAM);
    let printed = list.current_dir(hive.path("a b")).args(["history", "list", "--json"]).output().unwrap();
    let here: Value = serde_json::from_slice(&printed.stdout).unwrap();
    assert_eq!(column(&here["data"], "id"), json!(["linked", "s2"]));
    assert_eq!(hive.ok(&["history", "list"]), json!({"ok": true, "data": []}));
    let cut = hive.ok(&["history", "list", "--all", "--limit", "3"]);
    assert_eq!(
        (column(&cut["data"], "updated"), &cut["truncated"]),
        (json!([9000, 3000, 2000]), &json!(true))
    );

    store(&hive, "s1", "/moved", 20, &[]);
    fs::remove_file(hive.path(".acme/sessions/linked.jsonl")).unwrap();
    let all = hive.ok(&["history", "list", "--all", "--agent", "acme"])["data"].take();
    assert_eq!((column(&all, "id"), &all[0]["cwd"]), (json!(["s1", "s3", "s2"]), &json!("/moved")));
}

#[test]
fn an_id_is_data_and_a_unique_start_of_one_is_enough() {
    let hive = Hive::new();
    for id in ["abc", "abcd", "abx"] {
        store(&hive, id, "/work", 1, &[prompt("p", id)]);
    }
    hive.write(".acme/secret.jsonl", r#"{"type":"session","id":"secret","cwd":"/","model":"m"}"#);
    let long = "a".repeat(100_000);
    for id in
        ["../secret", "../", "-rf", "*", "a?c", "[a]bc", "%", "' OR 1=1 --", "\"", "$(id)", "", "a\nb", &long]
    {
        let answer = hive.run(&["history", "show", "acme", id]);
        assert_eq!((answer.code, &answer.json["code"]), (1, &json!("not_found")), "{}", answer.json);
        assert!(answer.json.to_string().len() < 300);
    }
    assert_eq!(hive.ok(&["history", "show", "acme", "abc"])["data"]["id"], "abc");
    assert_eq!(hive.run(&["history", "show", "acme", "ab"]).json["code"], "ambiguous");
    store(&hive, "unique", "/work", 1, &[]);
    assert_eq!(hive.ok(&["history", "show", "acme", "un"])["data"]["id"], "unique");
    assert_eq!(hive.run(&["history", "show", "droid", "abc"]).json["code"], "unsupported");
}

#[test]
fn hostile_records_stay_text_and_cost_only_their_own_session() {
    let hive = Hive::new();
    store(&hive, "good", "/work\x1b[2J", 1, &[prompt("p", "hello\x1b]0;x\x07")]);
    for (file, id) in [("nul", "a\0b".to_owned()), ("up", "../good".to_owned()), ("long", "x".repeat(5000))] {
        let header = json!({"type": "session", "id": id, "cwd": "/work", "model": "m"});
        hive.write(&format!(".acme/sessions/{file}.jsonl"), &format!("{header}\n"));
    }
    let listing = hive.ok(&["history", "list", "--all"]);
    assert_eq!(listing["data"].as_array().unwrap().len(), 3);
    assert!(listing["warnings"][0].as_str().unwrap().contains("long.jsonl"), "{listing}");
    for id in ["a", "../good"] {
        assert_eq!(hive.run(&["history", "show", "acme", id]).json["code"], "unreadable");
    }
    for command in [
        ["history", "list", "--all", "--limit=9"],
        ["history", "show", "acme", "good"],
        ["history", "search", "hello", "--all"],
    ] {
        let text = hive.text(&command);
        assert!(text.contains("good") && !text.contains(['\x1b', '\x07', '\0']), "{text:?}");
    }
}

#[test]
fn search_finds_what_was_said_in_any_case_and_stops_at_its_limit() {
    let hive = Hive::new();
    store(&hive, "old", "/a", 1, &[prompt("p", "Mend the\nFLAKY test")]);
    store(&hive, "new", "/b", 2, &[prompt("p", "hello"), prompt("q", "the flaky test again")]);
    store(&hive, "edited", "/c", 3, &[prompt("p", "the flaky test"), prompt("p", "something else")]);
    store(&hive, "tool", "/d", 4, &[json!({"type": "tool", "id": "t", "command": "the flaky test"})]);
    let found = hive.ok(&["history", "search", "the Flaky"]);
    assert_eq!(column(&found["data"], "snippet"), json!(["the flaky test again", "Mend the FLAKY test"]));
    let first = hive.ok(&["history", "search", "flaky", "--limit", "1"]);
    assert_eq!((column(&first["data"], "id"), &first["truncated"]), (json!(["new"]), &json!(true)));
    assert_eq!(hive.ok(&["history", "search", ".*"])["data"], json!([]));
    assert_eq!(hive.run(&["history", "search", " "]).json["code"], "usage");
}

fn found(hive: &Hive, text: &str) -> Value {
    column(&hive.ok(&["history", "search", "--", text])["data"], "id")
}

#[test]
fn search_finds_any_part_of_a_message_and_nothing_else() {
    let hive = Hive::new();
    let text = "ΟΔΟΣ say \"Straße\" a*b OR (c) -d 日本語 x\0after 🐝";
    store(&hive, "s", "/a", 1, &[prompt("p", text)]);
    store(&hive, "shuffled", "/a", 2, &[prompt("p", "wxy xyz"), prompt("q", "z")]);
    let characters: Vec<char> = text.replace('\0', " ").chars().collect();
    for part in [1, 2, 3, 7].into_iter().flat_map(|length| characters.chunks(length)).map(String::from_iter) {
        assert!(part == " " || found(&hive, &part).as_array().unwrap().contains(&json!("s")), "{part:?}");
    }
    for part in ["οδος", "οδοσ", "STRAẞE\" A*"] {
        assert_eq!(found(&hive, part), json!(["s"]), "{part}");
    }
    for absent in ["wxyz", "a?b", "%", "_", "\"\"\"", "say OR nothing", "NEAR(a b)"] {
        assert_eq!(found(&hive, absent), json!([]), "{absent}");
    }
}

#[test]
fn the_index_follows_its_journals_is_private_and_keeps_no_trace_of_a_deleted_one() {
    let hive = Hive::new();
    fs::remove_file(hive.path("hive/cache")).unwrap();
    store(&hive, "other", "/a", 1, &[prompt("p", "hello")]);
    let journal = store(&hive, "s", "/a", 1, &[prompt("p", "first words")]);
    assert_eq!(found(&hive, "words"), json!(["s"]));
    store(&hive, "s", "/a", 1, &[prompt("p", "other talks")]);
    assert_eq!((found(&hive, "words"), found(&hive, "talks")), (json!([]), json!(["s"])));
    let more = format!("{}\n{}\n", prompt("p", "said anew"), prompt("q", "the key is ŵŷẑ"));
    File::options().append(true).open(&journal).unwrap().write_all(more.as_bytes()).unwrap();
    assert_eq!((found(&hive, "talks"), found(&hive, "ŵŷẑ")), (json!([]), json!(["s"])));

    let padded = |words| [prompt("a", &"a".repeat(9000)), prompt("b", words), prompt("c", &"c".repeat(9000))];
    store(&hive, "long", "/a", 1, &padded("a secret, ğħĩ"));
    assert_eq!(found(&hive, "secret"), json!(["long"]));
    store(&hive, "long", "/a", 1, &padded("redacted"));
    assert_eq!((found(&hive, "secret"), found(&hive, "redacted")), (json!([]), json!(["long"])));

    let holding = |text: &str| {
        let files = fs::read_dir(hive.path("hive/cache/history")).unwrap().map(|it| it.unwrap().path());
        let files = files.inspect(|file| assert_eq!(file.metadata().unwrap().permissions().mode() & 0o77, 0));
        files.filter(|file| String::from_utf8_lossy(&fs::read(file).unwrap()).contains(text)).count()
    };
    assert_eq!((holding("ŷẑ"), holding("other talks"), holding("ħĩ")), (1, 0, 0));

    // A backup by hard links changes every journal's stamp, and must not have its words written again.
    let index = || {
        let files = fs::read_dir(hive.path("hive/cache/history")).unwrap().map(|it| it.unwrap().path());
        let file = files.into_iter().find(|it| it.to_str().unwrap().ends_with("words.sqlite")).unwrap();
        let select = "SELECT group_concat(id) FROM trigrams_data";
        rusqlite::Connection::open(file)
            .unwrap()
            .query_row(select, [], |row| row.get::<_, String>(0))
            .unwrap()
    };
    let before = index();
    crate::support::sh(&hive, "mkdir ../backup && ln ../.acme/sessions/* ../backup");
    assert_eq!((found(&hive, "redacted"), index()), (json!(["long"]), before));
    fs::remove_file(journal).unwrap();
    hive.ok(&["history", "list"]);
    assert_eq!((holding("ŷẑ"), holding("said anew"), found(&hive, "hello")), (0, 0, json!(["other"])));
    fs::remove_dir_all(hive.path(".acme")).unwrap();
    hive.ok(&["usage"]);
    assert_eq!(holding("hello"), 0);
}

#[test]
fn the_daemon_lists_sessions_by_what_was_said_in_them() {
    let hive = Hive::new();
    store(&hive, "s", "/a", 1, &[prompt("p", "hello"), prompt("q", "mend the Flaky test")]);
    store(&hive, "flaky", "/a", 2, &[]);
    store(&hive, "other", "/a", 3, &[prompt("p", "hello")]);
    let listed =
        |in_messages| hive.call("history.list", json!({"query": "flaky", "in_messages": in_messages}));
    assert_eq!(column(&listed(false)["sessions"], "id"), json!(["flaky"]));
    let all = listed(true);
    assert_eq!(
        (column(&all["sessions"], "snippet"), &all["unread"]),
        (json!([null, "mend the Flaky test"]), &json!(0))
    );
}

#[test]
fn a_long_conversation_is_cut_to_its_end_but_its_tokens_are_whole() {
    let hive = Hive::new();
    let text = "x".repeat(1 << 19);
    let reply = |n: u32| json!({"type": "reply", "id": n.to_string(), "text": text, "input_tokens": 1, "output_tokens": 2});
    store(&hive, "long", "/work", 1, &(0..70).map(reply).chain([prompt("p", "last")]).collect::<Vec<_>>());
    let shown = hive.ok(&["history", "show", "acme", "long"]);
    let messages = shown["data"]["messages"].as_array().unwrap();
    assert!(messages.len() <= 65 && messages.last().unwrap()["text"] == "last");
    assert_eq!((&shown["truncated"], &shown["data"]["usage"]["output"]), (&json!(true), &json!(140)));
}

#[test]
fn no_provider_is_compiled_for_an_agent_that_has_stored_nothing() {
    let hive = Hive::empty();
    fs::remove_file(hive.path("hive/cache")).unwrap();
    assert_eq!(hive.ok(&["history", "list", "--all"])["data"], json!([]));
    assert_eq!(hive.ok(&["usage"])["data"]["rows"], json!([]));
    assert!(!hive.path("hive/cache").exists());
}
