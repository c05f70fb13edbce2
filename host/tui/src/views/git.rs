//! A workspace's branches, beside the commits of the one that is checked out.

use hive_protocol::Event;
use hive_protocol::methods::{BranchRow, CommitRow, DiffView, GitBranches, GitLog, View, ViewRequest};
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::list::List;
use super::{Place, columns, explain, frame, give_way, obey};
use crate::key::{Key, Mouse};
use crate::screen::{Canvas, Context, Screen};
use crate::text::fit;
use crate::widgets::row;

const COMMITS: u32 = 200;

pub struct History {
    place: Place,
    branches: Vec<BranchRow>,
    commits: Vec<CommitRow>,
    list: List,
    /// Why there are no commits.
    reason: String,
}

impl History {
    pub(super) fn new(place: Place) -> History {
        let (branches, commits, list) = Default::default();
        History { place, branches, commits, list, reason: "Reading…".to_owned() }
    }
}

impl Screen for History {
    fn load(&mut self, context: &mut Context) {
        context.call(GitBranches { which: self.place.which() }, |this: &mut History, reply, _| {
            this.branches = reply.map(|it| it.branches).unwrap_or_default();
        });
        let log = GitLog { which: self.place.which(), n: Some(COMMITS) };
        context.call(log, |this: &mut History, reply, _| match reply {
            Ok(log) => (this.commits, this.reason) = (log.commits, "There are no commits".to_owned()),
            Err(error) => this.reason = error.to_string(),
        });
    }

    fn draw(&mut self, canvas: &mut Canvas) {
        let keys = [("d", "changes"), ("y", "copy id"), ("r", "refresh"), ("Esc", "close")];
        let (area, theme) = (frame(canvas, &format!("Git · {}", self.place.name), &keys), canvas.theme);
        if self.commits.is_empty() {
            return explain(canvas, area, &self.reason);
        }
        let (left, right) = columns(canvas, area);
        for (index, branch) in self.branches.iter().enumerate().take(left.height.into()) {
            let gaps =
                [('↑', branch.ahead), ('↓', branch.behind)].into_iter().filter(|(_, count)| *count > 0);
            let gaps: String = gaps.map(|(arrow, count)| format!(" {arrow}{count}")).collect();
            let (mark, style) = if branch.head { ('*', theme.accent) } else { (' ', theme.text) };
            let name =
                fit(&format!("{mark} {}", branch.name), usize::from(left.width).saturating_sub(gaps.width()));
            let line = Line::from(vec![Span::styled(name, style), Span::styled(gaps, theme.muted)]);
            canvas.render(line, row(left, index));
        }
        for index in self.list.fit(right, self.commits.len()) {
            let commit = &self.commits[index];
            let by = if right.width > 80 {
                format!("{}, {}", commit.author, commit.when)
            } else {
                commit.when.clone()
            };
            let (id, by) = (commit.sha.get(..7).unwrap_or(&commit.sha), fit(&by, 36));
            let subject = fit(&commit.subject, usize::from(right.width).saturating_sub(by.width() + 9));
            let line = vec![Span::styled(format!("{id} "), theme.warning), Span::styled(subject, theme.text)];
            canvas.render(Line::from(line), self.list.row(index));
            canvas.render(Line::from(Span::styled(by, theme.muted)).right_aligned(), self.list.row(index));
        }
        self.list.highlight(canvas);
    }

    fn key(&mut self, key: Key, context: &mut Context) {
        match (key, self.commits.get(self.list.cursor)) {
            (Key::Esc | Key::Char('q') | Key::Ctrl('c'), _) => context.close(),
            (Key::Char('r'), _) => self.load(context),
            (Key::Char('d'), _) => {
                let (view, workspace_id, diff_view) = (View::Diff, self.place.id.clone(), DiffView::Auto);
                obey(
                    context,
                    ViewRequest { view, workspace_id, path: None, layer: None, reveal: false, diff_view },
                );
            }
            (Key::Char('y'), Some(commit)) => {
                context.copy(&commit.sha);
                context.toast("Copied the commit's id");
            }
            _ => _ = self.list.key(key, self.commits.len()),
        }
    }

    fn mouse(&mut self, mouse: Mouse, _: &mut Context) {
        self.list.mouse(mouse, self.commits.len());
    }

    fn event(&mut self, event: &Event, context: &mut Context) {
        give_way(event, context);
    }
}
