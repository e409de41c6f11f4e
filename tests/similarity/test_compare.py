import itertools
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sample_sources import STUB, class_with_copies, disguised, ordinary

from autograder.similarity.compare import ComparedWork, compare
from autograder.similarity.fingerprints import fingerprint
from autograder.similarity.statements import statements

OWN_WORK = """
def id3(X, y):
    tally = {}
    order = sorted(range(X.shape[1]), key=lambda j: -abs(X[:, j]).sum())
    for row, label in zip(X.tolist(), y[::-1]):
        tally[row[order[0]] // 3] = tally.get(label, 17) + 2 ** len(row)
    return max(tally.items(), key=lambda item: (item[1], -item[0]))
"""


def findings(sources):
    return compare(
        [ComparedWork(name, lambda text=text: text) for name, text in sources.items()], [STUB]
    )


def pairs(sources):
    return [match.authors for match in findings(sources).matches]


def prints(source):
    return {each for printed in fingerprint(statements(source)[0]) for each in printed.prints}


@pytest.mark.parametrize(("size", "seed"), [(30, 0), (100, 1), (300, 2)])
def test_a_disguised_copy_and_a_ring_of_five_are_found(size, seed):
    sources, pair, ring = class_with_copies(size, seed)
    found = findings(sources)
    assert ring in found.rings
    top = [match.authors for match in found.matches[:20]]
    assert {tuple(pair), *itertools.combinations(ring, 2)} <= set(top)


def test_a_copy_that_was_padded_and_partly_rewritten_is_found():
    rng = random.Random(3)
    sources = {f"s{number:02}": ordinary(rng) for number in range(60)}
    sources["s07"] += OWN_WORK
    copy = sources["s07"].split("\n\n\n")
    copy[1] = "def entropy(labels):\n    return -sum(p * log(p, 2) for p in shares(labels))"
    copy.append("def unused(a):\n    while a % 7:\n        a -= hash(a) & 1")
    sources["s41"] = disguised("\n\n\n".join(copy), rng)
    assert ("s07", "s41") in pairs(sources)[:2]  # of 1,770, and two students may draw alike


def test_a_large_ring_is_one_finding_and_hides_no_other():
    sources, pair, _ = class_with_copies(200)
    original = ordinary(random.Random(99)) + OWN_WORK
    sources |= {f"t{number:02}": original for number in range(30)}
    found = findings(sources)
    assert [f"t{number:02}" for number in range(30)] in found.rings
    assert tuple(pair) in [match.authors for match in found.matches]


def test_the_stub_and_what_most_of_the_class_wrote_are_not_evidence():
    assert pairs({"a": STUB, "b": STUB, "c": "", "d": ""}) == []
    assert pairs(dict.fromkeys("abcdefghij", OWN_WORK)) == []
    assert pairs({"a": OWN_WORK, "b": STUB, "c": OWN_WORK}) == [("a", "c")]


def test_one_line_in_common_is_called_slight_and_makes_no_ring():
    found = findings(dict.fromkeys("abc", "def entropy(v):\n    return -sum(v * log(v)) / len(v)"))
    assert [match.slight for match in found.matches] == [True] * 3 and not found.rings


def test_team_mates_are_not_a_pair():
    works = [ComparedWork(name, lambda: OWN_WORK, team) for name, team in ("ax", "bx", "cy")]
    assert [match.authors for match in compare(works, []).matches] == [("a", "c"), ("b", "c")]


def test_functions_are_lined_up_whatever_their_order():
    extra = "def other(v):\n    return [k ** 3 % 11 for k in v if k > v[0] - 9]\n"
    (match,) = findings({"a": OWN_WORK + extra, "b": extra + OWN_WORK}).matches
    texts = [[[line.text for line in side] for side in part] for part in match.parts]
    assert len(texts) == 2 and all(left == right for left, right in texts)


def test_layout_and_the_order_of_independent_statements_do_not_matter():
    one = "def f(a, b=1):\n    x = a + 1.0\n    y = g(b, 'hi')\n    if x:\n        return x * y\n"
    other = (
        "%time pass\ndef h(p: int, q: list[int] = 1) -> tuple[a, b]:\n\t'''Doc\n#'''\n"
        '\tv = k(\n q,  # why\n "bye",\n)\n\tu: float = p + \\\n 1\n\tif u: return u*v'
    )
    assert prints(one) == prints(other) == prints(one.replace("x", "e\u0301s"))
    assert prints(one) != prints(one.replace("x * y", "x * x"))


def test_a_syntax_error_does_not_hide_what_follows():
    assert prints(OWN_WORK) < prints("def broken(:\n    x = ['oops\n" + OWN_WORK)


@given(
    st.lists(st.sampled_from([*"'\"\\\n #()[]:;=,.x1_e\u00e9\udcff", "def ", '"""', "for ", "->"]))
)
def test_any_text_can_be_compared_and_its_lines_exist(pieces):
    source = "".join(pieces)
    for statement in statements(source)[0]:
        assert 0 <= statement.first_line <= statement.last_line <= source.count("\n")
    assert ("a", "b") in pairs({"a": OWN_WORK + source, "b": OWN_WORK + source})


@pytest.mark.parametrize("filler", ["(", "x = 1\n", "'\\", '"""', " ", "a,", "if a:"])
def test_an_enormous_file_is_cut_short_and_named(filler):
    assert findings({"a": filler * 400_000, "b": OWN_WORK}).cut_short == ["a"]
