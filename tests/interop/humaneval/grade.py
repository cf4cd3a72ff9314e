"""Runs a HumanEval completion against its tests. An exit code proves nothing, so a pass must end in a fresh token."""

import secrets
import subprocess
import sys
from typing import Any


def score(input: dict[str, Any]) -> dict[str, Any]:
    task = input["task"]
    token = secrets.token_hex()
    program = "\n".join(
        [
            task["prompt"] + input["reply"],
            task["metadata"]["test"],
            f"check({task['metadata']['entry_point']})",
            f"print({token!r})",
        ]
    )
    # Through standard input, so that the program cannot read its own text back.
    child = subprocess.run([sys.executable, "-"], input=program.encode(errors="replace"), capture_output=True)
    if token.encode() in child.stdout:
        return {"value": True, "explanation": "All tests passed."}
    complaint = child.stderr.decode(errors="replace").strip()
    if complaint.endswith("MemoryError"):
        raise MemoryError
    return {"value": False, "explanation": complaint[-1000:] or "The program ended before its tests did."}
