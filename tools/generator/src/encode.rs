//! Writes a program as a SPIR-V binary.

use std::collections::BTreeMap;

use spirv::{
    AddressingModel, BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, GlslStd450Op,
    MemoryAccess, MemoryModel, Op, OpenclStd100Op,
};

use crate::graph::{ENTRY, Node, Terminator};
use crate::model::{Binding, Block, Flavor, Function, Instruction, Module, Value};
use crate::types::{Data, Layout, Type};

/// The same for a function, a loop and a selection.
const NO_CONTROL: u32 = spirv::FunctionControl::NONE.bits();

pub fn words(module: &Module) -> Vec<u32> {
    let mut encoder = Encoder {
        module,
        next_id: math_set(module) + 1,
        type_ids: BTreeMap::new(),
        signatures: BTreeMap::new(),
        annotations: Section::default(),
        types: Section::default(),
        code: Section::default(),
    };
    encoder.interface();
    for global in module.constants.iter().chain(&module.privates) {
        encoder.instruction(global);
    }
    for function in &module.functions {
        encoder.function(function);
    }
    let version = if module.flavor == Flavor::Kernel { 0x1_0000 } else { 0x1_0300 };
    let header = [spirv::MAGIC_NUMBER, version, 0, encoder.next_id, 0];
    let Encoder { annotations, types, code, .. } = encoder;
    [&header[..], &preamble(module).0, &annotations.0, &types.0, &code.0].concat()
}

fn id(value: Value) -> u32 {
    value.0 as u32 + 1
}

/// The id of the extended instruction set.
fn math_set(module: &Module) -> u32 {
    id(Value(module.types.len()))
}

/// The number of OpenCL's instruction for one of GLSL's.
fn opencl_math(glsl: u32) -> u32 {
    use {GlslStd450Op as Glsl, OpenclStd100Op as Cl};
    (match Glsl::from_u32(glsl) {
        Some(Glsl::FAbs) => Cl::fabs,
        Some(Glsl::Floor) => Cl::floor,
        Some(Glsl::Ceil) => Cl::ceil,
        Some(Glsl::Trunc) => Cl::trunc,
        Some(Glsl::RoundEven) => Cl::rint,
        Some(Glsl::FMin) => Cl::fmin,
        Some(Glsl::FMax) => Cl::fmax,
        Some(Glsl::FClamp) => Cl::fclamp,
        Some(Glsl::UMin) => Cl::u_min,
        Some(Glsl::UMax) => Cl::u_max,
        Some(Glsl::UClamp) => Cl::u_clamp,
        Some(Glsl::SMin) => Cl::s_min,
        Some(Glsl::SMax) => Cl::s_max,
        Some(Glsl::SClamp) => Cl::s_clamp,
        Some(Glsl::SAbs) => Cl::s_abs,
        _ => Cl::fma,
    }) as u32
}

fn string(text: &str) -> Vec<u32> {
    let word = |bytes: &[u8]| bytes.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte));
    [text, "\0"].concat().as_bytes().chunks(4).map(word).collect()
}

#[derive(Default)]
struct Section(Vec<u32>);

impl Section {
    fn push(&mut self, op: Op, operands: impl IntoIterator<Item = u32>) {
        let start = self.0.len();
        self.0.push(op as u32);
        self.0.extend(operands);
        self.0[start] |= ((self.0.len() - start) as u32) << 16;
    }
}

fn preamble(module: &Module) -> Section {
    let is_shader = module.flavor == Flavor::Shader;
    let has_addresses = module.addresses().is_some();
    let (model, addressing, memory) = if has_addresses {
        (ExecutionModel::GLCompute, AddressingModel::PhysicalStorageBuffer64, MemoryModel::GLSL450)
    } else if is_shader {
        (ExecutionModel::GLCompute, AddressingModel::Logical, MemoryModel::GLSL450)
    } else {
        (ExecutionModel::Kernel, AddressingModel::Physical64, MemoryModel::OpenCL)
    };
    let capabilities = [
        (Capability::Shader, is_shader),
        (Capability::VariablePointers, is_shader && module.variable_pointers),
        (Capability::RoundingModeRTE, is_shader && module.rounds),
        (Capability::PhysicalStorageBufferAddresses, has_addresses),
        (Capability::Kernel, !is_shader),
        (Capability::Addresses, !is_shader),
        (Capability::Int64, true),
    ];
    let mut section = Section::default();
    for (capability, _) in capabilities.into_iter().filter(|&(_, is_needed)| is_needed) {
        section.push(Op::Capability, [capability as u32]);
    }
    if is_shader && module.rounds {
        section.push(Op::Extension, string("SPV_KHR_float_controls"));
    }
    if has_addresses {
        section.push(Op::Extension, string("SPV_KHR_physical_storage_buffer"));
    }
    let set = string(if is_shader { "GLSL.std.450" } else { "OpenCL.std" });
    section.push(Op::ExtInstImport, [math_set(module)].into_iter().chain(set));
    section.push(Op::MemoryModel, [addressing as u32, memory as u32]);
    let entry = id(module.entry_point().name);
    let (name, interface) = (string(Module::ENTRY_NAME), id(module.invocation_id));
    section.push(Op::EntryPoint, [&[model as u32, entry], &name[..], &[interface]].concat());
    if is_shader {
        let mode = ExecutionMode::LocalSize as u32;
        section.push(Op::ExecutionMode, [entry, mode, module.invocations, 1, 1]);
    }
    if module.rounds && is_shader {
        section.push(Op::ExecutionMode, [entry, ExecutionMode::RoundingModeRTE as u32, 32]);
    } else if module.rounds {
        section.push(Op::ExecutionMode, [entry, ExecutionMode::ContractionOff as u32]);
    }
    section
}

