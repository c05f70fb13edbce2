//! A bar beside each day. Bars are plain characters, so they read the same in a pipe and without colour.

use hive_agents::usage::Report;

use super::{aligned, full_table};
use crate::figures;
use crate::output::table;
use crate::raw::terminal_size;

const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
const HEADING: &str = "TOKENS";
const LONGEST: usize = 40;
/// Columns of figures give way, so that bars have this many cells.
const SHORTEST: usize = 12;
const GAP: usize = 2;

/// None for a pipe, which takes lines of any length.
pub(super) fn width() -> Option<usize> {
    terminal_size().map(|size| usize::from(size.columns)).filter(|columns| *columns > 0)
}

pub(super) fn draw(report: &Report, width: Option<usize>) -> String {
    let widest = |text: &str| text.lines().map(|line| line.chars().count()).max().unwrap_or(0);
    let room = |text: &str| width.map_or(LONGEST, |it| it.saturating_sub(widest(text) + GAP).min(LONGEST));
    let (tokens_and_cost, cost) = (short_table(report, true), short_table(report, false));
    let figures = [full_table(report, "day"), tokens_and_cost].into_iter().find(|it| room(it) >= SHORTEST);
    let figures = figures.unwrap_or(cost);

    let (cells, most) = (room(&figures), report.rows.iter().map(|row| row.tally.size()).max().unwrap_or(0));
    let heading = if cells >= HEADING.len() { HEADING } else { "" };
    let bars = report.rows.iter().map(|row| bar(row.tally.size(), most, cells));
    let column = [heading.to_owned()].into_iter().chain(bars).chain([String::new()]);
    table(figures.lines().zip(column).map(|(line, bar)| [line.to_owned(), bar]))
}

fn short_table(report: &Report, with_tokens: bool) -> String {
    let days = report.rows.iter().map(|row| (row.key.as_deref().unwrap_or("(unknown)"), &row.tally, false));
    let lines =
        days.chain([("total", &report.total, !report.missing.is_empty())]).map(|(day, tally, has_gaps)| {
            let [.., cost] = figures::cells(tally, has_gaps);
            (day.to_owned(), [figures::count(tally.size(), tally, has_gaps), cost])
        });
    let lines = [("DAY".to_owned(), [HEADING, "COST"].map(String::from))].into_iter().chain(lines);
    match with_tokens {
        true => aligned(lines.collect()),
        false => aligned(lines.map(|(day, [_, cost])| (day, [cost])).collect()),
    }
}

/// Anything above nothing shows.
fn bar(count: u64, most: u64, cells: usize) -> String {
    let eighths = (u128::from(count) * cells as u128 * 8).div_ceil(u128::from(most.max(1))) as usize;
    "█".repeat(eighths / 8) + EIGHTHS[eighths % 8]
}

#[cfg(test)]
mod tests {
    use hive_agents::usage::{Row, Tally, Tokens};

    use super::*;

    fn report() -> Report {
        let mut report = Report::default();
        for (day, input, cost) in [(3, 8_000_000, Some(24.0)), (2, 1, None), (1, 2_000_000, Some(6.0))] {
            let (tokens, unpriced) = (Tokens { input, ..Tokens::default() }, cost.is_none().into());
            let tally = Tally { requests: 1, tokens, cost, unpriced, ..Tally::default() };
            report.rows.push(Row { key: Some(format!("2026-03-0{day}")), tally, ..Row::default() });
            report.total.add(tally);
        }
        report
    }

    #[test]
    fn figures_give_way_to_the_bars_as_the_terminal_narrows() {
        let expected = "DAY             TOKENS     COST  TOKENS\n\
                        2026-03-03   8,000,000   $24.00  ██████████████\n\
                        2026-03-02           1        -  ▏\n\
                        2026-03-01   2,000,000    $6.00  ███▌\n\
                        total       10,000,001  $30.00+";
        assert_eq!(draw(&report(), Some(47)), expected);
        assert!(draw(&report(), None).contains("CACHE WRITE"));
        for width in 22..120 {
            let text = draw(&report(), Some(width));
            assert!(text.lines().all(|line| line.chars().count() <= width), "{width}:\n{text}");
            assert!(text.contains("$24.00  █"), "{width}:\n{text}");
        }
        assert!(draw(&report(), Some(1)).contains("$24.00\n"));
    }
}
