//! Which names in a writable area have to be held, and how.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{Area, Guard, Policy};

#[derive(Clone, Copy)]
pub enum Hold<'a> {
    /// A folder above a guard. It can be written, but not moved away with the guard in it.
    Pinned,
    /// With the text of its stand-in, which only a mount needs.
    ReadOnly(
        #[cfg_attr(target_os = "macos", expect(dead_code, reason = "nothing is mounted"))] Option<&'a str>,
    ),
}

/// A folder comes before what is in it.
pub fn of(policy: &Policy) -> BTreeMap<PathBuf, Hold<'_>> {
    let mut holds = BTreeMap::new();
    let writable_top = |path: &Path| {
        let (top, area) = policy.area_of(path.parent()?)?;
        (area == Area::Writable).then(|| top.to_owned())
    };
    let areas = policy.areas.iter().map(|(path, _)| path).filter(|path| path.exists());
    for path in policy.guards.iter().map(|guard| &guard.path).chain(areas) {
        let Some(top) = writable_top(path) else { continue };
        let between = path.ancestors().skip(1).take_while(|above| *above != top);
        holds.extend(between.map(|above| (above.to_owned(), Hold::Pinned)));
    }
    for Guard { path, stand_in } in &policy.guards {
        holds.extend(writable_top(path).map(|_| (path.clone(), Hold::ReadOnly(stand_in.as_deref()))));
    }
    let is_frozen = |above: &Path| matches!(holds.get(above), Some(Hold::ReadOnly(_)));
    let needed = holds.iter().filter(|(path, _)| !path.ancestors().skip(1).any(is_frozen));
    needed.map(|(path, hold)| (path.clone(), *hold)).collect()
}
