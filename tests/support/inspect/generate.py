"""Writes the logs beside this file with inspect-ai and its mock provider: python generate.py"""

import shutil
import tempfile
from pathlib import Path

import inspect_ai._util.zipfile as inspect_zip
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.log import read_eval_log, write_eval_log
from inspect_ai.log._recorders.chunked.convert import convert_eval_logs_to_chunked
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import Score, Scorer, Target, match, mean, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver, use_tools
from inspect_ai.tool import Tool, tool

HERE = Path(__file__).resolve().parent
LONG = "What is 1 + 1? " + "Think it over. " * 10


@tool
def add() -> Tool:
    async def execute(x: int, y: int) -> int:
        """Adds.

        Args:
            x: One.
            y: The other.
        """
        return x + y

    return execute


def reply(messages: list, *_: object) -> ModelOutput:
    """Uses the tool on the first sum, calls it without end on the third, and gets the second wrong."""
    asked = messages[0].text
    if "3 + 3" in asked or (asked == LONG and len(messages) == 1):
        output = ModelOutput.for_tool_call("model", "add", {"x": 1, "y": 1})
    else:
        output = ModelOutput.from_content("model", "2")
    output.usage = ModelUsage(input_tokens=10, input_tokens_cache_read=5, output_tokens=2, total_tokens=17)
    return output


@solver
def attempt() -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        if state.sample_id == "wrong" and state.epoch == 2:
            raise RuntimeError("The sandbox broke.")
        return await generate(state)

    return solve


@scorer(metrics=[mean()])
def style() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        return Score(value={"right": "P", "wrong": "N", "endless": float("nan")}[str(state.sample_id)])

    return score


with tempfile.TemporaryDirectory() as folder:
    samples = [
        Sample(id="right", input=LONG, target="2", metadata={"level": "easy"}),
        Sample(id="wrong", input="What is 2 + 2?", target="4"),
        Sample(id="endless", input="What is 3 + 3?", target="6"),
    ]
    task = Task(samples, name="sums", solver=[use_tools(add()), attempt()], scorer=[match(), style()], epochs=2)
    model = get_model("mockllm/model", custom_outputs=reply)
    [done] = eval(task, model=model, log_dir=folder, message_limit=5, fail_on_error=False, display="none")

    log = read_eval_log(done.location)
    # Tracebacks and the revision would name the machine that wrote the log.
    log.eval.revision, log.eval.model_args = None, {}
    for sample in log.samples or []:
        sample.events, sample.timelines = [], None
        if sample.error:
            sample.error.traceback = sample.error.traceback_ansi = ""
    # Inspect starts a new zstd frame every 200 MB, which a small log would never reach.
    inspect_zip._MAX_INPUT_PER_FRAME = 1000
    write_eval_log(log, str(HERE / "sums.eval"))
    convert_eval_logs_to_chunked(str(HERE / "sums.eval"), f"{folder}/chunked", chunk_size=2)
    shutil.copy(f"{folder}/chunked/sums.eval", HERE / "sums-chunked.eval")
