"""Embeds the JSON list of chunks on standard input with fastembed, and prints the time as JSON."""

import argparse
import json
import sys
import time
from importlib.metadata import version
from typing import Any

from fastembed import TextEmbedding


def describe(model: str, cache: str, chunks: list[str]) -> dict[str, int | str]:
    embedder: Any = TextEmbedding(model, cache_dir=cache).model
    encodings = [embedder.tokenizer.encode(chunk) for chunk in chunks]
    lengths = [sum(encoding.attention_mask) for encoding in encodings]
    return {
        "tokens": sum(lengths),
        "longest": max(lengths),
        "truncated": sum(bool(encoding.overflowing) for encoding in encodings),
        "versions": ", ".join(f"{name} {version(name)}" for name in ("fastembed", "onnxruntime")),
    }


def nanoseconds_to_embed(model: str, cache: str, chunks: list[str], batch_size: int | None) -> int:
    start = time.perf_counter_ns()
    embedder = TextEmbedding(model, cache_dir=cache)
    list(embedder.embed(chunks, batch_size=batch_size) if batch_size else embedder.embed(chunks))
    return time.perf_counter_ns() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("cache")
    parser.add_argument("--batch-size", type=int)
    parser.add_argument("--describe", action="store_true", help="count the tokens, and embed nothing")
    args = parser.parse_args()
    chunks = json.load(sys.stdin)
    if args.describe:
        print(json.dumps(describe(args.model, args.cache, chunks)))
    else:
        print(json.dumps({"nanoseconds": nanoseconds_to_embed(args.model, args.cache, chunks, args.batch_size)}))


if __name__ == "__main__":
    main()
