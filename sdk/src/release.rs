//! Choosing a mapping by the agent's release.

/// Major, minor and patch numbers.
pub type Release = [u32; 3];

/// The mapping with the highest release that is not above `version`. If all are above, the oldest; if
/// `version` does not parse, the newest. `mappings` is in rising order.
///
/// ```
/// let mappings = [([1, 0, 0], "old"), ([2, 4, 0], "new")];
/// let chosen = ["0.9", "2.3.9", "v2.4.0-beta.1", "2.10", "dev"].map(|v| *hive_sdk::by_release(v, &mappings));
/// assert_eq!(chosen, ["old", "old", "new", "new", "new"]);
/// ```
pub fn by_release<'a, T, const N: usize>(version: &str, mappings: &'a [(Release, T); N]) -> &'a T {
    const { assert!(N > 0, "there must be a mapping to choose") };
    let release = parse(version).unwrap_or([u32::MAX; 3]);
    &mappings.iter().rfind(|(since, _)| *since <= release).unwrap_or(&mappings[0]).1
}

fn parse(version: &str) -> Option<Release> {
    let numbers = version.trim().trim_start_matches('v').split(['-', '+', ' ']).next()?;
    let mut release = [0; 3];
    for (slot, number) in release.iter_mut().zip(numbers.split('.')) {
        *slot = number.parse().ok()?;
    }
    Some(release)
}
