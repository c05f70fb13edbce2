use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use hive_catalog::Entry;
use hive_core::Outcome;
use hive_core::conversation::Body;
use hive_core::event::Role;
use hive_protocol::methods::{ConversationCommand as Command, *};
use hive_protocol::{Code, Error, Event};

use super::{Draft, View, files, options, page, steer};
use crate::base::{check_text, invalid, off_the_loop};
use crate::features::Handle;
use crate::fleet::{Caller, Fleet, landing};
use crate::pane::prompts::{Obstacle, Offer};
use crate::pane::{MAX_KEY_BYTES, Pane, PaneState, check_prompt};

/// How long a read waits for a provider that has yet to give anything to show.
const FIRST_ITEMS: Duration = Duration::from_secs(2);
const CONTINUE: &str = "Continue.";
const LONGEST_MODEL: usize = 200;

impl Handle<Fleet> for ConversationRead {
    async fn handle(self, fleet: &Rc<Fleet>, _: &impl Caller) -> Result<ConversationPage, Error> {
        page::check(&self)?;
        let pane = fleet.find(&self.pane)?;
        pane.within(FIRST_ITEMS, |state| !View::of(state).is_awaited()).await?;
        page::read(&pane.state(), &fleet.generation, &self)
    }
}

impl Handle<Fleet> for ConversationSend {
    async fn handle(self, fleet: &Rc<Fleet>, call: &impl Caller) -> Result<ConversationSent, Error> {
        let pane = &fleet.find(&self.pane)?;
        let sender = Sender { fleet, call, pane, entry: pane.agent()? };
        match self.command {
            Command::Prompt { text, images, key } => sender.prompt(&text, &images, key).await,
            Command::Stop => steer::stop(&fleet.store, pane).await.map(|()| sender.sent(None, false)),
            Command::Continue => sender.go_on().await,
            Command::Model { model } => sender.switch_model(&model).await,
            Command::Edit { item, text } => sender.edit(&item, text).await,
        }
    }
}

impl Handle<Fleet> for AgentStop {
    async fn handle(self, fleet: &Rc<Fleet>, _: &impl Caller) -> Result<Done, Error> {
        let pane = fleet.find(&self.pane)?;
        if !pane.is_at_work() && pane.git().is_ok_and(|git| landing::stop_gate(fleet, &git.folder)) {
            return Ok(Done {});
        }
        steer::stop(&fleet.store, &pane).await.map(|()| Done {})
    }
}

struct Sender<'a, C> {
    fleet: &'a Fleet,
    call: &'a C,
    pane: &'a Rc<Pane>,
    entry: Entry,
}

