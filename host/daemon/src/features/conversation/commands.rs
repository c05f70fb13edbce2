//! The slash commands and skills of an agent: its own, and those in the folders that its manifest names.
//! It blocks on the disk.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use hive_catalog::manifest::Chat;
use hive_core::plain;
use hive_protocol::methods::{SlashCommand, SlashCommandKind as Kind};

use super::clip;

/// Limit on conversations: entries of a folder of an agent's commands. The rest are not listed.
const MOST_PER_FOLDER: usize = 500;
/// Limit on conversations: levels of a folder of an agent's commands. Deeper ones are not listed.
const DEEPEST: usize = 3;
/// A description stands near the top of its file.
const HEAD_BYTES: u64 = 8 << 10;
const DESCRIPTION_BYTES: usize = 300;

/// Where an agent runs.
pub struct Surroundings {
    pub cwd: PathBuf,
    pub env: BTreeMap<String, String>,
}

/// Sorted by name. Of two with one name, the agent's own wins, then the earlier folder's.
pub fn list(chat: &Chat, around: &Surroundings) -> Vec<SlashCommand> {
    let own = |commands: &[(String, String)], opens_screen| {
        let command =
            |(name, description)| SlashCommand { name, description, kind: Kind::Command, opens_screen };
        commands.iter().cloned().map(command).collect::<Vec<_>>()
    };
    let mut all = [own(&chat.commands, false), own(&chat.screens, true)].concat();
    for folder in chat.command_folders.iter().filter_map(|folder| around.resolve(folder, chat)) {
        all.extend(commands_in(&folder, chat));
    }
    for folder in chat.skill_folders.iter().filter_map(|folder| around.resolve(folder, chat)) {
        all.extend(skills_in(&folder));
    }
    all.retain(|it| {
        !it.name.is_empty()
            && !it.name.contains(char::is_whitespace)
            && plain::first_hidden(&it.name).is_none()
    });
    all.sort_by(|a, b| a.name.cmp(&b.name));
    all.dedup_by(|a, b| a.name == b.name);
    all
}

impl Surroundings {
    /// None if it rests on a variable that is not set.
    fn resolve(&self, path: &str, chat: &Chat) -> Option<PathBuf> {
        let variable = |name: &str| self.env.get(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let (first, rest) = path.split_once('/').unwrap_or((path, ""));
        let base = match (first, first.strip_prefix('$')) {
            (_, Some(name)) => variable(name)?,
            ("~", _) => variable("HOME")?,
            ("{home}", _) => chat.home.iter().find_map(|home| self.resolve(home, &Chat::default()))?,
            _ => PathBuf::from(first),
        };
        Some(self.cwd.join(base).join(rest))
    }
}

fn commands_in(folder: &Path, chat: &Chat) -> Vec<SlashCommand> {
    let depth = if chat.nesting.is_some() { DEEPEST } else { 1 };
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.standard_filters(false).follow_links(true).max_depth(Some(depth));
    let command = |entry: ignore::DirEntry| {
        let (name, extension) = entry.path().strip_prefix(folder).ok()?.to_str()?.rsplit_once('.')?;
        chat.command_extensions.iter().find(|known| *known == extension)?;
        let (name, head) =
            (name.replace('/', chat.nesting.as_deref().unwrap_or_default()), head(entry.path())?);
        Some(SlashCommand { name, description: description(&head), kind: Kind::Command, opens_screen: false })
    };
    walk.build().take(MOST_PER_FOLDER).flatten().filter_map(command).collect()
}

fn skills_in(folder: &Path) -> Vec<SlashCommand> {
    let skill = |entry: fs::DirEntry| {
        let head = head(&entry.path().join("SKILL.md"))?;
        let name = field(&head, "name").or_else(|| entry.file_name().into_string().ok())?;
        Some(SlashCommand { name, description: description(&head), kind: Kind::Skill, opens_screen: false })
    };
    fs::read_dir(folder).into_iter().flatten().take(MOST_PER_FOLDER).flatten().filter_map(skill).collect()
}

fn head(path: &Path) -> Option<String> {
    // Opening a pipe would wait for ever.
    fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
    let mut bytes = Vec::new();
    File::open(path).ok()?.take(HEAD_BYTES).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').trim_start().to_owned())
}

/// Without one, the first line of a file that has no front matter.
fn description(head: &str) -> String {
    let first = head.lines().next().filter(|line| !line.starts_with("---") && !line.contains('='));
    let first =
        || clip(first.unwrap_or_default().trim_start_matches('#').trim(), DESCRIPTION_BYTES, &mut false);
    field(head, "description").unwrap_or_else(first)
}

/// A key of YAML front matter or of a TOML file, on one line. Agents forgive front matter that is no valid
/// YAML, so no parser is asked.
fn field(head: &str, key: &str) -> Option<String> {
    let (fields, sign) = match head.strip_prefix("---") {
        Some(rest) => (rest.split("\n---").next()?, ':'),
        None => (head, '='),
    };
    let mut lines = fields.lines();
    let first = lines.find_map(|line| line.strip_prefix(key)?.trim_start().strip_prefix(sign))?.trim();
    let first = first.trim_start_matches(['>', '|']).trim_start_matches(['-', '+']);
    let more = lines.take_while(|line| sign == ':' && line.starts_with([' ', '\t']));
    let words: Vec<_> = [first].into_iter().chain(more).flat_map(str::split_whitespace).collect();
    Some(clip(words.join(" ").trim_matches(['"', '\'']), DESCRIPTION_BYTES, &mut false))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_description_is_found_however_it_is_written() {
        for head in [
            "---\nname: x\ndescription: Ship it: now\n---\ndescription: no",
            "---\r\ndescription: >-\r\n  Ship it:\r\n  now\r\nname: x\r\n---\r\n",
            "description = \"Ship it: now\"\n  prompt = \"x\"",
            "# Ship it: now\n\nmore",
        ] {
            assert_eq!(description(head), "Ship it: now", "{head}");
        }
    }
}
