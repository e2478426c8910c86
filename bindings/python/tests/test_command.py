"""The installed command behaves as the Rust program does."""

import json
import os
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

import spv2ir

COMMANDS = {
    "script": [Path(sysconfig.get_path("scripts")) / "spv2ir"],
    "module": [sys.executable, "-m", "spv2ir"],
}
pytestmark = pytest.mark.parametrize("command", COMMANDS.values(), ids=COMMANDS.keys())


def call(*arguments, check=False, **options):
    return subprocess.run(arguments, check=check, **{"capture_output": True, **options})


def test_output_and_exit_status(command, scale, scale_path):
    assert call(*command, "--version").stdout.decode() == f"spv2ir {spv2ir.__version__}\n"
    assert b"Usage: spv2ir" in call(*command, "--help").stdout
    printed = call(*command, "--print", "-", input=scale_path.read_bytes())
    assert (printed.returncode, printed.stdout.decode()) == (0, str(scale))
    assert call(*command, "-", input=b"nonsense").returncode == 1
    assert call(*command, "--nonsense").returncode == 2
    assert call(*command, "missing.spv").returncode == 2


@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_a_path_need_not_be_utf_8(command, scale, tmp_path, locale):
    source, output = (os.fsencode(tmp_path) + name for name in [b"/\xff\xc3\xa9.ir", b"/\xfe.irb"])
    Path(os.fsdecode(source)).write_text(str(scale))
    call(*command, source, "-o", output, env={**os.environ, "LC_ALL": locale}, check=True)
    assert str(spv2ir.translate(os.fsdecode(output))) == str(scale)


def test_a_closed_pipe_ends_it_quietly(command, scale_path):
    reader, writer = os.pipe()
    os.close(reader)
    streams = {"capture_output": False, "stdout": writer, "stderr": subprocess.PIPE}
    done = call(*command, "--print", scale_path, **streams)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


def test_closed_streams_are_no_error(command, scale, scale_path, tmp_path):
    output = tmp_path / "out.ir"
    call("sh", "-c", '"$@" <&- >&- 2>&-', "sh", *command, scale_path, "-o", output, check=True)
    assert output.read_text() == str(scale)


@pytest.mark.usefixtures("ctrl_c")
def test_ctrl_c_kills_it_with_no_traceback(command, endless, tmp_path):
    (tmp_path / "endless.ir").write_text(str(endless).replace("started", r"started\n"))
    job = {"module": "endless.ir", "buffers": [{"set": 0, "binding": 0, "type": "u32", "count": 1}]}
    (tmp_path / "job.json").write_text(json.dumps(job))
    arguments = [*command, "run", tmp_path / "job.json"]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE) as process:
        assert process.stderr.readline() == b"started\n"
        process.send_signal(signal.SIGINT)
        assert process.wait() == -signal.SIGINT
        assert not process.stderr.read().strip()


def test_it_starts_without_numpy(command):
    done = call(*command, "--version", env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"})
    assert b"spv2ir._core" in done.stderr
    assert b"numpy" not in done.stderr
