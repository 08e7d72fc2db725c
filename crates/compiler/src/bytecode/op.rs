//! The instruction set, defined once.
//!
//! An instruction reads all its inputs before it writes `dst`, and leaves `dst` alone if it throws.
//! "The hole" is the VM's marker for a missing element or an uninitialized binding.

use super::operand::{
    Cache, ConstantId, Counter, Edge, ErrorType, Flag, Linked, MethodKind, Operand, OperandKind,
    Reg, Target, TypeName,
};

/// The operands of one opcode, laid out as they follow it in the code.
pub trait Instruction: Copy {
    const OPCODE: Opcode;
    /// The encoded size, with the opcode.
    const SIZE: usize = size_of::<Opcode>() + size_of::<Self>();
    fn encode(self, code: &mut Vec<u8>);
}

/// Where an operand lies in its instruction.
#[derive(Clone, Copy, Debug)]
pub struct OperandLayout {
    pub name: &'static str,
    pub kind: OperandKind,
    pub offset: usize,
}

macro_rules! instructions {
    ($($(#[$doc:meta])* $($name:ident)|+ { $($operands:tt)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u16)]
        pub enum Opcode { $($($name,)+)* }

        impl Opcode {
            /// Every opcode, at the index of its encoding.
            pub const ALL: &[Opcode] = &[$($(Opcode::$name,)+)*];

            /// The encoded size of the whole instruction.
            pub const fn size(self) -> usize {
                match self { $($(Opcode::$name => $name::SIZE,)+)* }
            }

            pub const fn operands(self) -> &'static [OperandLayout] {
                match self { $($(Opcode::$name => $name::OPERANDS,)+)* }
            }
        }

        $(instructions!(@family [$(#[$doc])*] $($name)+ {$($operands)*});)*
    };
    (@family $docs:tt $($name:ident)+ {$($operands:tt)*}) => {
        instructions!(@each $docs {$($operands)*} $($name)+);
    };
    (@each $docs:tt $operands:tt $($name:ident)+) => {
        $(instructions!(@one $docs $name $operands);)+
    };
    (@one [$($doc:tt)*] $name:ident {$($field:ident: $type:ty),*}) => {
        $($doc)*
        #[derive(Clone, Copy, Debug)]
        #[repr(C, packed)]
        pub struct $name { $(pub $field: $type),* }

        impl $name {
            const OPERANDS: &[OperandLayout] = &[$(OperandLayout {
                name: stringify!($field),
                kind: <$type>::KIND,
                offset: size_of::<Opcode>() + std::mem::offset_of!($name, $field),
            }),*];
        }

        impl Instruction for $name {
            const OPCODE: Opcode = Opcode::$name;
            #[inline]
            fn encode(self, code: &mut Vec<u8>) {
                (Self::OPCODE as u16).encode(code);
                $(Operand::encode(self.$field, code);)*
            }
        }
    };
}

instructions! {
    // Registers.

    Move { dst: Reg, src: Reg }
    LoadUndefined | LoadNull | LoadTrue | LoadFalse | LoadHole { dst: Reg }
    LoadInt { dst: Reg, value: i32 }
    /// Loads a number, string or BigInt constant.
    LoadConstant { dst: Reg, value: Linked }
    /// Sets `count` registers to `undefined`.
    ClearRegisters { first: Reg, count: u16 }
    /// Throws the ReferenceError for the site's subject if `src` is the hole.
    CheckInitialized { src: Reg }

    // Scopes. `depth` counts parent links from the scope in the register.

    /// The first `vars` slots start as `undefined` and the rest as the hole.
    CreateScope { dst: Reg, parent: Reg, size: u32, vars: u32 }
    /// Replaces a scope with a copy, for the next iteration of a loop.
    CloneScope { scope: Reg }
    /// Reads a slot at depth 0, 1 or 2, as `CheckInitialized` would.
    GetScoped0 | GetScoped1 | GetScoped2 { dst: Reg, scope: Reg, slot: u32 }
    /// Reads a slot at any depth. `GetImport` follows the module binding that the slot holds.
    /// Only `PeekScoped` may yield the hole.
    GetScoped | GetImport | PeekScoped { dst: Reg, scope: Reg, depth: u16, slot: u32 }
    /// Writes a slot. `SetScoped` first checks that it is initialized.
    SetScoped | InitScoped { scope: Reg, depth: u16, slot: u32, src: Reg }

    // Globals and dynamic scopes.

    /// `GetGlobalOrUndefined` serves `typeof`.
    GetGlobal | GetGlobalOrUndefined { dst: Reg, cache: Cache, name: ConstantId }
    SetGlobal { src: Reg, cache: Cache, name: ConstantId }
    /// Checks, then creates, the bindings of a `Constant::Globals`, all but the functions.
    DeclareGlobals { globals: ConstantId }
    DeclareGlobalFunction { name: ConstantId, src: Reg, deletable: Flag }
    InitGlobalLexical { name: ConstantId, src: Reg }
    /// Copies a block's function to its global `var`, unless a global lexical has the name.
    SetHoistedGlobal { name: ConstantId, src: Reg }
    DeleteGlobal { dst: Reg, name: ConstantId }
    /// Creates the prototype-less object that receives the `var`s of sloppy direct evals.
    CreateEvalVariables { dst: Reg }
    /// Jumps if a `with` object or eval-variables object binds the name, minding `Symbol.unscopables`.
    JumpIfBinds { object: Reg, name: ConstantId, edge: Edge }
    /// GetBindingValue of an object environment.
    GetBinding { dst: Reg, object: Reg, name: ConstantId, strict: Flag }
    /// SetMutableBinding of an object environment.
    SetBinding { object: Reg, name: ConstantId, src: Reg, strict: Flag }

    // Operators.

    Add | Sub | Mul | Div | Rem | Pow | BitAnd | BitOr | BitXor | Shl | Shr | UShr
        | Eq | NotEq | StrictEq | StrictNotEq | Lt | Le | Gt | Ge | In | InstanceOf
        { dst: Reg, left: Reg, right: Reg }
    AddInt | SubInt | MulInt | DivInt | RemInt | BitAndInt | BitOrInt | BitXorInt
        | ShlInt | ShrInt | UShrInt
        { dst: Reg, left: Reg, right: i32 }
    /// `Inc` and `Dec` apply ToNumeric first. `ToNumber` is unary plus.
    Not | Negate | BitNot | TypeOf | Inc | Dec
        | ToNumber | ToNumeric | ToString | ToPropertyKey | ToObject
        { dst: Reg, src: Reg }
    /// Steps `variable` and puts its old numeric value in `dst`, which is another register.
    PostInc | PostDec { dst: Reg, variable: Reg }
    /// Joins `count` registers that hold strings.
    Concat { dst: Reg, first: Reg, count: u16 }

    // Control flow. Only an `Edge` may point backwards.

    Jump { target: Target }
    /// An unconditional backward jump.
    Loop { edge: Edge }
    JumpIfTrue | JumpIfFalse | JumpIfNullish | JumpIfNotNullish | JumpIfUndefined
        | JumpIfNotUndefined | JumpIfNull | JumpIfNotNull | JumpIfHole | JumpIfNotHole
        { src: Reg, edge: Edge }
    JumpIfEq | JumpIfNotEq | JumpIfStrictEq | JumpIfStrictNotEq
        | JumpIfLt | JumpIfNotLt | JumpIfLe | JumpIfNotLe
        | JumpIfGt | JumpIfNotGt | JumpIfGe | JumpIfNotGe
        { left: Reg, right: Reg, edge: Edge }
    JumpIfEqInt | JumpIfNotEqInt | JumpIfStrictEqInt | JumpIfStrictNotEqInt
        | JumpIfLtInt | JumpIfNotLtInt | JumpIfLeInt | JumpIfNotLeInt
        | JumpIfGtInt | JumpIfNotGtInt | JumpIfGeInt | JumpIfNotGeInt
        { left: Reg, right: i32, edge: Edge }
    /// Tests `left & right` for truth.
    JumpIfBitsSet | JumpIfBitsClear { left: Reg, right: i32, edge: Edge }
    /// Compares strictly with a string constant.
    JumpIfString | JumpIfNotString { left: Reg, right: Linked, edge: Edge }
    JumpIfTypeOf | JumpIfNotTypeOf { src: Reg, name: TypeName, edge: Edge }
    /// Is followed by one `Case` for each label of its `Constant::Switch`. Takes the edge of the
    /// first label that strictly equals `src`, or else continues after the last `Case`.
    Switch { src: Reg, cases: u16, labels: Linked }
    Case { edge: Edge }
    Return { src: Reg }
    ReturnUndefined {}
    /// `Rethrow` ends a `finally`, and is not a new exception for a debugger.
    Throw | Rethrow { src: Reg }
    ThrowError { error: ErrorType, message: ConstantId }
    /// The first instruction of every handler.
    Catch { dst: Reg, entered: Counter }
    Debugger {}

    // Properties. Strictness is the function's. A `name` is never an array index, nor, in
    // `GetNamed`, "length".

    /// The compiler emits `GetNamed` and `GetLength`. The VM rewrites them to the other forms.
    GetNamed | GetLength | GetInline | GetOutOfLine | GetInherited | GetMegamorphic
        { dst: Reg, object: Reg, cache: Cache, name: ConstantId }
    /// The compiler emits `SetNamed` and `DefineNamed` (CreateDataPropertyOrThrow).
    /// The VM rewrites them to the other forms.
    SetNamed | DefineNamed | SetInline | SetOutOfLine | SetAdding | SetMegamorphic
        { object: Reg, src: Reg, cache: Cache, name: ConstantId }
    GetKeyed { dst: Reg, object: Reg, key: Reg }
    GetIndex { dst: Reg, object: Reg, index: u16 }
    SetKeyed | DefineKeyed { object: Reg, key: Reg, src: Reg }
    Delete { dst: Reg, object: Reg, key: Reg }
    /// Converts the key of `object[key]` once for a compound assignment, after checking `object`.
    ToKeyOf { dst: Reg, object: Reg, key: Reg }
    /// The prototype of an object: the base of `super.x`, or the parent constructor.
    GetPrototype { dst: Reg, object: Reg }
    GetSuper { dst: Reg, base: Reg, key: Reg, this: Reg }
    SetSuper { base: Reg, key: Reg, this: Reg, src: Reg }
    /// A private name, or a class's brand. `description` is "#x", or the class's name.
    CreatePrivateName { dst: Reg, description: ConstantId }
    /// On a brand, `GetPrivate` is the brand check and `DefinePrivate` applies it.
    GetPrivate | HasPrivate { dst: Reg, object: Reg, key: Reg }
    SetPrivate | DefinePrivate { object: Reg, key: Reg, src: Reg }
    /// Throws the TypeError of destructuring `null` or `undefined`, naming the site's subject.
    CheckDestructurable { src: Reg }
    /// Throws the TypeError of an iterator result that is no object.
    CheckIteratorResult { src: Reg }

    // Literals.

    /// Takes one register from `first` on for each name in `Constant::Keys`, which may be empty.
    CreateObject { dst: Reg, first: Reg, cache: Cache, keys: ConstantId }
    /// The registers may hold the hole, as may the `src` of `ArrayPush`.
    CreateArray { dst: Reg, first: Reg, count: u16 }
    ArrayPush | ArraySpread { array: Reg, src: Reg }
    /// CopyDataProperties, leaving out `count` property keys that start at `excluded`.
    CopyProperties { object: Reg, src: Reg, excluded: Reg, count: u16 }
    /// `__proto__: src` in an object literal.
    SetLiteralPrototype { object: Reg, src: Reg }
    /// `key` holds a property key. It does not name the function.
    DefineMethod { object: Reg, key: Reg, src: Reg, kind: MethodKind, enumerable: Flag }
    /// Names a new function or class after a computed key.
    SetFunctionName { function: Reg, key: Reg, kind: MethodKind }
    CreateRegExp { dst: Reg, pattern: ConstantId, flags: ConstantId }
    GetTemplate { dst: Reg, template: ConstantId }
    CreateClosure { dst: Reg, scope: Reg, function: Linked }
    /// Wires a fresh constructor closure to a new prototype. `parent` is the hole without `extends`.
    CreateClass { prototype: Reg, constructor: Reg, parent: Reg }

    // Calls. `base` is above every live register and every operand: the callee's frame starts there.

    Call0 { dst: Reg, base: Reg, callee: Reg }
    Call1 { dst: Reg, base: Reg, callee: Reg, a: Reg }
    Call2 { dst: Reg, base: Reg, callee: Reg, a: Reg, b: Reg }
    Call3 { dst: Reg, base: Reg, callee: Reg, a: Reg, b: Reg, c: Reg }
    CallMethod0 { dst: Reg, base: Reg, callee: Reg, this: Reg }
    CallMethod1 { dst: Reg, base: Reg, callee: Reg, this: Reg, a: Reg }
    CallMethod2 { dst: Reg, base: Reg, callee: Reg, this: Reg, a: Reg, b: Reg }
    CallMethod3 { dst: Reg, base: Reg, callee: Reg, this: Reg, a: Reg, b: Reg, c: Reg }
    /// The arguments are already in place, from `base + Reg::ARGUMENTS_FROM_BASE` on.
    Call { dst: Reg, base: Reg, callee: Reg, count: u16 }
    /// Arguments as for `Call`.
    CallMethod { dst: Reg, base: Reg, callee: Reg, this: Reg, count: u16 }
    /// Arguments as for `Call`.
    Construct { dst: Reg, base: Reg, callee: Reg, new_target: Reg, count: u16 }
    /// `arguments` is an array that the function built itself.
    CallSpread { dst: Reg, callee: Reg, this: Reg, arguments: Reg }
    ConstructSpread { dst: Reg, callee: Reg, new_target: Reg, arguments: Reg }
    /// A direct eval if `callee` is the realm's `eval`, and otherwise `CallSpread`.
    CallEval { dst: Reg, callee: Reg, this: Reg, arguments: Reg, scope: Reg, site: ConstantId }

    // Function entry and exit.

    /// Must be the first instruction, since surplus arguments overlap the locals. Each flag says
    /// whether to fill its register. Rest starts at `FunctionInfo::parameter_count`.
    CollectArguments { arguments: Reg, with_arguments: Flag, rest: Reg, with_rest: Flag }
    /// Replaces a fresh arguments object with the sloppy kind, with `callee`, whose elements alias
    /// the slots of `scope` that the `Constant::ParameterSlots` gives, which may be none.
    MapArguments { arguments: Reg, scope: Reg, slots: ConstantId }
    /// Applies the sloppy-mode conversion to `Reg::THIS`.
    CoerceThis {}
    /// `LoadNewTarget` must come before the first suspension.
    LoadNewTarget | LoadGlobalThis | LoadImportMeta { dst: Reg }
    /// What a derived constructor returns, given its `return` value and its `this` or the hole.
    DerivedResult { dst: Reg, value: Reg, this: Reg }

    // Iteration. `iterator` is the first of three registers.

    /// The VM keeps what it likes in the registers. Only the instructions below may read them.
    IteratorOpen { iterator: Reg, src: Reg }
    /// Takes the edge when there is a value. An iterator that ends or throws is marked done.
    IteratorNext { dst: Reg, iterator: Reg, edge: Edge }
    /// For patterns: the next value or `undefined`, and an array of the remaining values.
    IteratorTake | IteratorRest { dst: Reg, iterator: Reg }
    /// Steps without reading the value, for an elision.
    IteratorSkip { iterator: Reg }
    /// Does nothing if the iterator is done. `quiet` drops what closing throws.
    IteratorClose { iterator: Reg, quiet: Flag }
    /// Puts the iterator object in `iterator` and its `next` in the register after, for bytecode
    /// that drives them itself. A sync iterator is wrapped if an async one is asked for.
    GetIterator { iterator: Reg, src: Reg, is_async: Flag }
    /// `null` and `undefined` have no keys.
    ForInOpen { iterator: Reg, src: Reg }
    /// Takes the edge when there is a key.
    ForInNext { dst: Reg, iterator: Reg, edge: Edge }

    // Suspension. Registers below `live` are saved. `resumed` is always the last operand.

    /// Follows the parameters of a generator or async generator: returns the generator object.
    /// The VM itself handles `throw` and `return` before the first `next`.
    StartGenerator { live: Reg, resumed: Counter }
    /// Stores what was sent in `dst` and the `ResumeMode` in `mode`; bytecode acts on the mode.
    /// With `raw`, `src` is already an iterator result (sync `yield*`). In an async generator
    /// it awaits nothing: bytecode awaits the operand, and the value of a `Return` resumption.
    Yield { dst: Reg, mode: Reg, src: Reg, raw: Flag, live: Reg, resumed: Counter }
    /// Throws here on rejection. The VM makes an async function's promise at its first `Await`,
    /// so such a function ends by `AsyncResolve` or `AsyncReject`, and `Return` of their `dst`.
    Await { dst: Reg, src: Reg, live: Reg, resumed: Counter }
    /// Settles the promise of an async function, or of a module with top-level await.
    /// An async generator ends by plain `Return` or by throwing.
    AsyncResolve | AsyncReject { dst: Reg, src: Reg }
    /// Follows the hoisting of a module: hands its scope to the linker, and waits for evaluation.
    StartModule { scope: Reg, live: Reg, resumed: Counter }
    Import { dst: Reg, specifier: Reg, options: Reg }

    // Resource management.

    /// GetDisposeMethod, or `undefined` for `null` and `undefined`. Throws if there is none.
    GetDisposer { dst: Reg, src: Reg, is_async: Flag }
    CreateSuppressedError { dst: Reg, error: Reg, suppressed: Reg }
}
