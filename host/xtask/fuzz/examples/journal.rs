//! The records of a session. The first byte picks the provider, and the second the kind of source.
#![cfg_attr(feature = "libfuzzer", no_main)]

use hive_sdk::testing::{Home, Transcript};
use hive_sdk::{Files, Journal, Place, Result, Sink, Source, Value};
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

/// In small batches, so that the provider must read back each state that it saves.
fn lines<P: Journal>(kind: u8, records: &[u8]) {
    thread_local!(static HOME: std::cell::RefCell<Home> = Home::default().grant("home", &["journal"]).into());
    HOME.with_borrow_mut(|home| {
        let session = ["own", "child", "fork"][usize::from(kind % 3)];
        home.write("home", "journal", records).session_in_batches::<OneFile<P>>(session, 2).unwrap();
    });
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
        0 => lines::<hive_plugin_claude::Claude>(kind, records),
        1 => lines::<hive_plugin_codex::Codex>(kind, records),
        2 => lines::<hive_plugin_copilot::Copilot>(kind, records),
        3 => lines::<hive_plugin_gemini::Gemini>(kind, records),
        4 => lines::<hive_plugin_pi::Pi>(kind, records),
        5 => lines::<hive_plugin_qwen::Qwen>(kind, records),
        _ => {
            let manifest =
                "provider: {grants: {roots: [{name: opencode, databases: [{file: opencode.db}]}]}}";
            database::<hive_plugin_opencode::OpenCode>(manifest, "opencode", "opencode.db", records);
        }
    }
});
