"""Has the Linux kernel confine this process, for good. Landlock guards the files, and a filter on
system calls guards the network and other processes, which Landlock covers only in part."""

import contextlib
import ctypes
import errno
import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

MAX_FILE_MB = 32
SECCOMP = "libseccomp.so.2"

_ALLOW, _FAIL_WITH = 0x7FFF0000, 0x00050000
_DIFFERS, _MASKED_EQUALS = 1, 7
_CLONE_THREAD = 0x10000
_REFUSED_CALLS = {
    "the network": "socket socketcall connect sendto sendmsg sendmmsg io_uring_setup",
    "other programs": "fork vfork execve execveat",
    "other processes": "kill tkill rt_sigqueueinfo rt_tgsigqueueinfo pidfd_open pidfd_send_signal "
    "setpriority ioprio_set sched_setscheduler sched_setattr sched_setparam sched_setaffinity",
    "what the kernel keeps for others": "keyctl add_key request_key shmget shmat shmctl msgget "
    "msgsnd msgrcv msgctl semget semop semtimedop semctl mq_open mq_unlink",
    "a file's attributes": "chmod fchmod fchmodat fchmodat2 chown fchown lchown fchownat truncate "
    "utime utimes utimensat futimesat setxattr lsetxattr fsetxattr removexattr lremovexattr "
    "fremovexattr",
    "its own limits": "setrlimit",
}


class _Condition(ctypes.Structure):
    """A test of one argument of a system call: libseccomp's scmp_arg_cmp."""

    _fields_ = (
        ("argument", ctypes.c_uint),
        ("test", ctypes.c_int),
        ("first", ctypes.c_uint64),
        ("second", ctypes.c_uint64),
    )


def confine(rules: Mapping[str, Any]) -> None:
    """Where the fence is not required, this puts up as much of it as the system has."""
    _limit_resources(rules["memory_mb"])
    if sys.platform != "linux":
        return
    excused = () if rules["required"] else (Exception,)
    with contextlib.suppress(*excused):
        _guard_files(rules["readable"], rules["listable"])
    if rules["account"]:
        _become(rules["account"], rules["libraries"])
    with contextlib.suppress(*excused):
        _guard_system_calls()


def _limit_resources(memory_mb: int) -> None:
    if sys.platform == "win32":
        return
    import resource

    limits = {
        resource.RLIMIT_AS: memory_mb,
        resource.RLIMIT_FSIZE: MAX_FILE_MB,
        resource.RLIMIT_CORE: 0,
    }
    for kind, megabytes in limits.items():
        with contextlib.suppress(ValueError, OSError):  # macOS refuses the limit on memory
            resource.setrlimit(kind, (megabytes << 20, megabytes << 20))


def _guard_files(readable: Sequence[str], listable: Sequence[str]) -> None:
    from py_landlock import AccessFs, Landlock

    rules = Landlock(strict=False)
    rules.allow_read_write(Path.cwd())
    rules.add_path_rule(Path.cwd(), access=AccessFs.REFER)  # moving between its own folders
    rules.add_path_rule(os.devnull, access=AccessFs.READ_FILE | AccessFs.WRITE_FILE)
    rules.add_path_rule(*readable, access=AccessFs.READ_FILE)
    rules.add_path_rule(*listable, access=AccessFs.READ_DIR)
    rules.apply()


def _become(account: Sequence[int], libraries: Sequence[str]) -> None:
    """Python may lie below a folder that is closed to the user, such as /root. Its libraries are
    then imported through descriptors that were opened before."""
    doors = {folder: f"/proc/self/fd/{os.open(folder, os.O_RDONLY)}" for folder in libraries}
    user, group = account
    os.setgroups([])
    os.setgid(group)
    os.setuid(user)
    packages = [getattr(module, "__dict__", {}).get("__path__") for module in sys.modules.values()]
    searched = [sys.path, *(each for each in packages if isinstance(each, list))]
    for folder in sorted(libraries, key=len, reverse=True):  # the innermost first
        if os.access(folder, os.R_OK | os.X_OK):
            continue
        if not os.access(f"{doors[folder]}/.", os.R_OK | os.X_OK):
            raise PermissionError(f"the other user may not read {folder}")
        for paths in searched:
            paths[:] = [
                doors[folder] + path.removeprefix(folder)
                if Path(path).is_relative_to(folder)
                else path
                for path in paths
            ]


def _guard_system_calls() -> None:
    _give_up_root_powers()
    library = ctypes.CDLL(SECCOMP)
    library.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(library.seccomp_init(_ALLOW))

    def refuse(name: str, *condition: int, error: int = errno.EPERM) -> None:
        number = library.seccomp_syscall_resolve_name(name.encode())
        if number == -1:  # the call is newer than the library
            return
        test = ctypes.byref(_Condition(*condition))
        count = int(bool(condition))
        _succeed(library.seccomp_rule_add_array(rules, _FAIL_WITH | error, number, count, test))

    for name in " ".join(_REFUSED_CALLS.values()).split():
        refuse(name)
    refuse("clone", 0, _MASKED_EQUALS, _CLONE_THREAD, 0)  # threads are fine
    refuse("clone3", error=errno.ENOSYS)  # its flags cannot be seen, and C falls back on clone
    refuse("tgkill", 0, _DIFFERS, os.getpid())
    refuse("prlimit64", 2, _DIFFERS, 0)  # reading a limit is fine
    # These have the kernel signal another process: F_SETOWN, F_SETOWN_EX, FIOSETOWN, SIOCSPGRP.
    for name, command in (("fcntl", 8), ("fcntl", 15), ("ioctl", 0x8901), ("ioctl", 0x8902)):
        refuse(name, 1, _MASKED_EQUALS, 0xFFFFFFFF, command)
    _succeed(library.seccomp_load(rules))


def _give_up_root_powers() -> None:
    """All but that of passing file permissions: Python may lie in another user's folder."""
    if os.geteuid() == 0:
        version_3, pass_permissions = 0x20080522, 1 << 1
        header = (ctypes.c_uint32 * 2)(version_3, 0)
        for kept in (pass_permissions, 0):  # a container may have taken that one away
            sets = (ctypes.c_uint32 * 6)(kept, kept)
            if ctypes.CDLL(None).capset(header, sets) == 0:
                return
        raise PermissionError("root's powers cannot be given up")


def _succeed(status: int) -> None:
    if status < 0:
        raise OSError(-status, f"seccomp: {os.strerror(-status)}")
