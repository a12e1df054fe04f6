"""A pytest plug-in that leaves out the tests in plan.json, and reports each other one with the functions that it ran.

It writes lines of JSON beside itself. A function is first given a line of its own, and is then known by that line's index.
"""

from __future__ import annotations

import faulthandler
import functools
import gc
import json
import os
import reprlib
import sys
import threading
import types
from typing import Any, Dict, Iterator

import pytest

# Code objects by their ids, which are far quicker to hash than they are.
Codes = Dict[int, types.CodeType]

FOLDER = os.path.dirname(os.path.abspath(__file__))
MAX_LOCALS = 8
SPAWNERS = {("subprocess.py", "_execute_child"), ("process.py", "start")}

with open(os.path.join(FOLDER, "plan.json"), encoding="utf-8") as plan_file:
    PLAN = json.load(plan_file)
TOP = os.path.normcase(os.path.join(PLAN["top"], ""))
SKIPPED_FILES = {os.path.normcase(path) for path in PLAN["skippedFiles"]}
STACK_NAME = "stack-%d" % os.getpid()

# Tests replace these, and the report must not notice.
write, realpath, dumps = os.write, os.path.realpath, json.dumps
events, stack = (os.open(os.path.join(FOLDER, name), os.O_WRONLY | os.O_CREAT | os.O_APPEND) for name in ("events-%d" % os.getpid(), STACK_NAME))

shared: Codes = {}
# Where calls are noted now, and where they were before each import or cached call that is under way.
ran: Codes = shared
outer: list[Codes] = []
by_fixture: dict[str, Codes] = {}
cached: Codes = {}
indexes: dict[tuple[str, int], int] = {}
own_paths: dict[str, str | None] = {}
report: dict[str, Any] = {}


def emit(event: dict[str, Any]) -> None:
    write(events, (dumps(event) + "\n").encode())


def own_path(filename: str) -> str | None:
    if filename not in own_paths:
        path = realpath(filename)
        is_own = os.path.normcase(path).startswith(TOP) and "site-packages" not in path[len(TOP) :] and path.endswith(".py")
        own_paths[filename] = path if is_own else None
    return own_paths[filename]


def on_return(frame: types.FrameType, event: str, _: Any) -> Any:
    global ran
    if event == "return" and outer:
        ran = outer.pop()
    return on_return


def on_call(frame: types.FrameType, _event: str, _: Any) -> Any:
    global ran
    code = frame.f_code
    key = id(code)
    if key in ran:
        return None
    # What an import or a cache works out once serves every later test.
    if ran is not shared and (key in cached or code.co_name == "<module>" and "__spec__" in frame.f_globals):
        outer.append(ran)
        ran = shared
        ran[key] = code
        frame.f_trace_lines = False
        return on_return
    ran[key] = code
    return None


def indexes_of(codes: Codes) -> list[int]:
    found = set()
    for code in list(codes.values()):
        path = own_path(code.co_filename)
        # A module's own code is at line 1, where a function may be too.
        place = (path, 0 if code.co_name == "<module>" else code.co_firstlineno)
        if path and place not in indexes:
            indexes[place] = len(indexes)
            emit({"file": place[0], "line": place[1]})
        found.add(indexes.get(place))
    return [index for index in found if index is not None]


def describe(error: pytest.ExceptionInfo[BaseException]) -> dict[str, Any]:
    entries, entry = [], error.tb
    while entry:
        if own_path(entry.tb_frame.f_code.co_filename):
            entries.insert(0, entry)
        entry = entry.tb_next
    short = reprlib.Repr()
    short.maxstring = short.maxother = 70
    uninteresting = (types.ModuleType, types.FunctionType, type)
    names = entries[0].tb_frame.f_locals.items() if entries else ()
    return {
        "message": error.exconly(tryshort=True)[:2000],
        "frames": [(own_path(it.tb_frame.f_code.co_filename), it.tb_lineno) for it in entries[:50]],
        "locals": [(name, short.repr(value)) for name, value in names if name[:1] not in "@_" and not isinstance(value, uninteresting)][:MAX_LOCALS],
    }


