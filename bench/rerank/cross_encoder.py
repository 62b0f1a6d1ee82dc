"""A cross-encoder on ONNX Runtime, as mdbot would run it."""

from pathlib import Path

import numpy as np
import onnxruntime
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
INPUTS = ["input_ids", "attention_mask", "token_type_ids"]


class CrossEncoder:
    def __init__(self, onnx_file: Path, threads: int) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(MODEL)
        if not onnx_file.exists():
            self._export(onnx_file)
        self.session = open_session(onnx_file, threads)

    def score(self, question: str, document: str) -> float:
        """Scores one pair at a time: on a CPU, padding a batch costs more than batching saves."""
        pair = self.tokenizer(question, document, truncation=True, return_tensors="np")
        return float(self.session.run(None, {name: pair[name] for name in INPUTS})[0].item())

    def _export(self, onnx_file: Path) -> None:
        model = AutoModelForSequenceClassification.from_pretrained(MODEL).eval()
        example = self.tokenizer("a question", "a document", return_tensors="pt")
        length = torch.export.Dim("length", max=model.config.max_position_embeddings)
        draft = onnx_file.with_suffix(".draft")
        torch.onnx.export(
            model,
            f=draft,
            kwargs={name: example[name] for name in INPUTS},
            input_names=INPUTS,
            dynamic_shapes={name: {1: length} for name in INPUTS},
            external_data=False,
            verbose=False,
        )
        # A pair of another length shows that the export has not frozen the example's.
        other = self.tokenizer(
            "how do we undo a bad deploy", "A rollback restores the last release.", return_tensors="pt"
        )
        exported = open_session(draft, 1).run(None, {name: other[name].numpy() for name in INPUTS})[0]
        np.testing.assert_allclose(exported, model(**other).logits.detach().numpy(), atol=1e-3)
        draft.rename(onnx_file)


def open_session(onnx_file: Path, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    return onnxruntime.InferenceSession(onnx_file, options, providers=["CPUExecutionProvider"])
