//! What a pane's terminal shows and runs.

use std::path::Path;

use hive_broker::process::{self, Process};
use hive_protocol::methods::ProcessScan;

use super::PaneState;

const SHELLS: [&str; 6] = ["bash", "dash", "fish", "ksh", "sh", "zsh"];
const INTERPRETERS: [&str; 10] =
    ["bash", "bun", "dash", "deno", "node", "perl", "python", "ruby", "sh", "zsh"];

impl PaneState {
    /// Whether the screen holds the text, be it broken by soft wraps.
    pub fn shows(&self, text: &str) -> bool {
        let mut unwrapped = String::new();
        for row in &self.screen.rows {
            unwrapped.push_str(&row.text);
            // Rows are kept without their trailing spaces, but a prompt such as `$ ` ends in one.
            let spaces = usize::from(self.screen.columns).saturating_sub(row.text.chars().count());
            unwrapped.extend(std::iter::repeat_n(' ', spaces));
            unwrapped.extend((!row.wrapped).then_some('\n'));
        }
        unwrapped.contains(text) || self.screen.text().contains(text)
    }

    /// Whether a shell is at its prompt, so that a typed command would run.
    pub fn is_free_shell(&self) -> bool {
        let program = self.record.argv.first().and_then(|program| program.rsplit('/').next());
        let is_shell = self.record.is_shell
            || program
                .is_some_and(|name| SHELLS.contains(&name) && !self.record.argv.iter().any(|it| it == "-c"));
        let is_in_front =
            self.root.as_ref().is_some_and(|root| self.foreground.is_none_or(|group| group == root.pid));
        is_shell
            && is_in_front
            && self.exit.is_none()
            && self.agent_id().is_none()
            && !self.typing.is_unsent()
    }

    pub fn scan_processes(&self) -> ProcessScan {
        let root = self.root.as_ref().filter(|_| self.exit.is_none());
        let family = root.map(|root| process::family(root.pid)).unwrap_or_default();
        let mut executables = Vec::new();
        for name in family.iter().flat_map(names) {
            if !executables.contains(&name) {
                executables.push(name);
            }
        }
        ProcessScan {
            root_process: self.root.clone(),
            scan: if family.is_empty() { "unavailable" } else { "observed" }.to_owned(),
            executables,
            arguments_exposed: false,
        }
    }
}

/// A shell that was given no command, and so waits for one.
pub(super) fn is_shell_at_its_prompt(process: &Process) -> bool {
    let is_flag = |word: &String| word.starts_with("--") || (word.starts_with('-') && !word.contains('c'));
    SHELLS.contains(&process.name.as_str()) && process.argv.iter().skip(1).all(is_flag)
}

/// Its program's, and its script's if it is an interpreter.
fn names(process: &Process) -> impl Iterator<Item = String> {
    let base = |path: &Path| Some(path.file_name()?.to_str()?.trim_start_matches('-').to_owned());
    // Some programs overwrite their first argument with a whole command line.
    let called = process.argv.first().filter(|first| !first.contains(char::is_whitespace));
    let program =
        called.and_then(|first| base(first.as_ref())).or_else(|| base(process.executable.as_ref()?));
    let unversioned = program.as_deref().map(|name| name.trim_end_matches(|it: char| !it.is_alphabetic()));
    let script = process.argv.get(1).filter(|_| unversioned.is_some_and(|name| INTERPRETERS.contains(&name)));
    let script = script.zip(process.cwd.as_ref()).map(|(script, cwd)| cwd.join(script));
    program.into_iter().chain(script.filter(|script| script.is_file()).and_then(|script| base(&script)))
}
