"""Handing freed memory back to the system."""

import ctypes
import platform

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def return_freed_memory() -> None:
    """glibc keeps what each thread has freed for that thread alone, so models' and clips' leftovers would add up."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)
