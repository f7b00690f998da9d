"""The ribbon. A button is a function of a `Click` that returns what to tell the user, if anything.

To add one, write such a function under `@button`, in the order of the ribbon. Its docstring is its
tooltip and its entry in Help. An `InputError` that it raises is shown as a list of problems.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from cmmc_xl import workflow
from cmmc_xl.addin import callers, functions, guide, listing, selftest
from cmmc_xl.addin.calling import help_of
from cmmc_xl.addin.context import Action, Click
from cmmc_xl.analyses import ANALYSES, EXAMPLES, TEMPLATES
from cmmc_xl.analyses.core.settings import MARKING
from cmmc_xl.analyses.models.cmmc.schema import NEW
from cmmc_xl.analyses.program.tasks.schema import SCHEDULE
from cmmc_xl.analyses.reports import record
from cmmc_xl.cells.addresses import Area
from cmmc_xl.host import Host
from cmmc_xl.hosts.live import native
from cmmc_xl.pages.page import TABLE_PREFIX
from cmmc_xl.workflow import collecting, importing, marking, own_total, review, workshop
from cmmc_xl.workflow.pool import pool as pool_files


@dataclass(frozen=True)
class Choice:
    name: str
    label: str
    help: str


@dataclass(frozen=True)
class Button:
    group: str
    label: str
    icon: str
    """One of Office's own images."""
    action: Action
    large: bool = False
    choices: Sequence[Choice] = ()
    """They make it a menu."""
    needs_book: bool = True
    windows_only: bool = False

    @property
    def name(self) -> str:
        return self.action.__name__

    @property
    def help(self) -> str:
        return help_of(self.action)


BUTTONS: list[Button] = []


def button(group: str, label: str, icon: str, **options: Any) -> Callable[[Action], Action]:
    def register(action: Action) -> Action:
        BUTTONS.append(Button(group, label, icon, action, **options))
        return action

    return register


_TEMPLATES = {f"template {name}": template for name, template in TEMPLATES.items()}
_TEMPLATES |= {f"example {name}": template for name, template in EXAMPLES.items()}
_STARTS = [
    Choice(name, f"Template: {template.title}", "Blank input sheets.")
    if name.startswith("template")
    else Choice(name, f"Example: {template.title}", "Filled in, and ready to refresh.")
    for name, template in _TEMPLATES.items()
]
_SHEETS = [Choice(spec.name, spec.name, spec.help) for spec in workflow.SHEETS]
_LOOKS = [
    Choice("plain", "In a plain style", "White slides, in the colours of the sheets."),
    Choice("template", "On your office's template", "Choose a .pptx or a .potx for its look."),
]
_REPORTS = [Choice(a.name, a.title, a.help) for a in ANALYSES if a.optional]


@button("Start", "Start from my total", "AutoSum", large=True)
def start(click: Click) -> str:
    """Find this workbook's total, or take the selected sum, and make a Brief from its formulas.
    Your own cells are not changed."""
    total = next((c for c in click.selection()[:1] if own_total.adds_up_rows(click.host, c)), None)
    done = own_total.start(click.host, total, click.progress)
    click.end_on(done.sheets[0])
    return "\n\n".join(done.notices)


@button("Start", "New workbook", "FileNew", large=True, choices=_STARTS, needs_book=False)
def new(click: Click) -> None:
    """Open a blank template or a worked example as a new workbook."""
    with click.new_book() as host:
        host.add(workflow.new_pages(_TEMPLATES[click.choice]))


@button("Start", "Add to this workbook", "SheetInsert", large=True, choices=_STARTS)
def attach(click: Click) -> str | None:
    """Add the input sheets that this workbook lacks. Your own sheets are not changed."""
    if added := workflow.attach(click.host, _TEMPLATES[click.choice]):
        click.end_on(added[0])
    return None if added else "This workbook already has those input tables."


