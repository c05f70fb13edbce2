//! The keys and the words of the `detect` and `input` blocks.

use hive_core::rules::{Comparison, Helper, State};

use super::seq::TERM;
use crate::keys::Shape::{Boolean, Dictionary, Integer, List, Map, MapOrName, Text, TextOrTexts, Words};
use crate::keys::{TEXTS, blocks, words};

#[derive(Clone, Copy)]
pub(super) enum ScopeKind {
    Screen,
    Tail,
    TailNonEmpty,
    Bottom,
    Cursor,
    Title,
    Live,
}

pub(super) const SCOPES: &[(&str, ScopeKind)] = &[
    ("screen", ScopeKind::Screen),
    ("tail", ScopeKind::Tail),
    ("tailNonEmpty", ScopeKind::TailNonEmpty),
    ("bottom", ScopeKind::Bottom),
    ("cursor", ScopeKind::Cursor),
    ("title", ScopeKind::Title),
    ("live", ScopeKind::Live),
];
pub(super) const STATES: &[(&str, State)] = &[
    ("idle", State::Idle),
    ("working", State::Working),
    ("blocked", State::Blocked),
    ("permission", State::Permission),
    ("question", State::Question),
    ("menu", State::Menu),
    ("unknown", State::Unknown),
];
pub(super) const HELPERS: &[(&str, Helper)] = &[
    ("hasBrailleSpinner", Helper::BrailleSpinner),
    ("hasConfirmationPrompt", Helper::ConfirmationPrompt),
    ("hasInterruptPattern", Helper::InterruptPattern),
    ("hasSpinner", Helper::Spinner),
];
pub(super) const COMPARISONS: &[(&str, Comparison)] = &[
    ("gt", Comparison::Gt),
    ("gte", Comparison::Gte),
    ("lt", Comparison::Lt),
    ("lte", Comparison::Lte),
    ("eq", Comparison::Eq),
];

blocks! {
    DETECT "detect" Ignored {
        "default"! words!(STATES), "The status when no rule matches. permission and question are kinds of blocked. menu is idle, but takes no prompt. unknown says that the screen does not tell.";
        "rules"! List(&Map(&RULE)), "The first that matches decides.";
        "live"? List(&Map(&RULE)), "Tried before rules. Other hosts ignore them, so hive's own tests are safe here.";
        "scope"? MapOrName(&SCOPE), "The scope of rules that have none.";
        "options"? Dictionary(&Dictionary(&MapOrName(&EXPRESSION))), "By the id of a launch option, its values, each with the test that shows it. The first that holds counts, and an agent wakes from sleep with that value.";
        "regions"? Dictionary(&MapOrName(&SCOPE)), "Parts of the screen, each under a name that stands wherever a scope does.";
        "tests"? Dictionary(&MapOrName(&EXPRESSION)), "Tests, each under a name that stands wherever a test does. Names may use each other, but not in a circle. A test has one key, and matching takes time linear in the screen.";
    }
    RULE "rule" Ignored {
        "name"? Text, "What an explanation calls the rule.";
        "when"! MapOrName(&EXPRESSION), "The test.";
        "then"! words!(STATES), "The status.";
        "scope"? MapOrName(&SCOPE), "The text that the test reads.";
        "priority"? Integer, "Its rank among the rules of detection files. By default 315 for blocked or menu, 115 for working and -1000 for idle.";
        "dialog"? MapOrName(&SCOPE), "Where the question and its choices are, if not in the rule's scope.";
    }
    SCOPE "scope" Ignored {
        "kind"! words!(SCOPES), "screen is every row, and title the window's title. tail is the last n lines, less trailing blank ones, and tailNonEmpty the last n that are not blank, in reverse order. bottom is the bottom n rows. cursor is the n rows that end with the cursor's, while that shows. live starts where from leads, and ends at until, after n lines or at the bottom. A rule whose scope is not found does not match.";
        "n"? Integer, "How many lines.";
        "from"? List(&MapOrName(&EXPRESSION)), "For live: from the bottom, go up to a line that passes each in turn.";
        "until"? MapOrName(&EXPRESSION), "For live: the region ends before the first later line that passes.";
    }
    EXPRESSION "expression" Refused {
        "all"? List(&MapOrName(&EXPRESSION)), "Every one holds.";
        "any"? List(&MapOrName(&EXPRESSION)), "At least one holds.";
        "not"? MapOrName(&EXPRESSION), "It does not hold.";
        "contains"? Text, "The text appears, in any letter case.";
        "containsCS"? Text, "The text appears exactly.";
        "line"? List(&Map(&LINE_TEST)), "One line, without its indentation, passes every test.";
        "helper"? words!(HELPERS), "hasBrailleSpinner: a line starts with a braille cell. hasSpinner: with one that is not blank, a moon or a half circle. hasConfirmationPrompt: `do you want` or `would you like` is followed by `yes` or ❯. hasInterruptPattern: `ctrl+c to interrupt` appears, or both `esc` and `interrupt` do.";
        "seq"? List(&Map(&TERM)), "1 to 12 terms match in order within one line. They never backtrack, so a run that would swallow the next term needs a max.";
        "phrase"? Text, "The words appear, however they are wrapped, indented or boxed.";
        "regex"? Text, "A regular expression matches within one line, indentation and all. It has the syntax of Rust's regex crate: no look-around, no backreferences, and of Unicode's classes only `\\d`, `\\s` and `\\w`. `(?i)` ignores case. Lines have no trailing spaces.";
        "hint"? TextOrTexts, "The text, or one of up to 8, appears in any letter case, and no word, quote or full stop follows it, even after a comma or a space.";
        "within"? Map(&WITHIN), "A test of another part of the screen. Not allowed in the anchors of a live scope.";
        "at"? Words(|| vec!["start"]), "For seq: only from the first column.";
        "ci"? Boolean, "For seq: in any letter case. Write its terms in lower case.";
    }
    WITHIN "within" Refused {
        "scope"! MapOrName(&SCOPE), "The text that the test reads.";
        "when"! MapOrName(&EXPRESSION), "The test.";
    }
    LINE_TEST "lineTest" Refused {
        "contains"? Text, "The line holds the text, in any letter case.";
        "containsCS"? Text, "The line holds the text exactly.";
        "startsWith"? Text, "The line starts with the text, in any letter case.";
        "startsWithAny"? TEXTS, "It starts with one of these characters. The word braille stands for any braille cell.";
        "gerundAfterPrefix"? TEXTS, "One of these characters, then a word that ends in -ing.";
        "letterAfterPrefix"? TEXTS, "One of these characters, then a letter.";
        "numBeforeWord"? Text, "The number before this word satisfies op and value.";
        "anyOf"? List(&Map(&LINE_TEST)), "One of the tests passes.";
        "op"? words!(COMPARISONS), "For numBeforeWord.";
        "value"? Integer, "For numBeforeWord.";
    }
    INPUT "input" Ignored {
        "scope"! MapOrName(&SCOPE), "The lines of the input box.";
        "skipFirst"? Integer, "How many of the scope's first lines are the box's frame.";
        "skipLast"? Integer, "How many of its last lines are.";
        "when"? MapOrName(&EXPRESSION), "The box is absent unless this holds on the whole screen.";
        "prompt"? TEXTS, "Texts that may open the box and are not part of a draft.";
        "placeholders"? TEXTS, "The starts of texts that are not drafts.";
        "ignore"? TEXTS, "Characters drawn in the box as decoration.";
        "cursor"? Boolean, "The box is absent unless the cursor shows in it.";
    }
}
