//! Compiled patterns, and the isolate's cache of them.

use std::cell::Cell;

use isocov_regexp::{Flags, Regex};
use isocov_vm::{
    Boxed, Charge, Chars, Class, IntoKey, JsResult, JsString, PropertyKey, RootedVec, Traced, Vm,
    traced, untraced,
};
use rustc_hash::FxHashMap;

/// Roughly what a compiled pattern takes outside the heap: this much, and so much per unit of source.
const BASE_BYTES: usize = 1024;
const BYTES_PER_UNIT: usize = 32;
const MOST_CACHED_BYTES: usize = 8 << 20;

pub(super) struct Program {
    pub regex: Regex,
    _charge: Charge,
}

untraced!(Program);

traced! {
    pub(super) struct Pattern {
        pub source: JsString,
        /// The flags in their usual order.
        pub letters: JsString,
        /// The keys of `Regex::group_names`.
        pub names: RootedVec<PropertyKey>,
        pub program: Program,
    }
}

impl Pattern {
    #[inline]
    pub fn flags(&self) -> Flags {
        self.program.regex.flags()
    }
}

traced! {
    /// It starts afresh when it is full, which at most doubles the work of compiling.
    #[derive(Default)]
    pub(super) struct Cache {
        /// By the hashes of source and flags, each with the flags as they were written.
        patterns: Traced<FxHashMap<(u32, u32), (Boxed<Pattern>, JsString)>>,
        bytes: Cell<usize>,
    }
}

impl Class for Cache {
    const NAME: &'static str = "RegExp Cache";
}

impl Cache {
    #[inline]
    pub fn pattern(
        &self,
        vm: &Vm,
        source: JsString,
        letters: JsString,
    ) -> JsResult<Boxed<Pattern>> {
        let key = (source.hash(vm), letters.hash(vm));
        let cached = self.patterns.borrow().get(&key).copied();
        match cached {
            Some((pattern, written))
                if pattern.source.equals(vm, source) && written.equals(vm, letters) =>
            {
                Ok(pattern)
            }
            _ => self.compile(vm, key, source, letters),
        }
    }

    #[cold]
    fn compile(
        &self,
        vm: &Vm,
        key: (u32, u32),
        source: JsString,
        letters: JsString,
    ) -> JsResult<Boxed<Pattern>> {
        let written = letters.to_text(vm);
        let flags: Flags = written.parse().map_err(|_| {
            vm.syntax_error(format!("Invalid flags supplied to RegExp constructor '{written}'"))
        })?;
        let regex =
            Regex::new(&source.chars(vm).iter().collect::<Vec<_>>(), flags).map_err(|error| {
                vm.syntax_error(format!(
                    "Invalid regular expression: /{}/{flags}: {error}",
                    source.chars(vm)
                ))
            })?;
        let names = RootedVec::collect(
            vm,
            regex.group_names().iter().map(|group| Chars::Utf16(&group.name).into_key(vm)),
        );
        let bytes = BASE_BYTES + BYTES_PER_UNIT * source.len();
        let program = Program { regex, _charge: vm.charge(bytes) };
        let pattern = Boxed::new(
            vm,
            Pattern { source, letters: vm.string(&flags.to_string()), names, program },
        );
        let mut patterns = self.patterns.borrow_mut(vm);
        if self.bytes.get() + bytes > MOST_CACHED_BYTES {
            patterns.clear();
            self.bytes.set(0);
        }
        patterns.insert(key, (pattern, letters));
        self.bytes.update(|total| total + bytes);
        Ok(pattern)
    }
}
