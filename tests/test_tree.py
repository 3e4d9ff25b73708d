"""Each name means one thing, and tests share only helpers."""

import ast
import re
from collections import Counter

from tests import CHECKOUT

PACKAGES = ("evaluation", "hardware", "models", "referee", "speedref", "vision")
SOURCE = [path for package in PACKAGES for path in (CHECKOUT / package).rglob("*.py")]


def repeated(names):
    return [name for name, count in Counter(names).items() if count > 1]


def test_no_two_classes_share_a_name():
    statements = (statement for path in SOURCE for statement in ast.parse(path.read_bytes()).body)
    assert repeated(one.name.lstrip("_") for one in statements if isinstance(one, ast.ClassDef)) == []


def test_no_two_files_share_a_name_unless_one_is_the_command_or_the_routes_for_the_other():
    named = (path for path in SOURCE if not path.name.startswith("__"))
    assert repeated(path.name for path in named if path.parent.name not in ("commands", "routes")) == []


def test_no_test_imports_another():
    tests = (CHECKOUT / "tests").rglob("*.py")
    assert [path.name for path in tests if re.search(r"(?m)^\s*(from|import) tests.*\btest_", path.read_text())] == []
