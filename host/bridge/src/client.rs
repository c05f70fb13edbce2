//! The client's side of one ACP session. Messages and commands go in; messages and records come out.

use std::collections::{HashMap, VecDeque};

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::schema::{
    CancelNotification, InitializeRequest, InitializeResponse, LoadSessionRequest, NewSessionRequest,
    PermissionOptionKind as Kind, PromptRequest, RequestPermissionOutcome, RequestPermissionRequest,
    RequestPermissionResponse, SelectedPermissionOutcome, SessionUpdate,
};
use hive_core::Outcome;
use hive_core::event::Role;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::models::Models;
use crate::plan::Plan;
use crate::prompt;
use crate::questions::Form;
use crate::updates::Transcript;
use crate::wire::{Choice, Command, Named, Record, Reply, Request, Session, Tool};

pub const METHOD_NOT_FOUND: i32 = -32601;
const INVALID_PARAMS: i32 = -32602;
/// Limit on ACP: open requests for permission. More are answered as cancelled.
const MOST_OPEN_REQUESTS: usize = 64;

#[derive(Debug, PartialEq)]
pub enum Effect {
    ToAgent(Value),
    Tell(Record),
    /// No session will open.
    GiveUp(String),
}

enum Call {
    Initialize,
    Open,
    Prompt,
    SetModel(String),
}

pub struct Client {
    plan: Plan,
    effects: Vec<Effect>,
    calls: HashMap<u64, Call>,
    next_number: u64,
    session: Session,
    model_option: Option<String>,
    takes_pictures: bool,
    transcript: Transcript,
    is_cancelling: bool,
    requests: VecDeque<Open>,
}

struct Open {
    /// The answer must bear it.
    id: Value,
    request: Request,
    form: Option<Form>,
}

impl Client {
    pub fn new(plan: Plan) -> Client {
        let mut client = Client {
            plan,
            effects: Vec::new(),
            calls: HashMap::new(),
            next_number: 1,
            session: Session::default(),
            model_option: None,
            takes_pictures: false,
            transcript: Transcript::default(),
            is_cancelling: false,
            requests: VecDeque::new(),
        };
        let mut greeting = json!(InitializeRequest::new(ProtocolVersion::V1));
        greeting["clientCapabilities"]["elicitation"] = json!({"form": {}});
        client.call(Call::Initialize, "initialize", greeting);
        client
    }

