"""carom-cli's prompt, on a terminal."""

import pytest
from cli import Terminal
from harness import DEADLINE


@pytest.fixture
def history(tmp_path):
    return tmp_path / "history"


@pytest.fixture
def prompt(server, history):
    with Terminal(server, env={"CAROM_HISTORY": history}) as terminal:
        terminal.expect("carom> ")
        yield terminal
        terminal.type("\x04")
        assert terminal.process.wait(DEADLINE) == 0


def test_an_error_does_not_end_it(prompt, world):
    assert "unknown_id" in prompt.enter(f'get {world.name} {{"id": 1}}')
    assert "where the ray starts" in prompt.enter("help raycast")
    assert '"pong"' in prompt.enter("ping")


def test_json_goes_on_while_a_bracket_is_open(prompt, world):
    prompt.type(f'insert {world.name} {{"id": 1,\n')
    prompt.expect("...> ")
    prompt.enter('"pos": [3, 4]}')
    assert world.get(id=1)["pos"] == [3, 4]


def test_tab_completes_methods_worlds_keys_and_choices(prompt, client):
    world = client.create("prompt with spaces")
    prompt.enter('insert_\t"prompt w\t{"bod\t[{"id": 1, "sh\t{"ty\t"cir\t, "rad\t2}}]}')
    assert world.get(id=1)["shape"]["radius"] == 2
    world.drop()
    prompt.type("raycast\t")
    prompt.expect("raycast_many")
    prompt.expect("carom> raycast")
    prompt.enter("")


def test_ctrl_c_drops_the_line(prompt, world):
    prompt.type(f"drop {world.name}")
    prompt.expect(world.name)
    prompt.interrupt()
    prompt.expect("carom> ")
    assert '"bodies": 0' in prompt.enter(f"stats {world.name}")


def test_history_outlasts_the_program_but_holds_no_token(prompt, server, history):
    prompt.enter("ping")
    prompt.enter('hello {"token": "sesame"}')
    assert "sesame" not in history.read_text()
    with Terminal(server, env={"CAROM_HISTORY": history}) as second:
        second.expect("carom> ")
        assert '"pong"' in second.enter("\x1b[A")


def test_it_goes_on_after_the_server_restarts(start_server):
    server = start_server()
    with Terminal(server, env={"CAROM_HISTORY": ""}) as prompt:
        prompt.expect("carom> ")
        server.restart()
        assert "true" in prompt.enter("create fresh")