def start_tracing() -> None:
    threading.settrace(on_call)
    sys.settrace(on_call)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config, args: list[str]) -> Iterator[None]:
    # pytest-cov would take the tracer, write a report, and fail a partial run for its low coverage.
    if hasattr(early_config.known_args_namespace, "no_cov"):
        early_config.known_args_namespace.no_cov = True
        args.append("--no-cov")
    yield


# Older versions name this hook's argument otherwise, and leave the files out only after loading them.
if int(pytest.__version__.split(".")[0]) >= 7:

    def pytest_ignore_collect(collection_path: os.PathLike[str]) -> bool | None:
        return os.path.normcase(collection_path) in SKIPPED_FILES or None


def pytest_collectreport(report: pytest.CollectReport) -> None:
    if report.failed:
        emit({"id": report.nodeid, "status": "unloaded", "failure": {"text": report.longreprtext}})


def file_of(item: pytest.Item) -> str:
    return realpath(getattr(item, "path", None) or item.fspath)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    # pytest's own style parses the source of every frame, which takes longer than most tests.
    config.option.tbstyle = "native"
    skipped, places = set(PLAN["skippedTests"]), {path: place for place, path in enumerate(PLAN["order"])}
    items[:] = [item for item in items if item.nodeid not in skipped and os.path.normcase(file_of(item)) not in SKIPPED_FILES]
    emit({"shared": indexes_of(shared)})
    items.sort(key=lambda item: places.get(file_of(item), len(places)))
    emit({"collected": [(item.nodeid, file_of(item)) for item in items]})
    holders = {type(functools.lru_cache(None)(len)): "__wrapped__", functools.cached_property: "func"}
    for code in (getattr(getattr(it, holders[type(it)], None), "__code__", None) for it in gc.get_objects() if type(it) in holders):
        if code and own_path(code.co_filename):
            cached[id(code)] = code


@pytest.hookimpl(hookwrapper=True)
def pytest_fixture_setup(fixturedef: Any) -> Iterator[None]:
    global ran
    before = ran
    if fixturedef.scope != "function":
        ran = by_fixture.setdefault(fixturedef.argname, {})
    yield
    ran = before


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> Iterator[None]:
    tracer = sys.gettrace()
    sys.settrace(None)
    result = (yield).get_result()
    request = getattr(item, "_request", None)
    report.setdefault("fixtures", set()).update(getattr(request or item, "fixturenames", ()))
    if result.failed and "failure" not in report:
        report.update(status="failed", failure=describe(call.excinfo) if call.excinfo else {"text": result.longreprtext})
    elif result.skipped:
        report.setdefault("status", "skipped")
    sys.settrace(tracer)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_protocol(item: pytest.Item) -> Iterator[None]:
    global ran
    report.clear()
    emit({"start": item.nodeid, "stack": STACK_NAME})
    faulthandler.dump_traceback_later(PLAN["hangSeconds"], exit=True, file=stack)
    own = ran = {}
    start_tracing()
    yield
    # A test may put its own tracer in, and Python takes ours out when the stack overflows in it.
    is_traced = not report.pop("has_forked", False) and sys.gettrace() is on_call
    ran = shared
    del outer[:]
    sys.settrace(None)
    faulthandler.cancel_dump_traceback_later()
    for name in report.pop("fixtures", ()):
        own.update(by_fixture.get(name, ()))
    is_traced = is_traced and not any((os.path.basename(it.co_filename), it.co_name) in SPAWNERS for it in list(own.values()))
    ending = {"id": item.nodeid, "in": file_of(item), "status": "passed"}
    emit({**ending, "ran": indexes_of(own) if is_traced else None, **report})


def pytest_sessionfinish() -> None:
    sys.settrace(None)
    emit({"shared": indexes_of(shared)})


def share_all_of(code: types.CodeType) -> None:
    shared[id(code)] = code
    for inner in code.co_consts:
        if isinstance(inner, types.CodeType):
            share_all_of(inner)


# The config's own plug-ins load before this one, so any function of what they imported may have run.
for early in [getattr(module, "__file__", None) for module in list(sys.modules.values())]:
    if isinstance(early, str) and own_path(early) and not early.startswith(FOLDER):
        with open(early, "rb") as source:
            share_all_of(compile(source.read(), early, "exec"))
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=lambda: report.update(has_forked=True))
start_tracing()
