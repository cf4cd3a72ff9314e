format: 1
name: word-problems
version: 1.0.0
description: Word problems on money, rates, percentages, geometry and counting, each with one number as its answer
tags: [math, reasoning, single-turn]
dataset:
  fields: { id: id, prompt: question, answer: answer }
  splits:
    test: { file: data/test.jsonl }
    train: { file: data/train.jsonl }
harness:
  system: 'Solve the problem step by step. End with a line "Answer: <number>".'
scoring:
  reference: 'Answer: {target}'
  rubric:
    - { name: correct, type: number }
