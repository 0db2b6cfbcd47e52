"""The methods by which pandas filters, extends and groups a frame."""

import ast
from functools import partial, reduce
from typing import Any

import numpy as np

from resamplekit.tracing._refusal import UntraceableError
from resamplekit.tracing._stand_in import COLUMN, call_back
from resamplekit.tracing._values.groups import Groups
from resamplekit.tracing._values.rows import Rows, elementwise, masked, with_column
from resamplekit.tracing._values.summaries import Table
from resamplekit.tracing._vocabulary.row_wise import notna, where
from resamplekit.tracing._vocabulary.selecting import by_name, named_column
from resamplekit.tracing._vocabulary.table import attribute, method

_AGGREGATES = ("sum", "mean", "median", "min", "max", "var", "std", "sem", "count", "size")
_ROW_WISE_SYNTAX = (
    *(ast.Expression, ast.Name, ast.Constant, ast.List, ast.Tuple, ast.Load),
    *(ast.Compare, ast.BoolOp, ast.BinOp, ast.UnaryOp),
    *(ast.cmpop, ast.boolop, ast.operator, ast.unaryop),
)


@method((Rows, Table), "pipe")
def _pipe(target: Any, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    if any(isinstance(each, list | dict) for each in (*arguments, *keywords.values())):
        raise UntraceableError("pipe gets a list or a dict, which the function might change")
    return call_back(function, target, *arguments, **keywords)


@method(Rows, "assign")
def _assign(frame: Rows, /, **columns: Any) -> Rows:
    for name, column in columns.items():
        frame = with_column(frame, name, call_back(column, frame) if callable(column) else column)
    return frame


@method(Rows, "__setitem__")
def _setitem(frame: Rows, label: Any, column: Any) -> Rows:
    if not frame.is_frame:
        raise UntraceableError("it assigns to elements. Use np.where")
    if frame.tape.has_groups and label in frame.data.columns:
        raise UntraceableError("it replaces a column, which a groupby may still read")
    return with_column(frame, label, column)


@method(Rows, "drop")
def _drop(frame: Rows, *, columns: Any) -> Rows:
    return by_name(frame, frame.data.columns.drop(columns).tolist())


@method(Rows, "dropna")
def _dropna(rows: Rows, *, subset: Any = None) -> Rows:
    if not rows.is_frame:
        return masked(rows, notna(rows))
    names = rows.data.columns if subset is None else np.atleast_1d(np.array(subset, object))
    are_present = [notna(rows.column(name)) for name in names]
    return masked(rows, reduce(partial(elementwise, np.logical_and, np.logical_and), are_present))


@method(Rows, "query")
def _query(frame: Rows, expr: str) -> Rows:
    names = _columns_in(expr, frame)
    frame.charge(20)
    return masked(frame, elementwise(lambda own: own.eval(expr), None, by_name(frame, names)))


def _columns_in(expression: str, frame: Rows) -> list[str]:
    """It must hold nothing but columns, constants and operators."""
    refusal = UntraceableError(f"the query {expression!r} has more than columns and constants")
    try:
        nodes = list(ast.walk(ast.parse(expression.strip(), mode="eval")))
    except SyntaxError:  # Such as @name.
        raise refusal from None
    names = list(dict.fromkeys(node.id for node in nodes if isinstance(node, ast.Name)))
    if not all(map(_is_row_wise, nodes)) or not all(name in frame.data.columns for name in names):
        raise refusal
    return names


def _is_row_wise(node: ast.AST) -> bool:
    if not isinstance(node, ast.Compare):
        return isinstance(node, _ROW_WISE_SYNTAX)
    pairs = zip(node.ops, node.comparators, strict=True)
    searched = [right for operator, right in pairs if isinstance(operator, ast.In | ast.NotIn)]
    return all(isinstance(each, ast.List | ast.Tuple) for each in searched)  # And not a column.


@method(Rows, "groupby")
def _groupby(
    rows: Rows, by: Any, *, sort: bool = True, as_index: bool = True, **options: bool
) -> Groups:
    if not sort:
        raise UntraceableError("with sort=False, the groups follow the order of the rows")
    if not as_index or options.keys() - {"observed", "dropna"}:
        raise TypeError(*options)
    return Groups.of(rows, by, **options)


@method(Groups, "__getitem__")
def _columns_of_groups(groups: Groups, key: Any) -> Groups:
    return groups.of_columns(by_name(groups.rows, key))


@attribute(Groups, COLUMN)
def _column_of_groups(groups: Groups, name: str) -> Groups:
    import pandas as pd

    if hasattr(pd.api.typing.DataFrameGroupBy, name):
        raise UntraceableError(f".{name} of groups is not in the vocabulary")
    return groups.of_columns(named_column(groups.rows, name))


@method((Rows, Groups), "agg", "aggregate")
def _agg(target: Any, func: Any = None, **named: Any) -> Any:
    """By the name of a method, a list of those for a vector, or a function of each group."""
    import pandas as pd

    if isinstance(func, dict) and all(isinstance(each, str) for each in func.values()):
        func, named = None, {column: (column, each) for column, each in func.items()}
    if func is None:
        return _named_aggregates(target, named)
    if isinstance(func, str) and func in _AGGREGATES:
        return call_back(lambda own: getattr(own, func)(), target)
    if isinstance(target, Groups) and callable(func):
        return target.aggregate(partial(call_back, func))
    rows = target.rows if isinstance(target, Groups) else target
    if not isinstance(func, list) or rows.is_frame or not all(name in _AGGREGATES for name in func):
        raise TypeError("func")
    each = {name: _agg(target, name) for name in func}
    if isinstance(target, Groups):
        return target.side_by_side(each)
    return Table.like(pd.Series(0, func), list(each.values()))


def _named_aggregates(groups: Groups, named: dict[str, Any]) -> Table:
    tables = {}
    for name, how in named.items():
        if groups.rows.is_frame:
            tables[name] = _agg(_columns_of_groups(groups, how[0]), how[1])
        else:
            tables[name] = _agg(groups, how)
    return groups.side_by_side(tables)


@method(Groups, "__iter__")
def _each_group(groups: Groups) -> list[tuple[Any, Rows]]:
    keys = groups.sizes.index.tolist()
    if groups.has_tuple_keys and groups.sizes.index.nlevels == 1:
        keys = [(key,) for key in keys]
    return list(zip(keys, map(groups.rows_of, groups.members), strict=True))


@method(Groups, "apply")
def _apply(groups: Groups, func: Any, *, include_groups: bool | None = None) -> Table:
    """Before version 3, pandas leaves the keys among the columns unless it is told not to."""
    import pandas as pd

    if include_groups is None:
        include_groups = int(pd.__version__.partition(".")[0]) < 3
    if not groups.are_chosen and not include_groups:
        if groups.key_columns is None:
            raise UntraceableError("it applies a function to groups whose columns are not named")
        groups = groups.of_columns(_drop(groups.rows, columns=list(groups.key_columns)))
    return groups.each(partial(call_back, func))


@method(Groups, "transform")
def _transform(groups: Groups, func: str) -> Rows:
    """Each row gets its group's statistic."""
    rows = groups.rows
    if func not in _AGGREGATES or rows.is_frame:
        raise TypeError("func")
    if sum(map(len, groups.members)) < len(rows.data):
        raise UntraceableError("a row has no group")
    numbers = _agg(groups, func).flat()
    spread = numbers[0]
    for places, number in zip(groups.members, numbers, strict=True):
        is_member = np.zeros(len(rows.data), bool)
        is_member[places] = True
        spread = where(rows.holding(is_member), number, spread)
    return rows.holding(type(rows.data)(spread.data, rows.data.index), spread.varying)
