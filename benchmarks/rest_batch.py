"""The human share of batches that are driven over REST, beside `marutsuke simulate`.

python -m benchmarks.rest_batch FILE...
"""

import argparse
import json
import statistics
import time
from pathlib import Path

from benchmarks.service import check, class_of, fresh_server


def drive(api, students, target):
    """Upload the file without its scores, and grade as fast as the service allows."""
    question = api.question(**students.question, target_rmse=target)
    started = time.perf_counter()
    path = f"/questions/{question['id']}/batches"
    batch = api.call("POST", path, files={"file": ("answers.csv", students.csv())})["id"]
    graded = api.mark(batch, students.truth)
    return (*check(api, batch, students, graded), time.perf_counter() - started)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--target", type=float, default=0.1)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--simulations", type=int, default=8)
    options = parser.parse_args()
    print("| File | Over REST | Mean | `simulate`: mean ± SD | True RMSE | Seconds |")
    with fresh_server() as (server, api):
        for file in options.files:
            runs = [drive(api, class_of(file), options.target) for _ in range(options.runs)]
            shares, errors, seconds = zip(*runs, strict=True)
            flags = [f"--target={options.target}", f"--runs={options.simulations}", "--json"]
            simulated = json.loads(server.cli("simulate", str(file), *flags))["runs"]
            expected = [run["human_share"] for run in simulated]
            cells = [
                file.stem,
                ", ".join(f"{share:.3f}" for share in shares),
                f"{statistics.mean(shares):.3f}",
                f"{statistics.mean(expected):.3f} ± {statistics.stdev(expected):.3f}",
                ", ".join(f"{error:.3f}" for error in errors),
                ", ".join(f"{each:.0f}" for each in seconds),
            ]
            print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
