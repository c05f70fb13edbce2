//! Editing hooks in a config of whichever syntax its name says. Text in, text out.

use std::path::Path;

use serde_json::Value;

use super::edit::{self, BOM, EditError};
use super::{toml, yaml};

type Entries = Vec<(String, Value)>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Json,
    Toml,
    Yaml,
}

impl Syntax {
    /// JSON is YAML too.
    pub fn of(file: &Path, text: &str) -> Syntax {
        match file.extension().and_then(|it| it.to_str()) {
            Some("toml") => Syntax::Toml,
            Some("yaml" | "yml") if !text.trim_start_matches(BOM).trim_start().starts_with('{') => {
                Syntax::Yaml
            }
            _ => Syntax::Json,
        }
    }

    /// What a missing file starts from.
    pub fn start(file: &Path, json: &str) -> String {
        if Syntax::of(file, "") == Syntax::Json { format!("{json}\n") } else { String::new() }
    }

    /// hive's entries, each with its event.
    pub fn found(self, text: &str, flag: &str) -> Result<Entries, EditError> {
        match self {
            Syntax::Json => edit::found(text, flag),
            Syntax::Toml => toml::found(&plain(text), flag),
            Syntax::Yaml => yaml::found(&plain(text), flag),
        }
    }

    pub fn add(self, text: &str, entries: &[(String, Value)]) -> Result<String, EditError> {
        match self {
            Syntax::Json => edit::add(text, entries),
            Syntax::Toml => Ok(saved_as(text, &toml::add(&plain(text), entries)?)),
            Syntax::Yaml => Ok(saved_as(text, &yaml::add(&plain(text), entries)?)),
        }
    }

    /// `before` is the text that they were added to.
    pub fn remove(self, text: &str, flag: &str, before: &str) -> Result<String, EditError> {
        match self {
            Syntax::Json => edit::remove(text, flag, before),
            _ if self.found(text, flag)?.is_empty() => Ok(text.to_owned()),
            Syntax::Toml => Ok(saved_as(text, &toml::remove(&plain(text), flag)?)),
            Syntax::Yaml => Ok(saved_as(text, &yaml::remove(&plain(text), flag)?)),
        }
    }
}

fn plain(text: &str) -> String {
    text.trim_start_matches(BOM).replace("\r\n", "\n")
}

/// With the mark and the line ends of the original.
fn saved_as(original: &str, text: &str) -> String {
    let bom = if original.starts_with(BOM) { BOM } else { "" };
    format!("{bom}{}", text.replace('\n', if original.contains("\r\n") { "\r\n" } else { "\n" }))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const FLAG: &str = "--installed=wren";

    /// Installs, and removes again after the user has added a line. Gives both texts.
    #[track_caller]
    fn round(name: &str, text: &str) -> [String; 2] {
        let syntax = Syntax::of(Path::new(name), text);
        let entry =
            json!({"event": "Start", "command": format!("'/a b/hive' hook Start {FLAG}"), "timeout": 10});
        let entries = [("Start".to_owned(), entry)];
        let installed = syntax.add(text, &entries).unwrap();
        assert_eq!(syntax.found(&installed, FLAG).unwrap(), entries, "{installed}");
        let removed = syntax.remove(&installed, FLAG, text).unwrap();
        assert_eq!(syntax.found(&removed, FLAG).unwrap(), []);
        [installed, removed]
    }

    #[test]
    fn toml_keeps_the_users_hooks_comments_and_line_ends() {
        for text in [
            "",
            "\u{feff}# Mine\r\nmodel = 'a' # good\r\n\r\n[table]\r\nkey = 1\r\n",
            "[[hooks]] # mine\nevent = \"Stop\"\ncommand = \"beep\"\n\n[later]\nkey = 1\n",
            "hooks = []\nmodel = 'a'\n",
        ] {
            assert_eq!(round("config.toml", text)[1], text);
        }
    }

    #[test]
    fn yaml_keeps_all_but_the_layout_of_its_hooks() {
        for text in ["", "\u{feff}# Mine\r\nmodel: a # good\r\n", "{\"model\": \"a\"}"] {
            assert_eq!(round("config.yaml", text)[1].replace([' ', '\n'], ""), text.replace([' ', '\n'], ""));
        }
        let [installed, removed] =
            round("config.yaml", "a: 1\nhooks:\n  # Mine\n  Start:\n    - {command: beep}\n\n# Last\nz: 2\n");
        assert!(installed.find("beep") < installed.find("hive"), "{installed}");
        assert_eq!(removed, "a: 1\n  # Mine\nhooks:\n  Start:\n  - command: beep\n\n# Last\nz: 2\n");
        assert_eq!(round("config.yaml", "hooks: {}\nhooks_on: true")[1], "hooks_on: true\n");
    }

    #[test]
    fn a_file_of_another_shape_is_refused() {
        let entries = [("Start".to_owned(), json!({"command": "a"}))];
        for (name, text) in [
            ("a.toml", "a = "),
            ("a.toml", "[hooks]\na = 1"),
            ("a.yaml", "a: [1"),
            ("a.yaml", "- 1"),
            ("a.yaml", "hooks: 3"),
        ] {
            assert!(Syntax::of(Path::new(name), text).add(text, &entries).is_err(), "{text}");
        }
    }
}
