"""Writes data/*.jsonl. Every answer is found by exhaustive search or by running the steps, never by hand."""

import itertools
import json
import random
from collections.abc import Callable
from pathlib import Path

# The question, its right answer and three wrong ones.
Puzzle = tuple[str, str, list[str]]
Order = tuple[str, ...]
Roles = tuple[bool, ...]

LEVELS = ["easy", "medium", "hard"]
COLOURS = ["red", "blue", "green", "white", "black", "yellow", "orange"]
ROBOTS = ["Bolt", "Cog", "Dial", "Flux", "Gear"]
TOWNS = ["Mill", "Quay", "Ridge", "Ford", "Tower", "Marsh", "Grove", "Bridge", "Well"]


def bullets(lines: list[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def order_clue(rng: random.Random, truth: Order) -> tuple[str, Callable[[Order], bool]]:
    a, b = sorted(rng.sample(truth, 2), key=truth.index)
    apart = truth.index(b) - truth.index(a)
    if rng.random() < 0.5:
        return f"The {a} boat finished before the {b} boat.", lambda o: o.index(a) < o.index(b)
    a, b = rng.sample([a, b], 2)
    between = ["No boat", "Exactly one boat"][apart - 1] if apart < 3 else f"Exactly {apart - 1} boats"
    text = f"{between} finished between the {a} boat and the {b} boat."
    return text, lambda o: abs(o.index(a) - o.index(b)) == apart


def ordering(rng: random.Random, level: int) -> Puzzle:
    boats = COLOURS[: [4, 5, 7][level]]
    truth = tuple(rng.sample(boats, len(boats)))
    possible = list(itertools.permutations(boats))
    clues = []
    while len(possible) > 1:
        text, holds = order_clue(rng, truth)
        left = [order for order in possible if holds(order)]
        if len(left) < len(possible):
            possible = left
            clues.append(text)
    place = rng.randrange(len(boats))
    question = (
        f"{len(boats)} boats ({', '.join(boats)}) finished a race with no ties.\n{bullets(clues)}\n"
        f"Which boat finished in place {place + 1}?"
    )
    return question, truth[place], rng.sample([boat for boat in boats if boat != truth[place]], 3)


def claim(rng: random.Random, speaker: int, size: int) -> tuple[str, Callable[[Roles], bool]]:
    a, b = rng.sample([other for other in range(size) if other != speaker], 2)
    count = rng.randrange(1, size)
    return rng.choice(
        [
            (f"{ROBOTS[a]} is a liar.", lambda r: not r[a]),
            (f"{ROBOTS[a]} and {ROBOTS[b]} are of the same kind.", lambda r: r[a] == r[b]),
            (f"At least one of {ROBOTS[a]} and {ROBOTS[b]} is a liar.", lambda r: not (r[a] and r[b])),
            (f"{ROBOTS[a]} is honest and {ROBOTS[b]} is a liar.", lambda r: r[a] and not r[b]),
            (f"The number of honest robots among us is exactly {count}.", lambda r: sum(r) == count),
        ]
    )


def liars(rng: random.Random, level: int) -> Puzzle:
    size = 3 + level
    every = list(itertools.product([True, False], repeat=size))
    while True:
        claims = [claim(rng, speaker, size) for speaker in range(size)]
        fitting = [r for r in every if all(holds(r) == r[i] for i, (_, holds) in enumerate(claims))]
        if len(fitting) == 1 and any(fitting[0]):
            break

    def honest(roles: Roles) -> str:
        return ", ".join(name for name, role in zip(ROBOTS, roles) if role)

    said = bullets([f'{name} says: "{text}"' for name, (text, _) in zip(ROBOTS, claims)])
    question = (
        f"Each of {size} robots is either honest and always tells the truth, or a liar and always lies.\n{said}\n"
        "Which is the full list of honest robots?"
    )
    others = [roles for roles in every if roles != fitting[0] and any(roles)]
    return question, honest(fitting[0]), [honest(roles) for roles in rng.sample(others, 3)]


def swaps(rng: random.Random, level: int) -> Puzzle:
    size = [4, 5, 7][level]
    start = rng.sample(COLOURS[:size], size)
    boxes, steps = start[:], []
    for _ in range([3, 8, 16][level]):
        a, b = sorted(rng.sample(range(size), 2))
        if level > 0 and rng.random() < 0.25:
            boxes = boxes[-1:] + boxes[:-1]
            steps.append(f"Move every ball to the next box, and the ball in box {size} to box 1.")
        else:
            boxes[a], boxes[b] = boxes[b], boxes[a]
            steps.append(f"Swap the balls in boxes {a + 1} and {b + 1}.")
    box = rng.choice([i for i in range(size) if boxes[i] != start[i]])
    question = (
        f"Boxes 1 to {size} hold one ball each: {', '.join(start)}, in that order. Then:\n{bullets(steps)}\n"
        f"Which ball is now in box {box + 1}?"
    )
    return question, boxes[box], rng.sample([ball for ball in start if ball != boxes[box]], 3)


def routes(rng: random.Random, level: int) -> Puzzle:
    towns = rng.sample(TOWNS, [4, 6, 9][level])
    pairs = list(zip(towns, towns[1:]))
    shortcuts = [p for p in itertools.combinations(towns, 2) if p not in pairs and p != (towns[0], towns[-1])]
    roads = {pair: rng.randint(2, 19) for pair in pairs + rng.sample(shortcuts, [2, 4, 7][level])}
    distance = {town: 0 if town == towns[0] else 10**6 for town in towns}
    for _ in towns:
        for (a, b), length in roads.items():
            distance[a] = min(distance[a], distance[b] + length)
            distance[b] = min(distance[b], distance[a] + length)
    best = distance[towns[-1]]
    listed = [f"{a} to {b}: {length} km" for (a, b), length in roads.items()]
    question = (
        f"These are all the roads in a valley. Each can be used in both directions.\n"
        f"{bullets(rng.sample(listed, len(listed)))}\nHow long is the shortest route from {towns[0]} to {towns[-1]}?"
    )
    # The right length is as likely to be the smallest on offer as the largest.
    lowest = best - rng.randrange(4)
    return question, f"{best} km", [f"{length} km" for length in range(lowest, lowest + 4) if length != best]


def write(split: str, seed: int) -> None:
    rng = random.Random(seed)
    with (Path(__file__).parent / "data" / f"{split}.jsonl").open("w") as file:
        for make, (level, difficulty) in itertools.product([ordering, liars, swaps, routes], enumerate(LEVELS)):
            # Each topic and difficulty has each letter as its answer once.
            for number, place in enumerate(rng.sample(range(4), 4), 1):
                question, right, choices = make(rng, level)
                rng.shuffle(choices)
                choices.insert(place, right)
                menu = "\n".join(f"{letter}) {choice}" for letter, choice in zip("ABCD", choices))
                row = {
                    "id": f"{split}-{make.__name__}-{difficulty}-{number}",
                    "question": f"{question}\n\n{menu}",
                    "answer": "ABCD"[place],
                    "choices": choices,
                    "topic": make.__name__,
                    "difficulty": difficulty,
                }
                file.write(json.dumps(row) + "\n")


if __name__ == "__main__":
    write("test", 1)
    write("train", 2)
