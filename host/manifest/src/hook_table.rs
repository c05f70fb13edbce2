//! The entries that make an agent run `hive hook`. The manifest names the events; the command is the host's.

use serde_json::{Value, json};

/// The hook gives up by itself long before this. The rest is for a machine under load.
const BRIEF_SECONDS: u64 = 10;
/// For a hook that waits while someone decides.
const HELD_SECONDS: u64 = 3600;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct HookTable {
    pub layout: HookLayout,
    pub events: Vec<HookEvent>,
}

/// The shapes that agents give one entry in an event's list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum HookLayout {
    /// `{matcher, hooks: [{type, command, timeout}]}`, in seconds.
    #[default]
    Grouped,
    /// The same, in milliseconds.
    GroupedMillis,
    /// `{matcher, type, bash, timeoutSec}`.
    Flat,
    /// `{matcher, command, timeout}`.
    Bare,
    /// `{event, matcher, command, timeout}`, for one list of all events.
    Listed,
    /// `{name, type, command, timeout}`, for one list of all events. The event is the `type`.
    Named,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HookEvent {
    pub name: String,
    pub matcher: Option<String>,
    /// Its answer may take minutes.
    pub held: bool,
}

impl HookTable {
    /// Each event's name and entry. `flag` ends the command, and must need no quoting.
    pub fn entries(&self, program: &str, flag: Option<&str>) -> impl Iterator<Item = (&str, Value)> {
        let (hook, flag) = (hook_command(program), flag.map(|flag| format!(" {flag}")).unwrap_or_default());
        self.events.iter().map(move |event| {
            let command = format!("{hook} {}{flag}", event.name);
            let seconds = if event.held { HELD_SECONDS } else { BRIEF_SECONDS };
            let grouped =
                |timeout| json!({"hooks": [{"type": "command", "command": command, "timeout": timeout}]});
            let mut entry = match self.layout {
                HookLayout::Grouped => grouped(seconds),
                HookLayout::GroupedMillis => grouped(seconds * 1000),
                HookLayout::Flat => json!({"type": "command", "bash": command, "timeoutSec": seconds}),
                HookLayout::Bare => json!({"command": command, "timeout": seconds}),
                HookLayout::Listed => json!({"event": event.name, "command": command, "timeout": seconds}),
                HookLayout::Named => {
                    json!({"name": format!("hive-{}", event.name), "type": event.name, "command": command, "timeout": seconds})
                }
            };
            if let Some(matcher) = &event.matcher {
                entry["matcher"] = matcher.as_str().into();
            }
            (event.name.as_str(), entry)
        })
    }
}

pub(crate) fn hook_command(program: &str) -> String {
    format!("'{}' hook", program.replace('\'', r"'\''"))
}
