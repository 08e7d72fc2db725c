//! The JavaScript stack, and positions in code.
//!
//! ```text
//!   new.target, or the coroutine | caller | return pc | info | callee | this | scope | arguments.. | locals..
//!                                                            ^ register 0
//! ```
//!
//! A frame starts inside its caller's, above the live registers. Nothing clears a new frame: every
//! word of the stack is always something that the collector can inspect, because each collection
//! updates the live part and wipes the rest.
//!
//! Invariant: registers and jump targets come from the compiler, which keeps them within the frame
//! and the code. That is why using them is not marked unsafe.

#![expect(unsafe_code, reason = "the dispatch loop's view of memory")]

use std::cell::Cell;
use std::ptr::NonNull;

use isocov_compiler::bytecode::{Cache, Counter, Edge, Instruction, Linked, Opcode, Reg, Target};
use isocov_heap::{Field, Trace, Tracer, Word};

use crate::feedback::FeedbackVector;
use crate::layout::scope::Scope;
use crate::script::Template;
use crate::switch::SwitchTable;
use crate::{CallSite, Class, Closure, Instance, JsResult, Object, Realm, Value, Vm};

const STACK_WORDS: usize = 1 << 19;
/// The stack is made usable in steps, so that a collection has little to wipe.
const GROWTH_WORDS: usize = 1 << 10;
/// A call writes this far above its caller's registers before any check.
const SLACK_WORDS: usize = 16;
const HEADER_WORDS: usize = Reg::FRAME_HEADER as usize;
const FIRST_ARGUMENT: usize = Reg::FIRST_ARGUMENT.0 as usize;

/// A position in a vector's code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Pc(*mut u8);

impl Pc {
    /// That of a frame that is not running bytecode.
    pub const NONE: Pc = Pc(std::ptr::null_mut());

    #[inline(always)]
    pub fn new(vector: FeedbackVector, offset: u32) -> Pc {
        Pc(vector.code.as_ptr().cast::<u8>().cast_mut().wrapping_add(offset as usize))
    }

    pub fn offset_in(self, vector: FeedbackVector) -> u32 {
        (self.0.addr() - vector.code.as_ptr().addr()) as u32
    }

    #[inline(always)]
    pub fn opcode(self) -> Opcode {
        // SAFETY: an instruction starts here.
        unsafe { self.0.cast::<Opcode>().read_unaligned() }
    }

    #[inline(always)]
    pub fn operands<I: Instruction>(self) -> I {
        // SAFETY: callers have matched the opcode.
        unsafe { self.0.add(size_of::<Opcode>()).cast::<I>().read_unaligned() }
    }

    #[inline(always)]
    pub fn plus(self, bytes: usize) -> Pc {
        Pc(self.0.wrapping_add(bytes))
    }

    #[inline(always)]
    pub fn jump(self, target: Target) -> Pc {
        Pc(self.0.wrapping_offset(target.0 as isize))
    }

    /// Adds one to the counter that ends just before this position.
    #[inline(always)]
    pub fn count_preceding(self) {
        // SAFETY: callers stand after an instruction whose last operand is a counter.
        unsafe {
            let counter = self.0.sub(size_of::<Counter>()).cast::<u64>();
            counter.write_unaligned(counter.read_unaligned().wrapping_add(1));
        }
    }

    /// Counts and follows the edge of the instruction that starts here.
    #[inline(always)]
    pub fn take_edge<I: Instruction>(self) -> Pc {
        // SAFETY: an edge is always the last operand.
        let edge =
            unsafe { self.0.add(I::SIZE - size_of::<Edge>()).cast::<Target>().read_unaligned() };
        self.plus(I::SIZE).count_preceding();
        self.jump(edge)
    }

    /// A frame's saved pc lies past the start of its instruction and no further than its end, so
    /// that it can also be where a call returns to.
    #[inline(always)]
    pub fn saved(self) -> Pc {
        self.plus(1)
    }

    #[inline(always)]
    pub fn unsaved(self) -> Pc {
        Pc(self.0.wrapping_sub(1))
    }

