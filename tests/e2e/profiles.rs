//! Profiles as JSON.

use std::fs;
use std::path::Path;

use spv2ir::passes::Profile;

#[test]
fn the_shipped_files_are_the_shipped_profiles() {
    for name in Profile::SHIPPED {
        let path =
            Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("passes/profiles/{name}.json"));
        let profile = Profile::named(name).unwrap();
        if std::env::var_os("UPDATE_DOCS").is_some() {
            fs::write(&path, profile.to_json()).unwrap();
        }
        let text = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
        assert!(text == profile.to_json(), "run `UPDATE_DOCS=1 cargo test --test e2e profiles`");
        assert_eq!(Profile::from_json(&text), Ok(profile));
    }
}

#[test]
fn a_field_that_is_left_out_has_its_default() {
    let mut expected = Profile::default();
    assert_eq!(Profile::from_json("{}").as_ref(), Ok(&expected));
    expected.arithmetic.int64 = false;
    let text = "\u{feff}{\r\n// No longs.\r\n\"arithmetic\": {\"int64\": false,}}";
    assert_eq!(Profile::from_json(text), Ok(expected));
}

#[test]
fn a_mistake_is_named() {
    for (text, start) in [
        (r#"{"arithmetc": {}}"#, "arithmetc: unknown field `arithmetc`"),
        (r#"{"arithmetic": {"int46": true}}"#, "arithmetic.int46: unknown field `int46`"),
        (r#"{"arithmetic": {"int64": 1}}"#, "arithmetic.int64: invalid type"),
        (r#"{"arithmetic": {"composite_ops": ["dto"]}}"#, "arithmetic.composite_ops: unknown op"),
        (r#"{"new": 1, "version": 2}"#, "version: this release reads versions up to 1"),
        ("[]", "a profile is a JSON object"),
    ] {
        let error = Profile::from_json(text).unwrap_err().to_string();
        assert!(error.starts_with(start), "{error}");
    }
}
