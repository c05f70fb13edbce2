//! The verbs of `hive ctl` as tools. Both come from one definition, so they cannot drift apart.

use std::any::TypeId;

use clap::{Arg, ArgAction, Command, Subcommand};
use rmcp::model::{JsonObject, Tool};
use serde_json::{Map, Value, json};

use super::offer::{Offer, hints};
use crate::failure::Failure;

/// The parameters that an agent is sent.
const PROMPTS: [&str; 4] = ["text", "prompt", "reduce_prompt", "stages"];

/// Clients know these tools and parameters by their released names.
const RELEASED_NAMES: [(&str, &str); 3] =
    [("pane", "tile"), ("workspace", "frame"), ("workspaces", "frames")];

pub struct Verb {
    /// What follows `hive ctl`.
    words: Vec<String>,
    command: Command,
    pub offer: Offer,
}

/// What to run `hive ctl` with.
#[derive(Debug, Default, PartialEq)]
pub struct Invocation {
    pub args: Vec<String>,
    pub input: String,
}

/// Every verb, with how much of it is offered. `allowed` holds the values of `--allow`.
pub fn verbs(allowed: &[String]) -> Vec<Verb> {
    let bare = Command::new("ctl").disable_help_flag(true).disable_help_subcommand(true);
    let mut ctl = crate::ctl::Verb::augment_subcommands(bare);
    // Until then, an argument has no action or parser of its own.
    ctl.build();
    beneath(&ctl, &[], allowed)
}

fn beneath(group: &Command, path: &[String], allowed: &[String]) -> Vec<Verb> {
    let verbs = group.get_subcommands().filter(|command| !command.is_hide_set()).flat_map(|command| {
        let words = [path, &[released(command.get_name())]].concat();
        match command.has_subcommands() {
            true => beneath(command, &words, allowed),
            false => {
                vec![Verb { offer: Offer::of(&words.join("_"), allowed), words, command: command.clone() }]
            }
        }
    });
    verbs.collect()
}

impl Verb {
    pub fn name(&self) -> String {
        self.words.join("_")
    }

    pub fn tool(&self) -> Tool {
        let arguments = || self.arguments().filter(|arg| self.offer.has(&key_of(arg)));
        let properties: Map<_, _> = arguments().map(|arg| (key_of(arg), schema_of(arg))).collect();
        let required: Vec<_> = arguments().filter(|arg| arg.is_required_set()).map(key_of).collect();
        let schema = json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false});
        let about = self.command.get_about().map(ToString::to_string).unwrap_or_default();
        Tool::new(self.name(), about, schema.as_object().cloned().unwrap_or_default())
            .annotate(hints(&self.name()))
    }

    fn arguments(&self) -> impl Iterator<Item = &Arg> {
        self.command.get_arguments().filter(|arg| !arg.is_hide_set())
    }

    fn withheld(&self, what: &str) -> Failure {
        let name = self.name();
        let why = "could run a command or get past a dialog";
        Failure::new(
            "UNAUTHORIZED",
            format!("{what} {why}; the user can offer it with `hive mcp --allow {name}`"),
        )
    }

    /// Each value is one word that cannot be read as a flag. The command's own parser checks the rest.
    pub fn invocation(&self, mut given: JsonObject) -> Result<Invocation, Failure> {
        let refuse = |fault: String| Failure::new("USAGE", format!("{}: {fault}", self.name()));
        if self.offer == Offer::Withheld {
            return Err(self.withheld(&format!("`{}`", self.name())));
        }
        given.retain(|_, value| !value.is_null());
        // A tool call has to end.
        if self.name() == "stream" && !given.contains_key("timeout") {
            given.insert("snapshot".into(), true.into());
        }
        if given.get("follow") == Some(&Value::Bool(true)) {
            return Err(refuse("`follow` would never end; call again with `since`".into()));
        }
        let (mut flags, mut positional, mut input) = (Vec::new(), Vec::new(), String::new());
        for arg in self.arguments() {
            let key = key_of(arg);
            let Some(value) = given.remove(&key) else {
                // The next value would move up into its place.
                if arg.is_required_set() {
                    return Err(refuse(format!("`{key}` is missing")));
                }
                continue;
            };
            if !self.offer.has(&key) {
                return Err(self.withheld(&format!("`{key}`")));
            }
            let mut words = words_of(arg, value).map_err(|kind| refuse(format!("`{key}` must be {kind}")))?;
            if self.offer != Offer::Whole && PROMPTS.contains(&key.as_str()) {
                words.iter_mut().for_each(|word| *word = as_text(word, &key));
            }
            match arg.get_long() {
                Some(long) if is_switch(arg) => flags.extend(words.iter().map(|_| format!("--{long}"))),
                Some(long) => flags.extend(words.iter().map(|word| format!("--{long}={word}"))),
                // An argument holds less than a prompt may.
                None if help_of(arg).contains("standard input") => {
                    input = words.concat();
                    positional.push("-".to_owned());
                }
                None => positional.append(&mut words),
            }
        }
        if self.name() == "send" && self.offer != Offer::Whole {
            flags.push("--agent-only".into());
        }
        if let Some(unknown) = given.keys().next() {
            return Err(refuse(format!("there is no parameter {unknown:?}")));
        }
        Ok(Invocation { args: [self.words.clone(), flags, vec!["--".into()], positional].concat(), input })
    }
}

