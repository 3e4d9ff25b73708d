"""The manual's commands run, its links lead somewhere, and it names every flag."""

import math
import re
import shlex
import shutil
import subprocess
import sys

import pytest
import typer

from referee.rules import Rules
from speedref.commands.cli import application
from speedref.settings.loading import load_settings
from tests import CHECKOUT
from tests.helpers.command import record, speedref
from tests.helpers.pictures.filming import Shoot
from tests.helpers.serving import Running
from vision.cameras.aiming import LEAST_VIEW, SMALLEST_CARD_PX

PAGES = {
    page: page.read_text()
    for page in (CHECKOUT / "README.md", CHECKOUT / "models/README.md", *CHECKOUT.glob("docs/*.md"))
}
MANUAL = "\n".join(PAGES.values())
COMMANDS = typer.main.get_command(application()).commands
FOR_PLAYERS = ("first-game", "rules", "playing", "troubleshooting", "practice", "projector", "building", "club")
SERVERS = ("run", "demo", "serve", "play")


def blocks(language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", MANUAL)


def typed(block):
    return [shlex.split(line, comments=True) for line in block.splitlines()]


def anchors(text):
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", text)}


def test_every_link_leads_somewhere():
    for page, text in PAGES.items():
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            target = page.parent / name if name else page
            assert target.exists(), (page.name, name)
            assert not anchor or anchor in anchors(target.read_text()), (page.name, name, anchor)


def test_every_flag_is_in_the_manual_and_every_one_that_it_shows_exists():
    flags = {name: {opt for param in command.params for opt in param.opts} for name, command in COMMANDS.items()}
    reference = PAGES[CHECKOUT / "docs/commands.md"]
    assert [name for name in flags if f"speedref {name}" not in reference] == []
    assert [flag for own in flags.values() for flag in own if flag.startswith("--") and flag not in reference] == []
    for name, rest in re.findall(r"(?m)(?:^|`|sudo )speedref ([a-z]+)((?: [^`#\n]*)?)(?:`|#|$)", MANUAL):
        if name in flags or "--" in rest:
            assert set(re.findall(r"--[a-z-]+", rest)) <= flags[name] | {"--help"}, (name, rest)


def test_every_test_and_make_target_that_it_names_exists():
    tests = "".join(path.read_text() for path in CHECKOUT.glob("tests/**/test_*.py"))
    assert [name for name in re.findall(r"`(test_\w+)`", MANUAL) if f"def {name}(" not in tests] == []
    targets = set(re.findall(r"(?m)^([a-z-]+):", (CHECKOUT / "Makefile").read_text()))
    assert (
        set(
            re.findall(r"(?m)(?:^|`|sudo )make ([a-z-]+)", "\n".join([*re.findall("`[^`\n]+`", MANUAL), *blocks("sh")]))
        )
        <= targets
    )


def test_every_file_and_folder_that_the_architecture_names_exists():
    tops = ("deploy", "evaluation", "hardware", "models", "referee", "speedref", "tests", "vision", "docs")
    paths = [path for top in tops for path in (CHECKOUT / top, *(CHECKOUT / top).rglob("*"))]
    endings = [path.as_posix() + "/" * path.is_dir() for path in paths]
    named = re.findall(r"`([\w/-]+(?:/|\.py|\.js|\.md))`", PAGES[CHECKOUT / "docs/architecture.md"])
    assert len(named) > 50
    assert [name for name in named if not any(ending.endswith(f"/{name}") for ending in endings)] == []


def test_the_readme_lists_every_page():
    listed = re.findall(r"(?m)^\| \[[^]]+\]\(docs/(.*?)\)", PAGES[CHECKOUT / "README.md"])
    assert sorted(listed) == sorted(page.name for page in CHECKOUT.glob("docs/*.md"))


@pytest.mark.parametrize("name", FOR_PLAYERS)
def test_a_page_for_players_names_no_test_and_no_source_file(name):
    assert re.findall(r"\btest_\w+|\w+\.(?:py|js)\b", PAGES[CHECKOUT / f"docs/{name}.md"]) == []


def test_the_messages_that_troubleshooting_quotes_are_the_products_own():
    sources = (
        path for kind in ("py", "js") for top in ("speedref", "vision") for path in CHECKOUT.glob(f"{top}/**/*.{kind}")
    )
    product = "".join(path.read_text() for path in sources).lower()
    quoted = re.findall(r'"([^"]+)"', PAGES[CHECKOUT / "docs/troubleshooting.md"])
    assert quoted
    assert [words for words in quoted if words.lower() not in product] == []


def test_each_cameras_height_gives_the_view_that_is_stated_and_one_that_the_referee_accepts():
    card_cm, number = 8.8, r"([\d.]+)"
    row = rf"\| {number} x {number}° \| {number} \| {number} cm \| {number} x {number} cm \| {number} pixels"
    cameras = [map(float, found) for found in re.findall(row, PAGES[CHECKOUT / "docs/building.md"])]
    assert len(cameras) == 3
    for across, along, pixels, height, *stated in cameras:
        wide, deep = (2 * height * math.tan(math.radians(angle / 2)) for angle in (across, along))
        card_px = pixels * card_cm / wide
        assert stated == [round(wide), round(deep), round(card_px)]
        assert card_px > SMALLEST_CARD_PX
        assert deep / card_cm > LEAST_VIEW[0]
        assert wide / card_cm > LEAST_VIEW[1]


@pytest.mark.parametrize("example", blocks("toml"), ids=lambda example: example.split()[0])
def test_its_settings_examples_load(tmp_path, example):
    (tmp_path / "settings.toml").write_text(example)
    assert load_settings(tmp_path / "settings.toml").model_fields_set


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A folder with the files that the examples name."""
    home = tmp_path_factory.mktemp("home")
    record(home / "game.mp4", Shoot(seed=7, rules=Rules(cards_each=4), size=(960, 540), card_px=135).frames())
    shutil.copy(CHECKOUT / "tests/release/first-formats/report-format-1.zip", home / "speedref-deal.zip")
    return home


@pytest.mark.full
@pytest.mark.parametrize(
    "block", [block for block in blocks("sh") if re.search("(?m)^speedref", block)], ids=lambda block: block[9:20]
)
def test_its_commands_run(home, block, monkeypatch):
    """The recording stands in for the camera. test_deploy.py runs the commands that need a Pi."""
    monkeypatch.setenv("SPEEDREF_CAMERA__SOURCE", str(home / "game.mp4"))
    monkeypatch.setenv("SPEEDREF_LOG__DATA", str(home / "data"))
    for _, *arguments in typed(block):
        if arguments[0] in SERVERS:
            with Running(home, *arguments, "--host", "127.0.0.1") as server:
                assert server.http.get("/").is_success
            assert (server.process.returncode, "Traceback" in server.output) == (0, False), server.output
        else:
            *arguments, saved = [*arguments[:-2], arguments[-1]] if ">" in arguments else [*arguments, "output.txt"]
            done = speedref(*arguments, cwd=home)
            assert done.returncode == 0, done.stdout + done.stderr
            (home / saved).write_text(done.stdout)


@pytest.mark.full
def test_the_stream_example_prints_the_calls(tmp_path):
    [example] = [block for block in blocks("python") if "/api/stream" in block]
    with Running(tmp_path, "demo") as demo:
        command = [sys.executable, "-c", example.replace("//127.0.0.1:8052", demo.url.removeprefix("http:"))]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as script:
            try:
                assert any(" plays " in line for line in script.stdout)
            finally:
                script.kill()


@pytest.mark.full
@pytest.mark.parametrize(
    ("command", "printed"),
    [
        ("accuracy --deals 1 --noisy-deals 10 --cache .", "10 deals as noisy sightings"),
        ("rates --deals 1 --cache .", "15 frames a second"),
        ("levels --deals 8", "adaptive v expert"),
        ("projected_game --deals 1", "Worst calibration error"),
        ("benchmarks.cost --video game.mp4 --cache .", "MB at its peak"),
        ("benchmarks.input_cost --late 100 --rounds 1", "times as much"),
        ("benchmarks.table_speed --rounds 1 --seconds 8", "times as much"),
        ("benchmarks.film_cost --rounds 0 --seconds 4 --deal-seconds 1", "1 s from a noisy sensor"),
        ("benchmarks.phone_route --deals 1 --seconds 6 --link 8:40 --cache .", "| 8 Mbit/s, 40 ms each way |"),
        ("benchmarks.log_speed --small 200 --large 300 --rounds 2", "PostgreSQL, median"),
        (
            "benchmarks.many_tables --tables 3 --matches 1",
            "PostgreSQL: 3 tables played 3 matches. The club has 3, 3 of them",
        ),
    ],
    ids=lambda value: value.split()[0],
)
def test_the_long_targets_run_in_a_small_size(home, command, printed):
    """They may miss their targets at this size. `soak` is in test_mishaps.py, and `train` in test_training.py."""
    module, *arguments = command.split()
    assert f"-m evaluation.{module}" in (CHECKOUT / "Makefile").read_text()
    done = subprocess.run(
        [sys.executable, "-m", f"evaluation.{module}", *arguments], cwd=home, capture_output=True, text=True
    )
    assert printed in done.stdout, done.stderr
    assert "Traceback" not in done.stderr
