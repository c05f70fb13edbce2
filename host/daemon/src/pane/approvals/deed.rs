//! What a tool call would do, whichever source told of it.

use hive_catalog::manifest::{DialogKeys, DialogPatch, Purpose};
use serde_json::Value;

use super::Tool;

const COMMAND_FIELDS: [&str; 2] = ["command", "cmd"];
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
            Some(Purpose::Read | Purpose::Write) => Some(paths_in(&input, dialog.patch.as_ref()))
                .filter(|paths| !paths.is_empty())
                .map(Deed::Files),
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
pub(super) fn paths_in(input: &Value, patch: Option<&DialogPatch>) -> Vec<String> {
    match input {
        Value::String(text) => patch.map(|form| patched_by(text, form)).unwrap_or_default(),
        Value::Array(items) => {
            items.iter().filter(|item| item.is_object()).flat_map(|item| paths_in(item, patch)).collect()
        }
        Value::Object(fields) => {
            let in_field = |(name, value): (&String, &Value)| match value.as_str() {
                Some(path) if name.to_ascii_lowercase().ends_with("path") => vec![path.to_owned()],
                Some(_) => paths_in(value, patch.filter(|form| form.fields.contains(name))),
                None => paths_in(value, patch),
            };
            fields.iter().flat_map(in_field).collect()
        }
        _ => Vec::new(),
    }
}

/// The files of a patch. One that lacks its end may name more.
fn patched_by(text: &str, form: &DialogPatch) -> Vec<String> {
    if !text.trim_start().starts_with(&form.start) {
        return Vec::new();
    }
    let named = |line: &str| {
        form.headings.iter().find_map(|heading| Some(line.trim().strip_prefix(heading)?.trim().to_owned()))
    };
    let more = (!text.trim_end().ends_with(&form.end)).then(|| CUT_MARK.to_string());
    text.lines().filter_map(named).chain(more).collect()
}

#[cfg(test)]
mod tests {
    use hive_catalog::manifest::{Trust, parse_agent};
    use serde_json::json;

    use super::*;

    const PATCH: &str =
        "*** Begin Patch\n*** Update File: a\n*** Move to: ../b\n+*** Add File: c\n*** End Patch\n";

    /// What a call of the tool that writes would do, by a built-in agent's manifest.
    fn writing(agent: &str, input: Value) -> Deed {
        let file = format!("{}/../../plugins/{agent}/agent.yaml", env!("CARGO_MANIFEST_DIR"));
        let parsed = parse_agent(&std::fs::read(&file).unwrap(), file.as_ref(), Trust::Trusted);
        let dialog = parsed.unwrap().value.dialog;
        let (id, name, input) = ("1".into(), "edit".into(), input.to_string());
        Deed::of(&Tool { id, name, summary: String::new(), input }, &dialog, false)
    }

    fn files(paths: &[&str]) -> Deed {
        Deed::Files(paths.iter().map(ToString::to_string).collect())
    }

    #[test]
    fn every_file_of_an_input_is_found_and_its_content_names_none() {
        assert_eq!(writing("codex", json!({"file_path": "a", "content": PATCH})), files(&["a"]));
        let moves = json!({"files": [{"filePath": "a", "movePath": "/b"}, {"notebook_path": "c"}]});
        assert_eq!(writing("pi", moves), files(&["a", "/b", "c"]));
    }

    #[test]
    fn a_patch_is_read_as_its_agents_manifest_says() {
        for (agent, input) in [
            ("codex", json!({"command": PATCH})),
            ("copilot", json!(PATCH)),
            ("opencode", json!({"patchText": PATCH})),
        ] {
            assert_eq!(writing(agent, input), files(&["a", "../b"]), "{agent}");
            assert!(writing(agent, json!("*** Begin Patch\n*** Add File: a\n+te")).is_cut(), "{agent}");
        }
        assert_eq!(writing("pi", json!(PATCH)), Deed::Other(json!(PATCH).to_string()));
    }
}
