//! Whole programs under `isocov run`. What they are expected to print is what Node 24 prints,
//! apart from its warnings and the wording of the errors that end them.

mod builtin_modules;
mod loading;
mod tasks;

use std::fs;
use std::io::Read;
use std::process::{Command, Stdio};

use tempfile::TempDir;

/// Names and contents. The first is the entry.
type Files<'a> = &'a [(&'a str, &'a str)];

struct Ending {
    stdout: String,
    stderr: String,
    code: Option<i32>,
}

fn prepare(files: Files, options: &[&str]) -> (TempDir, Command) {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_isocov"));
    command.current_dir(&folder).arg("run").args(options).args([files[0].0, "one", "--two"]);
    (folder, command)
}

fn run_with(files: Files, options: &[&str]) -> Ending {
    let (folder, mut command) = prepare(files, options);
    let output = command.output().unwrap();
    let root = folder.path().canonicalize().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap().replace(root.to_str().unwrap(), "");
    Ending { stdout: text(output.stdout), stderr: text(output.stderr), code: output.status.code() }
}

/// Checks the lines of stdout, with and without collections at every safepoint.
#[track_caller]
fn check(files: Files, expected: &[&str]) {
    for options in [&[][..], &["--stress-gc"]] {
        let Ending { stdout, stderr, code } = run_with(files, options);
        assert_eq!((stderr.as_str(), code), ("", Some(0)));
        assert_eq!(stdout.lines().collect::<Vec<_>>(), expected);
    }
}

#[track_caller]
fn check_failure(files: Files, expected_code: i32, message: &str) {
    let Ending { stdout, stderr, code } = run_with(files, &[]);
    assert!(stderr.contains(message), "{stderr}");
    assert_eq!((stdout.as_str(), code), ("", Some(expected_code)));
}

#[test]
fn the_console_prints_as_node_does() {
    for options in [&[][..], &["--stress-gc"]] {
        let ending = run_with(&[("main.cjs", include_str!("console.cjs"))], options);
        assert_eq!(ending.stderr, include_str!("console.stderr"));
        assert_eq!(ending.stdout, include_str!("console.stdout"));
    }
}

#[test]
fn a_long_chain_of_prototypes_is_summed_up() {
    let source = "let o = null; for (let i = 0; i < 50; i++) o = { __proto__: o }; console.log(o)";
    check(&[("main.js", source)], &["Object <Object <Object <Object <Complex prototype>>>> {}"]);
}

#[test]
fn buffered_output_is_complete_at_exit() {
    let source = "for (let i = 0; i < 50000; i++) console.log(i); process.exit(3)";
    let ending = run_with(&[("main.js", source)], &[]);
    assert!(ending.stdout.lines().eq((0..50_000).map(|line| line.to_string())));
    assert_eq!(ending.code, Some(3));
}

#[test]
fn buffered_output_shows_while_the_script_is_busy() {
    let source = "for (let i = 0; i < 100; i++) console.log(); for (;;);";
    let (_folder, mut command) = prepare(&[("main.js", source)], &[]);
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = [0; 100];
    let read = child.stdout.take().unwrap().read_exact(&mut lines);
    child.kill().and_then(|()| child.wait()).and(read).unwrap();
    assert_eq!(lines, [b'\n'; 100]);
}

#[test]
fn a_closed_pipe_is_no_error() {
    let source = "for (let i = 0; i < 100000; i++) console.log(i)";
    let (_folder, mut command) = prepare(&[("main.js", source)], &[]);
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    assert!(child.wait().unwrap().success());
}
