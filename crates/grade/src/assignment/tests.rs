use super::*;

const FIRST_VERSION: &str = include_str!("../../tests/data/assignment-v1.toml");

#[test]
fn the_first_format_opens_whole_and_is_written_back_alike() {
    let assignment = Assignment::parse(FIRST_VERSION).unwrap();
    assert_eq!(assignment.signature(), "void bitonic(float* data, int n)");
    assert_eq!(assignment.key_range.unwrap().map(Number::real), [-1000.0, 1000.5]);
    assert_eq!([100, 20_000].map(|len| assignment.limits.seconds_for(len)), [1.0, 2.5]);
    assert_eq!(assignment.tests[0].sizes.0, [64, 1024]);
    assert_eq!((assignment.tests[1].hidden, assignment.tests[1].seed), (true, 7));
    assert_eq!([32, 64, 100, 128].map(|len| assignment.allows(len)), [false, true, false, true]);
    assert_eq!(Assignment::parse(&assignment.to_toml()).unwrap(), assignment);
}

#[test]
fn every_preset_is_valid_and_worth_100() {
    for preset in Entry::ALL.iter().map(|&entry| Assignment::preset(entry)) {
        preset.validate().unwrap();
        let correctness: f64 = preset.tests.iter().map(|test| test.weight).sum();
        assert_eq!(correctness + preset.speed.unwrap().weight, 100.0);
    }
    assert_eq!(
        Assignment::parse("version = 1\nentry = 'u32'\npowers_of_two = true").unwrap().tests.len(),
        5
    );
}

#[test]
fn each_refusal_names_its_cause() {
    for (old, new, cause) in [
        ("version = 1", "version = 2\nnovelty = 1", "format version 2"),
        ("version = 1", "", "version = 1"),
        ("\"f32\"", "\"f16\"", "u64-host"),
        ("\"f32\"", "\"u32\"", "two finite u32 keys"),
        ("\"bitonic\"\npow", "\"x(); y\"\npow", "not a C++ name"),
        ("\"thrust\"", "\"thrust/sort.h\"", "not a name"),
        ("nans = false", "nans = true", "no key_range"),
        ("nans", "nuns", "unknown field `nuns`"),
        ("2.5", "nan", "time limit"),
        ("weight = 30", "weight = -1", "needs a weight"),
        ("2^12..2^14", "2^14..2^12", "backwards"),
        ("2^12..2^14", "2^40", "at most 2^27"),
        ("2^12..2^14", "5000", "no size that is a power of two"),
        ("\"extremes\"", "\"odd\"", "extremes"),
        ("\"large\"", "\"small\"", "twice"),
        ("1048576", "1000", "not a power of two"),
        ("past = 10", "past = 1", "lies between"),
    ] {
        let message = Assignment::parse(&FIRST_VERSION.replace(old, new)).unwrap_err();
        assert!(message.contains(cause), "{new}: {message}");
    }
}
