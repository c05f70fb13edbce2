//! Hooks on their way to a provider.

use hive_runtime::event::Event;
use hive_runtime::{Fault, Hook, HookAnswer, Millis, Moment, Sandbox};

/// Work for the provider, done in the order of its arrival.
pub enum Errand {
    Hear(Hooked),
    /// Word an answer to a hook. The callback gets None if the agent cannot take it there.
    Encode(Hook, HookAnswer, Box<dyn FnOnce(Option<String>) + Send>),
}

/// One run of the hook command.
pub struct Hooked {
    pub event: String,
    pub payload: Vec<u8>,
    /// When it started.
    pub at: Millis,
    /// The host may carry the turn on, so what a stopping hook says is not observed: it only goes to `heard`.
    pub may_go_on: bool,
    /// Dropped without a call if the provider fails.
    pub heard: Box<dyn FnOnce(Hearing) + Send>,
}

/// What the provider made of a hook.
pub struct Hearing {
    pub hook: Hook,
    pub moment: Moment,
    /// All dated.
    pub events: Vec<Event>,
}

/// What lasts from one hook of a process to the next.
#[derive(Default)]
pub struct Listener {
    state: Vec<u8>,
    announced_at: Millis,
}

impl Listener {
    /// Also gives the session that the hook announces, unless a later hook has named one.
    pub fn hear(
        &mut self,
        sandbox: &mut Sandbox,
        hook: Hook,
        at: Millis,
    ) -> Result<(Hearing, Option<String>), Fault> {
        let mut answer = sandbox.hear(&hook, &self.state)?;
        self.state = answer.value.state;
        answer.events.iter_mut().for_each(|event| event.at = event.at.or(Some(at)));
        let announced = answer.value.session.filter(|_| at >= self.announced_at);
        if announced.is_some() {
            self.announced_at = at;
        }
        Ok((Hearing { hook, moment: answer.value.moment, events: answer.events }, announced))
    }
}
