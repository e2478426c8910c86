import re
import runpy


def run_tests(names):
    tests = {name: test for name, test in names.items() if name.startswith("test_")}
    assert {"test_saxpy", "test_gradient"} <= set(tests)
    for test in tests.values():
        test()


def test_the_examples_pass(root, monkeypatch):
    monkeypatch.chdir(root)
    page = (root / "docs/python.md").read_text()
    names = {}
    for example in re.finditer(r"^```python\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
        before = "\n" * page.count("\n", 0, example.start(1))
        exec(compile(before + example[1], "docs/python.md", "exec"), names)  # noqa: S102
    run_tests(names)


def test_the_examples_of_each_release_still_pass(root, monkeypatch):
    monkeypatch.chdir(root / "tests/promises/v1")
    run_tests(runpy.run_path("python/programs.py"))
