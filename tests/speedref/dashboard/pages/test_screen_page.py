"""The on-screen game in a real browser."""

import json
from types import SimpleNamespace

import pytest

from speedref.dashboard.app import create_app
from speedref.matchlog.figures.seat_figures import deal_figures
from tests.conftest import PHONE
from tests.helpers.browsers.fingers import finger_at, middle_of
from tests.helpers.screens import TABLE, fitting, furnish
from tests.helpers.scripted import NORTH, SOUTH
from tests.helpers.serving import eventually, served, site_in

pytestmark = pytest.mark.full


@pytest.fixture
def server(tmp_path):
    with site_in(tmp_path) as site:
        app = create_app(site)
        clock = furnish(app)
        with served(app) as url:
            yield SimpleNamespace(url=f"{url}/play", clock=clock, log=site.log)


def playable(page):
    """The slot and the pile of a card that fits."""
    hand, tops = page.evaluate(TABLE)
    return next(((hand.index(card), pile) for card, pile in fitting(hand, tops)), None)


def play_out(page, server, play):
    """Returns the player's figures, as the log has them."""

    def over():
        if move := playable(page):
            play(*move)
        # The clock all but waits for a playable card, so that a busy machine cannot lose the deal.
        server.clock.now += 0.06 if move else 0.25
        return page.locator(".result .figures").count()

    eventually(over, 300)
    match = page.request.get(server.url.replace("/play", "/api/matches")).json()["matches"][0]["id"]
    calls = [call for entry in server.log.record(match).entries for call in entry.calls]
    return deal_figures([SOUTH, NORTH], calls)[SOUTH]


def dealt(page, server):
    """Deals, and lets the countdown run out."""
    page.click(".lobby button.primary")
    page.wait_for_selector(".count")
    server.clock.now += 3.0
    return eventually(lambda: playable(page))


def middle(page, selector, n):
    return middle_of(page.locator(selector).nth(n))


def test_a_deal_is_won_by_keyboard_alone(server, visit):
    page = visit(server.url)
    page.wait_for_selector(".lobby :focus")
    for key in ("Shift+Tab", *"<b>Left", "Enter"):
        page.keyboard.press(key)
    page.wait_for_selector(".count")

    def press(slot, pile):
        page.keyboard.press(["ArrowLeft", "ArrowRight"][pile])
        page.keyboard.press(str(slot + 1))

    figures = play_out(page, server, press)
    assert (figures.won, figures.cards) == (True, 20)
    assert page.inner_text(".result h1") == "Speed! You win"
    assert page.inner_text(".coaching .figure") == f"{sum(figures.reactions) / len(figures.reactions):.1f} s"
    page.keyboard.press("Enter")
    page.wait_for_selector(".count")
    assert (page.inner_text(".score"), page.inner_text(".you .name")) == ("You 1 \N{EN DASH} 0 Easy", "<b>Left")


def test_a_deal_is_won_by_touch_on_a_phone(server, visit):
    page = visit(server.url, PHONE, color_scheme="dark", reduced_motion="reduce")
    page.tap(".lobby button.primary")
    page.wait_for_selector(".count")
    boxes = [place.bounding_box() for place in page.locator(".slot, .pile").all()]
    assert all(box["width"] >= 44 and 0 <= box["x"] <= PHONE[0] - box["width"] for box in boxes)
    assert all(box["y"] + box["height"] <= PHONE[1] for box in boxes)

    figures = play_out(page, server, lambda slot, _: page.touchscreen.tap(*middle(page, ".slot", slot)))
    assert (figures.won, figures.cards) == (True, 20)
    assert page.inner_text(".result h1") == "Speed! You win"
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE[0]


def test_a_dragged_card_goes_where_it_is_dropped_or_comes_back(server, visit):
    page = visit(server.url)
    slot, pile = dealt(page, server)
    hand, tops = page.evaluate(TABLE)

    def drag(slot, to):
        page.mouse.move(*middle(page, ".slot", slot))
        page.mouse.down()
        page.mouse.move(*to, steps=3)
        page.mouse.up()

    drag(slot, middle(page, ".you .stock", 0))
    wrong = next(n for n, card in enumerate(hand) if not fitting([card], tops[:1]))
    drag(wrong, middle(page, ".pile", 0))
    page.wait_for_selector(".banner .illegal")
    assert page.evaluate(TABLE) == [hand, tops]

    server.clock.now += 0.6
    eventually(lambda: drag(slot, middle(page, ".pile", pile)) or page.evaluate(TABLE)[1][pile] == hand[slot])
    after = eventually(lambda: all(cards := page.evaluate(TABLE)[0]) and cards)
    assert [n for n in range(5) if after[n] != hand[n]] == [slot]


