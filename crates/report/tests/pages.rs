//! Whole reports, read back by an XML parser and by a browser.

mod samples;

use std::{fs, process::Command};

use roxmltree::{Document, Node, ParsingOptions};

fn parse(html: &str) -> Document<'_> {
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    Document::parse_with_options(html, options).unwrap()
}

fn sample(name: &str) -> String {
    samples::all().into_iter().find(|sample| sample.0 == name).unwrap().1.html()
}

#[test]
fn every_report_is_well_formed_small_and_self_contained() {
    for (name, report) in samples::all() {
        let html = report.html();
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
fn every_edge_of_a_large_network_is_drawn() {
    let samples = samples::all();
    let (_, report) = samples.iter().find(|sample| sample.0 == "200-edges").unwrap();
    let edges = report.runs[0].network.pruned().edges().len();
    assert!(edges >= 200);
    assert_eq!(report.html().matches(" → ").count(), edges);
}

/// Lists each label that leaves its picture or lies on another one, as the browser laid them out.
const INSPECTION: &str = r#"<script>
const faults = [];
for (const svg of document.querySelectorAll("svg")) {
  const frame = svg.getBoundingClientRect(), seen = [];
  if (frame.width < 300 || frame.height < 200) faults.push("tiny " + svg.ariaLabel);
  for (const text of svg.querySelectorAll("text:not(:empty)")) {
    const a = text.getBoundingClientRect();
    if (a.left < frame.left || a.right > frame.right || a.top < frame.top || a.bottom > frame.bottom)
      faults.push("cut off: " + text.textContent);
    if (text.hasAttribute("transform")) continue;
    if (seen.some(b => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom))
      faults.push("overlaps: " + text.textContent);
    seen.push(a);
  }
}
document.body.textContent = `${document.querySelectorAll("svg").length} pictures, faults: [${faults}]`;
</script>"#;

#[test]
#[ignore = "needs chromium"]
fn chromium_shows_every_label_whole_and_apart() {
    let folder = tempfile::tempdir().unwrap();
    let html: String = samples::all().iter().map(|(_, report)| report.html()).collect();
    let file = folder.path().join("reports.html");
    fs::write(&file, html.clone() + INSPECTION).unwrap();
    let output = Command::new("chromium")
        .args(["--headless", "--no-sandbox", "--disable-gpu", "--disable-quic", "--no-first-run"])
        .args(["--disable-background-networking", "--disable-component-update", "--disable-sync"])
        .arg(format!("--user-data-dir={}", folder.path().join("profile").display()))
        .args(["--window-size=1100,900", "--dump-dom"])
        .arg(&file)
        .output()
        .unwrap();
    let dom = String::from_utf8_lossy(&output.stdout);
    let verdict = format!(">{} pictures, faults: []<", html.matches("<svg ").count());
    assert!(dom.contains(&verdict), "{}", dom.rsplit("</head>").next().unwrap());
}
