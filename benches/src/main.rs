//! The command that measures the rows and prints their tables.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use benches::chart::render_chart;
use benches::headline::{collect_headlines, render_headlines};
use benches::runner::{Runner, group_rows};
use benches::table::{render_table, replace_section};
use benches::{rows, workload};
use clap::Parser;

/// Compares fixed-class with plain Rust and its peers, and prints Markdown tables.
#[derive(Parser)]
struct Options {
    /// Run only the rows whose name contains one of these
    filters: Vec<String>,
    /// Also run the rows that build crates or allocate hundreds of megabytes
    #[arg(long, conflicts_with = "filters")]
    all: bool,
    /// Print the names of the rows, and exit
    #[arg(long)]
    list: bool,
    /// Milliseconds to spend on each case
    #[arg(long, default_value_t = 560)]
    millis: u32,
    /// Write the tables between the markers of this Markdown page, and the chart to an SVG file
    #[arg(long, value_name = "PAGE")]
    write: Option<PathBuf>,
    /// Answer each `row/case` on standard input with one round, as a peer's program does
    #[arg(long, exclusive = true)]
    serve: bool,
}

fn main() -> Result<()> {
    let options = Options::parse();
    if options.serve {
        // The rows stay allocated, so that their freed blocks do not fragment the case's heap.
        let rows = rows::list_rows();
        let create_workload = |path: &str| Some(rows::find_factory(&rows, path)?.create_workload());
        return Ok(workload::serve(create_workload)?);
    }
    let rows = rows::select_rows(&options.filters, options.all || options.list)?;
    if options.list {
        for row in rows {
            println!("{:32} {}", row.name, row.title);
        }
        return Ok(());
    }
    if let Some(page_path) = &options.write {
        // Report a wrong path or a missing marker before the run.
        render_page(page_path, "", "")?;
    }
    if cfg!(debug_assertions) {
        eprintln!("warning: without --release, only the peers are optimized");
    }

    let case_duration = Duration::from_millis(options.millis.into());
    let mut runner = Runner::new(env::current_exe()?, case_duration);
    let mut measured_rows = Vec::new();
    for group in group_rows(&rows) {
        let names: Vec<_> = group.iter().map(|row| row.name).collect();
        eprintln!("measuring {}", names.join(", "));
        match runner.measure_group(&group) {
            Ok(group) => measured_rows.extend(group),
            Err(error) => eprintln!("error: {error:#}"),
        }
    }
    measured_rows.sort_by_key(|measured| rows.iter().position(|row| row.name == measured.row.name));

    let headlines = collect_headlines(&measured_rows);
    let (headline_table, full_table) = (render_headlines(&headlines), render_table(&measured_rows));
    if !headlines.is_empty() {
        println!("{headline_table}");
    }
    print!("{full_table}");
    let failure_count = rows.len() - measured_rows.len();
    ensure!(failure_count == 0, "failed to measure {failure_count} rows");

    if let Some(page_path) = &options.write {
        let page = render_page(page_path, &headline_table, &full_table)?;
        write_file(page_path, &page)?;
        write_file(&page_path.with_extension("svg"), &render_chart(&headlines)?)?;
    }
    Ok(())
}

/// Returns the page at `page_path`, with both tables and the link to the chart replaced.
fn render_page(page_path: &Path, headline_table: &str, full_table: &str) -> Result<String> {
    let replace_tables = || {
        let chart_path = page_path.with_extension("svg");
        let chart_name = chart_path.file_name().unwrap_or_default().display();
        let headline_section =
            format!("{headline_table}\n![The ratios of the table above]({chart_name})\n");
        let page = fs::read_to_string(page_path)?;
        let page = replace_section(&page, "headline table", &headline_section)?;
        replace_section(&page, "speed table", full_table)
    };
    replace_tables().with_context(|| format!("cannot update {}", page_path.display()))
}

fn write_file(path: &Path, text: &str) -> Result<()> {
    fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
}
