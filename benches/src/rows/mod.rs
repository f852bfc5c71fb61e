//! The rows of the table. `README.md` says what each one computes.

mod core;
mod growth;
mod plugins;
mod programs;
mod wider;

use anyhow::{Result, ensure};

use crate::row::{Row, Source, WorkloadFactory};

/// Returns every row, in the table's order.
pub fn list_rows() -> Vec<Row> {
    [
        programs::list_rows(),
        core::list_rows(),
        wider::list_rows(),
        programs::list_dev_rows(),
        growth::list_rows(),
        plugins::list_rows(),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// Returns the rows whose name contains one of `filters`.
///
/// With no filters it returns every row, but the slow ones only if `include_slow` is set.
pub fn select_rows(filters: &[String], include_slow: bool) -> Result<Vec<Row>> {
    let mut rows = list_rows();
    for filter in filters {
        let has_match = rows.iter().any(|row| row.name.contains(filter));
        ensure!(has_match, "no row's name contains `{filter}`: see --list");
    }
    rows.retain(|row| match filters {
        [] => include_slow || !row.is_slow(),
        _ => filters.iter().any(|filter| row.name.contains(filter)),
    });
    Ok(rows)
}

/// Finds the timed case of `rows` whose `path` is `row/case`.
pub fn find_factory<'a>(rows: &'a [Row], path: &str) -> Option<&'a WorkloadFactory> {
    let (row_name, case_name) = path.split_once('/')?;
    let row = rows.iter().find(|row| row.name == row_name)?;
    match &row.cases.iter().find(|case| case.name == case_name)?.source {
        Source::Timed(factory) => Some(factory),
        _ => None,
    }
}
