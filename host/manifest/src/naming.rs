//! What to call a pane: its label at launch, and the task in its window title.

use crate::Agent;

const TASK: &str = "{task}";
const ANY: &str = "{any}";

impl Agent {
    /// The label of this agent's pane with that `id`, launched in `mode`.
    pub fn pane_label(&self, id: u32, mode: Option<&str>) -> String {
        let Some(template) = &self.spawn.label else { return format!("{} #{id}", self.label) };
        let mut label = template.replace("{n}", &id.to_string()).replace("{label}", &self.label);
        if let (Some(suffix), Some(mode)) =
            (&self.spawn.label_mode, mode.filter(|mode| !matches!(*mode, "" | "default")))
        {
            label.push_str(&suffix.replace("{mode}", mode));
        }
        label
    }

    /// The task that a window title names. A title that fits no template is the task itself.
    pub fn task_in_title<'a>(&self, title: &'a str) -> Option<&'a str> {
        let task = self.spawn.titles.iter().find_map(|template| fit(template, title)).unwrap_or(title);
        Some(task.trim()).filter(|task| !task.is_empty())
    }
}

/// The text of `{task}`, empty if the template has none. Each gap takes as little as it can, so the
/// earliest place of the next literal is always right and nothing backtracks.
fn fit<'a>(template: &str, title: &'a str) -> Option<&'a str> {
    let (literal, mut template) = split_literal(template);
    let mut rest = title.strip_prefix(literal)?;
    let mut task = "";
    while !template.is_empty() {
        let is_task = template.starts_with(TASK);
        let (literal, after) = split_literal(&template[if is_task { TASK.len() } else { ANY.len() }..]);
        let least = if is_task { rest.chars().next()?.len_utf8() } else { 0 };
        let open = &rest[least..];
        let gap =
            least + if after.is_empty() { open.strip_suffix(literal)?.len() } else { open.find(literal)? };
        if is_task && task.is_empty() {
            task = &rest[..gap];
        }
        (rest, template) = (&rest[gap + literal.len()..], after);
    }
    rest.is_empty().then_some(task)
}

fn split_literal(template: &str) -> (&str, &str) {
    let is_gap = |at: &usize| template[*at..].starts_with(TASK) || template[*at..].starts_with(ANY);
    template.split_at(template.match_indices('{').map(|(at, _)| at).find(is_gap).unwrap_or(template.len()))
}
