//! A cache in memory that is bounded by the size of its values.

use std::borrow::Borrow;
use std::hash::Hash;

use parking_lot::Mutex;
use quick_cache::Weighter;
use quick_cache::unsync::Cache;

#[derive(Clone)]
struct BySize;

impl<Key, Value> Weighter<Key, (Value, usize)> for BySize {
    fn weight(&self, _: &Key, (_, bytes): &(Value, usize)) -> u64 {
        *bytes as u64
    }
}

pub struct SizedCache<Key, Value, const MAX_BYTES: usize>(Mutex<Cache<Key, (Value, usize), BySize>>);

impl<Key: Eq + Hash, Value, const MAX_BYTES: usize> Default for SizedCache<Key, Value, MAX_BYTES> {
    fn default() -> Self {
        Self(Cache::with_weighter(MAX_BYTES as u64, BySize).into())
    }
}

impl<Key: Eq + Hash, Value: Clone, const MAX_BYTES: usize> SizedCache<Key, Value, MAX_BYTES> {
    pub fn get<Sought: Eq + Hash + ?Sized>(&self, key: &Sought) -> Option<Value>
    where
        Key: Borrow<Sought>,
    {
        self.0.lock().get(key).map(|(value, _)| value.clone())
    }

    /// A value that is larger than the cache counts as more than half of it, so one such is kept at a time.
    pub fn insert(&self, key: Key, value: Value, bytes: usize) {
        self.0.lock().insert(key, (value, bytes.clamp(1, MAX_BYTES * 3 / 5)));
    }
}
