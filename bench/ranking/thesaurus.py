"""Writes crates/index/src/search/relevance/related.txt: for each word, the words of code that mean much the same.

Usage: thesaurus.py TREES, the folder that pairs.py has filled. Needs PyPI's onnxruntime and huggingface_hub.
The likeness of two words is the cosine of their embeddings by all-MiniLM-L6-v2 (Apache-2.0).
"""

import json
import os
import re
import sys
from collections import Counter

import numpy
import onnxruntime
from huggingface_hub import hf_hub_download

MODEL = "Xenova/all-MiniLM-L6-v2"
OUTPUT = os.path.join(os.path.dirname(__file__), "../../crates/index/src/search/relevance/related.txt")
MAX_RELATED = 8
MIN_LIKENESS = 0.5
DEFINED = re.compile(r"\b(?:def|fn|func|function|class|struct|type|interface|void|const)\s+(?:\(.*?\)\s*)?(\w+)")
PIECE = re.compile(r"[A-Z]?[a-z]{3,}")


def count_words(trees: str) -> tuple[Counter, Counter]:
    """In how many projects each word is written at all, and in the name of a definition."""
    written, defined = Counter(), Counter()
    for project in [it for it in os.listdir(trees) if not it.startswith("reports-")]:
        anywhere, in_names = set(), set()
        for folder, _, names in os.walk(os.path.join(trees, project)):
            for name in filter(re.compile(r"\.(py|js|ts|go|rs|java|c|rb|php|md|rst)$").search, names):
                text = open(os.path.join(folder, name), errors="replace").read(300_000)
                anywhere.update(PIECE.findall(text))
                in_names.update(PIECE.findall(" ".join(DEFINED.findall(text))))
        written.update({word.lower() for word in anywhere})
        defined.update({word.lower() for word in in_names})
    return written, defined


def word_pieces(word: str, vocabulary: dict, lead: str = "") -> list[str]:
    end = next(end for end in range(len(word), 0, -1) if lead + word[:end] in vocabulary)
    return [lead + word[:end], *(word_pieces(word[end:], vocabulary, "##") if word[end:] else [])]


def embed(words: list[str]) -> numpy.ndarray:
    vocabulary = json.load(open(hf_hub_download(MODEL, "tokenizer.json")))["model"]["vocab"]
    model, batches = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx")), []
    for start in range(0, len(words), 256):
        encoded = [[vocabulary[it] for it in ["[CLS]", *word_pieces(word, vocabulary), "[SEP]"]] for word in words[start : start + 256]]
        ids = numpy.array([it + [0] * (max(map(len, encoded)) - len(it)) for it in encoded])
        mask = (ids > 0).astype(numpy.int64)
        states = model.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": ids * 0})[0]
        batches.append((states * mask[..., None]).sum(1))
    vectors = numpy.concatenate(batches)
    return vectors / numpy.linalg.norm(vectors, axis=1, keepdims=True)


written, defined = count_words(sys.argv[1])
words = sorted(word for word, count in written.items() if count >= 4)
targets = [index for index, word in enumerate(words) if defined[word] >= 4]
vectors = embed(words)
with open(OUTPUT, "w") as output:
    for word, likeness in zip(words, vectors @ vectors[targets].T):
        # Other forms of one word meet through their stem.
        related = {word[:4]: word}
        for index in numpy.argsort(-likeness)[:40]:
            if likeness[index] >= MIN_LIKENESS:
                related.setdefault(words[targets[index]][:4], words[targets[index]])
        if len(related) > 1:
            print(*list(related.values())[: MAX_RELATED + 1], file=output)
