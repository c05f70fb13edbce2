//! The files under `$ACME_HOME`: a journal for each session, and which session each process has open.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::account::{self, Error, Gauges};
use crate::hooks::{Answer, Hook};
use crate::options::Options;

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Finished,
    Interrupted,
    Failed,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Record {
    Session {
        id: String,
        cwd: String,
        model: String,
    },
    Prompt {
        id: String,
        text: String,
    },
    Reply {
        id: String,
        text: String,
        input_tokens: usize,
        output_tokens: usize,
    },
    Tool {
        id: String,
        command: String,
    },
    Result {
        id: String,
        ok: bool,
        output: String,
    },
    Context {
        id: String,
        text: String,
    },
    End {
        outcome: Outcome,
        #[serde(skip_serializing_if = "Option::is_none")]
        error: Option<Error>,
        #[serde(skip_serializing_if = "Option::is_none")]
        gauges: Option<Gauges>,
    },
}

#[derive(Serialize, Deserialize)]
pub struct Entry {
    #[serde(flatten)]
    pub record: Record,
    at: u64,
}

impl Entry {
    fn now(record: Record) -> Self {
        Self { record, at: account::now() }
    }
}

pub fn new_id() -> String {
    uuid::Uuid::new_v4().to_string()
}

/// The id and the folder of each stored session.
pub fn sessions(home: &Path) -> Vec<(String, String)> {
    let header = |file: fs::DirEntry| match serde_json::from_str::<Entry>(
        fs::read_to_string(file.path()).ok()?.lines().next()?,
    )
    .ok()?
    .record
    {
        Record::Session { id, cwd, .. } => Some((id, cwd)),
        _ => None,
    };
    let mut all: Vec<_> =
        fs::read_dir(home.join("sessions")).into_iter().flatten().flatten().filter_map(header).collect();
    all.sort();
    all
}

pub struct Store {
    home: PathBuf,
    hook: Option<String>,
    session: String,
    /// What hooks have given for the model to read with the next prompt.
    context: Vec<String>,
    /// What the hook at the end of a turn has given to go on with.
    pub continuation: Option<String>,
    pub cwd: String,
    pub model: String,
    /// The conversation so far, without the `session` record.
    pub entries: Vec<Entry>,
}

impl Store {
    pub fn open(home: PathBuf, options: &Options) -> Result<Self> {
        for id in options.resume.iter().chain(&options.session_id) {
            let plain = !id.is_empty() && id.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
            ensure!(plain, "the session id {id:?} may hold only letters, digits, - and _");
        }
        let mut store = Self {
            home,
            hook: options.hook.clone(),
            session: String::new(),
            context: Vec::new(),
            continuation: None,
            cwd: std::env::current_dir()?.to_string_lossy().into_owned(),
            model: "acme-1".into(),
            entries: Vec::new(),
        };
        if let Some(id) = &options.resume {
            let text = fs::read_to_string(store.journal(id)).with_context(|| format!("no session {id}"))?;
            for entry in text.lines().filter_map(|line| serde_json::from_str::<Entry>(line).ok()) {
                match entry.record {
                    Record::Session { model, .. } => store.model = model,
                    _ => store.entries.push(entry),
                }
            }
        }
        if let Some(id) = &options.session_id {
            ensure!(!store.journal(id).exists(), "the session {id} exists; use --resume");
        }
        if let Some(model) = &options.model {
            store.model.clone_from(model);
        }
        let resumed = options.resume.clone().filter(|_| !options.fork);
        store.switch_to(resumed.or_else(|| options.session_id.clone()).unwrap_or_else(new_id))?;
        Ok(store)
    }

    fn journal(&self, session: &str) -> PathBuf {
        self.home.join(format!("sessions/{session}.jsonl"))
    }

    fn running(&self) -> PathBuf {
        self.home.join(format!("running/{}.json", std::process::id()))
    }

    fn switch_to(&mut self, session: String) -> Result<()> {
        self.session = session;
        for folder in ["running", "sessions"].map(|name| self.home.join(name)) {
            fs::create_dir_all(&folder).with_context(|| format!("creating {}", folder.display()))?;
        }
        let draft = self.running().with_extension("tmp");
        fs::write(
            &draft,
            serde_json::json!({ "pid": std::process::id(), "session": self.session }).to_string(),
        )?;
        fs::rename(draft, self.running())?;
        self.fire(serde_json::json!({ "type": "session" }))
    }

    pub fn start_hook(&self, mut payload: serde_json::Value) -> Result<Option<Hook>> {
        payload["session"] = self.session.as_str().into();
        self.hook.as_ref().map(|command| Hook::start(command, &payload)).transpose()
    }

    /// Runs the hook and waits for it.
    fn fire(&mut self, payload: serde_json::Value) -> Result<()> {
        match self.start_hook(payload)?.map(Hook::wait).transpose()?.flatten() {
            Some(Answer::Context(text)) => self.context.push(text),
            Some(Answer::Continue(text)) => self.continuation = Some(text),
            _ => {}
        }
        Ok(())
    }

    pub fn append_prompt(&mut self, text: String) -> Result<()> {
        self.append(Record::Prompt { id: new_id(), text })?;
        let context = std::mem::take(&mut self.context);
        context.into_iter().try_for_each(|text| self.append(Record::Context { id: new_id(), text }))
    }

    /// How many tokens the conversation so far stands for.
    pub fn tokens(&self) -> usize {
        100 * self.entries.len()
    }

    pub fn append_end(&mut self, outcome: Outcome, error: Option<Error>) -> Result<()> {
        let gauges = matches!(outcome, Outcome::Finished).then(|| Gauges::with_context(self.tokens()));
        self.append(Record::End { outcome, error, gauges })
    }

    pub fn clear(&mut self) -> Result<()> {
        self.entries.clear();
        self.context.clear();
        self.switch_to(new_id())
    }

    pub fn append(&mut self, record: Record) -> Result<()> {
        let path = self.journal(&self.session);
        let (id, cwd, model) = (self.session.clone(), self.cwd.clone(), self.model.clone());
        let header = (!path.exists()).then(|| Entry::now(Record::Session { id, cwd, model }));
        // The journal of a fork starts with the history that it inherited.
        let unwritten = if header.is_some() { 0 } else { self.entries.len() };
        // Like real agents, it fires no hook when a turn is cut short.
        let is_silent = matches!(
            record,
            Record::End { outcome: Outcome::Interrupted | Outcome::Failed, .. } | Record::Context { .. }
        );
        let payload = serde_json::to_value(&record)?;
        self.entries.push(Entry::now(record));
        let mut lines = String::new();
        for entry in header.iter().chain(&self.entries[unwritten..]) {
            lines.extend([&serde_json::to_string(entry)?, "\n"]);
        }
        let file = File::options().append(true).create(true).open(&path);
        file.and_then(|mut file| file.write_all(lines.as_bytes()))
            .with_context(|| format!("writing {}", path.display()))?;
        if is_silent { Ok(()) } else { self.fire(payload) }
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        let _ = fs::remove_file(self.running());
    }
}
