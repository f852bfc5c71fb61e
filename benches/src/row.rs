//! A row of the table: one operation, its implementations and its targets.

use std::any::TypeId;
use std::sync::Arc;

use anyhow::Result;

use crate::measurement::Measurement;
use crate::peer::Peer;
use crate::target::Target;
use crate::workload::{Sample, Workload};

/// Measures one round of a case.
pub type Sampler = Box<dyn FnMut() -> Result<Sample>>;

/// One operation or program.
pub struct Row {
    /// The short name that filters match.
    pub name: &'static str,
    /// The description in the table.
    pub title: &'static str,
    /// The unit of the measurements.
    pub unit: Unit,
    /// The targets, each of which applies to every case of fixed-class.
    pub targets: Vec<Target>,
    /// The implementations.
    pub cases: Vec<Case>,
    /// The name of the case that the headline table shows, and its title there.
    pub headline: Option<(&'static str, &'static str)>,
    /// Whether the cases allocate hundreds of megabytes.
    pub is_large: bool,
}

/// The unit of a row's measurements.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    /// Time per operation.
    Nanoseconds,
    /// Memory per object.
    Bytes,
}

/// One implementation in a row.
pub struct Case {
    /// The column that the case appears in.
    pub role: Role,
    /// The name in the table and in the row's targets.
    pub name: &'static str,
    /// How the case is measured.
    pub source: Source,
}

/// The kind of implementation that a case measures.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// Plain Rust, in which nothing can be redefined.
    Baseline,
    /// Another system that offers the operation.
    Peer,
    /// fixed-class.
    Ours,
}

/// How a case is measured.
pub enum Source {
    /// Timed in a child process that runs this program with `--serve`.
    Timed(WorkloadFactory),
    /// Computed in this process.
    Bytes(fn() -> usize),
    /// Requested from a peer's program, by the name that the program has for the case.
    Peer(Peer, &'static str),
    /// Measured on crates that the function generates and builds.
    Generated(fn() -> Result<Sampler>),
}

/// The function that creates a case's workload.
#[derive(Clone)]
pub struct WorkloadFactory {
    /// The function's type, if it captures nothing. Unlike an address, this identifies it reliably.
    function_id: Option<TypeId>,
    function: Arc<dyn Fn() -> Workload + Send + Sync>,
}

impl WorkloadFactory {
    fn new<F: Fn() -> Workload + Send + Sync + 'static>(function: F) -> Self {
        Self {
            function_id: (size_of::<F>() == 0).then(TypeId::of::<F>),
            function: Arc::new(function),
        }
    }

    /// Calls the function.
    pub fn create_workload(&self) -> Workload {
        (self.function)()
    }
}

impl Case {
    /// Returns whether both cases run the same code on the same input, and so share a measurement.
    pub fn shares_source(&self, other: &Self) -> bool {
        match (&self.source, &other.source) {
            (Source::Timed(left), Source::Timed(right)) if left.function_id.is_some() => {
                left.function_id == right.function_id
            }
            (Source::Peer(peer, request), Source::Peer(other_peer, other_request)) => {
                (peer, request) == (other_peer, other_request)
            }
            _ => std::ptr::eq(self, other),
        }
    }
}

impl Row {
    /// Creates a row of times that has no cases.
    pub fn new(name: &'static str, title: &'static str, target: Target) -> Self {
        Self {
            name,
            title,
            unit: Unit::Nanoseconds,
            targets: vec![target],
            cases: Vec::new(),
            headline: None,
            is_large: false,
        }
    }

    /// Sets the unit of the measurements.
    pub fn with_unit(mut self, unit: Unit) -> Self {
        self.unit = unit;
        self
    }

    /// Marks the row as one whose cases allocate hundreds of megabytes.
    pub fn with_large_inputs(mut self) -> Self {
        self.is_large = true;
        self
    }

    /// Adds a target, which has its own verdict.
    pub fn with_target(mut self, target: Target) -> Self {
        self.targets.push(target);
        self
    }

    /// Shows the case `case_name` in the headline table and the chart, as `title`.
    pub fn with_headline(mut self, case_name: &'static str, title: &'static str) -> Self {
        self.headline = Some((case_name, title));
        self
    }

    /// Adds a case of any kind.
    pub fn with_case(mut self, role: Role, name: &'static str, source: Source) -> Self {
        self.cases.push(Case { role, name, source });
        self
    }

    /// Adds a timed case of plain Rust.
    pub fn with_baseline(
        self,
        name: &'static str,
        create_workload: impl Fn() -> Workload + Send + Sync + 'static,
    ) -> Self {
        let source = Source::Timed(WorkloadFactory::new(create_workload));
        self.with_case(Role::Baseline, name, source)
    }

    /// Adds the case that `peer`'s program names `request`.
    pub fn with_peer(self, name: &'static str, peer: Peer, request: &'static str) -> Self {
        self.with_case(Role::Peer, name, Source::Peer(peer, request))
    }

    /// Adds a timed case of fixed-class.
    pub fn with_ours(
        self,
        name: &'static str,
        create_workload: impl Fn() -> Workload + Send + Sync + 'static,
    ) -> Self {
        let source = Source::Timed(WorkloadFactory::new(create_workload));
        self.with_case(Role::Ours, name, source)
    }

    /// Returns whether the row is large, or builds crates, which takes minutes.
    pub fn is_slow(&self) -> bool {
        let builds_crates = |case: &Case| {
            matches!(
                case.source,
                Source::Generated(_) | Source::Peer(Peer::Dev, _)
            )
        };
        self.is_large || self.cases.iter().any(builds_crates)
    }
}

impl Unit {
    /// Formats `value` with its unit. A time has about three significant digits.
    pub fn format_value(self, value: f64) -> String {
        self.format_measurement(Measurement::from_exact(value))
    }

    /// Formats the median and then, if its bounds differ, the spread in the same unit.
    pub fn format_measurement(self, measurement: Measurement) -> String {
        let (divisor, symbol) = match measurement.median {
            median if self == Self::Bytes => return format!("{median} B"),
            ..1e3 => (1.0, " ns"),
            ..1e6 => (1e3, " µs"),
            ..1e9 => (1e6, " ms"),
            _ => (1e9, " s"),
        };
        format_with_spread(measurement.map_values(|value| value / divisor), symbol)
    }
}

/// Formats the median, `suffix`, and the spread if its bounds differ at the median's precision.
pub(crate) fn format_with_spread(measurement: Measurement, suffix: &str) -> String {
    let Measurement { low, median, high } = measurement;
    let precision = usize::from(median < 10.0) + usize::from(median < 100.0);
    let [low, median, high] = [low, median, high].map(|value| format!("{value:.precision$}"));
    if low == high {
        format!("{median}{suffix}")
    } else {
        format!("{median}{suffix} ({low}–{high})")
    }
}
