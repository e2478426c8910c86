//! A module and its job, which grow together.

use fastrand::Rng;
use serde_json::{Value as Json, json};

pub const INVOCATIONS: i32 = 32;

/// The buffers that come before the images, each an array of vectors of four.
const ARRAYS: [(&str, &str); 4] =
    [("f32_results", "f32"), ("i32_results", "i32"), ("f32_inputs", "f32"), ("i32_inputs", "i32")];

/// Values are named by their text, such as `%v3`.
pub struct Program {
    pub random: Rng,
    pub is_kernel: bool,
    /// The entry point's further modes.
    pub modes: &'static str,
    /// Variables and functions.
    pub declarations: String,
    parameters: String,
    body: String,
    /// The elements of each of [`ARRAYS`].
    arrays: [Vec<Json>; 4],
    resources: Vec<Json>,
    bindings: usize,
}

/// The type of a scalar or a vector.
pub fn vector(scalar: &str, count: usize) -> String {
    if count == 1 { scalar.into() } else { format!("{scalar}x{count}") }
}

impl Program {
    pub fn new(seed: u64) -> Self {
        Self {
            random: Rng::with_seed(seed),
            is_kernel: false,
            modes: "",
            declarations: String::new(),
            parameters: String::new(),
            body: String::new(),
            arrays: Default::default(),
            resources: Vec::new(),
            bindings: ARRAYS.len(),
        }
    }

    pub fn line(&mut self, text: &str) {
        self.body += &format!("  {text}\n");
    }

    pub fn value(&mut self, ty: &str, op: &str) -> String {
        let name = format!("%v{}", self.body.len());
        self.line(&format!("{name}: {ty} = {op}"));
        name
    }

    /// Appends a vector for each invocation to an array, and points to this invocation's.
    fn slot(&mut self, array: usize, elements: impl Iterator<Item = Json>) -> String {
        let ((name, scalar), first) = (ARRAYS[array], self.arrays[array].len() / 4);
        self.arrays[array].extend(elements);
        let index = self.value("i32", &format!("iadd %id, i32 {first}"));
        match self.is_kernel {
            true => self.value(
                &format!("ptr<global {scalar}x4>"),
                &format!("element %{name}, {index} stride=16"),
            ),
            false => {
                self.value(&format!("ptr<storage {scalar}x4>"), &format!("index %{name}, {index}"))
            }
        }
    }

    fn input(&mut self, array: usize, count: usize, rows: Vec<Vec<Json>>) -> String {
        let padded =
            rows.into_iter().flat_map(|row| row.into_iter().chain(vec![json!(0); 4]).take(4));
        let (pointer, scalar) = (self.slot(array, padded), ARRAYS[array].1);
        let whole = self.value(&vector(scalar, 4), &format!("load {pointer}"));
        match count {
            1 => self.value(scalar, &format!("extract {whole} index=0")),
            _ => self.value(
                &vector(scalar, count),
                &format!("swizzle {whole} lanes={}", &"xyzw"[..count]),
            ),
        }
    }

    /// One to four floats, which `pick` chooses for each invocation.
    pub fn floats(&mut self, mut pick: impl FnMut(&mut Rng) -> Vec<f32>) -> String {
        let spelt =
            |it: f32| if it.is_finite() { json!(it) } else { json!(it.to_string().to_lowercase()) };
        let row = |_| pick(&mut self.random).into_iter().map(spelt).collect();
        let rows: Vec<Vec<_>> = (0..INVOCATIONS).map(row).collect();
        self.input(2, rows[0].len(), rows)
    }

    /// The same for integers. `pick` also gets the invocation's number.
    pub fn ints(&mut self, mut pick: impl FnMut(&mut Rng, i32) -> Vec<i32>) -> String {
        let row = |id| pick(&mut self.random, id).into_iter().map(Json::from).collect();
        let rows: Vec<Vec<_>> = (0..INVOCATIONS).map(row).collect();
        self.input(3, rows[0].len(), rows)
    }

