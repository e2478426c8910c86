//! The `spv2ir` command.

mod cli;

fn main() -> std::process::ExitCode {
    cli::main()
}
