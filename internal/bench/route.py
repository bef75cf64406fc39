"""Time one command as a call of the Python package on a DataFrame, and print the best wall time.

Usage: route.py SECONDS FILE COMMAND [--FLAG [VALUE]]...
"""

import sys
import time

import pandas as pd

import graphodds


def main(seconds: str, path: str, command: str, *flags: str) -> None:
    options: dict[str, object] = {"quiet": True}
    for flag, value in zip(flags, (*flags[1:], "--"), strict=False):
        if flag.startswith("--"):
            options[flag[2:].replace("-", "_")] = value.startswith("--") or value
    edges = pd.read_csv(path)
    graphodds.info([(0, 1)], quiet=True)  # starts the child process
    times: list[float] = []
    while sum(times) <= float(seconds):
        start = time.perf_counter()
        getattr(graphodds, command)(edges, **options)
        times.append(time.perf_counter() - start)
    print(min(times))


if __name__ == "__main__":
    main(*sys.argv[1:])
