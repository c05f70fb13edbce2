//! Lists that are being read page by page. Each is kept for a while, so that a change between two pages skips nothing.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use hive_protocol::paging::{self, LONGEST_LIST, NEXT_OFFSET};
use hive_protocol::registry::Contract;
use hive_protocol::{Code, Error, frame};
use serde_json::{Map, Value};

use crate::base::{Chore, off_the_loop, random};

/// Limit on UHP: the time between two pages. A later one gets `resync_required`.
const TIME_BETWEEN_PAGES: Duration = Duration::from_secs(20);
/// Limit on UHP: lists that are being read page by page. The next page of the one that has waited longest gets
/// `resync_required`.
const MOST_KEPT_LISTS: usize = 32;

/// The one that has waited longest comes first.
#[derive(Clone, Default)]
pub struct Pages(Rc<RefCell<VecDeque<Kept>>>);

struct Kept {
    mark: u64,
    request: (&'static str, Map<String, Value>),
    whole: Whole,
    _expiry: Chore,
}

/// A request for one page.
pub struct Wanted {
    request: (&'static str, Map<String, Value>),
    list: &'static str,
    offset: u64,
    /// Its offset is one that an earlier page gave.
    goes_on: bool,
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
        let goes_on = offset >= LONGEST_LIST;
        // All of it stays within the integers that JavaScript has.
        let mark = if goes_on { 0 } else { (u64::from(random::number()) + 1) * LONGEST_LIST };
        Ok(Some(Wanted { request: (contract.method, params.clone()), list, offset: mark + offset, goes_on }))
    }

    fn mark(&self) -> u64 {
        self.offset / LONGEST_LIST
    }
}

impl Pages {
    /// None for a first page. A later one is never cut from another list, which could skip or repeat rows.
    pub fn kept_for(&self, wanted: &Wanted) -> Result<Option<Whole>, Error> {
        let all = self.0.borrow();
        match all.iter().find(|kept| kept.mark == wanted.mark() && kept.request == wanted.request) {
            None if wanted.goes_on => {
                Err(Code::ResyncRequired.error("that list is no longer kept; start again without `offset`"))
            }
            kept => Ok(kept.map(|kept| kept.whole.clone())),
        }
    }

    fn forget(&self, mark: u64) {
        self.0.borrow_mut().retain(|kept| kept.mark != mark);
    }

    /// The frame that answers. A list may be long, so it is cut on another thread.
    pub async fn encode(&self, id: String, wanted: Wanted, whole: Whole) -> Result<Vec<u8>, Error> {
        let (mark, Wanted { request, list, offset, .. }) = (wanted.mark(), wanted);
        self.forget(mark);
        let (frame, unfinished) = off_the_loop(move || {
            let page = paging::page(&whole.result, list, offset);
            let frame = frame::encode_result(&id, whole.kind, &page, whole.revision);
            (frame, page.get(NEXT_OFFSET).map(|_| whole))
        })
        .await?;
        if let Some(whole) = unfinished {
            let pages = self.clone();
            let _expiry = Chore(
                tokio::task::spawn_local(async move {
                    tokio::time::sleep(TIME_BETWEEN_PAGES).await;
                    pages.forget(mark);
                })
                .abort_handle(),
            );
            let mut all = self.0.borrow_mut();
            if all.len() == MOST_KEPT_LISTS {
                all.pop_front();
            }
            all.push_back(Kept { mark, request, whole, _expiry });
        }
        Ok(frame)
    }
}
