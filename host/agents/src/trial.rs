//! Runs a provider over a folder that stands for a home, and lists all that it says.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use hive_broker::Files;
use hive_catalog::{Component, Provider};
use hive_runtime::event::Event;
use hive_runtime::{Fault, Sandbox};
use serde_json::{Value, json};

use crate::reader::{ReadError, SessionReader, Step};
use crate::{ProviderError, Providers};

/// A provider that always asks for another call would otherwise never be done.
const MOST_STEPS: usize = 10_000;

pub struct Trial {
    sandbox: Sandbox,
    files: Files,
}

#[derive(Debug, thiserror::Error)]
pub enum TrialError {
    #[error("listing the sessions: {0}")]
    Listing(Fault),
    #[error("reading the session {0}: {1}")]
    Reading(String, ReadError),
    #[error("the session {0} does not end within {MOST_STEPS} calls")]
    Endless(String),
}

impl Trial {
    /// `HOME` is the only variable that is set.
    pub fn new(
        providers: &Providers,
        provider: &Provider,
        component: &Component,
        home: &Path,
    ) -> Result<Trial, ProviderError> {
        let files =
            Files::new(&provider.grants, &BTreeMap::from([("HOME".into(), home.display().to_string())]));
        Ok(Trial { sandbox: Sandbox::new(providers.load(provider, component)?, files.clone()), files })
    }

    /// A line for each session, then one for each of its events. Nothing depends on the files' times.
    /// `named` are the sessions to read if the provider cannot list any.
    pub fn read_sessions(&mut self, named: &[&str]) -> Result<Vec<Value>, TrialError> {
        let mut lines = Vec::new();
        let stored = match self.sandbox.scan() {
            Err(Fault::Unsupported(_)) => {
                for session in BTreeSet::from_iter(named) {
                    lines.push(json!({"session": session}));
                    self.read(session, None, &mut lines)?;
                }
                return Ok(lines);
            }
            stored => stored.map_err(TrialError::Listing)?.value,
        };
        for key in stored.into_iter().map(|stored| stored.key).collect::<BTreeSet<_>>() {
            let Some(it) = self.sandbox.describe(&key).map_err(TrialError::Listing)?.value else { continue };
            lines.push(filled(
                json!({"session": it.id, "cwd": it.cwd, "title": it.title, "parent": it.parent}),
            ));
            self.read(&it.id, Some(&key), &mut lines)?;
        }
        Ok(lines)
    }

    pub fn take_log(&mut self) -> Vec<String> {
        self.sandbox.take_log()
    }

    fn read(&mut self, session: &str, key: Option<&str>, lines: &mut Vec<Value>) -> Result<(), TrialError> {
        let failed = |error: ReadError| TrialError::Reading(session.to_owned(), error);
        let mut reader = SessionReader::new(session.to_owned());
        match reader.find_sources(&mut self.sandbox, key) {
            Err(Fault::Unsupported(_)) => return Ok(()),
            found => found.map_err(|fault| failed(fault.into()))?,
        };
        for _ in 0..MOST_STEPS {
            for step in reader.step(&mut self.sandbox, &self.files).map_err(failed)? {
                match step {
                    Step::Events(events) => lines.extend(events.into_iter().map(line)),
                    Step::Skipped(fault) => return Err(failed(fault.into())),
                    Step::StartedOver => {}
                    Step::CaughtUp => return Ok(()),
                }
            }
        }
        Err(TrialError::Endless(session.to_owned()))
    }
}

fn line(Event { at, subagent, inherited, kind }: Event) -> Value {
    filled(json!({"at": at, "subagent": subagent, "inherited": inherited.then_some(true), "event": kind}))
}

fn filled(mut line: Value) -> Value {
    line.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    line
}
