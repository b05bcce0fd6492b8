//! A map that forgets, so that a log of any length fits in memory.

use std::collections::BTreeMap;
use std::mem;

use crate::digest::Digest;

/// At least this many of the newest entries are kept, and at most twice as many.
const GENERATION: usize = 250_000;

pub(super) struct Recent<V> {
    new: BTreeMap<Digest, V>,
    old: BTreeMap<Digest, V>,
}

impl<V> Default for Recent<V> {
    fn default() -> Self {
        Self { new: BTreeMap::new(), old: BTreeMap::new() }
    }
}

impl<V: Copy> Recent<V> {
    pub(super) fn get(&self, key: Digest) -> Option<V> {
        self.new.get(&key).or_else(|| self.old.get(&key)).copied()
    }

    pub(super) fn insert(&mut self, key: Digest, value: V) {
        if self.new.len() >= GENERATION {
            self.old = mem::take(&mut self.new);
        }
        self.new.insert(key, value);
    }
}
