import pytest

from referee.deal.calls import Event, Reason, Ruling
from referee.deal.inputs import Award, Origin
from referee.rules import USUAL_SEATS, Finish
from tests.helpers.scripted import EAST, NORTH, SOUTH, WEST, Scripted, opened_on


def south_goes_out(deal, at=3):
    deal.lands("7H", SOUTH, at=at)
    deal.lands("6H", SOUTH, at=at + 1)
    return deal


def short_deal(**rules):
    return opened_on("8S", "2D", cards_each=2, **rules)


def test_the_last_card_wins():
    win = south_goes_out(short_deal()).win
    assert (win.seat, win.t, win.left) == (SOUTH, 4, {SOUTH: 0, NORTH: 2})


def test_an_illegal_last_card_does_not_win():
    deal = short_deal()
    deal.lands("7H", SOUTH, at=3)
    deal.lands("KH", SOUTH, at=4)
    deal.waits(until=30)
    assert deal.win is None


def test_a_last_card_that_is_still_in_the_hand_does_not_win():
    deal = short_deal()
    deal.lands("7H", SOUTH, at=3)
    deal.lands("6H", SOUTH, at=4, let_go=False)
    deal.waits(until=7)
    assert deal.win is None


def test_a_seat_may_start_with_fewer_cards():
    assert south_goes_out(opened_on("8S", "2D", handicap={SOUTH: 2})).win.left == {SOUTH: 0, NORTH: 20}


def test_where_the_slap_is_needed_the_first_slap_of_those_who_are_out_wins():
    deal = south_goes_out(short_deal(finish=Finish.SLAP))
    deal.lands("3H", NORTH, at=4.1, pile=1)
    deal.lands("4H", NORTH, at=4.5, pile=1)
    deal.waits(until=20)
    assert deal.win is None
    deal.slaps(NORTH, at=21)
    deal.slaps(SOUTH, at=21.001)
    assert (deal.win.seat, deal.win.reason) == (NORTH, Reason.SLAP)


def test_a_slap_that_is_heard_before_the_last_card_is_read_still_wins():
    deal = short_deal(finish=Finish.SLAP)
    deal.lands("7H", SOUTH, at=3)
    deal.slaps(SOUTH, at=4.1)
    deal.lands("6H", SOUTH, at=4, seen=4.3)
    assert (deal.win.seat, deal.standing(Event.SLAP)) == (SOUTH, [])


def test_a_slap_is_ready_before_the_deal_and_a_false_call_with_cards_left():
    deal = Scripted()
    assert deal.slaps(SOUTH, at=0.5).reason is Reason.READY
    assert deal.flips("8S", "2D", at=1).slaps(SOUTH, at=2).reason is Reason.FALSE_CALL
    assert deal.lands("7H", SOUTH, at=3).ruling is Ruling.LEGAL


def test_a_slap_that_only_the_camera_saw_is_never_a_false_call():
    assert short_deal().slaps(SOUTH, at=2, by_camera=True) is None


def test_a_shared_pad_credits_the_only_seat_that_may_be_out():
    deal = south_goes_out(short_deal(finish=Finish.SLAP))
    assert deal.slaps(None, at=5).seat is SOUTH


def out_but_in_doubt():
    deal = short_deal()
    deal.lands("KH", SOUTH, at=2)
    deal.lands("QH", NORTH, at=3)
    deal.lands("JH", SOUTH, at=4)
    assert (deal.win, deal.range_of(SOUTH)) == (None, (0, 1))
    return deal


def test_with_zero_in_its_range_a_seat_wins_by_a_slap():
    assert out_but_in_doubt().slaps(SOUTH, at=4.5, by_camera=True).event is Event.WIN


def test_with_zero_in_its_range_a_seat_wins_when_play_stops():
    deal = out_but_in_doubt()
    deal.waits(until=6.1)
    assert (deal.win.seat, deal.win.reason) == (SOUTH, Reason.PLAY_STOPPED)


def test_when_two_seats_may_be_out_the_players_are_asked():
    deal = short_deal()
    for card, seat, at in (("7H", SOUTH, 2), ("6H", NORTH, 3), ("5H", None, 4)):
        deal.lands(card, seat, at)
    deal.waits(until=15)
    assert (deal.win.seat, deal.win.reason) == (None, Reason.ASK_PLAYERS)
    deal.clears(at=16)
    deal.tell(Award, at=20, seat=NORTH)
    assert [win.seat for win in deal.standing(Event.WIN)] == [NORTH]


def test_a_win_is_withdrawn_when_the_winner_plays_on():
    deal = south_goes_out(short_deal())
    deal.lands("5H", NORTH, at=5)
    deal.lands("4H", SOUTH, at=6)
    assert deal.win is None
    assert [str(play.card) for play in deal.standing(Event.PLAY)] == ["7H", "6H", "5H", "4H"]


def test_a_win_is_withdrawn_when_a_stall_is_broken_after_it():
    deal = south_goes_out(short_deal()).flips("KH", "9C", at=9)
    deal.waits(until=12)
    assert (deal.win, deal.cards_left[SOUTH]) == (None, 1)


def test_cards_thrown_in_a_slap_and_gathering_up_are_not_play():
    deal = south_goes_out(short_deal())
    said = len(deal.calls)
    deal.slaps(NORTH, at=4.6)
    deal.lands("KH", NORTH, at=6)
    deal.lands("3H", NORTH, at=7, pile=1)
    deal.takes_back("6H", at=8)
    deal.clears(at=10)
    assert (deal.calls[said:], deal.win.seat) == ([], SOUTH)


