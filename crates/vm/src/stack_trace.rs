//! Snapshots of the call stack.

use isocov_compiler::ByteOffset;
use isocov_heap::traced;

use crate::{Class, Instance, Intrinsic, NativeKind, Object, RootedVec, Script, Value, Vm, atom};

traced! {
    /// One frame.
    #[derive(Clone, Copy)]
    pub struct CallSite {
        pub function: Object,
        pub this: Value,
        pub is_construct: bool,
        /// It is not on the stack, but awaits what is.
        pub is_async: bool,
        /// An offset inside the running instruction.
        pub(crate) pc: u32,
    }
}

impl CallSite {
    /// A site of which only the position matters.
    pub(crate) fn at(function: Object, pc: u32) -> CallSite {
        CallSite { function, this: Value::UNDEFINED, is_construct: false, is_async: false, pc }
    }

    /// Stack traces leave out the natives that only pass a call on, and those with no name.
    fn is_shown(&self, vm: &Vm) -> bool {
        self.function.as_native().is_none_or(|native| {
            native.kind() != NativeKind::Bound
                && !native.initial_name().is_empty()
                && !vm.library.forwarders.iter().any(|&code| native.runs(code))
        })
    }

    /// `None` for a native function.
    pub fn position(&self) -> Option<(Script, ByteOffset)> {
        let closure = self.function.as_closure()?;
        let site = closure.vector.get()?.bytecode.site_at(self.pc).map(|site| site.position);
        Some((closure.script(), site.unwrap_or(closure.info().range.start)))
    }
}

traced! {
    /// What an error knows of its creation until somebody asks for its `stack`.
    pub struct StackTrace {
        /// Three values for each frame.
        frames: RootedVec,
    }
}

impl Class for StackTrace {
    const NAME: &'static str = "StackTrace";
}

impl StackTrace {
    /// A `StackTrace` of `Error.stackTraceLimit` frames, or `undefined` if that is no number.
    /// It starts below the latest call of `skip_through`.
    pub fn capture(vm: &Vm, skip_through: Option<Object>) -> Value {
        let limit = vm
            .intrinsic(Intrinsic::Error)
            .peek(vm, atom::STACK_TRACE_LIMIT)
            .and_then(Value::as_number);
        let Some(limit) = limit else { return Value::UNDEFINED };
        let mut sites = vm.call_sites().chain(vm.awaiting_sites());
        if let Some(function) = skip_through {
            sites.find(|site| site.function == function);
        }
        let mut frames = RootedVec::with_capacity(vm, 12);
        for site in sites.filter(|site| site.is_shown(vm)).take(limit as usize) {
            let flags = u32::from(site.is_async) << 1 | u32::from(site.is_construct);
            let place = Value::int((site.pc << 2 | flags).cast_signed());
            frames.extend(vm, [site.function.into(), site.this, place]);
        }
        Instance::new(vm, None, StackTrace { frames }).into()
    }

    /// Innermost first.
    pub fn sites(&self) -> impl Iterator<Item = CallSite> {
        self.frames.as_chunks().0.iter().filter_map(|&[function, this, place]| {
            let place = place.as_int()?.cast_unsigned();
            Some(CallSite {
                function: function.as_object()?,
                this,
                is_construct: place & 1 == 1,
                is_async: place & 2 == 2,
                pc: place >> 2,
            })
        })
    }
}
