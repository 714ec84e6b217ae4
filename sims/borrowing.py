"""A variant of `inlined` for helpers that take arrays inside a hot loop."""

from typing import Any, cast

from coverhart.sims.jit import Function, inlined


def borrowing(function: Function) -> Function:
    """Inline a helper without counting references to its arrays. It cannot allocate any.

    The counts are atomic calls, and each call also moves every live vector out of its register.
    """
    helper = inlined(function)
    cast(Any, helper).targetoptions["_nrt"] = False
    return helper
