//! Reading a record whose shape varies, without a type for each variant.

/// Any JSON value. Indexing gives `null` for what is missing.
pub use serde_json::Value as Json;

/// What is missing or of another type reads as empty.
///
/// ```
/// use hive_sdk::{Fields, Json, jsonl};
///
/// let record: Json = jsonl::parse(r#"{"role": "user", "content": [{"type": "text", "text": "Hi"}]}"#).unwrap();
/// assert_eq!((record["role"].text(), record["usage"]["input"].count()), ("user", 0));
/// assert_eq!(record["content"].words(), "Hi");
/// ```
pub trait Fields {
    /// A string.
    fn text(&self) -> &str;
    /// A string, unless it is empty.
    fn filled(&self) -> Option<&str>;
    /// A whole number that is not negative.
    fn count(&self) -> u64;
    /// The items of a list.
    fn items(&self) -> &[Json];
    /// A message's content: a string, or the `text` of each part in a list, on lines of their own.
    fn words(&self) -> String;
}

impl Fields for Json {
    fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    fn filled(&self) -> Option<&str> {
        self.as_str().filter(|text| !text.is_empty())
    }

    fn count(&self) -> u64 {
        self.as_u64().unwrap_or_default()
    }

    fn items(&self) -> &[Json] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn words(&self) -> String {
        let parts = self.items().iter().filter_map(|part| part["text"].as_str());
        self.as_str().into_iter().chain(parts).collect::<Vec<_>>().join("\n")
    }
}
