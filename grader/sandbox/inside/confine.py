"""Shut this process in, with Linux's Landlock and seccomp. Neither needs root."""

import contextlib
import ctypes
import errno
import os
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from grader.sandbox.protections import ALL, FILES, METADATA, NETWORK, PROGRAMS, SIGNALS

_SYSTEM_PATHS = [
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache"),
    *("/usr/share/fonts", "/usr/share/zoneinfo", "/dev/urandom", "/proc/cpuinfo"),
    *("/sys/devices/system/cpu", "/sys/fs/cgroup"),
]
_DENIED_CALLS = [
    *("socket", "io_uring_setup", "execve", "execveat"),
    # Leaving the process group, or leaving something behind in the kernel.
    *("setsid", "setpgid", "unshare", "setns", "shmget", "shmat", "msgget", "semget", "mq_open"),
    *("memfd_create", "add_key", "keyctl"),
    # Reaching into other processes.
    *("ptrace", "process_vm_readv", "process_vm_writev", "pidfd_getfd", "open_by_handle_at"),
    *("setpriority", "ioprio_set", "sched_setaffinity", "sched_setscheduler", "sched_setattr"),
    # Changes to files that Landlock does not govern.
    *("chmod", "fchmod", "fchmodat", "chown", "fchown", "lchown", "fchownat", "truncate"),
    *("utime", "utimes", "futimesat", "utimensat", "setxattr", "lsetxattr", "fsetxattr"),
    *("removexattr", "lremovexattr", "fremovexattr"),
    *(452, 463, 466, 469),  # fchmodat2 to file_setattr, too new for libseccomp to name
]
_SIGNAL_CALLS = ["kill", "tkill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo"]
_SIGNAL_CALLS += ["pidfd_send_signal"]
_LANDLOCK_SCOPES_SIGNALS = 6
_CAPABILITY_VERSION_3 = 0x20080522
_CAP_DAC_READ_SEARCH = 1 << 2


class Confinement:
    """Prepared once, in the warm process; applied in each process that will run student code."""

    def __init__(self, secrets: Iterable[str], enabled: bool) -> None:
        enabled = enabled and sys.platform == "linux"
        self._abi = _landlock_version() if enabled else 0
        scoped = self._abi >= _LANDLOCK_SCOPES_SIGNALS
        self._filter = _system_call_filter(deny_signals=not scoped) if enabled else None
        self._readable = (
            list(_open_readable([Path(s).resolve() for s in secrets])) if self._abi else []
        )
        working = {FILES} if self._abi else set()
        if self._filter:
            working |= {NETWORK, PROGRAMS, METADATA, SIGNALS}
        elif scoped:
            working.add(SIGNALS)
        self.off = [protection for protection in ALL if protection not in working]

    def apply(self, scratch: str) -> None:
        if self._abi:
            self._restrict_files(scratch)
        if self._filter:
            self._filter.load()
        if (self._abi or self._filter) and os.geteuid() == 0:
            _give_up_root_powers()

    def _restrict_files(self, scratch: str) -> None:
        from py_landlock import abi, landlock_sys, prctl
        from py_landlock.flags import AccessFs

        version: Any = self._abi
        supported = abi.get_supported_fs(version)
        attributes = landlock_sys.RulesetAttr()
        attributes.handled_access_fs = supported
        attributes.handled_access_net = abi.get_supported_net(version)
        attributes.scoped = abi.get_supported_scope(version)
        ruleset = landlock_sys.create_ruleset(attributes)
        special = AccessFs.EXECUTE | AccessFs.MAKE_CHAR | AccessFs.MAKE_BLOCK
        own = [
            (os.open(scratch, os.O_PATH), supported & ~special),
            (os.open(os.devnull, os.O_PATH), AccessFs.READ_FILE | AccessFs.WRITE_FILE),
        ]
        for descriptor, access in (*self._readable, *own):
            rule = landlock_sys.PathBeneathAttr()
            rule.allowed_access, rule.parent_fd = access, descriptor
            landlock_sys.add_rule(ruleset, rule)
            os.close(descriptor)
        prctl.set_no_new_privs()
        landlock_sys.restrict_self(ruleset, None)
        os.close(ruleset)


def _landlock_version() -> int:
    try:
        from py_landlock.landlock_sys import get_abi_version

        return int(get_abi_version())
    except Exception:  # Not installed, not in this kernel, or denied by a container's policy.
        return 0


def _system_call_filter(deny_signals: bool) -> Any:
    try:
        import pyseccomp
    except (ImportError, OSError, RuntimeError):
        return None
    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    deny = pyseccomp.ERRNO(errno.EPERM)
    for call in _DENIED_CALLS + (_SIGNAL_CALLS if deny_signals else []):
        rules.add_rule(deny, call)
    rules.add_rule(deny, "prlimit64", pyseccomp.Arg(0, pyseccomp.NE, 0))
    return rules


def _open_readable(secrets: list[Path]) -> Iterator[tuple[int, int]]:
    """Python and its libraries, with the secrets carved out: Landlock can only allow."""
    import numpy
    from py_landlock.flags import AccessFs

    def carve(path: Path) -> Iterator[tuple[Path, int]]:
        if path in secrets:
            return
        if any(secret.is_relative_to(path) for secret in secrets):
            yield path, AccessFs.READ_DIR  # Imports list the folder.
            for entry in path.iterdir():
                if not entry.is_symlink():
                    yield from carve(entry)
        else:
            yield path, AccessFs.READ_FILE | (AccessFs.READ_DIR if path.is_dir() else 0)

    roots: list[str | Path] = [
        *_SYSTEM_PATHS,
        *site.getsitepackages(),
        Path(numpy.__file__).parents[1],
    ]
    roots += [sysconfig.get_path("stdlib"), Path(sys.base_prefix, "lib")]
    for root in {Path(root).resolve() for root in roots}:
        for path, access in carve(root):
            with contextlib.suppress(FileNotFoundError, PermissionError):
                yield os.open(path, os.O_PATH), access


def _give_up_root_powers() -> None:
    # Reading stays, since Python may be installed in another user's home. Landlock bounds it.
    header = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0)
    libc = ctypes.CDLL(None, use_errno=True)
    for kept in (_CAP_DAC_READ_SEARCH, 0):
        if libc.capset(header, (ctypes.c_uint32 * 6)(kept, kept)) == 0:
            return
    raise OSError(ctypes.get_errno(), "cannot drop root's capabilities")
