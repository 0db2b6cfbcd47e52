"""A run to and from its file. docs/files.md specifies the format."""

import json
from collections import Counter
from dataclasses import asdict
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import Groups, fingerprint
from resamplekit.errors import Note, warn
from resamplekit.result import archive
from resamplekit.result.deletions import Influence, Jackknife, PendingJackknife
from resamplekit.result.run import Run, Saved
from resamplekit.schemes import Design, Plan, make_plan, restore_scheme, store_scheme
from resamplekit.statistic import UNKNOWN, Facts, Form, GroupedName, Outputs

KIND = "saved result"
Section = tuple[dict[str, Any], dict[str, Any]]  # Entries of the header, and arrays.


def save(path: archive.Location, run: Run) -> None:
    if archive.has_content(path):
        archive.read_archive(path, KIND)
    header = {
        "made_by": run.saved.version,
        "data": run.data.digest() if run.data else run.saved.data,
        "notes": [asdict(note) for note in run.fixed_notes],
        "events": [{**asdict(note), "count": count} for note, count in run.events.items()],
        "remarks": run.remarks,
        "groups": run.groups and run.groups.names,
        "parents": {name: run.parents[name] for name in run.names if name in run.parents},
    }
    arrays = {"sample_weight": run.sample_weight, "by": run.groups and run.groups.codes}
    for entries, more in (_outputs(run), _plan(run.plan), _form(run), _influence(run)):
        header = header | entries
        arrays = arrays | more
    archive.write_archive(path, KIND, header, arrays)


def restore_run(path: archive.Location) -> Run:
    header, arrays = archive.read_archive(path, KIND)
    t0 = arrays["t0"]
    t = arrays["t"].reshape(len(arrays["t"]), -1)
    facts = (UNKNOWN,) * t0.size
    if header["facts"] is not None:
        kinds = [Facts(**each) for each in header["facts"]]
        facts = tuple(kinds[j] for j in arrays["facts"].tolist())
    has_facts = header["facts"] is not None
    run = Run(
        Outputs(
            t0.ravel(),
            t0.shape,
            tuple(header["names"]),
            facts,
            None,
            header["cells"] and tuple(map(GroupedName._make, header["cells"])),
        ),
        t,
        plan=header["plan"] and _restore_plan(header["plan"], arrays, len(t)),
        form=Form(**header["form"]),
        sample_weight=arrays.get("sample_weight"),
        jackknife=header["jackknife"] and _restore_jackknife(header["jackknife"], arrays),
        fixed_notes=tuple(Note(**note) for note in header["notes"]),
        events=Counter({Note(e["text"], e["serious"]): e["count"] for e in header["events"]}),
        groups=header["groups"] and Groups(arrays["by"], tuple(header["groups"])),
        parents=header["parents"],
        remarks=tuple(header["remarks"]),
        saved=Saved(header["made_by"], header["data"], header["unsaved_kwargs"], has_facts),
    )
    if "infinitesimal" in arrays:
        values = arrays["infinitesimal"]
        strata = arrays.get("infinitesimal_strata")
        run.memo["infinitesimal"] = Influence(values, strata, "infinitesimal jackknife")
    return run


def _outputs(run: Run) -> Section:
    outputs = run.outputs
    kinds = {facts: j for j, facts in enumerate(dict.fromkeys(outputs.facts))}
    # As text, since JSON has no infinity.
    stated = [asdict(facts) | {"range": list(map(str, facts.range))} for facts in kinds]
    return {
        "names": outputs.names,
        "cells": outputs.grouped_names,
        "facts": stated if run.saved.has_facts else None,
    }, {
        "t0": outputs.estimate.reshape(outputs.shape),
        "t": run.t.reshape(run.R, *outputs.shape),
        "facts": np.array([kinds[facts] for facts in outputs.facts]),
    }


def _plan(plan: Plan | None) -> Section:
    if plan is None:
        return {"plan": None}, {}
    (scheme, arrays) = store_scheme(plan)
    design = plan.design
    stored = {"n": design.n, "sizes": design.sizes, "seed": archive.seed_to_json(plan.seed)}
    rows = {"strata": design.strata, "clusters": design.clusters}
    return {"plan": stored | {"scheme": scheme}}, rows | arrays


def _restore_plan(stored: dict[str, Any], arrays: dict[str, Array], R: int) -> Plan:
    strata = arrays.get("strata")
    clusters = arrays.get("clusters")
    design = Design(stored["n"], strata, clusters, tuple(stored["sizes"]))
    scheme = restore_scheme(stored["scheme"], arrays)
    return make_plan(design, scheme, archive.seed_from_json(stored["seed"]), R)


def _form(run: Run) -> Section:
    """Keywords that JSON cannot hold as they are must be supplied again, through a partial."""
    form = run.form
    kept = {name: value for name, value in form.kwargs.items() if _survives_json(value)}
    unsaved = {name: fingerprint(value) for name, value in form.kwargs.items() if name not in kept}
    column = form.cluster_column if _survives_json(form.cluster_column) else None
    stored = {**vars(form), "kwargs": kept, "cluster_column": column}
    stored["columns"] = form.columns if _survives_json(form.columns) else None
    return {"form": stored, "unsaved_kwargs": {**run.saved.unsaved_kwargs, **unsaved}}, {}


def _influence(run: Run) -> Section:
    stored = None
    arrays = dict[str, Any]()
    if run.jackknife and (jackknife := _attempted(run.jackknife)):
        stored = {"grouped": jackknife.grouped, "supplied": jackknife.supplied}
        stored |= {"quick": run.jackknife.quick, "notes": list(map(asdict, jackknife.doubts))}  # type: ignore[dict-item]
        arrays = {
            "jackknife": jackknife.changes,
            "jackknife_strata": jackknife.strata,
            "jackknife_counts": jackknife.counts,
        }
    if derivatives := run.memo.get("infinitesimal"):
        arrays |= {"infinitesimal": derivatives.values, "infinitesimal_strata": derivatives.strata}
    return {"jackknife": stored}, arrays


def _attempted(jackknife: PendingJackknife) -> Jackknife | None:
    try:
        return jackknife()
    except Exception as error:  # The replicates may have taken hours; they must still be saved.
        text = f"The jackknife failed with {error!r}, so the file has no influence values for BCa."
        warn([Note(text, serious=True)])
        return None


def _restore_jackknife(stored: dict[str, Any], arrays: dict[str, Array]) -> PendingJackknife:
    changes = arrays["jackknife"]
    strata = arrays.get("jackknife_strata")
    doubts = tuple(Note(**note) for note in stored["notes"])
    jackknife = Jackknife(
        changes,
        strata,
        stored["grouped"],
        stored["supplied"],
        doubts,
        arrays.get("jackknife_counts"),
    )
    return PendingJackknife(jackknife, stored["quick"])


def _survives_json(value: Any) -> bool:
    try:
        text = json.dumps(value, allow_nan=False)
    except (TypeError, ValueError):
        return False
    return bool(json.loads(text) == value)
