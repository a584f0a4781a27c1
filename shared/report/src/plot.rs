//! Plots as inline SVG. Their text is Leeway's own, so nothing here is escaped.

use leeway_core::estimate::Estimate;

/// Width and height.
pub const SIZE: [f64; 2] = [440.0, 310.0];
/// The plotting area's left, top, right and bottom.
const AREA: [f64; 4] = [56.0, 30.0, 420.0, 264.0];

/// An axis's title and range. Its ticks are percentages unless the range ends above 1.
pub struct PlotAxis(pub &'static str, pub [f64; 2]);

/// A plot under construction. Marks take a CSS class for their colour and dash.
pub struct Plot {
    ranges: [[f64; 2]; 2],
    marks: String,
    legend_x: f64,
}

impl Plot {
    /// An `x` with no title gets no ticks.
    pub fn new(x: PlotAxis, y: PlotAxis) -> Self {
        let mut plot = Self { ranges: [x.1, y.1], marks: String::new(), legend_x: AREA[0] };
        let ticks = |[low, high]: [f64; 2]| {
            let label = move |value: f64| {
                if high > 1.0 { crate::numbers::count(value) } else { format!("{:.0}%", 100.0 * value) }
            };
            (0..=5).map(move |step| low + (high - low) * f64::from(step) / 5.0).map(move |value| (value, label(value)))
        };
        for (value, label) in ticks(y.1) {
            plot.line("grid", &[[x.1[0], value], [x.1[1], value]]);
            plot.text("end", [AREA[0] - 5.0, plot.place([0.0, value])[1] + 4.0], &label);
        }
        ticks(x.1).filter(|_| !x.0.is_empty()).for_each(|(value, label)| plot.tick(value, &label));
        plot.x_title(x.0);
        plot.marks += &format!(
            r#"<text text-anchor="middle" transform="translate(11 {}) rotate(-90)">{}</text>"#,
            (AREA[1] + AREA[3]) / 2.0,
            y.0
        );
        plot
    }

    fn place(&self, point: [f64; 2]) -> [f64; 2] {
        let [x, y] = [0, 1].map(|axis| {
            ((point[axis] - self.ranges[axis][0]) / (self.ranges[axis][1] - self.ranges[axis][0])).clamp(0.0, 1.0)
        });
        [AREA[0] + x * (AREA[2] - AREA[0]), AREA[3] - y * (AREA[3] - AREA[1])]
    }

    fn text(&mut self, anchor: &str, [x, y]: [f64; 2], text: &str) {
        self.marks += &format!(r#"<text text-anchor="{anchor}" x="{x:.1}" y="{y:.1}">{text}</text>"#);
    }

    fn shape(&mut self, tag: &str, class: &str, points: &[[f64; 2]]) {
        let points: Vec<String> =
            points.iter().map(|&point| self.place(point)).map(|[x, y]| format!("{x:.1},{y:.1}")).collect();
        self.marks += &format!(r#"<{tag} class="{class}" points="{}"/>"#, points.join(" "));
    }

    /// Writes a title under the plot.
    pub fn x_title(&mut self, title: &str) {
        self.text("middle", [(AREA[0] + AREA[2]) / 2.0, SIZE[1] - 8.0], title);
    }

    /// Writes a label under the axis at `x`.
    pub fn tick(&mut self, x: f64, label: &str) {
        self.text("middle", [self.place([x, 0.0])[0], AREA[3] + 16.0], label);
    }

    /// A line through these points.
    pub fn line(&mut self, class: &str, points: &[[f64; 2]]) {
        self.shape("polyline", class, points);
    }

    /// Adds a key above the plot.
    pub fn legend(&mut self, class: &str, name: &str) {
        self.marks +=
            &format!(r#"<polyline class="{class}" points="{},13 {},13"/>"#, self.legend_x, self.legend_x + 22.0);
        self.text("start", [self.legend_x + 27.0, 17.0], name);
        self.legend_x += 44.0 + 6.5 * name.len() as f64;
    }

    /// A line in the band of its interval.
    pub fn curve(&mut self, class: &str, name: &str, curve: &[(f64, Estimate)]) {
        let edge = |end: usize| curve.iter().map(move |(x, estimate)| [*x, estimate.bounds[end]]);
        self.shape("polygon", class, &edge(0).chain(edge(1).rev()).collect::<Vec<_>>());
        self.line(class, &curve.iter().map(|(x, estimate)| [*x, estimate.estimate]).collect::<Vec<_>>());
        self.legend(class, name);
    }

    /// A dot on the bar of its interval.
    pub fn point(&mut self, x: f64, estimate: Estimate) {
        self.line("gate", &estimate.bounds.map(|y| [x, y]));
        let [x, y] = self.place([x, estimate.estimate]);
        self.marks += &format!(r#"<circle class="gate" cx="{x:.1}" cy="{y:.1}" r="3.5"/>"#);
    }

    /// Counts in equal bins from 0 to 1.
    pub fn histogram(&mut self, class: &str, name: &str, counts: &[usize]) {
        let tops = counts
            .iter()
            .enumerate()
            .flat_map(|(bin, &count)| [bin, bin + 1].map(|edge| [edge as f64 / counts.len() as f64, count as f64]));
        let outline: Vec<[f64; 2]> = [[0.0; 2]].into_iter().chain(tops).chain([[1.0, 0.0]]).collect();
        self.shape("polygon", class, &outline);
        self.line(class, &outline);
        self.legend(class, name);
    }

    /// As part of a larger picture, with its corner here.
    pub fn placed(self, [x, y]: [f64; 2]) -> String {
        format!(r#"<g transform="translate({x} {y})">{}</g>"#, self.marks)
    }

    /// As an HTML `figure`.
    pub fn finish(self, title: &str, caption: &str) -> String {
        let [width, height] = SIZE;
        format!(
            r#"<figure><h3>{title}</h3><svg viewBox="0 0 {width} {height}" role="img" aria-label="{title}">{}</svg><figcaption>{caption}</figcaption></figure>"#,
            self.marks
        )
    }
}
