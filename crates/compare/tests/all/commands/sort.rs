//! `compare sort`.

use super::Workspace;

#[test]
fn sort_orders_text_as_asked() {
    let here = Workspace::with(&[]);
    let sorted = |arguments: &str| {
        here.run(arguments, "2.5 -nan 1e300, -0\n2.5").unwrap().replace('\n', " ")
    };
    assert_eq!(sorted("sort"), "-nan -0.0 2.5 2.5 1e300 ");
    assert_eq!(sorted("sort - --nan-last --algo bitonic"), "-0.0 2.5 2.5 1e300 -nan ");
    assert_eq!(sorted("sort --descending --argsort -o -"), "2 0 4 3 1 ");
    assert_eq!(here.run("sort", ""), Ok(String::new()));
    here.refuses("sort --algo copy", 2, "sorts nothing");
    here.refuses("sort --algo bitonic --device cpu", 2, "--device emulator");
    here.refuses("sort --device gpu", 2, "no usable NVIDIA GPU");
    here.refuses("sort -o missing/keys.txt", 2, "its folder does not exist");
    here.refuses("sort -o keys.parquet", 2, ".parquet is not written");
    here.refuses("sort -o keys_uint64", 2, "its name says u64");
}

#[test]
fn argsort_is_stable_with_any_algorithm() {
    let keys: String = (0..300).map(|index| format!("{}\n", index * 7 % 3)).collect();
    let expected: String =
        (0..3).flat_map(|key| (key..300).step_by(3)).map(|index| format!("{index}\n")).collect();
    let emulated =
        ["radix --device emulator", "bitonic --device emulator", "sharded --device emulator"];
    for sort in
        ["cpu-quick", "cpu-std"].iter().chain(emulated.iter().filter(|_| cfg!(target_os = "linux")))
    {
        let positions = Workspace::with(&[]).run(&format!("sort --argsort --algo {sort}"), &keys);
        assert_eq!(positions.as_ref(), Ok(&expected), "{sort}");
    }
}

#[test]
fn sort_converts_between_formats_and_works_in_place() {
    let table = "id;Price\na;2,5\nb;-1\n";
    let here = Workspace::with(&[("t.csv", table), ("n.dat", "3\n9 7 8"), ("bad.txt", "2 1 x")]);
    for step in ["t.csv --column price -o a.npy", "a.npy --descending -o a.npy", "a.npy -o a.bin"] {
        here.run(&format!("sort {step}"), "").unwrap();
    }
    assert_eq!(here.run("sort a.npy --argsort", ""), Ok("1\n0\n".into()));
    assert_eq!(here.run("sort a.bin --type f64", ""), Ok("-1.0\n2.5\n".into()));
    here.run("sort t.csv --column 2 -o u.tsv", "").unwrap();
    here.run("sort n.dat --count-first -o n.dat", "").unwrap();
    assert_eq!([here.read("u.tsv"), here.read("n.dat")], ["Price\n-1.0\n2.5\n", "3\n7\n8\n9\n"]);

    here.refuses("sort t.csv --column price -o ./t.csv", 2, "would lose its other columns");
    here.refuses("sort n.dat --argsort -o n.dat", 2, "would lose the keys");
    here.refuses("sort bad.txt -o bad.txt", 2, "line 1: \"x\" is not a number");
    assert_eq!([here.read("t.csv"), here.read("bad.txt")], [table, "2 1 x"]);
}

/// What `sort` prints for a file with this name and text, with a space for each line's end.
fn sorted(name: &str, text: &str, flags: &str) -> Result<String, String> {
    let run = Workspace::with(&[(name, text)]).run(format!("sort {name} {flags}").trim(), "");
    run.map(|out| out.trim_end_matches('\n').replace('\n', " ")).map_err(|(_, message)| message)
}

