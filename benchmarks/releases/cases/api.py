"""Public names, and the parameters of whatever can be called."""

import inspect

import resamplekit as rk

from .. import RELEASES
from . import case


def parameters_of(function):
    found = {}
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        if parameter.name.startswith("_"):
            continue
        position = "keyword" if parameter.kind >= parameter.KEYWORD_ONLY else f"position {place}"
        default = "required" if parameter.default is parameter.empty else repr(parameter.default)
        found[f"parameter {parameter.name}"] = f"{position}, {default}"
    return found


def record_names(answers, key, owner, names):
    answers.record(f"{key} names", dict.fromkeys, [f"name {name}" for name in names], "public")
    for name in names:
        member = getattr(owner, name, None)
        path = f"{key}.{name}"
        if inspect.ismodule(member):
            record_names(answers, path, member, member.__all__)
        elif callable(member):
            answers.record(path, parameters_of, member)
        if inspect.isclass(member) and not issubclass(member, Warning):
            attributes = {*dir(member), *getattr(member, "__dataclass_fields__", ())}
            public = sorted(each for each in attributes if not each.startswith("_"))
            record_names(answers, path, member, public)


@case(*RELEASES)
def names_and_signatures(answers):
    record_names(answers, "rk", rk, rk.__all__)
