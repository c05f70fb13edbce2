//! Following a clock that was set back. Otherwise all new evidence would lose to the old.

use std::time::Duration;

use super::State;
use super::track::Track;
use crate::Millis;

/// What is remembered ends this long before the present, so that evidence on its way counts as newer.
const MARGIN: Duration = Duration::from_secs(1);

impl State {
    pub(super) fn follow_clock(&mut self, now: Millis) {
        let heard = self.tracks.values().map(Track::newest);
        let others = [Some(self.started), self.since, self.sight.as_ref().map(|sight| sight.since)];
        let Some(latest) = heard.chain(others.into_iter().flatten()).max().filter(|it| it.is_ahead_of(now))
        else {
            return;
        };
        let step = (latest + MARGIN).0 - now.0;
        let mut moments = vec![&mut self.started, &mut self.turns.started_at];
        let optional = [&mut self.gone, &mut self.overruled, &mut self.since, &mut self.turns.ended_at];
        moments.extend(optional.into_iter().flatten());
        moments.extend(self.lease.iter_mut().flat_map(|(lease, at)| [&mut lease.expires, at]));
        if let Some(sight) = &mut self.sight {
            moments.push(&mut sight.since);
            moments.extend(sight.before.iter_mut().map(|(_, at)| at).chain(&mut sight.dialog_closed));
        }
        moments.extend(self.tracks.values_mut().flat_map(Track::moments));
        moments.into_iter().for_each(|moment| moment.0 = moment.0.saturating_sub(step));
    }
}
