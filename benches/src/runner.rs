//! Measures cases alternately, each in its own process.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::measurement::{MeasuredRow, Measurement};
use crate::peer::{Peer, Process};
use crate::row::{Case, Row, Sampler, Source};
use crate::workload::Sample;

/// A case's rounds run consecutively for this long, to retrain the branch predictor.
const TIME_SLICE: Duration = Duration::from_millis(15);

const REPETITION_COUNT: u32 = 7;

/// The number of repetitions of a group that exceeds its timeout.
const MIN_REPETITION_COUNT: u32 = 3;

/// A group's timeout is this plus three times the duration of its cases.
const BASE_TIMEOUT: Duration = Duration::from_secs(15);

/// Partitions `rows` into groups, such that rows that share a case are in the same group.
pub fn group_rows(rows: &[Row]) -> Vec<Vec<&Row>> {
    let mut groups: Vec<Vec<&Row>> = Vec::new();
    for row in rows {
        let is_shared = |case: &Case| row.cases.iter().any(|other| case.shares_source(other));
        let connected_groups = groups.extract_if(.., |group| {
            group.iter().flat_map(|row| &row.cases).any(is_shared)
        });
        let merged_group = connected_groups.flatten().chain([row]).collect();
        groups.push(merged_group);
    }
    groups
}

/// Measures groups of rows, and builds each peer once.
pub struct Runner {
    server_path: PathBuf,
    case_duration: Duration,
    /// The command of each peer, or the reason to skip the peer.
    peer_commands: HashMap<Peer, Result<Command, &'static str>>,
}

/// The state of one distinct case of a group.
struct CaseState<'a> {
    case: &'a Case,
    /// `row/case`, for the first row that has the case.
    path: String,
    skip_reason: Option<&'static str>,
    sampler: Option<Sampler>,
    checksum: Option<i64>,
    /// The best round of each repetition.
    best_values: Vec<f64>,
}

impl Runner {
    /// Creates a runner that times each case for about `case_duration`. `server_path` is the
    /// program that serves the [`Source::Timed`] cases.
    pub fn new(server_path: PathBuf, case_duration: Duration) -> Self {
        Self {
            server_path,
            case_duration,
            peer_commands: HashMap::new(),
        }
    }

    /// Measures each distinct case of `rows` once, interleaved with all the others.
    ///
    /// Fails if two rounds in a row return different checksums, since they did different work.
    pub fn measure_group<'a>(&mut self, rows: &[&'a Row]) -> Result<Vec<MeasuredRow<'a>>> {
        let mut states: Vec<CaseState> = Vec::new();
        for row in rows {
            for case in &row.cases {
                if !states.iter().any(|state| state.case.shares_source(case)) {
                    states.push(CaseState::new(row, case));
                }
            }
        }

        let timeout = BASE_TIMEOUT + 3 * self.case_duration * u32::try_from(states.len())?;
        let mut elapsed = Duration::ZERO;
        for repetition in 0..REPETITION_COUNT {
            if repetition >= MIN_REPETITION_COUNT && elapsed > timeout {
                break;
            }
            for state in &mut states {
                self.start_case(state)
                    .with_context(|| format!("cannot start case {}", state.path))?;
            }
            let start_time = Instant::now();
            run_repetition(&mut states, self.case_duration / REPETITION_COUNT)?;
            elapsed += start_time.elapsed();
        }
        rows.iter().map(|row| collect_row(row, &states)).collect()
    }

    /// Prepares `state` for a repetition. A new process has new addresses, so restarting a case
    /// includes their effect in its spread.
    fn start_case(&mut self, state: &mut CaseState) -> Result<()> {
        let (mut process, request) = match state.case.source {
            // SBCL compiles its script at each start, which takes longer than a repetition.
            Source::Generated(_) | Source::Peer(Peer::Sbcl | Peer::SbclPrograms, _)
                if state.sampler.is_some() =>
            {
                return Ok(());
            }
            Source::Generated(build_sampler) => {
                state.sampler = Some(build_sampler()?);
                return Ok(());
            }
            Source::Bytes(count_bytes) => {
                let sample = Sample {
                    value: count_bytes() as f64,
                    checksum: None,
                };
                state.sampler = Some(Box::new(move || Ok(sample)));
                return Ok(());
            }
            Source::Timed(_) => {
                let process = Process::start(Command::new(&self.server_path).arg("--serve"))?;
                (process, state.path.clone())
            }
            Source::Peer(peer, request) => match self.get_peer_command(peer)? {
                Ok(command) => (Process::start(command)?, request.to_owned()),
                Err(reason) => {
                    state.skip_reason = Some(reason);
                    return Ok(());
                }
            },
        };
        // End the previous process before the new one allocates its input.
        state.sampler = None;
        // The first round creates the input and warms up the process, and is discarded.
        process.round(&request)?;
        state.sampler = Some(Box::new(move || process.round(&request)));
        Ok(())
    }

    fn get_peer_command(&mut self, peer: Peer) -> Result<&mut Result<Command, &'static str>> {
        Ok(match self.peer_commands.entry(peer) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(match peer.missing() {
                Some(reason) => Err(reason),
                None => Ok(peer.build()?),
            }),
        })
    }
}

