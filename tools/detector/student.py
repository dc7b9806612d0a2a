"""The small network, as PyTorch trains it. kernels/detector.py runs it, and describes it."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from fastmeta.kernels.detector import BETWEEN_SCALE, KEY, MIDDLE, OWN, PAIR, STATE, WINDOW
from fastmeta.kernels.tagger import TAGS

from .teacher import CHANCES_KEPT, DEVICE, Verdicts, half_precision, possible_targets, tensor, windows
from .text import SHAPES, Array, Sentences, Spellings

PAIR_HIDDEN = 32
TOKENS_A_STEP = 1 << 16 if DEVICE == "cuda" else 1 << 12
LEARNING_RATE, WEIGHT_DECAY = 4e-3, 0.03
# Sources and targets are learned from this share of the tokens, those that the teacher finds most vivid.
NAMED_SHARE = 1 / 14
# Vivid metaphors are few, and they are what `find` reports.
VIVID_WEIGHT = 2
# So that it copes with words that it lacks.
UNKNOWN, UNKNOWN_SHARE = 0, 0.005


class Shape(NamedTuple):
    """The sizes that trade speed for accuracy."""

    context: int = 48
    convolutions: int = 3
    heads: int = 2
    hidden: int = 128


class Inputs(NamedTuple):
    words: Tensor
    tags: Tensor
    shapes: Tensor
    sentences: Tensor

    @classmethod
    def of(cls, text: Sentences, spellings: Spellings) -> "Inputs":
        numbers, tags = np.divmod(text.tokens, TAGS)
        return cls(
            *(tensor(each).int() for each in (spellings.words[numbers], tags, spellings.shapes[numbers], text.numbers))
        )


def _padded(values: Tensor) -> Tensor:
    return F.pad(values, (0, 0, MIDDLE, WINDOW - MIDDLE))


class Student(nn.Module):
    """A word's row is a projection of the teacher's vector for it, which serves rare words, plus a learned vector."""

    def __init__(self, vectors: Array, sources: int, shape: Shape) -> None:
        super().__init__()
        self.shape, self.vectors = shape, tensor(vectors).float() * 8
        self.projection = nn.Linear(vectors.shape[1], STATE + OWN, bias=False)
        self.learned = nn.Parameter(torch.zeros(len(vectors), STATE + OWN))
        self.tags, self.shapes = (nn.Parameter(0.1 * torch.randn(size, STATE)) for size in (TAGS, SHAPES))
        self.places = nn.Parameter(0.1 * torch.randn(WINDOW, PAIR))
        sizes = {f"convolution{at}": (3 * shape.context, shape.context) for at in range(shape.convolutions)} | {
            "queries": (STATE, shape.heads * (KEY + WINDOW)),
            "mixing": ((1 + shape.heads) * STATE, shape.hidden),
            "features": (shape.hidden, OWN),
            "verdicts": (2 * OWN, 2),
            "sources": (STATE + shape.hidden, sources),
            "asking": (STATE + shape.hidden, PAIR),
            "offering": (STATE + shape.context, PAIR),
            "pairing": (PAIR, PAIR_HIDDEN),
            "choosing": (PAIR_HIDDEN, 1),
        }
        self.layers = nn.ModuleDict({name: nn.Linear(*size) for name, size in sizes.items()})
        offsets = torch.arange(WINDOW, device=DEVICE) - MIDDLE
        self.between = BETWEEN_SCALE * ((offsets[:, None] * offsets > 0) & (offsets.abs() < offsets.abs()[:, None]))
        self.to(DEVICE)

    def table(self, words: Tensor) -> Tensor:
        return self.projection(self.vectors[words]) + F.embedding(words, self.learned)

    def _convolve(self, context: Tensor, inside: Tensor) -> Tensor:
        for at in range(self.shape.convolutions):
            reach = 1 << at
            before, after = (context.roll(-step, 0) * inside[:, MIDDLE + step, None] for step in (-reach, reach))
            context = context + self.layers[f"convolution{at}"](torch.cat([before, context, after], 1)).relu()
        return context

    def _attend(self, states: Tensor, inside: Tensor) -> Tensor:
        """Each WINDOW tokens share one stretch of twice as many, so that attention is two matrix products."""
        heads, blocks = self.shape.heads, len(states) // WINDOW
        stretches = _padded(states).unfold(0, 2 * WINDOW, WINDOW).mT.contiguous()
        queries, by_place = self.layers["queries"](states).view(blocks, WINDOW, heads, -1).split([KEY, WINDOW], -1)
        places = torch.arange(WINDOW, device=DEVICE)
        columns = (places[:, None, None] + places).expand(blocks, WINDOW, heads, WINDOW)
        fits = (queries.flatten(1, 2) @ stretches[..., :KEY].mT).view(blocks, WINDOW, heads, -1)
        logits = (fits.gather(-1, columns) + by_place).masked_fill(~inside.view(blocks, WINDOW, 1, WINDOW), -1e4)
        weights = torch.zeros_like(fits).scatter(-1, columns, logits.softmax(-1).to(fits.dtype))
        return (weights.flatten(1, 2) @ stretches).view(len(states), -1)

    def _point(self, states: Tensor, summaries: Tensor, named: Tensor) -> Tensor:
        around = F.embedding(named[:, None] + torch.arange(WINDOW, device=DEVICE), _padded(states))
        offers = self.layers["offering"](torch.cat([around, self.between @ around[..., : self.shape.context]], -1))
        pairs = offers + self.layers["asking"](summaries)[:, None] + self.places.to(offers.dtype)
        return self.layers["choosing"](self.layers["pairing"](pairs.relu()).relu())[..., 0]

    def forward(self, inputs: Inputs, named: Tensor) -> Verdicts:
        """Sources and targets are given for the `named` tokens only. The tokens must fill whole WINDOWs."""
        inside = windows(inputs.sentences, -1) == inputs.sentences[:, None]
        with half_precision():
            distinct, places = inputs.words.unique(return_inverse=True)
            words, own = F.embedding(places, self.table(distinct)).split([STATE, OWN], 1)
            marks = F.one_hot(inputs.tags.long(), TAGS).float() @ self.tags
            marks = marks + F.one_hot(inputs.shapes.long(), SHAPES).float() @ self.shapes
            context, fixed = (words.to(marks.dtype) + marks).tensor_split([self.shape.context], 1)
            states = torch.cat([self._convolve(context, inside), fixed], 1)
            hidden = self.layers["mixing"](torch.cat([states, self._attend(states, inside)], 1)).relu()
            features = self.layers["features"](hidden).relu()
            verdicts = self.layers["verdicts"](torch.cat([features, features * own.to(features.dtype)], 1)).float()
            summaries = torch.cat([states[named], hidden[named]], 1)
            sources, targets = self.layers["sources"](summaries), self._point(states, summaries, named)
        possible = possible_targets(inputs.tags, inputs.sentences)[named]
        return Verdicts(*verdicts.T, sources.float(), targets.float().masked_fill(~possible, -1e4))

    def verdicts(self, text: Sentences, spellings: Spellings) -> Verdicts:
        size, parts = len(text.tokens), []
        inputs = Inputs(*(F.pad(each, (0, -size % WINDOW)) for each in Inputs.of(text, spellings)))
        inputs.sentences[size:] = -2
        for named in torch.arange(size, device=DEVICE).split(1 << 17):
            with torch.no_grad():
                verdicts = self(inputs, named)
            parts.append((verdicts.metaphorical[named], verdicts.vivid[named], *verdicts[2:]))
        return Verdicts(*map(torch.cat, zip(*parts, strict=True)))

    def peaks(self, text: Sentences, spellings: Spellings) -> dict[str, float]:
        """The largest input that each layer gets from this text."""
        peaks, names = dict.fromkeys(self.layers, 0.0), {layer: name for name, layer in self.layers.items()}

        def watch(layer: nn.Module, inputs: tuple[Tensor]) -> None:
            peaks[names[layer]] = max(peaks[names[layer]], inputs[0].abs().max().item())

        hooks = [layer.register_forward_pre_hook(watch) for layer in names]
        self.verdicts(text, spellings)
        for hook in hooks:
            hook.remove()
        return peaks

    def weights(self) -> dict[str, Array]:
        table = self.table(torch.arange(len(self.learned), device=DEVICE))
        tensors = {"table": table, "tags": self.tags, "shapes": self.shapes, "places": self.places}
        return {name: each.detach().cpu().numpy().copy() for name, each in (tensors | self.layers.state_dict()).items()}


def _loss(student: Student, inputs: Inputs, scores: Tensor) -> Tensor:
    """Cross-entropy with the teacher's chances, for each token."""
    metaphorical, vivid = (scores[:, :2] / 255).T
    weights, named = vivid.topk(int(NAMED_SHARE * len(vivid)))
    verdicts = student(inputs, named)
    loss = F.binary_cross_entropy_with_logits(verdicts.metaphorical, metaphorical)
    loss += VIVID_WEIGHT * F.binary_cross_entropy_with_logits(verdicts.vivid, vivid)
    for logits, kept in zip(verdicts[2:], scores[named, 2:].chunk(2, 1), strict=True):
        choices, chances = kept.split(CHANCES_KEPT, 1)
        surprises = -logits.log_softmax(1).gather(1, choices.long())
        loss += (surprises * (chances / 255 * weights[:, None])).sum() / len(vivid)
    return loss


