format: 1
name: python-functions
version: 1.0.0
description: Write a Python function from its description, graded in a sandbox on cases that the model has not seen
tags: [code, python, single-turn]
dataset:
  splits:
    test: { file: data/test.jsonl }
harness:
  system: Reply with the complete function in one Python code block. Use only the standard library.
scoring:
  reference: "```python\n{answer}```"
  rubric:
    - { name: tests, type: script, file: grade.py, seconds: 30, memoryMb: 512 }
