"""Names this machine's processor, so that a timing can be compared with another."""

import platform
import re
from pathlib import Path

_CPUINFO = Path("/proc/cpuinfo")
"""Only Linux has it."""
_NAMING_LINE = re.compile(r"^(?:model name|Model)\s*:\s*(.+)$", re.MULTILINE)
"""A PC gives its processor's name there, and a Raspberry Pi its board's, on the last line."""


def processor_name(cpuinfo: Path = _CPUINFO) -> str:
    """Returns the most exact name that the system gives, such as `Raspberry Pi 5 Model B Rev 1.0`."""
    names: list[str] = _NAMING_LINE.findall(cpuinfo.read_text(errors="replace")) if cpuinfo.exists() else []
    return names[-1] if names else platform.processor() or platform.machine()
