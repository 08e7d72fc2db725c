//! The iterator protocol.

use isocov_heap::{Space, traced};

use crate::{
    Args, Class, Instance, Intrinsic, JsResult, NativeFn, Object, RootedVec, Throw, Value, Vm, atom,
};

/// A built-in iterator. Its prototype's `next` is `builtin_next::<Self>`.
pub trait BuiltinIterator: Class + Sized {
    /// The next value, or `None` at the end.
    fn step(vm: &mut Vm, iterator: Instance<Self>) -> JsResult<Option<Value>>;
}

#[inline(never)]
pub fn builtin_next<T: BuiltinIterator>(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let value = T::step(vm, args.this_instance(vm, "next")?)?;
    Ok(vm.iterator_result(value.into(), value.is_none()).into())
}

/// A way to step an iterator without result objects, for as long as its `next` is the built-in one.
#[derive(Clone, Copy)]
pub struct Stepper {
    next: NativeFn,
    step: fn(&mut Vm, Object) -> JsResult<Option<Value>>,
}

impl Stepper {
    pub const fn of<T: BuiltinIterator>() -> Self {
        Stepper::with_next::<T>(builtin_next::<T>)
    }

    /// For an iterator whose `next` does more than step.
    pub const fn with_next<T: BuiltinIterator>(next: NativeFn) -> Self {
        Stepper {
            next,
            step: |vm, object| T::step(vm, object.downcast().expect("this is its stepper")),
        }
    }
}

traced! {
    /// <https://tc39.es/ecma262/#sec-iterator-records>
    #[derive(Clone, Copy)]
    pub struct IteratorRecord {
        pub iterator: Object,
        pub next: Value,
    }
}

impl IteratorRecord {
    /// <https://tc39.es/ecma262/#sec-getiteratordirect>
    pub fn direct(vm: &mut Vm, iterator: Object) -> JsResult<Self> {
        Ok(IteratorRecord { iterator, next: iterator.get(vm, atom::NEXT)? })
    }

    /// <https://tc39.es/ecma262/#sec-getiteratorfrommethod>
    pub fn from_method(vm: &mut Vm, iterable: Value, method: Object) -> JsResult<Self> {
        let iterator = vm.call(method, iterable, &[])?.as_object();
        let iterator = iterator.ok_or_else(|| {
            vm.type_error("Result of the Symbol.iterator method is not an object")
        })?;
        Self::direct(vm, iterator)
    }

    /// <https://tc39.es/ecma262/#sec-getiterator>
    pub fn open(vm: &mut Vm, iterable: Value) -> JsResult<Self> {
        let method = if iterable.is_nullish() {
            None
        } else {
            iterable.get(vm, atom::SYMBOL_ITERATOR)?.as_callable()
        };
        let method = method.ok_or_else(|| not_iterable(vm, iterable, "iterable"))?;
        Self::from_method(vm, iterable, method)
    }

    /// As `open`, for an async iterator. A sync one is wrapped.
    pub fn open_async(vm: &mut Vm, iterable: Value) -> JsResult<Self> {
        if !iterable.is_nullish() {
            if let Some(method) = iterable.get_method(vm, atom::SYMBOL_ASYNC_ITERATOR)? {
                return Self::from_method(vm, iterable, method);
            }
            if let Some(method) = iterable.get_method(vm, atom::SYMBOL_ITERATOR)? {
                let sync = Self::from_method(vm, iterable, method)?;
                return Self::direct(vm, (vm.library.async_from_sync)(vm, sync));
            }
        }
        Err(not_iterable(vm, iterable, "async iterable"))
    }

    /// The next result object, or `None` if it says that it is done.
    ///
    /// <https://tc39.es/ecma262/#sec-iteratorstep>
    pub fn step_result(self, vm: &mut Vm) -> JsResult<Option<Object>> {
        let result = vm.call(self.next, self.iterator, &[])?.to_iterator_result(vm)?;
        Ok((!result.get(vm, atom::DONE)?.to_boolean()).then_some(result))
    }

    /// It polls, so a loop around it can be interrupted.
    ///
    /// <https://tc39.es/ecma262/#sec-iteratorstepvalue>
    #[inline]
    pub fn step(self, vm: &mut Vm) -> JsResult<Option<Value>> {
        vm.poll()?;
        let next = self.next.as_object().and_then(Object::as_native);
        if let Some((stepper, _)) =
            self.iterator.stepper().zip(next).filter(|(stepper, next)| next.runs(stepper.next))
        {
            vm.check_stack()?;
            return (stepper.step)(vm, self.iterator);
        }
        self.step_result(vm)?.map(|result| result.get(vm, atom::VALUE)).transpose()
    }

    /// Closes it after a normal completion.
    ///
    /// <https://tc39.es/ecma262/#sec-iteratorclose>
    pub fn close(self, vm: &mut Vm) -> JsResult<()> {
        if let Some(method) = Value::from(self.iterator).get_method(vm, atom::RETURN)? {
            vm.call(method, self.iterator, &[])?.to_iterator_result(vm)?;
        }
        Ok(())
    }

