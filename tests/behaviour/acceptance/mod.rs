//! The public names and their results, in brief.

mod classes;
mod fields;
mod generics;
mod object_graphs;
mod pools;
mod redefinition;
mod tracking;
