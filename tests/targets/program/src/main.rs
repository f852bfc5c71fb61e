//! Fails if the linker discards a registration.

fn main() {
    program::assert_registrations();
}
