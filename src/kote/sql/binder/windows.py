"""Window functions."""

from collections.abc import Callable, Hashable, Iterable, Mapping

from kote.errors import BinderException, ParserException
from kote.sql import analytics, scalars
from kote.sql.binder.expressions import Expressions
from kote.sql.binder.shapes import Shapes
from kote.sql.syntax import nodes
from kote.sql.syntax.nodes import Call, Expression, Window
from kote.sql.value import Value


def bind_windows(
    binder: Expressions, calls: Iterable[Call], definitions: Iterable[tuple[str, Window]]
) -> None:
    named: dict[str, Window] = {}
    for name, window in definitions:
        if name in named:
            raise BinderException(f'Binder Error: the window "{name}" is defined twice')
        named[name] = _resolved(window, named)
    calls = list(calls)
    shapes = Shapes(binder)
    first_written: dict[Hashable, Expression] = {}

    def shared(node: Expression) -> Value:
        """Windows whose keys are the very same values share one sort."""
        return binder.bind(first_written.setdefault(shapes.of(node), node))

    bound = [
        (binder.analytic_call(it), _bind(shared, _resolved(it.over, named)))
        for it in calls
        if it.over
    ]
    rows = binder.rows
    for _, each in bound:
        each.partition[:0] = rows.keys
    rows.plan, values = analytics.windows(rows.plan, bound)
    binder.known.update(zip(calls, values, strict=True))


def _resolved(window: Window, named: Mapping[str, Window]) -> Window:
    if not window.base:
        return window
    base = named.get(window.base)
    if base is None:
        raise ParserException(f'Parser Error: there is no window "{window.base}"')
    if (
        (window.partition and base.partition)
        or (window.order and base.order)
        or (window.frame and base.frame)
    ):
        raise BinderException(f'Binder Error: a clause of "{window.base}" cannot be overridden')
    return Window(
        "",
        window.partition or base.partition,
        window.order or base.order,
        window.frame or base.frame,
    )


def _bind(bind: Callable[[Expression], Value], window: Window) -> analytics.BoundWindow:
    def bound(end: nodes.Bound) -> analytics.FrameEnd:
        return analytics.FrameEnd(end.side, bind(end.offset) if end.offset else None)

    frame = window.frame or nodes.Frame("range", nodes.Bound("preceding"), nodes.Bound("current"))
    return analytics.BoundWindow(
        [scalars.sort_key(bind(key)) for key in window.partition],
        [analytics.Ordering(bind(it.value), it.descending, it.nulls_first) for it in window.order],
        frame.unit,
        bound(frame.first),
        bound(frame.last),
        frame.exclude,
    )
