//! Styles by their purpose.

use hive_protocol::condition::Condition;
use hive_protocol::methods::AgentStatus;
use ratatui::style::{Color, Modifier, Style};
use ratatui::text::Span;

#[derive(Clone, Debug, PartialEq)]
pub struct Theme {
    pub text: Style,
    /// Details and hints.
    pub muted: Style,
    pub heading: Style,
    /// Keys, and whatever has the focus.
    pub accent: Style,
    pub border: Style,
    /// Laid over the chosen row of a list.
    pub selected: Style,
    pub good: Style,
    pub warning: Style,
    pub error: Style,
    pub blocked: Style,
    pub done: Style,
    pub working: Style,
    pub idle: Style,
}

/// Made of the terminal's own colours, so that it suits a light and a dark one.
impl Default for Theme {
    fn default() -> Theme {
        let colour = |colour| Style::new().fg(colour);
        Theme {
            accent: colour(Color::Blue).bold(),
            good: colour(Color::Green),
            warning: colour(Color::Yellow),
            error: colour(Color::Red),
            blocked: colour(Color::Red).bold(),
            done: colour(Color::Green).bold(),
            working: colour(Color::Yellow),
            ..Theme::plain()
        }
    }
}

impl Theme {
    /// For `NO_COLOR`.
    pub fn plain() -> Theme {
        let (none, bold, dim) = (Style::new(), Style::new().bold(), Style::new().dim());
        Theme {
            text: none,
            muted: dim,
            heading: bold,
            accent: bold,
            border: dim,
            selected: none.fg(Color::Reset).reversed().remove_modifier(Modifier::DIM),
            good: none,
            warning: bold,
            error: bold,
            blocked: bold,
            done: bold,
            working: none,
            idle: dim,
        }
    }

    /// The default, with the chosen row a shade off the terminal's background.
    pub fn on(background: [u8; 3]) -> Theme {
        let is_light = background.iter().map(|part| u32::from(*part)).sum::<u32>() > 384;
        let [red, green, blue] =
            background.map(|part| if is_light { part.saturating_sub(26) } else { part.saturating_add(30) });
        Theme { selected: Style::new().bg(Color::Rgb(red, green, blue)), ..Theme::default() }
    }

    /// As [`Theme::mark`], for an agent whose turn may have failed.
    pub fn mark_of(&self, condition: Option<Condition>) -> Span<'static> {
        match condition {
            Some(Condition::Failed) => Span::styled("✗", self.blocked),
            Some(Condition::Held) => Span::styled("‖", self.warning),
            Some(Condition::Asleep) => Span::styled("z", self.muted),
            Some(Condition::Plain(status)) => self.mark(Some(status)),
            None => self.mark(None),
        }
    }

    /// A status as a shape and a colour.
    pub fn mark(&self, status: Option<AgentStatus>) -> Span<'static> {
        match status {
            Some(AgentStatus::Blocked) => Span::styled("▲", self.blocked),
            Some(AgentStatus::Done) => Span::styled("✓", self.done),
            Some(AgentStatus::Working) => Span::styled("●", self.working),
            Some(AgentStatus::Idle) => Span::styled("○", self.idle),
            Some(AgentStatus::Unknown) => Span::styled("?", self.muted),
            None => Span::styled("$", self.muted),
        }
    }
}
