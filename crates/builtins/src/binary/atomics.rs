//! `Atomics`, for one agent: nothing else touches the memory, so plain reads and writes will do.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::time::{Duration, Instant};

use isocov_vm::{
    Args, Blueprint, ElementType, Global, Instance, JsResult, Member, Object, Promise, Value, Vm,
};

use super::{Buffer, View, detached, to_index};

const INVALID_INDEX: &str = "Invalid atomic access index";
/// How often a blocked agent looks for interrupts.
const WAIT_SLICE: Duration = Duration::from_millis(5);

pub(super) static ATOMICS: Blueprint = Blueprint::object(&[
    Member::method("load", 2, load),
    Member::method("store", 3, store),
    Member::method("add", 3, |vm, args| modify(vm, args, u64::wrapping_add)),
    Member::method("sub", 3, |vm, args| modify(vm, args, u64::wrapping_sub)),
    Member::method("and", 3, |vm, args| modify(vm, args, |old, operand| old & operand)),
    Member::method("or", 3, |vm, args| modify(vm, args, |old, operand| old | operand)),
    Member::method("xor", 3, |vm, args| modify(vm, args, |old, operand| old ^ operand)),
    Member::method("exchange", 3, |vm, args| modify(vm, args, |_, operand| operand)),
    Member::method("compareExchange", 4, compare_exchange),
    Member::method("isLockFree", 1, |vm, args| {
        Ok(matches!(args.get(0).to_saturated(vm)?, 1 | 2 | 4 | 8).into())
    }),
    Member::method("wait", 4, wait),
    Member::method("waitAsync", 4, wait_async),
    Member::method("notify", 3, notify),
    Member::method("pause", 0, pause),
    Member::to_string_tag("Atomics"),
]);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Access,
    Notify,
    Wait,
}

/// One element of an integer array.
#[derive(Clone, Copy)]
struct Location {
    view: View,
    /// In the buffer.
    position: usize,
}

impl Location {
    /// <https://tc39.es/ecma262/#sec-validateatomicaccessonintegertypedarray>
    fn open(vm: &mut Vm, args: Args, purpose: Purpose) -> JsResult<Location> {
        let is_fit = |view: &View| match view.element {
            ElementType::Int32 | ElementType::BigInt64 => true,
            ElementType::Uint8Clamped => false,
            element => purpose == Purpose::Access && !element.is_float(),
        };
        let refuse = |vm: &Vm, what| {
            vm.type_error(format!(
                "{} is not {what} typed array.",
                args.get(0).describe_plainly(vm)
            ))
        };
        let wanted = if purpose == Purpose::Access { "an integer" } else { "an int32 or BigInt64" };
        let view = args.get(0).downcast().filter(is_fit).ok_or_else(|| refuse(vm, wanted))?;
        let length = view.length().ok_or_else(|| detached(vm, "an atomic operation"))?;
        if purpose == Purpose::Wait && !view.buffer.is_shared {
            return Err(refuse(vm, "a shared"));
        }
        match to_index(vm, args.get(1), INVALID_INDEX)? {
            index if index < length => {
                Ok(Location { view, position: view.byte_offset + index * view.element.size() })
            }
            _ => Err(vm.range_error(INVALID_INDEX)),
        }
    }

    fn operand(self, vm: &mut Vm, value: Value) -> JsResult<Value> {
        if self.view.element.is_bigint() {
            Ok(value.to_bigint(vm)?.into())
        } else {
            Ok((value.to_integer(vm)? + 0.0).into())
        }
    }

    /// An operand as the element would hold it.
    fn bits_of(self, operand: Value) -> u64 {
        let mut bytes = [0; 8];
        self.view.element.store(&mut bytes[self.low_bytes()], operand);
        u64::from_ne_bytes(bytes)
    }

    fn low_bytes(self) -> std::ops::Range<usize> {
        let size = self.view.element.size();
        if cfg!(target_endian = "little") { 0..size } else { 8 - size..8 }
    }

    /// Changes the element's bits, and returns its old value. Conversions may have shrunk the buffer.
    fn update(self, vm: &Vm, change: impl FnOnce(u64) -> u64) -> JsResult<Value> {
        self.view.length().ok_or_else(|| detached(vm, "an atomic operation"))?;
        let mut bytes = self.view.buffer.bytes_mut(vm);
        let element = (bytes.get_mut(self.position..self.position + self.view.element.size()))
            .ok_or_else(|| vm.range_error(INVALID_INDEX))?;
        let old = self.view.element.load(vm, element);
        element.copy_from_slice(&change(self.bits_of(old)).to_ne_bytes()[self.low_bytes()]);
        Ok(old)
    }
}

fn load(vm: &mut Vm, args: Args) -> JsResult<Value> {
    Location::open(vm, args, Purpose::Access)?.update(vm, |old| old)
}

fn store(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let location = Location::open(vm, args, Purpose::Access)?;
    let operand = location.operand(vm, args.get(2))?;
    location.update(vm, |_| location.bits_of(operand)).map(|_| operand)
}

