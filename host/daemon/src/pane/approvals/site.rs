//! Which files at an agent's site an answer may stand for.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};

use crate::pane::setup::Site;
use crate::pane::{Pane, PaneState};

const MOST_LINKS: usize = 40;
const MOST_ENTRIES: usize = 2000;
/// `core.hooksPath` can put these in any folder.
const GIT_HOOKS: &str = "applypatch-msg commit-msg fsmonitor-watchman post-applypatch post-checkout post-commit \
    post-index-change post-merge post-receive post-rewrite post-update pre-applypatch pre-auto-gc pre-commit \
    pre-merge-commit pre-push pre-rebase pre-receive prepare-commit-msg proc-receive push-to-checkout \
    reference-transaction sendemail-validate lefthook.yml lefthook-local.yml";

/// What runs later, or rules an agent.
#[derive(Default)]
pub(super) struct Guarded {
    names: Vec<String>,
    places: Vec<PathBuf>,
}

impl Site {
    /// Where a path may lead. Some agents drop `..` from its text, and others leave that to the system.
    pub(super) fn readings(&self, path: &str) -> Option<[PathBuf; 3]> {
        // Agents give a meaning of their own to `~`, `@`, `file:`, blanks and the like.
        let is_plain = path.starts_with(|it: char| it.is_alphanumeric() || "/._".contains(it))
            && !path.ends_with(char::is_whitespace)
            && !path.contains(|it: char| it.is_control() || "\\:%".contains(it));
        let joined = self.folder.join(Some(path).filter(|_| is_plain)?);
        let tidy = tidied(&joined);
        Some([resolved(&joined, MOST_LINKS)?, resolved(&tidy, MOST_LINKS)?, tidy])
    }

    /// Every agent's settings count, since one agent can write another's.
    pub(super) fn guarded(&self, pane: &Pane, state: &PaneState) -> Guarded {
        let paths = &pane.context.places.paths;
        let mut guarded =
            Guarded { places: vec![paths.config.clone(), paths.state.clone()], ..Guarded::default() };
        guarded.places.push(paths.cache.clone());
        for entry in pane.context.agents.at(&state.record.cwd).entries() {
            guarded.names.extend(entry.agent.dialog.guarded.iter().cloned());
            guarded.places.extend(entry.agent.chat.home.iter().filter_map(|home| self.expand(home)));
        }
        guarded.places.extend(self.env.get("PATH").into_iter().flat_map(std::env::split_paths));
        guarded
    }

    /// Whether the path leads to an ordinary file beneath the folder.
    pub(super) fn holds(&self, path: &str, guarded: &Guarded) -> bool {
        let Some([real, other, tidy]) = self.readings(path) else { return false };
        let is_guarded_name = |part: &std::ffi::OsStr| {
            let name = part.to_string_lossy();
            let mut names = GIT_HOOKS.split(' ').chain(guarded.names.iter().map(String::as_str));
            name.starts_with('.') || names.any(|known| known.eq_ignore_ascii_case(&name))
        };
        let has_guarded_name =
            |path: &Path| path.strip_prefix(&self.folder).is_ok_and(|rest| rest.iter().any(is_guarded_name));
        let links = self.dotted_links();
        let places = guarded.places.iter().chain(&links);
        let places: Vec<_> = places
            .filter_map(|place| resolved(&self.folder.join(place), MOST_LINKS))
            .filter(|place| !self.folder.starts_with(place))
            .collect();
        let is_ordinary = |path: &Path| {
            path.starts_with(&self.folder)
                && !has_guarded_name(path)
                && !places.iter().any(|place| path.starts_with(place))
                // Its other name may be anywhere.
                && !fs::metadata(path).is_ok_and(|file| !file.is_dir() && file.nlink() > 1)
        };
        is_ordinary(&real) && is_ordinary(&other) && !has_guarded_name(&tidy)
    }

    /// Links such as `.envrc` or `.git/hooks`, whose targets are as good as they are.
    fn dotted_links(&self) -> Vec<PathBuf> {
        let entries = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten().take(MOST_ENTRIES);
        let mut level: Vec<_> =
            entries(&self.folder).filter(|it| it.file_name().as_encoded_bytes().starts_with(b".")).collect();
        let mut links = Vec::new();
        for depth in 0..3 {
            links.extend(
                level.iter().filter(|it| it.file_type().is_ok_and(|it| it.is_symlink())).map(|it| it.path()),
            );
            let folders = level.iter().filter(|it| depth < 2 && it.file_type().is_ok_and(|it| it.is_dir()));
            level = folders.flat_map(|it| entries(&it.path())).take(MOST_ENTRIES).collect();
        }
        links
    }
}

impl Guarded {
    pub fn add(&mut self, places: impl IntoIterator<Item = PathBuf>) {
        self.places.extend(places);
    }
}

fn tidied(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut tidy, part| {
        match part {
            Component::ParentDir => drop(tidy.pop()),
            _ => tidy.push(part),
        }
        tidy
    })
}

/// As `canonicalize`, for a path whose end, or whose last link's target, need not exist.
fn resolved(path: &Path, links_left: usize) -> Option<PathBuf> {
    let (mut real, mut parts) = (PathBuf::new(), path.components());
    while let Some(part) = parts.next() {
        let next = tidied(&real.join(part));
        match next.read_link() {
            Ok(target) => {
                return resolved(&real.join(target).join(parts.as_path()), links_left.checked_sub(1)?);
            }
            Err(_) => real = next,
        }
    }
    Some(real)
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn a_folder_holds_its_ordinary_files_and_nothing_that_a_link_or_a_later_run_reaches() {
        let home = tempfile::tempdir().unwrap();
        let home = home.path().canonicalize().unwrap();
        let at = |path: &str| home.join("shop").join(path);
        for folder in ["../away/deep", "src/deep", ".git/hooks", "tools"] {
            fs::create_dir_all(at("")).and_then(|()| fs::create_dir_all(at(folder))).unwrap();
        }
        for (link, target) in [
            ("out", "../away/deep"),
            ("in", "src/deep"),
            ("dangling", "../away/new"),
            ("hooks", ".git/hooks"),
            ("loop", "loop"),
            (".envrc", "env.sh"),
            (".git/hooks/pre-push", "../../check.sh"),
        ] {
            symlink(target, at(link)).unwrap();
        }
        fs::write(at("../away/file"), "")
            .and_then(|()| fs::hard_link(at("../away/file"), at("twin")))
            .unwrap();
        let site = Site { folder: home.join("shop"), env: Default::default(), argv: Vec::new() };
        let guarded = Guarded { names: vec!["wren.json".into()], places: vec![at("tools"), home.clone()] };
        for held in ["a", "./src/new/b.rs", "src/../a", "in/a", "../shop/a", at("src/a").to_str().unwrap()] {
            assert!(site.holds(held, &guarded), "{held}");
        }
        let others = "../a ../shop2/a /etc/a ~/a @../a out/a out/../a in/../../a new/../../a dangling loop twin \
            .git/hooks/x .git/config hooks/x src/.wren/settings.json Wren.json src/pre-commit tools/ls env.sh check.sh";
        for other in others.split(' ') {
            assert!(!site.holds(other, &guarded), "{other}");
        }
    }
}
