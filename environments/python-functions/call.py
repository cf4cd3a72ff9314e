"""Runs submitted code: reads {code, function, calls} on stdin and writes what each call returned as a line of JSON."""

import json
import os
import sys


def main() -> None:
    job = json.load(sys.stdin)
    results = os.fdopen(os.dup(1), "w", buffering=1)
    # What the submitted code prints is not a result.
    os.dup2(2, 1)
    scope: dict[str, object] = {"__name__": "submission"}
    try:
        exec(compile(job["code"], "submission.py", "exec"), scope)
        function = scope.get(job["function"])
        if not callable(function):
            raise NameError(f"{job['function']} is not defined")
        for args in job["calls"]:
            results.write(json.dumps(function(*args)) + "\n")
    except Exception as error:
        results.write(f"{type(error).__name__}: {error}\n")


main()
