from referee.deal.calls import Call, Event
from referee.deal.ledger import Ledger


def call(id, event=Event.PLAY, *, t=1.0, deal=1, replaces=None):
    return Call(event, t, id=id, deal=deal, decided=9.0, replaces=replaces)


def test_what_stands_is_in_the_order_in_which_it_happened_with_the_deal_first():
    calls = [call(1, Event.DEAL, t=2), call(2, t=5), call(3, t=4), call(4, t=1, replaces=2), call(5, t=0, deal=2)]
    ledger = Ledger([*calls, call(6, Event.VOID, replaces=3)])
    assert [[one.id for one in ledger.standing(deal)] for deal in (None, 1, 3)] == [[1, 4, 5], [1, 4], []]
    assert [ledger.corrected(id).id for id in (1, 2, 3)] == [1, 4, 6]


def test_a_correction_of_a_call_that_the_log_has_lost_stands():
    assert [one.id for one in Ledger([call(7, replaces=3)]).standing()] == [7]
