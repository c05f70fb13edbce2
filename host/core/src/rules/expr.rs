//! The tests that rules are made of.

/// A test of the scoped text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expr {
    /// `all`.
    All(Vec<Expr>),
    /// `any`.
    Any(Vec<Expr>),
    /// `not`.
    Not(Box<Expr>),
    /// `contains`.
    Contains(Folded),
    /// `containsCS`.
    ContainsExact(String),
    /// `line`: one line, left-trimmed, passes every test.
    Line(Vec<LineTest>),
    /// `helper`.
    Helper(Helper),
    /// `seq`, with `at` and `ci` beside it. `hint` (hive) is one too.
    Seq(Seq),
    /// `regex` (hive): it matches somewhere in one untrimmed line.
    Regex(super::Pattern),
    /// `phrase` (hive): like `contains`, however the words are wrapped, indented or boxed.
    Phrase(Phrase),
    /// `within: {scope, when}` (hive): a test of another part of the screen. Refused inside a scope's anchors,
    /// where it never matches.
    Within { scope: super::Scope, when: Box<Expr> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Helper {
    /// `hasBrailleSpinner`.
    BrailleSpinner,
    /// `hasConfirmationPrompt`.
    ConfirmationPrompt,
    /// `hasInterruptPattern`.
    InterruptPattern,
    /// `hasSpinner` (hive), and TOML's `spinner = true`: a line starts with braille dots, a moon or a half disc.
    Spinner,
}

/// A test of one left-trimmed line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LineTest {
    /// `contains`.
    Contains(Folded),
    /// `containsCS`.
    ContainsExact(String),
    /// `startsWith`.
    StartsWith(Folded),
    /// `startsWithAny`.
    StartsWithAny(Vec<Glyph>),
    /// `gerundAfterPrefix`.
    GerundAfterPrefix(Vec<Glyph>),
    /// `letterAfterPrefix`.
    LetterAfterPrefix(Vec<Glyph>),
    /// `numBeforeWord`, with `op` and `value` beside it.
    NumBeforeWord { word: Folded, op: Comparison, value: i64 },
    /// `anyOf`.
    AnyOf(Vec<LineTest>),
}

/// An entry of a prefix list: one character, or the word `braille`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Glyph {
    Char(char),
    Braille,
}

/// `op`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Gt,
    Gte,
    Lt,
    Lte,
    Eq,
}

/// Terms that match in order within one untrimmed line. Nothing backtracks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Seq {
    pub terms: Vec<Term>,
    /// `at: start`.
    pub at_start: bool,
    /// `ci: true`: the line is lowercased, and the terms are taken to be lower case.
    pub ignore_case: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Term {
    /// `lit`.
    Lit(String),
    /// `any`: the first that fits.
    Any(Vec<String>),
    /// `run`, with `min` (1 if absent) and `max` beside it.
    Run { set: CharSet, min: usize, max: Option<usize> },
    /// `upTo`: through the next occurrence.
    UpTo(String),
    /// `notNext`: the next character, if any, is outside the set.
    NotNext(CharSet),
    /// `end: true`.
    End,
}

/// The value of `run` or `notNext`. Make one with `CharSet::from(text)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CharSet {
    Space,
    Digit,
    Word,
    Listed(String),
    /// A leading `!`.
    Not(Box<CharSet>),
}

impl From<&str> for CharSet {
    fn from(text: &str) -> CharSet {
        let plain = |text: &str| match text {
            "space" => CharSet::Space,
            "digit" => CharSet::Digit,
            "word" => CharSet::Word,
            listed => CharSet::Listed(listed.to_owned()),
        };
        match text.strip_prefix('!') {
            Some(rest) if !rest.is_empty() => CharSet::Not(Box::new(plain(rest))),
            _ => plain(text),
        }
    }
}

impl CharSet {
    pub fn contains(&self, character: char) -> bool {
        match self {
            CharSet::Space => character.is_whitespace(),
            CharSet::Digit => character.is_ascii_digit(),
            CharSet::Word => character.is_ascii_alphanumeric() || character == '_',
            CharSet::Listed(listed) => listed.contains(character),
            CharSet::Not(set) => !set.contains(character),
        }
    }
}

/// Text that is compared without regard to case. Make one with `Folded::from(text)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folded(String);

impl From<&str> for Folded {
    fn from(text: &str) -> Folded {
        Folded(text.chars().flat_map(char::to_lowercase).collect())
    }
}

impl Folded {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// Text that is compared without regard to case, white space and box borders. Make one with
/// `Phrase::from(text)`; one that comes out empty matches everything, and should be refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Phrase(String);

impl From<&str> for Phrase {
    fn from(text: &str) -> Phrase {
        Phrase(text.chars().filter(|&character| !is_layout(character)).flat_map(char::to_lowercase).collect())
    }
}

impl Phrase {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// White space, or a box-drawing or block character.
pub(super) fn is_layout(character: char) -> bool {
    character.is_whitespace() || ('\u{2500}'..='\u{259f}').contains(&character)
}
