//! Each format as people really save it, and what is refused.

use gpusort_files::{Decimal, Encoding, Format, Keys, ReadOptions, parse};
use gpusort_keys::{Key, KeyType, f16};

fn options(change: impl FnOnce(&mut ReadOptions)) -> ReadOptions {
    let mut options = ReadOptions::default();
    change(&mut options);
    options
}

fn read(name: &str, bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Keys, String> {
    let read = parse(bytes.as_ref(), name.as_ref(), options);
    read.map(|mut file| file.columns.remove(0).keys).map_err(|error| error.to_string())
}

fn text(contents: &str) -> Result<Keys, String> {
    read("keys.txt", contents, &ReadOptions::default())
}

fn prices(contents: impl AsRef<[u8]>) -> Result<Keys, String> {
    read("t.csv", contents, &options(|options| options.column = Some("Price".into())))
}

fn keys<K: Key, const N: usize>(keys: [K; N]) -> Result<Keys, String> {
    Ok(Keys::from(&keys[..]))
}

#[track_caller]
fn assert_refused(read: Result<Keys, String>, cause: &str) {
    assert!(read.as_ref().is_err_and(|message| message.contains(cause)), "{read:?}");
}

fn npy(descr: &str, shape: &str, data: &[u8]) -> Result<Keys, String> {
    let header = format!("{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}, }}\n");
    let bytes = [b"\x93NUMPY\x01\x00", &[header.len() as u8, 0][..], header.as_bytes(), data];
    read("any name", bytes.concat(), &ReadOptions::default())
}

#[test]
fn the_type_is_the_narrowest_that_loses_nothing() {
    assert_eq!(text("# header\n3 1,\t+2,\r\n"), keys([3u32, 1, 2]));
    assert_eq!(text("-1 7"), keys([-1i32, 7]));
    assert_eq!(text("-1 4294967295"), keys([-1i64, 4_294_967_295]));
    assert_eq!(text("18446744073709551615 9007199254740993"), keys([u64::MAX, (1 << 53) + 1]));
    assert_eq!(text("1 -0 2.5e1 -Inf NaN"), keys([1.0, -0.0, 25.0, f64::NEG_INFINITY, f64::NAN]));
    assert_eq!(text("0.5 9007199254740992"), keys([0.5, 2f64.powi(53)]));
    assert_eq!(text(""), keys([0u32; 0]));
    assert_refused(text("0.5\n9007199254740993"), "line 2: \"9007199254740993\" would be rounded");
    assert_refused(text("9007199254740993.0"), "would be rounded");
    assert_refused(text("-1 18446744073709551615"), "would be rounded");
    assert_refused(text("1e999"), "outside the range of f64");
}

#[test]
fn a_given_type_is_never_forced() {
    let typed = |contents, key| read("k", contents, &options(|options| options.key = Some(key)));
    assert_eq!(typed("3.0 -128", KeyType::I8), keys([3i8, -128]));
    assert_eq!(typed("0.1", KeyType::F32), keys([0.1f32]));
    assert_refused(typed("1\n256", KeyType::U8), "line 2: \"256\" is outside the range of u8");
    assert_refused(typed("1.5", KeyType::U32), "whole number");
    assert_refused(typed("16777217", KeyType::F32), "would be rounded in f32");
}

#[test]
fn a_bad_token_is_named_with_its_line_even_far_down() {
    let long = "9007199254740993\n".repeat(100_000);
    assert_eq!(text(&long).map(|keys| keys.len()), Ok(100_000));
    assert_refused(text(&format!("{long}1 2x\n3y")), "line 100001: \"2x\" is not a number");
    assert_refused(text("1\r2\r\u{1b}[31m"), "line 3: \"\\u{1b}[31m\"");
    assert_refused(text("999\n2,050,000"), "line 2: the comma in \"2,050,000\" is ambiguous");
    assert_eq!(text("007,010,5\n100,200,6"), keys([7u32, 10, 5, 100, 200, 6]));
    assert_eq!(text("100,200"), keys([100u32, 200]));
    assert_refused(text("id\n1"), "give --column");
}

#[test]
fn the_count_first_form_is_checked() {
    let counted = |contents| {
        read("in", contents, &options(|options| options.format = Some(Format::CountedText)))
    };
    assert_eq!(counted("2\n9 8\n"), keys([9u32, 8]));
    assert_refused(counted("99999999999 1"), "the count 99999999999, and 1 keys follow");
    assert_refused(counted("\n-1"), "line 2: \"-1\" is not a count");
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let clean = "id,price\n1,2.5\n2,-1234.25\n3,inf\n";
    let utf16 = |mark: &str, bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("{mark}{clean}").encode_utf16().flat_map(bytes).collect()
    };
    let variants: [Vec<u8>; _] = [
        clean.into(),
        format!("\u{FEFF}{clean}").into(),
        clean.replace('\n', "\r\n").into(),
        clean.replace('\n', "\r").into(),
        clean.replace(',', "\t").into(),
        clean.replace(',', ";").into(),
        clean.replace(',', ";").replace('.', ",").into(),
        clean.replace('\n', ",,\n\n,,\n").into(),
        format!("Price\nas of 3 May, 2024\n\n{clean}").into(),
        format!("sep=,\n{}", clean.to_uppercase()).into(),
        "\"id\", \"price\"\n\"a,\nb\",\" 2.5\"\n2,\"-1,234.25\"\n3,Infinity".into(),
        "price\n2,5\n\u{2212}1.234,25\ninf".into(),
        b"n\xb0;price\n1;2,5\n2;-1 234,25\n3;inf".into(),
        utf16("\u{FEFF}", u16::to_le_bytes),
        utf16("\u{FEFF}", u16::to_be_bytes),
        b"Gr\xf6\xdfe;price\n1;2,5\n2;-1.234,25\n3;inf".into(),
    ];
    for variant in variants {
        let shown = String::from_utf8_lossy(&variant);
        assert_eq!(prices(&variant), keys([2.5, -1234.25, f64::INFINITY]), "{shown}");
    }
    assert!(prices(utf16("", u16::to_le_bytes)).unwrap_err().contains("byte-order mark"));
}

