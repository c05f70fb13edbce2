//! The `conversation` namespace, and `hive ctl conversation`.

mod composing;
mod edits;
mod reading;
mod recorded;

use serde_json::{Value, json};

use crate::support::{Hive, eventually};

#[track_caller]
pub fn send(hive: &Hive, pane: &str, command: Value) -> Value {
    hive.call("conversation.send", json!({"pane": pane, "command": command}))
}

#[track_caller]
pub fn prompt(hive: &Hive, pane: &str, text: &str) -> Value {
    send(hive, pane, json!({"type": "prompt", "text": text}))
}

/// The latest page, once it passes `test`.
#[track_caller]
pub fn page_that(hive: &Hive, pane: &str, test: impl Fn(&Value) -> bool) -> Value {
    eventually(|| {
        let page = hive.call("conversation.read", json!({"pane": pane}));
        if test(&page) { Ok(page) } else { Err(format!("{page:#}").chars().take(6000).collect()) }
    })
}

/// The latest page, once a turn has finished with this reply.
#[track_caller]
pub fn replied(hive: &Hive, pane: &str, reply: &str) -> Value {
    page_that(hive, pane, |page| {
        page["turn"]["outcome"] == "finished" && texts(page, "assistant").last() == Some(&reply)
    })
}

pub fn items(page: &Value) -> &[Value] {
    page["items"].as_array().unwrap()
}

pub fn texts<'a>(page: &'a Value, kind: &str) -> Vec<&'a str> {
    items(page)
        .iter()
        .filter(|item| item["kind"] == kind)
        .map(|item| item["text"].as_str().unwrap())
        .collect()
}
