//! All the records of one kind, held in memory and written through to the state file.

use std::cell::{Ref, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use hive_protocol::{Code, Error};

use super::{Record, Store, StoreError};

pub struct Table<R> {
    /// A row is replaced and never changed, so another thread can be given it without a copy.
    rows: RefCell<Vec<Arc<R>>>,
    /// Where each key's row is.
    places: RefCell<HashMap<String, usize>>,
    store: Rc<Store>,
}

impl<R: Record + Clone> Table<R> {
    pub fn load(store: &Rc<Store>) -> Result<Table<R>, StoreError> {
        let rows: Vec<_> = store.all()?.into_iter().map(Arc::new).collect();
        Ok(Table { places: RefCell::new(places(&rows)), rows: RefCell::new(rows), store: store.clone() })
    }

    /// Oldest first.
    pub fn rows(&self) -> Ref<'_, Vec<Arc<R>>> {
        self.rows.borrow()
    }

    pub fn select(&self, wanted: impl Fn(&R) -> bool) -> Vec<R> {
        self.rows().iter().filter(|row| wanted(row)).map(|row| R::clone(row)).collect()
    }

    /// Looks at a row without copying it.
    pub fn read<T>(&self, key: &str, look: impl FnOnce(&R) -> T) -> Option<T> {
        self.share(key).map(|row| look(&row))
    }

    pub fn share(&self, key: &str) -> Option<Arc<R>> {
        self.places.borrow().get(key).map(|place| self.rows()[*place].clone())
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
        let removed: Vec<R> =
            self.rows.borrow_mut().extract_if(.., |row| unwanted(row)).map(Arc::unwrap_or_clone).collect();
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
            Some(row) => *row = Arc::new(record.clone()),
            None => rows.push(Arc::new(record.clone())),
        }
    }
}

fn places<R: Record>(rows: &[Arc<R>]) -> HashMap<String, usize> {
    rows.iter().map(|row| row.key()).zip(0..).collect()
}
