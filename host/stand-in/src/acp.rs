//! `acme --acp`: the same turns and the same journal, over the Agent Client Protocol.

use std::io::{self, Write};
use std::process::{Command, ExitCode, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use crate::options::{Knobs, Options};
use crate::store::{self, Outcome, Record, Store, new_id};
use crate::turn::{self, Dialog, Phase, Task};

const MODELS: [&str; 2] = ["acme-1", "acme-mini"];

struct Server {
    options: Options,
    knobs: Knobs,
    messages: Receiver<Value>,
    session: Option<(String, Store)>,
}

pub fn serve(options: Options) -> Result<ExitCode> {
    let (sender, messages) = mpsc::channel();
    std::thread::spawn(move || {
        let lines = io::stdin().lines().map_while(Result::ok);
        lines.filter_map(|line| serde_json::from_str(&line).ok()).try_for_each(|it| sender.send(it))
    });
    let mut server = Server { options, knobs: Knobs::from_environment()?, messages, session: None };
    while let Ok(message) = server.messages.recv() {
        if let (Some(method), Some(id)) = (message["method"].as_str(), message.get("id")) {
            send(match server.answer(method, &message["params"]) {
                Ok(result) => json!({"id": id, "result": result}),
                Err(error) => json!({"id": id, "error": {"code": -32603, "message": format!("{error:#}")}}),
            })?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn send(mut message: Value) -> io::Result<()> {
    message["jsonrpc"] = "2.0".into();
    writeln!(io::stdout(), "{message}")
}

impl Server {
    fn answer(&mut self, method: &str, params: &Value) -> Result<Value> {
        match method {
            "initialize" => {
                let abilities = json!({"loadSession": true, "promptCapabilities": {"image": true},
                    "sessionCapabilities": {"list": {}}});
                Ok(json!({"protocolVersion": 1, "agentCapabilities": abilities}))
            }
            "session/new" | "session/load" => self.open(params["sessionId"].as_str()),
            "session/list" => {
                // One to a page, so that a client has to turn them.
                let index = params["cursor"].as_str().map_or(Ok(0), str::parse)?;
                let all = store::sessions(&self.knobs.home);
                let page: Vec<_> =
                    all.get(index).iter().map(|(id, cwd)| json!({"sessionId": id, "cwd": cwd})).collect();
                Ok(
                    json!({"sessions": page, "nextCursor": all.get(index + 1).map(|_| (index + 1).to_string())}),
                )
            }
            "session/set_config_option" => {
                let model =
                    MODELS.iter().find(|model| params["value"] == **model).context("no such model")?;
                self.store()?.model = (*model).to_owned();
                Ok(json!({"configOptions": self.config_options()?}))
            }
            "session/prompt" => {
                let text = params["prompt"][0]["text"].as_str().unwrap_or_default();
                self.store()?.append(Record::Prompt { id: new_id(), text: text.to_owned() })?;
                let phase = turn::plan(text, &self.knobs);
                let (error, outcome) = (phase.error(), self.work(phase)?);
                self.store()?.append_end(outcome, error.clone())?;
                match outcome {
                    Outcome::Finished => Ok(json!({"stopReason": "end_turn"})),
                    Outcome::Interrupted => Ok(json!({"stopReason": "cancelled"})),
                    Outcome::Failed => bail!(error.map(|it| it.message).unwrap_or_default()),
                }
            }
            _ => bail!("unknown method {method}"),
        }
    }

    fn store(&mut self) -> Result<&mut Store> {
        Ok(&mut self.session.as_mut().context("no session is open")?.1)
    }

    fn open(&mut self, stored: Option<&str>) -> Result<Value> {
        let id = stored.map_or_else(new_id, str::to_owned);
        *if stored.is_some() { &mut self.options.resume } else { &mut self.options.session_id } =
            Some(id.clone());
        let store = Store::open(self.knobs.home.clone(), &self.options)?;
        let past = store.entries.iter().filter_map(|entry| match &entry.record {
            Record::Prompt { text, .. } => Some(chunk("user_message_chunk", text)),
            Record::Reply { text, .. } => Some(chunk("agent_message_chunk", text)),
            _ => None,
        });
        let commands = json!([{"name": "review", "description": "Review the changes"}]);
        let commands = json!({"sessionUpdate": "available_commands_update", "availableCommands": commands});
        let updates: Vec<Value> = past.chain([commands]).collect();
        self.session = Some((id.clone(), store));
        updates.into_iter().try_for_each(|update| self.update(update))?;
        Ok(json!({"sessionId": id, "configOptions": self.config_options()?}))
    }

    fn config_options(&mut self) -> Result<Value> {
        let options = MODELS.map(|model| json!({"value": model, "name": model}));
        Ok(json!([{"id": "model", "name": "Model", "category": "model", "type": "select",
            "currentValue": self.store()?.model, "options": options}]))
    }

    fn update(&self, update: Value) -> io::Result<()> {
        let session = self.session.as_ref().map(|(id, _)| id);
        send(json!({"method": "session/update", "params": {"sessionId": session, "update": update}}))
    }

    fn work(&mut self, phase: Phase) -> Result<Outcome> {
        match phase {
            Phase::Asking(Dialog::Permission { id, command }) => self.run(id, command),
            Phase::Asking(dialog) => self.ask(dialog.wording().0),
            Phase::Working(work) => match work.task {
                Task::Reply { text, over } => self.reply(&text, over),
                Task::Hang => Ok(self.messages.recv().map(|_| Outcome::Interrupted)?),
                _ => Ok(Outcome::Failed),
            },
            _ => Ok(Outcome::Failed),
        }
    }

    fn reply(&mut self, text: &str, over: Duration) -> Result<Outcome> {
        let words: Vec<&str> = text.split_inclusive(' ').collect();
        for word in &words {
            // During a turn, all that a client has to say is to cancel it.
            if !over.is_zero() && self.messages.recv_timeout(over / words.len() as u32).is_ok() {
                return Ok(Outcome::Interrupted);
            }
            self.update(chunk("agent_message_chunk", word))?;
        }
        let (id, text) = (new_id(), text.to_owned());
        self.store()?.append(Record::Reply { id, text, input_tokens: 0, output_tokens: words.len() })?;
        Ok(Outcome::Finished)
    }

    fn ask(&mut self, question: &str) -> Result<Outcome> {
        let fields =
            json!({"answer": {"type": "string", "enum": ["Yes", "No"]}, "other": {"type": "string"}});
        let params = json!({"mode": "form", "message": question, "requestedSchema": {"properties": fields}});
        send(json!({"id": new_id(), "method": "elicitation/create", "params": params}))?;
        let content = self.messages.recv()?["result"]["content"].clone();
        match content["answer"].as_str().or(content["other"].as_str()) {
            Some(answer) => self.reply(&format!("You chose {answer}."), Duration::ZERO),
            None => Ok(Outcome::Interrupted),
        }
    }

    fn run(&mut self, id: String, command: String) -> Result<Outcome> {
        let call =
            json!({"toolCallId": id, "title": command, "kind": "execute", "rawInput": {"command": command}});
        let options = [("yes", "Yes", "allow_once"), ("no", "No", "reject_once")]
            .map(|(id, name, kind)| json!({"optionId": id, "name": name, "kind": kind}));
        let session = self.session.as_ref().map(|(id, _)| id);
        let params = json!({"sessionId": session, "toolCall": call, "options": options});
        send(json!({"id": id, "method": "session/request_permission", "params": params}))?;
        self.store()?.append(Record::Tool { id: id.clone(), command: command.clone() })?;
        if self.messages.recv()?["result"]["outcome"]["optionId"] != "yes" {
            return Ok(Outcome::Interrupted);
        }
        let ran = Command::new("/bin/sh").args(["-c", &command]).stdin(Stdio::null()).output()?;
        let (ok, output) = (ran.status.success(), String::from_utf8_lossy(&ran.stdout).into_owned());
        let content = json!([{"type": "content", "content": {"type": "text", "text": output}}]);
        let status = if ok { "completed" } else { "failed" };
        self.update(
            json!({"sessionUpdate": "tool_call_update", "toolCallId": id, "status": status, "content": content}),
        )?;
        self.store()?.append(Record::Result { id, ok, output })?;
        self.reply("Done.", Duration::ZERO)
    }
}

fn chunk(kind: &str, text: &str) -> Value {
    json!({"sessionUpdate": kind, "content": {"type": "text", "text": text}})
}
