"""Which columns say who a row belongs to."""

from collections.abc import Collection, Iterator

from marutsuke.sheets.formats import NAME_PARTS, find_column
from marutsuke.sheets.headers import Role, mostly_ids, role_of
from marutsuke.sheets.layout import SAMPLE_ROWS
from marutsuke.sheets.table import Table

NOBODY = {"", "anonymous", "匿名"}  # Microsoft Forms fills the email column with these.


def roles_in(table: Table) -> list[Role | None]:
    return [Role.OTHER if table.format.ignores(it) else role_of(it) for it in table.headers]


def guess_ids(table: Table, known: Collection[str] = ()) -> tuple[int, ...]:
    """The best id columns. `known` are the ids of an earlier upload, which these should match."""
    choices = list(_id_choices(table, roles_in(table)))

    def cells(ids: tuple[int, ...]) -> Iterator[list[str]]:
        return ([row.cells[at].strip() for at in ids] for row in table.rows)

    # One kind of id can equal another by chance, so the most matches decide, not the first.
    matches = {ids: sum("-".join(it) in known for it in cells(ids)) for ids in choices if known}
    if any(matches.values()):
        return max(matches, key=matches.__getitem__)
    # In an LMS the school's own number is optional. In a teacher's sheet a gap is a mistake.
    complete = (ids for ids in choices if table.format.attempts and all(map(all, cells(ids))))
    return next(complete, choices[0] if choices else ())


def guess_name(table: Table, ids: tuple[int, ...]) -> int | None:
    named = [at for at in _having(table, roles_in(table), Role.NAME) if at not in ids]
    return next(iter(named or name_parts(table)), None)


def name_parts(table: Table) -> tuple[int, ...]:
    """The two columns of a name that is split, in the order in which they are joined."""
    first, second = (find_column(table.headers, part) for part in NAME_PARTS)
    return () if first is None or second is None else (first, second)


def _id_choices(table: Table, roles: list[Role | None]) -> Iterator[tuple[int, ...]]:
    def having(role: Role) -> list[int]:
        return _having(table, roles, role)

    # A "No." at the far left counts rows; the 番号 that goes with 組 follows it.
    group = (*having(Role.YEAR)[:1], *having(Role.CLASS)[:1])
    seats = [at for at in having(Role.SEAT) if group and at > group[-1]] or having(Role.SEAT)
    yield from ((at,) for at in having(Role.STUDENT_ID) + having(Role.ID))
    if group and seats:
        yield (*group, seats[0])
    yield from ((at,) for at in having(Role.ACCOUNT) + seats[:1])
    used = [at for at in range(len(roles)) if any(_values(table, at))]
    if (
        len(used) > 1
        and roles[used[0]] in (None, Role.NAME)
        and mostly_ids(_values(table, used[0]))
    ):
        yield (used[0],)
    if table.format.attempts:  # Row numbers would count a second attempt as another student.
        yield from filter(None, [name_parts(table), tuple(having(Role.NAME)[:1])])


def _having(table: Table, roles: list[Role | None], role: Role) -> list[int]:
    found = [at for at, it in enumerate(roles) if it is role]
    return [at for at in found if not NOBODY.issuperset(_values(table, at))]


def _values(table: Table, column: int) -> list[str]:
    return [row.cells[column].strip() for row in table.rows[:SAMPLE_ROWS]]
