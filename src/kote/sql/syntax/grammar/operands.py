"""What operators apply to: constants, names, calls, and the forms that have keywords inside."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

from sqlglot import exp
from sqlglot.tokenizer_core import TokenType

from kote.messages import refuse
from kote.sql.syntax import nodes
from kote.sql.syntax.grammar.operators import Level, Operators
from kote.sql.syntax.grammar.words import ONLY_FUNCTIONS, STRINGS, T
from kote.sql.syntax.nodes import Call, Cast, Constant, Expression, Item, Name, Star, operator
from kote.sql.syntax.query_reading import read_order, read_window
from kote.sql.syntax.trees import Parsed, expression_of

NULL = Constant("null", "NULL")
_INTERVAL_UNITS = {
    spelling: plural
    for plural in (
        *("years", "quarters", "months", "weeks", "days", "hours", "minutes", "seconds"),
        *("milliseconds", "microseconds", "decades"),
    )
    for spelling in (plural, plural[:-1])
} | {"century": "centuries", "centuries": "centuries", "millennium": "millennia"}
_CLOCKS = ("current_date", "current_time", "current_timestamp", "localtime", "localtimestamp")


class Operands(Operators):
    def _operand(self) -> Expression | None:
        value = self._primary()
        while value is not None and (word := self._word()) in ("::", "[", "."):
            self._descend()
            self._advance()
            if word == "::":
                value = Cast(value, self._type_name())
            else:
                value = self._subscript(value) if word == "[" else self._member(value)
        return value

    def _primary(self) -> Expression | None:
        kind = self._curr.token_type
        if kind == TokenType.NUMBER:
            self._advance()
            return Constant("number", self._prev.text)
        if kind in STRINGS:
            return Constant("string", self._string())
        word = self._word()
        if word == "(":
            return self._parenthesised()
        if (special := _SPECIAL_FORMS.get(word)) is not None:
            start = self._index
            self._advance()
            if (found := special(self)) is not None:
                return found
            self._retreat(start)
        if self._word(1) == "(" and (self._is_name() or word in ONLY_FUNCTIONS):
            return self._call(self._name(even_reserved=True).lower())
        if self._starts_type() and word and self._starts_typed_text():
            to = self._type_name()
            return Cast(Constant("string", self._string()), to)
        if word in _CLOCKS:
            self._advance()
            return Call(word, (), is_operator=True)
        return Name((self._name(),)) if self._is_name() else None

    def _starts_typed_text(self) -> bool:
        has_zone = self._word(1) in ("with", "without") and self._word(2) == "time"
        return has_zone or self._next.token_type in STRINGS

    def _parenthesised(self) -> Expression:
        if self._starts_subquery():
            return self._subquery("scalar")
        self._advance()
        members = self._until(")", self._required)
        is_single = len(members) == 1 and self._word(-2) != ","
        return members[0] if is_single else operator("row", *members)

    def _subscript(self, value: Expression) -> Expression:
        first = self._optional(Level.OR)
        if first is not None and self._accept("]"):
            return operator("subscript", value, first)
        self._expect(":")
        last = self._optional(Level.OR)
        step = [self._required()] if self._accept(":") else []
        self._expect("]")
        ends = first or Constant("number", "1"), last or Constant("number", "-1")
        if step and not (first and last):
            refuse("a slice with a step but without both ends")
        return operator("slice", value, *ends, *step)

    def _member(self, value: Expression) -> Expression:
        if isinstance(value, Name) and self._accept("*"):
            return replace(self._after_star(), table=value.parts[-1])
        name = self._name(even_reserved=True)
        if self._word() == "(":
            return self._call(name.lower(), value)
        if isinstance(value, Name):
            return Name((*value.parts, name))
        return operator("struct_extract", value, Constant("string", name))

    def _call(self, name: str, *receiver: Expression) -> Call:
        self._expect("(")
        distinct = self._accept("distinct")
        self._accept("all")
        arguments = list(receiver)
        names: list[str | None] = [None] * len(receiver)
        if name == "count" and not receiver and (self._accept("*") or self._word() == ")"):
            name = "count_star"
        elif self._word() not in (")", "order by"):
            while True:
                is_named = self._word(1) in (":=", "=>")
                names.append(self._name(even_reserved=True) if is_named else None)
                self._advance(is_named)
                arguments.append(self._arrow_lambda() or self._required())
                if not self._accept(",") or self._word() == ")":
                    break
        order = read_order(self._parse_order())
        ignores_nulls = self._accept("ignore", "nulls")
        self._accept("respect", "nulls")
        self._expect(")")
        name, arguments = _spelled_out(name, arguments)
        listed = tuple(names) if any(names) else ()
        call = Call(name, tuple(arguments), listed, False, distinct, order, None, ignores_nulls)
        has_more = self._word() in ("within", "filter", "over", "ignore", "respect")
        return self._qualified(call, self._parse_window(Parsed(this=call))) if has_more else call

    def _arrow_lambda(self) -> Expression | None:
        if self._word(1) == "->" and self._is_name():
            names: tuple[str, ...] = (self._name(),)
        elif [self._word(ahead) for ahead in (0, 2, 4, 5)] == ["(", ",", ")", "->"]:
            self._advance()
            names = self._until(")", self._name)
        else:
            return None
        self._advance()
        return nodes.Lambda(names, self._required())

    def _qualified(self, call: Call, tree: exp.Expr | None) -> Call:
        """`call` with what sqlglot found after its arguments."""
        while tree is not None and not isinstance(tree, Parsed):
            if isinstance(tree, exp.Window):
                if call.over:
                    self._fail()
                call = replace(call, over=read_window(tree))
            elif isinstance(tree, exp.Filter):
                call = replace(call, filter=expression_of(tree.expression))
            elif isinstance(tree, exp.WithinGroup):
                call = self._within_group(call, read_order(tree.expression))
            else:
                call = replace(call, ignores_nulls=isinstance(tree, exp.IgnoreNulls))
            tree = tree.this
        return call

    def _within_group(self, call: Call, order: tuple[nodes.SortKey, ...]) -> Call:
        if call.name not in ("percentile_cont", "percentile_disc", "mode") or len(order) != 1:
            refuse(f"WITHIN GROUP for {call.name}")
        # A negative quantile counts from the greatest value.
        rest = [operator("-", it) if order[0].descending else it for it in call.arguments]
        name = call.name.replace("percentile", "quantile")
        return replace(call, name=name, arguments=(order[0].value, *rest))

    # Each continues from a word or symbol of `_SPECIAL_FORMS`. None means that it was only a name.

    def _after_null(self) -> Expression:
        return NULL

    def _after_truth(self) -> Expression:
        return Constant("boolean", self._prev.text.lower())

    def _after_default(self) -> Expression:
        return nodes.Default()

    def _after_lambda(self) -> Expression:
        names = self._until(":", self._name)
        return nodes.Lambda(names, self._required())

    def _after_map(self) -> None:
        if self._word() in ("{", "("):
            refuse("MAP")

    def _after_dot(self) -> Expression | None:
        return Constant("number", f".{self._prev.text}") if self._match(TokenType.NUMBER) else None

    def _after_hash(self) -> Expression:
        return nodes.Position(self._whole_number())

    @cached_property
    def _marks(self) -> dict[int, dict[int, int]]:
        """For each statement's tokens, the number of the `?` at each offset."""
        return {}

    def _after_mark(self) -> Expression:
        if (numbers := self._marks.get(id(self._tokens))) is None:
            marks = (it.start for it in self._tokens if it.token_type == TokenType.PLACEHOLDER)
            numbers = self._marks[id(self._tokens)] = {at: n for n, at in enumerate(marks, 1)}
        return nodes.Parameter(str(numbers[self._prev.start]))

    def _after_dollar(self) -> Expression:
        if self._curr.token_type == TokenType.NUMBER:
            return nodes.Parameter(str(self._whole_number()))
        return nodes.Parameter(self._name(even_reserved=True).lower())

    def _after_star(self) -> Star:
        def column() -> Name:
            parts = [self._name()]
            while self._accept("."):
                parts.append(self._name())
            return Name(tuple(parts))

        def aliased(value: Expression) -> Item:
            self._expect("as")
            return Item(value, self._name())

        def listed(keyword: str, member: Callable[[], T]) -> tuple[T, ...]:
            if not self._accept(keyword):
                return ()
            return self._until(")", member) if self._accept("(") else (member(),)

        return Star(
            exclude=listed("exclude", column),
            replace=listed("replace", lambda: aliased(self._required())),
            rename=listed("rename", lambda: aliased(column())),
        )

    def _after_columns(self) -> Expression | None:
        if not self._accept("("):
            return None
        chosen = self._arrow_lambda() or self._required()
        self._expect(")")
        if isinstance(chosen, Constant) and chosen.kind == "string":
            chosen = Star(pattern=chosen.text)
        if not isinstance(chosen, Star):
            chosen = Star(chooser=chosen)
        return replace(chosen, spreads=True)

    def _after_bracket(self) -> Expression:
        first = self._optional(Level.OR)
        if first is not None and self._accept("for"):
            return self._comprehension(first)
        if first is not None and not self._accept(",") and self._word() != "]":
            self._fail('"," or "]"')
        return operator("list_value", *filter(None, [first]), *self._until("]", self._required))

    def _comprehension(self, body: Expression) -> Expression:
        names = self._until("in", self._name)
        values = self._required()
        if self._accept("if"):
            if len(names) > 1:
                refuse("a list comprehension with both an index and a condition")
            values = Call("list_filter", (values, nodes.Lambda(names, self._required())))
        self._expect("]")
        return Call("list_apply", (values, nodes.Lambda(names, body)))

    def _after_brace(self) -> Expression:
        def field() -> tuple[str, Expression]:
            name = self._string() if self._curr.token_type in STRINGS else self._name()
            self._expect(":")
            return name, self._required()

        if self._word() == "}":
            self._fail("a field")
        names, values = zip(*self._until("}", field), strict=True)
        return Call("struct_pack", values, names)

    def _after_array(self) -> Expression:
        return self._after_bracket() if self._accept("[") else self._subquery("array")

    def _after_exists(self) -> Expression | None:
        return self._subquery("exists") if self._word() == "(" else None

    def _after_case(self) -> Expression:
        subject = self._optional(Level.OR)
        parts: list[Expression] = []
        while self._word() == "when" or not parts:
            self._expect("when")
            condition = self._required()
            self._expect("then")
            parts += [operator("=", subject, condition) if subject else condition, self._required()]
        parts.append(self._required() if self._accept("else") else NULL)
        self._expect("end")
        return operator("case", *parts)

    def _after_cast(self) -> Expression | None:
        tries = self._prev.text.lower() == "try_cast"
        if tries and self._word() != "(":
            return None
        self._expect("(")
        value = self._required()
        self._expect("as")
        to = self._type_name()
        self._expect(")")
        return Cast(value, to, tries)

    def _after_interval(self) -> Expression | None:
        is_text = self._curr.token_type in STRINGS
        if not (is_text or self._curr.token_type == TokenType.NUMBER or self._word() == "("):
            return None
        count = self._primary() or NULL
        if (unit := _INTERVAL_UNITS.get(self._word())) is None:
            if not is_text:
                self._fail("a unit of time")
            return Cast(count, nodes.TypeName("interval"))
        self._advance()
        if self._word() == "to":
            refuse("INTERVAL with two units")
        amount: Expression = Cast(count, nodes.TypeName("double"))
        if unit not in ("seconds", "milliseconds"):
            is_long = unit in ("hours", "minutes", "microseconds")
            amount = Cast(Call("trunc", (amount,)), nodes.TypeName("bigint" if is_long else "int"))
        return Call(f"to_{unit}", (amount,))

    def _after_extract(self) -> Expression | None:
        if self._word() != "(" or self._word(2) != "from":
            return None
        part = Constant("string", self._next.text.lower())
        self._advance(3)
        return self._closed("date_part", part, self._required())

    def _after_position(self) -> Expression | None:
        if not self._accept("("):
            return None
        needle = self._required(Level.OTHER)
        self._expect("in")
        return self._closed("position", needle, self._required(Level.OTHER))

    def _after_substring(self) -> Expression | None:
        if not self._accept("("):
            return None
        text = self._required()
        if self._accept(","):
            return Call("substring", (text, *self._until(")", self._required)))
        start = self._required() if self._accept("from") else Constant("number", "1")
        length = [self._required()] if self._accept("for") else []
        return self._closed("substring", text, start, *length)

    def _after_trim(self) -> Expression | None:
        if not self._accept("("):
            return None
        name = {"leading": "ltrim", "trailing": "rtrim", "both": "trim"}.get(self._word())
        self._advance(name is not None)
        first = self._optional(Level.OR)
        given = [] if first is None else [first]
        if self._accept("from"):
            return self._closed(name or "trim", self._required(), *given)
        rest = [self._required()] if given and self._accept(",") else []
        return self._closed(name or "trim", *given, *rest)

    def _closed(self, name: str, *arguments: Expression) -> Expression:
        self._expect(")")
        return Call(name, arguments)


