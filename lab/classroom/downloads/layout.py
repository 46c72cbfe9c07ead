"""Divides a download into submissions, and credits each to the student whom its path names.

With no student named, the id in its answer sheet decides. In doubt, nobody is credited.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from lab.classroom.downloads.files import File
from lab.classroom.downloads.roll import Roll, agreed, stamp_on
from lab.classroom.downloads.submission import functions_in, is_code, is_sheet, stated_id
from lab.core.errors import listed

MAX_WRAPPERS = 4
_ENDING = re.compile(r"(\.(?:py|ipynb|ya?ml|md|pdf|docx?|html|csv|zip))?(\.txt)?$", re.IGNORECASE)
# What is left of `007_solution (1)` or `solution-1` without these says whose file it is.
_ROLE_OR_COPY = re.compile(
    r"(?<![a-z])(solution|answer|question|data|experiment|assignment|task)s?(?![a-z])(-\d$)?"
    r"|\(\d+\)$",
    re.IGNORECASE,
)
_RENAME = "Put the student's id in its name, and check it again."


@dataclass(frozen=True)
class Bundle:
    """The files of one submission."""

    label: str
    files: list[File]
    depth: int = 0  # how many folders at the top of each path hold other students' work too
    student: str | None = None
    remark: str = ""  # on whose it is
    might_be: tuple[str, ...] = ()
    by_sheet: bool = False  # only its answer sheet says whose it is


def is_one_students(files: Sequence[File], roll: Roll) -> bool:
    """Whether there is a handout's file at the top, and no sign of a classmate."""
    names = {str(file.path) for file in files}
    if names.isdisjoint({"solution.py", "solution.ipynb", "answers.yaml"}):
        return False
    if any(len(file.path.parts) == 2 and file.name == "solution.py" for file in files):
        return False
    bundles = divide(files, roll)
    return len(_identities(bundles, roll)) < 2 and ("answers.yaml" in names or not _rivals(bundles))


def _rivals(bundles: Sequence[Bundle]) -> bool:
    """Whether several scripts at the top, under other names, write what solution.py writes."""
    functions = {
        bundle.label: functions_in(file)
        for bundle in bundles
        for file in bundle.files
        if is_code(file) and len(file.path.parts) == 1
    }
    own = functions.pop("", set())
    return sum(not own.isdisjoint(theirs) for theirs in functions.values()) > 1


def divide(files: Sequence[File], roll: Roll, depth: int = 0, alone: bool = True) -> list[Bundle]:
    """A bundle for each folder or owner of files. A folder of several students is opened."""
    groups = defaultdict[str, list[File]](list)
    for file in files:
        groups[_owner(file, depth, roll)].append(file)
    with_work = [label for label, group in groups.items() if any(map(_is_work, group))]
    bundles = []
    for label, group in groups.items():
        bundle = Bundle(label, group, depth)
        bundles += _opened(bundle, roll, alone and with_work == [label]) or [bundle]
    return bundles


def _opened(folder: Bundle, roll: Roll, alone: bool) -> list[Bundle]:
    """The bundles inside, if this is a folder of a class or a section, and not a student's."""
    depth = folder.depth + 1
    if depth > MAX_WRAPPERS or any(len(file.path.parts) <= depth for file in folder.files):
        return []
    if _is_plainly_owned(folder, roll):
        return []
    inside = divide(folder.files, roll, depth, alone)
    work = [bundle for bundle in inside if any(map(_is_work, bundle.files))]
    several = len(_identities(work, roll)) > 1
    # Where all the work is in one folder with none of its own, unlike names are proof enough.
    named_apart = len(work) > 1 and all(bundle.label for bundle in work)
    is_wrapper = named_apart and alone and not roll.mentions(folder.label)
    has_neighbours = named_apart and any(_is_plainly_owned(bundle, roll) for bundle in work)
    wraps_one = len(inside) == 1 and _is_plainly_owned(inside[0], roll)
    return inside if several or is_wrapper or has_neighbours or wraps_one else []


def _identities(bundles: Sequence[Bundle], roll: Roll) -> set[str]:
    """As many different values as there are signs of different students."""
    identities = set()
    for bundle in bundles:
        stamped = bundle.label if stamp_on(bundle.files[0].path.parts[bundle.depth]) else ""
        identities.add(agreed(_mentions(bundle, roll)[0]) or stamped or _stated(bundle))
    return identities - {""}


