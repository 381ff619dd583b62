"""How a weak solve speeds up with slots, on the simulated cluster, against one thread.

python -m benchmarks.coordinator.scaling 7x7 6x8 --slots 8 64 --plot scaling.png
"""

import argparse
import math
from pathlib import Path
from statistics import geometric_mean

from benchmarks.coordinator.simulator import SLOTS_PER_HOST, Costs, Simulation
from benchmarks.scoring.problems import OUTCOMES, one_thread, weak_solve
from plystorm.protocol.parse import parse_request
from plystorm.scoring.table import TranspositionTable
from plystorm.settings import Limits

HEADINGS = "Speed-up", "Nodes", "Jobs/s", "Shared MB/s", "Redis busy", "Coordinator busy"


def measure(size: str, slot_counts: list[int], table_mb: int) -> dict[int, float]:
    """Prints a row for each number of slots, and returns the speed-ups."""
    seconds, nodes = one_thread(size, TranspositionTable(table_mb))
    print(f"\n{size}: one thread takes {seconds:.1f} s and {nodes:,} nodes\n")
    print("| Slots |", " | ".join(HEADINGS), "|\n|---|" + "---|" * len(HEADINGS))
    speed_ups = {}
    for slots in slot_counts:
        hosts = [TranspositionTable(table_mb) for _ in range(math.ceil(slots / SLOTS_PER_HOST))]
        simulation = Simulation(slots, hosts, nodes / seconds, Costs())
        outcome = simulation.run(parse_request(weak_solve(size), Limits()))
        if outcome.reply.get("outcome") != OUTCOMES[size]:
            raise SystemExit(f"wrong reply for {size}: {outcome.reply}")
        took = outcome.seconds
        speed_ups[slots] = seconds / took
        cells = [
            slots,
            f"{seconds / took:.1f}",
            f"{outcome.nodes / nodes:.2f}x",
            f"{outcome.jobs / took:,.0f}",
            f"{outcome.shared_bytes / took / 1e6:.1f}",
            f"{outcome.redis_seconds / took:.0%}",
            f"{outcome.coordinator_seconds / took:.0%}",
        ]
        print("|", " | ".join(map(str, cells)), "|", flush=True)
    return speed_ups


def plot(curves: dict[str, dict[int, float]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.subplots()
    for name, curve in curves.items():
        axes.loglog(list(curve), list(curve.values()), marker="o", label=name, base=2)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_major_formatter("{x:g}")
    axes.set(xlabel="slots, 8 to a host", ylabel="speed-up over one thread", title="Simulated")
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="+", choices=OUTCOMES)
    parser.add_argument("--slots", type=int, nargs="+", default=[8, 64])
    parser.add_argument("--table-mb", type=int, default=256, help="of each host")
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    curves = {size: measure(size, options.slots, options.table_mb) for size in options.sizes}
    for slots in options.slots:
        mean = geometric_mean(curve[slots] for curve in curves.values())
        print(f"{slots} slots: a geometric mean of {mean:.1f}")
    if options.plot:
        plot(curves, options.plot)


if __name__ == "__main__":
    main()
