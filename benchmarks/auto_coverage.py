"""The coverage of ci.auto beside percentile and BCa. It prints the tables of docs/choosing.md.

Examples:
    auto_coverage.py --csv all.csv --figure
    auto_coverage.py fixed --trials 100 --words ratio instrument --sizes 12 30
    auto_coverage.py --read all.csv --baseline earlier.csv
"""

import argparse
import time
import warnings
from collections import Counter
from pathlib import Path

import auto_report
import auto_settings
import numpy as np
import pandas as pd
import user_settings
import user_statistics
from joblib import Parallel, delayed

import resamplekit as rk
from resamplekit.ci import notes_of

R = 999
ROUNDING = 1e-12  # By which a limit may pass the end of a range.
DEFAULT_TRIALS = {"builtin": 1000, "fixed": 300, "fresh": 300}
# Each list's settings, and the seed of its first.
LISTS = {
    "builtin": [(auto_settings.FIXED, 0), (auto_settings.fresh(), 1000)],
    "fixed": [(user_settings.FIXED, 2000)],
    "fresh": [(user_settings.FRESH, 3000)],
}
# Readers know these statistics' ranges, so even with a note a limit should seldom pass them.
FAMILIAR_RANGE = (
    rk.stats.correlation,
    user_statistics.correlation,
    user_statistics.r_squared,
    user_statistics.cronbach_alpha,
)


def simulate(setting, trials, seed):
    """Each method's trials, indexed by their seeds, and auto's intervals by the same.

    The settings differ in their statistics and designs, so each is a study of its own.
    """
    intervals = {}

    def auto(result, level):
        intervals[result.seed] = rk.ci.auto(result, level)
        return intervals[result.seed]

    methods = {"auto": auto, "percentile": "percentile", "BCa": "bca"}
    if "scheme" in setting.options:
        del methods["BCa"]
    problem = setting.statistic, setting.simulate, setting.truth, setting.n
    options = {"R": R, "trials": trials, "rng": seed, "n_jobs": 1, "progress": False}
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        study = rk.coverage(*problem, methods, **options, **setting.options)
    frame = study.trials.set_index("seed")
    return {method: frame[frame["method"] == method] for method in methods}, intervals


def measure(list_name, setting, trials, seed):
    """A row of the study. Shares are percentages of the trials in which the estimate is defined."""
    began = time.process_time()
    frames, intervals = simulate(setting, trials, seed)
    is_defined = frames["auto"]["estimate"].notna()
    frames = {method: frame[is_defined] for method, frame in frames.items()}
    widths = {method: (frame["high"] - frame["low"]).median() for method, frame in frames.items()}
    low = frames["auto"]["low"]
    high = frames["auto"]["high"]

    notes = [serious_notes(intervals.get(trial)) for trial in low.index]
    has_note = np.array([bool(texts) for texts in notes])
    least, greatest = setting.range
    is_outside = (low < least - ROUNDING) | (high > greatest + ROUNDING)
    shares = {
        "miss low": setting.truth < low,
        "miss high": setting.truth > high,
        "failed": low.isna() | high.isna(),
        "infinite": np.isinf(low) | np.isinf(high),
        "serious": has_note,
        "outside": is_outside,
        "outside unnoted": is_outside & ~has_note,
    }
    coverages = dict.fromkeys(auto_report.METHODS, np.nan)
    coverages.update({method: 100 * frame["covered"].mean() for method, frame in frames.items()})
    return {
        "list": list_name,
        "seed": seed,
        "kind": setting.kind,
        "setting": setting.name,
        "n": setting.n,
        "flawed": setting.flawed,
        "familiar range": setting.statistic in FAMILIAR_RANGE,
        "trials": is_defined.sum(),
        "undefined": (~is_defined).sum(),
        **coverages,
        **{name: 100 * happened.mean() for name, happened in shares.items()},
        "width": widths["auto"] / widths["BCa"] if widths.get("BCa") else np.nan,
        "pick": commonest(interval.methods[0] for interval in intervals.values()),
        "seconds": time.process_time() - began,
        "note": commonest_note(notes),
    }