def _is_plainly_owned(bundle: Bundle, roll: Roll) -> bool:
    return bool(roll.called(bundle.label) or stamp_on(bundle.files[0].path.parts[bundle.depth]))


def _is_work(file: File) -> bool:
    return is_code(file) or is_sheet(file)


def _owner(file: File, depth: int, roll: Roll) -> str:
    """The part of a name that says whose the file or folder is. `solution (1).py` has none."""
    name = file.path.parts[depth]
    if stamp := stamp_on(name):
        # A student's own `hw_3_20270115_007.py` looks like Canvas's stamp, too.
        lookalike = stamp.user and not roll.mentions_in_stamp(stamp) and roll.mentions(name)
        if not lookalike:
            return stamp.owner
    stem = _ENDING.sub("", name, count=1)
    is_folder = depth + 1 < len(file.path.parts)
    return stem if is_folder or roll.called(stem) else _bare(stem)


def _bare(stem: str) -> str:
    return _ROLE_OR_COPY.sub("", stem).strip(" _-.")


def _stated(bundle: Bundle) -> str:
    stated = {stated_id(file) for file in bundle.files} - {""}
    return stated.pop() if len(stated) == 1 else ""


def _mentions(bundle: Bundle, roll: Roll, above: str = "") -> tuple[list[set[str]], bool]:
    """Whom the paths mention, and whether they do so plainly: in a stamp, or as a whole name.

    The outermost plain mention is the only one that counts.
    """
    files = [file for file in bundle.files if _is_work(file)] or bundle.files
    names = [above, *(name for file in files for name in file.path.parts[bundle.depth :])]
    loose: list[set[str]] = []
    for name in dict.fromkeys(names):
        if stamp := stamp_on(name):
            mentions = roll.mentions_in_stamp(stamp)
            if agreed(mentions) and not loose:
                return mentions, True
            loose += mentions
            name = name.removeprefix(stamp.text)
        stem = _ENDING.sub("", name, count=1)
        if students := roll.called(name) or roll.called(stem) or roll.called(_bare(stem)):
            if len(students) == 1 and not loose:
                return [students], True
            loose.append(students)
        else:
            loose += roll.mentions(_bare(stem))
    return loose, False


def credited(bundle: Bundle, roll: Roll, above: str = "") -> Bundle:
    """The bundle with its student, or with the reason why it has none.

    `above` is the name of the folder that holds it, when that is one student's.
    """
    mentions, plainly = _mentions(bundle, roll, above)
    named, stated = agreed(mentions), agreed([roll.with_id(_stated(bundle))])
    bears = f"Its answer sheet bears the id {stated}"
    if named and stated in (None, named):
        return replace(bundle, student=named)
    if named and plainly:
        return replace(bundle, student=named, remark=f"{bears}.")

    candidates = set[str]().union(*mentions) or roll.hinted(bundle.label)
    if stated and (not candidates or all(stated in each for each in mentions or [candidates])):
        return replace(bundle, student=stated, by_sheet=True)
    who = listed([f"{id_} {roll.by_id[id_].name}".strip() for id_ in sorted(candidates)], 4)
    if stated:
        reason = f"{bears}, but its name suggests {who}."
    elif mentions:
        reason = f"Its name fits more than one student: {who}."
    else:
        reason = "It bears no id or full name from the roster."
    might_be = tuple(sorted(candidates | {stated} if stated else candidates))
    return replace(bundle, remark=f"{reason} {_RENAME}", might_be=might_be)


def credit_class(bundles: Sequence[Bundle], roll: Roll) -> list[Bundle]:
    """At most one bundle for each student, and then those that are nobody's."""
    bundles = [credited(bundle, roll) for bundle in bundles]
    claims = Counter(bundle.student for bundle in bundles if any(map(_is_work, bundle.files)))
    students: dict[str, Bundle] = {}
    nobodys = []
    for bundle in bundles:
        id_ = bundle.student
        if id_ is None:
            nobodys.append(bundle)
        elif bundle.by_sheet and claims[id_] > 1:  # a copied sheet carries its id along
            remark = f"{claims[id_]} submissions bear the id {id_}. {_RENAME}"
            nobodys.append(replace(bundle, student=None, remark=remark, might_be=(id_,)))
        elif earlier := students.get(id_):
            remark = earlier.remark or bundle.remark
            students[id_] = replace(earlier, files=earlier.files + bundle.files, remark=remark)
        else:
            students[id_] = bundle
    return [*students.values(), *nobodys]
