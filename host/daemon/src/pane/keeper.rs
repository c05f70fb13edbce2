//! The task that listens to a pane's holder and keeps its deadlines.

use std::env::consts::OS;
use std::io::ErrorKind;
use std::rc::Rc;
use std::time::Duration;

use hive_broker::process;
use hive_core::Millis;
use hive_holder::wire::{Event, Request};
use hive_protocol::methods::{Exit, RootProcess};
use hive_term::{CaptureRange, CaptureRequest};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::task::spawn_local;
use tokio::time::sleep;

use super::link::{self, HolderEvents, HolderRequests};
use super::{Pane, PaneState};
use crate::now;
use crate::server::healing::HolderProcess;

const RECONNECT_PAUSE: Duration = Duration::from_millis(200);
/// How long a terminal that closes by itself stays, so that streams and waits get its last output.
const LAST_SCREEN: Duration = Duration::from_secs(1);
/// A holder answers in order, so the answer to this marks the end of its greeting.
const END_OF_GREETING: Request = Request::Capture {
    id: 0,
    request: CaptureRequest { range: CaptureRange::Visible, lines: 0, styled: false },
};

pub async fn keep(pane: Rc<Pane>, mut outbox: UnboundedReceiver<Request>) {
    let socket = pane.daemon.places.holder_socket(pane.id);
    loop {
        match link::connect(&socket).await {
            Ok((events, requests)) => tokio::select! {
                () = listen(&pane, events) => {}
                () = forward(&mut outbox, requests) => {}
            },
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::ConnectionRefused) => break,
            // Such as a want of descriptors, which says nothing about the holder.
            Err(error) => tracing::warn!("connecting to the holder of pane {}: {error}", pane.id),
        }
        pane.update(PaneState::abandon_requests);
        if pane.state().closed {
            break;
        }
        sleep(RECONNECT_PAUSE).await;
    }
    HolderProcess::forget(&pane.daemon.store, pane.id);
    let _ = std::fs::remove_file(socket);
    let _ = std::fs::remove_file(pane.daemon.places.bridge_socket(pane.id));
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
                Some(event) => pane.update(|state| state.hear(pane, event)),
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

impl PaneState {
    fn hear(&mut self, pane: &Rc<Pane>, event: Event) {
        match event {
            Event::Hello(hello) => {
                let start_marker =
                    process::facts(hello.child_pid).map(|root| format!("{OS}:{}", root.start_marker));
                self.root = Some(RootProcess { pid: hello.child_pid, start_marker });
                HolderProcess::note(&pane.daemon.store, pane.id, hello.holder_pid);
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
                if let Some(resident) = &mut self.resident {
                    resident.detector.screen(&self.screen, now());
                }
            }
            Event::Report(report) => {
                self.after_output(pane, report.foreground);
                if let Some(resident) = &mut self.resident {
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
            Event::InputAck { outcome, .. } => {
                if let Some(acknowledge) = self.acknowledgements.pop_front() {
                    let _ = acknowledge.send(outcome);
                }
            }
            Event::Captured { id: id @ 1.., .. } | Event::Measured { id, .. } => {
                self.questions.answer(id, event)
            }
            Event::Captured { .. } => {
                self.greeted = true;
                self.recognise(pane);
            }
            Event::Output(_) | Event::Unknown => {}
        }
    }

    /// Other panes stay when their program has ended, so that its last words can be read.
    pub fn close_if_finished(&self, pane: &Rc<Pane>) {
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
            if let Some(resident) = &mut self.resident {
                resident.end();
            }
        }
    }
}
