//! Feedback leads with the true cause, and hints only at what flips the result.

use super::{Course, PARAMETERS, assert_has, sorting_after, succeed};

/// Each is on a line of its own, from the second.
const KERNELS: &str = "\
__global__ void one_more(unsigned* out, int n) { if (threadIdx.x == 0) out[n] = out[n - 1]; }
__global__ void rotate(unsigned* a, int n) { int i = blockIdx.x * 8 + threadIdx.x, v = a[(i + 1) % n]; __syncthreads(); a[i] = v; }
__global__ void no_ties(const unsigned* in, unsigned* out, int n) { int rank = 0; for (int i = 0; i < n; i++) rank += in[i] < in[threadIdx.x]; out[rank] = in[threadIdx.x]; }
__global__ void count(const unsigned* in, int shift, int* ends) { if (!(in[threadIdx.x] >> shift & 1)) atomicAdd(ends + 1, 1); }
__global__ void scatter(const unsigned* in, unsigned* out, int shift, int* ends) { unsigned key = in[threadIdx.x]; out[atomicAdd(ends + (key >> shift & 1), 1)] = key; }
__global__ void scribble(unsigned* spare) { *spare = threadIdx.x; }
__global__ void swap_two(unsigned* out) { unsigned first = out[0]; out[0] = out[1]; out[1] = first; }
__global__ void far(unsigned* out) { out[1 << 28] = 0; }
#include <stdexcept>
#define SPARE unsigned* spare; cudaMalloc(&spare, 4 * n); cudaMemcpy(spare, in, 4 * n, cudaMemcpyDeviceToDevice);";

#[test]
#[ignore = "needs nvcc"]
fn the_cause_comes_first_with_its_line() {
    let by_atomics = "SPARE int* ends; cudaMalloc(&ends, 8); for (int shift = 0; shift < 32; shift++) { cudaMemset(ends, 0, 8);
        count<<<1, n>>>(spare, shift, ends); scatter<<<1, n>>>(spare, out, shift, ends); cudaMemcpy(spare, out, 4 * n, cudaMemcpyDeviceToDevice); }";
    // Each has its body, and how its result starts. The first is on line 12.
    let sorts = [
        (
            "refused",
            "place_by_rank<<<1, n, n * 1024>>>(in, out, n);",
            "a call that CUDA refuses at steps.cu:12; keys lost",
        ),
        (
            "checked",
            "place_by_rank<<<1, n * 64>>>(in, out, n); if (cudaGetLastError()) exit(1);",
            "a call that CUDA refuses at steps.cu:13; crashed",
        ),
        (
            "throws",
            "rank_sort(in, out, n); if (n > 8) throw std::range_error(\"too many\");",
            "crashed: an uncaught exception of type std::range_error, at steps.cu:14",
        ),
        (
            "on_host",
            "out[0] = in[0];",
            "crashed: an illegal memory access by the host, such as an index out of range or the use of a device pointer, at steps.cu:15",
        ),
        (
            "no_wait",
            "SPARE cudaStream_t s; cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking); rank_sort(in, spare, n, s); cudaMemcpy(out, spare, 4 * n, cudaMemcpyDeviceToDevice);",
            "a missing wait at course.h:",
        ),
        (
            "past_end",
            "rank_sort(in, out, n); one_more<<<1, 1>>>(out, n);",
            "a write out of bounds at steps.cu:2; wrote out of bounds",
        ),
        (
            "races",
            "SPARE rotate<<<n / 8, 8>>>(spare, n); rank_sort(spare, out, n);",
            "a race at steps.cu:3; ",
        ),
        (
            "ties",
            "no_ties<<<1, n>>>(in, out, n);",
            "two threads with one destination at steps.cu:4; keys lost",
        ),
        ("unstable", by_atomics, "an unstable scatter at steps.cu:6; "),
        (
            "stray",
            "far<<<1, 1>>>(out);",
            "crashed: an illegal memory access in kernel far at steps.cu:9",
        ),
        // The race and the refused launch of these two play no part.
        ("harmless", "SPARE scribble<<<1, 64>>>(spare); rank_sort(in, out, n);", "right"),
        (
            "other",
            "SPARE scribble<<<0, 1>>>(spare); scribble<<<1, 64>>>(spare); rank_sort(in, out, n); if (n > 8) swap_two<<<1, 1>>>(out);",
            "out of order",
        ),
        (
            "no_return",
            "[=]() -> int { for (int i = 0; i < n; i += 256) rank_sort(in, out, n); }();",
            "crashed: a trap in host code, as when a function ends without the `return` that its type needs, at steps.cu:24",
        ),
    ];
    let course = Course::new();
    let settings = "sizes = '8,256'\ndistributions = ['uniform', 'few']";
    course.write_sorts(KERNELS, sorts.iter().map(|it| (it.0, it.1)), settings, "");
    let grades = course.grade("steps.cu --assignment steps.toml");
    let (feedback, results) = course.results("steps");
    for (name, _, start) in sorts {
        assert!(results[name].starts_with(start), "{name}: {feedback}");
    }
    assert_eq!(grades["steps"]["cause"], "a call that CUDA refuses at steps.cu:12");
    let (head, rest) = feedback.split_once("Tests, on").unwrap();
    for part in [
        "failed: a call that CUDA refuses at steps.cu:12; ",
        "shared memory",
        ">  14 | void throws",
        "without waiting for cudaMemcpy, which writes it at steps.cu:16",
    ] {
        assert_has(head, part);
    }
    assert_has(
        rest,
        "may have had a part in a failure above.\n\nTwo threads with one destination in kernel scribble",
    );
    assert!(!feedback.contains("no marks") && !feedback.contains("Rust"), "{feedback}");
}

