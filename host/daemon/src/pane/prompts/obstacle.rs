//! Whether a prompt can be typed into an agent right now.

use std::fmt;

use hive_core::Status;
use hive_core::rules::Input;
use hive_protocol::{Code, Error};

use super::input_box;
use crate::pane::{PaneState, Prompt, Resident};

const QUOTED_CHARS: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    Working,
    Settling,
    Dialog(String),
    Menu,
    Draft(String),
    /// The input box holds the text of a prompt that was given up on.
    Leftover,
    Unknown,
    /// Keys were pressed, and these rules cannot see what became of them.
    Keys,
    Starting,
    Asleep,
    NoInputBox,
}

impl PaneState {
    /// What a prompt would have to wait for now.
    pub fn obstacle(&self) -> Option<Obstacle> {
        Obstacle::find(self, self.running()?, false)
    }
}

impl Obstacle {
    pub(super) fn to(prompt: &Prompt, state: &PaneState, resident: &Resident) -> Option<Obstacle> {
        Obstacle::find(state, resident, prompt.force)
    }

    fn find(state: &PaneState, resident: &Resident, force: bool) -> Option<Obstacle> {
        let verdict = resident.verdict();
        match (verdict.status, resident.detector.input()) {
            _ if resident.is_asleep => Some(Obstacle::Asleep),
            (Status::Blocked, _) => Some(Obstacle::Dialog(
                verdict.dialog.as_ref().map(|it| excerpt(&it.text)).unwrap_or_default(),
            )),
            (Status::Working, _) => Some(Obstacle::Working),
            _ if verdict.settling || state.is_ending_in_doubt() => Some(Obstacle::Settling),
            _ if verdict.menu => Some(Obstacle::Menu),
            _ if force && resident.has_outgrown_rules() => None,
            _ if resident.starting => Some(Obstacle::Starting),
            _ if state.sleep.has_keys() => Some(Obstacle::Starting),
            _ if verdict.unknown && !force => Some(Obstacle::Unknown),
            (_, Input::Draft(draft)) if input_box::leftover(state, &draft).is_some() => {
                Some(Obstacle::Leftover)
            }
            (_, Input::Draft(draft)) => Some(Obstacle::Draft(excerpt(&draft))),
            (_, Input::Absent) => Some(Obstacle::NoInputBox),
            (_, Input::Unknown) if state.typing.is_unsent() => Some(Obstacle::Keys),
            (_, Input::Unknown | Input::Ready) => None,
        }
    }

    /// Waiting will not clear it.
    pub fn needs_a_person(&self) -> bool {
        matches!(
            self,
            Obstacle::Dialog(_) | Obstacle::Menu | Obstacle::Draft(_) | Obstacle::Keys | Obstacle::Unknown
        )
    }

    pub fn refusal(&self) -> Error {
        Code::AgentNotReady.error(format!("nothing was sent: {self}"))
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Obstacle::Working => write!(formatter, "the agent is still working"),
            Obstacle::Dialog(text) if text.is_empty() => {
                write!(formatter, "the agent is blocked on a dialog")
            }
            Obstacle::Dialog(text) => write!(formatter, "the agent is blocked on a dialog: {text}"),
            Obstacle::Settling => write!(formatter, "the agent is still ending its turn"),
            Obstacle::Menu => write!(formatter, "a menu is open"),
            Obstacle::Draft(text) => write!(formatter, "the input box holds a draft: {text:?}"),
            Obstacle::Leftover => write!(formatter, "the input box still holds an earlier prompt"),
            Obstacle::Unknown => write!(
                formatter,
                "the agent's status is unknown, so Enter could answer a dialog; \
                 look at its screen, and then `hive send --force` types anyway"
            ),
            Obstacle::Keys => write!(formatter, "text was typed and not entered (Ctrl+U clears it)"),
            Obstacle::Starting => write!(formatter, "the agent is still starting"),
            Obstacle::Asleep => write!(formatter, "the agent is asleep"),
            Obstacle::NoInputBox => write!(formatter, "the agent shows no input box"),
        }
    }
}

fn excerpt(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    line.char_indices().nth(QUOTED_CHARS).map_or(line.clone(), |(end, _)| format!("{}…", &line[..end]))
}
