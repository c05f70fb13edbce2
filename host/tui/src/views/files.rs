//! The tree of a workspace's files, beside the text of the selected one.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use hive_protocol::Event;
use hive_protocol::methods::{FileRow, FilesTree};
use ratatui::text::Span;

use super::list::List;
use super::preview::Preview;
use super::{Place, columns, explain, frame, give_way};
use crate::key::{Key, Mouse, MouseKind};
use crate::screen::{Canvas, Context, Screen};
use crate::text::fit;

const SIDEWAYS: usize = 8;
const READING: &str = "Reading…";

pub struct Files {
    place: Place,
    root: PathBuf,
    all: Vec<FileRow>,
    open_folders: HashSet<PathBuf>,
    /// The rows that show, as positions in `all`.
    shown: Vec<usize>,
    list: List,
    /// What to select once the tree is here.
    wanted: Option<PathBuf>,
    preview: Preview,
    is_reading: bool,
    /// Why there are no rows.
    reason: String,
    is_cut: bool,
}

impl Files {
    pub(super) fn new(place: Place, path: Option<String>, reads_it: bool) -> Files {
        let (root, all, open_folders, shown, list, preview, is_cut) = Default::default();
        let (is_reading, reason) = (reads_it && path.is_some(), READING.to_owned());
        let wanted = path.map(PathBuf::from);
        Files { place, root, all, open_folders, shown, list, wanted, preview, is_reading, reason, is_cut }
    }

    fn selected(&self) -> Option<&FileRow> {
        self.shown.get(self.list.cursor).map(|index| &self.all[*index])
    }

    fn take_in(&mut self, root: String, rows: Vec<FileRow>) {
        let selected = self.selected().map(|row| PathBuf::from(&row.path));
        (self.root, self.all, self.reason) = (root.into(), rows, "There are no files".to_owned());
        let wanted = self.wanted.take().map(|path| self.root.join(path)).or(selected);
        // It may be ignored by Git, or lie deeper than the tree goes.
        let inside = wanted.iter().flat_map(|path| path.ancestors());
        for path in inside.take_while(|path| path.starts_with(&self.root) && *path != self.root) {
            if path.exists() && self.all.iter().all(|row| Path::new(&row.path) != path) {
                self.all.push(row_of(&self.root, path));
            }
        }
        self.open_folders.extend(wanted.iter().flat_map(|path| path.ancestors().skip(1)).map(Path::to_owned));
        self.arrange();
        wanted.iter().for_each(|path| self.select(path));
        self.look();
    }

    /// Folders come before the files beside them.
    fn arrange(&mut self) {
        self.all.sort_by_cached_key(|row| {
            let parts: Vec<_> = row.path.split('/').collect();
            let part =
                |(index, name): (usize, &&str)| (index + 1 == parts.len() && !row.dir, name.to_string());
            parts.iter().enumerate().map(part).collect::<Vec<_>>()
        });
        let shows = |index: &usize| {
            let row = &self.all[*index];
            Path::new(&row.path).ancestors().skip(1).take(row.depth).all(|it| self.open_folders.contains(it))
        };
        self.shown = (0..self.all.len()).filter(shows).collect();
    }

    fn select(&mut self, path: &Path) {
        let found = self.shown.iter().position(|index| Path::new(&self.all[*index].path) == path);
        self.list.cursor = found.unwrap_or(self.list.cursor);
    }

    fn look(&mut self) {
        let file = self.selected().filter(|row| !row.dir);
        self.preview = file.map(|row| Preview::of(Path::new(&row.path))).unwrap_or_default();
        self.is_reading &= !self.preview.lines.is_empty();
    }

    fn enter(&mut self) {
        let Some(row) = self.selected().cloned() else { return };
        let path = PathBuf::from(&row.path);
        if !row.dir {
            self.is_reading = !self.preview.lines.is_empty();
        } else if !self.open_folders.remove(&path) {
            if !row.expanded {
                self.read_folder(&path);
            }
            self.open_folders.insert(path);
        }
        self.arrange();
    }

    /// For a folder whose content the daemon left out of a tree that is too large.
    fn read_folder(&mut self, folder: &Path) {
        self.all.retain(|row| Path::new(&row.path) == folder || !Path::new(&row.path).starts_with(folder));
        self.open_folders.retain(|open| !open.starts_with(folder));
        let entries = std::fs::read_dir(folder).into_iter().flatten().flatten().take(5000);
        self.all.extend(entries.map(|entry| row_of(&self.root, &entry.path())));
    }

