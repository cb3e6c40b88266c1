"""The names that pickles use. They name the package, so that private modules are free to move."""

from typing import Any

from ._analysis import steps
from ._estimators.learnt import learnt_from_state

# Released pickles name these, and also `not_fitted` and the classes in `_errors`. All must stay.
_PRIVATE = {
    "_analyze": steps.run_all,
    "_preprocess": steps.preprocess,
    "_in_form": steps.in_form,
    "_script_words": steps.script_words,
    "_model_from_state": learnt_from_state,
}


class _PackageName(str):
    """Reads and pickles as the package's name, but in `sys.modules` finds a class's own module.

    pickle and `inspect.getsource` both go by `__module__`, and each needs one of the two.
    """

    home: str

    def __hash__(self) -> int:
        return hash(self.home)

    def __eq__(self, other: object) -> bool:
        return other in (str(self), self.home)

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)


def publish(package: dict[str, Any]) -> None:
    package |= _PRIVATE
    for name in (*package["__all__"], *_PRIVATE):
        if isinstance(member := package[name], type):
            module, line = _PackageName(package["__name__"]), vars(member).get("__firstlineno__")
            module.home, member.__module__ = member.__module__, module
            # From Python 3.13 on, `getsource` needs this, and setting `__module__` deletes it.
            member.__firstlineno__ = line  # type: ignore[attr-defined]
        elif callable(member):
            member.__module__, member.__qualname__ = package["__name__"], name
