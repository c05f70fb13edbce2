//! All that is known of a pane. It changes only through `Pane::update`.

use std::collections::VecDeque;
use std::time::Duration;

use hive_core::Millis;
use hive_core::authority::Evidence;
use hive_holder::wire::{Hello, InputOutcome, Report};
use hive_protocol::methods::{Exit, RootProcess, SessionRef};
use hive_protocol::{Code, Error};
use hive_term::Snapshot;
use tokio::sync::oneshot;

use super::approvals::Approvals;
use super::prompts::Prompts;
use super::sleep::Sleep;
use super::typing::Typing;
use super::{
    Context, Memory, Noticed, PaneRecord, Reported, Resident, Revival, Stored, activity, announce, capture,
    publish, recognise,
};
use crate::base::{Record, Store, now};

/// Longer than any evidence is pending.
const LONGEST_DOUBT: Duration = Duration::from_secs(3);
const LONGEST_LINE: usize = 4095;

pub struct PaneState {
    pub(super) record: PaneRecord,
    pub(super) hello: Option<Hello>,
    pub(super) root: Option<RootProcess>,
    /// The folder of its foreground process, when that was last looked at.
    pub(super) cwd: String,
    /// The holder has told all that it had to tell on connecting, or is gone.
    pub(super) greeted: bool,
    /// A task of its own has panicked, and the holder has yet to greet again.
    pub(super) is_lost: bool,
    pub(super) awaits_restore: bool,
    pub(super) screen: Snapshot,
    pub(super) screen_revision: u64,
    pub(super) screen_at: Millis,
    pub(super) exit: Option<Exit>,
    pub(super) closed: bool,
    pub(super) resident: Option<Resident>,
    pub(super) moved: Option<super::Moved>,
    pub(super) reported: Reported,
    pub(super) prompts: Prompts,
    pub(super) approvals: Approvals,
    pub(super) typing: Typing,
    pub(super) sleep: Sleep,
    /// How many people look at it.
    pub(super) watchers: usize,
    pub(super) connected: bool,
    pub(super) foreground: Option<u32>,
    /// The latest of each id, since an agent may report before it is recognised.
    pub(super) reports: Vec<Report>,
    pub(super) scan: recognise::Schedule,
    pub(super) acknowledgements: VecDeque<oneshot::Sender<InputOutcome>>,
    pub(super) questions: capture::Questions,
    /// The last stored memory. Until the holder has greeted, that of the last daemon.
    pub(super) memory: Option<Memory>,
    pub(super) revival: Option<Revival>,
    /// When keys or a slash command last went in.
    pub(super) last_request: Millis,
    pub(super) published: publish::Published,
    pub(super) activity: activity::Activity,
    pub(super) noticed: Noticed,
    pub(super) announced: announce::Announced,
    pub(super) deadline: Option<Millis>,
}

impl PaneState {
    pub(super) fn new(store: &Store, stored: Stored) -> PaneState {
        let Stored { record, memory, revival, prompts, awaits_restore } = stored;
        PaneState {
            screen_at: record.created,
            cwd: record.cwd.clone(),
            root: None,
            moved: None,
            activity: activity::Activity::default(),
            noticed: Noticed::load(store, record.id),
            reported: Reported::load(store, &record),
            approvals: Approvals::load(store, record.id),
            prompts: Prompts::new(prompts, store.get(&record.id.to_string())),
            sleep: Sleep::load(store, record.id),
            record,
            hello: None,
            greeted: false,
            is_lost: false,
            awaits_restore,
            screen: Snapshot::default(),
            screen_revision: 0,
            exit: None,
            closed: false,
            resident: None,
            typing: Typing::default(),
            watchers: 0,
            connected: true,
            foreground: None,
            reports: Vec::new(),
            scan: recognise::Schedule::default(),
            acknowledgements: VecDeque::new(),
            questions: capture::Questions::default(),
            memory,
            revival,
            last_request: Millis::default(),
            published: publish::Published::default(),
            announced: announce::Announced::default(),
            deadline: None,
        }
    }

    pub fn record(&self) -> &PaneRecord {
        &self.record
    }

    pub fn root(&self) -> Option<&RootProcess> {
        self.root.as_ref()
    }

    pub fn hello(&self) -> Option<&Hello> {
        self.hello.as_ref()
    }

    pub fn cwd(&self) -> &str {
        &self.cwd
    }

    pub fn screen(&self) -> &Snapshot {
        &self.screen
    }

    pub fn screen_revision(&self) -> u64 {
        self.screen_revision
    }

    pub fn exit(&self) -> Option<Exit> {
        self.exit
    }

    pub fn is_closed(&self) -> bool {
        self.closed
    }

