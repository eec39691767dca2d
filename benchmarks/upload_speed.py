"""Times uploads through a running server, and reads its peak memory. Linux only.

python -m benchmarks.upload_speed exam FOLDER    a five-question xlsx of 50,000 rows, and attacks
python -m benchmarks.upload_speed batch FOLDER [--postgres]    10,000 and 100,000 distinct answers

FOLDER holds graded CSV files (id, answer, score), whose answers are numbered to make them distinct.
"""

import argparse
import io
import json
import re
import resource
import tempfile
import time
import zipfile
from contextlib import ExitStack, contextmanager
from itertools import cycle, islice
from pathlib import Path

from marutsuke.sheets.export import write_csv, write_xlsx
from marutsuke.sheets.graded import read_graded
from marutsuke.sheets.grid import MEGABYTE
from tests.sheets.files import with_part, workbook
from tests.support.clients import Client
from tests.support.servers import Postgres, Server

GIGABYTE = 1024 * MEGABYTE


@contextmanager
def fresh_server(on_postgres=False):
    """No encoder is loaded, though the server's jobs run beside it as usual."""
    with ExitStack() as stack:
        settings = {"data_dir": stack.enter_context(tempfile.TemporaryDirectory())}
        if on_postgres:
            settings["database_url"] = stack.enter_context(Postgres(durable=True)).url
        server = stack.enter_context(Server(encoder="none", **settings))
        yield server, Client.admin_of(server)


def timed(server, api, name, path, **request):
    def cpu_seconds():
        fields = Path(f"/proc/{server.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / 100

    wall, cpu = time.perf_counter(), cpu_seconds()
    reply = api.send("POST", path, timeout=600, **request)
    wall, cpu = time.perf_counter() - wall, cpu_seconds() - cpu
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    peak = int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024
    print(f"{name}: {reply.status_code}, {wall:.2f} s ({cpu:.2f} CPU s), peak {peak:.0f} MB")
    return reply


def bombs():
    small = workbook(Quiz=[["id", "answer"], [1, "a"]])
    corner = '<row><c r="A1"><v>1</v></c><c r="XFD1048576"><v>1</v></c></row>'
    yield "far corner", with_part(small, f"<worksheet><sheetData>{corner}</sheetData></worksheet>")
    for name, start, member in (("xlsx", small, "xl/media/a.png"), ("zip", b"", "answers.csv")):
        file = io.BytesIO(start)
        with (
            zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
            archive.open(member, "w") as bomb,
        ):
            for _ in range(1100):
                bomb.write(bytes(MEGABYTE))
        yield f"{name} bomb of 1.1 GB", file.getvalue()


def exam(texts):
    answers = (f"{text} {number}" for number, text in enumerate(cycle(texts)))
    rows = [[f"{number:06}", *islice(answers, 5)] for number in range(50_000)]
    data = write_xlsx(["id", *(f"Q{number}" for number in range(1, 6))], rows)
    print(
        f"{len(data) / MEGABYTE:.1f} MB, answers of {sum(map(len, texts)) // len(texts)} characters"
    )
    with fresh_server() as (server, api):
        path = f"/courses/{api.post('/courses', name='Course')['id']}"
        resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (GIGABYTE, GIGABYTE))
        for name, bomb in bombs():
            reply = timed(server, api, name, f"{path}/previews", files={"file": ("a", bomb)})
            assert reply.status_code == 413, reply.text
        upload = {"files": {"file": ("exam.xlsx", data)}, "data": {"max_points": 3}}
        preview = timed(server, api, "preview", f"{path}/previews", **upload).json()
        assert [question["distinct"] for question in preview["questions"]] == [50_000] * 5
        stored = timed(server, api, "import", f"{path}/exams", **upload).json()
        assert [batch["difference"]["added"] for batch in stored["batches"]] == [50_000] * 5


def batch(texts, on_postgres):
    for kind in ("json", "csv"):
        with fresh_server(on_postgres) as (server, api):
            for count in (100, 10_000, 100_000):
                numbered = enumerate(islice(cycle(texts), count))
                rows = [(f"{number:06}", f"{text} {number}") for number, text in numbered]
                request = {"files": {"file": ("a.csv", write_csv(["id", "answer"], rows))}}
                if kind == "json":
                    answers = [{"external_id": who, "text": text} for who, text in rows]
                    request = {"content": json.dumps({"answers": answers})}
                path = f"/questions/{api.question()['id']}/batches"
                reply = timed(server, api, f"{count:,} as {kind}", path, **request)
                assert reply.json()["counts"]["total"] == count, reply.text


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["exam", "batch"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--postgres", action="store_true")
    given = parser.parse_args()
    real = [text for path in sorted(given.folder.glob("*.csv")) for text in read_graded(path).texts]
    exam(real) if given.what == "exam" else batch(real, given.postgres)
