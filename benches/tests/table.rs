//! The harness's verdicts, grouping, checksums and output. No test depends on a measured time.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::Result;
use benches::chart::render_chart;
use benches::headline::{collect_headlines, render_headlines};
use benches::measurement::{MeasuredRow, Measurement, Outcome};
use benches::peer::{Peer, parse_answer};
use benches::row::{Role, Row, Sampler, Source};
use benches::rows::{find_factory, list_rows, select_rows};
use benches::runner::{Runner, group_rows};
use benches::table::{render_table, replace_section};
use benches::target::Target::{self, CompareWith, Margin, Maximum, Ratio};
use benches::workload::{Passes, Sample, Workload};

fn create_workload<const CHECKSUM: i64>() -> Workload {
    Workload::repeat(1, (), |()| CHECKSUM)
}

fn create_sampler<const CHECKSUM: i64>() -> Result<Sampler> {
    let sample = Sample {
        value: 1.0,
        checksum: Some(CHECKSUM),
    };
    Ok(Box::new(move || Ok(sample)))
}

fn create_runner() -> Runner {
    Runner::new(env!("CARGO_BIN_EXE_speed").into(), Duration::ZERO)
}

fn create_outcome(values: &[f64]) -> Outcome {
    Ok(Measurement::from_repetitions(values.to_vec()))
}

fn create_row(target: Target) -> Row {
    Row::new("row", "Row", target)
        .with_baseline("plain", create_workload::<0>)
        .with_peer("lisp", Peer::Sbcl, "row")
        .with_ours("ours", create_workload::<1>)
}

fn render_line(row: &Row, outcomes: [Outcome; 3]) -> String {
    let outcomes = outcomes.to_vec();
    let table = render_table(&[MeasuredRow { row, outcomes }]);
    table.lines().nth(2).unwrap().to_owned()
}

/// Returns the last cell of the line in which the baseline, the peer and fixed-class have `values`.
fn render_result(target: Target, values: [&[f64]; 3]) -> String {
    let line = render_line(&create_row(target), values.map(create_outcome));
    line.rsplit('|').nth(1).unwrap().trim().to_owned()
}

#[test]
fn spread_excludes_outliers_from_five_repetitions() {
    let summarize_values = |values: &[f64]| {
        let Measurement { low, median, high } = create_outcome(values).unwrap();
        [low, median, high]
    };
    assert_eq!(summarize_values(&[9.0, 1.0, 2.0, 4.0]), [1.0, 3.0, 9.0]);
    assert_eq!(
        summarize_values(&[9.0, 1.0, 2.0, 4.0, 3.0]),
        [2.0, 3.0, 4.0]
    );
}

#[test]
fn fastest_named_case_is_the_reference() {
    let row = create_row(Ratio(0.5, &["plain", "lisp"]));
    let outcomes = [&[12.0][..], &[8.0], &[4.5, 5.0, 6.0]].map(create_outcome);
    assert_eq!(
        render_line(&row, outcomes),
        "| Row | plain 12.0 ns | lisp 8.00 ns | ours 5.00 ns (4.50–6.00) \
         | 0.5x the best of plain, lisp | **0.62x missed** |"
    );
}

#[test]
fn each_target_kind_has_its_limit() {
    for (target, value, expected) in [
        (Ratio(1.5, &["plain"]), 15.0, "1.50x met"),
        (Ratio(1.5, &["plain"]), 16.0, "**1.60x missed**"),
        (Margin(3.0, &["plain"]), 13.0, "1.30x met"),
        (Margin(3.0, &["plain"]), 14.0, "**1.40x missed**"),
        (Maximum(40.0), 40.0, "met"),
        (Maximum(40.0), 41.0, "**missed**"),
        (CompareWith(&["plain"]), 41.0, "4.10x"),
    ] {
        assert_eq!(render_result(target, [&[10.0], &[1.0], &[value]]), expected);
    }
}

#[test]
fn limit_inside_either_spread_is_inconclusive() {
    let target = Ratio(2.0, &["plain"]);
    let result = render_result(target, [&[10.0], &[1.0], &[18.0, 19.0, 21.0]]);
    assert_eq!(result, "1.90x inconclusive");
    let result = render_result(target, [&[9.0, 10.0, 11.0], &[1.0], &[21.0]]);
    assert_eq!(result, "2.10x inconclusive");
}

#[test]
fn reference_case_has_no_result() {
    let row = create_row(CompareWith(&["ours"]));
    let line = render_line(&row, [create_outcome(&[1.0]); 3]);
    assert!(line.ends_with("| none; compared with ours |  |"), "{line}");
}

#[test]
fn skipped_peer_affects_only_its_own_target() {
    let row = create_row(Ratio(1.0, &["plain"])).with_target(Ratio(0.5, &["plain", "lisp"]));
    let outcomes = [
        create_outcome(&[2e3]),
        Err("not installed"),
        create_outcome(&[1e3]),
    ];
    assert_eq!(
        render_line(&row, outcomes),
        "| Row | plain 2.00 µs | lisp skipped | ours 1.00 µs \
         | 1x plain; 0.5x the best of plain, lisp | 0.50x met; not evaluated |"
    );
}

