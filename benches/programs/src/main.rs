//! Runs one implementation of a program repeatedly, for profiling.

use std::{env, hint::black_box, process::ExitCode, time::Instant};

use programs::PROGRAMS;

const USAGE: &str = "usage: programs havlak|cd|json|widgets local|thread-safe|pool classes|plain \
                     RUN_COUNT [SIZE]";

fn main() -> ExitCode {
    let arguments: Vec<String> = env::args().skip(1).collect();
    match run_command(&arguments) {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("error: {message}\n{USAGE}");
            ExitCode::FAILURE
        }
    }
}

/// Prints the program's name, its shortest run time in nanoseconds, and its checksum.
fn run_command(arguments: &[String]) -> Result<(), String> {
    let (name, style, implementation, run_count, size) = match arguments {
        [name, style, implementation, run_count, size @ ..] if size.len() <= 1 => {
            (name, style, implementation, run_count, size.first())
        }
        _ => {
            return Err(format!(
                "expected 4 or 5 arguments, found {}",
                arguments.len()
            ));
        }
    };
    let program = PROGRAMS
        .iter()
        .find(|program| program.name == name)
        .ok_or_else(|| format!("unknown program `{name}`"))?;
    let variant = program
        .variants
        .iter()
        .find(|variant| variant.style.get_name() == style)
        .ok_or_else(|| format!("unknown style `{style}`"))?;
    let run_program = match implementation.as_str() {
        "classes" => variant.run_classes,
        "plain" => variant.run_plain,
        _ => return Err(format!("unknown implementation `{implementation}`")),
    };
    let run_count = parse_count("RUN_COUNT", run_count)?;
    let size = size.map_or(Ok(program.default_size), |size| parse_count("SIZE", size))?;

    let (mut shortest_time, mut checksum) = (u128::MAX, 0);
    for _ in 0..run_count {
        let start_time = Instant::now();
        checksum = black_box(run_program(black_box(size)));
        shortest_time = shortest_time.min(start_time.elapsed().as_nanos());
    }
    println!("{name}\t{shortest_time}\t{checksum}");
    Ok(())
}

fn parse_count(parameter: &str, text: &str) -> Result<usize, String> {
    let count = text.parse().ok().filter(|&count| count > 0);
    count.ok_or_else(|| format!("{parameter} must be a positive integer, found `{text}`"))
}
