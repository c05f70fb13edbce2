//! The values of launch options: which may be chosen, and which a CLI says it has.

use std::collections::HashSet;

use crate::{Agent, LaunchOption, ValueList};

/// Limit on manifests: values of an option. The rest are left out.
const MAX_VALUES: usize = 1000;
/// Long options line up behind the `-x, ` of short ones. Whatever is deeper is a description.
const SHORT_FLAG_WIDTH: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ChoiceError {
    #[error("{agent} has no option {id:?}; it has {}", if known.is_empty() { "none".into() } else { known.join(", ") })]
    UnknownOption { agent: String, id: String, known: Vec<String> },
    #[error("{value:?} cannot be the value of {id}: it starts with a dash or holds a control character")]
    LikeFlag { id: String, value: String },
    #[error("{value:?} is not a value of {id}; it takes {}", known.join(", "))]
    UnknownValue { id: String, value: String, known: Vec<String> },
}

impl Agent {
    pub fn option(&self, id: &str) -> Result<&LaunchOption, ChoiceError> {
        self.options.iter().find(|option| option.id == id).ok_or_else(|| ChoiceError::UnknownOption {
            agent: self.id.clone(),
            id: id.to_owned(),
            known: self.options.iter().map(|option| option.id.clone()).collect(),
        })
    }

    /// An option with a flag takes any value, since a CLI accepts more than its help lists.
    pub fn check_choice(&self, id: &str, value: &str) -> Result<(), ChoiceError> {
        let (option, id, value) = (self.option(id)?, id.to_owned(), value.to_owned());
        if value.starts_with('-') || value.contains(crate::plain::steers) {
            return Err(ChoiceError::LikeFlag { id, value });
        }
        let known = option.offered(Vec::new());
        if option.flag.is_none() && !matches!(value.as_str(), "" | "default") && !known.contains(&value) {
            return Err(ChoiceError::UnknownValue { id, value, known });
        }
        Ok(())
    }
}

impl LaunchOption {
    /// What the CLI named, then the manifest's own values, then its default.
    pub fn offered(&self, found: Vec<String>) -> Vec<String> {
        let own = self.values.iter().map(|(value, _)| value.clone());
        distinct(found.into_iter().chain(own).chain(self.default.clone())).collect()
    }
}

impl ValueList {
    /// The values in what the command printed.
    pub fn read(&self, output: &str) -> Vec<String> {
        let output = without_escapes(output);
        let rows = output.lines().filter(|line| !line.trim().is_empty()).skip(self.skip);
        kept(rows.filter_map(|row| self.fill(&row.split_whitespace().collect::<Vec<_>>())))
    }

    /// None for a row that lacks a column.
    fn fill(&self, columns: &[&str]) -> Option<String> {
        let mut pieces = self.format.split('{');
        let mut value = pieces.next()?.to_owned();
        for piece in pieces {
            let (number, rest) = piece.split_once('}')?;
            value.extend([*columns.get(number.parse::<usize>().ok()?.checked_sub(1)?)?, rest]);
        }
        Some(value)
    }
}

/// The values that a `--help` text lists for `flag`. None means free text.
pub fn values_in_help(help: &str, flag: &str) -> Vec<String> {
    let help = without_escapes(help);
    let Some(block) = block_of(&help, flag) else { return Vec::new() };
    let text = without_placeholders(&block.join(" ")).split_whitespace().collect::<Vec<_>>().join(" ");
    let found = quoted_choices(&text)
        .or_else(|| possible_values(&text, &block))
        .or_else(|| parenthesised(&text))
        .or_else(|| barred(&text));
    kept(found.into_iter().flatten().map(str::to_owned))
}

/// The lines that describe `flag`. Another option's description may mention it too.
fn block_of<'a>(help: &'a str, flag: &str) -> Option<Vec<&'a str>> {
    let mut blocks: Vec<Vec<&str>> = Vec::new();
    let mut margin: Option<usize> = None;
    for line in help.lines().filter(|line| !line.trim().is_empty()) {
        let text = line.trim_start();
        let indent = line.len() - text.len();
        let is_flag = text.strip_prefix('-').is_some_and(|rest| !rest.starts_with(char::is_whitespace));
        if is_flag && margin.is_none_or(|margin| indent <= margin + SHORT_FLAG_WIDTH) {
            margin = Some(margin.map_or(indent, |margin| margin.min(indent)));
            blocks.push(vec![text]);
        } else if indent == 0 {
            margin = None;
        } else if let Some(block) = blocks.last_mut().filter(|_| margin.is_some()) {
            block.push(text);
        }
    }
    let names = |text: &str| text.split([' ', '\t', ',', '=']).any(|token| token == flag);
    let in_head = blocks.iter().position(|block| block[0].split("  ").next().is_some_and(names));
    // Some parsers give the short flag a column of its own.
    let in_columns = || {
        blocks.iter().position(|block| {
            block[0]
                .split("  ")
                .map(str::trim)
                .take_while(|it| it.is_empty() || it.starts_with('-'))
                .any(names)
        })
    };
    in_head.or_else(in_columns).map(|index| blocks.swap_remove(index))
}

