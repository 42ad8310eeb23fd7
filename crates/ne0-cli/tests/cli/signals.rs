//! `fit --sequence` on classes, and `--max-bytes`.

use std::fs;

use serde_json::{Value, json};

use crate::{Desk, browser};

const FIT: &str = "--sequence --generations 10 --threads 1";
const LABELS: [&str; 3] = ["high", "low", "quiet"];

/// A tone of the class's pitch in a little noise, or the noise alone.
fn sound(class: usize, rows: usize, seed: usize) -> Vec<f64> {
    let sample = |row: usize| {
        let noise = ((row + 1000 * seed) as u32)
            .wrapping_mul(0x9e37_79b9)
            .rotate_left(13)
            .wrapping_mul(0x85eb_ca6b)
            >> 24;
        let tone = libm::sin([2.0, 0.6, 0.0][class] * (row + seed) as f64);
        (1000.0 * (tone + f64::from(noise) / 500.0)).round() / 1000.0
    };
    (0..rows).map(sample).collect()
}

/// Recordings of different lengths, class by class.
fn takes(each: usize, seed: usize) -> Vec<(usize, Vec<f64>)> {
    (0..3 * each).map(|at| (at / each, sound(at / each, 40 + at % 7, seed + at))).collect()
}

fn long(
    takes: &[(usize, Vec<f64>)],
    header: &str,
    line: impl Fn(usize, &str, f64) -> String,
) -> String {
    let rows = takes
        .iter()
        .enumerate()
        .flat_map(|(at, (class, all))| all.iter().map(move |&it| (at, LABELS[*class], it)));
    format!(
        "{header}\n{}",
        String::from_iter(rows.map(|(at, label, it)| line(at, label, it) + "\n"))
    )
}

fn archive(takes: &[(usize, Vec<f64>)]) -> String {
    let line = |(class, all): &(usize, Vec<f64>)| {
        format!(
            "{}:{}\r\n",
            Vec::from_iter(all.iter().map(f64::to_string)).join(","),
            LABELS[*class]
        )
    };
    format!(
        "# A remark\n@problemName Tones\n@classLabel true high low quiet\n@data\n{}",
        String::from_iter(takes.iter().map(line))
    )
}

/// Stretches of 300 rows at 100 Hz, with 20 rows between them that have no label.
fn stream(stretches: usize, seed: usize) -> String {
    let rows = (0..stretches).flat_map(|at| {
        let labelled = move |(row, it)| (it, if row < 300 { LABELS[at % 3] } else { "" });
        sound(at % 3, 320, seed + at).into_iter().enumerate().map(labelled)
    });
    let line = |(row, (it, label))| {
        format!("10:{:02}:{:02}.{:02},{it},{label}\n", row / 6000, row / 100 % 60, row % 100_usize)
    };
    format!("time,x,pitch\n{}", String::from_iter(rows.enumerate().map(line)))
}

fn fit(desk: &Desk, arguments: &str) -> Value {
    desk.json(&format!("fit {arguments} {FIT}")).remove(0)
}

