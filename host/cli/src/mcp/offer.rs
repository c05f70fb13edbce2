//! Which tools and parameters a client gets. Whoever trusts the server must not thereby get a shell, so a verb or a
//! flag that is not listed here is offered only with `--allow`.

use rmcp::model::ToolAnnotations;

/// With all their parameters. A client may run these without asking its user.
const READ_ONLY: &[&str] = &[
    "read",
    "conversation",
    "wait",
    "screen",
    "explain",
    "list",
    "frames",
    "stream",
    "approvals",
    "queue_list",
];

/// Each with the parameters that neither run a command nor lift an agent's permission prompts.
const GUARDED: &[(&str, &str)] = &[
    ("spawn", "agent prompt model name cwd size frame worktree base access acp supervise no_report"),
    ("send", "tile text timeout wait"),
    (
        "workflow",
        "shape items prompt reduce_prompt stages input agent model reduce_agent reduce_model frame cwd supervise \
         max_concurrent timeout close",
    ),
    ("queue_edit", "id text"),
    ("queue_cancel", "id"),
    ("queue_retry", "id"),
    ("queue_resume", "tile"),
    ("stop", "tile"),
    ("report", "tile message"),
    ("connect", "src dst"),
    ("disconnect", "src dst"),
    ("focus", "tile"),
    ("switch", "tile mode"),
    ("close", "tile"),
];

/// These change only what hive shows or passes on. Any other may lose something, or set an agent to work.
const HARMLESS: &[&str] = &["focus", "disconnect"];

#[derive(Clone, Copy, PartialEq)]
pub enum Offer {
    Whole,
    /// Only these parameters, with spaces between them.
    Guarded(&'static str),
    Withheld,
}

impl Offer {
    pub fn of(tool: &str, allowed: &[String]) -> Offer {
        if READ_ONLY.contains(&tool) || allowed.iter().any(|it| it == tool || it == "all") {
            return Offer::Whole;
        }
        GUARDED
            .iter()
            .find(|(name, _)| *name == tool)
            .map_or(Offer::Withheld, |(_, keys)| Offer::Guarded(keys))
    }

    pub fn has(self, parameter: &str) -> bool {
        match self {
            Offer::Whole => true,
            Offer::Guarded(keys) => keys.split(' ').any(|key| key == parameter),
            Offer::Withheld => false,
        }
    }
}

pub fn hints(tool: &str) -> ToolAnnotations {
    let is_read_only = READ_ONLY.contains(&tool);
    let is_harmless = is_read_only || HARMLESS.contains(&tool);
    ToolAnnotations::new().read_only(is_read_only).destructive(!is_harmless).open_world(!is_harmless)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_here_is_a_tool_or_one_of_its_parameters() {
        let verbs = super::super::tools::verbs(&["all".into()]);
        let tool = |name: &str| verbs.iter().find(|verb| verb.name() == name).expect(name).tool();
        READ_ONLY.iter().chain(HARMLESS).for_each(|name| drop(tool(name)));
        for (name, keys) in GUARDED {
            let properties = &tool(name).input_schema["properties"];
            assert!(keys.split(' ').all(|key| properties.get(key).is_some()), "{name}: {properties}");
        }
    }
}