    pub fn take_effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.effects)
    }

    fn is_in_turn(&self) -> bool {
        self.calls.values().any(|call| matches!(call, Call::Prompt))
    }

    pub fn is_ready(&self) -> bool {
        self.session.id.is_some() && self.calls.is_empty()
    }

    /// Only while it is ready.
    pub fn prompt(&mut self, text: &str) {
        let Some(session) = self.session.id.clone() else { return };
        if let Some(model) = text.strip_prefix("/model ").filter(|_| !self.session.models.is_empty()) {
            return self.set_model(model.trim().to_owned());
        }
        self.is_cancelling = false;
        self.tell(Record::TurnStarted { id: self.next_number.to_string() });
        self.say(Role::User, text);
        let request = PromptRequest::new(session, prompt::blocks(text, self.takes_pictures));
        self.call(Call::Prompt, "session/prompt", request);
    }

    pub fn cancel(&mut self) {
        let Some(session) = self.session.id.clone().filter(|_| self.is_in_turn()) else { return };
        self.is_cancelling = true;
        self.send(json!({"method": "session/cancel", "params": CancelNotification::new(session)}));
        self.withdraw_requests();
    }

    pub fn obey(&mut self, command: Command) {
        match command {
            Command::Answer { request, choice }
                if self.requests.front().is_some_and(|it| it.form.is_some()) =>
            {
                self.reply(request, &Reply::Choices(vec![choice]));
            }
            Command::Answer { request, choice } => {
                let is_it = |Open { request: open, .. }: &mut Open| {
                    open.number == request && open.choices.iter().any(|offered| offered.id == choice)
                };
                if let Some(Open { id, .. }) = self.requests.pop_front_if(is_it) {
                    self.answer(
                        id,
                        RequestPermissionOutcome::Selected(SelectedPermissionOutcome::new(choice)),
                    );
                    self.tell_request();
                }
            }
            Command::Reply { request, reply } => self.reply(request, &reply),
            Command::Unknown => {}
        }
    }

    fn reply(&mut self, number: u64, reply: &Reply) {
        let is_taken = |open: &mut Open| {
            let form = open.form.as_mut().filter(|_| open.request.number == number);
            form.is_some_and(|form| *reply == Reply::Declined || form.take(reply).is_some())
        };
        let Some(Open { id, request, form: Some(form) }) = self.requests.pop_front_if(is_taken) else {
            return;
        };
        match form.next() {
            _ if *reply == Reply::Declined => {
                self.send(json!({"id": id, "result": form.unanswered("decline")}))
            }
            None => self.send(json!({"id": id, "result": form.accepted()})),
            Some(_) => {
                let next = self.opening(id, request.tool, Vec::new(), Some(form));
                self.requests.push_front(next);
            }
        }
        self.tell_request();
    }

    pub fn hear(&mut self, message: &Value) {
        let params = &message["params"];
        match (message["method"].as_str(), message.get("id")) {
            (Some("session/update"), None) => {
                let is_ours = self.session.id.as_ref().is_none_or(|id| params["sessionId"] == **id);
                if let (true, Ok(update)) = (is_ours, SessionUpdate::deserialize(&params["update"])) {
                    self.update(update);
                }
            }
            (Some("session/request_permission"), Some(id)) => self.ask(id.clone(), params),
            (Some("elicitation/create"), Some(id)) => self.elicit(id.clone(), params),
            (Some(_), Some(id)) => self.refuse(id, METHOD_NOT_FOUND, "Method not found"),
            (None, Some(id)) => {
                if let Some(call) = id.as_u64().and_then(|id| self.calls.remove(&id)) {
                    let error = message.get("error").filter(|error| !error.is_null());
                    self.conclude(call, error.map_or(Ok(&message["result"]), |error| Err(describe(error))));
                }
            }
            _ => {}
        }
    }

    pub fn agent_left(&mut self, why: String) {
        if self.is_in_turn() {
            self.end_turn(Outcome::Failed, Some(why));
        }
    }

    fn conclude(&mut self, call: Call, result: Result<&Value, String>) {
        match (call, result) {
            (Call::Initialize, Ok(result)) => self.open(result),
            (Call::Open, Ok(result)) => self.opened(result),
            (Call::Initialize | Call::Open, Err(why)) => self.give_up(&format!("opened no session: {why}")),
            (Call::Prompt, _) if self.is_cancelling => self.end_turn(Outcome::Interrupted, None),
            (Call::Prompt, Ok(result)) => match result["stopReason"].as_str().unwrap_or("end_turn") {
                "end_turn" => self.end_turn(Outcome::Finished, None),
                "cancelled" => self.end_turn(Outcome::Interrupted, None),
                other => self.end_turn(Outcome::Failed, Some(format!("it stopped on {other}"))),
            },
            (Call::Prompt, Err(why)) => self.end_turn(Outcome::Failed, Some(why)),
            (Call::SetModel(id), Ok(result)) => {
                self.say(Role::Notice, &format!("The model is {id}."));
                self.session.model = Some(id);
                self.tell_session(Models::in_result(result));
            }
            (Call::SetModel(id), Err(why)) => self.say(Role::Notice, &format!("{id} was refused: {why}")),
        }
    }

    fn open(&mut self, result: &Value) {
        let agent = match InitializeResponse::deserialize(result) {
            Ok(agent) if agent.protocol_version == ProtocolVersion::V1 => agent.agent_capabilities,
            _ => return self.give_up("does not speak version 1 of ACP"),
        };
        self.takes_pictures = agent.prompt_capabilities.image;
        let cwd = self.plan.cwd.clone();
        match self.plan.session.clone() {
            None => self.call(Call::Open, "session/new", NewSessionRequest::new(cwd)),
            Some(id) if agent.load_session => {
                self.call(Call::Open, "session/load", LoadSessionRequest::new(id, cwd))
            }
            Some(_) => self.give_up("cannot load a session over ACP"),
        }
    }

    fn opened(&mut self, result: &Value) {
        self.session.id = self.plan.session.clone().or(result["sessionId"].as_str().map(str::to_owned));
        if self.session.id.is_none() {
            return self.give_up("named no session");
        }
        if let Some(notice) = self.plan.notice.take() {
            self.say(Role::Notice, &notice);
        }
        self.tell_session(Models::in_result(result));
        if let Some(model) = self.plan.model.take() {
            self.set_model(model);
        }
    }

    fn set_model(&mut self, id: String) {
        let Some(session) = &self.session.id else { return };
        let (method, params) = match &self.model_option {
            Some(option) => {
                ("session/set_config_option", json!({"sessionId": session, "configId": option, "value": id}))
            }
            None => ("session/set_model", json!({"sessionId": session, "modelId": id})),
        };
        self.call(Call::SetModel(id), method, params);
    }

    fn update(&mut self, update: SessionUpdate) {
        let record = match update {
            // During a turn it only repeats the prompt.
            SessionUpdate::UserMessageChunk(_) if self.is_in_turn() => None,
            SessionUpdate::UserMessageChunk(chunk) => {
                self.transcript.replayed_prompt(&chunk, &self.plan.injected)
            }
            SessionUpdate::AgentMessageChunk(chunk) => self.transcript.chunk(Role::Assistant, &chunk),
            SessionUpdate::AgentThoughtChunk(chunk) => self.transcript.chunk(Role::Reasoning, &chunk),
            SessionUpdate::ToolCall(call) => Some(Record::Tool(self.transcript.tool(call.into()))),
            SessionUpdate::ToolCallUpdate(call) => Some(Record::Tool(self.transcript.tool(call))),
            SessionUpdate::AvailableCommandsUpdate(update) => {
                let commands = update.available_commands.into_iter();
                self.session.commands =
                    commands.map(|it| Named { id: it.name, name: it.description }).collect();
                return self.tell_session(None);
            }
            SessionUpdate::ConfigOptionUpdate(update) => {
                return self.tell_session(Models::among(&update.config_options));
            }
            SessionUpdate::SessionInfoUpdate(update) => {
                self.session.title = update.title.take().or(self.session.title.take());
                return self.tell_session(None);
            }
            _ => None,
        };
        self.effects.extend(record.map(Effect::Tell));
    }

    fn ask(&mut self, id: Value, params: &Value) {
        let Some(asked) =
            RequestPermissionRequest::deserialize(params).ok().filter(|it| !it.options.is_empty())
        else {
            return self.refuse(&id, INVALID_PARAMS, "Invalid params");
        };
        let tool = self.transcript.tool(asked.tool_call);
        self.tell(Record::Tool(tool.clone()));
        let choices = asked.options.into_iter().map(|option| Choice {
            id: option.option_id.to_string(),
            label: option.name,
            allows: matches!(option.kind, Kind::AllowOnce | Kind::AllowAlways),
            lasts: matches!(option.kind, Kind::AllowAlways | Kind::RejectAlways),
        });
        let open = self.opening(id, tool, choices.collect(), Form::of_permission(params));
        self.put_to_user(open);
    }

    fn elicit(&mut self, id: Value, params: &Value) {
        let Some(form) = Form::of_elicitation(params) else {
            return self.refuse(&id, INVALID_PARAMS, "Invalid params");
        };
        let call = params["toolCallId"].as_str().map_or_else(|| format!("form{id}"), str::to_owned);
        let open = self.opening(id, Tool { id: call, ..Tool::default() }, Vec::new(), Some(form));
        self.put_to_user(open);
    }

    /// A form's next question takes the place of `choices`.
    fn opening(&mut self, id: Value, tool: Tool, choices: Vec<Choice>, form: Option<Form>) -> Open {
        let (question, offered) = form.as_ref().and_then(Form::next).unzip();
        let request = Request { number: self.number(), tool, choices: offered.unwrap_or(choices), question };
        Open { id, request, form }
    }

    fn put_to_user(&mut self, open: Open) {
        if self.is_cancelling || self.requests.len() == MOST_OPEN_REQUESTS {
            return self.withdraw(open);
        }
        self.requests.push_back(open);
        if self.requests.len() == 1 {
            self.tell_request();
        }
    }

    fn withdraw(&mut self, Open { id, form, .. }: Open) {
        match form {
            Some(form) => self.send(json!({"id": id, "result": form.unanswered("cancel")})),
            None => self.answer(id, RequestPermissionOutcome::Cancelled),
        }
    }

    fn end_turn(&mut self, outcome: Outcome, detail: Option<String>) {
        self.withdraw_requests();
        self.transcript.end_turn().into_iter().for_each(|tool| self.tell(Record::Tool(tool)));
        self.tell(Record::TurnEnded { outcome, detail });
    }

    fn withdraw_requests(&mut self) {
        if !self.requests.is_empty() {
            std::mem::take(&mut self.requests).into_iter().for_each(|open| self.withdraw(open));
            self.tell_request();
        }
    }

    fn tell_request(&mut self) {
        self.tell(Record::Asking { request: self.requests.front().map(|open| open.request.clone()) });
    }

    fn tell_session(&mut self, models: Option<Models>) {
        if let Some(Models { option, current, all }) = models {
            (self.model_option, self.session.model, self.session.models) = (option, Some(current), all);
        }
        self.tell(Record::Session(self.session.clone()));
    }

    fn say(&mut self, role: Role, text: &str) {
        self.effects.extend(self.transcript.whole(role, text).map(Effect::Tell));
    }

    fn tell(&mut self, record: Record) {
        self.effects.push(Effect::Tell(record));
    }

    fn give_up(&mut self, why: &str) {
        self.effects.push(Effect::GiveUp(format!("{} {why}", self.plan.label)));
    }

    fn number(&mut self) -> u64 {
        self.next_number += 1;
        self.next_number - 1
    }

    fn call(&mut self, call: Call, method: &str, params: impl Serialize) {
        let id = self.number();
        self.calls.insert(id, call);
        self.send(json!({"id": id, "method": method, "params": params}));
    }

    fn answer(&mut self, id: Value, outcome: RequestPermissionOutcome) {
        self.send(json!({"id": id, "result": RequestPermissionResponse::new(outcome)}));
    }

    fn refuse(&mut self, id: &Value, code: i32, message: &str) {
        self.send(json!({"id": id, "error": {"code": code, "message": message}}));
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.effects.push(Effect::ToAgent(message));
    }
}

pub fn describe(error: &Value) -> String {
    let data = &error["data"];
    let detail = [data, &data["details"], &data["message"]].into_iter().find_map(Value::as_str);
    [error["message"].as_str(), detail].into_iter().flatten().collect::<Vec<_>>().join(": ")
}
