//! Small kernels in PTX: their faults, races, waits and counts, and the parser on damaged text.

use gpusort_ptx::{
    Cause, Demand, Flaw, Launch, Limits, Machine, Module, Settings, Stop, Tally, Visibility, Waste,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::sync::Arc;

const WORDS: usize = 4096;

/// A kernel in which `body`'s nth line is line n of `k.cu`. It has `WORDS` zeros at `g`, 1024 words of shared memory
/// at `s`, its own word of each at `og` and `os`, its indices in `t` and `b`, and the spare `x`, `y`, `w` and `p`.
fn kernel(body: &str) -> String {
    let lines: String = (1..)
        .zip(body.lines())
        .map(|(number, line)| format!(".loc 1 {number} 1\n{line}\n"))
        .collect();
    format!(
        ".version 8.0\n.target sm_90\n.address_size 64
        .visible .entry k(.param .u64 words) {{
            .shared .align 16 .b8 tile[4096];
            .reg .b64 g, og, w; .reg .b32 t, b, s, os, x, y; .reg .pred p;
            ld.param.u64 g, [words]; mov.u32 t, %tid.x; mov.u32 b, %ctaid.x; mov.u32 s, tile;
            mad.wide.u32 og, t, 4, g; mad.lo.u32 os, t, 4, s;
            {lines}
            ret;
        }}
        .file 1 \"k.cu\""
    )
}

struct Run {
    machine: Machine,
    words: u64,
    outcome: Result<(), Stop>,
}

fn run_text(text: &str, [blocks, threads]: [u32; 2], seed: u64, instructions: u64) -> Run {
    let mut machine = Machine::new(Settings { multiprocessors: 4, shared_bytes: 48 << 10, seed });
    let words = machine.allocate(4 * WORDS as u64, Visibility::Device).unwrap();
    machine.write(words, 4 * WORDS).unwrap().fill(0);
    machine.allow(Limits { instructions, ..Limits::NONE });
    machine.start_tracing();
    let (grid, block, arguments) = ([blocks, 1, 1], [threads, 1, 1], words.to_le_bytes().into());
    let launch = Launch { grid, block, arguments, shuffles_blocks: true, ..Launch::default() };
    let outcome = Module::parse([text]).and_then(|module| {
        let kernel = machine.kernel(&Arc::new(module), "k")?;
        kernel.map_or(Ok(()), |kernel| machine.launch(kernel, launch))
    });
    Run { machine, words, outcome }
}

fn run(body: &str, shape: [u32; 2]) -> Run {
    run_text(&kernel(body), shape, 0, u64::MAX)
}

impl Run {
    fn word(&mut self, index: u64) -> u32 {
        u32::from_le_bytes(
            self.machine.read(self.words + 4 * index, 4).unwrap().try_into().unwrap(),
        )
    }

    /// Why it stopped, and then its findings.
    fn said(mut self) -> Vec<String> {
        let findings = self.machine.take_findings().into_iter().map(|finding| finding.to_string());
        self.outcome.err().iter().map(Stop::to_string).chain(findings).collect()
    }
}

#[test]
fn a_bad_access_names_its_kernel_line_block_and_thread() {
    for (deed, expected) in [
        (
            "st.global.u32 [g+100000000], t;",
            "an illegal memory access in kernel k at k.cu:2: thread 37 of block 2 wrote 99983616 bytes past the end of an allocation of 16384 bytes",
        ),
        (
            "ld.global.u32 x, [g+2];",
            "a misaligned access in kernel k at k.cu:2: thread 37 of block 2 read 4 bytes at an address that is no multiple of 4",
        ),
        (
            "ld.global.u32 x, [g+16384];",
            "a read out of bounds in kernel k at k.cu:2: thread 37 of block 2 read just past the end of an allocation of 16384 bytes",
        ),
        (
            "st.global.u32 [g+-4], t;",
            "a write out of bounds in kernel k at k.cu:2: thread 37 of block 2 wrote 4 bytes before the start of an allocation of 16384 bytes",
        ),
        (
            "st.shared.u32 [s+8192], t;",
            "an illegal memory access in kernel k at k.cu:2: thread 37 of block 2 wrote at byte 8192 of the block's 4096 bytes of shared memory",
        ),
        (
            "ld.shared.u32 x, [os];",
            "a read of uninitialised memory in kernel k at k.cu:2: thread 37 of block 2",
        ),
        ("trap;", "a trap in kernel k at k.cu:2: thread 37 of block 2"),
        (
            "frobnicate.b32 x, t;",
            "the PTX interpreter cannot run it: it does not know `frobnicate.b32`, in kernel k at k.cu:2",
        ),
    ] {
        let said =
            run(&format!("mad.lo.u32 x, b, 64, t; setp.eq.u32 p, x, 165;\n@p {deed}"), [3, 64])
                .said();
        assert!(said.len() == 1 && said[0].starts_with(expected), "{said:?}");
    }
}

#[test]
fn a_barrier_that_some_threads_miss_is_reported() {
    let said = run("setp.ge.u32 p, t, 40; @p exit;\nbar.sync 0;", [1, 64]).said();
    let expected =
        "a barrier that is not reached in kernel k at k.cu:2: thread 40 of block 0 had exited";
    assert!(said[0].starts_with(expected), "{said:?}");
    let stuck = run("setp.ge.u32 p, t, 32; @p bar.sync 0;\n@!p bar.sync 1;", [1, 64]).outcome;
    assert!(
        matches!(&stuck, Err(Stop::Endless(text)) if text.contains("waits for ever")),
        "{stuck:?}"
    );
}

#[test]
fn a_race_names_both_lines_and_what_is_ordered_is_none() {
    let races = |body: &str, shape| {
        let findings = run(body, shape).machine.take_findings().into_iter();
        let races = findings.filter(|finding| finding.flaw.is_race()).map(|race| {
            let (one, other) = (race.line.number, race.other_line.unwrap().number);
            [one.min(other), one.max(other)]
        });
        races.collect::<Vec<_>>()
    };
    let exchange = |between: &str, flip: u32| {
        format!(
            "st.shared.u32 [os], t;\n{between}\nxor.b32 x, os, {}; ld.shared.u32 y, [x];",
            4 * flip
        )
    };
    assert_eq!(races(&exchange("", 32), [1, 64]), [[1, 3]]);
    assert_eq!(races(&exchange("bar.warp.sync -1;", 32), [1, 64]), [[1, 3]]);
    assert_eq!(races(&exchange("", 1), [1, 64]), [[1, 3]]);
    assert!(races(&exchange("bar.sync 0;", 32), [1, 64]).is_empty());
    assert!(races(&exchange("bar.warp.sync -1;", 1), [1, 64]).is_empty());

    let increment = "ld.global.u32 x, [og];\nbar.sync 0; add.u32 x, x, 1; st.global.u32 [og], x;";
    assert_eq!(races(increment, [8, 32])[0], [1, 2]);
    assert!(races("red.global.add.u32 [og], 1;", [8, 32]).is_empty());
    assert!(races("st.global.u32 [g], 1; st.shared.u32 [s], 1;", [8, 64]).is_empty());
    assert!(races("add.u32 x, s, t; st.shared.u8 [x], t;", [1, 64]).is_empty());
}

#[test]
fn only_different_values_in_global_memory_have_two_writers() {
    let flaws =
        |body| Vec::from_iter(run(body, [1, 64]).machine.take_findings().iter().map(|it| it.flaw));
    assert_eq!(flaws("st.global.u32 [g], t;"), [Flaw::TwoWriters]);
    assert_eq!(flaws("st.shared.u32 [s], t;"), [Flaw::Race]);
}

#[test]
fn an_asynchronous_copy_is_done_only_when_its_group_is_waited_for() {
    let copied = |wait: &str| {
        let body = format!(
            "st.shared.u32 [os], 1; st.global.u32 [og], 2;
            cp.async.ca.shared.global [os], [og], 4; {wait}
            ld.shared.u32 x, [os]; st.global.u32 [og+4096], x;"
        );
        let mut run = run(&body, [1, 64]);
        (run.word(1024), run.said().first().map(|said| said[..36].to_owned()))
    };
    let missed = (1, Some("a missing wait in kernel k at k.cu:3".into()));
    assert_eq!(copied(""), missed);
    assert_eq!(copied("cp.async.wait_group 0;"), missed);
    assert_eq!(copied("cp.async.commit_group; cp.async.wait_group 1;"), missed);
    assert_eq!(copied("cp.async.commit_group; cp.async.wait_group 0;"), (2, None));
    assert_eq!(copied("cp.async.wait_all;"), (2, None));
}

#[test]
fn a_load_with_no_line_gets_that_of_its_first_use() {
    let body = "mov.u32 y, 1; .loc 1 0 1 ld.shared.u32 x, [os]; add.u32 x, x, 1;
        mov.u32 y, 2;
        st.global.u32 [og], x;";
    assert_eq!(run(body, [1, 1]).machine.take_findings()[0].line.number, 3);
}

#[test]
fn fills_that_are_put_off_keep_to_their_own_bytes() {
    let mut machine = Machine::new(Settings { multiprocessors: 1, shared_bytes: 0, seed: 0 });
    let [first, second] =
        [100_001, 70_000].map(|bytes| machine.allocate(bytes, Visibility::Device).unwrap());
    machine.write(second + 40_000, 3).unwrap().fill(7);
    machine.write(first, 100_001).unwrap().fill(0);
    assert!(machine.free(first) && machine.read(first, 1).is_none());
    assert_eq!(machine.allocate(90_000, Visibility::Device), Ok(first));
    assert!(machine.read(first, 90_000).unwrap().iter().all(|&byte| byte == 0xCD));
    assert_eq!(machine.read(second + 39_999, 5).unwrap(), [0xCD, 7, 7, 7, 0xCD]);
}

#[test]
fn schedules_make_a_race_bite_and_a_seed_repeats_its_own() {
    let increment = kernel("ld.global.u32 x, [og];\nadd.u32 x, x, 1; st.global.u32 [og], x;");
    let total = |seed| run_text(&increment, [200, 32], seed, u64::MAX).word(0);
    let totals = [0, 1, 2, 3].map(total);
    assert!(totals.iter().all(|&total| total < 200) && totals.iter().any(|&it| it != totals[0]));
    assert_eq!(totals, [0, 1, 2, 3].map(total));
}

#[test]
fn lanes_and_blocks_that_wait_for_each_other_get_through() {
    let locked = "TRY: atom.global.cas.b32 x, [g], 0, 1; setp.ne.u32 p, x, 0; @p bra TRY;
        membar.gl; ld.global.u32 y, [g+4]; add.u32 y, y, 1; st.global.u32 [g+4], y; membar.gl;
        atom.global.exch.b32 x, [g], 0;";
    let in_turn = "WAIT: ld.acquire.gpu.u32 x, [g]; setp.ne.u32 p, x, b; @p bra WAIT;
        ld.global.u32 y, [g+4]; add.u32 y, y, b; st.global.u32 [g+4], y;
        add.u32 x, b, 1; st.release.gpu.u32 [g], x;";
    for (body, shape, total) in [(locked, [3, 40], 120), (in_turn, [30, 1], 435)] {
        let mut run = run(body, shape);
        assert_eq!((run.word(1), run.said()), (total, vec![]));
    }
    // Four multiprocessors hold 36 such blocks, so the first may never start.
    let said = run(in_turn, [1000, 1]).said();
    assert!(
        said[0].contains("k.cu:1") && said[0].ends_with("no running thread will do"),
        "{said:?}"
    );
    let endless = kernel("AGAIN: add.u32 x, x, 1; bra AGAIN;");
    assert_eq!(run_text(&endless, [1, 1], 0, 10_000).outcome, Err(Stop::OverBudget(10_000)));
}

#[test]
fn counts_follow_the_addresses_and_the_worst_line_comes_first() {
    let body = "ld.global.u32 x, [og];
        mad.wide.u32 w, t, 8, g; ld.global.u32 x, [w];
        mad.wide.u32 w, t, 128, g; ld.global.u32 x, [w];
        ld.global.u32 x, [g];
        st.shared.u32 [os], t;
        mad.lo.u32 y, t, 32, s; st.shared.u32 [y], t;
        mad.lo.u32 y, t, 16, s; st.shared.v4.u32 [y], {t, t, t, t};
        ld.shared.u32 x, [s];
        red.global.add.u32 [og+8192], 1; bar.sync 0;
        setp.lt.u32 p, t, 8; @p bra END;
        add.u32 x, x, 1; add.u32 x, x, 1; END:";
    let counts = run(body, [2, 32]).machine.take_counts();
    let line = |number: u32| counts[0].lines.iter().find(|it| it.0.number == number).unwrap().1;
    assert_eq!((counts[0].launches, counts[0].threads), (1, 64));
    assert_eq!([1, 2, 3, 4].map(|at| line(at).global_sectors / 2), [4, 8, 32, 1]);
    assert_eq!([5, 6, 7, 8].map(|at| line(at).shared_wavefronts / 2), [1, 8, 4, 1]);
    let Tally { global_requests, shared_requests, global_atomics, barriers, .. } =
        counts[0].total();
    assert_eq!([global_requests, shared_requests, global_atomics, barriers], [8, 8, 64, 2]);
    assert_eq!((line(10).divergent_branches, line(11).diverged_lanes), (2, 2 * 2 * 8));

    let worst = Waste::worst(&counts);
    let places = Vec::from_iter(worst.iter().map(|waste| (waste.cause, waste.line.number)));
    use Cause::{Coalescing, Divergence, Stride};
    assert_eq!(places, [(Coalescing, 3), (Stride, 6), (Coalescing, 2), (Divergence, 10)]);
    assert!(worst[0].to_string().contains("touches 32.0 sectors, where 4.0 would"), "{}", worst[0]);
}

#[test]
fn padding_is_advised_only_where_it_would_cure_the_conflicts() {
    let cause = |index: &str| {
        let body = format!("{index} mad.lo.u32 y, y, 4, s; st.shared.u32 [y], t;");
        Waste::worst(&run(&body, [1, 32]).machine.take_counts())[0].cause
    };
    assert_eq!(cause("shl.b32 y, t, 1;"), Cause::Stride);
    // Two runs of 16 words that lie 32 apart, in an array that has its padding.
    let padded = "and.b32 y, t, 16; add.u32 y, y, t; shr.u32 x, y, 5; add.u32 y, y, x;";
    assert_eq!(cause(padded), Cause::BankConflict);
}

fn demand(body: &str, shape: [u32; 2]) -> Demand {
    run(body, shape).machine.take_trace().unwrap().total()
}

#[test]
fn a_store_makes_a_request_for_each_line_that_it_touches() {
    let lines = |stride| {
        let body =
            format!("mad.wide.u32 w, t, {stride}, og; st.global.u32 [w], t; ld.global.u32 x, [w];");
        demand(&body, [1, 32]).stored_lines
    };
    assert_eq!([0, 12, 124].map(lines), [1.0, 4.0, 32.0]);
}

#[test]
fn a_chain_has_only_the_loads_that_wait_for_each_other_and_l1_serves_a_second_read() {
    let trips = |body: &str, threads| {
        let it = demand(body, [3, threads]);
        assert_eq!(it.chain_far_trips, 3.0 * it.longest_far_trips);
        [it.longest_far_trips, it.longest_near_trips, it.l2_sectors / 3.0, it.footprint]
    };
    let (first, last) = ("ld.global.u32 x, [og];", "add.u32 x, x, y; st.shared.u32 [os], x;");
    let second = |address| format!("mad.wide.u32 w, x, 4, og; ld.global.u32 y, [{address}];");
    let both = |address| format!("{first} {} {last}", second(address));
    assert_eq!(trips(&both("og+4096"), 32), [1.0, 0.0, 8.0, 8.0]);
    assert_eq!(trips(&both("w+4096"), 32), [2.0, 0.0, 8.0, 8.0]);
    assert_eq!(trips(&both("w"), 32), [1.0, 1.0, 4.0, 4.0]);
    // One warp loads before the barrier, and the other after it.
    let turns = format!(
        "setp.lt.u32 p, t, 32; @p {first} @p st.shared.u32 [os], x; bar.sync 0; @!p {first} @!p st.shared.u32 [os], x;"
    );
    assert_eq!(trips(&turns, 64), [2.0, 1.0, 8.0, 8.0]);
}

#[test]
fn atomics_contend_by_address_and_spinning_is_no_work() {
    let contended = |index: &str| {
        let body = format!("{index} mad.wide.u32 w, y, 32, g; red.global.add.u32 [w], 1;");
        demand(&body, [5, 32]).contended_atomics
    };
    assert_eq!(
        ["mov.u32 y, t;", "and.b32 y, t, 1;", "mov.u32 y, 0;"].map(contended),
        [5.0, 80.0, 5.0]
    );
    let all_meet = "red.global.add.u32 [g], 1;
        AGAIN: ld.volatile.global.u32 x, [g]; setp.lt.u32 p, x, 16; @p bra AGAIN;";
    let mut spun = run(all_meet, [16, 1]).machine;
    let (polls, traced) =
        (spun.take_counts()[0].total().global_requests, spun.take_trace().unwrap());
    assert!(2.0 * traced.total().l2_sectors < polls as f64, "{polls} polls, and {traced:?}");
}

/// It has most kinds of directive and operand.
const RICH: &str = r#".version 8.0
.target sm_90
.address_size 64
.extern .func (.param .b32 r) vprintf(.param .b64 f, .param .b64 v);
.global .align 1 .b8 text[4] = {37, 100, 10, 0};
.const .align 8 .u64 table[2] = {generic(text), twice};
.extern .shared .align 16 .b8 dynamic[];
.func (.param .b32 out) twice(.param .b32 in) { .reg .b32 %r<3>; ld.param.b32 %r1, [in+0];
    shl.b32 %r2, %r1, 1; st.param.b32 [out], %r2; ret; }
.visible .entry k(.param .align 8 .b8 words[8]) .maxntid 64, 1, 1 {
    .local .align 8 .b8 depot[16]; .reg .b64 %rd<5>; .reg .b32 %r<5>; .reg .f32 %f<3>; .reg .pred %p<3>;
    .loc 1 2 3, function_name $L__name, inlined_at 1 4 5
    mov.u64 %rd1, depot; mov.u32 %r1, %tid.x; /* a comment */ mov.f32 %f1, 0f3F800000;
    { .param .b32 a; .param .b32 b; st.param.b32 [a], %r1; call.uni (b), twice, (a); ld.param.b32 %r2, [b]; }
    st.local.v2.u32 [%rd1], {%r2, -0x1}; shfl.sync.up.b32 %r3|%p1, %r2, 1, 0, -1; // another
    cvta.local.u64 %rd2, %rd1; mov.u64 %rd3, text; setp.ne.and.u32 %p2, %r1, 21, !%p0; setp.ne.u32 %p2, %r1, 21;
    @%p2 bra $L__end;
    { .param .b64 f; .param .b64 v; .param .b32 r; st.param.b64 [f], %rd3; st.param.b64 [v], %rd2;
      call.uni (r), vprintf, (f, v); }
$L__end: bar.sync 0; ret;
}
.file 1 "k.cu"
.section .debug_str { $L__name: .b8 107, 0 }"#;

#[test]
fn a_kernel_calls_and_prints() {
    let mut run = run_text(RICH, [1, 64], 0, u64::MAX);
    assert_eq!((run.machine.take_printed(), run.said()), (b"42\n".into(), vec![]));
}

/// [`RICH`] with some of its pieces dropped, repeated or replaced.
fn damaged() -> impl Strategy<Value = String> {
    let pieces = Vec::from_iter(RICH.split_inclusive(|c: char| !c.is_alphanumeric()));
    let strays = [
        "",
        "0",
        "-1",
        "4294967295",
        "99999999999999999999",
        "0x7fffffffffffffff",
        "{",
        "(",
        "\"",
        "é",
    ];
    let piece =
        prop_oneof![prop::sample::select(pieces.clone()), prop::sample::select(strays.to_vec())];
    prop::collection::vec((0..pieces.len(), piece, any::<bool>()), 1..4).prop_map(move |edits| {
        let mut pieces = Vec::from_iter(pieces.iter().map(|&piece| piece.to_owned()));
        for (place, new, keeps_separator) in edits {
            let separator = pieces[place].trim_start_matches(char::is_alphanumeric);
            pieces[place] = new.to_owned() + if keeps_separator { separator } else { "" };
        }
        pieces.concat()
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_text_panics_or_hangs(text in prop_oneof![9 => damaged(), 1 => any::<Vec<char>>().prop_map(String::from_iter)]) {
        let run = run_text(&text, [1, 33], 0, 20_000);
        prop_assert!(run.said().iter().all(|message| !message.is_empty()));
    }
}

#[test]
fn deep_nesting_is_refused() {
    for opener in ["{", "mov.b32 x, {", "mov.b32 x, (", "mov.b32 x, -", "ld.b32 x, ["] {
        let nested = opener.to_owned() + &opener[opener.len() - 1..].repeat(200_000);
        assert!(matches!(run(&nested, [1, 1]).outcome, Err(Stop::Unsupported(_))), "{opener}");
    }
}
