//! The changes to files that a tool call shows: the edits that were reported, or a unified diff that it printed.

use hive_core::event::Edit;
use hive_protocol::methods::ConversationDiff;

pub fn of_call(edits: &[Edit], output: &str) -> Vec<ConversationDiff> {
    // An output that only holds a patch somewhere may be a file that was read.
    if edits.is_empty() && ["diff --git ", "--- ", "Index: "].iter().any(|start| output.starts_with(start)) {
        return hunks(output);
    }
    edits.iter().cloned().map(|Edit { path, old, new }| ConversationDiff { path, old, new }).collect()
}

fn hunks(text: &str) -> Vec<ConversationDiff> {
    let (mut diffs, mut path) = (Vec::<ConversationDiff>::new(), None);
    let mut lines = text.lines().peekable();
    while let Some(line) = lines.next() {
        let heading = line.strip_prefix("--- ").and_then(|old| {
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
    use super::*;

    const DIFF: &str = "diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1 +1 @@\n--- x\n+y\n\\ No newline\n--- a/b\n+++ /dev/null\n@@ -1 +0,0 @@\n-z\n";

    #[track_caller]
    fn check(edits: &[Edit], output: &str, expected: &[[&str; 3]]) {
        let diffs = of_call(edits, output);
        let found: Vec<_> = diffs.iter().map(|it| [it.path.as_str(), &it.old, &it.new]).collect();
        assert_eq!(found, expected);
    }

    #[test]
    fn reported_edits_go_before_the_output() {
        check(&[Edit { path: "c".into(), old: "1".into(), new: "2".into() }], DIFF, &[["c", "1", "2"]]);
    }

    #[test]
    fn an_output_counts_only_if_it_is_a_unified_diff() {
        check(&[], DIFF, &[["a", "-- x\n", "y\n"], ["b", "z\n", ""]]);
        check(&[], &format!("see:\n{DIFF}"), &[]);
    }
}
