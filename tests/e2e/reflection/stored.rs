//! Stored JSON opens in every later release. The `version-1` files are never edited.

use serde_json::Value;
use spv2ir::backends::reflect::Reflection;

use super::{KERNEL, SAMPLE, reflect};
use crate::sandbox::Sandbox;

/// Modules, each with the JSON that was stored of it.
const STORED: [(&str, &str); 2] =
    [(SAMPLE, include_str!("version-1.json")), (KERNEL, include_str!("version-1-kernel.json"))];

/// A later release may add fields, and nothing else.
fn holds(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            old.iter().all(|(key, old)| new.get(key).is_some_and(|new| holds(new, old)))
        }
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| holds(new, old))
        }
        _ => new == old,
    }
}

#[test]
fn stored_json_opens_and_loses_nothing() {
    for (_, stored) in STORED {
        let opened: Reflection = serde_json::from_str(stored).unwrap();
        assert!(holds(&serde_json::to_value(opened).unwrap(), &stored.parse().unwrap()));
    }
}

#[test]
fn the_command_still_writes_every_stored_field() {
    for (module, stored) in STORED {
        let written = Sandbox::new().with("a.ir", module).run("--emit json a.ir").success();
        assert!(holds(&written.parse().unwrap(), &stored.parse().unwrap()), "{written}");
        assert_eq!(serde_json::from_str::<Reflection>(&written).unwrap(), reflect(module));
    }
}

#[test]
fn a_later_version_is_refused_by_its_number() {
    let later = STORED[0].1.replace("\"version\": 1", "\"version\": 99");
    let error = serde_json::from_str::<Reflection>(&later).unwrap_err();
    assert!(error.to_string().contains("has version 99"), "{error}");
}

#[test]
fn the_deepest_types_read_back() {
    let mut text = String::from("struct $s0 { x: f32 }\n");
    // Written as a tree, this would have 2^140 leaves.
    for level in 1..140 {
        let inner = format!("ptr<global $s{}>", level - 1);
        text += &format!("struct $s{level} {{\n a: {inner}\n b: {inner}\n}}\n");
    }
    let rest = "var @p: push_constant $s139\nentry vertex \"v\" @v\nfn @v() { return }";
    let reflection = reflect(&(text + rest));
    assert_eq!(reflection.structs.len(), 140);
    let json = serde_json::to_string(&reflection).unwrap();
    assert_eq!(serde_json::from_str::<Reflection>(&json).unwrap(), reflection);
}
