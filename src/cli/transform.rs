//! The passes that run between loading a module and using it.

use std::fmt::Write;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PathBufValueParser, TypedValueParser};
use spv2ir::backends::pictures::Explorer;
use spv2ir::ir::{Module, PrintOptions, Printer, Specialization};
use spv2ir::passes::{Pass, Profile, Runner, Step};
use spv2ir::{Plan, emit};

use super::input;
use super::link::Libraries;
use super::message::{Log, Message, Result};
use crate::plan::{OPTIMIZE, PREPARE, PROFILED, SPECIALIZE};

#[derive(Default, clap::Args)]
#[command(next_help_heading = "Passes")]
pub struct PassArgs {
    /// Resolve imports from this library, before any pass; it may be repeated
    #[arg(long = "link", value_name = "FILE")]
    pub libraries: Vec<PathBuf>,
    /// Optimize, before any other passes
    #[arg(short = 'O', overrides_with = "optimize")]
    optimize: bool,
    /// Run these passes in order; --list-passes names them
    #[arg(long, value_name = "A,B,C", value_delimiter = ',', value_parser = pass)]
    passes: Vec<Pass>,
    /// The GPU that the pass `prepare` is for: default, minimal, vector, or a JSON file
    #[arg(long, value_name = "PROFILE", value_parser = PathBufValueParser::new().try_map(profile))]
    profile: Option<ChosenProfile>,
    /// Have `prepare` check the bounds of every access to memory and images, whatever the profile says
    #[arg(long)]
    robust: bool,
    /// Print the IR to standard error, before the passes and after each that changes it
    #[arg(long)]
    print_after_each: bool,
    /// Print the time that each pass takes to standard error
    #[arg(long)]
    time_passes: bool,
}

#[derive(Clone, Default)]
struct ChosenProfile {
    value: Profile,
    file: Option<PathBuf>,
}

fn pass(name: &str) -> std::result::Result<Pass, &'static str> {
    Pass::named(name.trim()).ok_or("there is no such pass; --list-passes names them")
}

/// A shipped profile's name, or else a file.
fn profile(path: PathBuf) -> std::result::Result<ChosenProfile, String> {
    if let Some(value) = path.to_str().and_then(Profile::named) {
        return Ok(ChosenProfile { value, file: None });
    }
    let bytes = std::fs::read(&path).map_err(|error| {
        format!("it is none of {}, and cannot be read: {error}", Profile::SHIPPED.join(", "))
    })?;
    let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    let text = text.ok_or("a profile is JSON in UTF-8, and this file is not such text")?;
    let value = Profile::from_json(&text).map_err(|error| error.to_string())?;
    Ok(ChosenProfile { value, file: Some(input::as_file(&path).to_owned()) })
}

/// The text of `--list-passes`.
pub fn list() -> String {
    let width = Pass::all().iter().map(|pass| pass.name().len()).max().unwrap_or(0);
    let line = |pass: &Pass| format!("{:width$}  {}\n", pass.name(), pass.summary());
    Pass::all().iter().map(line).collect()
}

/// What the passes run on.
struct Subject<'s> {
    modules: &'s mut [Module],
    /// For each module, the values for the pass `specialize`.
    values: &'s [Specialization],
    links: bool,
}

impl PassArgs {
    pub fn has_passes(&self) -> bool {
        self.optimize || !self.passes.is_empty()
    }

