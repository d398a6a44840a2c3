"""An assistant's memory of two users, which is still there on the next run.

    pip install ".[embeddings]"
    python examples/remember.py     # learns
    python examples/remember.py     # remembers

The first run downloads the model, of 90 MB, from Hugging Face.
"""

import argparse
import datetime
import os

import numpy as np
from numpy.typing import NDArray

import kote

MODEL = "Xenova/all-MiniLM-L6-v2"
MOST_TOKENS = 256

FACTS = {
    "ada": [
        "I am allergic to peanuts.",
        "My cat is called Pixel.",
        "I cycle to the office, even in winter.",
    ],
    "ben": [
        "I stopped eating meat two years ago.",
        "I have a very old greyhound.",
        "I take the 7:40 train to work.",
    ],
}
QUESTIONS = ["Which food should I avoid?", "Do I have a pet?", "How do I commute?"]


class Embedder:
    """A text's vector is the mean of its tokens' vectors."""

    def __init__(self) -> None:
        # The libraries read these as they are imported.
        os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", ORT_DISABLE_TELEMETRY="1")
        import huggingface_hub
        import onnxruntime
        import tokenizers

        vocabulary = huggingface_hub.hf_hub_download(MODEL, "tokenizer.json")
        tokenizer = tokenizers.Tokenizer.from_file(vocabulary)
        tokenizer.truncation = tokenizers.Truncation(MOST_TOKENS)
        tokenizer.padding = tokenizers.Padding()
        self._tokenizer = tokenizer.compile()
        weights = huggingface_hub.hf_hub_download(MODEL, "onnx/model.onnx")
        self._model = onnxruntime.InferenceSession(weights, providers=["CPUExecutionProvider"])

    def __call__(self, texts: list[str]) -> NDArray[np.float64]:
        encodings = self._tokenizer.encode_batch(texts)
        ids = np.array([it.ids for it in encodings], np.int64)
        mask = np.array([it.attention_mask for it in encodings], np.int64)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        tokens = self._model.run(None, inputs)[0]
        means: NDArray[np.float64] = (tokens * mask[..., None]).sum(1) / mask.sum(1, keepdims=True)
        return means


def main() -> None:
    parser = argparse.ArgumentParser(description="Remember two users across runs.")
    parser.add_argument("path", nargs="?", default="remember.kote", help="where the memory is kept")
    path = parser.parse_args().path
    embed = Embedder()

    with kote.Memory(path, embed) as memory:
        if not len(memory):
            memory.add_many([{"text": it, "user_id": user} for user in FACTS for it in FACTS[user]])
            print(f"Learnt {len(memory)} facts, and kept them in {path}. Run this again.")
            return
        print(f"{len(memory)} facts from an earlier run.")
        for user in FACTS:
            for question in QUESTIONS:
                month = datetime.timedelta(days=30)
                found = memory.recall(question, k=1, where={"user_id": user}, half_life=month)
                print(f"{user}: {question:28} {found.text[0]:40} {found.distance[0]:.2f}")

    # The same table answers SQL, where a variable can be the vector.
    q_vec = embed(["animals"])[0]  # noqa: F841
    sql = """
        SELECT text FROM memory
        WHERE user_id = 'ben' AND ts > now() - INTERVAL 30 DAY
        ORDER BY cosineDistance(emb, q_vec) LIMIT 1
    """
    print(f"ben, on animals, by SQL: {kote.query(sql, 'TSV', path=path)}", end="")


if __name__ == "__main__":
    main()
