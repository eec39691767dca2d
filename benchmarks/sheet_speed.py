"""Times writing and reading the largest sheet that is allowed, filled with real answers.

python benchmarks/sheet_speed.py FOLDER    FOLDER holds graded CSV files: id, answer, score
"""

import sys
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from time import process_time
from timeit import repeat

from marutsuke.sheets.answers import read_answers
from marutsuke.sheets.columns import Columns
from marutsuke.sheets.export import write_csv, write_xlsx
from marutsuke.sheets.graded import read_graded
from marutsuke.sheets.grid import MAX_ROWS, MEGABYTE
from marutsuke.sheets.table import read_table

HEADERS = ["id", "answer", "score"]


def read(data: bytes) -> None:
    read_answers(read_table(data), Columns(ids=(0,), answer=1, scores={"score": 2}))


def cpu_seconds(job: Callable[[], object]) -> float:
    return min(repeat(job, timer=process_time, number=1, repeat=3))


def main(folder: Path) -> None:
    texts = [text for path in sorted(folder.glob("*.csv")) for text in read_graded(path).texts]
    # Numbered, so that a workbook cannot share the repeats.
    rows = [
        (f"{number:06}", f"{text} {number}", float(number % 4))
        for number, text in enumerate(islice(cycle(texts), MAX_ROWS))
    ]
    for name, write in (("csv", write_csv), ("xlsx", write_xlsx)):
        data = write(HEADERS, rows)
        writing = cpu_seconds(partial(write, HEADERS, rows))
        reading = cpu_seconds(partial(read, data))
        print(f"{name}: {len(data) / MEGABYTE:.1f} MB, write {writing:.2f} s, read {reading:.2f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
