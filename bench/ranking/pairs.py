"""Makes pairs of a query and the lines that answer it. Usage: pairs.py OUT SOURCE…

A source is a git repository, or a .jsonl of SWE-bench's tasks. Each gives a tree OUT/NAME, and OUT/NAME.jsonl.
A repository's tree is an old commit, and its queries are the messages of later ones, so no answer is in the tree yet.
"""

import json
import os
import random
import re
import subprocess
import sys
import tarfile
import urllib.request
from collections import defaultdict

MAX_PAIRS = 320
MAX_LATER_COMMITS = 2500
CODE = re.compile(r"\.(py|[cm]?js|tsx?|go|rs|java|c|h|rb|php)$")
TESTS = re.compile(r"(^|/)(tests?|testing|__tests__|spec|docs?|examples?|bench\w*)/|[._](test|spec)\.|/test_|Test\.")
CHORES = re.compile(r"typo|lint|format|bump|\bdocs?\b|refactor|renam|clean|style|revert|\btests?\b|deps|comment|chore|unused|\btyp(e|ing)|release|warning", re.I)
TRAILERS = re.compile(r"^([\w-]+-by|PR-URL|Refs?|Fixes|Closes|Change-Id):.*$|https?://\S+|\(?#\d+\)?", re.M | re.I)


def git(repository: str, *words: str) -> str:
    return subprocess.run(["git", "-C", repository, *words], capture_output=True, check=True).stdout.decode(errors="replace")


def answers(tree: str, diff: str) -> list[dict]:
    """Where each hunk is in the tree, by its old line that is nearest the change and stands there only once."""
    found = []
    for part in re.split(r"^diff --git ", diff, flags=re.M)[1:]:
        path = part.split()[0][2:]
        if not CODE.search(path) or TESTS.search(path) or not os.path.isfile(os.path.join(tree, path)):
            continue
        places = defaultdict(list)
        for number, line in enumerate(open(os.path.join(tree, path), errors="replace"), 1):
            places[line.strip()].append(number)
        for hunk in re.split(r"^@@.*\n", part, flags=re.M)[1:]:
            rows = hunk.splitlines()
            changed = [at for at, row in enumerate(rows) if row[:1] in "+-"]
            old = [(abs(at - changed[0] + 0.4) * (row[0] != "-"), row[1:].strip()) for at, row in enumerate(rows) if row[:1] in ("-", " ")]
            unique = [text for _, text in sorted(old) if len(text) > 8 and len(places[text]) == 1]
            found.append({"file": path, "line": places[unique[0]][0] if unique else 0})
    return found


def save(tree: str, pairs: list[dict]) -> None:
    with open(f"{tree}.jsonl", "w") as output:
        output.writelines(json.dumps(pair) + "\n" for pair in pairs)
    print(os.path.basename(tree), len(pairs))


def of_history(out: str, repository: str) -> None:
    tree = os.path.join(out, re.sub(r"\W+", "-", re.sub(r"(/repo|\.git)$", "", repository).rsplit("/", 1)[-1]))
    line = git(repository, "rev-list", "--first-parent", "HEAD").split()
    share = min(0.4, MAX_LATER_COMMITS / int(git(repository, "rev-list", "--count", "--no-merges", "HEAD")))
    base = line[int(len(line) * share)]
    os.makedirs(tree, exist_ok=True)
    subprocess.run(["git", "--work-tree", tree, "-C", repository, "checkout", "-q", base, "--", "."], env={**os.environ, "GIT_INDEX_FILE": f"{tree}.index"})
    pairs, chance = [], random.Random(1)
    log = git(repository, "log", "--reverse", "--no-merges", "--format=%x01%H%x02%s%x02%b", f"{base}..HEAD")
    for commit, subject, body in (entry.split("\x02") for entry in log.split("\x01")[1:]):
        title = TRAILERS.sub("", re.sub(r"^(\S+: +|\[\S+\] *)+", "", subject)).strip()
        if CHORES.search(subject) or len(title.split()) < 4 or len(pairs) == MAX_PAIRS:
            continue
        found = answers(tree, git(repository, "show", "--format=", "-U2", "--no-renames", commit))
        if len(found) <= 6 and len({it["file"] for it in found}) <= 2 and any(it["line"] for it in found):
            body = TRAILERS.sub("", body).strip()
            query = f"{title}\n{body}" if chance.random() < 0.5 else title
            pairs.append({"kind": "commit", "query": query, "answers": found})
    save(tree, pairs)


def of_reports(out: str, tasks: str) -> None:
    """Each is put to the last release on PyPI before it was made."""
    by_tree, releases = defaultdict(list), {}
    for task in map(json.loads, open(tasks)):
        package = task["repo"].split("/")[1]
        if package not in releases:
            request = urllib.request.Request(f"https://pypi.org/simple/{package}/")
            links = re.findall(r'href="([^"#]+-(\d+\.\d+)(?:\.0)?\.tar\.gz)', urllib.request.urlopen(request).read().decode())
            releases[package] = {tuple(map(int, version.split("."))): url for url, version in links}
        # Django's tasks name the release that they led to.
        wanted = tuple(map(int, task["version"].split(".")))
        version = max(it for it in releases[package] if it < wanted or it == wanted and package != "django")
        tree = os.path.join(out, f"reports-{package}-{version[0]}.{version[1]}")
        if not os.path.exists(tree):
            with tarfile.open(fileobj=urllib.request.urlopen(releases[package][version]), mode="r|gz") as archive:
                for member in archive:
                    member.name = member.name.partition("/")[2]
                    if member.isfile() and member.name.endswith(".py"):
                        archive.extract(member, tree, filter="data")
        if found := answers(tree, task["patch"]):
            by_tree[tree].append({"kind": "report", "query": task["problem_statement"], "answers": found})
    for tree, pairs in by_tree.items():
        save(tree, pairs)


if __name__ == "__main__":
    for source in sys.argv[2:]:
        (of_reports if source.endswith(".jsonl") else of_history)(os.path.abspath(sys.argv[1]), source)
