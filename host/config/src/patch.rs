//! The settings as JSON, for those who change them by the names of their fields.

use serde_json::{Map, Value};

use crate::{Paths, Settings, SettingsError, TokenSocket};

type Object = Map<String, Value>;

#[derive(Debug, thiserror::Error)]
pub enum PatchError {
    #[error("{0}")]
    Refused(String),
    #[error(transparent)]
    Settings(#[from] SettingsError),
}

impl Settings {
    pub fn to_json(&self) -> Object {
        serde_json::to_value(self).and_then(serde_json::from_value).expect("settings are a table of text")
    }

    /// Merges `patch` into the file at any depth, where null removes a value. Any fault refuses all of it.
    pub fn patch(paths: &Paths, patch: &Object) -> Result<Settings, PatchError> {
        let mut outcome = Ok(());
        let settings = Settings::update(paths, |settings| {
            outcome = settings.patched(patch).map(|patched| *settings = patched);
        })?;
        outcome.map(|()| settings).map_err(PatchError::Refused)
    }

    fn patched(&self, patch: &Object) -> Result<Settings, String> {
        let read = |keep_nulls| {
            let (mut merged, mut unknown) = (self.to_json(), None);
            merge(&mut merged, patch, keep_nulls);
            let mut note = |path: serde_ignored::Path<'_>| unknown = Some(path.to_string());
            let reader = serde_ignored::Deserializer::new(Value::Object(merged), &mut note);
            let settings = serde_path_to_error::deserialize::<_, Settings>(reader);
            unknown.map_or(Ok(settings), |name| Err(format!("there is no setting {name:?}")))
        };
        // Removing a misspelt field is a mistake too, and shows only while its null is there.
        let _ = read(true)?;
        let settings = read(false)?.map_err(|error| error.to_string())?;
        match &settings.token_socket {
            Some(TokenSocket::At(path))
                if path.is_relative() && settings.token_socket != self.token_socket =>
            {
                Err("token-socket: expected true, false or an absolute path".to_owned())
            }
            _ => Ok(settings),
        }
    }
}

fn merge(target: &mut Object, patch: &Object, keep_nulls: bool) {
    for (key, value) in patch {
        match value {
            Value::Null if target.contains_key(key) || !keep_nulls => drop(target.shift_remove(key)),
            Value::Object(patch) => {
                let mut inner = target.get(key).and_then(Value::as_object).cloned().unwrap_or_default();
                merge(&mut inner, patch, keep_nulls);
                target.insert(key.clone(), inner.into());
            }
            _ => drop(target.insert(key.clone(), value.clone())),
        }
    }
}
