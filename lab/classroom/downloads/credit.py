"""Whose work a submission is.

It is the student's whose id or full name it is called by. Otherwise it belongs to the one student
who fits every id and name in its paths and on its answer sheet. Otherwise it is nobody's.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from lab.classroom.downloads.contents import is_work, stated_id
from lab.classroom.downloads.files import File
from lab.classroom.downloads.names import Stamp, bare, stamp_on, stem, unstamped
from lab.classroom.downloads.roll import Roll, Sign, agreed
from lab.core.errors import listed

_REMEDY = "Put the student's id in its name and check it again, or check it alone with --student."


@dataclass(frozen=True)
class Bundle:
    """The files of one submission."""

    label: str
    name: str  # of its folder or its first file, in full
    files: list[File]
    depth: int = 0  # how many folders at the top of each path hold other students' work too
    student: str | None = None
    remark: str = ""  # on whose it is
    might_be: tuple[str, ...] = ()
    by_sheet: bool = False  # only its answer sheet says whose it is

    @property
    def work(self) -> list[File]:
        return list(filter(is_work, self.files))

    @property
    def stated_id(self) -> str:
        stated = set(map(stated_id, self.files)) - {""}
        return stated.pop() if len(stated) == 1 else ""


def course_pages_stamp(name: str, roll: Roll) -> Stamp | None:
    """A student's own `hw_3_20270115_007.py` only looks like one of Canvas's."""
    stamp = stamp_on(name)
    is_lookalike = stamp and stamp.user and not roll.mentions(stamp.name)
    return None if is_lookalike and roll.called(bare(unstamped(name))) else stamp


def called_by(name: str, roll: Roll) -> list[Sign]:
    """Whom a file or folder is called after: by a course page's stamp, or by its whole name."""
    if not (stamp := course_pages_stamp(name, roll)):
        return [roll.called(name) or roll.called(stem(name)) or roll.called(bare(name))]
    # Moodle's number may be an id by chance, so it counts only where no name can be compared.
    nameless = {id_ for id_ in roll.with_id(stamp.participant) if not roll.by_id[id_].name}
    return [*roll.mentions(stamp.name), roll.with_id(stamp.id) or nameless]


def signs_in_paths(bundle: Bundle, roll: Roll) -> list[Sign]:
    paths = [file.path.parts[bundle.depth :] for file in bundle.work or bundle.files]
    signs = []
    for name in {bundle.name}.union(*paths):
        signs += called_by(name, roll) + roll.mentions(bare(unstamped(name)))
    return list(filter(None, signs))


def credited(bundle: Bundle, roll: Roll) -> Bundle:
    """The bundle with its student, or with the reason why it has none."""
    stated = roll.with_id(bundle.stated_id)
    bears = f"Its answer sheet bears the id {bundle.stated_id}"
    if student := agreed(called_by(bundle.name, roll)):
        return replace(bundle, student=student, remark=f"{bears}." if stated - {student} else "")

    signs = signs_in_paths(bundle, roll)
    suggested = set[str]().union(*signs) or roll.hinted(bundle.label)
    if (signs or stated) and (student := agreed([*signs, suggested, stated])):
        return replace(bundle, student=student, by_sheet=not agreed(signs))

    who = listed([f"{id_} {roll.by_id[id_].name}".strip() for id_ in sorted(suggested)], 4)
    if stated and suggested:
        reason = f"{bears}, but its name suggests {who}."
    elif signs:
        reason = f"Its name fits more than one student: {who}."
    else:
        reason = "It bears no id or full name from the roster."
    might_be = tuple(sorted(suggested | stated))
    return replace(bundle, remark=f"{reason} {_REMEDY}", might_be=might_be)


def credit_class(bundles: Sequence[Bundle], roll: Roll) -> list[Bundle]:
    """At most one bundle for each student, and then those that are nobody's."""
    bundles = [credited(bundle, roll) for bundle in bundles]
    claims = Counter(bundle.student for bundle in bundles if bundle.work)
    students: dict[str, Bundle] = {}
    nobodys = []
    for bundle in bundles:
        id_ = bundle.student
        if id_ is None:
            nobodys.append(bundle)
        elif bundle.by_sheet and claims[id_] > 1:  # a copied sheet carries its id along
            remark = f"{claims[id_]} submissions bear the id {id_}. {_REMEDY}"
            nobodys.append(replace(bundle, student=None, remark=remark, might_be=(id_,)))
        elif earlier := students.get(id_):
            remark = earlier.remark or bundle.remark
            students[id_] = replace(earlier, files=earlier.files + bundle.files, remark=remark)
        else:
            students[id_] = bundle
    return [*students.values(), *nobodys]