/// An agent's own commands can run a program, or lift its permission prompts.
fn as_text(prompts: &str, key: &str) -> String {
    let guarded = |prompt: &str| {
        let first = prompt.chars().find(|it| it.is_ascii_graphic() || it.is_alphanumeric());
        if first == Some('/') { format!("Text: {prompt}") } else { prompt.to_owned() }
    };
    if key == "stages" {
        prompts.split("||").map(guarded).collect::<Vec<_>>().join("||")
    } else {
        guarded(prompts)
    }
}

fn key_of(arg: &Arg) -> String {
    released(arg.get_long().unwrap_or(arg.get_id().as_str())).replace('-', "_")
}

fn released(name: &str) -> String {
    RELEASED_NAMES.iter().find(|(own, _)| *own == name).map_or(name, |(_, released)| released).to_owned()
}

fn help_of(arg: &Arg) -> String {
    arg.get_help().map(ToString::to_string).unwrap_or_default()
}

fn is_switch(arg: &Arg) -> bool {
    matches!(arg.get_action(), ArgAction::SetTrue)
}

fn is_list(arg: &Arg) -> bool {
    matches!(arg.get_action(), ArgAction::Append)
}

fn schema_of(arg: &Arg) -> Value {
    let numbers = [TypeId::of::<u64>(), TypeId::of::<u32>(), TypeId::of::<usize>()];
    let choices: Vec<String> = arg.get_possible_values().iter().map(|it| it.get_name().to_owned()).collect();
    let one = match numbers.iter().any(|number| arg.get_value_parser().type_id() == *number) {
        _ if is_switch(arg) => json!({"type": "boolean"}),
        true => json!({"type": "integer", "minimum": 0}),
        false if choices.is_empty() => json!({"type": "string"}),
        false => json!({"type": "string", "enum": choices}),
    };
    let mut schema = if is_list(arg) { json!({"type": "array", "items": one}) } else { one };
    let help = help_of(arg);
    let help = help.split(", or - to read").next().unwrap_or_default();
    let default = arg
        .get_default_values()
        .first()
        .filter(|_| !is_switch(arg))
        .map(|value| format!(" [default: {}]", value.display()));
    schema["description"] = format!("{help}{}", default.unwrap_or_default()).trim().into();
    schema
}

/// The error says what the value should have been.
fn words_of(arg: &Arg, value: Value) -> Result<Vec<String>, &'static str> {
    let word = |value| match value {
        Value::String(text) => Ok(text),
        Value::Number(number) => Ok(number.to_string()),
        _ => Err("text or a number"),
    };
    match value {
        Value::Bool(is_on) if is_switch(arg) => Ok(is_on.then(String::new).into_iter().collect()),
        _ if is_switch(arg) => Err("true or false"),
        Value::Array(values) if is_list(arg) => values.into_iter().map(word).collect(),
        one => Ok(vec![word(one)?]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tool_has_the_arguments_of_its_verb_and_no_help() {
        let verbs = verbs(&[]);
        let read = verbs.iter().find(|verb| verb.name() == "read").unwrap().tool();
        assert_eq!(read.input_schema["required"], json!(["tile"]));
        assert!(read.input_schema["properties"].get("help").is_none());
        assert!(verbs.iter().all(|verb| !verb.name().contains("help")));
    }
}
