//! How a prompt must be written to reach an agent's model: the `prompt` block.

use std::time::Duration;

use unicode_width::UnicodeWidthChar;

use crate::keys::Shape::{Boolean, Dictionary, Integer, Text};
use crate::keys::{TEXTS, blocks};
use crate::tree::Item;

/// Stands for the prompt among a command's arguments.
pub(crate) const PLACEHOLDER: &str = "{prompt}";
/// Visible, since agents trim white space and drop what has no width.
const USUAL_GUARD: &str = "Text: ";

/// Starts of prompts, each with the text that goes before such a prompt.
type Guards = Vec<(String, String)>;

/// How to type into the agent. Keys have the names that `hive ctl keys` takes, in lower case.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PromptKeys {
    /// Between the pasted text and Enter.
    pub enter_pause: Duration,
    pub interrupt: Vec<String>,
    /// Without bracketed paste, a line feed starts a new line of the prompt and does not enter it.
    pub line_feeds: bool,
    /// The arguments that carry a first prompt. Empty for the prompt alone.
    pub first_args: Vec<String>,
    /// Pressed to close a list of completions, by an agent that would keep a last space.
    close_keys: Vec<String>,
    guards: Guards,
    argument_guards: Option<Guards>,
    words: Vec<String>,
    completions: Vec<String>,
}

blocks! {
    PROMPT "prompt" Ignored {
        "enterPauseMs"? Integer, "Between the pasted text and Enter: 0 to 5000, and 200 by default.";
        "interrupt"? TEXTS, "The keys that end a turn. Escape by default.";
        "lineFeeds"? Boolean, "The agent has no bracketed paste, but takes a line feed for a new line of the prompt.";
        "firstArgs"? TEXTS, "With promptDelivery argv, the arguments that carry a first prompt. One of them is {prompt}. If it stands alone, a single word gets a space after it, so that it names no subcommand.";
        "guards"? Dictionary(&Text), "Starts of a prompt that the agent would act on, each with the text that hive puts before it. By default `!` gets `Text: `. A slash command gets none.";
        "argumentGuards"? Dictionary(&Text), "The same for a prompt that is an argument. guards by default.";
        "words"? TEXTS, "Whole prompts that the agent would act on, such as exit. They get `Text: ` before them.";
        "completions"? TEXTS, "Signs in a last word that open a list, which would take the Enter. @ by default. Such a word gets a space after it, as a last backslash does.";
        "closeKeys"? TEXTS, "The keys that close that list. Without them, a space is typed.";
    }
}

impl Default for PromptKeys {
    fn default() -> Self {
        PromptKeys {
            // Long enough for the agents that fold an early Enter into the paste.
            enter_pause: Duration::from_millis(200),
            interrupt: vec!["escape".to_owned()],
            line_feeds: false,
            first_args: Vec::new(),
            close_keys: Vec::new(),
            guards: vec![("!".to_owned(), USUAL_GUARD.to_owned())],
            argument_guards: None,
            words: Vec::new(),
            completions: vec!["@".to_owned()],
        }
    }
}

/// Such as `/clear`, which the agent handles itself. A path is none.
pub fn is_slash_command(text: &str) -> bool {
    let word = text.split_whitespace().next().unwrap_or_default();
    word.strip_prefix('/').is_some_and(|name| !name.contains('/'))
}

impl PromptKeys {
    pub(crate) fn parse(item: Item<'_>) -> Option<PromptKeys> {
        let (fields, usual) = (item.fields(&PROMPT)?, PromptKeys::default());
        let guard = |item: Item<'_>| {
            item.require(!item.name.is_empty(), || "a guard is for a start that is not empty".to_owned())?;
            Some((item.name.to_owned(), item.text()?))
        };
        let first_args = |item: Item<'_>| {
            let args = item.filled_list(8, Item::text)?;
            let has_place = args.iter().filter(|arg| *arg == PLACEHOLDER).count() == 1;
            item.require(has_place, || format!("exactly one argument must be {PLACEHOLDER}"))?;
            Some(args)
        };
        let pause = fields.read("enterPauseMs", |item| item.integer(0..=5000));
        let keys =
            |name| fields.read(name, |item| item.filled_list(8, |key| Some(key.label()?.to_lowercase())));
        let completions = fields.get("completions").map(|_| fields.list("completions", Item::label));
        Some(PromptKeys {
            enter_pause: pause.map_or(usual.enter_pause, Duration::from_millis),
            interrupt: keys("interrupt").unwrap_or(usual.interrupt),
            close_keys: keys("closeKeys").unwrap_or_default(),
            line_feeds: fields.read("lineFeeds", Item::boolean).unwrap_or_default(),
            first_args: fields.read("firstArgs", first_args).unwrap_or_default(),
            guards: fields.read("guards", |item| item.entries(guard)).unwrap_or(usual.guards),
            argument_guards: fields.read("argumentGuards", |item| item.entries(guard)),
            words: fields.list("words", Item::label),
            completions: completions.unwrap_or(usual.completions),
        })
    }

    /// What must be typed before `text` for the agent to take it as words. Often nothing.
    pub fn guard(&self, text: &str) -> &str {
        match self.is_word(text) {
            true => USUAL_GUARD,
            false => Self::guard_among(&self.guards, text),
        }
    }

    /// What must be typed after `text` for Enter to send it, and not to complete it or to begin a new line.
    pub fn closer(&self, text: &str) -> &'static str {
        let is_open = text.ends_with('\\') || self.opens_list(text);
        if is_open && self.close_keys.is_empty() { " " } else { "" }
    }

    /// Or else the keys that must be pressed.
    pub fn closing_keys(&self, text: &str) -> &[String] {
        if self.opens_list(text) { &self.close_keys } else { &[] }
    }

    /// The list of commands is left open, as when a person enters one.
    fn opens_list(&self, text: &str) -> bool {
        let word = text.rsplit(char::is_whitespace).next().unwrap_or_default();
        let is_bare_command = word == text.trim_start() && is_slash_command(word);
        !is_bare_command && self.completions.iter().any(|sign| word.contains(sign.as_str()))
    }

    /// A prompt as it goes on a command line.
    pub(crate) fn argument(&self, text: &str) -> String {
        let guards = self.argument_guards.as_ref().unwrap_or(&self.guards);
        let guard = if is_slash_command(text) { "" } else { Self::guard_among(guards, text) };
        format!("{guard}{text}")
    }

    /// The same for a first prompt, which some agents treat as if it were typed.
    pub(crate) fn first_argument(&self, text: &str) -> String {
        if self.is_word(text) { format!("{USUAL_GUARD}{text}") } else { self.argument(text) }
    }

    fn is_word(&self, text: &str) -> bool {
        self.words.iter().any(|word| word.eq_ignore_ascii_case(text.trim_matches(is_unseen)))
    }

    fn guard_among<'a>(guards: &'a Guards, text: &str) -> &'a str {
        let start = text.trim_start_matches(is_unseen);
        let listed = guards.iter().find(|(prefix, _)| start.starts_with(prefix.as_str()));
        match listed {
            _ if is_slash_command(start) => USUAL_GUARD,
            Some((_, guard)) => guard,
            None => "",
        }
    }
}

fn is_unseen(character: char) -> bool {
    character.is_whitespace() || character.width().unwrap_or(0) == 0
}