    /// Rewrites the instruction that starts here to another of its family.
    pub fn rewrite(self, opcode: Opcode, cache: Cache) {
        debug_assert_eq!(opcode.size(), self.opcode().size());
        let offset = crate::feedback::cache_offset(opcode).expect("the instruction has a cache");
        // SAFETY: the code is made of cells, and the layout is the same.
        unsafe {
            self.0.cast::<Opcode>().write_unaligned(opcode);
            self.0.add(offset).cast::<Cache>().write_unaligned(cache);
        }
    }
}

/// What linking or a cache put in an instruction. The vector or the realm keeps it alive.
pub(super) trait Embedded: Word {
    #[inline(always)]
    fn from_code(word: u64) -> Self {
        // SAFETY: each instruction reads the type that was written to it.
        unsafe { std::mem::transmute_copy(&word) }
    }
}

impl Embedded for Value {}
impl Embedded for crate::JsString {}
impl Embedded for Option<Object> {}
impl Embedded for Template {}
impl Embedded for crate::layout::handler::Assumption {}

#[inline(always)]
pub(super) fn switch_table<'a>(labels: Linked) -> &'a SwitchTable {
    // SAFETY: linking wrote the address of a table that the running vector owns.
    unsafe { &*std::ptr::with_exposed_provenance(labels.0 as usize) }
}

/// The shape in a cache. Collections clear the caches whose shapes die.
#[inline(always)]
pub(super) fn cached_shape(vm: &Vm, cache: Cache) -> Option<crate::shape::Shape> {
    // SAFETY: as above.
    (cache.shape != 0).then(|| unsafe { crate::shape::Shape::from_id(vm, cache.shape) })
}

/// How a frame was called. The top bit keeps it from looking like an address.
#[derive(Clone, Copy)]
pub(super) struct Info(u64);

impl Info {
    /// Rust called it, so the dispatch loop returns when it does.
    pub const ENTRY: u64 = 1 << 48;
    pub const CONSTRUCT: u64 = 1 << 49;
    pub const RESUMED: u64 = 1 << 50;

    #[inline(always)]
    pub fn new(count: usize, dst: Reg, flags: u64) -> Info {
        Info(1 << 63 | flags | (count as u64) << 16 | u64::from(dst.0))
    }

    #[inline(always)]
    pub fn argument_count(self) -> usize {
        (self.0 >> 16) as u32 as usize
    }

    #[inline(always)]
    pub fn dst(self) -> Reg {
        Reg(self.0 as u16)
    }

    #[inline(always)]
    pub fn has(self, flags: u64) -> bool {
        self.0 & flags != 0
    }
}

#[repr(C)]
struct Header {
    context: Value,
    caller: Option<Frame>,
    return_pc: Pc,
    info: Info,
}

const _: () = assert!(size_of::<Header>() == HEADER_WORDS * size_of::<Value>());

/// The address of a frame's register 0.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub(super) struct Frame(NonNull<Value>);

impl Frame {
    #[inline(always)]
    fn slot(self, index: usize) -> NonNull<Value> {
        // SAFETY: see the module's invariant.
        unsafe { self.0.add(index) }
    }

    #[inline(always)]
    pub fn get(self, register: Reg) -> Value {
        // SAFETY: see the module's invariant.
        unsafe { self.slot(register.0.into()).read() }
    }

    #[inline(always)]
    pub fn set(self, register: Reg, value: impl Into<Value>) {
        self.set_at(register.0.into(), value.into());
    }

    #[inline(always)]
    fn set_at(self, index: usize, value: Value) {
        // SAFETY: see the module's invariant. Volatile, or short loops of these become calls.
        unsafe { self.slot(index).write_volatile(value) };
    }

    #[inline(always)]
    pub fn run<'a>(self, first: Reg, count: usize) -> &'a [Value] {
        // SAFETY: see the module's invariant.
        unsafe { std::slice::from_raw_parts(self.slot(first.0.into()).as_ptr(), count) }
    }

    #[inline(always)]
    pub fn set_run(self, first: Reg, values: impl IntoIterator<Item = Value>) {
        for (offset, value) in values.into_iter().enumerate() {
            self.set_at(usize::from(first.0) + offset, value);
        }
    }

