//! Subscribers that follow a flow of changes, beside one that never reads.

use std::thread;
use std::time::Duration;

use anyhow::Result;
use hive_protocol::PaneId;
use hive_protocol::client::{Client, Stream};
use hive_protocol::frame::Event;
use hive_protocol::methods::{EventsSubscribe, PaneRename};

use super::Run;
use super::support::hive::{Hive, Provider};
use super::support::table::Row;
use super::support::wait;

const PANES: usize = 100;
const SUBSCRIBERS: usize = 50;
const BETWEEN_CHANGES: Duration = Duration::from_millis(10);
const LONGEST_SILENCE: Duration = Duration::from_secs(30);

pub fn measure(run: &Run) -> Result<Vec<Row>> {
    let hive = Hive::start(run.program, Provider::Without)?;
    let panes = (0..PANES).map(|_| hive.agent()).collect::<Result<Vec<_>>>()?;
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
    rename(&hive.client, &panes, changes)?;
    let missed: usize = followers.into_iter().map(|follower| changes - follower.join().unwrap_or(0)).sum();
    let before_stall = received(stalled, changes);
    hive.stop()?;

    let live = SUBSCRIBERS - 1;
    Ok(vec![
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
