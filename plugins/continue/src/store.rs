//! A session is one JSON file, which names no process and holds no time.

use hive_sdk::{
    Agent, Binding, Bond, Fields, Files, History, Json, Millis, Place, Result, Sink, Stored, StoredPrompt,
    Summary,
    jsonl::{self, Raw},
    one_line,
};
use serde::Deserialize;

use crate::Continue;

pub const ROOT: &str = "continue";
const INDEX: &str = "sessions/sessions.json";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Session<'a> {
    #[serde(default)]
    title: Json,
    #[serde(default)]
    workspace_directory: Json,
    #[serde(default)]
    pub usage: Json,
    #[serde(borrow)]
    pub history: Vec<&'a Raw>,
}

pub fn item(raw: &&Raw) -> Json {
    jsonl::parse(raw.get()).unwrap_or_default()
}

impl Session<'_> {
    /// An editor gives it as a URL.
    fn folder(&self) -> Option<&str> {
        self.workspace_directory.filled().map(|it| it.strip_prefix("file://").unwrap_or(it))
    }

    fn prompts(&self) -> impl DoubleEndedIterator<Item = String> {
        let messages = self.history.iter().map(|raw| item(raw)["message"].take());
        messages.filter(|message| message["role"] == "user").map(|message| message["content"].words())
    }
}

/// When the session was first saved.
pub fn created(files: &dyn Files, session: &str) -> Option<Millis> {
    let index: Json = jsonl::parse(&files.text(&Place::new(ROOT, INDEX)).ok()??).ok()?;
    index.items().iter().find(|entry| entry["sessionId"] == session)?["dateCreated"].text().parse().ok()
}

impl History for Continue {
    fn scan(files: &dyn Files) -> Result<Vec<Stored>> {
        let all = files.list(ROOT, "sessions/*.json")?.into_iter();
        Ok(all.filter(|entry| entry.place.path != INDEX).map(Stored::from).collect())
    }

    fn describe(files: &dyn Files, key: &str) -> Result<Option<Summary>> {
        let place = Place::new(ROOT, key);
        let Some(text) = files.text(&place)? else { return Ok(None) };
        let session: Session = jsonl::parse(&text)?;
        let title =
            session.title.filled().filter(|title| !["Untitled Session", "New Session"].contains(title));
        Ok(Some(Summary {
            id: place.stem().to_owned(),
            cwd: session.folder().map(Into::into),
            title: title.map(Into::into).or_else(|| session.prompts().next()).map(|it| one_line(&it)),
            parent: None,
        }))
    }
}

impl Binding for Continue {
    fn bind(agent: &dyn Agent, files: &dyn Files, _: &mut dyn Sink) -> Result<Bond> {
        Bond::by_prompt(agent, &[], |process, since| {
            let mut prompts = Vec::new();
            for entry in files.follow(ROOT, "sessions/*.json")?.into_iter().filter(|it| it.modified >= since)
            {
                let text = files.text(&entry.place)?.unwrap_or_default();
                let session =
                    jsonl::parse::<Session>(&text).ok().filter(|it| it.folder() == process.cwd.as_deref());
                let last = session.and_then(|session| session.prompts().next_back());
                prompts.extend(last.map(|text| StoredPrompt { session: entry.place.stem().into(), text }));
            }
            Ok(prompts)
        })
    }
}
