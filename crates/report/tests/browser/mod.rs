//! Pages as Chromium lays them out.

use std::{fs, process::Command};

/// Lists each label that leaves its picture or lies on another one, as the browser laid them out.
const INSPECTION: &str = r#"<script>
const faults = [];
for (const fold of document.querySelectorAll("details")) fold.open = true;
for (const svg of document.querySelectorAll("svg")) {
  const frame = svg.getBoundingClientRect(), seen = [];
  if (frame.width < 300 || frame.height < 200) faults.push("tiny " + svg.ariaLabel);
  for (const text of svg.querySelectorAll("text:not(:empty)")) {
    const a = text.getBoundingClientRect();
    if (a.left < frame.left || a.right > frame.right || a.top < frame.top || a.bottom > frame.bottom)
      faults.push("cut off: " + text.textContent);
    if (text.hasAttribute("transform")) continue;
    for (const [b, other] of seen)
      if (a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)
        faults.push(`${text.textContent} lies on ${other} in ${svg.ariaLabel}`);
    seen.push([a, text.textContent]);
  }
}
document.body.textContent = `${document.querySelectorAll("svg").length} pictures, faults: [${faults}]`;
</script>"#;

pub(crate) fn assert_legible(html: &str) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("reports.html");
    fs::write(&file, html.to_owned() + INSPECTION).unwrap();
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
