//! Finding cycles in a walk, at a cost that does not grow with its depth.

use isocov_vm::{JsResult, Object, RootedVec, Value, Vm, traced};

use super::Table;

/// This many are searched one by one, which spares most objects from getting a hash.
const SHALLOW: usize = 32;

traced! {
    /// The objects that a walk is inside of, outermost first. It derefs to them.
    pub(crate) struct Ancestors {
        all: RootedVec<Object>,
        deep: Table,
    }
}

impl Default for Ancestors {
    fn default() -> Self {
        Ancestors { all: RootedVec::new(), deep: Table::new(false) }
    }
}

impl Ancestors {
    /// Says no, and does nothing, if the walk is inside that object already.
    #[inline]
    pub fn enter(&mut self, vm: &Vm, object: Object) -> JsResult<bool> {
        if self.all.iter().take(SHALLOW).any(|&ancestor| ancestor == object) {
            return Ok(false);
        }
        if self.all.len() >= SHALLOW {
            if self.deep.has(vm, object.into()) {
                return Ok(false);
            }
            self.deep.insert(vm, object.into(), Value::UNDEFINED)?;
        }
        self.all.push(vm, object);
        Ok(true)
    }

    #[inline]
    pub fn leave(&mut self, vm: &Vm) {
        let left = self.all.pop(vm);
        if self.all.len() >= SHALLOW {
            self.deep.remove(vm, left.into());
        }
    }
}

impl std::ops::Deref for Ancestors {
    type Target = [Object];

    fn deref(&self) -> &[Object] {
        &self.all
    }
}
