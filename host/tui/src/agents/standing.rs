//! The answers that stand for later requests, to read and to withdraw.

use hive_protocol::Event;
use hive_protocol::methods::{ApprovalDecision, ApprovalStanding, ApprovalWithdraw, StandingAnswer};

use crate::key::{Key, Mouse};
use crate::screen::{Canvas, Context, Screen};
use crate::widgets::{Confirm, Item, Picked, Picker, dialog};

pub struct Standing {
    picker: Picker<StandingAnswer>,
}

impl Default for Standing {
    fn default() -> Standing {
        Standing { picker: Picker::new(Vec::new()) }
    }
}

fn described(answer: &StandingAnswer) -> String {
    let verb = if answer.decision == ApprovalDecision::Never { "Deny" } else { "Allow" };
    format!("{verb} {}", answer.covers)
}

impl Standing {
    fn follow(&self, picked: Picked, context: &mut Context) {
        match (picked, self.picker.selected()) {
            (Picked::Chosen, Some(answer)) => {
                let id = answer.id.clone();
                let withdraw = move |context: &mut Context| context.send(ApprovalWithdraw { id: id.clone() });
                context.open(Confirm::new("Withdraw this answer?", &described(answer), withdraw));
            }
            (Picked::Cancelled, _) => context.close(),
            _ => {}
        }
    }
}

impl Screen for Standing {
    fn load(&mut self, context: &mut Context) {
        context.call(ApprovalStanding::default(), |screen: &mut Standing, reply, context| match reply {
            Ok(standing) => {
                let item = |answer: StandingAnswer| {
                    let pane = context.model.summary(answer.pane).map_or("", |pane| &pane.label);
                    Item {
                        label: described(&answer),
                        detail: format!("{} · {pane}", answer.tool),
                        value: answer,
                    }
                };
                screen.picker.set_items(standing.answers.into_iter().map(item).collect());
            }
            Err(error) => context.fail(error),
        });
    }

    fn draw(&mut self, canvas: &mut Canvas) {
        let keys = [("↑↓", "move"), ("Enter", "withdraw"), ("Esc", "close")];
        let area = dialog(canvas, "Standing answers", (76, 18), &keys);
        self.picker.draw(canvas, area, "No answer stands for later requests");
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

    fn event(&mut self, event: &Event, context: &mut Context) {
        if matches!(event, Event::ApprovalStandingChanged { .. } | Event::PaneClosed { .. }) {
            self.load(context);
        }
    }
}
