//! The saved hosts' part of the sidebar.

use hive_hosts::SavedHost;
use hive_protocol::condition::Urgency;
use hive_protocol::methods::PaneSummary;
use ratatui::text::{Line, Span};

use super::Target;
use super::sidebar::{Entry, lines, spread};
use crate::hosts::{Afar, by_urgency};
use crate::screen::Canvas;
use crate::text::fit;

/// A host stands above this machine's entries, `here`, while it needs a person more than they do.
pub fn around(here: Vec<Entry>, canvas: &Canvas, width: usize, is_compact: bool) -> Vec<Entry> {
    let mut machines = vec![(most_urgent(canvas.model.panes()), here)];
    for host in &canvas.model.hosts {
        machines.push((most_urgent(&host.listing.panes), entries(canvas, host, width, is_compact)));
    }
    machines.sort_by_key(|(urgency, _)| *urgency);
    let machines = Vec::from_iter(machines.into_iter().map(|(_, it)| it).filter(|it| !it.is_empty()));
    if is_compact { machines.concat() } else { machines.join(&(None, Line::default())) }
}

fn most_urgent<'a>(panes: impl IntoIterator<Item = &'a PaneSummary>) -> Urgency {
    panes.into_iter().map(PaneSummary::urgency).min().unwrap_or(Urgency::Calm)
}

fn entries(canvas: &Canvas, host: &SavedHost, width: usize, is_compact: bool) -> Vec<Entry> {
    let (theme, panes) = (canvas.theme, by_urgency(host));
    let line = |text: &str, style| (None, Line::from(Span::styled(fit(text, width), style)));
    let mut entries = vec![line(&format!("@{}", host.name), theme.heading)];
    if let Some(stale) = &host.stale {
        entries.push(line(&stale.in_words(canvas.now_ms), theme.warning));
        let reason = stale.reason.as_ref().filter(|_| stale.last_seen_ms.is_none() && !is_compact);
        entries.extend(reason.map(|reason| line(reason, theme.muted)));
    }
    for pane in &panes {
        let shown = match host.stale {
            Some(_) => {
                let (name, end) =
                    (Span::styled(&pane.label, theme.muted), Span::styled("stale", theme.muted));
                vec![spread(vec![Span::raw("  ")], name, end.into(), width)]
            }
            None => lines(canvas, pane, &panes, width, is_compact),
        };
        let target = Target::Visit(Afar { host: host.name.clone(), pane: pane.pane });
        entries.extend(shown.into_iter().map(|line| (Some(target.clone()), line)));
    }
    entries
}
