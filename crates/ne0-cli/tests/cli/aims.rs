//! Sharp nodes, look-up tables, high effort, monotone columns, counts, quantiles and intervals.

use model::{Model, Precision};
use serde_json::Value;

use crate::{Desk, generated::Dice};

fn score(fit: &Value, whose: &str, name: &str) -> f64 {
    fit["scores"][whose][name].as_f64().unwrap()
}

fn model(desk: &Desk) -> Model {
    Model::load(&desk.path("run/model.json")).unwrap()
}

fn flash(fit: &Value) -> u64 {
    fit["front"].as_array().unwrap().last().unwrap()["flash"].as_u64().unwrap()
}

/// By Knuth's product of uniform numbers.
fn poisson(dice: &mut Dice, mean: f64) -> usize {
    let mut log = 0.0;
    let is_within = |_: &usize| {
        log -= libm::log(dice.uniform(0.0, 1.0));
        log < mean
    };
    (0..).take_while(is_within).count()
}

#[test]
fn a_step_within_one_category_is_learned_to_the_noise() {
    let desk = Desk::with_table("smokes,mass,age,y", 1500, |_, dice| {
        let (smokes, mass, age) =
            (dice.uniform(0.0, 1.0) < 0.3, dice.uniform(18.0, 45.0), dice.uniform(18.0, 65.0));
        let y = 0.2 * age + 20.0 * f64::from(smokes && mass > 30.0) + dice.normal();
        format!("{},{mass:.1},{age:.0},{y:.2}", if smokes { "yes" } else { "no" })
    });
    let (fit, _) = desk.fit("");
    assert!(score(&fit, "model", "mae") < 0.95 && fit["edges"].as_u64() < Some(30), "{fit}");
}

/// 300 shops of about 8 rows each, whose effects have this deviation beside a noise of 1.
fn shops(effect: f64) -> Desk {
    Desk::with_table("shop,x,y", 2400, |_, dice| {
        let (shop, x) = (dice.uniform(0.0, 300.0).floor(), dice.normal());
        let own = effect * std::f64::consts::SQRT_2 * libm::sin(shop * shop);
        format!("s{shop},{x:.3},{:.3}", 3.0 * x + own + dice.normal())
    })
}

#[test]
fn many_categories_cost_one_edge_and_their_table_is_not_trusted_for_having_seen_the_rows() {
    let desk = shops(2.0);
    let (fit, notes) = desk.fit("--category shop");
    assert!(notes.contains("look-up table: \"shop\""), "{notes}");
    assert!(score(&fit, "model", "rmse") < 1.35 && fit["edges"].as_u64() < Some(15), "{fit}");
    let (unknown, _) = desk.predict("shop,x\nelsewhere,1\n");
    assert!((unknown[0] - 3.0).abs() < 0.3, "{unknown:?}");

    // With its own row in its mean, a shop would seem to explain a sixth of the noise.
    let (fit, _) = shops(0.2).fit("--category shop");
    assert!(score(&fit, "model", "rmse") < 1.04 * score(&fit, "linear", "rmse").min(1.05), "{fit}");
}

/// A chessboard has far more detail than one search pays for.
fn patches() -> Desk {
    Desk::with_table("a,b,y", 3000, |_, dice| {
        let (a, b) = (dice.uniform(0.0, 6.0), dice.uniform(0.0, 6.0));
        let cell = 7.0 * a.floor() + b.floor();
        format!("{a:.3},{b:.3},{:.3}", a + libm::sin(cell * cell) + 0.2 * dice.normal())
    })
}

#[test]
fn high_effort_uses_the_room_that_it_is_given_and_no_more() {
    let desk = patches();
    let (normal, _) = desk.fit("--set stop.work=2");
    let (high, _) = desk.fit("--effort high --set stop.work=4 --max-bytes 9000 --threads 2");
    assert!(
        score(&high, "model", "rmse") < 0.8 * score(&normal, "model", "rmse"),
        "{high} {normal}"
    );
    assert!((2000..=9000).contains(&flash(&high)), "{high}");
    assert!(desk.read("run/lineage.csv").contains("boost"));
    desk.ok("fit t.csv --target y --seed 100 --out one --effort high --set stop.work=4 --max-bytes 9000 --threads 1");
    desk.assert_same("run/model.json", "one/model.json");
    desk.ok("resume one");
    desk.assert_same("run/model.json", "one/model.json");

    let (small, _) = desk.fit("--effort high --set stop.work=4 --max-bytes 600");
    assert!(
        flash(&small) <= 600 && score(&small, "model", "rmse") < score(&small, "linear", "rmse"),
        "{small}"
    );
    desk.fails("run xor --effort high", "is for the guided search on a table");
}