    /// Passes a result on, and closes the iterator first if it is an exception.
    #[inline]
    pub fn close_on_throw<T>(self, vm: &mut Vm, result: JsResult<T>) -> JsResult<T> {
        let thrown_at = vm.held.thrown_at.get();
        vm.catch(result)?.or_else(|exception| {
            let closed = self.close(vm);
            _ = vm.catch(closed)?;
            let throw = vm.throw(exception);
            vm.held.thrown_at.set(thrown_at);
            Err(throw)
        })
    }
}

#[cold]
fn not_iterable(vm: &Vm, value: Value, what: &str) -> Throw {
    vm.type_error(match vm.current_subject() {
        Some(subject) => format!("{subject} is not {what}"),
        None => {
            let shown = value.describe_by_type(vm);
            format!("{shown} is not {what} (cannot read property Symbol(Symbol.iterator))")
        }
    })
}

impl Value {
    /// The object, or a TypeError.
    #[inline]
    pub fn to_iterator_result(self, vm: &Vm) -> JsResult<Object> {
        self.as_object().ok_or_else(|| {
            vm.type_error(format!("Iterator result {} is not an object", self.describe_plainly(vm)))
        })
    }

    /// An array or arguments object that iterating would read in order with no other effect.
    #[inline]
    pub fn as_plainly_iterable(self, vm: &Vm) -> Option<Object> {
        let object = self
            .as_object()
            .filter(|object| object.as_array().is_some() || object.is_arguments())?;
        let prototype = vm.intrinsic(Intrinsic::ArrayIteratorPrototype);
        let is_plain = object.peek(vm, atom::SYMBOL_ITERATOR)?
            == vm.intrinsic(Intrinsic::ArrayValues).into()
            && prototype.is_pristine(vm)
            && prototype.peek(vm, atom::RETURN)?.is_undefined();
        is_plain.then_some(object)
    }
}

impl Object {
    /// One step of the built-in array iterator.
    #[inline]
    pub(crate) fn element_for_iteration(self, vm: &mut Vm, index: u32) -> JsResult<Option<Value>> {
        (u64::from(index) < self.length_of_array_like(vm)?).then(|| self.get(vm, index)).transpose()
    }
}

impl Vm {
    /// <https://tc39.es/ecma262/#sec-createiterresultobject>
    #[inline]
    pub fn iterator_result(&self, value: Value, done: bool) -> Object {
        Object::with_shape(
            self,
            Space::Young,
            self.realm().iterator_result_shape(self),
            &[value, done.into()],
        )
    }

    /// Visits each value of an iterable, and closes the iterator if `visit` throws.
    #[inline]
    pub fn iterate(
        &mut self,
        iterable: Value,
        mut visit: impl FnMut(&mut Vm, Value) -> JsResult<()>,
    ) -> JsResult<()> {
        if let Some(array) = iterable.as_plainly_iterable(self) {
            let mut index = 0;
            while let Some(value) = array.element_for_iteration(self, index)? {
                visit(self, value)?;
                self.poll()?;
                index += 1;
            }
            return Ok(());
        }
        let record = IteratorRecord::open(self, iterable)?;
        while let Some(value) = record.step(self)? {
            let visited = visit(self, value);
            record.close_on_throw(self, visited)?;
        }
        Ok(())
    }

    pub fn iterable_to_list(&mut self, iterable: Value) -> JsResult<RootedVec> {
        let mut list = RootedVec::new();
        self.iterate(iterable, |vm, value| {
            list.push(vm, value);
            Ok(())
        })?;
        Ok(list)
    }

    /// The method that disposes of a resource. An async caller awaits what it returns.
    ///
    /// <https://tc39.es/proposal-explicit-resource-management/#sec-getdisposemethod>
    pub fn dispose_method(&mut self, resource: Value, is_async: bool) -> JsResult<Object> {
        if !resource.is_object() {
            return Err(self.type_error("An object is expected with `using` declarations"));
        }
        if is_async && let Some(method) = resource.get_method(self, atom::SYMBOL_ASYNC_DISPOSE)? {
            return Ok(method);
        }
        let method = resource.get_method(self, atom::SYMBOL_DISPOSE)?;
        let method =
            method.ok_or_else(|| self.type_error("Symbol(Symbol.dispose) is not a function"))?;
        Ok(if is_async {
            self.native_closure(0, dispose_as_promise, &[method.into()])
        } else {
            method
        })
    }
}

fn dispose_as_promise(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let promise = crate::Promise::new(vm);
    let disposed = vm.call(args.captured(0), args.this(), &[]).map(|_| Value::UNDEFINED);
    promise.settle_with(vm, disposed)?;
    Ok(promise.into())
}
