"""Reads sqlglot's tree of a statement."""

from dataclasses import replace

from sqlglot import exp

from kote.errors import ParserException
from kote.messages import refuse
from kote.sql.syntax import statements
from kote.sql.syntax.nodes import Expression, Item, Join, Query, Source, TableName, TypeName
from kote.sql.syntax.query_reading import (
    read_common_tables,
    read_query,
    read_source,
    read_table_name,
)
from kote.sql.syntax.statements import IfPresent, Key, OnConflict, Statement
from kote.sql.syntax.trees import (
    Parsed,
    carried,
    clauses,
    expression_of,
    incomplete,
    item_of,
    name_of,
    optional_expression,
)


def read_statement(tree: exp.Expr) -> Statement:
    match tree:
        case Parsed():
            statement: Statement = tree.this
            return statement
        case exp.Create():
            return _create(tree)
        case exp.Drop():
            return _drop(tree)
        case exp.Insert():
            return _insert(tree)
        case exp.Update() | exp.Delete():
            return _change(tree)
        case exp.TruncateTable():
            tables = clauses(tree, "expressions")[0]
            if len(tables) != 1:
                raise incomplete("one table after TRUNCATE")
            return statements.Change(read_table_name(tables[0]), tables[0].name)
    return read_query(tree)


def _name_and_columns(tree: exp.Expr) -> tuple[TableName, list[exp.Expr]]:
    if isinstance(tree, exp.Schema):
        return read_table_name(tree.this), tree.expressions
    return read_table_name(tree), []


def _create(tree: exp.Create) -> Statement:
    kind, subject, query, replaces, keeps, is_unique, properties = clauses(
        tree, "kind", "this", "expression", "replace", "exists", "unique", "properties"
    )
    for each in properties.expressions if properties else ():
        if not isinstance(each, exp.TemporaryProperty):
            refuse(f"{each.key.removesuffix('property').upper() or 'WITH'} in CREATE {kind}")
    if_present: IfPresent = "replace" if replaces else "keep" if keeps else "fail"
    if kind == "INDEX":
        name, table, parameters = clauses(subject, "this", "table", "params")
        if not name:
            raise incomplete("the index's name")
        columns = tuple(map(name_of, clauses(parameters, "columns")[0] or ()))
        return statements.CreateIndex(
            name.name, if_present, read_table_name(table), columns, bool(is_unique)
        )
    if kind not in ("TABLE", "VIEW"):
        refuse(f"CREATE {kind}")
    name, members = _name_and_columns(subject)
    is_temporary = bool(properties) or "temp" in map(str.lower, name.parts[:-1])
    if not query and kind == "TABLE":
        return replace(_create_table(name, if_present, members), is_temporary=is_temporary)
    if not all(isinstance(member, exp.Identifier) for member in members):
        raise incomplete("only the names of columns before AS")
    names = tuple(map(name_of, members))
    return statements.CreateFromQuery(
        kind.lower(), name, if_present, names, read_query(query), is_temporary
    )


def _create_table(
    name: TableName, if_present: IfPresent, members: list[exp.Expr]
) -> statements.CreateTable:
    columns: list[statements.ColumnDefinition] = []
    keys: list[Key] = []
    checks: list[Expression] = []

    def constrain(rule: exp.Expr, column: tuple[str, ...] = ()) -> None:
        match rule:
            case exp.Constraint():
                for each in rule.expressions:
                    constrain(each)
            case exp.PrimaryKeyColumnConstraint():
                keys.append(Key(column, is_primary=True))
            case exp.PrimaryKey():
                keys.append(Key(tuple(map(name_of, rule.expressions)), is_primary=True))
            case exp.UniqueColumnConstraint():
                listed = clauses(rule, "this")[0]
                keys.append(Key(tuple(map(name_of, listed.expressions)) if listed else column))
            case exp.CheckColumnConstraint():
                checks.append(expression_of(clauses(rule, "this")[0]))
            case exp.NotNullColumnConstraint():
                columns[-1] = replace(columns[-1], not_null=not rule.args.get("allow_null"))
            case exp.DefaultColumnConstraint():
                columns[-1] = replace(columns[-1], default=expression_of(rule.this))
            case exp.Identifier():
                raise ParserException(f'Parser Error: the column "{rule.name}" needs a type')
            case exp.Reference() | exp.ForeignKey():
                refuse("FOREIGN KEY")
            case _:
                refuse(f"the constraint {rule.key.removesuffix('columnconstraint').upper()}")

    for member in members:
        if not isinstance(member, exp.ColumnDef):
            constrain(member)
            continue
        _, kind, constraints = clauses(member, "this", "kind", "constraints")
        if not kind:
            refuse("a generated column")
        columns.append(statements.ColumnDefinition(member.name, carried(kind, TypeName)))
        for constraint in constraints or ():
            constrain(constraint.kind, (member.name,))
    if not columns:
        raise incomplete("the table's columns")
    return statements.CreateTable(name, if_present, tuple(columns), tuple(keys), tuple(checks))


