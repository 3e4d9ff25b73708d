"""What only a log in PostgreSQL can meet. The log's other tests run on both databases."""

import socket
import sqlite3
import stat
from contextlib import closing

import pytest
from sqlalchemy import NullPool, create_engine

from evaluation.postgres_server import PASSWORD, postgres_server
from speedref.commands.copy_log import backup, restore
from speedref.matchlog.backups.copying import log_file, move_to_postgres
from speedref.matchlog.errors import LogError
from speedref.matchlog.log import MatchLog
from speedref.matchlog.store import location
from speedref.matchlog.store.migrating import formats, migrate
from tests import RELEASED
from tests.helpers.command import speedref
from tests.helpers.dashboard import Dashboard
from tests.helpers.logged import ScriptedMatch, store_replay
from tests.helpers.scripted import NORTH, SOUTH
from tests.helpers.serving import site_in

pytestmark = pytest.mark.full


def directly(address):
    return create_engine(address.replace(":", "+psycopg:", 1), poolclass=NullPool).begin()


def whole(dashboard):
    return dashboard.exported(), dashboard.get("players"), dashboard.get("standings")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda url, down: url.replace(PASSWORD, "Wr0ng-word"), "password authentication failed"),
        (lambda url, down: down, "Connection refused"),
        (lambda url, down: f"{url}-gone", "does not exist"),
        (lambda url, down: url.replace(PASSWORD, "Wr0ng@word"), "write one that is in the password as %40"),
        (lambda url, down: url.replace("postgresql://", ""), "is not understood"),
        (lambda url, down: f"{url}?pasword={PASSWORD}", "pasword"),
    ],
)
def test_a_database_that_cannot_be_used_is_named_in_one_line_without_the_password(postgres, tmp_path, spoil, cause):
    address = postgres.new_database()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        down = address.replace(f":{postgres.port}/", f":{closed.getsockname()[1]}/")
        done = speedref("serve", "--port", 0, "--data", tmp_path, "--database", spoil(address, down))
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert cause in done.stderr
    assert not any(secret in done.stdout + done.stderr for secret in (PASSWORD, "Wr0ng"))


@pytest.mark.parametrize("ending", ["&password=Wr0ng?", ";user=club;Password=Wr0ng?", "?port=Wr0ng&"])
def test_an_address_with_mistyped_options_is_refused_without_being_quoted(tmp_path, ending):
    with pytest.raises(LogError, match="is not understood") as refusal:
        MatchLog(tmp_path, database=f"postgresql:///club{ending}host={tmp_path}")
    assert "Wr0ng" not in str(refusal.value)


def test_a_server_that_stops_is_told_of_and_used_again_when_it_is_back(tmp_path):
    with postgres_server(durable=False) as server, site_in(tmp_path, server.new_database()) as site:
        club = Dashboard(site)
        match = ScriptedMatch("Ann", "Bo", club.log).deals_to(SOUTH, SOUTH)
        server.stop()
        answer = club.http.get("/api/matches")
        warning = site.log_writer.warning
        server.start()
        assert answer.status_code == 503
        assert "check that it is running" in answer.json()["detail"]
        assert warning == answer.json()["detail"]
        assert PASSWORD not in answer.text
        assert (club.listed(), site.log_writer.warning) == ([match.id], None)


def test_a_database_with_another_programs_tables_is_left_alone(postgres, tmp_path):
    with directly(address := postgres.new_database()) as connection:
        connection.exec_driver_sql("CREATE TABLE players (shirt integer)")
    with pytest.raises(LogError, match="another program's tables"):
        MatchLog(tmp_path, database=address)


def test_a_database_holds_any_name_or_is_refused(postgres, tmp_path):
    made_with = "TEMPLATE template0 LOCALE_PROVIDER libc LOCALE 'C' ENCODING"
    with site_in(tmp_path, postgres.new_database(f"{made_with} SQL_ASCII")) as site:
        ScriptedMatch("Zoë", "明", site.log).deals_to(SOUTH, SOUTH)
        assert Dashboard(site).results() == {"Zoë": (1, 0), "明": (0, 1)}
    with pytest.raises(LogError, match="is in LATIN1"):
        MatchLog(tmp_path, database=postgres.new_database(f"{made_with} LATIN1"))


def test_a_user_who_may_not_make_tables_is_told_what_to_do(postgres, tmp_path):
    with directly(address := postgres.new_database()) as connection:
        connection.exec_driver_sql(f"CREATE USER guest PASSWORD '{PASSWORD}'")
    with pytest.raises(LogError, match="make this user the database's owner"):
        MatchLog(tmp_path, database=address.replace("club:", "guest:"))


