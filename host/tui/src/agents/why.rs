//! Why a pane has its status: the evidence now, and the recent changes.

use hive_protocol::Event;
use hive_protocol::condition::{Condition, now_ms};
use hive_protocol::methods::{AgentExplain, AgentStatus, Explanation, PaneTimeline, StatusChange};
use hive_protocol::{PaneId, PaneRef};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use ratatui::text::Span;

use super::parts::{Frame, Page, Reader, padded};
use crate::key::{Key, Mouse};
use crate::screen::{Canvas, Context, Screen};

const WIDTH: u16 = 100;

pub struct Why {
    pane: PaneId,
    zone: TimeZone,
    explanation: Option<Result<Explanation, String>>,
    changes: Vec<StatusChange>,
    is_asking: bool,
    /// The pane has changed since the question that is under way.
    is_stale: bool,
    reader: Reader,
    frame: Frame,
}

/// Opens it for the pane that has the focus.
pub fn why(context: &mut Context) {
    match context.model.focused() {
        Some(pane) => context.open(Why::new(pane, TimeZone::system())),
        None => context.toast("No pane is open"),
    }
}

impl Why {
    pub fn new(pane: PaneId, zone: TimeZone) -> Why {
        let (explanation, changes, is_asking, is_stale, reader, frame) = Default::default();
        Why { pane, zone, explanation, changes, is_asking, is_stale, reader, frame }
    }

    fn write_changes(&self, page: &mut Page) {
        if !self.changes.is_empty() {
            page.heading("Recent changes, newest first");
        }
        for change in self.changes.iter().rev() {
            let at = i64::try_from(change.at_ms).ok().and_then(|it| Timestamp::from_millisecond(it).ok());
            let at = at.map(|it| it.to_zoned_datetime(self.zone.clone()).strftime("%a %H:%M:%S").to_string());
            let mut mark = page.theme.mark(change.status);
            // A change does not say how its turn ended, so it must not look like success.
            if change.status == Some(AgentStatus::Done) {
                mark = Span::styled("·", page.theme.text);
            }
            let word =
                Span::styled(format!(" {:8}", change.status.map_or("gone", AgentStatus::as_str)), mark.style);
            let at = Span::styled(at.unwrap_or_default() + " ", page.theme.muted);
            page.after(vec![at, mark, word], &change.why, page.theme.text);
        }
    }
}

fn write(page: &mut Page, explanation: &Explanation) {
    let (theme, trouble) = (page.theme, &explanation.trouble);
    let condition =
        explanation.status.map(|status| Condition::of(status, trouble).or_asleep(explanation.asleep));
    let summary = match (&explanation.agent, condition, explanation.exit) {
        (.., Some(exit)) => format!("Its program {exit}."),
        (Some(agent), Some(Condition::Failed), _) => format!("The turn of {agent} failed"),
        (Some(agent), Some(condition), _) => {
            let guess = if explanation.guess { ", as a guess: no evidence speaks for it" } else { "" };
            format!("{agent} is {}{guess}", condition.as_str())
        }
        _ => "No agent is recognised here.".to_owned(),
    };
    page.after(vec![theme.mark_of(condition), Span::raw(" ")], &summary, theme.heading);
    trouble.in_words(now_ms()).iter().for_each(|reason| page.fact("Why", reason));
    trouble.detail.iter().for_each(|words| page.fact("Says", words));
    explanation.question.iter().for_each(|question| page.fact("Asks", &question.text));
    if let Some(identity) = explanation.identity.as_ref().filter(|it| !it.why.is_empty()) {
        page.fact("Identity", &identity.why);
    }
    let session = explanation.session.iter().map(|it| it.id.as_str()).chain(explanation.binding.as_deref());
    let counted = |count: usize| (count > 0).then(|| count.to_string());
    let facts = [
        ("Session", session.map(str::to_owned).reduce(|id, binding| format!("{id}\n{binding}"))),
        ("Last turn", explanation.outcome.map(|outcome| outcome.as_str().to_owned())),
        ("Tasks", counted(explanation.background as usize).map(|count| count + " in the background")),
        ("Queued", counted(explanation.queued)),
        (
            "Release",
            explanation.mismatch.as_ref().map(|it| format!("{}\nTo report it: {}", it.what, it.command)),
        ),
        ("Note", explanation.note.clone()),
    ];
    facts
        .into_iter()
        .filter_map(|(name, text)| Some((name, text?)))
        .for_each(|(name, text)| page.fact(name, &text));
    explanation.provider_fault.iter().for_each(|fault| page.styled_fact("Provider", fault, theme.error));
    if !explanation.evidence.is_empty() {
        page.heading("Evidence");
    }
    for evidence in &explanation.evidence {
        let (verdict, style) = match evidence.won {
            true => (Span::styled("won   ", theme.good), theme.text),
            false => (Span::styled("lost  ", theme.muted), theme.muted),
        };
        page.after(vec![verdict, Span::styled(padded(&evidence.source, 11), style)], &evidence.says, style);
    }
}

impl Screen for Why {
    fn load(&mut self, context: &mut Context) {
        self.is_stale = std::mem::replace(&mut self.is_asking, true);
        if self.is_stale {
            return;
        }
        let pane = PaneRef(self.pane.to_string());
        context.call(
            AgentExplain { target: None, pane: Some(pane.clone()) },
            |why: &mut Why, reply, context| {
                why.explanation = Some(reply.map_err(|error| error.to_string()));
                context.call(PaneTimeline { pane }, |why: &mut Why, reply, context| {
                    why.changes = reply.map_or_else(|_| std::mem::take(&mut why.changes), |it| it.changes);
                    why.is_asking = false;
                    if why.is_stale {
                        why.load(context);
                    }
                });
            },
        );
    }

    fn draw(&mut self, canvas: &mut Canvas) {
        let width = canvas.area.width.min(WIDTH);
        let mut page = Page::new(canvas.theme, width.saturating_sub(4));
        match &self.explanation {
            Some(Ok(explanation)) => write(&mut page, explanation),
            Some(Err(reason)) => page.text(reason, canvas.theme.error),
            None => page.text("Asking…", canvas.theme.muted),
        }
        self.write_changes(&mut page);
        let label =
            canvas.model.summary(self.pane).map(|pane| format!(" · {}", pane.label)).unwrap_or_default();
        let (title, height) = (format!("Why: pane {}{label}", self.pane), page.height().min(38) + 2);
        let area = self.frame.draw(
            canvas,
            &title,
            (width, height),
            &[(Key::Char('r'), "refresh"), (Key::Esc, "close")],
        );
        self.reader.draw(canvas, area, page);
    }

    fn key(&mut self, key: Key, context: &mut Context) {
        match key {
            Key::Esc | Key::Enter | Key::Char('q') | Key::Ctrl('c') => context.close(),
            Key::Char('r') => self.load(context),
            _ => self.reader.key(key),
        }
    }

    fn mouse(&mut self, mouse: Mouse, context: &mut Context) {
        self.reader.mouse(mouse);
        self.frame.clicked(mouse).into_iter().for_each(|key| self.key(key, context));
    }

    fn event(&mut self, event: &Event, context: &mut Context) {
        // Any event that names the pane, whatever its kind.
        let data = event.data();
        if [&data["pane"], &data["pane_id"]].contains(&&serde_json::json!(self.pane)) {
            self.load(context);
        }
    }
}
