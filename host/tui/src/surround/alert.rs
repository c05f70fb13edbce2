//! Passing a notification on to the user's terminal.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hive_protocol::PaneId;
use hive_protocol::methods::Notification;

use crate::screen::Context;
use crate::text::fit;

const LONGEST_TEXT: usize = 240;

pub fn notify(Notification { pane, title, body, via, trouble, .. }: &Notification, context: &mut Context) {
    let line = pass_on(*pane, title, body, Some(via), context);
    if trouble.cause.is_some() { context.fail(line) } else { context.toast(line) }
}

/// For what a client has to say of a pane.
pub fn raise(pane: PaneId, title: &str, body: &str, context: &mut Context) {
    let line = pass_on(pane, title, body, None, context);
    context.toast(line);
}

/// Gives the line to show. Without `via`, the user's setting says how.
fn pass_on(pane: PaneId, title: &str, body: &str, via: Option<&str>, context: &mut Context) -> String {
    let [title, body] = [title, body].map(|text| fit(text, LONGEST_TEXT));
    let via = via.or_else(|| context.model.config.get("notify")?.as_str()).unwrap_or("auto");
    let env = context.model.client.env.clone().unwrap_or_default();
    context.write(sequence(via, &env, pane, &title, &body));
    format!("{title}: {body}")
}

fn sequence(via: &str, env: &BTreeMap<String, String>, pane: PaneId, title: &str, body: &str) -> String {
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
            let (title, body) = (STANDARD.encode(title), STANDARD.encode(body));
            format!(
                "\x1b]99;i=hive-{pane}:d=0:e=1;{title}\x1b\\\x1b]99;i=hive-{pane}:p=body:e=1;{body}\x1b\\"
            )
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
            assert_eq!(sequence(via, &env, PaneId(7), "4;1", "b"), expected);
        }
    }
}
