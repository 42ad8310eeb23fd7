//! Marks land where their numbers say.

use report::{Axis, Chart, Table, number};
use roxmltree::Document;

/// The points of each path that has this attribute.
fn paths(chart: &Chart, attribute: (&str, &str)) -> Vec<Vec<(f64, f64)>> {
    let svg = chart.svg().to_string();
    let point =
        |pair: &str| pair.split_once(',').map(|(x, y)| (x.parse().unwrap(), y.parse().unwrap()));
    let document = Document::parse(&svg).unwrap();
    let paths =
        document.descendants().filter(|node| node.attribute(attribute.0) == Some(attribute.1));
    paths
        .map(|path| path.attribute("d").unwrap()[1..].split(' ').filter_map(point).collect())
        .collect()
}

fn line(chart: &Chart) -> Vec<(f64, f64)> {
    paths(chart, ("stroke-width", "1.8")).remove(0)
}

fn grid_heights(chart: &Chart) -> Vec<f64> {
    paths(chart, ("stroke", "#e4e7eb")).iter().map(|line| line[0].1).collect()
}

#[test]
fn points_lie_on_their_ticks_grid_lines() {
    for (axis, values) in [("y".into(), [0.0, 5.0, 2.0]), (Axis::log("y"), [1.0, 1e5, 100.0])] {
        let chart = Chart::new("", "x", axis).line("", [0.0, 1.0, 2.0].into_iter().zip(values));
        let (grid, heights) = (grid_heights(&chart), line(&chart).into_iter().map(|p| p.1));
        assert_eq!(heights.collect::<Vec<_>>(), [grid[0], grid[5], grid[2]]);
    }
}

#[test]
fn thinning_keeps_a_single_spike() {
    let points = (0..100_000).map(|i| (f64::from(i), f64::from(i == 54_321)));
    let chart = Chart::new("", "x", "y").line("", points);
    let drawn = line(&chart);
    assert!(drawn.len() <= 5, "{drawn:?}");
    assert_eq!(drawn.iter().map(|p| p.1).reduce(f64::min), grid_heights(&chart).last().copied());
}

#[test]
fn bars_stack_and_histograms_count_in_percent() {
    let bars = Chart::new("", "x", "y").bars("a", 1.0, [(0.0, 20.0)]).bars("b", 1.0, [(0.0, 30.0)]);
    let histogram = Chart::new("", "x", "y").histogram("", &[0.1, 0.9, 1.0, 7.0], (0.0, 1.0), 2);
    for chart in [bars, histogram] {
        let svg = chart.svg().to_string();
        assert!(svg.contains(">50</text>") && !svg.contains(">60</text>"), "{svg}");
    }
}

#[test]
fn extreme_and_constant_values_stay_inside_the_picture() {
    let values = [0.0, -1.0, 5e-324, 1e-300, 1.0, 1.0 + 1e-15, 9e299, -9e299];
    for (a, b) in values.into_iter().flat_map(|a| values.map(|b| (a, b))) {
        for axis in ["y".into(), Axis::count("y"), Axis::log("y")] {
            let chart = Chart::new("", "x", axis).line("", [(0.0, a), (1.0, b), (2.0, f64::NAN)]);
            for (_, y) in paths(&chart, ("fill", "none")).concat() {
                assert!((0.0..300.0).contains(&y), "{a} and {b} reach {y}");
            }
        }
    }
}

#[test]
fn numbers_read_well() {
    let values = [0.0, 89.0, 0.012_345_6, -1234.4, 12_345_678.0, 999.96, 1.2e-7, 1e12];
    let expected = ["0", "89", "0.01235", "−1,234", "12,345,678", "1,000", "1.2e−7", "1e12"];
    assert_eq!(values.map(number), expected);
}

#[test]
fn markdown_tables_line_up() {
    let mut table = Table::new(["Task", "±"]);
    table.row(["a|b", "1 ± 2"]).row(["c"]);
    let expected = "| Task | ±     |\n| ---- | ----- |\n| a\\|b | 1 ± 2 |\n| c    |       |\n";
    assert_eq!(table.markdown(), expected);
}

#[test]
fn later_columns_take_the_length_of_the_first() {
    let mut table = report::Table::default();
    table.column("a", [1, 2]);
    table.column("short", [3]);
    table.column("long", [4, 5, 6]);
    let mut expected = report::Table::new(["a", "short", "long"]);
    expected.row(["1", "3", "4"]).row(["2", "", "5"]);
    assert_eq!(table, expected);
}
