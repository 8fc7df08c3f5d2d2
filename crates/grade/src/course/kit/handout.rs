//! The skeleton and the instructions that students get.

use super::contract;
use crate::machine::files::is_compiled;
use crate::spec::{Assignment, Call, Part, Sizes, Task, Test};
use std::collections::BTreeSet;

/// The name of the assignment's file in a kit.
pub const ASSIGNMENT: &str = "assignment.toml";

/// The assignment's own, or else an empty function for each part.
pub fn skeleton(assignment: &Assignment) -> String {
    let stub = |part: &Part| {
        let comment = String::from_iter(
            contract::sentences(part).iter().map(|sentence| format!("// {sentence}\n")),
        );
        let (qualified, returns) = match &part.call {
            Call::Function(signature) => (
                &*signature.name,
                signature.returned.element != "void" || signature.text.starts_with("void*"),
            ),
            Call::Program(_) => ("main", false),
        };
        let head = part.signature().replacen(qualified, part.function_name(), 1);
        let function = format!(
            "{comment}{head} {{\n    // Your code goes here.\n{}}}\n",
            if returns { "    return {};\n" } else { "" }
        );
        qualified.rsplit_once("::").map_or(format!("\n{function}"), |(space, _)| {
            format!("\nnamespace {space} {{\n{function}}}\n")
        })
    };
    assignment.skeleton.clone().unwrap_or_else(|| {
        let headers = assignment
            .code
            .support
            .keys()
            .filter(|name| !is_compiled(name))
            .map(|name| format!("#include \"{name}\"\n"));
        let stubs = assignment.parts.iter().filter(|_| assignment.file.adapter.is_none()).map(stub);
        format!(
            "#include <cstdint>\n#include <cuda_runtime.h>\n#include <vector>\n{}",
            String::from_iter(headers.chain(stubs))
        )
    })
}

pub fn instructions(assignment: &Assignment) -> String {
    // Marks that Markdown would act on are escaped.
    let plain = |text: &str| {
        text.chars()
            .map(|c| {
                if c.is_control() {
                    " ".into()
                } else if "\\`*_[]<>#|&".contains(c) {
                    format!("\\{c}")
                } else {
                    c.to_string()
                }
            })
            .collect::<String>()
    };
    let (part, limits) = (&assignment.parts[0], &assignment.limits);
    let key = part.key;
    let mut rules = vec![
        match (assignment.keys.powers_of_two, assignment.tests.iter().flat_map(Test::lengths).any(|len| len == 0)) {
            (true, false) => "n is a power of two.".into(),
            (true, true) => "n is 0 or a power of two.".into(),
            (false, has_empty) => format!("n is any number from {}; it need not be a power of two.", u8::from(!has_empty)),
        },
        match Some(assignment.key_ends(part)).filter(|&ends| !key.is_float() || ends != crate::spec::keys::whole_range(key)) {
            Some([low, high]) => format!("Keys are from {} to {}, both included.", key.display(low), key.display(high)),
            None if assignment.keys.nans => "Keys are any floats. NaNs with the sign bit set go first, and the others last.".into(),
            None => "Keys are any floats but NaNs, so infinities too. -0.0 and 0.0 may come in either order.".into(),
        },
        format!("It is compiled as C++{}.", assignment.code.standard.unwrap_or(20)),
        format!(
            "A call may take {} s ({} s on a small input), use {} MiB of host memory and print {} KiB.",
            limits.run_seconds,
            limits.seconds_for(1),
            limits.memory_mib,
            limits.output_kib
        ),
    ];
    rules.extend(part.as_program().is_none().then(|| {
        "Your function is called many times in one process, with other keys each time.".into()
    }));
    rules.extend(assignment.code.must_be_parallel.then(|| "The work must be done on the GPU, in parallel. A sort on the CPU or on one thread gets no marks.".into()));
    rules.extend(assignment.file.adapter.as_ref().map(|name| {
        format!("The function above is in `{}`, which calls your code. Do not hand it in.", name)
    }));
    rules.extend(
        (!assignment.code.banned.is_empty())
            .then(|| format!("You may not use `{}`.", assignment.code.banned.join("`, `"))),
    );

    let mut marks: Vec<String> = Vec::new();
    for test in assignment.tests.iter() {
        marks.push(match test.hidden {
            true => format!("{} for a hidden test.", test.weight),
            false => format!(
                "{} for \"{}\", with n = {}.",
                test.weight,
                plain(&test.name),
                String::from(Sizes(BTreeSet::from_iter(test.lengths()).into_iter().collect()))
            ),
        });
    }
    marks.extend((assignment.follow_through > 0.0).then(|| {
        let percent = 100.0 * assignment.follow_through;
        format!("A test of the sort that fails only because of a wrong step still gives {percent}% of its marks, if the sort calls that step.")
    }));
    marks.extend(assignment.speed.iter().map(|speed| {
        format!(
            "{} for speed at n = {}, if every test passes: all within {} times the time of `{}`, and none past {} times. Your allocations count.",
            speed.weight,
            speed.size.0[0],
            speed.full_marks_within,
            speed.reference,
            speed.no_marks_past
        )
    }));
    let plotting = if part.task == Task::Sort && part.as_program().is_none() {
        "\nThis plots your sort beside others. With no GPU, its times are estimates.\n\n```sh\ncompare --submission sort.cu --assignment assignment.toml --algos radix,cub-radix\n```\n"
    } else {
        ""
    };
    let practice = match &assignment.file.tests[..] {
        tests @ [_, ..] if tests.iter().all(|test| test.hidden || test.weight == 0.0) => {
            " The sort's marks all come from hidden tests, so what this runs on it is only for practice."
        }
        _ => "",
    };
    let list =
        |items: Vec<String>| items.iter().map(|item| format!("- {item}\n")).collect::<String>();
    format!(
        "# {}\n\nComplete `sort.cu`, and hand it in.\n\n{}{}\n## Marks\n\nOne wrong run loses all of a test's marks.\n\n{}\n\
         ## Checking your work\n\nWith gpusort's `compare`, which its Python wheel installs as `gpusort`, this runs the tests that are not hidden.{practice} It needs no GPU, except to grade speed and large sizes. The first line installs NVIDIA's compilers, if you have none.\n\n\
         ```sh\ncompare setup\ncompare grade sort.cu --assignment {ASSIGNMENT}\n```\n{plotting}",
        plain(&assignment.name),
        String::from_iter(assignment.parts.iter().map(|part| format!(
            "```cpp\n{}\n```\n\n{}\n\n",
            part.signature(),
            contract::sentences(part).join(" ")
        ))),
        list(rules),
        list(marks)
    )
}