#[test]
fn an_encoding_is_never_guessed() {
    let table = |bytes: &[u8], column: &str, encoding: &str| {
        let (column, encoding) = (Some(column.into()), Encoding::for_label(encoding.as_bytes()));
        read("t.csv", bytes, &ReadOptions { column, encoding, ..Default::default() })
    };
    let latin = b"Ort;H\xf6he;Preis\nK\xf6ln;53;1\xa0200 \x80\nUlm;478;90 \x80";
    assert_eq!(table(latin, "höhe", ""), keys([53u32, 478]));
    assert_refused(table(latin, "Preis", ""), "give --encoding");
    assert_eq!(table(latin, "Preis", "windows-1252"), keys([1200u32, 90]));
    assert_eq!(table(b"k\0\n\x008\0", "k", "utf-16le"), keys([8u32]));
    assert_eq!(gpusort_files::decode(b"\xEF\xBB\xBFa = 1").as_deref(), Ok("a = 1"));
    assert_eq!(gpusort_files::decode(b"\xFF\xFEa\0").as_deref(), Ok("a"));
    assert!(gpusort_files::decode(b"name = '\xdcbung'").unwrap_err().contains("not UTF-8"));
}

#[test]
fn a_doubtful_table_is_refused_with_the_cause() {
    assert_refused(
        prices("id,price\n1,\"1,234\""),
        "line 2: \"1,234\" could be a fraction or thousands",
    );
    assert_refused(prices("a;price\n0,5;1.234"), "could be a fraction or thousands");
    assert_eq!(prices("a;price\n1;1,234"), keys([1.234]));
    assert_eq!(prices("a,price\n1,1.234"), keys([1.234]));
    assert_refused(prices("a;price\n1;1,5\n2;2.5"), "line 3");
    assert_refused(prices("id,price\r\n\r\n1,2\r\n\r\n2,"), "line 5 has no key");
    assert_refused(prices("id,price\n1,2\n2,3,5"), "line 3 has 3 cells");
    assert_refused(prices("id,price\n1,2\nid,price\n2,3"), "line 3: \"price\" is not a number");
    assert_refused(prices("price,note\n1,\"5 inch\n2,x\n"), "line 2 opens a quote");
    assert_refused(prices("id,price\n1,2\nTotal,2"), "line 3 could be a total");
    assert_refused(prices("a,b,price\n1,x,2\n,Total,2\n,Mean,2"), "line 3 could be a total");
    for rows in ["All,5", ",5", ",5.001", "Total,5\n\nSource: a survey"] {
        assert_refused(prices(format!("a,price\nx,2\ny,3\n{rows}")), "give --footer 4");
    }
    assert_eq!(prices("a,price\nx,2\ny,3\n,6"), keys([2u32, 3, 6]));
    assert_refused(prices("a,price\nTotal,5\nw,1\nx,1\ny,1\nz,2"), "line 2 could be a total");
    assert_refused(prices("a,price\n\"big,3\nx,2\n\"other,1\ny,9"), "line 2 opens a quote");
    assert_eq!(prices("a,price\n5\" disk,3\n\"two\n\"\"lines\"\"\",1"), keys([3u32, 1]));
    assert_refused(prices("a;price\nx;1.234\ny;987"), "could be a fraction or thousands");
    assert_refused(prices("a;price\n1.5;1,234"), "could be a fraction or thousands");
    assert_refused(prices("id,cost\n1,2"), "no column \"Price\"; it has \"id\", \"cost\"");
    assert_refused(prices("price,PRICE\n1,2"), "columns 1 and 2");
}

