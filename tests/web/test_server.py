import mimetypes
import signal
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection

import anyio
import httpx
import numpy as np
import pytest

import lab
from lab import explore
from lab.web import app, server
from lab.web.bodies import MAX_BODY_BYTES

URL = "v1/multivariate/pca"
REQUEST = {"X": [[1, 2], [2, 1], [4, 5]]}
MINE = """import numpy as np


def twice(S, w):
    while True:
        w = S @ S @ w
        w = w / np.linalg.norm(w)
        yield w
"""
WAITS = """import pathlib, time

def waits(S, w):
    sign = pathlib.Path({!r})
    while not sign.with_suffix(".over").exists():
        sign.touch()
        time.sleep(0.05)
    yield S @ w
"""


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1234"}, 200),
        ({"Host": "lab.example"}, 400),
        ({"Host": "localhost.example"}, 400),
        ({"Origin": "http://lab.example"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_only_this_computer_and_this_page_are_answered(client, headers, status):
    assert client.post(URL, json=REQUEST, headers=headers).status_code == status


def test_a_large_body_is_refused_before_it_is_sent(client):
    connection = HTTPConnection(client.base_url.host, client.base_url.port, timeout=60)
    connection.request("POST", "/" + URL, headers={"Content-Length": str(MAX_BODY_BYTES + 1)})
    response = connection.getresponse()
    assert response.status == 413
    assert b"40 MB" in response.read()
    connection.close()


def test_a_large_body_in_chunks_is_refused(client):
    chunks = (b" " * 10**6 for _ in range(MAX_BODY_BYTES // 10**6 + 1))
    assert client.post(URL, content=chunks).status_code == 413


@pytest.mark.slow
def test_dragging_goes_on_during_a_slow_request(explorer, tmp_path, six_points):
    waiting = tmp_path / "waiting"
    (tmp_path / "mine.py").write_text(WAITS.format(str(waiting)), encoding="utf-8")
    cloud = {"points": six_points.tolist(), "names": ["x", "y"]}
    race = {"cloud": cloud, "rules": {"solvers": ["mine.py:waits"], "start": [-2, 2]}}
    with (
        explorer("--solver", f"{tmp_path / 'mine.py'}:waits") as (_, address),
        httpx.Client(base_url=f"{address}explorer/", timeout=120, trust_env=False) as client,
        ThreadPoolExecutor() as pool,
    ):
        slow = pool.submit(client.post, "race", json=race)
        while not waiting.exists() and not slow.done():
            time.sleep(0.05)
        assert client.post("points", json=cloud).is_success
        assert not slow.done()
        waiting.rename(tmp_path / "waiting.over")
        assert slow.result().json()["runs"][0]["steps"] == 1


def test_work_past_the_time_limit_is_stopped_and_the_next_request_is_served(monkeypatch):
    async def post():
        transport = httpx.ASGITransport(app.create_app())
        async with httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1") as client:
            with monkeypatch.context() as patch:
                patch.setattr(app, "MAX_SECONDS", 0.001)
                stopped = await client.post(URL, json=REQUEST)
            return stopped, await client.post(URL, json=REQUEST)

    with ThreadPoolExecutor() as pool:  # Playwright may hold this thread's event loop
        stopped, served = pool.submit(anyio.run, post).result()
    assert (stopped.status_code, served.status_code) == (422, 200)
    assert "limit of 0.001 s" in stopped.json()["detail"]


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl+C cannot be sent to one process")
def test_the_command_opens_a_table_and_stops_quietly(explorer, tmp_path):
    (tmp_path / "people.csv").write_text("age;height;weight\n9;1,6;54\n7;1,7;71\n8;1,8;78\n")
    with explorer(str(tmp_path / "people.csv"), "--exclude", "age") as (process, address):
        table = httpx.get(address + "explorer/opening.json", trust_env=False).json()["table"]
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stdout.read()) == (0, "")
    assert address.startswith("http://127.0.0.1:")
    assert (table["title"], table["rows"][0]) == ("people.csv", [1.6, 54])


def test_a_busy_port(monkeypatch, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert explore.main(["--no-browser", "--port", str(port)]) == 2
        assert "another program is using it. Choose another --port" in capsys.readouterr().err
        monkeypatch.setattr(server, "USUAL_PORT", port)
        with server.listen(None) as listener:
            assert listener.getsockname()[0] == "127.0.0.1"
            assert listener.getsockname()[1] != port


def test_a_refused_port_is_explained_in_the_systems_words(monkeypatch, capsys):
    def refuse(address):  # as Windows does, with a number that os.strerror does not know
        raise OSError(10013, "Access is forbidden (while attempting to bind on address)")

    monkeypatch.setattr(socket, "create_server", refuse)
    assert explore.main(["--no-browser", "--port", "8000"]) == 2
    assert "port 8000: Access is forbidden. Choose" in capsys.readouterr().err


def test_the_systems_idea_of_a_script_is_not_asked(monkeypatch):
    mimetypes.init()
    for suffix in (".js", ".css", ".html"):
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    kinds = {"": "html", "static/main.js": "javascript", "static/style.css": "css"}

    async def get(path):
        transport = httpx.ASGITransport(served)
        async with httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1") as client:
            return await client.get(path)

    served = app.create_app()
    for path, kind in (kinds | {"plotly.min.js": "javascript"}).items():
        assert anyio.run(get, f"/{path}").headers["content-type"].startswith(f"text/{kind}")


@pytest.mark.slow
def test_a_solver_from_the_command_races_and_goes_home(explorer, tmp_path, six_points):
    (tmp_path / "mine.py").write_text(MINE)
    rules = {"solvers": ["mine.py:twice"], "start": [-1, 2]}
    race = {"cloud": {"points": six_points.tolist(), "names": ["x", "y"]}, "rules": rules}
    with (
        explorer("--solver", f"{tmp_path / 'mine.py'}:twice") as (_, address),
        httpx.Client(base_url=f"{address}explorer/", timeout=60, trust_env=False) as client,
    ):
        offered = client.get("opening.json").json()["solvers"][-1]
        (run,) = client.post("race", json=race).json()["runs"]
        download = client.post("experiment", json=race | {"view": "race"}).json()
    assert (offered["name"], offered["own"]) == ("mine.py:twice", True)
    second = np.linalg.matrix_power(np.cov(six_points.T), 2) @ [-1, 2]
    assert run["path"][1] == pytest.approx(second / np.linalg.norm(second))
    assert download["files"] == {"mine.py": MINE}
    (tmp_path / "explorer.yaml").write_text(download["yaml"], encoding="utf-8")
    assert list(lab.run_experiment(tmp_path / "explorer.yaml").summary["steps"]) == [run["steps"]]


def test_the_server_takes_no_code(client, cloud_a):
    race = {"cloud": {"points": cloud_a.tolist(), "names": ["x", "y"]}}
    race["rules"] = {"solvers": ["yours.py:twice"], "start": [1, 2]}
    assert client.post("explorer/solvers", json={"code": MINE}).status_code == 404
    assert client.post("explorer/race", json=race | {"code": MINE}).json()["field"] == "code"
    refused = client.post("explorer/race", json=race, params={"code": MINE}).json()
    assert "Unknown iterative solver" in refused["detail"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.csv"], "absent.csv"),
        (["years.csv"], "--exclude year"),
        (["--port", "70000"], "65535"),
        (["--solver", "mine.py:twise"], "Did you mean 'twice'"),
        (["--solver", "mine.py:at_once"], "no path to draw"),
        (["--solver", "mine.py:twice", "--solver", "old/mine.py:twice"], "same name"),
    ],
)
def test_bad_arguments(capsys, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old").mkdir()
    for folder in (tmp_path, tmp_path / "old"):
        (folder / "mine.py").write_text(MINE + "\n\ndef at_once(S):\n    return S[0]\n")
    (tmp_path / "years.csv").write_text("a,b,year\n1.5,2.5,2007\n2.5,1.5,2007\n4.5,3,2009\n")
    monkeypatch.setattr(server, "serve", lambda app, listener: None)
    assert explore.main(["--no-browser", *arguments]) == 2
    assert cause in capsys.readouterr().err


def test_without_the_extra_it_says_how_to_install_it(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "fastapi", None)
    assert explore.main([]) == 2
    assert 'pip install ".[explore]"' in capsys.readouterr().err
