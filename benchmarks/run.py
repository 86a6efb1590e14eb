"""Print the manual's figures as Markdown tables: `python benchmarks/run.py [NAME...]`."""

import argparse
import os

import accuracy
import anatomy
import cohorts
import first_release
import geometry
import interfaces
import learning
import repeatability
import speed
import visits

MODULES = (
    accuracy,
    anatomy,
    repeatability,
    visits,
    learning,
    geometry,
    first_release,
    speed,
    cohorts,
    interfaces,
)
BENCHMARKS = {function.__name__: function for module in MODULES for function in module.BENCHMARKS}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help=f"any of {', '.join(BENCHMARKS)}; all by default"
    )
    parser.add_argument("--split", choices=["test", "tune"], default="test", help="develop on tune only")
    options = parser.parse_args()
    if "FUNDUS_DATA" not in os.environ:
        parser.error("set FUNDUS_DATA to the folder of the data sets")
    for name in options.names or BENCHMARKS:
        print(f"\n## {name}\n")
        for number, row in enumerate(BENCHMARKS[name](options.split)):
            cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
            print("|", " | ".join(cells), "|", flush=True)
            if number == 0:
                print("|---" * len(row) + "|")


if __name__ == "__main__":
    main()