impl<C: Caller> Sender<'_, C> {
    async fn prompt(
        &self,
        text: &str,
        images: &[String],
        key: Option<String>,
    ) -> Result<ConversationSent, Error> {
        key.as_deref().map(|key| check_text("a key", key, MAX_KEY_BYTES)).transpose()?;
        Draft::check_images(images)?;
        if let Some(missing) = images.iter().find(|image| !Path::new(image).is_file()) {
            return Err(Code::NotFound.error(format!("nothing was sent: there is no picture {missing}")));
        }
        let chat = &self.entry.agent.chat;
        if let Some(image) = images.iter().find(|image| !chat.can_attach(image)) {
            return Err(
                self.unsupported(&format!("cannot take {image}, whose path holds a space; nothing was sent"))
            );
        }
        let whole = chat.with_pictures(&options::spell_skill(self.pane, text).await?, images);
        check_prompt(&whole)?;
        steer::clear_recalled(&self.fleet.store, self.pane).await?;
        let sent = match chat.screens.iter().any(|(name, _)| whole.trim().strip_prefix('/') == Some(name)) {
            true => {
                self.pane.open_by_command(whole.trim()).await?;
                self.sent(Some(Delivery::Entered), true)
            }
            false => self.deliver(whole, key).await?,
        };
        // It is sent, so a pane that has closed or a full disk is no reason to say otherwise.
        let _ = change_draft(self.fleet, self.pane, |draft| {
            draft.note_sent(text);
            Ok(())
        });
        Ok(sent)
    }

    async fn go_on(&self) -> Result<ConversationSent, Error> {
        // However often it is asked for, a turn is continued once.
        let key = self
            .pane
            .state()
            .running()
            .map(|it| format!("continue-{}-{}", it.started.0, it.verdict().turns_started));
        // An agent that puts a prompt back into its box has left it out of the conversation.
        if let Some(prompt) = steer::clear_recalled(&self.fleet.store, self.pane).await? {
            return self.deliver(prompt, key).await;
        }
        let was_cut_short = |state: &PaneState| {
            let outcome = View::of(state).outcome().or_else(|| state.running()?.verdict().outcome);
            (state.is_at_rest() || state.has_held_prompts())
                && matches!(outcome, Some(Outcome::Interrupted | Outcome::Failed))
        };
        match self.pane.within(FIRST_ITEMS, was_cut_short).await? {
            true => {
                let text = steer::withdrawn_prompt(&self.fleet.store, self.pane)
                    .unwrap_or_else(|| CONTINUE.to_owned());
                self.deliver(text, key).await
            }
            false => {
                Err(Code::Conflict.error("nothing was sent: the last turn was neither stopped nor failed"))
            }
        }
    }

    async fn switch_model(&self, model: &str) -> Result<ConversationSent, Error> {
        let chat = &self.entry.agent.chat;
        if !chat.can_switch_model() {
            return Err(self.unsupported("switches models only in its terminal"));
        }
        if !(1..=LONGEST_MODEL).contains(&model.len()) || !model.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(invalid(format!("a model is one word of 1 to {LONGEST_MODEL} characters")));
        }
        steer::clear_recalled(&self.fleet.store, self.pane).await?;
        if let Some(menu) = &chat.model_menu {
            let name = chat.models.iter().find(|(id, _)| id == model).map_or(model, |(_, name)| name);
            let stays_open = self.pane.pick_model(menu, name).await?;
            return Ok(self.sent(Some(Delivery::Entered), stays_open));
        }
        self.deliver(chat.switch_model.as_deref().unwrap_or_default().replace("{model}", model), None).await
    }

    async fn edit(&self, item: &str, text: String) -> Result<ConversationSent, Error> {
        let chat = &self.entry.agent.chat;
        if !chat.can_rewind() {
            return Err(self.unsupported("cannot go back to an earlier message"));
        }
        let earlier = match View::of(&self.pane.state())
            .conversation
            .and_then(|it| Some(&it.main.get(item)?.body))
        {
            Some(Body::Message { role: Role::User, text, .. }) => text.clone(),
            _ => return Err(Code::NotFound.error(format!("no message of the user has the id {item:.256}"))),
        };
        check_prompt(&text)?;
        steer::clear_recalled(&self.fleet.store, self.pane).await?;
        match &chat.rewind_command {
            Some(command) => self.pane.open_by_command(command).await?,
            None => self.pane.open_by_keys(&chat.rewind_keys).await?,
        }
        change_draft(self.fleet, self.pane, |draft| {
            // What was being written stays within reach, in the history.
            draft.note_sent(&draft.text.clone());
            draft.recalled = Some(earlier);
            draft.set(text, Vec::new())
        })?;
        Ok(self.sent(None, true))
    }

    /// An agent may answer a command or a picture with a question of its own, in place of a turn.
    async fn deliver(&self, text: String, key: Option<String>) -> Result<ConversationSent, Error> {
        let pane = self.pane;
        // The chat shows the queue beside a card, and a prompt that is stored outlives its page.
        let obstacle = pane.state().obstacle();
        let waits = match obstacle {
            Some(Obstacle::Starting) => pane.state().can_come_to(&[AgentStatus::Idle]),
            obstacle => matches!(obstacle, Some(Obstacle::Dialog(_))),
        };
        let offer = if waits { Offer::queued(text, key) } else { Offer { key, ..Offer::of(text) } };
        let ticket = self.call.while_connected(pane.submit(offer)).await?;
        let sent = |delivery, shows| ConversationSent {
            prompt_id: Some(ticket.id.clone()),
            ..self.sent(Some(delivery), shows)
        };
        let is_asking = |state: &PaneState| {
            state.prompts().get(&ticket.key).is_some_and(|it| it.typed.is_some()) && state.shows_own_screen()
        };
        let keeps_asking = async || Ok::<_, Error>(!pane.within(steer::STEADY, |it| !is_asking(it)).await?);
        let asks = async {
            while pane.until(None, |it| is_asking(it).then_some(())).await.is_ok() && !keeps_asking().await? {
            }
            Ok::<_, Error>(())
        };
        let delivery = tokio::select! {
            biased;
            delivery = self.call.while_connected(ticket.delivery(pane)) => delivery?,
            Ok(()) = asks => return Ok(sent(Delivery::Entered, true)),
        };
        let shows = delivery == Delivery::Entered
            && pane.within(steer::STEADY, is_asking).await == Ok(true)
            && keeps_asking().await == Ok(true);
        Ok(sent(delivery, shows))
    }

    fn sent(&self, delivery: Option<Delivery>, show_terminal: bool) -> ConversationSent {
        ConversationSent { pane: self.pane.id, delivery, prompt_id: None, show_terminal }
    }

    fn unsupported(&self, what: &str) -> Error {
        Code::UnsupportedCapability.error(format!("{} {what}", self.entry.id()))
    }
}

