//! Passing a notification on to the user's terminal.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

use crate::screen::Context;
use crate::text::fit;

const LONGEST_TEXT: usize = 240;

/// `data` is that of a `notification`, or of a client's `pane.notified`, which does not say how.
pub fn raise(data: &Value, context: &mut Context) {
    let text = |key: &str| fit(data[key].as_str().unwrap_or_default(), LONGEST_TEXT);
    let configured = || context.model.config.get("notify")?.as_str();
    let via = data["via"].as_str().or_else(configured).unwrap_or("auto");
    let env = context.model.client.env.clone().unwrap_or_default();
    context.write(sequence(
        via,
        &env,
        data["pane"].as_str().unwrap_or_default(),
        &text("title"),
        &text("body"),
    ));
    context.toast(format!("{}: {}", text("title"), text("body")));
}

fn sequence(via: &str, env: &BTreeMap<String, String>, pane: &str, title: &str, body: &str) -> String {
    let variable = |name: &str| env.get(name).map_or("", String::as_str);
    let via = match (via, variable("TERM"), variable("TERM_PROGRAM")) {
        ("auto", "xterm-kitty", _) => "osc99",
        ("auto", "foot" | "foot-extra" | "xterm-ghostty", _) | ("auto", _, "WezTerm" | "ghostty") => "osc777",
        ("auto", _, "iTerm.app") => "osc9",
        _ => via,
    };
    // A semicolon would begin another field.
    let field = |text: &str| text.replace(';', ",");
    let sequence = match via {
        "off" => return String::new(),
        "osc9" => format!("\x1b]9;{}: {}\x1b\\", field(title), field(body)),
        "osc777" => format!("\x1b]777;notify;{};{}\x1b\\", field(title), field(body)),
        "osc99" => {
            let id: String = pane.chars().filter(char::is_ascii_digit).collect();
            let (title, body) = (STANDARD.encode(title), STANDARD.encode(body));
            format!("\x1b]99;i=hive-{id}:d=0:e=1;{title}\x1b\\\x1b]99;i=hive-{id}:p=body:e=1;{body}\x1b\\")
        }
        _ => return "\x07".to_owned(),
    };
    match variable("TMUX") {
        "" => sequence,
        _ => format!("\x1bPtmux;{}\x1b\\", sequence.replace('\x1b', "\x1b\x1b")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_gives_one_notification() {
        for (via, variable, expected) in [
            ("auto", ("TERM", "xterm-256color"), "\x07"),
            ("auto", ("TERM_PROGRAM", "iTerm.app"), "\x1b]9;4,1: b\x1b\\"),
            ("auto", ("TERM", "foot"), "\x1b]777;notify;4,1;b\x1b\\"),
            ("osc99", ("", ""), "\x1b]99;i=hive-7:d=0:e=1;NDsx\x1b\\\x1b]99;i=hive-7:p=body:e=1;Yg==\x1b\\"),
            ("osc9", ("TMUX", "1"), "\x1bPtmux;\x1b\x1b]9;4,1: b\x1b\x1b\\\x1b\\"),
            ("bell", ("TERM", "xterm-kitty"), "\x07"),
            ("off", ("TERM", "xterm-kitty"), ""),
        ] {
            let env = [(variable.0.to_owned(), variable.1.to_owned())].into();
            assert_eq!(sequence(via, &env, "7", "4;1", "b"), expected);
        }
    }
}
