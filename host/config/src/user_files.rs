//! Small files that people write, such as themes and the manifests of modules.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use crate::files::{self, FileError};
use crate::text::{MAX_BYTES, Mistake, decode};

/// None if there is no such file.
pub fn text(file: &Path) -> Result<Option<String>, String> {
    let bytes = files::optional(files::read(file, MAX_BYTES)).map_err(|error| error.to_string())?;
    bytes.map(|bytes| decode(&bytes, file).map_err(|error| error.to_string())).transpose()
}

/// What a file holds, and the keys in it that mean nothing. An error names the file and the line.
pub fn toml<T: DeserializeOwned>(file: &Path) -> Result<(T, Vec<String>), String> {
    let text = text(file)?.ok_or_else(|| format!("there is no {}", file.display()))?;
    let invalid =
        |error: toml_edit::de::Error| Mistake::new(file, &text, error.span(), error.message()).to_string();
    let mut unknown = Vec::new();
    let reader = text.parse::<toml_edit::de::Deserializer>().map_err(invalid)?;
    let value = serde_ignored::deserialize(reader, |key| unknown.push(key.to_string())).map_err(invalid)?;
    Ok((value, unknown))
}

/// A folder that is missing is empty.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>, FileError> {
    Ok(files::optional(files::list(folder))?.unwrap_or_default())
}

/// A new file can be read only by its owner.
pub fn replace(file: &Path, text: &str) -> Result<(), FileError> {
    files::replace(file, text.as_bytes())
}
