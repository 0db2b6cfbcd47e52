"""Is any job slower than in the last release? Run it on a quiet machine.

The jobs are in releases/timing.py. The release, unpacked from git, and this checkout each keep a
process open, and take turns, so that other load falls on both. A time is the least of several, after a
warm-up. A job that takes over 1.1 times the release's time gives exit code 1.
"""

import argparse
import json
import sys
from subprocess import PIPE

from releases import RELEASES, TODAY, is_selected, start, tree_of, working_folder

LIMIT = 1.1


def answer_of(process):
    line = process.stdout.readline()
    if not line:
        sys.exit("A job crashed.")
    return json.loads(line)


def seconds(process, job):
    print(job, file=process.stdin, flush=True)
    return answer_of(process)


def best_times(processes, job, rounds):
    times = {process: [] for process in processes}
    for turn in range(rounds):
        for process in reversed(processes) if turn % 2 else processes:
            times[process].append(seconds(process, job))
    return [min(times[process]) for process in processes]


def measure(processes, job, rounds):
    old, new = best_times(processes, job, rounds)
    if new > LIMIT * old:  # Noise only adds time, so look again before believing it.
        old_again, new_again = best_times(processes, job, 2 * rounds)
        return min(old, old_again), min(new, new_again)
    return old, new


def report(processes, jobs, rounds):
    """Print a row for each job, and return the names of those that are too slow."""
    print(f"| Job | {RELEASES[-1]}, ms | Today, ms | Ratio |\n|---|---:|---:|---:|")
    slower = []
    for job in jobs:
        old, new = measure(processes, job, rounds)
        print(f"| {job} | {1000 * old:.2f} | {1000 * new:.2f} | {new / old:.2f} |", flush=True)
        if new > LIMIT * old:
            slower.append(job)
    return slower


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the jobs whose name has one of these")
    parser.add_argument("--cache", help="a folder that keeps the release and its compiled loops")
    parser.add_argument("--rounds", type=int, default=5, help="how many turns each side takes")
    arguments = parser.parse_args()
    pipes = {"stdin": PIPE, "stdout": PIPE, "text": True}
    with (
        working_folder(arguments.cache) as folder,
        start("timing", tree_of(RELEASES[-1], folder), **pipes) as release,
        start("timing", tree_of(TODAY, folder), **pipes) as today,
    ):
        names = answer_of(release)
        answer_of(today)  # The same list.
        jobs = [name for name in names if is_selected(name, arguments.words)]
        if not jobs:
            parser.error(f"No job's name has any of {arguments.words}. The jobs are {names}.")
        slower = report([release, today], jobs, arguments.rounds)
    print(f"\n{len(slower)} of {len(jobs)} jobs take over {LIMIT} times the release's time.")
    for job in slower:
        print(f"- {job}")
    return int(bool(slower))


if __name__ == "__main__":
    sys.exit(main())