    /// The same registers as fields. They are outside the heap, so they need no barrier.
    #[inline(always)]
    pub fn fields<'a>(self, count: usize) -> &'a [Field<Value>] {
        // SAFETY: a field is a transparent wrapper of a value.
        unsafe { std::slice::from_raw_parts(self.0.cast().as_ptr(), count) }
    }

    /// The scope `depth` links out from the one in a register.
    #[inline(always)]
    pub fn scope(self, register: Reg, depth: u16) -> Scope {
        // SAFETY: the compiler knows the chain.
        let scope = |value| unsafe { Scope::from_value_unchecked(value) };
        scope((0..depth).fold(self.get(register), |inner, _| scope(inner).parent()))
    }

    #[inline(always)]
    pub fn scoped<'a>(self, register: Reg, depth: u16, slot: u32) -> &'a Field<Value> {
        // SAFETY: the compiler knows the scope's size, and the borrow pins the scope.
        unsafe { &*self.scope(register, depth).slots().as_ptr().add(slot as usize) }
    }

    /// The frame of a call whose header starts at `base`.
    #[inline(always)]
    pub fn callee_frame(self, base: Reg) -> Frame {
        Frame(self.slot(usize::from(base.0) + HEADER_WORDS))
    }

    #[inline(always)]
    fn header<'a>(self) -> &'a mut Header {
        // SAFETY: the header precedes register 0, and each borrow is over at once.
        unsafe { self.0.cast::<Header>().sub(1).as_mut() }
    }

    #[inline(always)]
    pub fn link(self, caller: Option<Frame>, return_pc: Pc, info: Info) {
        let header = self.header();
        (header.caller, header.return_pc, header.info) = (caller, return_pc, info);
    }

    /// `new.target` of a constructed frame, and the coroutine of a resumed one.
    #[inline(always)]
    pub fn context(self, flag: u64) -> Option<Object> {
        self.info().has(flag).then(|| self.header().context.as_object())?
    }

    #[inline(always)]
    pub fn set_context(self, context: Object) {
        self.header().context = context.into();
    }

    #[inline(always)]
    pub fn info(self) -> Info {
        self.header().info
    }

    /// The caller and its pc, for a frame that is no entry frame.
    #[inline(always)]
    pub fn return_address(self) -> (Frame, Pc) {
        // SAFETY: bytecode called it.
        (unsafe { self.header().caller.unwrap_unchecked() }, self.header().return_pc)
    }

    #[inline(always)]
    pub fn arguments<'a>(self) -> &'a [Value] {
        self.run(Reg::FIRST_ARGUMENT, self.info().argument_count())
    }

    #[inline(always)]
    pub fn pad_arguments(self, count: usize, parameters: usize) {
        (count..parameters).for_each(|index| self.set_at(FIRST_ARGUMENT + index, Value::UNDEFINED));
    }

    /// The closure of a frame whose callee is known to be one.
    #[inline(always)]
    pub fn closure(self) -> Closure {
        // SAFETY: as stated.
        unsafe { Closure::from_value_unchecked(self.get(Reg::CALLEE)) }
    }

    #[inline(always)]
    pub fn vector(self) -> FeedbackVector {
        self.closure().vector.get().expect("a running closure has its vector")
    }

    #[inline(always)]
    pub fn realm(self) -> Realm {
        self.closure().template.realm
    }

    #[inline(always)]
    pub fn is_strict(self) -> bool {
        self.closure().template.is_strict
    }

    #[inline(always)]
    fn callee(self) -> Object {
        // SAFETY: only an object is given a frame.
        unsafe { self.get(Reg::CALLEE).as_object().unwrap_unchecked() }
    }
}

/// What a native function was called with.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Args(pub(super) Frame);

