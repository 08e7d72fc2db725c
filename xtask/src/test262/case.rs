//! Running and judging one test.
//!
//! <https://github.com/tc39/test262/blob/main/INTERPRETING.md>

use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use isocov_compiler::Goal;
use isocov_coverage::{Accumulator, Mode};
use isocov_vm::{Failure, HeapOptions, JsResult, PromiseState, Script, Value, Vm, atom};
use yaml_rust2::{Yaml, YamlLoader};

use super::Outcome;
use super::environment::{self, Modules, Printed};

/// No test gets this far by counting up, so such a count has wrapped below zero.
const ABSURD_COUNT: u64 = 1 << 40;

pub struct Suite {
    checkout: PathBuf,
    left_out: Vec<String>,
    stress_gc: Option<u32>,
}

struct Metadata(Yaml);

impl Metadata {
    fn read(source: &str) -> Result<Metadata> {
        let block = source.split_once("/*---").and_then(|(_, rest)| rest.split_once("---*/"));
        let mut documents = YamlLoader::load_from_str(block.context("no metadata")?.0)?;
        documents.pop().map(Metadata).context("empty metadata")
    }

    fn list(&self, key: &str) -> impl Iterator<Item = &str> {
        self.0[key].as_vec().into_iter().flatten().filter_map(Yaml::as_str)
    }

    fn has_flag(&self, flag: &str) -> bool {
        self.list("flags").any(|it| it == flag)
    }

    /// The phase and the type of the error that the test expects.
    fn negative(&self) -> Option<(&str, &str)> {
        let negative = &self.0["negative"];
        negative["phase"].as_str().zip(negative["type"].as_str())
    }
}

fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

impl Suite {
    pub fn open(checkout: PathBuf, stress_gc: Option<u32>) -> Result<Suite> {
        let features = read(&checkout.join("features.txt"))?;
        let (proposed, _) = features
            .split_once("## Standard language features")
            .context("features.txt does not say which features are standard")?;
        let proposed =
            proposed.lines().filter_map(|it| it.split('#').next()?.split_whitespace().next());
        let left_out =
            proposed.chain(["Temporal", "tail-call-optimization"]).map(Into::into).collect();
        Ok(Suite { checkout, left_out, stress_gc })
    }

    pub fn run(&self, test: &str) -> Result<Outcome> {
        let path = self.checkout.join("test").join(test);
        let source = read(&path)?;
        let metadata = Metadata::read(&source)?;
        let is_left_out = |feature: &&str| self.left_out.iter().any(|it| it == feature);
        if let Some(feature) = metadata.list("features").find(is_left_out) {
            return Ok(Outcome::LeftOut(feature.to_owned()));
        }
        // The only agent is one that may block.
        if source.contains("$262.agent.start") || metadata.has_flag("CanBlockIsFalse") {
            return Ok(Outcome::LeftOut("several agents".to_owned()));
        }
        if !metadata.has_flag("onlyStrict") {
            self.run_once(&path, source.clone(), &metadata)?;
        }
        if !["noStrict", "raw", "module"].iter().any(|flag| metadata.has_flag(flag)) {
            self.run_once(&path, format!("\"use strict\";\n{source}"), &metadata)
                .context("strict")?;
        }
        Ok(Outcome::Passed)
    }

    fn run_once(&self, path: &Path, source: String, metadata: &Metadata) -> Result<()> {
        let options = HeapOptions { stress: self.stress_gc, ..HeapOptions::default() };
        let modules = Rc::new(Modules::default());
        Vm::run(options, &isocov_builtins::LIBRARY, modules.clone(), |vm| {
            vm.select_coverage_mode(Mode::BlockCount);
            environment::install(vm, vm.realm());
            self.run_harness(vm, metadata)?;
            let mut phase = "parse";
            let result = execute(vm, &modules, path, source, metadata, &mut phase);
            judge(vm, result, phase, metadata)?;
            check_counts(vm)
        })?
    }

