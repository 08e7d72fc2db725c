//! The dispatch loop. Calls between JavaScript functions stay inside it.

use isocov_compiler::bytecode::{Instruction, Opcode, Reg, op};

use super::call::{call_foreign, create_receiver, enter, not_a, try_enter, unwind};
use super::frame::{Frame, Info, Pc, switch_table};
use super::functions::Suspend;
use super::{Branch, Step};
use crate::layout::Kind;
use crate::{JsResult, Object, Throw, Value, Vm};

#[inline(always)]
fn save(vm: &Vm, frame: Frame, pc: Pc) {
    vm.stack.set_position((Some(frame), pc.saved()));
}

#[inline(never)]
fn step_slowly<I: Step>(vm: &mut Vm, frame: Frame, pc: Pc) -> JsResult<()> {
    save(vm, frame, pc);
    pc.operands::<I>().slow(vm, frame)
}

#[inline(never)]
fn branch_slowly<I: Branch>(vm: &mut Vm, frame: Frame, pc: Pc) -> JsResult<bool> {
    save(vm, frame, pc);
    pc.operands::<I>().slow(vm, frame)
}

#[inline(never)]
fn suspend<I: Suspend>(vm: &mut Vm, frame: Frame, pc: Pc) -> JsResult<Value> {
    save(vm, frame, pc);
    pc.operands::<I>().suspend(vm, frame, pc.plus(I::SIZE))
}

#[cold]
#[inline(never)]
fn poll(vm: &mut Vm, frame: Frame, pc: Pc) -> JsResult<()> {
    save(vm, frame, pc);
    vm.poll()
}

#[cold]
#[inline(never)]
fn not_a_function(vm: &Vm, frame: Frame, pc: Pc, callee: Value) -> Throw {
    save(vm, frame, pc);
    not_a(vm, "function", callee)
}

/// Checks the constructor, and fills in its frame up to the arguments.
#[inline(never)]
fn prepare_construct(vm: &mut Vm, frame: Frame, pc: Pc) -> JsResult<Object> {
    save(vm, frame, pc);
    let op = pc.operands::<op::Construct>();
    let callee = frame.get(op.callee);
    let constructor = callee.as_constructor().ok_or_else(|| not_a(vm, "constructor", callee))?;
    let new_target = frame.get(op.new_target).to_object(vm)?;
    let this = constructor
        .as_closure()
        .map(|closure| create_receiver(vm, closure, new_target))
        .transpose()?;
    let inner = frame.callee_frame(op.base);
    inner.set_run(Reg::CALLEE, [callee, this.into()]);
    inner.set_context(new_target);
    inner.link(
        Some(frame),
        pc.plus(op::Construct::SIZE),
        Info::new(op.count.into(), op.dst, Info::CONSTRUCT),
    );
    Ok(constructor)
}

