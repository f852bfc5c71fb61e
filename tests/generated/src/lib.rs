//! Tests of the classes that the build script writes.

#[cfg(test)]
mod dispatch;
#[cfg(test)]
mod limits;
#[cfg(test)]
mod oracle;
#[cfg(test)]
mod precedence;
#[cfg(test)]
mod refused;

#[cfg(refused)]
include!(concat!(env!("OUT_DIR"), "/refused.rs"));
