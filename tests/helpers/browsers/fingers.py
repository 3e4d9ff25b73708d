"""Touches that go through Chromium's own gesture recognition, as a finger's do."""

from contextlib import contextmanager


def middle_of(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


@contextmanager
def finger_at(page, x, y):
    """The finger is down for the length of the block. Yields `slide(right, down)`, in pixels from where it landed."""
    session = page.context.new_cdp_session(page)

    def touch(kind, *points):
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y} for x, y in points]})

    def slide(right, down):
        for share in (0.25, 0.5, 0.75, 1):
            touch("touchMove", (x + share * right, y + share * down))

    touch("touchStart", (x, y))
    yield slide
    touch("touchEnd")
    session.detach()
