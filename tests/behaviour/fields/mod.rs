//! Field syntax: `self.x` and `parameter.x`.

mod borrows;
mod owners;
mod parameters;
mod recombination;
mod redefinition;
mod syntax;
mod visibility;