struct Encoder<'a> {
    module: &'a Module,
    next_id: u32,
    type_ids: BTreeMap<Type, u32>,
    signatures: BTreeMap<Vec<u32>, u32>,
    annotations: Section,
    types: Section,
    /// Constants, global variables and functions.
    code: Section,
}

impl Encoder<'_> {
    /// The first of `count` new ids.
    fn reserve(&mut self, count: usize) -> u32 {
        self.next_id += count as u32;
        self.next_id - count as u32
    }

    fn decorate(&mut self, target: u32, decoration: Decoration, literal: Option<u32>) {
        self.annotations.push(Op::Decorate, [target, decoration as u32].into_iter().chain(literal));
    }

    fn declare_type(&mut self, op: Op, operands: &[u32]) -> u32 {
        let result = self.reserve(1);
        self.types.push(op, [result].into_iter().chain(operands.iter().copied()));
        result
    }

    fn type_id(&mut self, ty: Type) -> u32 {
        if let Some(&known) = self.type_ids.get(&ty) {
            return known;
        }
        let result = match ty {
            Type::Void => self.declare_type(Op::TypeVoid, &[]),
            Type::Data(data) => self.declare_data(data),
            Type::Pointer(class, pointee) => {
                let pointee = self.type_id(pointee.into());
                self.declare_type(Op::TypePointer, &[class as u32, pointee])
            }
        };
        self.type_ids.insert(ty, result);
        result
    }

    fn declare_data(&mut self, data: Data) -> u32 {
        match data.layout() {
            Layout::Scalar { bits: 1 } => self.declare_type(Op::TypeBool, &[]),
            _ if data == Data::F32 => self.declare_type(Op::TypeFloat, &[32]),
            Layout::Scalar { bits } => self.declare_type(Op::TypeInt, &[bits, 0]),
            Layout::Vector(component, length) => {
                let component = self.type_id(component.into());
                self.declare_type(Op::TypeVector, &[component, length as u32])
            }
            Layout::Array(element, 0) => {
                let (stride, element) = (4 * element.size() as u32, self.type_id(element.into()));
                let array = self.declare_type(Op::TypeRuntimeArray, &[element]);
                self.decorate(array, Decoration::ArrayStride, Some(stride));
                array
            }
            Layout::Array(element, length) => {
                let (element, constant) = (self.type_id(element.into()), self.reserve(1));
                let word = self.type_id(Data::U32.into());
                self.types.push(Op::Constant, [word, constant, length as u32]);
                self.declare_type(Op::TypeArray, &[element, constant])
            }
            Layout::Struct(members) => {
                let members: Vec<u32> = members.iter().map(|&at| self.type_id(at.into())).collect();
                let result = self.declare_type(Op::TypeStruct, &members);
                if data.buffer_element() != data {
                    self.decorate(result, Decoration::Block, None);
                    for member in 0..members.len() as u32 {
                        let offset = [result, member, Decoration::Offset as u32, 8 * member];
                        self.annotations.push(Op::MemberDecorate, offset);
                    }
                }
                result
            }
        }
    }

    fn type_of(&mut self, value: Value) -> u32 {
        self.type_id(self.module.type_of(value))
    }

    fn variable(&mut self, variable: Value, initializer: Option<Value>) {
        if let Type::Pointer(class, _) = self.module.type_of(variable) {
            let head = [self.type_of(variable), id(variable), class as u32];
            self.code.push(Op::Variable, head.into_iter().chain(initializer.map(id)));
        }
    }

    fn interface(&mut self) {
        let built_in = BuiltIn::GlobalInvocationId as u32;
        self.variable(self.module.invocation_id, None);
        self.decorate(id(self.module.invocation_id), Decoration::BuiltIn, Some(built_in));
        if self.module.flavor == Flavor::Kernel {
            return;
        }
        let module = self.module;
        let own = |view| module.rebound.iter().find(|it| it.0 == view).map(|it| it.1);
        let views = module.views.iter().map(|&it| (own(it).unwrap_or(Binding::Numbered(1)), it));
        for (binding, buffer) in (0..).map(Binding::Numbered).zip(module.buffers).chain(views) {
            self.variable(buffer, None);
            let Binding::Numbered(binding) = binding else { continue };
            self.decorate(id(buffer), Decoration::DescriptorSet, Some(0));
            self.decorate(id(buffer), Decoration::Binding, Some(binding));
            if binding != 0 {
                self.allow_aliasing(buffer);
            } else if module.aliases {
                // A promise about the input says nothing of the other bindings.
                self.decorate(id(buffer), Decoration::Restrict, None);
            }
        }
        self.module.privates.iter().for_each(|variable| self.allow_aliasing(variable.result));
        for &result in &self.module.rounded {
            self.decorate(id(result), Decoration::NoContraction, None);
        }
    }

    /// A kernel's pointers may alias without saying so.
    fn allow_aliasing(&mut self, declaration: Value) {
        let is_pointer = self.module.type_of(declaration).is_pointer();
        if self.module.aliases && self.module.flavor == Flavor::Shader && is_pointer {
            self.decorate(id(declaration), Decoration::Aliased, None);
        }
    }

    fn instruction(&mut self, instruction: &Instruction) {
        let Instruction { op, result, ref operands, ref literals } = *instruction;
        let is_addressed =
            matches!(op, Op::Load | Op::Store) && self.module.type_of(operands[0]).is_address();
        let aligned = [MemoryAccess::ALIGNED.bits(), 4];
        let literals = if is_addressed { &aligned } else { literals.as_slice() };
        let tail = operands.iter().copied().map(id).chain(literals.iter().copied());
        match op {
            Op::Variable => self.variable(result, operands.first().copied()),
            Op::ExtInst => {
                let is_kernel = self.module.flavor == Flavor::Kernel;
                let number = if is_kernel { opencl_math(literals[0]) } else { literals[0] };
                let head = [self.type_of(result), id(result), math_set(self.module), number];
                self.code.push(op, head.into_iter().chain(operands.iter().copied().map(id)));
            }
            Op::Store | Op::CopyMemory | Op::ControlBarrier => self.code.push(op, tail),
            _ => {
                let head = [self.type_of(result), id(result)];
                self.code.push(op, head.into_iter().chain(tail));
            }
        }
    }

    fn signature(&mut self, function: &Function) -> u32 {
        let values = [&function.name].into_iter().chain(&function.parameters);
        let types: Vec<u32> = values.map(|&value| self.type_of(value)).collect();
        let known = self.signatures.get(&types).copied();
        let signature = known.unwrap_or_else(|| self.declare_type(Op::TypeFunction, &types));
        self.signatures.insert(types, signature);
        signature
    }

    fn function(&mut self, function: &Function) {
        let (result, signature) = (self.type_of(function.name), self.signature(function));
        self.code.push(Op::Function, [result, id(function.name), NO_CONTROL, signature]);
        for &parameter in &function.parameters {
            let ty = self.type_of(parameter);
            self.code.push(Op::FunctionParameter, [ty, id(parameter)]);
            self.allow_aliasing(parameter);
        }
        let first_label = self.reserve(function.blocks.len());
        for &at in &function.file_order {
            let block = &function.blocks[at];
            self.code.push(Op::Label, [first_label + at as u32]);
            for phi in &block.phis {
                let head = [self.type_of(phi.result), id(phi.result)];
                let pairs =
                    phi.incoming.iter().map(|&(from, v)| [id(v), first_label + from as u32]);
                self.code.push(Op::Phi, head.into_iter().chain(pairs.flatten()));
            }
            let variables = if at == ENTRY { function.variables.as_slice() } else { &[] };
            for instruction in variables.iter().chain(&block.body) {
                self.instruction(instruction);
            }
            self.terminator(&function.graph.nodes[at], block, first_label);
        }
        self.code.push(Op::FunctionEnd, []);
    }

    fn terminator(&mut self, node: &Node, block: &Block, first_label: u32) {
        let label = |block: usize| first_label + block as u32;
        match (node.merge.map(label), node.continue_target.map(label)) {
            (Some(merge), Some(next)) => self.code.push(Op::LoopMerge, [merge, next, NO_CONTROL]),
            (Some(merge), None) => self.code.push(Op::SelectionMerge, [merge, NO_CONTROL]),
            (None, _) => {}
        }
        let op = match node.terminator {
            Terminator::Unreachable => Op::Unreachable,
            Terminator::Return if block.operand.is_some() => Op::ReturnValue,
            Terminator::Return => Op::Return,
            Terminator::Branch => Op::Branch,
            Terminator::Conditional => Op::BranchConditional,
            Terminator::Switch => Op::Switch,
        };
        let is_wide = block.operand.is_some_and(|it| self.module.type_of(it).data() == Data::U64);
        let mut operands = Vec::from_iter(block.operand.map(id));
        for (index, &target) in node.targets.iter().enumerate() {
            if let Some(&literal) = index.checked_sub(1).and_then(|case| block.literals.get(case)) {
                operands.push(literal as u32);
                operands.extend(is_wide.then_some((literal >> 32) as u32));
            }
            operands.push(label(target));
        }
        self.code.push(op, operands);
    }
}
