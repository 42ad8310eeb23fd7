//! What a workbook has beyond text: formats, formulas, merged cells and other sheets.

use std::io::{Cursor, Write};

use model::{Coding, Notation};
use tabular::{Prepared, Roles, Shares, Spelling, Table};
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use crate::common::{assert_reads, assert_refuses, fit, mixed, prepare, read, save, table, target};

const NOTES: &str = "<worksheet><sheetData><row><c t='inlineStr'><is><t>Read me</t></is></c></row>\
    </sheetData></worksheet>";

fn archive(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for (name, text) in parts {
        writer.start_file(*name, options).unwrap();
        writer.write_all(text.as_bytes()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// A chart, an empty sheet, a sheet of notes and then these rows. `=…` is a formula without a value, and `0.5@1` is
/// a number shown as `h:mm` (1), `[h]:mm:ss` (2) a percentage (3) or euros (4).
fn workbook(csv: &str, merges: &[String]) -> Vec<u8> {
    let mut rows = String::new();
    for (line, row) in (1..).zip(csv.lines()) {
        rows += &format!("<row r='{line}'>");
        for (column, cell) in ('A'..).zip(row.split(',')).filter(|(_, cell)| !cell.is_empty()) {
            let (value, style) = cell.split_once('@').unwrap_or((cell, "0"));
            let content = match value.strip_prefix('=') {
                Some(formula) => format!("><f>{formula}</f><v/>"),
                None if value.parse::<f64>().is_ok() => format!("><v>{value}</v>"),
                None => format!(" t='inlineStr'><is><t>{value}</t></is>"),
            };
            rows += &format!("<c r='{column}{line}' s='{style}'{content}</c>");
        }
        rows += "</row>";
    }
    let merges: String = merges.iter().map(|range| format!("<mergeCell ref='{range}'/>")).collect();
    let sheet = format!(
        "<worksheet><sheetData>{rows}</sheetData><mergeCells>{merges}</mergeCells></worksheet>"
    );
    let link = |id: &str, kind: &str, part: &str| {
        let kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
        format!("<Relationship Id='{id}' Type='{kinds}/{kind}' Target='{part}'/>")
    };
    let links = |links: &[String]| format!("<Relationships>{}</Relationships>", links.concat());
    let sheets = [("a", "chartsheet"), ("b", "worksheet"), ("n", "worksheet"), ("c", "worksheet")];
    let list = sheets.map(|(id, _)| format!("<sheet name='{id}' r:id='{id}'/>")).concat();
    let formats = [0, 20, 46, 9, 164].map(|id| format!("<xf numFmtId='{id}'/>")).concat();
    let euros = "<numFmts><numFmt numFmtId='164' formatCode='0.00 [$€-407]'/></numFmts>";
    let sheet_links = sheets.map(|(id, kind)| link(id, kind, &format!("{kind}s/{id}.xml")));
    archive(&[
        ("_rels/.rels", &links(&[link("w", "officeDocument", "xl/workbook.xml")])),
        ("xl/workbook.xml", &format!("<workbook><sheets>{list}</sheets></workbook>")),
        ("xl/_rels/workbook.xml.rels", &links(&sheet_links)),
        ("xl/styles.xml", &format!("<styleSheet>{euros}<cellXfs>{formats}</cellXfs></styleSheet>")),
        ("xl/chartsheets/a.xml", "<chartsheet></chartsheet>"),
        ("xl/worksheets/b.xml", "<worksheet><sheetData></sheetData></worksheet>"),
        ("xl/worksheets/n.xml", NOTES),
        ("xl/worksheets/c.xml", &sheet),
    ])
}

/// Sites in merged cells, times that pass 24 hours in two formats, and percentages.
fn shifts() -> Vec<u8> {
    let row = |i: usize| {
        let site = if i.is_multiple_of(40) { ["A", "B", "C"][i / 40] } else { "" };
        format!("{site},{0}@1,{0}@2,0.{1:02}@3,{i}", mixed(i) as f64 / 48.0, i % 50)
    };
    workbook(&table("site,t,d,p,y", row), &[2, 42, 82].map(|top| format!("A{top}:A{}", top + 39)))
}

#[test]
fn formats_and_merged_cells_give_what_the_sheet_shows() {
    let shown = table("site,t,d,p,y", |i| {
        let time = format!("{}:{:02}", mixed(i) / 2, mixed(i) % 2 * 30);
        format!("{},{time}:00,{time}:00,{}%,{i}", ["A", "B", "C"][i / 40], i % 50)
    });
    let [found, expected] = [shifts(), shown.into()].map(|file| prepare(file, "y").unwrap());
    assert_eq!((found.coding.inputs, found.splits), (expected.coding.inputs, expected.splits));
}

#[test]
fn a_format_1_run_keeps_its_gaps_and_its_days() {
    let stored = table("site,t,d,p,y", |i| {
        let site = if i.is_multiple_of(40) { ["A", "B", "C"][i / 40] } else { "" };
        format!("{site},{0},{0},0.{1:02},{i}", mixed(i) as f64 / 48.0, i % 50)
    });
    let roles = Roles { ignore: vec!["t".into()], no_time_order: true, ..target("y") };
    let split = |table: Table| Prepared::new(&table, Shares::default(), 1).unwrap();
    let expected = split(read(stored, &roles).unwrap());
    let coding = Coding { notation: Notation::default(), ..expected.coding };
    let found = Table::read_as(&save(shifts()).path, &Spelling::default(), &roles, &coding);
    assert_eq!(split(found.unwrap()).splits, expected.splits);
}

#[test]
fn a_formula_without_a_value_is_refused_where_its_column_is_used() {
    let sums = workbook(&table("x,sum,y", |i| format!("{}.5,=1+{i},{i}", mixed(i))), &[]);
    for name in ["y", "sum"] {
        let message = prepare(&sums, name).unwrap_err().to_string();
        assert!(message.contains("line 2: column \"sum\" has a formula without"), "{message}");
    }
    assert!(read(&sums, &Roles { ignore: vec!["sum".into()], ..target("y") }).is_ok());

    let model = fit(table("x,y", |i| format!("{i}.5,{i}")), "y");
    assert_refuses(&model, workbook("x,y\n=1+1,1\n", &[]), "without a stored value");
    assert_reads(&model, workbook("x,y\n4,=1+1\n", &[]), &[&[4.0]]);
}

#[test]
fn a_currency_format_counts_as_its_sign() {
    let model = |sign: &str| fit(table("x,y", |i| format!("{sign}{i}.5,{i}")), "y");
    let euros = workbook("x\n-5.125@4\n", &[]);
    assert_refuses(&model("$"), &euros, "has a € sign");
    assert_reads(&model("€"), &euros, &[&[-5.125]]);
}

#[test]
fn stored_numbers_share_one_scale_whatever_their_formats() {
    let sheet = |is_percent: fn(usize) -> bool| {
        let cell = |i: usize| format!("0.{:03}@{}", mixed(i), if is_percent(i) { 3 } else { 0 });
        workbook(&table("x,y", |i| format!("{},{i}", cell(i))), &[])
    };
    let plain = prepare(sheet(|_| false), "y").unwrap();
    for file in [sheet(|i| i % 6 > 0), sheet(|i| i % 6 == 0)] {
        let found = prepare(&file, "y").unwrap();
        assert_eq!((&found.coding.inputs, &found.splits), (&plain.coding.inputs, &plain.splits));
        let again =
            Table::read_as(&save(&file).path, &Spelling::default(), &target("y"), &found.coding);
        assert_eq!(
            Prepared::new(&again.unwrap(), Shares::default(), 1).unwrap().splits,
            plain.splits
        );
        for new in ["x\n0.05@3\n0.07\n", "x\n0.05\n0.07\n"] {
            assert_reads(&fit(&file, "y"), workbook(new, &[]), &[&[0.05], &[0.07]]);
        }
    }
    assert_refuses(&fit(sheet(|_| true), "y"), workbook("x\n5\n", &[]), "has no % sign");
}

#[test]
fn other_archives_are_named() {
    for (part, name) in [("content.xml", "(ods)"), ("xl/workbook.bin", "xlsb"), ("a.csv", "a zip")]
    {
        let message = prepare(archive(&[(part, "x,y")]), "y").unwrap_err().to_string();
        assert!(message.contains(name) && message.contains("save it as CSV"), "{message}");
    }
}

#[test]
fn a_decimal_mark_does_not_change_cells_that_are_numbers() {
    let file = save(workbook(&table("x,y", |i| format!("1.{},{i}.5", 101 + 2 * mixed(i))), &[]));
    let splits = |decimal| {
        let table =
            Table::read(&file.path, &Spelling { decimal, ..Spelling::default() }, &target("y"));
        Prepared::new(&table.unwrap(), Shares::default(), 1).unwrap().coding.inputs
    };
    assert_eq!(splits(Some(model::Decimal::Comma)), splits(None));
}
