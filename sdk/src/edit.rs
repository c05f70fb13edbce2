//! Finding the changes to files in a tool's input.

use serde_json::{Map, Value};

use crate::Sink;

const PATCH_START: &str = "*** Begin Patch";
const PATCH_END: &str = "*** End Patch";
const PATCH_HEADINGS: [&str; 3] = ["*** Add File: ", "*** Update File: ", "*** Delete File: "];

/// A passage of one file, before and after.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Edit {
    /// The file, as the agent names it.
    pub path: String,
    /// Empty for a file that is written whole.
    pub old: String,
    /// What takes its place.
    pub new: String,
}

/// How an agent spells the arguments of its tools that change files.
///
/// Edits are found by the shape of an input and not by the tool's name, so those of MCP servers' tools are found
/// too. [`PLAIN`](Self::PLAIN) always counts beside an agent's own spelling.
///
/// ```
/// use hive_sdk::Spelling;
///
/// const EDITS: Spelling = Spelling { path: &["file"], old: &["was"], new: &["is"], ..Spelling::PLAIN };
/// let edits = EDITS.edits(r#"{"file": "a.txt", "was": "1", "is": "2"}"#);
/// assert_eq!([&edits[0].path, &edits[0].old, &edits[0].new], ["a.txt", "1", "2"]);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Spelling {
    /// The fields that name a file. It holds for the objects beneath too, as in a list of edits.
    pub path: &'static [&'static str],
    /// The fields with the text that goes.
    pub old: &'static [&'static str],
    /// The fields with the text that takes its place.
    pub new: &'static [&'static str],
    /// The fields with all of a file's text. They count only right beside a path.
    pub whole: &'static [&'static str],
    /// Whether any text may hold a `*** Begin Patch` patch: bare, in a here-document or as a script's literal.
    pub patches: bool,
}

impl Spelling {
    /// As MCP's own file server spells them.
    pub const PLAIN: Self =
        Self { path: &["path"], old: &["oldText"], new: &["newText"], whole: &["content"], patches: false };

    /// Tells `sink` of the edits in the JSON `input` of the call `id`, if it has any. Start the call first.
    pub fn report(&self, id: &str, input: &str, sink: &mut dyn Sink) {
        let edits = self.edits(input);
        if !edits.is_empty() {
            sink.tool_edits(id, &edits);
        }
    }

    /// The edits in a JSON `input`, at any depth.
    pub fn edits(&self, input: &str) -> Vec<Edit> {
        let mut edits = Vec::new();
        // Most calls change nothing, and are not worth parsing.
        let mut signs = [self.new, self.whole, Self::PLAIN.new, Self::PLAIN.whole].into_iter().flatten();
        if signs.any(|field| input.contains(field)) || self.patches && input.contains(PATCH_START) {
            self.collect(&serde_json::from_str(input).unwrap_or_default(), None, &mut edits);
        }
        edits
    }

    /// `path` is that of the enclosing object.
    fn collect(&self, value: &Value, path: Option<&str>, edits: &mut Vec<Edit>) {
        match value {
            Value::String(text) if self.patches => edits.extend(in_patches(text)),
            Value::Array(items) => items.iter().for_each(|item| self.collect(item, path, edits)),
            Value::Object(fields) => {
                let own_path = self.text(fields, |it| it.path);
                let whole = own_path.and(self.text(fields, |it| it.whole));
                match (own_path.or(path), self.text(fields, |it| it.new).or(whole)) {
                    (Some(path), Some(new)) => {
                        let old = self.text(fields, |it| it.old).unwrap_or_default();
                        edits.push(Edit { path: path.into(), old: old.into(), new: new.into() });
                    }
                    (path, _) => fields.values().for_each(|field| self.collect(field, path, edits)),
                }
            }
            _ => {}
        }
    }

    fn text<'a>(&self, fields: &'a Map<String, Value>, names: fn(&Self) -> &[&str]) -> Option<&'a str> {
        names(self).iter().chain(names(&Self::PLAIN)).find_map(|name| fields.get(*name)?.as_str())
    }
}

fn in_patches(mut text: &str) -> Vec<Edit> {
    let mut edits = Vec::new();
    while let Some((_, after)) = text.split_once(PATCH_START) {
        let (body, rest) = after.split_once(PATCH_END).unwrap_or((after, ""));
        let literal = body.starts_with("\\n").then(|| serde_json::from_str::<String>(&format!("\"{body}\"")));
        edits.extend(hunks(literal.and_then(Result::ok).as_deref().unwrap_or(body)));
        text = rest;
    }
    edits
}

fn hunks(body: &str) -> Vec<Edit> {
    let (mut edits, mut path) = (Vec::<Edit>::new(), None);
    for line in body.lines() {
        let heading = PATCH_HEADINGS.iter().find_map(|start| line.strip_prefix(start));
        path = heading.or(path);
        let Some(path) = path else { continue };
        if heading.is_some() || line.starts_with("@@") {
            edits.pop_if(|last| last.path == path && last.old.is_empty() && last.new.is_empty());
            edits.push(Edit { path: path.into(), ..Edit::default() });
        } else if let Some((edit, (sign, text))) = edits.last_mut().zip(line.split_at_checked(1)) {
            if matches!(sign, " " | "-") {
                edit.old.extend([text, "\n"]);
            }
            if matches!(sign, " " | "+") {
                edit.new.extend([text, "\n"]);
            }
        }
    }
    edits
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const OWN: Spelling =
        Spelling { path: &["file"], old: &["was"], new: &["is"], whole: &["all"], patches: true };

    #[track_caller]
    fn check(input: Value, expected: &[[&str; 3]]) {
        let edits = OWN.edits(&input.to_string());
        let found: Vec<_> = edits.iter().map(|it| [it.path.as_str(), &it.old, &it.new]).collect();
        assert_eq!(found, expected);
    }

    #[test]
    fn replacements_and_whole_files_in_the_agents_spelling_or_the_plain_one() {
        check(json!({"file": "a", "was": "x", "is": ""}), &[["a", "x", ""]]);
        check(json!({"file": "a", "all": "x"}), &[["a", "", "x"]]);
        let edits = json!([{"oldText": "1", "newText": "2"}, {"oldText": "3", "newText": "4"}]);
        check(json!({"path": "a", "edits": edits}), &[["a", "1", "2"], ["a", "3", "4"]]);
    }

    #[test]
    fn patches_bare_or_in_a_script() {
        let text = "*** Begin Patch\n*** Update File: a\n@@ f\n é\n-\"1\"\n+2\n@@\n+3\n*** Delete File: b\n*** End Patch";
        let expected = [["a", "é\n\"1\"\n", "é\n2\n"], ["a", "", "3\n"], ["b", "", ""]];
        check(json!({"patch": text}), &expected);
        check(json!(format!("await apply({});", json!(text))), &expected);
        assert_eq!(Spelling::PLAIN.edits(&json!({"content": text}).to_string()), []);
    }

    #[test]
    fn other_calls_have_none() {
        check(json!({"path": "a", "pattern": "content"}), &[]);
        check(json!({"path": "a", "todos": [{"content": "x"}]}), &[]);
        assert_eq!(OWN.edits(r#"{"file": "a", "all": "cut sho"#), []);
    }
}
