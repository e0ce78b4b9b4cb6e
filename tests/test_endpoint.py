import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import lattice_nb as ln


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        status = self.server.statuses.pop(0) if self.server.statuses else 200
        if len(texts) > 2048 or sum(map(len, texts)) > 300_000:
            status = 400
        if status == 200:
            self.server.served += texts
        data = [{"index": i, "embedding": [float(text.split()[0]), 1.0]} for i, text in enumerate(texts)]
        data = data[::-1] if self.server.numbered else [{"embedding": row["embedding"]} for row in data]
        self.server.sizes.append(len(texts))
        body = json.dumps({"data": data} if status == 200 else {"error": {"message": "no"}}).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("retry-after-ms", "1")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(fresh_cache, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd:
        httpd.statuses, httpd.served, httpd.sizes, httpd.numbered = [], [], [], True
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{httpd.server_port}/v1")
        monkeypatch.delenv("OPENAI_API_KEY", raising=False)
        threading.Thread(target=httpd.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        yield httpd
        httpd.shutdown()


def test_limits_retries_and_order(server):
    server.statuses += [429, 500]
    texts = [f"{i} {'long ' * 40}" for i in range(3000)]
    assert ln.load_encoder("openai:m").embed(texts)[:, 0].tolist() == list(range(3000))


def test_a_failure_midway_keeps_what_was_finished(server):
    server.statuses += [200] + [500] * 5
    texts = [str(i) for i in range(5000)]
    with pytest.raises(ln.InputError, match="endpoint failed.*kept"):
        ln.load_encoder("openai:m").embed(texts)
    assert len(server.served) == 2048
    assert ln.load_encoder("openai:m").embed(texts)[:, 0].tolist() == list(range(5000))
    assert sorted(server.served) == sorted(texts)


def test_a_server_with_small_batches_and_no_index(server):
    server.numbered = False
    vectors = ln.load_encoder("openai:m", batch_size=8).embed([str(i) for i in range(20)])
    assert vectors[:, 0].tolist() == list(range(20)) and server.sizes == [8, 8, 4]
