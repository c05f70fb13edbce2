//! The requests of one session, as far as it has been read.

use std::collections::HashMap;

use hive_runtime::Sandbox;
use hive_runtime::conversation::Request;
use hive_runtime::event::{Event, EventKind, Role};
use serde::{Deserialize, Serialize};

use crate::history::{Archive, Pass, Position, Progress, Reading, Seal, Session};
use crate::reader::ReadError;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Account {
    pub seal: Option<Seal>,
    pub requests: Vec<Request>,
    pub has_reply: bool,
    pub gap: Option<String>,
}

/// What it takes to read on. Only a session that has grown needs it.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Sequel {
    position: Position,
    model: Option<String>,
    /// The place of each request in the account, by its id.
    places: HashMap<String, usize>,
}

/// One session's part in a run.
#[derive(Default)]
pub(super) struct Update {
    pub account: Account,
    pub sequel: Sequel,
    /// How many records of usage were read.
    pub newly_read: u64,
    pub failure: Option<ReadError>,
}

impl Update {
    pub fn read_on(
        &mut self,
        archive: &Archive<'_>,
        sandbox: &mut Sandbox,
        job: (&Session, Progress<'_>),
        pass: &Pass,
    ) {
        let mut position = std::mem::take(&mut self.sequel.position);
        let read = archive.catch_up(sandbox, job, (pass, &mut position), |reading| self.take(reading, job.0));
        self.sequel.position = position;
        (self.account.seal, self.failure) =
            read.map_or_else(|error| (None, Some(error)), |seal| (seal, None));
        // Only the records that were skipped can tell a session without replies from one that is not understood.
        if pass.sieve.is_some() && self.account.requests.is_empty() {
            self.sequel.position = Position::default();
            self.read_on(archive, sandbox, job, &Pass { sieve: None, ..*pass });
            self.sequel.position = Position::default();
        }
    }

    fn take(&mut self, reading: Reading, session: &Session) {
        let Update { account, sequel, .. } = self;
        let Event { at, subagent, inherited, kind } = match reading {
            Reading::Event(event) => event,
            Reading::StartedOver => return (*account, *sequel) = Default::default(),
            Reading::Gap(reason) => return account.gap = Some(reason),
        };
        match kind {
            EventKind::Unreadable { reason } => account.gap = Some(reason),
            EventKind::Model(model) if subagent.is_none() => sequel.model = Some(model),
            _ if inherited => {}
            EventKind::Message { role: Role::Assistant, .. } | EventKind::ToolStarted { .. }
                if subagent.is_none() =>
            {
                account.has_reply = true
            }
            EventKind::Usage { request: id, model, tokens, cost, cached_for_an_hour } => {
                let model = model.or_else(|| sequel.model.clone().filter(|_| subagent.is_none()));
                let (at, cached_for_an_hour) =
                    (at.unwrap_or(session.updated), cached_for_an_hour.unwrap_or(0));
                let request = Request { at, model, tokens, cached_for_an_hour, cost, subagent };
                let place = *sequel.places.entry(id).or_insert(account.requests.len());
                match account.requests.get_mut(place) {
                    // A request that is written again later stays on the day when it was made.
                    Some(known) => {
                        *known = Request { at: known.at, subagent: known.subagent.take(), ..request }
                    }
                    None => account.requests.push(request),
                }
                self.newly_read += 1;
            }
            _ => {}
        }
    }
}
