"""Compares texts with those of reference readers. Usage: judge.py FOLDER TEXTS.json [--misses]

An Office file agrees if it has every word of one of its readers, as often. A PDF's two readers part words differently,
so it must have every word that both have, and none that neither has.
"""

import json
import re
import sys
import unicodedata
from collections import Counter, defaultdict
from functools import reduce

from references import references

UNSPACED = "\u0e00-\u0e7f\u2e80-\u9fff\uf900-\ufaff"
WORD = re.compile(f"[{UNSPACED}]|[^\\W_{UNSPACED}]+")
FORMATTING = re.compile(r"</?su[bp]>|</?hidden>|~~|\[\^\w+\]|\^")
PDF_ADDITIONS = re.compile(r"^(## Page \d+|\[(picture|link|stamp|attached|some text).*|--- .*)$", re.M)
ANNOTATIONS = re.compile(r"^(Field .*: |Note: ).*$", re.M)
# What tells a reader that something is missing or in doubt. A picture's mark does not count.
MARK = re.compile(r"^--- (?!.*Read on)|\ufffd|\[(chart|diagram|embedded)", re.M)


def words(text: str) -> Counter:
    return Counter(WORD.findall(unicodedata.normalize("NFKC", text).replace("\u00ad", "-")))


def differences(name: str, text: str, others: list[str]) -> tuple[Counter, Counter, int]:
    """The words that are missing, those that are made up, and how many the readers share."""
    theirs = [words(other) for other in others]
    shared, either = reduce(Counter.__and__, theirs), reduce(Counter.__or__, theirs)
    plain = FORMATTING.sub("", text.replace("<br>", " "))
    # A mark of raised text may part a word or not.
    found = words(plain) | words(FORMATTING.sub(" ", text.replace("<br>", " ")))
    if not name.lower().endswith(".pdf"):
        nearest = min(theirs, key=lambda reader: (reader - found).total())
        return nearest - found, Counter(), nearest.total()
    own = ANNOTATIONS.sub("", PDF_ADDITIONS.sub("", text))
    return shared - found, (words(own.replace("^", "").replace("_", "")) & words(own)) - either, shared.total()


def main(folder: str, results: str, *flags: str) -> None:
    texts = json.load(open(results))
    known, tallies = references(folder, list(texts)), defaultdict(Counter)
    for name, text in texts.items():
        if not known[name]:
            continue
        missing, made_up, total = differences(name, text, known[name])
        agrees, is_marked = not missing and not made_up, bool(MARK.search(text))
        for kind in [name.rsplit(".", 1)[1].lower(), "all"]:
            tallies[kind].update(files=1, agree=agrees, marked=not agrees and is_marked, words=total, missing=missing.total())
        if not agrees and "--misses" in flags:
            lists = [f"{counts.total()} {list(counts)[:8]}" for counts in (missing, made_up)]
            print(f"{name}{' (marked)' * is_marked}: of {total}, lacks {lists[0]}, adds {lists[1]}", file=sys.stderr)
    print("| Kind | Files | Agree word for word | Differ, with a mark | Differ, with none | Words found |\n|---|---|---|---|---|---|")
    for kind, it in sorted(tallies.items(), key=lambda pair: pair[0] == "all"):
        silent, found = it["files"] - it["agree"] - it["marked"], 1 - it["missing"] / max(it["words"], 1)
        print(f"| {kind} | {it['files']} | {it['agree']} | {it['marked']} | {silent} | {found:.2%} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