impl Args {
    /// `undefined` if there are not that many.
    #[inline(always)]
    pub fn get(self, index: usize) -> Value {
        self.0.arguments().get(index).copied().unwrap_or_default()
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.0.arguments().len()
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn all(&self) -> &[Value] {
        self.0.arguments()
    }

    /// The arguments from `first` on, if there are any.
    #[inline(always)]
    pub fn rest(&self, first: usize) -> &[Value] {
        self.all().get(first..).unwrap_or_default()
    }

    #[inline(always)]
    pub fn this(self) -> Value {
        self.0.get(Reg::THIS)
    }

    #[inline(always)]
    pub fn callee(self) -> Object {
        self.0.callee()
    }

    #[inline(always)]
    pub fn new_target(self) -> Option<Object> {
        self.0.context(Info::CONSTRUCT)
    }

    /// One of the values that the function was created with.
    #[inline]
    pub fn captured(self, index: usize) -> Value {
        self.callee().as_native().expect("only native functions capture").captures()[index].get()
    }

    /// The receiver, or a TypeError that names the method.
    #[inline(always)]
    pub fn this_instance<T: Class>(self, vm: &Vm, method: &str) -> JsResult<Instance<T>> {
        #[cold]
        fn incompatible(vm: &Vm, class: &str, method: &str, this: Value) -> crate::Throw {
            let this = this.describe_plainly(vm);
            vm.type_error(format!(
                "Method {class}.prototype.{method} called on incompatible receiver {this}"
            ))
        }
        self.this().downcast().ok_or_else(|| incompatible(vm, T::NAME, method, self.this()))
    }

    /// `new.target`, or a TypeError.
    #[inline]
    pub fn require_new(self, vm: &Vm, constructor: &str) -> JsResult<Object> {
        self.new_target()
            .ok_or_else(|| vm.type_error(format!("Constructor {constructor} requires 'new'")))
    }
}

pub(crate) struct Stack {
    /// The innermost frame and its saved pc. The dispatch loop updates them before it calls out.
    frame: Cell<Option<Frame>>,
    pc: Cell<Pc>,
    /// Registers may reach this far. The words up to here, and the slack, are initialized.
    limit: Cell<NonNull<Value>>,
    start: NonNull<Value>,
}

impl Stack {
    pub fn new() -> Stack {
        let memory = Box::<[Value]>::new_uninit_slice(STACK_WORDS + SLACK_WORDS);
        let start = NonNull::from(Box::leak(memory)).cast();
        let stack = Stack {
            frame: Cell::new(None),
            pc: Cell::new(Pc::NONE),
            limit: Cell::new(start),
            start,
        };
        stack.wipe(0..SLACK_WORDS);
        stack
    }

    fn wipe(&self, words: std::ops::Range<usize>) {
        // SAFETY: callers pass dead words of the stack.
        words.for_each(|index| unsafe { self.start.add(index).write(Value::UNDEFINED) });
    }

    #[inline(always)]
    fn index_of(&self, slot: NonNull<Value>) -> usize {
        (slot.addr().get() - self.start.addr().get()) / size_of::<Value>()
    }

    #[inline(always)]
    pub(super) fn position(&self) -> (Option<Frame>, Pc) {
        (self.frame.get(), self.pc.get())
    }

    #[inline(always)]
    pub(super) fn set_position(&self, (frame, pc): (Option<Frame>, Pc)) {
        self.frame.set(frame);
        self.pc.set(pc);
    }

    /// The first word above the innermost frame.
    #[inline(always)]
    fn top(&self) -> NonNull<Value> {
        let Some(frame) = self.frame.get() else { return self.start };
        let registers =
            if self.pc.get() == Pc::NONE { 0 } else { frame.vector().register_count.into() };
        frame.slot((FIRST_ARGUMENT + frame.info().argument_count()).max(registers))
    }

    /// A frame above the innermost one, with room for `count` arguments.
    #[inline(always)]
    pub(super) fn next_frame(&self, count: usize) -> Option<Frame> {
        let frame = Frame(self.top()).callee_frame(Reg(0));
        (self.has_room(frame, FIRST_ARGUMENT + count) || self.grow(frame, FIRST_ARGUMENT + count))
            .then_some(frame)
    }

    #[inline(always)]
    pub(super) fn has_room(&self, frame: Frame, registers: usize) -> bool {
        frame.0.as_ptr().wrapping_add(registers) <= self.limit.get().as_ptr()
    }

