//! Screen rules: what a terminal's screen and title say about an agent.
//!
//! The types are plain data, and their comments name the manifest key that each stands for. Nothing
//! backtracks: every test takes time linear in the text that it reads.

mod classify;
mod dialog;
mod expr;
mod input;
mod matcher;
mod pattern;
mod reading;
mod seq;
mod view;

pub use dialog::POINTERS;
pub use expr::{CharSet, Comparison, Expr, Folded, Glyph, Helper, LineTest, Phrase, Seq, Term};
pub use pattern::Pattern;
pub use reading::{Dialog, Input, Reading};

use crate::{Status, WaitKind};

/// Everything that is known of one agent's screen.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rules {
    /// `detect.default`.
    pub default: State,
    /// One set for each file, in merge order. The first matching rule of each set competes, the highest
    /// priority wins, and the earlier set wins a tie.
    pub sets: Vec<RuleSet>,
    /// `input`, beside `detect`.
    pub input: Option<InputRule>,
    /// `detect.options` (hive): by the id of a launch option, its values, each with the test that shows it.
    pub options: Vec<(String, Vec<(String, Expr)>)>,
}

/// Rules that are tried in order.
///
/// For YAML: those of `detect.live`, then those of `detect.rules`. The two lists have one grammar. Other
/// hosts ignore `detect.live`, so a file that they should load too keeps hive's additions there.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RuleSet {
    pub rules: Vec<Rule>,
}

impl RuleSet {
    /// For TOML, where the highest priority wins and order only breaks ties.
    pub fn by_priority(mut rules: Vec<Rule>) -> RuleSet {
        rules.sort_by_key(|rule| std::cmp::Reverse(rule.priority));
        RuleSet { rules }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rule {
    /// `name` (hive): what an explanation calls the rule. Without one it gives the rule's number.
    pub name: Option<String>,
    /// `when`. A TOML rule is the `All` of: `Any` of `any`, each of `all`, `Not(Any)` of `not` (all
    /// `Contains`), and `Helper::Spinner`.
    pub when: Expr,
    /// `then`, or TOML's `state`.
    pub then: State,
    /// `scope`, else `detect.scope`, else the screen. TOML's `region` is `Scope::TOML_SCREEN` or `Title`.
    pub scope: Scope,
    /// `priority` (hive), else [`State::priority`]. In TOML, `priority` or 0.
    pub priority: i32,
    /// `dialog` (hive): the scope that holds the question and its choices, if not the rule's own.
    pub dialog: Option<Scope>,
}

impl Rule {
    /// An unnamed rule on the whole screen, with its state's usual priority.
    pub fn new(when: Expr, then: State) -> Rule {
        Rule { name: None, when, then, scope: Scope::Screen, priority: then.priority(), dialog: None }
    }
}

/// The values of `then` and `default`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum State {
    #[default]
    Idle,
    Working,
    Blocked,
    Permission,
    Question,
    /// `done` (TOML). It reads as idle: whether a person has seen the result is not on the screen.
    Done,
    /// `menu` (hive): a picker that the user opened. No turn waits on it, but typing would land in it.
    Menu,
    /// `unknown` (hive): the screen does not tell. It ends a turn as idle does, but is no leave to type.
    Unknown,
}

impl State {
    /// Where a YAML rule stands among TOML rules: with the built-in rules that TOML files are written
    /// against (310 to 325, and 105 to 125). Those have no idle rule, so any TOML rule outranks one.
    pub fn priority(self) -> i32 {
        match self {
            State::Blocked | State::Permission | State::Question | State::Menu => 315,
            State::Working => 115,
            State::Idle | State::Done | State::Unknown => -1000,
        }
    }

    pub fn status(self) -> Status {
        match self {
            State::Idle | State::Done | State::Menu | State::Unknown => Status::Idle,
            State::Working => Status::Working,
            State::Blocked | State::Permission | State::Question => Status::Blocked,
        }
    }

    pub fn wait(self) -> Option<WaitKind> {
        match self {
            State::Blocked => Some(WaitKind::Other),
            State::Permission => Some(WaitKind::Permission),
            State::Question => Some(WaitKind::Question),
            State::Idle | State::Working | State::Done | State::Menu | State::Unknown => None,
        }
    }
}

/// The text that a rule reads.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Scope {
    /// `{kind: screen}`.
    #[default]
    Screen,
    /// `{kind: tail, n}`: the last lines, after dropping trailing blank ones.
    Tail(usize),
    /// `{kind: tailNonEmpty, n}`: the last non-blank lines, in reverse order.
    TailNonEmpty(usize),
    /// `{kind: bottom, n}` (hive): the bottom rows of the grid, blank or not.
    Bottom(usize),
    /// `{kind: cursor, n}` (hive): the rows that end with the cursor's. Not found while the cursor is hidden.
    Cursor(usize),
    /// `{kind: title}` (hive).
    Title,
    /// `{kind: live, from, until?, n?}` (hive).
    Live(Region),
}

impl Scope {
    /// TOML's `region = "screen"`.
    pub const TOML_SCREEN: Scope = Scope::Bottom(14);
}

/// The part of the screen that the agent redraws, found by what it draws there. Each expression is tried on
/// one line at a time. Where an anchor is missing, the rule does not match.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region {
    /// `from`: a list of one or more anchors. From the bottom of the screen, go up to the first line that
    /// passes the first, from above it to one that passes the second, and so on. The region starts there.
    pub from: Vec<Expr>,
    /// `until`: it ends before the first later line that passes, or else at the bottom.
    pub until: Option<Box<Expr>>,
    /// `n`: it has this many lines at most.
    pub lines: Option<usize>,
}

/// `input` (hive): where prompts are typed. While a dialog or a menu is open, the box counts as absent.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct InputRule {
    /// `scope`, required: the lines of the box. Where a live scope is not found, the box is absent.
    pub scope: Scope,
    /// `skipFirst`: how many of the scope's first lines are the box's frame, and never part of a draft.
    pub skip_first: usize,
    /// `skipLast`: likewise for its last lines.
    pub skip_last: usize,
    /// `when`: the box is absent unless this holds, on the whole screen.
    pub when: Option<Expr>,
    /// `prompt`: texts, one of which may open the box's first line and is not part of a draft.
    pub prompt: Vec<String>,
    /// `placeholders`: the starts of texts that are not drafts. Faint text never is one.
    pub placeholders: Vec<Phrase>,
    /// `ignore`: decoration drawn inside the box, listed as for `startsWithAny`.
    pub ignore: Vec<Glyph>,
    /// `cursor: true`: the box is absent unless the cursor shows, in or below its first line, and it reaches
    /// at least down to the cursor.
    pub cursor: bool,
}
