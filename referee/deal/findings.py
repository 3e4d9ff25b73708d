"""What a deal has found so far, kept so that it can be wound back and can tell what has changed."""

from collections.abc import Iterator

from referee.deal.calls import Event, Finding

Key = tuple[Event, int]
"""Names a finding from one fold to the next: its kind, and the id of the input behind it."""


class Findings:
    """The findings of one deal by their keys, with a journal of every write."""

    def __init__(self) -> None:
        self._found: dict[Key, tuple[int, Finding]] = {}
        """Each with its place in the order of finding."""
        self._overwritten: list[tuple[Key, tuple[int, Finding] | None]] = []
        self._touched: set[Key] = set()

    def __iter__(self) -> Iterator[Finding]:
        return (finding for _, finding in self._found.values())

    def get(self, key: Key) -> Finding | None:
        """Returns the finding under that key, if there is one."""
        return self._found[key][1] if key in self._found else None

    def __setitem__(self, key: Key, finding: Finding | None) -> None:
        """Writes a finding, or with None withdraws it."""
        before = self._found.get(key)
        self._overwritten.append((key, before))
        self._put(key, (before[0] if before else self.writes, finding) if finding else None)

    @property
    def writes(self) -> int:
        """How many writes there have been, which marks a moment for `wind_back`."""
        return len(self._overwritten)

    def wind_back(self, writes: int) -> None:
        """Undoes the latest writes, until only so many are left."""
        while self.writes > writes:
            self._put(*self._overwritten.pop())

    def take_changes(self) -> dict[Key, Finding | None]:
        """All that may differ since this was last asked, in the order of finding."""
        touched, self._touched = self._touched, set()
        return {key: self.get(key) for key in sorted(touched, key=lambda key: self._found.get(key, (0,))[0])}

    def _put(self, key: Key, entry: tuple[int, Finding] | None) -> None:
        self._touched.add(key)
        if entry:
            self._found[key] = entry
        else:
            self._found.pop(key, None)
