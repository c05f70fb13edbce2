//! What a bridge draws on its terminal: a plain transcript, an input line, and its state in `OSC 7501`.

use std::fmt::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hive_core::Outcome;
use hive_core::event::Role;
use hive_core::plain;
use unicode_width::UnicodeWidthChar;

use crate::wire::{Record, Request};

const FAINT: &str = "2";
const BOLD: &str = "1";
const REPORTED_CHARS: usize = 300;

#[derive(Default)]
pub struct Console {
    out: String,
    /// The message on whose last line the cursor stands.
    open: Option<String>,
    shows_input: bool,
    is_up: bool,
    is_working: bool,
    /// Calls that were shown, and whether their end was.
    tools: Vec<(String, bool)>,
    pub request: Option<Request>,
}

impl Console {
    pub fn new(label: &str) -> Console {
        let mut console = Console { out: "\x1b[?2004h".to_owned(), ..Console::default() };
        console.line(FAINT, &format!("{label} over ACP. Esc stops a turn, Ctrl+D leaves."));
        console
    }

    pub fn show(&mut self, record: &Record) {
        match record {
            Record::Session(session) if session.id.is_some() && !self.is_up => {
                self.is_up = true;
                self.report("idle");
            }
            Record::TurnStarted { .. } => {
                self.is_working = true;
                self.report("working");
            }
            Record::TurnEnded { outcome, detail } => self.end_turn(*outcome, detail.as_deref()),
            Record::Text { id, role, text } => {
                let (style, mark) = match role {
                    Role::User => (BOLD, "❯ "),
                    Role::Assistant => ("0", ""),
                    Role::Reasoning | Role::Notice => (FAINT, ""),
                };
                if self.open.as_ref() != Some(id) {
                    self.line("0", "");
                    self.write(style, mark);
                    self.open = Some(id.clone());
                }
                self.write(style, text);
            }
            Record::Tool(tool) => {
                let shown = (tool.id.clone(), tool.outcome.is_some());
                if !self.tools.contains(&shown) {
                    self.tools.push(shown);
                    let mark =
                        tool.outcome.map_or("●", |it| if it == Outcome::Finished { "✓" } else { "✗" });
                    self.line(FAINT, &format!("{mark} {}", tool.summary));
                }
            }
            Record::Asking { request } => self.ask(request.clone()),
            _ => {}
        }
    }

    fn end_turn(&mut self, outcome: Outcome, detail: Option<&str>) {
        self.is_working = false;
        self.tools.clear();
        match outcome {
            Outcome::Finished => {}
            Outcome::Interrupted => self.line(FAINT, "Stopped."),
            Outcome::Failed => self.line(BOLD, &format!("Failed: {}", detail.unwrap_or_default())),
        }
        self.line("0", "");
        self.report(match outcome {
            Outcome::Finished => "done",
            Outcome::Interrupted => "idle",
            Outcome::Failed => "error",
        });
    }

    fn ask(&mut self, request: Option<Request>) {
        match &request {
            Some(request) => {
                let (kind, opening) =
                    request.question.as_ref().map_or(("permission", "Allow this? "), |_| ("question", ""));
                self.line(BOLD, &format!("{opening}{}", request.text()));
                for (number, choice) in (1..).zip(&request.choices) {
                    self.line("0", &format!("  {number}. {}", choice.label));
                }
                let what = match &request.question {
                    Some(_) if request.choices.is_empty() => "your answer",
                    Some(question) if question.multiple => "numbers, with commas between,",
                    Some(question) if question.free_text => "a number or your own answer,",
                    _ => "a number",
                };
                self.line(FAINT, &format!("Type {what} and Enter."));
                let text: String = request.text().chars().take(REPORTED_CHARS).collect();
                self.report(&format!("blocked:kind={kind}:msg={}", STANDARD.encode(text)));
            }
            None => self.report(if self.is_working { "working" } else { "idle" }),
        }
        self.request = request;
    }

    pub fn line(&mut self, style: &str, text: &str) {
        self.end_message();
        self.write(style, text);
        self.out.push_str("\r\n");
    }

    fn end_message(&mut self) {
        if self.open.take().is_some() {
            self.out.push_str("\r\n");
        }
    }

    /// An agent's text is never a command to the terminal.
    fn write(&mut self, style: &str, text: &str) {
        if std::mem::take(&mut self.shows_input) {
            self.out.push_str("\r\x1b[K");
        }
        let text = plain::lines(text);
        let _ = write!(self.out, "\x1b[{style}m{}\x1b[m", text.replace('\n', "\r\n"));
    }

    fn report(&mut self, state: &str) {
        let _ = write!(self.out, "\x1b]7501;state={state}:app=hive\x1b\\");
    }

    /// All that is new, and then the end of the draft, if it is the user's turn.
    pub fn take(&mut self, draft: &str, columns: usize) -> String {
        if self.is_up && (!self.is_working || self.request.is_some()) {
            self.end_message();
            let mut room = columns.saturating_sub(3);
            let shown = draft.chars().rev().map(|c| if c.is_control() { '↵' } else { c });
            let fits = |c: &char| room.checked_sub(c.width().unwrap_or(0)).map(|left| room = left).is_some();
            let tail: Vec<char> = shown.take_while(fits).collect();
            self.write("0", &format!("❯ {}", tail.iter().rev().collect::<String>()));
            self.shows_input = true;
        }
        std::mem::take(&mut self.out)
    }
}
