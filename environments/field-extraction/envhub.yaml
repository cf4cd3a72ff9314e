format: 1
name: field-extraction
version: 1.0.0
description: Turn orders, hotel bookings and incident notes into JSON, through corrections, relative dates and time zones
tags: [extraction, json, single-turn]
dataset:
  splits:
    test: { file: data/test.jsonl }
harness:
  system: Extract the fields that are asked for. End with one JSON object that has exactly those keys.
scoring:
  rubric:
    - { name: record, type: json }
    - { name: fields, type: json, partial: true }
