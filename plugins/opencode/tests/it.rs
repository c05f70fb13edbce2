#[path = "../../../fixtures/homes/expected.rs"]
mod expected;

use std::rc::Rc;

use hive_plugin_opencode::OpenCode;
use hive_sdk::{
    Bond, Denial, Journal, Outcome, Place, Source, Value,
    testing::{FakeAgent, Home, Transcript},
};
use rusqlite::{Connection, params, params_from_iter, types::Value as Sql};
use serde_json::{Value as Json, json};

/// A copy of the recorded database, and a session `s` in it that is read as it grows.
struct Store {
    database: Rc<Connection>,
    home: Home,
    reader: OpenCode,
    read: Transcript,
}

fn answer(database: &Connection, sql: &str, parameters: &[Value]) -> rusqlite::Result<Vec<Vec<Value>>> {
    let parameters = parameters.iter().map(|value| match value {
        Value::Integer(number) => Sql::Integer(*number),
        Value::Text(text) => Sql::Text(text.clone()),
        other => panic!("{other:?}"),
    });
    let value = |value| match value {
        Sql::Integer(number) => Value::Integer(number),
        Sql::Text(text) => Value::Text(text),
        _ => Value::Null,
    };
    let mut statement = database.prepare(sql)?;
    let columns = statement.column_count();
    statement
        .query_map(params_from_iter(parameters), |row| {
            (0..columns).map(|at| row.get(at).map(value)).collect()
        })?
        .collect()
}

impl Store {
    fn recorded() -> Self {
        let database = Rc::new(Connection::open_in_memory().unwrap());
        let file = "../../fixtures/homes/opencode/home/.local/share/opencode/opencode.db";
        database.execute("ATTACH ? AS recorded", [format!("file:{file}?immutable=1")]).unwrap();
        for table in ["session", "message", "part"] {
            let copy = format!(
                "CREATE TABLE main.{table} AS SELECT * FROM recorded.{table};
                CREATE UNIQUE INDEX main.{table}_id ON {table}(id)"
            );
            database.execute_batch(&copy).unwrap();
        }
        database.execute_batch("DETACH recorded").unwrap();
        let shared = database.clone();
        let mut home =
            Home::from_manifest(include_str!("../agent.yaml")).answering(move |_, sql, parameters| {
                answer(&shared, sql, parameters).map_err(|error| Denial::Failed(error.to_string()))
            });
        home.write("opencode", "opencode.db", "");
        Self { database, home, reader: OpenCode::default(), read: Transcript::default() }
    }

    fn new() -> Self {
        let store = Self::recorded();
        store.run("INSERT INTO session (id, directory, time_created, time_updated) VALUES ('s', '/p', 1, 1)");
        store
    }

    fn run(&self, sql: &str) {
        self.database.execute_batch(sql).unwrap();
    }

    fn put(&self, time: i64, message: Json, part: Json) {
        for (sql, data) in [
            (
                "REPLACE INTO message (id, session_id, time_created, data) VALUES ('m' || ?1, 's', ?1, ?2)",
                message,
            ),
            ("REPLACE INTO part (id, message_id, data) VALUES ('p' || ?1, 'm' || ?1, ?2)", part),
        ] {
            self.database.execute(sql, params![time, data.to_string()]).unwrap();
        }
    }

    fn prompt(&self, time: i64, prompt: &str) {
        self.put(time, json!({"role": "user"}), text(prompt));
    }

    fn read(&mut self) -> &Transcript {
        let source = Source::database("s", Place::new("opencode", "opencode.db"));
        while self.reader.database(&source, &self.home, &mut self.read).unwrap() {}
        &self.read
    }
}

fn text(text: &str) -> Json {
    json!({"type": "text", "text": text})
}

fn running() -> Json {
    json!({"role": "assistant"})
}

fn done(finish: &str) -> Json {
    let tokens = json!({"input": 8, "output": 3, "reasoning": 2});
    json!({"role": "assistant", "time": {"completed": 9}, "finish": finish, "tokens": tokens, "cost": 0.25})
}

