//! What has no form is refused by name.

use spv2ir_backends::llvm::{self, Options, Target};

use crate::parse;

#[test]
fn what_has_no_form_is_refused_by_name() {
    const KERNEL: &str = "module kernel64 memory_model=opencl\n entry kernel \"main\" @main";
    for (text, complaint) in [
        ("fn @main() {}".into(), "no entry point"),
        ("entry fragment \"main\" @main\n fn @main() {}".into(), "the fragment stage"),
        (format!("{}\n fn @main() {{}}", KERNEL.replace("64", "32")), "32-bit pointers"),
        (format!("{KERNEL} subgroup_size=16\n fn @main() {{}}"), "subgroups of 16"),
        (format!("{KERNEL} workgroup_size=64x64x1\n fn @main() {{}}"), "1 to 1024 invocations"),
        (format!("{KERNEL}\n fn @main(%e: event) {{}}"), "argument of type `event`"),
        (format!("{KERNEL}\n fn @main() {{ barrier scope=device }}"), "the scope `device`"),
        (
            format!("{KERNEL}\n fn @main() {{ call @f() }}\n fn @f() import=\"far\""),
            "the function \"far\", which nothing defines",
        ),
    ] {
        let error = llvm::emit(&parse(&text), &Options::new(Target::Amdgpu)).unwrap_err();
        assert!(error.to_string().contains(complaint), "{text}: {error}");
    }
}
