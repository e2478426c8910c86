//! Annotations and used members, in reflection and through SPIR-V output.

use serde_json::{Value, json};
use spv2ir::backends::reflect::Reflection;
use spv2ir::backends::spirv;
use spv2ir::ir::Module;
use spv2ir::{Options, translate};

const ANNOTATED: &str = include_str!("../../promises/v1/ir/annotations.ir");

fn json_of(module: &Module) -> Value {
    serde_json::to_value(Reflection::of(module).unwrap()).unwrap()
}

fn written_back(module: &Module) -> Module {
    // The stored file does not declare all its extensions.
    let words = spirv::emit_with(module, &spirv::Options::default().add_features(true));
    translate(&words.unwrap(), &Options::default().strict(true)).unwrap().module
}

#[test]
fn annotations_are_reflected_and_survive_copies_and_spirv() {
    let module: Module = ANNOTATED.parse().unwrap();
    let mut compact = module.clone();
    compact.compact().unwrap();
    assert_eq!(compact.to_string(), module.to_string());
    for all in [json_of(&module), json_of(&written_back(&module))] {
        let entry = &all["entry_points"][0];
        assert_eq!(entry["inputs"][0]["semantic"], "TEXCOORD0");
        let list = &entry["descriptors"][0];
        assert_eq!(list["user_type"], "rwstructuredbuffer:<List>");
        assert_eq!(list["counter"], json!({"name": "count", "set": 0, "binding": 1}));

        let struct_of = |ty: &Value| &all["structs"][ty["index"].as_u64().unwrap() as usize];
        let head = &struct_of(&list["type"])["members"][0]["type"]["pointee"];
        let node = struct_of(head);
        assert_eq!(
            (&node["name"], &node["members"][1]["semantic"]),
            (&json!("Node"), &json!("VALUE"))
        );
        assert_eq!(&node["members"][0]["type"]["pointee"], head);
    }
}

#[test]
fn stripping_hlsl_keeps_the_pointees_and_drops_the_extensions() {
    let mut module: Module = ANNOTATED.parse().unwrap();
    module.strip_hlsl();
    let text = written_back(&module).to_string();
    assert!(text.contains("annotate $Node 0 pointee=$Node"), "{text}");
    assert!(!text.contains("GOOGLE") && !text.contains("semantic"), "{text}");
}

#[test]
fn used_members_are_paths_through_structs_and_arrays() {
    let module = r#"
        struct $Light { range: f32 offset=0, power: f32 offset=4 }
        struct $Scene block {
          unused: f32 offset=0
          lights: [2 x $Light stride=8] offset=4
          sun: $Light offset=20
          rest: [f32 stride=4] offset=28
        }
        struct $Push block { a: f32 offset=0, b: f32 offset=4 }
        var @scene: storage $Scene set=0 binding=0
        var @idle: storage $Scene set=0 binding=1
        var @push: push_constant $Push
        entry compute "main" @main workgroup_size=1x1x1
        fn @main() {
          %length: i32 = array_length @scene index=3
          %lights: ptr<storage [2 x $Light stride=8]> = member @scene index=1
          %light: ptr<storage $Light> = index %lights, %length
          %power: ptr<storage f32> = member %light index=1
          %value: f32 = load %power
          %sun: ptr<storage $Light> = member @scene index=2
          %range: ptr<storage f32> = member %sun index=0
          store %range, %value
          %own: ptr<function $Light> = local
          copy %own, %sun
          %all: ptr<function $Push> = local
          copy %all, @push
        }"#;
    let entry = &json_of(&module.parse().unwrap())["entry_points"][0];
    assert_eq!(entry["descriptors"][0]["used_members"], json!([[1, 1], [2], [3]]));
    assert_eq!(entry["descriptors"][1]["used_members"], json!([]));
    assert_eq!(entry["push_constants"][0]["used_members"], json!([[0], [1]]));
}

#[test]
fn specializing_closes_a_pointee_of_open_length() {
    let text = ANNOTATED
        .replace("struct $List", "spec 0 n: u32 = 2 open &n\nstruct $List")
        .replace("value: f32", "value: [&n x f32 stride=4]");
    let mut module: Module = text.parse().unwrap_or_else(|error| panic!("{error}"));
    let specialize = spv2ir::passes::Pass::named("specialize").unwrap();
    spv2ir::passes::Runner::new().run(&mut module, specialize).unwrap();
    let text = module.to_string();
    assert!(
        text.contains("[2 x f32 stride=4]") && text.contains("$Node 0 pointee=$Node\n"),
        "{text}"
    );
}