#[test]
fn a_monotone_column_is_so_everywhere_in_every_precision() {
    // The target goes against both wishes in places.
    let row = |_, dice: &mut Dice| {
        let [up, down, other] = [(); 3].map(|()| dice.uniform(-3.0, 3.0));
        let y = up + 2.0 * libm::sin(2.0 * up) - down * (1.0 + other) + 0.3 * dice.normal();
        (format!("{up:.3},{down:.3},{other:.3}"), y)
    };
    let numbers = Desk::with_table("up,down,other,y", 1500, |at, dice| {
        let (inputs, y) = row(at, dice);
        format!("{inputs},{y:.3}")
    });
    let classes = Desk::with_table("up,down,other,y", 1500, |at, dice| {
        let (inputs, y) = row(at, dice);
        format!("{inputs},{}", if y > 2.0 { "alarm" } else { "fine" })
    });
    for (desk, effort) in [(&numbers, "normal"), (&numbers, "high"), (&classes, "high")] {
        let (fit, _) = desk
            .fit(&format!("--increasing U-P --decreasing 2 --effort {effort} --set stop.work=3"));
        assert_eq!(fit["scores"]["against_linear"], "better");
        let model = model(desk);
        let (mut full, mut whole) = (model.predictor(), model.compact(Precision::I16).unwrap());
        let used = model.used_inputs();
        assert!(used.contains(&0) && used.contains(&1));
        for (column, sign) in [(0, 1.0), (1, -1.0)] {
            for others in [-20.0, -2.5, -1.0, 0.3, 2.0, 9.0] {
                let mut last = [f64::MIN; 2];
                for step in -600..600 {
                    let mut row = [others, -others, others];
                    row[column] = sign * f64::from(step) / 50.0;
                    let now = [
                        full.predict(&row).unwrap().values[0],
                        whole.predict(&row).unwrap().values[0],
                    ];
                    assert!(
                        now[0] >= last[0] - 1e-5 && now[1] >= last[1],
                        "{row:?}: {last:?} {now:?}"
                    );
                    last = now;
                }
            }
        }
    }
    numbers.fails("fit t.csv --target y --increasing up --preset paper", "only the guided search");
    numbers.fails("fit t.csv --target y --increasing up --decreasing up", "two roles");
    numbers.fails("fit t.csv --target y --increasing upp", "\"down\", \"other\"");
    numbers.fails("fit t.csv --target y --increasing y", "\"y\" is no input of numbers");
    numbers.ok("resume run");
}

#[test]
fn counts_follow_their_rate_and_their_exposure() {
    let rate = |x: f64| 0.3 * libm::exp(0.8 * x);
    let desk = Desk::with_table("x,years,y", 6000, |_, dice| {
        let (x, years) = (dice.uniform(-1.5, 1.5), dice.uniform(0.05, 2.0));
        format!("{x:.3},{years:.3},{}", poisson(dice, years * rate(x)))
    });
    assert!(desk.fit("--set stop.work=1").1.contains("taken as numbers"));
    let (fit, _) = desk.fit("--loss poisson --exposure years");
    assert!(score(&fit, "model", "deviance") < 0.9 * score(&fit, "constant", "deviance"), "{fit}");
    let (found, _) = desk.predict("x,years\n-1,1\n1,1\n1,0.5\n1,0\n");
    for (found, expected) in found.iter().zip([rate(-1.0), rate(1.0)]) {
        assert!((found / expected - 1.0).abs() < 0.15, "{found} {expected}");
    }
    assert!((found[1] / found[2] - 2.0).abs() < 1e-4 && found[3] < 1e-4, "{found:?}");
    let model = model(&desk);
    for precision in [Precision::F32, Precision::I16] {
        let small = model.compact(precision).unwrap().predict(&[1.0, 0.5]).unwrap().values[0];
        assert!((small / found[2] - 1.0).abs() < 0.02, "{small} {found:?}");
    }
    let (printed, notes) = desk.both("export run --precision i16 -o counts.c");
    assert!(!(printed + &notes).contains("beyond"));
    desk.fails("fit t.csv --target x --loss poisson", "\"x\" is blank or negative in line");
    let notes = desk.predict("x,years\n1,-1\n1,\n1,1000\n").1;
    assert!(notes.contains("2 in \"years\"") && !notes.contains("guesses"), "{notes}");
    desk.ok("resume run");
    desk.write("zero.csv", &(desk.read("t.csv") + "0.5,0,2\n"));
    desk.fails("fit zero.csv --target y --exposure years", "line 6002 has a count");
}