#[test]
fn each_row_counts_or_the_file_is_refused() {
    let (quoted, gap, ids) =
        ("cost\n8.0\n\"\"\n6.0\n2.0\n", "cost\n8\n\n6\n", "id,n\n9007199254740995,1\n,2\n7,NA\n");
    let right = [
        (quoted, "--argsort --missing last", "3 2 0 1"),
        (quoted, "--argsort --missing first --descending", "1 0 2 3"),
        (gap, "", "6 8"),
        (gap, "--argsort --missing last", "2 0 1"),
        ("a,b\n1,8\n\n2,6\n,\n", "--column b --argsort", "1 0"),
        ("a,b\n1,8\n,\n2,6\n", "--column b --argsort --missing first", "1 2 0"),
        (ids, "--column id --missing first", " 7 9007199254740995"),
        (ids, "--column n:desc --missing last --argsort", "1 0 2"),
        ("day,seq\n4,10\n4,9\n1,5\n", "--column day,seq", "1,5 4,9 4,10"),
        ("day,seq\n4,10\n4,9\n1,5\n", "--column DAY:desc --column 2 --argsort", "1 0 2"),
        ("\"a,b\",c\n2,1\n1,2\n", "--column a,b", "1 2"),
        ("id,1,2\nx,40,9\ny,20,8\n", "--column 2 --header 1", "8 9"),
        ("x,2\ny,1\n", "--column 2 --header 0", "1 2"),
        ("people\n12.500\n3.000\n", "--column people", "3.000 12.500"),
        ("z\n0.0\nnan\n-0.0\n-nan\n0.0\n", "--argsort --ties numpy", "0 2 4 1 3"),
        ("t\n4e-600\n0\n3e-600\n", "", "0 3e-600 4e-600"),
        ("t\n1700000000.123456789\n1700000000.123456701\n", "--argsort", "1 0"),
        ("t\n2.000000000000000111e-01\n1.000000000000000056e-01\n", "", "0.1 0.2"),
        ("t\n0.1\n0.10000000000000001\n", "--descending", "0.10000000000000001 0.1"),
        ("when\n2026-02-01\n2025-11-30 23:00\n", "", "2025-11-30 23:00 2026-02-01"),
        (
            "x,2026-01-01T01:00+02:00\ny,2025-12-31T23:30Z\nz,2025-12-31T23:00:00.000000001Z\n",
            "--column 2 --argsort",
            "0 2 1",
        ),
        ("when\n01/02/2026\n31/01/2026\n", "--argsort", "1 0"),
        ("a,b\n3,1\n1,2\n,\n", "--column a --argsort --missing first", "2 1 0"),
        ("p\n3\nNaN\nNA\n1\n", "--argsort --missing first", "1 2 3 0"),
        ("d\nnan\n2026-01-02\n2026-01-01\n", "--argsort --missing last", "2 1 0"),
        ("at\n10:00\n9:30\n", "", "9:30 10:00"),
    ];
    for (text, flags, expected) in right {
        assert_eq!(sorted("t.csv", text, flags).as_deref(), Ok(expected), "{text:?} {flags}");
    }
    let far = format!("{}a,cost\nx,2\ny,1\n", "note\n".repeat(120));
    assert_eq!(sorted("t.csv", &far, "--column cost --header 121").as_deref(), Ok("1 2"));
    let refused = [
        (quoted, "--argsort", "line 3 has no key"),
        (quoted, "", "--missing"),
        (gap, "--argsort", "line 3 is blank"),
        ("a,b\n1,8\n,\n2,6\n", "--column b --argsort", "line 3 is blank"),
        ("cost\npending\n8\n6\n", "", "line 2: \"pending\" is not a number"),
        ("unit cost\npending\n8\n6\n", "--argsort", "line 2: \"pending\""),
        ("id,1,2\nx,40,9\ny,20,8\n", "--column 2", "could be a header or data"),
        ("id,2023,2024\nx,40,9\ny,20,8\n", "--column 3", "could be a header or data"),
        ("2024,2025\n3.5,1.5\n", "--column 2", "could be a header or data"),
        ("x,NA\ny,1\n", "--column 2", "could be a header or data"),
        ("name,cost\nA,8\nB,6\nMean,7\n", "--column cost", "line 4 could be a total or an average"),
        (ids, "--column id", "--missing"),
        (ids, "--column id --missing last -o out.npy", "u64 has no value for a missing key"),
        ("t\n4e-600\n3e-600\n", "-o out.npy", "would be equal as f64"),
        ("when\n01/02/2026\n03/01/2026\n", "", "the day or the month first"),
        ("when\n2026-01-01T00:00Z\n2026-01-01T00:00\n", "", "line 3"),
        (&far, "--column cost", "first 50 rows"),
        ("3,,1\n", "--argsort", "line 1 has an empty cell"),
    ];
    for (text, flags, cause) in refused {
        let run = sorted("t.csv", text, flags);
        assert!(
            run.as_ref().is_err_and(|message| message.contains(cause)),
            "{text:?} {flags}: {run:?}"
        );
    }
}

