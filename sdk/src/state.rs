//! Keeping what a [`Journal`](crate::Journal) remembers small, and its events few.

/// Stores `value` unless it is empty, and says whether that changed `known`.
///
/// ```
/// let mut model = String::new();
/// assert_eq!(["a", "a", "", "b"].map(|it| hive_sdk::is_news(&mut model, it)), [true, false, false, true]);
/// ```
pub fn is_news(known: &mut String, value: &str) -> bool {
    let differs = !value.is_empty() && known != value;
    if differs {
        value.clone_into(known);
    }
    differs
}

/// Adds `item` at the end, and drops the oldest so that at most `most` remain.
///
/// ```
/// let mut latest = vec![1, 2];
/// hive_sdk::keep_latest(&mut latest, 3, 2);
/// assert_eq!(latest, [2, 3]);
/// ```
pub fn keep_latest<T>(latest: &mut Vec<T>, item: T, most: usize) {
    latest.push(item);
    latest.drain(..latest.len().saturating_sub(most));
}
