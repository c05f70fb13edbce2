//! What a plugin puts into its agent's process, or takes out of others. No sandbox covers any of it.

use std::collections::{BTreeMap, BTreeSet};

use hive_manifest::{Access, Agent};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Reach {
    /// `NAME=value`, under the kind of command that gets it.
    variables: BTreeMap<String, BTreeSet<String>>,
    /// The arguments that pass its hooks.
    hook_args: Vec<String>,
    /// Each with its SHA-256.
    scripts: BTreeMap<String, String>,
    /// The files that the host writes for the agent to load, each with its text.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    writes: BTreeMap<String, String>,
    /// The config files that `hive hooks install` may edit.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(super) edits: BTreeSet<String>,
    /// Removed from every pane, those of built-in agents too.
    scrubs: BTreeSet<String>,
}

impl Reach {
    pub(super) fn of(agent: &Agent) -> Reach {
        let (commands, hooks) = (&agent.commands, agent.integration.clone().unwrap_or_default());
        let one_shots = commands.one_shot.iter().map(|(access, template)| match access {
            Access::ReadOnly => ("read-only one-shot", Some(template)),
            Access::Workspace => ("workspace one-shot", Some(template)),
            Access::Full => ("full one-shot", Some(template)),
        });
        let named = [("resume", &commands.resume), ("fork", &commands.fork), ("acp", &commands.acp)];
        let templates = named.into_iter().map(|(name, it)| (name, it.as_ref())).chain(one_shots);
        let variables = templates
            .filter_map(|(name, template)| Some((name, &template?.env)))
            .chain([
                ("launch", &agent.env),
                (if hooks.shells { "shell" } else { "hooked launch" }, &hooks.env),
            ])
            .filter(|(_, env)| !env.is_empty())
            .map(|(kind, env)| (kind.into(), env.iter().map(|(name, it)| format!("{name}={it}")).collect()))
            .collect();
        Reach {
            variables,
            hook_args: hooks.args,
            scripts: hooks.files.into_iter().collect(),
            writes: hooks.writes.into_iter().collect(),
            edits: hooks.install.iter().flat_map(|install| install.edits()).collect(),
            scrubs: agent.scrub_env.iter().cloned().collect(),
        }
    }

    pub fn is_empty(&self) -> bool {
        *self == Reach::default()
    }

    /// How it differs from `granted`. A variable that is dropped counts, since it may have been a restriction.
    pub(super) fn beyond(&self, granted: &Reach) -> Vec<String> {
        let (ours, theirs) = (self.assignments(), granted.assignments());
        let mut changes: Vec<String> = ours.difference(&theirs).map(|it| format!("set {it}")).collect();
        changes.extend(theirs.difference(&ours).map(|it| format!("stop setting {it}")));
        if self.hook_args != granted.hook_args && !self.hook_args.is_empty() {
            changes.push(format!("pass the hook arguments {:?}", self.hook_args));
        }
        let scripts = self.scripts.iter().filter(|(name, digest)| granted.scripts.get(*name) != Some(digest));
        changes.extend(scripts.map(|(name, digest)| format!("run the script {name} (sha256 {digest:.12})")));
        let written = self.writes.iter().filter(|(path, text)| granted.writes.get(*path) != Some(text));
        changes.extend(written.map(|(path, text)| format!("have the agent load {path}: {text:?}")));
        changes
            .extend(self.scrubs.difference(&granted.scrubs).map(|it| format!("remove {it} from every pane")));
        changes
    }

    fn assignments(&self) -> BTreeSet<String> {
        let pairs = self.variables.iter().flat_map(|(kind, all)| all.iter().map(move |it| (kind, it)));
        pairs.map(|(kind, assignment)| format!("{assignment:?} in each {kind}")).collect()
    }
}
