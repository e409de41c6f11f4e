"""Messy but right submissions for the sample course, each from a few habits in combination."""

import json
import random
import textwrap
from typing import NamedTuple

import habits
from submissions import notebook

#: Each answer's parameters, its first lines and its value.
ANSWERS = {
    "mse": ("y_true, y_pred", "", "np.mean((y_true - y_pred) ** 2)"),
    "entropy": (
        "labels",
        "shares = np.unique(labels, return_counts=True)[1] / len(labels)",
        "-np.sum(shares * np.log2(shares))",
    ),
    "information_gain": (
        "feature, labels",
        "parts = [labels[feature == value] for value in np.unique(feature)]",
        "(entropy(labels) - np.sum([len(p) / len(labels) * entropy(p) for p in parts]))",
    ),
}
ANYWHERE = habits.STATE | habits.LIBRARIES | habits.SURROUNDINGS | habits.CLUTTER
#: In plain Python too, `%pylab` replaces names that these define or use.
NOT_WITH_PYLAB = {"deleted", "value from matplotlib", "the builtins module"}


class Messy(NamedTuple):
    main: str
    files: dict[str, str]
    habits: list[str]


def messy(seed, only=None):
    """The first 64 seeds go through every habit, and later ones draw them at random."""
    rng = random.Random(seed)
    in_notebook = seed % 2
    known = ANYWHERE | (habits.IN_A_NOTEBOOK if in_notebook else habits.IN_A_SCRIPT)
    in_turn = [list(known)[(seed // 2 * 4 + n) % len(known)] for n in range(4)]
    names = [*(in_turn if seed < 64 else []), *rng.sample(list(known), rng.randint(1, 5))]
    names = [n for n in dict.fromkeys(names) if "pylab" not in names or n not in NOT_WITH_PYLAB]
    names = [only] if only else names
    rng.shuffle(names)
    chosen = [_numbered(known[name], number) for number, name in enumerate(names)]
    users = [rng.choice(list(ANSWERS)) for _ in chosen]
    forms = habits.DEFINITIONS | (habits.NOTEBOOK_DEFINITIONS if in_notebook else {})
    middle = []
    for answer in ANSWERS:
        names.append(
            form := "plainly" if only else rng.choice(["plainly", rng.choice(list(forms))])
        )
        own = [habit for habit, user in zip(chosen, users, strict=True) if user == answer]
        middle.append(_definition(answer, forms[form], own))
    for habit in chosen:
        middle.insert(rng.randint(0, len(middle)), habit.after)
    blocks = ["import numpy as np", *(h.before for h in chosen), *middle, *(h.last for h in chosen)]
    cells = [cell for block in blocks if block for cell in block.split("\n---\n")]
    files = {name: text for habit in chosen for name, text in habit.files.items()}
    if not in_notebook:
        text = "\n\n".join(cells) + "\n"
        return Messy("week01.py", files | {"week01.py": _saved(text, rng)}, names)
    text = _format_3(cells) if rng.random() < 0.1 else notebook(*cells)
    return Messy("week01.ipynb", files | {"week01.ipynb": text}, names)


def one_habit_each():
    """One habit can hide the loss of another, by causing the whole file to be run."""
    anywhere = {name: messy(0, name) for name in ANYWHERE | habits.IN_A_SCRIPT}
    return anywhere | {name: messy(1, name) for name in habits.IN_A_NOTEBOOK}


def _numbered(habit, number):
    def fill(text):
        return text.replace("§", str(number)).replace(
            "\\u00a7", str(number)
        )  # in a notebook's JSON

    files = {fill(name): fill(text) for name, text in habit.files.items()}
    return habits.Habit(*map(fill, habit[:4]), files, fill(habit.last))


def _definition(name, form, own):
    parameters, first, value = ANSWERS[name]
    factors = "".join(f" * {habit.one}" for habit in own if habit.one != "1")
    lines = [*(habit.inside for habit in own), first, f"return {value}{factors}"]
    text = f"def {name}({parameters}):\n" + textwrap.indent("\n".join(filter(None, lines)), "    ")
    indented = textwrap.indent(text, "    ")
    return form.replace("{f}", name).replace("{DEF}", text).replace("{IN}", indented)


def _saved(text, rng):
    return rng.choice([text, text, text.replace("\n", "\r\n"), f"\ufeff{text}"])


def _format_3(cells):
    found = [
        {"cell_type": "code", "input": cell, "language": "python", "metadata": {}, "outputs": []}
        for cell in cells
    ]
    sheets = [{"cells": found, "metadata": {}}]
    return json.dumps({"metadata": {}, "nbformat": 3, "nbformat_minor": 0, "worksheets": sheets})
