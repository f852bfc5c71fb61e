//! The cost of one operation by the number of classes. The registry is global, so each round runs in
//! a new process that has only that many.

use std::process::Command;

use anyhow::Result;

use super::{FIXED_CLASS, Kind, Package};
use crate::peer::parse_answer;
use crate::row::Sampler;
use crate::tools::run;

/// Times `operation`, one of those that `templates/growth.rs` names, among `class_count` classes.
pub fn create_sampler(operation: &'static str, class_count: usize) -> Result<Sampler> {
    let code = include_str!("../../templates/growth.rs");
    let mut program =
        Command::new(Package::write("growth", Kind::Program, FIXED_CLASS, code)?.release()?);
    program.args([operation, &class_count.to_string()]);
    Ok(Box::new(move || {
        parse_answer(operation, &run(&mut program)?)
    }))
}
