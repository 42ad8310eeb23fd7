//! A file as people save it gives the clean file's data, or a message that names the cause.

use std::io::{Cursor, Write};

use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_pcg::Pcg64;
use tabular::{DateOrder, Decimal, Prepared, Remedy, Shares, Spelling, Table, limits};

use crate::common::{eggs, prepare, read, respell, save, target};

const WORKBOOK: &[u8] = include_bytes!("../fixtures/eggs.xlsx");

fn dates(text: &str, spell: impl Fn(&str, &str, &str) -> String) -> String {
    respell(text, 3, |date| spell(&date[..4], &date[5..7], &date[8..]))
}

#[test]
fn every_way_of_saving_gives_the_same_data() {
    let clean = eggs();
    let german =
        dates(&clean, |y, m, d| format!("{d}/{m}/{y}")).replace(',', ";").replace('.', ",");
    let thousands =
        |mass: &str| mass.strip_prefix('1').map_or(mass.into(), |r| format!("\"1,{r}\""));
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let quoted: String =
        clean.lines().map(|l| format!("\"{}\"\n", l.replace(',', "\", \""))).collect();
    let cases: Vec<(&str, Vec<u8>)> = vec![
        ("semicolons and decimal commas", german.clone().into()),
        ("points that group", german.replace(";10", ";1.0").replace(";1.0/", ";10/").into()),
        ("commas that group", respell(&clean, 2, thousands).into()),
        ("tabs", clean.replace(',', "\t").into()),
        ("a byte-order mark", format!("\u{feff}{clean}").into()),
        ("UTF-16", utf16),
        ("Windows-1252", encoding_rs::WINDOWS_1252.encode(&clean).0.into()),
        ("CRLF", clean.replace('\n', "\r\n").into()),
        ("CR, none at the end", clean.trim_end().replace('\n', "\r").into()),
        ("empty rows", clean.replace("\n7,", "\n\n  \n,,,,,,\n7,").into()),
        ("a title", format!("Eggs, spring 2024\n\n{clean}").into()),
        ("a title in a grid", format!("Eggs,,,,,,\n,Size,Size,When,Where,Where,\n{clean}").into()),
        ("totals", format!("{clean}Total,2100,,,,,\n").into()),
        ("totals and a source", format!("{clean}Total,2100,,,,,no\nSource: a farm\n").into()),
        ("a source", format!("{clean}Source: a farm, in spring\n* estimated\n").into()),
        ("a code fence", format!("```csv\n{clean}```\n").into()),
        ("a count of rows", format!("{clean}(60 rows)\n").into()),
        ("numbered columns", clean.replacen("\n1,", "\n(1),(2),(3),(4),(5),(6),(7)\n1,", 1).into()),
        ("R's row names", clean.replacen("id,", "", 1).into()),
        (
            "numpy's header",
            format!("# {}", clean.replace("Größe (mm)", "\"Größe (mm)\"").replace(',', " ")).into(),
        ),
        ("year first", dates(&clean, |y, m, d| format!("{y}{m}{d}")).into()),
        ("statistics", format!("{clean}Mean,35,,,,,no\nSum:,2100,,,,,no\nMax,40,,,,,no\n").into()),
        ("an address", clean.replace("north", "\"a, b, c, d, e, f,\ng\"").into()),
        ("a separator at each end", clean.replace('\n', ",\n").into()),
        ("quotes after spaces", quoted.into()),
        ("month first", dates(&clean, |y, m, d| format!("{m}/{d}/{y}")).into()),
        (
            "other gaps",
            clean.replacen("NA", "?", 2).replacen("NA", "", 2).replace("NA", "-").into(),
        ),
        ("stray spellings", clean.replacen("yes", " YES. ", 1).replacen("ê", "e\u{302}", 1).into()),
        ("rows without a target", format!("{clean}61,1,1,2024-01-01,x,y,\n").into()),
        ("spaces", clean.replace("Größe (mm)", "\"Größe (mm)\"").replace(',', "   ").into()),
        ("units", clean.replacen("\n1,", "\n,mm,g,,,,\n1,", 1).into()),
        ("newer errors", clean.replacen("NA", "#SPILL!", 3).replace("NA", "#CALC!").into()),
        ("a workbook", WORKBOOK.into()),
    ];
    let expected = prepare(&clean, "hatched").unwrap();
    for (name, content) in cases {
        let found = prepare(content, "hatched").unwrap_or_else(|error| panic!("{name}: {error}"));
        assert_eq!(found.coding.inputs, expected.coding.inputs, "{name}");
        assert_eq!(found.coding.output, expected.coding.output, "{name}");
        assert_eq!(found.splits, expected.splits, "{name}");
    }
}

#[test]
fn two_digit_years_may_cross_the_year_2000_or_1969() {
    for first in [1997, 1966] {
        let year = |month: &str| first + month.parse::<u32>().unwrap();
        let short = dates(&eggs(), |_, m, d| format!("{d}/{m}/{:02}", year(m) % 100));
        let long = dates(&eggs(), |_, m, d| format!("{}-{m}-{d}", year(m)));
        let [short, long] =
            [short, long].map(|text| prepare(text, "hatched").unwrap().coding.inputs);
        assert_eq!(short, long);
    }
}

