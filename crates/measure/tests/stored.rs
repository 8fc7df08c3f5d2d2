//! Each version of the results format still opens. The files in `data/` hold made-up times.

use gpusort_measure::{RESULTS_FILE, Results, Status};
use std::path::Path;

const VERSION_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/results-v1.json");

#[test]
fn version_1_opens_whole() {
    let results = Results::load(Path::new(VERSION_1)).unwrap();
    assert_eq!(
        (results.cells[0].time().unwrap().median, results.cells[1].status),
        (2.0, Status::Wrong)
    );

    let folder = tempfile::tempdir().unwrap();
    results.save(folder.path()).unwrap();
    let json = |path: &Path| {
        serde_json::from_slice::<serde_json::Value>(&std::fs::read(path).unwrap()).unwrap()
    };
    assert_eq!(json(&folder.path().join(RESULTS_FILE)), json(Path::new(VERSION_1)));

    let csv = std::fs::read_to_string(folder.path().join("results.csv")).unwrap();
    assert_eq!(
        csv.lines().skip(1).collect::<Vec<_>>(),
        [
            "radix,f32,u32,zipf,65536,ok,2.0,1.0,1.5,2.5,3.0,3,5.0,4,1024,,1,,",
            "\"'=1+1, \"\"<b>\"\"\",f32,u32,zipf,65536,wrong,,,,,,0,,,,out of order,1,,",
            "radix,i8,none,few,99,ok,4.0,4.0,4.0,4.0,4.0,1,,,,,1,32,local sort=3.000000;merge=1.000000",
        ]
    );
}

#[test]
fn other_files_are_refused_with_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    let (path, whole) =
        (folder.path().join(RESULTS_FILE), std::fs::read_to_string(VERSION_1).unwrap());
    for (contents, cause) in [
        (r#"{"format_version": 99}"#, "update gpusort"),
        (&whole[..500], "not a results file"),
        ("", "not a results file"),
    ] {
        std::fs::write(&path, contents).unwrap();
        let message = Results::load(&path).unwrap_err().to_string();
        assert!(message.contains(cause) && message.contains(RESULTS_FILE), "{message}");
    }
}