def _drop(tree: exp.Drop) -> Statement:
    kind, names, if_exists, *_ = clauses(tree, "kind", "tables", "exists", "cascade", "restrict")
    if kind not in ("TABLE", "VIEW", "INDEX"):
        refuse(f"DROP {kind}")
    if len(names) != 1:
        refuse("DROP of several objects at once")
    return statements.Drop(kind.lower(), read_table_name(names[0]), bool(if_exists))


def _returning(tree: exp.Expr | None) -> tuple[Item, ...]:
    return tuple(map(item_of, clauses(tree, "expressions")[0])) if tree else ()


def _insert(tree: exp.Insert) -> Statement:
    target, rows, by_name, is_default, returning, with_, *_ = clauses(
        tree,
        *("this", "expression", "by_name", "default", "returning", "with_"),
        *("alternative", "conflict"),
    )
    name, columns = _name_and_columns(target)
    if alias := target.args.get("alias"):
        columns = alias.columns
    query = None if is_default else read_query(rows)
    if query and with_:
        query = Query(query, read_common_tables(with_))
    names = tuple(map(name_of, columns))
    on_conflict = _on_conflict(tree)
    return statements.Insert(name, names, query, bool(by_name), _returning(returning), on_conflict)


def _on_conflict(insert: exp.Insert) -> OnConflict | None:
    alternative, conflict = insert.args.get("alternative"), insert.args.get("conflict")
    if alternative:
        if conflict or alternative.upper() not in ("IGNORE", "REPLACE"):
            raise incomplete("one of OR IGNORE, OR REPLACE and ON CONFLICT")
        return OnConflict("nothing" if alternative.upper() == "IGNORE" else "replace")
    if not conflict:
        return None
    action, key, assignments, where = clauses(
        conflict, "action", "conflict_keys", "expressions", "where"
    )
    if not assignments and (where or not action or action.name.upper() != "DO NOTHING"):
        raise incomplete("DO NOTHING or DO UPDATE SET after ON CONFLICT")
    table = insert.this.this if isinstance(insert.this, exp.Schema) else insert.this
    return OnConflict(
        "update" if assignments else "nothing",
        tuple(map(name_of, key or ())),
        tuple(carried(each, Item) for each in assignments or ()),
        optional_expression(where),
        table.alias,
    )


def _change(tree: exp.Update | exp.Delete) -> Statement:
    table, assignments, from_, using, where, returning, with_ = clauses(
        tree, "this", "expressions", "from_", "using", "where", "returning", "with_"
    )
    if not table or (isinstance(tree, exp.Update) and not assignments):
        raise incomplete("SET" if table else "a table")
    clauses(table, "this", "db", "catalog", "alias")
    source: Source | None = None
    for other in map(read_source, [from_.this] if from_ else using or ()):
        source = Join(source, other) if source else other
    return statements.Change(
        read_table_name(table),
        table.alias_or_name,
        tuple(carried(each, Item) for each in assignments or ()),
        source,
        optional_expression(where),
        _returning(returning),
        read_common_tables(with_),
    )
