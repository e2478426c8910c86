//! The differential test: runs a shader and its rewritten form with the same seeded inputs, on a
//! Vulkan device or in the interpreter, and compares what they write. `docs/testing.md` describes
//! the method.

mod blocks;
mod capture;
mod checks;
mod compare;
mod image;
mod interpreter;
mod judge;
mod one;
mod partner;
mod plan;
mod planted;
mod rewrites;
mod stages;
mod survey;
mod variant;
mod vulkan;

use std::process::ExitCode;

use clap::Parser;

use vulkan::Device;

/// Checks spv2ir's SPIR-V output, interpreter and passes by running shaders
#[derive(Parser)]
struct Args {
    /// The position of the device in the Vulkan loader's list
    #[arg(long, default_value_t = 0, global = true)]
    device: usize,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Compare every entry point of some modules
    Survey(survey::Survey),
    /// Compare one entry point in this process
    One(one::One),
    /// Check that miscompiles made on purpose are caught
    Planted,
    /// The same for faults in the lowerings, in the interpreter
    PlantedInLowerings,
}

fn main() -> anyhow::Result<ExitCode> {
    let Args { device, command } = Args::parse();
    let passed = match command {
        Command::Survey(survey) => survey.run(device)?,
        Command::One(one) => one.run(device)?,
        Command::Planted => planted::on_device(&Device::open(device)?)?,
        Command::PlantedInLowerings => planted::in_lowerings()?,
    };
    Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
