//! The VM's state, its safepoints, and what it needs from those who embed it.

use std::any::{Any, TypeId};
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use isocov_compiler::ModuleRequest;
use isocov_coverage::Mode;
use isocov_heap::{
    Collection, Heap, HeapOptions, Interrupts, Liveness, Roots, StackScan, Trace, Tracer,
};
use rustc_hash::FxHashMap;

use crate::cache::Caches;
use crate::feedback::{FeedbackData, FeedbackVector};
use crate::intern::Atoms;
use crate::interpreter::Stack;
use crate::layout::Kind;
use crate::promise::Job;
use crate::shape::{Room, Shape, ShapeData};
use crate::{
    Blueprint, CallSite, Instance, Intrinsic, IteratorRecord, JsResult, JsString, Member, Module,
    NativeFn, Object, ParseFailure, Promise, Realm, RootedVec, Script, ScriptId, Termination,
    Throw, Value,
};

/// The built-in objects, which another crate defines.
pub struct Library {
    pub blueprint: fn(Intrinsic) -> &'static Blueprint,
    pub globals: &'static [&'static [Member]],
    /// Evaluates a regular expression literal. Pattern and flags are interned.
    pub create_regexp: fn(&mut Vm, JsString, JsString) -> JsResult<Object>,
    /// <https://tc39.es/ecma262/#sec-createasyncfromsynciterator>
    pub async_from_sync: fn(&Vm, IteratorRecord) -> Object,
    /// Runs at the safepoint after each full collection, to queue finalization callbacks.
    pub after_full_collection: fn(&Vm),
    /// The code of `Function.prototype.call` and its kin, which stack traces leave out.
    pub forwarders: &'static [NativeFn],
}

/// What the VM asks of its embedder. A host keeps references in `Global` handles.
pub trait Host {
    /// Serves `Vm::HOST_INTERRUPT`, perhaps in the middle of a script. It may run other scripts.
    fn interrupt(&self, _vm: &mut Vm) -> JsResult<()> {
        Ok(())
    }

    fn parsed(&self, _vm: &Vm, _script: Script) {}

    fn failed_to_parse(&self, _vm: &Vm, _failure: &ParseFailure) {}

    /// A promise was rejected with no handler. It may yet get one.
    fn rejected_unhandled(&self, _vm: &Vm, _promise: Instance<Promise>) {}

    /// The module record for a request. The same request must give the same record.
    fn load_module(
        &self,
        vm: &mut Vm,
        _referrer: &str,
        _request: &ModuleRequest,
    ) -> JsResult<Instance<Module>> {
        Err(vm.type_error("Modules cannot be loaded here"))
    }

    fn initialize_import_meta(&self, _vm: &mut Vm, _script: Script, _meta: Object) -> JsResult<()> {
        Ok(())
    }

    /// Has `callback` called after `delay`, if the program lasts that long.
    ///
    /// <https://tc39.es/ecma262/#sec-hostenqueuetimeoutjob>
    fn enqueue_timeout(&self, _vm: &Vm, _callback: Object, _delay: Duration) {}

