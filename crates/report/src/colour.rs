//! Colours that stay apart under the common kinds of colour blindness.

pub(crate) const INK: &str = "#1f2933";
pub(crate) const MUTED: &str = "#616e7c";
pub(crate) const GRID: &str = "#e4e7eb";

/// Okabe and Ito's palette, followed by some of Paul Tol's muted one.
const SERIES: [&str; 12] = [
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#332288", "#ddcc77",
    "#882255", "#999999", "#999933", "#000000",
];
pub(crate) const BLUE: &str = SERIES[0];
pub(crate) const RED: &str = SERIES[5];

pub(crate) fn series(index: usize) -> &'static str {
    SERIES[index % SERIES.len()]
}

/// From pale yellow at 0 to dark blue at 1, darkening all the way (ColorBrewer's YlGnBu).
pub(crate) fn ramp(level: f64) -> String {
    const STOPS: [[f64; 3]; 5] = [
        [255.0, 255.0, 204.0],
        [161.0, 218.0, 180.0],
        [65.0, 182.0, 196.0],
        [44.0, 127.0, 184.0],
        [37.0, 52.0, 148.0],
    ];
    let place = level.clamp(0.0, 1.0) * 4.0;
    let (from, to) = (STOPS[place.floor() as usize], STOPS[place.ceil() as usize]);
    let [r, g, b] = [0, 1, 2].map(|i| (from[i] + place.fract() * (to[i] - from[i])) as u8);
    format!("#{r:02x}{g:02x}{b:02x}")
}
