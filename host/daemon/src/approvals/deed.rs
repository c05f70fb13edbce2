//! What a tool call would do, whichever source told of it.

use hive_catalog::manifest::{DialogKeys, Purpose};
use serde_json::Value;

use super::Tool;

const COMMAND_FIELDS: [&str; 2] = ["command", "cmd"];
const PATH_FIELDS: [&str; 8] =
    ["file_path", "filePath", "filepath", "path", "notebook_path", "absolute_path", "movePath", "move_path"];
const PATCH_FIELDS: [&str; 4] = ["command", "input", "patch", "patchText"];
const PATCH_HEADERS: [&str; 4] = ["*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"];
/// Whatever passes a long text on marks its cut with this.
const CUT_MARK: char = '…';

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Deed {
    Run {
        command: String,
        /// The fields that change what it does.
        setting: String,
    },
    Files(Vec<String>),
    /// Its whole input.
    Other(String),
    Unknown,
}

/// The manifest's word, or else the kind that ACP gives as a tool's name.
pub(super) fn purpose(name: &str, dialog: &DialogKeys, is_over_acp: bool) -> Option<Purpose> {
    let kinds = [("execute", Purpose::Run), ("read", Purpose::Read), ("edit", Purpose::Write)];
    let by_kind = || kinds.iter().find(|(kind, _)| is_over_acp && *kind == name).map(|(_, purpose)| *purpose);
    dialog.tool(name).map(|tool| tool.does).or_else(by_kind)
}

impl Deed {
    pub fn of(tool: &Tool, dialog: &DialogKeys, is_over_acp: bool) -> Deed {
        if dialog.script.as_ref().is_some_and(|script| script.tool == tool.name) {
            return Deed::Unknown;
        }
        let input: Value = serde_json::from_str(&tool.input).unwrap_or_default();
        let described = dialog.tool(&tool.name);
        let known = match purpose(&tool.name, dialog, is_over_acp) {
            Some(Purpose::Run) => {
                let is_titled = is_over_acp && tool.input.is_empty() && described.is_some_and(|it| it.titled);
                let fields = described.into_iter().flat_map(|it| &it.depends_on);
                let set = fields.filter(|field| ![Value::Null, false.into()].contains(&input[field]));
                let setting = set.map(|field| format!("{field}={}\n", input[field])).collect();
                let command = if is_titled { title_of(tool) } else { command_in(&input) };
                command.map(|command| Deed::Run { command, setting })
            }
            Some(Purpose::Read | Purpose::Write) => {
                Some(paths_in(&input)).filter(|paths| !paths.is_empty()).map(Deed::Files)
            }
            None => None,
        };
        let says_nothing = input.is_null() || input.as_object().is_some_and(|fields| fields.is_empty());
        known.unwrap_or_else(|| if says_nothing { Deed::Unknown } else { Deed::Other(input.to_string()) })
    }

    /// Whether a part was lost on the way to hive.
    pub fn is_cut(&self) -> bool {
        match self {
            Deed::Run { command, .. } => command.ends_with(CUT_MARK),
            Deed::Files(paths) => paths.iter().any(|path| path.ends_with(CUT_MARK)),
            Deed::Other(input) => input.contains(&format!("{CUT_MARK}\"")),
            Deed::Unknown => false,
        }
    }
}

fn command_in(input: &Value) -> Option<String> {
    match COMMAND_FIELDS.iter().find_map(|field| input.get(field)).unwrap_or(input) {
        Value::String(command) => Some(command.clone()),
        Value::Array(words) => {
            shlex::try_join(words.iter().map(Value::as_str).collect::<Option<Vec<_>>>()?).ok()
        }
        _ => None,
    }
}

fn title_of(tool: &Tool) -> Option<String> {
    // A bridge cuts a title at 1 KiB, between characters, and leaves no mark.
    const SURELY_WHOLE: usize = 1020;
    let mark = (tool.summary.len() > SURELY_WHOLE).then_some(CUT_MARK);
    Some(tool.summary.chars().chain(mark).collect()).filter(|_| !tool.summary.is_empty())
}

/// Every file that an input names, at any depth.
pub(super) fn paths_in(input: &Value) -> Vec<String> {
    match input {
        Value::String(text) => patched_by(text),
        Value::Array(items) => items.iter().filter(|item| item.is_object()).flat_map(paths_in).collect(),
        Value::Object(fields) => {
            let in_field = |(name, value): (&String, &Value)| match value.as_str() {
                Some(path) if PATH_FIELDS.contains(&name.as_str()) => vec![path.to_owned()],
                Some(_) if !PATCH_FIELDS.contains(&name.as_str()) => Vec::new(),
                _ => paths_in(value),
            };
            fields.iter().flat_map(in_field).collect()
        }
        _ => Vec::new(),
    }
}

/// The files of a patch in the `*** Begin Patch` format. One that lacks its end may name more.
fn patched_by(patch: &str) -> Vec<String> {
    if !patch.trim_start().starts_with("*** Begin Patch") {
        return Vec::new();
    }
    let named = |line: &str| {
        PATCH_HEADERS.iter().find_map(|header| Some(line.trim().strip_prefix(header)?.trim().to_owned()))
    };
    let more = (!patch.trim_end().ends_with("*** End Patch")).then(|| CUT_MARK.to_string());
    patch.lines().filter_map(named).chain(more).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_file_of_an_input_is_found_and_its_content_names_none() {
        let patch =
            "*** Begin Patch\n*** Update File: a\n*** Move to: ../b\n+*** Add File: c\n*** End Patch\n";
        assert_eq!(paths_in(&json!({"command": patch})), ["a", "../b"]);
        assert_eq!(paths_in(&json!({"file_path": "a", "content": patch})), ["a"]);
        assert_eq!(paths_in(&json!({"edits": [{"file_path": "a"}, {"file_path": "/b"}]})), ["a", "/b"]);
        assert!(Deed::Files(paths_in(&json!("*** Begin Patch\n*** Add File: a\n+te"))).is_cut());
    }
}
