#!/usr/bin/env bash
# Checks and measures one build, in target/run or $WORK. Every figure in the docs comes from it:
#
#   reports/run.sh build gpu publish      # with a GPU
#   reports/run.sh build cpu publish      # with nvcc and no GPU
#
# Its arguments are the parts to do, in order. A command that fails does not stop the rest.
#
#   build       gathers the programs, and CUB's headers from $CUB_INCLUDE. It needs cargo, and no GPU.
#   gpu         all of these:
#     check       the conformance suite
#     sanitize    compute-sanitizer's tools on the quick suite
#     programs    the Python module's tests, the NCCL test, and the example of each shape of assignment
#     python      the module's benchmarks
#     drop_in     what a program meets that moves over: a compiled sampler, `jax.jit`, the C++ example, stalls, host arrays,
#                 and a count or offsets on the GPU
#     keys        `radix` beside CUB on every distribution
#     between     keys and pairs, at lengths between the powers of two as well
#     pairs       positions, also of half floats
#     longest     keys and positions at 2^28
#     shapes      narrow keys, and rows
#     bits        pairs on a range of bits
#     top         top-k beside PyTorch's and CUB's
#     sweeps      the tuned sorts beside their peers, and the sharded sort
#     guide       the README's command, the ladders, and the experiments of docs/algorithms.md
#     stress      `radix` repeated and past 2^32 keys, and its profile
#     limits      `radix` on its adversaries, and under smaller GPUs' limits
#     benches     the library and the CPU crates
#     counts      Nsight Compute's counts of requests, sectors and wavefronts, which the interpreter's are held to
#     kits        each kit's solution. Copies of one are graded on the interpreter first, and the GPU settles their marks.
#     estimates   calibrates a card, and times the submissions of examples/unseen
#   cpu         all of these:
#     tools       the tools' own times
#     counted     the interpreter's counts that reports draw on
#   errors      estimates those submissions, with the calibrated card, and sets that against their times. It needs what
#               `estimates` left in reports/unseen, and no GPU.
#   publish     copies what is done so far into reports/h100 and reports/cpu, and notes its commit in commits.txt
#
# On an H100 with 16 cores, with the kernels and peers in the cache, `gpu` takes over half an hour. Filling an empty cache
# adds several minutes. It needs nvcc, compute-sanitizer, ncu, NCCL, mpirun, the wheel, PyTorch, CuPy, JAX, pytest and
# Hypothesis. Open MPI does not start as root unless it is told to. `cpu` takes about 9 minutes on two cores, and
# needs GNU time.
# Nothing else should use the machine.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
script=$root/reports/run.sh
mkdir -p "${WORK:=$root/target/run}"/{bin,reports/logs}
cd "$WORK"
export WORK=$PWD
export PATH="$PWD/bin:$PATH"

# Runs a command, and adds it, its output, its exit status and its time to the log named first.
logged() {
    local log=reports/logs/$1.txt start=$SECONDS status=0 output
    output=$("${@:2}" 2>&1) || status=$?
    printf '$ %s\n%s\n[exit %d after %d s]\n\n' "${*:2}" "$output" $status $((SECONDS - start)) | tee -a "$log"
    return $status
}

fresh() {
    for log; do : >"reports/logs/$log.txt"; done
}

start() {
    "$@" &
    started+=($!)
}

wait_for_started() {
    for job in "${started[@]}"; do wait "$job"; done
}

sweep() {
    compare --cub-include cccl --device gpu --count-budget 0 "${@:2}" --out "reports/$1" >/dev/null
}

# Checking a large sort allocates much. This keeps glibc from returning that memory after each cell.
keep_memory() {
    export GLIBC_TUNABLES=glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=60000000000:glibc.malloc.hugetlb=1
}

