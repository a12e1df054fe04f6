"""Prints crates/index/src/common_triples.txt: the runs of three bytes that most projects have in many files.

Usage: common-triples.py TREE…, on source trees in several languages. Needs PyPI's numpy.
"""

import os
import sys
import textwrap

import numpy

# As `class_of` in crates/index/src/triples.rs: a digit, `_`, a space, other punctuation, and a byte outside ASCII.
SIGNS = "abcdefghijklmnopqrstuvwxyz0_~.^"
MIN_SHARE = 0.03


def sign(character: str) -> str:
    if not character.isascii():
        return "^"
    return character.lower() if character.isalpha() or character == "_" else "0" if character.isdigit() else "~" if character <= " " else "."


classes = numpy.array([SIGNS.index(sign(chr(byte))) for byte in range(256)])
votes = numpy.zeros(1 << 15)
for tree in sys.argv[1:]:
    paths = sorted(os.path.join(folder, name) for folder, _, names in os.walk(tree) for name in names)
    texts = [open(path, "rb").read(200_000) for path in paths[:: len(paths) // 2000 + 1] if os.path.isfile(path)]
    texts, counts = [text for text in texts if len(text) > 2 and b"\0" not in text], numpy.zeros(1 << 15)
    for text in texts:
        each = classes[numpy.frombuffer(text, numpy.uint8)]
        counts[numpy.unique(each[:-2] << 10 | each[1:-1] << 5 | each[2:])] += 1
    votes += counts >= MIN_SHARE * len(texts)
common = numpy.flatnonzero(votes * 2 > len(sys.argv[1:]))
print(textwrap.fill(" ".join(SIGNS[it >> 10] + SIGNS[it >> 5 & 31] + SIGNS[it & 31] for it in common), 120))
