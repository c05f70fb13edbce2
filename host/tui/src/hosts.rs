//! The agents of saved hosts: answering, prompting and attaching to them.

use std::rc::Rc;

use hive_hosts::SavedHost;
use hive_protocol::PaneId;
use hive_protocol::condition::{Condition, Urgency};
use hive_protocol::methods::{ApprovalRequest, ConversationCommand, ConversationSend, PaneSeen, PaneSummary};

use crate::model::Model;
use crate::palette;
use crate::screen::{Command, Context, Run};
use crate::views::Answer;
use crate::widgets::{Item, Prompt};

/// A pane of a saved host.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Afar {
    pub host: String,
    pub pane: PaneId,
}

impl Afar {
    pub fn find<'a>(&self, model: &'a Model) -> Option<(&'a SavedHost, &'a PaneSummary)> {
        let host = model.hosts.iter().find(|host| host.name == self.host)?;
        Some((host, host.listing.panes.iter().find(|summary| summary.pane == self.pane)?))
    }

    pub fn label(&self, model: &Model) -> String {
        format!(
            "{} on {}",
            self.find(model).map_or("a closed pane", |(_, summary)| &summary.label),
            self.host
        )
    }

    pub fn requests<'a>(&self, model: &'a Model) -> Vec<&'a ApprovalRequest> {
        let all = self.find(model).into_iter().flat_map(|(host, _)| &host.listing.requests);
        all.filter(|request| request.pane == self.pane).collect()
    }

    pub fn attach(&self, context: &mut Context) {
        context.close_all();
        context.command(Command::Attach(self.clone()));
    }

    fn prompt(&self, context: &mut Context) {
        let (afar, title) = (self.clone(), format!("Prompt {}", self.label(context.model)));
        context.open(Prompt::new(&title, "", move |text, context| {
            let command =
                ConversationCommand::Prompt { text: text.to_owned(), images: Vec::new(), key: None };
            context.send_to(&afar.host, ConversationSend { pane: afar.pane.into(), command });
        }));
    }
}

/// A host's panes, with whatever needs a person first.
pub fn by_urgency(host: &SavedHost) -> Vec<&PaneSummary> {
    let mut panes = Vec::from_iter(&host.listing.panes);
    panes.sort_by_key(|pane| (pane.urgency(), pane.status.is_none(), pane.pane));
    panes
}

fn all(model: &Model) -> impl Iterator<Item = (&SavedHost, &PaneSummary)> {
    model.hosts.iter().flat_map(|host| by_urgency(host).into_iter().map(move |pane| (host, pane)))
}

/// The most urgent of those that need a person.
pub fn next_waiting(model: &Model) -> Option<(Urgency, Afar)> {
    let waiting = all(model).filter(|(_, pane)| pane.urgency() < Urgency::Calm);
    let (host, pane) = waiting.min_by_key(|(_, pane)| (pane.urgency(), pane.since_ms))?;
    Some((pane.urgency(), Afar { host: host.name.clone(), pane: pane.pane }))
}

/// For **Go to**.
pub fn items(model: &Model) -> impl Iterator<Item = Item<Run>> {
    all(model).map(|(host, pane)| {
        let condition =
            if host.stale.is_some() { Some("stale") } else { pane.condition().map(Condition::as_str) };
        let facts = [pane.agent.as_deref(), condition, Some(&host.name)];
        let afar = Afar { host: host.name.clone(), pane: pane.pane };
        Item {
            label: pane.label.clone(),
            detail: Vec::from_iter(facts.into_iter().flatten()).join(" · "),
            value: Rc::new(move |context: &mut Context| visit(context, afar.clone())) as Run,
        }
    })
}

/// Offers what can be done with the pane.
pub fn visit(context: &mut Context, afar: Afar) {
    let Some((host, summary)) = afar.find(context.model) else { return };
    if let Some(stale) = &host.stale {
        let reason = stale.reason.as_deref().unwrap_or_default();
        return context.fail(format!("{} cannot be reached: {reason}", host.name));
    }
    let item = |label: &str, detail: &str, run: fn(&Afar, &mut Context)| {
        let afar = afar.clone();
        Item {
            label: label.into(),
            detail: detail.into(),
            value: Rc::new(move |it: &mut Context| run(&afar, it)) as Run,
        }
    };
    let answer = |afar: &Afar, context: &mut Context| match afar.requests(context.model).first() {
        Some(&request) => context.open(Answer::new(request.clone(), Some(afar.clone()))),
        None => context.toast("It asks nothing any more"),
    };
    let items = [
        afar.requests(context.model).first().map(|request| item("Answer", &request.text, answer)),
        summary.status.map(|_| item("Prompt", "", Afar::prompt)),
        Some(item("Attach", "Ctrl+] comes back", Afar::attach)),
    ];
    context.send_to(&afar.host, PaneSeen { pane: afar.pane.into() });
    context.open(palette::runs(afar.label(context.model), items.into_iter().flatten().collect()));
}