#[test]
fn every_recorded_session_reads_as_it_was_served() {
    let mut expected: Json =
        serde_json::from_str(include_str!("../../../fixtures/homes/opencode/expected.json")).unwrap();
    for session in expected["sessions"].as_array_mut().unwrap() {
        session["subagents"] =
            session["subagents"].as_array().into_iter().flatten().map(|it| it["id"].clone()).collect();
        let is_fork = session["inherited"].is_object();
        session["unfinished"] = session["unfinished"].as_array().cloned().unwrap_or_default().into();
        session["forked_from"] = if is_fork { session["parent"].clone() } else { Json::Null };
    }
    expected::check_every_session::<OpenCode>(&Store::recorded().home, &expected.to_string());
}

#[test]
fn rows_that_change_in_place_are_told_once_and_a_queued_prompt_waits_its_turn() {
    let mut store = Store::new();
    store.prompt(1, "one");
    store.put(2, running(), text(""));
    store.prompt(3, "two");
    store.read();
    assert_eq!((store.read().outcomes(), &store.read.queued), (vec![None], &vec!["two".to_owned()]));
    store.put(2, done("stop"), text("first"));
    assert_eq!(store.read().outcomes(), [Some(Outcome::Finished)]);
    store.put(4, done("stop"), text("second"));
    store.read();
    let read = store.read();
    assert_eq!((read.prompts(), read.replies()), (vec!["one", "two"], vec!["first", "second"]));
    assert_eq!((read.turns.len(), read.stray_ends, read.tokens().output), (2, 0, 10));
    assert_eq!(read.costs.values().sum::<f64>(), 0.5);
}

#[test]
fn a_sub_agent_is_found_while_it_runs_and_its_killed_turn_has_no_end() {
    let mut store = Store::new();
    let state = json!({"status": "running", "metadata": {"sessionId": "child"}});
    store.prompt(1, "one");
    store.put(2, running(), json!({"type": "tool", "tool": "task", "callID": "c", "state": state}));
    store.run("INSERT INTO session (id, parent_id, time_created) VALUES ('child', 's', 2)");
    assert_eq!(store.read().subagents["child"], None);
    assert!(store.home.session::<OpenCode>("s").unwrap().children.contains_key("child"));
    store.prompt(3, "again");
    store.put(4, done("stop"), text("done"));
    assert_eq!(store.read().outcomes(), [None, Some(Outcome::Finished)]);
}

#[test]
fn what_was_undone_leaves_the_conversation_and_stays_in_the_usage() {
    let mut store = Store::new();
    store.prompt(1, "wrong");
    store.put(2, done("stop"), text("oh"));
    store.read();
    store.run("DELETE FROM message WHERE session_id = 's'");
    store.prompt(3, "right");
    store.put(4, done("stop"), text("ah"));
    let read = store.read();
    assert_eq!((read.prompts(), read.replies(), read.requests.len()), (vec!["right"], vec!["ah"], 2));
}

#[test]
fn a_long_session_is_read_in_pages_with_a_small_state() {
    let store = Store::new();
    for turn in 1..=200 {
        store.prompt(turn * 2, "go");
        store.put(turn * 2 + 1, done("stop"), text("gone"));
    }
    let read = store.home.session::<OpenCode>("s").unwrap();
    assert_eq!((read.replies().len(), read.outcomes()), (200, vec![Some(Outcome::Finished); 200]));
    assert!(read.state_size < 1024, "{}", read.state_size);
}

#[test]
fn an_unknown_format_is_unreadable_and_not_zero() {
    for change in ["DROP TABLE part", "DROP TABLE session", "UPDATE session SET tokens_output = 5"] {
        let store = Store::new();
        store.run(change);
        assert!(store.home.session::<OpenCode>("s").unwrap().unreadable.is_some(), "{change}");
    }
}

#[test]
fn only_a_hook_or_a_resume_binds_exactly() {
    let store = Store::new();
    let bind = |argv: &[&str], announced: Option<&str>| {
        let mut agent = FakeAgent::new(7, argv);
        agent.processes[0].cwd = Some("/p".into());
        agent.announced_session = announced.map(Into::into);
        store.home.bind::<OpenCode>(&agent).unwrap().0
    };
    assert!(
        matches!(bind(&["opencode", "-s", "a"], Some("b")), Bond::Exact { session, .. } if session == "b")
    );
    assert!(
        matches!(bind(&["opencode", "--session=a"], None), Bond::Exact { session, .. } if session == "a")
    );
    assert!(
        matches!(bind(&["opencode", "-s", "a", "--fork"], None), Bond::Guess { session, .. } if session == "s")
    );
    assert!(matches!(bind(&["opencode", "-s", "../a"], None), Bond::Unavailable(..)));
    store.run("INSERT INTO session (id, directory, time_updated) VALUES ('t', '/p', 1)");
    assert!(matches!(bind(&["opencode"], None), Bond::NotBound(_)));
}

