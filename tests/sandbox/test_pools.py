"""Answers that hand work to other processes get the same result on both paths."""

import pytest

from tests.sandbox.sessions import attempt

ABOVE = """
import concurrent.futures as cf, multiprocessing as mp, multiprocessing.dummy
def square(x, power=2): return x ** power
def send(out, x): out.put(x * x)
def store(out, x): out[x - 1] = x * x
def clear(items): items.clear()
def choose(n): global power; power = n
def raised(x): return x ** power
def run(processes):
    for p in processes: p.start()
    for p in processes: p.join()
xs = [1, 2, 3]
"""
WAYS = {
    "map": "with mp.Pool(2) as p: return p.map(square, xs)",
    "more than the limit": "with mp.Pool(64) as p: return p.starmap(square, zip(xs, [2] * 3))",
    "imap": "p = mp.Pool(); r = p.imap(square, xs, 2); p.close(); p.join(); return list(r)",
    "async": "return [mp.Pool().apply_async(square, (x,)).get(1) for x in xs]",
    "spawn": "return sorted(mp.get_context('spawn').Pool(2).imap_unordered(square, xs))",
    "initializer": "return mp.Pool(2, choose, (2,)).map(raised, xs)",
    "tasks get copies": "r = [1, 4, 9]; mp.Pool(2).apply(clear, (r,)); return r",
    "threads": "return mp.dummy.Pool(2).map(lambda x: x * x, xs)",
    "executor": "with cf.ProcessPoolExecutor(2) as e: return list(e.map(square, xs, chunksize=2))",
    "thread executor": "with cf.ThreadPoolExecutor(2) as e: return list(e.map(square, xs))",
    "queue": "q = mp.Queue(); run([mp.Process(target=send, args=(q, x)) for x in xs]); "
    "return sorted(q.get() for _ in xs)",
    "manager": "r = mp.Manager().list(xs); run([mp.Process(target=store, args=(r, x)) for x in xs])"
    "; return list(r)",
    "shared array": "r = mp.Array('i', 3); run([mp.Process(target=store, args=(r, x)) for x in xs])"
    "; return r[:]",
    "joblib": "from joblib import Parallel, delayed; return [Parallel(2, backend=b)(map(delayed("
    "square), xs)) for b in ('loky', 'multiprocessing', 'threading', None)][-1]",
    "asyncio": "import asyncio; return asyncio.run(asyncio.sleep(0, [1, 4, 9]))",
}


@pytest.mark.parametrize("mode", ["fork", "fresh"])
@pytest.mark.parametrize("way", WAYS)
def test_parallel_work_gives_its_result(launchers, mode, way):
    outcome = attempt(launchers[mode], WAYS[way], above=ABOVE)
    assert outcome.value == [1, 4, 9], outcome


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("mp.Pool(2).map(square, ['a'])", "TypeError"),
        ("mp.Pool(2).map(lambda x: x, xs)", "local object"),
        ("cf.ProcessPoolExecutor().submit(square, 'a').result()", "TypeError"),
    ],
)
def test_what_fails_in_a_real_pool_fails(launchers, code, words):
    assert words in attempt(launchers["fork"], code, above=ABOVE).message
