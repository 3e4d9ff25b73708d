"""Each stage of the tracker after the observer, on scripted observations with no pixels."""

import math
import pickle
from dataclasses import FrozenInstanceError, replace
from random import Random

import numpy as np
import pytest

from evaluation.observations import replayed
from referee.cards import DECK
from referee.deal.calls import Event, Reason, Ruling
from referee.deal.inputs import Slap
from referee.rules import Finish
from speedref.simulator.sketch import PILES, SPARES, face
from tests.helpers.observed import Scene, buzzed, plays, standing
from tests.helpers.scripted import NORTH, SOUTH
from vision.detect.lettering import Namer
from vision.geometry import point
from vision.observing.observation import Placing
from vision.tracking.play.card_tracks import CardTracks
from vision.tracking.play.name_votes import NameVotes
from vision.tracking.play.spots import spots_in

LEGAL, ILLEGAL, TOO_LATE, UNSURE = Ruling.LEGAL, Ruling.ILLEGAL, Ruling.TOO_LATE, Ruling.UNSURE


def landings(scene, after=1.5):
    """The cards after the first flips, as the tracker has them in the end."""
    return [landing for landing in scene.followed(math.inf).told.landings if landing.t > after]


def slaps(scene):
    """The seats that the tracker takes to have slapped."""
    follower = scene.followed(0)
    return [item.seat for seen in scene.observations()[1:] for item in follower.step(seen) if isinstance(item, Slap)]


def stories(scene, until, pile=0):
    """Their probabilities, by the names of their cards from the bottom up."""
    told = {}
    for story in scene.followed(until).deal.piles[pile].decoder.stories:
        votes = [card.views.name for card in story.stack]
        names = " ".join(str(name.read_by(Namer())[0]) if name.weight else "?" for name in votes)
        told[names] = told.get(names, 0) + story.weight
    return told


class TestObservations:
    def test_one_cannot_be_changed(self):
        with pytest.raises(FrozenInstanceError):
            Scene().observations()[0].t = 1

    def test_a_saved_deal_replays_to_the_same_calls(self):
        scene = Scene().plays("6S", SOUTH, 2).plays("7C", NORTH, 3)
        calls = replayed(pickle.loads(pickle.dumps(scene.observations())), scene.rules)
        assert (calls, len(plays(calls))) == (scene.calls(), 2)


class TestCardTracks:
    def test_a_card_keeps_its_track_from_the_hand_to_the_pile(self):
        tracks = CardTracks()
        way = [tracks.link([face("6S", PILES[0] + point(0, 1.2 - 0.3 * n))], n / 30)[0] for n in range(5)]
        assert len(set(way)) == 1
        assert way[0].origin - way[0].place == pytest.approx(1.2j)

    @pytest.mark.parametrize("other", ["7S", "6H"])
    def test_another_card_in_the_same_place_has_a_track_of_its_own(self, other):
        tracks = CardTracks()
        first, second, again = (tracks.link([face(card, PILES[0])], t)[0] for t, card in enumerate(["6S", other, "6S"]))
        assert first is again is not second

    def test_so_has_its_twin_from_another_deck_on_the_next_pile(self):
        tracks, twins = CardTracks(), [face("6S", place) for place in PILES]
        left, right = tracks.link(twins, 0)
        assert tracks.link(twins[::-1], 0.03) == [right, left] != [left, right]


class TestSpots:
    @staticmethod
    def spots(*seats):
        """Of plays around tick 10, with this much probability for each seat."""
        bell = np.diff(np.tanh(np.arange(21) - 10.5)) / 2
        acts = np.outer(bell, [sum(seats), 0, 0]) + 1e-9
        found, _ = spots_in(acts, np.tile(np.divide(seats, sum(seats)), (20, 1)), first_tick=0)
        assert [spot.tick for spot in found] == pytest.approx([10] * len(found), abs=0.1)
        return sorted((round(spot.lands, 1), round(spot.seats[0], 1)) for spot in found)

    def test_one_card_that_may_be_either_seats_is_one_spot(self):
        assert self.spots(0.6, 0.4) == [(1, 0.6)]

    def test_a_card_from_each_seat_at_once_is_two(self):
        assert self.spots(0.9, 0.8) == [(0.8, 0), (0.9, 1)]

    def test_one_seat_cannot_lay_two_at_once(self):
        assert self.spots(1.3, 0) == [(1, 1)]