def test_a_card_is_shown_as_played_before_the_server_answers_and_goes_back_if_refused(server, visit):
    page = visit(server.url)
    slot, pile = dealt(page, server)
    hand, tops = page.evaluate(TABLE)
    shown_at_once = page.evaluate(
        """([slot, pile]) => {
          document.querySelector('[aria-label=Pause]').click();
          document.querySelectorAll('.pile')[pile].click();
          document.querySelectorAll('.slot')[slot].click();
          return document.querySelectorAll('.pile')[pile].lastChild.dataset.card;
        }""",
        [slot, pile],
    )
    assert shown_at_once == hand[slot]
    page.click("text=Carry on")
    eventually(lambda: page.evaluate(TABLE) == [hand, tops])


def test_a_card_that_is_tapped_in_a_countdown_stays_in_the_hand_and_is_sent_as_a_try(server, visit):
    page, sent = visit("about:blank", PHONE), []
    page.on("websocket", lambda socket: socket.on("framesent", lambda text: sent.append(json.loads(text))))
    page.goto(server.url)
    page.click(".lobby button.primary")
    page.wait_for_selector(".count")
    hand, _ = page.evaluate(TABLE)
    page.locator(".slot").first.tap()
    eventually(lambda: page.evaluate(TABLE)[0] == hand and {"type": "try", "card": hand[0]} in sent)
    assert "play" not in [message["type"] for message in sent]


def test_a_hidden_tab_pauses_and_a_reload_comes_back_to_the_same_deal(server, visit):
    page = visit(server.url)
    dealt(page, server)
    before = page.evaluate(TABLE)
    page.keyboard.press("m")
    page.evaluate(
        "Object.defineProperty(document, 'hidden', {value: true}).dispatchEvent(new Event('visibilitychange'))"
    )
    page.wait_for_selector("text=Paused")
    server.clock.now += 600
    page.reload()
    page.wait_for_selector("text=Paused")
    assert not page.is_visible(".slot svg >> nth=0")
    assert page.get_attribute("[aria-label=Mute]", "aria-pressed") == "true"
    page.keyboard.press("p")
    eventually(lambda: page.evaluate(TABLE) == before)


def test_the_page_finds_its_deal_again_after_the_connection_breaks(server, visit):
    page = visit(server.url)
    slot, pile = dealt(page, server)
    before = page.evaluate(TABLE)
    page.evaluate(
        """() => {
          const { send } = WebSocket.prototype;
          WebSocket.prototype.send = function () { WebSocket.prototype.send = send; this.close(); };
        }"""
    )
    page.click("text=Carry on")
    eventually(lambda: page.evaluate(TABLE) == before)
    page.keyboard.press(["ArrowLeft", "ArrowRight"][pile])
    page.keyboard.press(str(slot + 1))
    page.wait_for_selector(".you .stock >> text=14")
    assert page.evaluate(TABLE)[1][pile] == before[0][slot]


def test_a_deal_is_offered_again_after_its_tab_was_closed_and_a_finger_drags_the_next_card(server, visit):
    closed = visit(server.url, PHONE)
    slot, pile = dealt(closed, server)
    before = closed.evaluate(TABLE)
    closed.close()
    page = closed.context.new_page()
    page.goto(server.url)
    page.get_by_role("button", name="Carry on").tap()
    eventually(lambda: page.evaluate(TABLE) == before)
    (x, y), (to_x, to_y) = middle(page, ".slot", slot), middle(page, ".pile", pile)
    with finger_at(page, x, y) as slide:
        slide(to_x - x, to_y - y)
    page.wait_for_selector(".you .stock >> text=14")
    assert page.evaluate(TABLE)[1][pile] == before[0][slot]


def test_the_page_pauses_and_says_so_within_two_seconds_of_its_network_falling_silent(server, visit):
    page = visit("about:blank")
    page.clock.install()
    page.goto(server.url)
    dealt(page, server)
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 5)
    page.evaluate("() => { WebSocket.prototype.send = () => {}; }")
    page.clock.run_for(2000)
    assert page.get_by_text("The game is paused until the referee can be reached").is_visible()


@pytest.mark.parametrize(("level", "shown"), [("Easy", True), ("Hard", False)])
def test_a_learner_on_easy_is_shown_the_order_of_the_ranks_and_the_cards_that_fit(server, visit, level, shown):
    page = visit(server.url, PHONE)
    page.get_by_label("I am learning").check()
    page.locator(".level", has_text=level).first.click()
    dealt(page, server)
    hand, tops = page.evaluate(TABLE)
    marked = page.eval_on_selector_all(".slot.fits .face", "(faces) => faces.map((face) => face.dataset.card)")
    assert set(marked) == {card for card, _ in fitting(hand, tops) if shown}
    assert page.locator(".ladder").is_visible() is shown
    assert set(page.locator(".ladder .on-pile").all_inner_texts()) == {top[:-1] for top in tops if shown}
