//! The `spv2ir` command.

fn main() -> std::process::ExitCode {
    spv2ir::cli::main(std::env::args_os()).into()
}
