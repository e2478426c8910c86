//! The differential test: runs a shader and its rewritten form on a Vulkan device with the same
//! seeded inputs, and compares what they write. `docs/testing.md` describes the method.

mod blocks;
mod capture;
mod compare;
mod image;
mod judge;
mod partner;
mod plan;
mod planted;
mod stages;
mod survey;
mod variant;
mod vulkan;

use std::process::ExitCode;

use clap::Parser;

use vulkan::Device;

/// Checks spv2ir's SPIR-V output against a Vulkan driver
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
    /// Compare every entry point of some modules, each in a process with a time limit
    Survey(survey::Survey),
    /// Compare one entry point in this process
    One(survey::One),
    /// Check that miscompiles made on purpose are caught
    Planted,
}

fn main() -> anyhow::Result<ExitCode> {
    let Args { device, command } = Args::parse();
    let passed = match command {
        Command::Survey(survey) => survey.run(device)?,
        Command::One(one) => one.run(&Device::open(device)?)?,
        Command::Planted => planted::run(&Device::open(device)?)?,
    };
    Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
