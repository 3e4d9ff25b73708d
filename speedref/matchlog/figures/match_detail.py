"""Lays one match out, deal by deal, as its edits have left it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from sqlalchemy import Connection

from referee.deal.calls import Call, Event, win_among
from referee.deal.ledger import Ledger
from referee.rules import HOUSE_RULES
from speedref.matchlog.edits.forms import AddCard, ChangeCall, Edit, RemoveCall, SetResult, UndoEdit, in_force
from speedref.matchlog.edits.match_edits import version_of
from speedref.matchlog.edits.outcomes import EditedRecord
from speedref.matchlog.errors import DamagedMatch, stored_match
from speedref.matchlog.figures.history import summaries
from speedref.matchlog.figures.players_word import PlayersWord
from speedref.matchlog.figures.ratings import ratings_around
from speedref.matchlog.figures.seat_figures import cards_left
from speedref.matchlog.figures.summaries import (
    Change,
    DealDetail,
    FilmSummary,
    LoggedCall,
    LoggedEdit,
    MatchDetail,
    MatchSummary,
    RatingStep,
)
from speedref.matchlog.films.film import DealKey
from speedref.matchlog.films.store import FilmStore
from speedref.matchlog.records import Record
from speedref.matchlog.store.forms import RulesForm
from speedref.matchlog.store.record_rows import (
    find_match,
    read_header,
    read_record,
    read_rules,
    record_rows_of,
)
from speedref.matchlog.store.replays import ReplayStore


@stored_match()
def match_detail(connection: Connection, replay_store: ReplayStore, id: str) -> MatchDetail:
    """All that a match's page shows. Raises `DamagedMatch` if any of it cannot be read."""
    match = find_match(connection, id)
    [summary] = summaries(connection, [match])
    if summary.damaged:
        raise DamagedMatch
    record_rows, rules = record_rows_of(connection, match.number), read_rules(match)
    deals: list[DealDetail] = []
    edits: list[LoggedEdit] = []
    for record_row in record_rows:
        stored, record = read_record(connection, record_row), EditedRecord(connection, record_row)
        ledger = Ledger(stored.calls)
        numbered = _deals(connection, replay_store, stored, ledger, record, first=len(deals) + 1)
        deals += numbered.values()
        edits += _logged_edits(record.edits, ledger, numbered)
    if any(edit.deal and not edit.undone for edit in edits):
        _call_the_match_again(deals, summary)
    return MatchDetail(
        match=summary,
        rules=RulesForm.of(rules),
        house_rules=[str(field.title) for name, field in HOUSE_RULES.items() if getattr(rules, name) != field.default],
        piles=rules.piles,
        deals=deals,
        version=version_of(connection, match),
        edits=sorted(edits, key=lambda edit: edit.made),
        first_dated=read_header(record_rows[0]).started,
        ratings={seat: RatingStep(before=a, after=b) for seat, (a, b) in ratings_around(connection, match).items()},
    )


def _deals(
    connection: Connection,
    replay_store: ReplayStore,
    stored: Record,
    ledger: Ledger,
    record: EditedRecord,
    first: int,
) -> dict[int, DealDetail]:
    """The deals of one record, by their numbers in it. `first` is the first one's number in the match."""
    rules, moments = stored.header.rules, replay_store.moments(connection, stored.header.id, ledger)
    players = PlayersWord(stored, record.edits)
    deals: dict[int, DealDetail] = {}
    for number in sorted(ledger.by_deal):
        if calls := record.calls(number, ledger):
            changes = [(ledger.made[c.replaces], c) for c in ledger.by_deal[number] if c.replaces in ledger.made]
            win = win_among(calls)
            extent = replay_store.films.extent((stored.header.id, number))
            deals[number] = DealDetail(
                number=first + len(deals),
                match=stored.header.id,
                winner=win.seat if win else None,
                film=_film_of(replay_store.films, (stored.header.id, number)),
                dealt={seat: rules.dealt_to(seat) for seat in rules.seats},
                calls=[
                    LoggedCall(
                        **vars(call.rounded()),
                        cards_left=left,
                        replay=moments.get(call.id),
                        filmed=bool(extent and extent.shows(call.t)),
                    )
                    for call, left in zip(calls, cards_left(rules, calls), strict=True)
                ],
                corrections=[
                    Change(was=was.rounded(), now=now.rounded(), by_players=now.id in players.prompted)
                    for was, now in changes
                ],
                to_check=players.to_check(calls, ledger.by_deal[number]),
            )
    return deals


def _film_of(films: FilmStore, key: DealKey) -> FilmSummary | None:
    """Returns the film that is kept of a deal, or is going to be."""
    label = films.label(key)
    filming = not films.recent.is_settled(key) and films.keeping
    if (film := films.recent.get(key) if filming else label) is None:
        return None
    starred = bool(label and label.starred)
    return FilmSummary(starts_at=film.extent.starts_at, seconds=film.extent.seconds, starred=starred, filming=filming)


def _logged_edits(edits: list[Edit], ledger: Ledger, deals: dict[int, DealDetail]) -> Iterator[LoggedEdit]:
    """One record's edits, each beside the call or the win that it is about, as that was first made."""
    standing = {edit.id for edit in in_force(edits)}
    added = {edit.id: edit.change.as_call(edit.id, edit.deal) for edit in edits if isinstance(edit.change, AddCard)}

    @cache
    def first_win(deal: int) -> Call | None:
        win = win_among(ledger.standing(deal))
        return win and win.rounded()

    @cache
    def first_call(id: int) -> Call | None:
        call = added.get(id) or ledger.made.get(id)
        return call and call.rounded()

    for edit in edits:
        change, was = edit.change, None
        if isinstance(change, UndoEdit):
            continue
        if isinstance(change, SetResult):
            was = first_win(edit.deal)
        elif isinstance(change, ChangeCall | RemoveCall):
            was = first_call(change.call)
        deal = deals[edit.deal].number if edit.deal in deals else None
        yield LoggedEdit(id=edit.id, made=edit.made, deal=deal, change=change, was=was, undone=edit.id not in standing)


def _call_the_match_again(deals: list[DealDetail], match: MatchSummary) -> None:
    """Replaces the referee's call of who won the match, which an edit may have made wrong."""
    for deal in deals:
        deal.calls = [call for call in deal.calls if call.event is not Event.MATCH]
    wins = [(deal, call) for deal in deals for call in deal.calls if call.event is Event.WIN and call.seat]
    if match.winner and wins:
        (deal, win), score = wins[-1], {seat.seat: seat.score for seat in match.seats}
        won = replace(win, id=0, event=Event.MATCH, seat=match.winner, score=score, left=None, reason=None, replay=None)
        deal.calls.insert(deal.calls.index(win) + 1, won)
