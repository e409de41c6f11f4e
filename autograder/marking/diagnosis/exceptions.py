"""What Python's and numpy's commonest errors mean, as a TA would put it."""

import re

from autograder.records import Failure

_MEANINGS = {
    r"could not be broadcast together with shapes (\S+) (\S+)": (
        "On that line, arrays of shapes {0} and {1} are combined entry by entry. numpy lines "
        "shapes up from the right, and each pair of sizes must be equal, or 1. `a[:, None]` turns "
        "(n,) into (n, 1), and `@` is the matrix product."
    ),
    r"matmul: .*size (\d+) is different from (\d+)": (
        "In `A @ B`, the last size of A must equal the first size of B. Here they are {1} and "
        "{0}. Print both shapes: one may need `.T`, or the order may be the other way round."
    ),
    r"shapes (\S+) and (\S+) not aligned": (
        "In a product, the last size of the first array must equal the first size of the second. "
        "Here the shapes are {0} and {1}: one may need `.T`."
    ),
    r"truth value of an array with more than one": (
        "`if`, `and`, `or`, `max` and `min` need single values, and here they get a whole array. "
        "`np.where`, `&`, `|`, `np.maximum` and `np.minimum` work entry by entry."
    ),
    r"Cannot cast ufunc .* from dtype\('float\d+'\) to dtype\('u?int": (
        "`+=`, `-=` and `/=` store into the array that is there, and this one holds integers. "
        "Write `a = a - b`, or start from `np.array(a, dtype=float)`."
    ),
    r"index (-?\d+) is out of bounds for axis \d+ with size (\d+)": (
        "That line asks for position {0} of something that has {1} entries, numbered from 0."
    ),
    r"string indices must be integers": (
        "That line looks up a key in a piece of text, as if it were a dictionary. Print the value, "
        "and see whether the docstring allows text there."
    ),
    r"need at least one array to": (
        "That line joins a list of arrays that is empty in this call. Treat that case too."
    ),
    r"only integers, slices|must be of integer \(or boolean\)|indices must be integers": (
        "That line indexes with something that is not a whole number. `/` and `np.zeros` give "
        "floats, and a label is not always a position."
    ),
    r"'(?:numpy\.)?float\d*' object cannot be interpreted as an integer": (
        "That line needs a whole number, and gets a float. `/` always gives a float, and `//` "
        "of two integers an integer."
    ),
    r"'NoneType' object|unpack non-iterable NoneType|'NoneType' and|and 'NoneType'": (
        "A value on that line is None. A function with no `return` gives None, and so do methods "
        "that work in place, such as `sort`, `append` and `shuffle`."
    ),
    r"unhashable type: '(?:numpy\.)?(\w+)'": (
        "A {0} cannot be a key of a dictionary or an item of a set. A single value or a tuple can."
    ),
    r"NameError: name '(\w+)' is not defined": (
        "Nothing is named `{0}` at that point. Check its spelling, and that it is a parameter, "
        "or is defined or imported in the file that you hand in."
    ),
    r"UnboundLocalError: .*?'(\w+)'": (
        "`{0}` gets its value only in a branch or a loop that did not run in this call."
    ),
    r"(?:too many|not enough) values to unpack": (
        "The number of names before `=` or `in` differs from the number of values. Check what "
        "the right-hand side gives."
    ),
    r"ZeroDivisionError": "That line divides by zero in this call. See what the docstring wants.",
    r"of an empty sequence|iterable argument is empty|zero-size array to reduction": (
        "That line looks for the largest or smallest of nothing at all. See what the docstring "
        "wants when there is nothing to choose from."
    ),
    r"Singular matrix": (
        "The matrix on that line has no inverse, as when two columns say the same thing, or there "
        "are fewer rows than columns."
    ),
    r"OverflowError": "That line works out a number too large for a float, as `exp(710)` is.",
    r"math domain error": "That line takes the log of 0 or less, or the root of a negative number.",
    r"only (?:length-1|size-1|0-dimensional) arrays can be converted": (
        "`float`, `int` and the `math` functions take one number, and here they get an array. "
        "numpy's own, such as `np.exp`, take either."
    ),
    r"KeyError: (?:np\.\w+\()?([^()]{1,40})\)?$": "That line looks up {0}, which is not a key.",
    r"'list' object has no attribute|can't multiply sequence|'list' and|and 'list'": (
        "That line treats a list as an array. `np.array(...)` makes one from it."
    ),
    r"'(?:numpy\.)?(int|float)\d*' object is not (?:subscriptable|iterable)|to scalar variable": (
        "That line treats a single number as if it held several values. Print it, and see "
        "whether the docstring allows a number there."
    ),
    r"setting an array element with a sequence": (
        "That line puts several values where one belongs, or makes an array of unequal rows."
    ),
    r"could not convert string to float|invalid literal for int": (
        "That line stores or converts text as a number. An array of numbers cannot hold text."
    ),
    r"(?:list|tuple) (?:assignment )?index out of range": (
        "That line asks for a position past the end. Positions run from 0 to the length minus 1."
    ),
    r"RecursionError": (
        "Each call must get a smaller problem than its caller had. Check what you pass down, "
        "and each case in which the docstring says to stop."
    ),
    r"could not broadcast input array from shape (\S+) into shape (\S+)": (
        "That line stores values of shape {0} in a place of shape {1}. Check the slices on both "
        "sides, and the shape that you gave the array."
    ),
    r"except for the concatenation axis|must have (?:the )?same (?:number of dim|shape)": (
        "The arrays that this line joins do not fit together. Print their shapes: `hstack` and "
        "`column_stack` need equal numbers of rows, and `vstack` equal numbers of columns."
    ),
    r"too many indices|axis -?\d+ is out of bounds for array of dim": (
        "That line uses an axis that the array lacks. Print its shape: (n,) has only axis 0."
    ),
    r"cannot reshape array of size (\d+) into shape (\S+)": (
        "That line reshapes {0} values into {1}, which holds another number of them."
    ),
    r"Incompatible dimensions|must be square|mismatch in its core dimension": (
        "The matrices on that line have shapes that do not fit. Print them: one may need `.T`."
    ),
    r"required positional argument|positional arguments? but|unexpected keyword argument": (
        "The call on that line does not match the parameters of the function that it calls."
    ),
    r"'([\w.]+)' object is not callable": (
        "That line calls something of type `{0}`. Has a variable taken a function's name, or is "
        "a `*` or a `[` missing?"
    ),
    r"not supported between instances of '(dict|function|TestFunction)' and '\1'": (
        "That line sorts or compares things that have no order. Tuples that tie on their first "
        "items are compared by their second: give `key=`."
    ),
    r"no negative elements": "`np.bincount` counts only 0, 1, 2, ... `np.unique` counts anything.",
    r"dtype\('<U\d+'\)|[Ss]tr(?:DType|_?)'?>?' and '|and '(?:numpy\.)?str_?'": (
        "That line does arithmetic on text, or mixes text with numbers. A label may be either."
    ),
    r"larger sample than population": (
        "That line draws more items than there are, without replacement. Check both numbers, and "
        "whether an item may be drawn twice."
    ),
    r"changed size during iteration": (
        "That loop runs over a collection that it adds to or removes from. Loop over a copy."
    ),
    r"'float' object has no attribute '\w+'|bytes-like object, got 'float'|'float' is not iter": (
        "A value on that line is a float, which you treat as something else. In a column of "
        "text, a missing value is the float nan."
    ),
    r"cannot convert float NaN|Cannot convert non-finite|Cannot mask with non-boolean": (
        "A value on that line is nan, which cannot serve as an integer or as True or False."
    ),
    r"truth value of a (?:Series|DataFrame)": (
        "`if`, `and` and `or` need single values, and here they get a whole column. `&` and `|` "
        "work row by row, with brackets round each side."
    ),
    r"boolean index did not match": (
        "The mask on that line is not as long as the array that it selects from. Was one of them "
        "already cut down?"
    ),
}


def meaning(failure: Failure | None) -> str:
    """Only for an error on a line of the student's own."""
    if not failure or not failure.location:
        return ""
    if re.match(r"\s*(raise|assert)\b", failure.source_line):
        return (
            "Your own check raises this error. Compare the condition that leads to it, and the "
            "kind of error, with what the docstring says of this call."
        )
    if "truth value of an array" in failure.message and "sort" in failure.source_line:
        return (
            "Sorting compares whole arrays there. Pairs that tie on their first item are compared "
            "by their second: give a `key`, or use `np.argsort`."
        )
    for pattern, text in _MEANINGS.items():
        if found := re.search(pattern, failure.message):
            return text.format(*found.groups())
    return ""
