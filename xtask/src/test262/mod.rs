//! The test262 runner.

mod case;
mod environment;
mod pool;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
pub use pool::serve;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

const FAILURE_LIST: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/test262-failures.txt");

#[derive(clap::Args)]
pub struct Options {
    /// Files or folders, relative to the checkout's test/ folder.
    #[arg(default_values = ["language", "built-ins", "annexB"])]
    paths: Vec<PathBuf>,
    /// Collect garbage at every Nth safepoint.
    #[arg(long, value_name = "N", num_args = 0..=1, require_equals = true, default_missing_value = "1")]
    stress_gc: Option<NonZero<u32>>,
    /// Run only N tests, evenly spread.
    #[arg(long, value_name = "N")]
    sample: Option<NonZero<usize>>,
    /// How long one test may take.
    #[arg(long, value_name = "SECONDS", default_value_t = 30)]
    timeout: u64,
    /// Rewrite the list of failures for the tests that are run.
    #[arg(long)]
    update: bool,
}

#[derive(Serialize, Deserialize)]
enum Outcome {
    Passed,
    Failed(String),
    /// With the name of the feature that it needs.
    LeftOut(String),
}

#[derive(Default)]
struct Totals {
    passed: usize,
    failed: usize,
    left_out: usize,
}

fn checkout() -> Result<PathBuf> {
    let path = std::env::var_os("TEST262_DIR").context("set TEST262_DIR to a test262 checkout")?;
    fs::canonicalize(&path).with_context(|| format!("cannot open TEST262_DIR {}", path.display()))
}

pub fn run(options: &Options) -> Result<()> {
    let folder = checkout()?.join("test");
    let mut tests = find_tests(&folder, &options.paths)?;
    if let Some(count) = options.sample.map(NonZero::get).filter(|count| *count < tests.len()) {
        tests = (0..count).map(|index| tests[index * tests.len() / count].clone()).collect();
    }
    let outcomes = pool::run(&tests, options.stress_gc, Duration::from_secs(options.timeout))?;
    print_totals(&outcomes);
    let is_gone = |test: &str| !folder.join(test).exists();
    compare_with_list(&outcomes, options, is_gone)
}

fn find_tests(folder: &Path, paths: &[PathBuf]) -> Result<Vec<String>> {
    let mut tests = BTreeSet::new();
    for entry in paths.iter().flat_map(|path| WalkDir::new(folder.join(path))) {
        let name = entry?.path().strip_prefix(folder)?.to_string_lossy().into_owned();
        if name.ends_with(".js") && !name.contains("_FIXTURE") {
            tests.insert(name);
        }
    }
    ensure!(!tests.is_empty(), "these paths hold no tests");
    Ok(tests.into_iter().collect())
}

fn print_totals(outcomes: &BTreeMap<&str, Outcome>) {
    let mut folders = BTreeMap::<_, Totals>::new();
    let mut reasons = BTreeMap::<_, usize>::new();
    let mut all = Totals::default();
    for (test, outcome) in outcomes {
        let end = test.match_indices('/').take(2).last().map_or(0, |(at, _)| at);
        for totals in [folders.entry(&test[..end]).or_default(), &mut all] {
            match outcome {
                Outcome::Passed => totals.passed += 1,
                Outcome::Failed(_) => totals.failed += 1,
                Outcome::LeftOut(_) => totals.left_out += 1,
            }
        }
        if let Outcome::LeftOut(reason) = outcome {
            *reasons.entry(reason).or_default() += 1;
        }
    }
    println!("\n{:44} {:>8} {:>8} {:>8}", "folder", "passed", "failed", "left out");
    for (folder, Totals { passed, failed, left_out }) in folders.into_iter().chain([("total", all)])
    {
        println!("{folder:44} {passed:8} {failed:8} {left_out:8}");
    }
    if !reasons.is_empty() {
        let reasons: Vec<_> = reasons.iter().map(|(why, count)| format!("{why} {count}")).collect();
        println!("\nleft out: {}", reasons.join(", "));
    }
}

fn compare_with_list(
    outcomes: &BTreeMap<&str, Outcome>,
    options: &Options,
    is_gone: impl Fn(&str) -> bool,
) -> Result<()> {
    let text = fs::read_to_string(FAILURE_LIST).context(FAILURE_LIST)?;
    let listed: BTreeSet<_> = text.lines().collect();
    let is_judged = |test: &str| {
        outcomes.contains_key(test)
            || (options.paths.iter().any(|path| Path::new(test).starts_with(path)) && is_gone(test))
    };
    let failed = outcomes.iter().filter(|(_, outcome)| matches!(outcome, Outcome::Failed(_)));
    let current: BTreeSet<_> = (listed.iter().copied().filter(|test| !is_judged(test)))
        .chain(failed.map(|(test, _)| *test))
        .collect();
    if options.update {
        let text: String = current.iter().flat_map(|test| [test, "\n"]).collect();
        return fs::write(FAILURE_LIST, text).context(FAILURE_LIST);
    }
    listed.difference(&current).for_each(|test| println!("no longer fails: {test}"));
    ensure!(
        current == listed,
        "{} new failures and {} fixed, against tests/test262-failures.txt (--update rewrites it)",
        current.difference(&listed).count(),
        listed.difference(&current).count(),
    );
    Ok(())
}
