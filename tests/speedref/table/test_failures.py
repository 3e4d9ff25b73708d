"""An exception in one part of the table ends neither the game nor the dashboard."""

from dataclasses import replace
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest

from hardware.lights import Lights
from hardware.presses import Pad, Press
from referee.cards import Card
from referee.deal.calls import Event, Ruling
from referee.deal.inputs import Cleared, Correction, Landing, Lift, Origin
from speedref.protocol.match_setup import Setup
from speedref.protocol.messages import CallMade, Scoreboard, Sight
from speedref.protocol.orders import Controls
from speedref.settings.loading import load_settings
from speedref.simulator.demo_camera import DemoCamera
from speedref.system.failures import NOTED_FOR_S
from speedref.table.found_cards import FoundCards
from speedref.table.frame_loop import FrameLoop, Inbox
from speedref.table.input_source import InputSource
from speedref.table.live_table import LiveTable
from speedref.table.table_process import open_loop
from tests.helpers.live import ScriptedTable, Sent, Told
from tests.helpers.pictures.filming import Shoot
from tests.helpers.pictures.projecting import PracticeRun
from tests.helpers.scripted import NORTH, SOUTH
from tests.helpers.serving import eventually
from vision.cameras.feed import Feed, FeedState
from vision.frame import Frame
from vision.observing.observation import Placing
from vision.tracking.tracker import Tracker


def bug(*_, **__):
    raise ZeroDivisionError("a bug")


class Looped:
    """The frame loop over a scripted table, with a camera that has a frame whenever it is asked."""

    def __init__(self, **options):
        self.scripted, self.inbox, self.notes = ScriptedTable().flips("8S", "2D"), Inbox(), list
        feed = Feed(SimpleNamespace(name="the camera", live=True), self.inbox.put)
        feed.state, feed.take, self.taken = FeedState.WATCHING, self._frame, 0
        table, self.picture = self.scripted, np.random.default_rng(0).integers(0, 255, (48, 64, 3), np.uint8)
        self.loop = FrameLoop(table.table, feed, self.inbox, table, lambda: self.notes(), lambda: table.now, **options)

    def _frame(self):
        self.taken += 1
        return Frame(self.picture, self.scripted.now)

    def runs(self, seconds):
        for _ in range(round(seconds * 10)):
            self.scripted.now += 0.1
            self.inbox.put()
            self.loop.turn()

    @property
    def advice(self):
        return " ".join(self.scripted.latest(Sight).advice)


def test_a_tracker_that_fails_on_every_frame_is_told_of_once_and_shown_until_it_recovers(monkeypatch, caplog):
    looped = Looped()
    table = looped.scripted
    with monkeypatch.context() as patch:
        patch.setattr(table.input_source, "watch", bug)
        looped.runs(60)
    [record] = table.records.values()
    assert (caplog.text.count("ZeroDivisionError: a bug"), len(record.entries)) == (1, 2)
    assert "following the cards failed" in looped.advice
    assert table.signals == []  # Its stillness is no stall.
    looped.runs(NOTED_FOR_S + 1)
    assert ("failed" in looped.advice, ("stall", None) in table.signals) == (False, True)


def test_after_a_failure_no_card_or_slap_is_buzzed_that_may_have_followed_a_missed_one(monkeypatch):
    table = ScriptedTable().flips("8S", "2D")
    with monkeypatch.context() as patch:
        patch.setattr(table.input_source, "watch", bug)
        table.sees()
    table.lands("6H", SOUTH, then=4)
    table.slaps(SOUTH)
    table.waits(1)
    assert (table.call_on("6H").ruling, table.signals) == ("unsure", [("unsure", SOUTH)])
    table.lands("JH", NORTH, pile=1)
    assert table.signals[-1] == ("illegal", NORTH)


@pytest.mark.parametrize(
    ("part", "method", "said"),
    [
        (lambda looped: looped.scripted.table.announcer.lights, "tick", "lights"),
        (lambda looped: looped.scripted.input_source, "pressed", "pad"),
        (lambda looped: looped.loop._picture_check._aim, "watch", "camera"),
        (lambda looped: looped, "notes", "devices"),
    ],
    ids=["lights", "pads", "camera", "devices"],
)
def test_play_goes_on_past_a_device_that_fails_and_the_page_says_so(part, method, said, caplog):
    looped = Looped()
    table = looped.scripted
    setattr(part(looped), method, bug)
    looped.inbox.put(Press(Pad.STALL, NORTH, table.now))
    table.input_source.sightings = [table.landing("4H", SOUTH)]
    looped.runs(2)
    assert (table.call_on("4H").ruling, table.signals[-1]) == ("illegal", ("illegal", SOUTH))
    assert (said in looped.advice, caplog.text.count("ZeroDivisionError: a bug")) == (True, 1)


def test_a_table_that_was_blind_sees_again_though_the_check_of_its_picture_fails():
    looped = Looped()
    table = looped.scripted
    table.table.hold(table.now, blind=True)
    looped.loop._picture_check._aim.watch = bug
    looped.runs(2)
    table.input_source.sightings = [table.landing("7H", SOUTH)]
    looped.runs(1)
    assert (table.cards_left, "camera" in looped.advice) == ([19, 20], True)