@button("Start", "Add sheet", "TableInsertExcel", large=True, choices=_SHEETS)
def add_sheet(click: Click) -> str:
    """Add the sheet of one input table, such as Risks or Indices, with rows for its settings."""
    before = click.host.outline().sheets
    lines = workflow.add_sheet(click.host, click.choice)
    if added := [sheet for sheet in click.host.outline().sheets if sheet not in before]:
        click.end_on(added[0])
    return "\n".join(lines)


@button("Start", "Import schedule", "XmlImport")
def import_schedule(click: Click) -> str:
    """Read a schedule from Microsoft Project's XML or Primavera's XER. Tasks that are there
    already keep their ranges."""
    path = click.file("Choose a Project XML or Primavera XER file", "*.xml;*.xer")
    lines = importing.import_schedule(click.host, path)
    click.end_on_table(SCHEDULE.excel_name)
    return "\n\n".join(lines)


@button("Estimate", "Check", "Spelling", large=True)
def check(click: Click) -> None:
    """List every problem in the inputs, with a link to its cell, or else how each column was
    read. Your workbook is not changed."""
    inputs, analyses = workflow.check(click.host)
    lines = [f"Refresh will run: {', '.join(a.title for a in analyses)}."]
    lines += record.inputs_headline(inputs)
    page = listing.no_problems(click.book.name, " ".join(lines), record.inputs_read_page(inputs))
    click.show([page], inputs.setting(MARKING))


@button("Estimate", "Refresh", "RefreshAll", large=True)
def refresh(click: Click) -> str:
    """Read the inputs, and bring every result sheet up to date. It cannot be undone."""
    return _refresh(click)


@button("Estimate", "Add report", "ChartInsert", large=True, choices=_REPORTS)
def report(click: Click) -> str:
    """Refresh, with one more report. It is kept up to date until you delete its sheet."""
    notices = _refresh(click, add=[click.choice])
    table = next(analysis.table for analysis in ANALYSES if analysis.name == click.choice)
    click.end_on_table(TABLE_PREFIX + table)
    return notices


@button("Estimate", "Redraw", "ChartResetToMatchStyle")
def redraw(click: Click) -> str:
    """Refresh, and draw the result sheets afresh in this release's look. A sheet that holds or is
    read by something of yours is spared, and listed."""
    click.confirm("Redraw the result sheets? Formatting that you gave them will be lost.")
    return _refresh(click, redraw=True)


def _refresh(click: Click, add: Sequence[str] = (), redraw: bool = False) -> str:
    """End on the first new sheet, or else where the user was. Gives what needs attention."""
    host, active = click.host, click.book.sheets.active.name
    before = host.outline().sheets
    done = workflow.refresh(host, add, click.progress, redraw)
    if not native.MAC:
        callers.start_what_if(host)
    click.end_on(next((sheet for sheet in done.sheets if sheet not in before), active))
    return "\n\n".join(done.notices)


@button("Your formulas", "Mark uncertain", "TraceDependents")
def mark_uncertain(click: Click) -> str:
    """Add the selected cells to Uncertain cells, where you give each a range. The cells themselves
    are not changed."""
    return _mark(click, marking.mark_uncertain)


@button("Your formulas", "Mark output", "TracePrecedents")
def mark_output(click: Click) -> str:
    """Add the selected cells to Output cells, so that Refresh simulates them through your own
    formulas."""
    return _mark(click, marking.mark_outputs)


def _mark(click: Click, mark: Callable[[Host, Sequence[Area]], list[str]]) -> str:
    """The user stays on their own sheet, to select the next cells."""
    selected = click.selection()
    lines = mark(click.host, selected)
    click.end_on(selected[0].sheet)
    return "\n".join(lines)


@button("Workshop", "Choose factors", "Filter")
def choose(click: Click) -> str:
    """Copy the candidates marked as chosen on the Ranking sheet into Factors."""
    return "\n".join(workshop.choose(click.host))


@button("Workshop", "Make forms", "FileSaveAs")
def forms(click: Click) -> str:
    """Write a form for each expert, with only their own answers, into a folder."""
    folder = click.folder("Choose a folder for the forms")
    paths = workshop.forms(click.host, folder)
    return "\n".join([f"Wrote these forms in {folder}:", *(path.name for path in paths)])


