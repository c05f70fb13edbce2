//! All the records of one kind, held in memory and written through to the state file.

use std::cell::{Ref, RefCell};
use std::rc::Rc;

use hive_protocol::{Code, Error};

use super::{Record, Store, StoreError};

pub struct Table<R> {
    rows: RefCell<Vec<R>>,
    store: Rc<Store>,
}

impl<R: Record + Clone> Table<R> {
    pub fn load(store: &Rc<Store>) -> Result<Table<R>, StoreError> {
        Ok(Table { rows: RefCell::new(store.all()?), store: store.clone() })
    }

    /// Oldest first.
    pub fn rows(&self) -> Ref<'_, Vec<R>> {
        self.rows.borrow()
    }

    pub fn select(&self, wanted: impl Fn(&R) -> bool) -> Vec<R> {
        self.rows().iter().filter(|row| wanted(row)).cloned().collect()
    }

    pub fn get(&self, key: &str) -> Result<R, Error> {
        let found = self.rows().iter().find(|row| row.key() == key).cloned();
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
        removed
    }

    pub fn check_room(&self, capacity: usize) -> Result<(), Error> {
        if self.rows().len() >= capacity {
            return Err(Code::LimitExceeded.error(format!("there are {capacity} {}s already", R::KIND)));
        }
        Ok(())
    }

    fn keep(&self, record: &R) {
        let (mut rows, key) = (self.rows.borrow_mut(), record.key());
        match rows.iter_mut().find(|row| row.key() == key) {
            Some(row) => *row = record.clone(),
            None => rows.push(record.clone()),
        }
    }
}
