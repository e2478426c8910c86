//! The bar that a long run shows on a terminal.

use std::io::{self, Write};
use std::time::Duration;

use indicatif::{HumanCount, ProgressBar, ProgressDrawTarget, ProgressStyle};
use spv2ir::backends::interp::{Options, Progress};

/// A run that ends sooner shows nothing.
const DELAY: Duration = Duration::from_secs(1);
const LINE: &str = "{wide_bar} {percent}%, {msg} steps, {elapsed}";

/// Standard error, which makes way for what the program prints.
#[derive(Clone)]
pub struct Bar(ProgressBar);

impl Bar {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template(LINE).unwrap_or(ProgressStyle::default_bar());
        Self(ProgressBar::hidden().with_style(style))
    }

    pub fn watch(&self, options: Options) -> Options {
        let bar = self.0.clone();
        options.progress(move |Progress { done, total, steps, .. }| {
            if bar.elapsed() < DELAY {
                return;
            }
            bar.set_length(total);
            bar.set_position(done);
            bar.set_message(HumanCount(steps).to_string());
            if bar.is_hidden() {
                bar.set_draw_target(ProgressDrawTarget::stderr());
            }
        })
    }

    pub fn clear(&self) {
        self.0.finish_and_clear();
    }
}

impl Write for Bar {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.suspend(|| io::stderr().write_all(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