    fn leave(&mut self) {
        let Some(path) = self.selected().map(|row| PathBuf::from(&row.path)) else { return };
        if !self.open_folders.remove(&path) {
            path.parent().iter().for_each(|parent| self.select(parent));
        }
        self.arrange();
        self.look();
    }
}

fn row_of(root: &Path, path: &Path) -> FileRow {
    FileRow {
        path: path.to_string_lossy().into_owned(),
        name: path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        depth: path.iter().count().saturating_sub(root.iter().count() + 1),
        dir: path.is_dir(),
        expanded: false,
    }
}

impl Screen for Files {
    fn load(&mut self, context: &mut Context) {
        context.call(FilesTree { which: self.place.which() }, |this: &mut Files, reply, _| match reply {
            Ok(tree) => {
                this.is_cut = tree.truncated;
                this.take_in(tree.root, tree.rows);
            }
            Err(error) => this.reason = error.to_string(),
        });
    }

    fn is_early(&self, key: Key) -> bool {
        self.reason == READING && key != Key::Esc
    }

    fn draw(&mut self, canvas: &mut Canvas) {
        let selected = self.selected().and_then(|row| Path::new(&row.path).strip_prefix(&self.root).ok());
        let title = format!("Files · {}/{}", self.place.name, selected.unwrap_or(Path::new("")).display());
        let title = if self.is_cut { title + " (a large tree)" } else { title };
        let keys: &[_] = match self.is_reading {
            true => &[("↑↓←→", "scroll"), ("e", "edit"), ("y", "copy path"), ("Esc", "back")],
            false => {
                &[("Enter", "open"), ("e", "edit"), ("y", "copy path"), ("r", "refresh"), ("Esc", "close")]
            }
        };
        let area = frame(canvas, &title, keys);
        if self.shown.is_empty() {
            return explain(canvas, area, &self.reason);
        }
        let (tree, text) = columns(canvas, area);
        for index in self.list.fit(tree, self.shown.len()) {
            let row = &self.all[self.shown[index]];
            let (mark, style) = match (row.dir, self.open_folders.contains(Path::new(&row.path))) {
                (true, true) => ('▾', canvas.theme.heading),
                (true, false) => ('▸', canvas.theme.heading),
                _ => (' ', canvas.theme.text),
            };
            let indent = (2 * row.depth).min(usize::from(tree.width) / 2);
            let label = fit(&format!("{:indent$}{mark} {}", "", row.name), tree.width.into());
            canvas.render(Span::styled(label, style), self.list.row(index));
        }
        match self.is_reading {
            true => canvas.buffer.set_style(self.list.row(self.list.cursor), canvas.theme.accent),
            false => self.list.highlight(canvas),
        }
        self.preview.draw(canvas, text, self.is_reading);
    }

    fn key(&mut self, key: Key, context: &mut Context) {
        let selected = self.selected().map(|row| (PathBuf::from(&row.path), row.dir));
        let preview = &mut self.preview;
        match (key, selected) {
            (Key::Char('q') | Key::Ctrl('c'), _) => context.close(),
            (Key::Char('r'), _) => self.load(context),
            (Key::Char('e'), Some((file, false))) => self.place.edit(context, &file),
            (Key::Char('y'), Some((path, _))) => {
                context.copy(&path.strip_prefix(&self.root).unwrap_or(&path).to_string_lossy());
                context.toast("Copied the path");
            }
            _ if self.is_reading => match key {
                Key::Left | Key::Char('h') if preview.column > 0 => preview.column -= SIDEWAYS,
                Key::Esc | Key::Tab | Key::Left | Key::Char('h') => self.is_reading = false,
                Key::Right | Key::Char('l') => preview.column += SIDEWAYS,
                _ => _ = preview.list.key(key, preview.lines.len()),
            },
            (Key::Esc, _) => context.close(),
            (Key::Enter | Key::Tab | Key::Right | Key::Char('l' | ' '), _) => self.enter(),
            (Key::Left | Key::Char('h'), _) => self.leave(),
            _ if self.list.key(key, self.shown.len()) => self.look(),
            _ => {}
        }
    }

    fn mouse(&mut self, mouse: Mouse, _: &mut Context) {
        if self.list.mouse(mouse, self.shown.len()) {
            self.is_reading = false;
            self.look();
            if mouse.kind == MouseKind::Press && self.selected().is_some_and(|row| row.dir) {
                self.enter();
            }
        } else if self.preview.list.mouse(mouse, self.preview.lines.len()) {
            self.is_reading = true;
        }
    }

    fn event(&mut self, event: &Event, context: &mut Context) {
        give_way(event, context);
    }
}