def test_an_older_format_is_copied_to_the_data_folder_before_it_is_migrated(postgres, tmp_path):
    with directly(address := postgres.new_database()) as connection:
        migrate(connection, "2")
        connection.exec_driver_sql("INSERT INTO players (name, folded) VALUES ('Ann', 'ann')")
    with MatchLog(tmp_path, database=address) as log, log.reading() as connection:
        assert connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar() == formats()[0]
    with closing(sqlite3.connect(tmp_path / "matches-format-2.sqlite")) as copy:
        assert copy.execute("SELECT version_num, name FROM alembic_version, players").fetchall() == [("2", "Ann")]


def test_one_command_moves_a_log_whole_and_a_backup_brings_it_back_to_sqlite(postgres, tmp_path):
    data, address = tmp_path / "data", postgres.new_database()
    with site_in(data) as site:
        before = Dashboard(site)
        before.imports((RELEASED / "22f784f/export.json").read_bytes()).raise_for_status()
        match = ScriptedMatch("Zoë", "Bo", site.log).deals_to(SOUTH, NORTH, SOUTH)
        store_replay(site.log, replay := match.replay())
        before.edits(match, "result", 1, winner="north")
        stored = whole(before)
    moved = speedref("move-log", "--data", data, "--database", address)
    assert (moved.returncode, moved.stderr) == (0, "")
    again = speedref("move-log", "--data", data, "--database", address)
    assert (again.returncode, "already holds a match log" in again.stderr) == (1, True)
    with site_in(data, address) as site:
        after = Dashboard(site)
        assert (whole(after), site.log.replay(match.id, replay.call)) == (stored, replay)
        newer = ScriptedMatch("Cy", "Zoë", site.log).deals_to(SOUTH, SOUTH)
        assert after.listed()[0] == newer.id
        stored = whole(after)
        assert speedref("backup", tmp_path / "copy", "--data", data, "--database", address).returncode == 0
    with site_in(tmp_path / "copy") as site:
        assert (whole(Dashboard(site)), site.log.replay(match.id, replay.call)) == (stored, replay)


def plays(folder, database=""):
    with MatchLog(folder, database=database) as log:
        return ScriptedMatch("Ann", "Bo", log).deals_to(SOUTH, SOUTH).id


def listed(folder, database=""):
    with site_in(folder, database) as site:
        return Dashboard(site).listed()


@pytest.mark.parametrize("moved_by", ["this release", "an earlier one"])
def test_a_folder_knows_where_its_log_went_and_keeps_the_password_to_its_owner(postgres, tmp_path, moved_by):
    data, address = tmp_path / "data", postgres.new_database()
    first = plays(data)
    move_to_postgres(data, address)
    if moved_by == "an earlier one":
        (data / location.LOCATION_FILE).unlink()
    second = plays(data, address if moved_by == "an earlier one" else "")
    backup(tmp_path / "copy", data=str(data))
    restore(data=str(data))
    assert listed(data, address) == listed(tmp_path / "copy") == [second, first]
    with pytest.raises(LogError, match="has moved to PostgreSQL"):
        log_file(data)
    secret = [file for file in tmp_path.rglob("*") if file.is_file() and PASSWORD.encode() in file.read_bytes()]
    assert [(file.name, stat.S_IMODE(file.stat().st_mode)) for file in secret] == [("database.json", 0o600)]


def test_a_disk_that_cannot_keep_a_file_private_gets_no_password(postgres, tmp_path, monkeypatch):
    monkeypatch.setattr(location, "_OWNER_ONLY", 0o666)
    plays(tmp_path, f"{postgres.new_database()}?password={PASSWORD}")
    assert PASSWORD not in (tmp_path / location.LOCATION_FILE).read_text()
    with pytest.raises(LogError, match="password"):
        MatchLog(tmp_path)


def test_a_damaged_note_opens_no_stale_log_and_another_database_hides_no_folders_own(postgres, tmp_path):
    own, address = plays(tmp_path), postgres.new_database()
    plays(tmp_path, postgres.new_database())
    assert listed(tmp_path) == [own]
    move_to_postgres(tmp_path, address)
    plays(tmp_path, postgres.new_database())
    assert listed(tmp_path) == [own]
    (tmp_path / location.LOCATION_FILE).write_text("{half")
    with pytest.raises(LogError, match="give --database again"):
        MatchLog(tmp_path)
    assert listed(tmp_path, address) == listed(tmp_path) == [own]
