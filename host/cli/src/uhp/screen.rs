//! The namespaces that need a screen, as commands. They also take `--KEY VALUE`, as modules' scripts write it.

use std::io::{self, IsTerminal, Read};

use clap::{Args, Subcommand};
use hive_protocol::frame;
use hive_protocol::schema::MethodSchema;
use serde_json::{Map, Value};

use super::namespace::verbs;
use super::{params, print_reply};
use crate::failure::Failure;
use crate::host::Host;
use crate::mistyped;
use crate::output::{Outcome, Output, table};

/// The parameters that bare words fill, in order. In any other method a bare word is `id` or `path`.
const BARE_WORDS: [(&str, &[&str]); 13] = [
    ("module.action.invoke", &["module", "id"]),
    ("module.pane.open", &["module", "entrypoint"]),
    ("module.pane.focus", &["pane"]),
    ("module.pane.close", &["pane"]),
    ("module.settings.get", &["id", "key"]),
    ("module.settings.set", &["id", "key", "value"]),
    ("ui.toast", &["text"]),
    ("ui.sidebar", &["side"]),
    ("ui.dock.move", &["id", "side"]),
    ("ui.bar.move", &["id", "region"]),
    ("ui.notification.push", &["text"]),
    ("diff.navigate", &["action"]),
    ("diff.note.send", &["to"]),
];

#[derive(Subcommand)]
pub enum ScreenNamespace {
    /// Link modules and run their actions
    #[command(after_help = list_verbs("module") + "\nShort forms: run MODULE ACTION, log [ID], settings ID [KEY [VALUE]]")]
    Module(Words),
    /// Show toasts, docks and bar widgets in the interface
    #[command(after_help = list_verbs("ui"))]
    Ui(Words),
    /// The same as `ui bar`
    #[command(hide = true, after_help = list_verbs("ui.bar"))]
    Bar(Words),
    /// List and choose the interface's colours
    #[command(after_help = list_verbs("theme"))]
    Theme(Words),
    /// List a workspace's files, or show one in the interface
    #[command(after_help = list_verbs("files"))]
    Files(Words),
    /// Read a workspace's changes and notes, or show them in the interface
    #[command(after_help = list_verbs("diff"))]
    Diff(Words),
    /// Read a workspace's branches and commits, or show them in the interface
    #[command(after_help = list_verbs("git"))]
    Git(Words),
    /// Read what the running agents spend, or show it in the interface
    #[command(after_help = list_verbs("mission"))]
    Mission(Words),
}

#[derive(Args)]
pub struct Words {
    /// A verb, its subjects, and then parameters as KEY=VALUE or --KEY VALUE. Into a pipe, the reply is JSON
    #[arg(required = true, trailing_var_arg = true, value_name = "WORD")]
    words: Vec<String>,
}

impl ScreenNamespace {
    pub fn run(self, output: Output) -> Outcome {
        let (namespace, Words { words }) = match self {
            ScreenNamespace::Module(words) => ("module", words),
            ScreenNamespace::Ui(words) => ("ui", words),
            ScreenNamespace::Bar(words) => ("ui.bar", words),
            ScreenNamespace::Theme(words) => ("theme", words),
            ScreenNamespace::Files(words) => ("files", words),
            ScreenNamespace::Diff(words) => ("diff", words),
            ScreenNamespace::Git(words) => ("git", words),
            ScreenNamespace::Mission(words) => ("mission", words),
        };
        // After the verb, the parser takes every word for a subject.
        if words.iter().take_while(|word| *word != "--").any(|word| word == "-h" || word == "--help") {
            crate::help::show(["hive", namespace.trim_end_matches(".bar"), "--help"]);
        }
        let json = output.json || words.iter().any(|word| word == "--json");
        let words: Vec<_> = words.into_iter().filter(|word| word != "--json").collect();
        let unknown = || {
            let firsts = verbs(namespace).filter_map(|verb| verb.split('.').next());
            let hint = mistyped::hint(words.first().map_or("", String::as_str), firsts);
            Failure::new("USAGE", format!("{namespace} has no such verb{hint}\n{}", list_verbs(namespace)))
        };
        let (method, rest) = resolve(namespace, &words).ok_or_else(unknown)?;
        let schema = MethodSchema::named(&method).ok_or_else(unknown)?.params.clone();
        let refuse = |reason: String| Failure::new("USAGE", format!("{method}: {reason}"));
        let mut params = read_words(&method, &schema, rest).map_err(refuse)?;
        complete(&method, &schema, &mut params).map_err(refuse)?;
        // Modules' scripts read the protocol's reply without asking for JSON.
        if json || !io::stdout().is_terminal() {
            return print_reply(&method, &params.into());
        }
        let params = Value::Object(params);
        let (result, _) = Host::find()?.reach(|client| client.request::<Map<_, _>>(&method, &params))?;
        output.result(Value::Null, || if method == "theme.list" { themes(&result) } else { outline(result) })
    }
}

fn themes(result: &Map<String, Value>) -> String {
    let row = |theme: &Value| {
        let [id, name, appearance] =
            ["id", "name", "appearance"].map(|key| theme[key].as_str().unwrap_or_default());
        [id, name, appearance, if theme["active"] == true { "in use" } else { "" }].map(String::from)
    };
    let rows = result.get("themes").and_then(Value::as_array).into_iter().flatten().map(row);
    let problems =
        result.get("problems").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str);
    let listed = table([["ID", "NAME", "APPEARANCE", ""].map(String::from)].into_iter().chain(rows));
    [&*listed].into_iter().chain(problems).collect::<Vec<_>>().join("\n")
}

