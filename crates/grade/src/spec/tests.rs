use super::keys::Number;
use super::*;

const FIRST_VERSION: &str = include_str!("../../tests/data/assignment-v1.toml");

#[test]
fn the_first_format_opens_whole_and_is_written_back_alike() {
    let assignment = Assignment::parse(FIRST_VERSION).unwrap();
    assert_eq!(assignment.parts[0].signature(), "void bitonic(float* data, int n)");
    assert_eq!(assignment.keys.range.unwrap().map(Number::real), [-1000.0, 1000.5]);
    assert_eq!([100, 20_000].map(|len| assignment.limits.seconds_for(len)), [1.0, 2.5]);
    assert_eq!(assignment.tests[0].sizes.0, [64, 1024]);
    assert_eq!((assignment.tests[1].hidden, assignment.tests[1].seed), (true, Some(7)));
    assert_eq!([32, 64, 100, 128].map(|len| assignment.allows(0, len)), [false, true, false, true]);
    assert_eq!(Assignment::parse(&assignment.file.to_toml()).unwrap(), assignment);
}

#[test]
fn every_preset_is_valid_and_worth_100() {
    for preset in presets::ALL.map(|preset| Assignment::preset(preset.0)) {
        let correctness: f64 = preset.tests.iter().map(|test| test.weight).sum();
        assert_eq!(correctness + preset.speed.unwrap().weight, 100.0);
    }
    assert_eq!(
        Assignment::parse("version = 1\nentry = 'u32'\npowers_of_two = true").unwrap().tests.len(),
        5
    );
}

#[test]
fn each_presets_entry_point_is_known_with_either_linkage() {
    for preset in presets::ALL.map(|preset| Assignment::preset(preset.0)) {
        for linkage in ["", "extern \"C\" "] {
            let source = format!("{linkage}{} {{}}\n// psort", preset.parts[0].signature());
            assert_eq!(Assignment::preset_for([&source].into_iter()), preset);
        }
    }
}

