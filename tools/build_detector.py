"""Rebuild data/detectors/en: teach a large network, let it score open text, and train the small one on those scores.

Each step saves its result in the work folder, and a second run goes on from there.
"""

import argparse
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from detector.checking import describe
from detector.materials import Materials, gather_materials
from detector.packing import fit_to_integers, save_detector, vivid_words
from detector.student import Inputs, Shape, Student, distil
from detector.teacher import Teacher, score_text, teach, with_labels, word_vectors


class Plan(NamedTuple):
    """`scale` is the share of the chosen text, some 70M tokens, that the teacher scores."""

    teacher: str
    epochs: int
    sentences_a_step: int
    learning_rate: float
    scale: float
    student_epochs: int


SENTENCES_FOR_PEAKS = 200
PLANS = {
    "cpu": Plan("sentence-transformers/all-MiniLM-L12-v2", 1, 24, 1e-4, 0.013, 6),
    "gpu": Plan("FacebookAI/roberta-large", 3, 96, 3.5e-5, 1, 12),
}


def kept(path: Path, make: Callable[[], Any]) -> Any:
    if not path.exists():
        (draft := path.with_suffix(".draft")).write_bytes(pickle.dumps(make()))
        draft.rename(path)
    return pickle.loads(path.read_bytes())


def teacher_s_scores(plan: Plan, materials: Materials, work: Path) -> tuple[Any, Any]:
    teacher = Teacher(plan.teacher, materials.spellings, len(materials.sources))

    def taught() -> dict[str, torch.Tensor]:
        teach(teacher, materials.lessons, plan.epochs, plan.sentences_a_step, plan.learning_rate)
        return teacher.state_dict()

    teacher.load_state_dict(kept(work / "teacher", taught))
    for test, lessons in materials.tests.items():
        print(f"teacher on {test}: {describe(teacher.verdicts(lessons), lessons)}", flush=True)
    return score_text(teacher, materials.text, materials.spellings, work / "parts")


def build(plan: Plan, vua: Path, files: list[Path], work: Path, output: Path) -> None:
    work.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    materials = kept(work / "materials", lambda: gather_materials(vua, files, plan.scale, work / "held_out.jsonl"))
    scores, means = kept(work / "scores", lambda: teacher_s_scores(plan, materials, work))
    scores, vectors = with_labels(scores, materials.text), word_vectors(materials.words, means)
    student = Student(vectors, len(materials.sources), Shape())
    distil(student, Inputs.of(materials.text, materials.spellings), scores, plan.student_epochs)
    for test, lessons in materials.tests.items():
        print(f"student on {test}: {describe(student.verdicts(lessons, materials.spellings), lessons)}")
    weights = student.weights()
    fit_to_integers(weights, student.peaks(materials.text.only(np.arange(SENTENCES_FOR_PEAKS)), materials.spellings))
    save_detector(weights, vectors, vivid_words(materials, scores), materials, output)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vua", type=Path, help="vua_words.jsonl, which only the teacher sees")
    parser.add_argument("text", type=Path, nargs="+", help="folders that gather_open_text.py has filled")
    parser.add_argument("--plan", choices=PLANS, default="cpu")
    parser.add_argument("--work", type=Path, default=Path("build/detector"))
    parser.add_argument("--output", type=Path, default=Path("data/detectors/en"))
    arguments = parser.parse_args()
    files = sorted(file for folder in arguments.text for file in folder.glob("*.txt"))
    build(PLANS[arguments.plan], arguments.vua, files, arguments.work / arguments.plan, arguments.output)