@pytest.mark.parametrize("source_waits", [True, False], ids=["the demo or a video", "a camera"])
def test_a_source_that_can_wait_is_not_read_during_a_pause(source_waits):
    looped = Looped(source_waits=source_waits)
    looped.scripted.asks(Controls(paused=True))
    looped.runs(1)
    assert looped.taken == (0 if source_waits else 10)


@pytest.mark.full
def test_the_demos_players_wait_during_a_pause_and_go_on_from_where_they_were():
    frames, inbox = (Frame(np.full((48, 64, 3), 128, np.uint8), number / 30) for number in count()), Inbox()
    camera = SimpleNamespace(name=DemoCamera.name, live=DemoCamera.live, frames=lambda: frames)
    with open_loop(load_settings(None), camera, Told(), inbox, Sent()) as loop:
        before = eventually(loop.turn)
        loop.table.obey(Controls(paused=True), before.t)
        slipped_s = loop.feed.behind_s
        while loop.feed.behind_s < slipped_s + 0.1:
            inbox.put()
            assert loop.turn() is None
        loop.table.obey(Controls(paused=False), before.t)
        assert eventually(loop.turn).t == pytest.approx(before.t + 1 / 30)


def found(*sightings, face_up=True, tops=()):
    seen = SimpleNamespace(no_faces=False, placing=Placing((0, 1), 0.0, face_up))
    return FoundCards(iter([99]), {top.pile: top for top in tops}).over(sightings, seen)


def lying(id, card, pile=0):
    return Landing(id=id, t=id, pile=pile, card=Card.parse(card), origin=Origin.SPARE)


def test_a_new_tracker_does_not_tell_the_top_card_again_but_its_taking_back_counts():
    again, lift = lying(5, "KH"), Lift(id=7, t=7, landing=5)
    sightings = again, Correction(id=6, t=6, of=5, to=replace(again, sure=False)), lift
    assert found(*sightings, tops=[lying(1, "KH")]) == [replace(lift, landing=1)]


def test_another_top_card_is_anybodys_play_and_piles_that_lay_face_down_are_a_new_deal():
    [missed] = found(lying(5, "9C"), tops=[lying(1, "KH")])
    assert (missed.seat, missed.origin, missed.sure) == (None, Origin.UNSEEN, False)
    assert found(lying(5, "9C"), face_up=False, tops=[lying(1, "KH")]) == [Cleared(id=99, t=5), lying(5, "9C")]


def watched(shoot, *, since=0.0, until=1e9, fails_at=()):
    sent, failures = Sent(), list(fails_at)
    table = LiveTable(InputSource(), Setup(cards_each=7), Lights(), sent, lambda: 0.0)
    for frame in shoot.frames():
        if failures and frame.t >= failures[0]:
            failures.pop(0)
            table.input_source.tracker.step = bug
        if frame.t > until:
            break
        if frame.t >= since:
            table.see(frame)
    return sent


@pytest.mark.full
def test_from_pixels_the_deal_goes_on_past_a_failed_tracker_and_so_does_the_next():
    shoot = Shoot(seed=3, deals=2)
    stall, first_win = shoot.true(Event.STALL)[0].t, shoot.true(Event.WIN)[0]
    next_play = next(play.t for play in shoot.true(Event.PLAY) if play.t > first_win.t + 3)
    sent = watched(shoot, until=next_play + 1, fails_at=[stall, first_win.t + 1.5, first_win.t + 4.5])
    board, calls = sent.latest(Scoreboard), [m.call for m in sent.messages if isinstance(m, CallMade)]
    fouls = [play.card for play in shoot.true(Event.PLAY) if play.ruling is not Ruling.LEGAL]
    assert all(call.card in fouls for call in calls if call.buzz)
    assert (board.deal, board.phase) == (2, "playing")
    assert {seat.seat for seat in board.seats if seat.score} == {first_win.seat}


@pytest.mark.full
def test_from_pixels_the_cards_of_a_finished_deal_begin_no_match():
    shoot = Shoot(seed=3)
    won = shoot.true(Event.WIN)[0].t
    sent = watched(shoot, since=won + 1)
    assert (sent.records, sent.latest(Scoreboard).phase) == ({}, "waiting")


@pytest.mark.full
def test_the_projected_game_goes_on_past_a_failure_of_its_tracker_and_of_its_display(monkeypatch):
    run = PracticeRun()
    run.until_flipped()
    for part in (Tracker, run.input_source.display):
        with monkeypatch.context() as patch:
            patch.setattr(part, "step", bug)
            run.wait(0.3)
    before = len(run.standing(Event.PLAY))
    run.until(lambda: len(run.standing(Event.PLAY)) > before + 1)
    assert run.table.failures.notes()
    assert sum(call.buzz and call.ruling is Ruling.ILLEGAL for call in run.calls) <= sum(
        play.foul for play in run.lit.person.plays
    )
