//! Typing into terminals, labelling, creating and closing them. Each failure says whether it got anywhere.

use std::path::Path;

use hive_core::plain;
use hive_protocol::methods::*;
use hive_protocol::{Code, Error, Event};
use hive_term::keys::{self, Key};

use super::{bad_params, check_range, gone, locate};
use crate::fleet::{Fleet, NewPane, Placement};
use crate::server::connection::Call;
use crate::server::dispatch::Serve;

/// Limit on terminals over UHP: bytes of input. More are refused.
pub const MAX_INPUT_BYTES: usize = 256 * 1024;
pub const MAX_TITLE_BYTES: u64 = 256;
pub const MAX_BODY_BYTES: u64 = 8192;
/// Limit on terminals over UHP: words of a command. More are refused.
pub const MAX_ARGUMENTS: u64 = 128;
/// Limit on terminals over UHP: bytes of a command's word. A longer one is refused.
pub const MAX_ARGUMENT_BYTES: u64 = 16 * 1024;
/// Limit on terminals over UHP: bytes of a command. A longer one is refused.
pub const MAX_COMMAND_BYTES: u64 = 64 * 1024;
pub const MAX_CWD_BYTES: u64 = 4096;
const SIZE: TerminalSize = TerminalSize { columns: 80, rows: 24 };
/// Besides `digit-0` to `digit-9`.
const KEYS: &str = "enter escape tab backtab up down left right home end backspace delete pageup pagedown \
                    space ctrl-c ctrl-d ctrl-u ctrl-w";

pub fn rejected(error: Error) -> Error {
    error.with("dispatch", "rejected")
}

pub fn not_started(error: Error) -> Error {
    error.with("dispatch", "not_started")
}

pub async fn give_input(
    fleet: &Fleet,
    locator: &Locator,
    input: TerminalInput,
) -> Result<TerminalAction, Error> {
    if let TerminalInput::TypeLiteral { text } | TerminalInput::SubmitText { text } = &input {
        if text.is_empty() {
            return Err(not_started(bad_params("`text` is empty")));
        }
        if text.len() > MAX_INPUT_BYTES {
            return Err(rejected(
                Code::InputTooLarge.error(format!("a text is {MAX_INPUT_BYTES} bytes at most")),
            ));
        }
    }
    let pane = locate(fleet, locator).map_err(rejected)?;
    if let TerminalInput::SubmitText { text } = &input
        && let Some(taken) = pane.submit_if_agent(text).await
    {
        return taken.map(|()| TerminalAction::queued()).map_err(rejected);
    }
    let modes = pane.state().screen().modes;
    let bytes = match input {
        TerminalInput::TypeLiteral { text } => text.into_bytes(),
        TerminalInput::SubmitText { text } => {
            [keys::paste(&text, &modes), Key::Enter.encode(&modes)].concat()
        }
        TerminalInput::SendKey { key } => named_key(&key).map_err(rejected)?.encode(&modes),
    };
    match pane.type_in(bytes).await {
        Ok(()) => Ok(TerminalAction::queued()),
        Err(error) if error.code == Code::SendFailed => Err(rejected(error)),
        Err(_) => Err(rejected(gone())),
    }
}

fn named_key(name: &str) -> Result<Key, Error> {
    let is_known = name.starts_with("digit-") || KEYS.split(' ').any(|known| known == name);
    let key = Key::parse(name).filter(|_| is_known);
    key.ok_or_else(|| bad_params(format!("`key` is one of {KEYS}, or digit-0 to digit-9")))
}

impl Serve for BackendTypeLiteral {
    async fn serve(self, call: &Call<'_>) -> Result<TerminalAction, Error> {
        give_input(call.fleet, &self.locator(), TerminalInput::TypeLiteral { text: self.text }).await
    }
}

impl Serve for BackendSubmitText {
    async fn serve(self, call: &Call<'_>) -> Result<TerminalAction, Error> {
        give_input(call.fleet, &self.locator(), TerminalInput::SubmitText { text: self.text }).await
    }
}

impl Serve for BackendSendKey {
    async fn serve(self, call: &Call<'_>) -> Result<TerminalAction, Error> {
        give_input(call.fleet, &self.locator(), TerminalInput::SendKey { key: self.key }).await
    }
}

