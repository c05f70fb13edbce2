//! All the parts of one daemon.

use std::rc::Rc;

use hive_config::Places;
use tokio::sync::Notify;

use super::pages::Pages;
use super::seats::Seats;
use super::tokens::Tokens;
use super::traffic::Traffic;
use super::uhp::backend::Streams;
use crate::base::Store;
use crate::features::{
    automations, conversation, handoff, history, landing, modules, notifications, quota, review, sleep,
    tasks, together, turns,
};
use crate::fleet::Fleet;
use crate::pane::{Context, Machine};

pub struct Daemon {
    pub fleet: Rc<Fleet>,
    pub board: Rc<tasks::Board>,
    pub schedules: Rc<automations::Schedules>,
    pub modules: Rc<modules::Modules>,
    pub handoffs: Rc<handoff::Handoffs>,
    pub landings: Rc<landing::Landings>,
    turns: Rc<turns::Turns>,
    together: Rc<together::Together>,
    accounts: Rc<history::Accounts>,
    pub seats: Seats,
    pub pages: Pages,
    pub tokens: Tokens,
    pub traffic: Traffic,
    pub streams: Rc<Streams>,
    pub stop: Notify,
}

impl Daemon {
    pub fn new(places: Places, store: Store) -> anyhow::Result<Daemon> {
        let fleet = Rc::new(Fleet::new(Context::new(places, store, Rc::new(Machine))?)?);
        let (board, schedules) =
            (Rc::new(tasks::Board::load(&fleet)?), Rc::new(automations::Schedules::load(&fleet)?));
        let (modules, together) =
            (Rc::new(modules::Modules::new(&fleet)), Rc::new(together::Together::load(&fleet)?));
        let handoffs = Rc::new(handoff::Handoffs::load(&fleet)?);
        let (landings, turns) =
            (Rc::new(landing::Landings::load(&fleet)?), Rc::new(turns::Turns::new(&fleet)));
        fleet.be_attended_by(vec![
            Rc::new(conversation::Conversations(fleet.clone())),
            Rc::new(notifications::Notifications::new(&fleet)),
            Rc::new(quota::QuotaKeeper(fleet.clone())),
            Rc::new(sleep::Bedtime::new(&fleet)),
            schedules.clone(),
            board.clone(),
            modules.clone(),
            together.clone(),
            handoffs.clone(),
            landings.clone(),
            turns.clone(),
            Rc::new(review::notes::NoteKeeper(fleet.clone())),
        ]);
        let (accounts, (seats, tokens, traffic, streams, stop)) =
            (Rc::new(history::Accounts::new(&fleet)), Default::default());
        Ok(Daemon {
            pages: Pages::default(),
            fleet,
            board,
            schedules,
            modules,
            handoffs,
            landings,
            turns,
            together,
            accounts,
            seats,
            tokens,
            traffic,
            streams,
            stop,
        })
    }
}

macro_rules! offer_parts {
    ($($field:ident: $part:ty),*) => {$(
        impl AsRef<Rc<$part>> for Daemon {
            fn as_ref(&self) -> &Rc<$part> {
                &self.$field
            }
        }
    )*};
}

offer_parts! {
    fleet: Fleet, board: tasks::Board, schedules: automations::Schedules, modules: modules::Modules,
    together: together::Together, accounts: history::Accounts, handoffs: handoff::Handoffs,
    landings: landing::Landings, turns: turns::Turns
}
