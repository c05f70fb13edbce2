//! An agent's hooks: how they are passed for one launch, and where they can be installed.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde_json::Value;

use crate::hook_table::{HookTable, hook_command};
use crate::launch::flag_of;

/// The `integration` block. Its texts hold placeholders, which [`Filling`] fills.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Integration {
    pub args: Vec<String>,
    pub extra: ExtraArgs,
    pub env: Vec<(String, String)>,
    /// The names of files beside the manifest, each with its SHA-256.
    pub files: Vec<(String, String)>,
    /// Its variables are also set in panes where the agent may be started by hand.
    pub shells: bool,
    /// Paths within the folder, each with the JSON object that the host writes there.
    pub writes: Vec<(String, String)>,
    /// Files that the launch's hooks would hide from the agent. If one exists, it starts without them.
    pub unless_exists: Vec<String>,
    pub table: HookTable,
    pub install: Option<HookInstall>,
}

/// Arguments that give way to the user's own.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ExtraArgs {
    pub args: Vec<String>,
    /// A launch that has one of these flags gets none of them.
    pub unless: Vec<String>,
}

/// What `hive hooks install` edits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HookInstall {
    /// Each is `$VARIABLE/file` or `~/file`. The first whose variable is set is the file.
    pub paths: Vec<String>,
    /// One of the integration's files, to be copied there. Otherwise the file is JSON and gets the table.
    pub script: Option<String>,
    /// The JSON object that a missing file starts from.
    pub base: String,
}

impl HookInstall {
    /// Each file that may be edited, in words for someone who is asked to consent.
    pub fn edits(&self) -> impl Iterator<Item = String> {
        let what = match &self.script {
            Some(script) => format!(" (a copy of {script})"),
            None if self.base == "{}" => String::new(),
            None => format!(" (starting from {})", self.base),
        };
        self.paths.iter().map(move |path| format!("{path}{what}"))
    }
}

/// What the placeholders stand for. Both paths are absolute.
#[derive(Clone, Copy, Debug)]
pub struct Filling<'a> {
    /// hive's binary.
    pub program: &'a str,
    /// Where the integration's files are.
    pub folder: &'a str,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0} is set already, to a value that hive cannot add to")]
pub struct VariableTaken(pub String);

impl Integration {
    /// Whether a launch gets hooks with nothing installed.
    pub fn is_per_launch(&self) -> bool {
        !(self.args.is_empty() && self.extra.args.is_empty() && self.env.is_empty())
    }

    /// The arguments to add to this command line, with their placeholders unfilled.
    pub fn args_for(&self, argv: &[String]) -> Vec<String> {
        let mut flags = argv.iter().take_while(|arg| *arg != "--").map(|arg| flag_of(arg));
        let gives_way = flags.any(|flag| self.extra.unless.iter().any(|it| it == flag));
        self.args.iter().chain(self.extra.args.iter().filter(|_| !gives_way)).cloned().collect()
    }

    /// The contents of [`Integration::writes`]. A value of `"{hooks}"` becomes the table.
    pub fn written(&self, filling: Filling<'_>) -> impl Iterator<Item = (&str, String)> {
        self.writes.iter().map(move |(path, template)| {
            let mut json = object(&filling.fill(template)).unwrap_or_default();
            let values = json.as_object_mut().into_iter().flat_map(|fields| fields.values_mut());
            for value in values.filter(|value| *value == "{hooks}") {
                *value =
                    self.table.entries(filling.program, None).map(|(event, it)| (event, vec![it])).collect();
            }
            (path.as_str(), json.to_string())
        })
    }

    /// Adds its variables to `env`: all of them, or none if that would lose a value.
    pub fn set_variables(
        &self,
        filling: Filling<'_>,
        env: &mut BTreeMap<String, String>,
    ) -> Result<(), VariableTaken> {
        let value = |(name, template): &(String, String)| {
            let ours = filling.fill(template);
            let value = match env.get(name).filter(|theirs| !theirs.trim().is_empty() && **theirs != ours) {
                Some(theirs) => merged(theirs, &ours).ok_or_else(|| VariableTaken(name.clone()))?,
                None => ours,
            };
            Ok((name.clone(), value))
        };
        let values: Vec<_> = self.env.iter().map(value).collect::<Result<_, _>>()?;
        env.extend(values);
        Ok(())
    }
}

