//! The provider of `acme`, the stand-in agent of `hive demo`. It is also the SDK's example.

mod hooks;

use hive_sdk::{Agent, Binding, Bond, Files, History, Journal, Place, Result, Sink, Source, Stored, Summary};
use hive_sdk::{Cause, Failure, Outcome, Role, Tokens, jsonl, one_line, plain_id};
use serde::{Deserialize, Serialize};

hive_sdk::export!(Acme: Binding, Journal, History, Hooks);

/// What is remembered from one record to the next.
#[derive(Default, Serialize, Deserialize)]
pub struct Acme {
    model: Option<String>,
    opened: Option<u64>,
}

#[derive(Deserialize)]
struct Running {
    session: String,
}

#[derive(Deserialize)]
struct Record {
    at: Option<u64>,
    #[serde(flatten)]
    event: Event,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Event {
    Session { id: String, cwd: String, model: String },
    Prompt { id: String, text: String },
    Reply { id: String, text: String, input_tokens: u64, output_tokens: u64 },
    Tool { id: String, command: String },
    Result { id: String, ok: bool, output: String },
    Context { id: String, text: String },
    End { outcome: Outcome, error: Option<Error>, gauges: Option<Gauges> },
}

#[derive(Deserialize)]
struct Error {
    cause: Cause,
    message: String,
    resets_at: Option<u64>,
}

#[derive(Deserialize)]
struct Gauges {
    window_minutes: u32,
    used_percent: f64,
    resets_at: u64,
    context_used: u64,
    context_size: u64,
}

impl Binding for Acme {
    fn bind(agent: &dyn Agent, files: &dyn Files, _: &mut dyn Sink) -> Result<Bond> {
        if let Some(session) = agent.announced_session() {
            return Ok(Bond::Exact { session, evidence: "its hook".into() });
        }
        let pid = agent.processes().first().ok_or("the agent has exited")?.pid;
        let place = Place::new("acme", format!("running/{pid}.json"));
        files.watch("acme", &place.path)?;
        Ok(match files.json(&place)? {
            Some(Running { session }) => {
                Bond::Exact { session, evidence: format!("the pid file {}", place.path) }
            }
            None => Bond::NotBound(format!("there is no {} yet", place.path)),
        })
    }
}

impl Journal for Acme {
    fn sources(files: &dyn Files, session: &str, _: Option<&str>) -> Result<Vec<Source>> {
        let journals = files.follow("acme", &format!("sessions/{}.jsonl", plain_id(session)?))?;
        Ok(journals.into_iter().map(|entry| Source::lines(session, entry.place)).collect())
    }

    fn record(&mut self, line: &str, _: &Source, sink: &mut dyn Sink) -> Result<()> {
        let Record { at, event } = jsonl::parse(line)?;
        sink.at(at);
        // A fork starts with copies, which are older than its first record.
        sink.inherited(at < self.opened);
        match event {
            Event::Session { cwd, model, .. } => {
                self.opened = at;
                sink.cwd(&cwd);
                sink.model(self.model.insert(model));
            }
            Event::Prompt { id, text } => {
                sink.turn_started(&id);
                sink.message(&id, Role::User, &text);
            }
            Event::Reply { id, text, input_tokens: input, output_tokens: output } => {
                sink.message(&id, Role::Assistant, &text);
                sink.usage(&id, self.model.as_deref(), Tokens { input, output, ..Tokens::default() }, None);
            }
            Event::Tool { id, command } => {
                sink.tool_started(&id, "shell", &one_line(&command), &jsonl::quote(&command))
            }
            Event::Result { id, ok: true, output } => sink.tool_ended(&id, Outcome::Finished, &output),
            Event::Result { id, ok: false, output } => sink.tool_ended(&id, Outcome::Failed, &output),
            Event::Context { id, text } => sink.message(&id, Role::Notice, &text),
            Event::End { error: Some(Error { cause, message, resets_at }), .. } => {
                sink.turn_failed(Failure { cause, resets_at, goes_on: false }, Some(&message));
            }
            Event::End { outcome, gauges, .. } => {
                if let Some(gauges) = gauges {
                    sink.quota(gauges.window_minutes, gauges.used_percent, Some(gauges.resets_at));
                    sink.context(gauges.context_used, gauges.context_size);
                }
                sink.turn_ended(outcome, None);
            }
        }
        Ok(())
    }
}

impl History for Acme {
    fn scan(files: &dyn Files) -> Result<Vec<Stored>> {
        Ok(files.list("acme", "sessions/*.jsonl")?.into_iter().map(Stored::from).collect())
    }

    fn describe(files: &dyn Files, key: &str) -> Result<Option<Summary>> {
        let header = files.first_line(&Place::new("acme", key))?.unwrap_or_default();
        let Ok(Event::Session { id, cwd, .. }) = jsonl::parse(&header) else { return Ok(None) };
        Ok(Some(Summary { id, cwd: Some(cwd), ..Summary::default() }))
    }
}
