//! Which of a dialog's choices is the narrowest yes.

use hive_catalog::manifest::DialogKeys;
use hive_protocol::Error;

use crate::base::invalid;

const GRANTS: [&str; 6] = ["yes", "allow", "approve", "proceed", "continue", "trust"];
/// A choice with one of these words decides more than what is asked now.
const WIDENING: &str = "again all always any anything auto automatically autopilot bypass conversation default ever everything \
    forever future globally mode parent permanent permanently persist remember restore save session skip yolo";
const ONCE: [&str; 3] = ["once", "manually", "only"];

/// None if every yes would also change what is asked later.
pub(super) fn narrowest<'a>(
    labels: impl Iterator<Item = &'a str> + Clone,
    dialog: &DialogKeys,
) -> Option<usize> {
    let named = labels.clone().position(|label| dialog.allow.iter().any(|start| label.starts_with(start)));
    let grants = labels.enumerate().filter(|(_, label)| is_grant(label) && !widens(label));
    let breadth =
        |label: &str| (!words(label).iter().any(|word| ONCE.contains(&&**word)), words(label).len());
    named.or_else(|| grants.min_by_key(|(_, label)| breadth(label)).map(|(index, _)| index))
}

pub(super) fn none_is_narrow<'a>(labels: impl Iterator<Item = &'a str>) -> Error {
    let labels = labels.collect::<Vec<_>>().join("; ");
    invalid(format!("no choice grants this request and nothing more, so name one: {labels}"))
}

pub(super) fn widens(label: &str) -> bool {
    let words = words(label);
    let has = |wanted: &str| words.iter().any(|word| word == wanted);
    let says = |phrase: &str| format!(" {} ", words.join(" ")).contains(&format!(" {phrase} "));
    if is_trust(label) {
        // Trust lasts by its nature, and a folder's own name may be any word.
        return says("parent folder") || says("trust all") || has("remember") || has("always");
    }
    // The rest of such a label only explains it.
    if words.iter().take(3).any(|word| word == "once") {
        return false;
    }
    WIDENING.split(' ').any(has)
        || ["from now", "for this project", "for this directory", "for this folder"].into_iter().any(says)
        || (says("yes and") && !has("manually"))
        || (says("accept edits") && !has("manually"))
}

pub(super) fn is_trust(label: &str) -> bool {
    is_grant(label) && words(label).iter().take(3).any(|word| word == "trust")
}

fn is_grant(label: &str) -> bool {
    let words = words(label);
    // Such as "Continue without trusting".
    let declines = words.iter().any(|word| word == "without");
    words.first().is_some_and(|first| GRANTS.contains(&&**first)) && !declines
}

/// Less a command that it quotes in backticks.
fn words(label: &str) -> Vec<String> {
    let words = label.split('`').step_by(2).flat_map(|part| part.split(|it: char| !it.is_alphabetic()));
    words.filter(|it| !it.is_empty()).map(str::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pick(labels: &str) -> Option<&str> {
        labels.split('|').nth(narrowest(labels.split('|'), &DialogKeys::default())?)
    }

    #[test]
    fn the_narrowest_yes_is_taken_wherever_it_stands() {
        for (wide, narrow) in [
            (
                "Yes, and use auto mode|Yes, clear context and bypass permissions",
                "Yes, manually approve edits",
            ),
            (
                "Yes, restore previous mode (yolo)|Yes, and auto-accept edits",
                "Yes, and manually approve edits",
            ),
            ("Yes, automatically accept edits", "Yes, manually accept edits"),
            ("Yes, and don't ask again for anything (always-approve mode)|Always allow: rm", "Yes, proceed"),
            ("Allow for this session|Allow always|Allow rm in every project", "Allow once"),
            ("Yes, and approve `rm` for the rest|Yes, stop asking me", "Yes"),
            ("Continue + don't ask again", "Continue (tab)"),
            ("Trust parent folder (dev)|Don't trust", "Trust folder (auto-save)"),
            ("Allow all", "Allow once You will be asked again"),
            ("Always allow", "Allow `git add --all`"),
            ("Trust", "Trust (this session only)"),
            ("No, exit|Yesterday", "Yes, I trust this folder"),
        ] {
            assert_eq!(pick(&format!("{wide}|{narrow}|No")), Some(narrow));
            assert_eq!(pick(&format!("{narrow}|{wide}")), Some(narrow));
        }
    }

    #[test]
    fn nothing_is_taken_where_every_yes_widens() {
        for labels in [
            "Yes, and use auto mode|No",
            "Allow for Session|Deny",
            "Yes, make it my default|Not now",
            "Review hooks|Trust all and continue|Continue without trusting",
        ] {
            assert_eq!(pick(labels), None);
        }
    }

    #[test]
    fn a_manifest_can_name_the_choice() {
        let dialog = DialogKeys { allow: vec!["Einmal".into()], ..DialogKeys::default() };
        assert_eq!(narrowest(["Immer", "Einmal erlauben"].into_iter(), &dialog), Some(1));
    }
}
