import re
import resource
from pathlib import Path


def peak_megabytes(process: int | None = None) -> float:
    """Of this process or, on Linux alone, of another."""
    status = Path(f"/proc/{process or 'self'}/status")
    if process or status.exists():  # on Linux, getrusage would count the parent's peak too
        return int(re.findall(r"VmHWM:\s*(\d+)", status.read_text())[0]) * 1024 / 1e6
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
