"""No order, press or sighting, in any sequence, ends the game or parts the log from the table."""

from contextlib import suppress
from random import Random

import numpy as np
import pytest

from hardware.lights import Lights
from referee.cards import Seat
from referee.deal.calls import Ruling
from referee.deal.inputs import Lift
from referee.deal.referee import replay
from speedref.matchlog.records import RECORD
from speedref.protocol import orders
from speedref.protocol.match_setup import Setup
from speedref.protocol.pipe import OrderRequest
from speedref.table.frame_loop import FrameLoop, Inbox
from speedref.table.input_source import InputSource
from speedref.table.live_table import LiveTable
from tests.helpers.live import ScriptedTable, Sent
from tests.helpers.pictures.filming import Shoot
from tests.helpers.scripted import EAST, NORTH, SOUTH, WEST
from vision.cameras.feed import Feed
from vision.frame import Frame

CARDS = [f"{rank}{suit}" for rank in "2345" for suit in "SHDC"]


def any_order(table, rng):
    records = list(table.records.values())
    ids = [item.id for record in records for entry in record.entries for item in entry.inputs]
    seat, id = rng.choice(list(Seat)), rng.choice([1, *ids[-12:]])
    change = rng.choice(
        [{"seat": seat}, {"card": rng.choice(CARDS)}, {"ruling": rng.choice(list(Ruling))}]
        + [{flag: True} for flag in ("first", "flip", "withdraw")]
    )
    return rng.choice(
        [
            *[orders.Correct(input=id, **change)] * 3,
            orders.AwardDeal(seat=seat),
            orders.Undo(),
            orders.Abandon(),
            orders.Controls(paused=rng.random() < 0.2),
            orders.NewMatch(Setup(cards_each=rng.randint(1, 3), finish=rng.choice(["slap", "last-card"]))),
            *[orders.CarryOn(record) for record in records[-2:]],
        ]
    )


def anything_happens(table, rng):
    chance, seat = rng.random(), rng.choice([SOUTH, NORTH, None])
    if chance < 0.35:
        with suppress(orders.Refused):
            table.asks(any_order(table, rng))
    elif chance < 0.5:
        rng.choice([table.slaps, table.is_stuck])(seat)
    elif table.table.paused:
        table.asks(orders.Controls(paused=False))
    elif not table.landings:
        table.flips(*rng.sample(CARDS, 2))
    elif chance < 0.7:
        table.lands(rng.choice(CARDS), seat, then=rng.choice([0, 0.1, 2.5]), pile=rng.randrange(2), ago=chance / 3)
    elif chance < 0.85:
        table.rereads(rng.choice(list(table.landings)), seat=seat)
    elif chance < 0.9:
        lifted = table.landings.pop(rng.choice(list(table.landings)))
        table.sees(Lift(id=next(table.input_source.ids), t=table.now, landing=lifted.id))
        table.landings or table.clears()
    else:
        table.landings.clear()
        table.clears()


@pytest.mark.parametrize("seed", range(10))
def test_whatever_is_asked_the_game_goes_on_and_the_log_replays(seed):
    table, rng = ScriptedTable(cards_each=2), Random(seed)
    for _ in range(100):
        anything_happens(table, rng)
    for record in table.records.values():
        stored = RECORD.read(RECORD.text(record))
        calls = replay(stored.header.rules, [(entry.now, entry.inputs) for entry in stored.entries])
        assert calls == record.calls


def test_an_order_that_meets_a_bug_is_refused_and_the_game_goes_on(caplog):
    table, inbox = ScriptedTable().flips("8S", "2D"), Inbox()
    inbox.put(OrderRequest(7, orders.CarryOn(record=None)))
    FrameLoop(table.table, Feed(NoCamera(), inbox.put), inbox, table, list, lambda: table.now).turn()
    [answer] = table.news
    assert (answer.number, "please report" in answer.refusal, table.board.phase) == (7, True, "playing")
    assert "AttributeError" in caplog.text


class NoCamera:
    name, live = "no camera", True


def watches_sideways(table, until):
    for frame in Shoot(seed=3).frames():
        if until():
            return
        table.see(Frame(np.ascontiguousarray(np.rot90(frame.image)), frame.t))


def test_seats_that_are_named_before_the_deal_are_kept_however_the_piles_lie():
    table = LiveTable(InputSource(), Setup(), Lights(), Sent(), lambda: 0.0)
    table.obey(orders.NewMatch(Setup(handicap={SOUTH: 15})), 0.0)
    watches_sideways(table, until=lambda: table.series.dealt)
    assert table.series.match.header.rules.seats == (SOUTH, NORTH)


def test_a_new_match_with_no_seats_named_keeps_those_that_were_found_and_the_deal():
    table = LiveTable(InputSource(), Setup(), Lights(), Sent(), lambda: 0.0)
    watches_sideways(table, until=lambda: table.series.dealt)
    table.obey(orders.NewMatch(Setup(best_of=5)), 5.0)
    assert table.series.match.header.rules == Setup(best_of=5).rules.changed(seats=(WEST, EAST))
