//! Whole programs: each program and style of the `programs` package, and the simulation.

use std::hint::black_box;

use programs::{PROGRAMS, Program, Style, Variant};

use crate::peer::Peer::{Dev, SbclPrograms};
use crate::row::{Row, Source};
use crate::simulation;
use crate::target::Target::Ratio;
use crate::workload::Workload;

pub fn list_rows() -> Vec<Row> {
    let program_rows = PROGRAMS.iter().flat_map(|program| {
        let variants = program.variants.iter();
        variants.map(move |variant| create_program_row(program, variant))
    });
    let title = "A tick of a simulation, 4,096 entities at first";
    let simulation_row = Row::new("simulation", title, Ratio(1.3, &["trait objects"]))
        .with_baseline("trait objects", simulation::with_trait_objects)
        .with_ours("classes", simulation::with_classes);
    program_rows.chain([simulation_row]).collect()
}

/// Returns the rows of [`list_rows`] without their peers, to be measured in a dev build.
pub fn list_dev_rows() -> Vec<Row> {
    let create_dev_row = |row: Row| {
        let name = format!("dev-{}", row.name).leak();
        let title = format!("{} (dev profile)", row.title).leak();
        let target = Ratio(1.5, row.targets[0].get_case_names());
        let mut dev_row = Row::new(name, title, target);
        for case in &row.cases {
            if let Source::Timed(_) = case.source {
                let path = format!("{}/{}", row.name, case.name).leak();
                dev_row = dev_row.with_case(case.role, case.name, Source::Peer(Dev, path));
            }
        }
        dev_row
    };
    list_rows().into_iter().map(create_dev_row).collect()
}

fn create_program_row(program: &Program, variant: &'static Variant) -> Row {
    let (style_title, target) = match variant.style {
        Style::Local => ("`local` classes", Ratio(1.15, &["`Rc<RefCell<_>>`"])),
        Style::ThreadSafe => ("thread-safe classes", Ratio(0.8, &["`Arc<RwLock<_>>`"])),
        Style::Pool => ("in a `Pool`", Ratio(1.3, &["vectors and indices"])),
    };
    let name = format!("program-{}-{}", program.name, variant.style.get_name()).leak();
    let title = &*format!("Program `{}`, {style_title}", program.name).leak();
    let size = program.default_size;
    let row = Row::new(name, title, target)
        .with_baseline(target.get_case_names()[0], move || {
            create_workload(variant.run_plain, size)
        })
        .with_ours("classes", move || {
            create_workload(variant.run_classes, size)
        })
        .with_headline("classes", title);

    let request = format!("program-{}", program.name);
    let has_lisp_case =
        include_str!("../../peers/programs.lisp").contains(&format!("({request:?}"));
    if variant.style == Style::Local && has_lisp_case {
        row.with_peer("SBCL", SbclPrograms, request.leak())
            .with_target(Ratio(0.5, &["SBCL"]))
    } else {
        row
    }
}

/// Times one run of a program as one operation.
fn create_workload(run_program: fn(usize) -> u64, size: usize) -> Workload {
    Workload::repeat(1, size, move |&mut size| {
        run_program(black_box(size)).cast_signed()
    })
}
