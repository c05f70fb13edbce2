//! Lists that are being read page by page. Each is kept for a while, so that a change between two pages skips nothing.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use hive_protocol::paging::{self, LONGEST_LIST, NEXT_OFFSET};
use hive_protocol::registry::Contract;
use hive_protocol::{Error, frame};
use serde_json::{Map, Value};

use crate::base::{Chore, off_the_loop, random};

/// Limit on UHP: the time between two pages. A later one is cut from the list as it is then.
const TIME_BETWEEN_PAGES: Duration = Duration::from_secs(20);
const MOST_KEPT_LISTS: usize = 8;

/// By the mark in their offsets.
#[derive(Clone, Default)]
pub struct Pages(Rc<RefCell<HashMap<u64, Kept>>>);

struct Kept {
    request: (&'static str, Map<String, Value>),
    whole: Whole,
    _expiry: Chore,
}

/// A request for one page.
pub struct Wanted {
    request: (&'static str, Map<String, Value>),
    list: &'static str,
    offset: u64,
}

/// A reply with all of its list.
#[derive(Clone)]
pub struct Whole {
    pub kind: &'static str,
    pub result: Arc<Value>,
    pub revision: Option<u64>,
}

impl Wanted {
    /// Takes `offset` out of the parameters. None for a method that does not page.
    pub fn of(contract: &Contract, params: &mut Map<String, Value>) -> Result<Option<Wanted>, Error> {
        let Some(list) = contract.list() else { return Ok(None) };
        let offset = serde_json::from_value::<Option<u64>>(params.remove(paging::OFFSET).unwrap_or_default())
            .map_err(|_| contract.refuse_params("`offset` must be a whole number"))?
            .unwrap_or(0);
        // All of it stays within the integers that JavaScript has.
        let mark = if offset < LONGEST_LIST { u64::from(random::number()) * LONGEST_LIST } else { 0 };
        Ok(Some(Wanted { request: (contract.method, params.clone()), list, offset: mark + offset }))
    }

    fn mark(&self) -> u64 {
        self.offset / LONGEST_LIST
    }
}

impl Pages {
    pub fn kept_for(&self, wanted: &Wanted) -> Option<Whole> {
        let all = self.0.borrow();
        all.get(&wanted.mark()).filter(|kept| kept.request == wanted.request).map(|kept| kept.whole.clone())
    }

    /// The frame that answers. A list may be long, so it is cut on another thread.
    pub async fn encode(&self, id: String, wanted: Wanted, whole: Whole) -> Result<Vec<u8>, Error> {
        let (mark, Wanted { request, list, offset }) = (wanted.mark(), wanted);
        self.0.borrow_mut().remove(&mark);
        let (frame, unfinished) = off_the_loop(move || {
            let page = paging::page(&whole.result, list, offset);
            let frame = frame::encode_result(&id, whole.kind, &page, whole.revision);
            (frame, page.get(NEXT_OFFSET).map(|_| whole))
        })
        .await?;
        if let Some(whole) = unfinished.filter(|_| self.0.borrow().len() < MOST_KEPT_LISTS) {
            let pages = self.clone();
            let _expiry = Chore(
                tokio::task::spawn_local(async move {
                    tokio::time::sleep(TIME_BETWEEN_PAGES).await;
                    pages.0.borrow_mut().remove(&mark);
                })
                .abort_handle(),
            );
            self.0.borrow_mut().insert(mark, Kept { request, whole, _expiry });
        }
        Ok(frame)
    }
}
