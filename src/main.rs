//! The `v6hit` command.

/// Searches make and free many small things on every thread, which the system's allocator is slow at.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    v6hit::cli::main()
}