#[test]
fn headline_uses_fastest_baseline() {
    let row = &create_row(Ratio(1.0, &["plain"]))
        .with_baseline("faster", create_workload::<2>)
        .with_headline("ours", "Title");
    let outcomes = [&[8.0][..], &[1.0], &[5.0, 6.0, 7.0], &[4.0]]
        .map(create_outcome)
        .to_vec();
    let headlines = collect_headlines(&[MeasuredRow { row, outcomes }]);
    assert_eq!(
        render_headlines(&headlines).lines().nth(2),
        Some("| Title | faster | 4.00 ns | 6.00 ns | 1.50x (1.25–1.75) |")
    );
    assert!(render_chart(&headlines).unwrap().contains("Title"));
    assert!(render_chart(&[]).is_ok());
}

#[test]
fn rows_that_share_cases_form_one_group() {
    let create_empty_row = |name| Row::new(name, "Row", Maximum(1.0));
    let rows = [
        create_empty_row("a").with_baseline("plain", create_workload::<0>),
        create_empty_row("b").with_baseline("plain", create_workload::<1>),
        create_empty_row("c").with_peer("lisp", Peer::Sbcl, "c"),
        create_empty_row("d")
            .with_baseline("other name", create_workload::<0>)
            .with_peer("lisp", Peer::Sbcl, "c"),
    ];
    let names: Vec<String> = (group_rows(&rows).iter())
        .map(|group| group.iter().map(|row| row.name).collect())
        .collect();
    assert_eq!(names, ["b", "acd"]);
}

#[test]
fn shared_baseline_has_one_measurement() {
    let rows = select_rows(&["write-migrated".into(), "write-variants".into()], false).unwrap();
    let measured_rows = create_runner()
        .measure_group(&group_rows(&rows)[0])
        .unwrap();
    let [first, second] = [0, 1].map(|index| measured_rows[index].find_measurement("`Box` field"));
    assert!(first.is_some());
    assert_eq!(first, second);
}

#[test]
fn different_checksums_are_rejected() {
    let row = Row::new("sum", "Sum", Maximum(1.0))
        .with_case(
            Role::Baseline,
            "plain",
            Source::Generated(create_sampler::<1>),
        )
        .with_case(Role::Ours, "ours", Source::Generated(create_sampler::<2>));
    let error = create_runner().measure_group(&[&row]).err().unwrap();
    assert_eq!(
        error.to_string(),
        "row sum: case ours has checksum 2, but case plain has 1"
    );
}

#[test]
fn every_dev_case_is_served() {
    let rows = list_rows();
    for case in rows.iter().flat_map(|row| &row.cases) {
        if let Source::Peer(Peer::Dev, path) = case.source {
            assert!(find_factory(&rows, path).is_some(), "{path}");
        }
    }
    assert!(find_factory(&rows, "read-fixed/SBCL accessor").is_none());
}

#[test]
fn names_are_unique_and_references_resolve() {
    let mut row_names = HashSet::new();
    for row in list_rows() {
        assert!(row_names.insert(row.name), "duplicate row {}", row.name);
        let case_names: HashSet<_> = row.cases.iter().map(|case| case.name).collect();
        assert_eq!(case_names.len(), row.cases.len(), "row {}", row.name);
        let references = row
            .targets
            .iter()
            .flat_map(|target| target.get_case_names());
        for name in references.chain(row.headline.as_ref().map(|(name, _)| name)) {
            assert!(case_names.contains(name), "{name} in row {}", row.name);
        }
    }
}

#[test]
fn only_local_program_rows_have_sbcl_case() {
    let rows = select_rows(&["program-havlak".into()], false).unwrap();
    let names: Vec<_> = (rows.iter())
        .filter(|row| row.cases.iter().any(|case| case.name == "SBCL"))
        .map(|row| row.name)
        .collect();
    assert_eq!(names, ["program-havlak-local"]);
}

#[test]
fn timed_cases_of_each_row_return_equal_checksums() {
    // The `programs` package tests its own checksums, at smaller sizes.
    let is_small = |row: &Row| !row.is_large && !row.name.starts_with("program-");
    for row in list_rows().into_iter().filter(is_small) {
        let mut checksums = Vec::new();
        for case in &row.cases {
            if let Source::Timed(factory) = &case.source {
                checksums.extend(match factory.create_workload().passes {
                    Passes::Repeated(mut pass) => [pass(), pass()],
                    Passes::Staged(mut prepare) => [(); 2].map(|()| prepare()()),
                });
            }
        }
        checksums.dedup();
        assert!(checksums.len() <= 1, "row {}: {checksums:?}", row.name);
    }
}

#[test]
fn slow_rows_run_only_on_request() {
    let has_compile_row = |filters: &[String], include_slow| {
        let rows = select_rows(filters, include_slow).unwrap();
        rows.iter().any(|row| row.name == "compile")
    };
    assert!(!has_compile_row(&[], false));
    assert!(has_compile_row(&[], true));
    assert!(has_compile_row(&["compil".into()], false));
    assert!(select_rows(&["no such row".into()], false).is_err());
}

#[test]
fn malformed_answer_is_rejected() {
    assert_eq!(parse_answer("row", "row\t1.5\t7\n").unwrap().value, 1.5);
    for line in ["", "other\t1.5", "row", "row\tNaN", "row\t0", "row\t1\tx"] {
        assert!(parse_answer("row", line).is_err(), "{line:?}");
    }
}

#[test]
fn replace_section_preserves_surrounding_text() {
    let format_page = |table| format!("a\n<!-- table -->\n\n{table}\n<!-- end of table -->\nz");
    let page = replace_section(&format_page("old"), "table", "new").unwrap();
    assert_eq!(page, format_page("new"));
    assert!(replace_section("no markers", "table", "new").is_err());
}