    /// The files that these flags name.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.libraries.iter().chain(self.profile.iter().flat_map(|profile| &profile.file))
    }

    /// The profile that `prepare` runs under.
    pub fn profile(&self) -> Profile {
        let mut profile = self.profile.clone().unwrap_or_default().value;
        if self.robust {
            profile.robustness.check_everything();
        }
        profile
    }

    pub fn specializes(&self) -> bool {
        self.runs(SPECIALIZE)
    }

    fn runs(&self, name: &str) -> bool {
        self.passes.iter().any(|pass| pass.name() == name)
    }

    /// Refuses a flag that no pass would read, since its user counts on code that would not be written.
    pub fn check_that_flags_are_read(&self) -> Result {
        if self.robust && !self.runs(PREPARE) {
            Err(Message::usage(
                "--robust is only for --passes prepare; for bounds checks alone, use --passes lower-robust-addresses",
            ))
        } else if self.profile.is_some() && !PROFILED.iter().any(|name| self.runs(name)) {
            Err(Message::usage("--profile needs a pass that reads it, as in --passes prepare"))
        } else {
            Ok(())
        }
    }

    /// Only the pass `specialize` gives values to a module that was not translated just now.
    pub fn check_that_text_takes_values(
        &self,
        module: &Module,
        kind: &'static str,
        values: &str,
    ) -> Result {
        let reason = match module.check_specialized() {
            Err(_) if self.specializes() => return Ok(()),
            Err(_) => "applies to IR text only with --passes specialize",
            Ok(()) => "does not apply to IR text, whose constants are already set",
        };
        Err(Message::error(kind, format_args!("{values} {reason}")))
    }

    /// Has the passes assume the subgroup size that a job runs with.
    pub fn set_subgroup_size(&mut self, size: u32) {
        self.profile.get_or_insert_default().value.groups.subgroup_size = size;
    }

    /// Links, runs the passes and verifies the result. Traces and timings go to `log`, and the
    /// result of each step that changes the module goes to `page`.
    pub fn apply(
        &self,
        module: &mut Module,
        libraries: &Libraries,
        values: &Specialization,
        print: PrintOptions,
        log: &mut Log,
        page: Option<&mut Explorer>,
    ) -> Result {
        let (modules, values) = (std::slice::from_mut(module), std::slice::from_ref(values));
        self.apply_to(Subject { modules, values, links: false }, libraries, print, log, page)
    }

    /// As [`Self::apply`], for all stages of a pipeline. They are linked within `prepare`, or else
    /// after the last pass.
    pub fn apply_and_link(
        &self,
        stages: &mut [Module],
        values: &[Specialization],
        libraries: &Libraries,
        log: &mut Log,
    ) -> Result {
        self.apply_to(
            Subject { modules: stages, values, links: true },
            libraries,
            PrintOptions::default(),
            log,
            None,
        )
    }

    fn apply_to(
        &self,
        subject: Subject<'_>,
        libraries: &Libraries,
        print: PrintOptions,
        log: &mut Log,
        mut page: Option<&mut Explorer>,
    ) -> Result {
        let Subject { modules, values, links } = subject;
        let is_watched = self.print_after_each || self.time_passes || page.is_some();
        let mut add_to_page = |step: &str, module: &Module| {
            page.iter_mut().for_each(|page| page.add_step(step, module));
        };
        for module in &mut *modules {
            if libraries.link(module)? {
                add_to_page("link", module);
            }
        }
        let (print, mut traced) = (print.stable_numbers(true), Ok(()));
        let mut trace = |heading: &str, module: &Module| {
            if self.print_after_each && traced.is_ok() {
                traced = add_trace(log, heading, module, print.clone());
            }
        };
        modules.iter().for_each(|module| trace("before the passes", module));
        let mut timings = Timings::default();
        let mut observe = |step: Step<'_>| {
            if step.progress {
                trace(&format!("after {}", step.pass), step.module);
                add_to_page(step.pass, step.module);
            }
            timings.add(step);
        };
        let mut runner = if is_watched { Runner::observed(&mut observe) } else { Runner::new() };
        let mut warnings = Vec::new();
        let first = Pass::named(OPTIMIZE).filter(|_| self.optimize);
        let plan = Plan {
            passes: first.into_iter().chain(self.passes.iter().copied()).collect(),
            profile: self.profile(),
            libraries: &libraries.modules(),
            values,
            link_stages: links,
        };
        let done = plan.run(modules, &mut runner, &mut warnings);
        log.messages.append(&mut warnings);
        if self.time_passes {
            log.text += &timings.table();
        }
        done.and(traced)
    }
}

fn add_trace(log: &mut Log, heading: &str, module: &Module, print: PrintOptions) -> Result {
    let printer = Printer::with_options(module, print);
    let text = emit::text(module, format_args!("; {heading}\n{printer}\n"))?;
    module.check_size(log.text.len() + text.len()).map_err(Message::over_limit)?;
    log.text += &String::from_utf8_lossy(&text);
    Ok(())
}

/// A row for each pass, in the order of its first run.
#[derive(Default)]
struct Timings(Vec<Timing>);

#[derive(Default)]
struct Timing {
    pass: &'static str,
    runs: u32,
    changes: u32,
    time: Duration,
}

impl Timings {
    fn add(&mut self, step: Step<'_>) {
        let row = self.0.iter().position(|row| row.pass == step.pass).unwrap_or_else(|| {
            self.0.push(Timing { pass: step.pass, ..Timing::default() });
            self.0.len() - 1
        });
        self.0[row].runs += 1;
        self.0[row].changes += u32::from(step.progress);
        self.0[row].time += step.time;
    }

    fn table(&self) -> String {
        let millis = |time: Duration| time.as_secs_f64() * 1e3;
        let mut table = String::from("        ms  runs  changed  pass\n");
        for &Timing { pass, runs, changes, time } in &self.0 {
            let _ = writeln!(table, "{:10.3}  {runs:4}  {changes:7}  {pass}", millis(time));
        }
        let total = millis(self.0.iter().map(|row| row.time).sum());
        table + &format!("{total:10.3}  {:13}  total\n", "")
    }
}
