import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from conftest import need_dataset

import lattice_nb as ln
from lattice_nb.files.downloads import Source, fetch, local_copy

CHECKSUM = hashlib.sha256(b"duck,swim").hexdigest()


@pytest.fixture
def server(tmp_path, fresh_cache):
    (tmp_path / "ducks.txt").write_text("duck,swim")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as httpd:
        threading.Thread(target=httpd.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        yield f"http://127.0.0.1:{httpd.server_port}"
        httpd.shutdown()


def test_a_download_is_checked_kept_and_repaired(server, tmp_path):
    source = Source(f"{server}/ducks.txt", CHECKSUM)
    assert local_copy(source) is None
    fetch(source).write_text("damaged")
    assert fetch(source).read_text() == "duck,swim"
    (tmp_path / "ducks.txt").unlink()
    assert fetch(source).read_text() == "duck,swim"


def test_a_wrong_or_absent_file_is_refused(server):
    wrong = Source(f"{server}/ducks.txt", "0" * 64)
    with pytest.raises(ln.InputError, match="SHA-256"):
        fetch(wrong)
    assert local_copy(wrong) is None
    with pytest.raises(ln.InputError, match="LATTICE_NB_DATA"):
        fetch(Source(f"{server}/geese.txt", CHECKSUM))


@pytest.mark.parametrize("name", ["zoo", "physical"])
def test_datasets_equal_their_gold_lists(name, test_data):
    need_dataset(name)
    gold = ln.Context.read(test_data / f"gold/{name}.csv")
    assert ln.load_dataset(name).gold.select(gold.objects, gold.attributes) == gold