class TestSeats:
    @pytest.mark.parametrize("seat", [SOUTH, NORTH])
    @pytest.mark.parametrize("lean", [0, 1, -1, 2.5, -2.5])
    def test_a_hand_belongs_to_the_edge_that_its_arm_leads_to(self, seat, lean):
        [landing] = landings(Scene().plays("6S", seat, 2, lean=lean, palmed=True))
        assert landing.seat_probabilities[seat] > 0.95
        assert landing.t == pytest.approx(2, abs=0.05)

    def test_an_arm_that_crosses_a_pile_lays_nothing_on_it(self):
        scene = Scene().plays("QS", SOUTH, 2, pile=1, lean=-4)
        assert any(seen.piles[0].hidden for seen in scene.observations() if seen.t > 1.7)
        assert [landing.pile for landing in landings(scene)] == [1]

    def test_crossed_arms_keep_their_seats(self):
        scene = Scene().plays("QS", SOUTH, 2, pile=1, lean=-1.5).plays("6S", NORTH, 2.03, lean=-1.5)
        assert sorted(plays(scene.calls())) == [("6S", NORTH, LEGAL), ("QS", SOUTH, LEGAL)]

    def test_a_card_is_read_in_the_hand_that_brings_it(self):
        [landing] = landings(Scene().plays("6S", SOUTH, 2).is_hidden(0, 1.9, 9))
        assert (str(landing.card), landing.seat) == ("6S", SOUTH)

    def test_a_hand_that_overshoots_to_press_its_card_lays_one_card(self):
        scene = Scene().appears("6S", 2).reaches(SOUTH, PILES[0] - point(0, 0.8), 2, stay_s=0.6, palmed=True)
        [landing] = landings(scene)
        assert landing.t == pytest.approx(2, abs=0.1)


class TestDeadHeats:
    @staticmethod
    def race(apart_s):
        return Scene().plays("6S", SOUTH, 2, lean=0.5).plays("4D", NORTH, 2 + apart_s, lean=0.5)

    def test_two_cards_land_together_and_nobody_sees_which_lies_on_top(self):
        calls = self.race(0.001).is_hidden(0, 1.9, 9).calls()
        assert {(play.ruling, play.reason) for play in standing(calls)} == {(UNSURE, Reason.DEAD_HEAT)}
        assert (len(plays(calls)), buzzed(calls)) == (2, set())

    def test_the_card_that_is_seen_on_top_came_second(self):
        assert plays(self.race(0.001).calls()) == [("6S", SOUTH, LEGAL), ("4D", NORTH, TOO_LATE)]

    def test_the_times_settle_it_when_they_are_far_enough_apart(self):
        calls = self.race(0.2).is_hidden(0, 1.9, 9).calls()
        assert plays(calls)[0] == ("6S", SOUTH, LEGAL)
        assert Reason.DEAD_HEAT not in {call.reason for call in calls}


class TestStories:
    def test_a_plain_play_leaves_one_story(self):
        assert stories(Scene().plays("6S", SOUTH, 2), 3)["5H 6S"] > 0.95

    def test_two_visits_and_a_step_of_two_mean_a_card_that_nobody_saw(self):
        scene = Scene().plays("6S", SOUTH, 2, palmed=True).plays("7C", NORTH, 2.15, palmed=True)
        assert stories(scene, 3)["5H ? 7C"] > 0.8

    def test_squaring_up_a_pile_adds_no_card(self):
        assert stories(Scene().reaches(SOUTH, PILES[0], 2, stay_s=0.8), 4)["5H"] > 0.95

    def test_a_name_is_its_readings_whatever_would_fit(self):
        calls = Scene().plays("8S", SOUTH, 2).calls()
        assert {str(call.card) for call in calls if call.event is Event.PLAY} == {"8S"}

    def test_readings_under_a_hand_count_for_less(self):
        name = NameVotes.of(face("AS", PILES[0], hidden=0.5)) + NameVotes.of(face("AS", PILES[0], hidden=0.5))
        assert str((name + NameVotes.of(face("9D", PILES[0]))).read_by(Namer())[0]) == "9D"