#[test]
fn a_gap_in_numbers_is_missing_however_it_is_spelt() {
    let spelling = Spelling { missing: vec!["-999".into()], ..Spelling::default() };
    for name in ["hatched", "mass"] {
        let expected = prepare(eggs(), name).unwrap().splits;
        for gap in ["-999", "-999.0", "-999.000", "-9.99e2", "-", "None"] {
            let file = save(eggs().replace("NA", gap));
            let table = Table::read(&file.path, &spelling, &target(name)).unwrap();
            let found = Prepared::new(&table, Shares::default(), 1).unwrap();
            assert_eq!(found.splits, expected, "{name}: {gap}");
        }
    }
}

#[test]
fn a_file_without_a_header_loses_no_row() {
    let clean = eggs();
    let found = prepare(clean.split_once('\n').unwrap().1, "7").unwrap();
    assert_eq!(found.splits, prepare(&clean, "hatched").unwrap().splits);
    assert_eq!(found.coding.inputs[0].name, "column2");
}

#[test]
fn what_is_ambiguous_is_refused_until_an_option_settles_it() {
    let file = |cell: fn(usize) -> String| {
        let rows: String =
            (0..24).map(|i| format!("{};{}\n", cell(i), ["a", "b"][i % 2])).collect();
        format!("x;y\n{rows}")
    };
    let comma = Spelling { decimal: Some(Decimal::Comma), ..Spelling::default() };
    let month_first = Spelling { dates: Some(DateOrder::MonthFirst), ..Spelling::default() };
    let rent = |i: usize| 700 + 51 * i;
    let grouped = |i: usize| format!("{:.3}", rent(i) as f64 / 1e3).replace("0.", "");
    let rents = |cell: &dyn Fn(usize) -> String| {
        (0..24).rev().fold("x\ty\n".to_owned(), |text, i| format!("{text}{}\t{}\n", cell(i), i % 2))
    };
    let cases = [
        (rents(&grouped), Remedy::Decimal, &comma, rents(&|i| rent(i).to_string())),
        (
            file(|i| format!("{}.250", i + 1)),
            Remedy::Decimal,
            &comma,
            file(|i| format!("{}250", i + 1)),
        ),
        (
            file(|i| format!("{},250", i + 1)),
            Remedy::Decimal,
            &comma,
            file(|i| format!("{}.25", i + 1)),
        ),
        (
            file(|i| format!("{}/1/{}", i % 11 + 2, 2000 + i)),
            Remedy::Dates,
            &month_first,
            file(|i| format!("{}-{}-1", 2000 + i, i % 11 + 2)),
        ),
    ];
    for (content, option, spelling, plain) in cases {
        let error = read(&content, &target("y")).unwrap_err();
        assert_eq!((error.line(), error.remedies()), (Some(2), vec![option]));
        let table = Table::read(&save(content).path, spelling, &target("y")).unwrap();
        let found = Prepared::new(&table, Shares::default(), 1).unwrap();
        assert_eq!(found.coding.inputs, prepare(plain, "y").unwrap().coding.inputs);
    }
}

