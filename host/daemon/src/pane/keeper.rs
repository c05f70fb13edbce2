//! The task that listens to a pane's holder and keeps its deadlines.

use std::env::consts::OS;
use std::rc::Rc;
use std::time::Duration;

use hive_broker::process;
use hive_core::{Millis, Status};
use hive_holder::wire::{Event, Request};
use hive_protocol::methods::{Exit, RootProcess};
use hive_term::{CaptureRange, CaptureRequest};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::task::{AbortHandle, spawn_local};
use tokio::time::sleep;

use super::link::{HolderEvents, HolderRequests, means_no_holder};
use super::{HolderProcess, Pane, PaneState, Resident};
use crate::base::{contained, now};

const RECONNECT_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
/// How long a terminal that closes by itself stays, so that streams and waits get its last output.
const LAST_SCREEN: Duration = Duration::from_secs(1);
/// A holder answers in order, so the answer to this marks the end of its greeting.
const END_OF_GREETING: Request = Request::Capture {
    id: 0,
    request: CaptureRequest { range: CaptureRange::Visible, lines: 0, styled: false },
};

pub(super) async fn keep(pane: Rc<Pane>, mut outbox: UnboundedReceiver<Request>) {
    let mut pause_after_panic = RECONNECT_PAUSE;
    loop {
        let mut pause = RECONNECT_PAUSE;
        match pane.context.connect(pane.id).await {
            Ok((events, requests)) => {
                let has_panicked = tokio::select! {
                    ended = contained(listen(&pane, events)) => ended.is_none(),
                    () = pane.panicked.notified() => true,
                    () = forward(&mut outbox, requests) => false,
                };
                if has_panicked {
                    pane.lose_track();
                    pause = pause_after_panic;
                    pause_after_panic = (2 * pause).min(LONGEST_PAUSE);
                }
            }
            Err(error) if means_no_holder(&error) => break,
            Err(error) => tracing::warn!("connecting to the holder of pane {}: {error}", pane.id),
        }
        pane.update(PaneState::abandon_requests);
        if pane.state().closed && outbox.is_empty() {
            break;
        }
        sleep(pause).await;
    }
    HolderProcess::forget(&pane.context.store, pane.id);
    let _ = std::fs::remove_file(pane.context.places.holder_socket(pane.id));
    let _ = std::fs::remove_file(pane.context.places.bridge_socket(pane.id));
    pane.update(|state| {
        (state.connected, state.greeted) = (false, true);
        state.abandon_requests();
        state.end(Exit::default());
    });
}

/// Never returns: a failed write ends the listening too, after the holder's last words are read.
async fn forward(outbox: &mut UnboundedReceiver<Request>, mut requests: HolderRequests) {
    let mut next = Some(END_OF_GREETING);
    while let Some(request) = next {
        next = if requests.send(&request).await.is_ok() { outbox.recv().await } else { None };
    }
    std::future::pending().await
}

async fn listen(pane: &Rc<Pane>, mut events: HolderEvents) {
    loop {
        let deadline = pane.state().deadline;
        tokio::select! {
            event = events.next() => match event {
                Some(event) => {
                    // The holder of an earlier release passes a flood of reports on whole.
                    let may_flood = matches!(event, Event::Report(_));
                    pane.update(|state| state.hear(pane, event));
                    if may_flood {
                        tokio::task::yield_now().await;
                    }
                }
                None => return,
            },
            () = sleep_until(deadline) => pane.update(|state| state.tick(pane)),
            () = pane.rescheduled.notified() => {}
        }
    }
}

async fn sleep_until(deadline: Option<Millis>) {
    match deadline {
        Some(deadline) => sleep(deadline.since(now())).await,
        None => std::future::pending().await,
    }
}

impl Pane {
    /// Runs a task of this pane. If that panics, the pane loses track for a while, and nothing else stops.
    pub(super) fn spawn<T>(self: &Rc<Self>, work: impl Future<Output = T> + 'static) -> AbortHandle {
        let pane = self.clone();
        let guarded = async move { contained(work).await.map_or_else(|| pane.panicked.notify_one(), drop) };
        spawn_local(guarded).abort_handle()
    }