#[test]
fn a_blank_exposure_gives_the_rate_in_each_precision_and_none_is_no_outlier() {
    let desk = Desk::with_table("x,people,y", 1000, |row, dice| {
        let (x, people) = (dice.uniform(-1.0, 1.0), dice.uniform(5e4, 9e4).round());
        let people = if row % 100 == 0 { 0.0 } else { people };
        format!("{x:.3},{people},{}", poisson(dice, people * 1e-4 * libm::exp(x)))
    });
    let (printed, notes) = desk.both("fit t.csv --target y --exposure people --out run");
    assert!(!(printed + &notes).contains("outlier"));
    let model = model(&desk);
    let rate = model.predictor().predict(&[0.5, f64::NAN]).unwrap().values[0];
    assert!((rate / (1e-4 * libm::exp(0.5)) - 1.0).abs() < 0.1, "{rate}");
    for (precision, slack) in [(Precision::F32, 1e-3 * rate), (Precision::I16, 2e-3)] {
        let small = model.compact(precision).unwrap().predict(&[0.5, f64::NAN]).unwrap().values[0];
        assert!((small - rate).abs() < slack, "{small} {rate}");
    }
}

#[test]
fn a_missing_number_with_a_decimal_comma_is_missing_in_the_exports() {
    let desk = Desk::with_table("x;y", 300, |row, dice| {
        let x = dice.uniform(0.0, 10.0);
        format!("{:.1};{:.1}", if row % 30 == 0 { -9.9 } else { x }, 2.0 * x).replace('.', ",")
    });
    desk.fit("--missing=-9,9 --generations 2");
    let model = model(&desk);
    let mut small = model.compact(Precision::F32).unwrap();
    let [coded, blank] = [-9.9, f64::NAN].map(|x| small.predict(&[x]).unwrap().values[0]);
    assert_eq!(coded, blank);
}

/// The noise grows tenfold with a column that has no effect on the mean.
fn uneven_noise() -> Desk {
    Desk::with_table("x,spread,y", 8000, |_, dice| {
        let (x, spread) = (dice.uniform(0.0, 10.0), dice.uniform(0.2, 2.0));
        format!("{x:.3},{spread:.3},{:.3}", x + spread * (1.0 + dice.normal()) - 20.0)
    })
}

#[test]
fn a_quantile_is_that_of_the_noise() {
    let desk = uneven_noise();
    let (fit, _) = desk.fit("--quantile 0.9");
    assert!((score(&fit, "model", "below") - 0.9).abs() < 0.03, "{fit}");
    // A Gaussian's is 1.28 deviations above its mean.
    for (found, spread) in desk.predict("x,spread\n5,0.4\n5,1.8\n").0.into_iter().zip([0.4, 1.8]) {
        assert!((found + 15.0 - 2.28 * spread).abs() < 0.15, "{found}");
    }
    desk.fails("predict run new.csv --interval 0.9", "has no intervals");
    desk.fails("fit t.csv --target y --quantile 90", "such as 0.9");
}

#[test]
fn an_interval_is_as_wide_as_the_noise() {
    let desk = uneven_noise();
    desk.fit("");
    desk.write("new.csv", "x,spread\n5,0.45\n5,1.75\n");
    for (line, spread) in
        desk.ok("predict run new.csv --interval 0.9").lines().skip(1).zip([0.45, 1.75])
    {
        let cells = Vec::from_iter(line.split(',').map(|it| it.parse::<f64>().unwrap()));
        assert!(((cells[2] - cells[1]) / (2.0 * 1.645 * spread) - 1.0).abs() < 0.25, "{line}");
    }
}

