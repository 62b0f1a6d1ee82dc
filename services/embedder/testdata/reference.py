"""Writes reference.jsonl.gz: 200 texts with the token ids and vectors that sentence-transformers gives them.

    pip install sentence-transformers && python reference.py
"""

import base64
import gzip
import json
import pathlib
import random

from sentence_transformers import SentenceTransformer

FRAGMENTS = [
    "How do we undo a bad deploy?",
    "Rollbacks: redeploy the previous tag, then watch the error rate for ten minutes.",
    "The kiln reached cone 6 at 1,222 °C; it's unbelievably hot.",
    "Café crème, naïve façade, São Tomé, Ångström, Œuvre, Straße",
    "Cafe\u0301 with a decomposed accent, and İstanbul'da ılık bir gün",
    "Tiếng Việt có nhiều dấu thanh",
    "ΟΔΥΣΣΕΥΣ και η Πηνελόπη",
    "Съешь ещё этих мягких булок",
    "我们周末用Redis记录绿茶价格。",
    "東京でラーメンを食べました、ありがとう！",
    "한국어 문서를 검색합니다",
    "مرحبا بالعالم، שלום עולם",
    "हिन्दी में खोजें, ภาษาไทย",
    "Ship it 🚀🎉 👩‍👩‍👧 ❤️ 🇳🇿",
    "func (s *Service) Close() error { return s.db.Close() }",
    "Get-ChildItem -Path C:\\Temp -Recurse | Where-Object { $_.Length -gt 1MB }",
    "SELECT max_idle_conns FROM pools WHERE id <> 7; -- C++ & C#",
    "```python\nfor i in range(10):\n\tprint(f'{i:02d}')\n```",
    "| a | b |\r\n|---|:-:|\r\n| [[fern\\|x]] | ~~y~~ |",
    "https://example.org/a_b?x=1&y=%20#top or ann@example.org",
    "“Curly” ‘quotes’ — dashes… «and» ¿signs? €5 ± ½ × ﬁ ＦＵＬＬ",
    "zero\u200bwidth soft\u00adhyphen no\u00a0break bell\u0007 line\u2028break \ufffd",
    "A literal [SEP] and [MASK], but not [sep]",
    "pneumonoultramicroscopicsilicovolcanoconiosis " + "x" * 101,
    "Bees gather nectar from lime trees in June, and the hive grows heavy.",
    "Invoices are due within thirty days unless the contract says otherwise.",
]

seeded = random.Random(1)
texts = FRAGMENTS + ["", " "]
while len(texts) < 200:
    count = seeded.choice([2, 2, 3, 4, 6, 20])
    texts.append(seeded.choice([" ", "\n\n", ""]).join(seeded.sample(FRAGMENTS, count)))

model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
lines = [
    json.dumps({
        "text": text,
        "ids": model.tokenizer(text, add_special_tokens=False)["input_ids"],
        "vector": base64.b64encode((vector * 32767).round().astype("<i2").tobytes()).decode(),
    })
    for text, vector in zip(texts, model.encode(texts, normalize_embeddings=True))
]
pathlib.Path(__file__).with_name("reference.jsonl.gz").write_bytes(gzip.compress("\n".join(lines).encode(), mtime=0))