impl Filling<'_> {
    /// In a JSON object, placeholders are filled within its strings, so that it stays JSON.
    pub fn fill(self, template: &str) -> String {
        let Some(mut json) = object(template) else { return self.fill_text(template) };
        self.fill_strings(&mut json);
        json.to_string()
    }

    fn fill_strings(self, json: &mut Value) {
        match json {
            Value::String(text) => *text = self.fill_text(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.fill_strings(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.fill_strings(field)),
            _ => {}
        }
    }

    /// One pass, since a path may itself look like a placeholder.
    fn fill_text(self, template: &str) -> String {
        let hook = hook_command(self.program);
        let quoted = Value::from(hook.as_str()).to_string();
        let url = file_url(self.folder);
        let values = [
            ("{hook}", hook.as_str()),
            ("{hookEscaped}", &quoted[1..quoted.len() - 1]),
            ("{folder}", self.folder),
            ("{folderUrl}", &url),
        ];
        let (mut filled, mut rest) = (String::new(), template);
        while let Some(brace) = rest.find('{') {
            let found = values.iter().find(|(name, _)| rest[brace..].starts_with(name));
            let (name, value) = found.unwrap_or(&("{", "{"));
            filled.extend([&rest[..brace], value]);
            rest = &rest[brace + name.len()..];
        }
        filled + rest
    }
}

fn file_url(path: &str) -> String {
    let mut url = String::from("file://");
    for byte in path.bytes() {
        if byte.is_ascii_alphanumeric() || b"/-._".contains(&byte) {
            url.push(byte.into());
        } else {
            let _ = write!(url, "%{byte:02X}");
        }
    }
    url
}

pub(crate) fn object(text: &str) -> Option<Value> {
    serde_json::from_str(text).ok().filter(Value::is_object)
}

fn merged(theirs: &str, ours: &str) -> Option<String> {
    let mut theirs = object(theirs)?;
    merge(&mut theirs, object(ours)?)?;
    Some(theirs.to_string())
}

/// Objects gain keys and lists gain items. Anything else must agree already.
fn merge(theirs: &mut Value, ours: Value) -> Option<()> {
    match (theirs, ours) {
        (Value::Object(theirs), Value::Object(ours)) => {
            for (key, value) in ours {
                merge(theirs.entry(key).or_insert_with(|| value.clone()), value)?;
            }
        }
        (Value::Array(theirs), Value::Array(mut ours)) => {
            ours.retain(|item| !theirs.contains(item));
            theirs.extend(ours);
        }
        (theirs, ours) => return (*theirs == ours).then_some(()),
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILLING: Filling = Filling { program: "/it's \"{folder}\"/hive", folder: "/a b" };

    fn set_over(theirs: &str) -> Result<String, VariableTaken> {
        let env = vec![("CONFIG".to_owned(), r#"{"plugin":["{folderUrl}/x.ts"]}"#.to_owned())];
        let mut variables = BTreeMap::from([("CONFIG".to_owned(), theirs.to_owned())]);
        Integration { env, ..Integration::default() }.set_variables(FILLING, &mut variables)?;
        Ok(variables["CONFIG"].clone())
    }

    #[test]
    fn the_command_is_quoted_for_the_shell_and_for_what_holds_it() {
        let command = r#"'/it'\''s "{folder}"/hive' hook Stop"#;
        assert_eq!(FILLING.fill("{hook} Stop"), command);
        assert_eq!(object(&FILLING.fill(r#"{"run":["{hook} Stop"]}"#)).unwrap()["run"][0], command);
        assert_eq!(FILLING.fill(r#"run="{hookEscaped} Stop""#), format!("run={}", Value::from(command)));
    }

    #[test]
    fn extra_arguments_give_way_to_a_flag_but_not_to_a_prompt() {
        let words = |line: &str| line.split(' ').map(String::from).collect::<Vec<_>>();
        let extra = ExtraArgs { args: words("--settings ours"), unless: words("--settings") };
        let integration = Integration { args: words("--hooks"), extra, ..Integration::default() };
        assert_eq!(integration.args_for(&words("wren --settings=mine")), ["--hooks"]);
        assert_eq!(integration.args_for(&words("wren -- --settings")), ["--hooks", "--settings", "ours"]);
    }

    #[test]
    fn a_users_variable_is_added_to_once_or_left_alone() {
        let both = r#"{"model":"m","plugin":["mine","file:///a%20b/x.ts"]}"#;
        assert_eq!(set_over(r#"{"model": "m", "plugin": ["mine"]}"#).unwrap(), both);
        assert_eq!(set_over(both).unwrap(), both);
        assert_eq!(set_over("").unwrap(), r#"{"plugin":["file:///a%20b/x.ts"]}"#);
        for theirs in [r#"{"plugin": "mine"}"#, "{ // a comment\n}", "/a/file"] {
            assert_eq!(set_over(theirs), Err(VariableTaken("CONFIG".into())));
        }
    }
}