    /// A method of `console` was called. `kind` is a type of `Runtime.consoleAPICalled`.
    fn console_called(&self, _vm: &mut Vm, _kind: &'static str, _arguments: &[Value]) {}
}

/// The native stack that a VM runs on. It is committed as it is used.
const NATIVE_STACK: usize = 64 << 20;
/// What is left of it when a script is told that the stack is full.
const NATIVE_STACK_RESERVE: usize = 2 << 20;

/// One isolate. `&Vm` can allocate; only `&mut Vm` can run scripts or collect.
pub struct Vm {
    heap: Heap,
    pub(crate) stack: Stack,
    pub(crate) caches: Caches,
    /// Holds until `Object.prototype` or `Array.prototype` gets an element or another prototype.
    pub(crate) vouches_for_elements: Cell<bool>,
    native_stack_limit: usize,
    pub(crate) termination: Cell<Option<Termination>>,
    pub(crate) held: Held,
    pub(crate) atoms: RefCell<Atoms>,
    /// Weak.
    pub(crate) scripts: RefCell<Vec<Script>>,
    pub(crate) last_script_id: Cell<ScriptId>,
    pub(crate) coverage_mode: Cell<Mode>,
    last_identity: Cell<u32>,
    locals: RefCell<FxHashMap<TypeId, Rc<dyn Any>>>,
    pub(crate) library: &'static Library,
    pub(crate) host: Rc<dyn Host>,
}

/// The VM's own strong references.
#[derive(Default)]
pub(crate) struct Held {
    pub exception: Cell<Value>,
    pub thrown_at: Cell<Option<CallSite>>,
    /// The current realm while no function is running.
    pub default_realm: Cell<Option<Realm>>,
    /// The first shapes of objects with no prototype.
    pub orphan_roots: RefCell<Vec<(Kind, Room, Shape)>>,
    pub first_job: Cell<Option<Job>>,
    pub last_job: Cell<Option<Job>>,
    pub running_job: Cell<Option<Job>>,
    pub kept_alive: RefCell<RootedVec>,
    /// The vectors with counts that have not been reported.
    pub counting: RefCell<Vec<FeedbackVector>>,
}

struct VmRoots<'a> {
    held: &'a mut Held,
    stack: &'a mut Stack,
    caches: &'a mut Caches,
    atoms: &'a mut Atoms,
    scripts: &'a mut Vec<Script>,
}

impl Roots for VmRoots<'_> {
    fn trace(&mut self, tracer: &mut Tracer<'_>) {
        self.stack.trace(tracer);
        let held = &mut *self.held;
        held.exception.get_mut().trace(tracer);
        held.thrown_at.get_mut().trace(tracer);
        held.first_job.get_mut().trace(tracer);
        held.last_job.get_mut().trace(tracer);
        held.running_job.get_mut().trace(tracer);
        held.kept_alive.get_mut().trace(tracer);
        if tracer.is_marking() {
            held.default_realm.get_mut().trace(tracer);
            held.counting.get_mut().trace(tracer);
            held.orphan_roots.get_mut().iter_mut().for_each(|(_, _, root)| root.trace(tracer));
        }
    }

    fn sweep(&mut self, liveness: &Liveness<'_>) {
        self.caches.clear();
        self.atoms.sweep(liveness);
        ShapeData::sweep_transitions(liveness);
        FeedbackData::sweep(liveness);
        self.scripts.retain(|script| liveness.is_live(*script));
        self.scripts.iter().for_each(|script| script.release_idle_syntax());
    }
}

impl std::ops::Deref for Vm {
    type Target = Heap;

    #[inline(always)]
    fn deref(&self) -> &Heap {
        &self.heap
    }
}

#[inline(always)]
fn stack_pointer() -> usize {
    let marker = std::mem::MaybeUninit::<u8>::uninit();
    marker.as_ptr().addr()
}

impl Vm {
    /// Raise this in `interrupts()`, from any thread, to have `Host::interrupt` called.
    pub const HOST_INTERRUPT: u32 = Interrupts::COLLECT << 1;

    /// Runs `body` with a new isolate that has one realm. No reference can leave it.
    pub fn run<R: Send>(
        options: HeapOptions,
        library: &'static Library,
        host: Rc<dyn Host>,
        body: impl FnOnce(&mut Vm) -> R,
    ) -> std::io::Result<R> {
        let start = |heap| {
            let mut vm = Vm {
                heap,
                stack: Stack::new(),
                caches: Caches::new(),
                vouches_for_elements: Cell::new(true),
                native_stack_limit: stack_pointer() - (NATIVE_STACK - NATIVE_STACK_RESERVE),
                termination: Cell::new(None),
                held: Held::default(),
                atoms: RefCell::new(Atoms::new()),
                scripts: RefCell::default(),
                last_script_id: Cell::new(0),
                coverage_mode: Cell::new(Mode::BestEffort),
                last_identity: Cell::new(0),
                locals: RefCell::default(),
                library,
                host,
            };
            Realm::create(&vm);
            body(&mut vm)
        };
        stacker::grow(NATIVE_STACK, || Heap::scoped(options, start))
    }

