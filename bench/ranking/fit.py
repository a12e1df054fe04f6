"""Fits find_code's ranking model, and judges it on projects that it was not fitted to.

Usage: fit.py PAIRS [--write] [--without FEATURE,…]. PAIRS is the folder that pairs.py has filled, and the questions in
bench/questions count too, but for held-back.json. Needs PyPI's lightgbm, and this built:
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

import lightgbm
import numpy

ROOT = os.path.abspath(os.path.join(os.path.dirname(__file__), "../.."))
FEATURES = f"{ROOT}/target/release/examples/ranking_features"
MODEL = f"{ROOT}/crates/index/src/search/relevance/model.txt"
# As in rank.rs.
FIRST_PASS_WEIGHT = 3.0
FOLDS = 4
# Commits are many, and least like what an agent asks.
WEIGHTS = {"commit": 1.0, "report": 4.0, "question": 10.0}
SETTINGS = {"objective": "lambdarank", "num_leaves": 12, "learning_rate": 0.06, "min_data_in_leaf": 200, "feature_fraction": 0.5}
SETTINGS |= {"lambdarank_truncation_level": 12, "max_bin": 63, "verbose": -1, "seed": 1, "deterministic": True}
TREES = 200
# More evidence never lowers a score. Sizes, kinds and the question's own shape may go either way.
UNCONSTRAINED = ("size_", "is_", "question_", "place", "users", "count_beside", "best_beside")


@dataclass
class Case:
    project: str
    kind: str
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
            cases.append(Case(project, kind, features, [row[0] for row in rows], right, files))
    return names, cases


def fit(cases: list[Case], names: list[str]) -> lightgbm.Booster:
    cases = [it for it in cases if it.kind in WEIGHTS and it.is_right.any()]
    features, sizes = numpy.concatenate([it.features for it in cases]), [len(it.paths) for it in cases]
    # Another definition in the right file is half an answer.
    labels = numpy.concatenate([it.is_right.astype(int) + [path in it.files for path in it.paths] for it in cases])
    weights = numpy.repeat([WEIGHTS[it.kind] for it in cases], sizes)
    data = lightgbm.Dataset(features, labels, group=sizes, weight=weights, init_score=FIRST_PASS_WEIGHT * features[:, 0], feature_name=names)
    constraints = [int(not name.startswith(UNCONSTRAINED)) for name in names]
    return lightgbm.train({**SETTINGS, "label_gain": [0, 0.1, 1], "monotone_constraints": constraints}, data, TREES)


def hits(case: Case, scores: numpy.ndarray) -> list[bool]:
    order = numpy.argsort(-scores, kind="stable")
    files = list(dict.fromkeys(case.paths[index] for index in order[:20]))
    return [case.is_right[order[:5]].any(), files[0] in case.files, bool(case.files & set(files[:5]))]


def judge(cases: list[Case], names: list[str]) -> None:
    projects, tallies = sorted({it.project for it in cases}), defaultdict(list)
    for fold in range(FOLDS):
        model = fit([it for it in cases if it.project not in projects[fold::FOLDS]], names)
        for case in (it for it in cases if it.project in projects[fold::FOLDS]):
            first = FIRST_PASS_WEIGHT * case.features[:, 0]
            tallies[case.kind].append([*hits(case, first), *hits(case, first + model.predict(case.features)), case.is_right.any()])
    print("| Queries | Count | Definition in five | File first | File in five | Definition among the candidates |\n|---|---|---|---|---|---|")
    for kind, rows in sorted(tallies.items()):
        shares = numpy.mean(rows, axis=0)
        print(f"| {kind} | {len(rows)} |", *(f"{shares[at]:.1%} → {shares[at + 3]:.1%} |" for at in range(3)), f"{shares[6]:.0%} |")


def written(node: dict, names: list[str]) -> str:
    if "leaf_value" in node:
        return f"{node['leaf_value']:.4f}"
    return f"{names[node['split_feature']]}<={node['threshold']:.5g} {written(node['left_child'], names)} {written(node['right_child'], names)}"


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
            output.writelines(written(tree["tree_structure"], names) + "\n" for tree in fit(cases, names).dump_model()["tree_info"])