def _spelled_out(name: str, arguments: list[Expression]) -> tuple[str, list[Expression]]:
    """A call that stands for another."""
    match name, arguments:
        case "count", [Star(spreads=False)]:
            return "count_star", []
        case "regexp_split_to_table", _:
            return "unnest", [Call("regexp_split_to_array", tuple(arguments))]
        case "generate_subscripts", [values, Constant("number", "1")]:
            length = Call("len", (values,))
            return "unnest", [Call("generate_series", (Constant("number", "1"), length))]
    return name, arguments


_SPECIAL_FORMS: dict[str, Callable[[Operands], Expression | None]] = {
    ".": Operands._after_dot,
    "#": Operands._after_hash,
    "?": Operands._after_mark,
    "$": Operands._after_dollar,
    "*": Operands._after_star,
    "[": Operands._after_bracket,
    "{": Operands._after_brace,
    "true": Operands._after_truth,
    "false": Operands._after_truth,
    "try_cast": Operands._after_cast,
    "null": Operands._after_null,
    "default": Operands._after_default,
    "lambda": Operands._after_lambda,
    "map": Operands._after_map,
    "columns": Operands._after_columns,
    "array": Operands._after_array,
    "exists": Operands._after_exists,
    "case": Operands._after_case,
    "cast": Operands._after_cast,
    "interval": Operands._after_interval,
    "extract": Operands._after_extract,
    "position": Operands._after_position,
    "substring": Operands._after_substring,
    "trim": Operands._after_trim,
}
