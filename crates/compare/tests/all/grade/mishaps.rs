//! Bad input, an interrupted run, and a machine that fails.

use super::{Course, assert_has, sorting_after, succeed};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;
use std::time::Duration;

#[test]
fn bad_input_is_refused_before_anything_runs() {
    let course = Course::new();
    course.write("a.cu", sorting_after(""));
    let mut escape = zip::ZipWriter::new(std::fs::File::create(course.path("escape.zip")).unwrap());
    escape.start_file("../b.cu", zip::write::SimpleFileOptions::default()).unwrap();
    escape.write_all(b"x").and(escape.finish().map_err(Into::into)).unwrap();
    course.write("latin.toml", [b"name = '\xDCbung'\n", super::QUICK.as_bytes()].concat());
    course.write("broken.zip", "PK");
    course.write("empty/notes.txt", "");
    course.write("far.toml", format!("{}[speed]\nweight = 1\nreference = 'copy'\nsize = 8\nfull_marks_within = 1\nno_marks_past = 2", super::QUICK));
    for (arguments, cause) in [
        ("escape.zip", "leads out of its folder"),
        ("broken.zip", "not a readable zip"),
        ("empty", "holds no .cu file"),
        ("missing", "No such file"),
        ("quick.toml", "not a .cu file"),
        ("a.cu --assignment u33", "the presets are u32"),
        ("a.cu --assignment far.toml", "unknown reference sort \"copy\""),
        ("a.cu --assignment latin.toml", "latin.toml: it is not UTF-8"),
        ("a.cu --roster empty/notes.txt", "it names nobody"),
        ("a.cu --test none", "choose from \"tiny\""),
        ("a.cu --keys 1,x", "not a u32 key"),
        ("a.cu --gradebook quick.toml", "neither Canvas"),
        ("a.cu --out a.cu/grades", "cannot write in"),
        ("a.cu --device gpu", "no usable NVIDIA GPU"),
    ] {
        course.refuses(&format!("grade {arguments}"), cause);
    }
}

#[test]
#[ignore = "needs nvcc"]
fn a_killed_run_resumes_and_a_linked_folder_is_left_alone() {
    let course = Course::new();
    course.write("class/a.cu", sorting_after(""));
    course.write("class/slow.cu", format!("#include <unistd.h>\n{}", sorting_after("pause()")));
    course.write(
        "quick.toml",
        format!("{}[limits]\nrun_seconds = 600\nsmall_run_seconds = 600", super::QUICK),
    );
    let mut command = course.compare("grade class --assignment quick.toml --out out");
    let mut first_run =
        command.env("TMPDIR", course.path("")).stderr(Stdio::null()).spawn().unwrap();
    let is_saved = || {
        let mut records =
            std::fs::read_dir(course.path("out/record")).into_iter().flatten().flatten();
        records.any(|it| {
            std::fs::read_to_string(it.path().join("hand-ins/00001-a.json"))
                .is_ok_and(|it| it.contains("\"tests\""))
        })
    };
    while !is_saved() {
        assert!(first_run.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(20));
    }
    first_run.kill().unwrap();
    first_run.wait().unwrap();

    course.write("class/slow.cu", "");
    assert_has(&succeed(command.stderr(Stdio::piped())), "keep their grades: 1 of 2");
    assert_eq!(
        Vec::from_iter(course.grades().values().map(|row| &*row["status"])),
        ["passed", "failed"]
    );

    course.write("own/a.html", "mine");
    std::fs::remove_dir_all(course.path("out/feedback")).unwrap();
    std::os::unix::fs::symlink(course.path("own"), course.path("out/feedback")).unwrap();
    course.refuses(
        "grade class --assignment quick.toml --out out",
        "out/feedback: it is a symbolic link",
    );
    assert_eq!(course.read("own/a.html"), "mine");
}

#[test]
#[ignore = "needs nvcc"]
fn a_machine_that_fails_gives_nobody_a_zero() {
    let course = Course::new();
    course.write("killed.cu", format!("#include <signal.h>\n{}", sorting_after("raise(SIGKILL)")));
    // This linker counts the submissions that it links, and fails once there is a file called `broken`.
    let [log, broken] = ["linked", "broken"].map(|name| course.path(name));
    let path = std::env::var("PATH").unwrap();
    let script = format!(
        "#!/bin/sh\ncase \"$*\" in *submission.so*) echo >>{log:?}; [ -e {broken:?} ] && exit 1;; esac\nPATH={path:?} exec g++ \"$@\"\n"
    );
    course.write("bin/g++", script);
    std::fs::set_permissions(course.path("bin/g++"), PermissionsExt::from_mode(0o755)).unwrap();
    let mut command = course.command(env!("CARGO_BIN_EXE_compare"));
    command.args("grade killed.cu --assignment quick.toml --out out --unconfined".split(' '));
    command.env("PATH", format!("{}:{path}", course.path("bin").display()));
    // Limits that no other test has give it a control of its own in the cache.
    course.write(
        "quick.toml",
        format!("{}[limits]\noutput_kib = {}", super::QUICK, std::process::id()),
    );
    let reason = || course.grades()["killed"]["reason"].clone();

    for linked in [2, 3] {
        succeed(&mut command);
        assert_has(&reason(), "the system killed the process");
        assert_eq!(course.read("linked").lines().count(), linked);
    }
    course.write("broken", "");
    succeed(&mut command);
    assert_has(&reason(), "the grading machine failed: a sort that is known to be right");
    assert_has(&String::from_utf8_lossy(&command.output().unwrap().stderr), "cannot grade here");
}
