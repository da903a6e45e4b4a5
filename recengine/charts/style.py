"""What all charts share. Backgrounds and text colours are left to the page's theme."""

import html
from collections import Counter
from collections.abc import Iterable
from os.path import commonprefix

import plotly.graph_objects as go

ACCENT = "#6C63D9"
UP, DOWN, NEUTRAL = "#2E9E83", "#E0654F", "#8C939D"
FAINT = "rgba(140, 147, 157, 0.35)"
SEQUENTIAL = [[0.0, "#F2D16B"], [0.5, "#45B0A0"], [1.0, "#4B4BB8"]]
DIVERGING = [[0.0, DOWN], [0.5, "rgba(140, 147, 157, 0.15)"], [1.0, UP]]

HEIGHT = 320
_ROW_HEIGHT = 26
_CAPTIONED_ROW_HEIGHT = 32
_LONGEST_TICK = 24
_LONGEST_LABEL = 32


def literal(text: str) -> str:
    """A user's text, kept from being read as Plotly's markup."""
    return html.escape(text, quote=False)


def shortened(text: str, longest: int = _LONGEST_TICK) -> str:
    return text if len(text) <= longest else text[: longest - 1].rstrip() + "…"


def shortened_apart(texts: Iterable[str], longest: int = _LONGEST_TICK) -> list[str]:
    """No two are alike. Those that would be show where they differ, or else get a number."""
    texts = list(texts)
    alike: dict[str, list[int]] = {}
    for place, text in enumerate(texts):
        alike.setdefault(shortened(text, longest), []).append(place)
    names = [shortened(text, longest) for text in texts]
    for places in alike.values():
        if len(whole := {texts[place] for place in places}) > 1:
            shared = commonprefix(list(whole))  # noqa: RUF071 - these are no paths
            start, head = max(map(shared.rfind, " ,:")) + 1, shortened(shared, longest // 3 + 1)
            room = longest - len(head)
            start = max(start, len(shared) - room // 2) if len(shared) - start > room - 3 else start
            for place in places:
                names[place] = head + shortened(texts[place][start:], room)
    seen: Counter[str] = Counter()
    for place, name in enumerate(names):
        seen[name] += 1
        names[place] = name if seen[name] == 1 else f"{name} ({seen[name]})"
    return names


def named_axis(labels: Iterable[str], longest: int = _LONGEST_TICK) -> dict[str, object]:
    """An axis whose positions 0, 1, ... carry these labels.

    Plotly would merge equal labels, and take ids for numbers or dates, if they were the values.
    """
    ticks = [literal(label) for label in shortened_apart(labels, longest)]
    return {
        "tickvals": list(range(len(ticks))),
        "ticktext": ticks,
        "showgrid": False,
        "zeroline": False,
    }


def height_for(rows: int) -> int:
    """The height of a chart with one horizontal bar a row."""
    return 90 + _ROW_HEIGHT * max(rows, 3)


def figure(*traces: object, x: str, y: str, height: int = HEIGHT) -> go.Figure:
    """A figure with titled axes. Dragging is off, so that a finger scrolls the page."""
    return go.Figure(
        traces,
        {
            "height": height,
            "margin": {"l": 8, "r": 8, "t": 24, "b": 8},
            "showlegend": False,
            "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
            "dragmode": False,
            "xaxis": {"title": {"text": x, "standoff": 10}, "automargin": True},
            "yaxis": {"title": {"text": y}, "automargin": True},
        },
    )


def signed_bars(
    labels: Iterable[str],
    values: Iterable[float],
    notes: Iterable[str],
    *,
    x: str,
    y: str,
    colour: str = ACCENT,
) -> go.Figure:
    """A horizontal bar a label, top down; negative ones are grey.

    Each label and its note stand above the bar, where a phone has room for them too.
    """
    labels, values, notes = list(labels), list(values), list(notes)
    bars = go.Bar(
        x=values,
        orientation="h",
        width=0.3,
        marker_color=[colour if value >= 0 else NEUTRAL for value in values],
        hovertext=[
            f"{literal(label)}<br>{note}" for label, note in zip(labels, notes, strict=True)
        ],
        hoverinfo="text",
    )
    above = {"xref": "paper", "yanchor": "bottom", "yshift": 3, "showarrow": False, "font_size": 12}
    names = [literal(label) for label in shortened_apart(labels, _LONGEST_LABEL)]
    captions = [
        {"text": text, "x": edge, "y": row, **above}
        for edge, texts in enumerate((names, notes))
        for row, text in enumerate(texts)
    ]
    rows = max(len(labels), 2)
    drawn = figure(bars, x=x, y=y, height=80 + _CAPTIONED_ROW_HEIGHT * rows)
    drawn.update_layout(annotations=captions, margin_t=4, hovermode="y")
    return drawn.update_yaxes(named_axis([]), range=[rows - 0.6, -0.9])