part_build() {
    cp -rT "${CUB_INCLUDE:?name the folder that has cub/, thrust/ and cuda/}" cccl
    (cd "$root" && cargo build --locked --release --message-format=json -p compare -p gpusort-benches \
        -p gpusort-sharded --test nccl --bin compare --bench library --bench on_device --bench stress --bench tune --bench cpu_crates) |
        sed -n 's/.*"executable":"\([^"]*\)".*/\1/p' |
        while read -r program; do strip "$program" -o "bin/$(basename "$program" | cut -d- -f1)"; done
    "$root/crates/c/install.sh" "$PWD/c"
    git -C "$root" describe --always --dirty >bin/commit
}

part_check() {
    fresh check
    keep_memory
    # One check has four workers, so several run side by side. A peer has its own, since nvcc is slow on an empty cache.
    for algos in radix,segmented,merge,sharded,top-k "radix-onesweep,$digits" \
        offload-insertion,offload-selection,offload-heap,odd-even-naive,quick,copy,read \
        bitonic,bitonic-naive,bitonic-shared,bitonic-shuffle,odd-even,odd-even-merge \
        cub-radix cub-merge cub-segmented cub-top-k thrust "$on_the_cpu"; do
        start logged check compare check --cub-include cccl --device gpu --algos "$algos"
    done
    wait_for_started
}

# The quick suite under the tool named first, for the algorithms named second.
under() {
    logged "$1" compute-sanitizer --tool "$1" --target-processes all --error-exitcode 1 \
        compare check --device gpu --quick --algos "$2"
}

