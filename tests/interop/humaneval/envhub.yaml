format: 1
name: humaneval
version: 1.0.0
description: Complete a Python function so that its hidden tests pass
license: MIT
dataset:
  fields: { id: task_id, prompt: prompt, answer: canonical_solution }
  splits:
    test: { file: HumanEval.jsonl.gz }
scoring:
  rubric:
    - { name: tests, type: script, file: grade.py, seconds: 10, memoryMb: 256 }
