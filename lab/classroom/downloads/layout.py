"""Divides a download into submissions: one for each folder, or for files that are named alike."""

from collections import defaultdict
from collections.abc import Sequence

from lab.classroom.downloads.contents import functions_in
from lab.classroom.downloads.credit import Bundle, called_by, course_pages_stamp, signs_in_paths
from lab.classroom.downloads.files import File
from lab.classroom.downloads.names import bare, stamp_on, stem
from lab.classroom.downloads.roll import Roll, agreed

MAX_WRAPPERS = 4


def divide(files: Sequence[File], roll: Roll, depth: int = 0, alone: bool = True) -> list[Bundle]:
    """A folder that holds several students' work, as that of a section does, is divided too."""
    groups = defaultdict[str, list[File]](list)
    for file in files:
        groups[_label(file, depth, roll)].append(file)
    entries = [Bundle(label, own[0].path.parts[depth], own, depth) for label, own in groups.items()]
    alone = alone and sum(bool(entry.work) for entry in entries) == 1

    bundles = []
    for entry in entries:
        is_folder = all(len(file.path.parts) > depth + 1 for file in entry.files)
        may_open = is_folder and depth < MAX_WRAPPERS and not _is_personal(entry, roll)
        is_wrapper = alone and not roll.mentions(entry.label)
        inside = divide(entry.files, roll, depth + 1, alone) if may_open else []
        bundles += inside if _are_several_students(inside, roll, is_wrapper) else [entry]
    return bundles


def is_one_students(files: Sequence[File], roll: Roll) -> bool:
    """Whether there is a handout's file at the top, and no sign of a classmate."""
    top = {file.name: file for file in files if len(file.path.parts) == 1}
    if top.keys().isdisjoint({"solution.py", "solution.ipynb", "answers.yaml"}):
        return False
    if any(file.path.parts[1:] == ("solution.py",) for file in files):
        return False
    if "answers.yaml" not in top:
        own = {name for file in top.values() if not bare(file.name) for name in functions_in(file)}
        if sum(bool(bare(file.name) and own & functions_in(file)) for file in top.values()) > 1:
            return False  # the other scripts write the same functions, so they are no helpers
    return not _are_several_students(divide(files, roll), roll, in_wrapper=False)


def _are_several_students(bundles: Sequence[Bundle], roll: Roll, in_wrapper: bool) -> bool:
    """A wrapper is a folder that holds all the work of a download, and names nobody."""
    work = [bundle for bundle in bundles if bundle.work]
    # Unlike names are proof enough in a list of students, where no plain solution.py lies.
    is_list = in_wrapper or any(_is_personal(bundle, roll) for bundle in work)
    if is_list and all(bundle.label for bundle in work):
        return len(work) > 1
    return len({_owner(bundle, roll) for bundle in work} - {""}) > 1


def _owner(bundle: Bundle, roll: Roll) -> str:
    stamped = bundle.label if stamp_on(bundle.name) else ""
    return stamped or agreed(signs_in_paths(bundle, roll)) or bundle.stated_id


def _is_personal(bundle: Bundle, roll: Roll) -> bool:
    return bool(stamp_on(bundle.name) or any(called_by(bundle.name, roll)))


def _label(file: File, depth: int, roll: Roll) -> str:
    """What the names of one student's files have in common."""
    name = file.path.parts[depth]
    if stamp := course_pages_stamp(name, roll):
        return stamp.owner
    is_folder = depth + 1 < len(file.path.parts)
    return stem(name) if is_folder or roll.called(stem(name)) else bare(name)
