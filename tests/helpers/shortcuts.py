"""Spares the tests the work that the product does once in an evening, and that they would do thousands of times.

None of it changes a result. It holds in pytest's own processes only: the commands that tests start do it all.
"""

import os
from functools import cache

import models
from speedref.matchlog.store import database
from vision.detect import runtime

NO_SYNCING = ("synchronous = OFF",)


def load_each_network_once(patch):
    """A session keeps nothing from one picture to the next, so all the tests can share those of the shipped files."""
    load, shipped = runtime.session, (models.FINDER, models.READER, models.HANDS)
    load_once = cache(load)
    patch.setattr(runtime, "session", lambda path: load_once(path) if path in shipped else load(path))


def compile_each_statement_once(patch):
    """SQLAlchemy compiles a statement afresh for each engine and dialect, and every test opens a log of its own."""
    new_engine, dialects, compiled = database._engine, {}, {}

    def engine_that_shares(path):
        engine = new_engine(path)
        engine.dialect = dialects.setdefault(engine.name, engine.dialect)
        engine.update_execution_options(compiled_cache=compiled)
        return engine

    patch.setattr(database, "_engine", engine_that_shares)


def never_wait_for_the_disk(patch):
    """Only a real power cut can tell whether a write was synced. The tests of one copy the files, or kill a process."""
    patch.setattr(database, "SYNCING", NO_SYNCING)
    patch.setattr(os, "fsync", os.fstat)
