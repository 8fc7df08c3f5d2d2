//! The skeleton and the instructions that students get.

use crate::Assignment;
use gpusort_foreign::Entry;

/// The name of the assignment's file in a kit.
pub const ASSIGNMENT: &str = "assignment.toml";

fn contract(entry: Entry) -> &'static str {
    match entry {
        Entry::U32 => {
            "Write the n keys of `in` to `out`, in ascending order. Both are in device memory. Leave `in` unchanged."
        }
        Entry::F32 => {
            "Sort the n keys of `data` in place, in ascending order. It is in device memory."
        }
        Entry::Pairs => {
            "Write the n keys to `outKeys` in ascending order, and each one's value to `outVals`. Equal keys keep their order. All four are in device memory. You may overwrite the input."
        }
        _ => "Sort the n keys of `data` in place, in ascending order. It is in host memory.",
    }
}

pub fn skeleton(assignment: &Assignment) -> String {
    let includes: String =
        assignment.header_texts.keys().map(|name| format!("#include \"{name}\"\n")).collect();
    let comment: String = contract(assignment.entry)
        .split_inclusive(". ")
        .map(|sentence| format!("// {}\n", sentence.trim()))
        .collect();
    format!(
        "#include <cuda_runtime.h>\n{includes}\n{comment}{} {{\n    // Launch your kernels here.\n}}\n",
        assignment.signature()
    )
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
    let (key, limits) = (assignment.entry.key(), &assignment.limits);
    let mut rules = vec![
        if assignment.powers_of_two { "n is a power of two." } else { "n is any number from 1; it need not be a power of two." }.to_owned(),
        match assignment.key_range.map(|_| crate::input::key_ends(assignment).map(|bits| key.display(bits))) {
            Some([low, high]) => format!("Keys are from {low} to {high}."),
            None if assignment.nans => "Keys are any floats. NaNs with the sign bit set go first, and the others last.".into(),
            None if key.is_float() => "Keys are any floats but NaNs, so infinities too. -0.0 and 0.0 may come in either order.".into(),
            None => format!("Keys are from 0 to {}, both included.", key.mask()),
        },
        "Your function is called many times in one process, with other keys each time.".into(),
        format!(
            "A call may take {} s ({} s on a small input), use {} MiB of host memory and print {} KiB.",
            limits.run_seconds,
            limits.seconds_for(1),
            limits.memory_mib,
            limits.output_kib
        ),
    ];
    rules.extend(
        (!assignment.banned.is_empty())
            .then(|| format!("You may not use `{}`.", assignment.banned.join("`, `"))),
    );

    let mut marks: Vec<String> = Vec::new();
    for test in &assignment.tests {
        marks.push(match test.hidden {
            true => format!("{} for a hidden test.", test.weight),
            false => format!(
                "{} for \"{}\", with n = {}.",
                test.weight,
                plain(&test.name),
                String::from(test.sizes.clone())
            ),
        });
    }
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
    // A sweep knows the entry points by their usual names.
    let plotting = if assignment.function() == assignment.entry.function() {
        "\nWith a GPU, this plots your sort beside others:\n\n```sh\ncompare --submission sort.cu --algos radix,cub-radix\n```\n"
    } else {
        ""
    };
    let list =
        |items: Vec<String>| items.iter().map(|item| format!("- {item}\n")).collect::<String>();
    format!(
        "# {}\n\nComplete `sort.cu`, and hand it in.\n\n```cpp\n{}\n```\n\n{}\n\n{}\n## Marks\n\nOne wrong run loses all of a test's marks.\n\n{}\n\
         ## Checking your work\n\nWith gpusort's `compare`, this runs the tests that are not hidden. It needs no GPU, except to grade speed and large sizes.\n\n\
         ```sh\ncompare grade sort.cu --assignment {ASSIGNMENT}\n```\n{plotting}",
        plain(&assignment.name),
        assignment.signature(),
        contract(assignment.entry),
        list(rules),
        list(marks)
    )
}