    /// Keeps the result of an op, which is `count` of `f32` or `i32`, and returns it.
    pub fn keep(&mut self, scalar: &str, count: usize, op: &str) -> String {
        let value = self.value(&vector(scalar, count), op);
        let widen = match count {
            1 => format!("splat {value}"),
            _ => format!("swizzle {value} lanes={}", &"xyzw"[..count].repeat(2)[..4]),
        };
        let whole = self.value(&vector(scalar, 4), &widen);
        let zeros = (0..4 * INVOCATIONS).map(|_| json!(0));
        let pointer = self.slot(usize::from(scalar == "i32"), zeros);
        self.line(&format!("store {pointer}, {whole}"));
        value
    }

    /// A shader's variable of this type, with a descriptor for each resource.
    pub fn variable(&mut self, ty: &str, resources: impl IntoIterator<Item = Json>) -> String {
        let binding = self.bindings;
        self.bindings += 1;
        for (index, mut resource) in resources.into_iter().enumerate() {
            (resource["set"], resource["binding"]) = (json!(0), json!(binding));
            resource["index"] = json!(index);
            self.resources.push(resource);
        }
        self.declarations += &format!("var @r{binding}: resource {ty} set=0 binding={binding}\n");
        format!("@r{binding}")
    }

    /// The handle of an image or a sampler.
    pub fn handle(&mut self, ty: &str, mut resource: Json) -> String {
        if !self.is_kernel {
            let variable = self.variable(ty, [resource]);
            return self.value(ty, &format!("load {variable}"));
        }
        let position = ARRAYS.len() + self.resources.len();
        resource["arg"] = json!(position);
        self.resources.push(resource);
        self.parameters += &format!(", %r{position}: {ty}");
        format!("%r{position}")
    }

    pub fn module(&self) -> String {
        let Self { declarations, parameters, body, modes, .. } = self;
        let (mut head, mut arrays, mut prologue) = (String::new(), Vec::new(), String::new());
        for (binding, (name, scalar)) in ARRAYS.into_iter().enumerate() {
            let ty = format!("[{scalar}x4 stride=16]");
            if self.is_kernel {
                arrays.push(format!("%{name}: ptr<global {scalar}x4>"));
            } else {
                head += &format!("struct ${name} block {{ all: {ty} offset=0 }}\n");
                head += &format!("var @{name}: storage ${name} set=0 binding={binding}\n");
                prologue += &format!("  %{name}: ptr<storage {ty}> = member @{name} index=0\n");
            }
        }
        let (kind, stage) = match self.is_kernel {
            true => ("kernel64 memory_model=opencl", "kernel"),
            false => ("shader memory_model=glsl", "compute"),
        };
        let arrays = arrays.join(", ");
        format!(
            "spv2ir 1\nmodule {kind}\n{head}{declarations}\
            var @id: input i32 builtin=local_invocation_index\n\
            entry {stage} \"main\" @main (@id) workgroup_size={INVOCATIONS}x1x1 {modes}\n\
            fn @main({arrays}{parameters}) {{\n  %id: i32 = load @id\n{prologue}{body}}}\n"
        )
    }

    pub fn job(&self, name: &str, tolerance: f32) -> Json {
        let arrays =
            ARRAYS.iter().zip(&self.arrays).enumerate().map(|(at, (&(name, scalar), data))| {
                let data = if data.is_empty() { json!([0, 0, 0, 0]) } else { json!(data) };
                match self.is_kernel {
                    true => json!({"name": name, "arg": at, "type": scalar, "data": data}),
                    false => {
                        json!({"name": name, "set": 0, "binding": at, "type": scalar, "data": data})
                    }
                }
            });
        let buffers: Vec<_> = arrays.chain(self.resources.iter().cloned()).collect();
        json!({"module": format!("{name}.ir"), "tolerance": tolerance, "buffers": buffers})
    }
}