impl<'a> CaseState<'a> {
    fn new(row: &Row, case: &'a Case) -> Self {
        Self {
            case,
            path: format!("{}/{}", row.name, case.name),
            skip_reason: None,
            sampler: None,
            checksum: None,
            best_values: Vec::new(),
        }
    }

    /// Runs at least one round, and more until `duration` has elapsed. Returns the best value.
    fn run_rounds(&mut self, duration: Duration) -> Result<f64> {
        let sampler = self.sampler.as_mut().context("the case has no sampler")?;
        let start_time = Instant::now();
        let mut best_value = f64::INFINITY;
        loop {
            let sample = sampler()?;
            if let Some(checksum) = sample.checksum {
                let expected = *self.checksum.get_or_insert(checksum);
                ensure!(
                    checksum == expected,
                    "the checksum changed from {expected} to {checksum}"
                );
            }
            best_value = best_value.min(sample.value);
            if start_time.elapsed() >= duration {
                return Ok(best_value);
            }
        }
    }
}

/// Runs time slices round-robin until each case has run for `duration`, and records its best round.
fn run_repetition(states: &mut [CaseState], duration: Duration) -> Result<()> {
    let mut queue: VecDeque<_> = states
        .iter_mut()
        .filter(|state| state.skip_reason.is_none())
        .map(|state| (state, duration, f64::INFINITY))
        .collect();
    while let Some((state, remaining_time, best_value)) = queue.pop_front() {
        let start_time = Instant::now();
        let best_value = state
            .run_rounds(TIME_SLICE.min(remaining_time))
            .with_context(|| format!("cannot measure case {}", state.path))?
            .min(best_value);
        match remaining_time.saturating_sub(start_time.elapsed()) {
            Duration::ZERO => state.best_values.push(best_value),
            remaining_time => queue.push_back((state, remaining_time, best_value)),
        }
    }
    Ok(())
}

/// Collects the outcomes of `row` from `states`, and checks that its checksums are equal.
fn collect_row<'a>(row: &'a Row, states: &[CaseState]) -> Result<MeasuredRow<'a>> {
    let mut first_checksum = None;
    let mut outcomes = Vec::new();
    for case in &row.cases {
        let state = states.iter().find(|state| state.case.shares_source(case));
        let state = state.expect("every case of the group has a state");
        if let Some(checksum) = state.checksum {
            let (first_name, expected) = *first_checksum.get_or_insert((case.name, checksum));
            ensure!(
                checksum == expected,
                "row {}: case {} has checksum {checksum}, but case {first_name} has {expected}",
                row.name,
                case.name
            );
        }
        outcomes.push(match state.skip_reason {
            Some(reason) => Err(reason),
            None => Ok(Measurement::from_repetitions(state.best_values.clone())),
        });
    }
    Ok(MeasuredRow { row, outcomes })
}
