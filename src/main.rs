//! The `v6hit` command.

fn main() -> std::process::ExitCode {
    v6hit::cli::main()
}
