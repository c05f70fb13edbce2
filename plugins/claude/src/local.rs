//! Commands that Claude Code runs itself, and what they print. The model takes no turn for them.

use hive_sdk::{Role, Sink, tagged};

use crate::record::as_typed;

pub const UNKNOWN: &str = "Unknown command: ";

/// Reports `text` if it is such a command or its output. Gives the model that it switched to, if it did.
pub fn report(id: &str, text: &str, sink: &mut dyn Sink) -> Option<String> {
    let mut notice = |suffix: &str, words: &str| sink.message(&format!("{id}{suffix}"), Role::Notice, words);
    if let Some(command) = text.strip_prefix(UNKNOWN) {
        notice(":command", command.split_whitespace().next().unwrap_or_default().trim_end_matches('.'));
        notice("", text);
    } else if text.starts_with("<command-") {
        notice("", &as_typed(text.to_owned()));
    } else if text.starts_with("<local-command-std") {
        let output = tagged(text, "local-command-stdout").or(tagged(text, "local-command-stderr"))?;
        let words = without_styles(output);
        if !words.trim().is_empty() {
            notice("", words.trim());
        }
        return Some(output.strip_prefix("Set model to `")?.split_once('`')?.0.to_owned());
    }
    None
}

fn without_styles(text: &str) -> String {
    let mut parts = text.split("\x1b[");
    let first = parts.next().into_iter();
    first.chain(parts.map(|part| part.split_once('m').map_or(part, |(_, rest)| rest))).collect()
}
