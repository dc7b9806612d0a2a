"""Plain, slow versions of what the kernels do."""

import csv
import html
import io
import re
from collections import Counter

import mpmath
import numpy as np
from scipy.special import softmax

_CLITIC = r"'(?:s|d|m|re|ve|ll)(?![^\W_])"
_TOKEN = re.compile(
    rf"n't(?![^\W_])|{_CLITIC}|(?:(?!n't(?![^\W_]))[^\W_]|(?<=\d)[.,](?=\d))+|\.+|-+|\S",
)


def tokens(text):
    """For text without elisions, doubled quotation marks or combining marks."""
    return _TOKEN.findall(text.casefold().replace("’", "'").replace("„", '"').replace("”", '"'))


def lines(text):
    return io.StringIO(text, newline="").readlines()


def csv_rows(text, width, **dialect):
    """Each row's first line, and its cells, or None if it is faulty."""
    reader = csv.reader(lines(text), strict=True, **dialect)
    while reader.line_num < len(lines(text)):
        line = reader.line_num + 1
        try:
            cells = next(reader)
        except csv.Error:
            yield line, None
            continue
        if "".join(cells).strip():
            yield line, cells[:width] if len(cells) >= width and not any(cells[width:]) else None


def numbered_sentences(text):
    for number, line in enumerate(lines(text), 1):
        label, tab, sentence = line.partition("\t")
        if line.strip():
            yield number, [label, sentence.rstrip()] if tab else None


def vertical_documents(text):
    """For the tags doc, text, s, p, g and span, and any with a name of over five letters."""
    documents, space, latest, in_unit = {1: ""}, "", "tag", False
    for number, line in enumerate(lines(text), 1):
        word = line.rstrip("\r\n").split("\t")[0]
        closes, name = tag.groups() if (tag := re.fullmatch(r"<(/?)([a-z]+)[^/]*>", word)) else ("", "")
        if name in ("s", "p"):
            documents[max(documents)] += "\n\n" * bool(closes or latest == "word")
            documents |= {number: ""} if latest == "closing" else {}
            space, latest, in_unit = "", "tag", not closes
        elif name in ("doc", "text") or (len(name) > 5 and not in_unit):
            if not closes and (latest != "word" or name in ("doc", "text")):
                documents[number], space, latest = "", "", "tag"
            latest, in_unit = "closing" if closes else latest, False
        elif word == "<g/>":
            space = ""
        elif word.strip() and not re.fullmatch(r"</?[a-z!?].*>", word):
            documents[max(documents)] += space + html.unescape(word)
            space, latest = " ", "word"
    return [(number, text) for number, text in documents.items() if text]


def conllu_sentences(text):
    """Each sentence's line and its text, or those of its fault and None. For sentences without multiword tokens."""
    rows = []
    for number, line in enumerate([*lines(text), ""], 1):
        if line.strip():
            rows += [(number, line.split("\t"))] * (not line.startswith("#"))
        elif rows:
            faults = [at for id_, (at, row) in enumerate(rows, 1) if len(row) != 10 or row[0] != str(id_)]
            if faults or any(int(row[6]) > len(rows) for _, row in rows):
                yield faults[0] if faults else rows[0][0], None
            else:
                yield rows[0][0], "".join(row[1] + " " * ("SpaceAfter=No" not in row[9]) for _, row in rows).strip()
            rows = []


def ngrams(sentences, order):
    return Counter(
        " ".join(words[at : at + size])
        for words in sentences
        for size in range(1, order + 1)
        for at in range(len(words) - size + 1)
    )


def zipf_sentences(seed, size, types=300):
    random = np.random.default_rng(seed)
    return [[f"w{rank % types}" for rank in random.zipf(1.4, random.integers(1, 14))] for _ in range(size)]


def jsd(p, q):
    p, q = ([mpmath.mpf(float(x)) / mpmath.fsum(map(float, row)) for x in row] for row in (p, q))
    pairs = [*zip(p, q, strict=True), *zip(q, p, strict=True)]
    return float(mpmath.fsum(a * mpmath.log(2 * a / (a + b), 2) for a, b in pairs if a) / 2)


