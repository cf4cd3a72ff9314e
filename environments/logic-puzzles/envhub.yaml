format: 1
name: logic-puzzles
version: 1.0.0
description: Multiple-choice puzzles on ordering, liars, tracking swaps and shortest routes, in three sizes
tags: [reasoning, multiple-choice, single-turn]
dataset:
  fields: { id: id, prompt: question, answer: answer }
  splits:
    test: { file: data/test.jsonl }
    train: { file: data/train.jsonl }
harness:
  system: 'Reason step by step. End with a line "Answer: <letter>".'
scoring:
  reference: 'Answer: {target}'
  rubric:
    - { name: correct, type: choice, choices: choices }
