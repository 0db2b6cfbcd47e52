"""The tables and the figure of auto_coverage.py, from its rows."""

from typing import NamedTuple

import numpy as np
import pandas as pd

METHODS = ("auto", "percentile", "BCa")
TITLES = {
    "builtin": "Built-in statistics",
    "fixed": "Users' functions, listed before tuning",
    "fresh": "Users' functions, listed after tuning",
}
LOOKS = {"auto": ("o", "#0072B2"), "BCa": ("s", "#E69F00"), "percentile": ("^", "#888888")}


class Target(NamedTuple):
    text: str
    measured: str
    is_met: bool
    misses: pd.DataFrame  # The settings that count against it, with the columns that show why.


def target_for_each(text, judged, is_miss, columns):
    """One that each of the `judged` settings must meet."""
    misses = judged.loc[is_miss(judged), ["kind", "setting", *columns]]
    return Target(text, f"{len(misses)} of {len(judged)} miss", misses.empty, misses)


def coverage_target(frame):
    misses = frame.loc[frame["auto"] < 92, ["kind", "setting", *METHODS, "miss low", "miss high"]]
    covering = len(frame) - len(misses)
    measured = f"{covering} of {len(frame)} ({covering / len(frame):.0%})"
    is_met = 10 * covering >= 9 * len(frame)
    return Target("At least 92% in nine settings of ten", measured, is_met, misses)


def width_target(frame):
    judged = frame[frame["BCa"] >= 93]
    median = judged["width"].median()
    misses = judged.loc[judged["width"] > 1.2, ["kind", "setting", "auto", "BCa", "width"]]
    measured = f"{median:.2f}; over 1.2 in {len(misses)} of {len(judged)}"
    text = "Median width at most 1.2 times BCa's, where BCa covers 93%"
    return Target(text, measured, judged.empty or median <= 1.2, misses)


def baseline_target(frame, baseline):
    earlier = baseline[["seed", "auto", "trials"]]
    both = frame.merge(earlier, on="seed", suffixes=("", " before"))
    variance = both["auto"] * (100 - both["auto"]) / both["trials"]
    variance += both["auto before"] * (100 - both["auto before"]) / both["trials before"]
    return target_for_each(
        "No worse than the baseline, within two standard errors",
        both,
        lambda rows: rows["auto"] < rows["auto before"] - 2 * np.sqrt(variance),
        ["auto", "auto before"],
    )


def targets(frame, baseline):
    found = [
        coverage_target(frame),
        target_for_each(
            "Under 88%, a serious note in most trials",
            frame[frame["auto"] < 88],
            lambda rows: rows["serious"] <= 50,
            ["auto", "serious"],
        ),
        width_target(frame),
        target_for_each(
            "Serious notes in under 5% of trials, if sound and covering 93%",
            frame[(frame["auto"] >= 93) & ~frame["flawed"]],
            lambda rows: rows["serious"] >= 5,
            ["auto", "serious", "note"],
        ),
        target_for_each(
            "No limit outside the range without a serious note",
            frame,
            lambda rows: rows["outside unnoted"] > 0,
            ["outside", "outside unnoted"],
        ),
        target_for_each(
            "Correlation, R squared and alpha in range in nine trials of ten",
            frame[frame["familiar range"]],
            lambda rows: rows["outside"] > 10,
            ["outside"],
        ),
    ]
    if baseline is not None:
        found.append(baseline_target(frame, baseline))
    return found


def other_figures(frame):
    figures = {
        f"Settings in which {method} covers 92%": f"{(frame[method] >= 92).sum()} of "
        f"{frame[method].count()}"
        for method in METHODS
    }
    figures["Least coverage of auto"] = f"{frame['auto'].min():.1f}%"
    shares = {
        "miss low": "Truth below the interval",
        "miss high": "Truth above the interval",
        "infinite": "A limit is infinite",
        "failed": "No interval",
    }
    for column, text in shares.items():
        figures[text] = f"mean {frame[column].mean():.1f}%, at most {frame[column].max():.1f}%"
    figures["Trials left out, with no estimate"] = frame["undefined"].sum()
    figures["CPU seconds"] = f"{frame['seconds'].sum():.0f}"
    return figures


def as_text(frame):
    formatters = {"width": "{:.2f}".format}
    return frame.to_string(index=False, float_format="{:.1f}".format, formatters=formatters)


def show(frame, baseline=None):
    """Every setting, and then for each list its targets and the settings that miss them."""
    lists = list(frame.groupby("list", sort=False))
    for name, rows in lists:
        shown = rows.drop(columns=["list", "seed", "n", "familiar range"])
        print(f"\n{TITLES[name]}\n{as_text(shown)}")
    for name, rows in lists:
        found = targets(rows, baseline)
        print(f"\n=== {TITLES[name]} ===")
        for target in found:
            print(f"{'met' if target.is_met else 'MISSED':7}{target.text:66}{target.measured}")
        for text, value in other_figures(rows).items():
            print(f"{'':7}{text:66}{value}")
        for target in found:
            if not target.misses.empty:
                print(f"\nAgainst: {target.text}\n{as_text(target.misses)}")


def draw(frame, path):
    from matplotlib import pyplot

    is_builtin = frame["list"] == "builtin"
    panels = {"Built-in statistics": frame[is_builtin], "Users' functions": frame[~is_builtin]}
    panels = {title: rows for title, rows in panels.items() if not rows.empty}
    heights = [rows["kind"].nunique() for rows in panels.values()]
    figure, axes = pyplot.subplots(
        len(panels),
        figsize=(7.5, 1.5 + 0.33 * sum(heights)),
        height_ratios=heights,
        sharex=True,
        squeeze=False,
        layout="constrained",
    )
    for ax, (title, rows) in zip(axes[:, 0], panels.items(), strict=True):
        draw_panel(ax, rows)
        ax.set_title(title, loc="left")
    ax.set_xlabel("Coverage of a 95% interval, % (under 50 is drawn at 50)")
    figure.legend(
        *ax.get_legend_handles_labels(), loc="outside upper center", ncols=3, frameon=False
    )
    figure.savefig(path, dpi=110)


def draw_panel(ax, frame):
    kinds = list(dict.fromkeys(frame["kind"]))
    for j, (method, (marker, colour)) in enumerate(LOOKS.items()):
        rows = frame["kind"].map(kinds.index) + 0.24 * (j - 1)
        ax.plot(frame[method].clip(50), rows, marker, color=colour, ms=4, alpha=0.75, label=method)
    ax.axvline(95, color="black", linewidth=0.8)
    ax.set_yticks(range(len(kinds)), kinds)
    ax.set_yticks(np.arange(len(kinds) - 1) + 0.5, minor=True)
    ax.tick_params(axis="y", which="both", length=0)
    ax.grid(axis="y", which="minor", color="0.9")
    ax.set_ylim(len(kinds) - 0.5, -0.5)
