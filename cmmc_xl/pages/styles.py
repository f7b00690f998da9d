"""The house style: colours, and cell formats as XlsxWriter takes them."""

from typing import Any

BODY_SIZE = 11
"""In points: that of any style that gives no other."""

COLOURS = {
    "ink": "#1F2A37",
    "main": "#1F4E79",
    "light": "#9DBFDE",
    "second": "#D9822B",
    "third": "#7A8594",
    "good": "#2E7D5B",
    "bad": "#B3261E",
    "purple": "#7B5EA7",
    "teal": "#2A9DA8",
    "gold": "#B8A038",
    "rule": "#D9DEE5",
}
TABS = {"guide": COLOURS["third"], "input": COLOURS["second"], "result": COLOURS["main"]}

# Outside tables and tiles no decimals are chosen, so one format must suit 0.45 and 12,000.
# Negatives need a section of their own: in a shared one, LibreOffice drops the minus.
NUMBERS = {
    "amount": "[>=100]#,##0;[<0]-#,##0.00;0.00",
    "precise": "[>=1000]#,##0.0;[<0]-#,##0.0000;0.0000",
    "count": "#,##0",
    "ratio": "0.00",
    "p": '[<0.001]"<0.001";0.000',
    "percent": "0%",
    "chance": '[>=0.995]"over 99%";[<0.005]"under 1%";0%',
    "percent1": "0.0%",
    "change": "+0.0%;-0.0%;0.0%",
    "date": "d mmm yyyy",
    "general": "General",
}


def fixed_point(decimals: int) -> str:
    return f"#,##0.{'0' * decimals}" if decimals else "#,##0"


_RULED = {"bottom": 1, "bottom_color": COLOURS["rule"]}
_NUMBER = _RULED | {"align": "right", "shrink": True}  # Small print is better than ####.
_HEADER = {"bold": True, "font_color": "#FFFFFF", "bg_color": COLOURS["main"], "text_wrap": True}
_INPUT = {"bg_color": "#FFF9E8", "font_color": "#1A3FA0", "border": 1, "border_color": "#E4DCC3"}
_WRAPPED = {"text_wrap": True, "valign": "top"}
_MARKING = {"bold": True, "align": "center", "valign": "top", "shrink": True}
_TILE = {"bg_color": "#EAF1F8", "align": "center"}
_FIGURE = _TILE | {"bold": True, "font_size": 15, "font_color": COLOURS["main"]}

STYLES: dict[str, dict[str, Any]] = {
    "plain": {},
    "bold": {"bold": True},
    "centred": {"align": "center", "shrink": True},
    "box": {"align": "center", "shrink": True, "top": 2, "bottom": 2, "border_color": "#FFFFFF"},
    "paragraph": _WRAPPED,
    "marking": _MARKING | {"font_color": COLOURS["bad"]},
    "title": {"bold": True, "font_size": 18, "font_color": COLOURS["main"]},
    "heading": {"bold": True, "font_size": 12, "font_color": COLOURS["main"]},
    "finding": {"bold": True, "font_size": 14, "font_color": COLOURS["main"], "text_wrap": True},
    "bar": {"font_color": COLOURS["light"], "align": "left"},
    "right": {"align": "right"},
    **{
        f"key {name}": {"bold": True, "shrink": True, "font_color": c}
        for name, c in COLOURS.items()
    },
    "unseen": {"font_color": "#FFFFFF"},
    "side heading": _WRAPPED | {"bold": True, "font_color": COLOURS["main"]},
    "ruled heading": {"bold": True, "font_color": COLOURS["main"], "bottom": 1},
    "bare link": {"underline": 1, "font_color": COLOURS["main"]},
    "note": _WRAPPED | {"font_color": "#566170"},
    "small": {"font_size": 9, "font_color": "#566170"},
    "signpost": {"bold": True, "align": "right", "font_color": COLOURS["second"]},
    "status": {"font_size": 9, "shrink": True, "font_color": COLOURS["good"]},
    "header": _HEADER | {"indent": 1},
    "header right": _HEADER | {"align": "right"},
    "text": _RULED | {"align": "left", "indent": 1},
    "link": _RULED | {"align": "left", "indent": 1, "underline": 1, "font_color": COLOURS["main"]},
    "wrap": _RULED | {"align": "left", "indent": 1, "text_wrap": True},
    **{name: _NUMBER | {"num_format": code} for name, code in NUMBERS.items()},
    "tile": _TILE | {"font_color": "#566170", "text_wrap": True},
    "tile name": _FIGURE | {"font_size": 12, "align": "left", "indent": 1, "text_wrap": True},
    "tile amount": _FIGURE | {"shrink": True, "num_format": NUMBERS["amount"]},
    "tile percent": _FIGURE | {"shrink": True, "num_format": NUMBERS["percent"]},
    "tile chance": _FIGURE | {"shrink": True, "num_format": NUMBERS["chance"]},
    "tile date": _FIGURE | {"shrink": True, "num_format": NUMBERS["date"]},
    # The text format stops Excel from turning 1.10 into 1.1, or 1-2 into a date.
    "input text": _INPUT | {"num_format": "@", "align": "left", "indent": 1},
    "input wrap": _INPUT | {"align": "left", "indent": 1, "text_wrap": True},
    "input left": _INPUT | {"align": "left", "indent": 1},
    "input number": _INPUT | {"align": "right"},
    "input percent": _INPUT | {"num_format": "0.0%", "align": "right"},
    "input count": _INPUT | {"num_format": NUMBERS["count"], "align": "right"},
    "input date": _INPUT | {"num_format": NUMBERS["date"], "align": "right"},
}

MOST_RULED_DECIMALS = 4
# LibreOffice applies only the first rule that holds, so bold needs rules of its own.
DECIMALS = {
    f"{n} decimals{name}": {"num_format": fixed_point(n), **font}
    for name, font in (("", {}), (", bold", {"bold": True}))
    for n in range(MOST_RULED_DECIMALS + 1)
}

# What a `Rule` can apply: conditional formats may not change size or alignment.
HIGHLIGHTS: dict[str, dict[str, Any]] = {
    "bold": {"bold": True},
    "chosen": {"bold": True, "bg_color": "#EAF1F8"},
    "header": {"bold": True, "font_color": "#FFFFFF", "bg_color": COLOURS["main"]},
    "heading": {"bold": True, "font_color": COLOURS["main"], "bottom": 1},
    "muted": {"font_color": COLOURS["third"]},
    "span": {"bg_color": COLOURS["light"]},
    "warning": {"bg_color": "#FDF0DC"},
    "bad": {"bold": True, "font_color": COLOURS["bad"], "bg_color": "#FBE9E7"},
    **{name: {"num_format": code} for name, code in NUMBERS.items()},
    **DECIMALS,
}


def look(style: str, decimals: int | None = None) -> dict[str, Any]:
    """A style's format. `decimals` replaces its number format, if it has one."""
    if decimals is None or "num_format" not in STYLES[style]:
        return STYLES[style]
    return STYLES[style] | {"num_format": fixed_point(decimals)}
