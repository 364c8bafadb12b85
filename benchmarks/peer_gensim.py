"""gensim in its fastest mode, from a text file to binary vectors: CORPUS OUT SETTINGS_AS_JSON."""

import json
import sys

from gensim.models import Word2Vec

if __name__ == "__main__":
    corpus, output, settings = sys.argv[1:]
    model = Word2Vec(corpus_file=corpus, **json.loads(settings))
    model.wv.save_word2vec_format(output, binary=True)
