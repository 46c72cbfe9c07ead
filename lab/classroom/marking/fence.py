"""What a student's code may touch, and whether this machine can hold it to that."""

import ctypes
import os
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from lab.classroom.child.confine import SECCOMP
from lab.core.errors import InputError

LAB = Path(__file__).resolve().parents[2]
# What compiled libraries, dates and figures need of the system.
_SYSTEM = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache"),
    *("/usr/share/zoneinfo", "/usr/share/fonts", "/dev/urandom", "/sys/devices/system/cpu"),
)


class MachineError(InputError):
    """A failure of the checker or the machine, which must never become a student's mark."""

    def __init__(self, cause: str, at: Any = ()) -> None:
        ending = " Nothing was marked."
        super().__init__(cause.removesuffix(ending) + ending)  # a worker's error is made twice


@dataclass(frozen=True)
class Fence:
    trust: bool = False  # go on even where the kernel has no fence
    user: str | None = None  # an account to run the code under, which is a fence of another kind
    private: tuple[Path, ...] = ()  # kept out of reach even inside Python's installation

    @property
    def needs_kernel(self) -> bool:
        return not (self.trust or self.user)

    def require(self) -> None:
        """Refuse, before any marking, if the code cannot be run as safely as was asked."""
        if self.needs_kernel and (lack := kernel_lacks()):
            raise InputError(
                f"The students' code cannot be confined here: {lack}. It could read the key, and "
                "read or change any of your files. Mark on Linux 5.13 or later, or give --trust "
                "to run it unconfined. Nothing was marked."
            )
        check_temporary_disk()
        if account := self.account():
            for path in self.private:
                if _can(account, "-r", path / "key.json") or _can(account, "-w", path):
                    raise MachineError(
                        f"The user {self.user} can reach {path}. Run chmod 700 on it."
                    )

    def account(self) -> tuple[int, int] | None:
        """The other user's id and group."""
        if not self.user:
            return None
        if sys.platform != "linux" or os.geteuid() != 0:
            raise InputError("Only root on Linux can use --as-user. Leave it out.")
        import pwd

        try:
            entry = pwd.getpwnam(self.user)
        except KeyError:
            raise InputError(f"This machine has no user {self.user!r}. Try `nobody`.") from None
        if entry.pw_uid == 0:
            raise InputError(f"The user {self.user} can read every file. Try `nobody`.")
        return entry.pw_uid, entry.pw_gid

    def rules(self) -> dict[str, Any]:
        """For the child: the folders that it may list, and the places that it may read."""
        places = [path.resolve() for path in _installation() if path.exists()]
        private = [path.resolve() for path in self.private]
        return {
            "required": self.needs_kernel,
            "account": self.account(),
            "libraries": [*import_path(), sysconfig.get_path("stdlib"), str(LAB)],
            "listable": [str(path) for path in places if path.is_dir()],
            "readable": [str(part) for path in places for part in _without(path, private)],
        }


TRUSTED = Fence(trust=True)  # for one's own code


def kernel_lacks() -> str:
    """Why this system cannot confine a process, or nothing if it can."""
    if sys.platform != "linux":
        return "only Linux offers the fence, which is called Landlock"
    try:
        from py_landlock import get_abi_version

        get_abi_version()
    except Exception:  # the binding has errors of its own, and passes on the system's
        return "this kernel or container does not offer Landlock"
    try:
        ctypes.CDLL(SECCOMP)
    except OSError:
        return "the system's library libseccomp is not installed"
    return ""


def check_temporary_disk(megabytes: int = 1) -> None:
    """By writing, since a quota or `ulimit -f` does not show in the free space."""
    try:
        with tempfile.TemporaryFile() as file:
            file.write(bytes(megabytes << 20))
    except OSError as error:
        raise MachineError(
            f"The temporary folder cannot take a file of {megabytes} MB: {error.strerror}. Free "
            "some space, lift `ulimit -f`, or set TMPDIR to another folder."
        ) from None


def import_path() -> list[str]:
    """Where this Python finds its installed libraries."""
    folders = [each for each in sys.path if each.endswith("-packages") and Path(each).is_dir()]
    return list(dict.fromkeys([*folders, str(Path(np.__file__).parents[1])]))


def _can(account: tuple[int, int], access: str, path: Path) -> bool:
    command = ["/bin/sh", "-c", f'test {access} "$0"', str(path.resolve())]
    user, group = account
    return subprocess.run(command, user=user, group=group, extra_groups=[]).returncode == 0


def _installation() -> list[Path]:
    """Only the parts that hold libraries: a course may lie in the environment's own folder."""
    standard = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib")]
    compiled = [sysconfig.get_config_var("LIBDIR") or LAB]  # where conda keeps BLAS
    return [*map(Path, dict.fromkeys([*import_path(), *standard, *compiled, *_SYSTEM])), LAB]


def _without(place: Path, private: Sequence[Path]) -> Iterator[Path]:
    """Places that make up all of this one but the private ones: Landlock cannot exclude."""
    if place in private:
        return
    if not any(path.is_relative_to(place) for path in private):
        yield place
        return
    for part in place.iterdir():
        if not part.is_symlink():  # what it leads to is readable already, or should not be
            yield from _without(part, private)