fn said(desk: &Desk, arguments: &str) -> String {
    let output = desk
        .shell(&format!("ne0 fit {arguments} --sequence --generations 2 --out said --force 2>&1"));
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn classes(desk: &Desk, arguments: &str) -> Vec<String> {
    desk.ok(&format!("predict {arguments}"))
        .lines()
        .skip(1)
        .map(|it| it.split(',').next().unwrap().into())
        .collect()
}

#[test]
fn a_long_table_a_folder_and_an_archive_give_one_model() {
    let (desk, all, new) = (Desk::new(), takes(12, 0), takes(5, 100));
    desk.write(
        "long.csv",
        &long(&all, "take,class,dim_0", |at, label, it| format!("{at},{label},{it}")),
    );
    // Takes may be counted anew for each class, and a label may stand only in a take's last row.
    let mut lines = Vec::from_iter(
        long(&all, "take,class,dim_0", |at, _, it| format!("{},,{it}", at % 12))
            .lines()
            .map(String::from),
    );
    all.iter().fold(0, |end, (class, rows)| {
        lines[end + rows.len()] =
            lines[end + rows.len()].replace(",,", &format!(",{},", LABELS[*class]));
        end + rows.len()
    });
    desk.write("sparse.csv", &lines.join("\n"));
    desk.write("tones.ts", &archive(&all));
    for (at, take) in all.iter().enumerate() {
        let folder = format!("folder/{}", LABELS[take.0]);
        fs::create_dir_all(desk.path(&folder)).unwrap();
        desk.write(
            &format!("{folder}/{at:02}.CSV"),
            &long(std::slice::from_ref(take), "dim_0", |_, _, it| it.to_string()),
        );
    }
    desk.write("folder/README.txt", "Three tones.\n");
    desk.write("folder/high/.DS_Store", "\0");
    desk.write("new.ts", &archive(&new));

    let by_take = "--target class --recording take";
    let sources = [
        "tones.ts".into(),
        "folder".into(),
        format!("long.csv {by_take}"),
        format!("sparse.csv {by_take}"),
    ];
    let found = sources.map(|source| {
        assert_eq!(fit(&desk, &format!("{source} --out run --force"))["signals"]["decisions"], 6);
        desk.ok("predict run new.ts")
    });
    assert!(found.iter().all(|it| *it == found[0]));
    assert_eq!(classes(&desk, "run new.ts"), Vec::from_iter(new.iter().map(|it| LABELS[it.0])));

    // A long table gets a row for each row, and each recording starts afresh.
    desk.write("new.csv", &long(&new, "take,dim_0", |at, _, it| format!("{},{it}", at % 2)));
    let rows = desk.ok("predict run new.csv");
    let (rows, mut end) = (Vec::from_iter(rows.lines()), 0);
    let lasts = new.iter().map(|it| (end += it.1.len(), rows[end]).1);
    assert_eq!(Vec::from_iter(lasts), Vec::from_iter(found[0].lines().skip(1)));
    assert_eq!(rows.len(), end + 1);

    fit(&desk, "folder --out run --force");
    desk.write("folder/low/more.csv", "dim_0\n1\n");
    desk.fails("resume run --generations 11", "not the data that the run began with");
}

#[test]
fn a_stream_is_scored_as_its_predictions_show() {
    let desk = Desk::new();
    desk.write("log.csv", &stream(12, 0));
    desk.write("new.csv", &stream(9, 50));
    let scores = &fit(&desk, "log.csv --target pitch --test new.csv --out run")["signals"];
    let found = classes(&desk, "run new.csv");
    assert_eq!(
        (found.len(), &scores["window"], &scores["decisions"]),
        (9 * 320, &json!(64), &json!(9 * (300 - 64)))
    );

    let stretches = || found.chunks(320).zip(LABELS.iter().cycle());
    let wrong: usize =
        stretches().map(|(all, label)| all[64..300].iter().filter(|it| it != label).count()).sum();
    let mut delays = Vec::from_iter(
        stretches().map(|(all, label)| all.iter().position(|it| it == label).unwrap()),
    );
    delays.sort_unstable();
    assert!(
        (scores["error"].as_f64().unwrap() - 100.0 * wrong as f64 / 2124.0).abs() < 1e-9
            && wrong < 40,
        "{wrong}"
    );
    assert_eq!(
        (&scores["delay"], &scores["false_alarms_an_hour"]),
        (&json!(delays[4]), &json!(0.0))
    );
    // No flicker: at most one other class on the way from one to the next.
    assert!(found.chunk_by(|a, b| a == b).count() <= 2 * 9);

    // A row's class does not depend on later rows.
    desk.write("start.csv", &Vec::from_iter(stream(9, 50).lines().take(501)).join("\n"));
    assert_eq!(classes(&desk, "run start.csv"), found[..500]);
}

#[test]
fn a_class_that_only_its_recording_or_its_person_gives_away_scores_no_better_than_chance() {
    // Each person has a level of their own, and a class that nothing else shows.
    let (desk, class) = (Desk::new(), |person: usize| person * 7 / 3 % 2);
    let rows = (0..40 * 4).flat_map(|take| {
        let line = move |it: f64| {
            format!(
                "{},{take},{},{:.3}\n",
                take / 4,
                LABELS[class(take / 4)],
                it + (take / 4) as f64
            )
        };
        sound(2, 20, take).into_iter().map(line)
    });
    desk.write("takes.csv", &format!("person,take,class,x\n{}", String::from_iter(rows)));
    let run =
        fit(&desk, "takes.csv --target class --recording take --group person --test-share 0.4");
    let counts = run["signals"]["classes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["count"].as_u64().unwrap());
    assert!(counts.clone().all(|it| it % 4 == 0) && counts.sum::<u64>() == 64, "{run}");
    assert!(run["test_error"].as_f64().unwrap() > 25.0, "{run}");
}

#[test]
fn tags_are_no_inputs_and_hard_classes_are_named() {
    let (desk, mut all) = (Desk::new(), takes(12, 0));
    let header = "take,who,code,class,x";
    let line =
        |at: usize, label: &str, it: f64| format!("{at},{},{},{label},{it}", at % 4, label.len());
    desk.write("tags.csv", &long(&all, header, line));
    let text = said(&desk, "tags.csv --target class --recording take");
    assert!(
        text.contains("same \"who\" stay on one side")
            && text.contains("\"code\" changes only with"),
        "{text}"
    );
    assert!(said(&desk, "tags.csv --target class").contains("--recording \"take\""));

    let text = said(&desk, "tags.csv --target class --recording take --test tags.csv");
    assert!(text.matches("flatter the score: 36 of 36").count() == 2, "{text}");
    desk.write("typo.csv", &desk.read("tags.csv").replacen(",low,", ",lo,", 1));
    assert!(said(&desk, "typo.csv --target class --recording take").contains("first in number 13"));

    all.truncate(25);
    desk.write("rare.ts", &archive(&all));
    let text = said(&desk, "rare.ts");
    assert!(
        text.contains("to be learned well: \"quiet\"") && text.contains("no test rows: \"quiet\""),
        "{text}"
    );
    desk.write("two.ts", &archive(&all[..24]));
    let text = said(&desk, "two.ts --test rare.ts");
    assert!(
        text.contains("only in the test, and count as errors: \"quiet\"")
            && text.contains("never finds \"quiet\""),
        "{text}"
    );
    desk.write("log.csv", &stream(12, 0));
    let text = said(&desk, "log.csv --target pitch --window 400");
    assert!(
        text.contains("over within one window") && text.contains("too few recordings to hold"),
        "{text}"
    );
}

#[test]
fn mistakes_are_named() {
    let desk = Desk::new();
    desk.write("log.csv", &stream(3, 0));
    desk.write("bad.ts", &(archive(&takes(4, 0)) + "1,2:3,4:high\n"));
    fs::create_dir(desk.path("empty")).unwrap();
    desk.fails("fit log.csv --sequence", "a target must be named");
    desk.fails(
        "fit log.csv --sequence --target pitch --horizon 2",
        "neither forecast nor warmed up",
    );
    desk.fails("fit log.csv --sequence --target x --window 8", "only a classifier has a window");
    desk.fails("fit log.csv --sequence --target pitch --max-bytes 100", "even a constant takes");
    desk.fails("fit bad.ts --sequence", "line 17");
    desk.fails("fit bad.ts", "take --sequence");
    desk.fails("fit empty --sequence", "no table");
}

#[test]
fn the_example_tells_a_circle_from_its_mirror_image() {
    let desk = Desk::new();
    desk.write("gestures.csv", include_str!("../../../../datasets/gestures.csv"));
    let runs = desk.json(
        "fit gestures.csv --target gesture --sequence --recording take --test-share 0.4 --runs 3",
    );
    let mut errors = Vec::from_iter(runs.iter().map(|it| it["test_error"].as_f64().unwrap()));
    errors.sort_by(f64::total_cmp);
    assert!(errors[1] < 6.0, "{errors:?}");
}

#[test]
fn max_bytes_bounds_tables_plants_and_signals() {
    let desk = Desk::new();
    desk.write("throws.csv", include_str!("../../../../datasets/throws.csv"));
    desk.write(
        "heater.csv",
        &Vec::from_iter(include_str!("../../../../datasets/heater.csv").lines().take(900))
            .join("\n"),
    );
    desk.write("gestures.csv", include_str!("../../../../datasets/gestures.csv"));
    for source in [
        "throws.csv --target distance",
        "heater.csv --target temperature --sequence",
        "gestures.csv --target gesture --sequence --recording take",
    ] {
        let flash = |limit: &str| {
            let run = desk
                .json(&format!("fit {source} --generations 10 --out run --force {limit}"))
                .remove(0);
            let (front, own) = (run["front"].as_array().unwrap(), run["flash"].as_u64().unwrap());
            (
                front.iter().map(|it| it["flash"].as_u64().unwrap()).max().unwrap().max(own),
                own,
                run["edges"].as_u64().unwrap(),
            )
        };
        let (_, free, _) = flash("");
        assert_ne!(
            desk.ok(&format!("export run --format c --max-bytes {}", free - 1)),
            desk.ok("export run --format c --precision i16")
        );
        assert_eq!(
            desk.ok(&format!("export run --format c --max-bytes {free}")),
            desk.ok("export run --format c --precision i16")
        );
        let (most, _, edges) = flash(&format!("--max-bytes {}", free - 60));
        assert!(most <= free - 60 && edges > 5, "{source}: {most} of {free}, {edges}");
    }
}

#[test]
fn a_run_resumes_with_the_same_bits_at_any_thread_count_and_reports_without_its_data() {
    let desk = Desk::new();
    desk.write("tones.ts", &archive(&takes(8, 0)));
    desk.ok("fit tones.ts --sequence --max-bytes 640 --generations 6 --threads 2 --out whole");
    desk.ok("fit tones.ts --sequence --max-bytes 640 --generations 3 --threads 1 --out parts");
    desk.ok("resume parts --generations 6");
    desk.assert_same("whole/model.json", "parts/model.json");
    fs::remove_file(desk.path("tones.ts")).unwrap();
    desk.ok("report whole -o again.html");
    desk.assert_same("whole/report.html", "again.html");
}

#[test]
#[ignore = "needs Chromium"]
fn chromium_shows_the_report_of_a_stream() {
    let desk = Desk::new();
    desk.write("log.csv", &stream(12, 0).replace("quiet", "<b>quiet"));
    fit(&desk, "log.csv --target pitch --out run");
    let page = desk.read("run/report.html");
    assert!(
        ["Truth and prediction", "Percent of each class", "Periods, in seconds"]
            .iter()
            .all(|it| page.contains(it))
    );
    assert!(!page.contains("<b>quiet"));
    browser::assert_legible(&page);
}

#[test]
#[ignore = "needs Arduino's AVR core and avr-gcc"]
fn export_to_arduino_builds_for_an_uno_with_its_tables_in_flash() {
    const BUILD: &str = r#"set -e
        avr=/usr/share/arduino/hardware/arduino/avr
        flags="-mmcu=atmega328p -DF_CPU=16000000L -DARDUINO=10819 -DDECIMAL_DIG=9 -Os -ffunction-sections -fdata-sections"
        flags="$flags -I$avr/cores/arduino -I$avr/variants/standard -Ilibrary/src"
        if [ ! -f core.a ]; then
            avr-gcc $flags -std=gnu11 -c $avr/cores/arduino/*.c
            avr-g++ $flags -std=gnu++11 -fpermissive -fno-exceptions -fno-threadsafe-statics -w -c $avr/cores/arduino/*.cpp
            avr-ar rcs core.a *.o
        fi
        avr-gcc $flags -std=gnu11 -Wall -Wextra -Werror -c library/src/ne0_m.c
        avr-g++ $flags -std=gnu++11 -Wall -Wextra -Werror -include Arduino.h -x c++ -c library/examples/m_serial/m_serial.ino
        avr-gcc $flags -Wl,--gc-sections m_serial.o ne0_m.o core.a -lm -o sketch.elf
        avr-size -A ne0_m.o"#;
    let desk = Desk::new();
    desk.write("log.csv", &stream(6, 0).replace("quiet", "7 \\$TITLE$ ??/"));
    desk.write("throws.csv", include_str!("../../../../datasets/throws.csv"));
    fit(&desk, "log.csv --target pitch --out stream");
    desk.ok("fit throws.csv --target distance --generations 5 --out table");
    desk.ok("run ant --generations 2 --out ant");
    for (run, precision) in [
        ("stream", ""),
        ("table", ""),
        ("ant", ""),
        ("stream", "--precision f32"),
        ("table", "--precision f32"),
    ] {
        desk.ok(&format!("export {run} --format arduino -o library --name m --force {precision}"));
        let output = desk.shell(BUILD);
        assert!(output.status.success(), "{run}: {}", String::from_utf8_lossy(&output.stderr));
        let sections = String::from_utf8(output.stdout).unwrap();
        let in_ram = sections
            .lines()
            .filter(|it| [".data", ".bss", ".rodata"].iter().any(|name| it.starts_with(name)));
        assert!(
            sections.contains(".progmem")
                && in_ram.into_iter().all(|it| it.split_whitespace().nth(1) == Some("0")),
            "{sections}"
        );
    }
    desk.write("library/examples/m_serial/m_serial.ino", "// Mine.");
    desk.ok("export stream --format arduino -o library --name m");
    assert_eq!(desk.read("library/examples/m_serial/m_serial.ino"), "// Mine.");
}