def serious_notes(interval):
    if interval is None:  # auto raised.
        return []
    return [note.text for note in notes_of(interval) if note.serious]


def commonest(items):
    counts = Counter(items)
    return max(counts, key=counts.get, default="")


def commonest_note(notes):
    """The start of it. Notes that differ only in their numbers count as one."""
    texts = [text for of_trial in notes for text in of_trial]
    wording = lambda text: "".join(filter(str.isalpha, text))[:30]
    winner = commonest(map(wording, texts))
    return next((text[:50] for text in texts if wording(text) == winner), "")


def is_wanted(setting, words, sizes):
    if sizes and setting.n not in sizes:
        return False
    label = f"{setting.kind} {setting.name}".lower()
    return not words or any(word.lower() in label for word in words)


def chosen_jobs(arguments):
    """The arguments of `measure`. A setting's seed does not depend on what else is chosen."""
    jobs = []
    for name in dict.fromkeys(arguments.lists or LISTS):
        trials = arguments.trials or DEFAULT_TRIALS[name]
        for settings, first_seed in LISTS[name]:
            for seed, setting in enumerate(settings, first_seed):
                if is_wanted(setting, arguments.words, arguments.sizes):
                    jobs.append((name, setting, trials, seed))
    return jobs


def likely_cost(job):
    _, setting, trials, _ = job
    cost = trials * (setting.n + 100)
    if "clusters" in setting.options or setting.kind == "Plain lambdas":
        return 10 * cost
    return cost


def run(jobs, workers, csv):
    """The slow settings start first, so that no worker is left with one at the end."""
    jobs = sorted(jobs, key=likely_cost, reverse=True)
    parallel = Parallel(workers, batch_size=1, return_as="generator_unordered")
    rows = []
    for row in parallel(delayed(measure)(*job) for job in jobs):
        rows.append(row)
        if csv:
            pd.DataFrame(rows).to_csv(csv, index=False)
    return pd.DataFrame(rows)


def read(paths):
    """Where files share a setting, the last one holds."""
    frame = pd.concat(
        [pd.read_csv(path, converters={"note": str}) for path in paths], ignore_index=True
    )
    return frame.drop_duplicates("seed", keep="last")


def parse_arguments():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("lists", nargs="*", help="builtin, or fixed or fresh for users' functions (default: all)")
    add("--trials", type=int, help=f"for each setting (default: {DEFAULT_TRIALS})")
    add("--words", nargs="+", help="run only settings whose kind or name has one of these")
    add("--sizes", nargs="+", type=int, help="run only settings with one of these n")
    add("--workers", type=int, default=-1, help="processes (default: one for each core)")
    add("--csv", type=Path, help="write the rows here as they finish")
    add("--read", nargs="+", type=Path, help="summarize these CSV files, and run nothing")
    add("--baseline", type=Path, help="the CSV of an earlier version, to compare coverage with")
    add("--figure", action="store_true", help="draw docs/figures/coverage.png")
    arguments = parser.parse_args()
    if not set(arguments.lists) <= set(LISTS):
        parser.error(f"The lists are {', '.join(LISTS)}; got {', '.join(arguments.lists)}.")
    return arguments


def main():
    arguments = parse_arguments()
    baseline = read([arguments.baseline]) if arguments.baseline else None
    if arguments.read:
        frame = read(arguments.read)
        frame = frame[frame["list"].isin(arguments.lists or list(LISTS))]
    else:
        frame = run(chosen_jobs(arguments), arguments.workers, arguments.csv)
    if frame.empty:
        print("No setting was chosen.")
        return
    frame = frame.sort_values("seed")
    auto_report.show(frame, baseline)
    if arguments.figure:
        auto_report.draw(frame, Path(__file__).parent.parent / "docs/figures/coverage.png")


if __name__ == "__main__":
    main()
