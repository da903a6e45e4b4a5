import math

import psutil
import pytest

from recengine.runtime.machine import cores_allowed, memory

ALL = psutil.virtual_memory().total


@pytest.mark.parametrize(
    ("files", "cores", "size"),
    [
        ({}, math.inf, ALL),
        ({"cpu.max": "max 100000", "memory.max": "max"}, math.inf, ALL),
        ({"cpu.max": "150000 100000", "memory.max": "1000000"}, 2, 10**6),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100"}, math.inf, ALL),
        ({"cpu/cpu.cfs_quota_us": "50", "cpu/cpu.cfs_period_us": "100"}, 1, ALL),
        ({"memory/memory.limit_in_bytes": "9223372036854771712"}, math.inf, ALL),
    ],
)
def test_a_containers_limits_count(tmp_path, files, cores, size):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert (cores_allowed(tmp_path), memory(tmp_path)) == (cores, size)
