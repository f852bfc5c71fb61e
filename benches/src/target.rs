//! The limits on the measurements of fixed-class.

use crate::measurement::{MeasuredRow, Measurement};
use crate::row::Unit;

/// A limit on a measurement. If it names several cases of its row, the fastest is its *reference*.
#[derive(Clone, Copy, Debug)]
pub enum Target {
    /// At most this multiple of the reference.
    Ratio(f64, &'static [&'static str]),
    /// At most this much more than the reference.
    Margin(f64, &'static [&'static str]),
    /// At most this value.
    Maximum(f64),
    /// No limit. The table shows only the ratio to the reference.
    CompareWith(&'static [&'static str]),
}

/// The result of comparing a measurement with a limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The measurement's whole spread is at or below the limit's.
    Met,
    /// The measurement's whole spread is above the limit's.
    Missed,
    /// The spreads overlap.
    Inconclusive,
}

impl Verdict {
    /// Compares `measurement` with `limit`.
    pub fn evaluate_limit(measurement: Measurement, limit: Measurement) -> Self {
        if measurement.high <= limit.low {
            Self::Met
        } else if measurement.low > limit.high {
            Self::Missed
        } else {
            Self::Inconclusive
        }
    }
}

impl Target {
    /// Returns the names of the cases that the target depends on.
    pub fn get_case_names(self) -> &'static [&'static str] {
        match self {
            Self::Ratio(_, names) | Self::Margin(_, names) | Self::CompareWith(names) => names,
            Self::Maximum(_) => &[],
        }
    }

    /// Returns the reference, or `None` if the target names no case or a skipped case.
    pub fn find_reference(self, row: &MeasuredRow) -> Option<Measurement> {
        let names = self.get_case_names().iter();
        names
            .map(|name| row.find_measurement(name))
            .reduce(|left, right| Some(left?.compute_minimum(right?)))?
    }

    /// Returns the highest value that meets the target, with the spread of its reference.
    pub fn compute_limit(self, row: &MeasuredRow) -> Option<Measurement> {
        let reference = self.find_reference(row);
        match self {
            Self::Ratio(factor, _) => Some(reference?.map_values(|value| value * factor)),
            Self::Margin(margin, _) => Some(reference?.map_values(|value| value + margin)),
            Self::Maximum(limit) => Some(Measurement::from_exact(limit)),
            Self::CompareWith(_) => None,
        }
    }

    /// Describes the target for the table.
    pub fn format_rule(self, unit: Unit) -> String {
        let reference = match self.get_case_names() {
            [name] => (*name).to_owned(),
            names => format!("the best of {}", names.join(", ")),
        };
        match self {
            Self::Ratio(factor, _) => format!("{factor}x {reference}"),
            Self::Margin(margin, _) => format!("{reference} + {}", unit.format_value(margin)),
            Self::Maximum(limit) => format!("at most {}", unit.format_value(limit)),
            Self::CompareWith(_) => format!("none; compared with {reference}"),
        }
    }
}