#[test]
fn a_bad_file_is_named_with_the_place_and_the_cause() {
    let clean = eggs();
    let ragged = clean.replace("\n7,", "\n\n7,7,");
    let late_latin = [clean.as_bytes(), &b"\n".repeat(1 << 20), b"61,1,1,,for\xeat,,no\n"].concat();
    let cases: Vec<(Vec<u8>, &str)> = vec![
        (Vec::new(), "the file is empty"),
        (b" \n,,\n".into(), "the file is empty"),
        (b"x,hatched\n".into(), "too few rows"),
        (b"x,hatched\n1,no\n".into(), "too few rows"),
        (b"x,hatched\n1,no\n2,yes\n".into(), "too few rows"),
        (clean.replace("yes", "no").into(), "the same value in every row"),
        (clean.replace("hatched", "hached").into(), r#"the columns are "id", "Größe (mm)", "#),
        (clean.replace("laid", "mass").into(), r#"more than one column is called "mass""#),
        (ragged.clone().into(), "line 9: line 1 has 7 cells, but this row has 8"),
        (ragged.replace('\n', "\r\n").into(), "line 9: line 1 has 7 cells, but this row has 8"),
        (ragged.replace('\n', "\r").into(), "line 9: line 1 has 7 cells, but this row has 8"),
        (clean.replace("\n7,", "\n").into(), "line 8: line 1 has 7 cells, but this row has 6"),
        (clean.replacen(",no\n", ",\"no\n", 1).into(), "line 2: a quote opens"),
        (clean.replace(",33.7,", ",ca. 34,").into(), r#"line 3: "ca. 34" in column "Größe (mm)""#),
        (clean.replace(",33.7,", ",\"33,7\",").into(), "cannot be read with a decimal point"),
        (clean.replace("2024-02-12", "2024-02-30").into(), "is not a date"),
        (respell(&clean, 1, |size| format!("{size} mm")).into(), "has a unit"),
        (clean.replace("NA", "unknown").into(), r#"line 6: "unknown" in column "mass""#),
        (clean.replacen("north", "\"", 2).into(), "line 2: a quote opens in this row and takes"),
        (clean.replace("\n3,", "\n\"3,").replace("\n9,", "\n9\",").into(), "line 4: a quote"),
        (clean.replace("\n3,", "\n\"3,").replace("\n4,", "\n4\" x,").into(), "line 4: a quote"),
        (
            dates(&clean, |_, m, d| format!("{d}/{m}/{:02}", 24 * m.parse::<u8>().unwrap())).into(),
            "four digits",
        ),
        (respell(&clean, 1, |size| format!("R$ {size}")).into(), "\"R$ 3"),
        (respell(&clean, 1, |size| format!("[{size}]")).into(), "seems to hold numbers"),
        (clean.replace(",30.", ",<30.").replace(",31.", ",<31.").into(), "\"<30"),
        (late_latin, "not UTF-8"),
        (vec![0; 100], "not text"),
        (b"\x1f\x8b\x08rest".into(), "compressed with gzip"),
        (b"\xd0\xcf\x11\xe0rest".into(), "an xls workbook"),
        (clean.replace(",33.7,", ",33.7%,").into(), "has no % sign"),
        (WORKBOOK[..2000].into(), "cannot read the workbook"),
        ("x,".repeat(limits::COLUMNS.most + 1).into(), "limit of 2000 columns"),
        ("x".repeat(limits::CELL.most + 1).into(), "bytes in a cell"),
        (format!("{},", "x".repeat(100_000)).repeat(11).into(), "bytes in a row"),
    ];
    for (content, cause) in cases {
        let message = prepare(content, "hatched").unwrap_err().to_string();
        assert!(message.contains("mine.csv") && message.contains(cause), "{cause}: {message}");
        assert!(!message.contains(" --"), "{message}");
    }
}

/// The workbook with each of its parts passed through `change`.
fn repack(mut change: impl FnMut(&[u8], &mut Vec<u8>)) -> Vec<u8> {
    let mut archive = zip::ZipArchive::new(Cursor::new(WORKBOOK)).unwrap();
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for index in 0..archive.len() {
        let (mut part, mut bytes) = (archive.by_index(index).unwrap(), Vec::new());
        std::io::copy(&mut part, &mut bytes).unwrap();
        change(part.name_raw(), &mut bytes);
        writer.start_file(str::from_utf8(part.name_raw()).unwrap(), options).unwrap();
        writer.write_all(&bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

#[test]
fn a_workbook_that_would_fill_the_memory_is_refused() {
    let far = repack(|_, bytes| {
        *bytes = String::from_utf8_lossy(bytes).replace("r=\"G63\"", "r=\"XFD1048576\"").into();
    });
    let padded = repack(|name, bytes| {
        if name == b"xl/workbook.xml" {
            bytes.resize(limits::WORKBOOK.most + 1, b' ');
        }
    });
    for (content, cause) in [(far, "2000 columns"), (padded, "unpacked bytes")] {
        let message = prepare(content, "hatched").unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

fn damage(bytes: &mut Vec<u8>, rng: &mut Pcg64) {
    let pieces: [&[u8]; 14] = [
        b"",
        b",",
        b";",
        b"\"",
        b"\n",
        b"\r",
        b"\0",
        b"\xff",
        b"-",
        b":",
        b"9",
        b"e999",
        b"99999999999",
        "é".as_bytes(),
    ];
    for _ in 0..rng.random_range(1..4) {
        let at = rng.random_range(0..bytes.len());
        let end = bytes.len().min(at + rng.random_range(0..3));
        bytes.splice(at..end, pieces.choose(rng).unwrap().iter().copied());
    }
}

#[test]
fn damaged_files_give_an_error_or_usable_data() {
    let (mut rng, mut outcomes) = (Pcg64::seed_from_u64(1), [0; 2]);
    for round in 0..900 {
        let mut bytes = if round % 3 == 0 { eggs().into_bytes() } else { WORKBOOK.to_vec() };
        if round % 3 == 2 {
            // Inside the archive, where no checksum catches it.
            bytes = repack(|_, part| {
                if rng.random_bool(0.2) {
                    damage(part, &mut rng);
                }
            });
        } else {
            damage(&mut bytes, &mut rng);
        }
        let prepared = prepare(bytes, "hatched");
        outcomes[usize::from(prepared.is_ok())] += 1;
        if let Ok(prepared) = prepared {
            tasks::Dataset::new(&prepared.splits, prepared.splits.suitable_loss()).unwrap();
        }
    }
    assert!(outcomes.iter().all(|&count| count > 50), "{outcomes:?}");
}