    /// Says whether there is room now.
    #[cold]
    pub(super) fn grow(&self, frame: Frame, registers: usize) -> bool {
        let (usable, needed) =
            (self.index_of(self.limit.get()), self.index_of(frame.0) + registers);
        if (usable + 1..=STACK_WORDS).contains(&needed) {
            let grown = needed.next_multiple_of(GROWTH_WORDS);
            self.wipe(usable + SLACK_WORDS..grown + SLACK_WORDS);
            self.limit.set(Frame(self.start).slot(grown));
        }
        needed <= STACK_WORDS
    }

    /// Comes before a collection, which will not update the words above the innermost frame.
    pub fn forget_dead_part(&self) {
        let top = self.index_of(self.top());
        // Outer frames may reach further than the innermost one.
        let reach = self
            .frames()
            .filter(|(_, pc)| *pc != Pc::NONE)
            .map(|(frame, _)| self.index_of(frame.0) + usize::from(frame.vector().register_count));
        let usable = reach
            .fold(top, usize::max)
            .next_multiple_of(GROWTH_WORDS)
            .min(self.index_of(self.limit.get()));
        self.wipe(top..usable + SLACK_WORDS);
        self.limit.set(Frame(self.start).slot(usable));
    }

    /// Each frame and its saved pc, innermost first.
    fn frames(&self) -> impl Iterator<Item = (Frame, Pc)> + use<> {
        let caller =
            |(frame, _): &(Frame, Pc)| Some((frame.header().caller?, frame.header().return_pc));
        std::iter::successors(self.frame.get().map(|frame| (frame, self.pc.get())), caller)
    }
}

impl Trace for Stack {
    fn trace(&mut self, tracer: &mut Tracer<'_>) {
        for index in 0..self.index_of(self.top()) {
            // SAFETY: every word is a value, or a header word that is no address in the heap.
            tracer.visit(unsafe { self.start.add(index).cast::<Option<Value>>().as_mut() });
        }
    }
}

impl Drop for Stack {
    fn drop(&mut self) {
        let start = self.start.cast::<std::mem::MaybeUninit<Value>>().as_ptr();
        // SAFETY: `new` leaked this box.
        drop(unsafe {
            Box::from_raw(std::ptr::slice_from_raw_parts_mut(start, STACK_WORDS + SLACK_WORDS))
        });
    }
}

impl Vm {
    /// Whether any function is on the stack.
    pub fn is_running(&self) -> bool {
        self.stack.frame.get().is_some()
    }

    /// The realm of the running function.
    #[inline]
    pub fn realm(&self) -> Realm {
        let of_frame = |(frame, _): (Frame, Pc)| match frame.callee().as_native() {
            Some(native) => Some(native.realm),
            None => Some(frame.callee().as_closure()?.template.realm),
        };
        self.stack.frames().find_map(of_frame).unwrap_or_else(|| self.default_realm())
    }

    /// The functions on the stack, innermost first. The iterator is good until a script runs.
    pub fn call_sites(&self) -> impl Iterator<Item = CallSite> {
        self.stack.frames().filter_map(|(frame, pc)| {
            let function = frame.callee();
            let pc = match function.as_closure() {
                Some(_) if pc != Pc::NONE => pc.unsaved().offset_in(frame.vector()),
                None if function.as_native().is_some() => 0,
                _ => return None,
            };
            let this = frame.get(Reg::THIS).present().unwrap_or_default();
            let is_construct = frame.info().has(Info::CONSTRUCT);
            Some(CallSite { this, is_construct, ..CallSite::at(function, pc) })
        })
    }

    /// The source text that the running instruction's errors are about, if bytecode is running.
    pub(crate) fn current_subject(&self) -> Option<String> {
        const LONGEST: usize = 200;
        let (frame, pc) = self.stack.frames().next().filter(|(_, pc)| *pc != Pc::NONE)?;
        let vector = frame.vector();
        let subject = vector.bytecode.site_at(pc.unsaved().offset_in(vector))?.subject;
        let text = vector.template.script.source().slice(subject);
        (!text.is_empty())
            .then(|| if text.len() > LONGEST { "(intermediate value)" } else { text }.to_owned())
    }
}
