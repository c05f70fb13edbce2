//! Keeping keys out of a stored command line. An argument that may hold one is stored as its digest.

use std::path::Path;

use hive_protocol::{Code, Error};

use super::digest;
use crate::base::Vault;

/// No real argument holds a NUL. The salt and the digest follow it.
const WITHHELD: char = '\0';
/// A name that holds one of these is given a secret, or more settings that may be one.
const TELLING_NAMES: [&str; 11] =
    ["key", "token", "secret", "passw", "auth", "bearer", "credential", "cookie", "header", "env", "args"];
/// Though they hold one of those.
const INNOCENT_ENDINGS: [&str; 6] = ["tokens", "limit", "type", "author", "vars", "env_key"];
const KEY_STARTS: [&str; 6] = ["sk-", "sk_", "ghp_", "github_pat_", "xox", "AIza"];
/// No word or version is this long and mixes letters with digits.
const SHORTEST_KEY: usize = 20;

impl Vault {
    /// A flag's name stays, so that it is still known which arguments belong together.
    pub fn withhold(&self, argv: &[String]) -> Vec<String> {
        let flags = [None].into_iter().chain(argv.iter().map(Some));
        let sealed = argv.iter().zip(flags).map(|(argument, before)| {
            let (flag, value) = split_flag(argument);
            let before =
                before.filter(|it| it.starts_with('-') && !it.contains('=') && !value.starts_with('-'));
            let name = if flag.is_empty() { before.map_or("", String::as_str) } else { flag };
            if is_withheld(argument) || !(is_telling(name) || may_hold_key(value)) || names_a_file(value) {
                return argument.clone();
            }
            format!("{flag}{WITHHELD}{}:{}", self.salt, self.keep("", value))
        });
        sealed.collect()
    }

    /// Takes those of `given` that were withheld from `stored`.
    pub fn offer_arguments(&self, stored: &[String], given: &[String]) {
        for (salt, wanted) in stored.iter().filter_map(|it| it.split_once(WITHHELD)?.1.split_once(':')) {
            let mut values = given.iter().map(|argument| split_flag(argument).1);
            let found = values.find(|value| digest(salt, "", value) == wanted);
            self.known.borrow_mut().extend(found.map(|value| (wanted.to_owned(), value.to_owned())));
        }
    }

    /// The error names the flags whose values are not known.
    pub fn reveal(&self, stored: &[String]) -> Result<Vec<String>, Error> {
        let (mut argv, mut missing) = (Vec::new(), Vec::new());
        for argument in stored {
            let Some((flag, sealed)) = argument.split_once(WITHHELD) else {
                argv.push(argument.clone());
                continue;
            };
            match sealed.split_once(':').and_then(|(_, digest)| self.known.borrow().get(digest).cloned()) {
                Some(value) => argv.push(format!("{flag}{value}")),
                None => {
                    let before = argv.iter().rev().map(String::as_str).find(|it| it.starts_with('-'));
                    let flag = flag.strip_suffix('=').or(before.map(|it| it.split('=').next().unwrap_or(it)));
                    missing
                        .push(flag.map_or("an argument".to_owned(), |flag| format!("the value of {flag}")));
                }
            }
        }
        if missing.is_empty() {
            return Ok(argv);
        }
        let what = missing.join(" and ");
        let why = format!("it waits for {what}, which may hold a key and so is not stored");
        Err(Code::Conflict.error(why).with("arguments", missing))
    }
}

pub fn is_withheld(argument: &str) -> bool {
    argument.contains(WITHHELD)
}

/// `--name=` and what follows, or nothing and the whole.
fn split_flag(argument: &str) -> (&str, &str) {
    let is_flag = |name: &str| name.starts_with('-') && name.chars().all(is_in_name);
    match argument.find('=').filter(|at| is_flag(&argument[..*at])) {
        Some(at) => argument.split_at(at + 1),
        None => ("", argument),
    }
}

fn is_in_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || "-_.".contains(character)
}

fn is_telling(name: &str) -> bool {
    let name = name.trim_end_matches('=').to_lowercase();
    TELLING_NAMES.iter().any(|word| name.contains(word))
        && !INNOCENT_ENDINGS.iter().any(|end| name.ends_with(end))
}

fn names_a_file(value: &str) -> bool {
    value.starts_with('/') && Path::new(value).exists()
}

fn may_hold_key(value: &str) -> bool {
    let sets_telling_name = value.match_indices(['=', ':']).any(|(at, _)| {
        let before = value[..at].trim_end_matches([' ', '"', '\'', '\\']);
        before.rsplit(|it| !is_in_name(it)).next().is_some_and(is_telling)
    });
    let has_login_in_address = value
        .split("://")
        .skip(1)
        .any(|rest| rest.split([' ', '"', '\'']).next().is_some_and(|address| address.contains(['@', '?'])));
    let has_key_start =
        value.split(|it| !is_in_name(it)).any(|word| KEY_STARTS.iter().any(|it| word.starts_with(it)));
    let has_random_word = value.split(|it: char| !it.is_ascii_alphanumeric()).any(|word| {
        word.len() >= SHORTEST_KEY && word.contains(char::is_numeric) && word.contains(char::is_alphabetic)
    });
    sets_telling_name || has_login_in_address || has_key_start || has_random_word
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(line: &[&str]) -> Vec<String> {
        line.iter().map(|word| word.to_string()).collect()
    }

    #[test]
    fn keys_are_withheld_and_come_back_only_as_they_were() {
        let lines: [&[&str]; 9] = [
            &["--api-key", "hush"],
            &["--openai-api-key=hush"],
            &["--settings", r#"{"env": {"ANY": "hush"}}"#],
            &[r#"--mcp-config={"mcpServers":{"a":{"command":"b","args":["hush"]}}}"#],
            &["-c", "model_providers.a.experimental_bearer_token=\"hush\""],
            &["-c", "mcp_servers.a.http_headers={X = 'hush'}"],
            &["--url", "https://me:hush@host/"],
            &["env", "SOME_TOKEN=hush"],
            &["--note", "use sk-hush or hush0123456789abcdefghij"],
        ];
        for line in lines.map(words) {
            let stored = Vault::default().withhold(&line);
            assert!(!stored.concat().contains("hush"), "{stored:?}");
            let later = Vault::default();
            later.offer_arguments(&stored, &words(&["other"]));
            assert!(later.reveal(&stored).is_err());
            later.offer_arguments(&stored, &line);
            assert_eq!(later.reveal(&stored).unwrap(), line);
        }
    }

    #[test]
    fn ordinary_arguments_are_stored() {
        let line = words(&[
            "wren",
            "--model",
            "wren-4-5-20250929",
            "--session-id",
            "3b7efec0-1c1e-4c7e-9d0b-0123456789ab",
            "-c",
            "model_reasoning_effort=high",
            "--settings",
            r#"{"theme": "dark"}"#,
            "--auth-type",
            "basic",
            "--max-tokens",
            "9",
            "--tools",
            "Bash(git log:*)",
            "--system-prompt",
            "Keep the key points",
            "--no-auth",
            "--verbose",
        ]);
        assert_eq!(Vault::default().withhold(&line), line);
    }
}
