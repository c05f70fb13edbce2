//! The sessions that an agent itself lists over ACP.

use std::io::ErrorKind;
use std::path::Path;
use std::process::Command;

use hive_agents::history::{Listing, Millis, Session};
use hive_catalog::{Entry, Wish};
use jiff::Timestamp;

use super::stored::Stored;
use crate::failure::Failure;

impl Stored {
    /// The agent, if it is to be asked: because that is wished, or because no provider reads its sessions.
    pub fn to_ask(&self, name: &str, is_wished: bool) -> Result<Option<&Entry>, Failure> {
        let entry = self.registry.find(name).map_err(|error| Failure::new("NOT_FOUND", error))?;
        Ok((is_wished || (entry.agent.speaks_acp() && self.agent(name).is_err())).then_some(entry))
    }

    pub fn list_over_acp(
        &self,
        entry: &Entry,
        profile: Option<&str>,
        folder: Option<&Path>,
        limit: usize,
    ) -> Result<Listing<Session>, Failure> {
        let wish = Wish { agent: Some(entry.id()), profile, ..Wish::default() };
        let chosen = self.registry.choose(&wish).map_err(|error| Failure::new("UNSUPPORTED", error))?;
        let mut env = hive_daemon::own_environment();
        let argv = hive_daemon::acp_command(&self.paths, &chosen, &mut env)?;
        let mut command = Command::new(&argv[0]);
        command.args(&argv[1..]).envs(env);
        let listed = hive_bridge::list_sessions(command, folder, limit).map_err(|error| {
            let code = if error.kind() == ErrorKind::Unsupported { "UNSUPPORTED" } else { "UNREADABLE" };
            Failure::new(code, format!("{}: {error}", entry.id()))
        })?;
        let session = |listed: hive_bridge::Listed| {
            let updated =
                listed.updated_at.and_then(|time| time.parse::<Timestamp>().ok()).unwrap_or_default();
            let updated = Millis(updated.as_millisecond().try_into().unwrap_or_default());
            Session::told(entry.id(), listed.session_id, listed.cwd, listed.title, updated)
        };
        Ok(Listing::of(listed.into_iter().map(session).collect(), folder, limit, Vec::new()))
    }

    /// Takes an id or its beginning. An agent that lists no such session may still be able to load it.
    pub fn find_over_acp(&self, entry: &Entry, profile: Option<&str>, id: &str) -> Result<Session, Failure> {
        let mut alike =
            self.list_over_acp(entry, profile, None, usize::MAX).map_or(Vec::new(), |it| it.items);
        let is_exact = alike.iter().any(|session| session.id == id);
        alike.retain(|session| if is_exact { session.id == id } else { session.id.starts_with(id) });
        match alike.len() {
            0 | 1 => {
                Ok(alike.pop().unwrap_or(Session::told(entry.id(), id.to_owned(), None, None, Millis(0))))
            }
            count => Err(Failure::new("AMBIGUOUS", format!("{count} sessions begin with {id:?}"))),
        }
    }
}
