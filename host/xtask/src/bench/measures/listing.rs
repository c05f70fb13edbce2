//! Listing agents beside tmux's `list-panes`, while subscribers follow a flow of changes.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use hive_protocol::PaneId;
use hive_protocol::client::{Client, Stream};
use hive_protocol::frame::{self, Event};
use hive_protocol::methods::{EventsSubscribe, PaneRename};
use serde_json::{Value, json};

use super::Run;
use super::support::hive::{Hive, Provider};
use super::support::samples::Samples;
use super::support::table::Row;
use super::support::tmux::Tmux;
use super::support::wait;

const PANES: usize = 100;
const SUBSCRIBERS: usize = 50;
const BETWEEN_CHANGES: Duration = Duration::from_millis(10);
const LONGEST_SILENCE: Duration = Duration::from_secs(30);

pub fn measure(run: &Run) -> Result<Vec<Row>> {
    let hive = Hive::start(run.program, Provider::Without)?;
    let panes = (0..PANES).map(|_| hive.agent()).collect::<Result<Vec<_>>>()?;
    let server = Tmux::new(&hive)?;
    let mut tmux = ControlClient::start(&server)?;
    // Enough to fill the stalled subscriber's socket and then its queue.
    let changes = run.full_or_quick(4000, 1500);

    let subscribe = || -> Result<Stream> {
        let (_, stream) = hive.client.open(&EventsSubscribe { after_sequence: None })?;
        stream.socket().set_read_timeout(Some(LONGEST_SILENCE))?;
        Ok(stream)
    };
    let stalled = subscribe()?;
    let followers = (1..SUBSCRIBERS)
        .map(|_| subscribe().map(|stream| thread::spawn(move || received(stream, changes))))
        .collect::<Result<Vec<_>>>()?;
    let client = hive.client.clone();
    let flow = thread::spawn(move || rename(&client, &panes, changes));

    let (mut ours, mut theirs) = (Samples::default(), Samples::default());
    for round in 0.. {
        ours.push(list_agents(&hive.client)?);
        wait::stagger(round)?;
        theirs.push(tmux.list_panes()?);
        wait::stagger(round)?;
        if flow.is_finished() {
            break;
        }
    }
    flow.join().expect("it does not panic")?;
    let missed: usize = followers.into_iter().map(|follower| changes - follower.join().unwrap_or(0)).sum();
    let before_stall = received(stalled, changes);
    drop((server, tmux));
    hive.stop()?;

    let ratio = ours.percentile(50).div_duration_f64(theirs.percentile(50));
    let live = SUBSCRIBERS - 1;
    Ok(vec![
        ours.row(format!("`agent.list` of {PANES} panes"), None),
        theirs.row(format!("tmux's `list-panes -a` of {PANES} panes"), None),
        Row::new("Listing, hive against tmux", format!("{ratio:.2} times as long"))
            .goal("at most 0.5", ratio <= 0.5),
        Row::new(
            format!("Events missed by {live} live subscribers"),
            format!("{missed} of {}", live * changes),
        )
        .goal("0", missed == 0),
        Row::new("Events kept for the stalled subscriber", format!("{before_stall} of {changes}")),
    ])
}

fn name(change: usize) -> String {
    format!("change-{change}")
}

fn rename(client: &Client, panes: &[PaneId], changes: usize) -> Result<()> {
    for (change, pane) in (0..changes).zip(panes.iter().cycle()) {
        client.call(&PaneRename { pane: Some((*pane).into()), name: name(change) })?;
        wait::pause(BETWEEN_CHANGES)?;
    }
    Ok(())
}

/// How many changes arrived in order, before the first gap or the end of the stream.
fn received(mut stream: Stream, changes: usize) -> usize {
    let events = std::iter::from_fn(|| stream.receive::<Event>().ok().flatten());
    let renames = events.filter(|event| event.event == "pane.renamed");
    (0..changes).zip(renames).take_while(|(change, event)| event.data["name"] == name(*change)).count()
}

/// From before connecting to the reply's last byte.
fn list_agents(client: &Client) -> Result<Duration> {
    let request = frame::encode(&json!({"id": "1", "method": "agent.list", "params": {}}));
    let began = Instant::now();
    let mut stream = client.connect()?;
    stream.send_frame(&request)?;
    let reply = stream.receive_frame()?.context("`agent.list` got no reply")?;
    let took = began.elapsed();
    let reply: Value = serde_json::from_slice(&reply)?;
    ensure!(reply["result"]["agents"].as_array().map(Vec::len) == Some(PANES), "`agent.list` gave {reply}");
    Ok(took)
}

/// A tmux client in control mode. Dropping it ends it.
struct ControlClient {
    client: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl ControlClient {
    fn start(server: &Tmux<'_>) -> Result<ControlClient> {
        let mut command = server.command(&["-C", "new-session", "-x", "120", "-y", "40", "exec cat"]);
        let mut client =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().context("starting tmux")?;
        let lines = BufReader::new(client.stdout.take().expect("it is piped")).lines();
        let mut tmux = ControlClient { client, lines };
        tmux.reply()?;
        for _ in 1..PANES {
            tmux.ask("new-window -d 'exec cat'\n")?;
        }
        Ok(tmux)
    }

    fn list_panes(&mut self) -> Result<Duration> {
        let began = Instant::now();
        let listed = self.ask("list-panes -a\n")?;
        let took = began.elapsed();
        ensure!(listed == PANES, "tmux listed {listed} panes");
        Ok(took)
    }

    fn ask(&mut self, line: &str) -> Result<usize> {
        self.client.stdin.as_mut().expect("it is piped").write_all(line.as_bytes())?;
        self.reply()
    }

    /// The number of lines in the next reply.
    fn reply(&mut self) -> Result<usize> {
        let mut body = Vec::new();
        for line in &mut self.lines {
            let line = line?;
            match line.split(' ').next() {
                Some("%begin") => body.clear(),
                Some("%end") => return Ok(body.len()),
                Some("%error") => bail!("tmux refused: {}", body.join(" ")),
                _ => body.push(line),
            }
        }
        bail!("tmux ended")
    }
}

impl Drop for ControlClient {
    fn drop(&mut self) {
        let _ = self.client.kill();
        let _ = self.client.wait();
    }
}
