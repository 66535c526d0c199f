"""Train the labeller of spoken days.

    python -m training.train [--public FOLDER]

It learns from cases/*.txt, from conversations that the grammars put together, and from the public consultations in
FOLDER, less their sealed quarter.
"""

import argparse
import hashlib
import json
import random
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import optimize, sparse  # type: ignore[import-untyped]

from monitor.dates.cases import Case
from monitor.dates.speech import labeller
from monitor.dates.speech.words import word_lists
from training.grammar import generate, read_grammar
from training.marked import Marked, Row, read_marked
from training.public import CREDIT, asides_of, is_sealed, read_public, rows_of

LANGUAGES = ("en", "ja")
GENERATED = 6_000  # conversations in each language
GENERATED_WEIGHT = 0.25  # against a written case, which counts twice: as written, and as a recogniser gives it
PUBLIC_WEIGHT = 2  # real talk is scarce
CAUTION = 1.5  # to overlook a refusal, a condition or another carer gives a wrong date; to imagine one gives none
CAUTIOUS = {(labeller.DROPPED,), (labeller.CONDITIONAL,), (labeller.ELSEWHERE,)}
PENALTY = 8.0
OWN_LANGUAGE = 0.7  # each feature has a weight that the languages share, and a smaller one of its own in each
LEAST_ROWS = 3
MOST_FEATURES = {"subject": 9_000, "fate": 5_000}


class Table:
    """The rows of one question as a sparse matrix, each with its weight."""

    def __init__(self, question: str) -> None:
        self.labels = labeller.LABELS[question]
        self.most = MOST_FEATURES[question]
        self.names: dict[str, int] = {}
        self.columns: list[np.ndarray] = []
        self.rows: list[tuple[bool, list[bool], float]] = []

    def add(self, row: Row, weight: float) -> None:
        numbers = [self.names.setdefault(name, len(self.names)) for name in sorted(row.features)]
        self.columns.append(np.array(numbers, np.int32))
        self.rows.append((row.language == "ja", [label in row.labels for label in self.labels], weight))

    def fit(self) -> dict[str, dict[str, list[int]]]:
        """Fit once, keep the features that matter most, and fit again."""
        ends = np.cumsum([0, *map(len, self.columns)])
        seen = sparse.csr_matrix((np.ones(ends[-1], np.float32), np.concatenate(self.columns), ends))
        is_ja, right, weight = map(np.array, zip(*self.rows, strict=True))
        parts = [(seen[rows], right[rows], weight[rows]) for rows in (~is_ja, is_ja)]
        counts = np.array([x.getnnz(axis=0) for x, _, _ in parts])
        kept = np.flatnonzero(counts.sum(axis=0) >= LEAST_ROWS)
        fitted = _regress([(x[:, kept], y, w) for x, y, w in parts], rounds=30)
        worth = (np.ptp(fitted, axis=2) * counts[:, kept] ** 0.25).max(axis=0)
        kept = kept[np.argsort(-worth, kind="stable")[: self.most]]
        fitted = _regress([(x[:, kept], y, w) for x, y, w in parts], rounds=70)
        stored = np.rint((fitted[:, :, :-1] - fitted[:, :, -1:]) * labeller.SCALE).astype(int)
        names = list(self.names)
        return {
            language: {
                names[column]: row.tolist()
                for column, row in zip(kept, stored[number], strict=True)
                if row.any() and counts[number, column]
            }
            for number, language in enumerate(LANGUAGES)
        }


