"""End all that a command started, on Windows. It has no process groups, so each gets a job.

A job holds a process's descendants after that process has ended, and goes with the kit's own.
"""

from __future__ import annotations

import ctypes
import struct
import sys
import time

assert sys.platform == "win32"

# A command starts suspended, so that it starts nothing before it is in its job.
SUSPENDED = 0x4

_ADOPTION_RIGHTS = 0x0901  # set quota, terminate and resume
_ACCOUNTING, _EXTENDED_LIMITS = 1, 9  # kinds of information about a job
_KILL_ON_CLOSE = 0x2000
_LIMITS_LAYOUT = "2qI2NINII0q6Q4N"  # JOBOBJECT_EXTENDED_LIMIT_INFORMATION
_ACCOUNTING_LAYOUT = "4q4I"  # JOBOBJECT_BASIC_ACCOUNTING_INFORMATION
_SECONDS_TO_END = 5

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_jobs: dict[int, int] = {}  # by the process id of the command


def adopt(pid: int) -> None:
    """Put a suspended process in a job of its own, and let it run."""
    job = _jobs[pid] = _kernel.CreateJobObjectW(None, None)
    limits = struct.pack(_LIMITS_LAYOUT, 0, 0, _KILL_ON_CLOSE, *[0] * 16)
    _kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, limits, len(limits))
    process = _kernel.OpenProcess(_ADOPTION_RIGHTS, False, pid)
    _kernel.AssignProcessToJobObject(job, process)
    ctypes.WinDLL("ntdll").NtResumeProcess(process)
    _kernel.CloseHandle(process)


def end(pid: int) -> None:
    """End a command's job, and wait for that: until then its files cannot be removed."""
    job = _jobs.pop(pid, None)
    if not job:
        return
    _kernel.TerminateJobObject(job, 1)
    deadline = time.monotonic() + _SECONDS_TO_END
    while _count_running(job) and time.monotonic() < deadline:
        time.sleep(0.005)
    _kernel.CloseHandle(job)


def _count_running(job: int) -> int:
    answer = ctypes.create_string_buffer(struct.calcsize(_ACCOUNTING_LAYOUT))
    _kernel.QueryInformationJobObject(job, _ACCOUNTING, answer, len(answer), None)
    *_, running, _terminated = struct.unpack(_ACCOUNTING_LAYOUT, answer.raw)
    return int(running)
