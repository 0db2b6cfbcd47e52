"""Coverage of analyses that fit a model or take several steps, which `rk.coverage` does not run."""

import sys
import time
import warnings
from collections import defaultdict
from zlib import crc32

import numpy as np
from joblib import Parallel, delayed

import resamplekit as rk


def one_trial(setting, seed):
    """A setting returns limits and the truth, by name. One that raises has not covered."""
    with warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always")
        try:
            found = setting(np.random.default_rng(seed))
        except (ValueError, np.linalg.LinAlgError):
            return {}
    warned = any(issubclass(each.category, rk.ResampleWarning) for each in raised)
    outcomes = {}
    for name, ((low, high), truth) in found.items():
        covered = (low <= truth) & (truth <= high)
        outcomes[name] = [*map(np.mean, (covered, truth < low, truth > high)), warned]
    return outcomes


def report(settings, arguments):
    """`arguments` are the number of trials, and then words that pick settings."""
    trials = int(arguments[0]) if arguments else 1000
    print("| Setting | Of | Covered | Truth below | Truth above | Warned |")
    for title, setting in settings.items():
        if arguments[1:] and not any(word in title for word in arguments[1:]):
            continue
        began = time.perf_counter()
        seeds = ([crc32(title.encode()), trial] for trial in range(trials))
        results = Parallel(-1)(delayed(one_trial)(setting, seed) for seed in seeds)
        totals = defaultdict(int)
        for outcomes in results:
            for name, outcome in outcomes.items():
                totals[name] += np.array(outcome)
        for name, total in totals.items():
            shares = " | ".join(f"{share:.1%}" for share in total / trials)
            print(f"| {title} | {name} | {shares} |", flush=True)
        failed = sum(not outcomes for outcomes in results)
        print(f"({failed} trials failed; {time.perf_counter() - began:.0f} s)", file=sys.stderr)
