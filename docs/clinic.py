"""An invented estimate as an office might keep it, with nothing of ours in it."""

from pathlib import Path

import xlsxwriter

from tests.support.simulation import calculated

_YEARS = "BCD"
_RATES = [
    ["Harbour clinic: rates (invented example)"],
    [],
    ["Input", "Value"],
    ["Floor area (m²)", 2400],
    ["Shell ($K per m²)", 1.9],
    ["Fit-out ($K per m²)", 1.1],
    ["Design fee", 0.09],
    ["Contingency", 0.1],
]
_RISKS = [
    ["Harbour clinic: risk register, $K (invented example)"],
    [],
    ["Risk", "Probability", "Element", "Min", "Most likely", "Max"],
    ["The ground is soft", 0.3, "Site works", 200, 400, 900],
    ["The scanner needs more shielding", 0.2, "Medical equipment", 100, 180, 350],
]


def _estimate() -> list[list[object]]:
    def by_area(rate: int, *shares: float) -> list[object]:
        return [f"=Rates!B4*Rates!B{rate}*{share}" if share else 0 for share in shares]

    def each_year(formula: str) -> list[object]:
        return [formula.replace("#", column) for column in _YEARS]

    lines = {
        "Site works": [820, 140, 60],
        "Shell": by_area(5, 0.3, 0.7, 0),
        "Fit-out": by_area(6, 0, 0.25, 0.75),
        "Building services": [0, 900, 1150],
        "Subtotal construction": each_year("=SUM(#4:#7)"),
        "Medical equipment": [0, 400, 1900],
        "IT and security": [0, 0, 480],
        "Subtotal equipment": each_year("=SUM(#9:#10)"),
        "Design fee": each_year("=Rates!B7*#8"),
        "Contingency": each_year("=Rates!B8*(#8+#11+#12)"),
        "Total": each_year("=#8+#11+#12+#13"),
    }
    rows = [[name, *years, f"=SUM(B{n}:D{n})"] for n, (name, years) in enumerate(lines.items(), 4)]
    rows[-1][-1] = "=E8+E11+E12+E13"
    title = "Harbour clinic: cost estimate, $K (invented example)"
    return [[title], [], ["Item", "FY27", "FY28", "FY29", "Total"], *rows]


def write(path: Path) -> None:
    sheets = calculated(Estimate=_estimate(), Rates=_RATES) | {"Risk register": _RISKS}
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            sheet.set_column(0, 0, 34)
            sheet.set_column(1, 5, 18 if name == "Risk register" else 11)
            sheet.fit_to_pages(1, 1)
            sheet.set_footer("&L&A&RPage &P of &N")
            for down, row in enumerate(rows):
                is_bold = down < 3 or str(row[0]).startswith(("Subtotal", "Total"))
                for across, cell in enumerate(row):
                    look = book.add_format({"bold": is_bold, "num_format": _shown(name, cell)})
                    if isinstance(cell, tuple):
                        sheet.write_formula(down, across, cell[0], look, cell[1])
                    else:
                        sheet.write(down, across, cell, look)


def _shown(sheet: str, cell: object) -> str:
    if sheet == "Estimate":
        return "#,##0"
    return "0%" if isinstance(cell, float) and cell < 1 else "General"
