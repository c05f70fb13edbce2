//! How much of a tool call a dialog's text repeats.

use std::path::Path;

use super::squeezed;

/// A dialog may show only the start of a long command, or some rows from its middle.
const TELLING_BYTES: usize = 60;
const TELLING_ROWS: usize = 3;
/// The screen rules keep this many rows of a dialog.
const KEPT_ROWS: usize = 12;
/// Some agents clip a command to a box of this many rows, and leave no mark.
const FULL_BOX: usize = 7;

pub(super) struct Quotation<'a> {
    text: &'a str,
    /// Squeezed, as is `all`.
    rows: Vec<String>,
    all: String,
}

impl Quotation<'_> {
    pub fn of(text: &str) -> Quotation<'_> {
        let rows: Vec<_> = text.lines().map(squeezed).filter(|row| !row.is_empty()).collect();
        Quotation { text, all: rows.concat(), rows }
    }

    pub fn contains(&self, text: &str) -> bool {
        self.all.contains(&squeezed(text))
    }

    /// How many bytes it repeats of a text, or of a path's last part. Too few to tell count as none.
    pub fn repeats(&self, text: &str) -> usize {
        let is_path = !text.contains(char::is_whitespace);
        let text = squeezed(if is_path { text.rsplit('/').next().unwrap_or(text) } else { text });
        if self.all.contains(&text) {
            return if text.len() > 1 { text.len() } else { 0 };
        }
        let start = &text[..text.floor_char_boundary(TELLING_BYTES)];
        let excerpts = self.runs().filter(|(rows, run)| {
            (run.len() >= TELLING_BYTES || (*rows >= TELLING_ROWS && run.len() > 2 * rows))
                && text.contains(run)
        });
        let start = self.all.contains(start).then_some(start.len());
        excerpts.map(|(_, run)| run.len()).chain(start).max().unwrap_or(0)
    }

    /// Whether some rows are this command and nothing more.
    pub fn shows_command(&self, command: &str) -> bool {
        let command = squeezed(command);
        self.runs().any(|(_, run)| run == command || run.strip_prefix('$') == Some(&command))
    }

    /// Whether it names this file, and no other of the same name.
    pub fn shows_file(&self, file: &Path) -> bool {
        let Some(name) = file.file_name().and_then(|name| name.to_str()) else { return false };
        let words = self.text.split(|it: char| it.is_whitespace() || "()'\"`?:,".contains(it));
        let mut namesakes = words.filter(|word| word.ends_with(&format!("/{name}")));
        self.contains(name)
            && namesakes.all(|word| file.ends_with(word.trim_start_matches("~/").trim_start_matches("./")))
    }

    /// Whether what follows each label are these files, and no others.
    pub fn lists(&self, label: &str, files: &[String]) -> bool {
        let label = squeezed(label);
        let listed: Vec<_> = self.all.split(&label).skip(1).collect();
        let files: Vec<_> = files.iter().map(|file| squeezed(file)).collect();
        self.rows.len() < KEPT_ROWS
            && listed.iter().all(|it| files.iter().any(|file| file == it))
            && files.iter().all(|file| listed.contains(&file.as_str()))
    }

    /// Whether the agent or the screen has left a part out.
    pub fn is_cut<'a>(&self, screen: impl Iterator<Item = &'a str>) -> bool {
        let tells_of_more = |row: &str| {
            row.contains(|it: char| it.is_ascii_digit())
                && row.contains("line")
                && ["…", "...", "more", "hidden"].iter().any(|mark| row.contains(mark))
        };
        let trails_off = |row: &String| row.ends_with('…') || row.ends_with("...");
        let screen: Vec<_> = screen.collect();
        let first =
            self.rows.first().and_then(|first| screen.iter().rposition(|row| squeezed(row) == *first));
        // A whole dialog has a border or a blank row above it.
        let goes_on_above = first.is_some_and(|at| at == 0 || !squeezed(screen[at - 1]).is_empty());
        let command_rows = self.rows.iter().skip_while(|row| !row.starts_with('$')).count();
        self.rows.len() >= KEPT_ROWS
            || command_rows >= FULL_BOX
            || goes_on_above
            || self.rows.iter().any(trails_off)
            || self.text.lines().any(tells_of_more)
    }

    /// Every stretch of rows, joined, with its number of rows.
    fn runs(&self) -> impl Iterator<Item = (usize, String)> {
        let counts = 1..=self.rows.len().min(KEPT_ROWS);
        counts.flat_map(|count| self.rows.windows(count).map(move |rows| (count, rows.concat())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_shown_only_by_rows_of_its_own() {
        let dialog = Quotation::of("Run it?\n$ touch a; rm\n-r b");
        assert!(dialog.shows_command("touch a; rm -r b") && !dialog.shows_command("touch a"));
    }

    #[test]
    fn rows_from_the_middle_of_a_command_tell_which_it_is() {
        let dialog = Quotation::of("echo 3\necho 4\necho 5\n[… 9 lines]");
        assert_eq!(dialog.repeats("echo 1\necho 2\necho 3\necho 4\necho 5\necho 6"), 15);
        assert_eq!(dialog.repeats("echo 4; echo 9"), 0);
    }

    #[test]
    fn a_file_is_not_taken_for_its_namesake() {
        let file = Path::new("/srv/shop/config");
        assert!(Quotation::of("Create /srv/shop/config?").shows_file(file));
        assert!(!Quotation::of(".git/config\nCreate config?").shows_file(file));
        let dialog = Quotation::of("Edit?\nTo: /srv/shop/a\nTo:\n/srv/a");
        assert!(!dialog.lists("To:", &["/srv/shop/a".into()]));
        assert!(dialog.lists("To:", &["/srv/a".into(), "/srv/shop/a".into()]));
    }

    #[test]
    fn a_cut_shows_by_a_mark_or_by_what_lies_above() {
        let is_cut = |text, screen: &str| Quotation::of(text).is_cut(screen.lines());
        assert!(is_cut("Run?\n$ a\nb\nc\nd\ne\nf\ng", "") && !is_cut("Run?\n$ a\nb", ""));
        assert!(!is_cut("Run?\nls", "done\n────\nRun?\nls"));
        assert!(is_cut("ls", "ls\n1. Yes") && is_cut("ls", "rm a\nls") && is_cut("ls\n[… 9 lines] view", ""));
    }
}
