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
        "default"! words!(STATES), "The status when no rule matches.";
        "rules"! List(&Map(&RULE)), "The first that matches decides.";
        "live"? List(&Map(&RULE)), "Tried before rules. Other hosts ignore them, so hive's own tests are safe here.";
        "scope"? MapOrName(&SCOPE), "The scope of rules that have none.";
        "regions"? Dictionary(&MapOrName(&SCOPE)), "Parts of the screen, each under a name that stands wherever a scope does.";
        "tests"? Dictionary(&MapOrName(&EXPRESSION)), "Tests, each under a name that stands wherever a test does.";
    }
    RULE "rule" Ignored {
        "name"? Text, "What an explanation calls the rule.";
        "when"! MapOrName(&EXPRESSION), "The test.";
        "then"! words!(STATES), "The status.";
        "scope"? MapOrName(&SCOPE), "The text that the test reads.";
        "priority"? Integer, "Its rank among the rules of detection files.";
        "dialog"? MapOrName(&SCOPE), "Where the question and its choices are, if not in the rule's scope.";
    }
    SCOPE "scope" Ignored {
        "kind"! words!(SCOPES), "The part of the screen.";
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
        "line"? List(&Map(&LINE_TEST)), "One line passes every test.";
        "helper"? words!(HELPERS), "A ready-made test.";
        "seq"? List(&Map(&TERM)), "The terms match in order within one line.";
        "phrase"? Text, "The words appear, however they are wrapped, indented or boxed.";
        "regex"? Text, "A regular expression matches within one line, indentation and all.";
        "hint"? TextOrTexts, "The text, or one of several, appears in any letter case, and no prose follows it.";
        "within"? Map(&WITHIN), "A test of another part of the screen.";
        "at"? Words(|| vec!["start"]), "For seq: only from the first column.";
        "ci"? Boolean, "For seq: in any letter case.";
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
