"""Operators, grouped by DuckDB's precedence."""

from enum import IntEnum, auto
from typing import Any

from sqlglot import exp
from sqlglot.tokenizer_core import TokenType

from kote.messages import refuse
from kote.sql.syntax.grammar.type_names import TypeNames
from kote.sql.syntax.nesting import MAX_NESTING, MAX_OPERATORS, too_deep
from kote.sql.syntax.nodes import (
    Call,
    Cast,
    Constant,
    Expression,
    Item,
    Query,
    Select,
    Subquery,
    TypeName,
    operator,
)
from kote.sql.syntax.query_reading import read_query
from kote.sql.syntax.trees import Parsed


class Level(IntEnum):
    """From the loosest to the tightest."""

    OR = auto()
    AND = auto()
    NOT = auto()
    IS = auto()
    COMPARISON = auto()
    PATTERN = auto()
    OTHER = auto()
    SUM = auto()
    PRODUCT = auto()
    POWER = auto()
    ZONE = auto()
    SIGN = auto()


_PATTERNS = ("between", "in", "like", "ilike", "glob", "similar to")
_FUNCTIONS = {
    "==": "=",
    "!=": "<>",
    "^": "**",
    "~~": "like",
    "~~*": "ilike",
    "~~~": "glob",
    "~": "regexp_full_match",
    "similar to": "regexp_full_match",
    "^@": "starts_with",
    "&&": "list_has_any",
    "@>": "list_has_all",
    "<->": "list_distance",
    "<=>": "list_cosine_distance",
}
_NEGATED = {"!~": "~", "!~~": "~~", "!~~*": "~~*"}
_LEVELS = {
    "or": Level.OR,
    "and": Level.AND,
    **dict.fromkeys(("is", "isnull", "notnull"), Level.IS),
    **dict.fromkeys(("=", "==", "<>", "!=", "<", "<=", ">", ">="), Level.COMPARISON),
    **dict.fromkeys(_PATTERNS, Level.PATTERN),
    **dict.fromkeys(("||", "&", "|", "<<", ">>", "~", "~~", "~~*", "~~~", *_NEGATED), Level.OTHER),
    **dict.fromkeys(("^@", "&&", "@>", "<@", "<->", "<=>", "->", "->>"), Level.OTHER),
    **dict.fromkeys(("+", "-"), Level.SUM),
    **dict.fromkeys(("*", "/", "//", "%"), Level.PRODUCT),
    **dict.fromkeys(("^", "**"), Level.POWER),
    **dict.fromkeys(("at", "collate"), Level.ZONE),
}
_OPPOSITES = {"=": "<>", "<>": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
QUERY_WORDS = (
    "select",
    "with",
    "values",
    "from",
    "table",
    "describe",
    "summarize",
    "pivot",
    "unpivot",
)
_QUERY_SUFFIXES = ("union", "intersect", "except", "order by", "limit", "offset", ")")


class Operators(TypeNames):
    _depth: float = 0

    def _operand(self) -> Expression | None:
        raise NotImplementedError

    # sqlglot's clauses ask for expressions at these levels.
    def _carried(self, level: Level) -> exp.Expr | None:
        found = self._optional(level)
        return None if found is None else Parsed(this=found)

    def _parse_disjunction(self) -> exp.Expr | None:
        return self._carried(Level.OR)

    _parse_assignment = _parse_disjunction

    def _parse_bitwise(self) -> exp.Expr | None:
        return self._carried(Level.OTHER)

    def _parse_term(self, *_: Any, **__: Any) -> exp.Expr | None:
        return self._carried(Level.SUM)

    def _parse_factor(self, *_: Any, **__: Any) -> exp.Expr | None:
        return self._carried(Level.SIGN)

    def _required(self, level: int = Level.OR) -> Expression:
        found = self._optional(level)
        if found is None:
            self._fail("an expression")
        return found

    def _optional(self, least: int) -> Expression | None:
        """An expression whose operators all bind at least as tightly as `least`."""
        outer = self._depth
        self._descend()
        try:
            left = self._prefixed()
            while left is not None:
                word, level = self._infix()
                if level < least:
                    break
                self._descend(MAX_NESTING / MAX_OPERATORS)
                left = self._continued(left, word, level)
            return left
        finally:
            self._depth = outer

    def _descend(self, levels: float = 1) -> None:
        self._depth += levels
        if self._depth > MAX_NESTING:
            raise too_deep()

    def _prefixed(self) -> Expression | None:
        word = self._word()
        if word not in ("not", "-", "+", "~", "@"):
            return self._operand()
        self._advance()
        if word == "not":
            return operator("not", self._required(Level.NOT))
        if word in ("~", "@"):
            return operator("abs" if word == "@" else word, self._required(Level.SUM))
        value = self._required(Level.SIGN)
        if word == "-" and isinstance(value, Constant) and value.kind == "number":
            is_negative = value.text.startswith("-")
            return Constant("number", value.text[1:] if is_negative else f"-{value.text}")
        return operator(word, value)

    def _infix(self) -> tuple[str, int]:
        """The operator that comes next, and its level, or else 0."""
        word = self._word()
        if word == "not":
            after = self._word(1)
            return word, Level.IS if after == "null" else Level.PATTERN * (after in _PATTERNS)
        if word == "at" and self._word(1) != "time":
            return word, 0
        if word == "%" and (not self._next or self._word(1) in (")", "offset")):
            return word, 0  # LIMIT 10%
        return word, _LEVELS.get(word, 0)

    def _continued(self, left: Expression, word: str, level: int) -> Expression:
        self._advance()
        if level <= Level.AND:
            operands = [left, self._required(level + 1)]
            while self._accept(word):
                operands.append(self._required(level + 1))
            return operator(word, *operands)
        if level == Level.IS:
            return self._test(left, word)
        if word == "not":
            return operator("not", self._continued(left, self._word(), level))
        if word == "in":
            return self._membership(left)
        if level == Level.ZONE:
            if word == "collate":
                refuse("COLLATE")
            self._expect("time", "zone")
            return Call("timezone", (self._required(level + 1), left))
        if word in ("->", "->>"):
            refuse(f"the JSON operator {word}")
        name = _FUNCTIONS.get(_NEGATED.get(word, word), word)
        if level == Level.COMPARISON and self._word() in ("any", "some", "all"):
            return self._quantified(left, name)
        operands = [left, self._required(Level.COMPARISON if word == "between" else level + 1)]
        if word == "between":
            self._expect("and")
            operands.append(self._required(level + 1))
        elif name in ("like", "ilike") and self._accept("escape"):
            operands.append(self._required(level + 1))
        if level in (Level.COMPARISON, Level.PATTERN) and self._infix()[1] == level:
            self._fail()  # These do not chain.
        if word == "<@":
            return operator("list_has_all", *reversed(operands))
        applied = operator(name, *operands)
        return operator("not", applied) if word in _NEGATED else applied

    def _test(self, value: Expression, word: str) -> Expression:
        negated = word in ("not", "notnull") or (word == "is" and self._accept("not"))
        if word in ("isnull", "notnull") or self._accept("null") or self._accept("unknown"):
            test = operator("is_null", value)
        elif self._accept("distinct", "from"):
            test, negated = operator("is_same", value, self._required(Level.IS + 1)), not negated
            if self._infix()[1] == Level.IS:
                self._fail()
        elif (truth := self._word()) in ("true", "false"):
            self._advance()
            test = operator("is_same", Cast(value, TypeName("boolean")), Constant("boolean", truth))
        else:
            self._fail("NULL, TRUE, FALSE or DISTINCT FROM")
        return operator("not", test) if negated else test

    def _membership(self, value: Expression) -> Expression:
        if self._starts_subquery():
            return self._subquery("any", value)
        if not self._accept("("):
            return operator("contains", self._required(Level.SIGN), value)
        if self._word() == ")":
            self._fail("an expression")
        return operator("in", value, *self._until(")", self._required))

    def _quantified(self, value: Expression, comparison: str) -> Expression:
        is_all = self._word() == "all"
        self._advance()
        comparison = _OPPOSITES[comparison] if is_all else comparison
        if self._starts_subquery():
            found = self._subquery("any", value, comparison)
        else:
            elements = Call("unnest", (self._required(Level.SIGN),))
            found = Subquery("any", Query(Select((Item(elements),))), "...", value, comparison)
        return operator("not", found) if is_all else found

    def _starts_subquery(self) -> bool:
        """Whether the parenthesis here holds a query, not an expression that starts with one."""
        opened = 0
        while self._word(opened) == "(":
            opened += 1
            if opened > MAX_NESTING:
                raise too_deep()
        if opened == 0 or self._word(opened) not in QUERY_WORDS:
            return False
        if self._word(opened) == "values" and self._word(opened + 1) != "(":
            return False
        depth = opened
        for index in range(self._index + opened, len(self._tokens)):
            if opened == 1:
                break
            kind = self._tokens[index].token_type
            depth += (kind == TokenType.L_PAREN) - (kind == TokenType.R_PAREN)
            if depth < opened:
                opened = depth
                if self._word(index + 1 - self._index) not in _QUERY_SUFFIXES:
                    return False
        return True

    def _subquery(
        self, kind: Any, operand: Expression | None = None, comparison: str = "="
    ) -> Subquery:
        self._expect("(")
        start = self._curr.start
        tree = self._parse_select(nested=True, parse_subquery_alias=False)
        query = read_query(self._parse_query_modifiers(self._parse_set_operations(tree)))
        text = self.sql[start : self._prev.end + 1]
        self._expect(")")
        return Subquery(kind, query, text, operand, comparison)