class TestAnnouncements:
    def test_a_play_half_a_second_after_the_flips(self):
        calls = Scene().plays("6S", NORTH, 1.5, palmed=True).calls()
        assert [str(flip.card) for flip in standing(calls, Event.FLIP)] == ["5H", "KD"]
        assert plays(calls) == [("6S", NORTH, LEGAL)]

    @pytest.mark.parametrize("fps", [30, 60, 90, 100])
    @pytest.mark.parametrize("palmed", [True, False])
    def test_two_plays_eight_frames_apart_are_two_plays(self, fps, palmed):
        scene = Scene().plays("6S", SOUTH, 2, palmed=palmed, stay_s=0).plays("7D", NORTH, 2 + 8 / 30, palmed=palmed)
        assert plays(scene.calls(fps)) == [("6S", SOUTH, LEGAL), ("7D", NORTH, LEGAL)]

    @pytest.mark.parametrize("apart_s", [0.05, 0.1, 0.2, 0.4, 0.8])
    @pytest.mark.parametrize("second", [SOUTH, NORTH])
    def test_a_good_7_after_an_unseen_6_never_buzzes(self, apart_s, second):
        scene = Scene().plays("6S", SOUTH, 2, palmed=True, stay_s=0, lean=-0.6).is_hidden(0, 2, 2 + apart_s)
        calls = scene.plays("7C", second, 2 + apart_s, palmed=True, lean=0.6).calls()
        assert buzzed(calls) == set()
        assert plays(calls)[-1][:2] == ("7C", second)

    @pytest.mark.parametrize("hidden_s", [0.04, 0.1, 0.2, 0.5, 2])
    def test_nor_does_it_when_the_hand_that_brought_the_6_was_not_seen_either(self, hidden_s):
        scene = Scene().appears("6S", 3.92 - hidden_s).is_hidden(0, 3.92 - hidden_s, 4)
        calls = scene.plays("7C", NORTH, 4, palmed=True).calls()
        assert buzzed(calls) == set()
        assert plays(calls)[-1][:2] == ("7C", NORTH)

    @pytest.mark.parametrize("card", ["7C", "10C", "5C"])
    def test_a_bad_card_on_a_pile_that_was_in_sight_buzzes(self, card):
        calls = Scene().plays(card, NORTH, 2).takes_back(card, NORTH, 3.2).calls()
        [buzz] = [call for call in calls if call.buzz]
        assert buzz.decided < 2.5
        assert plays(calls) == [(card, NORTH, ILLEGAL)]
        assert [str(lift.card) for lift in standing(calls, Event.TAKEBACK)] == [card]

    @pytest.mark.parametrize("stay_s", [0.1, 0.4, 2])
    def test_a_bad_card_that_is_only_held_over_the_pile_is_no_play(self, stay_s):
        calls = Scene().hovers("10C", NORTH, 2, stay_s=stay_s).calls()
        assert (plays(calls), buzzed(calls)) == ([], set())

    def test_the_slower_card_in_a_race_is_too_late(self):
        calls = Scene().plays("6S", SOUTH, 2).plays("4D", NORTH, 2.1).takes_back("4D", NORTH, 3.2).calls()
        assert plays(calls) == [("6S", SOUTH, LEGAL), ("4D", NORTH, TOO_LATE)]

    def test_a_card_that_a_race_hid_is_named_when_the_other_is_taken_back(self):
        scene = Scene().plays("6S", SOUTH, 2, palmed=True).plays("4D", NORTH, 2.1, palmed=True)
        assert plays(scene.takes_back("4D", NORTH, 3.2).calls()) == [("6S", SOUTH, LEGAL), ("4D", NORTH, TOO_LATE)]

    def test_nor_is_it_taken_for_a_foul_when_the_other_goes_back_under_the_hand(self):
        scene = Scene().appears("6S", 2).reaches(NORTH, PILES[0] - point(0, 0.6), 2, stay_s=0, palmed=True)
        scene.is_hidden(0, 1.98, 2.05).plays("4D", SOUTH, 2.01, palmed=True)
        calls = scene.reaches(SOUTH, PILES[0], 3.2, stay_s=0.45).appears(None, 3.65).calls()
        assert "6S" not in buzzed(calls)
        assert plays(calls)[0] == ("6S", NORTH, LEGAL)
        assert [str(lift.card) for lift in standing(calls, Event.TAKEBACK)] == ["4D"]

    @pytest.mark.parametrize(("reach_s", "ruling"), [(1.3, TOO_LATE), (0.25, ILLEGAL)])
    def test_too_late_goes_by_whether_the_hand_was_on_its_way(self, reach_s, ruling):
        scene = Scene().plays("6S", SOUTH, 3).plays("4D", NORTH, 3.7, reach_s=reach_s)
        assert plays(scene.calls())[-1] == ("4D", NORTH, ruling)

    @pytest.mark.parametrize("cards", [("9C", "2S"), ("6C", "QS")])
    def test_two_cards_together_after_a_lull_are_flips_whether_or_not_they_fit(self, cards):
        scene = Scene()
        for pile, (card, seat) in enumerate(zip(cards, (SOUTH, NORTH), strict=True)):
            scene.turns(card, seat, 5, pile)
        calls = scene.calls()
        assert (plays(calls), buzzed(calls)) == ([], set())
        assert [str(flip.card) for flip in standing(calls, Event.FLIP)] == ["5H", "KD", *cards]

    def test_a_hand_resting_on_a_spare_pile_for_3_s_is_no_reshuffle(self):
        scene = Scene().turns("9C", SOUTH, 5, 0).turns("2S", NORTH, 5, 1).reaches(SOUTH, SPARES[0], 6, stay_s=3)
        assert standing(scene.calls(), Event.RESHUFFLE) == []

    def test_spare_piles_that_run_out_and_come_back_are_a_reshuffle(self):
        scene = Scene().turns("9C", SOUTH, 5, 0).turns("2S", NORTH, 5, 1).reaches(SOUTH, SPARES[0], 6, stay_s=3)
        scene.spares_gone = (4.9, 8)
        assert len(standing(scene.calls(), Event.RESHUFFLE)) == 1

    def test_a_slap_after_the_last_card_wins(self):
        scene = Scene(cards_each=1, finish=Finish.SLAP).plays("6S", SOUTH, 2).reaches(SOUTH, PILES[1], 2.7, stay_s=0.4)
        assert [win.seat for win in standing(scene.calls(), Event.WIN)] == [SOUTH]

    def test_a_hand_that_pressed_its_last_card_can_slap_without_leaving_the_picture(self):
        scene = Scene(cards_each=1, finish=Finish.SLAP).plays("6S", SOUTH, 2, stay_s=0.3)
        scene.reaches(SOUTH, PILES[1], 2.8, stay_s=0.4)
        assert [win.seat for win in standing(scene.calls(), Event.WIN)] == [SOUTH]

    def test_a_hand_on_a_pile_is_no_slap_when_play_goes_on(self):
        scene = Scene().plays("6S", SOUTH, 2).reaches(SOUTH, PILES[1], 2.7, stay_s=0.4).plays("7C", NORTH, 3.35)
        assert slaps(scene) == []

    @pytest.mark.parametrize(("card", "slapped"), [(None, [SOUTH]), ("9C", [])])
    def test_a_hand_that_waits_at_a_pile_with_a_card_is_no_slap(self, card, slapped):
        assert slaps(Scene().plays("6S", SOUTH, 2).hovers(card, SOUTH, 2.9, pile=1, stay_s=0.4)) == slapped

    @pytest.mark.parametrize(("hidden_until", "slapped"), [(2.1, [SOUTH]), (9, [])])
    def test_nor_is_one_that_follows_a_visit_of_which_no_card_has_shown(self, hidden_until, slapped):
        scene = Scene().plays("6S", SOUTH, 2, palmed=True).is_hidden(0, 1.95, hidden_until)
        assert slaps(scene.reaches(SOUTH, PILES[1], 2.9, stay_s=0.4)) == slapped


