//! How Rust data shows its references to the collectors.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{HashMap, VecDeque};
use std::rc::Rc;
use std::sync::Arc;

use crate::mark::Marker;
use crate::scavenge::Scavenger;
use crate::{Gc, Header, Word};

/// Data that may refer to cells. Derive it with [`traced!`](crate::traced).
pub trait Trace {
    fn trace(&mut self, tracer: &mut Tracer<'_>);
}

pub(crate) enum Visitor<'a> {
    Scavenge(Scavenger<'a>),
    Mark(Marker<'a>),
}

pub struct Tracer<'a> {
    pub(crate) visitor: Visitor<'a>,
    /// Whether a reference visited since this was cleared is still young.
    pub(crate) saw_young: bool,
}

impl Tracer<'_> {
    #[inline]
    pub fn visit<T: Word>(&mut self, slot: &mut T) {
        let slot = std::ptr::from_mut(slot).cast::<usize>();
        // SAFETY: `Word` promises a word that is a cell's address or outside the heap.
        self.saw_young |= unsafe {
            match &mut self.visitor {
                Visitor::Scavenge(scavenger) => scavenger.visit(slot),
                Visitor::Mark(marker) => marker.visit(*slot),
            }
        };
    }

    /// Whether old cells are being traced too. Data that only refers to those can skip a scavenge.
    pub fn is_marking(&self) -> bool {
        matches!(self.visitor, Visitor::Mark(_))
    }
}

/// # Safety
///
/// `address` must hold a `T`.
pub(crate) unsafe fn trace_erased<T: Trace>(address: usize, tracer: &mut Tracer<'_>) {
    // SAFETY: the caller vouches for the type, and the program is stopped.
    unsafe { (*std::ptr::with_exposed_provenance_mut::<T>(address)).trace(tracer) }
}

/// Defines a struct or an enum together with its [`Trace`] implementation.
#[macro_export]
macro_rules! traced {
    ($(#[$meta:meta])* $vis:vis struct $name:ident {
        $($(#[$field_meta:meta])* $field_vis:vis $field:ident: $type:ty),* $(,)?
    }) => {
        $(#[$meta])* $vis struct $name { $($(#[$field_meta])* $field_vis $field: $type),* }
        impl $crate::Trace for $name {
            fn trace(&mut self, _tracer: &mut $crate::Tracer<'_>) {
                $($crate::Trace::trace(&mut self.$field, _tracer);)*
            }
        }
    };
    ($(#[$meta:meta])* $vis:vis enum $name:ident {
        $($(#[$variant_meta:meta])* $variant:ident $({ $($field:ident: $type:ty),* $(,)? })?),* $(,)?
    }) => {
        $(#[$meta])* $vis enum $name { $($(#[$variant_meta])* $variant $({ $($field: $type),* })?),* }
        impl $crate::Trace for $name {
            fn trace(&mut self, _tracer: &mut $crate::Tracer<'_>) {
                match self {
                    $($name::$variant $({ $($field),* })? => {
                        $($($crate::Trace::trace($field, _tracer);)*)?
                    })*
                }
            }
        }
    };
}

/// Declares that types hold no references to cells.
#[macro_export]
macro_rules! untraced {
    ($($type:ty),* $(,)?) => {$(
        impl $crate::Trace for $type {
            fn trace(&mut self, _: &mut $crate::Tracer<'_>) {}
        }
    )*};
}

untraced!((), bool, u8, u16, u32, u64, usize, i32, i64, f64, str, String, Header, crate::Charge);

// References are not `Send`, so these hold none.
impl<T: Copy + Send> Trace for Cell<T> {
    fn trace(&mut self, _: &mut Tracer<'_>) {}
}

impl<T: Send> Trace for RefCell<T> {
    fn trace(&mut self, _: &mut Tracer<'_>) {}
}

impl<T: Send> Trace for OnceCell<T> {
    fn trace(&mut self, _: &mut Tracer<'_>) {}
}

impl<T: Send + ?Sized> Trace for Rc<T> {
    fn trace(&mut self, _: &mut Tracer<'_>) {}
}

impl<T: Send + ?Sized> Trace for Arc<T> {
    fn trace(&mut self, _: &mut Tracer<'_>) {}
}

impl<T: Sync + ?Sized> Trace for &'static T {
    fn trace(&mut self, _: &mut Tracer<'_>) {}
}

impl<T> Trace for Gc<T> {
    fn trace(&mut self, tracer: &mut Tracer<'_>) {
        tracer.visit(self);
    }
}

impl<T: Trace + ?Sized> Trace for Box<T> {
    fn trace(&mut self, tracer: &mut Tracer<'_>) {
        (**self).trace(tracer);
    }
}

impl<A: Trace, B: Trace> Trace for (A, B) {
    fn trace(&mut self, tracer: &mut Tracer<'_>) {
        self.0.trace(tracer);
        self.1.trace(tracer);
    }
}

impl<K: Send, V: Trace, S> Trace for HashMap<K, V, S> {
    fn trace(&mut self, tracer: &mut Tracer<'_>) {
        self.values_mut().for_each(|value| value.trace(tracer));
    }
}

macro_rules! trace_each {
    ($([$($generics:tt)*] $type:ty),*) => {$(
        impl<T: Trace, $($generics)*> Trace for $type {
            fn trace(&mut self, tracer: &mut Tracer<'_>) {
                self.iter_mut().for_each(|item| item.trace(tracer));
            }
        }
    )*};
}

trace_each!([] Option<T>, [] Vec<T>, [] VecDeque<T>, [] [T], [const N: usize] [T; N]);
