"""Do programs written for a release give the same answers today?

The cases in releases/cases/ run on each release, unpacked from git, and on this checkout. Numbers,
names, labels, signatures, refusals and warnings are compared, and wording is not. So are the results
and checkpoints that each release saved. A difference that CHANGES does not explain gives exit code 1.
"""

import argparse
import pickle
import re
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from releases import FIRST, RELEASES, SECOND, TODAY, start, tree_of, working_folder

# What was changed on purpose, for the programs of each release and of those before it: the reason,
# and a pattern for the lines that show it, which read "case / call: field: old -> new".
CHANGES = {
    FIRST: {
        "a limit past a transform's range was folded back": (
            r"past the range / \w+: (low|mc_error):"
        ),
        "a band of shares near 0 or 1 undercovered": (
            r" / band( alternative=\w+)?: (low|high|mc_error):"
        ),
        "replicates that lean away from 0, as a gap between extremes does, get a warning": (
            r"(best_threshold|(Logit|GLM binomial) / parametric) / .*: warned: False -> True"
        ),
        "a p-value that is only an upper bound gets a warning": (
            r"model OLS cases / p_value bca two-sided: warned: False -> True"
        ),
        "R defaults to None, which is 9,999 unless the scheme fixes it": (
            r"parameter R: 'position \d, 9999' -> 'position \d, None'"
        ),
        "an interval has to_markdown": r"/ text: outcome: AttributeError -> accepted",
        "compare takes a dict of metrics": r"compare / \w+ / dict: outcome: TypeError -> accepted",
        "a validation's frame has the limits of its interval": (
            r"validate / \w+: frame.columns: only gained \[\"'low'\", \"'high'\"\]"
        ),
    },
    SECOND: {
        "a scheme has a public bind, and more traits": (
            r"rk\.schemes\.(\w+ names: name bind|Traits.*): '\(absent\)' ->"
        ),
        "effects, predictions, studies and names add to the API": (
            r"(name (boot_imputed|combine|data|named|versus|net_benefit|boot_margins|boot_predict|fact|"
            r"cumulative_incidence)|parameter (ascending|null|checkpoint|bias_correction|level|fact|entry)): "
            r"'\(absent\)' ->"
        ),
        "boot_model's method defaults to None, which is cases for a regression": (
            r"boot_model: parameter method: .*'cases'.* -> 'position 2, None'"
        ),
        "a study's frames gain columns, after their own": (
            r"analyses\.coverage.*: (trials|frame)\.column(s: only gained| \w+: \['\(absent\)'\] ->)"
        ),
        "beside a pick of BCa, another pick's z0 and acceleration are NaN and not None": (
            r"/ auto: (z0|acceleration): .*'None'\]? -> \[?nan"
        ),
        "statistic has traced": r"rk\.statistic names: name traced",
        "permutation_test takes vectorized": r"permutation_test: parameter vectorized: '\(absent",
        "a statistic lost its natural scale under a scheme that draws data": (
            r"/ (Parametric|own Data) / [\w.]+ / basic transform=auto: (low|high|mc_error):"
        ),
        "under a scheme that draws data, auto took a quantile for smooth": (
            r"/ (Parametric|own Data) / (median|np.median|quantiles|dict|dict pick|rough kernel) "
            r"/ auto: (low|high|mc_error|z0|acceleration|methods: 'bc' -> 'perc|warned: True)"
        ),
        "durations were named in microseconds": r"/ durations.*: '0 microseconds.*' -> '0 days",
        "a refit lost the index of a fit that had dropped a row": (
            r"OLS missing row / (residuals|wild|parametric) / tenth fitted value: "
            r"(t0|t|se|bias|cov|frame.column \w+):"
        ),
        "under resampled cases, a statistic that reads a row by its label gets a warning": (
            r"OLS missing row / cases / tenth fitted value: warned: False -> True"
        ),
        "ci has the union, and probes": r"rk\.ci( names: name union|\.studentized: parameter probes)",
        "auto picks the union where studentizing alone undercovered, and uses probes": (
            r"/ auto( alternative=less)?: (low|high|mc_error|methods: '\w+' -> 'union')"
        ),
        "so the test that inverts it moves too": (
            r"/ (lambda|failures) / boot_test: (frame.column )?(pvalue|mc_error):"
        ),
        "auto tells smooth functions from noisy ones better": (
            r"numpy_functions / (integers|random) / auto: methods:"
        ),
        "a limit that may be impossible, or a high moment of skewed data, gets a warning": (
            r"(/ lambda|functions.compiled / one array.*|/ axis.*|skew) / auto: warned: False -> True"
        ),
        "auto does not warn of few clusters or small strata where it is measured to cover": (
            r"(clusters|and weights|clustered|strata|Webb|named columns) /.* ?"
            r"(auto|auto alternative=less|boot_test): warned: True -> False"
        ),
        "a threshold and a logit's coefficient were taken for gaps between extremes": (
            r"(best_threshold|(Logit|GLM binomial) / parametric) / .*: warned: True -> False"
        ),
        "a map of means of measurements was taken for a function of cell counts": (
            r"designs.contrasts / mapped / jeffreys: outcome: accepted -> ValueError"
        ),
        "a lift whose reference changes sign gets a warning": (
            r"designs.dask / groups / pairs contrasts: warned: False -> True"
        ),
    },
}
ABSENT = "(absent)"


