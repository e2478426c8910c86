//! Standard error: messages, a batch's progress and its count. It also keeps the exit status.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use super::message::{Log, Severity};
use super::render::{MessageFormat, render};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

/// How the inputs of a batch fared.
#[derive(Clone, Copy, Default, serde::Serialize)]
pub struct Tally {
    pub succeeded: usize,
    /// Those of the successes that had warnings.
    pub warned: usize,
    pub failed: usize,
}

pub struct Console {
    format: MessageFormat,
    is_watched: bool,
    last_progress: Instant,
    /// The width of the progress line that is on the screen.
    progress_width: usize,
    status: u8,
}

impl Console {
    pub fn new(format: MessageFormat) -> Self {
        let is_watched = format == MessageFormat::Human && io::stderr().is_terminal();
        Self { format, is_watched, last_progress: Instant::now(), progress_width: 0, status: 0 }
    }

    /// Whether a person reads standard error as it is written.
    pub fn is_watched(&self) -> bool {
        self.is_watched
    }

    pub fn show(&mut self, log: &Log) {
        let of = |severity| log.messages.iter().filter(move |message| message.severity == severity);
        let format = self.format;
        let mut text: String =
            of(Severity::Warning).map(|message| render(message, format) + "\n").collect();
        text += &log.text;
        text.extend(of(Severity::Error).map(|message| render(message, format) + "\n"));
        self.status =
            of(Severity::Error).fold(self.status, |worst, error| worst.max(error.exit_status()));
        if !text.is_empty() {
            self.clear_progress();
            write(&text);
        }
    }

    pub fn progress(&mut self, done: usize, total: usize) {
        if self.is_watched && self.last_progress.elapsed() >= PROGRESS_INTERVAL {
            let line = format!("{done} of {total} files");
            (self.last_progress, self.progress_width) = (Instant::now(), line.len());
            write(&(line + "\r"));
        }
    }

    /// Takes the progress line off a screen that standard output shares.
    pub fn make_way_for_stdout(&mut self) {
        if self.progress_width > 0 && io::stdout().is_terminal() {
            self.clear_progress();
        }
    }

    fn clear_progress(&mut self) {
        let width = std::mem::take(&mut self.progress_width);
        if width > 0 {
            write(&format!("{:width$}\r", ""));
        }
    }

    /// Ends a batch. One with nothing to report stays silent, unless a person is watching.
    pub fn count(&mut self, tally: Tally) {
        self.clear_progress();
        let Tally { succeeded, warned, failed } = tally;
        if warned + failed == 0 && !self.is_watched {
            return;
        }
        write(&match self.format {
            MessageFormat::Json => format!("{}\n", serde_json::json!({ "summary": tally })),
            MessageFormat::Human if warned == 0 => {
                format!("{succeeded} succeeded, {failed} failed\n")
            }
            MessageFormat::Human => {
                format!("{succeeded} succeeded ({warned} with warnings), {failed} failed\n")
            }
        });
    }

    pub fn exit_status(&self) -> u8 {
        self.status
    }
}

/// Colours reach only a terminal that wants them. A failure has nowhere to be reported.
fn write(text: &str) {
    let _ = anstream::stderr().write_all(text.as_bytes());
}