def distil(student: Student, inputs: Inputs, scores: Array, epochs: float) -> None:
    """The sentences must be in random order, as each step takes a stretch of them."""
    random, taught = np.random.default_rng(0), tensor(scores)
    starts = np.arange(0, len(scores) - TOKENS_A_STEP, TOKENS_A_STEP)
    starts = np.concatenate([random.permutation(starts) for _ in range(int(epochs) + 1)])[: int(epochs * len(starts))]
    optimizer = torch.optim.AdamW(
        student.parameters(), LEARNING_RATE, (0.9, 0.99), weight_decay=WEIGHT_DECAY, fused=True
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / 200, 1.5 * (1 - step / len(starts)), 1)
    )
    for step, start in enumerate(starts.tolist(), 1):
        words, *others = (each[start : start + TOKENS_A_STEP] for each in inputs)
        words = words.masked_fill(torch.rand(len(words), device=DEVICE) < UNKNOWN_SHARE, UNKNOWN)
        loss = _loss(student, Inputs(words, *others), taught[start : start + TOKENS_A_STEP])
        loss.backward()
        nn.utils.clip_grad_norm_(student.parameters(), 1)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        if step % 2000 == 0:
            print(f"student: step {step:,} of {len(starts):,}, loss {loss.item():.4f}", flush=True)
