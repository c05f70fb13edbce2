//! What rules make of a screen.

use serde::{Deserialize, Serialize};

use crate::{Status, WaitKind};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reading {
    pub status: Status,
    /// The name or number of the rule that matched. `None` if the status is only the default.
    pub rule: Option<String>,
    /// Whether that rule read the title.
    pub title: bool,
    /// A menu is open: idle, but not to be typed into.
    pub menu: bool,
    /// The status is idle only for want of a sign of anything else, and the rules do not vouch for it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unknown: bool,
    /// No rule says idle, so the absence of a match is the only way that these rules can tell of it.
    pub idle_by_absence: bool,
    /// Present exactly when the status is blocked.
    pub dialog: Option<Dialog>,
}

impl Reading {
    pub fn is_default(&self) -> bool {
        self.rule.is_none()
    }
}

/// What a blocked agent asks. The text and the choices are empty where they are not known.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dialog {
    pub kind: WaitKind,
    pub text: String,
    pub choices: Vec<String>,
}

/// The state of the input box.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Input {
    /// The rules do not describe the box, and no dialog or menu is seen.
    #[default]
    Unknown,
    /// A splash screen, a menu or a dialog is in its place.
    Absent,
    Ready,
    Draft(String),
}
