//! The interpreter.
//!
//! Each instruction implements [`Step`] or [`Branch`]: a fast path that is inlined into the dispatch
//! loop and cannot run scripts, collect or throw, and a slow path that does everything.

mod arithmetic;
mod call;
mod conditions;
mod dispatch;
mod frame;
mod functions;
mod iteration;
mod literals;
mod named;
mod properties;
mod variables;

pub use frame::Args;
use frame::Frame;
pub(crate) use frame::Stack;
use isocov_compiler::bytecode::Instruction;

use crate::{JsResult, Vm};

/// An instruction that goes on to the next one.
trait Step: Instruction {
    /// `None` if it did nothing, and the slow path must run.
    #[inline(always)]
    fn fast(self, _vm: &Vm, _frame: Frame) -> Option<()> {
        None
    }

    fn slow(self, _vm: &mut Vm, _frame: Frame) -> JsResult<()> {
        unreachable!("the fast path always succeeds")
    }
}

/// An instruction that decides whether to take its edge.
trait Branch: Instruction {
    fn fast(self, vm: &Vm, frame: Frame) -> Option<bool>;

    fn slow(self, _vm: &mut Vm, _frame: Frame) -> JsResult<bool> {
        unreachable!("the fast path always decides")
    }
}

/// Implements `Step` for instructions that put a value in `dst`.
/// `fast` gives an `Option` of the value, and `slow` a `JsResult` of it.
macro_rules! producers {
    (|$op:ident, $vm:ident, $frame:ident| $($($name:ident)|+ { $($paths:tt)* })*) => {
        $(producers!(@family $op $vm $frame { $($paths)* } $($name)+);)*
    };
    (@family $op:ident $vm:ident $frame:ident $paths:tt $($name:ident)+) => {
        $(producers!(@one $op $vm $frame $name $paths);)+
    };
    (@one $op:ident $vm:ident $frame:ident $name:ident { $(fast: $fast:expr;)? $(slow: $slow:expr;)? }) => {
        impl super::Step for isocov_compiler::bytecode::op::$name {
            $(
                #[inline(always)]
                fn fast(self, $vm: &crate::Vm, $frame: super::Frame) -> Option<()> {
                    let ($op, _) = (self, $vm);
                    $frame.set($op.dst, $fast?);
                    Some(())
                }
            )?
            $(
                #[inline(always)]
                fn slow(self, $vm: &mut crate::Vm, $frame: super::Frame) -> crate::JsResult<()> {
                    let ($op, _) = (self, &$vm);
                    let result: crate::JsResult<_> = $slow;
                    $frame.set($op.dst, result?);
                    Ok(())
                }
            )?
        }
    };
}
use producers;

/// As `producers`, for instructions that are run for their effect.
macro_rules! effects {
    (|$op:ident, $vm:ident, $frame:ident| $($name:ident { $(fast: $fast:expr;)? $(slow: $slow:expr;)? })*) => {$(
        impl super::Step for isocov_compiler::bytecode::op::$name {
            $(
                #[inline(always)]
                fn fast(self, $vm: &crate::Vm, $frame: super::Frame) -> Option<()> {
                    let ($op, _, _) = (self, $vm, $frame);
                    let _ = $op;
                    $fast
                }
            )?
            $(
                #[inline(always)]
                fn slow(self, $vm: &mut crate::Vm, $frame: super::Frame) -> crate::JsResult<()> {
                    let ($op, _, _) = (self, &$vm, $frame);
                    let _ = $op;
                    $slow
                }
            )?
        }
    )*};
}
use effects;

/// As `producers`, for `Branch`.
macro_rules! branches {
    (|$op:ident, $vm:ident, $frame:ident| $($name:ident $(/ $opposite:ident)? { $($paths:tt)* })*) => {
        $(branches!(@pair $op $vm $frame { $($paths)* } $name $($opposite)?);)*
    };
    (@pair $op:ident $vm:ident $frame:ident $paths:tt $name:ident $($opposite:ident)?) => {
        branches!(@one $op $vm $frame $name true $paths);
        $(branches!(@one $op $vm $frame $opposite false $paths);)?
    };
    (@one $op:ident $vm:ident $frame:ident $name:ident $sense:literal { fast: $fast:expr; $(slow: $slow:expr;)? }) => {
        impl super::Branch for isocov_compiler::bytecode::op::$name {
            #[inline(always)]
            fn fast(self, $vm: &crate::Vm, $frame: super::Frame) -> Option<bool> {
                let ($op, _, _) = (self, $vm, $frame);
                let _ = $op;
                let holds: Option<bool> = $fast;
                holds.map(|holds| holds ^ !$sense)
            }
            $(
                #[inline(always)]
                fn slow(self, $vm: &mut crate::Vm, $frame: super::Frame) -> crate::JsResult<bool> {
                    let $op = self;
                    let holds: crate::JsResult<bool> = $slow;
                    holds.map(|holds| holds ^ !$sense)
                }
            )?
        }
    };
}
use branches;
