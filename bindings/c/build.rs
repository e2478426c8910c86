//! Gives the shared library its soname.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = |fact| std::env::var(format!("CARGO_CFG_TARGET_{fact}")).unwrap_or_default();
    if target("FAMILY") == "unix" && target("VENDOR") != "apple" {
        // The number rises only when a program that was built against an earlier header would break.
        println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,libspv2ir.so.0");
    }
}
