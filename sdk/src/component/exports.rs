//! The SDK's traits, behind the exported interfaces.

use std::marker::PhantomData;

use super::{
    binding::exports::hive::agent::binding,
    counting::exports::hive::agent::counting,
    handles::{Lent, alike, convert},
    history::exports::hive::agent::history,
    hooks::exports::hive::agent::hooks,
    imports::hive::agent::{
        broker::{Agent, Files},
        events::Sink,
    },
    journal::exports::hive::agent::journal,
};
use crate::{
    Answer, Binding, Bond, Counting, Error, Format, History, Hook, Hooks, Journal, Moment, Obstacle, Source,
    Stored, Summary, mapping,
};

pub struct Component<P>(PhantomData<P>);

fn reason(error: Error) -> String {
    error.to_string()
}

impl<P: Binding> binding::Guest for Component<P> {
    fn bind(agent: &Agent, files: &Files, sink: &Sink) -> Result<binding::Bond, String> {
        Ok(match P::bind(&Lent(agent), &Lent(files), &mut Lent(sink)).map_err(reason)? {
            Bond::Exact { session, evidence } => binding::Bond::Exact(binding::Tie { session, evidence }),
            Bond::Guess { session, evidence } => binding::Bond::Guess(binding::Tie { session, evidence }),
            Bond::NotBound(why) => binding::Bond::NotBound(why),
            Bond::Unavailable(obstacle, why) => binding::Bond::Unavailable((obstacle.into(), why)),
        })
    }
}

impl<P: Journal> journal::Guest for Component<P> {
    fn sources(files: &Files, session: String, hint: Option<String>) -> Result<Vec<journal::Source>, String> {
        P::sources(&Lent(files), &session, hint.as_deref()).map(convert).map_err(reason)
    }

    fn map_lines(
        source: journal::Source,
        state: Vec<u8>,
        lines: Vec<u8>,
        sink: &Sink,
    ) -> Result<Vec<u8>, String> {
        mapping::lines(P::record, &source.into(), &state, &lines, &mut Lent(sink)).map_err(reason)
    }

    fn map_database(
        source: journal::Source,
        state: Vec<u8>,
        files: &Files,
        sink: &Sink,
    ) -> Result<journal::Progress, String> {
        let (state, more) =
            mapping::database::<P>(&source.into(), &state, &Lent(files), &mut Lent(sink)).map_err(reason)?;
        Ok(journal::Progress { state, more })
    }
}

impl<P: Counting> counting::Guest for Component<P> {
    fn needs() -> Result<Vec<counting::Need>, String> {
        let need =
            |it: &crate::Need| counting::Need { holds: it.holds.into(), lacks: it.lacks.map(Into::into) };
        Ok(P::NEEDS.iter().map(need).collect())
    }

    fn count_lines(
        counting::Source { session, subagent, place, note }: counting::Source,
        state: Vec<u8>,
        lines: Vec<u8>,
        sink: &Sink,
    ) -> Result<Vec<u8>, String> {
        let source = Source { subagent, note, ..Source::lines(&session, place.into()) };
        mapping::lines(P::count, &source, &state, &lines, &mut Lent(sink)).map_err(reason)
    }
}

impl<P: History> history::Guest for Component<P> {
    fn scan(files: &Files) -> Result<Vec<history::Stored>, String> {
        P::scan(&Lent(files)).map(convert).map_err(reason)
    }

    fn describe(files: &Files, key: String) -> Result<Option<history::Summary>, String> {
        Ok(P::describe(&Lent(files), &key).map_err(reason)?.map(Into::into))
    }
}

impl<P: Hooks> hooks::Guest for Component<P> {
    fn hear(hook: hooks::Hook, state: Vec<u8>, sink: &Sink) -> Result<hooks::Heard, String> {
        let (heard, state) =
            crate::hooks::hear::<P>(&hook.into(), &state, &mut Lent(sink)).map_err(reason)?;
        let moment = match heard.moment {
            Moment::FreshContext => hooks::Moment::FreshContext,
            Moment::Prompt => hooks::Moment::Prompt,
            Moment::Asking { wait, holds_dialog } => {
                hooks::Moment::Asking(hooks::Request { wait, holds_dialog })
            }
            Moment::Stopping => hooks::Moment::Stopping,
            Moment::Other => hooks::Moment::Other,
        };
        Ok(hooks::Heard { session: heard.session, moment, state })
    }

    fn encode(hook: hooks::Hook, answer: hooks::Answer) -> Result<Option<String>, String> {
        let answer = match answer {
            hooks::Answer::Context(text) => Answer::Context(text),
            hooks::Answer::ContinueWith(prompt) => Answer::ContinueWith(prompt),
            hooks::Answer::Allow => Answer::Allow,
            hooks::Answer::Deny(why) => Answer::Deny(why),
            hooks::Answer::Choose(choices) => Answer::Choose(choices),
        };
        P::encode(&hook.into(), &answer).map_err(reason)
    }
}

alike!(struct hooks::Hook => Hook: event, payload, session);
alike!(enum Obstacle => binding::Obstacle: CapabilityMissing, ProcessNotRecognized, SessionNotFound,
    SessionNotBound, UnsupportedVersion, Malformed, LimitExceeded, Cancelled);
alike!(enum Format => journal::Format: Lines, Database);
alike!(enum journal::Format => Format: Lines, Database);
alike!(struct Source => journal::Source: session, subagent, place, format, inherited, note);
alike!(struct journal::Source => Source: session, subagent, place, format, inherited, note);
alike!(struct Stored => history::Stored: key, updated);
alike!(struct Summary => history::Summary: id, cwd, title, parent);