    pub fn host(&self) -> Rc<dyn Host> {
        self.host.clone()
    }

    /// This isolate's one instance of a type, for state that holds no references.
    pub fn local<T: Default + Send + 'static>(&self) -> Rc<T> {
        let mut locals = self.locals.borrow_mut();
        let local = locals.entry(TypeId::of::<T>()).or_insert_with(|| Rc::new(T::default()));
        local.clone().downcast().expect("it is filed under its type")
    }

    /// Well spread, and the same in every run.
    pub(crate) fn next_identity_hash(&self) -> u32 {
        self.last_identity.set(self.last_identity.get().wrapping_add(0x9E37_79B9));
        self.last_identity.get() ^ self.last_identity.get() >> 15
    }

    /// Keeps a value alive until the queue of jobs has run empty.
    ///
    /// <https://tc39.es/ecma262/#sec-addtokeptobjects>
    pub fn keep_alive(&self, value: Value) {
        let mut kept = self.held.kept_alive.borrow_mut();
        if kept.last() != Some(&value) {
            kept.push(self, value);
        }
    }

    /// For native recursion: a RangeError instead of an overflow.
    #[inline(always)]
    pub fn check_stack(&self) -> JsResult<()> {
        if stack_pointer() < self.native_stack_limit { Err(self.stack_overflow()) } else { Ok(()) }
    }

    #[cold]
    pub(crate) fn stack_overflow(&self) -> Throw {
        self.range_error("Maximum call stack size exceeded")
    }

    /// Comes before an allocation whose size the script chose. Past the heap limit, it terminates.
    #[inline]
    pub fn check_room(&self, bytes: usize) -> JsResult<()> {
        self.heap.check_room(bytes).map_err(|_| self.terminate(Termination::OutOfMemory))
    }

    #[inline(always)]
    pub(crate) fn is_interrupted(&self) -> bool {
        self.interrupts().pending() != 0
    }

    /// A safepoint: it may collect, serve the host, or terminate the script.
    #[inline(always)]
    pub fn poll(&mut self) -> JsResult<()> {
        if self.is_interrupted() { self.serve_interrupts() } else { Ok(()) }
    }

    #[cold]
    fn serve_interrupts(&mut self) -> JsResult<()> {
        if self.interrupts().pending() & Interrupts::COLLECT != 0
            && let Some(collection) = self.heap.collection_due()
        {
            self.collect_with(collection, StackScan::Conservative)?;
        }
        if self.interrupts().take(Vm::HOST_INTERRUPT) {
            self.host.clone().interrupt(self)?;
        }
        Ok(())
    }

    pub fn collect(&mut self, collection: Collection) -> JsResult<()> {
        self.collect_with(collection, StackScan::Conservative)
    }

    /// Collects without regard to the native stack, so that stale words there keep nothing alive.
    /// No script may be running, and the callers may hold references only in `Global` handles.
    pub fn collect_when_idle(&mut self, collection: Collection) -> JsResult<()> {
        assert!(!self.is_running(), "a running script has references on the native stack");
        self.collect_with(collection, StackScan::Skip)
    }

    fn collect_with(&mut self, collection: Collection, scan: StackScan) -> JsResult<()> {
        self.stack.forget_dead_part();
        let mut roots = VmRoots {
            held: &mut self.held,
            stack: &mut self.stack,
            caches: &mut self.caches,
            atoms: self.atoms.get_mut(),
            scripts: self.scripts.get_mut(),
        };
        let collected = self.heap.collect(collection, scan, &mut roots);
        if collection != Collection::Scavenge {
            (self.library.after_full_collection)(self);
        }
        collected.map_err(|_| self.terminate(Termination::OutOfMemory))
    }
}