#[test]
fn each_refusal_names_its_cause() {
    for (old, new, cause) in [
        ("version = 1", "version = 3\nnovelty = 1", "format version 3"),
        ("version = 1", "", "version = 2"),
        ("nans = false", "parallel = true", "needs `version = 2`"),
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

fn second(settings: &str) -> std::result::Result<Assignment, String> {
    Assignment::parse(&format!("version = 2\n{settings}"))
}

#[test]
fn a_literal_input_keeps_what_students_are_promised() {
    let with = |rule: &str, input: &str| {
        second(&format!(
            "entry = 'u32'\n{rule}\n[[test]]\nname = 't'\nweight = 1\ninputs = [{input}]"
        ))
    };
    for (rule, right, wrong, cause) in [
        ("powers_of_two = true", "[2, 1], []", "[3, 2, 1]", "no power of two"),
        ("key_range = [1, 9]", "[9, 1]", "[10, 1]", "outside key_range"),
    ] {
        with(rule, right).unwrap();
        assert!(with(rule, wrong).unwrap_err().contains(cause), "{rule}");
    }
}

#[test]
fn arrays_are_told_apart_by_their_names_and_their_const() {
    use Role::*;
    for (parameters, roles) in [
        ("float *values, int n", &[Keys][..]),
        ("int[], size_t", &[Keys]),
        ("const uint32_t * in, int n, uint32_t * out", &[Keys, Output]),
        ("const int* a, int* b, int n", &[Keys, Output]),
        ("int n, int* odata, const int* idata", &[Output, Keys]),
        ("int* d_out, int* d_in, int n", &[Output, Keys]),
        ("int* unsorted, int* sorted, int n", &[Keys, Output]),
        ("long long* __restrict__ keys, float* values, unsigned n", &[Keys, Values]),
        ("int* data, int* temp, int n", &[Keys, Scratch]),
        (
            "unsigned int* const d_inputVals, unsigned int* const d_inputPos, unsigned int* const d_outputVals, unsigned int* const d_outputPos, const size_t n",
            &[Keys, Values, Output, OutputValues],
        ),
        ("std::vector<std::uint16_t>& v", &[Keys]),
    ] {
        let assignment =
            second(&format!("signature = 'void a::b::f({parameters});'\narrays = 'host'"))
                .expect(parameters);
        assert!(
            assignment.parts[0].arrays.iter().map(|array| array.role).eq(roles.iter().copied()),
            "{parameters}"
        );
        assert_eq!(Assignment::parse(&assignment.file.to_toml()).unwrap(), assignment);
    }
    let returned = second("signature = 'std::vector<int> f(const std::vector<int>& v)'").unwrap();
    assert_eq!(returned.parts[0].arrays[1].role, Output);
}

#[test]
fn arguments_are_tried_in_every_combination() {
    let assignment = second("signature = 'void f(int* a, int n, int block, bool up, int pad = 0)'\narrays = 'host'\narguments = { block = [128, 512], up = [true, false] }\ndescending = { up = false }").unwrap();
    let variants = &assignment.parts[0].variants;
    assert!(variants.iter().map(|it| it.is_descending).eq([false, true, false, true]));
    assert_eq!(variants[3].describe(), "block = 512, pad = 0, up = false");
}

#[test]
fn a_default_value_may_hold_any_operator() {
    let parameters = "int* a, int n, int most = 1 << 20, bool few = 2 > 3, dim3 block = dim3(8, 4), int gap = 1 - -1";
    let assignment =
        second(&format!("signature = 'void f({parameters})'\narrays = 'host'")).unwrap();
    assert_eq!(
        assignment.parts[0].variants[0].describe(),
        "block = dim3(8, 4), few = 2 > 3, gap = 1 - -1, most = 1 << 20"
    );
}

#[test]
fn the_secret_is_drawn_once_for_a_folder_and_fills_only_missing_seeds() {
    let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let seed = |which: usize| Secret::in_folder(folders[which].path()).unwrap().unwrap().seed;
    assert!(seed(0) == seed(0) && seed(0) != seed(1));
    let own = second("entry = 'u32'").unwrap().with_secret(9);
    assert_eq!(Assignment::parse(&own.file.to_toml()).unwrap().tests[7].seed, Some(9));
    assert_eq!(Assignment::parse(FIRST_VERSION).unwrap().with_secret(9).tests[1].seed, Some(7));
}

#[test]
fn a_refusal_has_its_line() {
    let sort = |parameters: &str| format!("arrays = 'host'\nsignature = 'void f({parameters})'");
    for (settings, message) in [
        (sort("int* a, int* b, int n"), "line 3: it is not clear where"),
        (sort("int* a, int n, int block"), "line 3: only one of n, block"),
        (sort("thing* a, int n"), "line 3: the grader does not know the type thing"),
        (sort("int** a, int n"), "line 3: the grader cannot pass"),
        (sort("int* a"), "every test must have the same one size"),
        (
            sort("int* a, int n") + "\narguments = { size = 1 }",
            "line 4: the signature has no parameter named size",
        ),
        (
            sort("int* a, int n, int dir") + "\narguments = { dir = [0, 1] }",
            "line 4: say which dir",
        ),
        (sort("int* a, int n") + "\nkey = 'f32'", "line 4: the signature has i32"),
        (
            sort("int* a, int n") + "\n[[test]]\nname = 'a'\nsizes = 3\nweight = -1",
            "line 7: test \"a\" needs a weight",
        ),
        ("signature = 'void f(int* a, int n)'".into(), "line 2: say where its arrays are"),
        (
            "signature = '__global__ void f(int* a, int n)'".into(),
            "line 2: say how the kernel is launched",
        ),
        ("entry = 'program'\ninput = 'text'".into(), "line 2: a program needs the type"),
        (
            "entry = 'program'\nkey = 'i32'\ninput = 'text'\ncommand = ['{size}']".into(),
            "line 5: {size} is neither",
        ),
        ("entry = 'u32'\ninput = 'text'".into(), "line 3: input is for"),
        (
            "\n[[step]]\nname = 'a'\nweight = 1\ncheck = 'histogram'\n".to_owned()
                + &sort("const int* a, int n, int* counts"),
            "line 6: give the digit's width",
        ),
        (
            "signature = 'void f(int* a, int* tmp, int n)'\narrays = { a = 'host' }".into(),
            "line 3: say where tmp is",
        ),
        (
            "entry = 'u32'\n[[test]]\nname = 'a'\nweight = 1\ninputs = [[-1]]".into(),
            "line 6: test \"a\" has an input with",
        ),
        ("entry = 'u32'\nfollow_through = 50".into(), "line 3: follow_through needs"),
        (
            "entry = 'program'\nkey = 'i32'\ninput = 'text'\ninput_file = 'a/../../b'".into(),
            "line 5: it is a path within",
        ),
        ("name = 'Nothing'".into(), "it needs an `entry`"),
    ] {
        let refusal = second(&settings).unwrap_err();
        assert!(refusal.contains(message), "{settings}: {refusal}");
    }
}
