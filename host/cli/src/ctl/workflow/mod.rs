//! `hive ctl workflow`: several agents on one job, side by side or one after another.

mod brake;
mod crew;
mod template;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, ValueEnum};
use crew::{Crew, Job, Role, Status, Work};
use hive_catalog::{ChooseError, Registry, Wish, find_on_path};
use hive_protocol::methods::AgentSpawn;
use serde_json::{Value, json};
use template::fill;

use super::start::NewPane;
use crate::failure::Failure;
use crate::host::Host;
use crate::output::{Outcome, Output};

/// Limit on agents that work together: jobs of a workflow at once. The others wait.
const MOST_AT_ONCE: usize = 12;
/// Limit on agents that work together: jobs of a workflow. More are refused.
const MOST_JOBS: usize = 1000;

#[derive(Args)]
pub struct Workflow {
    /// fanout asks a worker for each item, mapreduce then merges their replies, and pipeline runs stages in turn
    #[arg(long, value_enum, default_value = "fanout")]
    shape: Shape,
    /// For fanout and mapreduce: the items, with || between them
    #[arg(long, value_name = "A||B", allow_hyphen_values = true)]
    items: Option<String>,
    /// Each worker's prompt, in which {item} is its item
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    prompt: Option<String>,
    /// For mapreduce: the last prompt, in which {results} is every item with its reply
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reduce_prompt: Option<String>,
    /// For pipeline: the prompts, with || between them; {input} is the reply of the stage before
    #[arg(long, value_name = "A||B", allow_hyphen_values = true)]
    stages: Option<String>,
    /// The {input} of the first stage
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    input: Option<String>,
    /// The workers' agent; several take the items or stages in turn [default: as for spawn]
    #[arg(long, value_name = "AGENT,AGENT", value_delimiter = ',')]
    agent: Vec<String>,
    /// One model for all, or one for each agent; an empty one leaves that agent's own
    #[arg(long, value_name = "MODEL,MODEL", value_delimiter = ',')]
    model: Vec<String>,
    /// The agent that merges the replies [default: the first of --agent, with its model]
    #[arg(long, value_name = "AGENT")]
    reduce_agent: Option<String>,
    /// The model that merges the replies
    #[arg(long, value_name = "MODEL")]
    reduce_model: Option<String>,
    /// The workers' workspace: its id, its name or a part of its name
    #[arg(long, alias = "frame")]
    workspace: Option<String>,
    /// The workers' folder [default: that of --workspace, or else this one]
    #[arg(long, value_name = "DIR")]
    cwd: Option<PathBuf>,
    /// Have the agent that runs this command asked first when a worker wants these tools
    #[arg(long, value_name = "all|TOOL,TOOL", value_delimiter = ',', num_args = 0..=1, default_missing_value = "all")]
    supervise: Vec<String>,
    /// How many workers have a turn at once; 12 at most
    #[arg(long, value_name = "N", default_value_t = 6)]
    max_concurrent: usize,
    /// How long each worker's turn may take, such as 30m; a bare number is milliseconds
    #[arg(long, value_name = "DURATION", default_value = "10m", value_parser = crate::time::milliseconds)]
    timeout: u64,
    /// Close each worker whose turn has finished
    #[arg(long)]
    close: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Shape {
    Fanout,
    Pipeline,
    Mapreduce,
}

impl Workflow {
    pub fn run(self, host: &Host, output: Output) -> Outcome {
        let list = self.checked_list()?;
        let pane = NewPane::in_folder(self.cwd.clone());
        let (origin, workspace) = pane.place(host, self.workspace.as_deref())?;
        let registry = Registry::load(&host.places.paths, Registry::repository_of(origin.cwd.as_ref()));
        let roles = self.roles(&registry)?;
        let reducer = match &self.reduce_agent {
            Some(agent) => role(&registry, Some(agent), self.reduce_model.as_ref())?,
            None => {
                role(&registry, Some(&roles[0].agent), self.reduce_model.as_ref().or(self.model.first()))?
            }
        };
        let spawn =
            AgentSpawn { origin, workspace, supervise: self.supervise.clone(), ..AgentSpawn::default() };
        let total = list.len() + usize::from(self.shape == Shape::Mapreduce);
        let crew = Crew::new(host, spawn, self.timeout, self.close, total);
        let (mut result, text) = crew.until_signal(|| self.work(&crew, &list, &roles, &reducer))?;
        let shortfall = crew.shortfall();
        result["ok"] = shortfall.is_none().into();
        if let Some((failure, _)) = &shortfall {
            (result["code"], result["message"]) = (json!(failure.code), json!(failure.message));
        }
        output.result(result, || text)?;
        Ok(shortfall.map_or(ExitCode::SUCCESS, |(failure, exit_code)| {
            output.remark(&format!("error [{}] {}", failure.code, failure.message));
            exit_code.into()
        }))
    }

    /// The result, as JSON and as text.
    fn work(&self, crew: &Crew<'_>, list: &[&str], roles: &[Role], reducer: &Role) -> (Value, String) {
        match self.shape {
            Shape::Pipeline => self.pipeline(crew, list, roles),
            Shape::Fanout => {
                let items = self.fan_out(crew, list, roles);
                (json!({"shape": "fanout", "items": items}), digest(&items))
            }
            Shape::Mapreduce => {
                let items = self.fan_out(crew, list, roles);
                let prompt =
                    fill(self.reduce_prompt.as_deref().unwrap_or_default(), "{results}", &digest(&items));
                let Work { text, status, .. } =
                    crew.work(&Job { item: "reduce".into(), prompt, role: reducer });
                let result =
                    json!({"shape": "mapreduce", "items": items, "reduced": text, "reducerStatus": status});
                (result, text.unwrap_or_default())
            }
        }
    }

