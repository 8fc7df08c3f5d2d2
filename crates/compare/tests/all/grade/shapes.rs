//! Assignments of every shape.

use super::{Course, EXAMPLES, assert_has, rows, succeed};

#[test]
#[ignore = "needs nvcc"]
fn each_example_gets_its_expected_marks() {
    let expected = rows(format!("{EXAMPLES}/assignments/verdicts.csv"));
    for rows in expected.chunk_by(|a, b| a["assignment"] == b["assignment"]) {
        let (course, folder) =
            (Course::new(), format!("{EXAMPLES}/assignments/{}", rows[0]["assignment"]));
        let grades = course.grade(&format!("{folder}/class --assignment {folder}/assignment.toml"));
        for row in rows {
            let grade = &grades[&row["student"]];
            assert_eq!(
                [&grade["score"], &grade["reason"]],
                [&row["score"], &row["reason"]],
                "{row:?}"
            );
        }
    }
}

#[test]
#[ignore = "needs nvcc"]
fn only_the_tests_that_ran_on_the_cpu_lose_their_marks() {
    let course = Course::new();
    let test =
        |size, weight| format!("[[test]]\nname = '{size}'\nweight = {weight}\nsizes = {size}\n");
    let start = "version = 2\nsignature = 'void sort(int* keys, int n, int* blocks)'\narrays = 'host'\n\
        arguments = { blocks = [64, 128] }\nparallel = true\n";
    course.write("a.toml", [start, &test(300, 1), &test(2600, 2)].concat());
    let source = |on_cpu: &str| {
        format!(
            "#include <algorithm>\n__global__ void k(int* a, int n) {{ int i = blockIdx.x * blockDim.x + threadIdx.x, rank = 0; if (i >= n) return;\n\
             for (int j = 0; j < n; j++) rank += a[j] < a[i] || (a[j] == a[i] && j < i); a[n + rank] = a[i]; }}\n\
             void sort(int* keys, int n, int* blocks) {{ if ({on_cpu}) return std::sort(keys, keys + n);\n\
             int* a; cudaMalloc(&a, 8 * n); cudaMemcpy(a, keys, 4 * n, cudaMemcpyHostToDevice); k<<<n / 128 + 1, blocks[1]>>>(a, n);\n\
             cudaMemcpy(keys, a + n, 4 * n, cudaMemcpyDeviceToHost); }}"
        )
    };
    course.write("class/long.cu", source("n > 2048"));
    course.write("class/short.cu", source("n < 2560"));
    let serial = "__global__ void k(int* a, int n) { for (int i = 1; i < n; i++) { int key = a[i], j = i; for (; j && a[j - 1] > key; j--) a[j] = a[j - 1]; a[j] = key; } }\n\
        void sort(int* keys, int n, int*) { int* a; cudaMalloc(&a, 4 * n); cudaMemcpy(a, keys, 4 * n, cudaMemcpyDefault); if (n < 999) k<<<1, 1>>>(a, n); cudaMemcpy(keys, a, 4 * n, cudaMemcpyDefault); }";
    course.write("class/serial.cu", serial);
    let grades = course.grade("class --assignment a.toml");
    assert_eq!([&grades["long"]["score"], &grades["short"]["score"]], ["1", "2"], "{grades:?}");
    assert!(
        grades["serial"]["score"] == "0"
            && grades["serial"]["reason"].starts_with("does not run in parallel")
    );
}

#[test]
#[ignore = "needs nvcc"]
fn a_sort_on_the_cpu_is_flagged_where_the_keys_are_too_few_or_narrow_to_prove_it() {
    let course = Course::new();
    course.write(
        "class/ann.cu",
        "#include <algorithm>\n__global__ void copy(const int* a, int* b) { b[threadIdx.x] = a[threadIdx.x]; }\n\
         void sort(int* keys, int n) { std::sort(keys, keys + n); int* a; cudaMalloc(&a, 8 * n);\n\
         cudaMemcpy(a, keys, 4 * n, cudaMemcpyDefault); copy<<<1, n>>>(a, a + n); cudaMemcpy(keys, a + n, 4 * n, cudaMemcpyDefault); }",
    );
    let start = "version = 2\nsignature = 'void sort(int* keys, int n)'\narrays = 'host'\nparallel = true\n\
        [[test]]\nname = 't'\nweight = 1\n";
    for (test, why) in [
        ("sizes = 64", "On 64 keys its kernels run"),
        ("sizes = 256\nkey_bits = 8", "On 256 keys its kernels do little more than copy"),
    ] {
        course.write("a.toml", [start, test].concat());
        assert_eq!(course.grade("class --assignment a.toml")["ann"]["score"], "1");
        assert_has(&course.read("out/class.html"), why);
    }
}

#[test]
#[ignore = "needs nvcc"]
fn each_array_has_its_own_place_and_inspect_takes_any_shape() {
    let course = Course::new();
    let start = "version = 2\nsignature = 'void f(int n, int* odata, const int* idata, int* temp, int most = 1 << 20)'\n\
        arrays = { odata = 'device', idata = 'host', temp = 'device' }\n";
    course.write(
        "a.toml",
        format!("{start}[[test]]\nname = 't'\nweight = 1\nsizes = '0,300'\ninputs = [[2, 1]]"),
    );
    let body = "if (n && most == 1048576 && idata[0] >= idata[0]) cudaMemcpy(temp, idata, 4 * n, cudaMemcpyHostToDevice), k<<<1, n>>>(temp, odata, n);";
    let kernel = "__global__ void k(const int* a, int* b, int n) { int i = threadIdx.x, rank = 0;\n\
        for (int j = 0; j < n; j++) rank += a[j] < a[i] || (a[j] == a[i] && j < i); b[rank] = a[i]; }";
    course.write("a.cu", format!("{kernel}\nvoid f(int n, int* odata, const int* idata, int* temp, int most) {{ {body} }}"));
    assert_eq!(course.grade("a.cu --assignment a.toml")["a"]["status"], "passed");
    let counted = succeed(
        &mut course
            .compare("inspect --submission a.cu --assignment a.toml --sizes 64 --out counts"),
    );
    assert_has(&counted, "a.cu: sorted correctly");
}

#[test]
#[ignore = "needs nvcc"]
fn a_program_may_have_its_files_in_a_folder_and_a_baseline_beside_it() {
    let course = Course::new();
    let start = "version = 2\nentry = 'program'\nkey = 'f32'\ninput = 'count-first'\ninput_file = 'data/keys.txt'\noutput_file = 'results/keys.txt'\n";
    course.write("a.toml", format!("{start}[[test]]\nname = 't'\nweight = 1\nsizes = '0,1,5'"));
    course.write("own/cpu.cpp", "int main() { return 0; }");
    course.write("own/gpu.cu", "#include <algorithm>\n#include <cstdio>\n__global__ void k() {}\n\
        int main() { FILE *in = fopen(\"data/keys.txt\", \"r\"), *out = fopen(\"results/keys.txt\", \"w\"); int n; float a[9]; fscanf(in, \"%d\", &n);\n\
        for (int i = 0; i < n; i++) fscanf(in, \"%f\", a + i); std::sort(a, a + n); for (int i = 0; i < n; i++) fprintf(out, \"%g\\n\", a[i]); }");
    assert_eq!(course.grade("own --one-student --assignment a.toml")["own"]["status"], "passed");
}
