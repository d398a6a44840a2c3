"""How many cores and how much memory this process may use."""

import math
import os
import resource
from collections.abc import Iterator
from pathlib import Path

_MEMBERSHIP = Path("/proc/self/cgroup")
_CGROUPS = Path("/sys/fs/cgroup")


def usable_cores() -> int:
    """The cores in the process's affinity mask, capped by its cgroups' CPU quotas."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    limits = [cores or 1]
    for group in _groups("cpu"):
        match _numbers(group, "cpu.max") or _numbers(
            group, "cpu.cfs_quota_us", "cpu.cfs_period_us"
        ):
            case [quota, period]:
                limits.append(math.ceil(quota / period))
    return min(limits)


def usable_memory() -> int:
    """The machine's memory in bytes, capped by the process's cgroups."""
    return min([_physical_memory(), *limiting_groups().values()])


def address_space() -> float:
    """What RLIMIT_AS lets the process map, which may be infinite."""
    limit, _ = resource.getrlimit(resource.RLIMIT_AS)
    return math.inf if limit == resource.RLIM_INFINITY else limit


def limiting_groups() -> dict[Path, int]:
    """The process's cgroups that allow less than the machine's memory, and their limits."""
    return {
        group: limit
        for group in _groups("memory")
        for limit in _numbers(group, "memory.max") or _numbers(group, "memory.limit_in_bytes")
        if limit < _physical_memory()
    }


def _physical_memory() -> int:
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


def _groups(controller: str) -> Iterator[Path]:
    """The folders of the process's cgroup (version 1 or 2) and of its ancestors, which all bind."""
    try:
        memberships = _MEMBERSHIP.read_text().splitlines()
    except OSError:
        return
    for membership in memberships:
        _, controllers, name = membership.split(":", 2)
        if not controllers or controller in controllers.split(","):
            group = Path(name.lstrip("/"))
            yield from (_CGROUPS / controllers / folder for folder in (group, *group.parents))


def _numbers(group: Path, *files: str) -> list[int]:
    """The numbers in these control files; none if one is absent or unlimited ("max" or -1)."""
    try:
        numbers = [int(word) for file in files for word in (group / file).read_text().split()]
    except (OSError, ValueError):
        return []
    return numbers if all(number > 0 for number in numbers) else []
