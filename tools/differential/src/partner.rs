//! The generated stages on either side of the shader under test. Each moves the shader's inputs
//! from a buffer, or its outputs to one. Both runs get the same partners.

use anyhow::{Context, Result};
use spv2ir_ir::{
    Access, Argument, Array, Attr, Builder, BuiltIn, Cursor, EntryPoint, Member, Module, Name, Op,
    Primitive, QualifierFlags, Qualifiers, Region, Scalar, ShaderInfo, Sign, Space, Spacing, Stage,
    StructFlags, Type, TypeKind, Value, Winding,
};
use spv2ir_passes::rewrite::query;

use crate::blocks::Cell;
use crate::stages::Subject;

/// Something that passes from one stage to the next.
#[derive(Clone, Copy)]
pub struct Varying {
    pub qualifiers: Qualifiers,
    /// The type of one vertex's, or of the patch's.
    ty: Type,
    /// The length of the array over vertices, if the shader sees one.
    pub vertices: Option<u32>,
}

impl Varying {
    pub fn builtin(builtin: BuiltIn, ty: Type) -> Self {
        let mut qualifiers = Qualifiers::default();
        qualifiers.builtin = Some(builtin);
        Self { qualifiers, ty, vertices: None }
    }

    pub fn is_level(&self) -> bool {
        matches!(self.qualifiers.builtin, Some(BuiltIn::TessLevelOuter | BuiltIn::TessLevelInner))
    }

    /// A shader's inputs or outputs that a neighbouring shader deals with.
    pub fn all(subject: &Subject<'_>, space: Space) -> Vec<Self> {
        let types = &subject.module.types;
        let is_patch = |q: &Qualifiers| q.flags.contains(QualifierFlags::PATCH);
        let mut all = Vec::new();
        for (def, ty) in subject.variables(space).filter_map(|def| Some((def, def.ty()?))) {
            let mut varying = Self { qualifiers: def.qualifiers, ty, vertices: None };
            let is_per_vertex = match subject.entry.stage {
                Stage::Fragment => def.qualifiers.flags.contains(QualifierFlags::PER_VERTEX),
                _ => !is_patch(&def.qualifiers) && !varying.is_level(),
            };
            if let (true, TypeKind::Array(array)) = (is_per_vertex, types.kind(ty))
                && !types.members(array.element).iter().any(|member| is_patch(&member.qualifiers))
            {
                (varying.ty, varying.vertices) = (array.element, array.length);
            }
            varying.qualifiers.flags &= QualifierFlags::PATCH;
            if varying.is_level() || def.qualifiers.builtin.is_none_or(|b| b == BuiltIn::Position) {
                all.push(varying);
            }
        }
        all
    }
}

/// One word of the record that a partner has in its buffer for each vertex or patch.
pub struct Field {
    pub cell: Cell,
    /// The built-in that it is a component of.
    pub builtin: Option<BuiltIn>,
    pub component: usize,
}

pub struct Partner {
    pub stage: Stage,
    pub words: Vec<u32>,
    /// Its buffer's binding in set 0.
    pub binding: u32,
    pub record: Vec<Field>,
}

/// A vertex shader that outputs `varyings`.
pub fn vertex(subject: &Subject<'_>, varyings: &[Varying], binding: u32) -> Result<Partner> {
    let mut writer = Writer::new(subject.module, Stage::Vertex, binding)?;
    let vertex = writer.index(BuiltIn::VertexIndex)?;
    for varying in varyings {
        let pointer = writer.declare(Space::Output, varying, None)?;
        writer.transfer(pointer, vertex, varying.qualifiers.builtin)?;
    }
    writer.finish(ShaderInfo::default())
}

/// A tessellation control shader that outputs `varyings` and the tessellation levels.
pub fn control(
    subject: &Subject<'_>,
    varyings: &[Varying],
    patch_size: u32,
    binding: u32,
) -> Result<Partner> {
    let mut writer = Writer::new(subject.module, Stage::TessControl, binding)?;
    let (patch, invocation) =
        (writer.index(BuiltIn::PrimitiveId)?, writer.index(BuiltIn::InvocationId)?);
    let first = writer.at_end().imul(patch, i64::from(patch_size));
    let own = writer.at_end().iadd(first, invocation);
    let mut varyings = varyings.to_vec();
    for (builtin, length) in [(BuiltIn::TessLevelOuter, 4), (BuiltIn::TessLevelInner, 2)] {
        let mut level = Varying::builtin(builtin, writer.array(Type::F32, Some(length), None)?);
        level.qualifiers.flags = QualifierFlags::PATCH;
        varyings.push(level);
    }
    for varying in &varyings {
        let pointer =
            writer.declare(Space::Output, varying, varying.vertices.and(Some(patch_size)))?;
        let (pointer, record) = match varying.vertices {
            Some(_) => (writer.element(pointer, invocation)?, own),
            None => (pointer, first),
        };
        writer.transfer(pointer, record, varying.qualifiers.builtin)?;
    }
    let mut info = tessellation_modes(subject);
    info.output_vertices = Some(patch_size);
    writer.finish(info)
}