def answers_of(version, folder, words):
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch) / "answers.pickle"
        if start("answering", tree_of(version, folder), version, folder, output, *words).wait():
            sys.exit(f"The cases crashed on {version}.")
        return pickle.loads(output.read_bytes())


def same(old, new):
    old = np.asarray(old)
    new = np.asarray(new)
    if old.shape == new.shape and old.dtype.kind == new.dtype.kind == "f":
        return np.allclose(old, new, rtol=1e-9, atol=1e-12, equal_nan=True)
    return np.array_equal(old, new)


def shown(old, new):
    """Both values, or the first few of their elements that differ."""
    if np.shape(old) != np.shape(new):
        before = np.ravel(old).tolist()
        after = np.ravel(new).tolist()
        if [each for each in after if each in before] == before:
            return f"only gained {[each for each in after if each not in before][:8]}"
        return f"{before[:8]} -> {after[:8]}"
    pairs = zip(np.ravel(old).tolist(), np.ravel(new).tolist(), strict=True)
    return ", ".join([f"{a!r} -> {b!r}" for a, b in pairs if not same(a, b)][:3])


def differences_in_call(old, new, additions):
    """Each field that differs, and how. With `additions`, one that the release lacks counts too."""
    if old["outcome"] != new["outcome"]:
        message = new.get("message") or old.get("message", "")
        yield "outcome", f"{old['outcome']} -> {new['outcome']} ({message[:200]})"
    elif old["outcome"] == "accepted":
        for field in old | new if additions else old:
            before = old.get(field, ABSENT)
            after = new.get(field, ABSENT)
            if not same(before, after):
                yield field, shown(before, after)


def differences(release, released, today):
    for case, calls in released.items():
        for key, old in calls.items():
            new = today[case].get(key, {"outcome": "not reached"})
            for field, how in differences_in_call(old, new, additions=release == RELEASES[-1]):
                yield f"{case} / {key}: {field}: {how}"


def reason_for(release, line):
    for later in RELEASES[RELEASES.index(release) :]:
        for reason, pattern in CHANGES[later].items():
            if re.search(pattern, line):
                return reason
    return None


def report(release, released, today, verbose):
    """Print how today's answers differ from a release's, and return how many are unexplained."""
    by_reason = defaultdict(list)
    for line in differences(release, released, today):
        by_reason[reason_for(release, line)].append(line)
    unexplained = by_reason.pop(None, [])
    calls = [call for case in released.values() for call in case.values()]
    refused = sum(call["outcome"] != "accepted" for call in calls)
    print(f"\n{release}: {len(calls):,} calls, of which it refused {refused:,}.")
    for reason, lines in by_reason.items():
        print(f"{len(lines):6,} differences: {reason}")
        if verbose:
            print(*(f"         {line}" for line in lines), sep="\n")
    print(f"{len(unexplained):6,} differences are unexplained")
    for line in unexplained:
        print(f"         {line}")
    return len(unexplained)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the cases whose name has one of these")
    parser.add_argument(
        "--cache", help="a folder that keeps the releases' answers for the next run"
    )
    parser.add_argument("--verbose", action="store_true", help="list explained differences too")
    arguments = parser.parse_args()
    with working_folder(arguments.cache) as folder:
        # The releases go first, since today's code opens the files that they write.
        released = {release: answers_of(release, folder, arguments.words) for release in RELEASES}
        today = answers_of(TODAY, folder, arguments.words)
    if not today:
        parser.error(f"No case's name has any of {arguments.words}. See releases/cases/.")
    unexplained = [report(each, released[each], today, arguments.verbose) for each in RELEASES]
    return int(any(unexplained))


if __name__ == "__main__":
    sys.exit(main())
