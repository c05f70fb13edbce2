//! What a chat with a pane can offer.

use hive_agents::probe::Probe;
use hive_catalog::Entry;
use hive_protocol::Error;
use hive_protocol::methods::{ConversationChoices, ConversationModel, SlashCommand, SlashCommandKind};

use super::commands::{self, Surroundings};
use crate::base::{Room, off_the_loop};
use crate::fleet::Fleet;
use crate::pane::Pane;

pub async fn choices(fleet: &Fleet, pane: &Pane) -> Result<ConversationChoices, Error> {
    let Some((entry, around)) = agent_in(pane) else {
        return Ok(ConversationChoices { models: Vec::new(), commands: Vec::new(), can_edit: false });
    };
    let cache = fleet.places.paths.cache.clone();
    off_the_loop(move || {
        let (chat, mut room) = (&entry.agent.chat, Room::of_frame());
        let mut models = chat.models.clone();
        if let Some(option) = entry.agent.option("model").ok().filter(|it| it.list.is_some())
            && chat.can_switch_model()
            && let Some(path) = around.env.get("PATH")
            && let Ok(mut probe) = Probe::start(&entry, path.as_ref(), &cache)
        {
            let listed = probe.values(option).into_iter();
            models.extend(
                listed.filter(|id| chat.models.iter().all(|it| it.0 != *id)).map(|id| (id.clone(), id)),
            );
        }
        let models = models.into_iter().filter(|_| chat.can_switch_model());
        ConversationChoices {
            models: room.keep(models.map(|(id, name)| ConversationModel { id, name })),
            commands: room.keep(commands::list(chat, &around)),
            can_edit: chat.can_rewind(),
        }
    })
    .await
}

/// A prompt that starts with `/skill`, as the agent wants it. Any other stays as it is.
pub async fn spell_skill(pane: &Pane, text: &str) -> Result<String, Error> {
    let word = text.split(char::is_whitespace).next().unwrap_or_default();
    let Some((name, (entry, around))) = word.strip_prefix('/').and_then(|name| Some((name, agent_in(pane)?)))
    else {
        return Ok(text.to_owned());
    };
    let Some(spelling) = entry.agent.chat.run_skill.clone() else { return Ok(text.to_owned()) };
    let known = off_the_loop(move || commands::list(&entry.agent.chat, &around)).await?;
    let is_it = |it: &SlashCommand| it.name == name && it.kind == SlashCommandKind::Skill;
    Ok(match known.iter().any(is_it) {
        // The space closes the list of completions, which would take the Enter.
        true => format!("{} {}", spelling.replace("{name}", name), text[word.len()..].trim_start()),
        false => text.to_owned(),
    })
}

fn agent_in(pane: &Pane) -> Option<(Entry, Surroundings)> {
    let state = pane.state();
    let resident = state.running()?;
    let env = resident.pid.map(hive_os::process::environment).unwrap_or_default();
    Some((resident.entry.clone(), Surroundings { cwd: state.existing_folder().into(), env }))
}