fn after<'a>(text: &'a str, keyword: &str) -> Option<&'a str> {
    text.to_ascii_lowercase().find(keyword).map(|at| &text[at + keyword.len()..])
}

fn quoted_choices(text: &str) -> Option<Vec<&str>> {
    let mut rest = after(text, "choices:")?;
    let mut values = Vec::new();
    while let Some((value, later)) =
        rest.trim_start_matches([' ', ',']).strip_prefix('"').and_then(|quoted| quoted.split_once('"'))
    {
        values.push(value);
        rest = later;
    }
    (!values.is_empty()).then_some(values)
}

fn possible_values<'a>(text: &'a str, block: &[&'a str]) -> Option<Vec<&'a str>> {
    let rest = after(text, "possible values:")?.trim_start();
    // A bulleted list may be followed by `[default: …]`, whose bracket is not the list's.
    if let Some((list, _)) = rest.split_once(']').filter(|_| !rest.starts_with("- ")) {
        return Some(list.split(',').map(str::trim).collect());
    }
    let names = block.iter().filter_map(|line| line.strip_prefix("- ")?.split(':').next());
    Some(names.map(str::trim).collect::<Vec<_>>()).filter(|names| !names.is_empty())
}

fn parenthesised(text: &str) -> Option<Vec<&str>> {
    text.split('(').skip(1).find_map(|opened| {
        let (inside, _) = opened.split_once(')')?;
        let words: Vec<&str> = inside.split(',').map(str::trim).collect();
        let is_example = ["e.g.", "i.e."].iter().any(|it| words[0].to_ascii_lowercase().starts_with(it));
        (!is_example && words.len() > 1 && words.iter().all(|word| is_value(word))).then_some(words)
    })
}

fn barred(text: &str) -> Option<Vec<&str>> {
    let tokens: Vec<&str> = text.split([' ', ':']).collect();
    (0..tokens.len()).find_map(|start| {
        let spaced = tokens[start + 1..].chunks_exact(2).take(MAX_VALUES).take_while(|pair| pair[0] == "|");
        let mut words: Vec<&str> = tokens[start].split('|').chain(spaced.map(|pair| pair[1])).collect();
        let last = words.last_mut()?;
        *last = last.trim_end_matches(['.', ',', ';', ')', ']']);
        (words.len() > 1 && words.iter().all(|word| is_value(word))).then_some(words)
    })
}

fn is_value(text: &str) -> bool {
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || "_.:/@+-".contains(letter);
    !text.is_empty() && !text.starts_with('-') && text.chars().all(is_allowed)
}

fn kept(values: impl Iterator<Item = String>) -> Vec<String> {
    distinct(values.filter(|value| is_value(value))).take(MAX_VALUES).collect()
}

fn distinct(values: impl Iterator<Item = String>) -> impl Iterator<Item = String> {
    let mut seen = HashSet::new();
    values.filter(move |value| seen.insert(value.clone()))
}

fn without_placeholders(text: &str) -> String {
    let mut pieces = text.split('<');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, piece| text + " " + piece.split_once('>').map_or(piece, |(_, rest)| rest))
}

/// Text less its colours, links and other terminal sequences.
pub fn without_escapes(text: &str) -> String {
    let mut plain = String::new();
    let mut rest = text.chars().peekable();
    while let Some(letter) = rest.next() {
        if letter != '\x1b' {
            plain.push(letter);
            continue;
        }
        match rest.next() {
            Some('[') => drop(rest.find(|it| ('@'..='~').contains(it))),
            Some('(' | ')') => drop(rest.next()),
            Some(']') => {
                while rest.next_if(|it| !matches!(it, '\x07' | '\x1b')).is_some() {}
                rest.next_if_eq(&'\x07');
            }
            _ => {}
        }
    }
    plain
}
