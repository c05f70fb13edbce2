//! Which key runs which action: the table's defaults, changed by the settings.

use serde_json::{Map, Value};

use crate::actions::{self, Action};
use crate::key::Key;

type Bindings = Vec<(Key, &'static Action)>;

pub struct Keymap {
    pub prefix: Key,
    prefixed: Bindings,
    direct: Bindings,
}

impl Default for Keymap {
    fn default() -> Keymap {
        let keys = |action: &'static Action| {
            action.keys.split_whitespace().filter_map(move |key| Some((key.parse().ok()?, action)))
        };
        Keymap {
            prefix: Key::Ctrl(']'),
            prefixed: actions::all().flat_map(keys).collect(),
            direct: Vec::new(),
        }
    }
}

impl Keymap {
    /// Also says what is wrong with each setting that it had to pass over.
    pub fn from_config(config: &Map<String, Value>) -> (Keymap, Vec<String>) {
        let (mut keymap, mut problems) = (Keymap::default(), Vec::new());
        for (table, is_direct) in [("keys", false), ("direct-keys", true)] {
            let entries = config.get(table).or(config.get(&table.replace('-', "_")));
            for (name, keys) in entries.and_then(Value::as_object).into_iter().flatten() {
                if let Err(problem) = keymap.bind(name, keys.as_str().unwrap_or_default(), is_direct) {
                    problems.push(format!("the setting {table}.{name}: {problem}"));
                }
            }
        }
        (keymap, problems)
    }

    fn bind(&mut self, name: &str, keys: &str, is_direct: bool) -> Result<(), String> {
        let keys = keys.split_whitespace().map(str::parse).collect::<Result<Vec<Key>, _>>()?;
        let is_prefix = name == "prefix" && !is_direct;
        let is_typed = |key: &&Key| !matches!(key, Key::Ctrl(_) | Key::Alt(_) | Key::F(_));
        if let Some(key) = keys.iter().find(is_typed).filter(|_| is_prefix || is_direct) {
            return Err(format!("{key} could no longer be typed; use Ctrl, Alt or a function key"));
        }
        if is_prefix {
            let [prefix] = keys[..] else { return Err("it takes exactly one key".to_owned()) };
            self.prefix = prefix;
            return Ok(());
        }
        let action = actions::named(name).ok_or("no action has this name; the help screen lists them")?;
        let bindings = if is_direct { &mut self.direct } else { &mut self.prefixed };
        bindings.retain(|(key, bound)| bound.name != name && !keys.contains(key));
        bindings.extend(keys.into_iter().map(|key| (key, action)));
        Ok(())
    }

    pub fn after_prefix(&self, key: Key) -> Option<&'static Action> {
        self.prefixed.iter().find(|(bound, _)| *bound == key).map(|(_, action)| *action)
    }

    pub fn direct(&self, key: Key) -> Option<&'static Action> {
        self.direct.iter().find(|(bound, _)| *bound == key).map(|(_, action)| *action)
    }

    /// The keys that run an action after the prefix.
    pub fn keys(&self, name: &str) -> impl Iterator<Item = Key> {
        self.prefixed.iter().filter(move |(_, action)| action.name == name).map(|(key, _)| *key)
    }

    pub fn direct_key(&self, name: &str) -> Option<Key> {
        self.direct.iter().find(|(_, action)| action.name == name).map(|(key, _)| *key)
    }

    /// The shortest way to run an action, such as `Ctrl+] z`.
    pub fn describe(&self, name: &str) -> Option<String> {
        let direct = self.direct_key(name).map(|key| key.to_string());
        direct.or_else(|| self.keys(name).next().map(|key| format!("{} {key}", self.prefix)))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_default_key_is_valid_and_runs_its_own_action() {
        let keymap = Keymap::default();
        for action in actions::all() {
            for key in action.keys.split_whitespace() {
                assert_eq!(keymap.after_prefix(key.parse().unwrap()).unwrap().name, action.name, "{key}");
            }
        }
    }

    #[test]
    fn a_bad_binding_is_named_and_the_others_hold() {
        let config = json!({
            "keys": {"prefix": "ctrl+b", "zoom": "x", "help": "", "zom": "y", "quit": "hyper+q"},
            "direct-keys": {"next-waiting": "alt+n", "palette": "p"},
        });
        let (keymap, problems) = Keymap::from_config(config.as_object().unwrap());
        let described = ["zoom", "close-pane", "help", "quit", "next-waiting"].map(|it| keymap.describe(it));
        let expected = [Some("Ctrl+B x"), None, None, Some("Ctrl+B q"), Some("Alt+n")];
        assert_eq!(described.each_ref().map(Option::as_deref), expected);
        let names: Vec<_> =
            problems.iter().map(|problem| problem.split([' ', ':']).nth(2).unwrap()).collect();
        assert_eq!(names, ["keys.zom", "keys.quit", "direct-keys.palette"]);
    }
}
