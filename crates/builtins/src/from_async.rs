//! `Array.fromAsync`

use std::cell::Cell;

use isocov_vm::{
    Args, Array, Class, Field, IteratorRecord, JsResult, Object, Value, Vm, atom, traced,
};

use crate::iterator::async_from_sync;
use crate::promise::task::{AsyncTask, Step, spawn};

traced! {
    #[derive(Clone, Copy)]
    enum Items {
        Iterator { record: IteratorRecord },
        ArrayLike { object: Object, length: u64 },
    }
}

/// What the task is waiting for.
#[derive(Clone, Copy)]
enum Awaiting {
    Start,
    Item,
    Mapped,
    Closed,
}

traced! {
    struct FromAsync {
        items: Items,
        mapper: Option<Object>,
        mapper_this: Value,
        result: Object,
        index: Cell<u64>,
        awaiting: Cell<Awaiting>,
        /// The exception to throw once the iterator is closed.
        failure: Field<Value>,
    }
}

impl Class for FromAsync {
    const NAME: &'static str = "Array.fromAsync";
}

/// <https://tc39.es/ecma262/#sec-array.fromasync>
pub(crate) fn from_async(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let task = FromAsync::new(vm, args);
    spawn(vm, task)
}

impl Items {
    fn open(vm: &mut Vm, source: Value) -> JsResult<Items> {
        let record = if let Some(method) = source.get_method(vm, atom::SYMBOL_ASYNC_ITERATOR)? {
            IteratorRecord::from_method(vm, source, method)?
        } else if let Some(method) = source.get_method(vm, atom::SYMBOL_ITERATOR)? {
            let sync = IteratorRecord::from_method(vm, source, method)?;
            IteratorRecord::direct(vm, async_from_sync::create(vm, sync))?
        } else {
            let object = source.to_object(vm)?;
            return Ok(Items::ArrayLike { object, length: object.length_of_array_like(vm)? });
        };
        Ok(Items::Iterator { record })
    }
}

impl FromAsync {
    fn new(vm: &mut Vm, args: Args) -> JsResult<FromAsync> {
        let mapper = args.get(1).defined().map(|mapper| mapper.to_callable(vm)).transpose()?;
        let items = Items::open(vm, args.get(0))?;
        let result = match (args.this().as_constructor(), items) {
            (Some(constructor), Items::Iterator { .. }) => vm.construct(constructor, &[])?,
            (Some(constructor), Items::ArrayLike { length, .. }) => {
                vm.construct(constructor, &[length.into()])?
            }
            (None, Items::Iterator { .. }) => *Array::new(vm, &[]),
            (None, Items::ArrayLike { length, .. }) => *Array::create(vm, length, None)?,
        };
        let (index, awaiting, failure) =
            (Cell::new(0), Cell::new(Awaiting::Start), Field::default());
        Ok(FromAsync { items, mapper, mapper_this: args.get(2), result, index, awaiting, failure })
    }

    fn wait(&self, awaiting: Awaiting, value: Value) -> JsResult<Step> {
        self.awaiting.set(awaiting);
        Ok(Step::Await(value))
    }

    fn request_item(&self, vm: &mut Vm) -> JsResult<Step> {
        let item = match self.items {
            Items::Iterator { record } => vm.call(record.next, record.iterator, &[])?,
            Items::ArrayLike { object, length } if self.index.get() < length => {
                object.get(vm, self.index.get())?
            }
            Items::ArrayLike { .. } => return self.finish(vm),
        };
        self.wait(Awaiting::Item, item)
    }

    fn receive_item(&self, vm: &mut Vm, mut item: Value) -> JsResult<Step> {
        if let Items::Iterator { .. } = self.items {
            let result = item.to_iterator_result(vm)?;
            if result.get(vm, atom::DONE)?.to_boolean() {
                return self.finish(vm);
            }
            item = result.get(vm, atom::VALUE)?;
        }
        let Some(mapper) = self.mapper else { return self.store(vm, item) };
        let mapped = vm.call(mapper, self.mapper_this, &[item, self.index.get().into()]);
        vm.catch(mapped)?.map_or_else(
            |exception| self.fail(vm, exception),
            |mapped| self.wait(Awaiting::Mapped, mapped),
        )
    }

    fn store(&self, vm: &mut Vm, item: Value) -> JsResult<Step> {
        let stored = self.result.create_data_property(vm, self.index.get(), item);
        self.index.update(|index| index + 1);
        match vm.catch(stored)? {
            Ok(()) => self.request_item(vm),
            Err(exception) => self.fail(vm, exception),
        }
    }

    fn finish(&self, vm: &mut Vm) -> JsResult<Step> {
        self.result.set(vm, atom::LENGTH, self.index.get())?;
        Ok(Step::Return(self.result.into()))
    }

    /// <https://tc39.es/ecma262/#sec-asynciteratorclose>
    fn fail(&self, vm: &mut Vm, exception: Value) -> JsResult<Step> {
        if let Items::Iterator { record } = self.items {
            let method = Value::from(record.iterator).get_method(vm, atom::RETURN);
            let closing = method.and_then(|method| {
                method.map(|method| vm.call(method, record.iterator, &[])).transpose()
            });
            if let Ok(Some(closing)) = vm.catch(closing)? {
                self.failure.set(vm, exception);
                return self.wait(Awaiting::Closed, closing);
            }
        }
        Err(vm.throw(exception))
    }
}

impl AsyncTask for FromAsync {
    fn resume(&self, vm: &mut Vm, awaited: Result<Value, Value>) -> JsResult<Step> {
        match (self.awaiting.get(), awaited) {
            (Awaiting::Start, _) => self.request_item(vm),
            (Awaiting::Item, Ok(item)) => self.receive_item(vm, item),
            (Awaiting::Item, Err(exception)) => Err(vm.throw(exception)),
            (Awaiting::Mapped, Ok(item)) => self.store(vm, item),
            (Awaiting::Mapped, Err(exception)) => self.fail(vm, exception),
            (Awaiting::Closed, _) => Err(vm.throw(self.failure.get())),
        }
    }
}
