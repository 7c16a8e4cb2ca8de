"""Excel and OpenDocument workbooks."""

from collections import Counter

from moodline.errors import MoodlineError
from moodline.options import Options
from moodline.sources import header
from moodline.sources.raw import Origin, Raw, distinct_names


def read_workbook(data: bytes, options: Options) -> list[Raw]:
    """Every sheet that has a text column, or the one that the user named."""
    import fastexcel

    try:
        book = fastexcel.read_excel(data)
        if options.sheet and options.sheet not in book.sheet_names:
            raise MoodlineError(f"No sheet {options.sheet!r} among {', '.join(book.sheet_names)}.")
        grids = {
            name: book.load_sheet(name, header_row=None, dtypes="string").to_polars()
            for name in ([options.sheet] if options.sheet else book.sheet_names)
        }
    except fastexcel.FastExcelError as error:
        raise MoodlineError(f"The workbook is damaged: {str(error).splitlines()[0]}") from None

    with_text: list[Raw] = []
    without: list[Raw] = []
    for name, grid in grids.items():
        if grid.is_empty():
            continue
        rows = grid.head(header.ROWS_SEARCHED).rows()
        top = header.find_header(rows, options)
        index = top.index
        table = grid[index + 1 :]
        table.columns = distinct_names(rows[index])
        skipped = Counter({"title rows": sum(map(any, rows[:index]))})
        raw = Raw(table, Origin(f"Excel, sheet {name}", grid=True, skipped=skipped))
        (with_text if top.names_text else without).append(raw)
    if len(with_text) > 1 and len({tuple(raw.table.columns) for raw in with_text}) > 1:
        sheets = "; ".join(raw.origin.container.removeprefix("Excel, ") for raw in with_text)
        raise MoodlineError(f"Several different sheets hold text ({sheets}). Choose with --sheet.")
    if with_text:
        with_text[0].origin.skipped["sheets with no text column"] = len(without)
    return with_text or without[:1]
