//! A static library, from which a C linker takes only the object files that are referenced.

// SAFETY: nothing else in the program defines `main`.
#[unsafe(no_mangle)]
extern "C" fn main() -> std::ffi::c_int {
    std::panic::catch_unwind(program::assert_registrations)
        .is_err()
        .into()
}
