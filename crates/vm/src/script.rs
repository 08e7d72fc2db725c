//! Scripts, and the templates from which their closures are made.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;
use std::sync::Arc;

use isocov_compiler::bytecode::Bytecode;
use isocov_compiler::{
    ByteOffset, CompileError, CompileErrorKind, FunctionId, FunctionInfo, FunctionKind, Goal,
    Source, Unit,
};
use isocov_heap::{Charge, Field, Trace, Traced, Tracer};
use rustc_hash::FxHashMap;

use crate::feedback::FeedbackVector;
use crate::layout::Kind;
use crate::{
    Boxed, Chars, Closure, Intrinsic, JsResult, JsString, Object, Realm, Throw, Value, Vm,
};

/// Ids count up from 1 in order of creation.
pub type ScriptId = u32;

pub type Script = Boxed<ScriptData>;

pub struct ScriptData {
    pub id: ScriptId,
    /// Its `sourceURL`, or else the name that it was given.
    pub url: Arc<str>,
    /// What `import()` resolves against: its name, or that of the script that evaluated it.
    pub referrer: Arc<str>,
    pub realm: Realm,
    /// The module record, if it is a module.
    pub module: Field<Option<Object>>,
    /// For eval code, where the call was.
    pub eval_origin: Option<(Closure, u32)>,
    unit: Unit,
    functions: Box<[FunctionState]>,
    /// Whether a function has been compiled since the last full collection.
    is_compiling: Cell<bool>,
    /// The arrays of tagged templates, by function and constant.
    pub(crate) template_objects: Traced<FxHashMap<(FunctionId, u32), Object>>,
    _charge: Charge,
}

#[derive(Default)]
struct FunctionState {
    template: OnceCell<Template>,
    bytecode: OnceCell<Rc<Bytecode>>,
}

impl Trace for ScriptData {
    fn trace(&mut self, tracer: &mut Tracer<'_>) {
        self.module.trace(tracer);
        self.eval_origin.trace(tracer);
        self.template_objects.trace(tracer);
        if tracer.is_marking() {
            self.realm.trace(tracer);
            self.functions
                .iter_mut()
                .filter_map(|it| it.template.get_mut())
                .for_each(|it| it.trace(tracer));
        }
    }
}

impl ScriptData {
    /// The source and the function table, which outlive the script for whoever shares them.
    pub fn tables(&self) -> &Arc<isocov_compiler::Script> {
        self.unit.script()
    }

    pub fn source(&self) -> &Source {
        &self.tables().source
    }

    pub fn commonjs_exports(&self) -> isocov_compiler::CommonJsExports {
        self.unit.commonjs_exports()
    }

    /// Called at each full collection. The syntax tree is several times the size of the source.
    pub(crate) fn release_idle_syntax(&self) {
        if !self.is_compiling.take() {
            self.unit.release_syntax();
        }
    }
}

/// A source that did not parse.
pub struct ParseFailure {
    pub id: ScriptId,
    pub url: Arc<str>,
    pub source: Source,
    pub error: CompileError,
}

impl Script {
    /// Parses a source in the current realm, and tells the host.
    pub fn parse(
        vm: &Vm,
        source: Source,
        name: &str,
        goal: Goal,
    ) -> Result<Script, Box<ParseFailure>> {
        let is_eval =
            matches!(goal, Goal::DirectEval(_) | Goal::IndirectEval | Goal::DynamicFunction { .. });
        let caller = is_eval
            .then(|| vm.call_sites().find_map(|site| Some((site.function.as_closure()?, site.pc))))
            .flatten();
        let id = vm.last_script_id.get() + 1;
        vm.last_script_id.set(id);
        // The tree and the tables weigh about this much.
        let charge = vm.charge(source.as_str().len() * 4 + 4096);
        let unit = Unit::parse(source, goal).map_err(|rejected| {
            let failure = Box::new(ParseFailure {
                id,
                url: name.into(),
                source: rejected.source,
                error: rejected.error,
            });
            vm.host.failed_to_parse(vm, &failure);
            failure
        })?;
        let data = ScriptData {
            id,
            url: unit.script().source_url.as_deref().unwrap_or(name).into(),
            referrer: caller
                .map_or_else(|| name.into(), |(caller, _)| caller.script().referrer.clone()),
            realm: vm.realm(),
            module: Field::default(),
            eval_origin: caller,
            functions: unit.script().functions.iter().map(|_| FunctionState::default()).collect(),
            unit,
            is_compiling: Cell::new(true),
            template_objects: Traced::default(),
            _charge: charge,
        };
        let script = Boxed::fixed(vm, data);
        vm.scripts.borrow_mut().push(script);
        vm.host.parsed(vm, script);
        Ok(script)
    }