def test_a_card_that_lost_the_race_to_the_last_card_is_ruled_on_and_taken_back():
    deal = south_goes_out(short_deal())
    assert deal.lands("8C", NORTH, at=4.2).ruling is Ruling.TOO_LATE
    assert deal.takes_back("8C", at=5).event is Event.TAKEBACK
    assert deal.win.left == {SOUTH: 0, NORTH: 2}


def evening(deals, **rules):
    table = Scripted(cards_each=2, **rules)
    for number in range(deals):
        south_goes_out(table.flips("8S", "2D", at=20 * number + 1), at=20 * number + 3).clears(at=20 * number + 10)
    return table


@pytest.mark.parametrize(
    ("match", "deals", "score"), [({"best_of": 1}, 1, 1), ({}, 2, 2), ({"best_of": 5}, 3, 3), ({"points": 5}, 3, 6)]
)
def test_a_match_ends_when_it_is_won_and_no_sooner(match, deals, score):
    assert not evening(deals - 1, **match).standing(Event.MATCH)
    [won] = evening(deals, **match).standing(Event.MATCH)
    assert (won.seat, won.score) == (SOUTH, {SOUTH: score, NORTH: 0})


def test_the_deal_after_a_match_starts_the_next_match():
    table = evening(3)
    assert table.referee.standing.score == {SOUTH: 1, NORTH: 0}
    assert [call.deal for call in table.calls if call.event is Event.DEAL] == [1, 2, 3]


def test_with_four_players_the_winner_scores_all_the_others_cards():
    deal = south_goes_out(opened_on("8S", "2D", "3D", "4D", seats=USUAL_SEATS, cards_each=2, points=25))
    assert deal.referee.standing.score == {SOUTH: 6, NORTH: 0, WEST: 0, EAST: 0}


def test_a_cleared_table_starts_a_new_deal_whether_or_not_anyone_won():
    deal = short_deal()
    deal.lands("7H", SOUTH, at=2)
    deal.clears(at=3)
    deal.clears(at=4)
    assert deal.flips("7H", "KD", at=9).calls[-1].deal == 2
    assert (deal.win, deal.cards_left) == (None, {SOUTH: 2, NORTH: 2})


def test_the_losers_cards_never_buzz_while_a_win_in_doubt_is_being_settled():
    deal = out_but_in_doubt()
    buzzes = len(deal.buzzes)
    deal.lands("7C", NORTH, at=5.2)
    deal.waits(until=7.3)
    deal.lands("9C", NORTH, at=7.4, pile=1)
    assert len(deal.buzzes) == buzzes


def test_one_card_turned_over_after_a_win_does_not_undo_it():
    deal = south_goes_out(short_deal()).flips("KH", at=6)
    assert deal.win.seat is SOUTH


def test_gathering_up_does_not_erase_a_win_that_was_about_to_be_called():
    deal = out_but_in_doubt()
    deal.takes_back("JH", at=5.5)
    deal.clears(at=7)
    assert deal.win.seat is SOUTH


def test_a_dead_heat_on_the_last_card_is_for_the_players_to_settle():
    deal = south_goes_out(short_deal())
    deal.lands("8C", NORTH, at=4.001, tied=True)
    assert (deal.win.seat, deal.win.reason) == (None, Reason.ASK_PLAYERS)


def test_after_a_false_win_the_seat_that_was_robbed_of_a_card_can_still_win():
    deal = south_goes_out(short_deal()).flips("KH", "9C", at=9)
    deal.lands("QH", NORTH, at=10)
    assert deal.slaps(NORTH, at=10.5).event is Event.WIN


def test_a_hovering_last_card_does_not_win_while_the_other_seat_plays():
    deal = opened_on("8S", "2D", handicap={SOUTH: 1})
    deal.lands("7H", SOUTH, at=3, let_go=False)
    deal.lands("3H", NORTH, at=3.5, pile=1)
    deal.waits(until=7)
    assert deal.win is None


def test_an_unsure_last_card_is_given_time_to_go_back():
    deal = short_deal()
    deal.lands("7H", SOUTH, at=3)
    deal.lands("KH", SOUTH, at=4, sure=False)
    deal.waits(until=8)
    assert deal.win is None
    deal.waits(until=14.1)
    assert deal.win.seat is SOUTH


def test_a_good_card_that_the_loser_could_not_hold_back_has_left_their_hand():
    deal = south_goes_out(short_deal())
    deal.lands("3H", NORTH, at=4.2, pile=1)
    assert (deal.win.seat, deal.win.t, deal.win.left) == (SOUTH, 4, {SOUTH: 0, NORTH: 1})


def test_a_lone_flip_that_fits_may_have_been_a_play():
    deal = short_deal()
    deal.lands("7H", SOUTH, at=3, origin=Origin.SPARE)
    assert (deal.range_of(SOUTH), deal.range_of(NORTH)) == ((1, 2), (2, 2))


def test_a_tally_that_rests_on_an_unsure_seat_is_asked_about_before_it_wins():
    deal = opened_on("8S", "2D", handicap={SOUTH: 2})
    deal.lands("7H", SOUTH, at=3, seat_probabilities={SOUTH: 0.8, NORTH: 0.2})
    deal.lands("6H", SOUTH, at=4)
    deal.waits(until=6.1)
    assert (deal.win, [asked.seat for asked in deal.standing(Event.QUESTION)]) == (None, [SOUTH])
    deal.waits(until=20)
    assert deal.win.seat is SOUTH
