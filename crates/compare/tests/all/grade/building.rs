//! What is built of a submission, and what is no fault of a student's.

use super::{Course, assert_has, sorting_after};

#[test]
#[ignore = "needs nvcc"]
fn what_the_toolkit_lacks_and_what_the_sort_never_calls_cost_no_marks() {
    let course = Course::new();
    let one = "#include \"parts.h\"\nstatic const int ONE = 1;\n";
    course.write(
        "class/several/include/parts.h",
        "void copy(unsigned*, const unsigned*, int); int twice(int);",
    );
    course.write(
        "class/several/src/sort.cu",
        one.to_owned() + &sorting_after("copy(out, in, twice(ONE))"),
    );
    course.write(
        "class/several/src/twice.cpp",
        format!("{one}int twice(int n) {{ return n + n * ONE; }}\nint main() {{}}"),
    );
    let kernel = "__global__ void k(unsigned* to, const unsigned* from) { to[threadIdx.x] = from[threadIdx.x]; }";
    let copy = "void copy(unsigned* to, const unsigned* from, int n) { k<<<ONE, n>>>(to, from); }";
    course.write(
        "class/several/src/copy.cu",
        [b"// Gr\xF6\xDFe\n", format!("{one}{kernel}\n{copy}").as_bytes()].concat(),
    );

    let of_course = "#include <cuda_fp16.h>\n#include <omp.h>\n#include <vector>\n#include \"reference_calc.cpp\"\n#include \"utils.h\"\n\
        __global__ void k(unsigned* p) { if (__shfl(threadIdx.x, 3) != 3 || __ballot(1) != ~0u || !__all(1)) p[1 << 28] = 0; }\n";
    let its_calls = "std::vector<unsigned> v(4); reference_calculation(&v[0], &v[1], &v[2], &v[3], 1); omp_get_wtime();\n\
        checkResultsExact(&v[0], &v[2], 2); checkResultsEps(&v[0], &v[2], 2, 0, 0); checkResultsAutodesk(&v[0], &v[2], 2, 0, 0);\n\
        k<<<1, 32>>>(out); check(cudaThreadSynchronize(), \"wait\", __FILE__, __LINE__)";
    let unused = "#include <nosuchlibrary.h>\n#include <helper_cuda.h>\nvoid fill() { std::iota(); }\n\
        void describe() { cudaDeviceProp p; printf(\"%d\", p.clockRate); }\nint main() { nosuch_start(); describe(); }\n";
    course.expect(&[
        ("course-files", of_course.to_owned() + &sorting_after(its_calls), "passed"),
        ("unused", unused.to_owned() + &sorting_after("checkCudaErrors(cudaSuccess)"), "passed"),
        (
            "old-field",
            sorting_after("cudaDeviceProp p; n += 0 * p.clockRate"),
            "ungraded: needs a look: it uses clockRate",
        ),
        (
            "own-words",
            sorting_after("int texture;\n#error \"texture\": No space left on device\n"),
            "failed: did not compile",
        ),
        ("program", "int main() { return 0; }".into(), "failed: has no entry point"),
    ]);
    assert_eq!(course.grades()["several"]["status"], "passed");
    assert_has(&course.results("unused").0, "which the sort never calls: describe, fill, main.");
    assert!(!course.results("program").0.contains("gpusort_"));
}

#[test]
#[ignore = "needs nvcc"]
fn a_banned_sort_counts_only_if_the_entry_point_reaches_it() {
    let course = Course::new();
    course.write(
        "quick.toml",
        format!(
            "banned = ['std::sort', 'std::stable_sort', 'qsort', 'std::set']\n{}",
            super::QUICK
        ),
    );
    let head = "#include <algorithm>\n#include <set>\nint v[99];\nint order(const void*, const void*) { return 0; }\n";
    let uses = ["std::sort(v, v + 99)", "std::stable_sort(v, v + 99)", "qsort(v, 99, 4, order)"];
    let using = |index: usize| format!("{head}{}", sorting_after(uses[index]));
    let in_main = format!(
        "{head}using std::set;\n{}int main() {{ set<int> own; {}; }}",
        sorting_after("puts(\"qsort __introsort\")"),
        uses.join(";")
    );
    let banned = "failed: uses a banned library";
    course.expect(&[
        ("sort", using(0), banned),
        ("stable", using(1), banned),
        ("qsort", using(2), banned),
        ("using", format!("{head}using std::set;\n{}", sorting_after("set<int> own")), banned),
        ("in-main", in_main, "passed"),
    ]);
}
