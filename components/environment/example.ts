// The environment that the Publish page shows. A test publishes these very texts.

export const EXAMPLE_NAME = 'word-problems';

export const EXAMPLE_FILES = {
  'envhub.yaml': `format: 1
name: ${EXAMPLE_NAME}
version: 1.0.0
description: Short word problems with one number as the answer
dataset:
  splits:
    test: { file: data/test.jsonl }
harness:
  system: End your reply with the number alone.
scoring:
  rubric:
    - { name: correct, type: number }`,
  'data/test.jsonl': `{"id": "eggs", "prompt": "A box holds 12 eggs. How many are in 4 boxes?", "answer": "48"}
{"id": "pages", "prompt": "Ana read 35 of 90 pages. How many are left?", "answer": "55"}`,
};