#[test]
fn a_column_needs_no_name_if_there_is_no_doubt() {
    let table = |contents, change: fn(&mut ReadOptions)| read("t.csv", contents, &options(change));
    assert_eq!(table("A title\n\nkey\n3\n1", |_| {}), keys([3u32, 1]));
    assert_refused(table("A title\nkey\n3\n1", |_| {}), "--header 2 if all is below");
    assert_eq!(table("key,\n3,\n1,", |_| {}), keys([3u32, 1]));
    assert_eq!(table("3\n1", |_| {}), keys([3u32, 1]));
    assert_eq!(table("3,1,2\n", |_| {}), keys([3u32, 1, 2]));
    assert_eq!(table("key\n", |_| {}), keys([0u32; 0]));
    assert_eq!(table("1,2\n2,4", |options| options.column = Some("2".into())), keys([2u32, 4]));
    assert_eq!(
        table("1,5\n2,5", |options| options.decimal = Some(Decimal::Comma)),
        keys([1.5, 2.5])
    );
    assert_refused(table("1,5\n2,5", |_| {}), "--decimal comma");
    assert_refused(table("a;b\n1,5;2", |_| {}), "the columns \"a\", \"b\"");
    assert_refused(table("key\n3x\n1", |_| {}), "line 2: \"3x\"");
    assert_refused(table("key\nfive\nseven", |_| {}), "line 2: \"five\"");
    assert_refused(table("key\n#DIV/0!\n4", |_| {}), "line 2");
    assert_refused(table("a b\n1 200", |_| {}), "one number or two");
    let second = |contents| table(contents, |options| options.column = Some("2".into()));
    assert_refused(second("name,price\na,12 kg\nb,3"), "line 2: \"12 kg\"");
    assert_refused(second("name,price\na,\nb,3"), "line 2 has no key");
    assert_refused(second(",0\n0,30\n1,10"), "could be a header or data");
    assert_eq!(
        table(",0\n0,30\n1,10", |options| options.column = Some("0".into())),
        keys([30u32, 10])
    );
    assert_eq!(
        table("land,2023\nA,5", |options| options.column = Some("2023".into())),
        keys([5u32])
    );
    assert_refused(table("key\nN/A\n1", |_| {}), "line 2 has no key, but \"N/A\"");
}

