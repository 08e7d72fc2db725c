use crate::support::{Program, Server, isocov};

/// The exit code, stdout and stderr.
fn outcome(arguments: &[&str]) -> (i32, String, String) {
    let output = isocov(arguments).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

#[test]
fn run_prints_the_demo() {
    let expected = "Small order: 2549\nLarge order: 6750\n";
    assert_eq!(outcome(&["run", "fixtures/demo.js"]), (0, expected.into(), String::new()));
}

#[test]
fn run_passes_on_everything_after_the_file() {
    let program = Program::new(
        "setTimeout(() => { console.log(process.argv.slice(2).join()); process.exit(7); })",
    );
    let arguments = ["run", program.path(), "--max-heap-size=1", "-x", "y"];
    assert_eq!(outcome(&arguments), (7, "--max-heap-size=1,-x,y\n".into(), String::new()));
}

#[test]
fn run_fails_with_the_cause() {
    for (source, cause) in [
        ("null.x", "TypeError: Cannot read properties of null (reading 'x')"),
        ("\nlet 1", ".js:2"),
        ("Promise.reject(new RangeError('late'))", "RangeError: late"),
        ("for (let list; ; list = { list });", "--max-heap-size"),
    ] {
        let (code, _, errors) = outcome(&["run", "--max-heap-size=8", Program::new(source).path()]);
        assert!(code != 0 && errors.contains(cause), "{source}: {code} {errors}");
    }
}

#[test]
fn a_missing_file_or_a_busy_port_is_one_line() {
    let server = Server::start(&[]);
    let port = server.address().rsplit(':').next().unwrap();
    for (arguments, cause) in [
        (&["run", "no such.js"][..], "no such.js"),
        (&["serve", "--port", "0", "no such.js"], "no such.js"),
        (&["serve", "--port", port], port),
    ] {
        let (code, _, errors) = outcome(arguments);
        assert!(code == 1 && errors.lines().count() == 1 && errors.contains(cause), "{errors}");
    }
}
