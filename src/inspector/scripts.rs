//! The scripts that clients can ask about.
//!
//! A script is listed while anything has its text: the heap, counts that have not been taken, or
//! the bounded cache here, which serves clients that ask after the script has been collected.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Weak};

use isocov_compiler::Script;
use isocov_vm::ScriptId;

const CACHED_BYTES: usize = 32 << 20;

#[derive(Default)]
pub struct Scripts {
    listed: BTreeMap<ScriptId, (Arc<str>, Weak<Script>)>,
    /// The length of `listed` at which it is next swept.
    sweep_at: usize,
    /// Oldest first.
    cached: VecDeque<Arc<Script>>,
    cached_bytes: usize,
}

/// The text and, roughly, the tables.
fn weight(script: &Script) -> usize {
    script.source.as_str().len() * 2 + 1024
}

impl Scripts {
    pub fn add(
        &mut self,
        id: ScriptId,
        url: Arc<str>,
        script: &Arc<Script>,
        is_worth_caching: bool,
    ) {
        if self.listed.len() >= self.sweep_at {
            self.listed.retain(|_, (_, script)| script.strong_count() > 0);
            self.sweep_at = self.listed.len() * 2 + 64;
        }
        self.listed.insert(id, (url, Arc::downgrade(script)));
        if is_worth_caching {
            self.cached_bytes += weight(script);
            while let Some(oldest) = self.cached.pop_front_if(|_| self.cached_bytes > CACHED_BYTES)
            {
                self.cached_bytes -= weight(&oldest);
            }
            self.cached.push_back(script.clone());
        }
    }

    pub fn get(&self, id: ScriptId) -> Option<Arc<Script>> {
        self.listed.get(&id)?.1.upgrade()
    }

    /// In order of creation.
    pub fn iter(&self) -> impl Iterator<Item = (ScriptId, &str, Arc<Script>)> {
        self.listed.iter().filter_map(|(id, (url, script))| Some((*id, &**url, script.upgrade()?)))
    }
}