/// Runs from `pc` until the nearest entry frame returns, suspends or throws.
pub(super) fn run(vm: &mut Vm, mut frame: Frame, mut pc: Pc) -> JsResult<Value> {
    loop {
        // An instruction that throws breaks out of this loop with `pc` still at its start.
        'dispatch: loop {
            macro_rules! attempt {
                ($result:expr) => {
                    match $result {
                        Ok(value) => value,
                        Err(Throw(())) => {
                            std::hint::cold_path();
                            break 'dispatch;
                        }
                    }
                };
            }

            macro_rules! step {
                ($name:ident) => {{
                    if Step::fast(pc.operands::<op::$name>(), vm, frame).is_none() {
                        std::hint::cold_path();
                        attempt!(step_slowly::<op::$name>(vm, frame, pc));
                    }
                    pc = pc.plus(op::$name::SIZE);
                }};
            }

            // Any edge may close a loop, so each is a safepoint.
            macro_rules! branch {
                ($name:ident) => {{
                    let is_taken = match Branch::fast(pc.operands::<op::$name>(), vm, frame) {
                        Some(is_taken) => is_taken,
                        None => {
                            std::hint::cold_path();
                            attempt!(branch_slowly::<op::$name>(vm, frame, pc))
                        }
                    };
                    if is_taken {
                        if vm.is_interrupted() {
                            attempt!(poll(vm, frame, pc));
                        }
                        pc = pc.take_edge::<op::$name>();
                    } else {
                        pc = pc.plus(op::$name::SIZE);
                    }
                }};
            }

            macro_rules! start_closure {
                ($inner:ident, $count:expr) => {
                    pc = match try_enter(vm, $inner, $inner.closure(), $count) {
                        Some(start) => start,
                        None => {
                            std::hint::cold_path();
                            attempt!(enter(vm, $inner))
                        }
                    };
                    frame = $inner;
                };
            }

            macro_rules! call {
                ($name:ident, |$op:ident| $this:expr, [$($argument:ident),*], $count:expr) => {{
                    let $op = pc.operands::<op::$name>();
                    let (callee, count) = (frame.get($op.callee), usize::from($count));
                    let (inner, next) = (frame.callee_frame($op.base), pc.plus(op::$name::SIZE));
                    inner.set_run(Reg::CALLEE, [callee, $this]);
                    inner.set_run(Reg::FIRST_ARGUMENT, [$(frame.get($op.$argument)),*]);
                    inner.link(Some(frame), next, Info::new(count, $op.dst, 0));
                    if callee.kind() == Some(Kind::Closure) {
                        start_closure!(inner, count);
                    } else {
                        let callee = attempt!(callee.as_callable().ok_or_else(|| not_a_function(vm, frame, pc, callee)));
                        let result = attempt!(call_foreign(vm, inner, callee));
                        frame.set(pc.operands::<op::$name>().dst, result);
                        pc = pc.plus(op::$name::SIZE);
                    }
                }};
            }

            macro_rules! leave {
                ($result:expr) => {{
                    let (mut result, info): (Value, _) = ($result, frame.info());
                    if info.has(Info::ENTRY | Info::CONSTRUCT) {
                        if info.has(Info::CONSTRUCT) && !result.is_object() {
                            result = frame.get(Reg::THIS);
                        }
                        if info.has(Info::ENTRY) {
                            return Ok(result);
                        }
                    }
                    (frame, pc) = frame.return_address();
                    frame.set(info.dst(), result);
                }};
            }

            macro_rules! dispatch {
                (
                    steps: $($step:ident)*;
                    branches: $($branch:ident)*;
                    suspensions: $($suspension:ident)*;
                    $($other:ident => $body:expr,)*
                ) => {
                    match pc.opcode() {
                        $(Opcode::$step => step!($step),)*
                        $(Opcode::$branch => branch!($branch),)*
                        $(Opcode::$suspension => leave!(attempt!(suspend::<op::$suspension>(vm, frame, pc))),)*
                        $(Opcode::$other => $body,)*
                    }
                };
            }

            dispatch! {
                steps:
                    Move LoadUndefined LoadNull LoadTrue LoadFalse LoadHole LoadInt LoadConstant
                    ClearRegisters CheckInitialized CreateScope CloneScope GetScoped0 GetScoped1
                    GetScoped2 GetScoped GetImport PeekScoped SetScoped InitScoped GetGlobal
                    GetGlobalOrUndefined SetGlobal DeclareGlobals DeclareGlobalFunction
                    InitGlobalLexical SetHoistedGlobal DeleteGlobal CreateEvalVariables GetBinding
                    SetBinding Add Sub Mul Div Rem Pow BitAnd BitOr BitXor Shl Shr UShr Eq NotEq
                    StrictEq StrictNotEq Lt Le Gt Ge In InstanceOf AddInt SubInt MulInt DivInt RemInt
                    BitAndInt BitOrInt BitXorInt ShlInt ShrInt UShrInt Not Negate BitNot TypeOf Inc
                    Dec ToNumber ToNumeric ToString ToPropertyKey ToObject PostInc PostDec Concat
                    Throw Rethrow ThrowError Debugger GetNamed GetLength GetInline GetOutOfLine
                    GetInherited GetMegamorphic SetNamed DefineNamed SetInline SetOutOfLine SetAdding
                    SetMegamorphic GetKeyed GetIndex SetKeyed DefineKeyed Delete ToKeyOf GetPrototype
                    GetSuper SetSuper CreatePrivateName GetPrivate HasPrivate SetPrivate DefinePrivate
                    CheckDestructurable CheckIteratorResult CreateObject CreateArray ArrayPush
                    ArraySpread CopyProperties SetLiteralPrototype DefineMethod SetFunctionName
                    CreateRegExp GetTemplate CreateClosure CreateClass CallSpread ConstructSpread
                    CallEval CollectArguments MapArguments CoerceThis LoadNewTarget LoadGlobalThis
                    LoadImportMeta DerivedResult IteratorOpen IteratorTake IteratorRest IteratorSkip
                    IteratorClose GetIterator ForInOpen AsyncResolve AsyncReject Import GetDisposer
                    CreateSuppressedError;
                branches:
                    Loop JumpIfTrue JumpIfFalse JumpIfNullish JumpIfNotNullish JumpIfUndefined
                    JumpIfNotUndefined JumpIfNull JumpIfNotNull JumpIfHole JumpIfNotHole JumpIfEq
                    JumpIfNotEq JumpIfStrictEq JumpIfStrictNotEq JumpIfLt JumpIfNotLt JumpIfLe
                    JumpIfNotLe JumpIfGt JumpIfNotGt JumpIfGe JumpIfNotGe JumpIfEqInt JumpIfNotEqInt
                    JumpIfStrictEqInt JumpIfStrictNotEqInt JumpIfLtInt JumpIfNotLtInt JumpIfLeInt
                    JumpIfNotLeInt JumpIfGtInt JumpIfNotGtInt JumpIfGeInt JumpIfNotGeInt JumpIfBitsSet
                    JumpIfBitsClear JumpIfString JumpIfNotString JumpIfTypeOf JumpIfNotTypeOf
                    JumpIfBinds IteratorNext ForInNext;
                suspensions: StartGenerator Yield Await StartModule;

                Jump => pc = pc.jump(pc.operands::<op::Jump>().target),
                Switch => {
                    let op = pc.operands::<op::Switch>();
                    let case = switch_table(op.labels).find(vm, frame.get(op.src));
                    pc = pc.plus(op::Switch::SIZE + usize::from(case) * op::Case::SIZE);
                    if case < op.cases {
                        pc = pc.take_edge::<op::Case>();
                    }
                },
                Case => unreachable!("a switch jumps over its cases"),
                Catch => {
                    frame.set(pc.operands::<op::Catch>().dst, vm.held.exception.take());
                    pc = pc.plus(op::Catch::SIZE);
                    pc.count_preceding();
                },
                Return => leave!(frame.get(pc.operands::<op::Return>().src)),
                ReturnUndefined => leave!(Value::UNDEFINED),
                Call0 => call!(Call0, |op| Value::UNDEFINED, [], 0_u16),
                Call1 => call!(Call1, |op| Value::UNDEFINED, [a], 1_u16),
                Call2 => call!(Call2, |op| Value::UNDEFINED, [a, b], 2_u16),
                Call3 => call!(Call3, |op| Value::UNDEFINED, [a, b, c], 3_u16),
                Call => call!(Call, |op| Value::UNDEFINED, [], op.count),
                CallMethod0 => call!(CallMethod0, |op| frame.get(op.this), [], 0_u16),
                CallMethod1 => call!(CallMethod1, |op| frame.get(op.this), [a], 1_u16),
                CallMethod2 => call!(CallMethod2, |op| frame.get(op.this), [a, b], 2_u16),
                CallMethod3 => call!(CallMethod3, |op| frame.get(op.this), [a, b, c], 3_u16),
                CallMethod => call!(CallMethod, |op| frame.get(op.this), [], op.count),
                Construct => {
                    let constructor = attempt!(prepare_construct(vm, frame, pc));
                    let op = pc.operands::<op::Construct>();
                    let inner = frame.callee_frame(op.base);
                    if constructor.as_closure().is_some() {
                        start_closure!(inner, op.count.into());
                    } else {
                        let result = attempt!(call_foreign(vm, inner, constructor));
                        frame.set(pc.operands::<op::Construct>().dst, result);
                        pc = pc.plus(op::Construct::SIZE);
                    }
                },
            }
        }
        (frame, pc) = unwind(vm, frame, pc).ok_or(Throw(()))?;
    }
}