/// <https://tc39.es/ecma262/#sec-atomicreadmodifywrite>
fn modify(vm: &mut Vm, args: Args, combine: fn(u64, u64) -> u64) -> JsResult<Value> {
    let location = Location::open(vm, args, Purpose::Access)?;
    let operand = location.bits_of(location.operand(vm, args.get(2))?);
    location.update(vm, |old| combine(old, operand))
}

fn compare_exchange(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let location = Location::open(vm, args, Purpose::Access)?;
    let expected = location.bits_of(location.operand(vm, args.get(2))?);
    let replacement = location.bits_of(location.operand(vm, args.get(3))?);
    location.update(vm, |old| if old == expected { replacement } else { old })
}

fn pause(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let is_whole = |count: Value| count.as_number().is_some_and(|count| count.fract() == 0.0);
    if !args.get(0).defined().is_none_or(is_whole) {
        return Err(
            vm.type_error("Atomics.pause must be called with undefined or an integral Number")
        );
    }
    std::hint::spin_loop();
    Ok(Value::UNDEFINED)
}

/// The location and the timeout, or the result if there is no need to wait.
///
/// <https://tc39.es/ecma262/#sec-dowait>
fn prepare_wait(vm: &mut Vm, args: Args) -> JsResult<Result<(Location, Duration), &'static str>> {
    let location = Location::open(vm, args, Purpose::Wait)?;
    let expected = location.bits_of(location.operand(vm, args.get(2))?);
    let milliseconds = args.get(3).to_number(vm)?;
    Ok(if location.bits_of(location.update(vm, |old| old)?) != expected {
        Err("not-equal")
    } else if milliseconds <= 0.0 {
        Err("timed-out")
    } else {
        Ok((location, Duration::try_from_secs_f64(milliseconds / 1e3).unwrap_or(Duration::MAX)))
    })
}

fn wait(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let timeout = match prepare_wait(vm, args)? {
        Ok((_, timeout)) => timeout,
        Err(result) => return Ok(vm.string(result).into()),
    };
    let started = Instant::now();
    while let Some(left) = timeout.checked_sub(started.elapsed()) {
        std::thread::sleep(left.min(WAIT_SLICE));
        vm.poll()?;
    }
    Ok(vm.string("timed-out").into())
}

struct Waiter {
    buffer: Global<Buffer>,
    position: usize,
    promise: Global<Instance<Promise>>,
}

/// Oldest first.
#[derive(Default)]
struct Waiters(RefCell<VecDeque<Waiter>>);

/// Resolves the promises of the first `limit` waiters that match, and counts them.
fn wake(
    vm: &mut Vm,
    limit: usize,
    result: &str,
    matches: impl Fn(&Vm, &Waiter) -> bool,
) -> JsResult<usize> {
    let mut woken = isocov_vm::RootedVec::new();
    vm.local::<Waiters>().0.borrow_mut().retain(|waiter| {
        let wakes = woken.len() < limit && matches(vm, waiter);
        woken.extend(vm, wakes.then(|| waiter.promise.get(vm)));
        !wakes
    });
    woken.iter().try_for_each(|promise| promise.resolve(vm, vm.string(result).into()))?;
    Ok(woken.len())
}

fn wait_async(vm: &mut Vm, args: Args) -> JsResult<Value> {
    /// Beyond any program's life, and within what an `Instant` can hold.
    const NEVER: Duration = Duration::from_secs(1 << 32);
    let value: Value = match prepare_wait(vm, args)? {
        Err(result) => vm.string(result).into(),
        Ok((Location { view, position }, timeout)) => {
            let promise = Promise::new(vm);
            let waiter = Waiter {
                buffer: Global::new(vm, view.buffer),
                position,
                promise: Global::new(vm, promise),
            };
            vm.local::<Waiters>().0.borrow_mut().push_back(waiter);
            if timeout < NEVER {
                vm.host().enqueue_timeout(
                    vm,
                    vm.native_closure(0, time_out, &[promise.into()]),
                    timeout,
                );
            }
            promise.into()
        }
    };
    let result = Object::new(vm);
    result.init(vm, "async", value.is_object());
    result.init(vm, "value", value);
    Ok(result.into())
}

fn time_out(vm: &mut Vm, args: Args) -> JsResult<Value> {
    wake(vm, 1, "timed-out", |vm, waiter| args.captured(0) == waiter.promise.get(vm).into())?;
    Ok(Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-atomics.notify>
fn notify(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let Location { view, position } = Location::open(vm, args, Purpose::Notify)?;
    let limit = args.get(2).defined().map_or(Ok(i64::MAX), |count| count.to_saturated(vm))?;
    let is_here = |vm: &Vm, waiter: &Waiter| {
        waiter.position == position && waiter.buffer.get(vm) == view.buffer
    };
    Ok(wake(vm, limit.max(0) as usize, "ok", is_here)?.into())
}
