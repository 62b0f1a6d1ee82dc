"""Measures what a cross-encoder would add to mdbot's hybrid search.

It reranks the rankings that `bench/quality -work WORK` left, and keeps the exported model and its scores
in WORK. It needs torch, transformers, onnxscript and onnxruntime.
"""

import argparse
import json
import math
import statistics
import time
from pathlib import Path
from typing import NamedTuple

from cross_encoder import CrossEncoder
from retrieval_set import RetrievalSet, read_sets


class Scored(NamedTuple):
    score: float
    seconds: float


class ScoreCache:
    """Scores pairs of a set once. Each is appended to a file, so that an interrupted run loses nothing."""

    def __init__(self, encoder: CrossEncoder, data: RetrievalSet, file: Path) -> None:
        self.encoder, self.data, self.file = encoder, data, file
        rows = map(json.loads, file.read_text().splitlines() if file.exists() else [])
        self.known = {(question, document): Scored(*scored) for question, document, scored in rows}

    def get(self, question: str, document: str) -> Scored:
        if (question, document) not in self.known:
            start = time.perf_counter()
            score = self.encoder.score(self.data.questions[question], self.data.documents[document])
            self.known[question, document] = scored = Scored(score, time.perf_counter() - start)
            with self.file.open("a") as file:
                print(json.dumps([question, document, scored]), file=file)
        return self.known[question, document]


def rescaled(scores: list[float]) -> list[float]:
    """Maps scores onto 0 to 1, so that two kinds of them can be added."""
    low, high = min(scores, default=0.0), max(scores, default=0.0)
    return [(score - low) / (high - low or 1) for score in scores]


def ordered(documents: list[str], scores: list[float]) -> list[str]:
    return [document for document, _ in sorted(zip(documents, scores, strict=True), key=lambda pair: -pair[1])]


def with_gain(after: list[float], before: list[float]) -> str:
    """Gives the mean, and its gain with a 95% confidence interval over the questions."""
    gains = [a - b for a, b in zip(after, before, strict=True)]
    margin = 1.96 * statistics.stdev(gains) / math.sqrt(len(gains))
    return f"{statistics.mean(after):.3f} ({statistics.mean(gains):+.3f} ± {margin:.3f})"


def table_row(data: RetrievalSet, encoder: CrossEncoder, work: Path, depth: int) -> str:
    rankings = json.loads((work / data.name / "mdbot" / "rankings" / "hybrid.json").read_text())["hits"]
    cache = ScoreCache(encoder, data, work / data.name / "rerank-scores.jsonl")
    hybrid, reranked, blended, seconds = [], [], [], []
    for question in data.questions:
        hits = (rankings[question] or [])[:depth]
        documents = [hit["id"] for hit in hits]
        scored = [cache.get(question, document) for document in documents]
        first, second = rescaled([hit["score"] for hit in hits]), rescaled([s.score for s in scored])
        hybrid.append(data.ndcg(question, documents))
        reranked.append(data.ndcg(question, ordered(documents, second)))
        blended.append(data.ndcg(question, ordered(documents, [a + b for a, b in zip(first, second, strict=True)])))
        seconds.append(sum(s.seconds for s in scored))
    return (
        f"| {data.name} | {statistics.mean(hybrid):.3f} | {with_gain(reranked, hybrid)} | {with_gain(blended, hybrid)} "
        f"| {statistics.median(seconds) * 1000:.0f} ms |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="it, or its data/ir, holds the retrieval sets")
    parser.add_argument("work", type=Path, help="the -work folder of bench/quality")
    parser.add_argument("--depth", type=int, default=15, choices=range(10, 21), help="how many documents to rerank")
    parser.add_argument("--threads", type=int, default=0, help="by default, one for each core")
    args = parser.parse_args()
    sets = read_sets(args.folder)
    if not sets:
        parser.error(f"{args.folder} holds no retrieval sets")
    encoder = CrossEncoder(args.work / "cross-encoder.onnx", args.threads)
    print(
        f"| nDCG@10 | Hybrid | Top {args.depth} reranked | Even blend | Median time to rerank |\n|---|---|---|---|---|"
    )
    for data in sets:
        print(table_row(data, encoder, args.work, args.depth), flush=True)


if __name__ == "__main__":
    main()