    /// Drops what a crash of the daemon would. The holder's next greeting brings it back in the same way.
    fn lose_track(&self) {
        tracing::error!("pane {} met a bug, and is followed anew", self.id);
        let mut state = self.state.borrow_mut();
        (state.greeted, state.is_lost, state.resident) = (false, true, None);
        state.prompts.recall_courier();
    }
}

impl PaneState {
    fn hear(&mut self, pane: &Rc<Pane>, event: Event) {
        match event {
            Event::Hello(hello) => {
                if self.hello.as_ref().is_some_and(|earlier| earlier.child_pid != hello.child_pid) {
                    self.rise();
                }
                let start_marker =
                    process::facts(hello.child_pid).map(|root| format!("{OS}:{}", root.start_marker));
                self.root = Some(RootProcess { pid: hello.child_pid, start_marker });
                HolderProcess::note(&pane.context.store, pane.id, hello.holder_pid);
                self.hello = Some(hello);
            }
            Event::Screen(screen) => {
                let is_frame =
                    self.foreground == screen.foreground && self.screen.reads_like(&screen.snapshot);
                (self.screen, self.screen_revision) = (screen.snapshot, screen.revision);
                self.screen_at = Millis(screen.at_ms);
                // A spinner shows that the same program is still there.
                if !is_frame || self.resident.as_ref().is_none_or(|resident| resident.starting) {
                    self.after_output(pane, screen.foreground);
                }
                if let Some(resident) = self.resident.as_mut().filter(|it| !it.is_asleep) {
                    let reads = |it: &Resident| it.detector.reading().map(|reading| reading.status);
                    let before = reads(resident);
                    resident.detector.screen(&self.screen, now());
                    resident.note_shown_options();
                    let (after, believed) = (reads(resident), resident.verdict().status);
                    if after == Some(Status::Idle) && after != before && believed == Status::Working {
                        pane.doubt_idle_screen();
                    }
                }
            }
            Event::Report(report) => {
                self.after_output(pane, report.foreground);
                if let Some(resident) = self.resident.as_mut().filter(|it| !it.is_asleep) {
                    resident.hear_report(&report);
                }
                self.keep_report(report);
            }
            Event::Foreground { pgid } => {
                self.foreground = pgid;
                self.scan.note_hint(now());
                self.recognise(pane);
            }
            Event::Exited(exit) => {
                self.end(Exit { code: exit.code, signal: exit.signal });
                self.close_if_finished(pane);
            }
            Event::Asleep => self.hear_of_sleep(pane),
            Event::InputAck { outcome, .. } => {
                if let Some(acknowledge) = self.acknowledgements.pop_front() {
                    let _ = acknowledge.send(outcome);
                }
            }
            Event::Captured { id: id @ 1.., .. } | Event::Measured { id, .. } => {
                self.questions.answer(id, event)
            }
            Event::Captured { .. } => {
                (self.greeted, self.is_lost) = (true, false);
                self.recognise(pane);
            }
            Event::Output(_) | Event::Unknown => {}
        }
    }

    /// Other panes stay when their program has ended, so that its last words can be read.
    fn close_if_finished(&self, pane: &Rc<Pane>) {
        // A shell that ends by itself, as at a shutdown, was not left by its user.
        let was_left = self.record.is_shell && self.was_asked_to_quit();
        if (was_left || (self.record.closes_at_exit && self.resident.is_none()))
            && self.exit.and_then(|exit| exit.code).is_some_and(|code| code < 128)
        {
            let pane = pane.clone();
            let lingers = self.record.closes_at_exit;
            spawn_local(async move {
                if lingers {
                    sleep(LAST_SCREEN).await;
                }
                pane.close().await
            });
        }
    }

    fn abandon_requests(&mut self) {
        self.acknowledgements.clear();
        self.questions.abandon();
    }

    fn tick(&mut self, pane: &Rc<Pane>) {
        let now = now();
        if self.scan.due().is_some_and(|due| due <= now || due.since(now) > super::recognise::RELAXED) {
            self.recognise(pane);
        }
        if let Some(resident) = &mut self.resident {
            resident.detector.tick(now);
        }
    }

    fn end(&mut self, exit: Exit) {
        if self.exit.is_none() {
            self.exit = Some(exit);
            self.sleep.end();
            if let Some(resident) = &mut self.resident {
                resident.end();
            }
        }
    }
}
