//! `compare run`.

use super::{Course, assert_has};
use std::process::Stdio;

const MAIN: &str = r#"#include "../scale.h"
#include <cstdio>
#include <cstdlib>
extern int calls;
__global__ void fill(float* numbers, int n) { numbers[threadIdx.x] = SCALE * threadIdx.x; if (!threadIdx.x) printf("a kernel\n"); }
__global__ void sum(const float* numbers, int* total) { *total += numbers[threadIdx.x]; }
int main(int argc, char** argv) {
    int n, *total; float* numbers;
    scanf("%d", &n);
    cudaMalloc(&numbers, 4 * n); cudaMallocManaged(&total, 4); *total = 0;
    fill<<<1, n + 1>>>(numbers, n);
    sum<<<1, n>>>(numbers, total);
    sum<<<1, 2000>>>(numbers, total);
    if (argv[1][0] == 'c') *numbers = 0;
    cudaDeviceSynchronize();
    printf("%s, %d\n", argv[1], calls);
    fprintf(stderr, "done\n");
    return 7;
}
"#;

#[test]
#[ignore = "needs nvcc"]
fn a_program_has_its_own_streams_and_status_and_its_flaws_are_named() {
    let course = Course::new();
    course.write("scale.h", "#include <of_course.h>");
    course.write("common/of_course.h", "");
    course.write("src/main.cu", MAIN);
    course.write("src/calls.cpp", "int calls = 3;");
    course.write("input", "4");
    let run = |arguments: &str| {
        let mut command = course.compare(&format!(
            "run src/main.cu src/calls.cpp --nvcc=-DSCALE=1.5f --nvcc=-Icommon {arguments}"
        ));
        let run = command
            .stdin(Stdio::from(std::fs::File::open(course.path("input")).unwrap()))
            .output()
            .unwrap();
        (
            run.status.code().unwrap(),
            String::from_utf8(run.stdout).unwrap(),
            String::from_utf8(run.stderr).unwrap(),
        )
    };

    let (status, printed, said) = run("--counts -- --help");
    assert_eq!((status, &*printed), (7, "a kernel\n--help, 3\n"), "{said}");
    for part in [
        "done\n",
        "sectors/request",
        "a write out of bounds in kernel fill at main.cu:5",
        "in kernel sum at main.cu:6",
        "refuses at main.cu:13",
        ">  13 |",
    ] {
        assert_has(&said, part);
    }
    let (status, _, said) = run("--stop-after 1 -- x");
    assert!(
        status == 0
            && said.contains("numbers: 4 of f32\n      0: 0.0 1.5 3.0 4.5")
            && !said.contains("done"),
        "{said}"
    );
    let (status, _, said) = run("-- crash");
    assert!(
        status == 128 + 11 && said.contains("use of a device pointer, at main.cu:14"),
        "{said}"
    );

    course.write("lacks.cu", "int main() { cudaIpcCloseMemHandle(0); }");
    course.refuses("run lacks.cu", "cudaIpcCloseMemHandle");
    course.write("kernel.cu", "__global__ void k() {}");
    course.refuses("run kernel.cu", "it has no `main`");
}
