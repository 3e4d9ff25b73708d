"""Says plainly what is wrong with a file that a user names."""

from pathlib import Path

from referee.errors import UserError


class FileError(UserError):
    """Names the file, the cause and what to do, in one line."""

    def __init__(self, path: Path, cause: str, advice: str) -> None:
        name = str(path)
        super().__init__(f"{name if name.isprintable() else repr(name)} {cause}: {advice}")
        self.cause = cause
        self.advice = advice


def check_readable(path: Path) -> None:
    """Raises FileError unless it is an ordinary file with something in it."""
    try:
        if path.is_dir():
            raise FileError(path, "is a folder", "name a file in it")
        if path.exists() and not path.is_file():
            raise FileError(path, "is a pipe or a device", "save it to a file first")
        with path.open("rb") as file:
            if not file.read(1):
                raise FileError(path, "is empty", "copy or record it again")
    except FileNotFoundError:
        raise FileError(path, "does not exist", "check the name") from None
    except OSError as error:
        raise FileError(path, f"cannot be opened ({error.strerror})", "check its name and permissions") from None


def is_archive(path: Path) -> bool:
    """Whether the file begins as a ZIP archive does, such as a deal report. No video does."""
    check_readable(path)
    with path.open("rb") as file:
        return file.read(4) == b"PK\x03\x04"
