//! Formats measured rows as a Markdown table.

use std::collections::BTreeSet;

use anyhow::{Context, Result};

use crate::measurement::{MeasuredRow, Measurement};
use crate::row::Role;
use crate::target::{Target, Verdict};

/// Formats the full table, followed by the reasons why peers were skipped.
pub fn render_table(rows: &[MeasuredRow]) -> String {
    let mut text = String::from(
        "| Operation | Plain Rust | Peers | fixed-class | Target | Result |\n\
         |---|---|---|---|---|---|\n",
    );
    for measured_row in rows {
        let row = measured_row.row;
        let [baselines, peers, ours] = [Role::Baseline, Role::Peer, Role::Ours]
            .map(|role| format_measurements(measured_row, role));
        let (rules, results): (Vec<_>, Vec<_>) = (row.targets.iter())
            .map(|&target| {
                let results = format_results(measured_row, target);
                (target.format_rule(row.unit), results)
            })
            .unzip();
        let (title, rules, results) = (row.title, rules.join("; "), results.join("; "));
        text += &format!("| {title} | {baselines} | {peers} | {ours} | {rules} | {results} |\n");
    }
    let outcomes = rows.iter().flat_map(|row| &row.outcomes);
    let reasons: BTreeSet<_> = outcomes.filter_map(|outcome| outcome.err()).collect();
    for reason in reasons {
        text += &format!("\nSkipped, because {reason}.\n");
    }
    text
}

/// Replaces the text between `<!-- {name} -->` and `<!-- end of {name} -->` in `page`.
pub fn replace_section(page: &str, name: &str, content: &str) -> Result<String> {
    let start_marker = format!("<!-- {name} -->");
    let end_marker = format!("<!-- end of {name} -->");
    let (prefix, suffix) = page
        .split_once(&start_marker)
        .and_then(|(prefix, rest)| Some((prefix, rest.split_once(&end_marker)?.1)))
        .with_context(|| format!("expected the lines `{start_marker}` and `{end_marker}`"))?;
    Ok(format!(
        "{prefix}{start_marker}\n\n{content}\n{end_marker}{suffix}"
    ))
}

fn format_measurements(row: &MeasuredRow, role: Role) -> String {
    let cases = row.iter_cases().filter(|(case, _)| case.role == role);
    let cells = cases.map(|(case, outcome)| match outcome {
        Ok(value) => format!("{} {}", case.name, row.row.unit.format_measurement(value)),
        Err(_) => format!("{} skipped", case.name),
    });
    cells.collect::<Vec<_>>().join(", ")
}

/// Formats the result of each case of fixed-class, except those that `target` refers to.
fn format_results(row: &MeasuredRow, target: Target) -> String {
    let results = row
        .iter_cases()
        .filter(|(case, _)| case.role == Role::Ours)
        .filter(|(case, _)| !target.get_case_names().contains(&case.name))
        .map(|(_, outcome)| format_result(row, target, outcome.ok()?))
        .map(|result| result.unwrap_or_else(|| "not evaluated".to_owned()));
    results.collect::<Vec<_>>().join(", ")
}

/// Formats the ratio to the reference and the verdict. Returns `None` if the reference was skipped.
fn format_result(row: &MeasuredRow, target: Target, measurement: Measurement) -> Option<String> {
    let ratio = match target {
        Target::Maximum(_) => String::new(),
        _ => format!(
            "{:.2}x ",
            measurement.median / target.find_reference(row)?.median
        ),
    };
    let Some(limit) = target.compute_limit(row) else {
        return Some(ratio.trim_end().to_owned());
    };
    Some(match Verdict::evaluate_limit(measurement, limit) {
        Verdict::Met => format!("{ratio}met"),
        Verdict::Missed => format!("**{ratio}missed**"),
        Verdict::Inconclusive => format!("{ratio}inconclusive"),
    })
}
