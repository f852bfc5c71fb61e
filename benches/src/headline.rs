//! The short table of whole programs and common operations, as ratios to plain Rust.

use crate::measurement::{MeasuredRow, Measurement};
use crate::row::{Role, Unit, format_with_spread};

/// One case of fixed-class, and the fastest baseline of its row.
pub struct Headline {
    /// The description of the case.
    pub title: &'static str,
    baseline_name: &'static str,
    baseline: Measurement,
    ours: Measurement,
    unit: Unit,
}

impl Headline {
    fn from_row(row: &MeasuredRow) -> Option<Self> {
        let (case_name, title) = row.row.headline?;
        let (baseline_name, baseline) = row
            .iter_cases()
            .filter(|(case, _)| case.role == Role::Baseline)
            .filter_map(|(case, outcome)| Some((case.name, outcome.ok()?)))
            .min_by(|(_, left), (_, right)| left.median.total_cmp(&right.median))?;
        Some(Self {
            title,
            baseline_name,
            baseline,
            ours: row.find_measurement(case_name)?,
            unit: row.row.unit,
        })
    }

    /// Divides the measurement of fixed-class by that of the baseline.
    pub fn compute_ratio(&self) -> Measurement {
        self.ours.compute_ratio(self.baseline)
    }
}

/// Returns the headline of each of `rows` that has one.
pub fn collect_headlines(rows: &[MeasuredRow]) -> Vec<Headline> {
    rows.iter().filter_map(Headline::from_row).collect()
}

/// Formats `headlines` as a Markdown table.
pub fn render_headlines(headlines: &[Headline]) -> String {
    let mut text = String::from(
        "| Benchmark | Baseline | Plain Rust | fixed-class | Ratio |\n|---|---|---|---|---|\n",
    );
    for headline in headlines {
        text += &format!(
            "| {} | {} | {} | {} | {} |\n",
            headline.title,
            headline.baseline_name,
            headline.unit.format_value(headline.baseline.median),
            headline.unit.format_value(headline.ours.median),
            format_with_spread(headline.compute_ratio(), "x"),
        );
    }
    text
}
