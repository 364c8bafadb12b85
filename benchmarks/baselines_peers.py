"""The peers that baselines.py runs as whole processes: JOB INPUT RESULT THREADS [NUMBER]."""

import os
import sys


def bags_of_words(path):
    """Lines as documents, with the words that occur five times or more."""
    from gensim.corpora import Dictionary

    dictionary = Dictionary()
    with open(path) as lines:  # one pass, which is gensim's quickest way
        bags = [dictionary.doc2bow(line.split(), allow_update=True) for line in lines]
    old = dict(dictionary.token2id)
    dictionary.filter_tokens([i for i, count in dictionary.cfs.items() if count < 5])
    new = {old[word]: i for word, i in dictionary.token2id.items()}
    return dictionary, [[(new[i], n) for i, n in bag if i in new] for bag in bags]


def lsa(path, threads):
    from gensim.models import LsiModel, TfidfModel

    dictionary, bags = bags_of_words(path)
    weighted = TfidfModel(dictionary=dictionary, wglobal=lambda df, n: np.log((n + 1) / df))[bags]
    model = LsiModel(weighted, num_topics=100, id2word=dictionary)
    return {"values": model.projection.s, "vectors": model.projection.u}


def lda_gensim(path, threads, topics):
    from gensim.models import LdaMulticore

    dictionary, bags = bags_of_words(path)
    model = LdaMulticore(
        bags, topics, id2word=dictionary, workers=threads, eval_every=None, random_state=1
    )
    words = [dictionary[i] for i in range(len(dictionary))]
    return {"topics": model.get_topics(), "words": words}


def lda_scikit_learn(path, threads, topics):
    from sklearn.decomposition import LatentDirichletAllocation
    from sklearn.feature_extraction.text import CountVectorizer

    counter = CountVectorizer(analyzer=str.split)
    with open(path) as lines:
        bags = counter.fit_transform(lines)
    kept = np.asarray(bags.sum(axis=0)).ravel() >= 5
    model = LatentDirichletAllocation(topics, batch_size=2000, total_samples=bags.shape[0])
    model.set_params(learning_offset=1, learning_decay=0.5, n_jobs=threads, random_state=1)
    topics = model.partial_fit(bags[:, kept]).components_  # one pass, on gensim's schedule
    words = counter.get_feature_names_out()[kept].astype(str)
    return {"topics": topics / topics.sum(axis=1, keepdims=True), "words": words}


def nnlm(path, threads, dim=100, window=4, hidden=128, negative=20, batch=1024):
    """One epoch from token ids, with sparse updates and one draw of noise for each batch."""
    import numpy as np
    import torch
    from torch import nn

    torch.set_num_threads(threads)
    torch.manual_seed(1)
    arrays = np.load(path)
    counts = torch.from_numpy(np.bincount(arrays["text"]))
    words = len(counts)

    def examples(ids, bounds):
        padded = torch.from_numpy(np.insert(ids, bounds[:-1].repeat(window), words)).long()
        return padded.unfold(0, window + 1, 1), torch.nonzero(padded[window:] < words)[:, 0]

    inputs, layer = nn.Embedding(words + 1, dim, sparse=True), nn.Linear(window * dim, hidden)
    outputs, bias = nn.Embedding(words, hidden, sparse=True), nn.Embedding(words, 1, sparse=True)
    nn.init.uniform_(inputs.weight, -0.1, 0.1)
    nn.init.zeros_(outputs.weight)
    bias.weight.data[:, 0] = torch.log(counts / counts.sum())
    noise = counts**0.75 / (counts**0.75).sum()
    correction = torch.log(negative * noise)
    rates = (5.0, 0.004)  # at 20, the rows of the shared noise words diverge
    rows = torch.optim.SGD([inputs.weight, outputs.weight, bias.weight], rates[0])
    optimizers = rows, torch.optim.Adam(layer.parameters(), rates[1], fused=True)

    def squash(grams):
        return torch.tanh(layer(inputs(grams[:, :-1]).flatten(1)))

    grams, places = examples(arrays["text"], arrays["bounds"])
    batches = places[torch.randperm(len(places))].split(batch)
    draws = torch.multinomial(noise, len(batches) * negative, True).split(negative)
    for step, (chosen, drawn) in enumerate(zip(batches, draws, strict=True)):
        chosen = grams[chosen]
        h, targets = squash(chosen), chosen[:, -1]
        right = (h * outputs(targets)).sum(1) + bias(targets)[:, 0] - correction[targets]
        wrong = h @ outputs(drawn).T + bias(drawn)[:, 0] - correction[drawn]
        wrong = wrong.masked_fill(targets[:, None] == drawn, -1e9)
        (torch.logsumexp(torch.cat([right[:, None], wrong], 1), 1) - right).mean().backward()
        for optimizer, rate in zip(optimizers, rates, strict=True):
            optimizer.param_groups[0]["lr"] = rate * (1 - step / len(batches))
            optimizer.step()
            optimizer.zero_grad()

    grams, places = examples(arrays["sample"], arrays["cuts"])
    with torch.no_grad():
        loss = sum(
            nn.functional.cross_entropy(
                squash(part) @ outputs.weight.T + bias.weight.T, part[:, -1], reduction="sum"
            )
            for part in grams[places].split(128)
        )
    return {"perplexity": np.exp(float(loss) / len(places)), "vectors": inputs.weight.detach()}


if __name__ == "__main__":
    job, source, result, threads, *more = sys.argv[1:]
    # LDA's workers are processes, which would each start as many BLAS threads again.
    os.environ["OPENBLAS_NUM_THREADS"] = "1" if job.startswith("lda") else threads
    import numpy as np

    jobs = {f.__name__: f for f in (lsa, lda_gensim, lda_scikit_learn, nnlm)}
    np.savez(result, **jobs[job](source, int(threads), *map(int, more)))