#[test]
fn rows_on_a_floor_leave_the_others_their_share_of_the_cover() {
    let mean = |x: f64| 50.0 * (x - 6.0).max(0.0);
    let row = |dice: &mut Dice| {
        let x = dice.uniform(0.0, 10.0);
        (x, (mean(x) + dice.normal() * mean(x).min(5.0)).max(0.0))
    };
    let desk = Desk::with_table("x,y", 10_000, |_, dice| {
        let (x, y) = row(dice);
        format!("{x:.3},{y:.3}")
    });
    desk.fit("--no-log");
    desk.write("new.csv", "x\n7.5\n8.5\n9.5\n");
    let printed = desk.ok("predict run new.csv --interval 0.9");
    let width = |line: &str| {
        let cells = Vec::from_iter(line.split(',').map(|it| it.parse::<f64>().unwrap()));
        cells[2] - cells[1]
    };
    // If the 60% of the rows that cannot miss counted, it would hold 75% here, and be 0.7 as wide.
    let widths: f64 = printed.lines().skip(1).map(width).sum();
    assert!((widths / 3.0 / (2.0 * 1.645 * 5.0) - 1.0).abs() < 0.12, "{printed}");
}

#[test]
fn a_rare_class_is_judged_by_its_log_loss() {
    let desk = Desk::with_table("x,z,y", 3000, |_, dice| {
        let x = dice.normal();
        format!(
            "{x:.3},{:.3},{}",
            dice.normal(),
            if x + dice.normal() > 2.3 { "yes" } else { "no" }
        )
    });
    let printed = desk.ok("fit t.csv --target y --out run");
    assert!(printed.find("Log loss").unwrap() < printed.find("Error in %").unwrap(), "{printed}");
    assert!(printed.contains("Test log loss  Test AUC"), "{printed}");
    let report = desk.read("run/report.html");
    assert!(report.contains("rows its log loss is") && !report.contains("is right for"));
}

#[test]
fn a_limit_of_bytes_counts_on_short_weights_and_the_winner_has_them() {
    let desk = patches();
    let (fit, _) = desk.fit("--set stop.work=4 --max-bytes 640");
    let wide = model(&desk).with_short_weights(false).footprint().unwrap().flash;
    assert!(flash(&fit) <= 640 && wide > 640, "{wide} {fit}");
    assert!(desk.ok("export run --format c --max-bytes 640").contains("int16_t inputs"));
}

#[test]
fn weights_that_cancel_keep_their_two_bytes_under_a_limit() {
    // The target is in the small differences of pairs of columns.
    let names = String::from_iter((0..20).map(|at| format!("a{at},b{at},")));
    let desk = Desk::with_table(&(names + "y"), 2000, |_, dice| {
        let pairs = Vec::from_iter((0..20).map(|_| [dice.normal(), 0.01 * dice.normal()]));
        let cells =
            String::from_iter(pairs.iter().map(|[a, gap]| format!("{a:.5},{:.5},", a + gap)));
        let sum: f64 = pairs.iter().map(|it| 100.0 * it[1]).sum();
        format!("{cells}{:.4}", sum + dice.normal())
    });
    let (fit, _) = desk.fit("--set stop.work=2 --max-bytes 430");
    assert!(flash(&fit) <= 430 && fit["edges"].as_u64() > Some(30), "{fit}");
    assert!(!model(&desk).has_short_weights());
}

#[test]
fn a_linear_winner_that_a_limit_has_cut_is_not_praised() {
    let desk = Desk::with_table("a,b,c,y", 500, |_, dice| {
        let [a, b, c] = [(); 3].map(|()| dice.normal());
        format!("{a:.3},{b:.3},{c:.3},{:.3}", a + b + c + 0.1 * dice.normal())
    });
    let printed = desk.ok("fit t.csv --target y --out run --max-edges 2");
    assert!(printed.contains("does worse than the linear model"), "{printed}");
}

#[test]
fn the_linear_baseline_finds_a_rare_class_along_a_skewed_column() {
    let desk = Desk::with_table("x,z,y", 4000, |_, dice| {
        let (log, z) = (0.6 * dice.normal(), dice.normal());
        let odds = libm::exp(-5.5 + 2.5 * log + 0.8 * z);
        let fails = dice.uniform(0.0, 1.0 + odds) < odds;
        format!("{:.3},{z:.3},{}", libm::exp(log), if fails { "fail" } else { "ok" })
    });
    let (fit, _) = desk.fit("--no-warp --set stop.work=1");
    assert!(score(&fit, "linear", "auc") > 0.75, "{fit}");
}

#[test]
fn the_paper_preset_gives_many_categories_their_flags() {
    let desk = shops(2.0);
    desk.fit("--category shop --preset paper --evaluations 200");
    assert!(model(&desk).coding().width() > 17);
    desk.ok("fit t.csv --target y --category shop --evaluations 200 --out run --force");
    assert_eq!(model(&desk).coding().width(), 2);
}
