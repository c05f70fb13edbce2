//! The changes to files in a tool call, told by the shape of its input and output and never by its name.

use hive_protocol::methods::ConversationDiff;
use serde_json::{Map, Value};

const PATHS: &[&str] = &["file_path", "filePath", "path", "notebook_path"];
const OLD: &[&str] = &["old_string", "oldString", "old_str", "oldText", "old_text"];
const NEW: &[&str] = &["new_string", "newString", "new_str", "newText", "new_text"];
const WHOLE: &[&str] = &["content", "file_text", "new_source"];
const ENVELOPE: &str = "*** Begin Patch";
const FILE_HEADINGS: [&str; 3] = ["*** Add File: ", "*** Update File: ", "*** Delete File: "];

pub fn of_call(input: &str, output: &str) -> Vec<ConversationDiff> {
    let mut diffs = Vec::new();
    collect(&serde_json::from_str(input).unwrap_or_else(|_| Value::from(input)), None, &mut diffs);
    // An output that only holds a patch somewhere may be a file that was read.
    if diffs.is_empty() && ["diff --git ", "--- ", "Index: "].iter().any(|start| output.starts_with(start)) {
        return patch(output);
    }
    diffs
}

/// `path` is that of the enclosing object, for a list of edits to one file.
fn collect(value: &Value, path: Option<&str>, diffs: &mut Vec<ConversationDiff>) {
    match value {
        Value::String(text) => diffs.extend(enveloped(text)),
        Value::Array(items) => items.iter().for_each(|item| collect(item, path, diffs)),
        Value::Object(fields) => {
            let own_path = text_under(fields, PATHS);
            let whole = own_path.and(text_under(fields, WHOLE));
            match (own_path.or(path), text_under(fields, NEW).or(whole)) {
                (Some(path), Some(new)) => {
                    let old = text_under(fields, OLD).unwrap_or_default();
                    diffs.push(ConversationDiff { path: path.into(), old: old.into(), new: new.into() });
                }
                (path, _) => fields.values().for_each(|field| collect(field, path, diffs)),
            }
        }
        _ => {}
    }
}

fn text_under<'a>(fields: &'a Map<String, Value>, keys: &[&str]) -> Option<&'a str> {
    keys.iter().find_map(|key| fields.get(*key)?.as_str())
}

/// A patch as it is, in a here-document, or as a string literal in a script.
fn enveloped(text: &str) -> Vec<ConversationDiff> {
    let mut diffs = Vec::new();
    let mut rest = text;
    while let Some(start) = rest.find(ENVELOPE) {
        let after = &rest[start + ENVELOPE.len()..];
        let (body, next) = after.split_once("*** End Patch").unwrap_or((after, ""));
        let literal = body.starts_with("\\n").then(|| serde_json::from_str::<String>(&format!("\"{body}\"")));
        diffs.extend(patch(literal.and_then(Result::ok).as_deref().unwrap_or(body)));
        rest = next;
    }
    diffs
}

/// One passage for each hunk of a unified diff, or of the body of an enveloped patch.
fn patch(text: &str) -> Vec<ConversationDiff> {
    let (mut diffs, mut path) = (Vec::<ConversationDiff>::new(), None);
    let mut lines = text.lines().peekable();
    while let Some(line) = lines.next() {
        let heading = FILE_HEADINGS.iter().find_map(|start| line.strip_prefix(start)).or_else(|| {
            let old = line.strip_prefix("--- ")?;
            let new = &lines.next_if(|next| next.starts_with("+++ "))?[4..];
            let (name, side) = if new.starts_with("/dev/null") { (old, "a/") } else { (new, "b/") };
            name.strip_prefix(side).unwrap_or(name).split('\t').next()
        });
        path = heading.or(path);
        let Some(path) = path else { continue };
        if heading.is_some() || line.starts_with("@@") {
            diffs.pop_if(|last| last.path == path && last.old.is_empty() && last.new.is_empty());
            diffs.push(ConversationDiff { path: path.into(), old: String::new(), new: String::new() });
        } else if let Some((diff, (sign, text))) = diffs.last_mut().zip(line.split_at_checked(1)) {
            for (side, own_sign) in [(&mut diff.old, "-"), (&mut diff.new, "+")] {
                if sign == " " || sign == own_sign {
                    side.extend([text, "\n"]);
                }
            }
        }
    }
    diffs
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[track_caller]
    fn check(input: Value, output: &str, expected: &[[&str; 3]]) {
        let diffs = of_call(&input.to_string(), output);
        let found: Vec<_> = diffs.iter().map(|it| [it.path.as_str(), &it.old, &it.new]).collect();
        assert_eq!(found, expected);
    }

    #[test]
    fn replacements_and_whole_files() {
        check(json!({"file_path": "a", "old_string": "x", "new_string": ""}), "", &[["a", "x", ""]]);
        check(json!({"filePath": "a", "content": "x"}), "", &[["a", "", "x"]]);
        let edits = json!([{"oldText": "1", "newText": "2"}, {"oldText": "3", "newText": "4"}]);
        check(json!({"path": "a", "edits": edits}), "", &[["a", "1", "2"], ["a", "3", "4"]]);
    }

    #[test]
    fn patches_bare_or_in_a_script() {
        let text = "*** Begin Patch\n*** Update File: a\n@@ f\n é\n-\"1\"\n+2\n@@\n+3\n*** Delete File: b\n*** End Patch";
        let expected = [["a", "é\n\"1\"\n", "é\n2\n"], ["a", "", "3\n"], ["b", "", ""]];
        check(json!({"patchText": text}), "", &expected);
        check(json!(format!("await apply({});", json!(text))), "", &expected);
    }

    #[test]
    fn an_output_that_is_a_unified_diff() {
        let text = "diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1 +1 @@\n--- x\n+y\n\\ No newline\n--- a/b\n+++ /dev/null\n@@ -1 +0,0 @@\n-z\n";
        check(json!({"command": "git diff"}), text, &[["a", "-- x\n", "y\n"], ["b", "z\n", ""]]);
    }

    #[test]
    fn other_calls_have_none() {
        check(json!({"path": "a", "pattern": "x"}), "see:\n--- a\n+++ a\n@@\n+x\n", &[]);
        check(json!({"path": "a", "todos": [{"content": "x"}]}), "", &[]);
    }
}
