from typing import Annotated

import typer


def methods(
    name: Annotated[str | None, typer.Argument(help="Show this method's parameters.")] = None,
    markdown: Annotated[
        bool, typer.Option("--markdown", help="Print all formulas and parameters, as Markdown.")
    ] = False,
) -> None:
    """List the methods and similarity measures, or one method's parameters."""
    from recengine.methods.reference import default_of, reference
    from recengine.methods.registry import METHODS, method
    from recengine.neighbours.measures import MEASURES

    if markdown:
        print(reference())
        return
    if name is None:
        for heading, listed in (("Methods", METHODS), ("Similarity measures", MEASURES)):
            print(heading)
            for each, declared in listed.items():
                print(f"  {each:<18}{declared.summary}")
        return
    model = method(name)
    print(f"{model.name}: {model.summary}")
    for parameter in model.Parameters.declared().values():
        print(f"\n  {parameter.name}={default_of(parameter)} ({parameter.allowed})")
        print(f"    {parameter.help}")
