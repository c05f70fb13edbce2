//! Choosing the value of a launch option, above the screen that needs it.

use hive_protocol::methods::AgentOption;

use super::Frame;
use crate::key::{Key, Mouse};
use crate::screen::Canvas;
use crate::widgets::{Item, Picked, Picker};

pub struct Chooser {
    option: AgentOption,
    /// What applies without a choice.
    otherwise: String,
    picker: Picker<String>,
    frame: Frame,
}

pub enum Chose {
    /// An option's id and its value, which is empty for no choice.
    Value(String, String),
    Nothing,
}

impl Chooser {
    pub fn new(option: &AgentOption, current: Option<&str>, otherwise: String) -> Chooser {
        let mut option = option.clone();
        let own = current.filter(|current| !option.choices.iter().any(|it| it == current));
        option.choices.extend(own.map(str::to_owned));
        let mut chooser =
            Chooser { option, otherwise, picker: Picker::new(Vec::new()), frame: Frame::default() };
        chooser.list();
        chooser.picker.select(|value| Some(value.as_str()) == current);
        chooser
    }

    /// Takes the values that the agent's program has named since this was opened.
    pub fn learn(&mut self, options: &[AgentOption]) {
        let values = options.iter().filter(|it| it.id == self.option.id).flat_map(|it| &it.choices);
        let new: Vec<String> = values.filter(|it| !self.option.choices.contains(it)).cloned().collect();
        self.option.choices.extend(new);
        let selected = self.picker.selected().cloned();
        self.list();
        self.picker.select(|value| Some(value) == selected.as_ref());
    }

    fn list(&mut self) {
        let item = |label: &str, detail: &str, value: &str| Item {
            label: label.to_owned(),
            detail: detail.to_owned(),
            value: value.to_owned(),
        };
        let (typed, choices) = (self.picker.query().trim(), &self.option.choices);
        let mut items: Vec<_> =
            typed.is_empty().then(|| item(&self.otherwise, "no choice", "")).into_iter().collect();
        let (exact, others): (Vec<_>, Vec<_>) = choices.iter().partition(|value| *value == typed);
        items.extend(exact.iter().chain(&others).map(|value| item(value, "", value)));
        if self.option.free_text && !typed.is_empty() && exact.is_empty() {
            items.push(item(typed, "as typed", typed));
        }
        self.picker.set_items(items);
    }

    pub fn draw(&mut self, canvas: &mut Canvas) {
        let height = self.option.choices.len().clamp(2, 12) as u16 + 5;
        let title =
            format!("{}{}", self.option.label, if self.option.free_text { ": choose or type" } else { "" });
        let area =
            self.frame.draw(canvas, &title, (52, height), &[(Key::Enter, "choose"), (Key::Esc, "back")]);
        self.picker.draw(canvas, area, "No values");
    }

    pub fn key(&mut self, key: Key) -> Option<Chose> {
        let before = self.picker.query().to_owned();
        let picked = self.picker.key(key);
        if self.picker.query() != before {
            self.list();
        }
        self.outcome(picked)
    }

    pub fn paste(&mut self, text: &str) {
        self.picker.paste(text);
        self.list();
    }

    pub fn mouse(&mut self, mouse: Mouse) -> Option<Chose> {
        if let Some(key) = self.frame.clicked(mouse) {
            return self.key(key);
        }
        let picked = self.picker.mouse(mouse);
        self.outcome(picked)
    }

    fn outcome(&self, picked: Picked) -> Option<Chose> {
        match picked {
            Picked::Chosen => Some(Chose::Value(self.option.id.clone(), self.picker.selected()?.clone())),
            Picked::Cancelled => Some(Chose::Nothing),
            Picked::Moved | Picked::Ignored => None,
        }
    }
}
