"""The pages, served over a table whose cards the test lays."""

from contextlib import contextmanager

from speedref.dashboard.hub import Hub
from speedref.matchlog.records import Moment, Replay
from speedref.protocol.messages import Status
from tests.helpers.live import ScriptedTable
from tests.helpers.logged import FILM, store_replay
from tests.helpers.scripted import NORTH, SOUTH
from tests.helpers.serving import app_of, served, site_in


class ServedTable(ScriptedTable):
    def __init__(self, hub, **setup):
        self.hub = hub
        super().__init__(**setup)

    def post(self, message):
        super().post(message)
        self.hub.publish(message)

    def keep(self, item, origin):
        self.log.store(item)

    def ask(self, order):
        self.asks(order)

    def picture(self):
        return None


@contextmanager
def served_table(folder, **setup):
    table = ServedTable(Hub(), **setup)
    with site_in(folder, table=table, hub=table.hub) as site:
        site.hub.publish(Status(table=True, warning=None, can_shut_down=False))
        table.log, table.app = site.log, app_of(site)
        with served(table.app) as table.url:
            yield table


def race(table):
    table.flips("8S", "2D").lands("7H", SOUTH, then=0)
    table.lands("9C", NORTH)
    call = table.call_on("9C")
    film = {"times": (call.t - 0.05, call.t), "focus": (0, 0, 1, 1), "video": FILM.read_bytes()}
    store_replay(table.log, Replay(match=table.board.match, call=call.id, moment=Moment.RACE, **film))