    pub fn is_greeted(&self) -> bool {
        self.greeted
    }

    pub fn awaits_restore(&self) -> bool {
        self.awaits_restore
    }

    pub fn revival(&self) -> Option<&Revival> {
        self.revival.as_ref()
    }

    pub fn prompts(&self) -> &Prompts {
        &self.prompts
    }

    pub fn approvals(&self) -> &Approvals {
        &self.approvals
    }

    /// The agent, also once its process has ended.
    pub fn resident(&self) -> Option<&Resident> {
        self.resident.as_ref()
    }

    /// The agent, while its process runs or it sleeps.
    pub fn running(&self) -> Option<&Resident> {
        self.resident.as_ref().filter(|_| self.exit.is_none())
    }

    pub fn agent_id(&self) -> Option<&str> {
        let bound = || Some(self.reported.session.as_ref()?.agent.as_str());
        self.hold().map(|hold| hold.agent.as_str()).or(self.detected_agent()).or_else(bound)
    }

    /// The agent that it runs, was launched as or ended with, whatever clients say.
    pub fn detected_agent(&self) -> Option<&str> {
        // A new daemon has no process to recognise in a pane that has ended.
        let last = self.exit.and(self.memory.as_ref()).map(|memory| memory.agent.as_str());
        self.resident.as_ref().map(|resident| resident.entry.id()).or(self.record.agent.as_deref()).or(last)
    }

    pub fn session(&self) -> Option<SessionRef> {
        let held = self
            .hold()
            .and_then(|hold| Some(SessionRef { agent: hold.agent.clone(), id: hold.session.clone()? }));
        let observed = || {
            self.resident.as_ref().map_or_else(|| self.memory.as_ref()?.session.clone(), Resident::session)
        };
        held.or_else(observed).or_else(|| self.reported.session.clone())
    }

    pub fn stored(&self) -> Stored {
        let (memory, revival) = (self.memory.clone(), self.revival.clone());
        Stored { memory, revival, prompts: self.prompts.all().to_vec(), ..Stored::new(self.record.clone()) }
    }

    pub(super) fn note_keys(&mut self, bytes: &[u8]) {
        self.last_request = now();
        self.typing.note(bytes, self.last_request);
    }

    /// A holder that outlived an upgrade may let the kernel cut a line that no line editor takes.
    pub(super) fn check_is_passed_on_whole(&self, input: &[u8]) -> Result<(), Error> {
        let may_cut =
            self.hello.as_ref().is_some_and(|it| it.version < 3) && !self.screen.modes.bracketed_paste;
        match may_cut && input.split(|byte| matches!(byte, b'\r' | b'\n')).any(|it| it.len() > LONGEST_LINE) {
            true => Err(Code::SendFailed.error(format!(
                "nothing was sent: an earlier hive opened this pane, and would cut a line of over {LONGEST_LINE} bytes"
            ))),
            false => Ok(()),
        }
    }

    pub(super) fn settle(&mut self, now: Millis) {
        self.forget_move();
        let Some(resident) = &mut self.resident else { return };
        // Its deadline would be as far off as the clock was set back.
        if resident.detector.deadline().is_some_and(|due| due.since(now) > LONGEST_DOUBT) {
            resident.detector.tick(now);
        }
        let has_prompt = self.prompts.all().iter().any(|it| it.typed.is_some_and(|typed| typed.by_argument));
        resident.note_readiness(&self.screen, self.screen_at, has_prompt, now);
        resident.expire_session(now);
        resident.end_prolonged_turn(now);
        if self.watchers > 0 && resident.verdict().unseen {
            resident.detector.evidence(Evidence::Seen, now);
        }
        self.typing.forget_before(resident.verdict().since);
    }

    pub(super) fn next_deadline(&self) -> Option<Millis> {
        let resident =
            self.running().and_then(|resident| resident.next_deadline(&self.screen, self.screen_at));
        let ending = self.running().and_then(Resident::ending_doubted_until);
        [resident, ending, self.halt_deadline(), self.scan.due(), self.hold().map(|hold| hold.expires)]
            .into_iter()
            .flatten()
            .min()
            .filter(|_| self.exit.is_none())
    }

    pub(super) fn forget(&mut self, context: &Context) {
        tracing::info!("closed pane {}", self.record.key());
        self.resident = None;
        self.prompts.forget(&context.store);
        self.approvals.forget(context);
        self.sleep.forget(&context.store);
        self.memory.take().iter().for_each(|memory| context.store.forget(memory));
        self.revival.take().iter().for_each(|revival| context.store.forget(revival));
        context.store.forget(&self.reported);
        context.store.forget(&self.noticed);

        context.store.forget(&self.record);
    }
}