impl Serve for BackendSetTitle {
    async fn serve(self, call: &Call<'_>) -> Result<TerminalAction, Error> {
        check_display_text("title", &self.title, MAX_TITLE_BYTES).map_err(not_started)?;
        let pane = locate(call.fleet, &self.locator()).map_err(rejected)?;
        let title = Some(self.title).filter(|title| !title.is_empty());
        pane.set_title(title).map_err(not_started)?;
        Ok(TerminalAction::executed())
    }
}

impl Serve for BackendNotify {
    async fn serve(self, call: &Call<'_>) -> Result<TerminalAction, Error> {
        check_display_text("title", &self.title, MAX_TITLE_BYTES).map_err(not_started)?;
        check_display_text("body", &self.body, MAX_BODY_BYTES).map_err(not_started)?;
        let pane = locate(call.fleet, &self.locator()).map_err(rejected)?;
        call.fleet.events.publish(Event::PaneNotified { pane: pane.id, title: self.title, body: self.body });
        Ok(TerminalAction::executed())
    }
}

impl Serve for BackendClose {
    async fn serve(self, call: &Call<'_>) -> Result<TerminalAction, Error> {
        locate(call.fleet, &self.locator()).map_err(rejected)?.close().await;
        Ok(TerminalAction::executed())
    }
}

impl Serve for BackendCreate {
    async fn serve(self, call: &Call<'_>) -> Result<CreatedTerminal, Error> {
        check_creation(&self).map_err(not_started)?;
        let (kind, placement) = match &self.placement {
            TerminalPlacement::Workspace {} => ("workspace", Placement::OwnTab),
            TerminalPlacement::Sibling { of_terminal } => {
                let anchor = locate(call.fleet, of_terminal).map_err(rejected)?;
                ("sibling", Placement::Beside(anchor.id, SplitDirection::Auto))
            }
        };
        let failed = |why: String| not_started(Code::CreateFailed.error(why));
        let cwd =
            std::fs::canonicalize(&self.cwd).map_err(|error| failed(format!("{}: {error}", self.cwd)))?;
        let cwd = cwd.to_str().map_or(self.cwd, str::to_owned);
        let pane = NewPane {
            argv: self.command.unwrap_or_default(),
            title: self.label.filter(|label| !label.is_empty()),
            origin: Origin { cwd: cwd.clone(), size: Some(SIZE), ..Origin::default() },
            placement,
            focus: self.focus,
            closes_at_exit: true,
            is_transient: self.restore == Some(false),
            ..NewPane::default()
        };
        let pane = call.launch(pane).await.map_err(|error| failed(error.message))?;
        let started = call.fleet.layout().spot_of(pane.id).zip(pane.state().root().cloned());
        let (spot, root_process) = started.ok_or_else(|| failed("it was closed as it started".to_owned()))?;
        Ok(CreatedTerminal {
            action: TerminalAction::executed(),
            identity: pane.terminal_identity(),
            placement: PlacedTerminal {
                kind: kind.to_owned(),
                workspace: spot.workspace + 1,
                tab: spot.tab + 1,
            },
            cwd,
            root_process,
            restore: self.restore != Some(false),
        })
    }
}

fn check_creation(request: &BackendCreate) -> Result<(), Error> {
    check_range("the length of `cwd`", request.cwd.len() as u64, 1..=MAX_CWD_BYTES)?;
    if !Path::new(&request.cwd).is_absolute() || request.cwd.contains('\0') {
        return Err(bad_params("`cwd` is an absolute path"));
    }
    check_display_text("label", request.label.as_deref().unwrap_or_default(), MAX_TITLE_BYTES)?;
    let Some(command) = &request.command else { return Ok(()) };
    let lengths = || command.iter().map(|argument| argument.len() as u64);
    check_range("the number of words in `command`", command.len() as u64, 1..=MAX_ARGUMENTS)?;
    check_range("the length of a word of `command`", lengths().max().unwrap_or(0), 0..=MAX_ARGUMENT_BYTES)?;
    check_range("the length of `command`", lengths().sum(), 0..=MAX_COMMAND_BYTES)?;
    if command[0].is_empty() || command.iter().any(|argument| argument.contains('\0')) {
        return Err(bad_params("`command` begins with a program, and holds no NUL"));
    }
    Ok(())
}

fn check_display_text(field: &str, text: &str, limit: u64) -> Result<(), Error> {
    if text.contains(plain::steers) {
        return Err(bad_params(format!("`{field}` holds a control character")));
    }
    check_range(&format!("the length of `{field}`"), text.len() as u64, 0..=limit)
}