#[test]
fn a_replacement_is_an_edit() {
    let mut store = Store::new();
    let state = json!({"status": "running", "input": {"filePath": "a", "oldString": "1", "newString": "2"}});
    store.put(1, running(), json!({"type": "tool", "tool": "edit", "callID": "c", "state": state}));
    let read = store.read();
    let edit = &read.tools()[0].edits[0];
    assert_eq!([&edit.path, &edit.old, &edit.new], ["a", "1", "2"]);
}

#[test]
fn each_recorded_failure_has_its_cause() {
    use hive_sdk::Cause::{Auth, Network, Overloaded, UsageLimit};
    let mut store = Store::new();
    for (time, line) in
        (10..).step_by(2).zip(include_str!("../../../fixtures/failures/opencode.jsonl").lines())
    {
        store.prompt(time, "go");
        store.put(time + 1, serde_json::from_str(line).unwrap(), json!({"type": "step-start"}));
    }
    let read = store.read();
    let (causes, words): (Vec<_>, Vec<_>) = read.failures().into_iter().unzip();
    assert_eq!(causes, [UsageLimit, Auth, Network, Overloaded]);
    assert_eq!(words[1], "Incorrect API key provided.");
}

#[test]
fn a_request_that_overflows_and_is_compacted_ends_no_turn() {
    let mut store = Store::new();
    store.prompt(2, "go");
    store.put(3, json!({"role": "assistant", "time": {"completed": 3}}), json!({}));
    store.run("DELETE FROM part WHERE id = 'p3'");
    assert_eq!(store.read().outcomes(), [None]);
}

/// Writes a session and one exchange as releases before 1.2 did.
fn file_exchange(home: &mut Home, session: &str, time: u64, prompt: &str) {
    let facts = json!({"directory": "/srv/shop", "title": "Prices", "time": {"created": 1, "updated": 30}});
    home.write("opencode", &format!("storage/session/global/{session}.json"), facts.to_string());
    for (time, mut message, said) in
        [(time, json!({"role": "user"}), prompt), (time + 1, done("stop"), "Yes.")]
    {
        message["time"]["created"] = time.into();
        home.write("opencode", &format!("storage/message/{session}/m{time}.json"), message.to_string());
        home.write("opencode", &format!("storage/part/m{time}/p{time}.json"), text(said).to_string());
    }
}

#[test]
fn sessions_and_messages_that_are_in_files_count_once_beside_the_database() {
    let mut store = Store::new();
    let listed = store.home.history::<OpenCode>().unwrap().len();
    store.prompt(4, "moved");
    store.put(5, done("stop"), text("Yes."));
    for (session, time, prompt) in [("s", 2, "missed"), ("s", 4, "moved"), ("old", 9, "Round them?")] {
        file_exchange(&mut store.home, session, time, prompt);
    }
    let history = store.home.history::<OpenCode>().unwrap();
    let old = history.iter().find(|it| it.id == "old").unwrap();
    assert_eq!((history.len(), old.cwd.as_deref()), (listed + 1, Some("/srv/shop")));
    for (session, prompts) in [("s", vec!["missed", "moved"]), ("old", vec!["Round them?"])] {
        let read = store.home.session::<OpenCode>(session).unwrap();
        assert_eq!((read.tokens().output, read.prompts()), (5 * prompts.len() as u64, prompts));
    }
}

#[test]
fn a_database_from_before_its_sums_is_read() {
    let mut store = Store::new();
    store.run("ALTER TABLE session DROP COLUMN tokens_output");
    store.prompt(2, "hi");
    store.put(3, done("stop"), text("ok"));
    let read = store.read();
    assert_eq!((read.replies(), &read.unreadable), (vec!["ok"], &None));
}