#[test]
fn a_table_is_read_by_its_data_and_equal_numbers_are_equal_keys() {
    let right = [
        ("n,\"x;y\",z\n4,100,200\n3,900,100\n", "--column 1", "3 4"),
        ("n,w|h\n20,1\n3,75\n", "--column 1", "3 20"),
        ("n,\n20,100\n3,750\n", "--column 1", "3 20"),
        ("sep=,\n20,1,5\n3,75,5\n", "--column 2", "1 75"),
        ("Run 4\n20;1\n3;75\n", "--column 2", "1 75"),
        ("k\n\\N\n7\n2\n", "--argsort --missing last", "2 1 0"),
        ("k\n-999\n7\n-\n", "--argsort --missing last --na -999 --na -", "1 0 2"),
        ("a,m\nx,4.125\ny,2.500\n", "--column m", "2.500 4.125"),
        ("d,n\n0,9\n-0.0,8\n0.0,7\n", "--column d,n --argsort", "2 1 0"),
        ("d\n0.0\n-0.0\n-1\n", "", "-1.0 0.0 -0.0"),
        ("d,n\nnan,2\n-nan,3\n,1\n", "--column d,n --argsort --missing last", "2 0 1"),
        ("rate\n40%\n7.5 %\n", "", "7.5 40.0"),
        ("cost\n\"$1,200.50\"\n-$30\nNA\n$-4\n", "--argsort --missing last", "1 3 0 2"),
        ("a;cost\nx;12,5 €\ny;3 €\n", "--column cost --rows", "a;cost y;3 € x;12,5 €"),
        ("inr\n\"12,34,567\"\n\"99,000\"\n", "", "99000 1234567"),
        ("at\n100:00:00\n24:00:00\n7:15:00\n", "", "7:15:00 24:00:00 100:00:00"),
        ("lap\n1:02.5\n59:59\n0:58.25\n", "", "0:58.25 1:02.5 59:59"),
        ("at\n1:00 PM\n12:10 AM\n9:00 AM\n", "--argsort", "1 2 0"),
    ];
    for (text, flags, expected) in right {
        assert_eq!(sorted("t.csv", text, flags).as_deref(), Ok(expected), "{text:?} {flags}");
    }
    assert_eq!(sorted("t.txt", "NA\n5\n2\n", "--argsort --missing last").as_deref(), Ok("2 1 0"));
    for (text, cause) in [
        ("k\n$5\n€7\n", "line 3"),
        ("k\n5%\n7\n", "line 3"),
        ("k\n5\n7%\n", "line 3"),
        ("k\npear\nfig\n", "text is not sorted"),
    ] {
        assert!(sorted("t.csv", text, "").unwrap_err().contains(cause), "{text:?}");
    }
}

#[test]
fn each_question_names_the_flag_that_answers_it() {
    let asks = |text: &str, flags: &str, answers: [(&str, &str); 2]| {
        let question = sorted("t.csv", text, flags).unwrap_err();
        for (answer, expected) in answers {
            assert!(question.contains(answer.split(' ').next().unwrap()), "{question}");
            let run = sorted("t.csv", text, &format!("{flags} {answer}"));
            assert_eq!(run.as_deref(), Ok(expected), "{text:?} {answer}");
        }
    };
    let (first, second) = ("--column 1 --argsort", "--column 2 --argsort --missing last");
    asks("7,9;4\n7,2;5\n", first, [("--delimiter ,", "0 1"), ("--delimiter ;", "1 0")]);
    asks("w\n1,9\n1,2\n", first, [("--delimiter ,", "0 1"), ("--delimiter tab", "1 0")]);
    for marker in ["\\N", "NULL", "?", "-"] {
        let (text, flags) =
            (format!("p\t{marker}\nq\t8\nr\t5\n"), format!("{second} --na {marker}"));
        asks(&text, &flags, [("--header 0", "2 1 0"), ("--header 1", "1 0")]);
    }
    asks("p,?\nq,8\n", second, [("--header 1", "0"), ("--header 0 --na ?", "1 0")]);
    asks("0\n2.5\n-1.5\n", first, [("--header 0", "2 0 1"), ("--header 1", "1 0")]);
    for delimiter in [",", "\t", ";"] {
        let text = "a,n\nx,2.100\ny,640\n".replace(',', delimiter);
        asks(&text, second, [("--decimal point", "0 1"), ("--decimal comma", "1 0")]);
    }
    asks("a;n\nx;2,100\ny;640\n", second, [("--decimal point", "1 0"), ("--decimal comma", "0 1")]);
    asks("t\n40:10\n1:05:00\n", first, [("--times m:s", "0 1"), ("--times h:m", "1 0")]);
    let dates = "d\n01/04/2026\n02/03/2026\n";
    asks(dates, first, [("--dates day-first", "1 0"), ("--dates month-first", "0 1")]);
    let answers =
        [("--footer 0", "f,n Eni,5 Total,7 Esso,9"), ("--footer 4", "f,n Eni,5 Esso,9 Total,7")];
    asks("f,n\nEsso,9\nEni,5\nTotal,7\n", "--column n --rows", answers);
}

