"""Opening a model file, and a bounded load of requests for lists on loopback, with a swap."""

import asyncio
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

import numpy as np

import recengine as rec
from benchmarks.suite import Case
from recengine.methods.registry import DEFAULT_RANKER

_REQUESTS, _CONNECTIONS = 10_000, 4
_OPENING = """
import sys, time, recengine
opened = recengine.load_model
start = time.perf_counter()
opened(sys.argv[1])
print(time.perf_counter() - start)
"""


def under_load(case: Case) -> Iterator[dict[str, object]]:
    """Each connection asks again as soon as it is answered. The client shares the cores."""
    ratings = rec.load(case.rows, items=case.items)
    users = np.random.default_rng(0).choice(ratings.users, _REQUESTS)
    for name in case.methods or [DEFAULT_RANKER]:
        with tempfile.TemporaryDirectory() as folder:
            rec.method(name).fit(ratings).save(file := Path(folder, "served.model"))
            opening = float(subprocess.check_output([sys.executable, "-c", _OPENING, file]))
            facts = {"method": name, "MB": file.stat().st_size / 1e6, "seconds to open": opening}
            command = [sys.executable, "-m", "recengine", "serve", str(file), "--port", "0"]
            with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
                try:
                    assert server.stderr is not None
                    port = int(re.findall(r":(\d+)$", server.stderr.readline().strip())[0])
                    yield facts | {"swap": False} | asyncio.run(_load(port, list(users)))
                    (copy := Path(folder, "new.model")).write_bytes(file.read_bytes())
                    copy.replace(file)
                    during = asyncio.run(_load(port, list(users)))
                finally:
                    server.kill()
                yield facts | {"swap": "Now serving" in server.communicate()[1]} | during


async def _load(port: int, users: list[str]) -> dict[str, object]:
    waits: list[float] = []
    errors = 0

    async def connection() -> None:
        nonlocal errors
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        while users:
            asked = time.perf_counter()
            path = f"/recommend?user={quote(users.pop())}"
            writer.write(f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n".encode())
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(re.findall(rb"content-length: (\d+)", head)[0]))
            waits.append(time.perf_counter() - asked)
            errors += not (head.startswith(b"HTTP/1.1 200") and b'"rank":10' in body)
        writer.close()

    start = time.perf_counter()
    await asyncio.wait_for(asyncio.gather(*(connection() for _ in range(_CONNECTIONS))), 120)
    rate = len(waits) / (time.perf_counter() - start)
    median, worst = 1_000 * np.quantile(waits, [0.5, 0.99])
    return {"lists a second": rate, "median ms": median, "p99 ms": worst, "errors": errors}
