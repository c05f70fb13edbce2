//! The settings that a module declares, and the file of their values.

use hive_config::user_files;
use hive_protocol::methods::{ModuleSettingRow, SettingKind};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::Module;

/// No setting's key has a dot, so modules can go on reading the file as a flat object.
const VERSION_KEY: &str = ".version";
const VERSION: u64 = 1;
/// Limit on modules: bytes of a setting. A longer one is refused.
const LONGEST_VALUE: usize = 4096;

/// A setting of a module.
#[derive(Clone, PartialEq, Deserialize)]
pub struct Setting {
    /// Its name. A command gets `row-limit` as `SETTING_ROW_LIMIT`.
    pub key: String,
    /// The name that people see.
    #[serde(default)]
    title: String,
    /// `string`, `bool`, `number` or `enum`.
    #[serde(default, rename = "type")]
    kind: SettingKind,
    /// Its value until one is stored.
    default: Option<Value>,
    /// The values of an `enum`.
    #[serde(default)]
    options: Vec<String>,
    /// The least `number`.
    min: Option<f64>,
    /// The greatest `number`.
    max: Option<f64>,
    /// It does nothing.
    step: Option<f64>,
    /// Only a read by its key gives its value.
    #[serde(default)]
    pub secret: bool,
}

impl Setting {
    pub fn check(&self) -> Result<(), String> {
        if self.kind == SettingKind::Enum && self.options.is_empty() {
            return Err(format!("the setting {:?} has no `options`", self.key));
        }
        if self.min.zip(self.max).is_some_and(|(min, max)| min > max) {
            return Err(format!("the `min` of the setting {:?} is above its `max`", self.key));
        }
        self.default.as_ref().map_or(Ok(()), |default| self.accept(default).map(drop))
    }

    /// The value as the setting's type has it. A command line can only give text.
    fn accept(&self, value: &Value) -> Result<Value, String> {
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let (accepted, wanted) = match self.kind {
            SettingKind::Bool => (text.parse::<bool>().ok().map(Value::from), "true or false".to_owned()),
            SettingKind::Number => (text.parse().ok().and_then(|it| self.number(it)), "a number".to_owned()),
            SettingKind::Enum => (
                self.options.contains(&text).then(|| text.into()),
                format!("one of {}", self.options.join(", ")),
            ),
            SettingKind::String => (
                value.as_str().filter(|it| it.len() <= LONGEST_VALUE && !it.contains('\0')).map(Value::from),
                format!("text of at most {LONGEST_VALUE} bytes"),
            ),
        };
        accepted.ok_or_else(|| format!("the setting {:?} must be {wanted}", self.key))
    }

    fn number(&self, number: f64) -> Option<Value> {
        let kept = number.max(self.min.unwrap_or(f64::MIN)).min(self.max.unwrap_or(f64::MAX));
        // A shell compares "20", and not "20.0".
        number.is_finite().then(|| if kept as i64 as f64 == kept { json!(kept as i64) } else { json!(kept) })
    }

    /// A stored value that no longer fits, as after an update of the module, gives way to the default.
    fn value(&self, stored: &Map<String, Value>) -> Value {
        let mut candidates = [stored.get(&self.key), self.default.as_ref()].into_iter().flatten();
        candidates.find_map(|value| self.accept(value).ok()).unwrap_or_else(|| match self.kind {
            SettingKind::Bool => false.into(),
            SettingKind::Number => self.number(0.0).into(),
            SettingKind::Enum => self.options.first().cloned().into(),
            SettingKind::String => "".into(),
        })
    }

    pub fn row(&self, value: Value) -> ModuleSettingRow {
        ModuleSettingRow {
            key: self.key.clone(),
            title: self.title.clone(),
            kind: self.kind,
            options: self.options.clone(),
            min: self.min,
            max: self.max,
            secret: self.secret,
            set: value != "",
            value: if self.secret { Value::Null } else { value },
        }
    }
}

impl Module {
    pub fn settings(&self) -> Result<Vec<(&Setting, Value)>, String> {
        let stored = self.stored_settings()?;
        Ok(self.manifest.settings.iter().map(|setting| (setting, setting.value(&stored))).collect())
    }

    pub fn set(&self, setting: &Setting, value: &Value) -> Result<Value, String> {
        let (value, mut stored) = (setting.accept(value)?, self.stored_settings()?);
        stored.insert(VERSION_KEY.to_owned(), VERSION.into());
        stored.insert(setting.key.clone(), value.clone());
        let text = format!("{:#}\n", Value::Object(stored));
        user_files::replace(&self.config_dir.join("settings.json"), &text)
            .map_err(|error| error.to_string())?;
        Ok(value)
    }

    fn stored_settings(&self) -> Result<Map<String, Value>, String> {
        let file = self.config_dir.join("settings.json");
        let Some(text) = user_files::text(&file)?.filter(|text| !text.trim().is_empty()) else {
            return Ok(Map::new());
        };
        let stored: Map<_, _> =
            serde_json::from_str(&text).map_err(|error| format!("{}: {error}", file.display()))?;
        match stored.get(VERSION_KEY).filter(|found| **found != VERSION) {
            Some(found) => {
                Err(format!("{} has version {found}, but this hive reads {VERSION}", file.display()))
            }
            None => Ok(stored),
        }
    }
}
