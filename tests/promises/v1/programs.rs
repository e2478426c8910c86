//! Programs that a user of the first release could have written.

use spv2ir::backends::dispatch::{Buffer, Dispatch, Place};
use spv2ir::backends::pictures::{Dot, Explorer};
use spv2ir::backends::reflect::{BaseType, DescriptorKind, Literal, Reflection};
use spv2ir::backends::{interp, llvm, spirv};
use spv2ir::ir::{
    Array, Attr, Builder, Cursor, Destination, Environment, Event, Linkage, Module, Op, Owner,
    Param, Properties, Qualifiers, Space, Stage, Substitution, Type, TypeKind, Walk,
};
use spv2ir::passes::analysis::{Cfg, Divergence, Liveness, Terminator, Usage, Uses};
use spv2ir::passes::{self, InlineOptions, Pass, Runner, Step, UnrollOptions, lower};
use spv2ir::{DiagnosticKind, Options, Severity, SpecValue, Translation};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

const SCALE: &str = include_str!("inputs/scale.spvasm");

fn scale(options: &Options) -> Outcome<Module> {
    let Translation { module, warnings, .. } =
        spv2ir::translate(spv2ir::assemble(SCALE)?.words(), options)?;
    assert!(warnings.is_empty());
    Ok(module)
}

/// What the module makes of the words 1, 2, 3 and 4.
fn run(module: &Module) -> Outcome<Vec<u8>> {
    let mut dispatch = Dispatch::default();
    let bytes = [1u32, 2, 3, 4].map(u32::to_le_bytes).concat();
    dispatch.buffers.push(Buffer::new(Place::Descriptor { set: 0, binding: 1, index: 0 }, bytes));
    assert_eq!(dispatch.launch(module)?.invocations(), 4);
    let options = interp::Options::default().max_steps(1000).check_races(true);
    interp::run(module, &mut dispatch, &options, &mut std::io::sink())?;
    Ok(dispatch.buffers[0].bytes.iter().copied().step_by(4).collect())
}

#[test]
fn a_driver_translates_lowers_and_runs() -> Outcome {
    let options = Options::default()
        .entry_point("main")
        .stage(Stage::Compute)
        .specialize(0, "5".parse::<SpecValue>()?)
        .specialize_bytes(9, &[0; 4])
        .capabilities([0, 1])
        .descriptor_sizes(32, 16, 16)
        .fix_storage_class(false)
        .strict(true);
    let mut module = scale(&options)?;
    assert_eq!(module.entry_points[0].info.workgroup_size, Some([4, 1, 1]));
    passes::inline(&mut module, &InlineOptions::default().budget(1000))?;
    passes::optimize(&mut module)?;
    passes::unroll_loops(&mut module, &UnrollOptions::default().max_trips(4))?;
    assert!(lower::Descriptors::default().run(&mut module)?);
    assert!(lower::Addresses::default().check_bounds([Space::Storage]).run(&mut module)?);
    assert!(lower::SystemValues::default().run(&mut module)?);
    lower::Io::default().outputs(false).run(&mut module)?;
    lower::Textures::default().projectors(true).run(&mut module)?;
    lower::Alu::except([Op::Dot]).run(&mut module)?;
    lower::Scalars::default().keep(|_, inst| inst.op() == Op::FAdd).run(&mut module)?;
    lower::Int64::default().run(&mut module)?;
    passes::lower_exits(&mut module)?;
    passes::remove_dead_code(&mut module);
    module.verify()?;
    assert_eq!(run(&module)?, [5, 10, 15, 20]);
    Ok(())
}

#[test]
fn a_tool_reports_a_refusal_at_its_line() -> Outcome {
    let assembly = spv2ir::assemble(&SCALE.replace("OpIMul", "OpFMul"))?;
    let error = spv2ir::translate(assembly.words(), &Options::default()).unwrap_err();
    let diagnostic = error.diagnostic();
    assert_eq!((diagnostic.severity, diagnostic.kind), (Severity::Error, DiagnosticKind::Invalid));
    let offset = diagnostic.word_offset.unwrap();
    assert_eq!(assembly.position(offset).unwrap().line(), 32);
    assert!(spv2ir::disassemble_instruction(assembly.words(), offset).contains("OpFMul"));
    assert_eq!("fn".parse::<Module>().unwrap_err().line(), 1);
    Ok(())
}

#[test]
fn a_tool_writes_code_on_another_thread() -> Outcome {
    let module = scale(&Options::default())?;
    let words = std::thread::scope(|scope| scope.spawn(|| spirv::emit(&module)).join().unwrap())?;
    assert!(spv2ir::disassemble(&words).contains("OpIMul"));
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_be_bytes()).collect();
    assert_eq!(spv2ir::words_from_bytes(&bytes)?, words);
    assert_eq!(run(&spv2ir::translate_bytes(&bytes, &Options::default())?.module)?, [2, 4, 6, 8]);

    let program = llvm::emit(&module, &llvm::Options::new(llvm::Target::Amdgpu))?;
    assert!(program.text.contains("amdgpu_kernel"));
    assert_eq!(program.kernels.len(), 1);
    Ok(())
}

