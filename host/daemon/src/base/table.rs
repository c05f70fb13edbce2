//! All the records of one kind, held in memory and written through to the state file.

use std::cell::{Ref, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use hive_protocol::{Code, Error};

use super::{Record, Store, StoreError};

pub struct Table<R> {
    rows: RefCell<Vec<R>>,
    /// Where each key's row is.
    places: RefCell<HashMap<String, usize>>,
    store: Rc<Store>,
}

impl<R: Record + Clone> Table<R> {
    pub fn load(store: &Rc<Store>) -> Result<Table<R>, StoreError> {
        let rows = store.all()?;
        Ok(Table { places: RefCell::new(places(&rows)), rows: RefCell::new(rows), store: store.clone() })
    }

    /// Oldest first.
    pub fn rows(&self) -> Ref<'_, Vec<R>> {
        self.rows.borrow()
    }

    pub fn select(&self, wanted: impl Fn(&R) -> bool) -> Vec<R> {
        self.rows().iter().filter(|row| wanted(row)).cloned().collect()
    }

    /// Looks at a row without copying it.
    pub fn read<T>(&self, key: &str, look: impl FnOnce(&R) -> T) -> Option<T> {
        self.places.borrow().get(key).map(|place| look(&self.rows()[*place]))
    }

    pub fn get(&self, key: &str) -> Result<R, Error> {
        let found = self.read(key, R::clone);
        let start = &key[..key.floor_char_boundary(64)];
        found.ok_or_else(|| Code::NotFound.error(format!("there is no {} {start:?}", R::KIND)))
    }

    /// Nothing changes unless it is stored.
    pub fn put(&self, record: &R) -> Result<(), Error> {
        self.store.put(record)?;
        self.keep(record);
        Ok(())
    }

    /// For a change that has already happened.
    pub fn note(&self, record: &R) {
        self.store.note(record);
        self.keep(record);
    }

    pub fn remove(&self, unwanted: impl Fn(&R) -> bool) -> Vec<R> {
        let removed: Vec<R> = self.rows.borrow_mut().extract_if(.., |row| unwanted(row)).collect();
        removed.iter().for_each(|row| self.store.forget(row));
        self.places.replace(places(&self.rows()));
        removed
    }

    pub fn check_room(&self, capacity: usize) -> Result<(), Error> {
        if self.rows().len() >= capacity {
            return Err(Code::LimitExceeded.error(format!("there are {capacity} {}s already", R::KIND)));
        }
        Ok(())
    }

    fn keep(&self, record: &R) {
        let mut rows = self.rows.borrow_mut();
        let place = *self.places.borrow_mut().entry(record.key()).or_insert(rows.len());
        match rows.get_mut(place) {
            Some(row) => *row = record.clone(),
            None => rows.push(record.clone()),
        }
    }
}

fn places<R: Record>(rows: &[R]) -> HashMap<String, usize> {
    rows.iter().map(Record::key).zip(0..).collect()
}