/// A tessellation evaluation shader that stores all of a patch's `varyings`.
pub fn evaluation(subject: &Subject<'_>, varyings: &[Varying], binding: u32) -> Result<Partner> {
    let mut writer = Writer::new(subject.module, Stage::TessEval, binding)?;
    let patch = writer.index(BuiltIn::PrimitiveId)?;
    for varying in varyings {
        let mut pointer = writer.declare(Space::Input, varying, varying.vertices)?;
        // Every domain has the first outer level, and all but one the first inner.
        if varying.is_level() {
            pointer = writer.element(pointer, 0)?;
        }
        writer.transfer(pointer, patch, varying.qualifiers.builtin)?;
    }
    writer.finish(tessellation_modes(subject))
}

/// The attribute that [`place`] adds.
pub const CORNER_LOCATION: u32 = 63;

/// Makes a vertex shader end by copying an attribute to its position. Seeded matrices would put its
/// triangles anywhere, and rounding would then decide which pixels they cover.
pub fn place(module: &mut Module) -> Result<()> {
    let mut entry = module.entry_points.pop().context("there is no entry point")?;
    let is_position = |qualifiers: &Qualifiers| qualifiers.builtin == Some(BuiltIn::Position);
    let mut outputs = entry.interface.iter().map(|&variable| module.variable(variable));
    let found = outputs.find_map(|def| {
        let member =
            module.types.members(def.ty()?).iter().position(|it| is_position(&it.qualifiers));
        (member.is_some() || is_position(&def.qualifiers)).then_some((def.pointer(), member))
    });
    let (output, member) = found.context("the vertex shader has no position")?;
    let ty = Type::F32.with_count(4);
    let corner = module.add_variable(Space::Input, Some(ty))?;
    module.variable_mut(corner).qualifiers.location = Some(CORNER_LOCATION);
    entry.interface.push(corner);
    let (corner, pointer) =
        (module.variable(corner).pointer(), module.types.pointer(Space::Output, ty)?);

    let function = module.add_function(Vec::new(), None)?;
    let body = module.add_body(function);
    let mut builder = Builder::new(module, Cursor::End(body));
    builder.effect(Op::Call, &[], &[Attr::Callee(entry.function)]);
    let position = member.map_or(output, |member| builder.member(output, member as u32, pointer));
    let corner = builder.load(corner);
    builder.store(position, corner);
    builder.effect(Op::Return, &[], &[]);
    entry.function = function;
    module.entry_points.push(entry);
    Ok(())
}

/// Either stage may state a mode, and they must agree.
fn tessellation_modes(subject: &Subject<'_>) -> ShaderInfo {
    let (given, mut info) = (&subject.entry.info, ShaderInfo::default());
    info.input_primitive = given.input_primitive.or(Some(Primitive::Triangles));
    info.spacing = given.spacing.is_none().then_some(Spacing::Equal);
    info.winding = given.winding.is_none().then_some(Winding::Clockwise);
    info
}

struct Writer {
    module: Module,
    entry: EntryPoint,
    body: Region,
    binding: u32,
    buffer: Value,
    record: Vec<Field>,
    /// The products whose second operand becomes the record's length, once that is known.
    strides: Vec<Value>,
}

impl Writer {
    fn new(subject: &Module, stage: Stage, binding: u32) -> Result<Self> {
        let mut module = subject.clone();
        module.entry_points.clear();
        module.memory_model = spv2ir_ir::MemoryModel::Glsl;
        subject.functions().for_each(|(function, _)| module.remove_function(function));
        subject.variables().for_each(|(variable, _)| module.remove_variable(variable));
        let function = module.add_function(Vec::new(), None)?;
        let (body, entry) =
            (module.add_body(function), EntryPoint::new(module.add_name("main"), stage, function));

        let words = Array::new(Type::I32.with_sign(Sign::Unsigned), None, Some(4));
        let mut qualifiers = Qualifiers::default();
        qualifiers.offset = Some(0);
        qualifiers.access.set(Access::READ_ONLY, stage != Stage::TessEval);
        let member =
            Member::new(Name::default(), module.types.intern(TypeKind::Array(words))?, qualifiers);
        let block = module.types.add_struct(Name::default(), StructFlags::BLOCK, &mut [member])?;
        let variable = module.add_variable(Space::Storage, Some(block))?;
        let def = module.variable_mut(variable);
        (def.qualifiers.set, def.qualifiers.binding) = (Some(0), Some(binding));
        let buffer = def.pointer();
        Ok(Self { module, entry, body, binding, buffer, record: Vec::new(), strides: Vec::new() })
    }

