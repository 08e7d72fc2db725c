//! `setTimeout`, `setInterval` and `setImmediate`, with Node's handles.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use isocov_vm::{
    Args, Attributes, Blueprint, Class, Global, Instance, JsResult, Member, Object, RootedVec,
    Value, Vm, atom, traced, untraced,
};
use rustc_hash::FxHashMap;

use crate::errors::{expect_callback, type_error};

pub static GLOBALS: &[Member] = &[
    Member::method("clearImmediate", 1, |vm, args| clear(vm, args.get(0), true))
        .with(Attributes::ALL),
    Member::method("setImmediate", 4, |vm, args| set(vm, args, Kind::Immediate))
        .with(Attributes::ALL),
    Member::method("clearInterval", 1, |vm, args| clear(vm, args.get(0), false))
        .with(Attributes::ALL),
    Member::method("clearTimeout", 1, |vm, args| clear(vm, args.get(0), false))
        .with(Attributes::ALL),
    Member::method("setInterval", 5, |vm, args| set(vm, args, Kind::Interval))
        .with(Attributes::ALL),
    Member::method("setTimeout", 5, |vm, args| set(vm, args, Kind::Timeout)).with(Attributes::ALL),
];

const REF: Member = Member::method("ref", 0, |vm, args| set_ref(vm, args, true));
const UNREF: Member = Member::method("unref", 0, |vm, args| set_ref(vm, args, false));
const HAS_REF: Member = Member::method("hasRef", 0, |vm, args| {
    Ok(args.this_instance::<Timer>(vm, "hasRef")?.has_ref.get().into())
});
const DISPOSE: Member = Member::method("", 0, |vm, args| close(vm, args).map(|_| Value::UNDEFINED))
    .under(|| atom::SYMBOL_DISPOSE);

static TIMEOUT: Blueprint =
    Blueprint::constructor("Timeout", 5, refuse, Some(&TIMEOUT_PROTOTYPE), &[]);
static TIMEOUT_PROTOTYPE: Blueprint = Blueprint::object(&[
    Member::constructor(&TIMEOUT),
    Member::method("refresh", 0, refresh),
    UNREF,
    REF,
    HAS_REF,
    Member::method("close", 0, close),
    DISPOSE,
    Member::method("", 0, to_primitive).under(|| atom::SYMBOL_TO_PRIMITIVE),
]);

static IMMEDIATE: Blueprint =
    Blueprint::constructor("Immediate", 2, refuse, Some(&IMMEDIATE_PROTOTYPE), &[]);
static IMMEDIATE_PROTOTYPE: Blueprint =
    Blueprint::object(&[Member::constructor(&IMMEDIATE), REF, UNREF, HAS_REF, DISPOSE]);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Timeout,
    Interval,
    Immediate,
}

/// A deadline, and a serial number to break ties.
type Place = (Instant, u64);

#[derive(Clone, Copy)]
struct Plan {
    kind: Kind,
    delay: Duration,
    id: u64,
}

untraced!(Plan);

traced! {
    pub struct Timer {
        plan: Plan,
        callback: Object,
        arguments: RootedVec,
        place: Cell<Option<Place>>,
        has_ref: Cell<bool>,
        is_cleared: Cell<bool>,
    }
}

impl Class for Timer {
    const NAME: &'static str = "Timeout";
}

#[derive(Default)]
pub struct Queue(RefCell<BTreeMap<Place, Global<Instance<Timer>>>>);

impl Queue {
    pub fn first_before(&self, vm: &Vm, limit: Place) -> Option<Instance<Timer>> {
        self.0
            .borrow()
            .first_key_value()
            .filter(|(place, _)| **place < limit)
            .map(|it| it.1.get(vm))
    }
}

#[derive(Default)]
pub struct Schedule {
    pub timeouts: Queue,
    pub immediates: Queue,
    /// How many of those in the queues keep the program alive.
    referenced: Cell<usize>,
    /// The timers whose numbers a script has asked for.
    by_id: RefCell<FxHashMap<u64, Global<Instance<Timer>>>>,
    last_serial: Cell<u64>,
}

impl Schedule {
    fn next_serial(&self) -> u64 {
        self.last_serial.update(|serial| serial + 1);
        self.last_serial.get()
    }

    pub fn place_at(&self, deadline: Instant) -> Place {
        (deadline, self.next_serial())
    }

    pub fn next_deadline(&self) -> Option<Instant> {
        let first = |queue: &Queue| Some(queue.0.borrow().first_key_value()?.0.0);
        let earliest = [&self.timeouts, &self.immediates].into_iter().filter_map(first).min();
        earliest.filter(|_| self.referenced.get() > 0)
    }

    fn queue_of(&self, timer: Instance<Timer>) -> &Queue {
        if timer.plan.kind == Kind::Immediate { &self.immediates } else { &self.timeouts }
    }

    fn insert(&self, vm: &Vm, timer: Instance<Timer>, place: Place) {
        timer.place.set(Some(place));
        self.queue_of(timer).0.borrow_mut().insert(place, Global::new(vm, timer));
        self.referenced.update(|count| count + usize::from(timer.has_ref.get()));
    }