    fn fan_out(&self, crew: &Crew<'_>, items: &[&str], roles: &[Role]) -> Vec<Work> {
        let template = self.prompt.as_deref().unwrap_or_default();
        let jobs = items.iter().zip(roles.iter().cycle());
        let jobs =
            jobs.map(|(&item, role)| Job { item: item.into(), prompt: fill(template, "{item}", item), role });
        crew.work_all(&jobs.collect::<Vec<_>>(), self.max_concurrent.clamp(1, MOST_AT_ONCE))
    }

    fn pipeline(&self, crew: &Crew<'_>, stages: &[&str], roles: &[Role]) -> (Value, String) {
        let (mut steps, mut reply) = (Vec::new(), self.input.clone());
        for (stage, role) in stages.iter().zip(roles.iter().cycle()) {
            let prompt = fill(stage, "{input}", reply.as_deref().unwrap_or_default());
            let step = crew.work(&Job { item: format!("stage {}", steps.len() + 1), prompt, role });
            let has_finished = step.status == Status::Turn;
            reply.clone_from(&step.text);
            steps.push(step);
            if !has_finished {
                break;
            }
        }
        (json!({"shape": "pipeline", "steps": steps, "output": reply}), reply.unwrap_or_default())
    }

    /// The items or stages, once the shape is known to have the flags that it needs and no other's.
    fn checked_list(&self) -> Result<Vec<&str>, Failure> {
        let (needed, optional): (&[&str], &[&str]) = match self.shape {
            Shape::Fanout => (&["items", "prompt"], &[]),
            Shape::Mapreduce => (&["items", "prompt", "reduce-prompt"], &["reduce-agent", "reduce-model"]),
            Shape::Pipeline => (&["stages"], &["input"]),
        };
        let flags = [
            ("items", &self.items),
            ("prompt", &self.prompt),
            ("reduce-prompt", &self.reduce_prompt),
            ("reduce-agent", &self.reduce_agent),
            ("reduce-model", &self.reduce_model),
            ("stages", &self.stages),
            ("input", &self.input),
        ];
        let shape = self.shape.to_possible_value().expect("none is hidden");
        let refuse =
            |fault: String| Failure::new("BAD_REQUEST", format!("--shape {} {fault}", shape.get_name()));
        for (flag, value) in flags {
            let is_given = value.as_ref().is_some_and(|text| !text.trim().is_empty());
            match (is_given, needed.contains(&flag)) {
                (false, true) => return Err(refuse(format!("needs --{flag}"))),
                (true, false) if !optional.contains(&flag) => {
                    return Err(refuse(format!("takes no --{flag}")));
                }
                _ => {}
            }
        }
        let list = if self.shape == Shape::Pipeline { &self.stages } else { &self.items };
        let entries = list.as_deref().unwrap_or_default().trim_start_matches('\u{feff}').split("||");
        let entries: Vec<&str> = entries.map(str::trim).filter(|entry| !entry.is_empty()).collect();
        match entries.len() {
            1..=MOST_JOBS => Ok(entries),
            count => Err(refuse(format!("takes 1 to {MOST_JOBS} {}, not {count}", needed[0]))),
        }
    }

    fn roles(&self, registry: &Registry) -> Result<Vec<Role>, Failure> {
        let count = self.agent.len().max(1);
        if self.model.len() > 1 && self.model.len() != count {
            return Err(Failure::new("BAD_REQUEST", "--model takes one model, or one for each --agent"));
        }
        let model = |index| self.model.get(index).or(self.model.first());
        (0..count).map(|index| role(registry, self.agent.get(index), model(index))).collect()
    }
}

/// Refuses an agent that could give no reply, before any worker starts.
fn role(registry: &Registry, agent: Option<&String>, model: Option<&String>) -> Result<Role, Failure> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let wish = Wish { agent: agent.map(|id| id.trim()), profile: None, path: &path };
    let chosen = registry.choose(&wish).map_err(|error| {
        Failure::new(if error == ChooseError::NoneFound { "UNSUPPORTED" } else { "BAD_REQUEST" }, error)
    })?;
    let agent = &chosen.entry.agent;
    if !agent.caps.turn_signal {
        let why = format!("{} gives no replies: no provider reads its journal", agent.id);
        return Err(Failure::new("UNSUPPORTED", why));
    }
    if find_on_path(&agent.bin, &path).is_none() {
        return Err(Failure::new("UNSUPPORTED", format!("{} is not on PATH", agent.bin)));
    }
    let model = model.map(|model| model.trim().to_owned()).filter(|model| !model.is_empty());
    if model.is_some() {
        agent.option("model").map_err(|error| Failure::new("BAD_REQUEST", error))?;
    }
    Ok(Role { agent: agent.id.clone(), model })
}

fn digest(items: &[Work]) -> String {
    let section =
        |work: &Work| format!("## {}\n{}", work.item, work.text.as_deref().unwrap_or("(no output)"));
    items.iter().map(section).collect::<Vec<_>>().join("\n\n")
}