#[test]
fn npy_has_either_byte_order() {
    assert_eq!(npy("'>i2'", "(2,)", &[0xFF, 0xFE, 0, 1]), keys([-2i16, 1]));
    assert_eq!(npy("'<i2'", "(1, 2L)", &[0xFE, 0xFF, 1, 0]), keys([-2i16, 1]));
    assert_eq!(npy("'|u1'", "()", &[7]), keys([7u8]));
    assert_refused(npy("'<u4'", "(2,)", &[0; 7]), "truncated");
    assert_refused(npy("'<u4'", "(2,)", &[0; 9]), "it has more than those");
    assert_refused(npy("'<f8'", "(99999999999999999999999,)", &[]), "claims");
    assert_refused(npy("[('shape', '<u4')]", "(1,)", &[0; 4]), "structured");
    assert_refused(npy("'|O'", "(1,)", &[0x80]), "pickled");
    assert_refused(npy("'<c8'", "(1,)", &[0; 8]), "\"<c8\"");
    assert_eq!(npy("'>f2'", "(1,)", &[0xC1, 0]), keys([f16::from_f32(-2.5)]));
}

#[test]
fn binary_files_need_a_type_and_the_right_length() {
    let (plain, sosd) = (ReadOptions::default(), [&1u64.to_le_bytes()[..], &[1, 1, 0, 0]].concat());
    for name in ["books_200M_uint32", "fb_uint32.sosd", "fb_uint32.bin"] {
        assert_eq!(read(name, &sosd, &plain), keys([257u32]));
    }
    assert_refused(read("books_uint64", &sosd, &plain), "truncated");
    assert_refused(read("books_uint64", [0xFF; 8], &plain), "claims 18446744073709551615");
    assert_refused(read("keys.bin", &sosd, &plain), "give --type");
    let as_u32 = options(|options| options.key = Some(KeyType::U32));
    assert_refused(read("fb_uint32.bin", &sosd, &as_u32), "--format sosd or --format bin");
    assert_refused(read("keys.dat", &sosd, &plain), "--format bin");
    assert_refused(read("keys.npz", b"PK\x03\x04", &plain), "zip archive");
    assert_refused(read("keys.parquet", b"PAR1", &plain), "Python");
    assert_refused(read("keys.txt.gz", b"\x1f\x8b\x08\0\0", &plain), "cannot read");

    let typed =
        |key| options(|options| (options.key, options.format) = (Some(key), Some(Format::Binary)));
    assert_eq!(read("keys.dat", &sosd, &typed(KeyType::U32)), keys([1u32, 0, 257]));
    assert_refused(read("keys.bin", &sosd, &typed(KeyType::U64)), "no whole number of u64");
}

#[test]
fn a_row_that_never_ends_is_refused_at_the_limit() {
    let endless = [&b"id,price\n1,2\n2,3\n\""[..], &b"123456789012345\n".repeat(65 << 16)].concat();
    assert_refused(prices(endless), "line 4: a row is longer than 64 MiB");
}

#[test]
fn a_table_gives_every_warning_that_it_earns() {
    let table = "price,note\n3,\"a,\nb\"\n,\n1,c\n2,d,\n4,e\n";
    let options = options(|options| options.column = Some("price".into()));
    let notes = parse(table.as_bytes(), "t.csv".as_ref(), &options).unwrap().notes.join("\n");
    for warning in ["lines 2 to 3 are one row", "line 4 is the first", "line 6 has more cells"] {
        assert!(notes.contains(warning), "{notes}");
    }
}