    fn remove(&self, timer: Instance<Timer>) -> Option<Place> {
        let place = timer.place.take()?;
        self.queue_of(timer).0.borrow_mut().remove(&place);
        self.referenced.update(|count| count - usize::from(timer.has_ref.get()));
        Some(place)
    }

    fn restart(&self, vm: &Vm, timer: Instance<Timer>, from: Instant) {
        self.remove(timer);
        if !timer.is_cleared.get() {
            self.insert(vm, timer, self.place_at(from + timer.plan.delay));
        }
    }

    fn cancel(&self, timer: Instance<Timer>) {
        self.remove(timer);
        timer.is_cleared.set(true);
        self.by_id.borrow_mut().remove(&timer.plan.id);
    }

    pub fn clear(&self, vm: &Vm) {
        for queue in [&self.timeouts, &self.immediates] {
            queue.0.take().values().for_each(|timer| self.cancel(timer.get(vm)));
        }
    }

    pub fn fire(&self, vm: &mut Vm, timer: Instance<Timer>) -> JsResult<()> {
        let started = Instant::now();
        let place = timer.place.get();
        // It stays queued while it runs, so that clearing or refreshing it then is nothing special.
        let called = vm.call(timer.callback, timer, &timer.arguments);
        if timer.place.get() == place {
            if timer.plan.kind == Kind::Interval {
                self.restart(vm, timer, started);
            } else {
                self.remove(timer);
                self.by_id.borrow_mut().remove(&timer.plan.id);
            }
        }
        called.and_then(|_| vm.poll())
    }
}

fn start(
    vm: &Vm,
    kind: Kind,
    delay: Duration,
    callback: Object,
    arguments: &[Value],
    has_ref: bool,
) -> Instance<Timer> {
    let schedule = vm.local::<Schedule>();
    let prototype = if kind == Kind::Immediate { &IMMEDIATE_PROTOTYPE } else { &TIMEOUT_PROTOTYPE };
    let timer = Timer {
        plan: Plan { kind, delay, id: schedule.next_serial() },
        callback,
        arguments: RootedVec::collect(vm, arguments.iter().copied()),
        place: Cell::new(None),
        has_ref: Cell::new(has_ref),
        is_cleared: Cell::new(false),
    };
    let timer = Instance::new(vm, vm.intrinsic(prototype), timer);
    schedule.restart(vm, timer, Instant::now());
    timer
}

/// For `Host::enqueue_timeout`. As in Node, it does not keep the program alive.
pub fn enqueue_timeout(vm: &Vm, callback: Object, delay: Duration) {
    start(vm, Kind::Timeout, delay, callback, &[], false);
}

fn set(vm: &mut Vm, args: Args, kind: Kind) -> JsResult<Value> {
    let callback = expect_callback(vm, args.get(0))?;
    if kind == Kind::Immediate {
        return Ok(start(vm, kind, Duration::ZERO, callback, args.rest(1), true).into());
    }
    let delay = args.get(1).to_number(vm)?;
    let milliseconds = if (1.0..=i32::MAX.into()).contains(&delay) { delay as u64 } else { 1 };
    Ok(start(vm, kind, Duration::from_millis(milliseconds), callback, args.rest(2), true).into())
}

fn clear(vm: &mut Vm, handle: Value, is_immediate: bool) -> JsResult<Value> {
    let schedule = vm.local::<Schedule>();
    let by_id = || {
        let id = (handle.is_number() || handle.is_string()).then(|| handle.describe_plainly(vm))?;
        Some(schedule.by_id.borrow().get(&id.parse().ok()?)?.get(vm))
    };
    let timer = handle.downcast::<Timer>().or_else(by_id);
    if let Some(timer) = timer.filter(|it| (it.plan.kind == Kind::Immediate) == is_immediate) {
        schedule.cancel(timer);
    }
    Ok(Value::UNDEFINED)
}

fn refuse(vm: &mut Vm, _: Args) -> JsResult<Value> {
    Err(type_error(vm, "ERR_ILLEGAL_CONSTRUCTOR", "Illegal constructor"))
}

fn set_ref(vm: &mut Vm, args: Args, has_ref: bool) -> JsResult<Value> {
    let timer = args.this_instance::<Timer>(vm, if has_ref { "ref" } else { "unref" })?;
    let schedule = vm.local::<Schedule>();
    let place = schedule.remove(timer);
    timer.has_ref.set(has_ref);
    place.inspect(|&place| schedule.insert(vm, timer, place));
    Ok(timer.into())
}

fn refresh(vm: &mut Vm, args: Args) -> JsResult<Value> {
    vm.local::<Schedule>().restart(vm, args.this_instance(vm, "refresh")?, Instant::now());
    Ok(args.this())
}

fn close(vm: &mut Vm, args: Args) -> JsResult<Value> {
    vm.local::<Schedule>().cancel(args.this_instance(vm, "close")?);
    Ok(args.this())
}

fn to_primitive(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let timer = args.this_instance::<Timer>(vm, "[Symbol.toPrimitive]")?;
    if timer.place.get().is_some() {
        vm.local::<Schedule>().by_id.borrow_mut().insert(timer.plan.id, Global::new(vm, timer));
    }
    Ok(timer.plan.id.into())
}