    /// As `parse`, throwing the SyntaxError.
    pub fn parse_or_throw(vm: &Vm, source: Source, name: &str, goal: Goal) -> JsResult<Script> {
        Script::parse(vm, source, name, goal).map_err(|failure| vm.compile_error(&failure.error))
    }

    /// The top level as a function.
    pub fn top_level(self, vm: &Vm) -> Closure {
        Closure::new(vm, self.template(vm, FunctionId::TOP_LEVEL), Value::UNDEFINED)
    }

    /// Runs a script or an indirect eval, and returns its completion value.
    pub fn run(self, vm: &mut Vm) -> JsResult<Value> {
        vm.call(self.top_level(vm), self.realm.global(), &[])
    }

    /// Where the eval that made this script was called.
    pub fn eval_position(self) -> Option<(Closure, ByteOffset)> {
        let (caller, pc) = self.eval_origin?;
        let site = crate::CallSite::at(caller.object(), pc);
        Some((caller, site.position()?.1))
    }

    pub(crate) fn template(self, vm: &Vm, function: FunctionId) -> Template {
        *self.functions[function.0 as usize].template.get_or_init(|| {
            let (info, realm) = (self.tables().function(function), self.realm);
            let is_class = matches!(
                info.kind,
                FunctionKind::BaseConstructor | FunctionKind::DerivedConstructor
            );
            let shape =
                match (info.is_async && info.kind != FunctionKind::TopLevel, info.is_generator) {
                    _ if is_class => realm.class_shape(vm),
                    (false, false) => realm.function_shape(vm),
                    (true, false) => realm.async_function_shape(vm),
                    (false, true) => realm.generator_function_shape(vm),
                    (true, true) => realm.async_generator_function_shape(vm),
                };
            let template = TemplateData {
                script: self,
                realm,
                vector: Cell::new(None),
                function,
                shape: shape.id(vm),
                kind: shape.kind(),
                is_constructor: is_class
                    || (info.kind == FunctionKind::Normal && !info.is_async && !info.is_generator),
                is_derived: info.kind == FunctionKind::DerivedConstructor,
                is_strict: info.is_strict,
            };
            Boxed::fixed(vm, template)
        })
    }
}

pub(crate) type Template = Boxed<TemplateData>;

/// What all closures of one function in the source share.
pub(crate) struct TemplateData {
    pub script: Script,
    pub realm: Realm,
    /// Weak: a vector dies with its closures.
    pub vector: Cell<Option<FeedbackVector>>,
    pub function: FunctionId,
    /// The realm keeps it alive.
    shape: u32,
    kind: Kind,
    pub is_constructor: bool,
    pub is_derived: bool,
    pub is_strict: bool,
}

impl Trace for TemplateData {
    fn trace(&mut self, tracer: &mut Tracer<'_>) {
        self.script.trace(tracer);
    }
}

impl TemplateData {
    pub fn info(&self) -> &FunctionInfo {
        self.script.tables().function(self.function)
    }

    #[inline(always)]
    pub fn vector(&self) -> Option<FeedbackVector> {
        self.vector.get()
    }

    #[inline(always)]
    pub fn closure_shape(&self) -> (Kind, u32) {
        (self.kind, self.shape)
    }

    /// Compiles the function if that has not been done.
    pub fn bytecode(&self, vm: &Vm) -> JsResult<Rc<Bytecode>> {
        let cached = &self.script.functions[self.function.0 as usize].bytecode;
        if let Some(bytecode) = cached.get() {
            return Ok(bytecode.clone());
        }
        self.script.is_compiling.set(true);
        let bytecode =
            self.script.unit.compile(self.function).map_err(|error| vm.compile_error(&error))?;
        Ok(cached.get_or_init(|| Rc::new(bytecode)).clone())
    }
}

impl JsString {
    pub fn to_source(self, vm: &Vm) -> Source {
        match self.chars(vm) {
            Chars::Utf16(units) => Source::from_utf16(units),
            narrow => narrow.to_string().into(),
        }
    }
}

impl Vm {
    /// The SyntaxError, or the RangeError for a limit.
    pub fn new_compile_error(&self, error: &CompileError) -> Object {
        let is_limit = error.kind == CompileErrorKind::Limit;
        let prototype =
            if is_limit { Intrinsic::RangeErrorPrototype } else { Intrinsic::SyntaxErrorPrototype };
        self.new_error(prototype, &error.message)
    }

    /// Throws that error.
    pub fn compile_error(&self, error: &CompileError) -> Throw {
        self.throw(self.new_compile_error(error))
    }
}
