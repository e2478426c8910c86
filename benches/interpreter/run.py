#!/usr/bin/env python3
"""Gives the interpreter's time as a multiple of a Vulkan driver's on one thread.

usage: run.py SPV2IR VKRUN [NAME...]

VKRUN is a command that runs a job on the driver and prints its buffers, as `spv2ir run` does.
glslang must be on the path. A time is the least processor time of a long job minus that of the
same job with no rounds, which leaves out start-up and compilation. All outputs must agree.
NAME picks among arithmetic, matrix and draw. A round of the last is one textured, lit and
depth-tested picture of 256 by 256 pixels. REPEATS sets how often each job runs, and DRAWS the
rounds of that picture.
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
SIDE = 256


def dispatch(name, groups, buffers):
    return lambda rounds: {
        "module": f"{name}.comp.spv", "groups": groups,
        "push": {"type": "u32", "data": [rounds]},
        "buffers": [{"set": 0, "binding": binding, "type": element, "data": data}
                    for binding, (element, data) in enumerate(buffers)],
    }


def draw(rounds):
    # Every level shows the same smooth waves, so that a device's choice of level matters little.
    texels = [round(128 + 100 * math.sin(2 * math.pi * (at + 0.5) / side))
              for side in (SIDE >> level for level in range(5))
              for y in range(side) for x in range(side) for at in (x, y, x + y + 0.5, 0)]
    return {
        "stages": [{"module": "draw.vert.spv"}, {"module": "draw.frag.spv"}],
        # A driver may compile nothing for no instances, so the empty job keeps a triangle.
        "draw": {"vertices": 6 * 32 * 32 if rounds else 3, "instances": rounds or 1, "size": [SIDE, SIDE]},
        "buffers": [
            {"set": 0, "binding": 0, "type": "u8", "data": texels,
             "image": {"format": "rgba8", "size": [SIDE, SIDE], "levels": 5},
             "sampler": {"addressing": "repeat", "normalized": True, "linear": True, "mip_linear": True}},
            {"target": {"location": 0, "format": "rgba8"}, "type": "u8", "data": [0] * 4 * SIDE**2},
            {"target": {"format": "d32f"}, "type": "f32", "data": [1] * SIDE**2},
        ],
    }


# The job for some rounds, the rounds of the long job, and by how much an integer may differ.
BENCHMARKS = {
    "arithmetic": (dispatch("arithmetic", [64, 1, 1], [("u32", [0] * 4096), ("f32", [0] * 4096)]), 40_000, 0),
    "matrix": (dispatch("matrix", [8, 8, 1], [("f32", [n % 7 for n in range(CELLS)]),
                                              ("f32", [n % 5 for n in range(CELLS)]), ("f32", [0] * CELLS)]), 40, 0),
    # A device filters with weights of 8 bits.
    "draw": (draw, int(os.environ.get("DRAWS", "100")), 2),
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


def write_job(folder, job, rounds):
    path = folder / f"{rounds}.json"
    path.write_text(json.dumps(job(rounds)))
    return path


def agree(ours, theirs, slack):
    return math.isclose(ours, theirs, rel_tol=1e-5, abs_tol=slack if isinstance(ours, int) else 0)


def measure(command, long_job, empty_job):
    seconds, numbers = best([*command, long_job])
    return seconds - best([*command, empty_job])[0], numbers


def main(spv2ir, vkrun, names, folder):
    for name in names:
        job, rounds, slack = BENCHMARKS[name]
        for source in Path(__file__).parent.glob(f"{name}.*"):
            subprocess.run(["glslang", "--quiet", "-V", source, "-o", folder / f"{source.name}.spv"], check=True)
        jobs = write_job(folder, job, rounds), write_job(folder, job, 0)
        driver, expected = measure([vkrun], *jobs)
        for flags in [], ["-O"]:
            ours, numbers = measure([spv2ir, "run", "--subgroup-size=32", "--max-steps=10000000000", *flags], *jobs)
            if not all(agree(*pair, slack) for pair in zip(numbers, expected, strict=True)):
                sys.exit(f"{name}: the interpreter and the driver disagree")
            print(f"{name:10} {' '.join(flags):2} {ours:6.2f} s  driver {driver:5.2f} s  {ours / driver:5.1f} times"
                  f"  {1000 * ours / rounds:8.3f} ms a round", flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 3 or not set(sys.argv[3:]) <= set(BENCHMARKS):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], sys.argv[2], sys.argv[3:] or BENCHMARKS, Path(scratch))