#[test]
fn a_driver_builds_a_function_with_its_own_intrinsic() -> Outcome {
    let mut module = Module::new(Environment::Shader);
    let array = module.types.intern(TypeKind::Array(Array::new(Type::F32, Some(3), Some(16))))?;
    assert_eq!(module.types.size(array), 48);
    let coin = module.declare_intrinsic("coin", &[], &[Type::BOOL], Properties::DIVERGENT);
    let param = Param::new(module.add_name("x"), Type::I32, Qualifiers::default());
    let function = module.add_function(vec![param], Some(Type::I32))?;
    module.function_mut(function).linkage = Linkage::Export(module.add_name("maybe"));
    let body = module.add_body(function);
    let (x, zero) = (module.region(body).params()[0], module.zero(Type::I32));

    let mut builder = Builder::new(&mut module, Cursor::End(body));
    let heads = builder.value(Op::Intrinsic, &[], &[Attr::Intrinsic(coin)], Type::BOOL);
    let (choice, [then, otherwise]) = builder.construct(Op::If, &[heads], &[Type::I32]);
    let result = builder.module.inst(choice).result();
    builder.effect(Op::Return, &[result], &[]);
    for (region, value) in [(then, x), (otherwise, zero)] {
        builder.cursor = Cursor::End(region);
        builder.exit(choice, &[value]);
    }
    module.verify()?;
    assert!(!Divergence::of(&module).is_uniform(result));

    let cfg = Cfg::of(&module, function).unwrap();
    let first = cfg.blocks().next().unwrap();
    assert!(Liveness::of(&cfg).live_out(first.id()).contains(&x));
    assert_eq!(cfg.blocks().map(|block| block.phis().len()).sum::<usize>(), 1);
    // These enums are closed, so the matches have no wildcard.
    match first.terminator() {
        Terminator::Branch { condition, then: _, otherwise: _ } => assert_eq!(condition, heads),
        Terminator::Jump(_)
        | Terminator::Switch { selector: _, cases: _, default: _ }
        | Terminator::End(_) => panic!("not a branch"),
    }
    match module.region(then).owner() {
        Owner::Construct(inst) => assert_eq!(inst, choice),
        Owner::Function(_) => panic!("not a construct"),
    }
    match module.edges(module.region(then).last().unwrap()).next().unwrap().to {
        Destination::End(inst) => assert_eq!(inst, choice),
        Destination::Start(_) => panic!("not an exit"),
    }
    Ok(())
}

fn multiply_to_add(module: &mut Module) -> Result<bool, passes::Error> {
    let body = module.function(module.entry_points[0].function).body().unwrap();
    let (mut walk, mut substitution) = (Walk::new(body), Substitution::new());
    while let Some(event) = walk.step(module) {
        let inst = match event {
            Event::Inst(inst) => inst,
            Event::Enter(_) | Event::Leave(_) | Event::End(_) => continue,
        };
        substitution.apply(module, inst);
        let view = module.inst(inst);
        if let (Op::IMul, &[a, b], &[old]) = (view.op(), view.operands(), view.results()) {
            let sum = Builder::new(module, Cursor::Before(inst)).alu(Op::IAdd, &[a, b]);
            substitution.replace(old, sum);
            module.remove(inst);
        }
    }
    Ok(!substitution.is_empty())
}

#[test]
fn a_driver_runs_its_own_pass_and_asks_what_is_used() -> Outcome {
    let mut module = scale(&Options::default())?;
    let mut seen = Vec::new();
    let mut observer = |step: Step<'_>| seen.push((step.pass, step.progress));
    let pass = Pass::new("mine", "Add in place of multiplying", multiply_to_add);
    Runner::observed(&mut observer).run(&mut module, pass)?;
    Runner::new().run(&mut module, Pass::named("dead-code").unwrap())?;
    assert_eq!(seen, [("mine", true)]);
    assert_eq!(run(&module)?, [3, 4, 5, 6]);

    let (data, def) = module.variables().find(|(_, def)| def.space() == Space::Storage).unwrap();
    assert_eq!((module.text(def.name), def.qualifiers.binding), ("data", Some(1)));
    let uses = Usage::of(&module, &module.entry_points[0]).uses(data);
    assert_eq!(uses, Some(Uses::READ | Uses::WRITE));
    Ok(())
}

#[test]
fn a_driver_links_a_library() -> Outcome {
    let mut module: Module = include_str!("inputs/caller.ir").parse()?;
    let missing = passes::link(&mut module.clone(), &[]);
    assert!(matches!(missing, Err(passes::LinkError::Missing(symbol)) if symbol == "half"));
    assert!(passes::link(&mut module, &[&include_str!("inputs/library.ir").parse()?])?);
    assert!(module.functions().all(|(_, def)| def.body().is_some()));
    Ok(())
}

#[test]
fn an_engine_reflects_and_draws_a_shader() -> Outcome {
    let module = scale(&Options::default().specialize(0, 7))?;
    let reflection = Reflection::of(&module)?;
    assert_eq!(reflection.spec_constants[0].value, Literal::Integer(7));
    let entry = &reflection.entry_points[0];
    assert_eq!((entry.stage, entry.workgroup_size), (Stage::Compute, Some([4, 1, 1])));
    let data = &entry.descriptors[0];
    assert_eq!((data.set, data.binding, data.count), (Some(0), Some(1), Some(1)));
    assert_eq!((data.kind, data.used), (DescriptorKind::StorageBuffer, true));
    let BaseType::Struct { index, .. } = data.ty.base else { panic!("not a block") };
    assert_eq!(reflection.structs[index].members[0].ty.array[0].stride, Some(4));

    assert!(Dot::new(&module).to_string().starts_with("digraph"));
    let mut page = Explorer::new("scale", Default::default());
    page.add_input_line(5, "OpCapability Shader");
    page.add_step("translated", &module);
    assert!(page.to_string().contains("imul"));
    Ok(())
}
