"""The real cluster, each figure beside its baseline. docs/benchmarks.md has the results.

python -m benchmarks.cluster.speed round-trip throughput bulk --pons PONS_FOLDER
"""

import argparse
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.cluster import boards, costs, deadlines, search
from plystorm.cluster.local import LocalCluster
from plystorm.settings import home_folder

ON_BOARDS = {
    "idle": boards.idle,
    "round-trip": boards.round_trip,
    "throughput": boards.throughput,
    "full-tree": boards.full_tree,
    "costs": costs.costs,
}
ON_PONS = {"bulk": search.bulk, "split": search.split}


def share_compiled_code(home: Path) -> Path:
    """Spares a temporary PLYSTORM_HOME from compiling every game again."""
    (compiled := home_folder() / "compiled").mkdir(parents=True, exist_ok=True)
    (home / "compiled").symlink_to(compiled)
    return home


@contextmanager
def temporary_cluster(changes: Mapping[str, Any]) -> Iterator[LocalCluster]:
    with tempfile.TemporaryDirectory(prefix="plystorm-") as home:
        share_compiled_code(Path(home))
        cluster = LocalCluster(Path(home), standard_ports=False)
        try:
            cluster.up(changes=changes)
            yield cluster
        finally:
            cluster.down()


def measure(cluster: LocalCluster, options: argparse.Namespace) -> None:
    for row in options.rows:
        if row in ON_BOARDS:
            ON_BOARDS[row](cluster)
        elif row in ON_PONS:
            ON_PONS[row](cluster, options.pons)
        else:
            points = deadlines.deadlines(cluster, options.pons, options.rates, options.burst)
            if options.plot:
                deadlines.plot_deadlines(points, options.plot)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="+", choices=[*ON_BOARDS, *ON_PONS, "deadlines"])
    parser.add_argument("--pons", type=Path, help="the folder of Pons's test sets")
    parser.add_argument("--rates", type=int, nargs="+", default=[100], help="of deadline requests")
    parser.add_argument("--burst", action="store_true", help="of boards, before each rate")
    parser.add_argument("--plot", type=Path, help="where to draw the deadlines' curves")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--slots", type=int, default=2, help="of the cluster that is started")
    where.add_argument("--running", action="store_true", help="use the local cluster that is up")
    options = parser.parse_args()
    if options.pons is None and not set(options.rows) <= ON_BOARDS.keys():
        parser.error("these rows need Pons's test sets: name their folder with --pons")
    if options.running:
        measure(LocalCluster(), options)
    else:
        with temporary_cluster({"slots": options.slots}) as cluster:
            measure(cluster, options)


if __name__ == "__main__":
    main()
