"""Compiled kernels: made ahead, never stale, and optional on disk."""

import os
import shutil
import subprocess
import sys

import pytest

from recengine.runtime.kernels import kernel
from recengine.runtime.locations import PACKAGE, PROJECT

CALLEE = "from recengine.runtime.kernels import helper\n@helper\ndef inner(): return {}\n"
CALLER = """
from recengine.callee import inner
from recengine.runtime.kernels import kernel
@kernel
def outer(): return inner()
print(outer(), "loaded" if outer.stats.cache_hits else "compiled")
"""

AFTER_PRECOMPILING = """
import gc
import numpy as np
from numba.core.dispatcher import Dispatcher
import recengine as rec
from recengine.commands.precompile import precompile
from tests.tables import FILES

def compiled():
    kernels = [each for each in gc.get_objects() if type(each) in Dispatcher.__subclasses__()]
    return {(each.__name__, types) for each in kernels for types in each.signatures}

precompile()
assert (before := compiled())
for file in ("user_items_matrix.txt", "clean.csv", "play-counts.tsv"):
    ratings = rec.load(FILES / file)
    user, item, *_ = ratings.to_frame().iloc[0]
    rec.compare(ratings, rec.method_names(), split="per-user", ranking=True)
    rec.similar(ratings, user=user)
    for name in rec.method_names():
        model = rec.method(name).fit(ratings)
        model.explain(user, item)
        model.recommend({item: ratings.scale[1]})
orders = rec.load(FILES / "purchases.csv").events()
orders = orders.loc[orders.index.repeat(2)].assign(timestamp=1e9 + np.arange(2 * len(orders)))
ratings = rec.load(orders)
rec.method("hybrid").fit(ratings).recommend(ratings.users, history=ratings, exclude_seen=False)
print(sorted(name for name, _ in compiled() - before))
"""


def python(*words, cwd, **settings):
    env = os.environ | settings
    return subprocess.check_output([sys.executable, *words], cwd=cwd, env=env, text=True).strip()


@pytest.fixture
def package(tmp_path):
    """A copy of the package, with a kernel that calls into another module."""
    copy = tmp_path / "recengine"
    shutil.copytree(PACKAGE, copy, ignore=shutil.ignore_patterns("__pycache__"))
    (copy / "callee.py").write_text(CALLEE.format(1))
    (copy / "caller.py").write_text(CALLER)
    return copy


def call(package, **settings):
    return python("-B", "-m", "recengine.caller", cwd=package.parent, **settings)


def test_a_kernel_is_kept_until_what_it_calls_changes(package):
    assert [call(package), call(package)] == ["1 compiled", "1 loaded"]
    (package / "callee.py").write_text(CALLEE.format(2))
    assert call(package) == "2 compiled"


def test_kernels_run_where_no_folder_is_writable(package):
    (file := package / "__pycache__").touch()  # not even root can make a folder inside a file
    nowhere = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(file))
    assert [call(package, **nowhere), call(package, **nowhere)] == ["1 compiled"] * 2


def test_precompiling_leaves_nothing_to_compile():
    assert python("-c", AFTER_PRECOMPILING, cwd=PROJECT) == "[]"


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize(
    "damage",
    [lambda data: data[: len(data) // 2], lambda data: data[:200] + bytes(99) + data[299:]],
    ids=["cut short", "blanked"],
)
def test_a_damaged_kernel_is_compiled_again(tmp_path, monkeypatch, suffix, damage):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))

    def double(number):
        return 2 * number

    assert kernel(double)(1) == 2
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(damage(file.read_bytes()))
    for loaded in (False, True):
        assert ((again := kernel(double))(2), bool(again.stats.cache_hits)) == (4, loaded)
