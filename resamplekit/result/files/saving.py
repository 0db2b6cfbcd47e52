"""A run to and from its file. docs/files.md specifies the format."""

import json
from collections import Counter
from dataclasses import asdict
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import Groups, fingerprint
from resamplekit.errors import Note, warn
from resamplekit.result.deletions import Influence, Jackknife, PendingJackknife
from resamplekit.result.files import archive
from resamplekit.result.row_labels import rows_digest
from resamplekit.result.run import Run, Saved
from resamplekit.result.wording.title import contrast_title
from resamplekit.result.wording.wording import Wording
from resamplekit.schemes import Design, Plan, make_plan, restore_scheme, store_scheme
from resamplekit.statistic import UNKNOWN, Facts, Form, GroupedName, Outputs

KIND = "saved result"
Section = tuple[dict[str, Any], dict[str, Any]]  # Entries of the header, and arrays.


def save(path: archive.Location, run: Run) -> None:
    if archive.has_content(path):
        archive.read_archive(path, KIND)  # It raises rather than replace a file of another kind.
    header = {
        "made_by": run.saved.version,
        "data": run.data.digest() if run.data else run.saved.data,
        "rows": rows_digest(run),
        "predicts": run.predicts,
        "notes": [asdict(note) for note in run.fixed_notes],
        "events": [{**asdict(note), "count": count} for note, count in run.events.items()],
        "remarks": run.remarks,
        "wording": run.wording.to_json(),
        "groups": run.groups.names if run.groups else None,
        "parents": {name: run.parents[name] for name in run.names if name in run.parents},
    }
    arrays = {
        "sample_weight": run.sample_weight,
        "by": run.groups.codes if run.groups else None,
        "imputations": run.imputations,
    }
    for entries, more in (_outputs(run), _plan(run.plan), _form(run), _influence(run)):
        header |= entries
        arrays |= more
    archive.write_archive(path, KIND, header, arrays)


def restore_run(path: archive.Location) -> Run:
    header, arrays = archive.read_archive(path, KIND)
    t = arrays["t"].reshape(len(arrays["t"]), -1)
    groups = Groups(arrays["by"], tuple(header["groups"])) if header["groups"] else None
    events = {
        Note(event["text"], event["serious"], fact=event.get("fact")): event["count"]
        for event in header["events"]
    }
    has_facts = header["facts"] is not None
    run = Run(
        _restore_outputs(header, arrays),
        t,
        plan=_restore_plan(header["plan"], arrays, len(t)),
        form=Form(**header["form"]),
        sample_weight=arrays.get("sample_weight"),
        jackknife=_restore_jackknife(header["jackknife"], arrays),
        fixed_notes=tuple(Note(**note) for note in header["notes"]),
        events=Counter(events),
        groups=groups,
        parents=header["parents"],
        remarks=tuple(header["remarks"]),
        saved=Saved(
            header["made_by"], header["data"], header["unsaved_kwargs"], has_facts, header["rows"]
        ),
        imputations=arrays.get("imputations"),
        predicts=header["predicts"],
        wording=_restore_wording(header),
    )
    if "infinitesimal" in arrays:
        strata = arrays.get("infinitesimal_strata")
        influence = Influence(arrays["infinitesimal"], strata, "infinitesimal jackknife")
        run.memo["infinitesimal"] = influence
    return run


def _restore_wording(header: dict[str, Any]) -> Wording:
    """A file from before there was any has only the names of its outputs and of their two sides."""
    if header["wording"] is not None:
        return Wording.from_json(header["wording"])
    measures = dict(
        zip(header["names"], (measure for _, measure in header["cells"] or ()), strict=False)
    )
    titles = {}
    for name, (kind, *sides) in header["parents"].items():
        measure = measures.get(name, "")
        grouped = [GroupedName(side.removesuffix(f"[{measure}]"), measure) for side in sides]
        titles[name] = contrast_title(kind, *map(Wording().default, grouped))
    return Wording(titles=titles)


def _outputs(run: Run) -> Section:
    outputs = run.outputs
    distinct = {facts: j for j, facts in enumerate(dict.fromkeys(outputs.facts))}
    # As text, since JSON has no infinity.
    stated = [asdict(facts) | {"range": list(map(str, facts.range))} for facts in distinct]
    entries = {
        "names": outputs.names,
        "cells": outputs.grouped_names,  # The key is part of the format.
        "facts": stated if run.saved.has_facts else None,
    }
    arrays = {
        "t0": outputs.estimate.reshape(outputs.shape),
        "t": run.t.reshape(run.R, *outputs.shape),
        "facts": np.array([distinct[facts] for facts in outputs.facts]),
    }
    return entries, arrays


def _restore_outputs(header: dict[str, Any], arrays: dict[str, Array]) -> Outputs:
    t0 = arrays["t0"]
    facts = (UNKNOWN,) * t0.size
    if header["facts"] is not None:
        distinct = [Facts(**each) for each in header["facts"]]
        facts = tuple(distinct[j] for j in arrays["facts"].tolist())
    grouped_names = None
    if header["cells"]:
        grouped_names = tuple(GroupedName(*pair) for pair in header["cells"])
    return Outputs(t0.ravel(), t0.shape, tuple(header["names"]), facts, None, grouped_names)


def _plan(plan: Plan | None) -> Section:
    if plan is None:
        return {"plan": None}, {}
    scheme, arrays = store_scheme(plan)
    design = plan.design
    stored = {"n": design.n, "sizes": design.sizes, "seed": archive.seed_to_json(plan.seed)}
    rows = {"strata": design.strata, "clusters": design.clusters}
    return {"plan": stored | {"scheme": scheme}}, rows | arrays


def _restore_plan(stored: dict[str, Any] | None, arrays: dict[str, Array], R: int) -> Plan | None:
    if stored is None:
        return None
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
    arrays: dict[str, Any] = {}
    jackknife = _attempted(run.jackknife) if run.jackknife else None
    if run.jackknife and jackknife:
        stored = {
            "grouped": jackknife.grouped,
            "supplied": jackknife.supplied,
            "quick": run.jackknife.quick,
            "notes": [asdict(note) for note in jackknife.notes],
        }
        arrays["jackknife"] = jackknife.changes
        arrays["jackknife_strata"] = jackknife.strata
        arrays["jackknife_counts"] = jackknife.counts
    derivatives = run.memo.get("infinitesimal")
    if derivatives:
        arrays["infinitesimal"] = derivatives.values
        arrays["infinitesimal_strata"] = derivatives.strata
    return {"jackknife": stored}, arrays


def _attempted(jackknife: PendingJackknife) -> Jackknife | None:
    try:
        return jackknife()
    except Exception as error:  # The replicates may have taken hours; they must still be saved.
        text = f"The jackknife failed with {error!r}, so the file has no influence values for BCa."
        warn([Note(text, serious=True, fact="")])
        return None


def _restore_jackknife(
    stored: dict[str, Any] | None, arrays: dict[str, Array]
) -> PendingJackknife | None:
    if stored is None:
        return None
    jackknife = Jackknife(
        arrays["jackknife"],
        strata=arrays.get("jackknife_strata"),
        grouped=stored["grouped"],
        supplied=stored["supplied"],
        notes=tuple(Note(**note) for note in stored["notes"]),
        counts=arrays.get("jackknife_counts"),
    )
    return PendingJackknife(jackknife, stored["quick"])


def _survives_json(value: Any) -> bool:
    try:
        text = json.dumps(value, allow_nan=False)
    except (TypeError, ValueError):
        return False
    return bool(json.loads(text) == value)
