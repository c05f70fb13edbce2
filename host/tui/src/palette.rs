//! Finding an action or a pane by typing.

use std::rc::Rc;

use hive_protocol::PaneId;
use hive_protocol::condition::Condition;
use hive_protocol::methods::PaneMove;

use crate::key::{Key, Mouse};
use crate::keymap::Keymap;
use crate::model::Model;
use crate::screen::{Canvas, Context, Run, Screen};
use crate::widgets::{Item, Picked, Picker, dialog};
use crate::{actions, arrange, hosts};

struct Menu<T> {
    title: String,
    picker: Picker<T>,
    choose: fn(&mut Context, T),
}

pub fn actions(keymap: &Keymap, more: Vec<Item<Run>>) -> impl Screen + use<> {
    let item = |action: &'static actions::Action| Item {
        label: action.title.to_owned(),
        detail: keymap.describe(action.name).unwrap_or_default(),
        value: Rc::new(action.run) as Run,
    };
    let items = actions::all().filter(|action| action.name != "palette").map(item).chain(more).collect();
    runs("Commands".into(), items)
}

pub fn runs(title: String, items: Vec<Item<Run>>) -> impl Screen {
    Menu { title, picker: Picker::new(items), choose: |context, run| run(context) }
}

pub fn go_to(model: &Model) -> impl Screen + use<> {
    let here = panes(model).into_iter().map(|Item { label, detail, value: pane }| Item {
        label,
        detail,
        value: Rc::new(move |context: &mut Context| arrange::focus(context, pane)) as Run,
    });
    runs("Go to".into(), here.chain(hosts::items(model)).collect())
}

/// Panes move only within their workspace.
pub fn join(model: &Model) -> impl Screen + use<> {
    let mut items = panes(model);
    items.retain(|item| model.tab().is_some_and(|tab| !tab.tree.contains(item.value)));
    let choose = |context: &mut Context, pane: PaneId| {
        let beside = context.model.focused().map(Into::into);
        let request = PaneMove { pane: Some(pane.into()), tab: None, new_tab: false, beside };
        context.send_then(request, move |_, context| arrange::focus(context, pane));
    };
    Menu { title: "Bring into this tab".into(), picker: Picker::new(items), choose }
}

fn panes(model: &Model) -> Vec<Item<PaneId>> {
    let mut items = Vec::new();
    for (workspace, panes) in model.by_urgency() {
        items.extend(panes.into_iter().map(|pane| {
            let facts = [
                pane.agent.as_deref(),
                pane.condition().map(Condition::as_str),
                pane.trouble.cause.map(|it| it.in_words()),
                Some(&workspace.name),
            ];
            let detail = Vec::from_iter(facts.into_iter().flatten()).join(" · ");
            Item { label: pane.label.clone(), detail, value: pane.pane }
        }));
    }
    items
}

impl<T: Clone> Menu<T> {
    fn follow(&self, picked: Picked, context: &mut Context) {
        if matches!(picked, Picked::Chosen | Picked::Cancelled) {
            context.close();
        }
        if let Some(value) = self.picker.selected().filter(|_| picked == Picked::Chosen) {
            (self.choose)(context, value.clone());
        }
    }
}

impl<T: Clone + 'static> Screen for Menu<T> {
    fn draw(&mut self, canvas: &mut Canvas) {
        let area =
            dialog(canvas, &self.title, (64, 18), &[("↑↓", "move"), ("Enter", "choose"), ("Esc", "close")]);
        self.picker.draw(canvas, area, "There is no other pane");
    }

    fn key(&mut self, key: Key, context: &mut Context) {
        let picked = self.picker.key(key);
        self.follow(picked, context);
    }

    fn paste(&mut self, text: &str, _: &mut Context) {
        self.picker.paste(text);
    }

    fn mouse(&mut self, mouse: Mouse, context: &mut Context) {
        let picked = self.picker.mouse(mouse);
        self.follow(picked, context);
    }
}
