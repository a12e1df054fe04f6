"""Fits find_code's ranking model, and judges it on projects that it was not fitted to.

Usage: fit.py PAIRS [--write] [--without FEATURE,…]. PAIRS is the folder that pairs.py has filled, and the questions in
bench/questions count too, but for held-back.json. Needs PyPI's scipy, and this built:
cargo build --release -p mcp-files-index --example ranking_features
"""

import glob
import json
import os
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy
from scipy.optimize import minimize

ROOT = os.path.abspath(os.path.join(os.path.dirname(__file__), "../.."))
FEATURES = f"{ROOT}/target/release/examples/ranking_features"
MODEL = f"{ROOT}/crates/index/src/search/relevance/model.txt"
FOLDS = 4
# Commits are many, and least like what an agent asks. Other kinds are only judged.
WEIGHTS = {"commit": 1.0, "report": 3.0, "django's reports": 3.0, "question": 6.0}
# Another definition in the right file is part of an answer.
FILE_WEIGHT = 0.3
# Pull every weight but the first pass's toward nothing: for queries of one line, and for longer ones, which have their own weights.
# With less than the first, commits gain up to three points, and questions in a new style lose as much.
PENALTIES = (1.2, 0.1)
# More evidence never lowers a score. Sizes and kinds may go either way.
EITHER_WAY = ("size_", "is_", "place", "users", "count_beside", "better_beside")


@dataclass
class Case:
    project: str
    kind: str
    is_long: bool
    features: numpy.ndarray
    paths: list[str]
    is_right: numpy.ndarray
    files: set[str]


def sources(pairs: str):
    """Each tree, its project, and its pairs."""
    for file in sorted(glob.glob(f"{pairs}/*.jsonl")):
        name = os.path.basename(file)[: -len(".jsonl")]
        yield file[: -len(".jsonl")], name.split("-")[1] if name.startswith("reports-") else name.split("-")[-1], list(map(json.loads, open(file)))
    for file in sorted(glob.glob(f"{ROOT}/bench/questions/*.json")):
        kind = "held back" if "held-back" in file else "question"
        for spec, questions in json.load(open(file)).items():
            script = f"import('{ROOT}/bench/corpora.mjs').then((it) => console.log(it.corpus(process.argv[1])))"
            tree = subprocess.check_output(["node", "-e", script, spec], text=True).strip()
            answers = lambda it: [{"file": path, "name": name} for path, names in it["answers"].items() for name in names]
            project = spec.split()[1].replace("==", "@").split("@")[0]
            yield tree, project, [{"kind": kind, "query": it["query"], "answers": answers(it)} for it in questions]


def cases_of(tree: str, project: str, pairs: list[dict]) -> tuple[list[str], list[Case]]:
    lines = subprocess.run([FEATURES, tree], input="".join(json.dumps(it) + "\n" for it in pairs), capture_output=True, text=True).stdout
    names, cases = [], []
    for pair, (own_names, rows) in zip(pairs, map(json.loads, lines.splitlines())):
        def is_right(path, name, first, last, is_type, _):
            holds = lambda it: it["name"] == name if "name" in it else first <= it["line"] <= last and not (is_type and last - first > 60)
            return any(it["file"] == path and holds(it) for it in pair["answers"])

        if rows:
            names, features = own_names, numpy.array([row[5] for row in rows], numpy.float32)
            kind = "django's reports" if project == "django" else pair["kind"]
            right, files = numpy.array([is_right(*row) for row in rows]), {it["file"] for it in pair["answers"]}
            cases.append(Case(project, kind, "\n" in pair["query"].strip(), features, [row[0] for row in rows], right, files))
    return names, cases


def fit(cases: list[Case], names: list[str], is_long: bool) -> numpy.ndarray:
    """The weights under which a softmax of each query's candidates is likeliest to pick a right one."""
    cases = [it for it in cases if it.is_long == is_long and it.kind in WEIGHTS and it.is_right.any()]
    features, sizes = numpy.concatenate([it.features for it in cases]), [len(it.paths) for it in cases]
    spread, starts = features.std(axis=0) + 1e-3, numpy.cumsum([0, *sizes[:-1]])
    features /= spread
    shares = numpy.array([WEIGHTS[it.kind] for it in cases])
    shares /= shares.sum()
    is_right = numpy.concatenate([it.is_right for it in cases])
    in_right_file = numpy.array([path in it.files for it in cases for path in it.paths])
    penalties = PENALTIES[is_long] * (numpy.arange(len(spread)) > 0)

    def loss_and_gradient(weights: numpy.ndarray) -> tuple[float, numpy.ndarray]:
        scores = (features @ weights.astype(numpy.float32)).astype(float)
        odds = numpy.exp(scores - numpy.repeat(numpy.maximum.reduceat(scores, starts), sizes))
        totals, loss, slopes = numpy.add.reduceat(odds, starts), penalties @ weights**2, 0
        for wanted, worth in ((is_right, 1), (in_right_file, FILE_WEIGHT)):
            chances = numpy.add.reduceat(odds * wanted, starts) + 1e-30
            loss += worth * shares @ numpy.log(totals / chances)
            slopes += worth * odds * (numpy.repeat(shares / totals, sizes) - wanted * numpy.repeat(shares / chances, sizes))
        return loss, features.T @ slopes.astype(numpy.float32) + 2 * penalties * weights

    bounds = [(None if name.startswith(EITHER_WAY) else 0, None) for name in names]
    return minimize(loss_and_gradient, numpy.zeros(len(spread)), jac=True, bounds=bounds, options={"maxiter": 40}).x / spread


def hits(case: Case, scores: numpy.ndarray) -> list[bool]:
    order = numpy.argsort(-scores, kind="stable")
    files = list(dict.fromkeys(case.paths[index] for index in order[:20]))
    return [case.is_right[order[:5]].any(), files[0] in case.files, bool(case.files & set(files[:5]))]


def judge(cases: list[Case], names: list[str]) -> None:
    projects, tallies = sorted({it.project for it in cases}), defaultdict(list)
    for fold in range(FOLDS):
        others = [it for it in cases if it.project not in projects[fold::FOLDS]]
        weights = [fit(others, names, is_long) for is_long in (False, True)]
        for case in (it for it in cases if it.project in projects[fold::FOLDS]):
            tallies[case.kind].append([*hits(case, case.features[:, 0]), *hits(case, case.features @ weights[case.is_long]), case.is_right.any()])
    print("| Queries | Count | Definition in five | File first | File in five | Definition among the candidates |\n|---|---|---|---|---|---|")
    for kind, rows in sorted(tallies.items()):
        shares = numpy.mean(rows, axis=0)
        print(f"| {kind} | {len(rows)} |", *(f"{shares[at]:.1%} → {shares[at + 3]:.1%} |" for at in range(3)), f"{shares[6]:.0%} |")


def load(pairs: str) -> tuple[list[str], list[Case]]:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        parts = list(pool.map(lambda source: cases_of(*source), sources(pairs)))
    return max(names for names, _ in parts), [case for _, cases in parts for case in cases]


if __name__ == "__main__":
    names, cases = load(sys.argv[1])
    dropped = sys.argv[sys.argv.index("--without") + 1].split(",") if "--without" in sys.argv else []
    for case in cases:
        case.features[:, [names.index(name) for name in dropped]] = 0
    judge(cases, names)
    if "--write" in sys.argv:
        with open(MODEL, "w") as output:
            output.writelines(f"{name} {short:.4f} {long:.4f}\n" for name, short, long in zip(names, fit(cases, names, False), fit(cases, names, True)))