@button("Workshop", "Collect forms", "FileOpen")
def collect(click: Click) -> str:
    """Add the answers in returned forms to Elicitation. Earlier rounds are kept."""
    paths = click.workbooks("Choose the returned forms")
    return "\n".join(collecting.collect(click.host, paths))


@button("Review", "Keep as baseline", "Camera")
def baseline(click: Click) -> str:
    """Keep today's inputs, so that each later refresh shows what has changed, and why."""
    name = click.ask("Name this baseline, or leave it blank for a number.")
    active = click.book.sheets.active.name
    name = review.baseline(click.host, name)
    click.end_on(active)
    return f'Today\'s inputs are kept as "{name}". Each refresh now shows what has changed.'


@button("Review", "Make deck", "MicrosoftPowerPoint", choices=_LOOKS)
def deck(click: Click) -> str:
    """Write slides for a board, from today's inputs, to a new PowerPoint file."""
    from cmmc_xl.workflow.briefing import write_deck  # Only this button needs python-pptx.

    is_own = click.choice == "template"
    template = click.file("Choose your office's template", "*.pptx;*.potx") if is_own else None
    path = click.new_file("Name a new file for the deck", "briefing.pptx")
    return f"Wrote {len(write_deck(click.host, path, template))} slides to {path}."


@button("Review", "Export trials", "ExportTextFile")
def export(click: Click) -> str:
    """Write every trial to a new CSV file, for use in other models."""
    path = click.new_file("Name a new file for the trials", "trials.csv")
    return f"Wrote {review.export_trials(click.host, path):,} trials to {path}."


@button("Review", "Pool workbooks", "Consolidate", needs_book=False)
def pool(click: Click) -> None:
    """Combine the backtests of several workbooks into a study in a new one."""
    paths = click.saved_workbooks("Choose the workbooks to pool")
    out = click.new_file("Name a new workbook for the study", "study.xlsx")
    first = pool_files(paths, out, click.progress).sheets[0]
    click.shown = native.open_book(click.app, out).sheets[first]


@button("Functions", "Overheads and bases", "FunctionWizard")
def workings(click: Click) -> None:
    """Show in a new workbook what CmmcOverhead, CmmcBases and CmmcBootstrapMedian give."""
    inputs = workflow.read(click.host)
    shown = [functions.bases, functions.bootstrap_median]
    if inputs.has(NEW):
        shown.insert(0, functions.overhead)
    pages = [guide.table_page(table(inputs), help_of(table)) for table in shown]
    click.show(pages, inputs.setting(MARKING))


@button("Functions", "Freeze functions to values", "PasteValues", windows_only=True)
def freeze(click: Click) -> str:
    """Replace each formula that calls a CMMC function by its value, for readers who have no
    add-in."""
    if not callers.find(click.host):
        return "No formula in this workbook calls a CMMC function."
    click.confirm("Replace the formulas that call CMMC functions by values? It cannot be undone.")
    count, failing = callers.freeze(click.host)
    message = f"Formulas replaced by values: {count:,}."
    if failing:
        message += f" Left as they are for their errors: {', '.join(map(str, failing[:10]))}."
    return message


@button("Functions", "Fix links", "EditLinks", windows_only=True)
def relink(click: Click) -> str:
    """Point the functions in a workbook from a colleague at your own add-in."""
    return f"Formulas that call this add-in: {callers.relink(click.host, click.addin):,}."


@button("Support", "Self-test", "AcceptInvitation", needs_book=False)
def self_test(click: Click) -> None:
    """Try the add-in on workbooks of its own, and list what works in this Excel."""
    click.show([selftest.run(click, {b.name: b.action for b in BUTTONS})])


@button("Support", "Help", "Help", needs_book=False)
def show_help(click: Click) -> None:
    """List the buttons, and the worksheet functions with their arguments."""
    click.show(guide.help_pages((b.label, b.help) for b in BUTTONS))
