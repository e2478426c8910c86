//! Works through the inputs on all cores, and reports on them in their order.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;

use super::args::Args;
use super::console::{Console, Tally};
use super::input::{self, Input};
use super::link::Libraries;
use super::message::{Log, Message, Result};
use super::output::{Destination, to_stdout};
use super::pipeline::Pipeline;

/// How many inputs each thread may be ahead of the report. It bounds the output held in memory.
const LEAD: usize = 16;

struct Outcome {
    log: Log,
    /// What it has for standard output, unless it failed.
    printed: Option<Vec<u8>>,
}

pub fn run(args: &Args, console: &mut Console) -> Result {
    args.check_for_a_late_subcommand()?;
    args.passes.check_that_flags_are_read()?;
    let format = args.emit.format()?;
    let output = args.emit.output.as_deref();
    input::check_stdin_is_named_once(args.inputs.iter().chain(&args.passes.libraries))?;
    let inputs = input::find(&args.inputs, output)?;
    let destination = Destination::choose(format, output, &inputs, &args.passes)?;
    let options = args.load.library_options(format, &args.passes);
    let libraries = Libraries::load(&args.passes.libraries, &options, console)?;
    let pipeline = Pipeline { args, format, libraries };
    let work = |input: &Input| {
        let mut log = Log::default();
        let attempt = catch_unwind(AssertUnwindSafe(|| pipeline.process(&input.path, &mut log)));
        let bytes =
            attempt.unwrap_or_else(|_| Err(Message::internal("the work on this input panicked")));
        let printed = log.finish(bytes.and_then(|bytes| destination.deliver(input, bytes)));
        log.attribute_to(&input.path);
        if inputs.is_batch && !log.text.is_empty() {
            log.text.insert_str(0, &input.heading(";"));
        }
        Outcome { log, printed }
    };
    let mut tally = Tally::default();
    let flow = in_order(&inputs.files, work, |Outcome { log, printed }| {
        console.show(&log);
        tally.failed += usize::from(printed.is_none());
        tally.succeeded += usize::from(printed.is_some());
        tally.warned += usize::from(printed.is_some() && !log.messages.is_empty());
        let mut flow = ControlFlow::Continue(());
        if let Some(bytes) = printed.filter(|bytes| !bytes.is_empty()) {
            console.make_way_for_stdout();
            flow = to_stdout(&bytes)?;
        }
        if inputs.is_batch && flow.is_continue() {
            console.progress(tally.succeeded + tally.failed, inputs.files.len());
        }
        Ok(flow)
    })?;
    if inputs.is_batch && flow.is_continue() {
        console.count(tally);
    }
    Ok(())
}

/// Runs `work` on the items in parallel, and gives `take` the results in order until it stops.
fn in_order<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(&T) -> R + Sync,
    mut take: impl FnMut(R) -> Result<ControlFlow<()>>,
) -> Result<ControlFlow<()>> {
    if let [only] = items {
        return take(work(only));
    }
    let work = &work;
    rayon::in_place_scope_fifo(|scope| {
        let mut waiting = items.iter().map(|item| {
            let (sender, receiver) = mpsc::sync_channel(1);
            scope.spawn_fifo(move |_| drop(sender.send(work(item))));
            receiver
        });
        let mut started: VecDeque<_> =
            waiting.by_ref().take(LEAD * rayon::current_num_threads()).collect();
        while let Some(result) = started.pop_front().and_then(|receiver| receiver.recv().ok()) {
            started.extend(waiting.next());
            if take(result)?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    })
}
