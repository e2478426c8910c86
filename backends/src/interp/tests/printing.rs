use super::{kernel, shader};

/// What a kernel's `printf` prints. `@text` is the string "abc".
fn printf(format: &str, arguments: &str) -> String {
    let string = |name: &str, text: &str| {
        let bytes: Vec<_> = text.bytes().chain([0]).map(|byte| format!("i8 {byte}")).collect();
        format!(
            "var @{name}: constant [{0} x i8] = [{0} x i8] {{{1}}}\n",
            bytes.len(),
            bytes.join(", ")
        )
    };
    let declarations = string("format", format) + &string("text", "abc");
    kernel(64, 1, &declarations, "", &format!("%r = printf @format, {arguments}")).printed()
}

#[test]
fn printf_converts_as_c_does() {
    let cases = [
        ("%d %u %x %#o", "i32 -5, i32 -1, i32 255, i32 8", "-5 4294967295 ff 010"),
        (
            "[%5d|%-5d|%05d|%+.3d|%.0d]",
            "i32 42, i32 42, i32 -42, i32 7, i32 0",
            "[   42|42   |-0042|+007|]",
        ),
        ("%hhd %hu %ld %#X", "i32 255, i32 -1, i64 -1, i32 171", "-1 65535 -1 0XAB"),
        ("%f %.0f %8.2f %F", "f32 1.5, f64 2.5, f32 -0.125, f32 inf", "1.500000 2    -0.12 INF"),
        ("%e %.1E", "f64 12345.678, f32 0.0", "1.234568e+04 0.0E+00"),
        (
            "%g %g %g %g",
            "f64 100000.0, f64 1000000.0, f64 0.0001, f64 0.00001",
            "100000 1e+06 0.0001 1e-05",
        ),
        ("%a %.1a %a", "f32 3.0, f64 1.96875, f32 0.0", "0x1.8p+1 0x2.0p+0 0x0p+0"),
        ("%c%5s %.2s 100%%", "i32 65, @text, @text", "A  abc ab 100%"),
        ("%2.1v2hlf %#v2hhx", "f32x2 (1.0, 2.0), i8x2 (-6, 1)", "1.0,2.0 0xfa,0x1"),
        ("%d %y %d %", "i32 1", "1 %y %d %"),
        ("\x1b[2J\u{202e}%c\n", "i32 7", "\\u{1b}[2J\\u{202e}\\u{7}\n"),
    ];
    for (format, arguments, expected) in cases {
        assert_eq!(printf(format, arguments), expected);
    }
}

#[test]
fn debug_printf_prints_a_line_for_each_invocation() {
    let body = r#"debug_printf %i, f32x2 (0.5, 1.0) format="%u: %.1v2f""#;
    assert_eq!(shader(2, "", body).printed(), "0: 0.5, 1.0\n1: 0.5, 1.0\n");
}

#[test]
fn a_trace_shows_the_path_and_the_values_of_one_invocation() {
    let body = "
        %first = ieq %i, 0
        %r: i32 = if %first {
          exit i32 1
        } else {
          %negated = ineg %i
          exit %negated
        }";
    let trace =
        shader(2, "", body).groups(2).options(|options| options.trace(Some([3, 0, 0]))).printed();
    let lines: Vec<_> = trace.lines().collect();
    assert_eq!(lines[0], "%ids: i32x3 = load @id  => (3, 0, 0)");
    let expected = [
        "%first: bool = ieq %i, i32 0  => false",
        "%r: i32 = if %first",
        "%negated: i32 = ineg %i  => -3 (0xfffffffd)",
        "exit %negated",
        "  %r => -3 (0xfffffffd)",
        "return",
    ];
    assert_eq!(lines[4..], expected);
}
