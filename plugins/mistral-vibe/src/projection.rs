//! The public state of a session: that of its current generation, with the changes that its journal has added.

use hive_sdk::{
    Fields, Files, Json, Place, Result,
    jsonl::{self, Raw},
};
use serde::Deserialize;

const FORMAT: &str = "mistral.vibe.unified-session-store/v1";

pub struct Generation {
    pointer: Place,
    manifest: Json,
}

#[derive(Default)]
pub struct State {
    /// All but the entries.
    pub envelope: Json,
    pub entries: Vec<Entry>,
}

/// A message, a tool call or the like. Only those that are new are parsed.
pub struct Entry {
    pub id: String,
    pub json: String,
}

impl Generation {
    pub fn current(files: &dyn Files, pointer: &Place) -> Result<Self> {
        let current: Json = files.json(pointer)?.unwrap_or_default();
        if current["store_format"] != FORMAT {
            return Err(format!("{} is in an unknown format", pointer.path).into());
        }
        let manifest = pointer.beside(&format!("generations/{}/manifest.json", current["generation"].text()));
        Ok(Self {
            pointer: pointer.clone(),
            manifest: files.json(&manifest)?.ok_or("its generation is missing")?,
        })
    }

    /// One of the documents that its manifest names.
    pub fn text(&self, files: &dyn Files, part: &str) -> Result<String> {
        let (generation, name) = (self.manifest["generation"].text(), self.manifest[part]["path"].text());
        self.read(files, &format!("generations/{generation}/{name}"))
    }

    pub fn project(&self, files: &dyn Files) -> Result<State> {
        let mut state = State::default();
        state.replace(jsonl::parse::<Json>(&self.text(files, "projection_state")?)?["snapshot"].take());
        for digest in self.manifest["projection_state"]["chunks"].items() {
            let chunk = self.read(files, &format!("chunks/{}.json", digest.text()))?;
            state.entries.extend(
                jsonl::parse::<Vec<&Raw>>(&chunk)?.iter().filter_map(|raw| Entry::of(raw.get().into())),
            );
        }
        let journal = self.pointer.beside(self.manifest["recovery_journal_segment"]["path"].text());
        let journal = files.text(&journal)?.unwrap_or_default();
        // The last line may be unfinished.
        let records = journal.lines().filter(|line| line.contains(r#""projection_"#));
        for mut record in records.filter_map(|line| jsonl::parse::<Json>(line).ok()) {
            match record["type"].text() {
                "projection_advanced" => state.replace(record["payload"]["snapshot"].take()),
                "projection_delta" => {
                    record["payload"]["delta"].items().iter().for_each(|it| state.apply(it))
                }
                _ => {}
            }
        }
        Ok(state)
    }

    fn read(&self, files: &dyn Files, path: &str) -> Result<String> {
        Ok(files.text(&self.pointer.beside(path))?.ok_or_else(|| format!("{path} is missing"))?)
    }
}

impl State {
    fn replace(&mut self, snapshot: Json) {
        self.entries = entries(&snapshot["history"]["entries"]);
        self.envelope = snapshot;
    }

    fn apply(&mut self, change: &Json) {
        let entry = || Entry::of(change["entry"].to_string());
        let position = self.entries.iter().rposition(|entry| change["id"] == entry.id);
        match (change["op"].text(), position) {
            ("append_entry", _) => self.entries.extend(entry()),
            ("replace_entry", Some(at)) => drop(self.entries.splice(at..=at, entry())),
            ("remove_entry", Some(at)) => drop(self.entries.remove(at)),
            ("set_history_entries", _) => self.entries = entries(&change["entries"]),
            ("set_envelope", _) => self.envelope = change["state"].clone(),
            _ => {}
        }
    }
}

fn entries(list: &Json) -> Vec<Entry> {
    list.items().iter().filter_map(|entry| Entry::of(entry.to_string())).collect()
}

impl Entry {
    /// None for what only the interface shows, and takes away again.
    fn of(json: String) -> Option<Self> {
        #[derive(Deserialize)]
        struct Head {
            id: String,
            r#type: String,
        }
        let Head { id, r#type } = jsonl::parse(&json).ok()?;
        ["message", "reasoning", "effect", "checkpoint"].contains(&&*r#type).then_some(Self { id, json })
    }
}
