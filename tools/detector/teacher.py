"""A pretrained encoder, taught by labelled sentences to judge each word, and then set to score open text."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import AutoModel, AutoTokenizer, get_linear_schedule_with_warmup

from fastmeta.kernels.detector import MIDDLE, WINDOW
from fastmeta.kernels.tagger import TAGS

from .text import TARGET_TAGS, UNLABELLED, Array, Lessons, Sentences, Spellings, ranges

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
# cuDNN's attention gives NaN gradients for padded batches of 64 pieces, and plans anew for each shape.
torch.backends.cuda.enable_cudnn_sdp(False)
PIECES_A_BATCH = 100_000 if DEVICE == "cuda" else 800
SENTENCES_A_PART = 200_000 if DEVICE == "cuda" else 10_000
# Of the chances of sources and of targets, only the largest are kept.
CHANCES_KEPT = 3
# A word's vector has three parts: RoBERTa's embedding, which even a rare word has; and its mean in an early layer of
# the teacher, which says what it means, and in the last, which says how it is used.
EMBEDDINGS, VECTOR_SIZES = "FacebookAI/roberta-large", (160, 64, 32)
_POINTER_WIDTH = 256
_LONGEST_WORD = 4  # In pieces, so that a sentence always fits.
_NO_SPACE_BEFORE = {*".,;:!?)%", "'s", "n't", "'re", "'ve", "'ll", "'d", "'m"}


def half_precision() -> torch.autocast:
    return torch.autocast(DEVICE, torch.bfloat16, enabled=DEVICE == "cuda")


def tensor(array: Array) -> Tensor:
    return torch.from_numpy(np.ascontiguousarray(array)).to(DEVICE)


def windows(values: Tensor, filler: int = 0) -> Tensor:
    """For each token, the WINDOW values around it."""
    return F.pad(values, (MIDDLE, WINDOW - MIDDLE - 1), value=filler).unfold(0, WINDOW, 1)


def possible_targets(tags: Tensor, sentence_numbers: Tensor) -> Tensor:
    """For each token, the places of its window where its target may be. Its own place stands for no target."""
    fits = windows(torch.where((tags >= TARGET_TAGS.start) & (tags < TARGET_TAGS.stop), sentence_numbers, -1), -1)
    return (fits == sentence_numbers[:, None]) | (torch.arange(WINDOW, device=tags.device) == MIDDLE)


class Verdicts(NamedTuple):
    """Logits for each token, named as in `Lessons`."""

    metaphorical: Tensor
    vivid: Tensor
    sources: Tensor
    targets: Tensor


class Teacher(nn.Module):
    def __init__(self, name: str, spellings: Spellings, sources: int) -> None:
        super().__init__()
        self.encoder = AutoModel.from_pretrained(name, add_pooling_layer=False, dtype=torch.float32)
        self.encoder.embeddings.word_embeddings.requires_grad_(False)
        width = self.encoder.config.hidden_size
        self.heads = nn.ModuleDict(
            {
                "labels": nn.Linear(width, 2 + sources),
                "query": nn.Linear(width, _POINTER_WIDTH + WINDOW),
                "key": nn.Linear(width, _POINTER_WIDTH),
            }
        )
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        plain = (text.translate(str.maketrans("‘’“”", "''\"\"")) for text in spellings.texts)
        spaced = [text if text in _NO_SPACE_BEFORE else f" {text}" for text in plain]
        pieces = self.tokenizer(spaced, add_special_tokens=False, truncation=True, max_length=_LONGEST_WORD).input_ids
        self.pieces = Sentences(np.concatenate(pieces), np.array(list(map(len, pieces))))
        self.to(DEVICE)

    def sizes(self, text: Sentences) -> Array:
        """Each sentence's number of pieces."""
        return np.add.reduceat(self.pieces.lengths[text.tokens // TAGS], text.starts)

    def _encode(self, text: Sentences) -> list[Tensor]:
        """Each token's vector, the mean of its pieces', in an early layer and in the last."""
        pieces, sizes = self.pieces.only(text.tokens // TAGS), self.sizes(text)
        ids = np.full((len(sizes), sizes.max() + 2), self.tokenizer.pad_token_id)
        places = ranges(np.arange(len(sizes)) * ids.shape[1] + 1, sizes)
        ids.ravel()[places] = pieces.tokens
        ids[:, 0], ids[np.arange(len(sizes)), sizes + 1] = self.tokenizer.cls_token_id, self.tokenizer.sep_token_id
        mask = None if sizes.min() == sizes.max() else tensor(ids != self.tokenizer.pad_token_id)
        places, counts = tensor(places), tensor(pieces.lengths)
        owners = tensor(np.arange(len(text.tokens)).repeat(pieces.lengths))
        layers = self.encoder(tensor(ids), attention_mask=mask, output_hidden_states=True).hidden_states
        zeros = torch.zeros(len(counts), layers[0].shape[2], device=DEVICE)
        chosen = layers[len(layers) // 3], layers[-1]
        return [zeros.index_add(0, owners, layer.flatten(0, 1)[places].float()) / counts[:, None] for layer in chosen]

    def forward(self, text: Sentences) -> tuple[Verdicts, list[Tensor]]:
        possible = possible_targets(tensor(text.tokens % TAGS), tensor(text.numbers))
        with half_precision():
            vectors = self._encode(text)
            labels, query, keys = (head(vectors[-1]) for head in self.heads.values())
            around = F.pad(keys, (0, 0, MIDDLE, WINDOW - MIDDLE - 1)).unfold(0, WINDOW, 1)
            targets = torch.einsum("tk,tkw->tw", query[:, WINDOW:], around) / _POINTER_WIDTH**0.5 + query[:, :WINDOW]
        labels, targets = labels.float(), targets.float().masked_fill(~possible, -1e4)
        return Verdicts(labels[:, 0], labels[:, 1], labels[:, 2:], targets), vectors

    def judge(self, text: Sentences) -> Iterator[tuple[Array, Verdicts, list[Tensor]]]:
        """Batches of sentences of one size, which need no padding: their tokens' places, verdicts and vectors."""
        sizes = self.sizes(text)
        self.eval()
        for size in np.unique(sizes):
            alike = np.flatnonzero(sizes == size)
            for batch in np.array_split(alike, 1 + len(alike) * size // PIECES_A_BATCH):
                with torch.no_grad():
                    verdicts, vectors = self(text.only(batch))
                yield text.places(batch), verdicts, vectors

    def verdicts(self, text: Sentences) -> Verdicts:
        places, batches = zip(*(batch[:2] for batch in self.judge(text)), strict=True)
        order = tensor(np.concatenate(places).argsort())
        return Verdicts(*(torch.cat(field)[order] for field in zip(*batches, strict=True)))


def _loss(verdicts: Verdicts, lessons: Lessons) -> Tensor:
    """Summed over labels, so that each counts the same in whatever batch it falls."""
    total = torch.zeros((), device=DEVICE)
    for name, logits in verdicts._asdict().items():
        labels = tensor(getattr(lessons, name))
        if logits.ndim == 1:
            losses = F.binary_cross_entropy_with_logits(logits, labels.clamp(0).float(), reduction="none")
            total += (losses * (labels != UNLABELLED)).sum()
        else:
            total += F.cross_entropy(logits, labels.long(), ignore_index=UNLABELLED, reduction="sum")
    return total / len(lessons.lengths)


def teach(teacher: Teacher, lessons: Lessons, epochs: int, sentences_a_step: int, learning_rate: float) -> None:
    random, steps = np.random.default_rng(0), len(lessons.lengths) // sentences_a_step
    groups = [{"params": teacher.encoder.parameters()}, {"params": teacher.heads.parameters(), "lr": 5e-4}]
    optimizer = torch.optim.AdamW(groups, learning_rate, fused=True)
    schedule = get_linear_schedule_with_warmup(optimizer, steps // 4, epochs * steps)
    teacher.train()
    for epoch in range(epochs):
        # Sentences of about one length share a batch, which saves padding.
        batches = np.array_split(np.argsort(lessons.lengths * random.uniform(0.7, 1.3, len(lessons.lengths))), steps)
        for at in random.permutation(steps):
            batch = lessons.only(batches[at])
            _loss(teacher(batch)[0], batch).backward()
            nn.utils.clip_grad_norm_(teacher.parameters(), 1, error_if_nonfinite=True)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
        print(f"teacher: epoch {epoch + 1} of {epochs}", flush=True)


def _as_bytes(chances: Tensor) -> Tensor:
    return (chances * 255).round().to(torch.uint8)


def _score_part(teacher: Teacher, text: Sentences, words: Array, sums: Tensor) -> Tensor:
    """A row of bytes for each token: its two chances, then its best sources and their chances, then its targets'."""
    scores = torch.zeros(len(text.tokens), 2 + 4 * CHANCES_KEPT, dtype=torch.uint8, device=DEVICE)
    for places, verdicts, vectors in teacher.judge(text):
        columns = [_as_bytes(torch.stack(verdicts[:2], 1).sigmoid())]
        for logits in verdicts[2:]:
            chances, choices = logits.softmax(1).topk(CHANCES_KEPT)
            columns += [choices.to(torch.uint8), _as_bytes(chances)]
        scores[tensor(places)] = torch.cat(columns, 1)
        sums.index_add_(0, tensor(words[text.tokens[places] // TAGS]), torch.cat(vectors, 1))
    return scores


def _principal_components(vectors: Tensor, size: int) -> Tensor:
    """Scaled halfway to whiteness, so that a few large directions do not drown the rest."""
    centred = F.normalize((vectors - vectors.mean(0)) / vectors.std(0))
    variances, axes = (each.flip(-1)[..., :size] for each in torch.linalg.eigh(centred.T @ centred))
    return F.normalize(centred @ axes / variances.clamp(1e-6) ** 0.25)


def score_text(teacher: Teacher, text: Sentences, spellings: Spellings, folder: Path) -> tuple[Array, Array]:
    """The teacher's scores for each token, and its mean vectors for the student's words. It saves as it goes."""
    folder.mkdir(exist_ok=True)
    if DEVICE == "cpu":
        whole_numbers = {nn.Linear: torch.ao.quantization.per_channel_dynamic_qconfig}
        teacher.encoder = torch.ao.quantization.quantize_dynamic(teacher.encoder.eval(), whole_numbers)
    size, parts = spellings.words.max() + 1, []
    sums = torch.zeros(size, 2 * teacher.encoder.config.hidden_size, device=DEVICE)
    for start in range(0, len(text.lengths), SENTENCES_A_PART):
        if not (path := folder / f"{start}.pt").exists():
            part = text.only(np.arange(start, min(start + SENTENCES_A_PART, len(text.lengths))))
            own = torch.zeros_like(sums)
            torch.save((_score_part(teacher, part, spellings.words, own), own.bfloat16()), draft := folder / "draft")
            draft.rename(path)
        scores, own = torch.load(path, DEVICE)
        parts.append(scores.cpu().numpy())
        sums += own
        print(f"teacher: scored {sum(map(len, parts)):,} of {len(text.tokens):,} tokens", flush=True)
    means = sums / tensor(np.bincount(spellings.words[text.tokens // TAGS], minlength=size).clip(1))[:, None]
    return np.concatenate(parts), means.cpu().numpy()


def word_vectors(words: list[str], means: Array) -> Array:
    pieces = AutoTokenizer.from_pretrained(EMBEDDINGS)(
        [f" {word}" for word in words], add_special_tokens=False
    ).input_ids
    table = AutoModel.from_pretrained(EMBEDDINGS).get_input_embeddings().weight.detach()
    pieces = Sentences(np.concatenate(pieces), np.array(list(map(len, pieces))))
    embedded = F.embedding_bag(torch.tensor(pieces.tokens), table, torch.tensor(pieces.starts))
    parts = embedded, *torch.tensor(means).chunk(2, 1)
    return torch.cat(list(map(_principal_components, parts, VECTOR_SIZES)), 1).numpy()


def with_labels(scores: Array, text: Lessons) -> Array:
    """The teacher's scores, put right where a word has a label."""
    scores = scores.copy()
    for column, labels in enumerate((text.metaphorical, text.vivid)):
        scores[labels != UNLABELLED, column] = labels[labels != UNLABELLED].astype(int) * 255
    for kept, labels in zip(np.hsplit(scores[:, 2:], 2), (text.sources, text.targets), strict=True):
        rows = np.flatnonzero(labels != UNLABELLED)
        kept[rows, 0], kept[rows, CHANCES_KEPT], kept[rows, CHANCES_KEPT + 1 :] = labels[rows], 255, 0
    return scores
