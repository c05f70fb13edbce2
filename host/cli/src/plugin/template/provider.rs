//! Reads an agent's sessions. The file names and records are examples: replace them with your agent's.

use hive_sdk::{Agent, Binding, Bond, Files, History, Journal, Place, Result, Sink, Source, Stored, Summary};
use hive_sdk::{Outcome, Role, Tokens, jsonl, plain_id};
use serde::{Deserialize, Serialize};

hive_sdk::export!(Provider: Binding, Journal, History);

/// The root's name in agent.yaml.
const ROOT: &str = "store";

/// What is remembered from one record to the next.
#[derive(Default, Serialize, Deserialize)]
pub struct Provider {
    model: Option<String>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Record {
    Session { id: String, cwd: String, model: String },
    Prompt { id: String, text: String },
    Reply { id: String, text: String, input: u64, output: u64 },
}

impl Journal for Provider {
    fn sources(files: &dyn Files, session: &str, _hint: Option<&str>) -> Result<Vec<Source>> {
        let journals = files.follow(ROOT, &format!("sessions/{}.jsonl", plain_id(session)?))?;
        Ok(journals.into_iter().map(|entry| Source::lines(session, entry.place)).collect())
    }

    fn record(&mut self, line: &str, _source: &Source, sink: &mut dyn Sink) -> Result<()> {
        match jsonl::parse(line)? {
            Record::Session { cwd, model, .. } => {
                sink.cwd(&cwd);
                sink.model(self.model.insert(model));
            }
            Record::Prompt { id, text } => {
                sink.turn_started(&id);
                sink.message(&id, Role::User, &text);
            }
            Record::Reply { id, text, input, output } => {
                sink.message(&id, Role::Assistant, &text);
                sink.usage(&id, self.model.as_deref(), Tokens { input, output, ..Tokens::default() }, None);
                sink.turn_ended(Outcome::Finished, None);
            }
        }
        Ok(())
    }
}

impl History for Provider {
    fn scan(files: &dyn Files) -> Result<Vec<Stored>> {
        Ok(files.list(ROOT, "sessions/*.jsonl")?.into_iter().map(Stored::from).collect())
    }

    fn describe(files: &dyn Files, key: &str) -> Result<Option<Summary>> {
        let header = files.first_line(&Place::new(ROOT, key))?.unwrap_or_default();
        let Ok(Record::Session { id, cwd, .. }) = jsonl::parse(&header) else { return Ok(None) };
        Ok(Some(Summary { id, cwd: Some(cwd), ..Summary::default() }))
    }
}

#[derive(Deserialize)]
struct Running {
    session: String,
}

impl Binding for Provider {
    fn bind(agent: &dyn Agent, files: &dyn Files, _sink: &mut dyn Sink) -> Result<Bond> {
        let pid = agent.processes().first().ok_or("the agent has exited")?.pid;
        let place = Place::new(ROOT, format!("running/{pid}.json"));
        files.watch(ROOT, &place.path)?;
        Ok(match files.json(&place)? {
            Some(Running { session }) => Bond::Exact { session, evidence: place.path },
            None => Bond::NotBound(format!("there is no {} yet", place.path)),
        })
    }
}
