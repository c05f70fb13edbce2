//! The permissions and questions that wait for a person. One is answered only in a box that shows it whole.

use std::time::{Duration, Instant};

use hive_protocol::Event;
use hive_protocol::methods::{ApprovalAnswer, ApprovalDecision, ApprovalKind, ApprovalList, ApprovalRequest};
use ratatui::style::Style;
use ratatui::text::Span;

use super::ledger::{Ledger, Subject};
use super::{go_to, word};
use crate::hosts::Afar;
use crate::key::Key;
use crate::screen::{Canvas, Context, Screen};
use crate::text::{age, wrap};
use crate::widgets::{Prompt, dialog, row};

/// A key that comes sooner after the box was meant for something else.
const READING_TIME: Duration = Duration::from_millis(500);
const WIDTH: u16 = 100;

pub struct Approvals;

impl Subject for Approvals {
    type Row = ApprovalRequest;
    const HEADINGS: &[&str] = &["Agent", "Asks", "For", "About"];
    const KEYS: &[(&str, &str)] = &[("Enter", "answer"), ("o", "go to")];
    const WHEN_EMPTY: &str = "No agent asks anything";

    fn title(&self, _: &Canvas) -> String {
        "Requests".to_owned()
    }

    fn ask(&self, context: &mut Context) {
        Ledger::<Approvals>::fill(context, ApprovalList::default(), |list| list.requests);
    }

    fn is_news(event: &Event) -> bool {
        event.name().starts_with("approval.")
    }

    fn id(request: &ApprovalRequest) -> String {
        request.id.clone()
    }

    fn cells(request: &ApprovalRequest, canvas: &Canvas) -> (Vec<String>, Style) {
        let what = request.tool.clone().unwrap_or_else(|| word(request.kind));
        let waited = age(canvas.now_ms.saturating_sub(request.asked_ms));
        (vec![canvas.model.label(request.pane), what, waited, request.text.clone()], canvas.theme.blocked)
    }

    fn details(request: &ApprovalRequest) -> String {
        request.text.clone()
    }

    fn key(&self, key: Key, request: Option<&ApprovalRequest>, context: &mut Context) {
        match (key, request.cloned()) {
            (Key::Enter, Some(request)) => context.open(Answer::new(request, None)),
            (Key::Char('o'), Some(request)) => go_to(context, request.pane),
            _ => {}
        }
    }
}

pub struct Answer {
    request: ApprovalRequest,
    /// For the request of a saved host.
    afar: Option<Afar>,
    /// The ids of the choices that are ticked.
    chosen: Vec<String>,
    shown: Option<Instant>,
    is_whole: bool,
}

fn send(request: &ApprovalRequest, afar: Option<&Afar>, answer: ApprovalAnswer, context: &mut Context) {
    let answer = ApprovalAnswer { id: request.id.clone(), ..answer };
    match afar {
        None => context.send(answer),
        Some(afar) if afar.requests(context.model).contains(&request) => context.send_to(&afar.host, answer),
        Some(_) => context.fail("Nothing was sent: that request has changed or gone"),
    }
}

impl Answer {
    pub fn new(request: ApprovalRequest, afar: Option<Afar>) -> Answer {
        Answer { request, afar, chosen: Vec::new(), shown: None, is_whole: false }
    }

    fn is_question(&self) -> bool {
        self.request.kind == ApprovalKind::Question
    }

    fn text(&self) -> String {
        let choices =
            (1..).zip(&self.request.choices).filter(|_| self.is_question()).map(|(number, choice)| {
                format!(
                    "\n{} {number}. {}",
                    if self.chosen.contains(&choice.id) { "✓" } else { " " },
                    choice.label
                )
            });
        let always = self.request.always.as_ref().map(|cover| format!("\n\nAlways covers {cover}"));
        [self.request.text.clone()].into_iter().chain(choices).chain(always).collect()
    }

    fn send(&self, answer: ApprovalAnswer, context: &mut Context) {
        context.close();
        send(&self.request, self.afar.as_ref(), answer, context);
    }

