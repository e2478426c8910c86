//! `--emit dot` and `--emit html`. `.ci/checks/browser` tests what the page does.

use crate::sandbox::Sandbox;

const GRADIENT: &str = include_str!("../../examples/shaders/gradient.spvasm");

fn emit(flags: &str, input: &str) -> String {
    Sandbox::new().run_with_stdin(&format!("{flags} -"), input.as_bytes()).success()
}

#[test]
fn the_graph_has_branches_cases_phis_and_back_edges() {
    let code = "fn @f(%n: i32) -> i32 {
      loop ^0 (%i: i32 = i32 0) {
        switch %i {
        case 1, -2:
          return %i
        default:
          exit
        }
      } continuing {
        %next = iadd %i, 1
        %more = ult %next, %n
        repeat_if %more, %next
      }
      return %n
    }";
    insta::assert_snapshot!(emit("--emit dot", code));
}

#[test]
fn a_name_cannot_end_a_label_of_the_graph() {
    let graph = emit("--emit dot", r#"fn @"a\"\\N&lt;"() { return }"#);
    assert!(graph.contains(r#"label="fn @\"a\\\"\\\\N&amp;lt;\"()""#), "{graph}");
}

#[test]
fn a_long_block_is_cut_and_keeps_its_end() {
    let code: String = (0..50).map(|it| format!("%v{it} = iadd %x, {it}\n")).collect();
    let graph = emit("--emit dot", &format!("fn @f(%x: i32) {{\n{code}return }}"));
    assert!(graph.contains("... 2 more\\l\"\n      + \"  return\\l\""), "{graph}");
}

#[test]
fn counterparts_on_the_page_have_one_word_offset() {
    let page = emit("--emit html", GRADIENT);
    let word = |text| page.lines().find(|line| line.ends_with(text)).unwrap().split(' ').next();
    assert_eq!(word(" OpKill"), word(" 4 discard"));
    assert_ne!(word(" OpKill"), word(" OpReturn"));
}

#[test]
fn the_page_has_a_step_for_each_pass_that_changes_the_module() {
    let code = "fn @f() -> i32 export=\"f\" {\n %sum = iadd i32 2, i32 3\n return %sum }";
    let page = emit("--emit html --passes inline,fold-constants", code);
    let steps: Vec<_> =
        page.split("<section><h2>").skip(1).map(|it| it.split('<').next()).collect();
    assert_eq!(steps, [Some("input"), Some("fold-constants")]);
}

#[test]
fn markup_in_a_name_stays_text() {
    let page =
        emit("--emit html", &GRADIENT.replace("\"texel\"", "\"</script><b>&\u{1b}\u{202e}\""));
    assert_eq!(page.matches("</script>").count(), 1);
    assert!(page.contains("&lt;/script&gt;&lt;b&gt;&amp;"));
    assert!(!page.contains("<b>") && !page.contains(['\u{1b}', '\u{202e}']));
}

#[test]
fn several_pages_need_a_folder() {
    let sandbox = Sandbox::new().with("a.spvasm", GRADIENT).with("b.spvasm", GRADIENT);
    assert!(sandbox.run("--emit html .").failure(2).contains("needs -o FOLDER"));
    sandbox.run("--emit html -o out .").success();
    assert!(sandbox.read("out/b.html").contains("<h1>b.spvasm</h1>"));
}
