//! The results of cases and rows.

use crate::row::{Case, Row};

/// The median of a case's repetitions, and their spread.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Measurement {
    /// The lower bound of the spread.
    pub low: f64,
    /// The median.
    pub median: f64,
    /// The upper bound of the spread.
    pub high: f64,
}

impl Measurement {
    /// Returns a measurement of `value` with no spread.
    pub fn from_exact(value: f64) -> Self {
        Self::from_repetitions(vec![value])
    }

    /// Summarizes `values`, which must not be empty. With five values or more, the spread excludes
    /// the lowest and the highest as outliers.
    pub fn from_repetitions(mut values: Vec<f64>) -> Self {
        values.sort_by(f64::total_cmp);
        let count = values.len();
        let outlier_count = usize::from(count >= 5);
        Self {
            low: values[outlier_count],
            median: values[(count - 1) / 2].midpoint(values[count / 2]),
            high: values[count - 1 - outlier_count],
        }
    }

    /// Applies the increasing `function` to the median and both bounds.
    pub fn map_values(self, function: impl Fn(f64) -> f64) -> Self {
        let [low, median, high] = [self.low, self.median, self.high].map(function);
        Self { low, median, high }
    }

    /// Returns the smaller median, and the smaller of each bound.
    pub fn compute_minimum(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            median: self.median.min(other.median),
            high: self.high.min(other.high),
        }
    }

    /// Returns the ratio of the medians, with the widest bounds that both spreads allow.
    pub fn compute_ratio(self, divisor: Self) -> Self {
        Self {
            low: self.low / divisor.high,
            median: self.median / divisor.median,
            high: self.high / divisor.low,
        }
    }
}

/// A case's measurement, or the reason why the case was skipped.
pub type Outcome = Result<Measurement, &'static str>;

/// A row with an outcome for each of its cases.
pub struct MeasuredRow<'a> {
    /// The row.
    pub row: &'a Row,
    /// The outcomes, in the order of the row's cases.
    pub outcomes: Vec<Outcome>,
}

impl MeasuredRow<'_> {
    /// Iterates over the cases and their outcomes.
    pub fn iter_cases(&self) -> impl Iterator<Item = (&Case, Outcome)> {
        self.row.cases.iter().zip(self.outcomes.iter().copied())
    }

    /// Returns the measurement of the case `case_name`, unless that case was skipped.
    pub fn find_measurement(&self, case_name: &str) -> Option<Measurement> {
        let (_, outcome) = self.iter_cases().find(|(case, _)| case.name == case_name)?;
        outcome.ok()
    }
}
