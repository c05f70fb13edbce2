//! A lock for each of any number of things, which takes room only while somebody has or wants it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use tokio::sync::Mutex;

pub type Lock = Arc<Mutex<()>>;

pub struct Locks<K>(RefCell<BTreeMap<K, Weak<Mutex<()>>>>);

impl<K> Default for Locks<K> {
    fn default() -> Locks<K> {
        Locks(RefCell::default())
    }
}

impl<K: Ord> Locks<K> {
    pub fn of(&self, key: K) -> Lock {
        let mut locks = self.0.borrow_mut();
        locks.retain(|_, lock| lock.strong_count() > 0);
        let lock = locks.get(&key).and_then(Weak::upgrade).unwrap_or_default();
        locks.insert(key, Arc::downgrade(&lock));
        lock
    }

    pub fn is_wanted(&self, key: &K) -> bool {
        self.0.borrow().get(key).is_some_and(|lock| lock.strong_count() > 0)
    }
}