def update(graph, joint):
    """Equations 2 and 3, as Yu, Yu & Tresp write them."""
    weights = joint.sum(0, float) + 1e-300
    h = joint / weights
    ratios = graph / np.maximum(h * weights @ h.T, 1e-300)
    new_h, new_weights = h * (ratios @ h) * weights, weights * np.einsum("ij,ip,jp->p", ratios, h, h)
    return new_h / (new_h.sum(0) + 1e-300) * new_weights * graph.sum() / new_weights.sum()


def cost(graph, joint):
    joint, edges = joint.astype(float), graph > 0
    fitted = joint / np.maximum(joint.sum(0), 1e-300) @ joint.T
    return np.sum(graph[edges] * np.log(graph[edges] / fitted[edges])) - graph.sum() + fitted.sum()


def label_scores(table, output, shared, own):
    hidden = np.maximum(table[shared].sum(0, float) + table[own].sum(0, float), 0)
    return hidden @ output[:-1] + output[-1]


def shortest_matches(pattern, words):
    """First and last token of the shortest match from each start, where * is up to three words and _ is one."""
    regex = "".join({"*": r"(?:\w+ ){0,3}", "_": r"\w+ "}.get(part, part + " ") for part in pattern.split())
    for first in range(len(words)):
        ends = [
            last for last in range(first, len(words)) if re.fullmatch(regex, " ".join(words[first : last + 1]) + " ")
        ]
        if ends:
            yield first, ends[0]


def grow_phrase(left, right, counts, size, quoted_share=None):
    """The paper's steps 1 and 2, for words without punctuation."""

    def goes_on(phrase, longer, word):
        now, then = counts[" ".join(phrase)], counts[" ".join(longer)]
        often_quoted = quoted_share and counts[" ".join(['"', *phrase, '"'])] > quoted_share * now
        return then > 1 and size * then >= now * counts[word] and not often_quoted

    phrase = right[:1]
    for word in right[1:8]:
        if not goes_on(phrase, [*phrase, word], word):
            break
        phrase.append(word)
    for word in left[::-1][:8]:
        if not goes_on(phrase, [word, *phrase], word):
            break
        phrase.insert(0, word)
    return phrase if len(phrase) > 1 else []


def judge_word(network, layers, tokens, token):
    """The detector's logits, its sources' logits, and each possible target's chance. `layers` has float weights."""

    def layer(name, *inputs):
        return np.concatenate(inputs, -1) @ layers[name][0].T + layers[name][1]

    sentence = np.flatnonzero(tokens.sentences == tokens.sentences[token])
    rows = network.words[tokens.words[sentence]] * network.scales[tokens.words[sentence], None]
    states = rows[:, :128] + network.tags[tokens.tags[sentence]] + network.shapes[tokens.shapes[sentence]]
    size, here = len(layers["convolution0"][1]), token - sentence[0]
    for depth, distance in enumerate((1, 2, 4)):
        padded = np.pad(states[:, :size], ((distance, distance), (0, 0)))
        around = padded[: -2 * distance], states[:, :size], padded[2 * distance :]
        states[:, :size] += layer(f"convolution{depth}", *around).clip(0)
    window = np.arange(max(here - 16, 0), min(here + 16, len(sentence)))
    queries = layer("queries", states[here]).reshape(-1, 64)
    seen = [
        softmax(states[window, :32] @ query[:32] + query[32:][window - here + 16]) @ states[window] for query in queries
    ]
    hidden = layer("mixing", states[here], *seen).clip(0)
    features = layer("features", hidden).clip(0)
    merits = {}
    for other in window:
        if other == here or 2 <= tokens.tags[sentence[other]] <= 15:
            between = states[min(here, other) + 1 : max(here, other), :size].sum(0) / 4
            pair = layer("asking", states[here], hidden) + layer("offering", states[other], between)
            pair += network.places[other - here + 16]
            merits[sentence[other]] = layer("choosing", layer("pairing", pair.clip(0)).clip(0))[0]
    logits, chances = layer("verdicts", features, features * rows[here, 128:]), softmax(list(merits.values()))
    return logits, layer("sources", states[here], hidden), dict(zip(merits, chances, strict=True))
