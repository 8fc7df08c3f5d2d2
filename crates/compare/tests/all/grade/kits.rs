//! Starter kits, the autograder, and checking an assignment.

use super::{Course, assert_has, succeed};

#[test]
#[ignore = "needs nvcc"]
fn a_kit_gives_its_solution_full_marks_and_one_fault_costs_few() {
    let course = Course::new();
    for (name, full) in [("odd-even", "80"), ("bitonic", "80"), ("radix", "110")] {
        succeed(&mut course.compare(&format!("kit {name} --out {name}")));
        let solution = course.read(&format!("{name}/solution.cu"));
        assert!(!course.read(&format!("{name}/handout/sort.cu")).contains("<<<"));
        course.write(&format!("{name}/class/solution.cu"), &solution);
        if name == "radix" {
            course.write("radix/class/skeleton.cu", course.read("radix/handout/sort.cu"));
            let inclusive = solution.replace("sum - own;", "sum;").replace("_tiles", "_renamed");
            course.write("radix/class/wrong-scan.cu", inclusive);
        }
        let grades = course.grade(&format!("{name}/class --assignment {name}/assignment.toml"));
        assert_eq!(
            [&grades["solution"]["score"], &grades["solution"]["provisional"]],
            [full, "0"],
            "{name}"
        );
        let reads = if name == "radix" {
            "depend on the keys"
        } else {
            "whatever the keys, as a network does"
        };
        assert_has(&course.read("out/students/solution.html"), reads);
    }
    // It loses the scan's 10 marks, and half of the sort's 80.
    let grades = course.grades();
    assert_eq!([&grades["skeleton"]["score"], &grades["wrong-scan"]["score"]], ["0", "60"]);
    let (feedback, results) = course.results("wrong-scan");
    assert!(
        results["hidden test 1"].ends_with("in place of your wrong ones")
            && !feedback.contains("gpusort_"),
        "{feedback}"
    );
    let class = course.read("out/class.html");
    assert!(
        class.contains("<summary>solution; wrong-scan</summary>")
            && class.contains("the model solution's"),
        "{class}"
    );

    course.write(
        "radix/solution.cu",
        "#include \"beside.h\"\n".to_owned() + &course.read("radix/solution.cu"),
    );
    course.refuses(
        "grade radix/class --assignment radix/assignment.toml",
        "needs the `solution` to build",
    );
}

#[test]
fn no_known_wrong_sort_survives_a_kit_and_some_survive_weak_tests() {
    let course = Course::new();
    for name in ["odd-even", "bitonic", "radix", "pairs"] {
        succeed(&mut course.compare(&format!("kit {name} --out {name}")));
        assert_has(
            &succeed(&mut course.compare(&format!("check-assignment {name}/assignment.toml"))),
            "catch all",
        );
    }
    let run = course.compare("check-assignment quick.toml").output().unwrap();
    let printed = String::from_utf8(run.stdout).unwrap();
    assert!(
        run.status.code() == Some(1)
            && printed.split("survive").nth(1).unwrap().contains("crashes on one key"),
        "{printed}"
    );
}

#[test]
#[ignore = "needs nvcc"]
fn the_autograder_and_a_local_regrade_share_a_secret_that_students_never_get() {
    let course = Course::new();
    course.write(
        "hw/a.toml",
        super::QUICK.replace("seed = 1\n", "").replace("course.h", "../course.h"),
    );
    succeed(&mut course.compare("kit hw/a.toml --out kit"));
    let secret = course.read("hw/hidden-tests.seed");
    let seed = secret.lines().last().unwrap();
    let mut archive =
        zip::ZipArchive::new(std::fs::File::open(course.path("kit/autograder.zip")).unwrap())
            .unwrap();
    archive.extract(course.path("autograder/source")).unwrap();
    assert_has(&course.read("autograder/source/assignment.toml"), seed);
    let handout =
        course.read("kit/handout/assignment.toml") + &course.read("kit/handout/README.md");
    assert!(!handout.contains("777") && !handout.contains(seed), "{handout}");

    course.write("autograder/run_autograder", course.read("autograder/source/run_autograder"));
    let results = |name: &str| -> serde_json::Value {
        course.write(
            &format!("autograder/submission/{name}"),
            super::sorting_after("if (n > 100) return"),
        );
        succeed(course.command("/bin/bash").arg("autograder/run_autograder"));
        serde_json::from_str(&course.read("autograder/results/results.json")).unwrap()
    };
    let misnamed = results("sort.cu.txt");
    assert!(
        misnamed["score"] == 0.0
            && misnamed["output"].as_str().unwrap().contains("it has no .cu file"),
        "{misnamed}"
    );
    let partly = results("sort.cu");
    assert!(partly["score"] == 3.0 && partly["tests"][1]["status"] == "failed", "{partly}");

    // The same keys give the same first wrong one.
    let first_failure = |assignment: &str| {
        let shown = succeed(&mut course.compare(&format!(
            "grade autograder/submission/sort.cu --test secret --assignment {assignment}"
        )));
        shown.lines().find(|line| line.contains("n = 777")).unwrap().to_owned()
    };
    assert_eq!(first_failure("hw/a.toml"), first_failure("autograder/source/assignment.toml"));
}

#[test]
fn students_can_practise_when_only_hidden_tests_carry_marks() {
    let course = Course::new();
    let hidden =
        "version = 2\nentry = 'u32'\n[[test]]\nname = 'a'\nweight = 9\nsizes = 99\nhidden = true\n";
    let sample = "[[test]]\nname = 'sample'\nweight = 0\nsizes = 8\n";
    for (name, text) in [("none", hidden), ("weightless", &[hidden, sample].concat())] {
        course.write("a.toml", text);
        succeed(&mut course.compare(&format!("kit a.toml --out {name}")));
        assert_has(&course.read(&format!("{name}/handout/README.md")), "only for practice");
        let public = course.path(format!("{name}/handout/assignment.toml"));
        gpusort_grade::Assignment::open(&public).unwrap();
    }
}

#[test]
fn a_kit_is_renewed_but_for_what_was_edited() {
    let course = Course::new();
    succeed(&mut course.compare("kit u32 --out kit"));
    course.refuses("kit u32 --out kit", "it exists");
    course.write("kit/handout/README.md", "My own words");
    course.write(
        "kit/assignment.toml",
        course.read("kit/assignment.toml").replace("run_seconds = 15", "run_seconds = 9"),
    );
    for _ in 0..2 {
        assert_has(
            &succeed(&mut course.compare("kit kit/assignment.toml --out kit")),
            "README.md is not as the kit last wrote it",
        );
        assert_eq!(course.read("kit/handout/README.md"), "My own words");
    }
    assert_has(&course.read("kit/handout/assignment.toml"), "run_seconds = 9");

    course.write("model.cu", "void solve() {}");
    course.write(
        "slip.toml",
        "version = 2\nentry = 'u32'\nskeleton = 'model.cu'\nsolution = 'model.cu'",
    );
    course.refuses("kit slip.toml --out slip", "students would get its `solution`");
}
