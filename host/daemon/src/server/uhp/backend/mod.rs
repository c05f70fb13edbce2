//! `terminal.backend.*`: terminals by an identity that no later terminal can have.

mod read;
mod stream;
mod support;
mod write;

use std::ops::RangeInclusive;
use std::rc::Rc;

use hive_protocol::methods::Locator;
use hive_protocol::{Code, Error, PaneId};

pub use self::stream::{MAX_FRAME_TEXT, MAX_STREAMS, QUEUE_CAPACITY, Streams};
pub use self::support::terminal_support;
use crate::fleet::Fleet;
use crate::pane::Pane;

/// The checks come in the order that UHP gives them.
fn locate(fleet: &Fleet, locator: &Locator) -> Result<Rc<Pane>, Error> {
    let id = check_shape(locator)?;
    if locator.server_generation != fleet.generation {
        return Err(Code::StaleServer.error("the daemon has restarted; take a new inventory"));
    }
    let is_it = |pane: &Rc<Pane>| {
        pane.state().record().terminal_id == locator.terminal_id && !pane.state().is_closed()
    };
    let Some(pane) = fleet.pane(id).filter(is_it) else {
        return Err(match fleet.panes().into_iter().find(is_it) {
            Some(pane) => Code::StaleRoute.error(format!("that terminal is in pane {}", pane.id)),
            None => Code::StaleTerminal.error("there is no such terminal"),
        });
    };
    let state = pane.state();
    if !state.is_greeted() {
        return Err(Code::TerminalNotReady.error("the terminal is still starting"));
    }
    if let Some((expected, root)) = locator.expected_root.as_ref().zip(state.root())
        && (expected.pid != root.pid
            || (expected.start_marker.is_some() && expected.start_marker != root.start_marker))
    {
        return Err(Code::ProcessMismatch.error("the terminal's first process is not the expected one"));
    }
    match state.exit() {
        Some(exit) => Err(Code::TerminalGone.error(format!("the terminal's program {exit}"))),
        None => Ok(pane.clone()),
    }
}

fn check_shape(locator: &Locator) -> Result<PaneId, Error> {
    for (field, id) in
        [("server_generation", &locator.server_generation), ("terminal_id", &locator.terminal_id)]
    {
        if id.len() != 32 || !id.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f')) {
            return Err(bad_params(format!("`{field}` is 32 lowercase hex digits")));
        }
    }
    if locator.expected_root.as_ref().is_some_and(|root| root.pid == 0) {
        return Err(bad_params("`expected_root.pid` is above 0"));
    }
    PaneId::parse(&locator.pane_id).ok_or_else(|| bad_params("`pane_id` is a pane's number, as a string"))
}

fn check_range(what: &str, value: u64, range: RangeInclusive<u64>) -> Result<(), Error> {
    match range.contains(&value) {
        true => Ok(()),
        false => Err(bad_params(format!("{what} is from {} to {}, not {value}", range.start(), range.end()))),
    }
}

fn bad_params(message: impl Into<String>) -> Error {
    Code::InvalidParams.error(message)
}

fn gone() -> Error {
    Code::TerminalGone.error("the terminal has ended")
}