#[test]
#[ignore = "needs nvcc"]
fn a_hint_is_given_only_if_that_change_flips_the_result() {
    // Each is sorted rightly, and then spoilt on a condition.
    let spoilt_if = |condition: &str| {
        format!("unsigned keys[4100], top = 0; int at = 0; cudaMemcpy(keys, in, 4 * n, cudaMemcpyDeviceToHost);
        for (int i = 0; i < n; i++) if (keys[i] > top) top = keys[i], at = i;
        std::sort(keys, keys + n); if ({condition}) std::swap(keys[0], keys[n - 1]); cudaMemcpy(out, keys, 4 * n, cudaMemcpyHostToDevice);")
    };
    let sorts = [
        (
            "wide",
            spoilt_if("top >> 24"),
            "sorts keys from 0 to below 2^24, and fails once bit 24 is used",
        ),
        (
            "power",
            spoilt_if("!(top & top - 1)"),
            "fails only when the largest key is a power of two",
        ),
        ("one_past", "rank_sort(in, out, n); with_next<<<1, 1>>>(out + n - 1);".into(), ""),
        ("by_place", spoilt_if("n >= 64 && at >= n / 4"), ""),
    ];
    let course = Course::new();
    let settings = "sizes = '8,64,256'\ndistributions = ['bits', 'power-of-two']";
    let kernel =
        "#include <algorithm>\n__global__ void with_next(unsigned* a) { a[0] = min(a[0], a[1]); }";
    for (name, body, hint) in &sorts {
        course.write_sorts(kernel, [(*name, &**body)].into_iter(), settings, "");
        let feedback = succeed(
            &mut course.compare(&format!("grade steps.cu --assignment steps.toml --test {name}")),
        );
        let given = feedback
            .split_once("In the runs that were tried, it ")
            .map_or("", |it| it.1.split(".\n").next().unwrap());
        assert!(given == *hint && feedback.contains("A failing input"), "{feedback}");
    }
}

#[test]
#[ignore = "needs nvcc"]
fn the_command_in_the_feedback_works_as_printed_and_shows_what_is_printed() {
    let (course, file) = (Course::new(), "-it's here/$(touch x).cu");
    let kernel = format!(
        "#include <cstdio>\n__global__ void say({PARAMETERS}) {{ printf(\"the first is %u\\n\", *in); }}\n"
    );
    course.write(file, kernel + &sorting_after("say<<<1, 1>>>(in, out, n); if (n > 2) return"));
    course.write(
        "hw/a.toml",
        super::QUICK.replace("sizes = 40", "sizes = '1,40'").replace("course.h", "../course.h"),
    );
    let feedback = succeed(course.compare("grade --out out --assignment hw/a.toml --").arg(file));
    let command = feedback.lines().find(|line| line.starts_with("    compare grade")).unwrap();
    let again = succeed(course.command("/bin/sh").args(["-c", command]));
    assert!(
        again.contains("0 of 1, failed: keys lost") && again.contains("the first is "),
        "{again}"
    );
    assert!(!course.path("x").exists() && !course.path("reports").exists());
    let right = succeed(course.compare("grade --assignment hw/a.toml --keys 7,4 --").arg(file));
    assert!(
        right.contains("1 of 1, passed") && right.contains("What it printed\n\n    the first is 7"),
        "{right}"
    );
}

#[test]
#[ignore = "needs nvcc"]
fn a_test_is_provisional_if_any_of_its_inputs_took_too_long() {
    let course = Course::new();
    let kernel = "__global__ void wait(const volatile unsigned* in, unsigned* out) { while (in[0] == in[63]) ++*out; }";
    let sorts = [("hangs", "wait<<<1, 1>>>(in, out); rank_sort(in, out, n);")];
    let settings = "sizes = 64\ndistributions = ['sorted', 'equal']";
    course.write_sorts(kernel, sorts.into_iter(), settings, "run_seconds = 0.5");
    assert_eq!(course.grade("steps.cu --assignment steps.toml")["steps"]["provisional"], "1");
}
