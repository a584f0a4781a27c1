//! Cumulative distributions side by side, as an SVG file.

use crate::plot::{Plot, PlotAxis, SIZE};

const CLASSES: [&str; 4] = ["gate", "other", "third", "guide"];
const STYLE: &str = "text{font:12px sans-serif;fill:#333}polyline{fill:none;stroke-width:2}\
    .grid{stroke:#d5dadd;stroke-width:1}.gate{stroke:#0a7468}.other{stroke:#b35600;stroke-dasharray:6 3}\
    .third{stroke:#3556b8;stroke-dasharray:9 3 2 3}.guide{stroke:#56626b;stroke-dasharray:2 3}";
const STEPS: u32 = 100;
/// An axis has five intervals, each this long.
const TICK: f64 = 1.0;

/// One plot.
pub struct Distributions {
    /// What the values are.
    pub axis: &'static str,
    /// Up to four sets of values, each with its name.
    pub sets: Vec<(&'static str, Vec<f32>)>,
}

/// Two plots to a row.
pub fn cumulative(plots: &[Distributions]) -> String {
    let placed = plots.iter().enumerate().map(|(place, Distributions { axis, sets })| {
        let first = sets.first().and_then(|(_, values)| leeway_core::statistics::quantile(values.clone(), 0.02));
        let low = f64::from(first.unwrap_or(0.0)).floor();
        let mut plot = Plot::new(PlotAxis("", [low, low + 5.0 * TICK]), PlotAxis("Share at or below", [0.0, 1.0]));
        (0..=5).map(|step| low + TICK * f64::from(step)).for_each(|value| plot.tick(value, &value.to_string()));
        plot.x_title(axis);
        for (class, (name, values)) in CLASSES.into_iter().zip(sets) {
            let share =
                |x: f64| leeway_core::statistics::mean(values.iter().map(|&value| f64::from(f64::from(value) <= x)));
            let steps = (0..=STEPS).map(|step| low + 5.0 * TICK * f64::from(step) / f64::from(STEPS));
            plot.line(class, &steps.filter_map(|x| Some([x, share(x)?])).collect::<Vec<_>>());
            plot.legend(class, name);
        }
        plot.placed([(place % 2) as f64 * SIZE[0], (place / 2) as f64 * SIZE[1]])
    });
    let width = 2.0 * SIZE[0];
    let height = plots.len().div_ceil(2) as f64 * SIZE[1];
    let marks: String = placed.collect();
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" role="img"><style>{STYLE}</style><rect width="{width}" height="{height}" fill="white"/>{marks}</svg>"#
    ) + "\n"
}
