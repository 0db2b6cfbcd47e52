"""Headers of earlier format versions, rewritten as today's. Their arrays need no change."""

from typing import Any

from resamplekit.schemes import BY_DEFAULT

_CITED = {  # The only schemes of ours that were stored as code, and have a source.
    "wild bootstrap (Rademacher weights)": "Liu 1988",
    "wild bootstrap (Webb weights)": "Liu 1988; Webb 2023",
}


def migrated(header: dict[str, Any]) -> dict[str, Any]:
    is_checkpoint = "run" in header
    if header["version"] == 1:
        header = _checkpoint(header) if is_checkpoint else _saved_result(header)
    if header["version"] <= 2 and not is_checkpoint:
        header = header | {"rows": None, "predicts": False, "wording": None}
    return header


def _checkpoint(header: dict[str, Any]) -> dict[str, Any]:
    """It keeps only what identifies its scheme."""
    scheme = dict(header["run"]["scheme"])
    scheme.pop("intervals", None)
    scheme.pop("posterior", None)
    return header | {"run": header["run"] | {"scheme": scheme}, "writer": None}


def _saved_result(header: dict[str, Any]) -> dict[str, Any]:
    plan = header["plan"]
    if plan is not None:
        plan = plan | {"scheme": _with_traits(plan["scheme"])}
    jackknife = None
    if header["jackknife"]:
        jackknife = {
            "grouped": header["jackknife"] == "grouped jackknife",
            "supplied": header["jackknife"] == "supplied",
            "quick": header.get("quick", False),
            "notes": [],
        }
    return header | {
        "plan": plan,
        "jackknife": jackknife,
        "facts": None,
        "cells": None,
        "groups": None,
        "parents": {},
        "remarks": [],
        "unsaved_kwargs": {},
    }


def _with_traits(scheme: dict[str, Any]) -> dict[str, Any]:
    if scheme["name"] is not None:  # It is rebuilt, and states them itself.
        return scheme
    target = "posterior" if scheme["posterior"] else "sampling"
    usual = tuple(scheme["intervals"]) == BY_DEFAULT and target == "sampling"
    traits = {"target": target, "citation": _CITED.get(scheme["description"], "")}
    return scheme | {"traits": traits, "intervals": None if usual else scheme["intervals"]}
