"""Mutated files may be refused, but only with our own error. Set FUZZ_SECONDS for a long run."""

import io
import json
import os
import random
import time
import zipfile
from pathlib import Path

import numpy as np
import pytest
from conftest import run_of
from test_tables import CEX, OAL, SLF, TOOL_JSON

import lattice_nb as ln
from lattice_nb.fca.context import little_zoo
from lattice_nb.files.names import read_list

SCRAPS = [
    b",",
    b";",
    b"\t",
    b"\n",
    b"\r",
    b'"',
    b"'",
    b" ",
    b"\0",
    b"\xff\xfe",
    b"\xef\xbb\xbf",
    b"X",
    b"0",
    b"1",
    b"-1",
    b"[]",
    b"{}",
]
SCRAPS += [
    b"null",
    b"true",
    b"object",
    b"sep=",
    b"syn ",
    b"noun",
    b"9" * 30,
    b"\\ud800",
    "²鳥\u2028".encode(),
    b"NaN",
    b"\n\n",
    b",,",
]


def written(suffix):
    return lambda folder: [little_zoo().write(folder / f"seed{suffix}").read_bytes()]


def texts(*samples):
    return lambda folder: [sample.encode() for sample in samples]


RUN = run_of(little_zoo())
SAMPLE = Path(__file__).parent / "fixtures/run-v1-sample.npz"


def usable_run(path):
    """A run that opens must be whole: finite scores, real chances, and fit to be saved and computed afresh."""
    run = ln.load_run(path)
    assert ln.load_run(run.save(path)).context() == run.context() and str(run.verdict)
    for one in (run, run.with_options()):
        assert np.isfinite(one.scores.to_numpy()).all() and (abs(one.confidence.to_numpy() - 0.5) <= 0.5).all()


PARSERS = {
    "edits": (
        ".csv",
        lambda path: ln.revise(RUN, edits=path),
        texts(
            'action,subject,target\nadd,x,fly\ndefine,x,"swim, not: hunt"\nmerge,g1,g2\n'
            "move,duck,x\nparent,x,\ndelete,x,\n"
        ),
    ),
    "cxt": (".cxt", ln.Context.read, written(".cxt")),
    "table": (
        ".csv",
        ln.Context.read,
        texts("T\n,a,b\ng,X,\nh,1,0\n", "object,attribute\ng,a\nh,a\n", "g,a,1\nh,b,0\n", "g,a,b\nh,a\n"),
    ),
    "xlsx": (".xlsx", ln.Context.read, written(".xlsx")),
    "json": (
        ".json",
        ln.Context.read,
        lambda f: (
            written(".json")(f) + texts('{"g":["a"]}', '[{"object":"g","a":1}]', '{"g":{"a":true}}', '[["g","a"]]')(f)
        ),
    ),
    "scaled": (
        ".csv",
        lambda path: ln.Context.read(path, scale=True),
        texts("id,n,a,b,c\n1,g,0.5,x,up\n2,h,12,,down\n"),
    ),
    "margins": (
        ".csv",
        ln.Context.read,
        texts(
            "T\nid,n,a,b,Total\n7,g,1,1,2\n8,h,1,0,1\n,Total,2,1,3\n\n* note\n",
            "a,b\ng,1,0\n",
            "name,trait\ng,a; b\nh,a\n",
        ),
    ),
    "cex": (".cex", ln.Context.read, texts(CEX)),
    "oal": (".oal", ln.Context.read, texts(OAL)),
    "slf": (".slf", ln.Context.read, texts(SLF)),
    "fimi": (".dat", ln.Context.read, texts("0 1\n0\n\n1 17\n")),
    "tools": (".json", ln.Context.read, texts(*map(json.dumps, TOOL_JSON))),
    "corrections": (
        ".csv",
        lambda path: ln.revise(RUN, edits=path),
        texts("object,attribute,value\nduck,fly,yes\nlion,fly,\n"),
    ),
    "names": (
        ".csv",
        lambda path: ln.revise(RUN, edits=path),
        texts("group,name\nfly,birds\n", "group,name,named by\nswim,fish,user\n"),
    ),
    "list": (".txt", read_list, texts('object\nduck\n"a, b"\n', "# T\n- a\n- b\n", "1. a\n2. b", "a")),
    "lexicon": (
        ".csv",
        ln.load_lexicon,
        texts("word,type,synonym\nr,S-I,s\nf,A,\nd,noun,\ng,noun,\n", "S-I,SYN S-I,A,Nouns\nr,s,f,d\n,,,g\n"),
    ),
    "vectors": (
        ".txt",
        lambda path: ln.load_encoder(path).embed(["a b"]),
        texts("2 2\na 1 2\nb 0.5 -1\n", "a 1 2\nb 3 4\n"),
    ),
    "run": (
        ".npz",
        usable_run,
        lambda f: [SAMPLE.read_bytes(), ln.load_run(SAMPLE).save(f / "new.npz").read_bytes()],
    ),
}


def mutated(data, pick):
    if data.startswith(b"PK") and pick.random() < 0.7:  # reach past the checksums, into a member
        source, result = zipfile.ZipFile(io.BytesIO(data)), io.BytesIO()
        victim = pick.choice(source.namelist())
        with zipfile.ZipFile(result, "w") as archive:
            for name in source.namelist():
                archive.writestr(name, mutated(source.read(name), pick) if name == victim else source.read(name))
        return result.getvalue()
    data = bytearray(data)
    for _ in range(pick.randint(1, 5)):
        at, start = pick.randint(0, len(data)), pick.randint(0, len(data))
        patch = pick.choice(
            [b"", pick.choice(SCRAPS), pick.choice(SCRAPS), pick.randbytes(1), data[start : start + 12]]
        )
        data[at : at + pick.choice([0, 0, 1, 1, 3, 20])] = patch
    return bytes(data)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", PARSERS)
def test_only_our_own_errors(name, tmp_path):
    suffix, read, seeds = PARSERS[name]
    samples, path = seeds(tmp_path), tmp_path / f"input{suffix}"
    pick, deadline, tried, read_whole = random.Random(0), time.time() + float(os.environ.get("FUZZ_SECONDS", 0)), 0, 0
    while tried < 500 or time.time() < deadline:
        path.write_bytes(data := mutated(pick.choice(samples), pick))
        tried += 1
        try:
            read(path)
            read_whole += 1
        except ln.InputError:
            pass
        except Exception as error:
            pytest.fail(f"{error!r} on {data[:300]!r}")
    print(f"{name}: {tried:,} inputs, {read_whole:,} accepted")
    assert 0 < read_whole < tried
