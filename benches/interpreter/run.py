#!/usr/bin/env python3
"""Gives the interpreter's time as a multiple of a Vulkan driver's on one thread.

usage: run.py SPV2IR VKRUN

VKRUN is a command that runs a job on the driver and prints its buffers, as `spv2ir run` does.
glslang must be on the path. A time is the least processor time of a long job minus that of the
same job with no rounds, which leaves out start-up and compilation. A draw's is that of one more
instance. All outputs must agree.
REPEATS sets how often each job runs.
"""

import json
import math
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

REPEATS = int(os.environ.get("REPEATS", "5"))
CELLS = 128 * 128

# The workgroups, the rounds, and the type and content of each buffer.
SHADERS = {
    "arithmetic": ([64, 1, 1], 40_000, [("u32", [0] * 4096), ("f32", [0] * 4096)]),
    "matrix": ([8, 8, 1], 40, [("f32", [n % 7 for n in range(CELLS)]),
                               ("f32", [n % 5 for n in range(CELLS)]), ("f32", [0] * CELLS)]),
}


def processor_time():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def best(command):
    """The least time that a command takes, and the numbers that it prints."""
    times = []
    for _ in range(REPEATS):
        start = processor_time()
        output = subprocess.check_output(command, env=os.environ | {"LP_NUM_THREADS": "1"})
        times.append(processor_time() - start)
    return min(times), [n for buffer in json.loads(output)["buffers"] for n in buffer["data"]]


def write_job(folder, name, rounds):
    groups, _, buffers = SHADERS[name]
    path = folder / f"{name}-{rounds}.json"
    path.write_text(json.dumps({
        "module": f"{name}.spv", "groups": groups,
        "push": {"type": "u32", "data": [rounds]},
        "buffers": [{"set": 0, "binding": binding, "type": element, "data": data}
                    for binding, (element, data) in enumerate(buffers)],
    }))
    return path


def measure(command, long_job, empty_job):
    seconds, numbers = best([*command, long_job])
    return seconds - best([*command, empty_job])[0], numbers


def write_draw(folder, instances):
    """Each instance covers the target, and blends texels from two levels."""
    path = folder / f"draw-{instances}.json"
    path.write_text(json.dumps({
        "stages": [{"module": "textured.vert.spv"}, {"module": "textured.frag.spv"}],
        "draw": {"vertices": 3, "instances": instances, "size": [256, 256]},
        "buffers": [
            {"set": 0, "binding": 0, "image": {"format": "rgba8", "size": [128, 128], "levels": 2},
             "sampler": {"addressing": "repeat", "normalized": True, "linear": True, "mip_linear": True},
             "type": "u8", "data": [n % 4 * 80 for n in range(5 * CELLS)]},
            {"target": {"location": 0, "format": "rgba8"}, "type": "u8", "data": [0] * (16 * CELLS)},
        ],
    }))
    return path


def time_draw(spv2ir, vkrun, folder):
    for name in "textured.vert", "textured.frag":
        subprocess.run(["glslang", "--quiet", "-V", Path(__file__).with_name(name), "-o", folder / f"{name}.spv"], check=True)

    def one_draw(command, count):
        seconds, numbers = measure(command, write_draw(folder, 1 + count), write_draw(folder, 1))
        return seconds / count, numbers

    (driver, expected), (ours, numbers) = one_draw([vkrun], 1000), one_draw([spv2ir, "run"], 10)
    if any(abs(a - b) > 1 for a, b in zip(numbers, expected, strict=True)):
        sys.exit("draw: the interpreter and the driver disagree")
    print(f"{'draw':13} {ours * 1000:6.1f} ms driver {driver * 1000:5.2f} ms {ours / driver:5.1f} times", flush=True)


def main(spv2ir, vkrun, folder):
    time_draw(spv2ir, vkrun, folder)
    for name, (_, rounds, _) in SHADERS.items():
        source = Path(__file__).with_name(f"{name}.comp")
        subprocess.run(["glslang", "--quiet", "-V", source, "-o", folder / f"{name}.spv"], check=True)
        jobs = write_job(folder, name, rounds), write_job(folder, name, 0)
        driver, expected = measure([vkrun], *jobs)
        for flags in [], ["-O"]:
            ours, numbers = measure([spv2ir, "run", "--subgroup-size=32", "--max-steps=10000000000", *flags], *jobs)
            if not all(math.isclose(*pair, rel_tol=1e-5) for pair in zip(numbers, expected, strict=True)):
                sys.exit(f"{name}: the interpreter and the driver disagree")
            print(f"{name:10} {' '.join(flags):2} {ours:6.2f} s  driver {driver:5.2f} s  {ours / driver:5.1f} times", flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], sys.argv[2], Path(scratch))