    fn at_end(&mut self) -> Builder<'_> {
        Builder::new(&mut self.module, Cursor::End(self.body))
    }

    fn array(&mut self, element: Type, length: Option<u32>, stride: Option<u32>) -> Result<Type> {
        Ok(self.module.types.intern(TypeKind::Array(Array::new(element, length, stride)))?)
    }

    fn declare(&mut self, space: Space, varying: &Varying, vertices: Option<u32>) -> Result<Value> {
        let ty =
            if vertices.is_some() { self.array(varying.ty, vertices, None)? } else { varying.ty };
        let variable = self.module.add_variable(space, Some(ty))?;
        self.entry.interface.push(variable);
        self.module.variable_mut(variable).qualifiers = varying.qualifiers;
        Ok(self.module.variable(variable).pointer())
    }

    fn index(&mut self, builtin: BuiltIn) -> Result<Value> {
        let pointer = self.declare(
            Space::Input,
            &Varying::builtin(builtin, Type::I32.with_sign(Sign::Signed)),
            None,
        )?;
        Ok(self.at_end().load(pointer))
    }

    fn pointee(&self, pointer: Value) -> Type {
        query::pointee(&self.module, pointer).unwrap_or(Type::I32)
    }

    fn pointer_to(&mut self, base: Value, position: u32) -> Result<Type> {
        let child = self
            .module
            .types
            .child(self.pointee(base), position)
            .map_or(Type::I32, |child| child.0);
        let space = self.module.type_of(base).space().unwrap_or(Space::Storage);
        Ok(self.module.types.pointer(space, child)?)
    }

    fn element(&mut self, base: Value, index: impl Into<Argument>) -> Result<Value> {
        let ty = self.pointer_to(base, 0)?;
        Ok(self.at_end().index(base, index, ty))
    }

    fn member(&mut self, base: Value, position: u32) -> Result<Value> {
        let ty = self.pointer_to(base, position)?;
        Ok(self.at_end().member(base, position, ty))
    }

    /// Moves all that `pointer` points to between it and the record with this number.
    fn transfer(&mut self, pointer: Value, record: Value, builtin: Option<BuiltIn>) -> Result<()> {
        let ty = self.pointee(pointer);
        if ty.is_scalar() {
            return self.transfer_scalar(pointer, record, builtin);
        }
        let members = self.module.types.members(ty).to_vec();
        for position in 0..self.module.types.child_count(ty).unwrap_or(ty.count()) {
            let member = members.get(position as usize);
            let (child, builtin) = match member.map(|member| member.qualifiers.builtin) {
                None => (self.element(pointer, i64::from(position))?, builtin),
                Some(own @ (None | Some(BuiltIn::Position))) => {
                    (self.member(pointer, position)?, own)
                }
                // Compilers declare the other built-ins whether or not anything writes them.
                Some(_) => continue,
            };
            self.transfer(child, record, builtin)?;
        }
        Ok(())
    }

    fn transfer_scalar(
        &mut self,
        pointer: Value,
        record: Value,
        builtin: Option<BuiltIn>,
    ) -> Result<()> {
        let ty = self.pointee(pointer).signless();
        let (cell, word_type, convert) = match ty.element() {
            Some(Scalar::F16 | Scalar::F32 | Scalar::F64) => {
                (Cell::Float(4), Type::F32, Op::FConvert)
            }
            _ => (Cell::Int(4), Type::I32, Op::UConvert),
        };
        let offset = self.record.len() as i64;
        let component =
            self.record.iter().rev().take_while(|field| field.builtin == builtin).count();
        self.record.push(Field { cell, builtin, component });
        let start = self.at_end().alu(Op::IMul, &[record, record]);
        self.strides.push(start);
        let (index, words) = (self.at_end().iadd(start, offset), self.member(self.buffer, 0)?);
        let word = self.element(words, index)?;

        let is_output = self.module.type_of(pointer).space() == Some(Space::Output);
        let (from, to, steps) = if is_output {
            (word, pointer, [(Op::Bitcast, word_type), (convert, ty)])
        } else {
            (pointer, word, [(convert, word_type), (Op::Bitcast, Type::I32)])
        };
        let mut builder = self.at_end();
        let loaded = builder.load(from);
        let value =
            steps.into_iter().fold(loaded, |value, (op, ty)| builder.value(op, &[value], &[], ty));
        builder.store(to, value);
        Ok(())
    }

    fn finish(mut self, info: ShaderInfo) -> Result<Partner> {
        self.at_end().effect(Op::Return, &[], &[]);
        let length = self.module.splat(Type::I32, self.record.len() as u64);
        for &product in &self.strides {
            if let Some(inst) = self.module.producer(product).map(|inst| inst.id()) {
                self.module.operands_mut(inst)[1] = length;
            }
        }
        let stage = self.entry.stage;
        self.entry.info = info;
        self.module.entry_points.push(self.entry);
        let words = spv2ir_backends::spirv::emit(&self.module)?;
        Ok(Partner { stage, words, binding: self.binding, record: self.record })
    }
}