part_sanitize() {
    fresh memcheck racecheck synccheck
    # racecheck is slow on sorts of many launches, so the textbook ones are left to the interpreter's search for races.
    for algo in ${tuned//,/ }; do start under racecheck "$algo"; done
    start under memcheck "$tuned,$textbook,bitonic-naive,odd-even-naive"
    start under synccheck "$tuned,$textbook"
    wait_for_started
}

part_programs() {
    fresh python ranks assignments
    cp -r "$root/examples/assignments" "$root/crates/python/tests" .
    export GPUSORT_REQUIRE_GPU=1
    # These count the GPU's free memory, so they run alone.
    logged python python3 -m pytest --quiet tests/test_{driver,xla}.py
    for file in tests/test_{frameworks,jax,numpy,operators,options}.py; do start logged python python3 -m pytest --quiet "$file"; done
    start logged ranks nccl
    for file in assignments/*/assignment.toml; do
        start logged assignments compare grade "${file%/*}/class" --assignment "$file" --device gpu --out "${file%/*}/out"
    done
    wait_for_started
}

part_python() {
    fresh frameworks
    mkdir -p reports/python && cp "$root/benches/frameworks.py" .
    logged frameworks python3 frameworks.py reports/python/results.csv
}

part_drop_in() {
    fresh top-p jax tile-binning stalls host-arrays on-device
    mkdir -p reports/python && cp "$root"/benches/{frameworks,top_p,jax_argsort,stalls,host_arrays}.py .
    logged top-p python3 top_p.py
    logged jax python3 jax_argsort.py reports/python/jax.csv
    logged tile-binning nvcc -std=c++17 -O3 -arch=native -Icccl -Ic/include "$root/examples/tile-binning/main.cu" \
        -Lc/lib -lgpusort -o tile-binning
    logged tile-binning env LD_LIBRARY_PATH="c/lib:${LD_LIBRARY_PATH-}" ./tile-binning
    logged stalls python3 stalls.py
    logged host-arrays python3 host_arrays.py 7
    logged host-arrays env CUDA_VISIBLE_DEVICES= python3 host_arrays.py 7
    logged on-device on_device
}

beside_cub() {
    sweep "$@" --algos radix,cub-radix --budget 0.3
}

part_keys() {
    keep_memory
    beside_cub every --dists all --types u32,f32,u64 --sizes 2^16,2^18,2^20,2^22,2^24,2^26
}

part_between() {
    keep_memory
    beside_cub between --dists all --values none,u32 --sizes 2^15,100k,700k,2^20,1500k,2^22,6M,2^24,40M
    beside_cub between-u64 --dists all --types u64 --values none,u32 --sizes 100k,2^20,6M,2^24
}

part_pairs() {
    keep_memory
    beside_cub pairs --dists all --types u32,f32,u64 --values index --sizes 2^20,2^24
    beside_cub halves --dists all --types bf16 --values index --sizes 2^24
}

part_longest() {
    keep_memory
    beside_cub longest --dists all --types u32 --sizes 2^28
    beside_cub longest-u64 --dists uniform,and3,splats,edges --types u64 --sizes 2^28
    beside_cub long-pairs --dists uniform,and3 --types u32,u64 --values index --sizes 2^28
}

part_shapes() {
    keep_memory
    beside_cub narrow --types u8,u16 --sizes 2^16..2^24
    sweep rows --algos segmented,copy --types f32 --values index --dists normal --sizes 2^24 --budget 0.3 \
        --segment-length 32,33,257,4096,4097,32768,151936,1048576
}

part_bits() {
    keep_memory
    local pairs=(--values u32 --sizes 2^20,5M,20M,2^25)
    beside_cub bits-45 "${pairs[@]}" --types u64 --bits 0..45 --dists splats,uniform,vocabulary
    beside_cub bits-30 "${pairs[@]}" --bits 0..30 --dists morton,uniform
    for bits in 8 12 16 21; do beside_cub bits-$bits "${pairs[@]}" --bits 0..$bits --dists uniform,vocabulary; done
}

part_top() {
    fresh top-k
    mkdir -p reports/top-k && cp "$root"/benches/{frameworks,top_k}.py .
    logged top-k python3 top_k.py reports/top-k/results.csv
    for k in 8 50 1024 2048 16384; do
        sweep top-$k --top $k --algos top-k,cub-top-k,radix,read --types f32 --values index --dists normal \
            --sizes 151936,2^20,2^24 --budget 0.3
    done
}

part_sweeps() {
    keep_memory
    sweep u32 --algos radix,radix-onesweep,cub-radix,thrust,cub-merge,copy --sizes 2^8..2^28 --budget 1
    sweep merge --algos merge,cub-merge --types u32,u64 --sizes 2^12,2^16,2^20,1100k,2^24,2^28 --budget 1
    sweep segmented --sizes 2^26 --segment-length 32,256,2048,32768,zipf --budget 1
    sweep quick --algos quick,cub-merge --sizes 2^24 --dists all --budget 0.3
    sweep networks --algos bitonic,bitonic-naive,odd-even-merge,cub-radix --sizes 2^10..2^20,2^24
    sweep sharded --algos sharded,cub-radix --places 2 --types f32 --sizes 2^22,2^24,2^26,2^28 --budget 0.6
    sweep sharded-8 --algos sharded,radix --places 8 --engine distributed --types f32 --sizes 2^28 --budget 0.6
    for ranks in 2 4; do
        mpirun --oversubscribe -n $ranks -x NCCL_SOCKET_IFNAME=lo -x NCCL_IB_DISABLE=1 \
            sh -c 'NCCL_HOSTID=rank$OMPI_COMM_WORLD_RANK exec "$@"' rank \
            compare --algos sharded --types f32 --sizes 2^24 --budget 1.5 --count-budget 0 --out reports/nccl-$ranks >/dev/null
    done
}

part_guide() {
    fresh default
    logged default compare --cub-include cccl --sizes 2^16..2^24 --out reports/default
    sweep ladder --algos "$ladders,copy" --sizes 2^16,2^20,2^24
    sweep digits --algos "$digits,cub-radix" --sizes 2^22+611
    sweep bitonic --algos bitonic,bitonic-naive,cpu-bitonic,cpu-quick --sizes 2^16,2^20,2^24 --budget 4
    sweep odd-even --algos odd-even,odd-even-naive,cpu-bubble --sizes 1k,5k,15k,50k,500k --budget 3.5
    sweep offload --algos offload-insertion,offload-selection,offload-heap,cpu-insertion,cpu-selection,cpu-heap \
        --sizes 2^8,2^10,2^12 --budget 1
}

part_stress() {
    fresh stress profile
    keep_memory
    export CUB_INCLUDE=cccl
    logged stress stress huge
    for keys in uniform morton; do
        logged profile compare profile --algo radix --size 2^28 --dist $keys --out reports/profile
    done
    logged stress stress comparators
    logged stress stress repeat
}

part_limits() {
    keep_memory
    for log in adversaries smaller-gpus; do
        fresh $log
        CUB_INCLUDE=cccl logged $log stress $log
    done
}

part_benches() {
    fresh library cpu-crates
    logged library env CUB_INCLUDE=cccl library
    logged cpu-crates cpu_crates
}

part_counts() {
    local metrics=(l1tex__t_{requests,sectors}_pipe_lsu_mem_global_op_{ld,st}.sum smsp__inst_executed_op_shared_{ld,st}.sum
        l1tex__data_pipe_lsu_wavefronts_mem_shared_op_{ld,st}.sum)
    mkdir -p reports/counts
    echo algorithm,n,kernel,launches,global_requests,global_sectors,shared_requests,shared_wavefronts >reports/counts/nsight.csv
    for run in radix:1048576 radix-onesweep:65536 radix-4bit:65536 bitonic:65536 bitonic-naive:256 odd-even:4096 \
        merge:65536 cub-radix:65536; do
        ncu --clock-control none --cache-control none --csv --print-units base --print-kernel-base function \
            --metrics "$(IFS=, && echo "${metrics[*]}")" --log-file "nsight-${run%:*}.csv" \
            compare profile --cub-include cccl --algo "${run%:*}" --size "${run#*:}" --runs 1 --out profile >/dev/null
        # A line is one metric of one launch. The profile sorts twice: to warm up, and for its one run.
        awk -F'","' -v run="${run/:/,}" '$1 ~ /^"[0-9]/ {
            gsub(/[",]/, "", $NF); launches[$5] += 1 / 8
            sum[$5, $(NF - 2) ~ /requests/ ? 1 : $(NF - 2) ~ /sectors/ ? 2 : $(NF - 2) ~ /inst/ ? 3 : 4] += $NF
        } END {
            for (k in launches)
                printf "%s,%s,%d,%d,%d,%d,%d\n", run, k, launches[k] / 2, sum[k, 1] / 2, sum[k, 2] / 2, sum[k, 3] / 2, sum[k, 4] / 2
        }' "nsight-${run%:*}.csv" | sort >>reports/counts/nsight.csv
    done
}

part_kits() {
    fresh kits
    for kit in radix bitonic odd-even; do
        rm -rf $kit && compare kit $kit --out $kit >/dev/null && mkdir $kit/class && cp $kit/solution.cu $kit/class
    done
    for copy in 2 3; do cp radix/solution.cu radix/class/copy-$copy.cu; done
    for run in radix:emulator radix:gpu bitonic:gpu odd-even:gpu; do
        local kit=${run%:*}
        logged kits compare grade "$kit/class" --assignment "$kit/assignment.toml" --device "${run#*:}" --out "$kit/out"
    done
    logged kits cat radix/out/grades.csv
}

# Sweeps the sorts of examples/unseen into the folder named first, with a sweep for each entry point.
sweep_unseen() {
    # The results store the command, so its paths must not be this machine's.
    mkdir -p examples && cp -r "$root/examples/unseen" examples
    for entry in u32 f32 pairs u64-host; do
        local files=("examples/unseen/$entry"-*.cu)
        compare "${files[@]/#/--submission=}" --algos copy --sizes 2^12,2^14,2^16,2^18,2^24 "${@:2}" --out "$1/$entry" >/dev/null
    done
}

part_estimates() {
    mkdir -p reports/unseen
    compare calibrate --output reports/unseen/card.toml
    sweep_unseen reports/unseen --device gpu --count-budget 0 --budget 0.6
}

part_errors() {
    fresh errors
    export CUDA_VISIBLE_DEVICES=''
    cp "$root/reports/errors.py" .
    sweep_unseen estimated --budget 0.05 --card reports/unseen/card.toml
    logged errors python3 errors.py estimated/*/estimates.csv reports/unseen/*/results.json
}

timed() {
    logged tools time -f '%e s, %M kB' compare "$@"
}

part_tools() {
    mkdir -p cpu/reports/logs && cd cpu
    fresh tools
    GPUSORT_CACHE_DIR=$(mktemp -d) timed --sizes 2^16..2^24 --out reports/no-gpu
    shuf -r -i 0-4294967295 -n 100000000 >100M.txt
    head -n 10000000 100M.txt >10M.txt
    awk '{ printf "%.17g\n", $1 / 4294967291 }' 10M.txt >10M-floats.txt
    for keys in 10M 100M 10M-floats; do timed sort $keys.txt --output sorted.txt; done
    awk 'BEGIN { print "id,day,price,note" } { printf "%d,2026-%02d-%02d,%.2f,a note\n", NR, $1 % 12 + 1, $1 % 28 + 1, $1 / 1e6 }' 10M.txt >10M.csv
    head -n 1000001 10M.csv >1M.csv
    for rows in 1M 10M; do
        timed sort $rows.csv --column price --output sorted.txt
        timed sort $rows.csv --rows --column day,price:desc --output sorted.txt
    done
    { seq -s, -f 'c%.0f' 1000000; for _ in {1..100}; do seq -s, 1000000; done; } >wide.csv
    timed sort wide.csv --column c500000 --output sorted.txt
    rm {10M,100M,10M-floats,sorted}.txt {1M,10M,wide}.csv
    cp "$root/reports/h100/every/results.json" every.json
    timed report every.json --out reports/redrawn
    cp -r "$root"/examples/{assignment.toml,course.h,class} .
    timed grade class --assignment assignment.toml --regrade --out reports/class
    logged tools taskset -c 0 time -f '%e s, %M kB' compare inspect --algos bitonic-naive --sizes 2^18 --out reports/inspected
}

part_counted() {
    CUDA_VISIBLE_DEVICES='' compare --algos "$ladders,odd-even,cub-radix" --sizes 2^16..2^24 --count-budget 900 \
        --no-stored-run --out cpu/reports/counts >/dev/null
}

# Replaces the files of the stored folder named second by those of this run's, named first. Only the files that
# git has already are kept.
keep() {
    local commits=$root/reports/$2/commits.txt name
    git -C "$root/reports/$2" ls-files | while read -r file; do
        [[ -f $1/$file ]] || continue
        cp "$1/$file" "$root/reports/$2/$file"
        name=$([[ $file == logs/* ]] && echo "$file" || dirname "$file")
        { grep -v "^$name " "$commits"; echo "$name $(cat bin/commit)"; } | sort -o "$commits"
    done
}

part_publish() {
    keep reports h100
    keep cpu/reports cpu
}

part_gpu() {
    fresh parts
    "$script" check sanitize programs python drop_in keys between pairs longest shapes bits top sweeps guide stress limits \
        benches counts kits estimates
}

part_cpu() {
    "$script" tools counted
}

ladders=bitonic-naive,bitonic-shared,bitonic-shuffle,bitonic,radix-1bit,radix-4bit,radix-8bit,radix-onesweep,radix
digits=radix-1bit,radix-2bit,radix-3bit,radix-4bit,radix-5bit,radix-6bit,radix-7bit,radix-8bit
on_the_cpu=cpu-std,cpu-rayon,cpu-radix,cpu-quick,cpu-bitonic,cpu-odd-even,cpu-merge,cpu-heap,cpu-insertion,cpu-selection,cpu-bubble
tuned=radix,radix-onesweep,segmented,top-k,merge,bitonic,quick,sharded
textbook=radix-1bit,radix-4bit,radix-8bit,bitonic-shared,bitonic-shuffle,odd-even,odd-even-merge

if (($# == 0)); then sed -n '2,/^set/s/^# \?//p' "$script"; exit 2; fi
for part; do declare -F "part_$part" >/dev/null || { echo "there is no part named $part" >&2; exit 2; }; done
status=0
for part; do
    began=$SECONDS
    set +e
    (failed=0; set -E; trap 'failed=1' ERR; "part_$part"; exit $failed)
    outcome=$?
    echo "$part: exit $outcome after $((SECONDS - began)) s" | tee -a reports/logs/parts.txt
    status=$((status | outcome))
done
exit $status
