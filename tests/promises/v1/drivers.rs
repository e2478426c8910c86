//! Programs that follow the pages on profiles, caches, passes, draws and tools.

#[path = "select.rs"]
mod select;

use spv2ir::backends::dispatch::{Buffer, Dispatch, Place};
use spv2ir::backends::draw::{Draw, Port, Shader, StageInput, Varyings};
use spv2ir::backends::job::{self, Job};
use spv2ir::backends::{interp, spirv};
use spv2ir::emit::{self, Format};
use spv2ir::ir::{
    Access, Attr, AttrKey, Builder, Cursor, Environment, ImageFormat, IntrinsicDef, Module, Op,
    Properties, Rule, Space, Specialization, Stage, Type, Version,
};
use spv2ir::passes::profile::{Binding, Layout};
use spv2ir::passes::rewrite::rewrite;
use spv2ir::passes::{self, Pass, Prepare, Profile, Runner, prepare, prepare_pipeline};
use spv2ir::{CacheKey, Options, Plan, TargetEnv};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

const QUAD: &str = include_str!("examples/shaders/quad.spvasm");
const GRADIENT: &str = include_str!("examples/shaders/gradient.spvasm");
const SCALE: &str = include_str!("inputs/scale.spvasm");

fn translate(text: &str, options: &Options) -> Outcome<Module> {
    Ok(spv2ir::translate(spv2ir::assemble(text)?.words(), options)?.module)
}

/// What a form of `SCALE` makes of the words 1, 2, 3 and 4.
fn scaled(module: &Module) -> Outcome<Vec<u8>> {
    let text = r#"{"module": "scale.spv", "buffers": [{"set": 0, "binding": 1, "type": "u32", "data": [1, 2, 3, 4]}]}"#;
    let mut job = Job::parse(text, "job.json".as_ref())?;
    job.lay_out(&[module])?;
    job.interpret(&[module], &interp::Options::default(), &mut std::io::sink())?;
    job.check()?;
    Ok(job.dispatch.buffers[0].bytes.iter().copied().step_by(4).collect())
}

#[test]
fn a_driver_prepares_caches_and_selects_a_pipeline() -> Outcome {
    let mut profile = Profile::default();
    profile.arithmetic.int64 = false;
    profile.arithmetic.division = false;
    profile.groups.subgroup_size = 64;
    profile.robustness.spaces = [Space::Uniform, Space::Storage].into();
    profile.descriptors.layout = Some(Layout::new([Binding::new(0, 0, 0), Binding::new(0, 1, 64)]));
    assert!(profile.ops(Environment::Shader).iter().all(|op| op != Op::UDiv));

    let shaders = [spv2ir::assemble(QUAD)?, spv2ir::assemble(GRADIENT)?];
    let options = [
        Options::default().stage(Stage::Vertex).specialize_bytes(0, &0.75_f32.to_ne_bytes()),
        Options::default().stage(Stage::Fragment).entry_point("main"),
    ];
    let inputs = || shaders.iter().map(|shader| shader.words()).zip(&options);
    let key = CacheKey::pipeline(inputs(), &profile).with("my driver 1.4");
    assert_ne!(key.with(Stage::Vertex.name()), key.with(Stage::Fragment.name()));
    assert_ne!(key, CacheKey::module(shaders[0].words(), &options[0], &profile));

    let translate = |(words, options)| Ok(spv2ir::translate(words, options)?.module);
    let mut modules = inputs().map(translate).collect::<Outcome<Vec<_>>>()?;
    prepare_pipeline(&mut modules, &profile)?;
    let load = |module: &Module| select::machine_code(&Module::from_binary(&module.to_binary())?);
    let (vertex, fragment) = (load(&modules[0])?, load(&modules[1])?);
    assert!(vertex.contains("#0x3f400000") && vertex.contains("binding=1 offset=64"), "{vertex}");
    assert!(fragment.contains("texture.tex_sample"), "{fragment}");
    Ok(())
}