fn outline(mut result: Map<String, Value>) -> String {
    fn without_nulls(value: &mut Value) {
        match value {
            Value::Object(fields) => {
                fields.retain(|_, field| !field.is_null());
                fields.values_mut().for_each(without_nulls);
            }
            Value::Array(items) => items.iter_mut().for_each(without_nulls),
            _ => {}
        }
    }
    result.retain(|key, _| key != "type" && key != "revision");
    if result.is_empty() {
        return "done".to_owned();
    }
    let mut result = result.into();
    without_nulls(&mut result);
    serde_yaml::to_string(&result).unwrap_or_default().trim_end().to_owned()
}

/// The method that the first words name, and the words after those.
fn resolve<'a>(namespace: &str, words: &'a [String]) -> Option<(String, &'a [String])> {
    let spelt_out = (1..=words.len().min(2)).rev().find_map(|count| {
        let method = format!("{namespace}.{}", words[..count].join(".").replace('-', "_"));
        MethodSchema::named(&method).map(|_| (method, &words[count..]))
    });
    spelt_out.or_else(|| {
        let (verb, rest) = words.split_first().filter(|_| namespace == "module")?;
        let method = match (verb.as_str(), rest.len()) {
            ("run", _) => "module.action.invoke",
            ("actions", _) => "module.action.list",
            ("log", _) => "module.log.list",
            ("settings", ..=1) => "module.settings.list",
            ("settings", 2) => "module.settings.get",
            ("settings", _) => "module.settings.set",
            _ => return None,
        };
        Some((method.to_owned(), rest))
    })
}

fn read_words(method: &str, schema: &Value, words: &[String]) -> Result<Map<String, Value>, String> {
    let takes = |key: &str| schema["properties"].get(key.split(['.', ':']).next().unwrap_or(key)).is_some();
    let (mut pairs, mut bare, mut words) = (Vec::new(), Vec::new(), words.iter().peekable());
    while let Some(word) = words.next() {
        match (word.strip_prefix("--"), word.split_once('=')) {
            (Some(""), _) => bare.extend(words.by_ref()),
            (Some(flag), _) => {
                let (key, value) = flag.split_once('=').unwrap_or_else(|| {
                    (flag, words.next_if(|next| !next.starts_with("--")).map_or("true", String::as_str))
                });
                pairs.push(match key.replace('-', "_").strip_suffix("_file") {
                    Some(key) => {
                        let file = std::fs::File::open(value).map_err(|error| format!("{value}: {error}"))?;
                        format!("{key}={}", read_all(file)?)
                    }
                    None => format!("{}={value}", key.replace('-', "_")),
                });
            }
            (None, Some((key, _))) if takes(key) => pairs.push(word.clone()),
            _ => bare.push(word),
        }
    }
    let listed = BARE_WORDS.iter().find(|(name, _)| *name == method).map(|(_, keys)| keys.to_vec());
    let mut keys = listed.unwrap_or_else(|| ["id", "path"].into_iter().filter(|key| takes(key)).collect());
    if method == "module.action.invoke" && bare.len() == 1 {
        keys.remove(0);
    }
    if let Some(extra) = bare.get(keys.len()) {
        let known = schema["properties"].as_object().into_iter().flat_map(Map::keys).cloned();
        return Err(format!(
            "{extra:?} is not KEY=VALUE with one of [{}]",
            known.collect::<Vec<_>>().join(", ")
        ));
    }
    pairs.extend(keys.iter().zip(bare).map(|(key, word)| format!("{key}={word}")));
    // A setting's own type decides how its text is read.
    let value =
        pairs.extract_if(.., |pair| method == "module.settings.set" && pair.starts_with("value=")).last();
    let mut params = params::parse(schema, &pairs)?;
    params.extend(value.map(|pair| ("value".to_owned(), pair["value=".len()..].into())));
    Ok(params)
}

/// Adds what only the caller's process knows.
fn complete(method: &str, schema: &Value, params: &mut Map<String, Value>) -> Result<(), String> {
    let module = std::env::var("HIVE_MODULE_ID").ok().filter(|_| schema["properties"].get("owner").is_some());
    if let Some(module) = module {
        params.entry("owner").or_insert(module.into());
    }
    if let Some(Value::String(path)) = params.get_mut("path") {
        // A path that does not exist from here may still do so from the workspace's folder.
        let whole = std::fs::canonicalize(&path).ok().filter(|_| !method.starts_with("diff."));
        let whole = whole.or_else(|| std::path::absolute(&path).ok().filter(|_| method == "module.link"));
        whole.into_iter().for_each(|whole| *path = whole.display().to_string());
    }
    if method == "ui.dock.push" && !params.contains_key("rows") && !io::stdin().is_terminal() {
        let rows = serde_json::from_str(&read_all(io::stdin())?);
        params
            .insert("rows".to_owned(), rows.map_err(|error| format!("standard input is not JSON: {error}"))?);
    }
    Ok(())
}

fn read_all(source: impl Read) -> Result<String, String> {
    let text =
        io::read_to_string(source.take(frame::MAX_BYTES as u64 + 1)).map_err(|error| error.to_string())?;
    match text.len() > frame::MAX_BYTES {
        true => Err("the input is larger than 1 MiB".to_owned()),
        false => Ok(text.trim_start_matches('\u{feff}').to_owned()),
    }
}

fn list_verbs(namespace: &str) -> String {
    format!(
        "Verbs: {}",
        verbs(namespace).map(|verb| verb.replace('.', " ").replace('_', "-")).collect::<Vec<_>>().join(", ")
    )
}
