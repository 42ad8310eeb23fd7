//! Whole reports, read back by an XML parser and by a browser.

mod browser;
mod samples;

use roxmltree::{Document, Node, ParsingOptions};

fn parse(html: &str) -> Document<'_> {
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    Document::parse_with_options(html, options).unwrap()
}

fn sample(name: &str) -> String {
    samples::all().into_iter().find(|sample| sample.0 == name).unwrap().1.page().html()
}

#[test]
fn every_report_is_well_formed_small_and_self_contained() {
    for (name, report) in samples::all() {
        let html = report.page().html();
        assert!(html.len() < 150_000, "{name} takes {} bytes", html.len());
        for attribute in parse(&html).descendants().flat_map(|node| node.attributes()) {
            assert!(!["href", "src"].contains(&attribute.name()), "{name} links to a file");
            let value = attribute.value();
            assert!(!value.contains("NaN") && !value.contains("inf"), "{name} draws at {value}");
        }
    }
}

#[test]
fn users_text_stays_text() {
    let html = sample("long");
    let page = parse(&html);
    assert!(!page.descendants().any(|node| node.has_tag_name("b")));
    for tag in ["h1", "dt", "dd", "td", "text"] {
        let holds_it =
            |node: Node| node.has_tag_name(tag) && node.text() == Some(samples::AWKWARD_NAME);
        assert!(page.descendants().any(holds_it), "no <{tag}> holds the name");
    }
}

#[test]
fn a_report_states_its_runs_figures() {
    let pooled = sample("pooled");
    assert!(pooled.contains("<dt>Solved</dt><dd>1 of 5</dd>"));
    assert!(pooled.contains("<dt>Evaluations (mean)</dt><dd>45,050</dd>"));
    assert!(pooled.contains("The winner (seed 1)"));
    assert!(sample("long").contains("2 of 3 pellets in 39 steps"));
    assert!(sample("empty-log-no-edges").contains("No mutation lies on the way"));
}

#[test]
fn a_noisy_report_has_a_goal_and_a_verdict_and_ranks_no_luck() {
    let (noisy, plain) = (sample("noisy"), sample("long"));
    assert!(noisy.contains("Not solved. The goal is 0.001.") && noisy.contains(">goal</text>"));
    for part in ["mattered most", "Worst gain"] {
        assert!(plain.contains(part) && !noisy.contains(part), "{part}");
    }
}

#[test]
fn the_worst_and_the_best_gain_of_pooled_runs_did_happen() {
    let (_, report) = samples::all().into_iter().find(|sample| sample.0 == "pooled").unwrap();
    let entries = report.runs.iter().flat_map(|run| &run.lineage).filter(|it| it.operator == 0);
    let mut gains = Vec::from_iter(entries.map(|entry| entry.gain));
    gains.sort_by(f64::total_cmp);
    let html = report.page().html();
    let row = html
        .lines()
        .find(|it| it.starts_with(&format!("<tr><td>{}<", report.operators[0].label())))
        .unwrap();
    let cells = Vec::from_iter(row.split("</td><td>"));
    assert_eq!([cells[3], cells[5]], [gains[0], gains[gains.len() - 1]].map(report::number));
}

#[test]
fn every_edge_of_a_large_network_is_drawn() {
    let samples = samples::all();
    let (_, report) = samples.iter().find(|sample| sample.0 == "200-edges").unwrap();
    let edges = report.runs[0].network.pruned().edges().len();
    assert!(edges >= 200);
    assert_eq!(report.page().html().matches(" → ").count(), edges);
}

#[test]
#[ignore = "needs chromium"]
fn chromium_shows_every_label_whole_and_apart() {
    browser::assert_legible(&String::from_iter(
        samples::all().iter().map(|(_, it)| it.page().html()),
    ));
}
