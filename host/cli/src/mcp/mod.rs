//! `hive mcp`: the verbs of `hive ctl`, served over the Model Context Protocol on standard input and output.
//!
//! Each call runs `hive ctl` itself. So it has the same checks and results, and cancelling it ends its wait.

mod offer;
mod tools;

use std::io::{self, IsTerminal};
use std::process::{ExitCode, Stdio};

use clap::Args;
use offer::Offer;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
    PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStderr, Command};
use tokio::sync::Semaphore;
use tools::{Invocation, Verb};

use crate::failure::Failure;
use crate::host::SESSION_FLAG;
use crate::output::Outcome;

/// Limit on agents that work together: calls to `hive mcp` at once. One more is `RATE_LIMITED`.
const MOST_CALLS: usize = 64;
const INSTRUCTIONS: &str = "hive runs coding agents in terminals called panes. `spawn` starts an agent and gives \
    its `tileId`, `send` prompts it, and `read` waits for its reply. Wherever a tool takes a `tile`, give a pane's \
    id or name. A frame is a workspace. A tile with a `cause` has failed, although its status is `done` or \
    `idle`. `stop` interrupts a turn, and `queue_resume` lets a `held` queue go on. `close` the panes that you started and no longer need.";

struct Server {
    verbs: Vec<Verb>,
    calls: Semaphore,
}

#[derive(Args)]
pub struct Arguments {
    /// Also offer these tools in full, such as run, keys and approve, which run commands or answer dialogs
    #[arg(long, value_name = "all|TOOL,TOOL", value_delimiter = ',')]
    allow: Vec<String>,
}

/// Tells a call that was given up to end, which lets a workflow stop its workers.
struct Abandoned(Option<Pid>);

impl Drop for Abandoned {
    fn drop(&mut self) {
        let _ = self.0.map(|pid| kill_process(pid, Signal::TERM));
    }
}

pub fn run(Arguments { allow }: Arguments) -> Outcome {
    let verbs = tools::verbs(&allow);
    let names: Vec<String> = verbs.iter().map(Verb::name).collect();
    if let Some(unknown) = allow.iter().find(|name| *name != "all" && !names.contains(name)) {
        return Err(Failure::new(
            "USAGE",
            format!("--allow takes all, or any of {}, not {unknown:?}", names.join(", ")),
        ));
    }
    if io::stdin().is_terminal() {
        eprintln!(
            "hive mcp speaks MCP on standard input and output, for a client that starts it; Ctrl+D ends it"
        );
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let served = runtime.block_on(async {
        let server = Server { verbs, calls: Semaphore::new(MOST_CALLS) };
        let service = server.serve(rmcp::transport::stdio()).await;
        let service = service.map_err(|error| Failure::new("BAD_REQUEST", error))?;
        service.waiting().await.map_err(|error| Failure::new("INTERNAL", error))
    });
    // A read of standard input cannot be cancelled.
    runtime.shutdown_background();
    served.map(|_| ExitCode::SUCCESS)
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("hive", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let offered = self.verbs.iter().filter(|verb| verb.offer != Offer::Withheld);
        Ok(ListToolsResult::with_all_items(offered.map(Verb::tool).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let unknown = || ErrorData::invalid_params(format!("there is no tool {:?}", request.name), None);
        let verb = self.verbs.iter().find(|verb| verb.name() == request.name).ok_or_else(unknown)?;
        let call = async {
            let busy = |_| Failure::new("RATE_LIMITED", format!("{MOST_CALLS} calls are running already"));
            let _place = self.calls.try_acquire().map_err(busy)?;
            call(verb.invocation(request.arguments.unwrap_or_default())?, &context).await
        };
        let result = tokio::select! {
            result = call => result,
            () = context.ct.cancelled() => Err(Failure::new("CANCELLED", "the call was cancelled")),
        };
        let refusal = |Failure { code, message }| {
            CallToolResult::structured_error(json!({"ok": false, "code": code, "message": message}))
        };
        Ok(result.unwrap_or_else(refusal).into())
    }
}

async fn call(
    invocation: Invocation,
    context: &RequestContext<RoleServer>,
) -> Result<CallToolResult, Failure> {
    let mut command = Command::new(hive_os::own::own_program()?);
    command.args(SESSION_FLAG.get().map(|session| format!("--session={session}")));
    command.args(["--json", "ctl"]).args(&invocation.args);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().map_err(|error| match error.kind() {
        io::ErrorKind::ArgumentListTooLong => Failure::new("BAD_REQUEST", "a parameter is too long"),
        io::ErrorKind::InvalidInput => Failure::new("BAD_REQUEST", "a parameter holds a NUL character"),
        _ => error.into(),
    })?;
    let mut abandoned = Abandoned(child.id().and_then(|id| Pid::from_raw(id.cast_signed())));
    let (mut stdin, stderr) = child.stdin.take().zip(child.stderr.take()).expect("they are piped");
    // A command that leaves its input unread says why in its result.
    let write = async move { drop(stdin.write_all(invocation.input.as_bytes()).await) };
    let (mut stdout, mut printed) = (child.stdout.take().expect("it is piped"), Vec::new());
    let ((), last_remark, read) =
        tokio::join!(write, pass_on_progress(stderr, context), stdout.read_to_end(&mut printed));
    read?;
    // Its id is its own until it has been waited for.
    let status = child.wait().await?;
    abandoned.0.take();
    let no_result = || Failure::new("INTERNAL", format!("hive ctl ended with {status}: {last_remark}"));
    let result = result_of(&printed).ok_or_else(no_result)?;
    Ok(match status.success() {
        true => CallToolResult::structured(result),
        false => CallToolResult::structured_error(result),
    })
}

/// Gives the last line.
async fn pass_on_progress(stderr: ChildStderr, context: &RequestContext<RoleServer>) -> String {
    let (mut lines, mut last, mut count) = (BufReader::new(stderr).lines(), String::new(), 0.0);
    while let Ok(Some(line)) = lines.next_line().await {
        count += 1.0;
        if let Some(token) = context.meta.get_progress_token() {
            let progress = ProgressNotificationParam::new(token, count).with_message(&line);
            let _ = context.peer.notify_progress(progress).await;
        }
        last = line;
    }
    last
}

/// The last line. The chunks of a stream, which come before it, are joined as its `text`.
fn result_of(printed: &[u8]) -> Option<Value> {
    let lines = serde_json::Deserializer::from_slice(printed).into_iter();
    let mut lines = lines.collect::<Result<Vec<Value>, _>>().ok()?;
    let mut result = lines.pop()?;
    if result.get("end").is_some() {
        result["text"] = lines.iter().filter_map(|line| line["chunk"].as_str()).collect::<String>().into();
    }
    Some(result)
}
