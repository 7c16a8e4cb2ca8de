"""Fit a base encoder's vocabulary to the pool. Writes tokenizer.json and embeddings.npy.

Frequent words that the base splits ("covid", "don't") and every emoji get a piece of their own, so
a post has fewer tokens.
"""

import unicodedata

import numpy as np

from recipes import data, networks

EMOJI = [*range(0x2600, 0x27C0), *range(0x1F300, 0x1F650), *range(0x1F680, 0x1FB00)]


def main() -> None:
    options, network, work_dir = networks.arguments(__doc__)
    symbols = [chr(code) for code in EMOJI if unicodedata.category(chr(code)) == "So"]
    emoji = {symbol: unicodedata.name(symbol).lower() for symbol in symbols}
    texts = network.posts_of(data.pool(options.data_dir)[0])["text"]
    tokenizer, vectors = network.vocabulary(network.base, texts, emoji)
    work_dir.mkdir(parents=True, exist_ok=True)
    tokenizer.save(str(work_dir / "tokenizer.json"), pretty=False)
    np.save(work_dir / "embeddings.npy", vectors)
    print(f"{len(vectors):,} pieces")


if __name__ == "__main__":
    main()