def test_a_visit_that_an_outage_cut_short_does_not_hide_later_doubt():
    scene = Scene().plays("6S", SOUTH, 2).appears("7C", 7).is_hidden(0, 6.5, 8).plays("8D", NORTH, 8, palmed=True)
    calls = replayed([seen for seen in scene.observations() if not 2.15 < seen.t < 5], scene.rules)
    assert (buzzed(calls), plays(calls)[-1][0]) == (set(), "8D")


@pytest.mark.parametrize("stay_s", [6, 9])
def test_a_hand_that_stays_on_its_card_played_it_when_it_came(stay_s):
    [play] = standing(Scene().plays("6S", SOUTH, 2, stay_s=stay_s).calls())
    assert play.t == pytest.approx(2, abs=0.1)


@pytest.mark.parametrize("at", [2.5, 3.5])
def test_placing_a_pile_again_does_not_count_its_top_card_twice(at):
    scene, placing = Scene().plays("6S", SOUTH, 2).plays("QS", NORTH, 5, 1), Placing((0,), at, True, by_players=True)
    seen = [replace(one, placing=placing) if abs(one.t - at) < 0.01 else one for one in scene.observations()]
    assert [card for card, _, _ in plays(replayed(seen, scene.rules))] == ["6S", "QS"]


def test_after_a_win_one_old_card_among_the_flips_is_still_a_new_deal():
    won = Scene(cards_each=1).plays("6S", SOUTH, 2)
    bare = [replace(one, t=one.t + 4, faces=(), hands=(), placing=None) for one in won.observations()[:45]]
    flips = [replace(one, t=one.t + 4) for one in Scene("2H", "KD").observations()[45:]]
    calls = replayed([*won.observations(), *bare, *flips], won.rules)
    assert [str(call.card) for call in calls if call.deal == 2 and call.card] == ["2H", "KD"]


def test_no_muddle_of_hands_and_cards_breaks_the_order_of_the_calls():
    rng = Random(1)
    for _ in range(12):
        scene = Scene()
        for _ in range(14):
            act = rng.choice([scene.plays, scene.plays, scene.takes_back, scene.hovers, scene.turns])
            act(str(rng.choice(DECK)), rng.choice([SOUTH, NORTH]), rng.uniform(1.2, 5), rng.randrange(2))
        seen = [one for one in scene.observations() if not one.t or rng.random() < 0.85]
        decided = [call.decided for call in replayed(seen, scene.rules)]
        assert decided == sorted(decided)
        assert set(decided) <= {one.t for one in seen}
