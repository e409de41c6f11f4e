"""The requests and replies. Each is a tuple that starts with one of these words."""

import builtins
import struct

# To the child. A target is a handle, or a name in the student's module.
PREPARE = "prepare"  # files, module, exercises, folder -> a Prepared
LOAD = "load"  # plan, exercise, libraries, substitutes, seconds, a Loading -> a Loaded
CALL = "call"  # target, args, kwargs -> value. A child may also send this, with a handle.
REPEAT = "repeat"  # target, args, kwargs, times -> values
SCENARIO = "scenario"  # target or None, source, its function's name, args, kwargs -> value
GET = "get"  # target or None, name -> value
SET = "set"  # target or None, name, value
USE = "use"  # target, a word of child/server.py's _USES, args -> value
DELETE = "delete"  # target or None, name
CALL_ON_STATE = "call on state"  # as CALL, for a method. See `Server._call_on_state`.
READ = "read"  # an exercise -> the slips in its code: see child/reading/
CPU_USED = "cpu used"  # -> seconds
WATCH = "watch"  # a Watch: from now on, report a broken rule. With None -> the steps so far
OPEN_NOTEBOOK = "open notebook"  # an Opening -> Contents. The child then answers these too:
ALLOW = "allow"  # seconds, for the next cell or exercise
RUN_STEP = "run step"  # index, why it is left out -> a note
TOUCH = "touch"  # see child/notebook/operations.py

# From the child, while it works on a request.
CHANGE = "change"  # operation, paths in the scratch folder, open inodes -> see Scratch.change
REFUSED = "refused"  # an operation that the sandbox is about to refuse
BROKE = "broke"  # a rule: its kind, the forbidden name, the location, the source line

# Replies.
RETURNED = "returned"  # value, the states of the request's generators
RAISED = "raised"  # built-in base, message, location, source line
MISSING = "missing"  # as RAISED, for a name that the student's module lacks
TIME_UP = "time up"  # as RAISED

# To the warm process: a command and a token that names a child. A descriptor may come with it.
COMMAND = struct.Struct("<BQ")
FORK = 1  # the child serves on the descriptor
NAME = 2  # the child's process id is reported on the descriptor
END = 3  # its exit code and processor time are reported on the descriptor, if there is one
END_ALL = 4
REPORT = struct.Struct("<qd")

#: In the message of a TIME_UP, if the time was not waited out.
NEVER_ENDS = "a loop that is certain never to end"
#: In a week's folder: what its notebooks reach by `..`. It may hold another, for `../..`.
ABOVE = "_above"
#: Of a written answer.
MAX_ANSWER_CHARACTERS = 20_000
#: How a child ends itself when its code will not give up the processor.
TIME_UP_EXIT_CODE = 124

#: What USE can apply, by its name in `operator`, with how it is written.
OPERATORS = {
    "getitem": "{}[{}]",
    "setitem": "{}[{}] = {}",
    "delitem": "del {}[{}]",
    "neg": "-{}",
    "add": "{} + {}",
    "sub": "{} - {}",
    "mul": "{} * {}",
    "truediv": "{} / {}",
    "matmul": "{} @ {}",
}


def builtin_base(error: BaseException) -> str:
    return next(base.__name__ for base in type(error).__mro__ if base.__module__ == "builtins")


def exception_type(name: str) -> type[Exception]:
    """The built-in type to raise for the other end's exception. Never one that ends a loop."""
    found = getattr(builtins, name, None)
    if not isinstance(found, type) or not issubclass(found, Exception):
        return Exception
    if issubclass(found, UnicodeError):
        return ValueError
    special = issubclass(found, StopIteration | StopAsyncIteration) or name == "ExceptionGroup"
    return Exception if special else found
