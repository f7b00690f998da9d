"""A pivot table whose source we change refreshes when Excel opens the file, and no other does."""

import shutil

import pytest
from lxml import etree

from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.values import Formula
from cmmc_xl.hosts.file import FileHost
from tests.support.package import parts, structural_faults
from tests.support.pages import repack

CACHE = "xl/pivotCache/pivotCacheDefinition1.xml"


def cache(path):
    return etree.fromstring(parts(path)[CACHE])


def write(path, cell, value):
    with FileHost(path) as host:
        host.write(cell, [[value]])
        host.save()


@pytest.mark.parametrize(
    "name", ["cx_ChartsheetAndPivotTable.xlsx", "cx_TemplateWithTableSourcePivotTables.xlsx"]
)
@pytest.mark.parametrize("route", ["beside", "inside", "through a formula"])
def test_only_a_changed_source_is_copied_again(shared, tmp_path, name, route):
    original = shared / "workbooks" / name
    path = shutil.copyfile(original, tmp_path / name)
    source = cache(path).find(".//{*}worksheetSource")
    tables = FileHost(path).outline().tables
    area = tables.get(source.get("name")) or Area.parse(source.get("ref"), source.get("sheet"))
    inside, beside = area.cell(1), area.cell(area.height + 50, area.width + 50)
    if route == "through a formula":
        write(path, inside, Formula(f"={beside.a1}", 1.0))
    repack(path, {CACHE: parts(original)[CACHE].replace(b' refreshOnLoad="1"', b"")})
    before = parts(path)[CACHE]
    write(path, inside if route == "inside" else beside, 12345.0)
    assert (parts(path)[CACHE] == before) == (route == "beside")
    assert cache(path).get("refreshOnLoad") == (None if route == "beside" else "1")
    assert structural_faults(path) == []
