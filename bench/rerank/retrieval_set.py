"""A retrieval set, read and judged as bench/quality does it."""

import gzip
import json
import math
from pathlib import Path


class RetrievalSet:
    def __init__(self, folder: Path) -> None:
        self.name = folder.name
        with gzip.open(folder / "corpus.jsonl.gz") as lines:
            self.documents: dict[str, str] = {r["id"]: f"{r['title']}\n{r['text']}" for r in map(json.loads, lines)}
        self.grades: dict[str, dict[str, float]] = {}
        for row in (folder / "qrels.tsv").read_text().strip().splitlines()[1:]:
            question, document, grade = row.split()
            if float(grade) > 0:
                self.grades.setdefault(question, {})[document] = float(grade)
        with (folder / "queries.jsonl").open("rb") as file:
            self.questions: dict[str, str] = {
                r["id"]: r["text"] for r in map(json.loads, file) if r["id"] in self.grades
            }

    def ndcg(self, question: str, ranking: list[str]) -> float:
        grades = self.grades[question]
        gains = [grades.get(document, 0.0) for document in ranking]
        return discounted(gains) / discounted(sorted(grades.values(), reverse=True))


def discounted(gains: list[float]) -> float:
    return sum(gain / math.log2(place + 2) for place, gain in enumerate(gains[:10]))


def read_sets(folder: Path) -> list[RetrievalSet]:
    corpora = sorted(folder.glob("data/ir/*/corpus.jsonl.gz")) or sorted(folder.glob("*/corpus.jsonl.gz"))
    return [RetrievalSet(corpus.parent) for corpus in corpora]