#[test]
fn a_driver_translates_once_and_specializes_for_each_pipeline() -> Outcome {
    let mut shader = translate(SCALE, &Options::default().open_spec_constants(true))?;
    passes::optimize(&mut shader)?;
    assert!(shader.check_specialized().is_err());
    let profiles = [Profile::named("minimal").unwrap(), Profile::from_json(r#"{"version": 1}"#)?];
    for (factor, profile) in [3_u8, 5].into_iter().zip(profiles) {
        let mut module = shader.clone();
        let values = Specialization::default().set_bytes(0, &u32::from(factor).to_ne_bytes());
        assert!(passes::specialize(&mut module, &values)?.warnings.is_empty());
        prepare(&mut module, &profile)?;
        profile.check(&module)?;
        module.compact()?;
        assert_eq!(scaled(&module)?, [1, 2, 3, 4].map(|word| word * factor));
    }
    Ok(())
}

#[test]
fn a_driver_writes_its_own_descriptors() -> Outcome {
    let (mut module, profile) = (translate(SCALE, &Options::default())?, Profile::default());
    let table = module.declare_intrinsic("table", &[Type::I32], &[Type::I64], Properties::PURE);
    Prepare::new(&profile)
        .descriptors(|b, descriptor| {
            let place = b.iadd(descriptor.index, i64::from(descriptor.binding));
            Some(b.intrinsic(table).value(&[place]))
        })
        .run(&mut module)?;
    assert!(module.to_string().contains("intrinsic @table(i32 1)"), "{module}");
    assert!(module.has_op(Op::Intrinsic) && module.insts_of(Op::Descriptor).next().is_none());
    Ok(())
}

#[test]
fn a_driver_declares_an_intrinsic_with_immediates() -> Outcome {
    let mut module: Module = "fn @f(%address: i32) { return }".parse()?;
    let load =
        IntrinsicDef::new("load", &[Rule::Is(Type::I32)], &[Rule::Numeric], Properties::READS);
    let load = module.add_intrinsic(load.immediates(&["base"]).attrs(&[AttrKey::Access]));
    let body = module.functions().find_map(|(_, def)| def.body()).unwrap();
    let address = module.region(body).params()[0];
    let mut builder = Builder::new(&mut module, Cursor::Start(body));
    let call = builder.intrinsic(load).immediate("base", 16).attr(Attr::Access(Access::VOLATILE));
    let colour = call.result(Type::F32.with_count(4)).value(&[address]);
    module.verify()?;
    let inst = module.producer(colour).unwrap();
    assert_eq!((inst.intrinsic(), inst.immediate_named("base")), (Some(load), Some(16)));
    Ok(())
}

#[test]
fn a_driver_lowers_by_replacing_and_in_place() -> Outcome {
    fn lower(module: &mut Module) -> Result<bool, passes::Error> {
        rewrite(module, |b, inst| match (inst.op(), inst.operands()) {
            (Op::IMul, &[x, y]) => {
                let less = b.isub(x, 1);
                Some(b.iadd(less, y))
            }
            (Op::ISub, &[x, y]) => {
                let minus_y = b.ineg(y);
                b.module.rewrite(inst.id(), Op::IAdd, &[x, minus_y], &[]);
                None
            }
            _ => None,
        })
    }
    let mut module = translate(SCALE, &Options::default())?;
    assert!(Runner::new().run(&mut module, Pass::new("lower-mine", "", lower))?);
    assert!(!module.has_any_op(|op| matches!(op, Op::IMul | Op::ISub)));
    assert_eq!(scaled(&module)?, [2, 3, 4, 5]);
    Ok(())
}

#[test]
fn a_build_script_validates_and_ships_a_shader() -> Outcome {
    let vulkan = |env| Options::default().target_env(env).scalar_block_layout(true);
    let words = spv2ir::assemble(GRADIENT)?.into_words();
    let error = spv2ir::translate(&words, &vulkan(TargetEnv::Vulkan1_0)).unwrap_err();
    assert!(error.diagnostics().any(|it| it.message.contains("1.0")));

    let options = vulkan(TargetEnv::Vulkan1_3).require_open_spec_constants().memory_limit(1 << 20);
    let whole = translate(SCALE, &options)?;
    let mut module = whole.extract(&whole.entry_points[0])?;
    passes::remap_bindings(&mut module, |old| passes::BindingPoint::new(old.set + 2, old.binding));
    module.strip_names();
    module.strip_lines();
    module.strip_hlsl();
    let words = spirv::emit_with(&module, &spirv::Options::default().version(Version::new(1, 5)))?;
    let text = spv2ir::disassemble(&words);
    assert_eq!(words[1], 0x0001_0500);
    assert!(text.contains("DescriptorSet 2") && text.contains("SpecId 0"), "{text}");
    assert!(!text.contains("OpName"), "{text}");
    Ok(())
}

#[test]
fn a_tool_takes_the_steps_of_the_command() -> Outcome {
    let mut loaded = spv2ir::load(SCALE.as_bytes(), None, &Options::default())?;
    assert!(job::skeleton(&[("scale.spv", &loaded.module)])?.contains("\"binding\": 1"));
    let mut plan = Plan::default();
    plan.passes.push(Pass::named("prepare").ok_or("no such pass")?);
    plan.run(std::slice::from_mut(&mut loaded.module), &mut Runner::new(), &mut loaded.warnings)?;
    let format = Format::from_name("ir").ok_or("no such format")?;
    let text = emit::emit(&loaded.module, format, &emit::Options::default())?;
    assert!(String::from_utf8(text)?.contains("store_at"));
    Ok(())
}

#[test]
fn a_test_draws_with_linked_stages() -> Outcome {
    let both: Module = include_str!("inputs/stages.ir").parse()?;
    let mut stages = [both.extract(&both.entry_points[0])?, both.extract(&both.entry_points[1])?];
    passes::link_stages(&mut stages)?;

    let bytes = |floats: &[f32]| floats.iter().flat_map(|it| it.to_le_bytes()).collect::<Vec<_>>();
    let text = r#"{"stages": [{"module": "a"}, {"module": "b"}], "draw": {"vertices": 3, "size": [2, 1]}, "buffers": [
        {"attribute": {"location": 0, "format": "rg32f"}, "type": "f32", "data": [-1, -1, 3, -1, -1, 3]},
        {"attribute": {"location": 1, "format": "r32f"}, "type": "f32", "data": [1, 1, 1]}]}"#;
    let mut dispatch = Job::parse(text, "job.json".as_ref())?.dispatch;
    let target = Place::Target { location: 0, format: ImageFormat::R32f };
    dispatch.buffers.push(Buffer::new(target, vec![0; 8]));
    let shaders = stages.each_ref().map(|module| Shader::new(module, None));
    let (draw, options) = (Draw::new(3, [2, 1]), interp::Options::default());
    interp::draw(&shaders, &draw, &mut dispatch, &options, &mut std::io::sink())?;
    assert_eq!(dispatch.buffers[2].bytes, bytes(&[0.5, 1.5]));
    Ok(())
}

#[test]
fn a_test_runs_one_stage_alone() -> Outcome {
    let geometry: Module = include_str!("inputs/widen.ir").parse()?;
    let mut point = StageInput::default();
    let vertex = Varyings::default().with_floats(Port::Location(0), &[0.5]);
    point.vertices.push(vertex.with_floats(Port::Location(1), &[0.0]));
    let (shader, options) = (Shader::new(&geometry, None), interp::Options::default());
    let mut dispatch = Dispatch::default();
    let outputs =
        interp::run_stage(shader, &[point], &mut dispatch, &options, &mut std::io::sink())?;
    assert_eq!(outputs[0].vertices.len(), 2);
    Ok(())
}
