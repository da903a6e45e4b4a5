import re
import resource
from pathlib import Path


def peak_megabytes() -> float:
    """Of this process."""
    status = Path("/proc/self/status")
    if status.exists():  # on Linux, getrusage would count the parent's peak too
        return int(re.findall(r"VmHWM:\s*(\d+)", status.read_text())[0]) * 1024 / 1e6
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
