//! The values that a client holds by id. Each is one global handle.

use std::rc::Rc;

use isocov_protocol::Error;
use isocov_vm::{Global, Value, Vm};
use rustc_hash::{FxHashMap, FxHashSet};

pub type Group = Option<Rc<str>>;

#[derive(Default)]
pub struct Handles {
    values: FxHashMap<u64, (Global<Value>, Group)>,
    groups: FxHashMap<Rc<str>, FxHashSet<u64>>,
    last_id: u64,
}

impl Handles {
    pub fn insert(&mut self, vm: &Vm, value: Value, group: &Group) -> String {
        self.last_id += 1;
        self.values.insert(self.last_id, (Global::new(vm, value), group.clone()));
        if let Some(group) = group {
            self.groups.entry(group.clone()).or_default().insert(self.last_id);
        }
        self.last_id.to_string()
    }

    pub fn get(&self, vm: &Vm, id: &str) -> Result<(Value, Group), Error> {
        let (value, group) = self
            .values
            .get(&parse(id)?)
            .ok_or_else(|| Error::server("Could not find object with given id"))?;
        Ok((value.get(vm), group.clone()))
    }

    pub fn release(&mut self, id: &str) -> Result<(), Error> {
        let id = parse(id)?;
        if let Some((_, Some(group))) = self.values.remove(&id)
            && self
                .groups
                .get_mut(&group)
                .is_some_and(|members| members.remove(&id) && members.is_empty())
        {
            self.groups.remove(&group);
        }
        Ok(())
    }

    pub fn release_group(&mut self, group: &str) {
        for id in self.groups.remove(group).unwrap_or_default() {
            self.values.remove(&id);
        }
    }
}

fn parse(id: &str) -> Result<u64, Error> {
    id.parse().map_err(|_| Error::server("Invalid remote object id"))
}
