//! Programs in IR text, by subject.

mod control;
mod draws;
mod groups;
mod images;
mod kernels;
mod lowered;
mod matrices;
mod memory;
mod printing;
mod races;
mod reports;
mod sampling;
mod stages;

use spv2ir_ir::Module;

use super::{Error, ErrorKind, Options};
use crate::dispatch::{Buffer, Dispatch, Place};

struct Test {
    module: Module,
    dispatch: Dispatch,
    options: Options,
    log: Vec<u8>,
}

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn floats(values: &[f32]) -> Vec<u32> {
    values.iter().map(|value| value.to_bits()).collect()
}

fn binding(binding: u32, index: u32) -> Place {
    Place::Descriptor { set: 0, binding, index }
}

/// A shader whose body has its global id as `%i`, the first buffer as `%words`, and `%out` pointing
/// to its own word of that. The buffer starts as a zero for each invocation.
fn shader(invocations: usize, declarations: &str, body: &str) -> Test {
    let text = format!(
        r#"
        struct $Words block {{ words: [u32 stride=4] offset=0 }}
        var @buffer: storage $Words set=0 binding=0
        var @id: input u32x3 builtin=global_invocation_id
        {declarations}
        entry compute "main" @main workgroup_size={invocations}x1x1
        fn @main() {{
          %ids = load @id
          %i = extract %ids index=0
          %words: ptr<storage [u32 stride=4]> = member @buffer index=0
          %out: ptr<storage u32> = index %words, %i
          {body}
        }}"#
    );
    Test::new(&text).with(binding(0, 0), &vec![0; invocations])
}

/// The same for a kernel, whose first argument is `%words`.
fn kernel(bits: u32, invocations: usize, declarations: &str, params: &str, body: &str) -> Test {
    let text = format!(
        r#"
        module kernel{bits} memory_model=opencl
        var @id: input i{bits}x3 builtin=global_invocation_id
        {declarations}
        entry kernel "main" @main
        fn @main(%words: ptr<global i32>{params}) {{
          %ids = load @id
          %wide = extract %ids index=0
          %i: i32 = uconvert %wide
          %out = element %words, %i stride=4
          {body}
        }}"#
    );
    let mut test = Test::new(&text).with(Place::Argument(0), &vec![0; invocations]);
    test.dispatch.local = Some([invocations as u32, 1, 1]);
    test
}

impl Test {
    fn new(text: &str) -> Self {
        let module = text.parse().unwrap_or_else(|error| panic!("{error}\n{text}"));
        let options = Options::default().check_divergence(true).check_alignment(true);
        Self { module, dispatch: Dispatch::default(), options, log: Vec::new() }
    }

    fn with(self, place: Place, words: &[u32]) -> Self {
        self.with_buffer(Buffer::new(place, bytes(words)))
    }

    fn with_buffer(mut self, buffer: Buffer) -> Self {
        match self.dispatch.buffers.iter_mut().find(|other| other.place == buffer.place) {
            Some(other) => *other = buffer,
            None => self.dispatch.buffers.push(buffer),
        }
        self
    }

    fn subgroups_of(mut self, size: u32) -> Self {
        self.dispatch.subgroup_size = Some(size);
        self
    }

    fn groups(mut self, count: u32) -> Self {
        self.dispatch.groups = [count, 1, 1];
        self
    }

    fn options(self, change: impl FnOnce(Options) -> Options) -> Self {
        Self { options: change(self.options), ..self }
    }

    fn run(&mut self) -> Result<(), Error> {
        super::run(&self.module, &mut self.dispatch, &self.options, &mut self.log)
    }

    /// The words of a buffer after a run that must succeed.
    #[track_caller]
    fn buffer(mut self, position: usize) -> Vec<u32> {
        self.run().unwrap_or_else(|error| panic!("{error}"));
        let words = self.dispatch.buffers[position].bytes.chunks(4);
        words.map(|word| u32::from_le_bytes(word.try_into().unwrap())).collect()
    }

    #[track_caller]
    fn output(self) -> Vec<u32> {
        self.buffer(0)
    }

    #[track_caller]
    fn printed(mut self) -> String {
        self.run().unwrap_or_else(|error| panic!("{error}"));
        String::from_utf8(self.log).unwrap()
    }

    #[track_caller]
    fn fails(mut self, kind: ErrorKind, message: &str) {
        let error = self.run().unwrap_err();
        assert!(
            error.kind() == kind && error.to_string().contains(message),
            "{:?}: {error}",
            error.kind()
        );
    }
}