    fn run_harness(&self, vm: &mut Vm, metadata: &Metadata) -> Result<()> {
        if metadata.has_flag("raw") || metadata.negative().is_some_and(|it| it.0 == "parse") {
            return Ok(());
        }
        let asynchronous = metadata.has_flag("async").then_some("doneprintHandle.js");
        for name in
            ["assert.js", "sta.js"].into_iter().chain(asynchronous).chain(metadata.list("includes"))
        {
            let source = read(&self.checkout.join("harness").join(name))?;
            let result = Script::parse_or_throw(vm, source.into(), name, Goal::Script)
                .and_then(|script| script.run(vm));
            if let Some(error) = exception_of(vm, result)? {
                bail!("{name}: {}", describe(vm, error));
            }
        }
        Ok(())
    }
}

/// Returns whether the test ran to its end, which a module that awaits may fail to do.
fn execute(
    vm: &mut Vm,
    modules: &Modules,
    path: &Path,
    source: String,
    metadata: &Metadata,
    phase: &mut &str,
) -> JsResult<bool> {
    let goal = if metadata.has_flag("module") { Goal::Module } else { Goal::Script };
    let script = Script::parse_or_throw(vm, source.into(), &path.to_string_lossy(), goal)?;
    if !metadata.has_flag("module") {
        *phase = "runtime";
        script.run(vm)?;
        return environment::run_until_idle(vm).map(|()| true);
    }
    *phase = "resolution";
    let module = modules.add(vm, path, script);
    module.link(vm)?;
    *phase = "runtime";
    let evaluation = module.evaluate(vm)?;
    environment::run_until_idle(vm)?;
    match evaluation.state() {
        PromiseState::Rejected => Err(vm.throw(evaluation.result())),
        state => Ok(state == PromiseState::Fulfilled),
    }
}

fn exception_of<T>(vm: &Vm, result: JsResult<T>) -> Result<Option<Value>> {
    match result.map_err(|throw| vm.take_failure(throw)) {
        Ok(_) => Ok(None),
        Err(Failure::Exception { value, .. }) => Ok(Some(value)),
        Err(Failure::Terminated(reason)) => bail!("terminated: {reason:?}"),
    }
}

fn type_name(vm: &Vm, error: Value) -> Option<String> {
    Some(error.as_object()?.constructor_name(vm)?.to_text(vm))
}

fn describe(vm: &Vm, error: Value) -> String {
    let message = error.as_object().and_then(|error| error.peek(vm, atom::MESSAGE));
    match type_name(vm, error).zip(message) {
        Some((name, message)) => format!("{name}: {}", message.describe_plainly(vm)),
        None => error.describe(vm),
    }
}

fn judge(vm: &Vm, result: JsResult<bool>, phase: &str, metadata: &Metadata) -> Result<()> {
    ensure!(!matches!(result, Ok(false)), "the module never finished");
    match (exception_of(vm, result)?, metadata.negative()) {
        (Some(error), Some((when, name))) => {
            let is_expected = when == phase && type_name(vm, error).as_deref() == Some(name);
            ensure!(
                is_expected,
                "expected {name} at {when}, got at {phase} {}",
                describe(vm, error)
            );
        }
        (None, Some((when, name))) => bail!("expected {name} at {when}"),
        (Some(error), None) => bail!(describe(vm, error)),
        (None, None) if metadata.has_flag("async") => {
            let lines = vm.local::<Printed>().0.take();
            let failure = lines.iter().find_map(|it| it.strip_prefix("Test262:AsyncTestFailure:"));
            failure.map_or(Ok(()), |failure| Err(anyhow!("{failure}")))?;
            ensure!(
                lines.iter().any(|it| it == "Test262:AsyncTestComplete"),
                "$DONE was not called"
            );
        }
        (None, None) => {}
    }
    Ok(())
}

fn check_counts(vm: &Vm) -> Result<()> {
    let drained = vm.drain_coverage();
    let mut accumulator = Accumulator::new(Mode::BlockCount);
    accumulator.add(&drained);
    for script in accumulator.take() {
        let mut ranges = script.functions.iter().flat_map(|function| &function.ranges);
        if let Some(range) = ranges.find(|range| range.count > ABSURD_COUNT) {
            bail!("absurd count {range:?} in {}", script.url);
        }
    }
    // Not every probe shows in a range.
    for counts in drained {
        let is_sane = counts.probes.iter().all(|count| *count <= ABSURD_COUNT);
        ensure!(is_sane, "absurd count in {:?} of {}", counts.function, counts.url);
    }
    Ok(())
}
