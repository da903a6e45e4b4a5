"""The reference part of the manual's page of methods, from what they declare."""

from collections.abc import Iterator

from recengine.methods.registry import METHODS
from recengine.neighbours.measures import MEASURES
from recengine.runtime.parameters import Parameter, spelled


def reference() -> str:
    return "\n\n".join(_blocks())


def _blocks() -> Iterator[str]:
    yield "## Similarity measures"
    for measure in MEASURES.values():
        yield from _entry(measure.name, measure.summary, measure.formula)
    yield "## Every method"
    first_to_declare: dict[type, str] = {}
    for name, each in METHODS.items():
        counts = " It suits implicit feedback." if each.suits_implicit else ""
        yield from _entry(name, each.summary + counts, each().formula)
        if not (declared := each.Parameters.declared()):
            continue
        if (first := first_to_declare.setdefault(each.Parameters, name)) != name:
            yield f"Its parameters are those of `{first}`."
        else:
            head = "| parameter | default | values | meaning |", "|---|---|---|---|"
            yield "\n".join([*head, *map(_row, declared.values())])


def _entry(name: str, summary: str, formula: str) -> tuple[str, ...]:
    return f"### `{name}`", summary, f"```math\n{formula}\n```"


def default_of(parameter: Parameter) -> str:
    return "automatic" if parameter.default is None else spelled(parameter.default)


def _row(parameter: Parameter) -> str:
    cells = f"`{parameter.name}`", default_of(parameter), parameter.allowed, parameter.help
    return f"| {' | '.join(cells)} |"
