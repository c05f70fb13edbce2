//! The records of a session. The first byte picks the provider, and the second the kind of source.
#![cfg_attr(feature = "libfuzzer", no_main)]

use std::borrow::Cow;
use std::cell::RefCell;

use hive_sdk::testing::{Home, Transcript};
use hive_sdk::{Counting, Files, Journal, Need, Place, Result, Sink, Source, Value, jsonl};
use serde::{Deserialize, Serialize};

/// A provider whose session is one file, wherever it would look for it.
#[derive(Default, Serialize, Deserialize)]
struct OneFile<P>(P);

impl<P: Journal> Journal for OneFile<P> {
    fn sources(_: &dyn Files, session: &str, _: Option<&str>) -> Result<Vec<Source>> {
        let (subagent, inherited) = ((session == "child").then(|| "child".into()), session == "fork");
        Ok(vec![Source { subagent, inherited, ..Source::lines(session, Place::new("home", "journal")) }])
    }

    fn record(&mut self, line: &str, source: &Source, sink: &mut dyn Sink) -> Result<()> {
        self.0.record(line, source, sink)
    }

    fn flush(&mut self, source: &Source, sink: &mut dyn Sink) {
        self.0.flush(source, sink);
    }
}

impl<P: Counting> Counting for OneFile<P> {
    const NEEDS: &'static [Need] = P::NEEDS;

    fn count(&mut self, line: &str, source: &Source, sink: &mut dyn Sink) -> Result<()> {
        self.0.count(line, source, sink)
    }
}

thread_local!(static HOME: RefCell<Home> = Home::default().grant("home", &["journal"]).into());

fn session(kind: u8) -> &'static str {
    ["own", "child", "fork"][usize::from(kind % 3)]
}

/// In small batches, so that the provider must read back each state that it saves.
fn lines<P: Journal>(kind: u8, records: &[u8]) -> Transcript {
    HOME.with_borrow_mut(|home| {
        home.write("home", "journal", records).session_in_batches::<OneFile<P>>(session(kind), 2).unwrap()
    })
}

/// Ids are left out, since that of a request without one is its position among the lines that were read.
fn usage(transcript: &Transcript) -> Vec<[u64; 4]> {
    let requests = transcript.children.values().chain([&transcript.own]).flat_map(|it| it.requests.values());
    let mut usage: Vec<_> = requests.map(|it| [it.input, it.cached, it.cache_write, it.output]).collect();
    usage.sort_unstable();
    usage
}

fn lines_and_count<P: Counting>(kind: u8, records: &[u8]) {
    let records = &records[..records.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1)];
    let read = lines::<P>(kind, records);
    let counted = HOME.with_borrow(|home| home.counted::<OneFile<P>>(session(kind)).unwrap());
    // The two may make different things of a record that is damaged.
    let (mut provider, source) = (P::default(), Source::lines("own", Place::new("home", "journal")));
    let is_sound = |line: Cow<str>| provider.record(&line, &source, &mut Transcript::default()).is_ok();
    assert!(usage(&read) == usage(&counted) || !jsonl::lines(records).all(is_sound), "{read:?}\n{counted:?}");
}

/// Each line is a row: a message, then its parts, with tabs between them.
fn database<P: Journal>(manifest: &str, root: &str, file: &str, records: &[u8]) {
    let text = |text: &str| Value::Text(text.into());
    let mut rows = Vec::new();
    for (number, line) in (1..).zip(String::from_utf8_lossy(records).lines()) {
        let (message, parts) = line.split_once('\t').unwrap_or((line, ""));
        for (index, part) in parts.split('\t').enumerate() {
            let (id, part_id) = (format!("m{number}"), format!("p{number}.{index}"));
            rows.push(vec![Value::Integer(number), text(&id), text(message), text(&part_id), text(part)]);
        }
    }
    let mut home = Home::from_manifest(manifest).answering(move |_, sql, _| {
        Ok(match sql {
            _ if sql.contains("JOIN part") => rows.clone(),
            _ if sql.contains("'assistant'") => rows.last().cloned().into_iter().collect(),
            _ => vec![vec![text("own")]],
        })
    });
    home.write(root, file, "");
    let (source, mut provider) = (Source::database("own", Place::new(root, file)), P::default());
    for _ in 0..2 {
        provider.database(&source, &home, &mut Transcript::default()).unwrap();
        provider = serde_json::from_slice(&serde_json::to_vec(&provider).unwrap()).unwrap();
    }
}

hive_fuzz::fuzz_target!(|data: &[u8]| {
    let &[provider, kind, ref records @ ..] = data else { return };
    match provider % 7 {
        0 => lines_and_count::<hive_plugin_claude::Claude>(kind, records),
        1 => lines_and_count::<hive_plugin_codex::Codex>(kind, records),
        2 => _ = lines::<hive_plugin_copilot::Copilot>(kind, records),
        3 => _ = lines::<hive_plugin_gemini::Gemini>(kind, records),
        4 => _ = lines::<hive_plugin_pi::Pi>(kind, records),
        5 => _ = lines::<hive_plugin_qwen::Qwen>(kind, records),
        _ => {
            let manifest =
                "provider: {grants: {roots: [{name: opencode, databases: [{file: opencode.db}]}]}}";
            database::<hive_plugin_opencode::OpenCode>(manifest, "opencode", "opencode.db", records);
        }
    }
});
