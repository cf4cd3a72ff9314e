"""Submitted code runs in a child process that is given the arguments and never the expected values.

The verdict is reached here, from the values that come back, so neither an exit code nor printed text can earn it.
"""

from __future__ import annotations

import contextlib
import ctypes
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import TypedDict

SECONDS = 10
RESULT_BYTES = 1 << 20
PR_SET_DUMPABLE = 4


class Case(TypedDict):
    args: list[object]
    expected: object


class Columns(TypedDict):
    function: str
    cases: list[Case]


class Task(TypedDict):
    metadata: Columns


class ScoreInput(TypedDict):
    task: Task
    reply: str


class Score(TypedDict):
    value: int
    explanation: str


def submitted_code(reply: str, function: str) -> str | None:
    """The last code block that defines the function, or else the bare reply."""
    parts = re.split(r"^ {0,3}```.*$", reply, flags=re.MULTILINE)
    return next((block for block in reversed(parts[1::2] or parts) if f"def {function}" in block), None)


def run_calls(code: str, function: str, cases: list[Case]) -> list[str]:
    """One line for each call that ended."""
    job = json.dumps({"code": code, "function": function, "calls": [case["args"] for case in cases]})
    # The child runs as the same user, and could otherwise open this process's memory and files through /proc.
    ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, 0, 0, 0, 0)
    # A file, not a pipe, so that endless output cannot fill this process's memory.
    with tempfile.TemporaryFile() as results:
        with contextlib.suppress(subprocess.TimeoutExpired):
            command = [sys.executable, "-I", str(Path(__file__).with_name("call.py"))]
            subprocess.run(command, input=job.encode(), stdout=results, stderr=subprocess.DEVNULL, timeout=SECONDS)
        results.seek(0)
        return results.read(RESULT_BYTES).decode(errors="replace").splitlines()


def score(input: ScoreInput) -> Score:
    function, cases = input["task"]["metadata"]["function"], input["task"]["metadata"]["cases"]
    code = submitted_code(input["reply"], function)
    if code is None:
        return {"value": 0, "explanation": f"The reply does not define {function}."}
    lines = run_calls(code, function, cases)
    for index, case in enumerate(cases):
        call = f"{function}({', '.join(map(repr, case['args']))})"
        if index >= len(lines):
            return {"value": 0, "explanation": f"The code exited, or ran for {SECONDS} s, before {call} returned."}
        expected = json.dumps(case["expected"])
        if lines[index] != expected:
            return {"value": 0, "explanation": f"{call} gave {lines[index][:200]}, not {expected}."}
    return {"value": 1, "explanation": f"All {len(cases)} cases pass."}
