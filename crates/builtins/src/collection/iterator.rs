//! The iterators of maps and sets.

use isocov_vm::{
    Args, BuiltinIterator, Class, Field, Instance, JsResult, Stepper, Trace, Tracer, Value, Vm,
};

use super::{Collection, Cursor, Yield};

pub struct CollectionIterator<C> {
    /// `None` once it has finished.
    source: Field<Option<Instance<C>>>,
    cursor: Cursor,
    pub yields: Yield,
}

impl<C> Trace for CollectionIterator<C> {
    fn trace(&mut self, tracer: &mut Tracer<'_>) {
        self.source.trace(tracer);
        self.cursor.trace(tracer);
    }
}

impl<C: Collection> Class for CollectionIterator<C> {
    const NAME: &'static str = C::ITERATOR_NAME;
    const STEPPER: Option<Stepper> = Some(Stepper::of::<Self>());
}

impl<C: Collection> BuiltinIterator for CollectionIterator<C> {
    fn step(vm: &mut Vm, iterator: Instance<Self>) -> JsResult<Option<Value>> {
        let entry =
            iterator.source.get().and_then(|source| source.table().next(vm, &iterator.cursor));
        if entry.is_none() {
            iterator.source.set(vm, None);
        }
        Ok(entry.map(|(key, value)| iterator.yields.select(vm, key, value)))
    }
}

impl<C: Collection> CollectionIterator<C> {
    pub(super) fn create(vm: &Vm, args: Args, method: &str, yields: Yield) -> JsResult<Value> {
        let source = args.this_instance::<C>(vm, method)?;
        let iterator = CollectionIterator {
            source: Field::new(Some(source)),
            cursor: source.table().cursor(vm),
            yields,
        };
        Ok(Instance::new(vm, vm.intrinsic(C::iterator_prototype()), iterator).into())
    }

    /// The entries that are still to come. The iterator stays where it is.
    pub fn remaining<'a>(&self, vm: &'a Vm) -> impl Iterator<Item = (Value, Value)> + use<'a, C> {
        let (source, cursor) = (self.source.get(), self.cursor.clone());
        std::iter::from_fn(move || source?.table().next(vm, &cursor))
    }
}
