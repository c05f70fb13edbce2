//! Hooks on their way to a provider.

use hive_runtime::event::Event;
use hive_runtime::{Fault, Hook, Millis, Sandbox};

/// One run of the hook command.
#[derive(Debug)]
pub struct Hooked {
    pub event: String,
    pub payload: Vec<u8>,
    /// When it started.
    pub at: Millis,
}

/// What lasts from one hook of a process to the next.
#[derive(Default)]
pub struct Listener {
    state: Vec<u8>,
    announced_at: Millis,
}

impl Listener {
    /// The hook's events, all dated, and the session that it announces unless a later hook has named one.
    pub fn hear(
        &mut self,
        sandbox: &mut Sandbox,
        Hooked { event, payload, at }: Hooked,
        session: Option<String>,
    ) -> Result<(Vec<Event>, Option<String>), Fault> {
        let mut answer = sandbox.hear(&Hook { event, payload, session }, &self.state)?;
        self.state = answer.value.state;
        answer.events.iter_mut().for_each(|event| event.at = event.at.or(Some(at)));
        let announced = answer.value.session.filter(|_| at >= self.announced_at);
        if announced.is_some() {
            self.announced_at = at;
        }
        Ok((answer.events, announced))
    }
}