fn change_draft(
    fleet: &Fleet,
    pane: &Pane,
    change: impl FnOnce(&mut Draft) -> Result<(), Error>,
) -> Result<(), Error> {
    // Nothing would ever remove the record of a pane that has closed.
    if pane.state().is_closed() {
        return Err(Code::NotFound.error(format!("pane {} was closed", pane.id)));
    }
    let mut draft = Draft::load(&fleet.store, pane.id);
    change(&mut draft)?;
    fleet.store.put(&draft)?;
    fleet.events.publish(Event::ConversationDraftChanged { pane: pane.id });
    Ok(())
}

impl Handle<Fleet> for ConversationOptions {
    async fn handle(self, fleet: &Rc<Fleet>, _: &impl Caller) -> Result<ConversationChoices, Error> {
        let pane = fleet.find(&self.pane)?;
        pane.recognise();
        options::choices(fleet, &pane).await
    }
}

impl Handle<Fleet> for ConversationFiles {
    async fn handle(self, fleet: &Rc<Fleet>, _: &impl Caller) -> Result<ConversationFileList, Error> {
        if self.query.len() > files::LONGEST_QUERY {
            return Err(
                Code::InputTooLarge.error(format!("a query has {} bytes at most", files::LONGEST_QUERY))
            );
        }
        let folder = fleet.find(&self.pane)?.state().existing_folder();
        off_the_loop(move || files::find(Path::new(&folder), &self.query)).await
    }
}

impl Handle<Fleet> for ConversationDraft {
    async fn handle(self, fleet: &Rc<Fleet>, _: &impl Caller) -> Result<ConversationDrafted, Error> {
        let Draft { text, images, history, .. } = Draft::load(&fleet.store, fleet.find(&self.pane)?.id);
        Ok(ConversationDrafted { text, images, history })
    }
}

impl Handle<Fleet> for ConversationSetDraft {
    async fn handle(self, fleet: &Rc<Fleet>, _: &impl Caller) -> Result<Done, Error> {
        let pane = fleet.find(&self.pane)?;
        change_draft(fleet, &pane, |draft| {
            let is_news = |base: &String| !["", base, &self.text].contains(&&*draft.text);
            match self.base.as_ref().is_some_and(is_news) {
                true => Err(Code::Conflict.error("another client has changed the draft")),
                false => draft.set(self.text, self.images),
            }
        })?;
        Ok(Done {})
    }
}