    fn choose(&mut self, number: u32, context: &mut Context) {
        let Some(id) = self.request.choices.get(number as usize - 1).map(|choice| choice.id.clone()) else {
            return;
        };
        match self.chosen.iter().position(|it| *it == id) {
            _ if !self.request.multiple => {
                self.send(ApprovalAnswer { choices: vec![id], ..Default::default() }, context)
            }
            Some(place) => _ = self.chosen.remove(place),
            None => self.chosen.push(id),
        }
    }
}

impl Screen for Answer {
    fn draw(&mut self, canvas: &mut Canvas) {
        let mut lines = wrap(&self.text(), usize::from(canvas.area.width.clamp(5, WIDTH)) - 4);
        self.is_whole = self.request.answerable
            && !self.request.cut
            && self.request.parts.is_empty()
            && lines.len() + 2 <= canvas.area.height.into();
        if !self.is_whole {
            lines.insert(0, "This cannot be answered from here; o goes to its terminal.".to_owned());
        }
        let request = &self.request;
        let (asks, permits) = (self.is_whole && self.is_question(), self.is_whole && !self.is_question());
        let keys = [
            (permits, ("y", "allow")),
            (permits && request.always.is_some(), ("a", "always")),
            (!self.is_question(), ("n", "deny")),
            (asks, ("1-9", "choose")),
            (asks && request.multiple, ("Enter", "send")),
            (asks && request.free_text, ("t", "type")),
            (true, ("o", "go to")),
            (true, ("Esc", "later")),
        ];
        let keys = Vec::from_iter(keys.into_iter().filter_map(|(applies, key)| applies.then_some(key)));
        let title = format!(
            "{} asks",
            self.afar.as_ref().map_or(canvas.model.label(request.pane), |it| it.label(canvas.model))
        );
        let area = dialog(canvas, &title, (WIDTH, u16::try_from(lines.len() + 2).unwrap_or(u16::MAX)), &keys);
        for (index, line) in lines.into_iter().enumerate() {
            canvas.render(Span::styled(line, canvas.theme.text), row(area, index));
        }
        self.shown.get_or_insert_with(Instant::now);
    }

    fn key(&mut self, key: Key, context: &mut Context) {
        let decide = |decision| ApprovalAnswer { decision: Some(decision), ..Default::default() };
        match (key, self.is_question()) {
            (Key::Esc | Key::Char('q') | Key::Ctrl('c'), _) => context.close(),
            (Key::Char('o'), _) => match &self.afar {
                Some(afar) => afar.attach(context),
                None => go_to(context, self.request.pane),
            },
            _ if self.shown.is_none_or(|at| at.elapsed() < READING_TIME) => {}
            (Key::Char('n'), false) => self.send(decide(ApprovalDecision::Deny), context),
            _ if !self.is_whole => {}
            (Key::Char('y'), false) => self.send(decide(ApprovalDecision::Allow), context),
            (Key::Char('a'), false) if self.request.always.is_some() => {
                self.send(decide(ApprovalDecision::Always), context)
            }
            (Key::Char(digit @ '1'..='9'), true) => self.choose(u32::from(digit) - u32::from('0'), context),
            (Key::Enter, true) if !self.chosen.is_empty() => {
                self.send(ApprovalAnswer { choices: self.chosen.clone(), ..Default::default() }, context)
            }
            (Key::Char('t'), true) if self.request.free_text => {
                let (request, afar) = (self.request.clone(), self.afar.clone());
                context.close();
                context.open(Prompt::new("Your answer", "", move |text, context| {
                    send(
                        &request,
                        afar.as_ref(),
                        ApprovalAnswer { text: Some(text.to_owned()), ..Default::default() },
                        context,
                    );
                }));
            }
            _ => {}
        }
    }

    fn event(&mut self, event: &Event, context: &mut Context) {
        if let Event::ApprovalClosed { id, .. } | Event::ApprovalChanged { id, .. } = event
            && *id == self.request.id
        {
            context.close();
        }
    }
}