#[test]
fn an_array_of_no_dimensions_stays_so() {
    let here = Workspace::with(&[]);
    let header = b"{'descr': '|u1', 'fortran_order': False, 'shape': (), }\n";
    let bytes = [b"\x93NUMPY\x01\x00", &[header.len() as u8, 0][..], header, &[7]];
    std::fs::write(here.0.path().join("a.npy"), bytes.concat()).unwrap();
    for (flags, data) in [("", &[7][..]), (" --argsort", &[0; 8])] {
        here.run(&format!("sort a.npy -o b.npy{flags}"), "").unwrap();
        let written = std::fs::read(here.0.path().join("b.npy")).unwrap();
        assert!(String::from_utf8_lossy(&written).contains("'shape': ()"));
        assert!(written.ends_with(&[b"\n", data].concat()));
    }
}

#[test]
fn commas_in_text_are_never_guessed_at() {
    for (text, flags, expected) in [
        ("2,345\n11,000\n876\n", "--decimal point", "876 2345 11000"),
        ("2,000, 1,500, 300\n", "--decimal point", "300 1500 2000"),
        ("3,5\n2,75\n", "--decimal comma", "2.75 3.5"),
        ("3,5\n2,75\n", "--format text", "2 3 5 75"),
    ] {
        assert!(sorted("t.txt", text, "").unwrap_err().contains("is ambiguous"));
        assert_eq!(sorted("t.txt", text, flags).as_deref(), Ok(expected));
    }
}

#[test]
fn a_file_is_never_rewritten_with_less() {
    let (table, stamps) =
        ("Costs\r\n\r\nname;cost\r\n\"b\r\nb\";2,50\r\n\r\nc;1", "t\n1700000000.123456789\n007\n");
    let here = Workspace::with(&[
        ("t.csv", table),
        ("s.csv", stamps),
        ("two.txt", "2 10\n1 30\n"),
        ("n.txt", "2.50 007"),
    ]);
    here.refuses("sort two.txt -o two.txt", 2, "would lose its columns");
    here.refuses("sort t.csv --column cost -o t.csv", 2, "--rows");
    let mut command = assert_cmd::cargo::cargo_bin_cmd!("compare");
    let run = command
        .current_dir(&here.0)
        .args("sort t.csv --column cost --device cpu -o u.csv".split(' '))
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&run.stderr).contains("--rows keeps"));
    for step in ["t.csv --rows --column cost -o t.csv", "s.csv -o s.csv", "n.txt -o n.txt"] {
        here.run(&format!("sort {step}"), "").unwrap();
    }
    assert_eq!(here.read("t.csv"), "Costs\r\n\r\nname;cost\r\nc;1\r\n\"b\r\nb\";2,50\r\n\r\n");
    assert_eq!(
        [here.read("s.csv"), here.read("n.txt")],
        ["t\n007\n1700000000.123456789\n", "2.50\n007\n"]
    );
}

#[test]
fn arrays_keep_their_shape_and_type_through_npz_and_gzip() {
    let here = Workspace::with(&[("t.csv", "when\n2026-02-01\n\"\"\n1969-12-31\n")]);
    let header = b"{'descr': '|i1', 'fortran_order': True, 'shape': (2, 3), }\n";
    let bytes = [b"\x93NUMPY\x01\x00", &[header.len() as u8, 0][..], header, &[9, 2, 7, 3, 8, 1]];
    std::fs::write(here.0.path().join("a.npy"), bytes.concat()).unwrap();
    assert_eq!(here.run("sort a.npy --argsort", ""), Ok("1 2 0\n2 0 1\n".into()));
    for step in
        ["a.npy -o a.npz", "a.npz --descending -o a.npy.gz", "t.csv --missing first -o t.npy"]
    {
        here.run(&format!("sort {step}"), "").unwrap();
    }
    assert_eq!(here.run("sort a.npy.gz", ""), Ok("7 8 9\n1 2 3\n".into()));
    assert_eq!(here.run("sort t.npy", ""), Ok("1969-12-31\n2026-02-01\nNaT\n".into()));
    here.refuses("sort a.npz --column b", 2, "it has the arrays \"arr_0\"");
}
