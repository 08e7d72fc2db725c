//! Operand types. Every operand has a fixed width and is stored unaligned in native byte order.

/// A slot of the current frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Reg(pub u16);

impl Reg {
    /// The running function. Read-only.
    pub const CALLEE: Reg = Reg(0);
    /// The receiver as passed. It holds the hole on entry to a derived constructor.
    pub const THIS: Reg = Reg(1);
    /// The scope that the running function closed over. Read-only.
    pub const SCOPE: Reg = Reg(2);
    /// The first parameter. Missing arguments read `undefined`; later registers start as garbage.
    pub const FIRST_ARGUMENT: Reg = Reg(3);
    /// How many registers the VM's own frame header takes, below a callee's register 0.
    pub const FRAME_HEADER: u16 = 4;
    /// The distance from a call's `base` to the callee's first argument.
    pub const ARGUMENTS_FROM_BASE: u16 = Self::FRAME_HEADER + Self::FIRST_ARGUMENT.0;
}

/// An index into the function's constants, read on slow paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct ConstantId(pub u32);

/// An index into the function's constants, which the VM overwrites with the constant itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Linked(pub u64);

/// A jump distance in bytes from the start of the instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Target(pub i32);

/// An execution counter. The compiler emits zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Counter(pub u64);

/// A jump that counts how often it is taken. It is always an instruction's last operand.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C, packed)]
pub struct Edge {
    pub target: Target,
    pub taken: Counter,
}

/// Room for an inline cache. The compiler emits zeroes and the VM gives them meaning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C, packed)]
pub struct Cache {
    pub state: u16,
    pub shape: u32,
    pub handler: u64,
}

/// What an operand is, for code that walks instructions without knowing each one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandKind {
    Reg,
    U16,
    U32,
    I32,
    ConstantId,
    Linked,
    Target,
    Counter,
    Edge,
    Cache,
}

/// A value that an instruction can carry.
pub trait Operand: Copy {
    const KIND: OperandKind;
    fn encode(self, code: &mut Vec<u8>);
}

macro_rules! operands {
    ($($type:ty: $kind:ident, |$it:ident| $($part:expr),+;)*) => {$(
        impl Operand for $type {
            const KIND: OperandKind = OperandKind::$kind;
            #[inline]
            fn encode(self, code: &mut Vec<u8>) {
                let $it = self;
                $(code.extend_from_slice(&$part.to_ne_bytes());)+
            }
        }
    )*};
}

operands! {
    u16: U16, |it| it;
    u32: U32, |it| it;
    i32: I32, |it| it;
    Reg: Reg, |it| it.0;
    ConstantId: ConstantId, |it| it.0;
    Linked: Linked, |it| it.0;
    Target: Target, |it| it.0;
    Counter: Counter, |it| it.0;
    Edge: Edge, |it| it.target.0, it.taken.0;
    Cache: Cache, |it| it.state, it.shape, it.handler;
}

macro_rules! choices {
    ($($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident),* $(,)? })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u16)]
        pub enum $name { $($(#[$variant_doc])* $variant),* }
        operands! { $name: U16, |it| (it as u16); }
    )*};
}

choices! {
    /// A result of `typeof`.
    TypeName { Undefined, Object, Boolean, Number, String, Symbol, BigInt, Function }
    /// An error that the compiler can prove.
    ErrorType { Type, Reference, Syntax }
    /// How a function becomes a property, and the prefix of its name.
    MethodKind { Method, Getter, Setter }
    /// A yes-or-no operand.
    Flag { No, Yes }
    /// Why a generator was resumed. [`Yield`](super::op::Yield) stores it as an integer.
    ResumeMode { Next, Throw, Return }
}