def _regress(parts: list[tuple[sparse.csr_matrix, np.ndarray, np.ndarray]], rounds: int) -> np.ndarray:
    """Softmax regression, in which a row may allow several labels. Gives weights by language, feature and label."""
    shape = (1 + len(parts), parts[0][0].shape[1], parts[0][1].shape[1])

    # A feature that tells the first label from the rest even on its own is penalised less.
    sides = [sum(x[y[:, 0] == side].getnnz(axis=0) for x, y, _ in parts) + 2 for side in (True, False)]
    rows = [sum((y[:, 0] == side).sum() for _, y, _ in parts) for side in (True, False)]
    freedom = 0.3 + np.abs(np.log(sides[0] / rows[0] / (sides[1] / rows[1])))[:, None]
    freedom /= freedom.mean()

    def by_language(flat: np.ndarray) -> np.ndarray:
        weights = flat.reshape(shape) * freedom
        return np.asarray(weights[0] + OWN_LANGUAGE * weights[1:])

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        total, slopes = PENALTY * flat @ flat / 2, []
        for (x, right, weight), weights in zip(parts, by_language(flat).astype(np.float32), strict=True):
            scores = (x @ weights).astype(float)
            odds = np.exp(scores - scores.max(axis=1, keepdims=True)) + 1e-30
            every, allowed = odds.sum(axis=1, keepdims=True), (odds * right).sum(axis=1, keepdims=True)
            total += weight @ np.log(every / allowed)[:, 0]
            errors = (odds / every - odds * right / allowed) * weight[:, None]
            slopes.append(freedom * (x.T @ errors.astype(np.float32)))
        return total, np.ravel([sum(slopes), *(OWN_LANGUAGE * slope for slope in slopes)]) + PENALTY * flat

    best = optimize.minimize(loss, np.zeros(np.prod(shape)), jac=True, method="L-BFGS-B", options={"maxiter": rounds})
    return by_language(best.x)


def train(written: list[Marked], public: list[Case]) -> labeller.Weights:
    tables = {question: Table(question) for question in labeller.LABELS}

    def add(rows: Iterable[Row], weight: float) -> None:
        for row in rows:
            tables[row.question].add(row, weight * (CAUTION if row.labels in CAUTIOUS else 1))

    rng, asides = random.Random(0), [aside for one in public for aside in asides_of(one)]
    for number, case in enumerate(written):
        add(case.follow()[0], 1)
        add(case.as_recognised(in_turns=number % 3 > 0).follow()[0], 1)
        if sooner := case.brought_forward(number):
            add(sooner.follow()[0], 1)
        if asides and case.language == "en":
            amid = replace(case, text=f"{rng.choice(asides)} {case.text} | {' | '.join(rng.sample(asides, 2))}")
            add((amid if number % 2 else amid.as_recognised(in_turns=True)).follow()[0], 0.5)
    for language in LANGUAGES:
        for number, case in enumerate(generate(language, GENERATED)):
            variant = case if number % 5 < 2 else case.as_recognised(in_turns=number % 5 < 4)
            add(variant.follow()[0], GENERATED_WEIGHT)
    for consultation in public:
        add(rows_of(consultation), PUBLIC_WEIGHT)
    fitted = {question: table.fit() for question, table in tables.items()}
    return {language: {question: fitted[question][language] for question in tables} for language in LANGUAGES}


def fingerprint() -> str:
    """Changes with the cases, the grammars, the word lists, or what the labeller sees of a sample of the cases."""
    written = list(read_marked())
    sample = written[::10] + [case for language in LANGUAGES for case in generate(language, 100)]
    rows = [(row.labels, sorted(row.features)) for case in sample for row in case.follow()[0]]
    grammars = [read_grammar(language) for language in LANGUAGES]
    return hashlib.sha256(
        json.dumps([[case.text for case in written], grammars, word_lists(), rows]).encode()
    ).hexdigest()


def write(weights: labeller.Weights, credit: list[str]) -> None:
    about = "Written by training/train.py. Learned from this project's model-labelled cases and from the sources below."
    stored = json.dumps(
        {"about": about, "sources": credit, "fingerprint": fingerprint(), "weights": weights},
        ensure_ascii=False,
        separators=(",", ":"),
        sort_keys=True,
    )
    Path(labeller.__file__).with_name("weights.json").write_text(stored + "\n", "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--public", type=Path, metavar="FOLDER")
    folder = parser.parse_args().public
    public = (
        [case for case in read_public(folder, folder / "aci_labels.jsonl") if not is_sealed(case)] if folder else []
    )
    write(train(list(read_marked()), public), CREDIT if public else [])


if __name__ == "__main__":
    main()
