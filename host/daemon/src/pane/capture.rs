//! Questions that only a pane's holder can answer, since it alone keeps styles and scrollback.

use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use hive_holder::wire::{Event, Request};
use hive_protocol::{Code, Error};
use hive_term::{Capture, CaptureRange, CaptureRequest, HistorySize};
use tokio::sync::oneshot;
use tokio::time::{Instant, sleep_until, timeout};

use super::{HOLDER_PATIENCE, Pane, PaneState};
use crate::base::clock::is_ahead;
use crate::base::now;

const MEASURE_PATIENCE: Duration = Duration::from_secs(2);
const REFRESH_PATIENCE: Duration = Duration::from_millis(200);
const BETWEEN_REFRESHES: Duration = Duration::from_millis(100);
/// The last is just before an idle screen is believed, and before a dialog counts as gone.
const LOOKS_AT_IDLE: [u64; 4] = [70, 140, 200, 350];
/// No holder waits this long to send a screen on which only a spinner has moved. Those of the first release wait 5 s.
const BETWEEN_ANIMATED_SCREENS: Duration = Duration::from_secs(6);

/// Those that wait for an answer, by id. Ids start at 1, since 0 marks the end of the holder's greeting.
#[derive(Default)]
pub struct Questions {
    last: u64,
    open: HashMap<u64, oneshot::Sender<Event>>,
}

impl Questions {
    pub fn answer(&mut self, id: u64, answer: Event) {
        if let Some(asker) = self.open.remove(&id) {
            let _ = asker.send(answer);
        }
    }

    pub fn abandon(&mut self) {
        self.open.clear();
    }
}

impl Pane {
    /// The terminal's text, and the revision that it is of. It works after the program has ended too.
    pub async fn capture(&self, request: CaptureRequest) -> Result<(u64, Capture), Error> {
        match self.ask(|id| Request::Capture { id, request }).await {
            Some(Event::Captured { revision, capture, .. }) => Ok((revision, capture)),
            _ => Err(Code::Unavailable.error(format!("the holder of pane {} does not answer", self.id))),
        }
    }

    /// Brings `screen` up to date, for a reader who cares for every frame. A slow holder leaves it as it is.
    pub async fn refresh_screen(&self) {
        let nothing = CaptureRequest { range: CaptureRange::Visible, lines: 0, styled: false };
        let refresh = async {
            let (revision, _) = self.capture(nothing).await?;
            self.until(None, |state| (state.screen_revision >= revision).then_some(())).await
        };
        let _ = timeout(REFRESH_PATIENCE, refresh).await;
    }

    /// A holder is slow to send a spinner that comes back after a flicker. So before the screen's `idle` is believed,
    /// the pane asks.
    pub(super) fn doubt_idle_screen(self: &Rc<Self>) {
        let (pane, seen) = (self.clone(), Instant::now());
        self.spawn(async move {
            for after in LOOKS_AT_IDLE {
                sleep_until(seen + Duration::from_millis(after)).await;
                pane.refresh_screen().await;
            }
        });
    }

    /// As [`Pane::until`], for a reader who cares for every frame.
    pub async fn until_drawn<T>(
        &self,
        deadline: Option<Instant>,
        mut test: impl FnMut(&PaneState) -> Option<T>,
    ) -> Result<Option<T>, Error> {
        loop {
            let look = Some(Instant::now() + BETWEEN_REFRESHES)
                .filter(|look| self.may_be_animated() && deadline.is_none_or(|deadline| *look < deadline));
            // A quiet screen that changes may be starting to move.
            let quiet = Some(self.state().screen_revision).filter(|_| look.is_none());
            let has_woken = |state: &PaneState| quiet.is_some_and(|quiet| quiet != state.screen_revision);
            let outcome = |state: &PaneState| test(state).map(Some).or(has_woken(state).then_some(None));
            match self.until(look.or(deadline), outcome).await? {
                Some(None) => {}
                None if look.is_some() => self.refresh_screen().await,
                found => return Ok(found.flatten()),
            }
        }
    }

    /// After a longer silence, a holder sends a change at once.
    fn may_be_animated(&self) -> bool {
        let state = self.state();
        state.exit.is_none()
            && !is_ahead(state.screen_at)
            && now().since(state.screen_at) < BETWEEN_ANIMATED_SCREENS
    }

    /// None if the holder is too old to tell, or slow to.
    pub async fn history_size(&self) -> Option<HistorySize> {
        self.state().hello.as_ref().filter(|hello| hello.version >= 2)?;
        match timeout(MEASURE_PATIENCE, self.ask(|id| Request::Measure { id })).await {
            Ok(Some(Event::Measured { history, .. })) => Some(history),
            _ => None,
        }
    }

    async fn ask(&self, question: impl FnOnce(u64) -> Request) -> Option<Event> {
        let (asker, answer) = oneshot::channel();
        {
            let mut state = self.state.borrow_mut();
            state.questions.last += 1;
            let id = state.questions.last;
            state.connected.then(|| self.requests.send(question(id)))?.ok()?;
            state.questions.open.insert(id, asker);
        }
        timeout(HOLDER_PATIENCE, answer).await.ok()?.ok()
    }
}
