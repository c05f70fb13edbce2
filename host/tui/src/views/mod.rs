//! The views over the panes: a workspace's files, changes and history, an agent's work, and all that is under way.

mod approvals;
mod diff;
mod files;
mod git;
mod landing;
mod ledger;
mod list;
mod mission;
mod preview;
mod queue;
mod schedules;
mod syntax;
mod tasks;
#[cfg(test)]
mod tests;
mod turns;

use std::path::Path;

use hive_protocol::methods::{DiffView, Origin, PaneLaunch, View, ViewRequest, WhichWorkspace};
use hive_protocol::{Event, PaneId};
use ratatui::layout::Rect;
use ratatui::text::Span;

pub use self::approvals::{Answer, Approvals};
pub use self::landing::Landing;
pub use self::ledger::Ledger;
pub use self::queue::Queue;
pub use self::schedules::Schedules;
pub use self::tasks::Tasks;
use crate::screen::{Canvas, Context};
use crate::text::wrap;
use crate::widgets::{dialog, row};

/// Opens a view of the active workspace.
pub fn open(context: &mut Context, view: View) {
    let Some(workspace) = context.model.workspace() else { return context.fail("No workspace is open") };
    let workspace_id = workspace.workspace_id.clone();
    let diff_view = DiffView::Auto;
    obey(context, ViewRequest { view, workspace_id, path: None, layer: None, reveal: false, diff_view });
}

pub fn obey(context: &mut Context, request: ViewRequest) {
    let found = context.model.workspaces.iter().find(|it| it.workspace_id == request.workspace_id);
    let place =
        Place { name: found.map(|it| it.name.clone()).unwrap_or_default(), id: request.workspace_id.clone() };
    match request.view {
        View::Files => context.open(files::Files::new(place, request.path, !request.reveal)),
        View::Diff => context.open(diff::Changes::new(place, request)),
        View::Git => context.open(git::History::new(place)),
        View::Mission => context.open(mission::Mission::default()),
    }
}

/// What an agent has changed: in one turn, or since its branch left its base.
pub fn open_work(context: &mut Context, pane: PaneId, turn: Option<u32>) {
    let Some(workspace) = context.model.overview.iter().find(|it| it.panes.iter().any(|it| it.pane == pane))
    else {
        return context.fail("Its pane was closed");
    };
    let (workspace_id, diff_view) = (workspace.workspace_id.clone(), DiffView::Auto);
    let place = Place { id: workspace_id.clone(), name: workspace.name.clone() };
    let request =
        ViewRequest { view: View::Diff, workspace_id, path: None, layer: None, reveal: false, diff_view };
    context.open(diff::Changes::new(place, request).of_pane(pane, turn));
}

pub fn open_turns(context: &mut Context, pane: PaneId) {
    context.open(Ledger::of(turns::Turns { pane }));
}

/// Closes the views, so that the pane shows.
fn go_to(context: &mut Context, pane: PaneId) {
    context.close_all();
    crate::arrange::focus(context, pane);
}

/// A status as it is on the wire.
fn word(value: impl serde::Serialize) -> String {
    serde_json::json!(value).as_str().unwrap_or_default().replace('_', " ")
}

/// A view that the daemon asks for replaces the open ones, or they would pile up.
fn give_way(event: &Event, context: &mut Context) {
    if matches!(event, Event::UiOpen(_)) {
        context.close();
    }
}

/// The workspace that a view is of, which stays the same when another becomes active.
#[derive(Clone)]
struct Place {
    id: String,
    name: String,
}

impl Place {
    fn which(&self) -> WhichWorkspace {
        WhichWorkspace { workspace: None, workspace_id: Some(self.id.clone()) }
    }

    /// Opens the user's editor in a new tab.
    fn edit(&self, context: &mut Context, file: &Path) {
        let origin = context.model.origin();
        let variable =
            |name: &str| origin.env.as_ref()?.get(name).filter(|it| !it.trim().is_empty()).cloned();
        let editor = variable("VISUAL").or_else(|| variable("EDITOR")).unwrap_or("vi".to_owned());
        // The variable is shell text by convention. The file's name never is.
        let argv = ["/bin/sh", "-c", &format!("exec {editor} \"$1\""), "sh", &file.to_string_lossy()];
        let cwd =
            context.model.workspaces.iter().find(|it| it.workspace_id == self.id).map(|it| it.cwd.clone());
        let origin = Origin { cwd: cwd.unwrap_or_else(|| origin.cwd.clone()), ..origin };
        let launch = PaneLaunch { argv: argv.map(str::to_owned).into(), name: None, agent: None, origin };
        context.send_then(launch, |launched, context| go_to(context, launched.pane));
    }
}

/// A box as large as the terminal. Returns the area within.
fn frame(canvas: &mut Canvas, title: &str, keys: &[(&str, &str)]) -> Rect {
    dialog(canvas, title, (canvas.area.width, canvas.area.height), keys)
}

/// Says why an area has nothing else to show.
fn explain(canvas: &mut Canvas, area: Rect, text: &str) {
    for (index, line) in wrap(text, area.width.into()).into_iter().enumerate() {
        canvas.render(Span::styled(line, canvas.theme.muted), row(area, index));
    }
}

/// A list on the left and what it selects on the right, with a line between them.
fn columns(canvas: &mut Canvas, area: Rect) -> (Rect, Rect) {
    let width = (area.width / 4).clamp(22, 40).min(area.width);
    let rule = Rect { x: area.x + width + 1, width: 1, ..area }.intersection(area);
    for index in 0..rule.height.into() {
        canvas.render(Span::styled("│", canvas.theme.border), row(rule, index));
    }
    (
        Rect { width, ..area },
        Rect { x: area.x + width + 3, width: area.width.saturating_sub(width + 3), ..area },
    )
}

/// A line of a file, from a column on, with its tabs as spaces.
fn code(text: &str, from: usize, width: usize) -> String {
    let shown: String = text.replace('\t', "    ").chars().skip(from).take(2 * width + 1).collect();
    crate::text::fit(&shown, width)
}
